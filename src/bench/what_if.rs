//! From a changed setting to new plots and findings, by the viewer's own calls; and the search for cures.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::figures::{self, Unit};
use super::inputs::{self, MINUTE};
use super::options::Options;
use crate::analysis::search;
use crate::error::Result;
use crate::plan::Plan;
use crate::posing::Stream;
use crate::runtime::{Frame, Smoother};
use crate::session::{Folders, Session};
use crate::setup::{Edit, Key, Setup};
use crate::sim::simulate;

/// The seconds that the timeline shows when it opens.
const IN_VIEW: f64 = 8.0;
/// Where the playhead is put, in seconds. They lie differently in the blocks that findings are worked out in.
const PLACES: [f64; 5] = [61.0, 183.0, 305.0, 427.0, 589.0];

/// Ten busy minutes, paused.
struct Tuner {
    session: Session,
    woken: mpsc::Receiver<()>,
}

impl Tuner {
    fn new(options: &Options) -> Result<Self> {
        let (opened, (wake, woken)) = (options.open(Some(inputs::busy(10.0 * MINUTE)))?, mpsc::channel());
        let waker = Arc::new(move || _ = wake.send(()));
        let mut session = Session::new(options.sources(), opened, Folders::default(), waker);
        session.seek(5.0 * MINUTE);
        Ok(Self { session, woken })
    }

    /// One step of a slider's drag, and what the timeline then asks of the trace.
    fn nudge_fade(&mut self, in_view: Range<usize>) {
        let is_default = self.session.origin().setup().is_some_and(|setup| setup.settings().fade.duration == 0.25);
        self.session.edit(&[Edit::set(Key::new(&["fade", "duration"]), if is_default { 0.26 } else { 0.25 })]);
        self.session.advance(0.0);
        super::seeks::plot(self.session.trace(), in_view);
    }

    fn wait_until(&mut self, is_done: impl Fn(&Session) -> bool) {
        self.session.advance(0.0);
        while self.session.is_busy() && !is_done(&self.session) && self.woken.recv().is_ok() {
            self.session.advance(0.0);
        }
    }

    /// The seconds from an edit until the plots and findings of some ticks are new.
    fn seconds_for(&mut self, ticks: Range<usize>) -> Result<f64> {
        figures::least(|| {
            self.wait_until(|_| false);
            let start = Instant::now();
            self.nudge_fade(ticks.clone());

            self.wait_until(|session| session.take.replay.findings.is_current_in(ticks.clone()));
            Ok(start.elapsed().as_secs_f64())
        })
    }

    fn seconds_for_a_view(&mut self, at: f64) -> Result<f64> {
        self.session.seek(at);
        let [from, to] = [-0.5, 0.5].map(|side| self.session.trace().tick_at(at + side * IN_VIEW));
        self.seconds_for(from..to)
    }
}

pub(super) fn findings(options: &Options) -> Result<()> {
    let mut tuner = Tuner::new(options)?;
    for (cures, edits) in [("no cure", Vec::new()), ("every cure", inputs::every_cure(&*options.plan()?))] {
        tuner.session.edit(&edits);
        let slowest = PLACES
            .into_iter()
            .try_fold(0.0f64, |slowest, at| tuner.seconds_for_a_view(at).map(|one| one.max(slowest)))?;
        figures::against(&format!("findings: 8 s in view of ten minutes, {cures}"), slowest, 8e-3, Unit::Milliseconds);
        let whole = tuner.seconds_for(0..tuner.session.trace().len())?;
        figures::against(&format!("findings: all ten minutes, {cures}"), whole, 60e-3, Unit::Milliseconds);
    }
    Ok(())
}

pub(super) fn replay(options: &Options) -> Result<()> {
    let mut session = Tuner::new(options)?.session;
    let mut durations = [0.26, 0.25].into_iter().cycle();
    let seconds = figures::least(|| {
        let edit = Edit::set(Key::new(&["fade", "duration"]), durations.next().unwrap_or_default());
        session.unpin_baseline();
        Ok(figures::time(|| {
            session.edit(&[edit]);
            super::seeks::plot(session.trace(), 0..session.trace().len());
        }))
    })?;
    let work = format!("replay: ten minutes, {} transitions", session.trace().transitions_in(0..usize::MAX).count());
    figures::against(&work, seconds, 8e-3, Unit::Milliseconds);
    machine()
}

/// On the bundled character, whose clips it names.
fn machine() -> Result<()> {
    let (setup, input) = (Setup::parse(&crate::machine::samples::large_machine(), None)?, inputs::busy(10.0 * MINUTE));
    let plan = Plan::new(crate::character::Models::bundled()?, setup)?;
    let seconds = figures::best(|| Ok(simulate(&plan.edited(&[])?, &input)))?;
    let work =
        format!("replay: ten minutes of a machine of 40 states, {} transitions", simulate(&plan, &input).changes.len());
    figures::against(&work, seconds, 30e-3, Unit::Milliseconds);
    Ok(())
}

/// The mean over a busy minute. Joints are repeated or left out to make 60, but for those of the legs.
fn smoother_seconds(plan: &Arc<Plan>) -> f64 {
    let (trace, (cures, base)) = (simulate(plan, &inputs::busy(60.0)), plan.character.cures());
    let legs = cures.lock.iter().flat_map(|lock| &lock.legs.chain).map(|link| link.joint + 1);
    let (count, mut stream) = (legs.fold(60, usize::max), Stream::new(&plan.character, &trace, base));
    let given = |tick: usize| {
        let (frame, joints, _) = stream.at(Some(tick));
        (
            Frame { plays: &[], ..frame },
            frame.plays.to_vec(),
            Vec::from_iter(joints.iter().copied().cycle().take(count)),
        )
    };
    let (mut frames, mut smoother) = (Vec::from_iter((0..trace.len()).map(given)), Smoother::new(&cures));
    let seconds = figures::time(|| {
        frames
            .iter_mut()
            .for_each(|(frame, plays, joints)| smoother.update(&Frame { plays, ..*frame }, joints, &mut []));
    });
    seconds / trace.len() as f64
}

/// The search for cures, and the smoother.
pub(super) fn cures(options: &Options) -> Result<()> {
    let (origin, plan) = (options.open(None)?.origin, options.plan()?);
    let seconds = figures::best(|| search::run(&origin, None, false, &Default::default(), &AtomicBool::new(false)))?;
    figures::against("cure: the tour", seconds, 5.0, Unit::Milliseconds);
    let on = ["smoother", "foot_lock"].map(|table| Edit::set(Key::new(&[table, "enabled"]), true));
    let smoothed = plan.edited(&on)?;
    let seconds = figures::least(|| Ok(smoother_seconds(&smoothed)))?;
    figures::against("cure: the smoother, a frame of 60 joints", seconds, 3e-6, Unit::Microseconds);
    Ok(())
}
