//! Asking for a path, with the system's dialog or, where there is none, a text field.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{ColorImage, Context, Id, Key, Modal, Rect, TextEdit};

use super::state::Cx;
use crate::error::Result;
use crate::files::{extension, write_whole};
use crate::session::{Session, Task};
use crate::trace::export::Format;

/// Nobody cancels a dialog this fast, so the system has none.
const NO_DIALOG_WITHIN: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Open,
    AddClips,
    SaveSetup,
    Export { format: Format, embed: bool },
    Picture,
}

impl Purpose {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::AddClips => "Add clips",
            Self::SaveSetup => "Save setup",
            Self::Export { .. } | Self::Picture => "Export",
        }
    }

    /// None if it reads files.
    fn extension(self) -> Option<&'static str> {
        match self {
            Self::Open | Self::AddClips => None,
            Self::SaveSetup => Some("toml"),
            Self::Export { format, .. } => Some(format.extension()),
            Self::Picture => Some("png"),
        }
    }

    fn suggested_name(self, session: &Session) -> String {
        let stem = Path::new(&session.take.plan().character.name()).with_extension("");
        self.extension().map_or(String::new(), |extension| format!("{}.{extension}", stem.display()))
    }

    fn pick(self, name: &str) -> Option<Vec<PathBuf>> {
        let dialog = rfd::FileDialog::new().set_title(self.title());
        let readable = ["glb", "gltf", "vrm", "toml", "fade", "keys", "csv", "tsv", "txt", "log"];
        match self.extension() {
            Some(extension) => Some(vec![dialog.add_filter(extension, &[extension]).set_file_name(name).save_file()?]),
            // macOS merges all filters into one and takes `*` literally, so any filter would hide the other files.
            None if cfg!(target_os = "macos") => dialog.pick_files(),
            None if self == Self::AddClips => dialog.add_filter("glTF", &readable[..3]).pick_files(),
            None => dialog.add_filter("fadescope's files", &readable).add_filter("All files", &["*"]).pick_files(),
        }
    }

    /// Adds the extension to `hero` or `hero.v2`. An export goes by whichever format's it has.
    fn completed(self, path: PathBuf) -> PathBuf {
        let names_a_format = matches!(self, Self::Export { .. }) && Format::of(&path).is_ok();
        match self.extension().filter(|wanted| *wanted != extension(&path) && !names_a_format) {
            Some(wanted) => path.with_added_extension(wanted),
            None => path,
        }
    }

    /// The file that a system dialog's choice would replace, if the dialog asked about another name.
    fn replaces_unasked(self, picked: &Path) -> Option<PathBuf> {
        Some(self.completed(picked.to_owned())).filter(|path| path != picked && path.exists())
    }
}

#[derive(Default)]
enum Step {
    #[default]
    None,
    Asked(Purpose),
    Picking(Purpose, Instant, Task<Option<Vec<PathBuf>>>),
    Typing(Purpose, String),
    /// Waits some frames for the menu and the dialog to be gone from the picture.
    Posing(PathBuf, u8),
    Shooting(Task<Option<Result<PathBuf>>>),
}

#[derive(Default)]
pub(super) struct Dialogs {
    step: Step,
    /// Whether the system has been found to have no dialog.
    pub typed: bool,
}

impl Dialogs {
    pub fn ask(&mut self, purpose: Purpose) {
        if !matches!(self.step, Step::Picking(..)) {
            self.step = Step::Asked(purpose);
        }
    }
}

/// `plots` is what a picture shows.
pub(super) fn show(ctx: &Context, cx: &mut Cx, plots: Rect) {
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
            Some(Ok(Some(paths))) => carry_out(cx, purpose, paths),
            Some(Ok(None)) if began.elapsed() > NO_DIALOG_WITHIN + frame_time(ctx) => Step::None,
            Some(_) => {
                cx.view.dialogs.typed = true;
                ctx.request_repaint();
                Step::Asked(purpose)
            }
        },
        Step::Typing(purpose, text) => type_path(ctx, cx, purpose, text),
        Step::Posing(path, 0) => shoot(ctx, session, path, plots),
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

fn carry_out(cx: &mut Cx, purpose: Purpose, paths: Vec<PathBuf>) -> Step {
    let Some(path) = paths.first().map(|path| purpose.completed(path.clone())) else { return Step::None };
    match purpose {
        Purpose::Open => cx.send(|session| session.open(paths)),
        Purpose::AddClips => cx.send(|session| session.add_clips(paths)),
        Purpose::SaveSetup => cx.send(move |session| session.save_setup(&path)),
        Purpose::Export { embed, .. } => cx.send(move |session| session.export(&path, embed)),
        Purpose::Picture => {
            cx.send(Session::pause);
            return Step::Posing(path, 3);
        }
    }
    Step::None
}

fn type_path(ctx: &Context, cx: &mut Cx, purpose: Purpose, mut text: String) -> Step {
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
        true => carry_out(cx, purpose, vec![path_of(&text)]),
        false if modal.should_close() => Step::None,
        false => Step::Typing(purpose, text),
    }
}

fn shoot(ctx: &Context, session: &Session, path: PathBuf, area: Rect) -> Step {
    let ((sender, receiver), scale) = (std::sync::mpsc::channel(), ctx.pixels_per_point());
    ctx.request_screenshot(move |image| drop(sender.send(image)));
    ctx.request_repaint();
    Step::Shooting(Task::spawn(&session.waker, move || {
        let window = receiver.recv().ok()?;
        let whole = Rect::from_min_size(Default::default(), [window.width() as f32, window.height() as f32].into());
        Some(write_png(&window.region(&(area * scale).intersect(whole), None), &path).map(|()| path))
    }))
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

#[cfg(test)]
mod tests {
    use super::{Format, Purpose};

    #[test]
    fn an_added_extension_never_replaces_a_file_unasked() {
        let folder = tempfile::tempdir().unwrap();
        let export = Purpose::Export { format: Format::Csv, embed: false };
        for (purpose, picked, file) in [
            (Purpose::SaveSetup, "hero", "hero.toml"),
            (Purpose::SaveSetup, "a.v2", "a.v2.toml"),
            (export, "hero", "hero.csv"),
        ] {
            let [picked, file] = [picked, file].map(|name| folder.path().join(name));
            assert_eq!(purpose.replaces_unasked(&picked), None);
            std::fs::write(&file, "mine").unwrap();
            assert_eq!((purpose.replaces_unasked(&file), purpose.replaces_unasked(&picked)), (None, Some(file)));
        }
    }
}
