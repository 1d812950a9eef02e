//! Where the root and the joints are on the frames around some ticks, and how fast they move.

use std::ops::Range;

use glam::{Affine3A, DVec3, Vec3};

use super::joints::joints;
use crate::character::{Character, joint_transform};
use crate::game::is_rebuildable;
use crate::trace::{Poser, Trace};

/// A pause longer than this many frames is not looked across.
const LONGEST_PAUSE: usize = 600;

/// A frame on which time passed and something moved.
pub(super) struct Sample {
    pub tick: usize,
    /// Since the sample before.
    pub seconds: f32,
    /// Whether nothing is to be measured between the sample before and this one.
    pub is_break: bool,
    /// In the character's space.
    pub points: Vec<Vec3>,
    /// The joints', and last the root's in the world.
    pub velocities: Vec<Vec3>,
    /// How far each joint is from where the clips put it. It is empty unless there are both poses and clips.
    pub strays: Vec<Vec3>,
}

/// The joints that are watched: the trace's own if its frames carry poses, and otherwise the character's.
pub(super) struct Joints<'a> {
    character: &'a Character,
    trace: &'a Trace,
    poser: Poser<'a>,
    /// Each one's node.
    nodes: Vec<Option<usize>>,
    /// Each one's index among the trace's joints, if it has poses.
    carried: Vec<usize>,
}

impl<'a> Joints<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let (mut nodes, mut carried): (Vec<_>, _) = (joints(character).map(Some).collect(), Vec::new());
        if trace.has_poses() {
            let mut node_of = vec![None; trace.legend.joints.len()];
            for (node, driver) in character.fit.iter().flat_map(|fit| &fit.drivers).enumerate() {
                driver.inspect(|(joint, _)| node_of[*joint] = Some(node));
            }
            // A model tells an IK handle, which nobody sees, from a joint that moves the mesh.
            let is_seen = |(_, node): &(usize, Option<usize>)| node.is_none_or(|node| character.body.shapes[node]);
            (carried, nodes) = node_of.into_iter().enumerate().filter(is_seen).unzip();
        }
        Self { character, trace, poser: Poser::new(character, trace), nodes, carried }
    }

    pub fn name(&self, joint: usize) -> &'a str {
        match (self.carried.get(joint), self.nodes[joint]) {
            (Some(own), _) => &self.trace.legend.joints[*own].name,
            (None, node) => self.character.node_name(node.unwrap_or(0)),
        }
    }

    fn points(&mut self, tick: usize) -> Vec<Vec3> {
        match self.trace.poses.get(tick) {
            Some(pose) => self.carried.iter().map(|joint| joint_transform(pose, *joint).0).collect(),
            None => self.rebuilt(tick).into_iter().flatten().collect(),
        }
    }

    /// Where the clips put each joint that the character has.
    pub fn rebuilt(&mut self, tick: usize) -> Vec<Option<Vec3>> {
        let (mut pose, mut matrices) = (self.poser.blank(), self.character.body.matrices());
        self.poser.rebuilt(tick, &mut pose);
        self.poser.place(&pose, Affine3A::IDENTITY, &mut matrices);
        self.nodes.iter().map(|node| node.map(|node| matrices[node].translation.into())).collect()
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
            let points = self.points(tick);
            let is_comparable = trace.has_poses() && is_rebuildable(trace.frame(tick));
            let rebuilt = if is_comparable { self.rebuilt(tick) } else { Vec::new() };
            let strays =
                rebuilt.into_iter().zip(&points).map(|(own, seen)| own.map_or(Vec3::ZERO, |own| seen - own)).collect();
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
