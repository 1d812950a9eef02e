//! Looping clips whose last pose is not their first.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use super::skeleton::{self, longest, origins};
use super::{Cure, Finding, Kind};
use crate::controller::ClipId;
use crate::setup::Role;
use crate::sim::Plan;
use crate::trace::{Row, Trace};

/// A seam counts where its clip has at least this weight.
const SHOWN_WEIGHT: f64 = 0.5;

struct Seam {
    node: usize,
    distance: f64,
    /// From the last pose to the first, in the character's own space.
    place: [Vec3; 2],
}

fn measure(plan: &Plan, clip: ClipId) -> Seam {
    let (body, motion) = (&plan.character.body, &plan.facts[clip.index()].motion);
    let mut pose = body.rest_pose();
    let [last, first] = [1.0, 0.0].map(|phase| {
        motion.sample(body, phase, &mut pose);
        origins(plan, &pose)
    });
    let (node, distance) = longest(skeleton::joints(plan).map(|node| (node, first[node] - last[node])));
    Seam { node, distance, place: [last, first].map(|points| points.get(node).copied().unwrap_or_default()) }
}

/// The clip that a row mostly shows: its port, its layer there, its id and its time.
fn shown(plan: &Plan, row: &Row) -> Option<(usize, usize, ClipId, f64)> {
    let port = usize::from(row.weight(1) > row.weight(0));
    let mut layers = row.ports[port].layers(&plan.clips).enumerate();
    let (layer, (clip, time, _)) = layers.find(|(_, layer)| row.weight(port) * f64::from(layer.2) >= SHOWN_WEIGHT)?;
    Some((port, layer, clip, time))
}

/// A clip that wraps on this tick, unless it showed the same seam a lap ago.
fn wraps(plan: &Plan, trace: &Trace, tick: usize) -> Option<ClipId> {
    let (port, layer, clip, time) = shown(plan, &trace.rows[tick])?;
    let (earlier_clip, earlier, _) = trace.row_before(tick).ports[port].layers(&plan.clips).nth(layer)?;
    if earlier_clip != clip || !plan.clip(clip).looping || time as u64 <= earlier as u64 {
        return None;
    }
    let lap_ago =
        tick.checked_sub((1.0 / (time - earlier)).ceil() as usize).and_then(|tick| shown(plan, &trace.rows[tick]));
    let seen = time >= 2.0 && lap_ago.is_some_and(|then| (then.0, then.2) == (port, clip));
    (!seen).then_some(clip)
}

pub(super) fn findings(plan: &Plan, trace: &Trace, ticks: Range<usize>) -> Vec<Finding> {
    let mut seams = HashMap::new();
    let finding = |tick: usize| {
        let clip = wraps(plan, trace, tick)?;
        let seam = seams.entry(clip).or_insert_with(|| measure(plan, clip));
        if seam.distance <= plan.settings().checks.loop_seam {
            return None;
        }
        let (name, joint) = (plan.clip(clip).name(), skeleton::name(plan, seam.node));
        let size = Kind::LoopSeam.format(seam.distance);
        let message = format!("`{joint}` jumps {size} at each lap, because {name} does not end in its first pose.");
        let must_loop = [Role::Idle, Role::Walk, Role::Run].iter().any(|&role| plan.bound(role) == Some(clip));
        let world = trace.rows[tick].world_from_character();
        Some(Finding {
            joint: Some(joint.to_owned()),
            cure: (!must_loop).then(|| Cure::setting(format!("Play {name} once"), &["clips", name, "loop"], false)),
            place: Some(seam.place.map(|point| world.transform_point3(point))),
            ..Finding::new(Kind::LoopSeam, tick, seam.distance, message)
        })
    };
    ticks.filter_map(finding).collect()
}
