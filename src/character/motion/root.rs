//! Finding root motion, on whichever node carries it.

use glam::{Affine3A, DVec2, Vec3};

use super::{Body, Feet, Span, Travel, on_ground};
use crate::rig::pose::key_times;
use crate::rig::pose::reference::apply_channel;
use crate::rig::{Channel, Interpolation, Property};

/// A clip travels when its root ends further than this share of the height from where it began.
const TRAVEL_THRESHOLD: f64 = 0.03;
/// Knots a second for a path that is not straight between its keys.
const CURVE_RATE: f64 = 240.0;
const MAX_CURVE_KNOTS: f64 = 20_000.0;

#[derive(Clone, Debug)]
pub(super) struct RootMotion {
    pub node: usize,
    times: Vec<f64>,
    /// The travel so far, on the ground.
    offsets: Vec<DVec2>,
    /// What to take off the node's own translation.
    local_offsets: Vec<Vec3>,
}

impl RootMotion {
    pub fn find(body: &Body, feet: &Feet, span: &Span) -> Option<Self> {
        let clip = body.clip_of(span);
        let first_key = if span.variation.reversed { f64::INFINITY } else { f64::NEG_INFINITY };
        let far = |offset: DVec2| offset.is_finite() && offset.length() > TRAVEL_THRESHOLD * f64::from(body.height);
        let moved = clip.channels.iter().filter(|channel| channel.property == Property::Translation);
        let nodes = moved.map(|channel| channel.node);
        let mut candidates: Vec<usize> = nodes.filter(|&node| carries_all(body, feet, node)).collect();
        // The nodes that carry the body lie on one chain, and parents come first.
        candidates.sort_unstable();
        candidates.into_iter().take(32).find_map(|node| {
            let chain = Chain::new(body, &clip.channels, node);
            let start = chain.position(span.start);
            let travel = Some(chain.position(span.end) - start).filter(|&travel| far(travel) && !span.bakes_travel);
            // A cut from a long take begins wherever the take had got to.
            let head_start = Some(start - chain.position(first_key)).filter(|&offset| far(offset));
            travel.or(head_start)?;
            let direction = travel.unwrap_or_default().normalize_or_zero();
            let times = chain.knots(span);
            let along = |&time: &f64| direction * direction.dot(chain.position(time) - start);
            let offsets: Vec<DVec2> = times.iter().map(along).collect();
            let to_local = |(&time, &offset): (&f64, &DVec2)| {
                let offset = (offset + head_start.unwrap_or_default()).as_vec2();
                let parent_from_model = chain.matrix(time, chain.nodes.len() - 1).matrix3.inverse();
                Some(parent_from_model * Vec3::new(offset.x, 0.0, offset.y)).filter(|local| local.is_finite())
            };
            let local_offsets = times.iter().zip(&offsets).map(to_local).collect::<Option<_>>()?;
            Some(Self { node, times, offsets, local_offsets })
        })
    }

    pub fn local_offset(&self, time: f64) -> Vec3 {
        if self.times.len() < 2 {
            return self.local_offsets[0];
        }
        let next = self.times.partition_point(|&knot| knot <= time).clamp(1, self.times.len() - 1);
        let fraction = (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1]);
        self.local_offsets[next - 1].lerp(self.local_offsets[next], fraction as f32)
    }
}

/// Fingers make the spine seem to carry the body, and some rigs hang their feet beside the hips, so the feet must agree.
pub(super) fn carries_all(body: &Body, feet: &Feet, node: usize) -> bool {
    body.carries_body(node)
        && feet.feet.iter().all(|foot| body.rig.skeleton.ancestry(foot.node).any(|above| above == node))
}

/// The travel of spans played one after another, if any of them travels.
pub(super) fn joined_travel(spans: &[Span], roots: &[Option<RootMotion>]) -> Option<Travel> {
    let length: f64 = spans.iter().map(Span::length).sum();
    let mut knots = vec![(0.0, DVec2::ZERO)];
    let (mut elapsed, mut reached) = (0.0, DVec2::ZERO);
    for (span, root) in spans.iter().zip(roots) {
        if let Some(root) = root {
            let points = root.times.iter().zip(&root.offsets);
            knots.extend(points.map(|(time, offset)| ((elapsed + time - span.start) / length, reached + offset)));
            reached += root.offsets[root.offsets.len() - 1];
        }
        elapsed += span.length();
        knots.push((elapsed / length, reached));
    }
    knots.iter().any(|(_, offset)| *offset != DVec2::ZERO).then(|| Travel::through(knots))
}

/// A node and its ancestors, from the top down, with the channels that move them.
struct Chain<'a> {
    body: &'a Body,
    nodes: Vec<(usize, Vec<&'a Channel>)>,
}

impl<'a> Chain<'a> {
    fn new(body: &'a Body, channels: &'a [Channel], node: usize) -> Self {
        let mut nodes: Vec<_> = body.rig.skeleton.ancestry(node).map(|node| (node, Vec::new())).collect();
        nodes.reverse();
        for channel in channels {
            // The node's own rotation and scale do not move its origin.
            let matters = channel.node != node || channel.property == Property::Translation;
            if matters && let Ok(index) = nodes.binary_search_by_key(&channel.node, |(node, _)| *node) {
                let (_, moving) = &mut nodes[index];
                moving.push(channel);
            }
        }
        Self { body, nodes }
    }

    fn matrix(&self, time: f64, depth: usize) -> Affine3A {
        self.nodes[..depth].iter().fold(Affine3A::IDENTITY, |model_from_parent, (node, channels)| {
            let mut local = self.body.rig.skeleton.nodes[*node].rest;
            channels.iter().for_each(|channel| apply_channel(channel, time, &mut local));
            model_from_parent * local.to_affine()
        })
    }

    fn position(&self, time: f64) -> DVec2 {
        on_ground(self.matrix(time, self.nodes.len()).translation.into())
    }

    /// Times between which the path is straight, or as good as.
    fn knots(&self, span: &Span) -> Vec<f64> {
        let channels = || self.nodes.iter().flat_map(|(_, channels)| channels.iter().copied());
        let mut times = key_times(channels());
        if channels().any(|channel| channel.interpolation == Interpolation::Step) {
            times = times.iter().flat_map(|&key| [f64::from((key as f32).next_down()), key]).collect();
        }
        if channels().any(|channel| channel.interpolation == Interpolation::CubicSpline) {
            let steps = (span.length() * CURVE_RATE).ceil().min(MAX_CURVE_KNOTS);
            times.extend((1..steps as usize).map(|step| span.start + span.length() * step as f64 / steps));
        }
        times.retain(|&time| span.start < time && time < span.end);
        times.extend([span.start, span.end]);
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }
}
