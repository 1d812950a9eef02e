//! Pose maths: sample, blend, local-to-model and skin. Each writes into the caller's buffers.
//!
//! A [`Pose`] holds four nodes side by side in each vector, so one instruction does four nodes at once.

mod difference;
mod hierarchy;
mod list;
mod pairs;
pub(crate) mod reference;
mod sampler;
mod shares;
pub(crate) mod skin;
#[cfg(test)]
mod tests;

pub(crate) use difference::{Difference, swell};
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};
pub(crate) use hierarchy::Hierarchy;
pub(crate) use list::PoseList;
use reference::sample_channel;
pub(crate) use sampler::{Sampler, key_times};
use wide::f32x4;

use crate::rig::{Channel, Property, Skeleton, Transform};

const LANES: usize = 4;

/// The local transforms of four nodes.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
struct Group {
    rotation: [f32x4; 4],
    translation: [f32x4; 3],
    scale: [f32x4; 3],
}

impl Group {
    /// The first four, or as many as there are.
    #[inline(always)]
    fn pack(transforms: &[Transform]) -> Self {
        let lane = |lane: usize| transforms.get(lane).unwrap_or(&Transform::IDENTITY);
        let lanes = [lane(0), lane(1), lane(2), lane(3)];
        let parts = |of: fn(&Transform) -> Vec4| {
            let row = |lane: usize| f32x4::from_array(of(lanes[lane]).to_array());
            f32x4::transpose([row(0), row(1), row(2), row(3)])
        };
        let [x, y, z, _] = parts(|local| local.translation.extend(0.0));
        let [sx, sy, sz, _] = parts(|local| local.scale.extend(0.0));
        Self { translation: [x, y, z], rotation: parts(|local| local.rotation.into()), scale: [sx, sy, sz] }
    }

    fn pack_all(transforms: &[Transform], groups: &mut Vec<Self>) {
        let (whole, rest) = transforms.as_chunks::<LANES>();
        groups.extend(whole.iter().map(|transforms| Self::pack(transforms)));
        groups.extend((!rest.is_empty()).then(|| Self::pack(rest)));
    }
}

/// Every node's local transform, and the morph weights.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pose {
    groups: Vec<Group>,
    pub morphs: Vec<f32>,
    /// Sampling, blending and placing may pass over the other nodes, and leave them as they were.
    pub part: Part,
}

impl Pose {
    pub fn rest(skeleton: &Skeleton) -> Self {
        Self::pack(&reference::PlainPose::rest(skeleton))
    }

    fn pack(plain: &reference::PlainPose) -> Self {
        Self::of_locals(&plain.locals, &plain.morphs)
    }

    /// Undoes [`Self::unpack`].
    pub fn of_locals(locals: &[Transform], morphs: &[f32]) -> Self {
        let mut groups = Vec::with_capacity(locals.len().div_ceil(LANES));
        Group::pack_all(locals, &mut groups);
        Self { groups, morphs: morphs.to_vec(), part: Part::ALL }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.fill(&other.groups, &other.morphs);
    }

    #[inline]
    fn fill(&mut self, groups: &[Group], morphs: &[f32]) {
        if self.part == Part::ALL {
            self.groups.copy_from_slice(groups);
        } else {
            self.groups_mut().for_each(|(index, group)| *group = groups[index]);
        }
        self.fill_morphs(morphs);
    }

    #[inline]
    fn fill_morphs(&mut self, morphs: &[f32]) {
        if !self.morphs.is_empty() {
            self.morphs.copy_from_slice(morphs);
        }
    }

    #[inline(always)]
    fn groups_mut(&mut self) -> impl Iterator<Item = (usize, &mut Group)> {
        let part = self.part;
        self.groups.iter_mut().enumerate().filter(move |(index, _)| part.has(*index))
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.groups[..]) + size_of_val(&self.morphs[..])
    }

    #[inline]
    pub fn local(&self, node: usize) -> Transform {
        let Group { translation: [x, y, z], rotation: [i, j, k, w], scale: [sx, sy, sz] } = &self.groups[node / LANES];
        let lane = |vector: &f32x4| vector.as_array()[node % LANES];
        Transform {
            translation: Vec3::new(lane(x), lane(y), lane(z)),
            rotation: Quat::from_xyzw(lane(i), lane(j), lane(k), lane(w)),
            scale: Vec3::new(lane(sx), lane(sy), lane(sz)),
        }
    }

    /// Makes `locals` the transforms of the first so many nodes.
    pub fn unpack(&self, nodes: usize, locals: &mut Vec<Transform>) {
        locals.resize(self.groups.len() * LANES, Transform::IDENTITY);
        for (group, locals) in self.groups.iter().zip(locals.as_chunks_mut::<LANES>().0) {
            let &Group { translation: [x, y, z], rotation, scale: [sx, sy, sz] } = group;
            let (translations, scales) = (f32x4::transpose([x, y, z, z]), f32x4::transpose([sx, sy, sz, sz]));
            let rotations = f32x4::transpose(rotation);
            for (lane, local) in locals.iter_mut().enumerate() {
                *local = Transform {
                    translation: Vec3::from_slice(translations[lane].as_array()),
                    rotation: Quat::from_array(rotations[lane].to_array()),
                    scale: Vec3::from_slice(scales[lane].as_array()),
                };
            }
        }
        locals.truncate(nodes);
    }

    pub fn set_local(&mut self, node: usize, local: Transform) {
        let Group { translation, rotation, scale } = &mut self.groups[node / LANES];
        let set = |vectors: &mut [f32x4], values: &[f32]| {
            vectors.iter_mut().zip(values).for_each(|(vector, value)| vector.as_mut_array()[node % LANES] = *value);
        };
        set(translation, &local.translation.to_array());
        set(rotation, &local.rotation.to_array());
        set(scale, &local.scale.to_array());
    }

    pub fn rotation(&self, node: usize) -> Quat {
        Quat::from_array(self.groups[node / LANES].rotation.each_ref().map(|part| part.as_array()[node % LANES]))
    }

    /// Sets the part of the pose that the channel animates to its value at `time`.
    fn apply(&mut self, skeleton: &Skeleton, channel: &Channel, time: f64) {
        let group = &mut self.groups[channel.node / LANES];
        let vectors: &mut [f32x4] = match channel.property {
            Property::Translation => &mut group.translation,
            Property::Rotation => &mut group.rotation,
            Property::Scale => &mut group.scale,
            Property::MorphWeights => {
                return sample_channel(channel, time, &mut self.morphs[skeleton.nodes[channel.node].morphs.clone()]);
            }
        };
        let mut value = [0.0; 4];
        sample_channel(channel, time, &mut value[..vectors.len()]);
        for (vector, value) in vectors.iter_mut().zip(value) {
            vector.as_mut_array()[channel.node % LANES] = value;
        }
    }

    /// For each node, the cosine of half its turn from one pose to the other.
    pub fn agreement(&self, other: &Self) -> impl Iterator<Item = f32> {
        self.groups.iter().zip(&other.groups).flat_map(|(a, b)| dot(&a.rotation, &b.rotation).abs().to_array())
    }

    /// The least [`Self::agreement`] of any node.
    pub fn least_agreement(&self, other: &Self) -> f32 {
        let lanes = self.groups.iter().zip(&other.groups).map(|(a, b)| dot(&a.rotation, &b.rotation).abs());
        lanes.fold(f32x4::ONE, f32x4::fast_min).to_array().into_iter().fold(1.0, f32::min)
    }

    pub fn translate(&mut self, node: usize, offset: Vec3) {
        for (vector, offset) in self.groups[node / LANES].translation.iter_mut().zip(offset.to_array()) {
            let mut lanes = [0.0; LANES];
            lanes[node % LANES] = offset;
            *vector += f32x4::from_array(lanes);
        }
    }
}

#[inline(always)]
fn lerp(a: &[f32x4; 3], b: &[f32x4; 3], t: f32x4) -> [f32x4; 3] {
    std::array::from_fn(|i| a[i] + (b[i] - a[i]) * t)
}

#[inline(always)]
fn dot(a: &[f32x4; 4], b: &[f32x4; 4]) -> f32x4 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline(always)]
fn normalized(rotations: [f32x4; 4]) -> [f32x4; 4] {
    let inverse_length = f32x4::ONE / dot(&rotations, &rotations).sqrt();
    std::array::from_fn(|i| rotations[i] * inverse_length)
}

/// Moves `pose` toward `other` by `weight`: linearly, and rotations by normalized lerp along the shorter arc.
/// A weight above 1 extrapolates.
pub(crate) fn blend(pose: &mut Pose, other: &Pose, weight: f32) {
    if weight == 0.0 {
        return;
    }
    if weight == 1.0 {
        return pose.copy_from(other);
    }
    let groups = pose.groups.iter_mut().zip(&other.groups).enumerate();
    dispatch!(Level::new(), simd => for (index, (own, other)) in groups {
        if pose.part.has(index) {
            *own = own.blended(simd, other, weight);
        }
    });
    for (a, b) in pose.morphs.iter_mut().zip(&other.morphs) {
        *a += (b - *a) * weight;
    }
}

/// The same on the nodes of a mask alone.
pub(crate) fn blend_masked(skeleton: &Skeleton, pose: &mut Pose, other: &Pose, weight: f32, mask: &[bool]) {
    for (index, own) in pose.groups_mut() {
        let lanes = std::array::from_fn(|lane| f32::from(mask.get(index * LANES + lane) == Some(&true)));
        let is_in = f32x4::from_array(lanes).simd_gt(f32x4::ZERO);
        if is_in.any() {
            let Group { translation, rotation, scale } =
                dispatch!(Level::new(), simd => own.blended(simd, &other.groups[index], weight));
            let vectors = [
                (&mut own.translation[..], &translation[..]),
                (&mut own.rotation, &rotation),
                (&mut own.scale, &scale),
            ];
            for (own, blended) in vectors {
                own.iter_mut().zip(blended).for_each(|(own, blended)| *own = is_in.select(*blended, *own));
            }
        }
    }
    if !pose.morphs.is_empty() {
        let masked = skeleton.nodes.iter().zip(mask).filter(|(_, is_in)| **is_in);
        for morph in masked.flat_map(|(node, _)| node.morphs.clone()) {
            pose.morphs[morph] += (other.morphs[morph] - pose.morphs[morph]) * weight;
        }
    }
}

/// The rotation of a matrix that may also scale, shear or mirror.
pub(crate) fn orientation(matrix: &Affine3A) -> Quat {
    let y = Vec3::from(matrix.matrix3.y_axis).normalize_or(Vec3::Y);
    let z = Vec3::from(matrix.matrix3.x_axis).cross(y).normalize_or(y.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z))
}

/// Which nodes of a pose are worked out: a bit for each group. Groups past the 64th share the last, which is always set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Part(u64);

impl Part {
    pub const ALL: Self = Self(u64::MAX);

    /// The groups that it takes to place these nodes: theirs and their ancestors'.
    pub fn placing(skeleton: &Skeleton, nodes: impl Iterator<Item = usize>) -> Self {
        Self::ALL.among(nodes.flat_map(|node| skeleton.ancestry(node)))
    }

    /// Those of its groups that have one of these nodes.
    pub fn among(self, nodes: impl Iterator<Item = usize>) -> Self {
        Self(self.0 & nodes.fold(1 << 63, |bits, node| bits | 1 << (node / LANES).min(63)))
    }

    pub fn has_node(self, node: usize) -> bool {
        self.has(node / LANES)
    }

    #[inline(always)]
    fn has(self, group: usize) -> bool {
        self.0 >> group.min(63) & 1 == 1
    }
}
