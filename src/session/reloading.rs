//! Taking in files that have changed on disk. A half-written one leaves the last good one in place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Level, Replay, Session};
use crate::files::{absolute, folder_of};
use crate::open::reload;
use crate::origin::Origin;
use crate::setup::Setup;

impl Session {
    /// The files whose changes on disk are taken in.
    pub fn watched_files(&self) -> Vec<PathBuf> {
        let models = self.origin().models().into_iter().flat_map(|models| &models.files).flat_map(|model| {
            let resources = model.resources.keys().map(|name| folder_of(&model.path).join(name));
            resources.chain([model.path.clone()])
        });
        let assets = self.take.saved_setup.translation.iter().flat_map(|made| made.assets.iter().cloned());
        models.chain(assets).chain(self.setup_path().map(Path::to_owned)).map(|path| absolute(&path)).collect()
    }

    /// Takes in watched files that have changed, and keeps the take.
    pub fn reload(&mut self, changed: Vec<PathBuf>) {
        if changed.is_empty() {
            return;
        }
        let (sources, saved) = (self.take.sources.clone(), self.take.saved_setup.clone());
        self.load(changed, move |origin, changed, progress| {
            reload(origin, &sources, &saved.text(), &changed, progress)
        });
    }

    pub(super) fn reloaded(&mut self, name: &str, origin: Origin, new_setup: Option<Setup>) {
        let models = origin.models().cloned();
        let Some((past, _)) = self.swap_origin(origin) else { return };
        if let Some(setup) = new_setup {
            self.notices.warn(setup.translation.iter().flat_map(|made| made.warnings.iter().cloned()));
            self.take.saved_setup = setup;
            self.history.push(format!("reload {name}"), past);
        }
        // The ghost is drawn with the take's meshes, so the baseline moves to the new models too.
        let old = self.baseline.as_ref().and_then(|old| Some((&old.origin, old.origin.models()?, old.origin.setup()?)));
        if let Some(((old, own, setup), models)) = old.zip(models)
            && !Arc::ptr_eq(own, &models)
        {
            self.baseline =
                old.with_models(models, setup.clone()).ok().map(|origin| Replay::new(origin, &self.take.input));
        }
        self.notices.warn(self.origin().surprises());
        self.notices.add(Level::Info, format!("Reloaded {name}"));
    }
}
