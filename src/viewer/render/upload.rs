//! Small helpers for getting data onto the GPU.

use bytemuck::Pod;
use eframe::wgpu;
use glam::Vec4;

/// Must match the constant in `figure.wgsl`.
const TABLE_WIDTH: usize = 2048;

#[derive(Clone)]
pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn buffer(&self, label: &str, usage: wgpu::BufferUsages, bytes: usize) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            // An empty buffer cannot be bound.
            size: bytes.max(4) as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Replaces the buffer with a larger one if the items do not fit.
    pub fn write<T: Pod>(&self, buffer: &mut wgpu::Buffer, items: &[T]) {
        if size_of_val(items) as u64 > buffer.size() {
            *buffer = self.buffer("grown", buffer.usage(), size_of_val(items).next_power_of_two());
        }
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(items));
    }

    /// The resources take the bindings from 0 up.
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource<'_>]) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn view(&self, texture: &wgpu::TextureDescriptor<'_>) -> wgpu::TextureView {
        self.device.create_texture(texture).create_view(&Default::default())
    }

    pub fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }
}

/// A plain 2D texture for shaders to read.
pub(super) fn texture(
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

/// A long list for the vertex shader. It is a texture, because not every device has storage buffers there.
pub(super) struct Table {
    pub view: wgpu::TextureView,
}

impl Table {
    /// `None` if the device has no texture that large.
    pub fn with_capacity(gpu: &Gpu, entries: usize) -> Option<Self> {
        let size = [TABLE_WIDTH, entries.div_ceil(TABLE_WIDTH).max(1)].map(|side| side as u32);
        let fits = size.iter().all(|&side| side <= gpu.max_texture_side());
        fits.then(|| Self { view: gpu.view(&texture("table", size, wgpu::TextureFormat::Rgba32Float)) })
    }

    pub fn capacity(&self) -> usize {
        TABLE_WIDTH * self.view.texture().height() as usize
    }

    pub fn write(&self, gpu: &Gpu, entries: &[Vec4]) {
        for (y, row) in (0..).zip(entries.chunks(TABLE_WIDTH)) {
            let origin = wgpu::Origin3d { x: 0, y, z: 0 };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
                bytemuck::cast_slice(row),
                wgpu::TexelCopyBufferLayout::default(),
                wgpu::Extent3d { width: row.len() as u32, height: 1, depth_or_array_layers: 1 },
            );
        }
    }
}
