//! Takes that are ready made: the tour, and on the bundled character the guide's takes and the example machines.

use super::{Level, Session, Take};
use crate::analysis::{Kind, tour};
use crate::character::Models;
use crate::error::Result;
use crate::import::{self, ModelFiles};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::Setup;
use crate::setup::{Edit, Key};
use crate::sim::Input;
use std::sync::Arc;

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
    /// The take that `check` judges when it is given none, so that its findings can be looked at.
    pub fn open_the_tour(&mut self) {
        let Some(input) = self.origin().plan().map(tour) else { return };
        self.replace_take("open the tour", self.take.with(self.origin().clone(), input));
        self.seek(0.0);
    }

    pub fn open_example(&mut self, example: &Example) {
        if let Some(take) = self.notices.report(example.take()) {
            self.replace_take("open an example", take);
            self.seek(example.time);
            self.notices.add(Level::Info, "Read the cause at the left, and press Try it.");
        }
    }
}

pub(crate) struct MachineExample {
    pub title: &'static str,
    keys: &'static str,
    setup: &'static str,
}

pub(crate) const MACHINE_EXAMPLES: [MachineExample; 3] = [
    MachineExample {
        title: "Strafing",
        keys: "W A S D strafe, and Shift runs. The character faces where the camera looks.",
        setup: include_str!("../../assets/machines/strafe.toml"),
    },
    MachineExample {
        title: "A combo on the upper body",
        keys: "Click the 3D view or press E to punch, and again in time for a combo. W walks, and Space hops.",
        setup: include_str!("../../assets/machines/combo.toml"),
    },
    MachineExample {
        title: "A run-stop that picks its foot",
        keys: "Run with W and Shift, and let go.",
        setup: include_str!("../../assets/machines/two-stops.toml"),
    },
];

impl MachineExample {
    pub fn plan(&self) -> Result<Arc<Plan>> {
        let moves = ModelFiles {
            path: "moves.glb".into(),
            main: include_bytes!("../../assets/moves.glb")[..].into(),
            resources: Default::default(),
        };
        let models = [Models::bundled_files(), moves].into_iter().map(import::from_files).collect::<Result<_>>()?;
        Plan::new(Models::new(models)?, Setup::parse(self.setup, None)?.edited(&[Edit::reset(Key::new(&["models"]))])?)
    }
}

impl Session {
    pub fn open_machine_example(&mut self, example: &MachineExample) {
        if let Some(plan) = self.notices.report(example.plan()) {
            self.replace_take("open an example", Take::new(Origin::Simulated(plan), Input::default()));
            self.go_live();
            self.notices.add(Level::Info, example.keys);
        }
    }
}
