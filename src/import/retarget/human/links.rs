//! Which of the source's joints turns each of the character's, and by what fixed offset.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::figure::Figure;
use crate::import::humanoid::Part;

/// In the model's space, the character's joint has the source's rotation followed by `offset`.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub source: usize,
    pub offset: Quat,
    /// The character's node whose bend it takes: itself, unless it is a double.
    pub bends_with: usize,
}

/// The link of each of the character's nodes that has one. `turn` takes the source's facing to the character's.
pub(super) fn between(
    source: &Figure,
    character: &Figure,
    turn: Quat,
    extra: &[(usize, usize)],
) -> BTreeMap<usize, Link> {
    let (source_bones, character_bones, mut links) = (&source.bones, &character.bones, BTreeMap::new());
    // `alike` takes the character's neutral bone to the source's, as from an A pose to a T pose.
    let mut link = |from: usize, to: usize, alike: Quat| {
        let offset = (turn * source.placed.rotations[from]).inverse() * alike * character.placed.rotations[to];
        links.entry(to).or_insert(Link { source: from, offset: offset.normalize(), bends_with: to });
    };
    link(source_bones.hips, character_bones.hips, Quat::IDENTITY);
    for (from, to) in [(&source_bones.spine, &character_bones.spine), (&source_bones.neck, &character_bones.neck)] {
        // The last joints go together, and the others by their share of the way.
        for (index, node) in to.iter().enumerate().filter(|_| !from.is_empty()) {
            link(from[((index + 1) * from.len()).div_ceil(to.len()) - 1], *node, Quat::IDENTITY);
        }
    }
    source_bones.head.zip(character_bones.head).into_iter().for_each(|(from, to)| link(from, to, Quat::IDENTITY));
    for side in 0..2 {
        let mut alike = Quat::IDENTITY;
        for part in Part::ALL {
            // A hand goes on from its forearm, but a foot is flat on the floor in any neutral pose.
            if [Part::UpperLeg, Part::Foot].contains(&part) {
                alike = Quat::IDENTITY;
            }
            if Part::LIMBS.contains(&part) {
                alike = arc(alike * character.bone(side, part), turn * source.bone(side, part)) * alike;
            }
            source_bones
                .part(side, part)
                .zip(character_bones.part(side, part))
                .into_iter()
                .for_each(|(from, to)| link(from, to, alike));
            if part == Part::Hand {
                let fingers = source_bones.fingers[side].iter().zip(&character_bones.fingers[side]);
                fingers.flat_map(|(from, to)| from.iter().zip(to)).for_each(|(from, to)| link(*from, *to, alike));
            }
        }
    }
    for &(node, double) in &character_bones.doubles {
        let Some(&link) = links.get(&node) else { continue };
        let offset = link.offset * character.placed.rotations[node].inverse() * character.placed.rotations[double];
        links.entry(double).or_insert(Link { offset: offset.normalize(), ..link });
    }
    // A cape or a weapon's socket goes with whatever it hangs from.
    for &(from, to) in extra {
        let Some((above, link)) = character.skeleton.ancestry(to).find_map(|node| Some((node, *links.get(&node)?)))
        else {
            continue;
        };
        let follows = turn * source.placed.rotations[link.source] * link.offset;
        let alike = follows * character.placed.rotations[above].inverse();
        let offset = (turn * source.placed.rotations[from]).inverse() * alike * character.placed.rotations[to];
        links.entry(to).or_insert(Link { source: from, offset: offset.normalize(), bends_with: to });
    }
    links
}

fn arc(from: Vec3, to: Vec3) -> Quat {
    from.try_normalize().zip(to.try_normalize()).map_or(Quat::IDENTITY, |(from, to)| Quat::from_rotation_arc(from, to))
}
