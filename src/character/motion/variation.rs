//! Spans of the rig's clips, and their variations: mirrored, reversed, or held.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::import::humanoid::{Placed, common_ancestor, is_below, neutral_pose, other_side};
use crate::rig::{Channel, Clip, Interpolation, Node, Property, Rig};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variation {
    pub mirrored: bool,
    /// Its time axis is turned about 0.
    pub reversed: bool,
    /// It stays in its first pose.
    pub held: bool,
}

impl Variation {
    pub(super) fn of(self, rig: &Rig, clip: &Clip) -> Clip {
        let mut clip = clip.clone();
        if self.held {
            clip.channels = clip.channels.iter().map(|channel| held(channel, clip.start)).collect();
        }
        if let Some(mirror) = self.mirrored.then(|| Mirror::of(rig)).flatten() {
            clip.channels = mirror.channels(rig, &clip.channels);
        }
        if self.reversed {
            (clip.start, clip.end) = (-clip.end, -clip.start);
            clip.additive_reference = clip.additive_reference.map(|time| -time);
            clip.channels = clip.channels.iter().map(reversed).collect();
        }
        clip
    }
}

fn constant(node: usize, property: Property, values: &[f32]) -> Channel {
    Channel { node, property, interpolation: Interpolation::Linear, times: Arc::new([0.0]), values: values.into() }
}

fn held(channel: &Channel, time: f64) -> Channel {
    let mut values = vec![0.0; channel.width()];
    crate::rig::pose::reference::sample_channel(channel, time, &mut values);
    constant(channel.node, channel.property, &values)
}

fn reversed(channel: &Channel) -> Channel {
    let mut times: Vec<f32> = channel.times.iter().rev().map(|time| -time).collect();
    let is_cubic = channel.interpolation == Interpolation::CubicSpline;
    // Backwards, a cubic key's tangents change places and signs.
    let groups = channel.values.chunks(channel.width()).rev().enumerate();
    let values = groups
        .flat_map(|(at, group)| group.iter().map(move |value| if is_cubic && at % 3 != 1 { -value } else { *value }));
    if channel.interpolation == Interpolation::Step {
        // Each value now lasts from the key before it.
        times.insert(0, times[0].next_down());
        times.pop();
    }
    Channel { times: times.into(), values: values.collect(), ..*channel }
}

/// How a rig's left side maps to its right.
pub(crate) struct Mirror {
    twins: Vec<usize>,
    /// For each node, the reflection from its axes to its twin's, as the rotation that is minus that.
    flips: Vec<Quat>,
    /// That reflection for the model's space.
    top_flip: Quat,
}

impl Mirror {
    /// `None` if no two joints are named left and right.
    pub fn of(rig: &Rig) -> Option<Self> {
        let (skeleton, mut twins) = (&rig.skeleton, Vec::<usize>::new());
        let names: Vec<_> = skeleton.nodes.iter().map(|node| other_side(&node.name)).collect();
        let places = skeleton.nodes.iter().zip(&names).enumerate().rev();
        let by_place: HashMap<_, _> = places.map(|(index, (node, [name, _]))| ((node.parent, name), index)).collect();
        // Below a twin, a joint with no side in its name, such as a socket, has one too.
        for (index, (node, [name, twin_name])) in skeleton.nodes.iter().zip(&names).enumerate() {
            let is_first = by_place[&(node.parent, name)] == index;
            let twin = by_place.get(&(node.parent.map(|parent| twins[parent]), twin_name)).filter(|_| is_first);
            twins.push(twin.copied().unwrap_or(index));
        }
        let placed = Placed::of(skeleton, &neutral_pose(rig));
        let paired: Vec<usize> = (0..twins.len()).filter(|node| twins[*node] != *node).collect();
        let apart = paired.iter().map(|node| placed.at(*node) - placed.at(twins[*node]));
        let widest = apart.clone().max_by(|a, b| a.length().total_cmp(&b.length()))?;
        let across = apart.map(|apart| apart * apart.dot(widest).signum()).sum::<Vec3>().try_normalize()?;
        let half_turn = |axis: Vec3| Quat::from_vec4(axis.extend(0.0));
        let top_flip = half_turn(if across.x.abs() >= across.z.abs() { Vec3::X } else { Vec3::Z });
        // The body may lean in its neutral pose, where the nodes above it do not.
        let body = common_ancestor(skeleton, &paired);
        let flip = |node: usize| {
            let is_in_body = body.is_none_or(|body| node == body || is_below(skeleton, node, body));
            placed.rotations[twins[node]].inverse()
                * if is_in_body { half_turn(across) } else { top_flip }
                * placed.rotations[node]
        };
        Some(Self { flips: (0..twins.len()).map(flip).collect(), twins, top_flip })
    }

    fn channels(&self, rig: &Rig, keyed: &[Channel]) -> Vec<Channel> {
        let nodes = &rig.skeleton.nodes;
        let keys: HashMap<_, _> =
            keyed.iter().map(|channel| ((channel.node, channel.property as u8), channel)).collect();
        let mut channels = Vec::new();
        for (node, &Node { parent, .. }) in nodes.iter().enumerate() {
            let twin = self.twins[node];
            let of =
                |node: usize, property: Property| keys.get(&(node, property as u8)).map(|channel| (*channel).clone());
            // A sword in one hand has no twin, and stays as it is in that hand.
            if nodes[twin].parent != parent.map(|parent| self.twins[parent]) {
                channels.extend(
                    [Property::Translation, Property::Rotation].into_iter().filter_map(|property| of(node, property)),
                );
            } else {
                let before = parent.map_or(self.top_flip, |parent| self.flips[parent]).inverse();
                let at_rest = || constant(twin, Property::Rotation, &nodes[twin].rest.rotation.to_array());
                let mut turns = of(twin, Property::Rotation).unwrap_or_else(at_rest);
                for key in Arc::make_mut(&mut turns.values).chunks_mut(4) {
                    (before * Quat::from_slice(key) * self.flips[node]).write_to_slice(key);
                }
                let mut moves = of(twin, Property::Translation);
                for key in moves.iter_mut().flat_map(|moves| Arc::make_mut(&mut moves.values).chunks_mut(3)) {
                    (before * -Vec3::from_slice(key)).write_to_slice(key);
                }
                channels.extend(moves.into_iter().chain([turns]).map(|channel| Channel { node, ..channel }));
            }
            channels.extend(of(twin, Property::Scale).map(|channel| Channel { node, ..channel }));
            channels.extend(of(node, Property::MorphWeights));
        }
        channels
    }
}

/// A stretch of one of the rig's clips, in seconds on the file's axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    /// An index into the rig's clips. One past the last stands for the rest pose, if it is held.
    pub clip: usize,
    pub start: f64,
    pub end: f64,
    pub variation: Variation,
    /// Whether its travel stays in the pose, and so moves the body away from the root.
    pub bakes_travel: bool,
}

impl Span {
    pub fn length(&self) -> f64 {
        self.end - self.start
    }

    pub fn reversed(self) -> Self {
        let variation = Variation { reversed: !self.variation.reversed, ..self.variation };
        Self { start: -self.end, end: -self.start, variation, ..self }
    }
}
