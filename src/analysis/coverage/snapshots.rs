//! What can be wrong with a game's frames, so that nothing can be measured between them.

use std::ops::Range;

use super::{Lack, POSES, Survey};
use crate::character::joint_transform;
use crate::game::follows_lost_frames;

/// In a longer frame, a pop is lost among the steps around it.
const LONGEST_FRAME: f64 = 1.0 / 11.5;
/// Frames that are this many seconds apart were probably timed in milliseconds.
const SUSPECT_STEP: f64 = 2.0;
/// A jump stands out only against so many frames around it.
const FEWEST_FRAMES: usize = 8;
/// Every game has a hitch or a teleport now and then. Up to this share of a run, those are no fault.
const TOLERATED: f64 = 0.05;
/// Joints that keep their distances to within this many metres hold one pose.
const STILL: f32 = 2e-4;

impl Survey<'_> {
    pub(super) fn look_at_snapshots(&mut self) {
        let (trace, ticks) = (self.run.trace, self.run.ticks.start.max(1)..self.run.ticks.end);
        if !trace.legend.has_snapshots || self.run.origin.character().is_none() {
            return;
        }
        let clock = &trace.clock;
        if clock.mean_step() > SUSPECT_STEP {
            let reason =
                format!("its frames are {:.0} s apart, as if its times were in milliseconds", clock.mean_step());
            return self.lacks(
                Lack::new("frames", POSES, reason, "Send `time` in seconds, or name a trace's column `time_ms`."),
                |_| true,
            );
        }
        if ticks.clone().filter(|tick| clock.step(*tick) > 0.0).take(FEWEST_FRAMES).count() < FEWEST_FRAMES {
            return self
                .lacks(Lack::new("frames", POSES, "it has too few frames to compare", "Record for longer."), |_| true);
        }
        let (dropped, ticks): (Vec<usize>, Vec<usize>) = ticks.partition(|tick| follows_lost_frames(trace, *tick));
        let (teleports, others): (Vec<usize>, Vec<usize>) =
            ticks.into_iter().partition(|tick| trace.frame(*tick).teleport);
        let advice = "The game's console says why: a transform was NaN, the character was culled, or frames came faster than they could be sent.";
        self.lacks_on(Lack::new("dropped frames", POSES, "the adapter dropped frames", advice), &dropped, 0.0);
        let advice = "Mark a frame as a teleport only where the character is moved on purpose.";
        self.lacks_on(Lack::new("teleports", POSES, "frames are marked as teleports", advice), &teleports, TOLERATED);
        let long: Vec<usize> = others.into_iter().filter(|tick| clock.step(*tick) > LONGEST_FRAME).collect();
        let hides_a_switch = long.iter().any(|tick| !trace.changes_in(*tick..tick + 1).is_empty());
        let lack = Lack::new(
            "frames",
            POSES,
            "there are under 12 frames a second",
            "Send every frame, or run the game with a fixed step.",
        );
        self.lacks_on(lack, &long, if hides_a_switch { 0.0 } else { TOLERATED });
        let advice =
            "Read the joints after the animation is applied, from the skeleton that it moves, with culling off.";
        self.lacks_on(Lack::new("still poses", POSES, "the pose never changes", advice), &self.frozen_ticks(), 0.0);
    }

    /// A game may hold a pose, but not for most of a run, nor through one switch after another.
    fn frozen_ticks(&self) -> Vec<usize> {
        let (trace, ticks) = (self.run.trace, self.run.ticks.start..self.run.ticks.end.min(self.run.trace.poses.len()));
        let is_frozen = |held: &Range<usize>| {
            let seconds = trace.clock.between(held.start, held.end - 1);
            let switches =
                || trace.transitions_in(held.start + 1..held.end).filter(|fade| fade.tick + fade.ticks < held.end);
            seconds > 0.9 * (self.coverage.seconds - trace.clock.mean_step())
                || (seconds > 0.25 && switches().nth(1).is_some())
        };
        let (mut frozen, mut start) = (Vec::new(), ticks.start);
        while start < ticks.end {
            let moves = |tick: &usize| !has_the_same_shape(&trace.poses[start], &trace.poses[*tick]);
            let held = start..(start + 1..ticks.end).find(moves).unwrap_or(ticks.end);
            start = held.end;
            frozen.extend(Some(held).filter(is_frozen).into_iter().flatten());
        }
        frozen
    }
}

/// Wherever each pose stands, and whichever way it faces.
fn has_the_same_shape(a: &[f32], b: &[f32]) -> bool {
    let joints = a.len() / 7;
    // From a point a little off each joint, so that a turn of the last joint of a chain counts.
    let tip = |pose: &[f32], joint: usize| {
        let (position, rotation) = joint_transform(pose, joint);
        position + rotation * glam::Vec3::splat(0.05)
    };
    let span = |pose: &[f32], joint: usize| match joints {
        1 => tip(pose, 0).length(),
        _ => tip(pose, joint).distance(tip(pose, (joint + 1) % joints)),
    };
    (0..joints).all(|joint| (span(a, joint) - span(b, joint)).abs() <= STILL)
}
