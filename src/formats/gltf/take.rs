//! The model with a take as its one clip.

use std::ops::Range;

use glam::Quat;
use serde_json::json;

use super::channels::{Keying, animation};
use crate::character::motion::clip_of;
use crate::error::{Error, Result};
use crate::formats::Exportable;

use super::character::file_of;
use crate::posing::Poser;
use crate::rig::{Interpolation, Property};

/// Frames times nodes. All the poses are in memory at once.
const MOST_KEYS: usize = 4_000_000;

/// Two nodes go above the model's own: one travels and turns, and one stands the model on the floor in metres.
pub(in crate::formats) fn bake(Exportable { origin, trace, .. }: Exportable, ticks: Range<usize>) -> Result<Vec<u8>> {
    let character = origin.character().filter(|_| origin.game().is_none_or(|game| game.plan.is_some()));
    let character =
        character.ok_or_else(|| Error::new("a baked take needs the character's model; open it with the run"))?;
    let (body, nodes) = (&character.body, &character.body.rig.skeleton.nodes);
    let most = MOST_KEYS / nodes.len().max(1);
    if !(1..=most).contains(&ticks.len()) {
        let seconds = most as f64 * trace.clock.mean_step();
        return Err(Error::new(format!("this model can be baked for one tick to {seconds:.0} s; choose such a range")));
    }
    let time = |tick: usize| trace.clock.between(ticks.start, tick);
    let mut keyed: Vec<usize> = ticks.clone().collect();
    keyed.dedup_by_key(|tick| time(*tick) as f32);
    let mut poser = Poser::new(character, trace);
    let pose = |tick: &usize| {
        let mut pose = poser.blank();
        poser.output(*tick, &mut pose);
        pose
    };
    let times: Vec<f64> = keyed.iter().map(|tick| time(*tick)).collect();
    let clip = clip_of(body, &times, &keyed.iter().map(pose).collect::<Vec<_>>(), None);

    let mut file = file_of(&character.models, false)?;
    // Only its joints place a skinned mesh, and glTF wants it at the top.
    let is_skinned = |node: &usize| {
        file.json["nodes"][node].get("skin").is_some() && file.json["nodes"][node].get("children").is_none()
    };
    let (mut top, children): (Vec<_>, Vec<_>) =
        nodes.iter().filter(|node| node.parent.is_none()).map(|node| node.file_index).partition(is_skinned);
    // A game's meshes are on nodes that its skeleton lacks.
    top.extend(
        (nodes.len()..file.json["nodes"].as_array().map_or(0, Vec::len)).filter(|_| character.models.is_from_a_game()),
    );
    let (scale, turn, offset) = character.placement.character_from_model.to_scale_rotation_translation();
    let placed = json!({ "name": "placement", "children": children, "scale": scale.to_array(), "rotation": turn.normalize().to_array(), "translation": offset.to_array() });
    let placed = file.add("nodes", placed);
    let root = file.add("nodes", json!({ "name": "root_motion", "children": [placed] }));
    top.push(root);
    (file.json["scenes"], file.json["scene"]) = (json!([{ "nodes": top }]), 0.into());

    let fired = trace.events_in(ticks.clone()).filter(|(_, event)| event.fired);
    let take = animation("Take", fired.map(|(tick, event)| (time(*tick), trace.legend.event_name(event))));
    let mut keying = Keying::new(&mut file, take, &times.iter().map(|time| *time as f32).collect::<Vec<_>>());
    keying.set_all(&body.rig.skeleton, &clip.channels);
    let (mut turns, mut places, mut last) = (Vec::new(), Vec::new(), Quat::IDENTITY);
    for (turn, place) in keyed.iter().map(|tick| trace.frame(*tick).turn_and_position()) {
        last = if last.dot(turn) < 0.0 { -turn } else { turn };
        turns.extend(last.to_array());
        places.extend(place.to_array());
    }
    keying.set(root, Property::Translation, Interpolation::Linear, &places);
    keying.set(root, Property::Rotation, Interpolation::Linear, &turns);
    file.json["animations"] = json!([keying.animation]);
    file.into_glb()
}
