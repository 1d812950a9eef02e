//! The guide's takes, on the bundled character.

use super::{Level, Session, Take};
use crate::analysis::Kind;
use crate::character::Models;
use crate::error::Result;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::Setup;
use crate::sim::Input;

pub(crate) struct Example {
    pub title: &'static str,
    /// The kind of finding that it shows.
    pub kind: Kind,
    /// When that happens, in seconds.
    pub time: f64,
    setup: &'static str,
    script: &'static str,
}

pub(crate) const EXAMPLES: [Example; 4] = [
    Example {
        title: "An interrupted fade pops",
        kind: Kind::Pop,
        time: 1.1,
        setup: "",
        script: include_str!("../../assets/examples/pop.keys"),
    },
    Example {
        title: "A run-stop starts on the wrong foot",
        kind: Kind::FootSlide,
        time: 3.05,
        setup: "",
        script: include_str!("../../assets/examples/run-stop.keys"),
    },
    Example {
        title: "Walk and run drift apart",
        kind: Kind::FootSlide,
        time: 1.6,
        setup: "[player]\nblend_sync = false\n",
        script: include_str!("../../assets/examples/drift.keys"),
    },
    Example {
        title: "A key waits for the run-stop",
        kind: Kind::IgnoredInput,
        time: 2.8,
        setup: "",
        script: include_str!("../../assets/examples/ignored.keys"),
    },
];

impl Example {
    pub(super) fn take(&self) -> Result<Take> {
        let plan = Plan::new(Models::bundled()?, Setup::parse(self.setup, None)?)?;
        Ok(Take::new(Origin::Simulated(plan.clone()), Input::parse_script(self.script, &plan)?))
    }
}

impl Session {
    pub fn open_example(&mut self, example: &Example) {
        if let Some(take) = self.notices.report(example.take()) {
            self.replace_take("open an example", take);
            self.seek(example.time);
            self.notices.add(Level::Info, "Read the cause at the left, and press Try it.");
        }
    }
}
