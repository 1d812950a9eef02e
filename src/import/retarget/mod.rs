//! Clips from other files, played on one character.

mod fit;
mod matching;
mod transfer;

use std::collections::HashSet;

use fit::Fit;
use matching::Matches;
pub(crate) use matching::loosely;

use super::limits::Budget;
use super::oddities::{Oddities, Oddity};
use super::{Model, clips, names};
use crate::error::{Error, Result};
use crate::rig::{Clip, Rig};

/// The first model with a mesh, else the first.
pub(crate) fn character_among(models: &[Model]) -> usize {
    models.iter().position(|model| !model.rig.meshes.is_empty()).unwrap_or(0)
}

/// The character with every model's clips, its own first, and all warnings.
pub(crate) fn combine(models: &[Model]) -> Result<(Rig, Vec<String>)> {
    let chosen = character_among(models);
    let character = models.get(chosen).ok_or_else(|| Error::new("there is no model to open"))?;
    let mut rig = character.rig.clone();
    let (mut all, mut warnings) = (character.oddities.clone(), Vec::new());
    let warn = |model: &Model, text: &str| format!("{}: {text}", model.files.path.display());
    if rig.meshes.is_empty() {
        warnings.push(warn(character, "there is no mesh, so the skeleton is drawn; open the character's file with it"));
    }

    for (_, source) in models.iter().enumerate().filter(|&(index, _)| index != chosen) {
        all.include(&source.oddities);
        if source.rig.clips.is_empty() {
            warnings.push(warn(source, "there are no clips, so this file adds nothing; export it with animation on"));
            continue;
        }
        let mut oddities = Oddities::of(&source.files.path);
        let in_source = |error: Error| error.in_file(&source.files.path);
        clips::check_count(rig.clips.len() + source.rig.clips.len(), rig.skeleton.nodes.len()).map_err(in_source)?;
        let moved = retarget(source, character, &mut oddities).map_err(in_source)?;
        append(&mut rig.clips, moved, &names::file_stem(&source.files.path), &mut oddities);
        all.include(&oddities);
    }
    if rig.clips.is_empty() {
        warnings.push(warn(character, "there are no clips; export with animation on, or open clip files with it"));
    }
    warnings.dedup();
    warnings.extend(all.warnings());
    Ok((rig, warnings))
}

fn retarget(source: &Model, character: &Model, oddities: &mut Oddities) -> Result<Vec<Clip>> {
    let mut matches = Matches::by_name(&source.rig, &character.rig);
    matches.review(&source.rig, &character.rig, &character.files.path, oddities)?;
    matches.release_differing_armatures(&source.rig, &character.rig);
    let fit = Fit::measure(&source.rig.skeleton, &character.rig.skeleton, &matches, oddities);

    let resource_bytes: usize = source.files.resources.values().map(|bytes| bytes.len()).sum();
    let mut budget = Budget::new(source.files.main.len() + resource_bytes);
    let transfer = |clip: &Clip| {
        transfer::clip(clip, &source.rig.skeleton, &character.rig.skeleton, &fit, &mut budget, oddities)
            .map_err(|error| error.at(format_args!("clip `{}`", clip.name)))
    };
    source.rig.clips.iter().map(transfer).collect()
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
