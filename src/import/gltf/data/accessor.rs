//! Reads accessors of any component type, strided or sparse, as `f32`.

use std::sync::Arc;

use gltf::json::Accessor;
pub(super) use gltf::json::accessor::ComponentType as Component;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;

use super::Data;
use crate::error::{Error, Result};
use crate::import::gltf::schema::{Shape, item, size};

/// How elements lie in a run of bytes.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub component: Component,
    pub normalized: bool,
    pub width: usize,
    pub count: usize,
    pub offset: usize,
    /// 0 where the elements are tightly packed.
    pub stride: usize,
}

impl Layout {
    fn element_bytes(self) -> usize {
        self.width * self.component.size()
    }

    /// The bytes from the first element to the end of the last.
    fn span(self, bytes: &[u8]) -> Result<&[u8]> {
        let (size, count) = (self.element_bytes(), self.count);
        if self.stride != 0 && self.stride < size {
            return Err(Error::new(format!("its stride of {} bytes is less than an element's {size}", self.stride)));
        }
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(self.stride.max(size)).saturating_add(size));
        let end = self.offset.saturating_add(length);
        bytes.get(self.offset..end).ok_or_else(|| {
            Error::new(format!("its count of {count} needs {end} bytes, but its buffer view has {}", bytes.len()))
        })
    }

    pub fn read(self, bytes: &[u8]) -> Result<Vec<f32>> {
        let span = self.span(bytes)?;
        let full = |max: f32| if self.normalized { max } else { 1.0 };
        let floor = if self.normalized { -1.0 } else { f32::MIN };
        Ok(match self.component {
            Component::I8 => self.convert(span, |b| (f32::from(i8::from_le_bytes(b)) / full(127.0)).max(floor)),
            Component::U8 => self.convert(span, |[byte]| f32::from(byte) / full(255.0)),
            Component::I16 => self.convert(span, |b| (f32::from(i16::from_le_bytes(b)) / full(32767.0)).max(floor)),
            Component::U16 => self.convert(span, |b| f32::from(u16::from_le_bytes(b)) / full(65535.0)),
            Component::U32 => self.convert(span, |b| u32::from_le_bytes(b) as f32),
            Component::F32 => self.convert(span, f32::from_le_bytes),
        })
    }

    fn convert<const SIZE: usize>(self, span: &[u8], number: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
        let mut numbers = Vec::with_capacity(self.count * self.width);
        let mut append = |run: &[u8]| numbers.extend(run.as_chunks().0.iter().map(|&bytes| number(bytes)));
        if self.stride <= self.element_bytes() {
            append(span);
        } else {
            span.chunks(self.stride).for_each(|element| append(&element[..self.element_bytes()]));
        }
        numbers
    }
}

impl<'a> Data<'a> {
    pub fn accessor(&self, index: usize) -> Result<&'a Accessor> {
        item(&self.document.accessors, index, "accessor")
    }

    /// The accessor's numbers, shared by all its users. They may be NaN.
    pub fn numbers(&mut self, index: usize, shape: Shape) -> Result<Arc<[f32]>> {
        let accessor = self.accessor(index)?;
        let here = |error: Error| error.at(format_args!("accessor {index}"));
        if accessor.type_ != Valid(shape) {
            let name = |shape: Shape| format!("{shape:?}").to_uppercase();
            let found = if let Valid(found) = accessor.type_ { name(found) } else { "unknown".to_owned() };
            return Err(here(Error::new(format!("its type is {found}, but {} is needed here", name(shape)))));
        }
        let numbers = match &self.accessors[index] {
            Some(numbers) => numbers.clone(),
            None => {
                let numbers = self.decode(accessor, shape).map_err(here)?;
                self.accessors[index].insert(numbers.into()).clone()
            }
        };
        self.budget.spend(numbers.len(), size_of::<f32>()).map_err(here)?;
        Ok(numbers)
    }

    fn decode(&mut self, accessor: &Accessor, shape: Shape) -> Result<Vec<f32>> {
        let Valid(GenericComponentType(component)) = accessor.component_type else {
            return Err(Error::new("its `componentType` is not a component type"));
        };
        let (normalized, count, offset) = (accessor.normalized, size(accessor.count), size(accessor.byte_offset));
        let mut layout = Layout { component, normalized, width: shape.multiplicity(), count, offset, stride: 0 };
        let mut numbers = if let Some(view) = accessor.buffer_view {
            let bytes = self.view(view.value())?;
            layout.stride = self.document.buffer_views[view.value()].byte_stride.map_or(0, |stride| stride.0);
            layout.span(&bytes)?;
            self.budget.spend(count, layout.width * size_of::<f32>())?;
            layout.read(&bytes)?
        } else {
            self.budget.spend(count, layout.width * size_of::<f32>())?;
            vec![0.0; count * layout.width]
        };
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, layout, &mut numbers).map_err(|error| error.at("sparse data"))?;
        }
        Ok(numbers)
    }

    fn apply_sparse(&mut self, sparse: &Sparse, dense: Layout, numbers: &mut [f32]) -> Result<()> {
        let (count, Sparse { indices, values, .. }) = (size(sparse.count), sparse);
        if count > dense.count {
            return Err(Error::new(format!("it replaces {count} elements of {}", dense.count)));
        }
        let value_layout = Layout { count, offset: size(values.byte_offset), stride: 0, ..dense };
        let values = value_layout.read(&self.view(values.buffer_view.value())?)?;
        let Valid(IndexComponentType(component)) = indices.component_type else {
            return Err(Error::new("its indices are not unsigned integers"));
        };
        let index_layout = Layout { component, width: 1, offset: size(indices.byte_offset), ..value_layout };
        let index_bytes = self.view(indices.buffer_view.value())?;
        let indices = index_layout.span(&index_bytes)?.chunks(component.size());

        for (index, value) in indices.zip(values.chunks(dense.width)) {
            let index = index.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
            if index >= dense.count {
                return Err(Error::new(format!("index {index} is out of range; there are {} elements", dense.count)));
            }
            numbers[index * dense.width..][..dense.width].copy_from_slice(value);
        }
        Ok(())
    }
}
