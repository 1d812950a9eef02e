//! A mesh's line.

use glam::{Affine3A, Mat4, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Header;
use super::lists::{List, Number, items};
use crate::error::{Error, Result};
use crate::game::Surface;
use crate::rig::{Influence, Primitive, Skin};

const MOST_INFLUENCES: usize = 8;
/// A line is written with at most so many numbers of each list, which keeps it within the limit.
const NUMBERS_A_LIST: usize = 1 << 16;

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(expecting = "an object with an `id` and `positions`")]
pub(super) struct MeshLine {
    id: Value,
    positions: Option<List<f32>>,
    indices: Option<List<u32>>,
    joints: Option<List<u32>>,
    binds: Option<List<f32>>,
    influences: Option<List<u32>>,
    weights: Option<List<f32>>,
    normals: Option<List<f32>>,
    uvs: Option<List<f32>>,
    material: Option<String>,
    color: Option<List<f32>>,
    pub more: Option<bool>,
}

fn length<T>(list: &Option<List<T>>) -> usize {
    list.as_ref().map_or(0, |list| list.0.len())
}

impl MeshLine {
    pub fn id(&self) -> String {
        self.id.as_str().map_or(self.id.to_string(), str::to_owned)
    }

    pub fn vertices(&self) -> usize {
        length(&self.positions) / 3
    }

    pub fn numbers(&self) -> usize {
        let floats = [&self.positions, &self.binds, &self.weights, &self.normals, &self.uvs].map(length);
        floats.into_iter().chain([&self.indices, &self.joints, &self.influences].map(length)).sum()
    }

    /// Takes in the next line for the same mesh.
    pub fn extend(&mut self, next: Self) {
        fn join<T: Default>(list: &mut Option<List<T>>, more: Option<List<T>>) {
            list.get_or_insert_default().0.extend(items(more));
        }
        join(&mut self.positions, next.positions);
        join(&mut self.indices, next.indices);
        join(&mut self.joints, next.joints);
        join(&mut self.binds, next.binds);
        join(&mut self.influences, next.influences);
        join(&mut self.weights, next.weights);
        join(&mut self.normals, next.normals);
        join(&mut self.uvs, next.uvs);
        (self.material, self.color) = (self.material.take().or(next.material), self.color.take().or(next.color));
        self.more = next.more;
    }

    pub fn into_surface(self, header: &Header) -> Result<Surface> {
        let (id, space, vertices) = (self.id(), header.space, self.vertices());
        let skin = skin(header, items(self.joints), &items(self.binds))?;
        let vectors = |numbers: Vec<f32>| numbers.chunks_exact(3).map(Vec3::from_slice).collect::<Vec<_>>();
        let positions = vectors(sized("positions", items(self.positions), 3 * vertices)?);
        let normals = vectors(sized("normals", items(self.normals), 3 * vertices)?);
        let uvs = sized("uvs", items(self.uvs), 2 * vertices)?;
        let influences = influences(items(self.influences), items(self.weights), vertices, skin.joints.len())?;
        let mut indices = items(self.indices);
        if indices.is_empty() {
            indices.extend(0..vertices as u32);
        }
        if let Some(wrong) = indices.iter().find(|index| **index as usize >= vertices) {
            return Err(Error::new(format!("there is no vertex {wrong}; it has {vertices}")).at("`indices`"));
        }
        if indices.is_empty() || !indices.len().is_multiple_of(3) {
            return Err(Error::new(format!("its {} corners make no whole triangles", indices.len())));
        }
        let mut primitive = Primitive {
            positions: positions.into_iter().map(|at| space.point(at)).collect(),
            normals: normals.into_iter().map(|way| space.point(way).normalize_or(Vec3::Y)).collect(),
            uvs: uvs.chunks_exact(2).map(Vec2::from_slice).collect(),
            influences_per_vertex: influences.len() / vertices,
            influences,
            indices,
            ..Primitive::default()
        };
        wind_by_normals(&mut primitive);
        let color = items(self.color).first_chunk().map(|rgb| Vec3::from_array(*rgb).clamp(Vec3::ZERO, Vec3::ONE));
        Ok(Surface { id, primitive, skin, material: self.material, color })
    }

    /// The lines for a surface that is in fadescope's space.
    pub fn all_of(Surface { id, primitive, skin, material, color }: &Surface) -> Vec<Self> {
        fn spread<T: Number>(
            lines: &mut Vec<MeshLine>,
            numbers: impl IntoIterator<Item = T>,
            field: fn(&mut MeshLine) -> &mut Option<List<T>>,
        ) {
            for (line, slice) in Vec::from_iter(numbers).chunks(NUMBERS_A_LIST).enumerate() {
                lines.resize_with(lines.len().max(line + 1), MeshLine::default);
                *field(&mut lines[line]) = Some(List(slice.to_vec()));
            }
        }
        let mut lines = vec![Self { material: material.clone(), ..Self::default() }];
        let binds = skin.joint_from_mesh.iter().flat_map(|bind| Mat4::from(*bind).to_cols_array());
        spread(&mut lines, color.iter().flat_map(Vec3::to_array), |line| &mut line.color);
        spread(&mut lines, skin.joints.iter().map(|joint| *joint as u32), |line| &mut line.joints);
        spread(&mut lines, binds, |line| &mut line.binds);
        spread(&mut lines, primitive.positions.iter().flat_map(Vec3::to_array), |line| &mut line.positions);
        spread(&mut lines, primitive.normals.iter().flat_map(Vec3::to_array), |line| &mut line.normals);
        spread(&mut lines, primitive.uvs.iter().flat_map(Vec2::to_array), |line| &mut line.uvs);
        spread(&mut lines, primitive.influences.iter().map(|one| one.joint), |line| &mut line.influences);
        spread(&mut lines, primitive.influences.iter().map(|one| one.weight), |line| &mut line.weights);
        spread(&mut lines, primitive.indices.iter().copied(), |line| &mut line.indices);
        let count = lines.len();
        for (index, line) in lines.iter_mut().enumerate() {
            (line.id, line.more) = (id.as_str().into(), Some(index + 1 < count));
        }
        lines
    }
}

/// A list that is either left out, or of the length that it must be.
fn sized<T>(name: &str, list: Vec<T>, wanted: usize) -> Result<Vec<T>> {
    let error =
        || Error::new(format!("it has {} numbers where {wanted} belong", list.len())).at(format_args!("`{name}`"));
    if list.is_empty() || list.len() == wanted { Ok(list) } else { Err(error()) }
}

fn skin(header: &Header, joints: Vec<u32>, binds: &[f32]) -> Result<Skin> {
    let joints = joints.into_iter().map(|joint| header.joint(joint.into())).collect::<Result<Vec<_>>>();
    let joints = joints.map_err(|error| error.at("`joints`"))?;
    if joints.is_empty() || binds.len() != 16 * joints.len() {
        return Err(Error::new("it needs `joints`, and 16 numbers of `binds` for each"));
    }
    let bind = |numbers: &[f32]| header.space.matrix(Affine3A::from_mat4(Mat4::from_cols_slice(numbers)));
    Ok(Skin { joints, joint_from_mesh: binds.chunks_exact(16).map(bind).collect() })
}

/// With weights that sum to 1. A vertex that has none follows the first joint.
fn influences(places: Vec<u32>, weights: Vec<f32>, vertices: usize, joints: usize) -> Result<Vec<Influence>> {
    if places.is_empty() && weights.is_empty() {
        return Ok(vec![Influence { joint: 0, weight: 1.0 }; vertices]);
    }
    let each = places.len() / vertices.max(1);
    if !(1..=MOST_INFLUENCES).contains(&each) || places.len() != each * vertices || weights.len() != places.len() {
        let cause = format!("each vertex needs the same count of `influences` and `weights`, up to {MOST_INFLUENCES}");
        return Err(Error::new(cause));
    }
    let mut all = Vec::with_capacity(places.len());
    for (places, weights) in places.chunks_exact(each).zip(weights.chunks_exact(each)) {
        let sum: f32 = weights.iter().map(|weight| weight.max(0.0)).sum();
        for (&place, &weight) in places.iter().zip(weights) {
            if weight > 0.0 && place as usize >= joints {
                return Err(
                    Error::new(format!("there is no place {place} in its {joints} `joints`")).at("`influences`")
                );
            }
            let weight = if sum > 0.0 { weight.max(0.0) / sum } else { 1.0 / each as f32 };
            all.push(Influence { joint: if sum > 0.0 && weight > 0.0 { place } else { 0 }, weight });
        }
    }
    Ok(all)
}

/// Engines differ in which way round a triangle's front goes, and the back of one is lit from behind.
fn wind_by_normals(Primitive { positions, normals, indices, .. }: &mut Primitive) {
    let agrees = |corners: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| positions[corners[corner] as usize]);
        (b - a).cross(c - a).dot(normals[corners[0] as usize]).signum()
    };
    if !normals.is_empty() && indices.chunks_exact(3).map(agrees).sum::<f32>() < 0.0 {
        indices.chunks_exact_mut(3).for_each(|corners| corners.swap(1, 2));
    }
}
