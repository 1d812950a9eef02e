//! A Unity controller, prefab or folder, translated into a setup. Nothing in the project is ever written.

mod animators;
mod bindings;
mod character;
mod clip_sets;
mod document;
mod driver;
#[cfg(test)]
pub(crate) mod fixture;
mod graph;
mod lengths;
mod library;
mod machine;
mod masks;
mod motions;
mod places;
mod plays;
mod possible;
mod project;
mod read;
mod routes;
mod subject;
#[cfg(test)]
mod subject_tests;
#[cfg(test)]
mod tests;
mod transitions;

use std::path::{Path, PathBuf};

use character::Search;
use document::{Notes, Tables, comment, remarked, tall_list};
use graph::{Motion, Playback};
use library::Library;
use machine::Writer;
use plays::Plays;
pub(crate) use project::Project;
use subject::{Clips, Subject};
pub(crate) use subject::{is_asset, is_folder};
use toml_edit::DocumentMut;

use crate::error::{Error, Result};
use crate::files::{absolute, file_name, relative_path};
use crate::import::folders::is_a_model;
use crate::import::printable;
use crate::import::unity::Asset;
use crate::setup::{Driver, Role};

#[derive(Clone, Debug, Default)]
pub(crate) struct Translation {
    pub text: String,
    /// Which character and which keys were taken, in sentences.
    pub guesses: Vec<String>,
    /// Why the character cannot walk, if it cannot.
    pub obstacle: Option<String>,
    /// What is not carried over. Each names what was opened.
    pub warnings: Vec<String>,
    /// The assets that it was made from, besides the models.
    pub assets: Vec<PathBuf>,
    /// A project's characters, if it has several. The first is this one.
    pub choices: Vec<PathBuf>,
}

/// A translation in the making.
#[derive(Default)]
struct Draft {
    library: Library,
    tables: Tables,
    driver: Option<Driver>,
    guesses: Vec<String>,
    notes: Notes,
    assets: Vec<PathBuf>,
}

impl Translation {
    /// All that the user is told, the gravest first.
    pub fn remarks(&self) -> impl Iterator<Item = &String> {
        self.obstacle.iter().chain(&self.guesses).chain(&self.warnings)
    }
}

/// The setup names its models from where `home` is. The character is among `models`, unless there are none.
pub(crate) fn translate(path: &Path, models: &[PathBuf], home: &Path) -> Result<Translation> {
    let project = Project::around(path);
    let Subject { clips, animator, mut guesses, choices } = Subject::find(path, &project)?;
    let (named, named_by) = match (&animator, &clips) {
        (Some(animator), _) => (animator.models.clone(), animator.file.as_path()),
        (None, Clips::Files(files)) => (files.iter().filter(|file| is_a_model(file)).cloned().collect(), path),
        (None, Clips::Controller(_)) => (Vec::new(), path),
    };
    let near = match &clips {
        Clips::Controller(controller) => controller,
        Clips::Files(files) => files.first().map_or(path, PathBuf::as_path),
    };
    let search = Search { project: &project, near, named: &named, named_by: name_of(named_by) };
    let mut draft = match &clips {
        Clips::Controller(controller) => {
            let drops_root_motion = animator.as_ref().is_some_and(|animator| animator.drops_root_motion(&project));
            Draft::of_controller(controller, &search, models, drops_root_motion)?
        }
        Clips::Files(files) => Draft::of_files(files, &search, models).map_err(|error| error.in_file(path))?,
    };
    guesses.push(match draft.library.character() {
        Some(model) => {
            format!("the character is {}: {}", file_name(&model.files.path), draft.library.why_this_character)
        }
        None => "no model was found, so the bundled character stands in; give yours with the controller".to_owned(),
    });
    draft.guesses.splice(0..0, guesses);
    draft.assets.extend(animator.map(|animator| animator.file));
    Ok(Translation { choices, ..draft.finish(&name_of(path), home) })
}

/// A folder may have been given as `.`.
fn name_of(path: &Path) -> String {
    printable(&file_name(&if path.is_dir() { path.canonicalize().unwrap_or_default() } else { path.to_owned() }))
}

impl Draft {
    fn of_controller(path: &Path, search: &Search, models: &[PathBuf], drops_root_motion: bool) -> Result<Self> {
        let (project, mut notes) = (search.project, Notes::default());
        let (controller, mut assets) = read::controller(Asset::read(path)?, project, &mut notes)?;
        let mut library = Library::gather(&controller.clips().collect::<Vec<_>>(), search, models)?;
        lengths::infer(&mut library.clips, &controller, project);
        let mut writer = Writer::new(&controller, &library, project, &mut notes);
        writer.drops_root_motion = drops_root_motion;
        let mut tables = Tables::default();
        tables.add(&["fade"])["interrupt"] =
            remarked("freeze", "an interrupted transition fades from a still copy of the last pose");
        tables.append(writer.tables());
        assets.extend(writer.masks.drain(..).chain([absolute(path)]));
        let first = controller.layers.first().and_then(|base| writer.first_state(base));
        let (driver, why) = driver::guess(&controller, first).unzip();
        let keys = (!writer.guesses.is_empty()).then(|| format!("the keys are {}", writer.guesses.join("; ")));
        let stays = drops_root_motion.then(|| {
            format!(
                "Apply Root Motion is off in {}, so a clip that plays once stays put, and a loop's own pace stands in \
                 for your code's",
                search.named_by
            )
        });
        let has_no_keys =
            driver.is_none() && controller.params.iter().all(|it| !bindings::is_for_walking(&it.name, &controller));
        let hint =
            "no param looks like a speed, so WASD does not walk; with driver = \"player\", the built-in player would";
        let could_walk = controller.states().any(|state| Role::names_getting_about(&state.name));
        let guesses = why
            .into_iter()
            .chain((has_no_keys && could_walk).then(|| hint.to_owned()))
            .chain(keys)
            .chain(stays)
            .collect();
        Ok(Self { library, tables, driver, guesses, notes, assets })
    }

    /// With no states, the built-in player plays the clips.
    fn of_files(files: &[PathBuf], search: &Search, models: &[PathBuf]) -> Result<Self> {
        let (library, mut notes) = (Library::of_files(files, search, models)?, Notes::default());
        if library
            .models
            .iter()
            .all(|model| model.anim.is_none() && model.rig.clips.iter().all(|clip| clip.channels.is_empty()))
        {
            let reason = library.refusals().next().map_or("none holds a clip", |(_, reason)| reason);
            return Err(Error::new(format!("none of its clips can play, since {reason}")));
        }
        for (file, reason) in library.refusals() {
            notes.add(&format!("a file is left out, since {reason}"), name_of(file));
        }
        let (mut plays, mut clips) = (Plays::new(&library, &[]), Vec::from_iter(&library.clips));
        clips.sort_by_key(|(reference, _)| reference.id);
        for (reference, clip) in clips {
            plays.name(Some(&Motion::Clip(reference.clone())), Playback::PLAIN, &clip.name, &mut notes);
        }
        Ok(Self { tables: plays.clips, library, notes, ..Self::default() })
    }

    /// Why the character cannot walk, in a sentence.
    fn obstacle(&self) -> Option<String> {
        let mut clips = Vec::from_iter(self.library.clips.values());
        clips.sort_by_key(|clip| (&clip.name, clip.missing.as_ref().map(|missing| &missing.reason)));
        if clips.iter().all(|clip| clip.missing.is_some()) {
            return Some(format!("none of its clips can play, since {}", clips.last()?.missing.as_ref()?.reason));
        }
        let names: Vec<&str> = clips.iter().map(|clip| clip.name.as_str()).collect();
        let gaits = [Role::Walk, Role::Run].into_iter().filter_map(|role| Some(clips[role.guess(&names)?]));
        let lost: Vec<_> = gaits.map(|clip| Some((&clip.name, clip.missing.as_ref()?))).collect::<Option<_>>()?;
        let (name, missing) = lost.first()?;
        Some(format!("it cannot walk or run, since `{name}` cannot play: {}", missing.reason))
    }

    fn finish(self, name: &str, home: &Path) -> Translation {
        let (obstacle, warnings) = (self.obstacle(), self.notes.warnings());
        let mut heading = comment(&format!("From Unity's {name}."));
        heading.extend(self.guesses.iter().map(|guess| comment(&format!("Guessed: {guess}."))));
        heading.extend(obstacle.iter().chain(&warnings).map(|warning| comment(&format!("Warning: {warning}."))));
        let mut document = DocumentMut::new();
        document.decor_mut().set_prefix(heading + "\n");
        document["version"] = super::values::VERSION.into();
        if !self.library.models.is_empty() {
            let paths = self.library.models.iter().map(|model| relative_path(&model.files.path, home));
            document["models"] = tall_list(paths).into();
        }
        if let Some(driver) = self.driver {
            let (name, _) = Driver::NAMED[driver as usize];
            document["driver"] = name.into();
        }
        self.tables.write_into(&mut document);
        let named = |line: &String| format!("{name}: {line}");
        Translation {
            text: document.to_string(),
            guesses: self.guesses.iter().map(named).collect(),
            obstacle: obstacle.as_ref().map(named),
            warnings: warnings.iter().map(named).collect(),
            assets: self.assets,
            choices: Vec::new(),
        }
    }
}
