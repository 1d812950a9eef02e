//! A character as plain data (skeleton, clips and meshes), and the maths that poses it.
//!
//! `import` checks every invariant stated here once, so nothing that reads a rig can fail.
//! All numbers are finite and all indices are in range.

mod clip;
mod mesh;
pub(crate) mod pose;
mod skeleton;

pub(crate) use clip::{Channel, Clip, Event, Interpolation, Property};
pub(crate) use mesh::{AlphaMode, Influence, Material, Mesh, MorphTarget, Primitive, Skin, Texture, Wrap};
pub(crate) use skeleton::{Node, Skeleton, Transform, decompose, unit_rotation};

#[derive(Clone, Debug, Default)]
pub(crate) struct Rig {
    pub skeleton: Skeleton,
    /// In file order, with unique names that are never empty.
    pub clips: Vec<Clip>,
    /// The meshes of the default scene, one for each node that carries one.
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
}
