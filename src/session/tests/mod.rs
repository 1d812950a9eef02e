mod controllers;
mod files;
mod games;
mod live;
mod machines;
mod what_if;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Folders, Level, Session};
use crate::open::Sources;
use crate::plan::Plan;
use crate::player::Keys;
use crate::setup::{Edit, Key, Value};
use crate::testing::Snapshot;

const TICK: f64 = 1.0 / 60.0;

fn opened(files: &[PathBuf], folders: Folders) -> Session {
    let sources = Sources { files: files.to_vec(), ..Sources::default() };
    let opened = sources.open(&|_| {}).unwrap();
    Session::new(sources, opened, folders, Arc::new(|| {}))
}

fn fresh() -> Session {
    opened(&[], Folders::default())
}

fn folders(folder: &Path) -> Folders {
    Folders { journals: Some(folder.join("journals")), recordings: folder.to_owned() }
}

fn set(key: &str, value: impl Into<Value>) -> [Edit; 1] {
    [Edit::set(Key::parse(key), value)]
}

impl Session {
    pub(crate) fn plan(&self) -> &Arc<Plan> {
        self.origin().plan().unwrap()
    }

    pub(crate) fn row(&self) -> Snapshot {
        self.trace().row(self.tick())
    }

    /// Holds keys for a time, in frames of a tenth of a second.
    fn hold(&mut self, keys: Keys, seconds: f64) {
        self.set_keys(keys);
        (0..(seconds * 10.0).round() as usize).for_each(|_| self.advance(0.1));
    }

    fn run_and_stop(&mut self) {
        self.hold(Keys::W | Keys::SHIFT, 2.0);
        self.hold(Keys::NONE, 2.0);
    }

    /// Waits for the other threads.
    fn settle(&mut self) {
        self.advance(0.0);
        while self.is_busy() {
            std::thread::sleep(std::time::Duration::from_millis(1));
            self.advance(0.0);
        }
    }

    fn said(&self, level: Level, text: &str) -> bool {
        self.notices.all.iter().any(|notice| notice.level == level && notice.text.contains(text))
    }
}
