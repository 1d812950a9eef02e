//! What happens at the instant of a switch: pops, jolts and interruptions.

use std::ops::Range;

use glam::{DVec2, Vec3};

use super::cure::{self, Cure};
use super::skeleton::{self, longest, origins};
use super::{Finding, Kind};
use crate::controller::{Curve, Interrupt};
use crate::pose::Pose;
use crate::sim::Plan;
use crate::trace::{Poser, Trace, Transition};

/// The fade that a cure gives to a hard cut, in seconds.
const CURED_CUT: f64 = 0.15;
/// No cure makes a fade shorter than this many seconds.
const SHORTEST_CURE: f64 = 0.1;

/// The largest change of some kind, and where.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Largest {
    pub value: f64,
    /// `None` for the character as a whole.
    node: Option<usize>,
    /// In the character's own space.
    place: [Vec3; 2],
}

pub(super) struct Gauge<'a> {
    plan: &'a Plan,
    trace: &'a Trace,
    poser: Poser<'a>,
    pose: Pose,
}

impl<'a> Gauge<'a> {
    pub fn new(plan: &'a Plan, trace: &'a Trace) -> Self {
        let poser = Poser::new(plan, trace);
        Self { plan, trace, pose: poser.blank(), poser }
    }

    fn points(&mut self, pose: impl FnOnce(&mut Poser, &mut Pose)) -> Vec<Vec3> {
        pose(&mut self.poser, &mut self.pose);
        origins(self.plan, &self.pose)
    }

    /// The pop and the jolt of a transition.
    pub fn measure(&mut self, transition: &Transition) -> (Largest, Largest) {
        let tick = transition.tick;
        let earlier = (transition.switch.interrupted_at)
            .map(|_| self.points(|poser, pose| poser.after_switch(tick.saturating_sub(1), pose)));
        let before = self.points(|poser, pose| poser.before(tick, pose));
        let popped = self.poser.popped_to(tick).map(|port| self.points(|poser, pose| poser.node(&port, pose)));
        let after = popped.as_ref().unwrap_or(&before);
        let (node, value) = longest((0..before.len()).map(|node| (node, after[node] - before[node])));
        let place = |points: &[Vec3], node: usize| points.get(node).copied().unwrap_or_default();
        let pop = Largest { value, node: Some(node), place: [place(&before, node), place(after, node)] };

        // Where the outgoing node plays on, it shows the step that there would have been, acceleration and all.
        let (from, to) = match earlier {
            Some(earlier) => (earlier, before.clone()),
            None => {
                let outgoing = *self.trace.rows[tick].previous();
                (before.clone(), self.points(|poser, pose| poser.node(&outgoing, pose)))
            }
        };
        let next = self.points(|poser, pose| poser.output(tick, pose));
        let changes = skeleton::joints(self.plan).map(|n| (n, (next[n] - after[n]) - (to[n] - from[n])));
        let (node, change) = longest(changes);
        let rate = self.trace.legend.rate;
        let joint = Largest { value: change * rate, node: Some(node), place: [place(after, node), place(&next, node)] };
        let step = |tick: usize| {
            let (before, row) = (self.trace.row_before(tick), &self.trace.rows[tick]);
            DVec2::new(row.x - before.x, row.z - before.z)
        };
        let last_step = tick.checked_sub(1).map_or(DVec2::ZERO, step);
        let root = Largest { value: step(tick).distance(last_step) * rate, ..Largest::default() };
        (pop, if root.value > joint.value { root } else { joint })
    }
}

pub(super) fn findings(plan: &Plan, trace: &Trace, ticks: Range<usize>) -> Vec<Finding> {
    let (mut gauge, mut findings) = (Gauge::new(plan, trace), Vec::new());
    let limits = plan.settings().checks;
    for transition in trace.transitions_in(ticks) {
        let moment = Moment { plan, trace, transition };
        let (pop, jolt) = gauge.measure(&transition);
        findings.extend((pop.value > limits.pop).then(|| moment.pop(pop)));
        findings.extend((jolt.value > limits.jolt).then(|| moment.jolt(jolt)));
        findings.extend(moment.interruption());
    }
    findings
}

/// Puts one switch into words.
struct Moment<'a> {
    plan: &'a Plan,
    trace: &'a Trace,
    transition: Transition,
}

impl Moment<'_> {
    fn name(&self) -> String {
        self.trace.transition_name(&self.transition.switch)
    }

    /// The transition that this one cut short, and the weight that it had reached.
    fn interrupted(&self) -> Option<(Transition, f64)> {
        let weight = self.transition.switch.interrupted_at?;
        Some((self.trace.transition_at(self.transition.tick.checked_sub(1)?)?, weight))
    }

    fn finding(&self, kind: Kind, size: Largest, verb: &str, cause: &str, cure: Option<Cure>) -> Finding {
        let tick = self.transition.tick;
        let joint = size.node.map(|node| skeleton::name(self.plan, node));
        let subject = joint.map_or("The character".to_owned(), |joint| format!("`{joint}`"));
        let message = format!("{subject} {verb} {}, because {cause}.", kind.format(size.value));
        let world = self.trace.rows[tick].world_from_character();
        let place = Some(size.place.map(|point| world.transform_point3(point)));
        Finding { joint: joint.map(str::to_owned), cure, place, ..Finding::new(kind, tick, size.value, message) }
    }

    fn pop(&self, size: Largest) -> Finding {
        let (plan, switch) = (self.plan, &self.transition.switch);
        let mut edits =
            Vec::from_iter((switch.fade.interrupt == Interrupt::Restart).then(|| cure::extrapolate(plan, switch)));
        let (cause, cure) = match self.interrupted() {
            Some((earlier, weight)) if switch.fade.duration > 0.0 => (
                format!("{} was interrupted at weight {weight:.2}", self.trace.transition_name(&earlier.switch)),
                Some(Cure { label: "Extrapolate interrupted fades".to_owned(), edits }),
            ),
            _ => {
                let seconds = CURED_CUT.max((300.0 / plan.rate()).ceil() / 100.0);
                edits.insert(0, cure::for_pair(plan, switch, "duration", seconds));
                let cure = Cure { label: format!("Fade {} over {seconds} s", self.name()), edits };
                (format!("{} is a hard cut", self.name()), cure::setup_chose_duration(plan, switch).then_some(cure))
            }
        };
        self.finding(Kind::Pop, size, "jumps", &cause, cure)
    }

    fn jolt(&self, size: Largest) -> Finding {
        let (plan, name, switch) = (self.plan, self.name(), &self.transition.switch);
        let (fade, first_step) = (switch.fade, 1.0 / (plan.rate() * switch.fade.duration));
        let abrupt = Curve::Smoothstep.weight(first_step) < 0.75 * fade.curve.weight(first_step);
        let loses_velocity = switch.interrupted_at.is_some() && fade.interrupt != Interrupt::Extrapolate;
        let mut edits = Vec::new();
        let cause = if size.node.is_none() {
            format!("{name} changes its ground speed at once")
        } else if fade.duration == 0.0 {
            format!("{name} is a hard cut")
        } else {
            edits.extend(abrupt.then(|| cure::for_pair(plan, switch, "curve", Curve::Smoothstep.name())));
            edits.extend(loses_velocity.then(|| cure::extrapolate(plan, switch)));
            match (loses_velocity, abrupt) {
                (true, _) => format!("{name} drops the motion of the fade that it interrupts"),
                (false, true) => format!("the {} fade {name} starts at full speed", fade.curve.name()),
                (false, false) => format!("{name} has only {} s to join two poses far apart", fade.duration),
            }
        };
        let label = if loses_velocity {
            "Keep the velocity through the interruption".to_owned()
        } else {
            format!("Ease into {name}")
        };
        let cure = (!edits.is_empty()).then_some(Cure { label, edits });
        self.finding(Kind::Jolt, size, "changes velocity by", &cause, cure)
    }

    fn interruption(&self) -> Option<Finding> {
        let (earlier, weight) = self.interrupted()?;
        let (name, cause) =
            (self.trace.transition_name(&earlier.switch), self.trace.legend.reason(self.transition.cause));
        let message = format!("{name} is interrupted at weight {weight:.2} by {} ({cause}).", self.name());
        let had = super::ticks_in(self.trace.time(self.transition.tick - earlier.tick), 100.0) as f64 / 100.0;
        let can_finish = had >= SHORTEST_CURE
            && !cure::is_hard_cut(self.plan, had)
            && cure::setup_chose_duration(self.plan, &earlier.switch);
        let cure = can_finish.then(|| Cure {
            label: format!("Shorten {name} to {had} s"),
            edits: vec![cure::for_pair(self.plan, &earlier.switch, "duration", had)],
        });
        Some(Finding { cure, ..Finding::new(Kind::InterruptedFade, self.transition.tick, weight, message) })
    }
}
