//! Joints that a game draws elsewhere than its clips say, or a frame late, with no jump to show it.

use std::ops::Range;

use glam::Vec3;

use super::{Candidate, Evidence, Stray};
use crate::analysis::Kind;
use crate::character::{Character, joint_transform};
use crate::game::{RemixGap, is_rebuildable};
use crate::posing::Poser;
use crate::trace::Trace;

/// Poses are compared on every so many ticks.
const STRIDE: usize = 8;
/// A joint has left its clips if it is this share of the height from them, for so many seconds.
const FAR: f64 = 0.15;
const LASTING: f64 = 0.5;
/// A joint that carries this share of the joints is in the trunk, which never turns by so many degrees.
const TRUNK: f64 = 0.42;
const TWISTED: f32 = 120.0;
/// Lag is looked for in stretches of so many ticks.
const STRETCH: usize = 32;
/// A joint lags if it strays by so many metres from its parent, and by this share of that from its parent's last place.
const LAG: f32 = 0.02;
const FOLLOWING: f32 = 0.1;

pub(super) fn find(character: &Character, trace: &Trace, ticks: Range<usize>) -> Vec<Candidate> {
    let starts = |every: usize| (ticks.start.next_multiple_of(every)..ticks.end.min(trace.poses.len())).step_by(every);
    let mut found: Vec<Candidate> = starts(STRETCH).filter_map(|tick| lag_begins(trace, tick)).collect();
    found.extend(twists(character, trace, starts(STRETCH / 2)));
    let Some(mut gap) = RemixGap::new(character, trace) else { return found };
    let mut furthest = |tick: usize| {
        let frame = trace.frame(tick);
        let mut upper = frame.layers().zip(&trace.legend.layers).skip(1);
        let is_known = upper.all(|(layer, entry)| entry.overlay.is_some() || layer.weight() == 0.0);
        let is_comparable = tick < trace.len() && is_known && is_rebuildable(frame) && !frame.teleport;
        is_comparable.then(|| gap.furthest(tick)).flatten().filter(|off| off.metres > FAR * character.height())
    };
    for tick in starts(STRIDE) {
        let Some(mut worst) = furthest(tick) else { continue };
        let mut later = (tick..=trace.clock.after(tick, LASTING)).step_by(STRIDE).skip(1).take(STRETCH);
        let mut goes_on =
            |tick: usize| furthest(tick).map(|off| worst = if off.metres > worst.metres { off } else { worst });
        if later.all(|tick| goes_on(tick).is_some()) && tick.checked_sub(STRIDE).and_then(&mut furthest).is_none() {
            let stray = Stray::FromItsClips(character.node_name(worst.topmost).to_owned());
            let candidate = Candidate::new(Kind::Stray, tick, worst.metres, Evidence::Stray(stray));
            found.push(Candidate { joint: Some(character.node_name(worst.node).to_owned()), ..candidate });
        }
    }
    found
}

/// Joints that carry much of the body but no foot, as each first turns too far from its rest.
fn twists(character: &Character, trace: &Trace, ticks: impl Iterator<Item = usize>) -> Vec<Candidate> {
    let (body, skeleton) = (&character.body, &character.body.rig.skeleton);
    let mut below = vec![0; skeleton.nodes.len()];
    for (index, node) in skeleton.nodes.iter().enumerate().rev() {
        node.parent.inspect(|parent| below[*parent] += below[index] + usize::from(body.shapes[index]));
    }
    let shapes = body.shapes.iter().filter(|shapes| **shapes).count();
    character.feet.feet.iter().flat_map(|foot| skeleton.ancestry(foot.node)).for_each(|node| below[node] = 0);
    let trunk: Vec<usize> = (0..below.len()).filter(|node| below[*node] as f64 >= TRUNK * shapes as f64).collect();
    let mut poser = Poser::new(character, trace);
    let mut pose = poser.blank();
    let mut twisted = |tick: usize| {
        poser.output(tick, &mut pose);
        let mut turns =
            trunk.iter().map(|node| (*node, pose.rotation(*node).angle_between(skeleton.nodes[*node].rest.rotation)));
        turns.find(|(_, radians)| radians.to_degrees() > TWISTED)
    };
    let begins = |tick: usize| {
        let (node, radians) =
            twisted(tick).filter(|_| tick.checked_sub(STRETCH / 2).and_then(&mut twisted).is_none())?;
        let candidate = Candidate::new(Kind::Twist, tick, radians.to_degrees().into(), Evidence::Stray(Stray::Twisted));
        Some(Candidate { joint: Some(character.node_name(node).to_owned()), ..candidate })
    };
    ticks.filter(|_| !trunk.is_empty() && !character.feet.feet.is_empty()).filter_map(begins).collect()
}

fn lag_begins(trace: &Trace, tick: usize) -> Option<Candidate> {
    let (joint, parent, metres) = lag(trace, tick)?;
    let name = |joint: usize| trace.legend.joints[joint].name.clone();
    let candidate = Candidate::new(Kind::Stray, tick, metres.into(), Evidence::Stray(Stray::Late(name(parent))));
    let is_new = tick.checked_sub(STRETCH).and_then(|earlier| lag(trace, earlier)).is_none();
    is_new.then(|| Candidate { joint: Some(name(joint)), ..candidate })
}

/// The joint that is fixed to where its parent was a frame before, with that parent and how far this puts it off.
fn lag(trace: &Trace, first: usize) -> Option<(usize, usize, f32)> {
    let ticks = first.max(1)..trace.poses.len().min(first + STRETCH);
    let in_world = |tick: usize, joint: usize| {
        let ((at, turn), (heading, root)) =
            (joint_transform(&trace.poses[tick], joint), trace.frame(tick).turn_and_position());
        (root + heading * at, heading * turn)
    };
    let wander = |joint: usize, parent: usize, delay: usize| {
        let offset = |tick: usize| -> Vec3 {
            let (origin, axes) = in_world(tick - delay, parent);
            axes.inverse() * (in_world(tick, joint).0 - origin)
        };
        let usual = offset(ticks.start);
        ticks.clone().step_by(4).map(|tick| offset(tick).distance(usual)).fold(0.0, f32::max)
    };
    let joints = trace.legend.joints.iter().enumerate().filter(|_| !ticks.is_empty());
    joints.filter_map(|(joint, entry)| Some((joint, entry.parent?))).find_map(|(joint, parent)| {
        let metres = Some(wander(joint, parent, 0)).filter(|metres| *metres > LAG)?;
        (wander(joint, parent, 1) < FOLLOWING * metres).then_some((joint, parent, metres))
    })
}
