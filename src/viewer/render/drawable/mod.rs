//! A rig in the form that the GPU wants, still in main memory.

mod bones;
mod geometry;
mod images;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

pub(super) use bones::Bones;
pub(super) use geometry::{Geometry, Shape, Vertex};
use glam::Vec4;
pub(super) use images::{Image, Images};

use crate::rig::{AlphaMode, Material, Primitive, Rig, Skin};
use crate::text::count;

const PLAIN: Material = Material {
    name: String::new(),
    base_color: Vec4::new(0.55, 0.55, 0.55, 1.0),
    texture: None,
    alpha: AlphaMode::Opaque,
    double_sided: false,
};

/// Where the matrices that move a part come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mover {
    Node(usize),
    Skin(usize),
    Bones,
}

/// One primitive on one node.
pub(super) struct Part {
    /// An index into the geometry's shapes.
    pub shape: usize,
    /// `None` for a drawn skeleton.
    pub node: Option<usize>,
    pub mover: Mover,
    /// The node's stretch of a figure's morph weights.
    pub morphs: Range<usize>,
    pub material: Material,
}

/// A rig's meshes and decoded textures, ready to upload. Slow to build, so build it off the UI thread.
pub(crate) struct Drawable {
    pub(super) geometry: Geometry,
    pub(super) parts: Vec<Part>,
    pub(super) skins: Vec<Skin>,
    pub(super) bones: Bones,
    pub(super) images: Images,
    warnings: Vec<String>,
}

impl Drawable {
    /// A rig with no mesh to draw gets its skeleton instead.
    pub fn new(rig: &Rig) -> Self {
        let mut warnings = Vec::new();
        let mut geometry = Geometry::default();
        let mut parts = mesh_parts(rig, &mut geometry, &mut warnings);
        let mut bones = Bones::default();
        if parts.is_empty() {
            bones = Bones::new(rig);
            let part = |shape| Part { shape, node: None, mover: Mover::Bones, morphs: 0..0, material: PLAIN };
            parts.extend(geometry.add(&bones.primitive()).map(part));
        }
        let images = Images::decode(&rig.textures, &mut warnings);
        Self { geometry, parts, skins: rig.skins.clone(), bones, images, warnings }
    }

    /// What cannot be drawn as the file has it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn mesh_parts(rig: &Rig, geometry: &mut Geometry, warnings: &mut Vec<String>) -> Vec<Part> {
    let mut shared: HashMap<*const [Primitive], Vec<Option<usize>>> = HashMap::new();
    let mut parts = Vec::new();
    let mut left_out = 0;
    for mesh in &rig.meshes {
        let shapes = shared
            .entry(Arc::as_ptr(&mesh.primitives))
            .or_insert_with(|| mesh.primitives.iter().map(|primitive| geometry.add(primitive)).collect());
        for (primitive, &shape) in mesh.primitives.iter().zip(&*shapes).filter(|(p, _)| !p.indices.is_empty()) {
            let Some(shape) = shape else {
                left_out += 1;
                continue;
            };
            let skin = mesh.skin.filter(|_| primitive.influences_per_vertex > 0);
            parts.push(Part {
                shape,
                node: Some(mesh.node),
                mover: skin.map_or(Mover::Node(mesh.node), Mover::Skin),
                morphs: rig.skeleton.nodes[mesh.node].morphs.clone(),
                material: primitive.material.map_or(PLAIN, |material| rig.materials[material].clone()),
            });
        }
    }
    if left_out > 0 {
        warnings
            .push(format!("the model is too large to draw in full; the view leaves out {}", count(left_out, "part")));
    }
    parts
}
