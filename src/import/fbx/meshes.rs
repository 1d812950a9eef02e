//! Meshes as triangle lists, one for each material, with their skins and blend shapes.

use std::collections::HashMap;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use ufbx::Scene;

use super::nodes::{Tree, blend_channels};
use super::scene::{affine, vector};
use crate::error::{Error, Result};
use crate::import::limits::{self, Budget, check_field};
use crate::import::names;
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::{Influence, Mesh, MorphTarget, Node, Primitive, Skin};

pub(super) fn read(
    scene: &Scene,
    tree: &Tree,
    budget: &mut Budget,
    oddities: &mut Oddities,
) -> Result<(Vec<Mesh>, Vec<Skin>)> {
    let (mut meshes, mut skins, mut vertices) = (Vec::new(), Vec::new(), 0);
    for source in &scene.nodes {
        let (Some(mesh), Some(node)) = (source.mesh.as_deref(), tree.node(source.element.typed_id)) else { continue };
        let Node { name, file_index, .. } = &tree.skeleton.nodes[node];
        let here = |error: Error| error.at(names::place("node", *file_index, Some(name)));
        if mesh.num_point_faces + mesh.num_line_faces > 0 {
            oddities.note(Oddity::NotTriangles, name);
        }
        let deformer = (&mesh.skin_deformers).into_iter().find(|skin| !skin.clusters.is_empty());
        let geometry = affine(&source.geometry_to_node);
        let mut reader = Reader { source, mesh, deformer, name, budget, oddities, has_unweighted: false };
        let mut primitives = Vec::new();
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            // A skin's matrices hold the geometric transform already.
            let primitive = reader.part(part, if deformer.is_some() { Affine3A::IDENTITY } else { geometry });
            let primitive = primitive.map_err(here)?;
            vertices += primitive.positions.len();
            limits::check(vertices, limits::VERTICES, "vertices").map_err(here)?;
            primitives.extend((!primitive.indices.is_empty()).then_some(primitive));
        }
        if primitives.is_empty() {
            continue;
        }
        if let Some(deformer) = deformer {
            let unweighted = reader.has_unweighted.then_some((node, geometry));
            budget.spend(deformer.clusters.len(), size_of::<Affine3A>()).map_err(here)?;
            skins.push(skin(deformer, tree, node, unweighted).map_err(here)?);
        }
        meshes.push(Mesh { node, skin: deformer.map(|_| skins.len() - 1), primitives: primitives.into() });
    }
    meshes.sort_by_key(|mesh| mesh.node);
    Ok((meshes, skins))
}

/// Vertices with no weight follow the mesh's own node, which is then the last joint.
fn skin(
    deformer: &ufbx::SkinDeformer,
    tree: &Tree,
    node: usize,
    unweighted: Option<(usize, Affine3A)>,
) -> Result<Skin> {
    let joint = |cluster: &ufbx::SkinCluster| {
        let bone = cluster.bone_node.as_ref().and_then(|bone| tree.node(bone.element.typed_id));
        (bone.unwrap_or(node), affine(&cluster.geometry_to_bone))
    };
    let (joints, joint_from_mesh): (Vec<_>, Vec<_>) =
        (&deformer.clusters).into_iter().map(joint).chain(unweighted).unzip();
    joint_from_mesh.iter().try_for_each(|matrix| check_field(&matrix.to_cols_array(), "bind matrices"))?;
    Ok(Skin { joints, joint_from_mesh })
}

struct Reader<'a> {
    source: &'a ufbx::Node,
    mesh: &'a ufbx::Mesh,
    deformer: Option<&'a ufbx::SkinDeformer>,
    name: &'a str,
    budget: &'a mut Budget,
    oddities: &'a mut Oddities,
    has_unweighted: bool,
}

/// An attribute's value at a face's corner, if the mesh has one.
fn at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

impl Reader<'_> {
    fn part(&mut self, part: &ufbx::MeshPart, node_from_mesh: Affine3A) -> Result<Primitive> {
        let (mesh, material) = (self.mesh, self.source.materials.get(part.index as usize));
        let texture = material.and_then(|material| super::materials::base_texture(material));
        let uv_set = texture.and_then(|texture| mesh.uv_sets.iter().find(|set| *set.name == *texture.uv_set));
        let (uvs, normals) = (uv_set.map_or(&mesh.vertex_uv, |set| &set.vertex_uv), &mesh.vertex_normal);
        let texture_from_uv = texture.map_or(Affine3A::IDENTITY, |texture| affine(&texture.uv_to_texture));
        let for_normals = node_from_mesh.matrix3.inverse().transpose();

        self.budget.spend(part.num_triangles, size_of::<[u32; 3]>())?;
        let material = material.map(|material| material.element.typed_id as usize);
        let mut primitive = Primitive { material, ..Primitive::default() };
        // For each of the primitive's vertices, the mesh's. Corners that agree in everything share one.
        let (mut origins, mut known, mut corners) = (Vec::new(), HashMap::new(), Vec::new());
        for face in part.face_indices.iter().filter_map(|face| mesh.faces.get(*face as usize)) {
            let triangles = ufbx::triangulate_face_vec(&mut corners, mesh, *face) as usize;
            for corner in corners.iter().take(triangles * 3).map(|corner| *corner as usize) {
                let origin = mesh.vertex_indices.get(corner).map_or(usize::MAX, |vertex| *vertex as usize);
                let position = mesh.vertices.get(origin).ok_or_else(|| Error::new("a face has no such vertex"))?;
                let normal = at(&normals.values, &normals.indices, corner).map(|normal| vector(normal).as_vec3());
                let uv = at(&uvs.values, &uvs.indices, corner).map(|uv| Vec3::new(uv.x as f32, uv.y as f32, 0.0));
                let color = at(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner)
                    .map(|color| Vec4::from([color.x, color.y, color.z, color.w].map(|part| part as f32)));
                let bits = |vector: Option<Vec3>| vector.unwrap_or_default().to_array().map(f32::to_bits);
                let key = (origin, bits(normal), bits(uv), bits(color.map(Vec4::truncate)));
                primitive.indices.push(*known.entry(key).or_insert_with(|| {
                    origins.push(origin);
                    primitive.positions.push(node_from_mesh.transform_point3(vector(*position).as_vec3()));
                    primitive.normals.extend(normal.map(|normal| (for_normals * normal).normalize_or_zero()));
                    // FBX counts V from the bottom.
                    let uv = uv.map(|uv| texture_from_uv.transform_point3(uv));
                    primitive.uvs.extend(uv.map(|uv| Vec2::new(uv.x, 1.0 - uv.y)));
                    // Engines show vertex colours only on request, and with a texture they are usually masks.
                    primitive
                        .colors
                        .extend(color.filter(|_| texture.is_none()).map(|color| color.truncate().extend(1.0)));
                    origins.len() as u32 - 1
                }));
            }
        }
        self.budget.spend(origins.len(), size_of::<[f32; 12]>())?;
        primitive.positions.iter().try_for_each(|position| check_field(&position.to_array(), "vertices"))?;
        self.keep_if_whole(&mut primitive.normals, origins.len(), |normal| normal.is_finite());
        self.keep_if_whole(&mut primitive.uvs, origins.len(), |uv| uv.to_array().into_iter().all(limits::is_usable));
        self.keep_if_whole(&mut primitive.colors, origins.len(), |color| {
            color.to_array().into_iter().all(limits::is_usable)
        });
        self.add_influences(&mut primitive, &origins)?;
        for channel in blend_channels(self.source) {
            primitive.morph_targets.push(self.morph_target(channel, &origins, node_from_mesh)?);
        }
        Ok(primitive)
    }

    fn keep_if_whole<T>(&mut self, values: &mut Vec<T>, vertices: usize, is_usable: fn(&T) -> bool) {
        if !values.is_empty() && (values.len() != vertices || !values.iter().all(is_usable)) {
            self.oddities.note(Oddity::BrokenShading, self.name);
            values.clear();
        }
    }

    fn add_influences(&mut self, primitive: &mut Primitive, origins: &[usize]) -> Result<()> {
        let Some(skin) = self.deformer else { return Ok(()) };
        let weights_of = |origin: usize| {
            let range =
                skin.vertices.get(origin).map(|vertex| (vertex.weight_begin as usize, vertex.num_weights as usize));
            let weights = range.and_then(|(first, count)| skin.weights.get(first..first + count)).unwrap_or_default();
            weights.iter().filter(|entry| entry.weight > 1e-9 && (entry.cluster_index as usize) < skin.clusters.len())
        };
        let most = origins.iter().map(|origin| weights_of(*origin).count()).max().unwrap_or(0);
        let width = most.max(1).next_multiple_of(4);
        self.budget.spend(origins.len(), width * size_of::<Influence>())?;
        for (vertex, &origin) in origins.iter().enumerate() {
            let sum: f64 = weights_of(origin).map(|entry| entry.weight).sum();
            check_field(&[sum as f32], "skin weights")?;
            let share = |entry: &ufbx::SkinWeight| Influence {
                joint: entry.cluster_index,
                weight: (entry.weight / sum) as f32,
            };
            primitive.influences.extend(weights_of(origin).map(share));
            if sum == 0.0 {
                self.has_unweighted = true;
                self.oddities.note(Oddity::VerticesOnTheirNode, self.name);
                primitive.influences.push(Influence { joint: skin.clusters.len() as u32, weight: 1.0 });
            }
            primitive.influences.resize((vertex + 1) * width, Influence { joint: 0, weight: 0.0 });
        }
        primitive.influences_per_vertex = width;
        Ok(())
    }

    fn morph_target(
        &mut self,
        channel: &ufbx::BlendChannel,
        origins: &[usize],
        space: Affine3A,
    ) -> Result<MorphTarget> {
        self.budget.spend(1, size_of::<MorphTarget>())?;
        if channel.keyframes.len() > 1 {
            self.oddities.note(Oddity::InBetweenShapes, self.name);
        }
        let Some(shape) = &channel.target_shape else { return Ok(MorphTarget::default()) };
        let moved = shape.offset_vertices.iter().zip(shape.position_offsets.iter());
        let offsets: HashMap<usize, Vec3> = moved
            .map(|(vertex, offset)| (*vertex as usize, space.transform_vector3(vector(*offset).as_vec3())))
            .collect();
        offsets.values().try_for_each(|offset| check_field(&offset.to_array(), "blend shape"))?;
        self.budget.spend(origins.len() + offsets.len(), 1)?;
        if !origins.iter().any(|origin| offsets.contains_key(origin)) {
            return Ok(MorphTarget::default());
        }
        self.budget.spend(origins.len(), size_of::<Vec3>())?;
        let positions = origins.iter().map(|origin| offsets.get(origin).copied().unwrap_or_default()).collect();
        Ok(MorphTarget { positions, normals: Vec::new() })
    }
}
