//! Run A's pose as a ghost of the take's character, with both standing in one place at the switch.

use std::collections::HashMap;

use glam::Affine3A;

use crate::character::Character;

use crate::session::Session;
use crate::trace::Trace;
use crate::viewer::render::Figure;

/// While a row of the comparison plays: the ghost's place, and its figure on `character`'s nodes. `posed` gives those
/// for any run, from a tick and how much of it is still to come.
pub(super) fn pose(
    session: &Session,
    character: &Character,
    posed: impl Fn(&Character, &Trace, usize, f32) -> (Affine3A, Figure),
) -> Option<(Affine3A, Figure)> {
    let (earlier, shifted, [a, b]) = session.others.aligned()?;
    let own = earlier.origin.character()?;
    let [(our_place, ours), (their_place, theirs)] =
        [posed(character, session.trace(), b, 0.0), posed(own, &earlier.trace, a, 0.0)];
    let mut world_from_earlier = our_place * their_place.inverse();
    // A game that sends no root has its skeleton anywhere in the world.
    if let Some((hips, their_hips)) =
        character.body.hips().zip(own.body.hips()).filter(|_| earlier.trace.legend.lacks_root)
    {
        let there = world_from_earlier * theirs.world_from_node[their_hips];
        world_from_earlier.translation += ours.world_from_node[hips].translation - there.translation;
    }
    let tick = shifted.tick_at(session.trace().time(session.tick()));
    let (place, mut figure) = posed(own, &earlier.trace, tick, session.tick_remaining());
    figure.world_from_node.iter_mut().for_each(|node| *node = world_from_earlier * *node);
    Some((world_from_earlier * place, on_another_rig(own, character, figure)?))
}

/// The view has one mesh, and a build may have gained or lost some nodes. `None` if most have no namesake.
fn on_another_rig(from: &Character, to: &Character, figure: Figure) -> Option<Figure> {
    let [old, new] = [from, to].map(|character| &character.body.rig.skeleton.nodes);
    if old.iter().map(|node| (&node.name, &node.morphs)).eq(new.iter().map(|node| (&node.name, &node.morphs))) {
        return Some(figure);
    }
    let posed = &figure.world_from_node;
    let by_name: HashMap<&str, Affine3A> =
        old.iter().map(|node| node.name.as_str()).zip(posed.iter().copied()).collect();
    if 2 * new.iter().filter(|node| by_name.contains_key(node.name.as_str())).count() < new.len() {
        return None;
    }
    let mut nodes: Vec<Affine3A> = Vec::new();
    for node in new {
        let at_rest = || node.parent.map_or(posed[0], |parent| nodes[parent] * node.rest.to_affine());
        nodes.push(by_name.get(node.name.as_str()).copied().unwrap_or_else(at_rest));
    }
    Some(Figure { world_from_node: nodes, morphs: to.body.rig.skeleton.rest_morphs.clone(), ..figure })
}
