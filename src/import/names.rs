//! Names for nodes and clips that are never empty and safe to print.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::limits::NAME_CHARS;
use super::oddities::{Oddities, Oddity};
use crate::rig::Skeleton;

/// Names end up in terminals and one-line labels.
pub(crate) fn printable(name: &str) -> String {
    name.chars().take(NAME_CHARS).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

/// The name, unless it is missing or blank.
pub(super) fn given(name: Option<&str>) -> Option<String> {
    name.map(printable).filter(|name| !name.trim().is_empty())
}

pub(super) fn file_stem(path: &Path) -> String {
    given(path.file_stem().map(|stem| stem.to_string_lossy()).as_deref()).unwrap_or_else(|| "Clip".to_owned())
}

/// The file's name. To Unity, `Hero@Walk.fbx` holds the clip `Walk`.
pub(crate) fn for_only_clip(path: &Path) -> String {
    let stem = file_stem(path);
    given(stem.rsplit('@').next()).unwrap_or(stem)
}

/// The place of an error, such as "node 3 `Hips`".
pub(super) fn place(kind: &str, index: usize, name: Option<&str>) -> String {
    given(name).map_or_else(|| format!("{kind} {index}"), |name| format!("{kind} {index} `{name}`"))
}

/// Turns a second `Run` into `Run (2)`, leaving all other names alone. Returns the indices that changed.
pub(super) fn number_repeats(names: &mut [&mut String]) -> Vec<usize> {
    let mut taken: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let mut last_number: HashMap<String, usize> = HashMap::new();
    let mut changed = Vec::new();
    for (index, name) in names.iter_mut().enumerate() {
        let number = last_number.entry(name.to_string()).or_default();
        *number += 1;
        if *number > 1 {
            while !taken.insert(format!("{name} ({number})")) {
                *number += 1;
            }
            **name = format!("{name} ({number})");
            changed.push(index);
        }
    }
    changed
}

pub(super) fn note_repeated_nodes(skeleton: &Skeleton, oddities: &mut Oddities) {
    let mut seen = HashSet::new();
    for node in skeleton.nodes.iter().filter(|node| !seen.insert(&node.name)) {
        oddities.note(Oddity::RepeatedNodeName, &node.name);
    }
}
