//! What the window remembers of a machine.

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::Rect;
use eframe::emath::TSTransform;
use glam::DVec2;

use crate::machine::{Machine, Verdict};
use crate::session::{Session, Task};
use crate::setup::{Key, Part};
use crate::viewer::diagram::{Drawing, Outline};

/// How long a blend's trail is.
const TRAIL_SECONDS: f64 = 1.0;

/// What is being edited. It is kept by name, since names outlast edits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Chosen {
    Part(Part, String),
    Link(Key),
}

#[derive(Default)]
pub(crate) struct MachineState {
    pub chosen: Option<Chosen>,
    /// Whether what is chosen has just been made, so that its first field takes the keyboard.
    pub is_new: bool,
    /// The box on which the pointer's button went down.
    pub pressed_box: Option<usize>,
    /// As it was on the last frame.
    pub diagram_from_screen: TSTransform,
    /// Whether the diagram has the graph's room too.
    pub is_large: bool,
    /// The part of the diagram that is in view, once the user has moved it.
    pub looked_at: Option<Rect>,
    /// The part that was last shown by default. It stays while it holds the whole drawing, so that nothing moves.
    pub framed: Option<Rect>,
    /// The layout that is being worked out.
    laying_out: Option<Task<Drawing>>,
    /// The revision and the layer that a drawing was last asked for.
    asked_of: Option<(u64, usize)>,
    /// Each layer's drawing, by the layer's name.
    drawn: HashMap<String, Arc<Drawing>>,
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
    pub fn begin_editing(&mut self, made: Option<Chosen>) {
        (self.is_new, self.chosen) = (made.is_some(), made);
    }

    pub fn follow_rename(&mut self, part: Part, old: &str, new: String) {
        if part == Part::Layer
            && let Some(drawing) = self.drawn.remove(old)
        {
            self.drawn.insert(new.clone(), drawing);
        }
        if self.chosen == Some(Chosen::Part(part, old.to_owned())) {
            self.chosen = Some(Chosen::Part(part, new));
        }
    }

    /// An edit keeps the boxes where they are. A fresh layout is worked out on another thread, and the old one shows
    /// until then.
    pub fn drawing(&mut self, session: &Session, machine: &Machine, layer: usize) -> Option<Arc<Drawing>> {
        let name = &machine.layers.get(layer)?.name;
        let before = self.asked_of.replace((session.revision, layer));
        if before != Some((session.revision, layer)) {
            if before.is_some_and(|(_, shown)| shown != layer) {
                (self.looked_at, self.framed) = (None, None);
            }
            let (outline, old) = (Outline::of(machine, layer), self.drawn.get(name));
            if old.is_some_and(|old| old.outline == outline) {
                self.laying_out = None;
            } else if let Some(edited) = old.and_then(|old| old.edited(&outline)) {
                self.drawn.insert(name.clone(), Arc::new(edited));
                self.laying_out = None;
            } else {
                self.tidy(session, outline);
            }
        }
        if let Some(drawing) = self.laying_out.as_ref().and_then(|task| task.poll()?.ok()) {
            self.drawn.insert(name.clone(), Arc::new(drawing));
            (self.laying_out, self.looked_at, self.framed) = (None, None, None);
        }
        self.drawn.get(name).cloned()
    }

    /// Lays the boxes out afresh.
    pub fn tidy(&mut self, session: &Session, outline: Outline) {
        self.laying_out = Some(Task::spawn(&session.waker, move || outline.lay_out()));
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
