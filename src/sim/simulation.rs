//! A run that writes its frames, whether the built-in player makes them or the user's machine.

use std::ops::Range;
use std::sync::Arc;

use super::frames::{FrameWriter, event_of};
use super::input::Input;
use super::legend::PlayerSetup;
use super::machine_frames::MachineWriter;
use super::machine_run::MachineRun;
use super::row::Row;
use super::run::Run;
use crate::machine::{Runner, Verdict};
use crate::plan::Plan;
use crate::player::{Keys, State};
use crate::trace::{Event, Fade, Frame, Trace};

/// A machine's run is kept once in this many ticks, so that any tick can be run again to ask why.
const KEPT_EVERY: usize = 512;

#[derive(Debug)]
pub(crate) struct Simulation(Driver);

#[derive(Debug)]
enum Driver {
    Player(Box<Run>, FrameWriter),
    Machine { run: Box<MachineRun>, writer: MachineWriter, kept: Vec<MachineRun> },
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
}

impl Simulation {
    /// Runs the whole input. The simulation can go on from there.
    pub fn replay(plan: &Arc<Plan>, input: &Input) -> (Trace, Self) {
        let (driver, mut trace) = match MachineRun::new(plan) {
            Some(run) => {
                let (writer, trace) = MachineWriter::begin(&run);
                (Driver::Machine { run: Box::new(run), writer, kept: Vec::new() }, trace)
            }
            None => {
                let run = Run::new(plan.clone());
                let (writer, trace) = FrameWriter::begin(&PlayerSetup::of(plan), &Row::of(&run.player, &run.controls));
                (Driver::Player(Box::new(run), writer), trace)
            }
        };
        let mut simulation = Self(driver);
        simulation.catch_up(&mut trace, input);
        (trace, simulation)
    }

    /// Runs the ticks that the input has gained.
    pub fn catch_up(&mut self, trace: &mut Trace, input: &Input) {
        match &mut self.0 {
            Driver::Player(run, writer) => {
                for _ in run.ticks..input.ticks(run.plan.rate()) {
                    let change = run.step(input);
                    writer.push(trace, &Row::of(&run.player, &run.controls), change, run.player.controller().events());
                }
            }
            Driver::Machine { run, writer, kept } => {
                for tick in run.ticks..input.ticks(run.plan.rate()) {
                    if tick.is_multiple_of(KEPT_EVERY) {
                        kept.push(MachineRun::clone(run));
                    }
                    run.step(input, None);
                    writer.push(trace, run);
                }
            }
        }
    }

    pub fn in_force(&self) -> InForce {
        match &self.0 {
            Driver::Player(run, _) => InForce {
                ticks: run.ticks,
                rate: run.plan.rate(),
                held: run.held,
                camera_yaw: run.controls.camera_yaw,
                stick: [0.0; 2],
                is_at_rest: run.player.state() == State::Idle,
            },
            Driver::Machine { run, .. } => InForce {
                ticks: run.ticks,
                rate: run.plan.rate(),
                held: run.held,
                camera_yaw: run.given.camera_yaw,
                stick: run.given.stick,
                is_at_rest: run.runner.entered.is_empty() && run.given.orders.is_empty(),
            },
        }
    }

    /// A machine's verdict on each transition that a tick could have taken. `watch` sees the machine after each tick
    /// of the range, whose last is that one.
    pub fn explain(&self, input: &Input, ticks: Range<usize>, mut watch: impl FnMut(&Runner)) -> Option<Vec<Verdict>> {
        let Driver::Machine { kept, .. } = &self.0 else { return None };
        let (mut run, mut verdicts) = (kept.get(ticks.start / KEPT_EVERY)?.clone(), Vec::new());
        for tick in run.ticks..ticks.end {
            run.step(input, (tick + 1 == ticks.end).then_some(&mut verdicts));
            if ticks.contains(&tick) {
                watch(&run.runner);
            }
        }
        Some(verdicts)
    }
}

pub(crate) fn simulate(plan: &Arc<Plan>, input: &Input) -> Trace {
    Simulation::replay(plan, input).0
}

/// Hands each frame from `first` on to `take`, with its tick, its events and the fade of any switch of its base layer, and keeps none.
pub(crate) fn stream<E>(
    plan: &Arc<Plan>,
    input: &Input,
    first: usize,
    mut take: impl FnMut(usize, Frame, &[Event], Option<Fade>) -> Result<(), E>,
) -> Result<(), E> {
    let ((trace, Simulation(mut driver)), mut events) = (Simulation::replay(plan, &Input::default()), Vec::new());
    let mut legend = trace.legend;
    (0..input.ticks(plan.rate())).try_for_each(|tick| {
        events.clear();
        let fade;
        let frame = match &mut driver {
            Driver::Player(run, writer) => {
                fade = run.step(input).and_then(|change| Some(change.switch?.fade));
                events.extend(run.player.controller().events().iter().map(|event| event_of(&legend, event)));
                writer.frame(&mut legend, &Row::of(&run.player, &run.controls))
            }
            Driver::Machine { run, writer, .. } => {
                run.step(input, None);
                fade = run.runner.entered.iter().find(|entered| entered.layer == 0).map(|entered| entered.switch.fade);
                events.extend(run.events().map(|event| event_of(&legend, event)));
                writer.frame(&mut legend, run)
            }
        };
        if tick < first { Ok(()) } else { take(tick, frame, &events, fade) }
    })
}
