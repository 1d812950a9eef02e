//! Handing one finding to someone else.

use std::path::PathBuf;

use eframe::egui::{Context, Ui};

use crate::analysis::{Finding, Kind};
use crate::files::write_whole;
use crate::session::Level;
use crate::share::{Account, Moment, Sighting};
use crate::viewer::context::PanelContext;
use crate::viewer::picture::{self, Gpu};
use crate::viewer::view::Purpose;

/// For a finding's card.
pub(super) fn buttons(ui: &mut Ui, cx: &mut PanelContext, finding: &Finding) {
    let session = cx.session;
    ui.horizontal(|ui| {
        let tip = "Save a slow, looping picture of it, beside its cure if it has one (.gif)";
        if finding.kind != Kind::Unmeasured && ui.button("Share this finding").on_hover_text(tip).clicked() {
            let (origin, input, trace) =
                (session.origin().clone(), session.take.input.clone(), session.trace().clone());
            cx.view.dialogs.shared = Some(Sighting { origin, input, trace, finding: finding.clone() });
            cx.view.dialogs.ask(Purpose::Finding);
        }
        if ui.button("Copy").on_hover_text("Copy its cause, clips, frames and cure, as Markdown").clicked() {
            ui.ctx().copy_text(Account::new(session.origin(), session.trace(), finding).markdown());
            cx.send(|session| session.notices.add(Level::Info, "Copied the finding, as Markdown."));
        }
    });
}

pub(super) fn save_picture(ctx: &Context, cx: &mut PanelContext, path: PathBuf) {
    let Some(Sighting { origin, input, trace, finding }) = cx.view.dialogs.shared.take() else { return };
    let (gpu, palette) = (Gpu::of(ctx), cx.palette);
    cx.send(move |session| {
        session.save_meanwhile(path, move |path| {
            let moment = Moment::new(&origin, &input, &trace, &finding);
            let gif = picture::draw(gpu?, palette, &Account::new(&origin, &trace, &finding), &moment)?;
            write_whole(path, |out| out.write_all(&gif))
        })
    });
}
