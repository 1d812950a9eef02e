//! What kind of fault a jump is, why it happens, and which joint to name.

use glam::{Quat, Vec3, Vec3A};

use super::{MOST, Meter, Suspect};
use crate::analysis::Kind;
use crate::analysis::measure::course::REACH;
use crate::analysis::measure::judder::Part;
use crate::analysis::measure::skin::{Sample, Source};
use crate::analysis::measure::{Candidate, Evidence, JumpCause, jump_causes, seams};
use crate::game::{best_yaw, is_rebuildable};

/// The degrees by which the body turns about the vertical, where that is most of how it moves, as when a game turns a
/// node under its root.
fn turn_of_the_whole(before: &[Vec3A], after: &[Vec3A]) -> Option<f64> {
    let pairs = || before.iter().zip(after).map(|(from, to)| (Vec3::from(*from), Vec3::from(*to)));
    let degrees = best_yaw(pairs());
    let left = |turn: Quat| pairs().map(|(from, to)| (turn * from).distance(to)).sum::<f32>();
    (left(Quat::from_rotation_y(degrees.to_radians())) < MOST * left(Quat::IDENTITY)).then_some(degrees.abs().into())
}

fn is_a_finger(joint: &str) -> bool {
    let names = ["finger", "thumb", "index", "middle", "ring", "little", "pinky"];
    crate::text::words(joint).iter().any(|word| names.contains(&word.as_str()))
}

/// Why?
impl Meter<'_> {
    pub(super) fn shown(&self, index: usize) -> Option<JumpCause> {
        let between = || jump_causes::between(self.character, self.trace, self.ticks_around(index)?);
        *self.shown.get(index)?.get_or_init(between)
    }

    /// What would make the pose jump on a sample. A wrap would only if its clip has a seam.
    pub(super) fn reason(&mut self, index: usize, ticks: [usize; 4]) -> Option<JumpCause> {
        match self.shown(index) {
            _ if self.suspects.is_empty() => None,
            None => self.flips.between(&mut self.skin.poser, [ticks[1], ticks[2]]),
            Some(shown) => Some(shown).filter(|_| {
                let has_a_seam =
                    |leaf| seams::gap(self.character, &leaf).is_some_and(|gap| gap > self.limits.loop_seam);
                shown.wrapped(self.trace, ticks[2]).is_none_or(has_a_seam)
            }),
        }
    }

    /// The kind and the cause of a jump of the skin.
    fn cause(
        &mut self,
        index: usize,
        ticks: [usize; 4],
        worst: &Suspect,
        reason: Option<JumpCause>,
    ) -> (Kind, Option<JumpCause>) {
        let (trace, shown) = (self.trace, self.shown(index));
        // Where the clips are the game's own, they show whether they made the jump.
        if self.character.engine.is_some() && trace.has_poses() {
            self.skin.pose_clips(index, REACH);
            let in_clips = self.skin.course(Source::Clips, index, worst.point).miss();
            if in_clips < MOST * worst.course.miss() && !self.is_in_an_unmixed_layer(ticks, worst) {
                return (Kind::Pop, None);
            }
        }
        match shown.and_then(|shown| shown.wrapped(trace, ticks[2])) {
            _ if matches!(reason, Some(JumpCause::Corner { .. })) => (Kind::Pop, reason),
            Some(_) if reason.is_some() || !is_rebuildable(trace.frame(ticks[2])) => (Kind::LoopSeam, shown),
            // A game that leaves a clip's travel in the pose takes it all back at each lap.
            Some(leaf) if leaf.measured(self.character).motion.travel.is_some() && trace.has_poses() => {
                (Kind::Pop, shown)
            }
            _ => (Kind::Pop, reason.or_else(|| jump_causes::layer_change(trace, [ticks[1], ticks[2]]))),
        }
    }

    /// `None` for a jump that is under its limit, or is one of the fits of a judder.
    pub(super) fn judge(
        &mut self,
        index: usize,
        ticks: [usize; 4],
        worst: &Suspect,
        reason: Option<JumpCause>,
    ) -> Option<Candidate> {
        let Sample { tick, seconds, .. } = self.samples[index];
        let is_of_weights = matches!(reason, Some(JumpCause::Cut { .. } | JumpCause::Leap { .. } | JumpCause::Sum(_)));
        let part = if worst.point.is_none() { Some(Part::Root) } else { (!is_of_weights).then_some(Part::Clip) };
        if self.trace.legend.has_snapshots && part.is_some_and(|part| part.judders(self.trace, self.limits.pop, tick)) {
            return None;
        }
        let (kind, cause) =
            if worst.point.is_some() { self.cause(index, ticks, worst, reason) } else { (Kind::Pop, reason) };
        let [was, is] = [index - 1, index].map(|index| self.skin.points(Source::Drawn, index));
        if let Some(degrees) = turn_of_the_whole(was, is).filter(|_| cause.is_none()) {
            return Some(Candidate::new(Kind::Heading, tick, degrees, Evidence::Heading { is_at_once: true }));
        }
        let limit = if kind == Kind::LoopSeam { self.limits.loop_seam } else { self.limits.pop };
        let size = Some(f64::from(worst.size() * seconds)).filter(|size| *size > limit)?;
        let usual_speed = worst.course.sides()?.iter().map(|side| side.length()).fold(f32::MAX, f32::min);
        let (joint, is_of_fingers) = self.joint(worst.point, cause);
        let candidate = self.placed(Candidate::new(kind, tick, size, Evidence::Jump(cause)), index, worst.point)?;
        Some(Candidate { joint, is_of_fingers, usual_step: f64::from(usual_speed) / 60.0, ..candidate })
    }
}

/// Which joint?
impl Meter<'_> {
    fn node(&self, point: usize) -> usize {
        self.character.body.sparse_landmarks().node(point)
    }

    /// The joint to name for the point that jumps furthest, and whether only fingers jump. Otherwise a finger stands
    /// for its hand.
    fn joint(&self, point: Option<usize>, cause: Option<JumpCause>) -> (Option<String>, bool) {
        let (character, Some(point)) = (self.character, point) else { return (None, false) };
        let mut points = self.suspects.iter().filter_map(|suspect| suspect.point);
        let is_of_fingers = points.all(|point| is_a_finger(character.node_name(self.node(point))));
        let mut ancestry = character.body.rig.skeleton.ancestry(self.node(point));
        let node = match cause {
            Some(JumpCause::Flip { node, .. }) => Some(node),
            _ => ancestry.find(|node| is_of_fingers || !is_a_finger(character.node_name(*node))),
        };
        let name = character.node_name(node.unwrap_or(self.node(point)));
        (Some(name.to_owned()), is_a_finger(name))
    }

    /// From where a point's earlier velocity would have put it, to where it is.
    pub(super) fn placed(&self, candidate: Candidate, index: usize, point: Option<usize>) -> Option<Candidate> {
        let (sample, course) = (&self.samples[index], self.skin.course(Source::Drawn, index, point));
        let (world, miss) = (
            self.trace.frame(sample.tick).world_from_character(),
            (course.at(0)? - course.sides()?[0]) * sample.seconds,
        );
        let place = match point.map(|point| Vec3::from(self.skin.points(Source::Drawn, index)[point])) {
            Some(at) => [at - miss, at].map(|at| world.transform_point3(at)),
            None => [Vec3::from(world.translation) - miss, world.translation.into()],
        };
        let joint = point.map(|point| self.character.node_name(self.node(point)).to_owned());
        Some(Candidate { joint, place: Some(place), ..candidate })
    }
}
