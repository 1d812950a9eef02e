//! What a run put out, tick by tick, with its poses, files and comparisons.

mod chunks;
pub(crate) mod csv;
pub(crate) mod diff;
pub(crate) mod export;
pub(crate) mod journal;
mod peaks;
mod poser;
pub(crate) mod recording;
mod row;
pub(crate) mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use crate::controller::{Clip, PassedEvent, Source, Switch};
use crate::player::{Cause, Change, Roles};
use crate::sim::{Input, Plan, Run};
pub(crate) use chunks::Chunks;
use peaks::Peaks;
pub(crate) use peaks::{Peak, Series};
pub(crate) use poser::Poser;
pub(crate) use row::Row;

/// What gives a trace's numbers their meaning. It needs no model.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Legend {
    pub rate: f64,
    pub clips: Arc<[Clip]>,
    pub roles: Roles,
    pub stop_threshold: f64,
}

impl Legend {
    pub fn of(plan: &Plan) -> Self {
        let stop_threshold = plan.settings().player.stop_threshold;
        Self { rate: plan.rate(), clips: plan.clips.clone(), roles: plan.roles, stop_threshold }
    }

    /// Empty for an empty port.
    pub fn node_name(&self, source: Source) -> &str {
        match source {
            Source::Empty => "",
            Source::Clip(id) => self.clips[id.index()].name(),
            Source::Blend { .. } => "Move",
            Source::Frozen => "Frozen",
            Source::Extrapolated => "Extrapolated",
        }
    }

    /// A cause in words. With no run-stop, a release was compared with no threshold.
    pub fn reason(&self, cause: Cause) -> String {
        match cause {
            Cause::Released { .. } if self.roles.run_stop.is_none() => {
                "keys released, with no run_stop clip".to_owned()
            }
            _ => cause.to_string(),
        }
    }

    /// `name@clip`.
    pub fn event_label(&self, event: &PassedEvent) -> String {
        format!("{}@{}", event.name(&self.clips), self.clips[event.clip.index()].name())
    }
}

/// A moment that the user has named.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Marker {
    pub time: f64,
    pub name: String,
}

/// One switch of the mixer, with how it turned out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transition {
    /// Its place in [`Trace::changes`].
    pub index: usize,
    pub tick: usize,
    pub switch: Switch,
    pub cause: Cause,
    /// The port of the new node.
    pub port: usize,
    /// How many ticks the fade has run.
    pub ticks: usize,
    /// If the next switch came first, the weight that this fade had reached.
    pub cut_short_at: Option<f64>,
}

/// Every tick of a run. A copy is cheap, so another thread can read it while the run goes on.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    pub legend: Legend,
    /// The state before tick 0.
    pub initial: Row,
    /// By tick.
    pub rows: Chunks<Row>,
    /// With their ticks, at most one a tick.
    pub changes: Chunks<(usize, Change)>,
    /// With their ticks, those that the weight filter dropped included.
    pub events: Chunks<(usize, PassedEvent)>,
    peaks: Peaks,
    checkpoints: poser::Checkpoints,
}

impl Trace {
    pub fn new(legend: Legend, initial: Row) -> Self {
        let (rows, changes, events) = Default::default();
        Self { legend, initial, rows, changes, events, peaks: Peaks::default(), checkpoints: Default::default() }
    }

    /// Runs the whole input. The run can go on from there.
    pub fn replay(plan: &Arc<Plan>, input: &Input) -> (Self, Run) {
        let mut run = Run::new(plan.clone());
        let mut trace = Self::new(Legend::of(plan), Row::of(&run));
        for _ in 0..input.ticks(plan.rate()) {
            trace.advance(&mut run, input);
        }
        (trace, run)
    }

    /// Runs one more tick.
    #[inline]
    pub fn advance(&mut self, run: &mut Run, input: &Input) {
        let change = run.step(input);
        self.push(Row::of(run), change, run.player.controller().events());
    }

    #[inline]
    pub fn push(&mut self, row: Row, change: Option<Change>, events: &[PassedEvent]) {
        let tick = self.len();
        self.rows.push(row);
        self.peaks.update(&self.rows);
        change.into_iter().for_each(|change| self.changes.push((tick, change)));
        events.iter().for_each(|event| self.events.push((tick, *event)));
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn time(&self, tick: usize) -> f64 {
        tick as f64 / self.legend.rate
    }

    /// The tick nearest to a time, within the trace.
    pub fn tick_at(&self, seconds: f64) -> usize {
        ((seconds * self.legend.rate).round() as usize).min(self.len().saturating_sub(1))
    }

    /// The row of a tick, or the last one if there is no such tick yet.
    pub fn row(&self, tick: usize) -> &Row {
        self.row_before(self.len().min(tick + 1))
    }

    pub fn row_before(&self, tick: usize) -> &Row {
        tick.checked_sub(1).map_or(&self.initial, |tick| &self.rows[tick])
    }

    /// The extremes over some ticks.
    pub fn peak(&self, ticks: Range<usize>) -> Option<Peak> {
        self.peaks.over(&self.rows, ticks)
    }

    /// The places in `changes` of those within some ticks.
    pub fn changes_in(&self, ticks: Range<usize>) -> Range<usize> {
        let first_at = |tick: usize| self.changes.partition_point(|change| change.0 < tick);
        first_at(ticks.start)..first_at(ticks.end)
    }

    pub fn events_in(&self, ticks: Range<usize>) -> impl ExactSizeIterator<Item = &(usize, PassedEvent)> + Clone {
        let first_at = |tick: usize| self.events.partition_point(|event| event.0 < tick);
        self.events.range(first_at(ticks.start)..first_at(ticks.end))
    }

    /// The transition that a change made, if it made one.
    pub fn transition(&self, index: usize) -> Option<Transition> {
        let &(tick, change) = self.changes.get(index)?;
        let switch = change.switch?;
        let next =
            self.changes.range(index + 1..self.changes.len()).find_map(|(tick, next)| Some((*tick, next.switch?)));
        let planned = (switch.fade.duration * self.legend.rate * (1.0 - crate::controller::SLACK)).ceil() as usize;
        Some(Transition {
            index,
            tick,
            switch,
            cause: change.cause,
            port: self.rows[tick].current_port.into(),
            ticks: planned.min(next.map_or(self.len(), |next| next.0) - tick),
            cut_short_at: next.and_then(|next| next.1.interrupted_at),
        })
    }

    pub fn transitions_in(&self, ticks: Range<usize>) -> impl DoubleEndedIterator<Item = Transition> {
        self.changes_in(ticks).filter_map(|index| self.transition(index))
    }

    /// The last transition on or before a tick.
    pub fn transition_at(&self, tick: usize) -> Option<Transition> {
        self.transitions_in(0..tick + 1).next_back()
    }

    /// "Move → RunStop".
    pub fn transition_name(&self, switch: &Switch) -> String {
        format!("{} → {}", self.legend.node_name(switch.from), self.legend.node_name(switch.entry.source))
    }
}
