//! From each reference to a clip: its file, its name among the character's, and how Unity plays it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::character;
use super::project::{Project, meta_of};
use crate::error::Result;
use crate::files::{absolute, extension, file_name};
use crate::import::unity::{ClipFlags, Meta, Reference, Split};
use crate::import::{self, Model, for_only_clip, printable};
use crate::rig::Event;
use crate::text;

/// A `.meta` counts frames, at a rate that only its model knows. This is Mixamo's, and the usual one.
const ASSUMED_FRAME_RATE: f64 = 30.0;
const META_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct ClipInfo {
    /// Its name among the character's clips. For a missing one, what Unity calls it, or empty.
    pub name: String,
    pub flags: ClipFlags,
    pub is_humanoid: bool,
    /// The params that its curves drive.
    pub curves: Vec<String>,
    pub missing: Option<Missing>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Missing {
    pub reason: String,
    pub duration: Option<f64>,
    /// With times from 0 to 1.
    pub events: Vec<Event>,
}

#[derive(Default)]
pub(super) struct Library {
    /// The character first, if there is one.
    pub models: Vec<Model>,
    pub why_this_character: &'static str,
    pub clips: HashMap<Reference, ClipInfo>,
    /// The names of all the models' clips, played or not.
    pub names: Vec<String>,
}

impl Library {
    /// `given` are the user's own models, of which one is then the character.
    pub fn gather(references: &[&Reference], controller: &Path, project: &Project, given: &[PathBuf]) -> Result<Self> {
        let mut files: Vec<&Path> = references.iter().filter_map(|reference| project.file(&reference.guid)).collect();
        let mut seen = std::collections::HashSet::new();
        files.retain(|file| seen.insert(*file));
        let (mut sources, mut refusals) = (Vec::new(), HashMap::new());
        for file in files {
            match read(file) {
                Ok(model) => sources.push(model),
                Err(reason) => _ = refusals.insert(file.to_owned(), (reason, None)),
            }
        }
        let mut library = Self { why_this_character: "it was given", ..Self::default() };
        for path in import::folders::expand(given)? {
            library.models.push(import::read(&absolute(&path))?);
        }
        let playable: Vec<Model> = sources
            .iter()
            .filter(|source| source.anim.as_ref().is_none_or(|anim| anim.obstacle.is_none()))
            .cloned()
            .collect();
        if let Some((model, why)) = given.is_empty().then(|| character::find(controller, project, &playable)).flatten()
        {
            (library.models, library.why_this_character) = (vec![model], why);
        }
        for source in sources {
            if library.models.iter().any(|model| model.files.path == source.files.path) {
                continue;
            }
            match library.refusal_of(&source) {
                Some(reason) => _ = refusals.insert(source.files.path.clone(), (reason, Some(source))),
                None => library.models.push(source),
            }
        }
        let names = import::combined_names(&library.models);
        for &reference in references {
            let file = project.file(&reference.guid);
            let place = library.models.iter().position(|model| Some(&*model.files.path) == file);
            let found = match (place, file.and_then(|file| refusals.get_key_value(file))) {
                (Some(place), _) => in_model(&library.models[place], reference.id, &names[place]),
                (_, Some((file, (reason, model)))) => refused(file, model.as_ref(), reference.id, reason),
                _ if reference.guid.is_empty() => nameless("it is stored inside the controller"),
                _ => nameless("no .meta in the project has its GUID"),
            };
            library.clips.insert(reference.clone(), found);
        }
        library.names = names.into_iter().flatten().flatten().collect();
        Ok(library)
    }

    pub fn character(&self) -> Option<&Model> {
        self.models.get(import::character_among(&self.models))
    }

    fn refusal_of(&self, source: &Model) -> Option<String> {
        let misfit = || match self.character() {
            Some(character) => {
                import::check_fit(source, character).err().map(|_| "it is for another skeleton than the character's")
            }
            None => Some("no model was found to play it on"),
        };
        source.anim.as_ref().and_then(|anim| anim.obstacle).or_else(misfit).map(str::to_owned)
    }
}

fn read(file: &Path) -> Result<Model, String> {
    match extension(file).as_str() {
        _ if !file.exists() => Err("its .meta is in the project, but the file is not".to_owned()),
        "fbx" | "anim" => import::read(file).map_err(|error| printable_whole(&error.to_string())),
        other => Err(format!("clips are not read from a .{other} file; export it as FBX")),
    }
}

fn printable_whole(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn nameless(reason: &str) -> ClipInfo {
    ClipInfo { missing: Some(Missing { reason: reason.to_owned(), ..Missing::default() }), ..ClipInfo::default() }
}

/// The split of that name, else the only one of the take of that name.
fn split_of<'a>(meta: &'a Meta, name: &str) -> Option<&'a Split> {
    let mut of_take = meta.splits.iter().filter(|split| split.take == name);
    meta.splits.iter().find(|split| split.name == name).or_else(|| of_take.next().filter(|_| of_take.next().is_none()))
}

fn described(meta: Option<&Meta>, split: Option<&Split>) -> ClipInfo {
    let (flags, curves) = split.map(|split| (split.flags, split.curves.clone())).unwrap_or_default();
    ClipInfo { flags, curves, is_humanoid: meta.is_some_and(|meta| meta.is_humanoid), ..ClipInfo::default() }
}

/// The index among a model's clips of the one with Unity's `id`.
fn place_of(model: &Model, id: i64) -> Option<usize> {
    let meta = model.meta.as_ref()?;
    let name = meta.clip_name(id, &model.written_names);
    let written = name.map(|name| split_of(meta, name).map_or(name, |split| &split.name));
    // With no splits, Unity may name a file's only take for the file.
    let mut moving = (0..model.rig.clips.len()).filter(|clip| !model.rig.clips[*clip].channels.is_empty());
    let only = moving.next().filter(|_| meta.splits.is_empty() && moving.next().is_none());
    only.or_else(|| model.written_names.iter().position(|name| Some(name.as_str()) == written))
}

fn in_model(model: &Model, id: i64, names: &[Option<String>]) -> ClipInfo {
    if let Some((anim, Some(Some(name)))) = model.anim.as_ref().map(|anim| (anim, names.first())) {
        return ClipInfo { name: name.clone(), flags: anim.flags, ..ClipInfo::default() };
    }
    match place_of(model, id).and_then(|place| Some((&model.written_names[place], names[place].clone()?))) {
        Some((written, name)) => {
            let split = model.meta.as_ref().and_then(|meta| split_of(meta, written));
            ClipInfo { name, ..described(model.meta.as_ref(), split) }
        }
        None => nameless(&format!("{} has no clip with its ID", printable(&file_name(&model.files.path)))),
    }
}

/// What is known of a clip whose file cannot be played.
fn refused(file: &Path, model: Option<&Model>, id: i64, reason: &str) -> ClipInfo {
    let reason = reason.to_owned();
    if let Some(anim) = model.and_then(|model| model.anim.as_ref()) {
        let event = |event: &Event| Event { time: event.time / anim.duration.max(1e-6), ..event.clone() };
        let missing =
            Missing { reason, duration: Some(anim.duration), events: anim.events.iter().map(event).collect() };
        return ClipInfo { name: anim.name.clone(), flags: anim.flags, missing: Some(missing), ..ClipInfo::default() };
    }
    let meta = text::read_bytes(&meta_of(file), META_BYTES).and_then(|bytes| Meta::parse(&bytes)).ok();
    let split = meta.as_ref().and_then(|meta| split_of(meta, meta.clip_name(id, &[])?));
    let clip = model.and_then(|model| model.rig.clips.get(place_of(model, id)?));
    let by_frames = split.map(|split| (split.frames[1] - split.frames[0]) / ASSUMED_FRAME_RATE);
    let name =
        split.map(|split| printable(&split.name)).filter(|name| !["", "mixamo.com", "Take 001"].contains(&name.trim()));
    let (duration, events) =
        (clip.map(|clip| clip.end - clip.start).or(by_frames), split.map(|split| split.events.clone()));
    ClipInfo {
        name: name.unwrap_or_else(|| for_only_clip(file)),
        missing: Some(Missing { reason, duration, events: events.unwrap_or_default() }),
        ..described(meta.as_ref(), split)
    }
}
