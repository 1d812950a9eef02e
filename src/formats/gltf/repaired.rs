//! The model with its repaired clips.

use super::channels::{Keying, animation};
use super::character::{file_of, is_from_gltf, of_rig};
use crate::character::motion::{Motion, clip_of};
use crate::error::Result;
use crate::plan::Plan;
use crate::rig::Property;
use crate::rig::pose::key_times;

/// A clip from the model's file keeps its place, and every channel that the repair leaves alone.
/// A clip that was cut, or came from another file, is added. Also returns the names of the clips written.
/// A game keeps its clips, so its file has only those that were repaired, in its own unit.
pub(crate) fn with_repaired_clips(plan: &Plan) -> Result<(Vec<u8>, Vec<String>)> {
    let (character, body) = (&plan.character, &*plan.character.body);
    let (models, mut names) = (&character.models, Vec::new());
    let mut file = if models.is_from_a_game() {
        of_rig(&body.rig, true, models.game_units_a_metre)
    } else {
        file_of(models, true)?
    };
    let clips_in_file = file.json["animations"].as_array().map_or(0, Vec::len);
    for id in plan.clip_ids() {
        let (clip, name) = (&character.clips[id.index()], plan.clip(id).name());
        let Some((keys, _)) =
            clip.motion.mended.as_ref().filter(|(keys, _)| !keys.channels.is_empty() && plan.clip(id).turn.is_still())
        else {
            continue;
        };
        let times = key_times(&keys.channels);
        let poses = |motion: &Motion| {
            let pose = |time: &f64| {
                let mut pose = body.rest_pose();
                motion.sample_travelling(body, time / motion.length, &mut pose);
                pose
            };
            times.iter().map(pose).collect::<Vec<_>>()
        };
        let is_in_file = id.index() < clips_in_file;
        let is_as_keyed = clip.motion.spans.iter().all(|span| span.variation == Default::default());
        let in_place = is_as_keyed
            && is_in_file
            && plan
                .settings()
                .clips
                .get(name)
                .is_none_or(|settings| settings.range.is_none() && settings.source.is_empty());
        let before = in_place.then(|| poses(&Motion::measure(body, &character.feet, clip.motion.spans.clone())));
        let mut changed = clip_of(body, &times, &poses(&clip.motion), before.as_deref()).channels;
        for channel in changed.iter_mut().filter(|channel| channel.property == Property::Translation) {
            channel.values = channel.values.iter().map(|length| length * models.game_units_a_metre).collect();
        }
        if changed.is_empty() {
            continue;
        }
        let name = if is_in_file && !in_place { format!("{name} (repaired)") } else { name.to_owned() };
        let (start, animation) = match in_place {
            true => (
                if is_from_gltf(&character.models) { clip.start } else { 0.0 },
                file.json["animations"][id.index()].take(),
            ),
            false => {
                (0.0, animation(&name, clip.events.iter().map(|event| (event.time - clip.start, event.name.as_str()))))
            }
        };
        let mut keying =
            Keying::new(&mut file, animation, &times.iter().map(|time| (start + time) as f32).collect::<Vec<_>>());
        keying.set_all(&body.rig.skeleton, &changed);
        let animation = keying.animation;
        match in_place {
            true => file.json["animations"][id.index()] = animation,
            false => _ = file.add("animations", animation),
        }
        names.push(name);
    }
    Ok((file.into_glb()?, names))
}
