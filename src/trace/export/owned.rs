//! A take that owns its parts, for the tests of everything that saves one.

use std::ops::Range;
use std::sync::Arc;

use super::{Take, save};
use crate::sim::{Input, Plan};
use crate::trace::{Marker, Trace};

pub(crate) struct OwnedTake {
    pub plan: Arc<Plan>,
    pub input: Input,
    pub trace: Trace,
    pub markers: Vec<Marker>,
}

impl OwnedTake {
    pub fn new(plan: Arc<Plan>, input: Input) -> Self {
        Self { trace: Trace::replay(&plan, &input).0, plan, input, markers: Vec::new() }
    }

    /// Plays a script whose lines may also end in `;`.
    pub fn play(plan: Arc<Plan>, script: &str) -> Self {
        let input = Input::parse_script(&script.replace(';', "\n"), &plan).unwrap();
        Self::new(plan, input)
    }

    pub fn take(&self) -> Take<'_> {
        Take { plan: &self.plan, input: &self.input, trace: &self.trace, markers: &self.markers }
    }

    /// The text of the file with this extension.
    pub fn saved(&self, extension: &str, ticks: Range<usize>) -> String {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("take").with_extension(extension);
        save(self.take(), ticks, &path, false).unwrap();
        std::fs::read_to_string(path).unwrap()
    }
}
