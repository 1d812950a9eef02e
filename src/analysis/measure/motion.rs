//! Where the root and the joints are on the frames around some ticks, and how fast they move.

use std::ops::Range;

use glam::{Affine3A, DVec3, Vec3};

use crate::character::{Character, joint_transform};
use crate::game::is_rebuildable;
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::trace::{Leaf, Trace};

/// A pause longer than this many frames is not looked across.
const LONGEST_PAUSE: usize = 600;

/// A frame on which time passed and something moved.
pub(super) struct Sample {
    pub tick: usize,
    /// The time since the sample before.
    pub seconds: f32,
    /// Whether nothing is to be measured between the sample before and this one.
    pub is_break: bool,
    /// In the character's space.
    pub points: Vec<Vec3>,
    /// Each point's velocity, and last the root's in the world.
    pub velocities: Vec<Vec3>,
    /// How far each joint is from where the clips put it. It is empty unless there are both poses and clips.
    pub strays: Vec<Vec3>,
}

/// The points that are watched: a few of the skin, or with no mesh the nodes.
pub(super) struct Points<'a> {
    character: &'a Character,
    trace: &'a Trace,
    poser: Poser<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
}

impl<'a> Points<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let poser = Poser::new(character, trace);
        Self { character, trace, pose: poser.blank(), poser, matrices: character.body.matrices() }
    }

    /// Name of the joint that carries this point.
    pub fn name(&self, point: usize) -> &'a str {
        self.character.node_name(self.character.body.sparse_landmarks().node(point))
    }

    fn place(&mut self) -> Vec<Vec3> {
        self.poser.place(&self.pose, Affine3A::IDENTITY, &mut self.matrices);
        self.character.body.sparse_landmarks().place(&self.matrices)
    }

    fn shown(&mut self, tick: usize) -> Vec<Vec3> {
        let (body, drivers) = (&self.character.body, self.character.fit.iter().flat_map(|fit| &fit.drivers));
        match self.trace.poses.get(tick) {
            // A capture's own skeleton is its joints, and needs no posing.
            Some(pose)
                if !body.has_mesh() && drivers.clone().flatten().count() == body.sparse_landmarks().points.len() =>
            {
                drivers.flatten().map(|(joint, _)| joint_transform(pose, *joint)).map(|(at, _)| at).collect()
            }
            _ => {
                self.poser.output(tick, &mut self.pose);
                self.place()
            }
        }
    }

    /// Where the clips alone put each point.
    pub fn rebuilt(&mut self, tick: usize) -> Vec<Vec3> {
        self.poser.rebuilt(tick, &mut self.pose);
        self.place()
    }

    /// Where one clip puts each point.
    pub fn of_clip(&mut self, leaf: &Leaf) -> Vec<Vec3> {
        leaf.measured(self.character).motion.sample(&self.character.body, leaf.phase(), &mut self.pose);
        self.place()
    }

    /// The samples within `ticks`, with `margin` more on either side where the trace has them.
    pub fn samples(&mut self, ticks: Range<usize>, margin: usize) -> Vec<Sample> {
        let trace = self.trace;
        let root = |tick: usize| {
            Some(trace.frame(tick)).map_or(DVec3::ZERO, |frame| DVec3::new(frame.x, frame.y.into(), frame.z))
        };
        // A game that is paused, or that animates on only some frames, repeats its pose.
        let is_new = |&tick: &usize| {
            let is_repeated =
                || trace.has_poses() && trace.poses[tick] == trace.poses[tick - 1] && root(tick) == root(tick - 1);
            tick == 0 || (trace.clock.step(tick) > 0.0 && (!is_repeated() || is_still(trace, tick)))
        };
        let before: Vec<usize> = (0..ticks.start).rev().take(LONGEST_PAUSE).filter(is_new).take(margin).collect();
        let after = (ticks.end..trace.len()).take(LONGEST_PAUSE).filter(is_new).take(margin);
        let mut samples: Vec<Sample> = Vec::new();
        for tick in before.into_iter().rev().chain(ticks.filter(is_new)).chain(after) {
            let points = self.shown(tick);
            let is_comparable = trace.has_poses() && is_rebuildable(trace.frame(tick));
            let rebuilt = if is_comparable { self.rebuilt(tick) } else { Vec::new() };
            let strays = rebuilt.into_iter().zip(&points).map(|(rebuilt, seen)| seen - rebuilt).collect();
            let mut sample = Sample {
                tick,
                strays,
                seconds: 0.0,
                is_break: true,
                velocities: vec![Vec3::ZERO; points.len() + 1],
                points,
            };
            if let Some(last) = samples.last() {
                let is_known =
                    |tick: usize| trace.has_poses() || is_rebuildable(trace.frame(tick)) || is_silent(trace, tick);
                sample.seconds = trace.clock.between(last.tick, tick) as f32;
                sample.is_break = trace.frames(last.tick + 1..tick + 1).any(|frame| frame.teleport)
                    || !is_known(last.tick)
                    || !is_known(tick);
                let steps = sample
                    .points
                    .iter()
                    .zip(&last.points)
                    .map(|(now, was)| now - was)
                    .chain([(root(tick) - root(last.tick)).as_vec3()]);
                sample.velocities = steps.map(|step| step / sample.seconds).collect();
            }
            samples.push(sample);
        }
        samples
    }
}

/// Whether a pose has been the same for so many frames that the character is standing still.
fn is_still(trace: &Trace, tick: usize) -> bool {
    const HELD_AT_MOST: usize = 4;
    (tick.saturating_sub(HELD_AT_MOST)..tick).all(|earlier| trace.poses[earlier] == trace.poses[tick])
}

/// Whether no clip has any weight, which gives the rest pose.
fn is_silent(trace: &Trace, tick: usize) -> bool {
    trace.frame(tick).base().slots().map(|slot| slot.weight <= 0.0).reduce(|a, b| a && b).unwrap_or(false)
}
