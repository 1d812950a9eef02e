//! One part of a mesh, as a triangle list.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index, Root};

use super::data::{Data, DracoMesh};
use super::materials;
use super::schema::{Draco, Shape, extension, item};
use super::skins::{self, WeightSet};
use crate::error::{Error, Result};
use crate::import::limits;
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::{MorphTarget, Primitive};

/// None where there is nothing to draw.
pub(super) fn read(
    document: &Root,
    source: &json::mesh::Primitive,
    mesh_name: &str,
    morph_count: usize,
    data: &mut Data<'_>,
    oddities: &mut Oddities,
) -> Result<Option<Primitive>> {
    let Valid(mode) = source.mode else { return Err(Error::new("its `mode` is not a primitive mode")) };
    if ![Mode::Triangles, Mode::TriangleStrip, Mode::TriangleFan].contains(&mode) {
        oddities.note(Oddity::NotTriangles, mesh_name);
        return Ok(None);
    }
    let material = source.material.map(|index| item(&document.materials, index.value(), "material")).transpose()?;
    let others = source.extensions.as_ref().map(|extensions| &extensions.others);
    let packing = extension::<Draco>(others, &["KHR_draco_mesh_compression"])?;
    let draco = packing.as_ref().map(|draco| DracoMesh::decode(draco.buffer_view, data)).transpose()?.zip(packing);
    let mut reader = Reader { source, draco, vertices: None, mesh_name, data, oddities };

    let Some(positions) = reader.finite_attribute(Semantic::Positions, Shape::Vec3)? else { return Ok(None) };
    let vertices = positions.len() / 3;
    limits::check(vertices, limits::VERTICES, "vertices")?;
    reader.vertices = Some(vertices);

    let weight_sets = reader.weight_sets()?;
    let primitive = Primitive {
        positions: vectors(&positions),
        normals: vectors(&reader.shading_attribute(Semantic::Normals, Shape::Vec3)?),
        uvs: reader.uvs(material)?,
        colors: reader.colors()?,
        influences: skins::influences(&weight_sets, vertices, mesh_name, reader.oddities),
        influences_per_vertex: weight_sets.len() * 4,
        morph_targets: reader.morph_targets(morph_count)?,
        indices: reader.triangles(mode, vertices).map_err(|error| error.at("indices"))?,
        material: source.material.map(|index| index.value()),
    };
    Ok((!primitive.indices.is_empty()).then_some(primitive))
}

fn vectors(numbers: &[f32]) -> Vec<Vec3> {
    numbers.as_chunks().0.iter().map(|&vector| Vec3::from_array(vector)).collect()
}

struct Reader<'a, 'data> {
    source: &'a json::mesh::Primitive,
    draco: Option<(DracoMesh, Draco)>,
    /// Known once the positions are read.
    vertices: Option<usize>,
    mesh_name: &'a str,
    data: &'a mut Data<'data>,
    oddities: &'a mut Oddities,
}

impl Reader<'_, '_> {
    fn check_length(&self, numbers: Arc<[f32]>, shape: Shape) -> Result<Arc<[f32]>> {
        match (numbers.len() / shape.multiplicity(), self.vertices) {
            (found, Some(vertices)) if found != vertices => {
                Err(Error::new(format!("it has {found} entries for {vertices} vertices")))
            }
            _ => Ok(numbers),
        }
    }

    fn accessor_of(&self, semantic: &Semantic) -> Option<usize> {
        self.source.attributes.get(&Valid(semantic.clone())).map(Index::value)
    }

    fn attribute(&mut self, semantic: Semantic, shape: Shape) -> Result<Option<Arc<[f32]>>> {
        let Some(accessor) = self.accessor_of(&semantic) else { return Ok(None) };
        let name = semantic.to_string();
        let numbers = match self.draco.as_ref().and_then(|(mesh, packing)| Some((mesh, packing.attributes.get(&name)?)))
        {
            Some((draco, &id)) => self.data.accessor(accessor).and_then(|accessor| {
                draco.attribute(id, shape, accessor.normalized, &mut self.data.budget).map(Arc::from)
            }),
            None => self.data.numbers(accessor, shape),
        };
        numbers.and_then(|numbers| self.check_length(numbers, shape)).map(Some).map_err(|error| error.at(name))
    }

    fn finite_attribute(&mut self, semantic: Semantic, shape: Shape) -> Result<Option<Arc<[f32]>>> {
        let (name, numbers) = (semantic.to_string(), self.attribute(semantic, shape)?);
        let all = numbers.as_deref().unwrap_or_default();
        limits::check_numbers(all, shape.multiplicity(), "vertex").map_err(|error| error.at(name))?;
        Ok(numbers)
    }

    /// Empty where missing or broken: exporters do write NaN normals for collapsed faces.
    fn shading_attribute(&mut self, semantic: Semantic, shape: Shape) -> Result<Arc<[f32]>> {
        let numbers = self.attribute(semantic, shape)?.unwrap_or_default();
        Ok(self.unless_broken(numbers))
    }

    fn unless_broken(&mut self, numbers: Arc<[f32]>) -> Arc<[f32]> {
        if numbers.iter().all(|&number| limits::is_usable(number)) {
            return numbers;
        }
        self.oddities.note(Oddity::BrokenShading, self.mesh_name);
        Arc::default()
    }

    fn uvs(&mut self, material: Option<&json::Material>) -> Result<Vec<Vec2>> {
        let (set, transform) = materials::texture_coordinates(material);
        let numbers = self.shading_attribute(Semantic::TexCoords(set), Shape::Vec2)?;
        Ok(numbers.as_chunks().0.iter().map(|&uv| transform.transform_point2(Vec2::from_array(uv))).collect())
    }

    fn colors(&mut self) -> Result<Vec<Vec4>> {
        let Some(accessor) = self.accessor_of(&Semantic::Colors(0)) else { return Ok(Vec::new()) };
        let has_alpha = self.data.accessor(accessor).is_ok_and(|accessor| accessor.type_ == Valid(Shape::Vec4));
        let shape = if has_alpha { Shape::Vec4 } else { Shape::Vec3 };
        let color = |parts: &[f32]| Vec3::from_slice(parts).extend(parts.get(3).copied().unwrap_or(1.0));
        Ok(self.shading_attribute(Semantic::Colors(0), shape)?.chunks(shape.multiplicity()).map(color).collect())
    }

    fn weight_sets(&mut self) -> Result<Vec<WeightSet>> {
        let mut sets = Vec::new();
        loop {
            let set = sets.len() as u32;
            let joints = self.finite_attribute(Semantic::Joints(set), Shape::Vec4)?;
            let weights = self.finite_attribute(Semantic::Weights(set), Shape::Vec4)?;
            let Some((joints, weights)) = joints.zip(weights) else { return Ok(sets) };
            check_whole(&joints).map_err(|error| error.at(format_args!("JOINTS_{set}")))?;
            sets.push(WeightSet { joints, weights });
        }
    }

    fn morph_targets(&mut self, count: usize) -> Result<Vec<MorphTarget>> {
        let sources = self.source.targets.as_deref().unwrap_or_default();
        let count = if sources.is_empty() { 0 } else { count };
        self.data.budget.spend(count, size_of::<MorphTarget>())?;
        let mut targets = vec![MorphTarget::default(); count];
        for (index, (target, source)) in targets.iter_mut().zip(sources).enumerate() {
            let here = |error: Error| error.at(format_args!("morph target {index}"));
            let positions = self.offsets(source.positions).map_err(here)?;
            limits::check_numbers(&positions, 3, "vertex").map_err(here)?;
            let normals = self.offsets(source.normals).map_err(here)?;
            *target = MorphTarget { positions: vectors(&positions), normals: vectors(&self.unless_broken(normals)) };
        }
        Ok(targets)
    }

    /// Empty where nothing moves. A face has hundreds of targets, most of which leave a given part alone.
    fn offsets(&mut self, accessor: Option<Index<Accessor>>) -> Result<Arc<[f32]>> {
        let Some(index) = accessor.map(|index| index.value()) else { return Ok(Arc::default()) };
        let accessor = self.data.accessor(index)?;
        if accessor.buffer_view.is_none() && accessor.sparse.is_none() {
            return Ok(Arc::default());
        }
        let numbers = self.data.numbers(index, Shape::Vec3)?;
        let numbers = self.check_length(numbers, Shape::Vec3)?;
        Ok(if numbers.iter().all(|&number| number == 0.0) { Arc::default() } else { numbers })
    }

    fn triangles(&mut self, mode: Mode, vertices: usize) -> Result<Vec<u32>> {
        let mut corners: Vec<u32> = match (&self.draco, self.source.indices) {
            (Some((draco, _)), _) => draco.indices(),
            (None, Some(accessor)) => {
                let numbers = self.data.numbers(accessor.value(), Shape::Scalar)?;
                check_whole(&numbers)?;
                numbers.iter().map(|&index| index as u32).collect()
            }
            (None, None) => (0..vertices as u32).collect(),
        };
        if let Some(index) = corners.iter().find(|&&index| index as usize >= vertices) {
            return Err(Error::new(format!("index {index} is out of range; there are {vertices} vertices")));
        }
        // Draco always decodes to a list.
        if mode == Mode::Triangles || self.draco.is_some() {
            corners.truncate(corners.len() / 3 * 3);
            return Ok(corners);
        }
        self.data.budget.spend(corners.len(), size_of::<[u32; 3]>())?;
        let triangle = |i: usize| match mode {
            Mode::TriangleStrip => [i, i + 1 + i % 2, i + 2 - i % 2],
            _ => [i + 1, i + 2, 0],
        };
        Ok((0..corners.len().saturating_sub(2)).flat_map(triangle).map(|corner| corners[corner]).collect())
    }
}

fn check_whole(numbers: &[f32]) -> Result<()> {
    let wrong = numbers.iter().find(|&&number| number as u32 as f32 != number);
    wrong.map_or(Ok(()), |number| Err(Error::new(format!("{number} is not an index"))))
}
