//! From each reference to a clip: its file, its name among the character's, and how Unity plays it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::animators::each_once;
use super::character::Search;
use super::project::{META_BYTES, meta_of};
use crate::error::Result;
use crate::files::{absolute, extension, file_name};
use crate::import::unity::{ClipFlags, Meta, Reference, Split};
use crate::import::{self, Model, for_only_clip, printable};
use crate::rig::Event;
use crate::text;

#[derive(Clone, Debug, Default)]
pub(super) struct ClipInfo {
    /// Its name among the character's clips. For a missing one, what Unity calls it, or empty.
    pub name: String,
    pub flags: ClipFlags,
    pub is_humanoid: bool,
    /// The params that its curves drive.
    pub curves: Vec<String>,
    /// Its length, where its `.meta` or its file tells.
    pub frames: Option<f64>,
    pub seconds: Option<f64>,
    pub missing: Option<Missing>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Missing {
    pub reason: String,

    /// With times from 0 to 1.
    pub events: Vec<Event>,
}

#[derive(Default)]
pub(super) struct Library {
    /// The character first, if there is one.
    pub models: Vec<Model>,
    pub why_this_character: String,
    pub clips: HashMap<Reference, ClipInfo>,
    /// The names of all the models' clips, played or not.
    pub names: Vec<String>,
    /// The files that cannot be played.
    refusals: BTreeMap<PathBuf, Refusal>,
}

struct Refusal {
    reason: String,
    /// The file, if it could be read.
    model: Option<Model>,
}

impl Library {
    /// `given` are the user's own models, of which one is then the character.
    pub fn gather(references: &[&Reference], search: &Search, given: &[PathBuf]) -> Result<Self> {
        let file_of = |reference: &Reference| search.project.file(&reference.guid);
        let files = references.iter().filter_map(|reference| file_of(reference)).map(Path::to_owned);
        let mut library = Self::read(each_once(files), &["fbx", "anim"], search, given)?;
        let names = import::combined_names(&library.models);
        for &reference in references {
            let file = file_of(reference);
            let place = library.models.iter().position(|model| Some(&*model.files.path) == file);
            let found = match (place, file.and_then(|file| library.refusals.get_key_value(file))) {
                (Some(place), _) => {
                    let model = &library.models[place];
                    let clip = if model.anim.is_some() { Some(0) } else { place_of(model, reference.id) };
                    let lacks_it =
                        || nameless(&format!("{} has no clip with its ID", printable(&file_name(&model.files.path))));
                    clip.and_then(|clip| in_model(model, clip, &names[place])).unwrap_or_else(lacks_it)
                }
                (_, Some((file, Refusal { reason, model }))) => refused(file, model.as_ref(), reference.id, reason),
                _ if reference.guid.is_empty() => nameless("it is stored inside the controller"),
                _ if let Some(file) = file => nameless(&format!("{} has no clips", printable(&file_name(file)))),
                _ => nameless("no .meta in the project has its GUID"),
            };
            library.clips.insert(reference.clone(), found);
        }
        library.names = names.into_iter().flatten().flatten().collect();
        Ok(library)
    }

    /// Every clip of some files. No controller refers to them, so they are numbered in order.
    pub fn of_files(files: &[PathBuf], search: &Search, given: &[PathBuf]) -> Result<Self> {
        let kinds = [&import::folders::EXTENSIONS[..], &["anim"]].concat();
        let mut library = Self::read(files.to_vec(), &kinds, search, given)?;
        let names = import::combined_names(&library.models);
        let with_settings =
            library.models.iter().zip(&names).filter(|(model, _)| model.anim.is_some() || model.meta.is_some());
        let clips =
            with_settings.flat_map(|(model, names)| (0..names.len()).filter_map(|clip| in_model(model, clip, names)));
        library.clips = (0..).map(|id| Reference { id, guid: String::new() }).zip(clips).collect();
        library.names = names.into_iter().flatten().flatten().collect();
        Ok(library)
    }

    /// `kinds` are the extensions that can be read.
    fn read(files: Vec<PathBuf>, kinds: &[&str], search: &Search, given: &[PathBuf]) -> Result<Self> {
        let mut library = Self { why_this_character: "it was given".to_owned(), ..Self::default() };
        let mut sources = Vec::new();
        for (model, file) in files.into_par_iter().map(|file| (read(&file, kinds), file)).collect::<Vec<_>>() {
            match model {
                Ok(model) => sources.push(model),
                Err(reason) => _ = library.refusals.insert(file, Refusal { reason, model: None }),
            }
        }
        for path in import::folders::expand(given)? {
            library.models.push(import::read(&absolute(&path))?);
        }
        // A prop or the character itself may lie among the clips.
        sources.retain(|source| source.anim.is_some() || source.rig.clips.iter().any(|clip| !clip.channels.is_empty()));
        let is_playable = |source: &&Model| source.anim.as_ref().is_none_or(|anim| anim.obstacle.is_none());
        let playable: Vec<Model> = sources.iter().filter(is_playable).cloned().collect();
        if let Some((model, why)) = given.is_empty().then(|| search.find(&playable)).flatten() {
            (library.models, library.why_this_character) = (vec![model], why);
        }
        for source in sources {
            if library.models.iter().any(|model| model.files.path == source.files.path) {
                continue;
            }
            let missing_model = search.what_is_missing().filter(|_| library.models.is_empty());
            match missing_model.or_else(|| library.refusal_of(&source)) {
                Some(reason) => {
                    _ = library.refusals.insert(source.files.path.clone(), Refusal { reason, model: Some(source) })
                }
                None => library.models.push(source),
            }
        }
        Ok(library)
    }

    /// Each file that cannot be played, with why.
    pub fn refusals(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.refusals.iter().map(|(file, refusal)| (file.as_path(), refusal.reason.as_str()))
    }

    pub fn is_humanoid(&self) -> bool {
        self.clips.values().any(|clip| clip.is_humanoid)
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

fn read(file: &Path, kinds: &[&str]) -> Result<Model, String> {
    match extension(file).as_str() {
        _ if !file.exists() => Err("its .meta is in the project, but the file is not".to_owned()),
        kind if kinds.contains(&kind) => import::read(file).map_err(|error| printable_whole(&error.to_string())),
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
    let frames = split.map(|split| split.frames[1] - split.frames[0]);
    ClipInfo { flags, curves, frames, is_humanoid: meta.is_some_and(|meta| meta.is_humanoid), ..ClipInfo::default() }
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

/// `names` are what the character calls the model's clips.
fn in_model(model: &Model, place: usize, names: &[Option<String>]) -> Option<ClipInfo> {
    let name = names.get(place)?.clone()?;
    if let Some(anim) = &model.anim {
        return Some(ClipInfo { name, flags: anim.flags, is_humanoid: anim.is_humanoid(), ..ClipInfo::default() });
    }
    let (meta, clip) = (model.meta.as_ref(), &model.rig.clips[place]);
    let split = meta.and_then(|meta| split_of(meta, &model.written_names[place]));
    Some(ClipInfo { name, seconds: Some(clip.end - clip.start), ..described(meta, split) })
}

/// What is known of a clip whose file cannot be played.
fn refused(file: &Path, model: Option<&Model>, id: i64, reason: &str) -> ClipInfo {
    let reason = reason.to_owned();
    if let Some(anim) = model.and_then(|model| model.anim.as_ref()) {
        let event = |event: &Event| Event { time: event.time / anim.duration.max(1e-6), ..event.clone() };
        let missing = Some(Missing { reason, events: anim.events.iter().map(event).collect() });
        let seconds = Some(anim.duration);
        return ClipInfo { name: anim.name.clone(), flags: anim.flags, seconds, missing, ..ClipInfo::default() };
    }
    let meta = text::read_bytes(&meta_of(file), META_BYTES).and_then(|bytes| Meta::parse(&bytes)).ok();
    let split = meta.as_ref().and_then(|meta| split_of(meta, meta.clip_name(id, &[])?));
    let clip = model.and_then(|model| model.rig.clips.get(place_of(model, id)?));

    let name =
        split.map(|split| printable(&split.name)).filter(|name| !["", "mixamo.com", "Take 001"].contains(&name.trim()));

    ClipInfo {
        name: name.unwrap_or_else(|| for_only_clip(file)),
        seconds: clip.map(|clip| clip.end - clip.start),
        missing: Some(Missing { reason, events: split.map(|split| split.events.clone()).unwrap_or_default() }),
        ..described(meta.as_ref(), split)
    }
}
