//! The search for cures, and what the foot lock adds to a pose.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;

use super::options::Options;
use super::report::{self, Unit};
use super::{inputs, timing};
use crate::analysis::cure_all;
use crate::error::Result;
use crate::plan::Plan;
use crate::setup::{Edit, Key};
use crate::sim::simulate;
use crate::trace::Poser;

/// The seconds for a tick of a busy minute that has just been replayed, so the lock has kept nothing.
fn pose_seconds(plan: &std::sync::Arc<Plan>) -> f64 {
    let trace = simulate(plan, &inputs::busy(inputs::MINUTE));
    let mut poser = Poser::new(&plan.character, &trace);
    let (mut pose, mut matrices) = (poser.blank(), plan.character.body.matrices());
    let place = |tick| {
        poser.output(tick, &mut pose);
        poser.place(&pose, trace.frame(tick).world_from_character(), &mut matrices);
        black_box(&matrices);
    };
    timing::time(|| (0..trace.len()).for_each(place)) / trace.len() as f64
}

pub(super) fn measure(options: &Options) -> Result<()> {
    let (origin, plan) = (options.open(None)?.origin, options.plan()?);
    let seconds = timing::best(|| cure_all::run(&origin, None, &AtomicBool::new(false)))?;
    report::against("cure: the tour", seconds, 5.0, Unit::Milliseconds);
    let locked = plan.edited(&[Edit::set(Key::new(&["foot_lock", "enabled"]), true)])?;
    // They take turns, so that both meet the same noise.
    let mut plain = f64::INFINITY;
    let locked = timing::least(|| {
        plain = plain.min(pose_seconds(&plan));
        Ok(pose_seconds(&locked))
    })?;
    report::against("cure: a locked pose, over a plain one", locked / plain, 3.0, Unit::Ratio);
    Ok(())
}
