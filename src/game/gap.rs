//! How far a remix with nothing changed is from the game's own poses.

use glam::{Affine3A, Vec3};

use crate::character::{Character, joint_transform};
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::trace::Trace;

/// In metres.
const NEAR: f64 = 0.02;

pub(crate) struct RemixGap<'a> {
    character: &'a Character,
    trace: &'a Trace,
    /// Each node that the game drives, with its joint.
    driven: Vec<(usize, usize)>,
    poser: Poser<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
}

#[derive(Clone, Copy)]
pub(crate) struct Off {
    pub node: usize,
    pub metres: f64,
    /// The node at which its limb leaves the clips.
    pub topmost: usize,
}

/// The gap at its worst, over the first `ticks` of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Miss {
    pub metres: f64,
    pub tick: usize,
    pub joint: usize,
    ticks: usize,
    /// The frames that have a pose of their own.
    compared: usize,

    near: usize,
}

impl<'a> RemixGap<'a> {
    /// `trace` is the game's own, bound to the character. `None` unless it has both poses and that character's clips.
    pub fn new(character: &'a Character, trace: &'a Trace) -> Option<Self> {
        let has_both = trace.has_poses() && trace.legend.clips.iter().any(|clip| clip.measured.is_some());
        let drivers = character.fit.as_ref().filter(|_| has_both)?.drivers.iter().enumerate();
        let driven = drivers.filter_map(|(node, driver)| driver.map(|(joint, _)| (node, joint))).collect();
        let poser = Poser::new(character, trace);
        Some(Self { character, trace, driven, pose: poser.blank(), poser, matrices: character.body.matrices() })
    }

    /// Each driven node with its joint, and the metres between the two.
    fn on(&mut self, tick: usize) -> impl Iterator<Item = (usize, usize, f64)> {
        self.poser.rebuilt(tick, &mut self.pose);
        self.poser.place(&self.pose, Affine3A::IDENTITY, &mut self.matrices);
        let (matrices, drawn) = (&self.matrices, &self.trace.poses[tick]);
        self.driven.iter().map(move |&(node, joint)| {
            let (position, _) = joint_transform(drawn, joint);
            (node, joint, Vec3::from(matrices[node].translation).distance(position).into())
        })
    }

    /// The node of the body that is furthest from its joint.
    pub fn furthest(&mut self, tick: usize) -> Option<Off> {
        let body = &*self.character.body;
        let mut gaps = vec![0.0; body.shapes.len()];
        self.on(tick).filter(|(node, ..)| body.shapes[*node]).for_each(|(node, _, metres)| gaps[node] = metres);
        let (node, &metres) = gaps.iter().enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        // A joint that is turned stays in its place, and moves its children.
        let topmost = body.rig.skeleton.ancestry(node).find(|above| gaps[*above] < NEAR.max(0.05 * metres));
        Some(Off { node, metres, topmost: topmost.or(body.rig.skeleton.ancestry(node).last())? })
    }

    /// In metres, for a node by its name.
    pub fn of_joint(&mut self, tick: usize, name: &str) -> f64 {
        let character = self.character;
        self.on(tick).find(|(node, ..)| character.node_name(*node) == name).map_or(0.0, |(.., metres)| metres)
    }

    /// Takes in the ticks that `miss` has not seen.
    fn extend(mut self, mut miss: Miss) -> Miss {
        let trace = self.trace;
        // A frame whose pose was lost holds an earlier one.
        for tick in (miss.ticks..trace.poses.len()).filter(|tick| !trace.frame(*tick).teleport) {
            let Some((_, joint, metres)) = self.on(tick).max_by(|a, b| a.2.total_cmp(&b.2)) else { break };
            miss.compared += 1;
            miss.near += usize::from(metres <= NEAR);
            if metres > miss.metres {
                miss = Miss { metres, tick, joint, ..miss };
            }
        }
        Miss { ticks: trace.poses.len(), ..miss }
    }
}

impl super::Game {
    /// `None` without poses to compare. `reported` is the game's own trace, bound to this character.
    pub fn miss(&self, reported: &Trace) -> Option<Miss> {
        self.miss_after(Miss::default(), reported)
    }

    /// As [`Self::miss`], but it poses only the frames that have come since `earlier` was measured.
    pub fn miss_after(&self, earlier: Miss, reported: &Trace) -> Option<Miss> {
        // The game played its clips with no repairs.
        let as_played = self.remixed(false).ok()?;
        Some(RemixGap::new(as_played.character.as_ref()?, reported)?.extend(earlier))
    }
}

impl Miss {
    /// The share of all frames on which no joint is further off than [`NEAR`].
    pub fn share_near(&self) -> f64 {
        self.near as f64 / self.compared.max(1) as f64
    }

    pub fn in_words(&self, reported: &Trace) -> String {
        let (centimetres, time) = (self.metres * 100.0, reported.time(self.tick));
        match reported.legend.joints.get(self.joint).filter(|_| centimetres >= 0.05) {
            Some(joint) if self.share_near() < 1.0 => format!(
                "Unchanged, the remix is within 2 cm of the game's poses on {:.0}% of frames, and within {centimetres:.1} cm on all (`{}` at {time:.2} s).",
                (self.share_near() * 100.0).floor(),
                joint.name
            ),
            Some(joint) => format!(
                "Unchanged, the remix is within {centimetres:.1} cm of the game's poses (`{}` at {time:.2} s).",
                joint.name
            ),
            None => "Unchanged, the remix gives the game's poses back.".to_owned(),
        }
    }
}
