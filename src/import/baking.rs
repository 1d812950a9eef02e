//! From poses to keys.

use std::sync::Arc;

use glam::Quat;

use super::limits;
use crate::error::Result;
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Channel, Interpolation, Property, Skeleton};

/// Linear channels through a pose at each time, for the rotations and translations that ever leave the rest pose.
pub(super) fn channels(skeleton: &Skeleton, times: &Arc<[f32]>, poses: &[PlainPose]) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    for (node, joint) in skeleton.nodes.iter().enumerate() {
        let (locals, mut last) = (poses.iter().map(|pose| pose.locals[node]), joint.rest.rotation);
        let turns = locals.clone().flat_map(|local| {
            last = if Quat::dot(last, local.rotation) < 0.0 { -local.rotation } else { local.rotation };
            last.to_array()
        });
        let moves = locals.flat_map(|local| local.translation.to_array());
        for (property, values, rest) in [
            (Property::Rotation, turns.collect::<Vec<_>>(), &joint.rest.rotation.to_array()[..]),
            (Property::Translation, moves.collect(), &joint.rest.translation.to_array()[..]),
        ] {
            limits::check_numbers(&values, rest.len(), "converted key").map_err(|error| error.at(&joint.name))?;
            if values.iter().zip(rest.iter().cycle()).any(|(value, rest)| (value - rest).abs() > 1e-6) {
                let (times, values, interpolation) = (times.clone(), values.into(), Interpolation::Linear);
                channels.push(Channel { node, property, interpolation, times, values });
            }
        }
    }
    Ok(channels)
}
