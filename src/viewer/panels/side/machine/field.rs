//! A field for an expression or a name, which shows what is wrong with it as it is typed.

use eframe::egui::{Id, Key as Button, Label, RichText, TextEdit, Ui};

use crate::setup::{Edit, Key, Setting};
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::form::labelled;
use crate::viewer::widgets::prose;

/// What has been typed, and why the setup cannot take it.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    mistake: Option<String>,
}

/// Enter, or leaving the field, makes the edit. No text puts the setting back to its default.
pub(super) fn text_field(ui: &mut Ui, cx: &mut PanelContext, label: &str, key: Key, current: &str) {
    let (id, tip) = (Id::unique(("draft", &key)), Setting::of(&key.parts()).map_or("", |setting| setting.help));
    let mut draft: Draft =
        ui.data(|data| data.get_temp(id)).unwrap_or_else(|| Draft { text: current.to_owned(), mistake: None });
    let field = labelled(ui, label, tip, |ui| {
        ui.add(TextEdit::singleline(&mut draft.text).id(id.with("field")).desired_width(ui.available_width()))
    });
    let field = field.accessible_name(key.to_string()).on_hover_text(tip);
    let edit = Edit { value: Some(draft.text.trim()).filter(|text| !text.is_empty()).map(Into::into), key };
    if field.changed() {
        let origin = cx.session.origin();
        let edited = origin.setup().map(|setup| origin.with_setup(setup.edited(std::slice::from_ref(&edit))?));
        draft.mistake = edited.and_then(Result::err).map(|error| error.cause().to_owned());
    }
    if let Some(mistake) = &draft.mistake {
        ui.add(Label::new(RichText::new(prose(mistake)).small().color(cx.palette.finding)).wrap());
    }
    let is_dropped = field.lost_focus() && ui.input(|input| input.key_pressed(Button::Escape));
    if field.lost_focus() && !is_dropped && draft.mistake.is_none() && draft.text != current {
        cx.edit([edit]);
    }
    let is_kept = !is_dropped && (field.has_focus() || draft.mistake.is_some());
    ui.data_mut(|data| {
        if is_kept {
            data.insert_temp(id, draft);
        } else {
            data.remove::<Draft>(id)
        }
    });
}
