//! Meshes, with their skins, materials and textures.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

/// A mesh on a node. A skinned one ignores that node's transform, as glTF says.
#[derive(Clone, Debug)]
pub(crate) struct Mesh {
    pub node: usize,
    pub skin: Option<usize>,
    /// Shared by all the nodes that carry the same glTF mesh.
    pub primitives: Arc<[Primitive]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Skin {
    /// Node indices.
    pub joints: Vec<usize>,
    /// The inverse bind matrices, one for each joint.
    pub joint_from_mesh: Vec<Affine3A>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Influence {
    /// An index into the joints of every skin that the primitive is used with.
    pub joint: u32,
    pub weight: f32,
}

/// A triangle list. Each attribute has one entry a vertex, or is empty where the file has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Primitive {
    pub positions: Vec<Vec3>,
    /// Empty means flat shading.
    pub normals: Vec<Vec3>,
    /// For the base colour texture, with its texture transform applied.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA.
    pub colors: Vec<Vec4>,
    /// `influences_per_vertex` for each vertex, summing to 1.
    pub influences: Vec<Influence>,
    /// 0 in a primitive that follows its node rigidly.
    pub influences_per_vertex: usize,
    /// As many as the node has morph weights, or none.
    pub morph_targets: Vec<MorphTarget>,
    pub indices: Vec<u32>,
    pub material: Option<usize>,
}

impl Primitive {
    pub fn influences_of(&self, vertex: usize) -> &[Influence] {
        &self.influences[vertex * self.influences_per_vertex..][..self.influences_per_vertex]
    }
}

/// Offsets for each vertex; either list may be empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AlphaMode {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

#[derive(Clone, Debug)]
pub(crate) struct Material {
    /// Empty where it has none.
    pub name: String,
    /// Linear RGBA.
    pub base_color: Vec4,
    pub texture: Option<usize>,
    pub alpha: AlphaMode,
    pub double_sided: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// A PNG, JPEG or WebP image with a readable header. It stays encoded: only the viewer needs its pixels.
#[derive(Clone, Debug)]
pub(crate) struct Texture {
    pub name: String,
    pub encoded: Arc<[u8]>,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
}
