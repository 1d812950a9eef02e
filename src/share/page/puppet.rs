//! A character as a page holds it: its joints, and perhaps a light mesh with a colour for each vertex.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec4};
use image::RgbaImage;
use meshopt::SimplifyOptions;
use serde_json::{Value, json};

use super::packing::{base64, floats, table};
use crate::character::Character;
use crate::rig::{AlphaMode, Mesh, Primitive, Rig, Texture, Wrap};
use crate::share::moment::Shot;

/// A larger mesh is simplified towards this, since the page skins it in a script.
const MOST_TRIANGLES: usize = 20_000;
/// How far simplifying may move the surface, as a share of a part's size.
const MOST_ERROR: f32 = 0.03;
/// A texture is shrunk to this before it colours the vertices.
const TEXTURE_SIDE: u32 = 512;
const PLAIN: Vec4 = Vec4::new(0.55, 0.55, 0.55, 1.0);

pub(super) struct Puppet {
    pub character: Arc<Character>,
    /// The nodes that a pose has.
    nodes: Vec<usize>,
    /// Each is a node and its `joint_from_mesh`.
    bones: Vec<(usize, Affine3A)>,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Vertex {
    /// The bits of three floats.
    position: [u32; 3],
    /// sRGB, and whether it is seen at all.
    color: [u8; 3],
    is_seen: bool,
    bones: [u32; 4],
    weights: [u8; 4],
}

impl Puppet {
    pub fn new(character: Arc<Character>, with_mesh: bool) -> Self {
        let (nodes, bones, vertices, indices) = Default::default();
        let mut puppet = Self { character: character.clone(), nodes, bones, vertices, indices };
        let (body, mut images) = (&character.body, HashMap::new());
        let meshes = || body.rig.meshes.iter().filter(|mesh| with_mesh && !character.hidden.contains(&mesh.node));
        let corners: usize = meshes().flat_map(|mesh| mesh.primitives.iter()).map(|part| part.indices.len()).sum();
        for mesh in meshes() {
            for part in mesh.primitives.iter() {
                let texture = part.material.and_then(|material| body.rig.materials[material].texture);
                let texture = texture.map(|index| &body.rig.textures[index]).and_then(|texture| {
                    let image = images.entry(Arc::as_ptr(&texture.encoded)).or_insert_with(|| decode(texture));
                    Some((texture, image.as_ref()?))
                });
                puppet.add(&body.rig, mesh, part, texture, (3 * MOST_TRIANGLES) as f64 / corners as f64);
            }
        }
        let is_used = |node: &usize| body.shapes[*node] || puppet.bones.iter().any(|(own, _)| own == node);
        puppet.nodes = (0..body.shapes.len()).filter(is_used).collect();
        puppet
    }

    pub fn has_mesh(&self) -> bool {
        !self.indices.is_empty()
    }

    /// Keeps about `share` of a part's triangles.
    fn add(&mut self, rig: &Rig, mesh: &Mesh, part: &Primitive, texture: Option<(&Texture, &RgbaImage)>, share: f64) {
        let mut bones = HashMap::new();
        let (mut vertices, mut welded) = (Vec::new(), HashMap::new());
        let mut weld = |index: usize| {
            let mut bone = |joint: Option<u32>| *bones.entry(joint).or_insert_with(|| self.bone(rig, mesh, joint));
            let vertex = Vertex::new(rig, part, index, texture, mesh.skin.is_some(), &mut bone);
            *welded.entry(vertex).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let places: Vec<u32> = (0..part.positions.len()).map(&mut weld).collect();
        let triangles =
            part.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| places[index as usize]));
        let mut indices: Vec<u32> =
            triangles.filter(|corners| corners.iter().any(|at| vertices[*at as usize].is_seen)).flatten().collect();
        if share < 1.0 && !indices.is_empty() {
            let positions: Vec<[f32; 3]> = vertices.iter().map(|vertex| vertex.position.map(f32::from_bits)).collect();
            let wanted = (indices.len() as f64 * share) as usize;
            indices =
                meshopt::simplify_decoder(&indices, &positions, wanted, MOST_ERROR, SimplifyOptions::Permissive, None);
        }
        let mut kept = HashMap::new();
        self.indices.extend(indices.into_iter().map(|index| {
            *kept.entry(index).or_insert_with(|| {
                self.vertices.push(vertices[index as usize]);
                self.vertices.len() as u32 - 1
            })
        }));
    }

    /// The bone for one of a skin's joints, or for the mesh's own node.
    fn bone(&mut self, rig: &Rig, mesh: &Mesh, joint: Option<u32>) -> u32 {
        let bone = mesh.skin.zip(joint).map_or((mesh.node, Affine3A::IDENTITY), |(skin, joint)| {
            (rig.skins[skin].joints[joint as usize], rig.skins[skin].joint_from_mesh[joint as usize])
        });
        let index = self.bones.iter().position(|known| *known == bone).unwrap_or(self.bones.len());
        self.bones.extend((index == self.bones.len()).then_some(bone));
        index as u32
    }

    pub fn json(&self) -> Value {
        let (body, place) = (&self.character.body, |node: usize| self.nodes.binary_search(&node).ok());
        // A line up from a root between the feet would look like a third leg.
        let stance = body.matrices();
        let is_root =
            |node: usize| body.carries_body(node) && stance[node].translation.y - body.floor < 0.05 * body.height;
        let parent = |node: &usize| place(body.rig.skeleton.nodes[*node].parent.filter(|parent| !is_root(*parent))?);
        let each = |bytes: fn(&Vertex) -> Vec<u8>| base64(self.vertices.iter().flat_map(bytes).collect::<Vec<u8>>());
        let mesh = self.has_mesh().then(|| {
            json!({
                "boneNodes": self.bones.iter().map(|(node, _)| place(*node)).collect::<Value>(),
                "binds": floats(self.bones.iter().flat_map(|(_, bind)| bind.to_cols_array())),
                "positions": each(|vertex| vertex.position.map(u32::to_le_bytes).concat()),
                "colors": each(|vertex| vertex.color.to_vec()),
                "bones": each(|vertex| vertex.bones.map(u32::to_le_bytes).concat()),
                "weights": each(|vertex| vertex.weights.to_vec()),
                "indices": base64(self.indices.iter().flat_map(|index| index.to_le_bytes()).collect::<Vec<u8>>()),
            })
        });
        json!({ "parents": self.nodes.iter().map(parent).collect::<Value>(), "mesh": mesh })
    }

    /// A row for each shot: its centre, and each node's matrix by columns. With no mesh, the last column is enough.
    pub fn poses(&self, shots: &[Shot]) -> Value {
        let skipped = if self.has_mesh() { 0 } else { 9 };
        let row = |shot: &Shot| {
            let nodes = self
                .nodes
                .iter()
                .flat_map(|node| shot.world_from_node[*node].to_cols_array().into_iter().skip(skipped));
            shot.centre.to_array().into_iter().chain(nodes).collect()
        };
        table(&shots.iter().map(row).collect::<Vec<_>>())
    }
}

impl Vertex {
    fn new(
        rig: &Rig,
        part: &Primitive,
        index: usize,
        texture: Option<(&Texture, &RgbaImage)>,
        is_skinned: bool,
        bone: &mut impl FnMut(Option<u32>) -> u32,
    ) -> Self {
        let material = part.material.map(|material| &rig.materials[material]);
        let texel =
            texture.zip(part.uvs.get(index)).map_or(Vec4::ONE, |((texture, image), uv)| sample(texture, image, *uv));
        let color = material.map_or(PLAIN, |material| material.base_color)
            * part.colors.get(index).unwrap_or(&Vec4::ONE)
            * texel;
        let mut influences = if is_skinned { part.influences_of(index).to_vec() } else { Vec::new() };
        influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (mut bones, mut weights) = ([0; 4], [255, 0, 0, 0]);
        if influences.is_empty() {
            bones[0] = bone(None);
        }
        for (place, influence) in influences.iter().take(4).enumerate().filter(|(_, one)| one.weight > 0.0) {
            (bones[place], weights[place]) = (bone(Some(influence.joint)), (255.0 * influence.weight).ceil() as u8);
        }
        Self {
            position: part.positions[index].to_array().map(f32::to_bits),
            color: color.truncate().powf(1.0 / 2.2).to_array().map(|channel| (255.0 * channel).round() as u8),
            is_seen: color.w >= 0.1 || material.is_none_or(|material| material.alpha == AlphaMode::Opaque),
            bones,
            weights,
        }
    }
}

fn decode(texture: &Texture) -> Option<RgbaImage> {
    let image = image::load_from_memory(&texture.encoded).ok()?;
    let is_large = image.width().max(image.height()) > TEXTURE_SIDE;
    Some(if is_large { image.thumbnail(TEXTURE_SIDE, TEXTURE_SIDE) } else { image }.into_rgba8())
}

/// In linear light.
fn sample(texture: &Texture, image: &RgbaImage, uv: Vec2) -> Vec4 {
    let pixel = |at: f32, wrap: Wrap, size: u32| {
        let at = match wrap {
            Wrap::Repeat => at.rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => at,
        };
        ((at * size as f32) as u32).min(size - 1)
    };
    let texel =
        image.get_pixel(pixel(uv.x, texture.wrap[0], image.width()), pixel(uv.y, texture.wrap[1], image.height()));
    let texel = Vec4::from(texel.0.map(f32::from)) / 255.0;
    texel.powf(2.2).with_w(texel.w)
}
