//! The offscreen textures that a scene is drawn into.

use eframe::egui::Color32;
use eframe::wgpu::{self, BindingResource, TextureFormat, TextureUsages};

use super::pipelines::Layouts;
use super::upload::{self, Gpu};

/// Holds gamma-encoded colour and blends in that space, as egui does, so a colour looks the same in both.
pub(super) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// 4 where the adapter can, otherwise 1.
pub(super) fn sample_count(adapter: &wgpu::Adapter) -> u32 {
    let supports = |format| adapter.get_texture_format_features(format).flags.sample_count_supported(4);
    if supports(COLOR_FORMAT) && supports(DEPTH_FORMAT) { 4 } else { 1 }
}

pub(super) struct Targets {
    pub size: [u32; 2],
    /// The finished picture, for the blit to read.
    pub picture: wgpu::BindGroup,
    resolved: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: [u32; 2], sample_count: u32) -> Self {
        let attachment = |label, format| {
            let usage = TextureUsages::RENDER_ATTACHMENT;
            gpu.view(&wgpu::TextureDescriptor { sample_count, usage, ..upload::texture(label, size, format) })
        };
        let resolved = readable_target(gpu, "picture", size, COLOR_FORMAT);
        let sampler = gpu.device.create_sampler(&Default::default());
        Self {
            size,
            picture: gpu
                .bind(&layouts.image, &[BindingResource::TextureView(&resolved), BindingResource::Sampler(&sampler)]),
            resolved,
            multisampled: (sample_count > 1).then(|| attachment("samples", COLOR_FORMAT)),
            depth: attachment("depth", DEPTH_FORMAT),
        }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, sky: Color32) -> wgpu::RenderPass<'a> {
        let [r, g, b, _] = sky.to_normalized_gamma_f32().map(f64::from);
        let (view, resolve_target, store) = match &self.multisampled {
            Some(samples) => (samples, Some(&self.resolved), wgpu::StoreOp::Discard),
            None => (&self.resolved, None, wgpu::StoreOp::Store),
        };
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target,
                ops,
            })],
            depth_stencil_attachment: Some(cleared_depth(&self.depth, wgpu::StoreOp::Discard)),
            ..Default::default()
        })
    }
}

pub(super) struct ShadowMap {
    pub view: wgpu::TextureView,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        Self { view: readable_target(gpu, "shadow map", [side; 2], DEPTH_FORMAT) }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadow"),
            depth_stencil_attachment: Some(cleared_depth(&self.view, wgpu::StoreOp::Store)),
            ..Default::default()
        })
    }
}

fn readable_target(gpu: &Gpu, label: &str, size: [u32; 2], format: TextureFormat) -> wgpu::TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    gpu.view(&wgpu::TextureDescriptor { usage, ..upload::texture(label, size, format) })
}

fn cleared_depth(view: &wgpu::TextureView, store: wgpu::StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
