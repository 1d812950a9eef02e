//! The characters of a Unity project that has several. The likeliest is open already, and can be driven meanwhile.

use eframe::egui::{Align2, Button, Context, Id, ScrollArea, TextWrapMode, Window};

use crate::files::{file_name, folder_of};
use crate::text::shortened;
use crate::viewer::context::PanelContext;

pub(super) fn show(ctx: &Context, cx: &mut PanelContext) {
    let session = cx.session;
    let Some(made) =
        session.origin().setup().and_then(|setup| setup.translation.as_ref()).filter(|made| !made.choices.is_empty())
    else {
        return;
    };
    let closed_for = Id::unique("picker closed for");
    let mut is_open = ctx.data(|data| data.get_temp(closed_for)) != Some(session.take_number);
    let window = Window::new("Which character?").collapsible(false).resizable(false).open(&mut is_open);
    let picked = window.anchor(Align2::LEFT_TOP, [12.0, 44.0]).show(ctx, |ui| {
        let list = ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
            let buttons = made.choices.iter().enumerate().filter(|(index, path)| {
                let [name, folder] =
                    [(path.as_path(), 30), (folder_of(path), 14)].map(|(path, most)| shortened(&file_name(path), most));
                let button = Button::selectable(*index == 0, name).right_text(folder).wrap_mode(TextWrapMode::Extend);
                ui.add(button.min_size([330.0, 0.0].into())).on_hover_text(path.display().to_string()).clicked()
            });
            buttons.last()
        });
        list.inner
    });
    let picked = picked.and_then(|window| window.inner).flatten();
    if let Some(path) = picked.filter(|(index, _)| *index > 0).map(|(_, path)| path.clone()) {
        cx.send(|session| session.open(vec![path]));
    } else if picked.is_some() || !is_open {
        ctx.data_mut(|data| data.insert_temp(closed_for, session.take_number));
    }
}
