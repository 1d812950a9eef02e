//! One of the source's poses, on the character.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Quat, Vec3};

use super::figure::{Figure, Point, Soles};
use super::links::{self, Link};
use crate::import::humanoid::{Part, Placed, common_ancestor, is_below};
use crate::rig::pose::reference::PlainPose;

/// A leg's bones may leave the source's directions by this many degrees, to keep a foot planted.
const MOST_BEND: f32 = 4.0;
/// As shares of the leg's length: a point this much higher than another bears 1/e as much weight.
const SOLE_SOFTNESS: f32 = 0.01;
const FOOT_SOFTNESS: f32 = 0.05;
/// As a share of the leg's length: feet that pass each other by less take no steps.
const LEAST_STEP: f32 = 0.25;

/// For each foot, where its [`Soles`] are.
type SolePlaces = [[Vec3; 2]; 2];

pub(super) struct Poser<'a> {
    pub source: Figure<'a>,
    pub character: Figure<'a>,
    pub links: BTreeMap<usize, Link>,
    /// The node that carries the whole body.
    carrier: usize,
    /// Hands and feet that do not hang from their limb, with their place on it.
    loose_ends: Vec<(usize, Point)>,
    turn: Quat,
    /// The length of the character's legs over the source's.
    pub scale: f32,
    leg_length: f32,
    /// The share of a foot's tilt that is taken out, so that a longer foot does not dig into the floor.
    flattening: f32,
    foot_length: f32,
    source_floor: f32,
    character_floor: f32,
    source_soles: Soles,
    character_soles: Soles,
    source_ankles: [Point; 2],
    character_ankles: [Point; 2],
    /// The source's soles, scaled, and the character's: from under the hips, when both stand alike and face +Z.
    stances: [SolePlaces; 2],
}

impl<'a> Poser<'a> {
    /// `trusts_source_feet` is false where the source's neutral pose may not stand on its floor.
    pub fn new(
        source: Figure<'a>,
        character: Figure<'a>,
        extra: &[(usize, usize)],
        trusts_source_feet: bool,
    ) -> Option<Self> {
        let facing = |figure: &Figure| (figure.heading(&figure.placed) / FRAC_PI_2).round() * FRAC_PI_2;
        let (turn, leg_length) = (Quat::from_rotation_y(facing(&character) - facing(&source)), character.leg_length());
        let scale = Some(leg_length / source.leg_length()).filter(|scale| scale.is_normal())?;
        let character_ankle = character.ankle_height().unwrap_or(0.08 * leg_length);
        let source_ankle = source.ankle_height().filter(|_| trusts_source_feet).unwrap_or(character_ankle / scale);
        let (bones, skeleton) = (&character.bones, character.skeleton);
        let loose_end = |(side, part): (usize, Part)| {
            let (limb, end) = (bones.limb(side, part), bones.part(side, part.next())?);
            (!is_below(skeleton, end, limb))
                .then(|| (end, Point::on(limb, character.placed.at(end), &character.placed)))
        };
        let ends = [0, 1].into_iter().flat_map(|side| [(side, Part::LowerArm), (side, Part::LowerLeg)]);
        let mut foot_lengths = source.foot_lengths().into_iter().zip(character.foot_lengths());
        let foot_ratio = foot_lengths.find_map(|(of_source, of_character)| Some(of_source? * scale / of_character?));
        let mut poser = Self {
            foot_length: character.foot_lengths().into_iter().flatten().next().unwrap_or(leg_length),
            flattening: 1.0 - foot_ratio.unwrap_or(1.0).min(1.0),
            links: links::between(&source, &character, turn, extra),
            carrier: common_ancestor(
                skeleton,
                &bones.bones().into_iter().filter_map(|(_, node)| node).collect::<Vec<_>>(),
            )?,
            loose_ends: ends.filter_map(loose_end).collect(),
            source_floor: source.floor(),
            character_floor: character.floor(),
            source_soles: source.soles(source_ankle),
            character_soles: character.soles(character_ankle),
            source_ankles: [0, 1].map(|side| source.end(side, Part::LowerLeg)),
            character_ankles: [0, 1].map(|side| character.end(side, Part::LowerLeg)),
            stances: Default::default(),
            turn,
            scale,
            leg_length,
            source,
            character,
        };
        let (source_pose, to_front) =
            (&poser.source.placed, Quat::from_rotation_y(-poser.heading(&poser.source.placed)));
        let (_, character_pose) = poser.turned(source_pose, &BTreeMap::new());
        let hips = [
            poser.carried(poser.source.bones.middle(Part::UpperLeg, source_pose)),
            poser.character.bones.middle(Part::UpperLeg, &character_pose),
        ];
        let soles = poser.soles_in(source_pose, &character_pose);
        poser.stances = [0, 1].map(|who| soles[who].map(|sole| sole.map(|at| to_front * (at - hips[who]).with_y(0.0))));
        Some(poser)
    }

    /// Where the source faces, in the character's space.
    pub fn heading(&self, source_pose: &Placed) -> f32 {
        let ahead = self.turn * Quat::from_rotation_y(self.source.heading(source_pose)) * Vec3::Z;
        libm::atan2f(ahead.x, ahead.z)
    }

    /// A point of the source's space, in the character's.
    fn carried(&self, point: Vec3) -> Vec3 {
        self.turn * (point - Vec3::Y * self.source_floor) * self.scale + Vec3::Y * self.character_floor
    }

    /// The character with each linked joint turned as the source's, and then by its bend.
    fn turned(&self, source_pose: &Placed, bends: &BTreeMap<usize, Quat>) -> (PlainPose, Placed) {
        let (skeleton, mut pose) = (self.character.skeleton, self.character.neutral.clone());
        let mut rotations: Vec<Quat> = Vec::with_capacity(pose.locals.len());
        for (index, (node, local)) in skeleton.nodes.iter().zip(&mut pose.locals).enumerate() {
            let parent = node.parent.map_or(Quat::IDENTITY, |parent| rotations[parent]);
            if let Some(link) = self.links.get(&index) {
                let bend = bends.get(&link.bends_with).copied().unwrap_or(Quat::IDENTITY);
                local.rotation =
                    (parent.inverse() * bend * self.turn * source_pose.rotations[link.source] * link.offset)
                        .normalize();
            }
            rotations.push(parent * local.rotation);
        }
        let mut placed = Placed::of(skeleton, &pose);
        for (end, place) in &self.loose_ends {
            self.shift(*end, place.at(&placed) - placed.at(*end), &placed, &mut pose);
            placed = Placed::of(skeleton, &pose);
        }
        (pose, placed)
    }

    fn shift(&self, node: usize, by: Vec3, placed: &Placed, pose: &mut PlainPose) {
        let parent = self.character.skeleton.nodes[node].parent;
        pose.locals[node].translation +=
            parent.map_or(by, |parent| placed.matrices[parent].inverse().transform_vector3(by));
    }

    /// Flattens the feet, but only near the floor and under an upright trunk, so that a kick or a fall is left alone.
    fn flatter_feet(&self, source_pose: &Placed) -> BTreeMap<usize, Quat> {
        let middle = |part| self.source.bones.middle(part, source_pose);
        let trunk = (middle(Part::UpperArm) - middle(Part::UpperLeg)).normalize_or_zero();
        let bend = |side: usize, part: Part| {
            let node = self.character.bones.part(side, part)?;
            let link = self.links.get(&node)?;
            let turned = self.turn * source_pose.rotations[link.source] * link.offset;
            let up = (turned * self.character.placed.rotations[node].inverse() * Vec3::Y).try_normalize()?;
            let height = self.carried(self.source_ankles[side].at(source_pose)).y - self.character_floor;
            let is_low = (2.5 - height / self.foot_length).clamp(0.0, 1.0);
            let to_flat = Quat::from_rotation_arc(up, Vec3::Y).to_scaled_axis();
            // A steep foot's tip hardly drops any further, so less of a steep tilt is kept.
            let kept = (1.0 - self.flattening) / (1.0 + self.flattening * to_flat.length());
            let share = (1.0 - kept) * is_low * (2.0 * trunk.y).clamp(0.0, 1.0) * (2.0 + 2.0 * up.y).min(1.0);
            Some((node, Quat::from_scaled_axis(to_flat * share)))
        };
        [0, 1].into_iter().flat_map(|side| [bend(side, Part::Foot), bend(side, Part::Toes)]).flatten().collect()
    }

    /// The source's soles, carried into the character's space, and the character's.
    fn soles_in(&self, source_pose: &Placed, character_pose: &Placed) -> [SolePlaces; 2] {
        let carried = self.source_soles.map(|sole| sole.map(|point| self.carried(point.at(source_pose))));
        [carried, self.character_soles.map(|sole| sole.map(|point| point.at(character_pose)))]
    }

    /// How long the character's steps come out against the source's scaled ones. Wide hips that twist take longer steps.
    pub fn stride(&self, clip: &[Placed]) -> f32 {
        let apart = |source_pose: &Placed| {
            let (_, character_pose) = self.turned(source_pose, &self.flatter_feet(source_pose));
            self.soles_in(source_pose, &character_pose).map(|[left, right]| (left[0] - right[0]).with_y(0.0))
        };
        let steps: Vec<[Vec3; 2]> = clip.iter().map(apart).collect();
        let mean = steps.iter().map(|step| step[0]).sum::<Vec3>() / steps.len() as f32;
        let [spread, shared] = [0, 1].map(|who| steps.iter().map(|step| (step[0] - mean).dot(step[who])).sum::<f32>());
        let takes_steps = spread / steps.len() as f32 > (LEAST_STEP * self.leg_length).powi(2);
        if takes_steps { (shared / spread).clamp(0.5, 2.0) } else { 1.0 }
    }

    /// The body goes where the foot that bears it stays on the source's track, and each leg bends for what is left.
    pub fn pose(&self, source_pose: &Placed, heading: f32, stride: f32) -> PlainPose {
        let mut bends = self.flatter_feet(source_pose);
        let (_, character_pose) = self.turned(source_pose, &bends);
        let [goals, soles] = self.soles_in(source_pose, &character_pose);
        let feet = [0, 1].map(|side| {
            let misses = [0, 1].map(|point| {
                let goal = goals[side][point] * Vec3::new(stride, 1.0, stride);
                let beside = self.stances[1][side][point] - self.stances[0][side][point] * stride;
                (goal + Quat::from_rotation_y(heading) * beside - soles[side][point], goal.y)
            });
            by_lowness(misses, SOLE_SOFTNESS * self.leg_length)
        });
        let (shift, _) = by_lowness(feet, FOOT_SOFTNESS * self.leg_length);
        for (side, (miss, _)) in feet.into_iter().enumerate() {
            let [hip, knee] = [Part::UpperLeg, Part::LowerLeg].map(|part| self.character.bones.limb(side, part));
            let bones = [
                character_pose.at(knee) - character_pose.at(hip),
                self.character_ankles[side].at(&character_pose) - character_pose.at(knee),
            ];
            bends.extend(
                [hip, knee]
                    .into_iter()
                    .zip(least_bends(bones.map(|bone| bone / self.leg_length), (miss - shift) / self.leg_length)),
            );
        }
        let (mut pose, placed) = self.turned(source_pose, &bends);
        self.shift(self.carrier, shift, &placed, &mut pose);
        pose
    }
}

/// The mean of some misses and of their heights, in which the lower count for more.
fn by_lowness<const N: usize>(misses: [(Vec3, f32); N], softness: f32) -> (Vec3, f32) {
    let lowest = misses.iter().fold(f32::MAX, |lowest, (_, height)| lowest.min(*height));
    let weights = misses.map(|(_, height)| libm::expf((lowest - height) / softness));
    let sum: glam::Vec4 =
        misses.iter().zip(weights).map(|((miss, height), weight)| miss.extend(*height) * weight).sum();
    let mean = sum / weights.iter().sum::<f32>();
    (mean.truncate(), mean.w)
}

/// The smallest turns of two bones in a row that move their end by `miss`. Damped, so that a straight knee does not snap.
fn least_bends(bones: [Vec3; 2], miss: Vec3) -> [Quat; 2] {
    const DAMPING: f32 = 0.005;
    let give = |bone: Vec3| {
        Mat3::IDENTITY * bone.length_squared() - Mat3::from_cols(bone * bone.x, bone * bone.y, bone * bone.z)
    };
    let pull = (give(bones[0]) + give(bones[1]) + Mat3::IDENTITY * DAMPING).inverse() * miss;
    let turns = bones.map(|bone| bone.cross(pull));
    let share = (MOST_BEND.to_radians() / turns[0].length().max(turns[1].length())).min(1.0);
    turns.map(|turn| Quat::from_scaled_axis(turn * share))
}
