use std::sync::Arc;

use super::frames::event_of;
use super::{Action, Entry, FrameWriter, Input, PlayerSetup, Request, Row};
use crate::controller::Controller;
use crate::plan::Plan;
use crate::player::{Change, Controls, Keys, Player, Preview};
use crate::trace::{Event, Frame, Trace};

/// A player working through an input. The input may grow between steps.
#[derive(Debug)]
pub(crate) struct Run {
    pub plan: Arc<Plan>,
    pub player: Player,
    /// What the last tick read.
    pub controls: Controls,
    /// What the input says is held now. A tap is in `controls` alone.
    pub held: Keys,
    /// How many ticks have run.
    pub ticks: usize,
    next_entry: usize,
}

impl Run {
    pub fn new(plan: Arc<Plan>) -> Self {
        let mut controller = Controller::new(plan.clips.clone(), plan.rate());
        controller.set_min_event_weight(plan.settings().min_event_weight);
        let player = Player::new(controller, plan.roles, plan.settings().player);
        Self { plan, player, controls: Controls::default(), held: Keys::NONE, ticks: 0, next_entry: 0 }
    }

    /// A run that has played the first `ticks` of the input.
    pub fn after(plan: Arc<Plan>, input: &Input, ticks: usize) -> Self {
        let mut run = Self::new(plan);
        while run.ticks < ticks {
            run.step(input);
        }
        run
    }

    /// The one step that the commands, the tests and the viewer all call.
    #[inline]
    pub fn step(&mut self, input: &Input) -> Option<Change> {
        let (mut pressed, before) = (Keys::NONE, self.held);
        self.controls.preview = None;
        let rate = self.plan.rate();
        // The same test as `first_tick_at`, without its rounding up.
        let is_due = |entry: &&Entry| (entry.time - crate::trace::SLACK) * rate <= self.ticks as f64;
        while let Some(entry) = input.entries.get(self.next_entry).filter(is_due) {
            self.next_entry += 1;
            match &entry.action {
                Action::Keys(keys) => (self.held, pressed) = (*keys, pressed | keys.without(before)),
                Action::Yaw(degrees) => self.controls.camera_yaw = *degrees,
                // A clip that an edit has since removed is skipped.
                Action::Play(request) => {
                    let Request { speed, fade, refresh, .. } = **request;
                    let preview = self.plan.find_clip(&request.clip).map(|clip| Preview { clip, speed, fade, refresh });
                    self.controls.preview = preview.ok().or(self.controls.preview);
                }
            }
        }
        self.controls.keys = self.held | pressed;
        self.ticks += 1;
        self.player.tick(&self.controls, &*self.plan)
    }
}

/// A run that writes its frames into a trace.
#[derive(Debug)]
pub(crate) struct Simulation {
    pub run: Run,
    writer: FrameWriter,
}

impl Simulation {
    /// Runs the whole input. The simulation can go on from there.
    pub fn replay(plan: &Arc<Plan>, input: &Input) -> (Trace, Self) {
        let run = Run::new(plan.clone());
        let (writer, mut trace) = FrameWriter::begin(&PlayerSetup::of(plan), &Row::of(&run.player, &run.controls));
        let mut simulation = Self { run, writer };
        simulation.catch_up(&mut trace, input);
        (trace, simulation)
    }

    /// Runs the ticks that the input has gained.
    pub fn catch_up(&mut self, trace: &mut Trace, input: &Input) {
        for _ in self.run.ticks..input.ticks(self.run.plan.rate()) {
            let change = self.run.step(input);
            let Run { player, controls, .. } = &self.run;
            self.writer.push(trace, &Row::of(player, controls), change, player.controller().events());
        }
    }
}

pub(crate) fn simulate(plan: &Arc<Plan>, input: &Input) -> Trace {
    Simulation::replay(plan, input).0
}

/// Hands each frame from `first` on to `take`, with its tick and its events, and keeps none.
pub(crate) fn stream<E>(
    plan: &Arc<Plan>,
    input: &Input,
    first: usize,
    mut take: impl FnMut(usize, Frame, &[Event]) -> Result<(), E>,
) -> Result<(), E> {
    let mut run = Run::after(plan.clone(), input, first);
    let (mut writer, trace) = FrameWriter::begin(&PlayerSetup::of(plan), &Row::of(&run.player, &run.controls));
    let (mut legend, mut events) = (trace.legend, Vec::new());
    (first..input.ticks(plan.rate())).try_for_each(|tick| {
        run.step(input);
        events.clear();
        events.extend(run.player.controller().events().iter().map(|event| event_of(&legend, event)));
        take(tick, writer.frame(&mut legend, &Row::of(&run.player, &run.controls)), &events)
    })
}
