//! A take that owns its parts, for the tests of everything that saves one.

use std::ops::Range;
use std::sync::Arc;

use super::save;
use crate::formats::Exportable;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::sim::{Input, simulate};
use crate::trace::{Marker, Trace};

pub(crate) struct OwnedTake {
    pub plan: Arc<Plan>,
    pub origin: Origin,
    pub input: Input,
    pub trace: Trace,
    pub markers: Vec<Marker>,
}

impl OwnedTake {
    pub fn new(plan: Arc<Plan>, input: Input) -> Self {
        Self {
            trace: simulate(&plan, &input),
            origin: Origin::Simulated(plan.clone()),
            plan,
            input,
            markers: Vec::new(),
        }
    }

    /// Plays a script whose lines may also end in `;`.
    pub fn play(plan: Arc<Plan>, script: &str) -> Self {
        let input = Input::parse_script(&script.replace(';', "\n"), &plan).unwrap();
        Self::new(plan, input)
    }

    pub fn take(&self) -> Exportable<'_> {
        Exportable { origin: &self.origin, input: &self.input, trace: &self.trace, markers: &self.markers }
    }

    /// The text of the file with this extension.
    pub fn saved(&self, extension: &str, ticks: Range<usize>) -> String {
        saved(self.take(), extension, ticks)
    }
}

pub(crate) fn saved(take: Exportable, extension: &str, ticks: Range<usize>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("take").with_extension(extension);
    save(take, ticks, &path, false).unwrap();
    std::fs::read_to_string(path).unwrap()
}
