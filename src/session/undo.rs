//! Undo and redo.

use super::history::{Past, Step};
use super::{Level, Session};

impl Session {
    pub fn undo(&mut self) {
        let step = self.history.undo.pop().and_then(|step| self.restore(step, "Undone"));
        self.history.redo.extend(step);
    }

    pub fn redo(&mut self) {
        let step = self.history.redo.pop().and_then(|step| self.restore(step, "Redone"));
        self.history.undo.extend(step);
    }

    /// Returns the step that reverses this one.
    fn restore(&mut self, Step { label, past }: Step, verb: &str) -> Option<Step> {
        self.history.end_gesture();
        let past = match past {
            Past::Setup(setup) => {
                let origin = self.notices.report(self.origin().with_setup(*setup))?;
                self.swap_origin(origin)?.0
            }
            Past::Input(input, markers) => {
                self.pause();
                self.swap_input(input, markers)
            }
            Past::Markers(markers) => Past::Markers(std::mem::replace(&mut self.take.markers, markers)),
            Past::Take(take) => {
                self.pause();
                self.swap_take(*take)
            }
        };
        self.notices.add(Level::Info, format!("{verb}: {label}"));
        Some(Step { label, past })
    }
}
