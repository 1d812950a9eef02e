//! The keys of one of a `.anim` file's curves, of up to four numbers each.

use glam::Vec4;

use super::Yaml;
use crate::error::{Error, Result};
use crate::import::limits::{self, Budget};

const KEYS_PER_SECOND: f64 = 60.0;
const PARTS: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Clone, Copy, Debug)]
struct Key {
    time: f64,
    value: Vec4,
    /// An infinite slope makes a step.
    in_slope: Vec4,
    out_slope: Vec4,
}

/// Never empty. A curve of single numbers has them in `x`.
#[derive(Clone, Debug)]
pub(super) struct Curve(Vec<Key>);

impl Curve {
    /// `None` if it has no keys.
    pub fn read(curve: &Yaml) -> Result<Option<Self>> {
        let key = |key: &Yaml| {
            let is_single = key["value"].pairs().is_empty();
            let value = if is_single {
                Vec4::X * key.number("value", 0.0)? as f32
            } else {
                let [x, y, z, w] = PARTS.map(|part| key["value"].number(part, 0.0).map(|number| number as f32));
                Vec4::new(x?, y?, z?, w?)
            };
            let slope = |name: &str| {
                let part = |part| if is_single { &key[name] } else { &key[name][part] };
                Vec4::from(PARTS.map(|name| part(name).text().parse().unwrap_or(0.0)))
            };
            Ok(Key { time: key.number("time", 0.0)?, value, in_slope: slope("inSlope"), out_slope: slope("outSlope") })
        };
        let keys = curve["m_Curve"].items().iter().map(key).collect::<Result<Vec<_>>>()?;
        let is_usable = keys.is_sorted_by(|a, b| a.time <= b.time)
            && keys.iter().all(|key| key.time.abs() <= limits::KEY_SECONDS.into());
        if !is_usable {
            return Err(Error::new("the times of its keys are out of order or out of range"));
        }
        Ok((!keys.is_empty()).then_some(Self(keys)))
    }

    pub fn end(&self) -> f64 {
        self.0[self.0.len() - 1].time
    }

    pub fn sample_times(&self, budget: &mut Budget) -> Result<Vec<f32>> {
        let mut times = vec![self.0[0].time as f32];
        for pair in self.0.windows(2) {
            let (from, span) = (pair[0].time, pair[1].time - pair[0].time);
            let is_flat = pair[0].value == pair[1].value && [pair[0].out_slope, pair[1].in_slope] == [Vec4::ZERO; 2];
            let parts = if is_flat { 1 } else { parts_of(span) };
            budget.spend(parts, size_of::<[f32; 5]>())?;
            times.extend((1..=parts).map(|part| (from + span * part as f64 / parts as f64) as f32));
        }
        Ok(times)
    }

    /// A cubic Hermite curve.
    pub fn at(&self, time: f32) -> Vec4 {
        let next = self.0.partition_point(|key| key.time as f32 <= time);
        let (from, Some(to)) = (self.0[next.saturating_sub(1)], self.0.get(next).filter(|_| next > 0)) else {
            return self.0[next.saturating_sub(1)].value;
        };
        let span = (to.time - from.time) as f32;
        let t = (f64::from(time) - from.time) as f32 / span;
        let bends = (from.out_slope * (t - 1.0) + to.in_slope * t) * span * t * (t - 1.0);
        let curved = from.value.lerp(to.value, t * t * (3.0 - 2.0 * t)) + bends;
        Vec4::select(bends.is_finite_mask(), curved, from.value)
    }
}

/// How many even steps a stretch of a curve is sampled in.
pub(super) fn parts_of(seconds: f64) -> usize {
    (seconds * KEYS_PER_SECOND - 0.01).ceil().max(1.0) as usize
}
