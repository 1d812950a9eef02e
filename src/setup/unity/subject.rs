//! What the user means by a controller, a prefab, a folder of clips or a whole project.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::animators::{Animator, Animators};
use super::clip_sets;
use super::project::{Project, assets_folder, is_humanoid, nearness, read_text};
use crate::error::{Error, Result};
use crate::files::{absolute, extension, file_name};
use crate::import::folders;
use crate::import::unity::Asset;
use crate::setup::Role;
use crate::text::words;

const CONTROLLER_BYTES: u64 = 16 << 20;

#[derive(Debug)]
pub(super) enum Clips {
    Controller(PathBuf),
    /// Files of clips, which the game's code plays with no controller.
    Files(Vec<PathBuf>),
}

#[derive(Debug)]
pub(super) struct Subject {
    pub clips: Clips,
    pub animator: Option<Animator>,
    /// How it was chosen, in sentences.
    pub guesses: Vec<String>,
    /// A project's characters, if it has several: each is a file that can be opened, and the first is this one.
    pub choices: Vec<PathBuf>,
}

/// Whether a file is one of Unity's that is opened as a setup.
pub(crate) fn is_asset(path: &Path) -> bool {
    is_controller(path) || extension(path) == "prefab"
}

/// Whether a folder is a Unity project, or holds `.anim` files.
pub(crate) fn is_folder(path: &Path) -> bool {
    path.is_dir()
        && (assets_folder(path).is_some()
            || folders::clip_files(path).is_ok_and(|files| files.iter().any(|file| extension(file) == "anim")))
}

fn is_controller(path: &Path) -> bool {
    ["controller", "overridecontroller"].contains(&extension(path).as_str())
}

impl Subject {
    pub fn find(path: &Path, project: &Project) -> Result<Self> {
        match assets_folder(path) {
            Some(_) => Self::in_project(path, project),
            None if path.is_dir() => Ok(Self::new(Clips::Files(folders::clip_files(&absolute(path))?), None)),
            None if is_controller(path) => Ok(Self::of_controller(path, &Animators::all(project))),
            None => Self::of_prefab(path, project),
        }
    }

    fn new(clips: Clips, animator: Option<Animator>) -> Self {
        Self { clips, animator, guesses: Vec::new(), choices: Vec::new() }
    }

    fn of_controller(path: &Path, animators: &[Animator]) -> Self {
        let full = absolute(path);
        let users = animators.iter().filter(|animator| animator.controller.as_ref() == Some(&full));
        let likeliest = users.min_by_key(|animator| (Reverse(Merits::of(animator)), nearness(&animator.file, &full)));
        Self::new(Clips::Controller(path.to_owned()), likeliest.cloned())
    }

    fn of_prefab(path: &Path, project: &Project) -> Result<Self> {
        let animators = Animators::new(project).in_file(&absolute(path));
        let Some(animator) = animators.into_iter().rev().max_by_key(Merits::of) else {
            Asset::read(path)?;
            return Err(
                Error::new("it has no Animator, so nothing in it can play; open a character's prefab").in_file(path)
            );
        };
        Self::of_animator(animator, project)
    }

    fn of_animator(animator: Animator, project: &Project) -> Result<Self> {
        if let Some(controller) = animator.controller.clone().filter(|path| is_controller(path)) {
            return Ok(Self::new(Clips::Controller(controller), Some(animator)));
        }
        let cause = "its Animator has no controller in the project, and no walk or run was found for code to play; \
            open the folder of its clips";
        let (files, home) =
            clip_sets::for_prefab(&animator.file, project).ok_or_else(|| Error::new(cause).in_file(&animator.file))?;
        let guess =
            format!("its Animator has no controller, so the built-in player plays the clips of {}", file_name(&home));
        Ok(Self { guesses: vec![guess], ..Self::new(Clips::Files(files), Some(animator)) })
    }

    fn in_project(path: &Path, project: &Project) -> Result<Self> {
        let animators = Animators::all(project);
        let mut choices = characters(&animators, project);
        let mut refusal = None;
        while let Some(first) = choices.first() {
            let subject = match first {
                _ if first.is_dir() => Ok(Self::new(Clips::Files(folders::clip_files(first)?), None)),
                _ if is_controller(first) => Ok(Self::of_controller(first, &animators)),
                _ => Self::of_prefab(first, project),
            };
            match subject {
                Ok(mut subject) => {
                    subject.guesses.insert(0, which_was_taken(&choices, path));
                    return Ok(Self { choices: if choices.len() > 1 { choices } else { Vec::new() }, ..subject });
                }
                Err(error) => _ = refusal.get_or_insert(error),
            }
            choices.remove(0);
        }
        let cause = "this Unity project has no prefab, controller or .anim file of a character that stands or walks; \
            open a controller or a model in it";
        Err(refusal.unwrap_or_else(|| Error::new(cause).in_file(path)))
    }
}

fn which_was_taken(choices: &[PathBuf], folder: &Path) -> String {
    const MOST_NAMED: usize = 4;
    let name = |path: &PathBuf| crate::files::relative_path(path, &folder.join("file"));
    let others: Vec<String> = choices[1..].iter().take(MOST_NAMED).map(name).collect();
    match (name(&choices[0]), choices.len() - 1 - others.len()) {
        (first, _) if others.is_empty() => format!("its one character is {first}"),
        (first, 0) => format!("{first} is taken; for another character, open {}", others.join(", ")),
        (first, more) => format!("{first} is taken; for another character, open {} or {more} more", others.join(", ")),
    }
}

/// What makes an Animator likely to be the player's, the weightiest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merits {
    is_a_character: bool,
    /// Whether it lies outside the demos that come with bought assets.
    is_the_games_own: bool,
    is_called_the_player: bool,
    has_the_players_controller: bool,
    has_a_character_controller: bool,
    has_scripts: bool,
    gets_about: bool,
    is_in_a_prefab: bool,
    states: usize,
}

impl Merits {
    fn of(animator: &Animator) -> Self {
        let is_the_players = |path: &PathBuf| {
            words(&file_name(path))
                .iter()
                .any(|word| ["player", "hero", "actor", "玩家", "主角"].contains(&word.as_str()))
        };
        let is_in_a_prefab = extension(&animator.file) == "prefab";
        let text = animator.controller.as_ref().map(|path| read_text(path, CONTROLLER_BYTES)).unwrap_or_default();
        let names: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("  m_Name: ")).collect();
        let gets_about = names.iter().any(|name| Role::names_getting_about(name));
        let has_a_model = !animator.models.is_empty();
        let is_a_creature =
            (animator.is_skinned || (has_a_model && !is_in_a_prefab)) && Role::Idle.guess(&names).is_some();
        // A sprite's controller walks too, with no model and no clip that could move one.
        let has_a_body = has_a_model || animator.is_skinned || !is_in_a_prefab;
        Self {
            is_a_character: (gets_about && has_a_body)
                || is_a_creature
                || (animator.is_skinned && animator.has_a_character_controller)
                || animator.models.iter().any(|model| is_humanoid(model)),
            is_the_games_own: !is_in_a_demo(
                animator.controller.as_ref().filter(|_| !is_in_a_prefab).unwrap_or(&animator.file),
            ),
            is_called_the_player: animator.is_tagged_player || (is_in_a_prefab && is_the_players(&animator.file)),
            has_the_players_controller: animator.controller.as_ref().is_some_and(is_the_players),
            has_a_character_controller: animator.has_a_character_controller,
            has_scripts: !animator.scripts.is_empty(),
            gets_about,
            is_in_a_prefab,
            states: text.matches("AnimatorState:").count(),
        }
    }
}

fn is_in_a_demo(file: &Path) -> bool {
    let folders = file.ancestors().skip(1).take_while(|folder| !folder.ends_with("Assets"));
    let demos =
        ["demo", "demos", "sample", "samples", "example", "examples", "tutorial", "plugins", "third", "packages"];
    folders.flat_map(|folder| words(&file_name(folder))).any(|word| demos.contains(&word.as_str()))
}

/// What to open for each of a project's characters, the likeliest to be the player first.
fn characters(animators: &[Animator], project: &Project) -> Vec<PathBuf> {
    let used: HashSet<_> = animators.iter().filter_map(|animator| animator.controller.as_ref()).collect();
    let mut unused: Vec<_> = project.files().filter(|file| is_controller(file) && !used.contains(file)).collect();
    unused.sort();
    let unused = unused.into_iter().map(|path| Animator::of_controller(path));
    let mut seen = HashSet::new();
    let mut all: Vec<_> = animators.iter().cloned().chain(unused).map(|it| (Merits::of(&it), it)).collect();
    all.retain(|(merits, _)| merits.is_a_character);
    all.sort_by_key(|(merits, _)| Reverse(*merits));
    all.retain(|(merits, it)| {
        seen.insert((it.controller.clone(), it.models.first().filter(|_| merits.is_in_a_prefab).cloned()))
    });
    let in_prefabs: HashSet<_> =
        all.iter().filter(|(merits, _)| merits.is_in_a_prefab).map(|(_, it)| &it.controller).collect();
    let files = all.iter().filter_map(|(merits, animator)| match merits.is_in_a_prefab {
        true => Some(animator.file.clone()),
        false => animator.controller.clone().filter(|_| !in_prefabs.contains(&animator.controller)),
    });
    let files = super::animators::each_once(files);
    if files.is_empty() { clip_sets::walking_folders(project) } else { files }
}
