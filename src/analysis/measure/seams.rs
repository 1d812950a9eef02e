//! Looping clips whose last pose is not their first.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use super::joints::{furthest_skin, jump_of};
use super::pops::MOST;
use super::{Candidate, Evidence};
use crate::analysis::Kind;
use crate::character::Character;
use crate::posing::Poser;

use crate::trace::{Layer, Leaf, Overlay, Trace};

/// A seam counts where its clip has at least this weight.
const SHOWN_WEIGHT: f64 = 0.5;

struct Seam {
    node: usize,
    distance: f64,
    /// From the last pose to the first, in the character's own space.
    place: [Vec3; 2],
}

/// With an `overlay`, only on the nodes that it moves.
fn measure(character: &Character, leaf: &Leaf, overlay: Option<&Overlay>) -> Seam {
    let (body, motion) = (&character.body, &leaf.measured(character).motion);
    let [mut last, mut first] = [body.rest_pose(), body.rest_pose()];
    motion.sample(body, 1.0, &mut last);
    motion.sample(body, 0.0, &mut first);
    let unmoved =
        overlay.iter().flat_map(|overlay| overlay.nodes.iter().enumerate()).filter(|(_, is_moved)| !**is_moved);
    unmoved.for_each(|(node, _)| last.set_local(node, first.local(node)));
    let (node, distance, place) = furthest_skin(character, [&last, &first]);
    Seam { node, distance, place }
}

/// How far a clip's last pose is from its first, in metres, if the character has that clip.
pub(super) fn gap(character: &Character, leaf: &Leaf) -> Option<f64> {
    leaf.entry.measured.map(|_| measure(character, leaf, None).distance)
}

/// The clip that a layer mostly shows, with its slot and its place among that slot's leaves.
fn shown(layer: Layer<'_>) -> Option<(usize, usize, Leaf<'_>)> {
    let slot = layer.slots().find(|slot| slot.weight >= SHOWN_WEIGHT)?;
    let (place, leaf) = slot
        .leaves()
        .enumerate()
        .find(|(_, leaf)| layer.weight() * slot.weight * f64::from(leaf.share) >= SHOWN_WEIGHT)?;
    Some((slot.index, place, leaf))
}

/// A clip that wraps on this tick, unless it showed the same seam a lap ago.
fn wraps(trace: &Trace, layer: usize, tick: usize) -> Option<Leaf<'_>> {
    let (slot, place, leaf) = shown(trace.frame(tick).layer(layer))?;
    let earlier = trace.frame_before(tick).layer(layer).slot(slot).leaves().nth(place)?;
    if earlier.clip != leaf.clip || !leaf.entry.looping || leaf.laps() as u64 <= earlier.laps() as u64 {
        return None;
    }
    let lap_ago = tick
        .checked_sub((1.0 / (leaf.laps() - earlier.laps())).ceil() as usize)
        .and_then(|tick| shown(trace.frame(tick).layer(layer)));
    let seen = leaf.laps() >= 2.0
        && lap_ago.is_some_and(|(old_slot, _, old_leaf)| (old_slot, old_leaf.clip) == (slot, leaf.clip));
    (!seen).then_some(leaf)
}

/// Whether the drawn skin keeps most of the jump that the clips make on a tick.
fn is_drawn(character: &Character, trace: &Trace, tick: usize) -> bool {
    let [drawn, in_clips] = [Poser::output, Poser::rebuilt].map(|pose| jump_of(character, trace, tick, pose));
    drawn >= f64::from(MOST) * in_clips
}

pub(super) fn find(character: &Character, trace: &Trace, limit: f64, ticks: Range<usize>) -> Vec<Candidate> {
    let mut seams = HashMap::new();
    let candidate = |(layer, tick): (usize, usize)| {
        let (leaf, overlay) = (wraps(trace, layer, tick)?, trace.legend.layers[layer].overlay.as_deref());
        let seam = seams.entry((layer, leaf.clip)).or_insert_with(|| measure(character, &leaf, overlay));

        (seam.distance > limit && is_drawn(character, trace, tick)).then(|| Candidate {
            joint: Some(character.node_name(seam.node).to_owned()),
            place: Some(seam.place.map(|point| trace.frame(tick).world_from_character().transform_point3(point))),
            ..Candidate::new(Kind::LoopSeam, tick, seam.distance, Evidence::Seam(leaf.clip))
        })
    };
    let layers =
        (0..trace.legend.layers.len()).filter(|layer| *layer == 0 || trace.legend.layers[*layer].overlay.is_some());
    layers.flat_map(|layer| ticks.clone().map(move |tick| (layer, tick))).filter_map(candidate).collect()
}
