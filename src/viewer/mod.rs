//! All that is graphical. Panels read the session and send it commands, which apply at the end of the frame.

mod actions;
mod app;
mod context;
mod diagram;
mod gamepad;
mod icon;
mod keyboard;
mod panels;
mod picture;
mod render;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod watch;
mod widgets;

use std::path::PathBuf;

pub(crate) use app::{App, Launch};
use eframe::egui::ViewportBuilder;

use crate::error::{Error, Result};
use crate::session::Folders;
use crate::viewer::app::NAME;

/// Moves the window's memory and the journals out of the user's data folder.
const HOME_VARIABLE: &str = "FADESCOPE_HOME";

fn home() -> Option<PathBuf> {
    std::env::var_os(HOME_VARIABLE).map(PathBuf::from).or_else(|| eframe::storage_dir(NAME))
}

pub(crate) fn folders() -> Folders {
    Folders { journals: home().map(|home| home.join("journals")), recordings: PathBuf::new() }
}

/// Opens the window, and returns when it closes.
pub(crate) fn run(launch: Launch) -> Result<()> {
    let (home, folders) = (home(), folders());
    let viewport = ViewportBuilder::default()
        .with_app_id(NAME)
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([1024.0, 640.0])
        .with_icon(icon::draw());
    let persistence_path = home.map(|home| home.join("window.ron"));
    let options =
        eframe::NativeOptions { viewport, persistence_path, wgpu_options: render::gpu_options(), ..Default::default() };
    let has_opened = std::cell::Cell::new(false);
    let create: eframe::AppCreator = Box::new(|context| {
        has_opened.set(true);
        if let Some(state) = &context.wgpu_render_state {
            render::install(state);
            picture::Gpu::keep(&context.egui_ctx, state);
        }
        Ok(Box::new(App::new(&context.egui_ctx, context.storage, launch, folders)?))
    });
    // The window library panics, rather than fails, when one of the system's libraries is missing.
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| eframe::run_native(NAME, options, create)));
    outcome.map_err(|_| Error::new(if has_opened.get() { STOPPED } else { NO_LIBRARY }))?.map_err(explain)
}

const STOPPED: &str = "the viewer stopped for the reason above. Your take is offered back at the next launch.";
const NO_LIBRARY: &str = "the window could not be opened, for the reason above. If it names a library, install that \
    (on Debian: libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2).";
const WITHOUT_A_WINDOW: &str = "`fadescope record`, `check` and `sweep` need neither a display nor a GPU.";

fn explain(error: eframe::Error) -> Error {
    Error::new(match error {
        eframe::Error::AppCreation(cause) => cause.to_string(),
        eframe::Error::Wgpu(cause) => format!(
            "there is no usable GPU ({cause}).\nInstall a Vulkan, Metal, DirectX 12 or OpenGL driver; \
             on Debian, mesa-vulkan-drivers has one that runs on the CPU.\n{WITHOUT_A_WINDOW}"
        ),
        other => {
            // The window library's messages begin with a place in its own source.
            let cause = other.to_string();
            let cause = cause.rsplit(": ").next().unwrap_or_default().trim_end_matches('.');
            format!(
                "there is no display to open a window on ({cause}).\nRun it from a desktop, or under xvfb-run.\n\
                 {WITHOUT_A_WINDOW}"
            )
        }
    })
}
