//! A run that writes its frames. This is where a plan's driver is chosen.

use std::ops::Range;
use std::sync::Arc;

use super::frames::{FrameWriter, event_of};
use super::input::Input;
use super::machine::MachineRun;
use super::player::PlayerRun;
use super::run::{Driver, Run};
use crate::machine::{Runner, Verdict};
use crate::plan::Plan;
use crate::player::Keys;
use crate::setup::{Key, Timing};
use crate::trace::{Event, Fade, Frame, Trace};

/// A machine's run is kept once in this many ticks, so that any tick can be run again to ask why.
const KEPT_EVERY: usize = 512;

#[derive(Debug)]
pub(crate) struct Simulation {
    run: AnyRun,
    writer: FrameWriter,
}

#[derive(Debug)]
enum AnyRun {
    Player(Box<PlayerRun>),
    Machine { run: Box<MachineRun>, kept: Vec<MachineRun> },
}

/// What the input so far leaves in force.
pub(crate) struct InForce {
    pub ticks: usize,
    pub rate: f64,
    pub held: Keys,
    pub camera_yaw: f64,
    pub stick: [f64; 2],
    /// Whether nothing would happen without a key.
    pub is_at_rest: bool,
    /// Whether the driver reads the stick, and the camera even while no direction is held.
    pub reads_stick_and_camera: bool,
}

impl AnyRun {
    fn new(plan: &Arc<Plan>) -> Self {
        match MachineRun::new(plan) {
            Some(run) => Self::Machine { run: Box::new(run), kept: Vec::new() },
            None => Self::Player(Box::new(PlayerRun::new(plan))),
        }
    }
}

impl InForce {
    fn of<D: Driver>(run: &Run<D>) -> Self {
        Self {
            ticks: run.ticks,
            rate: run.plan.rate(),
            held: run.held,
            camera_yaw: run.controls.camera_yaw,
            stick: run.controls.stick,
            is_at_rest: run.driver.is_at_rest(),
            reads_stick_and_camera: D::READS_STICK_AND_CAMERA,
        }
    }
}

impl Simulation {
    /// Runs the whole input. The simulation can go on from there.
    pub fn replay(plan: &Arc<Plan>, input: &Input) -> (Trace, Self) {
        let run = AnyRun::new(plan);
        let (writer, mut trace) = match &run {
            AnyRun::Player(run) => run.begin_trace(),
            AnyRun::Machine { run, .. } => run.begin_trace(),
        };
        let mut simulation = Self { run, writer };
        simulation.catch_up(&mut trace, input);
        (trace, simulation)
    }

    /// Runs the ticks that the input has gained.
    pub fn catch_up(&mut self, trace: &mut Trace, input: &Input) {
        let end = input.ticks(self.in_force().rate);
        match &mut self.run {
            AnyRun::Player(run) => run.write_until(input, end, &mut self.writer, trace),
            AnyRun::Machine { run, kept } => {
                while run.ticks < end {
                    if run.ticks.is_multiple_of(KEPT_EVERY) {
                        kept.push(MachineRun::clone(run));
                    }
                    run.write_until(input, end.min(kept.len() * KEPT_EVERY), &mut self.writer, trace);
                }
            }
        }
    }

    /// A copy of a machine's run, to go on from here. With `trial`, the switches of a table have that fade.
    pub fn fork(&self, trial: Option<(Key, Timing)>) -> Option<Self> {
        let AnyRun::Machine { run, kept } = &self.run else { return None };
        let (mut run, kept) = (run.clone(), kept.clone());
        run.driver.runner.trial = trial.map(Arc::new);
        Some(Self { run: AnyRun::Machine { run, kept }, writer: self.writer.clone() })
    }

    pub fn in_force(&self) -> InForce {
        match &self.run {
            AnyRun::Player(run) => InForce::of(run),
            AnyRun::Machine { run, .. } => InForce::of(run),
        }
    }

    /// A machine's verdict on each transition that a tick could have taken. `watch` sees the machine after each tick
    /// of the range, whose last is that one.
    pub fn explain(&self, input: &Input, ticks: Range<usize>, mut watch: impl FnMut(&Runner)) -> Option<Vec<Verdict>> {
        let AnyRun::Machine { kept, .. } = &self.run else { return None };
        let mut run = kept.get(ticks.start / KEPT_EVERY)?.clone();
        run.skip_to(input, ticks.start);
        for tick in ticks.clone() {
            run.driver.verdicts = (tick + 1 == ticks.end).then(Vec::new);
            run.step(input);
            watch(&run.driver.runner);
        }
        Some(run.driver.verdicts.unwrap_or_default())
    }
}

pub(crate) fn simulate(plan: &Arc<Plan>, input: &Input) -> Trace {
    let (trace, _) = Simulation::replay(plan, input);
    trace
}

/// Hands the frame of each of some ticks to `take`, with its tick, its events and the fade of any switch of its
/// base layer. It keeps none.
pub(crate) fn stream<E>(
    plan: &Arc<Plan>,
    input: &Input,
    ticks: Range<usize>,
    take: impl FnMut(usize, Frame, &[Event], Option<Fade>) -> Result<(), E>,
) -> Result<(), E> {
    match AnyRun::new(plan) {
        AnyRun::Player(run) => stream_run(*run, input, ticks, take),
        AnyRun::Machine { run, .. } => stream_run(*run, input, ticks, take),
    }
}

fn stream_run<E>(
    mut run: Run<impl Driver>,
    input: &Input,
    mut ticks: Range<usize>,
    mut take: impl FnMut(usize, Frame, &[Event], Option<Fade>) -> Result<(), E>,
) -> Result<(), E> {
    run.skip_to(input, ticks.start.min(ticks.end));
    let (mut writer, trace) = run.begin_trace();
    let (mut legend, mut events) = (trace.legend, Vec::new());
    ticks.try_for_each(|tick| {
        run.step(input);
        events.clear();
        events.extend(run.driver.layers().flat_map(|(_, mixer)| &mixer.events).map(|event| event_of(&legend, event)));
        let switch = run.driver.changes(&run.plan).find(|change| change.layer == 0).and_then(|change| change.switch);
        take(tick, writer.frame(&mut legend, run.last_tick()), &events, switch.map(|switch| switch.fade))
    })
}
