//! Posing a tick of a trace that has just been replayed, so that nothing is kept from an earlier look.

use std::sync::Arc;

use super::figures::{self, Unit};
use super::inputs::{self, Dice, HOUR};
use super::options::Options;
use crate::error::Result;
use crate::plan::Plan;
use crate::posing::Poser;
use crate::setup::{Edit, Key};
use crate::sim::{Input, simulate};
use crate::trace::Trace;

const SEEKS: usize = 200;

/// A plan under which [`inputs::mashing`] is one unbroken chain of held poses.
pub(super) fn extrapolating(plan: &Plan) -> Result<Arc<Plan>> {
    plan.edited(&[Edit::set(Key::new(&["fade", "interrupt"]), "extrapolate")])
}

/// What the 3D view does for a tick.
pub(super) fn pose_at(plan: &Plan, trace: &Trace, tick: usize) -> Vec<glam::Affine3A> {
    let mut poser = Poser::new(&plan.character, trace);
    let (mut pose, mut world_from_node) = (poser.blank(), plan.character.body.matrices());
    poser.output(tick, &mut pose);
    poser.place(&pose, trace.frame(tick).world_from_character(), &mut world_from_node);
    world_from_node
}

/// What the timeline asks of a trace to show some ticks.
pub(super) fn plot(trace: &Trace, ticks: std::ops::Range<usize>) {
    for series in trace.legend.series() {
        std::hint::black_box(trace.extremes(series, ticks.clone(), (ticks.len() / 1000).next_power_of_two()));
    }
}

/// The slowest of many ticks, each at the best of a few passes over them all.
fn slowest_seek(plan: &Arc<Plan>, input: &Input) -> f64 {
    let (trace, mut dice) = (simulate(plan, input), Dice::default());
    let ticks = (0..SEEKS).map(|_| dice.below(trace.len())).chain([trace.len() - 1]);
    let mut seeks: Vec<(usize, f64)> = ticks.map(|tick| (tick, f64::INFINITY)).collect();
    for _ in 0..3 {
        for (tick, best) in &mut seeks {
            let cold = trace.clone().with_legend(trace.legend.clone());
            *best = best.min(figures::time(|| pose_at(plan, &cold, *tick)));
        }
    }
    seeks.into_iter().map(|(_, seconds)| seconds).fold(0.0, f64::max)
}

pub(super) fn measure(options: &Options) -> Result<()> {
    let plain = options.plan()?;
    let (extrapolating, cured) = (extrapolating(&plain)?, plain.edited(&inputs::every_cure(&plain))?);
    let (busy, mashing, standing) = (inputs::busy(HOUR), inputs::mashing(HOUR), inputs::standing(HOUR));
    for (work, plan, input) in [
        ("a busy hour", &plain, &busy),
        ("an hour's chain of extrapolated fades", &extrapolating, &mashing),
        ("a busy hour, every cure", &cured, &busy),
        ("an hour's chain of inertial blends, every cure", &cured, &mashing),
        ("an hour's standing still, every cure", &cured, &standing),
    ] {
        figures::against(&format!("seek: {work}"), slowest_seek(plan, input), 2e-3, Unit::Microseconds);
    }
    let locked = plain.edited(&[Edit::set(Key::new(&["foot_lock", "enabled"]), true)])?;
    for (work, plan, input) in [
        ("busy, every cure", &cured, &busy),
        ("busy, the lock alone", &locked, &busy),
        ("standing, every cure", &cured, &standing),
        ("standing, the lock alone", &locked, &standing),
    ] {
        let mut stray = 0.0f32;
        let (played, mut dice) = (simulate(plan, input), Dice::default());
        let mut ticks: Vec<usize> = (0..SEEKS).map(|_| dice.below(played.len())).collect();
        ticks.sort_unstable();
        let (mut poser, mut pose, mut next) =
            (Poser::new(&plan.character, &played), plan.character.body.rest_pose(), 0);
        for tick in ticks {
            (std::mem::replace(&mut next, tick)..tick).for_each(|tick| poser.output(tick, &mut pose));
            let cold = played.clone().with_legend(played.legend.clone());
            let pairs = pose_at(plan, &played, tick).into_iter().zip(pose_at(plan, &cold, tick));
            stray = pairs.map(|(a, b)| a.translation.distance(b.translation)).fold(stray, f32::max);
        }
        figures::against(&format!("seek: against one unbroken pass, {work}"), stray.into(), 1e-3, Unit::Distance);
    }
    Ok(())
}
