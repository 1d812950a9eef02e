//! What Mixamo, Unity, Unreal, Rigify, VRM, 3ds Max and KayKit call a human's bones.

use super::{Part, Parts, is_below};
use crate::rig::Skeleton;
use crate::text::words;

/// By [`Part`], the surest first.
const SPELLINGS: [&[&str]; 8] = [
    &["clavicle", "collar", "shoulder"],
    &["upperarm", "armupper", "uparm", "arm"],
    &["lowerarm", "forearm", "armlower", "lowarm", "elbow"],
    &["hand", "wrist"],
    &["upperleg", "upleg", "thigh", "legupper"],
    &["lowerleg", "calf", "shin", "leglower", "lowleg", "knee", "leg"],
    &["foot", "ankle"],
    &["toebase", "toes", "toe", "ball"],
];
const FINGERS: [&[&str]; 5] = [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little"]];
/// A rigger's handles are named for the bones that they pull.
const HELPERS: [&str; 12] =
    ["ik", "fk", "ctrl", "control", "pole", "target", "twist", "roll", "end", "mch", "tweak", "metacarpal"];
const SIDE_WORDS: [[&str; 2]; 2] = [["left", "l"], ["right", "r"]];

struct Name {
    side: Option<usize>,
    /// Without the side and any number.
    words: Vec<String>,
}

impl Name {
    fn of(name: &str) -> Self {
        let mut words = words(name.rsplit([':', '|']).next().unwrap_or(name));
        let side_of = |word: &String| SIDE_WORDS.iter().position(|side| side.contains(&word.as_str()));
        let side = words.iter().rev().find_map(side_of);
        words.retain(|word| side_of(word).is_none() && !word.starts_with(char::is_numeric));
        if words.iter().any(|word| HELPERS.contains(&word.as_str())) {
            words.clear();
        }
        Self { side, words }
    }

    /// Any prefix will do, such as `DEF` or `Bip01`.
    fn ends_with(&self, spelling: &str) -> bool {
        match &self.words[..] {
            [.., before, last] if spelling.strip_prefix(before.as_str()) == Some(last) => true,
            // `ForeArm` is no `Arm`.
            [.., before, _] if ["upper", "up", "lower", "low", "fore"].contains(&before.as_str()) => false,
            words => words.last().is_some_and(|last| last == spelling),
        }
    }
}

/// Returns the limbs' nodes, and the head's.
pub(super) fn find(skeleton: &Skeleton, joints: &[usize]) -> (Parts, Option<usize>) {
    let names: Vec<Name> = skeleton.nodes.iter().map(|node| Name::of(&node.name)).collect();
    let called = |side: Option<usize>, spellings: &[&str], above: Option<usize>| {
        let is_called = |node: &usize, spelling| names[*node].side == side && names[*node].ends_with(spelling);
        let all: Vec<usize> = spellings
            .iter()
            .flat_map(|spelling| joints.iter().copied().filter(|node| is_called(node, spelling)))
            .collect();
        // Some rigs hang their feet beside their legs.
        let is_in_line = |node: &&usize| above.is_some_and(|above| is_below(skeleton, **node, above));
        all.iter().find(is_in_line).or(all.first()).copied()
    };
    let mut parts = Parts::default();
    for (side, found) in parts.iter_mut().enumerate() {
        for part in Part::ALL.map(|part| part as usize) {
            let above = found[part / 4 * 4..part].iter().rev().find_map(|node| *node);
            found[part] = called(Some(side), SPELLINGS[part], above);
        }
        // The forearm ends at the wrist, where a rig has that and a hand.
        let wrist = called(Some(side), &["wrist"], found[Part::LowerArm as usize]);
        let hand = &mut found[Part::Hand as usize];
        *hand = wrist.filter(|wrist| hand.is_some_and(|hand| is_below(skeleton, hand, *wrist))).or(*hand);
    }
    (parts, called(None, &["head"], None))
}

pub(super) fn is_neck(name: &str) -> bool {
    Name::of(name).ends_with("neck")
}

pub(super) fn fingers(skeleton: &Skeleton, joints: &[usize], hand: Option<usize>) -> [Vec<usize>; 5] {
    let in_hand = joints.iter().filter(|node| hand.is_some_and(|hand| is_below(skeleton, **node, hand)));
    let names: Vec<(usize, Name)> = in_hand.map(|node| (*node, Name::of(&skeleton.nodes[*node].name))).collect();
    FINGERS.map(|spellings| {
        let in_finger =
            names.iter().filter(|(_, name)| name.words.iter().any(|word| spellings.contains(&word.as_str())));
        let mut nodes: Vec<usize> = in_finger.map(|(node, _)| *node).collect();
        nodes.sort_unstable();
        nodes.truncate(3);
        nodes
    })
}

/// A name's words, and those of its twin on the other side, if it has a side.
pub(crate) fn other_side(name: &str) -> [Vec<String>; 2] {
    let swap = |word: &String| {
        let twins =
            (0..2).flat_map(|side| (0..2).map(move |form| (SIDE_WORDS[side][form], SIDE_WORDS[1 - side][form])));
        twins.into_iter().find(|(side, _)| side == word).map_or(word.clone(), |(_, twin)| twin.to_owned())
    };
    let as_named = words(name);
    let other = as_named.iter().map(swap).collect();
    [as_named, other]
}
