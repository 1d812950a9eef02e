//! Feet that go through the floor in the middle of a fade, as a blend of bent and straight legs takes them.

use std::ops::Range;

use glam::Affine3A;

use super::{Candidate, Evidence};
use crate::analysis::Kind;
use crate::character::Character;
use crate::posing::Poser;
use crate::trace::{Trace, Transition};

/// As a share of the height: how far under the floor, and under where either end of the fade has the feet.
const SUNK: f32 = 0.04;

pub(super) fn find(character: &Character, trace: &Trace, ticks: Range<usize>) -> Vec<Candidate> {
    let (mut poser, mut matrices) = (Poser::of_legs(character, trace), character.body.matrices());
    let (mut pose, scale, depth) = (poser.blank(), character.placement.scale as f32, SUNK * character.height() as f32);
    let mut lowest = |tick: usize| {
        poser.output(tick, &mut pose);
        poser.place(&pose, Affine3A::IDENTITY, &mut matrices);
        let points = character.feet.points.iter().map(|point| (point.node, point.position(&matrices, scale)));
        points.min_by(|(_, a), (_, b)| a.y.total_cmp(&b.y))
    };
    let mut sunk = |fade: Transition| {
        let (middle, floor) = (fade.tick + fade.ticks / 2, character.placement.floor);
        let (node, at) = lowest(middle).filter(|(_, at)| at.y < floor - depth)?;
        let ends = lowest(fade.tick.saturating_sub(1))?.1.y.min(lowest(fade.tick + fade.ticks)?.1.y);
        let place = [at.with_y(floor), at].map(|at| trace.frame(middle).world_from_character().transform_point3(at));
        (at.y < ends - depth).then(|| Candidate {
            ticks: fade.tick..fade.tick + fade.ticks,
            joint: Some(character.node_name(node).to_owned()),
            place: Some(place),
            ..Candidate::new(Kind::Sinking, middle, (floor - at.y).into(), Evidence::Sunk(fade))
        })
    };
    trace.transitions_in(ticks).filter(|fade| fade.ticks > 2).filter_map(&mut sunk).collect()
}
