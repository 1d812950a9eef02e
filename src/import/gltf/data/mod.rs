//! The binary side of a model: from buffers, through views and decoders, to the numbers of an accessor.

mod accessor;
mod draco;
mod meshopt;

use std::ops::{Deref, Range};
use std::sync::Arc;

pub(super) use draco::DracoMesh;
use gltf::json::Root;

use super::schema::{Meshopt, extension, item, size};
use crate::error::{Error, Result};
use crate::import::limits::Budget;
use crate::import::names::printable;
use crate::import::resources::{Resources, is_data_uri, refuse_lfs_pointer};

/// A stretch of shared bytes.
#[derive(Clone)]
pub(super) struct Bytes {
    source: Arc<[u8]>,
    range: Range<usize>,
}

impl Bytes {
    pub fn slice(&self, offset: usize, length: usize) -> Option<Self> {
        let end = offset.checked_add(length).filter(|&end| end <= self.len())?;
        Some(Self { source: self.source.clone(), range: self.range.start + offset..self.range.start + end })
    }
}

impl From<Arc<[u8]>> for Bytes {
    fn from(source: Arc<[u8]>) -> Self {
        Self { range: 0..source.len(), source }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.source[self.range.clone()]
    }
}

/// Loads and decodes each buffer, view and accessor on first use, and only once.
pub(super) struct Data<'a> {
    pub budget: Budget,
    pub resources: &'a mut Resources,
    document: &'a Root,
    binary_chunk: Option<Bytes>,
    buffers: Vec<Option<Bytes>>,
    unpacked_views: Vec<Option<Bytes>>,
    accessors: Vec<Option<Arc<[f32]>>>,
}

impl<'a> Data<'a> {
    pub fn new(
        document: &'a Root,
        binary_chunk: Option<Bytes>,
        resources: &'a mut Resources,
        file_bytes: usize,
    ) -> Self {
        Self {
            budget: Budget::new(file_bytes),
            resources,
            document,
            binary_chunk,
            buffers: vec![None; document.buffers.len()],
            unpacked_views: vec![None; document.buffer_views.len()],
            accessors: vec![None; document.accessors.len()],
        }
    }

    pub fn view(&mut self, index: usize) -> Result<Bytes> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        if let Some(bytes) = &self.unpacked_views[index] {
            return Ok(bytes.clone());
        }
        let here = |error: Error| error.at(format_args!("buffer view {index}"));
        let others = view.extensions.as_ref().map(|extensions| &extensions.others);
        let packing = extension::<Meshopt>(others, &["KHR_meshopt_compression", "EXT_meshopt_compression"]);
        let length = size(view.byte_length);
        let Some(packing) = &packing.map_err(here)? else {
            return self.part_of_buffer(view.buffer.value(), size(view.byte_offset), length).map_err(here);
        };
        let packed = self.part_of_buffer(packing.buffer, packing.byte_offset, packing.byte_length).map_err(here)?;
        let unpacked = meshopt::decode(&packed, packing, length, &mut self.budget).map_err(here)?;
        Ok(self.unpacked_views[index].insert(Arc::<[u8]>::from(unpacked).into()).clone())
    }

    fn part_of_buffer(&mut self, index: usize, offset: usize, length: usize) -> Result<Bytes> {
        let uri = item(&self.document.buffers, index, "buffer")?.uri.as_deref();
        let here = |error: Error| match uri.filter(|uri| !is_data_uri(uri)) {
            Some(uri) => error.at(format_args!("buffer {index} `{}`", printable(uri))),
            None => error.at(format_args!("buffer {index}")),
        };
        let buffer = match &self.buffers[index] {
            Some(buffer) => buffer,
            None => {
                let buffer = self.load_buffer(index, uri).map_err(here)?;
                self.buffers[index].insert(buffer)
            }
        };
        buffer.slice(offset, length).ok_or_else(|| {
            let (size, needed) = (buffer.len(), offset.saturating_add(length));
            here(Error::new(format!("it has {size} bytes but {needed} are needed; the file may be cut short")))
        })
    }

    fn load_buffer(&mut self, index: usize, uri: Option<&str>) -> Result<Bytes> {
        let Some(uri) = uri else {
            let chunk = self.binary_chunk.clone().filter(|_| index == 0);
            return chunk.ok_or_else(|| Error::new("it has no `uri`, and no binary chunk belongs to it"));
        };
        let resource = self.resources.fetch(uri)?;
        refuse_lfs_pointer(&resource.bytes)?;
        self.budget.add_file(self.resources.keep(&resource));
        Ok(resource.bytes.into())
    }
}
