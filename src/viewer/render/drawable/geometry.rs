//! All the primitives of a rig in one vertex list, one index list and one table.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::rig::{MorphTarget, Primitive};

/// The largest buffer that every device takes.
const MAX_BYTES: usize = 256 << 20;

/// Laid out as `Vertex` in `figure.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Vertex {
    position: Vec3,
    /// Zero asks for flat shading.
    normal: Vec3,
    uv: Vec2,
    color: [u16; 4],
    /// The start and end of its entries in the table.
    influences: [u32; 2],
}

/// The run of vertices that a morph target moves. Most targets move a small part of their mesh.
pub(crate) struct MorphSpan {
    pub vertices: Range<u32>,
    pub first_entry: u32,
}

pub(crate) struct Shape {
    pub indices: Range<u32>,
    pub morph_spans: Vec<MorphSpan>,
}

#[derive(Default)]
pub(crate) struct Geometry {
    pub vertices: Vec<Vertex>,
    /// Into the whole vertex list, because not every device can add a base vertex.
    pub indices: Vec<u32>,
    /// What a vertex can have any number of: influences, as two (joint, weight) pairs an entry,
    /// and morph offsets, as an entry for the position and one for the normal.
    pub table: Vec<Vec4>,
    pub shapes: Vec<Shape>,
}

impl Geometry {
    /// The index of the new shape, or `None` if there is no room for it.
    pub fn add(&mut self, primitive: &Primitive) -> Option<usize> {
        let moved: Vec<Range<usize>> = primitive.morph_targets.iter().map(moved_vertices).collect();
        let entries = primitive.positions.len() * primitive.influences_per_vertex.div_ceil(2)
            + moved.iter().map(|vertices| 2 * vertices.len()).sum::<usize>();
        let fits = has_room(&self.vertices, primitive.positions.len())
            && has_room(&self.indices, primitive.indices.len())
            && has_room(&self.table, entries);
        if !fits {
            return None;
        }

        let (first_vertex, first_index) = (self.vertices.len() as u32, self.indices.len() as u32);
        for vertex in 0..primitive.positions.len() {
            self.add_vertex(primitive, vertex);
        }
        self.indices.extend(primitive.indices.iter().map(|index| first_vertex + index));
        let targets = primitive.morph_targets.iter().zip(moved);
        let morph_spans = targets.map(|(target, moved)| self.add_morph_span(target, moved, first_vertex)).collect();
        self.shapes.push(Shape { indices: first_index..self.indices.len() as u32, morph_spans });
        Some(self.shapes.len() - 1)
    }

    fn add_vertex(&mut self, primitive: &Primitive, vertex: usize) {
        let first_entry = self.table.len() as u32;
        let influences = primitive.influences_of(vertex).iter().filter(|influence| influence.weight != 0.0);
        let mut pairs = influences.map(|influence| Vec2::new(influence.joint as f32, influence.weight));
        while let Some(pair) = pairs.next() {
            self.table.push((pair, pairs.next().unwrap_or_default()).into());
        }
        let color = primitive.colors.get(vertex).unwrap_or(&Vec4::ONE);
        self.vertices.push(Vertex {
            position: primitive.positions[vertex],
            normal: primitive.normals.get(vertex).copied().unwrap_or_default(),
            uv: primitive.uvs.get(vertex).copied().unwrap_or_default(),
            color: color.to_array().map(|channel| (channel * f32::from(u16::MAX)) as u16),
            influences: [first_entry, self.table.len() as u32],
        });
    }

    fn add_morph_span(&mut self, target: &MorphTarget, moved: Range<usize>, first_vertex: u32) -> MorphSpan {
        let first_entry = self.table.len() as u32;
        self.table.extend(moved.clone().flat_map(|vertex| offsets(target, vertex).map(|offset| offset.extend(0.0))));
        MorphSpan { vertices: first_vertex + moved.start as u32..first_vertex + moved.end as u32, first_entry }
    }
}

fn has_room<T>(list: &[T], more: usize) -> bool {
    list.len() + more <= MAX_BYTES / size_of::<T>()
}

fn offsets(target: &MorphTarget, vertex: usize) -> [Vec3; 2] {
    [&target.positions, &target.normals].map(|offsets| offsets.get(vertex).copied().unwrap_or_default())
}

fn moved_vertices(target: &MorphTarget) -> Range<usize> {
    let vertices = 0..target.positions.len().max(target.normals.len());
    let mut moved = vertices.filter(|&vertex| offsets(target, vertex) != [Vec3::ZERO; 2]);
    moved.next().map_or(0..0, |first| first..moved.next_back().unwrap_or(first) + 1)
}
