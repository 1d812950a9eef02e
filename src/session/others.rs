//! The runs that are open beside the take: an earlier one to compare it with, and its game's other characters.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::{Replay, Task};
use crate::analysis::diff::by_transition::Table;
use crate::error::Result;
use crate::open::Opened;
use crate::trace::Trace;

/// What a run is opened for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Beside {
    Comparing,
    Character,
    /// To be compared, unless it names another character than the take does.
    Either,
}

#[derive(Default)]
pub(crate) struct Others {
    pub compared: Option<Compared>,
    /// Changes whenever a file is opened to be compared.
    pub files_compared: u64,
    /// Each has a track on the timeline.
    pub characters: Vec<Companion>,
    /// The live characters that get one, by [`super::Link::cast`]'s names, which outlast a restart.
    pub(super) wanted: Vec<String>,
    pub(super) waiting: VecDeque<(PathBuf, Beside)>,
    pub(super) loading: Option<(PathBuf, Beside, Task<Result<Opened>>)>,
}

/// Run A.
pub(crate) struct Compared {
    pub name: String,
    pub replay: Replay,
    /// Whether it stays A when the game starts again.
    pub is_kept: bool,
    pub table: Option<Table>,
    pub aligned: Option<Aligned>,
    /// The first tick that counts.
    pub(super) start: usize,
    pub(super) task: Option<Task<Table>>,
    /// The take, its revision, whether it grew, and how far it had got.
    pub(super) made_of: Option<(u64, u64, bool, usize)>,
}

/// The row that plays.
pub(crate) struct Aligned {
    pub name: String,
    /// A's frames on B's clock, with the tick of A and the tick of B that meet. `None` if A lacks the row.
    pub shifted: Option<(Trace, [usize; 2])>,
    pub(super) take_number: u64,
}

pub(crate) struct Companion {
    pub name: String,
    pub replay: Replay,
    /// The seconds that put its times on the take's clock.
    pub offset: f64,
    /// For one from a file, the take that it was opened beside.
    pub(super) take_number: Option<u64>,
}

impl Compared {
    pub(super) fn new(name: String, replay: Replay) -> Self {
        Self { name, replay, is_kept: false, table: None, aligned: None, start: 0, task: None, made_of: None }
    }
}

impl Others {
    pub fn open(&mut self, files: impl IntoIterator<Item = PathBuf>, purpose: Beside) {
        self.waiting.extend(files.into_iter().map(|file| (file, purpose)));
    }

    /// While a row plays: run A, its frames on B's clock, and the ticks that meet.
    pub fn aligned(&self) -> Option<(&Replay, &Trace, [usize; 2])> {
        let compared = self.compared.as_ref()?;
        let (shifted, ticks) = compared.aligned.as_ref()?.shifted.as_ref()?;
        Some((&compared.replay, shifted, *ticks))
    }

    #[cfg(any(test, feature = "bench"))]
    pub(super) fn is_busy(&self) -> bool {
        let mut replays =
            self.characters.iter().map(|one| &one.replay).chain(self.compared.iter().map(|one| &one.replay));
        let is_comparing = self.compared.as_ref().is_some_and(|compared| compared.task.is_some());
        self.loading.is_some()
            || !self.waiting.is_empty()
            || is_comparing
            || replays.any(|replay| replay.findings.is_busy())
    }
}
