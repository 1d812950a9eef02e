//! Telling the feet from whatever else comes near the floor: a shin, a belly, a tail or a staff.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3Swizzles};

use super::Body;
use crate::text::words;

const MAX_FEET: usize = 8;
/// A joint above this share of the height is a knee or a hip, not an ankle.
const ANKLE_HEIGHT: f32 = 0.18;
/// Parts that touch the floor further apart than this share of the height are legs, not the toes of one foot.
const FOOT_LENGTH: f32 = 0.3;
const ANKLE_WORDS: [&str; 6] = ["foot", "paw", "hoof", "ankle", "hand", "足"];
const OTHER_FOOT_WORDS: [&str; 3] = ["toe", "ball", "脚"];
/// What may hang as low as a foot, in pairs too, and bears no weight.
#[rustfmt::skip]
const APPENDAGE_WORDS: [&str; 20] = [
    "wing", "feather", "fin", "tail", "antenna", "ear", "hair", "ponytail", "twintail", "cape", "cloak", "skirt", "ribbon",
    "weapon", "sword", "翼", "羽", "尻尾", "髪", "スカート",
];
const LEG_WORDS: [&str; 7] = ["leg", "thigh", "foot", "paw", "hoof", "ankle", "toe"];

/// A node whose surface comes near the floor.
struct LowNode {
    /// Its lowest vertex, in the stance.
    touch: Vec3,
    /// The nearest such nodes below it.
    below: Vec<usize>,
    /// Whether it, or anything below it, is named as part of a foot.
    has_foot_name: bool,
}

/// For each node, whether it is in a wing, a tail or the like, by its name or that of a node above it.
fn appendages(body: &Body) -> Vec<bool> {
    let mut is_in: Vec<bool> = Vec::new();
    for (index, node) in body.rig.skeleton.nodes.iter().enumerate() {
        let words = words(&node.name);
        // Japanese has no spaces, and `swing` is no wing.
        let is = |word: &str, known: &str| {
            word.trim_end_matches('s') == known || (!known.is_ascii() && word.contains(known))
        };
        let is_named = |list: &[&str]| words.iter().any(|word| list.iter().any(|known| is(word, known)));
        let is_within = is_named(&APPENDAGE_WORDS) || node.parent.is_some_and(|parent| is_in[parent]);
        is_in.push(is_within && !is_named(&LEG_WORDS) && !body.carries_body(index));
    }
    is_in
}

/// `band` is how near to the floor a surface must come.
pub(super) fn feet(body: &Body, band: f32) -> Vec<usize> {
    let skeleton = &body.rig.skeleton;
    let mut low: BTreeMap<usize, LowNode> = BTreeMap::new();
    let is_appendage = appendages(body);
    let may_be_foot = |node: usize| !body.carries_body(node) && !is_appendage[node];
    // A robe that hangs from the hips reaches the floor too.
    for &(touch, node) in body.surface.iter().filter(|(at, node)| at.y <= body.floor + band && may_be_foot(*node)) {
        let entry = low.entry(node).or_insert(LowNode { touch, below: Vec::new(), has_foot_name: false });
        entry.touch = if touch.y < entry.touch.y { touch } else { entry.touch };
    }
    let is_named =
        |node: usize, words: &[&str]| words.iter().any(|word| skeleton.nodes[node].name.to_lowercase().contains(word));
    let (mut low_above, mut depths, mut open) = (Vec::new(), Vec::new(), Vec::new());
    for (index, node) in skeleton.nodes.iter().enumerate() {
        let above =
            node.parent.and_then(|parent| if low.contains_key(&parent) { Some(parent) } else { low_above[parent] });
        low_above.push(above);
        depths.push(node.parent.map_or(0, |parent| depths[parent] + 1));
        if low.contains_key(&index) {
            above.and_then(|above| low.get_mut(&above)).map_or(&mut open, |above| &mut above.below).push(index);
        }
    }
    for index in (0..skeleton.nodes.len()).rev() {
        let is_foot = low.get(&index).is_some_and(|entry| entry.has_foot_name)
            || is_named(index, &ANKLE_WORDS)
            || is_named(index, &OTHER_FOOT_WORDS);
        for node in [Some(index), low_above[index]].into_iter().flatten() {
            low.entry(node).and_modify(|entry| entry.has_foot_name |= is_foot);
        }
    }

    let mut feet = Vec::new();
    while let Some(node) = open.pop() {
        let below = &low[&node].below;
        let apart = |other: &usize| low[other].touch.xz().distance(low[&below[0]].touch.xz());
        let ankle = below.iter().find(|&&child| is_named(child, &ANKLE_WORDS));
        let is_high = body.stance[node].translation.y > body.floor + ANKLE_HEIGHT * body.height;
        match (&below[..], ankle) {
            _ if is_named(node, &ANKLE_WORDS) => feet.push(node),
            _ if below.iter().any(|other| apart(other) > FOOT_LENGTH * body.height) => open.extend(below),
            (_, Some(&ankle)) => open.push(ankle),
            (&[only], None) if is_high => open.push(only),
            _ => feet.push(node),
        }
    }
    // Names only settle which of the limbs are feet. Without them, legs come in pairs, and a belly or a tail does not.
    let named: Vec<usize> = feet.iter().copied().filter(|foot| low[foot].has_foot_name).collect();
    let mut at_depth: BTreeMap<usize, usize> = BTreeMap::new();
    feet.iter().for_each(|&foot| *at_depth.entry(depths[foot]).or_default() += 1);
    let paired: Vec<usize> = feet.iter().copied().filter(|&foot| at_depth[&depths[foot]] > 1).collect();
    let mut feet = [named, paired, feet].into_iter().find(|feet| feet.len() >= 2).unwrap_or_default();
    feet.sort_unstable();
    if feet.len() <= MAX_FEET { feet } else { Vec::new() }
}
