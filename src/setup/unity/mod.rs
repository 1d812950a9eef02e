//! A Unity Animator Controller, translated into a setup with a machine. Nothing in the project is ever written.

mod bindings;
mod character;
mod document;
#[cfg(test)]
pub(crate) mod fixture;
mod graph;
mod library;
mod machine;
mod masks;
mod motions;
mod plays;
mod possible;
mod project;
mod read;
mod routes;
#[cfg(test)]
mod tests;
mod transitions;

use std::path::{Path, PathBuf};

use document::{Notes, Tables, comment, remarked, tall_list};
use library::Library;
use machine::Writer;
pub(crate) use project::Project;
use toml_edit::DocumentMut;

use crate::error::Result;
use crate::files::{extension, file_name, relative_path};
use crate::import::unity::Asset;

pub(crate) fn is_controller(path: &Path) -> bool {
    ["controller", "overridecontroller"].contains(&extension(path).as_str())
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Translation {
    pub text: String,
    /// Which character and which keys were taken, in sentences.
    pub guesses: Vec<String>,
    /// What is not carried over. Each names the controller.
    pub warnings: Vec<String>,
    /// The assets that it was made from, besides the controller and the models.
    pub assets: Vec<PathBuf>,
}

/// The setup names its models from where `home` is. The character is among `models`, unless there are none.
pub(crate) fn translate(path: &Path, models: &[PathBuf], home: &Path) -> Result<Translation> {
    let (asset, mut notes) = (Asset::read(path)?, Notes::default());
    let project = Project::around(path);
    let (controller, mut assets) = read::controller(asset, &project, &mut notes)?;
    let library = Library::gather(&controller.clips().collect::<Vec<_>>(), path, &project, models)?;
    let mut writer = Writer::new(&controller, &library, &project, &mut notes);
    let mut tables = Tables::default();
    tables.add(&["fade"])["interrupt"] =
        remarked("freeze", "an interrupted transition fades from a still copy of the last pose");
    tables.append(writer.tables());
    assets.append(&mut writer.masks);
    let character = match library.character() {
        Some(model) => format!("the character is {}: {}", file_name(&model.files.path), library.why_this_character),
        None => "no model was found, so the bundled character stands in; give yours with the controller".to_owned(),
    };
    let keys = (!writer.guesses.is_empty()).then(|| format!("the keys are {}", writer.guesses.join("; ")));
    let (guesses, warnings): (Vec<String>, _) = ([character].into_iter().chain(keys).collect(), notes.warnings());

    let mut heading = comment(&format!("From Unity's {}.", file_name(path)));
    heading.extend(guesses.iter().map(|guess| comment(&format!("Guessed: {guess}."))));
    heading.extend(warnings.iter().map(|warning| comment(&format!("Warning: {warning}."))));
    let mut document = DocumentMut::new();
    document.decor_mut().set_prefix(heading + "\n");
    document["version"] = super::values::VERSION.into();
    if !library.models.is_empty() {
        document["models"] =
            tall_list(library.models.iter().map(|model| relative_path(&model.files.path, home))).into();
    }
    tables.write_into(&mut document);
    let named = |lines: Vec<String>| lines.iter().map(|line| format!("{}: {line}", file_name(path))).collect();
    Ok(Translation { text: document.to_string(), guesses: named(guesses), warnings: named(warnings), assets })
}
