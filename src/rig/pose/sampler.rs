//! A clip laid out for fast sampling, with no loss.
//!
//! Linear channels are resampled at every time where any of them has a key. That changes no curve, and then one
//! search and one fraction serve all nodes. Other channels go through the reference sampler.

use std::collections::BTreeSet;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use wide::f32x4;

use super::pairs::{halves, pair};
use super::reference::{PlainPose, apply_channel};
use super::{Group, LANES, Part, Pose, dot};
use crate::rig::{Channel, Clip, Interpolation, Property, Skeleton};

/// Neighbouring frames are at least this close, so that the series in [`slerp_factor`] is exact in `f32`.
const MIN_DOT: f32 = 0.9;
/// Exporters leave this much noise on joints that never move. A group with no more is sampled as it begins.
const NOISE: f32 = 1e-6;
/// A wider turn is split into so many frames.
const SPLIT: usize = 4;
/// Bounds the table at 70 MB. Beyond it, all channels go through the reference sampler.
const MAX_TABLE_GROUPS: usize = 400_000;

#[derive(Debug)]
pub(crate) struct Sampler {
    /// The rest pose, with every channel that never changes applied.
    constant: Pose,
    /// One for each group.
    motions: Vec<Motion>,
    /// The groups that the table covers: those with any motion.
    moving: Vec<usize>,
    times: Vec<f64>,
    /// The clip is cut into even slices. For each, the key after its middle, which is right for most times in it.
    keys_after: Vec<u32>,
    slices_a_second: f64,
    /// For each time, one entry for each of `moving`.
    table: Vec<Group>,
    /// For each of those, the cosine of half of each node's turn since the time before, less 1.
    gaps: Vec<f32x4>,
    others: Vec<Channel>,
    /// The times at which all of those are as `constant` has them. Exporters step many channels at a clip's very end.
    others_rest: Range<f32>,
}

/// What the table moves in a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Motion {
    None,
    Rotations,
    Any,
}

impl Sampler {
    pub fn new(skeleton: &Skeleton, clip: &Clip) -> Self {
        let mut plain = PlainPose::sample(skeleton, clip, clip.start);
        let (mut linear, mut others): (Vec<Channel>, Vec<Channel>) =
            clip.channels.iter().filter(|channel| !is_constant(channel)).cloned().partition(is_continuous_linear);

        let constant = Pose::pack(&plain);
        let stirred =
            BTreeSet::from_iter(linear.iter().filter(|one| !is_within(one, NOISE)).map(|one| one.node / LANES));
        linear.retain(|channel| stirred.contains(&(channel.node / LANES)));
        let mut motions = vec![Motion::None; constant.groups.len()];
        for channel in &linear {
            let own = if channel.property == Property::Rotation { Motion::Rotations } else { Motion::Any };
            motions[channel.node / LANES] = motions[channel.node / LANES].max(own);
        }
        let mut moving = Vec::from_iter((0..motions.len()).filter(|group| motions[*group] != Motion::None));
        let mut keys = key_times(&linear);
        if keys.len() * moving.len() > MAX_TABLE_GROUPS {
            others.append(&mut linear);
            moving.clear();
            keys.clear();
        }

        let start = clip.start as f32;
        let rests_until = |channel: &Channel| match channel.interpolation {
            Interpolation::Step => channel.times.iter().copied().find(|time| *time > start).unwrap_or(f32::INFINITY),
            _ => start,
        };
        let others_rest = start..others.iter().map(rests_until).fold(f32::INFINITY, f32::min);
        let (times, keys_after, slices_a_second, table, gaps) = Default::default();
        let mut sampler =
            Self { constant, motions, moving, times, keys_after, slices_a_second, table, gaps, others, others_rest };
        let slices = SPLIT * keys.len().saturating_sub(1);
        for key in keys {
            let previous = sampler.times.last().copied();
            if sampler.push_frame(&linear, key, &mut plain) < MIN_DOT
                && let Some(previous) = previous
            {
                sampler.times.pop();
                sampler.table.truncate(sampler.times.len() * sampler.moving.len());
                sampler.gaps.truncate(sampler.table.len());
                for fraction in (1..=SPLIT).map(|part| part as f64 / SPLIT as f64) {
                    sampler.push_frame(&linear, previous * (1.0 - fraction) + key * fraction, &mut plain);
                }
            }
        }
        if let [first, .., last] = sampler.times[..] {
            sampler.slices_a_second = slices as f64 / (last - first);
            let middles = (0..slices).map(|slice| first + (slice as f64 + 0.5) / sampler.slices_a_second);
            sampler.keys_after = middles.map(|time| sampler.search(time) as u32).collect();
        }
        sampler
    }

    /// Returns the least dot product between a rotation and the same one a frame earlier.
    fn push_frame(&mut self, channels: &[Channel], time: f64, plain: &mut PlainPose) -> f32 {
        for channel in channels {
            apply_channel(channel, time, &mut plain.locals[channel.node]);
        }
        let mut least = 1.0f32;
        for &index in &self.moving {
            let (mut group, mut agreement) = (Group::pack(&plain.locals[index * LANES..]), f32x4::ONE);
            if !self.times.is_empty() {
                let alignment = dot(&self.table[self.table.len() - self.moving.len()].rotation, &group.rotation);
                (group.rotation, agreement) = (group.rotation.map(|part| part.flipsign(alignment)), alignment.abs());
            }
            least = agreement.to_array().into_iter().fold(least, f32::min);
            self.table.push(group);
            self.gaps.push(agreement - f32x4::ONE);
        }
        self.times.push(time);
        least
    }

    /// Writes the clip's pose at `time`, in seconds on the file's axis.
    pub fn sample(&self, skeleton: &Skeleton, time: f64, pose: &mut Pose) {
        let part = pose.part;
        if self.times.len() > 1 {
            dispatch!(Level::new(), simd => self.sample_table(simd, time, part, &mut pose.groups));
            pose.fill_morphs(&self.constant.morphs);
        } else {
            pose.copy_from(&self.constant);
        }
        if !self.others_rest.contains(&(time as f32)) {
            let others = self.others.iter().filter(|channel| part.has(channel.node / LANES));
            others.for_each(|channel| pose.apply(skeleton, channel, time));
        }
    }

    #[inline(always)]
    pub(super) fn sample_table<S: Simd>(&self, simd: S, time: f64, part: Part, groups: &mut [Group]) {
        let next = self.key_after(time);
        let (start, end) = (self.times[next - 1], self.times[next]);
        let t = ((time - start) / (end - start)).clamp(0.0, 1.0) as f32;
        let (from, to) = self.table[(next - 1) * self.moving.len()..].split_at(self.moving.len());
        let series = slerp_series(pair(simd, f32x4::splat(1.0 - t), f32x4::splat(t)));
        let mut entries = from.iter().zip(to).zip(&self.gaps[next * self.moving.len()..]);
        for (index, ((group, constant), motion)) in
            groups.iter_mut().zip(&self.constant.groups).zip(&self.motions).enumerate()
        {
            let entry = if *motion == Motion::None { None } else { entries.next() };
            if !part.has(index) {
                continue;
            }
            if *motion != Motion::Any {
                *group = *constant;
            }
            if let Some(((from, to), &gap)) = entry {
                group.sum_rotations(simd, [from, to], halves(slerp_factor(&series, pair(simd, gap, gap))));
                if *motion == Motion::Any {
                    group.lerp_the_rest(simd, [from, to], t);
                }
            }
        }
    }

    /// The end of the interval that holds a time.
    #[inline(always)]
    fn key_after(&self, time: f64) -> usize {
        let slice = (((time - self.times[0]) * self.slices_a_second) as u32 as usize).min(self.keys_after.len() - 1);
        let guess = self.keys_after[slice] as usize;
        if self.times[guess - 1] <= time && time < self.times[guess] { guess } else { self.search(time) }
    }

    fn search(&self, time: f64) -> usize {
        self.times.partition_point(|&key| key <= time).clamp(1, self.times.len() - 1)
    }
}

/// The coefficients of sin(tθ) / sin θ as a power series in cos θ − 1.
#[inline(always)]
fn slerp_series<S: Simd>(t: f32x8<S>) -> [f32x8<S>; 5] {
    let mut series = [t; 5];
    for power in 1..series.len() {
        let i = power as f32;
        series[power] = series[power - 1] * ((t * t - i * i) * (1.0 / (i * (2.0 * i + 1.0))));
    }
    series
}

#[inline(always)]
fn slerp_factor<S: Simd>(series: &[f32x8<S>; 5], gap: f32x8<S>) -> f32x8<S> {
    series[0] + gap * (series[1] + gap * (series[2] + gap * (series[3] + gap * series[4])))
}

fn is_constant(channel: &Channel) -> bool {
    channel.times.len() == 1 || (channel.interpolation != Interpolation::CubicSpline && is_within(channel, 0.0))
}

/// Whether each key is so near to the first.
fn is_within(channel: &Channel, tolerance: f32) -> bool {
    let first = channel.values[..channel.width()].iter().cycle();
    channel.values.iter().zip(first).all(|(value, first)| (value - first).abs() <= tolerance)
}

fn is_continuous_linear(channel: &Channel) -> bool {
    channel.interpolation == Interpolation::Linear
        && channel.property != Property::MorphWeights
        && channel.times.windows(2).all(|pair| pair[0] < pair[1])
}

/// Every time at which one of the channels has a key, in order.
pub(crate) fn key_times<'a>(channels: impl IntoIterator<Item = &'a Channel>) -> Vec<f64> {
    let mut times: Vec<f32> = Vec::new();
    let mut last: &[f32] = &[];
    for channel in channels {
        if *channel.times != *last {
            last = &channel.times;
            times.extend(last);
        }
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    times.into_iter().map(f64::from).collect()
}
