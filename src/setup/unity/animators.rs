//! The Animators in a project's prefabs and scenes. Those files are large and many, so they are searched as text.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::project::{Project, guids_in, is_humanoid, read_text};
use crate::files::extension;
use crate::import::folders::is_a_model;

const FILE_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 20_000;
/// How deep prefabs may hold prefabs, and scripts inherit from scripts.
const DEEPEST: usize = 16;
/// A scene may hold a crowd.
const MOST_IN_A_FILE: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Animator {
    /// The prefab or the scene that holds it.
    pub file: PathBuf,
    pub controller: Option<PathBuf>,
    /// The models that it may animate, the likeliest first.
    pub models: Vec<PathBuf>,
    /// `None` where a model's default stands.
    applies_root_motion: Option<bool>,
    /// These go by its whole prefab, or its whole scene.
    pub scripts: Vec<PathBuf>,
    pub is_skinned: bool,
    pub has_a_character_controller: bool,
    pub is_tagged_player: bool,
    /// What an instance's changes call it.
    id: i64,
}

/// One file, with its instances not yet looked into.
#[derive(Default)]
struct Contents {
    animators: Vec<Animator>,
    instances: Vec<Instance>,
    /// What the file tells of all its Animators.
    around: Animator,
}

struct Instance {
    id: i64,
    source: PathBuf,
    /// Each is the text of one change to an Animator.
    changes: Vec<String>,
}

pub(super) struct Animators<'a> {
    project: &'a Project,
    unread: HashMap<PathBuf, Contents>,
    found: HashMap<PathBuf, Vec<Animator>>,
}

impl<'a> Animators<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, unread: HashMap::new(), found: HashMap::new() }
    }

    /// Those of the prefabs, and then those that a scene makes or changes.
    pub fn all(project: &'a Project) -> Vec<Animator> {
        let files = project.prefabs_and_scenes.iter().take(MOST_FILES);
        let read = |file: &PathBuf| (file.clone(), Contents::read(file, project));
        let mut all = Self { unread: files.clone().par_bridge().map(read).collect(), ..Self::new(project) };
        files.flat_map(|file| all.in_file(file)).collect()
    }

    pub fn in_file(&mut self, file: &Path) -> Vec<Animator> {
        self.within(file, 0)
    }

    fn within(&mut self, file: &Path, depth: usize) -> Vec<Animator> {
        if depth > DEEPEST || self.found.contains_key(file) {
            return self.found.get(file).cloned().unwrap_or_default();
        }
        // A prefab that holds itself finds nothing there.
        self.found.insert(file.to_owned(), Vec::new());
        let contents = self.unread.remove(file).unwrap_or_else(|| Contents::read(file, self.project));
        let (mut animators, is_a_prefab) = (contents.animators, extension(file) == "prefab");
        for Instance { id, source, changes } in
            contents.instances.iter().filter(|it| is_a_prefab || !it.changes.is_empty())
        {
            let inner = match is_a_model(source) {
                // A model has an Animator of its own if it has an avatar, and only a Humanoid's is worth a look.
                true if changes.is_empty() && (!animators.is_empty() || !is_humanoid(source)) => Vec::new(),
                true => vec![Animator { models: vec![source.clone()], is_skinned: true, ..Animator::default() }],
                false => self.within(source, depth + 1),
            };
            for mut animator in inner.into_iter().take(MOST_IN_A_FILE.saturating_sub(animators.len())) {
                let own = animator.id;
                let is_for_it = |change: &&String| is_a_model(source) || number_after(change, "fileID:") == Some(own);
                changes.iter().filter(is_for_it).for_each(|change| animator.change(change, self.project));
                // This is how Unity numbers an instance's objects.
                animator.id = (own ^ id) & i64::MAX;
                animators.push(animator);
            }
        }
        animators.iter_mut().for_each(|animator| animator.put_in(&contents.around, is_a_prefab));
        self.found.insert(file.to_owned(), animators.clone());
        animators
    }
}

impl Contents {
    fn read(file: &Path, project: &Project) -> Self {
        let (text, mut contents) = (read_text(file, FILE_BYTES), Self::default());
        let (mut meshes, around) = (Vec::new(), &mut contents.around);
        for object in text.split("--- !u!").skip(1) {
            let mut lines = object.lines();
            let (header, kind) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
            let (id, file_after) = (number_after(header, "&").unwrap_or(0), |key| file_after(object, key, project));
            match kind {
                // This only stands for an object within an instance.
                _ if header.ends_with("stripped") => {}
                "Animator:" if contents.animators.len() < MOST_IN_A_FILE => contents.animators.push(Animator {
                    controller: file_after("m_Controller:"),
                    models: Vec::from_iter(file_after("m_Avatar:").filter(|avatar| is_a_model(avatar))),
                    applies_root_motion: number_after(object, "m_ApplyRootMotion:").map(|flag| flag != 0),
                    id,
                    ..Animator::default()
                }),
                "PrefabInstance:" | "Prefab:" => {
                    let changes = object.split("- target:").skip(1);
                    let changes =
                        changes.filter(|change| changed_property(change).is_some()).map(str::to_owned).collect();
                    let source = file_after("m_SourcePrefab:").or_else(|| file_after("m_ParentPrefab:"));
                    contents.instances.extend(source.map(|source| Instance { id, source, changes }));
                }
                "SkinnedMeshRenderer:" => {
                    around.is_skinned = true;
                    meshes.extend(file_after("m_Mesh:"));
                }
                "MonoBehaviour:" => around.scripts.extend(file_after("m_Script:")),
                "CharacterController:" => around.has_a_character_controller = true,
                "GameObject:" => {
                    around.is_tagged_player |= object.lines().any(|line| line.trim() == "m_TagString: Player")
                }
                _ => {}
            }
        }
        let sources = contents.instances.iter().map(|instance| instance.source.clone());
        around.models = each_once(meshes.into_iter().chain(sources).filter(|path| is_a_model(path)));
        (around.scripts, around.file) = (each_once(around.scripts.drain(..)), file.to_owned());
        contents
    }
}

impl Animator {
    /// For a controller that no prefab or scene uses.
    pub fn of_controller(path: &Path) -> Self {
        Self { controller: Some(path.to_owned()), ..Self::default() }
    }

    fn change(&mut self, change: &str, project: &Project) {
        let reference = file_after(change, "objectReference:", project);
        match changed_property(change) {
            Some("m_Controller") => self.controller = reference,
            Some("m_Avatar") => self.models.extend(reference.filter(|avatar| is_a_model(avatar))),
            _ => self.applies_root_motion = number_after(change, "value:").map(|flag| flag != 0),
        }
    }

    /// A scene holds much else, so only its scripts are counted.
    fn put_in(&mut self, around: &Self, is_a_prefab: bool) {
        self.file.clone_from(&around.file);
        self.scripts = each_once(self.scripts.drain(..).chain(around.scripts.iter().cloned()));
        if is_a_prefab {
            // An avatar may be another model's, which then has none of the prefab's meshes.
            let is_drawn = |model: &PathBuf| around.models.is_empty() || around.models.contains(model);
            let (drawn, others): (Vec<_>, Vec<_>) =
                self.models.drain(..).partition(|model| is_drawn(model) || self.is_skinned);
            self.models = each_once(drawn.into_iter().chain(around.models.iter().cloned()).chain(others));
            self.is_skinned |= around.is_skinned;
            self.has_a_character_controller |= around.has_a_character_controller;
            self.is_tagged_player |= around.is_tagged_player;
        }
    }

    /// Whether its clips' root motion is thrown away: Apply Root Motion is off, and no script takes it over.
    pub fn drops_root_motion(&self, project: &Project) -> bool {
        let takes_it_over = |script: &PathBuf| {
            let texts = std::iter::successors(Some(read_text(script, FILE_BYTES)), |text| base_class(text, project));
            texts.take(DEEPEST).any(|text| text.contains("OnAnimatorMove"))
        };
        self.applies_root_motion == Some(false) && !self.scripts.iter().any(takes_it_over)
    }
}

/// The text of the script that a script's first class inherits from.
fn base_class(script: &str, project: &Project) -> Option<String> {
    let bases = script.lines().filter_map(|line| Some(line.split_once("class ")?.1.split_once(':')?.1));
    let names =
        bases.filter_map(|bases| bases.trim().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
    let mut files = names.filter_map(|name| project.files().find(|file| file.ends_with(format!("{name}.cs"))));
    files.next().map(|file| read_text(file, FILE_BYTES))
}

/// `None` for a change to anything but an Animator's three.
fn changed_property(change: &str) -> Option<&str> {
    let (_, rest) = change.split_once("propertyPath:")?;
    rest.split_whitespace().next().filter(|name| ["m_Controller", "m_Avatar", "m_ApplyRootMotion"].contains(name))
}

fn number_after(text: &str, key: &str) -> Option<i64> {
    let (_, rest) = text.split_once(key)?;
    rest.trim_start().split(|letter: char| !letter.is_ascii_digit() && letter != '-').next()?.parse().ok()
}

/// The file that the reference after a key names.
fn file_after(text: &str, key: &str, project: &Project) -> Option<PathBuf> {
    let (reference, _) = text.split_once(key)?.1.split_once('}')?;
    project.file(guids_in(reference).next()?).map(Path::to_owned)
}

pub(super) fn each_once(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    paths.into_iter().filter(|path| seen.insert(path.clone())).collect()
}
