//! A capture begins anywhere in its studio, and clips that are blended must begin alike: at the origin, facing +Z.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::survey::{Outline, outlines, upright_offsets};
use crate::import::humanoid::Humanoid;
use crate::rig::{Property, Rig};

/// A clip that begins within this share of a leg's length from the origin, and this many degrees from +Z, was put there.
const PLACED_DISTANCE: f32 = 0.5;
const PLACED_DEGREES: f32 = 50.0;
/// Hips that stay within this many degrees of their mean only sway.
const SWAY_DEGREES: f32 = 35.0;
/// Travel within this many degrees of where the hips face is straight ahead.
const STRAIGHT_DEGREES: f32 = 20.0;

/// BVH names no up axis, and Blender writes its own. Offsets that stand along Y show a person who only lies along Z.
pub(super) fn turn_y_up(rig: &mut Rig, human: &Humanoid, root: usize) {
    let outlines = outlines(rig, human);
    let mean_up = outlines.iter().map(|outline| outline.up).sum::<Vec3>() / outlines.len() as f32;
    if mean_up.z > 0.7 && upright_offsets(rig, human).is_none_or(|turn| (turn * Vec3::Z).y > 0.5) {
        carry(rig, root, Vec3::ZERO, Quat::from_rotation_x(-FRAC_PI_2));
    }
}

pub(super) fn move_to_the_origin(rig: &mut Rig, human: &Humanoid, root: usize) {
    let outlines = outlines(rig, human);
    let (first, last) = (&outlines[0], &outlines[outlines.len() - 1]);
    let is_within = |a: Vec3, b: Vec3, degrees: f32| {
        a.normalize_or_zero().dot(b.normalize_or_zero()) > libm::cosf(degrees.to_radians())
    };
    let (mean, travel) = (outlines.iter().map(Outline::ahead).sum::<Vec3>(), (last.pelvis - first.pelvis).with_y(0.0));
    let ahead = match outlines.iter().all(|outline| is_within(outline.ahead(), mean, SWAY_DEGREES)) {
        true if travel.length() > first.leg_length && is_within(travel, mean, STRAIGHT_DEGREES) => travel,
        true => mean,
        false => first.ahead(),
    };
    let start = first.pelvis.with_y(0.0);
    let is_placed = start.length() < PLACED_DISTANCE * first.leg_length && is_within(ahead, Vec3::Z, PLACED_DEGREES);
    if !is_placed && start.abs().cmple(Vec3::splat(crate::import::limits::MAGNITUDE)).all() && ahead.is_finite() {
        carry(rig, root, start, Quat::from_rotation_y(-libm::atan2f(ahead.x, ahead.z)));
    }
}

/// Takes `origin` from the root's keys, and then turns them.
fn carry(rig: &mut Rig, root: usize, origin: Vec3, turn: Quat) {
    let channels = &mut rig.clips[0].channels;
    // Turning one of the two alone would make the person walk sideways.
    let is_keyed = |property| channels.iter().any(|channel| (channel.node, channel.property) == (root, property));
    if !is_keyed(Property::Translation) || !is_keyed(Property::Rotation) {
        return;
    }
    for channel in channels.iter_mut().filter(|channel| channel.node == root) {
        let keys = channel.values.chunks(channel.width());
        channel.values = match channel.property {
            Property::Translation => {
                keys.flat_map(|key| (turn * (Vec3::from_slice(key) - origin)).to_array()).collect()
            }
            Property::Rotation => keys.flat_map(|key| (turn * Quat::from_slice(key)).normalize().to_array()).collect(),
            _ => continue,
        };
    }
}
