//! Asking for a path, with the system's dialog or, where there is none, a text field.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{ColorImage, Context, Id, Key, Modal, Rect, TextEdit};

use crate::error::Result;
use crate::files::write_whole;
use crate::session::{Session, Task};
use crate::viewer::context::PanelContext;
use crate::viewer::view::{Purpose, Step};

/// Nobody cancels a dialog this fast, so the system has none.
const NO_DIALOG_WITHIN: Duration = Duration::from_millis(400);

/// `plots` is what a picture shows.
pub(super) fn show(ctx: &Context, cx: &mut PanelContext, plots: Rect) {
    let session = cx.session;
    cx.view.dialogs.step = match std::mem::take(&mut cx.view.dialogs.step) {
        Step::None => Step::None,
        Step::Asked(purpose) if cx.view.dialogs.typed => {
            ctx.request_repaint();
            Step::Typing(purpose, purpose.suggested_name(session))
        }
        Step::Asked(purpose) => {
            let name = purpose.suggested_name(session);
            Step::Picking(purpose, Instant::now(), Task::spawn(&session.waker, move || purpose.pick(&name)))
        }
        Step::Picking(purpose, began, task) => match task.poll() {
            None => Step::Picking(purpose, began, task),
            Some(Ok(Some(paths))) if let Some(path) = paths.first().and_then(|path| purpose.replaces_unasked(path)) => {
                ctx.request_repaint();
                Step::Typing(purpose, path.display().to_string())
            }
            Some(Ok(Some(paths))) => carry_out(ctx, cx, purpose, paths),
            Some(Ok(None)) if began.elapsed() > NO_DIALOG_WITHIN + frame_time(ctx) => Step::None,
            Some(_) => {
                cx.view.dialogs.typed = true;
                ctx.request_repaint();
                Step::Asked(purpose)
            }
        },
        Step::Typing(purpose, text) => type_path(ctx, cx, purpose, text),
        Step::Posing(path, 0) => Step::Shooting(shoot(ctx, session, path, plots)),
        Step::Posing(path, frames) => {
            ctx.request_repaint();
            Step::Posing(path, frames - 1)
        }
        Step::Shooting(task) => match task.poll() {
            None => {
                ctx.request_repaint();
                Step::Shooting(task)
            }
            Some(saved) => {
                saved.transpose().into_iter().for_each(|saved| cx.send(|session| session.announce(saved.flatten())));
                Step::None
            }
        },
    };
}

fn frame_time(ctx: &Context) -> Duration {
    Duration::from_secs_f32(ctx.input(|input| input.stable_dt).clamp(0.0, 0.5))
}

fn carry_out(ctx: &Context, cx: &mut PanelContext, purpose: Purpose, paths: Vec<PathBuf>) -> Step {
    let Some(path) = paths.first().map(|path| purpose.completed(path.clone())) else { return Step::None };
    match purpose {
        Purpose::Open | Purpose::OpenFolder => cx.send(|session| session.open_together(paths)),
        Purpose::Beside(beside) => cx.send(move |session| session.others.open(paths, beside)),
        Purpose::AddClips => cx.send(|session| session.add_clips(paths)),
        Purpose::SaveCures => cx.send(move |session| session.save_cures(&path)),
        Purpose::SaveClips => cx.send(move |session| session.save_repaired_clips(&path)),
        Purpose::SaveSetup => cx.send(move |session| session.save_setup(&path)),
        Purpose::Export { embed, .. } => cx.send(move |session| session.export(&path, embed)),
        Purpose::Page { holds_mesh } => cx.send(move |session| session.share_page(path, holds_mesh)),
        Purpose::Finding => super::sharing::save_picture(ctx, cx, path),
        Purpose::Picture => {
            cx.send(Session::pause);
            return Step::Posing(path, 3);
        }
    }
    Step::None
}

fn type_path(ctx: &Context, cx: &mut PanelContext, purpose: Purpose, mut text: String) -> Step {
    let path_of = |text: &str| purpose.completed(text.trim().trim_matches(['"', '\'']).into());
    let modal = Modal::new(Id::unique("path")).show(ctx, |ui| {
        ui.heading(purpose.title());
        ui.weak(if cx.view.dialogs.typed {
            "This system has no file dialog, so type the path."
        } else {
            "With its extension added, the name that you chose is taken."
        });
        let field = ui.add(TextEdit::singleline(&mut text).desired_width(440.0)).accessible_name("Path");
        let entered = ui.input(|input| input.key_pressed(Key::Enter));
        field.request_focus();
        let replaces = purpose.extension().is_some() && path_of(&text).is_file();
        let buttons = ui.horizontal(|ui| {
            let label = if replaces { "Replace the existing file" } else { purpose.title() };
            let confirmed = ui.button(label).clicked() || (entered && !replaces);
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            confirmed && !text.trim().is_empty()
        });
        buttons.inner
    });
    match modal.inner {
        true => carry_out(ctx, cx, purpose, vec![path_of(&text)]),
        false if modal.should_close() => Step::None,
        false => Step::Typing(purpose, text),
    }
}

/// Saves a part of the window as a PNG.
fn shoot(ctx: &Context, session: &Session, path: PathBuf, area: Rect) -> Task<Option<Result<PathBuf>>> {
    let ((sender, receiver), scale) = (std::sync::mpsc::channel(), ctx.pixels_per_point());
    ctx.request_screenshot(move |image| drop(sender.send(image)));
    ctx.request_repaint();
    Task::spawn(&session.waker, move || {
        let window = receiver.recv().ok()?;
        let whole = Rect::from_min_size(Default::default(), [window.width() as f32, window.height() as f32].into());
        Some(write_png(&window.region(&(area * scale).intersect(whole), None), &path).map(|()| path))
    })
}

fn write_png(picture: &ColorImage, path: &Path) -> Result<()> {
    use image::ImageEncoder;
    let (width, height) = (picture.width() as u32, picture.height() as u32);
    let rgb: Vec<u8> = picture.pixels().iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect();
    write_whole(path, |out| {
        let encoder = image::codecs::png::PngEncoder::new(out);
        encoder.write_image(&rgb, width, height, image::ExtendedColorType::Rgb8).map_err(std::io::Error::other)
    })
}
