//! Clips from other files, played on one character.

mod fit;
mod human;
mod matching;
mod transfer;

use std::collections::HashSet;

use fit::Fit;
pub(crate) use human::BoneMap;
use human::Human;
use matching::Matches;
pub(crate) use matching::loosely;

use super::humanoid::BoneNames;
use super::limits::{self, Budget};
use super::oddities::{Oddities, Oddity};
use super::unity::{Anim, Avatar};
use super::{Model, names};
use crate::error::{Error, Result};
use crate::rig::{Clip, Rig};

/// The first model with a mesh, else the first with a skeleton.
pub(crate) fn character_among(models: &[Model]) -> usize {
    let with_skeleton = || models.iter().position(|model| model.anim.is_none());
    models.iter().position(|model| !model.rig.meshes.is_empty()).or_else(with_skeleton).unwrap_or(0)
}

/// The character with every model's clips, those of its file first.
pub(crate) struct Combined {
    pub rig: Rig,
    pub warnings: Vec<String>,
    /// For the files that were retargeted as humanoids.
    pub maps: Vec<BoneMap>,
}

pub(crate) fn combine(models: &[Model], told: &BoneNames) -> Result<Combined> {
    let chosen = character_among(models);
    let character = models.get(chosen).ok_or_else(|| Error::new("there is no model to open"))?;
    if character.anim.is_some() {
        return Err(Error::new("a .anim has no skeleton; open it with its character").in_file(&character.files.path));
    }
    let mut rig = character.rig.clone();
    let (mut all, mut warnings, mut maps) = (character.oddities.clone(), Vec::new(), Vec::<BoneMap>::new());
    let warn = |model: &Model, text: &str| format!("{}: {text}", model.files.path.display());
    if rig.meshes.is_empty() {
        warnings.push(warn(character, "there is no mesh, so the skeleton is drawn; open the character's file with it"));
    }

    for (_, source) in models.iter().enumerate().filter(|&(index, _)| index != chosen) {
        all.include(&source.oddities);
        if source.rig.clips.is_empty() && source.anim.is_none() {
            warnings.push(warn(source, "there are no clips, so this file adds nothing; export it with animation on"));
            continue;
        }
        let mut oddities = Oddities::of(&source.files.path);
        let in_source = |error: Error| error.in_file(&source.files.path);
        limits::check_clip_count(rig.clips.len() + source.rig.clips.len(), rig.skeleton.nodes.len())
            .map_err(in_source)?;
        let method = Method::choose(source, character, told, &mut oddities).map_err(in_source)?;
        let moved = method.clips(source, character, &mut oddities).map_err(in_source)?;
        if let Method::Human(human) = &method {
            let map = human.map(source);
            match maps.iter_mut().find(|known| known.bones == map.bones && (known.scale / map.scale - 1.0).abs() < 1e-3)
            {
                Some(known) => known.files.extend(map.files),
                None => maps.push(map),
            }
        }
        append(&mut rig.clips, moved, &names::file_stem(&source.files.path), &mut oddities);
        all.include(&oddities);
    }
    if rig.clips.is_empty() {
        warnings.push(warn(character, "there are no clips; export with animation on, or open clip files with it"));
    }
    warnings.dedup();
    warnings.extend(all.warnings());
    Ok(Combined { rig, warnings, maps })
}

/// Says why, if the source's clips cannot be played on the character.
pub(crate) fn check_fit(source: &Model, character: &Model) -> Result<()> {
    Method::choose(source, character, &BoneNames::new(), &mut Oddities::default()).map(drop)
}

/// For each model, what [`combine`] calls each of its clips. `None` for one that it leaves out.
pub(crate) fn combined_names(models: &[Model]) -> Vec<Vec<Option<String>>> {
    let chosen = character_among(models);
    let (mut all, mut places) = (Vec::new(), vec![Vec::new(); models.len()]);
    let others = (0..models.len()).filter(|index| *index != chosen);
    for index in (chosen..models.len()).take(1).chain(others) {
        let (model, mut brought) = (&models[index], Vec::new());
        let clips = model.rig.clips.iter().map(|clip| (&clip.name, index == chosen || is_brought(model, clip)));
        for (name, is_kept) in clips.chain(model.anim.iter().map(|anim| (&anim.name, true))) {
            places[index].push(is_kept.then_some(all.len() + brought.len()));
            brought.extend(is_kept.then(|| Clip { name: name.clone(), ..Clip::default() }));
        }
        append(&mut all, brought, &names::file_stem(&model.files.path), &mut Oddities::default());
    }
    places
        .into_iter()
        .map(|of_model| of_model.into_iter().map(|place| Some(all[place?].name.clone())).collect())
        .collect()
}

/// Mixamo writes an empty take in every FBX file.
fn is_brought(source: &Model, clip: &Clip) -> bool {
    source.written_names.is_empty() || !clip.channels.is_empty()
}

enum Method<'a> {
    Curves(&'a Anim, Option<Box<Avatar<'a>>>),
    /// The keys are copied to the joints of the same names.
    Named(Fit),
    Human(Box<Human<'a>>),
}

impl<'a> Method<'a> {
    fn choose(source: &'a Model, character: &'a Model, told: &BoneNames, oddities: &mut Oddities) -> Result<Self> {
        if let Some(anim) = &source.anim {
            return anim.fit(character, told).map(|avatar| Self::Curves(anim, avatar.map(Box::new)));
        }
        let mut matches = Matches::by_name(&source.rig, &character.rig);
        if let Some(human) = Human::between(source, character, &matches, told) {
            human.note_doubts(source, character, oddities);
            return Ok(Self::Human(Box::new(human)));
        }
        matches.review(&source.rig, &character.rig, &character.files.path, oddities)?;
        matches.release_differing_armatures(source, &character.rig);
        Ok(Self::Named(Fit::measure(&source.rig.skeleton, &character.rig.skeleton, &matches, oddities)))
    }

    fn clips(&self, source: &Model, character: &Model, oddities: &mut Oddities) -> Result<Vec<Clip>> {
        let resource_bytes: usize = source.files.resources.values().map(|bytes| bytes.len()).sum();
        let mut budget = Budget::new(source.files.main.len() + resource_bytes);
        let (from, to) = (&source.rig.skeleton, &character.rig.skeleton);
        let brought = source.rig.clips.iter().filter(|clip| is_brought(source, clip));
        let within = |clip: &Clip, error: Error| error.at(format_args!("clip `{}`", clip.name));
        match self {
            Self::Curves(anim, avatar) => Ok(vec![anim.on(character, avatar.as_deref(), &mut budget, oddities)?]),
            Self::Named(fit) => brought
                .map(|clip| {
                    transfer::clip(clip, from, to, fit, &mut budget, oddities).map_err(|error| within(clip, error))
                })
                .collect(),
            Self::Human(human) => brought
                .inspect(|clip| oddities.note(Oddity::Humanoid, &clip.name))
                .map(|clip| human.clip(clip, &mut budget).map_err(|error| within(clip, error)))
                .collect(),
        }
    }
}

/// A name that is taken gets the file's, which is what tells one `Take 001` from another.
fn append(clips: &mut Vec<Clip>, mut moved: Vec<Clip>, file_stem: &str, oddities: &mut Oddities) {
    let taken: HashSet<&str> = clips.iter().map(|clip| clip.name.as_str()).collect();
    let mut renamed = Vec::new();
    for (index, clip) in moved.iter_mut().enumerate().filter(|(_, clip)| taken.contains(clip.name.as_str())) {
        renamed.push(clips.len() + index);
        if clip.name != file_stem {
            clip.name = format!("{} ({file_stem})", clip.name);
        }
    }
    clips.append(&mut moved);
    renamed.extend(names::number_repeats(&mut clips.iter_mut().map(|clip| &mut clip.name).collect::<Vec<_>>()));
    for index in renamed {
        oddities.note(Oddity::ClipNameTaken, &clips[index].name);
    }
}
