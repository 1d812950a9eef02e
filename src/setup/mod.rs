//! The setup file, and guessing roles from names.

mod document;
mod fade_rules;
mod key;
mod labels;
mod machine;
mod machine_table;
mod order;
mod read;
mod renaming;
mod roles;
mod setting;
mod settings;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod unity;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use document::{curve_value, events_value, list_value, plain_text};
pub(crate) use fade_rules::{FadeRules, PairRule, Timing};
pub(crate) use key::Key;
pub(crate) use machine::{
    BlendSettings, Driver, Interruptible, MachineSettings, Moving, Named, ParamSettings, ParamType, Part,
    StateSettings, TransitionSettings, Turn,
};

pub(crate) use roles::Role;
pub(crate) use setting::{Control, Setting};
pub(crate) use settings::{Checks, ClipStart, Rule, Settings, Severity, Start};
pub(crate) use table::default_text;
pub(crate) use toml_edit::Value;
use toml_edit::{Document, DocumentMut};
pub(crate) use values::Limits;
use values::VERSION;

use crate::error::{Error, Result};
use crate::text;

const SIZE_LIMIT: u64 = 16 << 20;

/// A change to one setting. No value puts it back to its default.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub key: Key,
    pub value: Option<Value>,
}

impl Edit {
    pub fn set(key: Key, value: impl Into<Value>) -> Self {
        Self { key, value: Some(value.into()) }
    }

    pub fn reset(key: Key) -> Self {
        Self { key, value: None }
    }
}

/// It prints as `--set` takes it.
impl std::fmt::Display for Edit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} = {}", self.key, self.value.as_ref().map_or("default".to_owned(), plain_text))
    }
}

#[derive(Clone, Copy, Debug)]
enum SetAt {
    Line(usize),
    CommandLine,
}

/// The user's document, with the settings that it holds. Every value in it is in range.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    document: DocumentMut,
    settings: Settings,
    origins: BTreeMap<Key, SetAt>,
    /// The user's order of keys, where the document alone would lose it.
    order: Option<Arc<order::Order>>,
    /// Whether its file's lines end in CR LF.
    pub crlf: bool,
    /// The file that it was read from or last saved to.
    pub path: Option<PathBuf>,
    /// How it was made, if that is one of Unity's files or folders.
    pub translation: Option<Arc<unity::Translation>>,
    /// The keys whose values are guesses that a recording wrote in, and not the user's word.
    pub pinned_guesses: BTreeSet<Key>,
}

impl Setup {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_beside(path, &[])
    }

    /// Unity's assets and folders are translated, for the models that are opened with it.
    pub fn read_beside(path: &Path, models: &[PathBuf]) -> Result<Self> {
        if unity::is_asset(path) || path.is_dir() {
            let translation = unity::translate(path, models, &home_of(path))?;
            let setup =
                Self::parse(&translation.text, None).map_err(|error| error.at("its translation").in_file(path))?;
            // The lines are those of a text that the user never sees.
            let (path, translation) = (Some(path.to_owned()), Some(Arc::new(translation)));
            return Ok(Self { origins: BTreeMap::new(), path, translation, ..setup });
        }
        let bytes = text::read_bytes(path, SIZE_LIMIT)?;
        let setup = Self::parse(&text::decode(&bytes).map_err(|error| error.in_file(path))?, Some(path))?;
        Ok(Self { crlf: bytes.contains(&b'\r'), ..setup })
    }

    pub fn parse(text: &str, path: Option<&Path>) -> Result<Self> {
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_of = |offset: usize| line_ends.partition_point(|&end| end < offset) + 1;
        let parsed = Document::parse(text).map_err(|error| {
            let line = error.span().map_or(1, |span| line_of(span.start));
            let cause = format!("{}{}", error.message().trim(), syntax_hint(text.lines().nth(line - 1).unwrap_or("")));
            let error = Error::new(format!("this is not valid TOML: {cause}")).at_line(line);
            path.into_iter().fold(error, Error::in_file)
        })?;
        let entries = document::entries(parsed.as_table(), &Key::default());
        let origins = entries.into_iter().filter_map(|entry| Some((entry.key, SetAt::Line(line_of(entry.offset?)))));
        let origins = origins.collect();
        let (order, document) = (order::Order::of(parsed.as_table()), parsed.into_mut());
        let order = (document.to_string() != text).then(|| Arc::new(order));
        Self { document, order, origins, path: path.map(Path::to_owned), ..Self::default() }.checked()
    }

    fn checked(mut self) -> Result<Self> {
        // A newer file is told apart before its unknown keys are.
        if let Some(version) = self.document.get("version").and_then(|item| item.as_value()) {
            values::version(version).map_err(|cause| self.error(&Key::new(&["version"]), cause))?;
        }
        let mut settings = Settings::default();
        for entry in self.entries() {
            read::apply(&mut settings, &entry.key, entry.value.as_ref())
                .map_err(|cause| self.error(&entry.key, cause))?;
        }
        self.settings = settings;
        Ok(self)
    }

    fn entries(&self) -> Vec<document::Entry> {
        document::entries(self.document.as_table(), &Key::default())
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn text(&self) -> String {
        let text = self.document.to_string();
        self.order.as_ref().and_then(|order| order.restore(&text)).unwrap_or(text)
    }

    /// Writes it to `path`, with its version and naming `models` from there. Returns it as it was written.
    pub fn save(&self, path: &Path, models: &[PathBuf]) -> Result<Self> {
        if unity::is_asset(path) {
            return Err(Error::new("Unity's files are never written to; save the setup as a .toml file").in_file(path));
        }
        let mut edits = vec![Edit::set(Key::new(&["version"]), VERSION)];
        let relative: Vec<String> = models.iter().map(|model| crate::files::relative_path(model, path)).collect();
        if relative != self.settings.models {
            let value = (!relative.is_empty()).then(|| list_value(relative));
            edits.push(Edit { key: Key::new(&["models"]), value });
        }
        let text = self.edited(&edits)?.text();
        let saved = Self { crlf: self.crlf, ..Self::parse(&text, Some(path))? };
        let text = if self.crlf { text.replace('\n', "\r\n") } else { text };
        crate::files::write_whole(path, |out| out.write_all(text.as_bytes())).map(|()| saved)
    }

    /// Whether the document has this value or table.
    pub fn has(&self, key: &Key) -> bool {
        key.0.iter().try_fold(self.document.as_item(), |item, part| item.get(part)).is_some()
    }

    /// Whether the user has said that the character has no feet, as against a guess that found none.
    pub fn declares_no_feet(&self) -> bool {
        self.settings.feet.as_ref().is_some_and(Vec::is_empty)
            && !self.pinned_guesses.contains(&Key::new(&["character", "feet"]))
    }

    /// An error about a key or a table, placed where the user wrote it.
    pub fn error(&self, key: &Key, cause: impl std::fmt::Display) -> Error {
        let origin = self.origins.iter().find(|(known, _)| known.0.starts_with(&key.0)).map(|entry| *entry.1);
        let error = Error::new(cause);
        match origin {
            Some(SetAt::Line(line)) => {
                self.path.as_deref().into_iter().fold(error.at(key).at_line(line), Error::in_file)
            }
            Some(SetAt::CommandLine) => error.at(format_args!("--set {key}")),
            None => error.at(key),
        }
    }

    pub fn edited(&self, edits: &[Edit]) -> Result<Self> {
        let mut setup = self.clone();
        for edit in edits {
            let within = setup
                .origins
                .range(&edit.key..)
                .map(|origin| origin.0)
                .take_while(|key| key.0.starts_with(&edit.key.0));
            within.cloned().collect::<Vec<_>>().iter().for_each(|key| _ = setup.origins.remove(key));
            setup.write(edit);
        }
        setup.checked()
    }

    fn write(&mut self, edit: &Edit) {
        self.pinned_guesses.remove(&edit.key);
        match &edit.value {
            Some(value) => document::set(self.document.as_table_mut(), &edit.key.0, value.clone()),
            None => {
                // A state or a layer is still one with nothing in its table.
                let kept = if matches!(edit.key.parts()[..], ["states" | "layers", _, _, ..]) { 2 } else { 0 };
                let comments = document::remove(self.document.as_table_mut(), &edit.key.0, kept);
                let trailing = self.document.trailing().as_str().unwrap_or_default().to_owned();
                self.document.set_trailing(trailing + &comments);
            }
        }
    }

    /// Applies one `--set KEY=VALUE`.
    pub fn with_assignment(&self, assignment: &str) -> Result<Self> {
        let (key, text) = Key::of_assignment(assignment).ok_or_else(|| {
            Error::new("expected KEY=VALUE, such as fade.duration=0.1").at(format_args!("--set {assignment}"))
        })?;

        let attempt = |value: Value| {
            let mut setup = self.clone();
            setup.origins.insert(key.clone(), SetAt::CommandLine);
            setup.write(&Edit::set(key.clone(), value));
            setup.checked()
        };
        match text.parse::<Value>().ok().or_else(|| text.parse::<f64>().ok().map(Value::from)) {
            // A clip may be named `01` or `true`.
            Some(value) => attempt(value).or_else(|error| attempt(text.into()).map_err(|_| error)),
            None => attempt(text.into()),
        }
    }

    /// Each key that differs, with this setup's value and the other's.
    pub fn differences(&self, other: &Self) -> Vec<(Key, [Option<String>; 2])> {
        let values = [self, other].map(|setup| {
            let entries = setup.entries().into_iter();
            entries.filter_map(|entry| Some((entry.key, plain_text(&entry.value?)))).collect::<BTreeMap<_, _>>()
        });
        let keys: BTreeSet<&Key> = values.iter().flat_map(BTreeMap::keys).collect();
        let pairs =
            keys.into_iter().map(|key| (key.clone(), [values[0].get(key).cloned(), values[1].get(key).cloned()]));
        pairs.filter(|(key, [a, b])| a != b && !["models", "version"].contains(&key.0[0].as_str())).collect()
    }

    /// The models that it names, as paths to open.
    pub fn model_paths(&self) -> Vec<PathBuf> {
        let home = self.path.as_deref().map(home_of).unwrap_or_default();
        let folder = home.parent().unwrap_or(Path::new(""));
        self.settings.models.iter().map(|model| folder.join(model.replace('\\', "/"))).collect()
    }
}

/// The file that a setup names its models from. One that is made from a folder counts as lying in it.
fn home_of(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("setup.toml") } else { path.to_owned() }
}

/// What people most often get wrong in TOML.
fn syntax_hint(line: &str) -> &'static str {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes, not curly ones"
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        "; this line has a no-break space, as text copied from a web page may; type a plain one"
    } else if line.trim_start().starts_with("```") {
        "; delete the ``` lines that came with the pasted text"
    } else if value.contains('\\') {
        "; write paths with / or in 'single quotes'"
    } else if value.starts_with(|c: char| c.is_ascii_digit()) && value.contains(',') {
        "; write decimals with a point, as in 0.5"
    } else {
        ""
    }
}
