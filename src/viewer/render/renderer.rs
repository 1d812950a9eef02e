//! Owns everything on the GPU, and runs the passes of a frame.

use std::sync::{Arc, Weak};

use eframe::egui_wgpu::RenderState;
use eframe::wgpu::{self, BindingResource, BufferUsages};

use super::draws::Draws;
use super::frame::{Frame, SHADOW_MAP_SIDE, Viewport};
use super::gpu_model::GpuModel;
use super::pipelines::{Layouts, Pipelines};
use super::targets::{self, ShadowMap, Targets};
use super::upload::Gpu;
use super::{Drawable, Scene, marks};

pub(super) struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    shadow_map: ShadowMap,
    from_light: FrameBinding,
    from_eye: FrameBinding,
    marks: wgpu::Buffer,
    targets: Option<Targets>,
    /// What `model` was made from.
    uploaded: Weak<Drawable>,
    model: Option<GpuModel>,
}

impl Renderer {
    pub fn new(state: &RenderState) -> Self {
        let gpu = Gpu { device: state.device.clone(), queue: state.queue.clone() };
        let pipelines = Pipelines::new(&gpu.device, state.target_format, targets::sample_count(&state.adapter));
        let shadow_map = ShadowMap::new(&gpu, SHADOW_MAP_SIDE);
        Self {
            // A pass cannot bind the texture that it draws into, so the shadow pass gets a stand-in.
            from_light: FrameBinding::new(&gpu, &pipelines.layouts, &ShadowMap::new(&gpu, 1)),
            from_eye: FrameBinding::new(&gpu, &pipelines.layouts, &shadow_map),
            marks: gpu.buffer("marks", BufferUsages::VERTEX, 0),
            targets: None,
            uploaded: Weak::new(),
            model: None,
            shadow_map,
            pipelines,
            gpu,
        }
    }

    /// Draws the scene offscreen, for [`Self::blit`] to show.
    pub fn render(&mut self, encoder: &mut wgpu::CommandEncoder, scene: &Scene, viewport: &Viewport) {
        self.resize(viewport.pixels);
        self.upload(&scene.drawable);
        let Self { gpu, pipelines, targets: Some(targets), .. } = self else { return };

        let frame = Frame::new(scene, viewport);
        let draws = Draws::new(scene);
        let marks = marks::triangles(scene);
        gpu.write(&mut self.from_light.uniforms, &[frame.seen_from_light()]);
        gpu.write(&mut self.from_eye.uniforms, &[frame]);
        gpu.write(&mut self.marks, &marks);
        let model = self.model.as_mut().and_then(|model| model.pose(gpu, &pipelines.layouts, &draws));

        let mut pass = self.shadow_map.begin(encoder);
        pass.set_bind_group(0, &self.from_light.group, &[]);
        if let Some(model) = model {
            model.draw(&mut pass, pipelines, &draws.shadow);
        }
        drop(pass);

        let mut pass = targets.begin(encoder, scene.stage.sky);
        pass.set_bind_group(0, &self.from_eye.group, &[]);
        pass.set_pipeline(&pipelines.ground);
        pass.draw(0..6, 0..1);
        if !marks.is_empty() {
            pass.set_pipeline(&pipelines.marks);
            pass.set_vertex_buffer(0, self.marks.slice(..));
            pass.draw(0..marks.len() as u32, 0..1);
        }
        if let Some(model) = model {
            model.draw(&mut pass, pipelines, &draws.view);
        }
    }

    pub fn blit(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(targets) = &self.targets {
            pass.set_pipeline(&self.pipelines.blit);
            pass.set_bind_group(0, &targets.picture, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    fn resize(&mut self, pixels: [u32; 2]) {
        let size = pixels.map(|side| side.min(self.gpu.max_texture_side()));
        if self.targets.as_ref().is_none_or(|targets| targets.size != size) {
            let Pipelines { layouts, sample_count, .. } = &self.pipelines;
            self.targets = (!size.contains(&0)).then(|| Targets::new(&self.gpu, layouts, size, *sample_count));
        }
    }

    fn upload(&mut self, drawable: &Arc<Drawable>) {
        if self.uploaded.as_ptr() != Arc::as_ptr(drawable) {
            // The old model goes first, so that the two need not fit at once.
            self.model = None;
            self.model = GpuModel::new(&self.gpu, &self.pipelines.layouts, drawable);
            self.uploaded = Arc::downgrade(drawable);
        }
    }
}

struct FrameBinding {
    uniforms: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl FrameBinding {
    fn new(gpu: &Gpu, layouts: &Layouts, shadow_map: &ShadowMap) -> Self {
        let uniforms = gpu.buffer("frame", BufferUsages::UNIFORM, size_of::<Frame>());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let shadow_map = BindingResource::TextureView(&shadow_map.view);
        let group =
            gpu.bind(&layouts.frame, &[uniforms.as_entire_binding(), shadow_map, BindingResource::Sampler(&sampler)]);
        Self { uniforms, group }
    }
}
