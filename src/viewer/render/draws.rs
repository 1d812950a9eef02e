//! Turns the figures of a scene into draw calls, and the numbers that those read.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use eframe::egui::{Color32, Rgba};
use eframe::wgpu::Face;
use glam::{Affine3A, Mat4, Vec3A, Vec4};

use super::drawable::{Mover, Part, Shape};
use super::pipelines::{Layer, Variant};
use super::{Figure, Look, Scene};
use crate::rig::AlphaMode;

/// These keep a frame within what every device can hold. Parts past them are left out.
const MAX_TABLE_ENTRIES: usize = 1 << 21;
const MAX_INSTANCES: usize = 1 << 17;

/// How far behind itself a ghost counts as being, in character heights, so that a figure in the same pose hides it.
const GHOST_SETBACK: f32 = 0.006;
/// Each ghost is set back by a different amount, so that ghosts in the same pose do not fight either.
const GHOST_STAGGER: f32 = 0.001;
/// Where a blended material is this opaque it is drawn with depth. Many files mark a whole body as blended.
const NEARLY_OPAQUE: f32 = 0.97;

/// Laid out as `Instance` in `figure.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Instance {
    color: Vec4,
    first_matrix: u32,
    skinned: u32,
    morphs: [u32; 2],
    alpha_cutoff: f32,
    /// 1 to show the texture and vertex colours, or 0.
    patterned: f32,
    setback: f32,
    ghost_opacity: f32,
}

pub(super) struct Draw {
    pub variant: Variant,
    pub indices: Range<u32>,
    pub instance: u32,
    pub texture: Option<usize>,
}

#[derive(Default)]
pub(super) struct Draws {
    /// Matrices, as three rows each, and active morph targets, as (first vertex, end, first offset, weight).
    pub table: Vec<Vec4>,
    pub instances: Vec<Instance>,
    pub shadow: Vec<Draw>,
    /// In the order to draw them.
    pub view: Vec<Draw>,
}

/// A mover's matrices in the table.
#[derive(Clone, Copy)]
struct Placed {
    first_matrix: u32,
    /// The side of its triangles that faces inwards, unless some matrices mirror and others do not.
    inside: Option<Face>,
}

impl Draws {
    pub fn new(scene: &Scene) -> Self {
        let mut draws = Self::default();
        let (mut ghosts, opaque): (Vec<_>, Vec<_>) =
            scene.figures.iter().partition(|figure| matches!(figure.look, Look::Ghost(_)));
        for figure in opaque {
            draws.add_figure(scene, figure, 0.0);
        }
        draws.view.sort_by_key(|draw| draw.variant.layer);

        ghosts.sort_by_cached_key(|ghost| nearness(scene, ghost));
        for (ghosts_in_front, ghost) in ghosts.into_iter().rev().enumerate().rev() {
            let first = draws.view.len();
            draws.add_figure(scene, ghost, GHOST_SETBACK + GHOST_STAGGER * ghosts_in_front as f32);
            draws.view[first..].sort_by_key(|draw| draw.variant.layer);
        }
        draws
    }

    fn add_figure(&mut self, scene: &Scene, figure: &Figure, setback: f32) {
        let mut placed = HashMap::new();
        for part in
            scene.drawable.parts.iter().filter(|part| part.node.is_none_or(|node| !scene.hidden.contains(&node)))
        {
            if self.table.len() > MAX_TABLE_ENTRIES || self.instances.len() > MAX_INSTANCES {
                return;
            }
            let shape = &scene.drawable.geometry.shapes[part.shape];
            let Placed { first_matrix, inside } =
                *placed.entry(part.mover).or_insert_with(|| self.add_mover(scene, figure, part.mover));
            let instance = Instance {
                first_matrix,
                skinned: u32::from(!matches!(part.mover, Mover::Node(_))),
                morphs: self.add_morphs(shape, figure.morphs.get(part.morphs.clone()).unwrap_or_default()),
                setback,
                ..surface(part, figure.look)
            };
            self.add_layers(part, shape, figure.look, instance, inside.filter(|_| !part.material.double_sided));
        }
    }

    fn add_layers(&mut self, part: &Part, shape: &Shape, look: Look, instance: Instance, cull: Option<Face>) {
        let mut draw = |layer, alpha_cutoff: Option<f32>, cull| {
            self.instances.push(Instance { alpha_cutoff: alpha_cutoff.unwrap_or(0.0), ..instance });
            let list = if layer == Layer::Shadow { &mut self.shadow } else { &mut self.view };
            list.push(Draw {
                variant: Variant { layer, cutout: alpha_cutoff.is_some(), cull },
                indices: shape.indices.clone(),
                instance: self.instances.len() as u32 - 1,
                texture: part.material.texture,
            });
        };
        let cutoff = match part.material.alpha {
            AlphaMode::Opaque => None,
            AlphaMode::Mask { cutoff } => Some(cutoff),
            AlphaMode::Blend => Some(0.5),
        };
        match look {
            Look::Ghost(_) => {
                draw(Layer::GhostDepth, cutoff, cull);
                draw(Layer::Ghost, None, cull);
            }
            Look::Solid if part.material.alpha == AlphaMode::Blend => {
                draw(Layer::Shadow, cutoff, None);
                draw(Layer::Opaque, Some(NEARLY_OPAQUE), cull);
                draw(Layer::Blended, None, cull);
            }
            Look::Solid | Look::Tinted(_) => {
                draw(Layer::Shadow, cutoff, None);
                draw(Layer::Opaque, cutoff, cull);
            }
        }
    }

    fn add_mover(&mut self, scene: &Scene, figure: &Figure, mover: Mover) -> Placed {
        let origin = Vec3A::from(scene.origin());
        let stage_from_node = |node: usize| {
            let matrix = figure.world_from_node.get(node).unwrap_or(&Affine3A::NAN);
            Affine3A { matrix3: matrix.matrix3, translation: matrix.translation - origin }
        };
        match mover {
            Mover::Node(node) => self.add_matrices(std::iter::once(stage_from_node(node))),
            Mover::Skin(skin) => {
                let skin = &scene.drawable.skins[skin];
                let joints = skin.joints.iter().zip(&skin.joint_from_mesh);
                self.add_matrices(joints.map(|(&joint, &joint_from_mesh)| stage_from_node(joint) * joint_from_mesh))
            }
            Mover::Bones => self.add_matrices(scene.drawable.bones.matrices(stage_from_node, scene.height)),
        }
    }

    fn add_matrices(&mut self, matrices: impl Iterator<Item = Affine3A>) -> Placed {
        let first_matrix = self.table.len() as u32;
        let (mut any_mirrored, mut any_plain) = (false, false);
        for matrix in matrices {
            let matrix = if matrix.is_finite() { matrix } else { Affine3A::ZERO };
            let determinant = matrix.matrix3.determinant();
            any_mirrored |= determinant < 0.0;
            any_plain |= determinant > 0.0;
            let rows = Mat4::from(matrix).transpose();
            self.table.extend([rows.x_axis, rows.y_axis, rows.z_axis]);
        }
        let inside = match (any_mirrored, any_plain) {
            (false, _) => Some(Face::Back),
            (true, false) => Some(Face::Front),
            (true, true) => None,
        };
        Placed { first_matrix, inside }
    }

    /// Lists only the targets in use, so that hundreds at rest cost the shader nothing.
    fn add_morphs(&mut self, shape: &Shape, weights: &[f32]) -> [u32; 2] {
        let first = self.table.len() as u32;
        for (span, &weight) in shape.morph_spans.iter().zip(weights) {
            if weight.is_normal() && !span.vertices.is_empty() {
                let Range { start, end } = span.vertices;
                self.table.push(Vec4::new(start as f32, end as f32, span.first_entry as f32, weight));
            }
        }
        [first, self.table.len() as u32]
    }
}

fn surface(part: &Part, look: Look) -> Instance {
    let linear = |color: Color32| Vec4::from(Rgba::from(color).to_rgba_unmultiplied()).with_w(1.0);
    let blank = Instance::zeroed();
    match look {
        Look::Solid => Instance { color: part.material.base_color, patterned: 1.0, ..blank },
        Look::Tinted(color) => Instance { color: linear(color), ..blank },
        Look::Ghost(color) => Instance { color: linear(color), ghost_opacity: f32::from(color.a()) / 255.0, ..blank },
    }
}

/// Coarse, so that ghosts in much the same place keep the order that they were given in.
fn nearness(scene: &Scene, figure: &Figure) -> i32 {
    let target = Vec3A::from(scene.camera.target);
    let offsets = figure.world_from_node.iter().map(|matrix| matrix.translation - target);
    let middle = offsets.sum::<Vec3A>() / figure.world_from_node.len() as f32;
    (middle.dot(scene.camera.axes().z_axis.into()) / (0.1 * scene.height)).round() as i32
}
