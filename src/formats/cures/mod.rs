//! The file that a game's smoother reads. Joints go by name, since each engine numbers them in its own way.

#[cfg(test)]
mod vectors;

use std::path::Path;

use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

use crate::character::Character;
use crate::error::Result;
use crate::files::write_whole;
use crate::runtime::{Cures, Lock};

/// The first key of the file, whose value is its version.
pub(crate) const SIGNATURE: &str = "fadescope_cures";

/// The shortest text that gives each number back.
fn numbers(values: &[f32]) -> Value {
    values.iter().map(|value| number(*value)).collect()
}

fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().unwrap_or(0.0).into()
}

pub(crate) fn write(character: &Character, path: &Path) -> Result<()> {
    let (cures, _) = character.cures();
    write_whole(path, |out| writeln!(out, "{:#}", to_json(character, &cures)))
}

fn to_json(character: &Character, cures: &Cures) -> Value {
    // Places within a joint are in the game's own unit. The character's space, and all lengths in it, stay in metres.
    let units = character.models.game_units_a_metre;
    let lock = |Lock { legs, height, step, release }: &Lock| {
        let character_from_base = legs.character_from_base * Affine3A::from_scale(Vec3::splat(units.recip()));
        let link = |joint: usize| legs.chain.iter().position(|link| link.joint == joint);
        let chain = legs.chain.iter();
        let chain =
            chain.map(|one| json!({ "name": character.node_name(one.joint), "parent": one.parent.and_then(link) }));
        let all = legs.legs.iter().map(|leg| {
            let sole = leg.sole.iter().map(|point| {
                json!({ "joint": link(point.joint), "at": numbers(&(point.at * units).to_array()), "lift": number(point.lift) })
            });
            json!({
                "hip": link(leg.hip), "knee": link(leg.knee), "foot": link(leg.foot),
                "ankle": format!("{:?}", leg.ankle).to_lowercase(),
                "end": numbers(&(leg.end * units).to_array()), "hinge": numbers(&leg.hinge.to_array()),
                "sole": sole.collect::<Value>(),
            })
        });
        json!({
            "height": number(*height), "step": number(*step), "release": number(*release),
            "character_from_base": numbers(&character_from_base.to_cols_array()),
            "chain": chain.collect::<Value>(), "legs": all.collect::<Value>(),
        })
    };
    json!({ SIGNATURE: 1, "duration": number(cures.duration), "lock": cures.lock.as_ref().map(lock) })
}
