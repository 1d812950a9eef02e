//! Taking in files that have changed on disk. A half-written one leaves the last good one in place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::loading::finish;
use super::{Level, Replay, Session};
use crate::error::{Error, Result};
use crate::files::{absolute, file_name, folder_of};
use crate::setup::Setup;
use crate::sim::{Character, Plan};

impl Session {
    /// The files whose changes on disk are taken in.
    pub fn watched_files(&self) -> Vec<PathBuf> {
        let models = self.take.plan().character.models.iter().flat_map(|model| {
            let resources = model.resources.keys().map(|name| folder_of(&model.path).join(name));
            resources.chain([model.path.clone()])
        });
        models.chain(self.setup_path().map(Path::to_owned)).map(|path| absolute(&path)).collect()
    }

    /// Takes in watched files that have changed, and keeps the take.
    pub fn reload(&mut self, changed: Vec<PathBuf>) {
        let Some(first) = changed.first().cloned() else { return };
        let (plan, sources) = (self.take.plan().clone(), self.take.sources.clone());
        let setup_path = self.setup_path().map(absolute).filter(|path| changed.contains(path));
        let (saved, models_changed) = (self.take.saved_setup.text(), changed.len() > usize::from(setup_path.is_some()));
        self.load(&first.clone(), move |progress| {
            let read = setup_path.map(|path| read_finished_setup(&path)).transpose()?.filter(|new| new.text() != saved);
            if read.is_none() && !models_changed {
                return finish(|_| {});
            }
            let new_setup = read.map(|setup| sources.assign(setup)).transpose()?;
            let named = new_setup.as_ref().map(|setup| sources.model_paths(setup)).filter(|paths| !paths.is_empty());
            let paths = named.unwrap_or_else(|| plan.character.paths());
            let is_same =
                paths.iter().map(|path| absolute(path)).eq(plan.character.paths().iter().map(|p| absolute(p)));
            let character =
                if is_same && !models_changed { plan.character.clone() } else { Character::read(&paths, progress)? };
            let plan = Plan::new(character, new_setup.clone().unwrap_or_else(|| plan.setup.clone()))?;
            finish(move |session| session.reloaded(&file_name(&first), plan, new_setup))
        });
    }

    fn reloaded(&mut self, name: &str, plan: Arc<Plan>, new_setup: Option<Setup>) {
        let character = plan.character.clone();
        let Some(past) = self.swap_plan(plan) else { return };
        if let Some(setup) = new_setup {
            self.take.saved_setup = setup;
            self.history.push(format!("reload {name}"), past);
        }
        // The ghost is drawn with the take's meshes, so the baseline moves to the new models too.
        if let Some(old) =
            self.baseline.take_if(|old| old.has_models() && !Arc::ptr_eq(&old.plan.character, &character))
        {
            let plan = Plan::new(character, old.plan.setup.clone()).ok();
            self.baseline = plan.map(|plan| Replay::new(plan, &self.take.input));
        }
        self.notices.warn(self.take.plan().surprises());
        self.notices.add(Level::Info, format!("Reloaded {name}"));
    }
}

fn read_finished_setup(path: &Path) -> Result<Setup> {
    let setup = Setup::read(path)?;
    match setup.text().trim() {
        "" => Err(Error::new("the file is empty, so the last settings stay").in_file(path)),
        _ => Ok(setup),
    }
}
