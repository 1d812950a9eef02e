//! What the window remembers of a machine.

use std::sync::Arc;

use eframe::egui::Rect;
use glam::DVec2;

use crate::machine::{Machine, Verdict};
use crate::session::{Session, Task};
use crate::setup::Key;
use crate::viewer::diagram::{Drawing, Outline};

/// How long a blend's trail is.
const TRAIL_SECONDS: f64 = 1.0;

/// What is being edited. It is kept by name, since names outlast edits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Chosen {
    State(String),
    Link(Key),
}

#[derive(Default)]
pub(crate) struct MachineState {
    pub chosen: Option<Chosen>,
    /// Whether the diagram has the graph's room too.
    pub is_large: bool,
    /// The part of the diagram that is in view, once the user has moved it.
    pub looked_at: Option<Rect>,
    /// The outline whose layout was last asked for, with the work on it.
    asked: Option<(Outline, Task<Drawing>)>,
    /// The revision and the layer that the layout was last asked for.
    asked_of: Option<(u64, usize)>,
    /// The last layout that came in.
    drawn: Option<Arc<Drawing>>,
    /// The last insight, with the revision and the tick that it is of.
    insight: Option<((u64, usize), Arc<Insight>)>,
}

/// What a machine made of one tick.
#[derive(Default)]
pub(crate) struct Insight {
    pub verdicts: Vec<Verdict>,
    /// For each blend, where it has been. The last is on this tick.
    pub trails: Vec<Vec<DVec2>>,
}

impl MachineState {
    /// The layout is worked out on another thread, and the old one shows until then.
    pub fn drawing(&mut self, session: &Session, machine: &Machine, layer: usize) -> Option<Arc<Drawing>> {
        let is_stale = self.asked_of.replace((session.revision, layer)) != Some((session.revision, layer));
        let outline = is_stale.then(|| Outline::of(machine, layer));
        if let Some(outline) = outline.filter(|outline| self.asked.as_ref().is_none_or(|(asked, _)| asked != outline)) {
            let to_lay_out = outline.clone();
            self.asked = Some((outline, Task::spawn(&session.waker, move || to_lay_out.lay_out())));
        }
        if let Some(drawing) = self.asked.as_ref().and_then(|(_, task)| task.poll()?.ok()) {
            self.looked_at
                .take_if(|_| self.drawn.as_ref().is_none_or(|old| old.outline.layer != drawing.outline.layer));
            self.drawn = Some(Arc::new(drawing));
        }
        self.drawn.clone()
    }

    pub fn insight(&mut self, session: &Session) -> Arc<Insight> {
        let (tick, moment) = (session.tick(), (session.revision, session.tick()));
        self.insight.take_if(|(known, _)| *known != moment);
        let look = || {
            let machine = session.machine()?;
            let layer = |blend: usize| {
                machine
                    .user_states()
                    .iter()
                    .find(|state| machine.nodes[state.node].blend == Some(blend))
                    .map_or(0, |state| state.layer)
            };
            let (layers, mut trails): (Vec<_>, _) =
                ((0..machine.blends.len()).map(layer).collect(), vec![Vec::new(); machine.blends.len()]);
            let ticks = session.trace().clock.before(tick, TRAIL_SECONDS)..tick + 1;
            let verdicts = session.take.replay.simulation.as_ref()?.explain(&session.take.input, ticks, |runner| {
                for ((trail, blend), layer) in trails.iter_mut().zip(&machine.blends).zip(&layers) {
                    trail.push(DVec2::from(
                        [0, 1].map(|axis| blend.by.get(axis).map_or(0.0, |by| runner.value(by, *layer))),
                    ));
                }
            })?;
            Some(Insight { verdicts, trails })
        };
        let (_, insight) = self.insight.get_or_insert_with(|| (moment, Arc::new(look().unwrap_or_default())));
        insight.clone()
    }
}
