use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use crate::error::Result;
use crate::import::{self, Model, ModelFiles};
use crate::motion::{Body, Feet, Motion, Span};

const BUNDLED: &[u8] = include_bytes!("../../assets/mannequin.glb");
const BUNDLED_NAME: &str = "mannequin.glb";

/// The loaded models as one character. It does not depend on the setup.
#[derive(Debug)]
pub(crate) struct Character {
    /// In the order given. Empty for the bundled character.
    pub models: Vec<ModelFiles>,
    pub body: Body,
    pub warnings: Vec<String>,
    pub guessed_feet: Vec<usize>,
    /// What the last plan measured, since the next one differs by a setting or two.
    measured: Mutex<Measured>,
}

#[derive(Debug, Default)]
struct Measured {
    feet: Arc<Feet>,
    motions: Vec<Arc<Motion>>,
}

impl Character {
    pub fn bundled_files() -> ModelFiles {
        ModelFiles { path: BUNDLED_NAME.into(), main: BUNDLED.into(), resources: Default::default() }
    }

    pub fn bundled() -> Result<Arc<Self>> {
        let mut character = Self::assemble(vec![import::from_files(Self::bundled_files())?])?;
        character.models.clear();
        Ok(Arc::new(character))
    }

    /// With no paths, the bundled character. `progress` hears of each file before it is read.
    pub fn read(paths: &[PathBuf], progress: &dyn Fn(&Path)) -> Result<Arc<Self>> {
        if paths.is_empty() {
            return Self::bundled();
        }
        Self::new(paths.iter().inspect(|path| progress(path)).map(|path| import::read(path)).collect::<Result<_>>()?)
    }

    pub fn new(models: Vec<Model>) -> Result<Arc<Self>> {
        Self::assemble(models).map(Arc::new)
    }

    fn assemble(models: Vec<Model>) -> Result<Self> {
        let (rig, warnings) = import::combine(&models)?;
        let body = Body::new(rig);
        let models = models.into_iter().map(|model| model.files).collect();
        Ok(Self { models, guessed_feet: Feet::guess(&body), body, warnings, measured: Mutex::default() })
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.models.iter().map(|model| model.path.clone()).collect()
    }

    pub fn name(&self) -> String {
        self.models.first().map_or(BUNDLED_NAME.to_owned(), |model| crate::files::file_name(&model.path))
    }

    /// One motion for each list of spans.
    pub(super) fn measure(&self, foot_nodes: &[usize], clips: &[&[Span]]) -> (Arc<Feet>, Vec<Arc<Motion>>) {
        // The lock is not held while measuring: a waiting worker thread may pick up another plan.
        let (mut feet, mut known) = {
            let last = self.measured.lock().unwrap_or_else(PoisonError::into_inner);
            (last.feet.clone(), last.motions.clone())
        };
        if !feet.feet.iter().map(|foot| foot.node).eq(foot_nodes.iter().copied()) {
            (feet, known) = (Arc::new(Feet::at(&self.body, foot_nodes)), Vec::new());
        }
        if known.iter().map(|motion| &motion.spans[..]).eq(clips.iter().copied()) {
            return (feet, known);
        }
        let motion = |spans: &&[Span]| match known.iter().find(|motion| motion.spans == **spans) {
            Some(motion) => motion.clone(),
            None => Arc::new(Motion::measure(&self.body, &feet, spans.to_vec())),
        };
        let motions: Vec<_> = clips.par_iter().map(motion).collect();
        *self.measured.lock().unwrap_or_else(PoisonError::into_inner) =
            Measured { feet: feet.clone(), motions: motions.clone() };
        (feet, motions)
    }
}
