//! The 3D view: figures on a ground grid, drawn offscreen and copied into egui's pass.
//!
//! Space is right-handed with +Y up, in metres. The GPU sees it from the point on the ground below the camera's
//! target ("stage" space), so that precision does not depend on how far the character has walked.

mod drawable;
mod draws;
mod frame;
mod gpu_model;
mod marks;
mod pipelines;
mod renderer;
mod scene;
mod targets;
mod upload;

#[cfg(test)]
mod tests;

pub(crate) use drawable::Drawable;
use eframe::egui_wgpu::{
    Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor, WgpuConfiguration, WgpuSetup,
};
use eframe::{egui, wgpu};
use renderer::Renderer;
pub(crate) use scene::{Camera, Figure, Look, Mark, Scene, Stage};

/// eframe asks for textures of 8192 pixels, which shuts out small GPUs. Ours need 2048, and the window its own size.
pub(crate) fn gpu_options() -> WgpuConfiguration {
    let mut options = WgpuConfiguration::default();
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_setup {
        let usual = setup.device_descriptor.clone();
        setup.device_descriptor = std::sync::Arc::new(move |adapter| {
            let mut wanted = usual(adapter);
            wanted.required_limits = wanted.required_limits.using_resolution(adapter.limits());
            wanted
        });
    }
    options
}

/// Call once, from the eframe creation context.
pub(crate) fn install(state: &RenderState) {
    state.renderer.write().callback_resources.insert(Renderer::new(state));
}

/// Paints the scene into `rect`, or nothing if [`install`] was never called. There is room for one scene a frame.
pub(crate) fn paint(painter: &egui::Painter, rect: egui::Rect, scene: Scene) {
    if rect.is_finite() && rect.is_positive() {
        painter.add(Callback::new_paint_callback(rect, SceneCallback { rect, scene }));
    }
}

struct SceneCallback {
    rect: egui::Rect,
    scene: Scene,
}

impl CallbackTrait for SceneCallback {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(renderer) = resources.get_mut::<Renderer>() {
            renderer.render(encoder, &self.scene, &frame::Viewport::new(self.rect, screen));
        }
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        if let Some(renderer) = resources.get::<Renderer>() {
            renderer.blit(pass);
        }
    }
}
