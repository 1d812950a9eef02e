//! What follows a change of setting: the replay, the findings, and seeking in the new trace.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::inputs::{self, Dice, HOUR, MINUTE};
use super::options::Options;
use super::report::{self, Unit};
use super::timing;
use crate::error::Result;
use crate::plan::Plan;
use crate::session::{Folders, Session, Waker};
use crate::setup::Setup;
use crate::setup::{Edit, Key};
use crate::sim::simulate;
use crate::trace::{Poser, Trace};

const SEEKS: usize = 2000;

/// Ten busy minutes, paused in the middle.
fn ten_minutes(options: &Options, waker: Waker) -> Result<Session> {
    let opened = options.open(Some(inputs::busy(10.0 * MINUTE)))?;
    let mut session = Session::new(options.sources(), opened, Folders::default(), waker);
    session.seek(5.0 * MINUTE);
    Ok(session)
}

/// One step of a slider's drag.
fn nudge_fade(session: &mut Session) {
    let duration =
        if session.origin().setup().is_some_and(|setup| setup.settings().fade.duration == 0.25) { 0.26 } else { 0.25 };
    session.edit(&[Edit::set(Key::new(&["fade", "duration"]), duration)]);
    plot(session.trace());
}

/// What the timeline asks of a trace that is all in view.
pub(super) fn plot(trace: &Trace) {
    for series in trace.legend.series() {
        std::hint::black_box(trace.extremes(series, 0..trace.len(), 64));
    }
}

pub(super) fn what_if(options: &Options) -> Result<()> {
    let mut session = ten_minutes(options, Arc::new(|| {}))?;
    let seconds = timing::least(|| Ok(timing::time(|| nudge_fade(&mut session))))?;
    let work = format!("replay: ten minutes, {} transitions", session.trace().transitions_in(0..usize::MAX).count());
    report::against(&work, seconds, 8e-3, Unit::Milliseconds);
    let pinning = timing::least(|| {
        session.unpin_baseline();
        Ok(timing::time(|| nudge_fade(&mut session)))
    })?;
    report::against("replay: the first edit, which also pins a baseline", pinning, 8e-3, Unit::Milliseconds);
    Ok(())
}

/// On the bundled character, whose clips it names.
pub(super) fn machine() -> Result<()> {
    let (setup, input) = (Setup::parse(&crate::machine::samples::large_machine(), None)?, inputs::busy(10.0 * MINUTE));
    let plan = Plan::new(crate::character::Models::bundled()?, setup)?;
    let seconds = timing::best(|| Ok(simulate(&plan.edited(&[])?, &input)))?;
    let work =
        format!("replay: ten minutes of a machine of 40 states, {} transitions", simulate(&plan, &input).changes.len());
    report::against(&work, seconds, 30e-3, Unit::Milliseconds);
    Ok(())
}

pub(super) fn findings(options: &Options) -> Result<()> {
    let (wake, woken) = mpsc::channel();
    let mut session = ten_minutes(options, Arc::new(move || _ = wake.send(())))?;
    let mut first_shown = f64::INFINITY;
    let all = timing::least(|| {
        nudge_fade(&mut session);
        // The edit pins a baseline, whose own findings would be timed too.
        session.unpin_baseline();
        let start = Instant::now();
        session.advance(0.0);
        while session.is_busy() && woken.recv().is_ok() {
            session.advance(0.0);
            if session.take.replay.findings.is_current_at(session.tick()) {
                first_shown = first_shown.min(start.elapsed().as_secs_f64());
            }
        }
        Ok(start.elapsed().as_secs_f64())
    })?;
    let work = format!("findings: ten minutes, {} groups of faults", session.take.replay.findings.groups.faults());
    report::against(&work, all, 0.5, Unit::Milliseconds);
    report::figure("findings: those at the playhead", first_shown, Unit::Milliseconds);
    Ok(())
}

/// A plan under which [`inputs::mashing`] is one unbroken chain of held poses.
pub(super) fn extrapolating(plan: &Plan) -> Result<Arc<Plan>> {
    plan.edited(&[Edit::set(Key::new(&["fade", "interrupt"]), "extrapolate")])
}

/// What the 3D view does for a tick, keeping nothing from the last.
pub(super) fn pose_at(plan: &Plan, trace: &Trace, tick: usize) -> Vec<glam::Affine3A> {
    let mut poser = Poser::new(&plan.character, trace);
    let (mut pose, mut world_from_node) = (poser.blank(), plan.character.body.matrices());
    poser.output(tick, &mut pose);
    poser.place(&pose, trace.frame(tick).world_from_character(), &mut world_from_node);
    world_from_node
}

/// The slowest of many ticks, each at the best of a few passes over them all.
fn slowest_seek(plan: &Plan, trace: &Trace) -> f64 {
    let mut dice = Dice::default();
    let mut seeks: Vec<(usize, f64)> = (0..SEEKS).map(|_| (dice.below(trace.len()), f64::INFINITY)).collect();
    for _ in 0..3 {
        for (tick, best) in &mut seeks {
            *best = best.min(timing::time(|| pose_at(plan, trace, *tick)));
        }
    }
    seeks.into_iter().map(|seek| seek.1).fold(0.0, f64::max)
}

pub(super) fn seek(options: &Options) -> Result<()> {
    let plan = options.plan()?;
    let busy = simulate(&plan, &inputs::busy(HOUR));
    report::against("seek: an hour", slowest_seek(&plan, &busy), 1e-3, Unit::Microseconds);

    let (plan, mashing) = (extrapolating(&plan)?, inputs::mashing(HOUR));
    let chain = simulate(&plan, &mashing);
    let work = format!("seek: an hour's chain of {} interruptions", chain.changes.len());
    report::against(&work, slowest_seek(&plan, &chain), 1e-3, Unit::Microseconds);
    let first = timing::least(|| {
        let chain = simulate(&plan, &mashing);
        Ok(timing::time(|| pose_at(&plan, &chain, chain.len() - 1)))
    })?;
    report::against("seek: that chain's end, first after a replay", first, 1e-3, Unit::Milliseconds);
    Ok(())
}
