//! From a pose's local transforms to each node's matrix in one space.

use bytemuck::{cast_mut, cast_ref};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u8x32};
use glam::Affine3A;
use wide::f32x4;

use super::pairs::pair;
use super::{Group, LANES, Part, Pose};
use crate::rig::Skeleton;

/// Each node with its parent, a generation at a time, so that one product need not wait for the last.
#[derive(Debug)]
pub(crate) struct Hierarchy(Vec<(usize, usize)>);

const NO_PARENT: usize = usize::MAX;

impl Hierarchy {
    pub fn new(skeleton: &Skeleton) -> Self {
        let parents = skeleton.nodes.iter().map(|node| node.parent.unwrap_or(NO_PARENT));
        let (mut links, mut depths) = (Vec::from_iter(parents.enumerate()), Vec::<usize>::new());
        for &(_, parent) in &links {
            depths.push(depths.get(parent).map_or(0, |depth| depth + 1));
        }
        links.sort_by_key(|(node, _)| depths[*node]);
        Self(links)
    }

    /// Fills `space_from_node`, which has one matrix a node.
    pub fn place(&self, pose: &Pose, space_from_model: Affine3A, space_from_node: &mut [Affine3A]) {
        dispatch!(Level::new(), simd => match pose.part {
            // With the part known, its tests are compiled away.
            Part::ALL => self.place_part(simd, Part::ALL, &pose.groups, &space_from_model, space_from_node),
            part => self.place_part(simd, part, &pose.groups, &space_from_model, space_from_node),
        });
    }

    #[inline(always)]
    pub(super) fn place_part<S: Simd>(
        &self,
        simd: S,
        part: Part,
        groups: &[Group],
        top: &Affine3A,
        matrices: &mut [Affine3A],
    ) {
        for (index, (group, matrices)) in groups.iter().zip(matrices.chunks_mut(LANES)).enumerate() {
            if part.has(index) {
                // A loop of a fixed length keeps the matrices in registers, where a `zip` would not.
                for (lane, local) in group.matrices().iter().enumerate() {
                    if let Some(matrix) = matrices.get_mut(lane) {
                        *matrix = *local;
                    }
                }
            }
        }
        for &(node, parent) in &self.0 {
            if part.has_node(node) {
                matrices[node] = product(simd, matrices.get(parent).unwrap_or(top), &matrices[node]);
            }
        }
    }
}

#[inline(always)]
fn product<S: Simd>(simd: S, parent: &Affine3A, local: &Affine3A) -> Affine3A {
    let [x, y, z, origin] = *cast_ref::<_, [f32x4; 4]>(parent);
    let (axes, mut product) = ([pair(simd, x, x), pair(simd, y, y), pair(simd, z, z)], *local);
    for (index, columns) in cast_mut::<_, [[f32; 8]; 2]>(&mut product).iter_mut().enumerate() {
        let given = f32x8::load_array_ref(simd, columns);
        let turned = axes[0] * spread(given, 0) + axes[1] * spread(given, 1) + axes[2] * spread(given, 2);
        (if index == 0 { turned } else { turned + pair(simd, f32x4::ZERO, origin) }).store_array(columns);
    }
    product
}

/// One lane of each half, in all of that half's lanes.
#[inline(always)]
fn spread<S: Simd>(pair: f32x8<S>, lane: usize) -> f32x8<S> {
    pair.swizzle_dyn_within_blocks(u8x32::from_fn(pair.simd, |byte| (4 * lane + byte % 4) as u8))
}

impl Group {
    /// Each node's parent's space from its own.
    #[inline(always)]
    fn matrices(&self) -> [Affine3A; LANES] {
        let ([x, y, z, w], [sx, sy, sz]) = (self.rotation, self.scale);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let columns = [
            [(f32x4::ONE - (yy + zz)) * sx, (xy + wz) * sx, (xz - wy) * sx],
            [(xy - wz) * sy, (f32x4::ONE - (xx + zz)) * sy, (yz + wx) * sy],
            [(xz + wy) * sz, (yz - wx) * sz, (f32x4::ONE - (xx + yy)) * sz],
            self.translation,
        ];
        let mut matrices = [Affine3A::ZERO; LANES];
        for (column, [x, y, z]) in columns.into_iter().enumerate() {
            for (matrix, numbers) in matrices.iter_mut().zip(f32x4::transpose([x, y, z, z])) {
                cast_mut::<_, [f32x4; 4]>(matrix)[column] = numbers;
            }
        }
        matrices
    }
}
