//! What must be added to one pose to get another.

use wide::f32x4;

use super::{Pose, normalized};

/// Rotations are modified Rodrigues vectors, which can be scaled and summed, and need no trigonometry.
#[derive(Clone, Debug)]
pub(crate) struct Difference {
    /// The translation, the rotation and the scale of four nodes.
    groups: Vec<[[f32x4; 3]; 3]>,
    morphs: Vec<f32>,
}

#[inline(always)]
pub(super) fn product([ax, ay, az, aw]: [f32x4; 4], [bx, by, bz, bw]: [f32x4; 4]) -> [f32x4; 4] {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

fn quaternion([x, y, z]: [f32x4; 3]) -> [f32x4; 4] {
    let twice = f32x4::splat(2.0) / (f32x4::ONE + x * x + y * y + z * z);
    [x * twice, y * twice, z * twice, twice - f32x4::ONE]
}

impl Difference {
    /// Each joint turns the shorter way.
    pub fn between(from: &Pose, to: &Pose) -> Self {
        let groups = from.groups.iter().zip(&to.groups).map(|(from, to)| {
            let [x, y, z, w] = from.rotation;
            let turn = product(to.rotation, [-x, -y, -z, w]);
            let [x, y, z, w] = turn.map(|part| part.flipsign(turn[3]));
            let minus = |a: [f32x4; 3], b: [f32x4; 3]| std::array::from_fn(|axis| a[axis] - b[axis]);
            let rotation = [x, y, z].map(|part| part / (f32x4::ONE + w).max(f32x4::splat(0.1)));
            [minus(to.translation, from.translation), rotation, minus(to.scale, from.scale)]
        });
        Self {
            groups: groups.collect(),
            morphs: from.morphs.iter().zip(&to.morphs).map(|(from, to)| to - from).collect(),
        }
    }
}

impl Pose {
    /// Adds the sum of some differences, each times its factor.
    pub fn add<const N: usize>(&mut self, parts: [(&Difference, f32); N]) {
        for (index, group) in self.groups_mut() {
            let sum = |part: usize, axis: usize| {
                parts
                    .iter()
                    .fold(f32x4::ZERO, |sum, (difference, factor)| sum + difference.groups[index][part][axis] * *factor)
            };
            for axis in 0..3 {
                group.translation[axis] += sum(0, axis);
                group.scale[axis] += sum(2, axis);
            }
            let turned = product(quaternion([0, 1, 2].map(|axis| sum(1, axis))), group.rotation);
            group.rotation = normalized(turned);
        }
        for (index, weight) in self.morphs.iter_mut().enumerate() {
            *weight += parts.iter().map(|(difference, factor)| difference.morphs[index] * factor).sum::<f32>();
        }
    }

    /// Makes this pose the change from `reference`, in each node's own space, as an additive clip is.
    pub fn subtract(&mut self, reference: &Self) {
        self.combine(reference, -1.0);
    }

    /// Undoes [`Self::subtract`]: makes this change the pose that it gives on top of `below`.
    pub fn add_onto(&mut self, below: &Self) {
        self.combine(below, 1.0);
    }

    fn combine(&mut self, other: &Self, sign: f32) {
        for (index, mine) in self.groups_mut() {
            let other = &other.groups[index];
            for axis in 0..3 {
                mine.translation[axis] += other.translation[axis] * sign;
                mine.scale[axis] += other.scale[axis] * sign;
            }
            let [x, y, z, w] = other.rotation;
            mine.rotation = product([x * sign, y * sign, z * sign, w], mine.rotation);
        }
        self.morphs.iter_mut().zip(&other.morphs).for_each(|(mine, other)| *mine += other * sign);
    }
}

/// A curve that leaves 0 with a slope of 1, and is back at rest at `span`.
pub(crate) fn swell(at: f64, span: f64) -> f64 {
    let at = at.clamp(0.0, span);
    at * (1.0 - at / span) * (1.0 - at / span)
}
