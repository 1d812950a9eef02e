//! The steps that can be undone and redone.

use super::Take;
use crate::setup::{Part, Setup};
use crate::sim::Input;
use crate::trace::Marker;

const MOST_STEPS: usize = 500;
/// Whole takes hold their models and traces, so fewer of them are kept.
const MOST_TAKES: usize = 20;

/// What an edit replaced.
pub(super) enum Past {
    Setup(Box<Setup>),
    Input(Input, Vec<Marker>),
    /// The setup before a part of a machine was renamed, with the name that it has now and the one that it had.
    Named(Box<Setup>, Part, [String; 2]),
    Markers(Vec<Marker>),
    Take(Box<Take>),
}

pub(super) struct Step {
    pub label: String,
    pub past: Past,
}

#[derive(Default)]
pub(crate) struct History {
    pub(super) undo: Vec<Step>,
    pub(super) redo: Vec<Step>,
    /// Whether the drag or the typing that made the last step goes on.
    in_gesture: bool,
}

impl History {
    pub fn next_undo(&self) -> Option<&str> {
        self.undo.last().map(|step| step.label.as_str())
    }

    pub fn next_redo(&self) -> Option<&str> {
        self.redo.last().map(|step| step.label.as_str())
    }

    /// Until this is called, edits of one name make one step.
    pub fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    /// For when the take is replaced with no step of its own, so that those since the last such step are another's.
    pub(super) fn forget_markers(&mut self) {
        for steps in [&mut self.undo, &mut self.redo] {
            let first = steps.iter().rposition(|step| matches!(step.past, Past::Take(_))).unwrap_or(0);
            steps.extract_if(first.., |step| matches!(step.past, Past::Markers(_))).for_each(drop);
        }
    }

    pub(super) fn push(&mut self, label: impl Into<String>, past: Past) {
        let label = label.into();
        self.redo.clear();
        let continues = std::mem::replace(&mut self.in_gesture, true) && self.next_undo() == Some(&label);
        if continues && matches!(past, Past::Setup(_) | Past::Markers(_)) {
            return;
        }
        self.undo.push(Step { label, past });
        let takes = |steps: &[Step]| steps.iter().filter(|step| matches!(step.past, Past::Take(_))).count();
        while self.undo.len() > MOST_STEPS || takes(&self.undo) > MOST_TAKES {
            self.undo.remove(0);
        }
    }
}
