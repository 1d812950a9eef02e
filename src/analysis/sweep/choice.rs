//! One set of settings for a transition, tried from many phases.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::route::{Route, moves_the_feet};
use crate::analysis::Kind;
use crate::analysis::measure::{SwitchMeter, slides_within};
use crate::controller::Curve;
use crate::plan::Plan;
use crate::setup::{Edit, Start, Timing, curve_value};
use crate::sim::simulate;
use crate::trace::{Fade, Trace};

/// Slides are followed for this many seconds from the switch, or to the next one.
const WATCHED_SECONDS: f64 = 1.0;

/// The size of each fault in one case, or the worst of several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cell {
    /// In metres.
    pub foot_slide: f64,
    /// In metres a second.
    pub jolt: f64,
    /// In metres.
    pub pop: f64,
}

impl Cell {
    pub(super) fn sizes(&self) -> [(Kind, f64); 3] {
        [(Kind::FootSlide, self.foot_slide), (Kind::Jolt, self.jolt), (Kind::Pop, self.pop)]
    }

    pub fn worst(cells: &[Self]) -> Self {
        cells.iter().fold(Self::default(), |a, b| Self {
            foot_slide: a.foot_slide.max(b.foot_slide),
            jolt: a.jolt.max(b.jolt),
            pop: a.pop.max(b.pop),
        })
    }

    /// The faults of the last switch up to a tick.
    pub(super) fn measure(plan: &Plan, trace: &Trace, layer: usize, tick: usize) -> Self {
        let Some(transition) = trace.transitions_on(layer, 0..tick + 1).next_back() else { return Self::default() };
        let (pop, jolt) = SwitchMeter::new(&plan.character, trace).measure(&transition);
        let end = trace.clock.after(tick, WATCHED_SECONDS);
        let end = trace.transitions_in(tick + 1..end.max(tick + 1)).next().map_or(end, |next| next.tick);
        let slides = moves_the_feet(plan, layer).then(|| slides_within(&plan.character, trace, tick..end));
        let foot_slide = slides.into_iter().flatten().fold(0.0, f64::max);
        Self { foot_slide, jolt: jolt.value, pop: pop.value }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FadeChoice {
    pub duration: f64,
    pub matched: bool,
    pub curve: Curve,
}

impl FadeChoice {
    /// What the setup has now.
    pub fn current(route: &Route) -> Self {
        let Timing { fade, start, .. } = route.timing;
        Self { duration: fade.duration, matched: start == Start::Match, curve: fade.curve }
    }

    /// Only what differs from the setup.
    pub fn edits(&self, route: &Route) -> Vec<Edit> {
        let (now, table) = (Self::current(route), &route.table);
        let start = if self.matched { "match".into() } else { 0.0.into() };
        let edits = [
            (self.duration != now.duration, "duration", self.duration.into()),
            (self.curve != now.curve, "curve", curve_value(self.curve)),
            (self.matched != now.matched, "start", start),
        ];
        let changed = edits.into_iter().filter(|(differs, ..)| *differs);
        changed.map(|(_, name, value)| Edit { key: table.child(name), value: Some(value) }).collect()
    }

    /// The fade that its edits would put in force.
    pub fn timing(&self, route: &Route) -> Timing {
        let (now, Timing { fade, start, laps }) = (Self::current(route), route.timing);
        let changed_start = if self.matched { Start::Match } else { Start::Seconds(0.0) };
        Timing {
            fade: Fade { duration: self.duration, curve: self.curve, ..fade },
            start: if self.matched == now.matched { start } else { changed_start },
            laps: laps.filter(|_| self.duration == now.duration),
        }
    }
}

/// One choice on one route. Each case is played only when it is asked for, and once.
pub(super) struct Trial<'a> {
    pub choice: FadeChoice,
    route: &'a Route,
    /// The built-in player's has the choice in it. A machine's would take too long to make anew.
    plan: Arc<Plan>,
    /// By the tick of the switch.
    cells: BTreeMap<usize, Cell>,
}

impl<'a> Trial<'a> {
    /// `None` if the setup cannot hold the choice.
    pub fn new(plan: &Arc<Plan>, route: &'a Route, choice: FadeChoice) -> Option<Self> {
        let edits = choice.edits(route);
        let plan = if edits.is_empty() || plan.machine.is_some() { plan.clone() } else { plan.edited(&edits).ok()? };
        Some(Self { choice, route, plan, cells: BTreeMap::new() })
    }

    pub fn cell(&mut self, phase: f64) -> Cell {
        let Self { choice, route, plan, cells } = self;
        let tick = route.tick(phase);
        *cells.entry(tick).or_insert_with(|| {
            let trace = route.faded(tick, choice.timing(route)).unwrap_or_else(|| simulate(plan, &route.input(tick)));
            Cell::measure(plan, &trace, route.layer, tick)
        })
    }
}
