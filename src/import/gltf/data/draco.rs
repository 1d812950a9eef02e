//! `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};

use super::Data;
use super::accessor::{Component, Layout};
use crate::error::{Error, Result};
use crate::import::gltf::schema::Shape;
use crate::import::limits::{self, Budget};

/// About what the decoder's own tables take for each point and each face.
const WORKING_BYTES: usize = 64;

pub(in crate::import::gltf) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    pub fn decode(view: usize, data: &mut Data<'_>) -> Result<Self> {
        let packed = data.view(view)?;
        data.budget.spend(packed.len(), 1)?;
        let room = data.budget.remaining();
        let ceilings = DecodeLimits::default()
            .with_max_points((room / WORKING_BYTES).min(limits::VERTICES) as u64)
            .with_max_faces((room / WORKING_BYTES) as u64)
            .with_max_decoded_bytes(room as u64);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut DecoderBuffer::new(&packed).with_limits(ceilings), &mut mesh).map_err(
            |error| {
                Error::new(format!("its Draco data cannot be decoded: {error}")).at(format_args!("buffer view {view}"))
            },
        )?;
        data.budget.spend(mesh.num_points().saturating_add(mesh.num_faces()), WORKING_BYTES)?;
        for attribute in 0..mesh.num_attributes() {
            data.budget.spend(mesh.attribute(attribute).buffer().data_size(), 1)?;
        }
        Ok(Self(mesh))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    pub fn attribute(&self, id: u32, shape: Shape, normalized: bool, budget: &mut Budget) -> Result<Vec<f32>> {
        let damaged = || Error::new(format!("Draco attribute {id} is missing, or does not fit its accessor"));
        let width = shape.multiplicity();
        let attribute = self.0.attribute_by_unique_id(id);
        let attribute = attribute.filter(|found| usize::from(found.num_components()) == width).ok_or_else(damaged)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 | DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return Err(damaged()),
        };
        let stride = usize::try_from(attribute.byte_stride()).map_err(|_| damaged())?;
        let layout = Layout { component, normalized, width, count: attribute.size(), offset: 0, stride };
        budget.spend(self.0.num_points().saturating_add(layout.count), width * size_of::<f32>())?;
        let distinct = layout.read(attribute.buffer().data()).map_err(|_| damaged())?;

        let mut numbers = Vec::with_capacity(self.0.num_points() * width);
        for point in 0..self.0.num_points() as u32 {
            let entry = attribute.mapped_index(PointIndex(point)).0 as usize;
            numbers.extend_from_slice(distinct.chunks(width).nth(entry).ok_or_else(damaged)?);
        }
        Ok(numbers)
    }
}
