//! What Mixamo, Unity, Unreal, Rigify, VRM, MMD, 3ds Max, KayKit and motion capture call a human's bones.

use super::joints::Joints;
use super::parts::{Part, Parts};
use super::placed::is_below;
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
/// What else a limb's first bone is called, in a rig that names joints and has an elbow or a knee below it.
const ABOVE_THE_BEND: [(Part, &[&str]); 2] =
    [(Part::UpperArm, &["shoulder", "shldr"]), (Part::UpperLeg, &["leg", "hip"])];
/// MMD's names, without their side, and a spelling of ours for each.
#[rustfmt::skip]
const JAPANESE: [(&str, &str); 21] = [
    ("肩", "clavicle"), ("腕", "upperarm"), ("ひじ", "elbow"), ("肘", "elbow"), ("手首", "wrist"),
    ("足", "thigh"), ("ひざ", "knee"), ("膝", "knee"), ("足首", "ankle"), ("足先", "toebase"), ("つま先", "toe"), ("爪先", "toe"),
    ("首", "neck"), ("頭", "head"),
    ("親指", "thumb"), ("人指", "index"), ("人差指", "index"), ("人差し指", "index"), ("中指", "middle"), ("薬指", "ring"),
    ("小指", "little"),
];
const JAPANESE_SIDES: [char; 2] = ['左', '右'];
/// MMD ends a name with one of these for a joint that copies another's turn, and has the skin in its place.
const COPY_MARKS: [&str; 2] = ["d", "ex"];
const FINGERS: [&[&str]; 5] = [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little"]];
/// A rigger's handles are named for the bones that they pull.
const HELPERS: [&str; 12] =
    ["ik", "fk", "ctrl", "control", "pole", "target", "twist", "roll", "end", "mch", "tweak", "metacarpal"];
const SIDE_WORDS: [[&str; 2]; 2] = [["left", "l"], ["right", "r"]];

#[derive(PartialEq)]
struct Name {
    side: Option<usize>,
    /// Without the side and any number.
    words: Vec<String>,
}

impl Name {
    fn of(name: &str) -> Self {
        let mut words: Vec<String> =
            words(name.rsplit([':', '|']).next().unwrap_or(name)).iter().flat_map(|word| in_english(word)).collect();
        let side_of = |word: &String| SIDE_WORDS.iter().position(|side| side.contains(&word.as_str()));
        let side = words.iter().rev().find_map(side_of);
        words.retain(|word| side_of(word).is_none() && !word.starts_with(char::is_numeric));
        if words.iter().any(|word| HELPERS.contains(&word.as_str())) {
            words.clear();
        }
        words.pop_if(|last| COPY_MARKS.contains(&last.as_str()));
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

/// `左ひじ` is `left` and `elbow`. Any other word stays as it is.
fn in_english(word: &str) -> Vec<String> {
    let side = JAPANESE_SIDES.iter().position(|side| word.starts_with(*side));
    let bare = word.trim_start_matches(JAPANESE_SIDES);
    let bone = JAPANESE.iter().find(|(japanese, _)| *japanese == bare).map_or(bare, |(_, english)| *english);
    let words = side.map(|side| SIDE_WORDS[side][0]).into_iter().chain([bone]);
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether two names are for the same bone on the same side.
pub(super) fn are_alike(a: &str, b: &str) -> bool {
    let name = Name::of(a);
    name.side.is_some() && !name.words.is_empty() && name == Name::of(b)
}

/// Returns the limbs' nodes, and the head's.
pub(super) fn find(skeleton: &Skeleton, joints: &Joints) -> (Parts, Option<usize>) {
    let names: Vec<Name> = skeleton.nodes.iter().map(|node| Name::of(&node.name)).collect();
    let all_called = |side: Option<usize>, spellings: &[&str]| {
        let is_called = |node: &usize, spelling| names[*node].side == side && names[*node].ends_with(spelling);
        let mut all: Vec<usize> = spellings
            .iter()
            .flat_map(|spelling| joints.ranked.iter().copied().filter(|node| is_called(node, spelling)))
            .collect();
        all.sort_by_key(|node| !joints.moves_skin(*node));
        all
    };
    let called = |side: Option<usize>, spellings: &[&str], above: Option<usize>| {
        let all = all_called(side, spellings);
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
        for (upper, spellings) in ABOVE_THE_BEND {
            let bend = found[upper.next() as usize].filter(|_| found[upper as usize].is_none());
            let Some(bend) = bend else { continue };
            let above = all_called(Some(side), spellings).into_iter().filter(|node| is_below(skeleton, bend, *node));
            found[upper as usize] = above.max();
        }
        if found[Part::Shoulder as usize] == found[Part::UpperArm as usize] {
            found[Part::Shoulder as usize] = None;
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
        if let Some(side) = JAPANESE_SIDES.iter().position(|side| word.starts_with(*side)) {
            return word.replacen(JAPANESE_SIDES[side], &JAPANESE_SIDES[1 - side].to_string(), 1);
        }
        let twins =
            (0..2).flat_map(|side| (0..2).map(move |form| (SIDE_WORDS[side][form], SIDE_WORDS[1 - side][form])));
        twins.into_iter().find(|(side, _)| side == word).map_or(word.clone(), |(_, twin)| twin.to_owned())
    };
    let as_named = words(name);
    let other = as_named.iter().map(swap).collect();
    [as_named, other]
}
