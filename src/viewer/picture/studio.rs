//! Painting with egui and the 3D view into an image, on the window's GPU and off its thread.

use std::sync::Arc;

use eframe::egui::{self, Context, Id, Painter, Rect, vec2};
use eframe::egui_wgpu::{RenderState, Renderer, RendererOptions, ScreenDescriptor};
use eframe::wgpu;
use image::RgbaImage;

use crate::error::{Error, Result};
use crate::viewer::{render, theme};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The window's GPU, which its context keeps.
#[derive(Clone)]
pub(crate) struct Gpu(RenderState);

pub(super) struct Studio {
    context: Context,
    state: RenderState,
}

impl Gpu {
    pub fn keep(ctx: &Context, state: &RenderState) {
        ctx.data_mut(|data| data.insert_temp(Id::NULL, Self(state.clone())));
    }

    pub fn of(ctx: &Context) -> Result<Self> {
        ctx.data(|data| data.get_temp(Id::NULL)).ok_or_else(|| Error::new("a picture needs the window's GPU"))
    }
}

impl Studio {
    pub fn new(Gpu(window): Gpu) -> Self {
        // Dithering would make each frame of a GIF larger.
        let renderer =
            Renderer::new(&window.device, FORMAT, RendererOptions { dithering: false, ..Default::default() });
        let state =
            RenderState { target_format: FORMAT, renderer: Arc::new(egui::mutex::RwLock::new(renderer)), ..window };
        let context = Context::default();
        render::install(&state);
        theme::install(&context);
        Self { context, state }
    }

    /// `size` is in pixels, which are points too. As in the window, there is room for one scene.
    pub fn shoot(&self, size: [u32; 2], mut paint: impl FnMut(&Painter, Rect)) -> Result<RgbaImage> {
        let RenderState { device, queue, renderer, .. } = &self.state;
        let whole = Rect::from_min_size(Default::default(), vec2(size[0] as f32, size[1] as f32));
        let input = egui::RawInput { screen_rect: Some(whole), ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| paint(ui.painter(), whole));
        let (mut renderer, meshes) =
            (renderer.write(), self.context.tessellate(std::mem::take(&mut output.shapes), 1.0));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.into_iter().for_each(|change| renderer.update_texture(device, queue, id, &change));
        }
        output.textures_delta.free.drain().for_each(|id| renderer.free_texture(&id));

        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: 1.0 };
        let mut encoder = device.create_command_encoder(&Default::default());
        let prepared = renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let view = texture.create_view(&Default::default());
        let target = wgpu::RenderPassColorAttachment {
            view: &view,
            resolve_target: None,
            ops: Default::default(),
            depth_slice: None,
        };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        renderer.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &meshes, &screen);
        queue.submit(prepared.into_iter().chain([encoder.finish()]));
        self.read(&texture)
    }

    fn read(&self, texture: &wgpu::Texture) -> Result<RgbaImage> {
        let (RenderState { device, queue, .. }, width, height) = (&self.state, texture.width(), texture.height());
        let row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture"),
            size: u64::from(row * height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        let submission_index = Some(queue.submit([encoder.finish()]));
        device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(Error::new)?;
        mapped.recv().map_err(Error::new)?.map_err(Error::new)?;
        let padded = buffer.get_mapped_range(..).map_err(Error::new)?;
        let pixels = padded.chunks(row as usize).map(|row| &row[..4 * width as usize]).collect::<Vec<_>>().concat();
        RgbaImage::from_raw(width, height, pixels).ok_or_else(|| Error::new("the GPU gave back only part of a picture"))
    }
}
