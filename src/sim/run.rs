//! The one loop: it reads the input that is due, and has a driver take a step.

use std::sync::Arc;

use super::frames::{FrameWriter, Root, Tick};
use super::input::{Action, Entry, Input};
use crate::controller::Mixer;
use crate::plan::Plan;
use crate::player::{Controls, Keys};
use crate::trace::{Change, Legend, SLACK, StateId, Trace};

/// What decides which nodes the mixers play: the built-in player, or a user's machine.
pub(crate) trait Driver {
    /// Whether it reads the stick, and the camera even while no direction is held.
    const READS_STICK_AND_CAMERA: bool;

    /// The names for all that it can write.
    fn legend(&self, plan: &Plan) -> Legend;

    /// Runs one tick. `due` is the input that came for it, whose keys, camera and stick are in `controls` already.
    /// A line that names what an edit has since removed is skipped.
    fn step(&mut self, plan: &Plan, controls: &Controls, due: &[Entry]);

    fn root(&self) -> Root;

    fn params(&self) -> &[f64];

    /// Each layer's state and mixer, the base first.
    fn layers(&self) -> impl Iterator<Item = (StateId, &Mixer)> + Clone;

    /// Whether the last tick gave some layer another state or node.
    fn has_changed(&self) -> bool;

    /// The last tick's changes, at most one for each layer.
    fn changes(&self, plan: &Plan) -> impl Iterator<Item = Change>;

    /// Whether nothing would happen without a key.
    fn is_at_rest(&self) -> bool;
}

/// A driver working through an input. The input may grow between steps.
#[derive(Clone, Debug)]
pub(crate) struct Run<D> {
    pub plan: Arc<Plan>,
    pub driver: D,
    /// What the last tick read.
    pub controls: Controls,
    /// The keys that the input says are down now. A tap is in `controls` alone.
    pub held: Keys,
    /// How many ticks have run.
    pub ticks: usize,
    next_entry: usize,
}

impl<D: Driver> Run<D> {
    pub(super) fn with_driver(plan: Arc<Plan>, driver: D) -> Self {
        Self { plan, driver, controls: Controls::default(), held: Keys::NONE, ticks: 0, next_entry: 0 }
    }

    /// The one step that the commands, the tests and the viewer all call.
    #[inline]
    pub fn step(&mut self, input: &Input) {
        let (mut pressed, before, first, rate) = (Keys::NONE, self.held, self.next_entry, self.plan.rate());
        // The same test as `first_tick_at`, without its rounding up.
        let is_due = |entry: &&Entry| (entry.time - SLACK) * rate <= self.ticks as f64;
        while let Some(entry) = input.entries.get(self.next_entry).filter(is_due) {
            self.next_entry += 1;
            match &entry.action {
                Action::Keys(keys) => (self.held, pressed) = (*keys, pressed | keys.without(before)),
                Action::Yaw(degrees) => self.controls.camera_yaw = *degrees,
                Action::Stick(stick) => self.controls.stick = **stick,
                Action::Play(_) | Action::Set(_) | Action::Goto(_) | Action::Restart => {}
            }
        }
        self.controls.keys = (self.held | pressed).within(self.plan.known_keys());
        self.ticks += 1;
        let due = input.entries.get(first..self.next_entry).unwrap_or_default();
        self.driver.step(&self.plan, &self.controls, due);
    }

    /// Steps until `end` ticks have run, and writes nothing.
    pub fn skip_to(&mut self, input: &Input, end: usize) {
        while self.ticks < end {
            self.step(input);
        }
    }

    /// A trace with no frames, which starts from how things stand now, and the writer for it.
    pub(super) fn begin_trace(&self) -> (FrameWriter, Trace) {
        FrameWriter::begin(Arc::new(self.driver.legend(&self.plan)), self.plan.rate(), self.last_tick())
    }

    /// Steps until `end` ticks have run, and adds each to the trace.
    pub(super) fn write_until(&mut self, input: &Input, end: usize, writer: &mut FrameWriter, trace: &mut Trace) {
        for tick in self.ticks..end {
            self.step(input);
            writer.push(trace, self.last_tick());
            if self.driver.has_changed() {
                self.driver.changes(&self.plan).for_each(|change| trace.push_change(tick, change));
            }
        }
    }

    #[inline(always)]
    pub(super) fn last_tick(&self) -> Tick<'_, impl Iterator<Item = (StateId, &Mixer)> + Clone> {
        let Self { driver, controls, .. } = self;
        let is_reshaped = driver.has_changed();
        Tick { root: driver.root(), controls, params: driver.params(), layers: driver.layers(), is_reshaped }
    }
}
