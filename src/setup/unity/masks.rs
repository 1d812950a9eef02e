//! An Avatar Mask, as the branches of the character that it lets through.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::import::Model;
use crate::import::humanoid::{Humanoid, Part};
use crate::import::unity::Asset;

/// Unity's numbers for the parts of a body. The right side's come after the left's.
const ROOT: usize = 0;
const BODY: usize = 1;
const HEAD: usize = 2;
const LEGS: usize = 3;
const ARMS: usize = 5;
const FINGERS: usize = 7;
/// Each part is a 32-bit flag, in hexadecimal.
const DIGITS: usize = 8;

/// A layer's `mask`. Empty if it lets all through.
pub(super) fn branches(mask: &Asset, character: &Model, has_humanoid_clips: bool) -> Result<Vec<String>> {
    let fields =
        &mask.first("AvatarMask").ok_or_else(|| Error::new("it holds no Avatar Mask").in_file(&mask.path))?.fields;
    let (skeleton, mut told) = (&character.rig.skeleton, HashMap::new());
    for element in fields["m_Elements"].items() {
        let node = crate::import::unity::node_at(skeleton, element["m_Path"].text());
        told.extend(node.map(|node| (node, element["m_Weight"].text() != "0")));
    }
    let is_on = |part: usize| fields["m_Mask"].text().get(part * DIGITS..part * DIGITS + 2) != Some("00");
    let human =
        has_humanoid_clips.then(|| Humanoid::find(&character.rig, &character.declared, &Default::default())).flatten();
    if let Some(human) = &human {
        // The hips carry the whole body, which is the Root part's doing.
        told.insert(human.hips, is_on(ROOT) && is_on(BODY));
        told.extend(human.spine.iter().map(|node| (*node, is_on(BODY))));
        told.extend(human.neck.iter().chain(&human.head).map(|node| (*node, is_on(HEAD))));
        for side in 0..2 {
            let limb = |part: Part| side + if (part as usize) < Part::UpperLeg as usize { ARMS } else { LEGS };
            told.extend(Part::ALL.into_iter().filter_map(|part| Some((human.part(side, part)?, is_on(limb(part))))));
            told.extend(human.fingers[side].iter().flatten().map(|node| (*node, is_on(FINGERS + side))));
        }
    }
    if told.values().all(|is_in| *is_in) {
        return Ok(Vec::new());
    }
    let (mut is_in, mut branches) = (Vec::<bool>::new(), Vec::new());
    for (index, node) in skeleton.nodes.iter().enumerate() {
        let above = node.parent.is_some_and(|parent| is_in[parent]);
        is_in.push(told.get(&index).copied().unwrap_or(above));
        if is_in[index] != above {
            let is_plain = !node.name.starts_with('-')
                && skeleton.nodes.iter().filter(|other| other.name == node.name).count() == 1;
            let name = if is_plain { node.name.clone() } else { format!("#{}", node.file_index) };
            branches.push(if above { format!("-{name}") } else { name });
        }
    }
    if branches.is_empty() {
        let tops = skeleton.nodes.iter().filter(|node| node.parent.is_none());
        branches.extend(tops.map(|node| format!("-#{}", node.file_index)));
    }
    Ok(branches)
}
