//! What happens at the instant of a switch: pops, jolts and interruptions.

use std::ops::Range;

use glam::{DVec2, Vec3};

use super::joints::{furthest_skin, joints, longest, origins};
use super::{Candidate, Evidence};
use crate::analysis::Kind;
use crate::character::Character;
use crate::game::follows_lost_frames;
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::setup::Checks;
use crate::trace::{Trace, Transition};

/// The largest change of some kind, and where.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Largest {
    pub value: f64,
    /// `None` for the character as a whole.
    node: Option<usize>,
    /// In the character's own space.
    place: [Vec3; 2],
}

pub(crate) struct SwitchMeter<'a> {
    character: &'a Character,
    trace: &'a Trace,
    poser: Poser<'a>,
    pose: Pose,
}

impl<'a> SwitchMeter<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let poser = Poser::new(character, trace);
        Self { character, trace, pose: poser.blank(), poser }
    }

    fn points(&mut self, pose: impl FnOnce(&mut Poser<'a>, &mut Pose)) -> Vec<Vec3> {
        pose(&mut self.poser, &mut self.pose);
        origins(self.character, &self.pose)
    }

    /// The pop and the jolt of a transition.
    pub fn measure(&mut self, transition: &Transition) -> (Largest, Largest) {
        let tick = transition.tick;
        let is_entangled = transition.switch.fade.is_inertial()
            || self.trace.shown_transitions(tick..tick + 1).nth(1).is_some()
            || self.trace.inertia_at(tick.saturating_sub(1)).is_some();
        let earlier = (is_entangled || transition.switch.interrupted_at.is_some())
            .then(|| self.points(|poser, pose| poser.after_switch(tick.saturating_sub(1), pose)));
        let before = self.points(|poser, pose| poser.before(tick, pose));
        let mut pop = Largest { node: Some(0), ..Largest::default() };
        let popped = self.poser.popped_to(tick).map(|_| {
            let unpopped = self.pose.clone();
            let points = self.points(|poser, pose| poser.after_switch(tick, pose));
            let (node, value, place) = furthest_skin(self.character, [&unpopped, &self.pose]);
            pop = Largest { value, node: Some(node), place };
            points
        });
        let after = popped.as_ref().unwrap_or(&before);
        let place = |points: &[Vec3], node: usize| points.get(node).copied().unwrap_or_default();

        // Where the outgoing node plays on, it shows the step that there would have been, acceleration and all.
        let (from, to) = match earlier {
            Some(earlier) => (earlier, before.clone()),
            None => (before.clone(), self.points(|poser, pose| poser.unswitched(tick, pose))),
        };
        let next = self.points(|poser, pose| poser.output(tick, pose));
        let changes = joints(self.character).map(|n| (n, (next[n] - after[n]) - (to[n] - from[n])));
        let (node, change) = longest(changes);
        let rate = self.trace.clock.per_second(tick);
        let joint = Largest { value: change * rate, node: Some(node), place: [place(after, node), place(&next, node)] };
        let step = |tick: usize| {
            let (before, frame) = (self.trace.frame_before(tick), self.trace.frame(tick));
            DVec2::new(frame.x - before.x, frame.z - before.z)
        };
        let last_step = tick.checked_sub(1).map_or(DVec2::ZERO, step);
        let root = Largest { value: step(tick).distance(last_step) * rate, ..Largest::default() };
        let jolt = if root.value > joint.value && transition.layer == 0 { root } else { joint };
        // Another layer's switch on the same tick answers for its own pop, and a restart has no velocity.
        let (pops, has_past) = (self.poser.pops_on(transition.layer, tick), !self.trace.frame_before(tick).teleport);
        (if pops { pop } else { Largest { value: 0.0, ..pop } }, if has_past { jolt } else { Largest::default() })
    }
}

pub(super) fn pops_and_jolts(
    character: &Character,
    trace: &Trace,
    limits: Checks,
    ticks: Range<usize>,
) -> Vec<Candidate> {
    let (mut meter, mut found) = (SwitchMeter::new(character, trace), Vec::new());
    for transition in trace.shown_transitions(ticks).filter(|switch| !follows_lost_frames(trace, switch.tick)) {
        let ((pop, jolt), world) = (meter.measure(&transition), trace.frame(transition.tick).world_from_character());
        let sizes = [(Kind::Pop, pop, limits.pop), (Kind::Jolt, jolt, limits.jolt)];
        found.extend(sizes.into_iter().filter(|(_, size, limit)| size.value > *limit).map(|(kind, size, _)| {
            Candidate {
                joint: size.node.map(|node| character.node_name(node).to_owned()),
                place: Some(size.place.map(|point| world.transform_point3(point))),
                ..Candidate::new(kind, transition.tick, size.value, Evidence::Switch(transition))
            }
        }));
    }
    found
}

pub(super) fn interruptions(trace: &Trace, ticks: Range<usize>) -> impl Iterator<Item = Candidate> {
    trace.shown_transitions(ticks).filter_map(|one| {
        Some(Candidate::new(Kind::InterruptedFade, one.tick, one.switch.interrupted_at?, Evidence::Switch(one)))
    })
}
