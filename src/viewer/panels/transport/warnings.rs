//! One chip for all warnings about the files and the setup, which opens their list.

use eframe::egui::{Button, Label, Popup, PopupCloseBehavior, RectAlign, RichText, ScrollArea, Stroke, Ui};

use crate::text::count;
use crate::viewer::context::PanelContext;
use crate::viewer::theme;
use crate::viewer::widgets::{ends, prose};

const LIST_WIDTH: f32 = 520.0;
const NO_CJK_FONT: &str = "Some names are in Chinese, Japanese or Korean, and no font on this system has their letters, so \
    they show as boxes. Install Noto Sans CJK (`fonts-noto-cjk` on Debian and Ubuntu), and start fadescope again.";

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    if theme::has_missed_a_cjk_letter(ui.ctx()) {
        cx.send(|session| session.notices.list([NO_CJK_FONT.to_owned()]));
    }
    let (warnings, color) = (cx.session.notices.listed(), cx.palette.warning);
    let number @ 1.. = warnings.clone().count() else { return };
    let chip = Button::new(RichText::new(count(number, "warning")).color(color)).stroke(Stroke::new(1.0, color));
    let chip = ui.add(chip).on_hover_text("About the files and the setup. Click to read them.");
    let list = Popup::from_toggle_button_response(&chip).align(RectAlign::BOTTOM_END).gap(4.0).width(LIST_WIDTH);
    list.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        let dismiss = |ui: &mut Ui, cx: &mut PanelContext| {
            if ui.button("Dismiss these").on_hover_text("Empty the list").clicked() {
                cx.send(|session| session.notices.dismiss(|notice| notice.is_listed));
            }
        };
        ends(ui, cx, dismiss, |ui, _| ui.strong("About the files and the setup"));
        let height = ui.ctx().content_rect().height() * 0.7;
        ScrollArea::vertical().max_height(height).auto_shrink([false, true]).show(ui, |ui| {
            for warning in warnings {
                ui.separator();
                ui.add(Label::new(prose(warning)).wrap().selectable(true));
            }
        });
    });
}
