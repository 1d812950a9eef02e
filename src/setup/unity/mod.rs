//! A Unity Animator Controller, translated into a setup with a machine. Nothing in the project is ever written.

mod bindings;
mod character;
#[cfg(test)]
pub(crate) mod fixture;
mod graph;
mod library;
mod machine;
mod masks;
mod motions;
mod notes;
mod plays;
mod project;
mod read;
mod routes;
#[cfg(test)]
mod tests;
mod text;
mod transitions;

use std::path::{Path, PathBuf};

use library::Library;
use machine::Writer;
use notes::Notes;
pub(crate) use project::Project;
use text::{Text, string};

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
    let tables = writer.tables();
    assets.append(&mut writer.masks);
    let character = match library.character() {
        Some(model) => format!("the character is {}: {}", file_name(&model.files.path), library.why_this_character),
        None => "no model was found, so the bundled character stands in; give yours with the controller".to_owned(),
    };
    let keys = (!writer.guesses.is_empty()).then(|| format!("the keys are {}", writer.guesses.join("; ")));
    let (guesses, warnings): (Vec<String>, _) = ([character].into_iter().chain(keys).collect(), notes.warnings());

    let mut text = Text::default();
    text.comment(&format!("From Unity's {}.", file_name(path)));
    guesses.iter().for_each(|guess| text.comment(&format!("Guessed: {guess}.")));
    warnings.iter().for_each(|warning| text.comment(&format!("Warning: {warning}.")));
    text.0.push('\n');
    text.set("version", super::values::VERSION);
    let line = |model: &crate::import::Model| format!("    {},\n", string(&relative_path(&model.files.path, home)));
    if !library.models.is_empty() {
        text.set("models", format_args!("[\n{}]", library.models.iter().map(line).collect::<String>()));
    }
    text.table(&["fade"]);
    text.set("interrupt", string("freeze"));
    text.remark("an interrupted transition fades from a still copy of the last pose");
    let named = |lines: Vec<String>| lines.iter().map(|line| format!("{}: {line}", file_name(path))).collect();
    Ok(Translation { text: text.0 + &tables, guesses: named(guesses), warnings: named(warnings), assets })
}
