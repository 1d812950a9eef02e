//! Clips from one humanoid, on another with other names, proportions or rest pose.

mod doubts;
mod figure;
mod links;
mod posing;

use std::sync::Arc;

use figure::Figure;
use glam::{Quat, Vec2};
use posing::Poser;

use super::matching::Matches;
use crate::error::Result;
use crate::import::humanoid::{BoneNames, Part, Placed, is_below};
use crate::import::limits::Budget;
use crate::import::oddities::Oddities;
use crate::import::{Model, baking};
use crate::rig::pose::key_times;
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Clip, Transform};

/// Keys that are further apart get others between them.
const LEAST_RATE: f64 = 24.0;
/// Bones whose lengths differ by less than this share, after a change of size, are the same.
const SAME_LENGTH: f32 = 0.03;
const SAME_DIRECTION: f32 = 0.985;

/// Which joints were taken for each other.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BoneMap {
    pub files: Vec<std::path::PathBuf>,
    /// The length of the character's legs over the source's.
    pub scale: f32,
    /// A bone, and its joint in the source and in the character.
    pub bones: Vec<(String, [Option<String>; 2])>,
}

pub(super) struct Human<'a> {
    poser: Poser<'a>,
}

impl<'a> Human<'a> {
    /// `None` unless both are humanoids, and too different for the keys to be copied.
    pub fn between(
        source_model: &'a Model,
        character_model: &'a Model,
        matches: &Matches,
        told: &BoneNames,
    ) -> Option<Self> {
        let (mut source, character) = (Figure::of(source_model, told)?, Figure::of(character_model, told)?);
        let limbs = || [0, 1].into_iter().flat_map(|side| Part::LIMBS.map(|part| (side, part)));
        let pair = |(side, part)| (source.bones.limb(side, part), character.bones.limb(side, part));
        let same_names = limbs().map(pair).all(|(from, to)| matches.in_character[from] == Some(to));
        let agree = |a: glam::Vec3, b: glam::Vec3| a.normalize_or_zero().dot(b.normalize_or_zero()) > SAME_DIRECTION;
        let same_axes = limbs().all(|(side, part)| {
            let local = |figure: &Figure| {
                figure.placed.rotations[figure.bones.limb(side, part)].inverse() * figure.bone(side, part)
            };
            agree(local(&source), local(&character))
        });
        let same_pose = limbs().all(|(side, part)| agree(source.bone(side, part), character.bone(side, part)));
        let size = character.leg_length() / source.leg_length();
        let mut lengths = source.lengths().into_iter().zip(character.lengths());
        if same_names
            && (same_axes || same_pose)
            && lengths.all(|(from, to)| (from * size - to).abs() <= SAME_LENGTH * to)
        {
            return None;
        }
        let matched = matches.in_character.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?)));
        let in_body = |(from, _): &(usize, usize)| same_names && is_below(source.skeleton, *from, source.bones.hips);
        let extra: Vec<(usize, usize)> = matched.filter(in_body).collect();
        // A file with no skin may rest in any frame of its clip. One of the same rig can borrow the character's pose.
        let knows_its_pose = !source_model.rig.skins.is_empty() || source_model.declared.t_pose.is_some();
        let borrows = same_names && same_axes && !knows_its_pose && !is_symmetric(&source);
        if borrows {
            let (hips, locals) = (source.bones.hips, &mut source.neutral.locals);
            extra.iter().for_each(|&(from, to)| locals[from].rotation = character.neutral.locals[to].rotation);
            locals[hips].rotation *=
                source.placed.rotations[hips].inverse() * character.placed.rotations[character.bones.hips];
            source.placed = Placed::of(source.skeleton, &source.neutral);
        }
        Poser::new(source, character, &extra, !borrows).map(|poser| Self { poser })
    }

    pub fn note_doubts(&self, source_model: &Model, character_model: &Model, oddities: &mut Oddities) {
        doubts::note(&self.poser.source, source_model, oddities);
        doubts::note(&self.poser.character, character_model, oddities);
        doubts::note_still_skin(&self.poser.character, oddities);
    }

    pub fn map(&self, source_model: &Model) -> BoneMap {
        let Poser { source, character, scale, .. } = &self.poser;
        let name = |figure: &Figure, node: Option<usize>| node.map(|node| figure.skeleton.nodes[node].name.clone());
        let pairs = source.bones.bones().into_iter().zip(character.bones.bones());
        let bones = pairs.map(|((bone, from), (_, to))| (bone, [name(source, from), name(character, to)])).collect();
        BoneMap { files: vec![source_model.files.path.clone()], scale: *scale, bones }
    }

    pub fn clip(&self, clip: &Clip, budget: &mut Budget) -> Result<Clip> {
        let Poser { source, character, .. } = &self.poser;
        let nodes = source.skeleton.nodes.len() + character.skeleton.nodes.len();
        let times = sample_times(clip, nodes, budget)?;
        let sample =
            |time: &f32| Placed::of(source.skeleton, &PlainPose::sample(source.skeleton, clip, f64::from(*time)));
        let source_poses: Vec<Placed> = times.iter().map(sample).collect();
        // The stance keeps still through the sway of a walk, and turns with a clip that turns.
        let headings: Vec<f32> = source_poses.iter().map(|placed| self.poser.heading(placed)).collect();
        let mean = headings.iter().map(|heading| Vec2::from_angle(*heading)).sum::<Vec2>().normalize_or_zero();
        let sways = headings.iter().all(|heading| Vec2::from_angle(*heading).dot(mean) > 0.8);
        let stride = if sways { self.poser.stride(&source_poses) } else { 1.0 };
        let pose = |(placed, heading): (&Placed, f32)| {
            self.poser.pose(placed, if sways { mean.to_angle() } else { heading }, stride)
        };
        let poses: Vec<PlainPose> = source_poses.iter().zip(headings).map(pose).collect();

        let channels = baking::channels(character.skeleton, &times, &poses)?;
        Ok(Clip { name: clip.name.clone(), channels, events: clip.events.clone(), ..*clip })
    }
}

/// A T or an A pose is symmetric, and a frame of a clip hardly ever.
fn is_symmetric(figure: &Figure) -> bool {
    let across = Quat::from_rotation_y(figure.heading(&figure.placed)) * glam::Vec3::X;
    Part::LIMBS.into_iter().all(|part| {
        let [left, right] = [0, 1].map(|side| figure.bone(side, part).normalize_or_zero());
        left.reflect(across).dot(right) > 0.9995
    })
}

fn sample_times(clip: &Clip, nodes: usize, budget: &mut Budget) -> Result<Arc<[f32]>> {
    // Keys this close differ only by rounding.
    const APART: f64 = 1e-4;
    let mut times = vec![clip.start];
    let inside = key_times(&clip.channels).into_iter().filter(|time| (clip.start..clip.end - APART).contains(time));
    for key in inside.chain([clip.end]) {
        let last = times[times.len() - 1];
        let parts = if key - last > APART { ((key - last) * LEAST_RATE - 0.01).ceil().max(1.0) as usize } else { 0 };
        budget.spend(parts, nodes * size_of::<Transform>() / 2)?;
        times.extend((1..=parts).map(|part| last + (key - last) * part as f64 / parts as f64));
    }
    if let Some(time) = clip.additive_reference.filter(|time| !(clip.start - APART..=clip.end + APART).contains(time)) {
        times.insert(times.partition_point(|known| *known < time), time);
    }
    Ok(times.into_iter().map(|time| time as f32).collect())
}
