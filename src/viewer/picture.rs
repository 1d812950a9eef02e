//! A part of the window as a PNG.

use std::path::{Path, PathBuf};

use eframe::egui::{ColorImage, Context, Rect};

use crate::error::Result;
use crate::files::write_whole;
use crate::session::{Session, Task};

pub(super) fn shoot(ctx: &Context, session: &Session, path: PathBuf, area: Rect) -> Task<Option<Result<PathBuf>>> {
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
