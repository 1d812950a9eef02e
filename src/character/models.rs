//! The model files as one rig, with a cache of what has been measured on its clips.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use parking_lot::Mutex;

use super::motion::{Body, Examined, Feet, Motion, Span};
use crate::error::{Error, Result};
use crate::import::humanoid::BoneNames;
use crate::import::{self, BoneMap, Combined, Model, ModelFiles};
use crate::rig::Rig;
use crate::text::suggestion;

const BUNDLED: &[u8] = include_bytes!("../../assets/mannequin.glb");
pub(crate) const BUNDLED_NAME: &str = "mannequin.glb";

/// The loaded files as one rig. Of the setup, it depends only on the names of humanoid bones.
#[derive(Debug)]
pub(crate) struct Models {
    /// In the order given. Empty for the bundled character, and for one that a game sent.
    pub files: Vec<ModelFiles>,
    /// Whether the models came inside a recording.
    pub is_carried: bool,
    /// Which of the models has the meshes.
    main: usize,
    pub body: Arc<Body>,
    /// A game's rig is in metres, so a length that goes back into that game is multiplied by this. It is 1 for a file's.
    pub game_units_a_metre: f32,
    pub warnings: Vec<String>,
    pub guessed_feet: Vec<usize>,
    pub bone_maps: Vec<BoneMap>,
    /// The models that the rig was put together from, and the names of bones that they were retargeted under.
    sources: Vec<Model>,
    bone_names: BoneNames,
    /// Why the other files' clips are not in the rig. Other bone names may mend that, so it is only a plan that fails.
    refusal: Option<Error>,
    /// What the last plan measured, since the next one differs by a setting or two.
    measured: Mutex<Measured>,
}

#[derive(Debug, Default)]
struct Measured {
    feet: Arc<Feet>,
    motions: Vec<Arc<Examined>>,
}

impl Models {
    pub fn bundled_files() -> ModelFiles {
        ModelFiles { path: BUNDLED_NAME.into(), main: BUNDLED.into(), resources: Default::default() }
    }

    pub fn bundled() -> Result<Arc<Self>> {
        let mut models = Self::assemble(vec![import::from_files(Self::bundled_files())?], BoneNames::new())?;
        models.files.clear();
        Ok(Arc::new(models))
    }

    /// No paths give the bundled character. `progress` hears of each file before it is read.
    pub fn read(paths: &[PathBuf], progress: &dyn Fn(&Path)) -> Result<Arc<Self>> {
        if paths.is_empty() {
            return Self::bundled();
        }
        let paths = import::folders::expand(paths)?;
        Self::new(paths.iter().inspect(|path| progress(path)).map(|path| import::read(path)).collect::<Result<_>>()?)
    }

    pub fn new(models: Vec<Model>) -> Result<Arc<Self>> {
        Self::assemble(models, BoneNames::new()).map(Arc::new)
    }

    /// The same files, retargeted under these names.
    pub fn under(self: Arc<Self>, bones: &BoneNames) -> Result<Arc<Self>> {
        let models = if self.bone_names == *bones || self.sources.len() < 2 {
            self
        } else {
            Arc::new(Self::assemble(self.sources.clone(), bones.clone())?)
        };
        models.refusal.clone().map_or(Ok(models), Err)
    }

    pub fn is_from_a_game(&self) -> bool {
        self.sources.is_empty()
    }

    /// Where the character's file says that it faces, in degrees from +Z.
    pub fn declared_facing(&self) -> Option<f64> {
        self.sources.get(self.main)?.facing
    }

    /// The joints of every file.
    pub fn all_node_names(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().flat_map(|model| &model.rig.skeleton.nodes).map(|node| node.name.as_str())
    }

    /// A character that no file holds, since a game sent it.
    pub fn of_a_game(rig: Rig, game_units_a_metre: f32) -> Arc<Self> {
        let body = Arc::new(Body::new(rig));
        let (files, warnings, measured, bone_maps, sources, bone_names, refusal) = Default::default();
        Arc::new(Self {
            files,
            is_carried: false,
            main: 0,
            guessed_feet: Feet::guess(&body),
            body,
            warnings,
            measured,
            bone_maps,
            sources,
            bone_names,
            refusal,
            game_units_a_metre,
        })
    }

    fn assemble(models: Vec<Model>, bones: BoneNames) -> Result<Self> {
        let (Combined { rig, warnings, maps }, refusal) = match import::combine(&models, &bones) {
            Ok(all) => (all, None),
            Err(error) if models.len() < 2 => return Err(error),
            Err(error) => (import::combine(&models[import::character_among(&models)..][..1], &bones)?, Some(error)),
        };
        let body = Arc::new(Body::new(rig));
        let (main, is_carried) = (import::character_among(&models), models.iter().any(|model| !model.is_from_disk));
        let files = models.iter().map(|model| model.files.clone()).collect();
        Ok(Self {
            files,
            is_carried,
            main,
            guessed_feet: Feet::guess(&body),
            body,
            warnings,
            bone_maps: maps,
            sources: models,
            bone_names: bones,
            refusal,
            game_units_a_metre: 1.0,
            measured: Mutex::default(),
        })
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|model| model.path.clone()).collect()
    }

    /// Writes the models that are only in memory to a folder, and returns every model's path.
    pub fn put_on_disk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let place = |model: &ModelFiles| {
            let is_at = |path: &Path| std::fs::read(path).is_ok_and(|bytes| *bytes == *model.main);
            if !self.is_carried || !model.resources.is_empty() || is_at(&model.path) {
                return Ok(model.path.clone());
            }
            let path = folder.join(crate::files::file_name(&model.path));
            if !path.exists() {
                crate::files::write_whole(&path, |out| out.write_all(&model.main))?;
            }
            let in_the_way =
                || Error::new("the setup's model belongs here, and this is another; choose another folder");
            if is_at(&path) { Ok(path) } else { Err(in_the_way().in_file(&path)) }
        };
        self.files.iter().map(place).collect()
    }

    /// The files of the model that has the meshes.
    pub fn main_files(&self) -> ModelFiles {
        self.files.get(self.main).cloned().unwrap_or_else(Self::bundled_files)
    }

    pub fn name(&self) -> String {
        let unnamed = if self.is_from_a_game() { "the game's own character" } else { BUNDLED_NAME };
        self.files.get(self.main).map_or(unnamed.to_owned(), |model| crate::files::file_name(&model.path))
    }

    /// Finds a node by its name, or by `#` and its index in the file.
    pub fn find_node(&self, name: &str) -> Result<usize, String> {
        let nodes = &self.body.rig.skeleton.nodes;
        let by_index = || nodes.iter().position(|node| format!("#{}", node.file_index) == name);
        let missing = || {
            format!("there is no node named `{name}`{}", suggestion(name, nodes.iter().map(|node| node.name.as_str())))
        };
        nodes.iter().position(|node| node.name == name).or_else(by_index).ok_or_else(missing)
    }

    /// The text by which [`Self::find_node`] finds this node.
    pub fn name_of_node(&self, node: usize) -> String {
        let nodes = &self.body.rig.skeleton.nodes;
        match nodes.iter().filter(|other| other.name == nodes[node].name).count() {
            1 => nodes[node].name.clone(),
            _ => format!("#{}", nodes[node].file_index),
        }
    }

    /// One motion for each list of spans.
    pub fn measure(&self, foot_nodes: &[usize], clips: &[&[Span]]) -> (Arc<Feet>, Vec<Arc<Examined>>) {
        // The lock is not held while measuring: a waiting worker thread may pick up another plan.
        let (mut feet, mut known) = {
            let last = self.measured.lock();
            (last.feet.clone(), last.motions.clone())
        };
        if !feet.feet.iter().map(|foot| foot.node).eq(foot_nodes.iter().copied()) {
            (feet, known) = (Arc::new(Feet::at(&self.body, foot_nodes)), Vec::new());
        }
        if known.iter().map(|motion| &motion.spans[..]).eq(clips.iter().copied()) {
            return (feet, known);
        }
        let identity = |spans: &[Span]| {
            spans
                .iter()
                .map(|span| (span.clip, span.start.to_bits(), span.end.to_bits(), span.variation, span.bakes_travel))
                .collect::<Vec<_>>()
        };
        let mut known: HashMap<_, _> = known.into_iter().map(|motion| (identity(&motion.spans), motion)).collect();
        let new: HashMap<_, _> =
            clips.iter().map(|spans| (identity(spans), *spans)).filter(|(id, _)| !known.contains_key(id)).collect();
        known.par_extend(
            new.into_par_iter()
                .map(|(id, spans)| (id, Arc::new(Examined::new(Motion::measure(&self.body, &feet, spans.to_vec()))))),
        );
        let motions: Vec<_> = clips.iter().map(|spans| known[&identity(spans)].clone()).collect();
        *self.measured.lock() = Measured { feet: feet.clone(), motions: motions.clone() };
        (feet, motions)
    }
}
