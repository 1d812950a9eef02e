//! What the side panel's tabs remember.

use std::sync::{Arc, Weak};

use crate::analysis::sweep::{Cell, Outcome, Progress};
use crate::analysis::{Finding, Kind};
use crate::game::{self, Game};
use crate::plan::Plan;
use crate::session::Task;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Tab {
    Clips,
    States,
    #[default]
    Settings,
    Fades,
    Findings,
    Sweep,
    Compare,
}

#[derive(Default)]
pub(crate) struct ClipsState {
    /// By name, which outlasts edits.
    pub chosen: Option<String>,
    pub editor: ClipEditorState,
    pub search: String,
    /// None follows the setup.
    pub speed: Option<f64>,
    pub fade: Option<f64>,
    pub refresh: bool,
}

#[derive(Default)]
pub(crate) struct ClipEditorState {
    /// The clip that the rest is about.
    pub clip: String,
    pub event: Option<usize>,
    pub new_name: String,
    pub range: [f64; 2],
}

#[derive(Default)]
pub(crate) struct FindingsState {
    pub chosen: Option<Finding>,
    /// The one kind that is listed.
    pub only: Option<Kind>,
    pub vetting: Vetting,
}

#[derive(Default)]
pub(crate) struct SweepState {
    /// The two clips or states that the user chose to sweep between.
    pub chosen_pair: [Option<String>; 2],
    pub measure: Measure,
    pub running: Option<Running>,
    /// With the plan that was swept.
    pub done: Option<(Arc<Plan>, Arc<[Outcome]>)>,
}

pub(crate) struct Running {
    pub plan: Arc<Plan>,
    pub progress: Arc<Progress>,
    pub task: Task<Option<Vec<Outcome>>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Measure {
    #[default]
    FootSlide,
    Jolt,
    Pop,
}

impl Measure {
    pub const ALL: [Self; 3] = [Self::FootSlide, Self::Jolt, Self::Pop];

    pub fn kind(self) -> Kind {
        [Kind::FootSlide, Kind::Jolt, Kind::Pop][self as usize]
    }

    pub fn of(self, cell: &Cell) -> f64 {
        [cell.foot_slide, cell.jolt, cell.pop][self as usize]
    }
}

/// How far a game's remix is from its own poses.
#[derive(Default)]
pub(crate) struct Miss {
    /// The take, how far it had got, and whether it still grew.
    pub of: Option<(u64, usize, bool)>,
    /// The game that `found` holds for. Another may bind its clips otherwise, and is measured from the start.
    pub game: Weak<Game>,
    pub task: Option<Task<Option<game::Miss>>>,
    pub found: Option<game::Miss>,
}

/// The chosen finding's cure, tried on the whole take.
#[derive(Default)]
pub(crate) struct Vetting {
    /// The session's revision, and the finding as it was.
    pub of: Option<(u64, Finding)>,
    /// Whether the take went on for long enough after it to rehearse a cure.
    pub was_followed: bool,
    pub task: Option<Task<Finding>>,
    pub vetted: Option<Finding>,
}
