//! Rewrites one clip for the character's nodes.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::fit::{Conversion, Fit, parts};
use crate::error::Result;
use crate::import::limits::{self, Budget};
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::pose::reference::apply_channel;
use crate::rig::{Channel, Clip, Interpolation, Property, Skeleton, Transform};

const BAKED_KEYS_PER_SECOND: f64 = 60.0;
/// Rest rotations within about a quarter of a degree are the same.
const SAME_ROTATION: f32 = 2e-3;

pub(super) fn clip(
    clip: &Clip,
    skeleton: &Skeleton,
    character: &Skeleton,
    fit: &Fit,
    budget: &mut Budget,
    oddities: &mut Oddities,
) -> Result<Clip> {
    let mut source = Source { clip, skeleton, fit, by_node: vec![Vec::new(); skeleton.nodes.len()] };
    let mut channels = Vec::with_capacity(clip.channels.len());
    for channel in &clip.channels {
        match fit.conversions[channel.node] {
            _ if channel.property != Property::MorphWeights => source.by_node[channel.node].push(channel),
            Some(Conversion { node, .. }) if character.nodes[node].morphs.len() == channel.width() => {
                channels.push(Channel { node, ..channel.clone() });
            }
            Some(_) => oddities.note(Oddity::OtherMorphTargets, &skeleton.nodes[channel.node].name),
            None => {}
        }
    }

    let gap_moves = source.moving_gaps();
    for (node, conversion) in fit.conversions.iter().enumerate() {
        let Some(conversion) = conversion else { continue };
        let mut keyed = match gap_moves[node] {
            true => source.bake(node, budget)?,
            false => source.by_node[node].iter().map(|&channel| channel.clone()).collect(),
        };
        // Exporters leave out a channel that stays at their own file's rest pose, which need not be the character's.
        let rest = skeleton.nodes[node].rest.rotation;
        let difference = conversion.rotation(rest).inverse() * character.nodes[conversion.node].rest.rotation;
        let is_keyed = keyed.iter().any(|channel| channel.property == Property::Rotation);
        if fit.has_rest_pose && !is_keyed && difference.xyz().length() > SAME_ROTATION {
            budget.spend(2, size_of::<Channel>())?;
            keyed.push(linear(node, Property::Rotation, Arc::new([clip.start as f32]), Arc::new(rest.to_array())));
        }
        for channel in keyed {
            channels.push(convert(channel, conversion).map_err(|error| error.at(&skeleton.nodes[node].name))?);
        }
    }
    Ok(Clip { name: clip.name.clone(), channels, events: clip.events.clone(), ..*clip })
}

fn linear(node: usize, property: Property, times: Arc<[f32]>, values: Arc<[f32]>) -> Channel {
    Channel { node, property, interpolation: Interpolation::Linear, times, values }
}

/// Each conversion is linear, so it holds for a cubic curve's tangents too, which only the offset leaves alone.
fn convert(mut channel: Channel, conversion: &Conversion) -> Result<Channel> {
    let Conversion { node, before, after, offset, length_factor, scale_factor } = *conversion;
    let is_cubic = channel.interpolation == Interpolation::CubicSpline;
    match channel.property {
        Property::Translation if (before, offset, length_factor) != (Quat::IDENTITY, Vec3::ZERO, 1.0) => {
            for (index, value) in Arc::make_mut(&mut channel.values).chunks_mut(3).enumerate() {
                let offset = if is_cubic && index % 3 != 1 { Vec3::ZERO } else { offset };
                (conversion.direction(Vec3::from_slice(value)) + offset).write_to_slice(value);
            }
        }
        Property::Rotation if (before, after) != (Quat::IDENTITY, Quat::IDENTITY) => {
            for value in Arc::make_mut(&mut channel.values).chunks_mut(4) {
                conversion.rotation(Quat::from_slice(value)).write_to_slice(value);
            }
        }
        Property::Scale if scale_factor != 1.0 => {
            Arc::make_mut(&mut channel.values).iter_mut().for_each(|value| *value *= scale_factor);
        }
        _ => {}
    }
    limits::check_numbers(&channel.values, channel.values.len() / channel.times.len(), "converted key")?;
    Ok(Channel { node, ..channel })
}

/// The clip on the skeleton that it came with.
struct Source<'a> {
    clip: &'a Clip,
    skeleton: &'a Skeleton,
    fit: &'a Fit,
    /// Translation, rotation and scale channels.
    by_node: Vec<Vec<&'a Channel>>,
}

impl Source<'_> {
    fn is_unmatched(&self, node: usize) -> bool {
        self.fit.conversions[node].is_none()
    }

    fn local(&self, node: usize, time: f32) -> Transform {
        let mut transform = self.skeleton.nodes[node].rest;
        self.by_node[node].iter().for_each(|channel| apply_channel(channel, time.into(), &mut transform));
        transform
    }

    /// For each node, whether the clip moves any of the unmatched nodes directly above it.
    fn moving_gaps(&self) -> Vec<bool> {
        let mut moves_children: Vec<bool> = Vec::with_capacity(self.by_node.len());
        let mut gap_moves = Vec::with_capacity(self.by_node.len());
        for (index, node) in self.skeleton.nodes.iter().enumerate() {
            let moved = node.parent.is_some_and(|parent| moves_children[parent]);
            gap_moves.push(moved);
            moves_children.push(self.is_unmatched(index) && (moved || self.leaves_rest(index)));
        }
        gap_moves
    }

    fn leaves_rest(&self, node: usize) -> bool {
        let rest = self.skeleton.nodes[node].rest;
        self.by_node[node].iter().flat_map(|channel| channel.times.iter()).any(|&time| {
            let tolerance = 1e-5 * rest.scale.abs().max_element();
            !self.local(node, time).to_affine().abs_diff_eq(rest.to_affine(), tolerance)
        })
    }

    /// The node's keys with the motion of its gap folded in, so that travel on an unmatched root is not lost.
    fn bake(&self, node: usize, budget: &mut Budget) -> Result<Vec<Channel>> {
        let gap = self.skeleton.ancestry(node).skip(1).take_while(|&above| self.is_unmatched(above));
        let chain: Vec<usize> = std::iter::once(node).chain(gap).collect();
        let channels = || chain.iter().flat_map(|&link| &self.by_node[link]);
        let steps = ((self.clip.end - self.clip.start) * BAKED_KEYS_PER_SECOND) as usize;
        let keys: usize = channels().map(|channel| channel.times.len()).sum();
        budget.spend(keys + steps, chain.len() * size_of::<Transform>())?;

        let even = (0..steps).map(|step| (self.clip.start + step as f64 / BAKED_KEYS_PER_SECOND) as f32);
        let mut times: Vec<f32> = channels().flat_map(|channel| channel.times.iter().copied()).chain(even).collect();
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 1e-5);

        let parent_from_anchor = self.fit.gaps[node].inverse();
        let (mut translations, mut rotations, mut scales) = (Vec::new(), Vec::new(), Vec::new());
        let mut previous = Quat::IDENTITY;
        for &time in &times {
            let links = chain.iter().map(|&link| self.local(link, time).to_affine());
            let local = parts(parent_from_anchor * links.fold(Affine3A::IDENTITY, |below, link| link * below));
            previous = if previous.dot(local.rotation) < 0.0 { -local.rotation } else { local.rotation };
            translations.extend(local.translation.to_array());
            rotations.extend(previous.to_array());
            scales.extend(local.scale.to_array());
        }
        let times: Arc<[f32]> = times.into();
        let tracks =
            [(Property::Translation, translations), (Property::Rotation, rotations), (Property::Scale, scales)];
        Ok(tracks.map(|(property, values)| linear(node, property, times.clone(), values.into())).into())
    }
}
