//! A clip laid out for fast sampling, with no loss.
//!
//! Linear channels are resampled at every time where any of them has a key. That changes no curve, and then one
//! search and one fraction serve all nodes. Other channels go through the reference sampler.

use std::collections::BTreeMap;
use std::ops::Range;

use wide::f32x4;

use super::reference::{PlainPose, apply_channel};
use super::{Group, LANES, Pose, dot, lerp, weighted};
use crate::rig::{Channel, Clip, Interpolation, Property, Skeleton};

/// Neighbouring frames are at least this close, so that the series in [`slerp_factor`] is exact in `f32`.
const MIN_DOT: f32 = 0.9;
/// With no more gap than this, which is rounding, the series is its first term to the last digit.
const NO_GAP: f32x4 = f32x4::from_array([-f32::EPSILON; LANES]);
/// Bounds the table at 70 MB. Beyond it, all channels go through the reference sampler.
const MAX_TABLE_GROUPS: usize = 400_000;

#[derive(Debug)]
pub(crate) struct Sampler {
    /// The rest pose, with every channel that never changes applied.
    constant: Pose,
    /// The groups that the table covers, each with whether more than its rotations move.
    moving: Vec<(usize, bool)>,
    times: Vec<f64>,
    keys_a_second: f64,
    /// For each time, one entry for each of `moving`.
    table: Vec<Entry>,
    others: Vec<Channel>,
    /// The times at which all of those are as `constant` has them. Exporters step many channels at a clip's very end.
    others_rest: Range<f32>,
}

#[derive(Debug)]
struct Entry {
    group: Group,
    /// The cosine of half of each node's turn since the time before, less 1.
    gap: f32x4,
}

impl Sampler {
    pub fn new(skeleton: &Skeleton, clip: &Clip) -> Self {
        let mut plain = PlainPose::sample(skeleton, clip, clip.start);
        let (mut linear, mut others): (Vec<Channel>, Vec<Channel>) =
            clip.channels.iter().filter(|channel| !is_constant(channel)).cloned().partition(is_continuous_linear);

        let mut moving = BTreeMap::new();
        for channel in &linear {
            *moving.entry(channel.node / LANES).or_default() |= channel.property != Property::Rotation;
        }
        let mut moving = Vec::from_iter(moving);
        let mut keys = key_times(&linear);
        if keys.len() * moving.len() > MAX_TABLE_GROUPS {
            others.append(&mut linear);
            moving.clear();
            keys.clear();
        }

        let constant = Pose::pack(&plain);

        let keys_a_second =
            keys.first().zip(keys.last()).map_or(0.0, |(first, last)| (keys.len() - 1) as f64 / (last - first));
        let start = clip.start as f32;
        let rests_until = |channel: &Channel| match channel.interpolation {
            Interpolation::Step => channel.times.iter().copied().find(|time| *time > start).unwrap_or(f32::INFINITY),
            _ => start,
        };
        let others_rest = start..others.iter().map(rests_until).fold(f32::INFINITY, f32::min);
        let (times, table) = Default::default();
        let mut sampler = Self { constant, moving, times, keys_a_second, table, others, others_rest };
        for key in keys {
            let previous = sampler.times.last().copied();
            if sampler.push_frame(&linear, key, &mut plain) < MIN_DOT
                && let Some(previous) = previous
            {
                sampler.times.pop();
                sampler.table.truncate(sampler.times.len() * sampler.moving.len());
                for fraction in [0.25, 0.5, 0.75, 1.0] {
                    sampler.push_frame(&linear, previous * (1.0 - fraction) + key * fraction, &mut plain);
                }
            }
        }
        sampler
    }

    /// Returns the least dot product between a rotation and the same one a frame earlier.
    fn push_frame(&mut self, channels: &[Channel], time: f64, plain: &mut PlainPose) -> f32 {
        for channel in channels {
            apply_channel(channel, time, &mut plain.locals[channel.node]);
        }
        let mut least = 1.0f32;
        for &(index, _) in &self.moving {
            let (mut group, mut agreement) = (Group::pack(&plain.locals[index * LANES..]), f32x4::ONE);
            if !self.times.is_empty() {
                let alignment = dot(&self.table[self.table.len() - self.moving.len()].group.rotation, &group.rotation);
                (group.rotation, agreement) = (group.rotation.map(|part| part.flipsign(alignment)), alignment.abs());
            }
            least = agreement.to_array().into_iter().fold(least, f32::min);
            self.table.push(Entry { group, gap: agreement - f32x4::ONE });
        }
        self.times.push(time);
        least
    }

    /// Writes the clip's pose at `time`, in seconds on the file's axis.
    pub fn sample(&self, skeleton: &Skeleton, time: f64, pose: &mut Pose) {
        let part = pose.part;
        pose.copy_from(&self.constant);
        if self.times.len() > 1 {
            self.sample_table(time, pose);
        }
        if !self.others_rest.contains(&(time as f32)) {
            let others = self.others.iter().filter(|channel| part.has(channel.node / LANES));
            others.for_each(|channel| pose.apply(skeleton, channel, time));
        }
    }

    #[inline(always)]
    fn sample_table(&self, time: f64, pose: &mut Pose) {
        let next = self.key_after(time);
        let (start, end) = (self.times[next - 1], self.times[next]);
        let t = ((time - start) / (end - start)).clamp(0.0, 1.0) as f32;
        let (from, to) = self.table[(next - 1) * self.moving.len()..].split_at(self.moving.len());
        let (leaving, arriving, fraction) = (slerp_series(1.0 - t), slerp_series(t), f32x4::splat(t));
        for ((&(index, shifts), Entry { group: a, .. }), &Entry { group: ref b, gap }) in
            self.moving.iter().zip(from).zip(to)
        {
            if !pose.part.has(index) {
                continue;
            }

            let (of_a, of_b) = match gap.simd_ge(NO_GAP).all() {
                true => (leaving[0], arriving[0]),
                false => (slerp_factor(&leaving, gap), slerp_factor(&arriving, gap)),
            };
            let group = &mut pose.groups[index];
            group.rotation = weighted(&a.rotation, of_a, &b.rotation, of_b);
            if shifts {
                group.translation = lerp(&a.translation, &b.translation, fraction);
                group.scale = lerp(&a.scale, &b.scale, fraction);
            }
        }
    }

    /// The end of the interval that holds a time.
    #[inline(always)]
    fn key_after(&self, time: f64) -> usize {
        let last = self.times.len() - 1;
        // Most clips are keyed evenly, so the first guess is right.
        let guess = (((time - self.times[0]) * self.keys_a_second) as u32 as usize + 1).min(last);
        if self.times[guess - 1] <= time && time < self.times[guess] {
            return guess;
        }
        self.times.partition_point(|&key| key <= time).clamp(1, last)
    }
}

/// The coefficients of sin(tθ) / sin θ as a power series in cos θ − 1.
#[inline(always)]
fn slerp_series(t: f32) -> [f32x4; 5] {
    let mut coefficient = t;
    std::array::from_fn(|power| {
        let i = power as f32;
        if power > 0 {
            coefficient *= (t * t - i * i) * (1.0 / (i * (2.0 * i + 1.0)));
        }
        f32x4::splat(coefficient)
    })
}

#[inline(always)]
fn slerp_factor(series: &[f32x4; 5], gap: f32x4) -> f32x4 {
    series[0] + gap * (series[1] + gap * (series[2] + gap * (series[3] + gap * series[4])))
}

fn is_constant(channel: &Channel) -> bool {
    let width = channel.width();
    channel.times.len() == 1
        || (channel.interpolation != Interpolation::CubicSpline
            && channel.values.chunks(width).all(|key| key == &channel.values[..width]))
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
