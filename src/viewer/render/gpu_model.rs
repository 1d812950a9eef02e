//! A [`Drawable`] on the GPU, with the poses of this frame.

use std::collections::HashMap;

use eframe::wgpu::util::{DeviceExt, TextureDataOrder};
use eframe::wgpu::{self, BindingResource, BufferUsages};

use super::Drawable;
use super::drawable::{Image, Images};
use super::draws::{Draw, Draws};
use super::pipelines::{Layouts, Pipelines};
use super::upload::{self, Gpu, Table};
use crate::rig::Wrap;

pub(super) struct GpuModel {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    instances: wgpu::Buffer,
    shape_table: Table,
    pose_table: Table,
    tables: wgpu::BindGroup,
    /// A bind group for each texture of the rig.
    textures: Vec<wgpu::BindGroup>,
    untextured: wgpu::BindGroup,
}

impl GpuModel {
    /// `None` if it is too much for the device.
    pub fn new(gpu: &Gpu, layouts: &Layouts, drawable: &Drawable) -> Option<Self> {
        let geometry = &drawable.geometry;
        let (vertex_bytes, index_bytes) = (size_of_val(&*geometry.vertices), size_of_val(&*geometry.indices));
        if vertex_bytes.max(index_bytes) as u64 > gpu.device.limits().max_buffer_size {
            return None;
        }
        let shape_table = Table::with_capacity(gpu, geometry.table.len())?;
        let pose_table = Table::with_capacity(gpu, 0)?;
        let mut vertices = gpu.buffer("vertices", BufferUsages::VERTEX, vertex_bytes);
        let mut indices = gpu.buffer("indices", BufferUsages::INDEX, index_bytes);
        shape_table.write(gpu, &geometry.table);
        gpu.write(&mut vertices, &geometry.vertices);
        gpu.write(&mut indices, &geometry.indices);
        let (textures, untextured) = bind_textures(gpu, layouts, &drawable.images);
        Some(Self {
            vertices,
            indices,
            instances: gpu.buffer("instances", BufferUsages::VERTEX, 0),
            tables: bind_tables(gpu, layouts, [&shape_table, &pose_table]),
            shape_table,
            pose_table,
            textures,
            untextured,
        })
    }

    /// `None` if it is too much for the device.
    pub fn pose(&mut self, gpu: &Gpu, layouts: &Layouts, draws: &Draws) -> Option<&Self> {
        if draws.table.len() > self.pose_table.capacity() {
            self.pose_table = Table::with_capacity(gpu, draws.table.len())?;
            self.tables = bind_tables(gpu, layouts, [&self.shape_table, &self.pose_table]);
        }
        self.pose_table.write(gpu, &draws.table);
        gpu.write(&mut self.instances, &draws.instances);
        Some(self)
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, pipelines: &mut Pipelines, draws: &[Draw]) {
        pass.set_bind_group(1, &self.tables, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for draw in draws {
            pass.set_pipeline(pipelines.figure(draw.variant));
            pass.set_bind_group(2, draw.texture.map_or(&self.untextured, |texture| &self.textures[texture]), &[]);
            pass.draw_indexed(draw.indices.clone(), 0, draw.instance..draw.instance + 1);
        }
    }
}

fn bind_tables(gpu: &Gpu, layouts: &Layouts, tables: [&Table; 2]) -> wgpu::BindGroup {
    gpu.bind(&layouts.tables, &tables.map(|table| BindingResource::TextureView(&table.view)))
}

/// Also returns a white texture, for parts that have no texture.
fn bind_textures(gpu: &Gpu, layouts: &Layouts, images: &Images) -> (Vec<wgpu::BindGroup>, wgpu::BindGroup) {
    let white = upload_image(gpu, &Image { size: [1, 1], levels: 1, bytes: vec![255; 4] });
    let views: Vec<_> = images.decoded.iter().map(|image| upload_image(gpu, image)).collect();
    // Devices allow only so many samplers.
    let mut samplers = HashMap::new();
    let mut bind = |image: Option<usize>, wrap: [Wrap; 2], nearest: bool| {
        let modes = wrap.map(address_mode);
        let sampler = samplers.entry((modes, nearest)).or_insert_with(|| sampler(gpu, modes, nearest));
        let view = image.map_or(&white, |image| &views[image]);
        gpu.bind(&layouts.image, &[BindingResource::TextureView(view), BindingResource::Sampler(sampler)])
    };
    let textures = images.textures.iter().map(|texture| bind(texture.image, texture.wrap, texture.nearest)).collect();
    (textures, bind(None, [Wrap::Clamp; 2], true))
}

fn upload_image(gpu: &Gpu, image: &Image) -> wgpu::TextureView {
    let plain = upload::texture("base colour", image.size, wgpu::TextureFormat::Rgba8UnormSrgb);
    let descriptor = wgpu::TextureDescriptor { mip_level_count: image.levels, ..plain };
    let texture =
        gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, &image.bytes);
    texture.create_view(&Default::default())
}

fn address_mode(wrap: Wrap) -> wgpu::AddressMode {
    match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    }
}

fn sampler(gpu: &Gpu, [address_mode_u, address_mode_v]: [wgpu::AddressMode; 2], nearest: bool) -> wgpu::Sampler {
    let filter = if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if nearest { wgpu::MipmapFilterMode::Nearest } else { wgpu::MipmapFilterMode::Linear },
        ..Default::default()
    })
}
