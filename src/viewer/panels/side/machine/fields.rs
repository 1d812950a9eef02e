//! Text fields that show what is wrong as it is typed. Enter, or leaving the field, makes the edit.

use eframe::egui::text::CCursorRange;
use eframe::egui::{Button, Id, Key as KeyboardKey, Label, RichText, TextEdit, Ui};

use crate::error::Result;
use crate::machine::{Machine, missing_param};
use crate::plan::Plan;
use crate::session::Session;
use crate::setup::{Edit, Key, ParamType, Part, Setting};
use crate::viewer::context::PanelContext;
use crate::viewer::view::Chosen;

use crate::viewer::widgets::form::labelled;
use crate::viewer::widgets::{prose, text_field};

pub(super) struct Field<'a> {
    pub label: String,
    /// Tells it from every other field, for screen readers too.
    pub name: String,
    pub tip: String,
    /// What it means when it is empty.
    pub hint: &'a str,
    pub current: &'a str,
}

/// What has been typed, and why the setup cannot take it.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    mistake: Option<String>,
    /// The session's revision that `mistake` is of.
    revision: u64,
    /// Whether a param was made for it, so that it is taken as soon as it is right.
    awaits_a_param: bool,
}

impl<'a> Field<'a> {
    pub fn of(key: &Key, current: &'a str, hint: &'a str) -> Self {
        let setting = Setting::of(&key.parts());
        let (label, help) = (setting.map(Setting::label), setting.map_or("", |setting| setting.help));
        Self { label: label.unwrap_or_default(), name: key.to_string(), tip: format!("{help}\n\n{key}"), hint, current }
    }

    /// `edits` says what a text changes.
    pub fn show(self, ui: &mut Ui, cx: &mut PanelContext, edits: impl Fn(&str) -> Vec<Edit>) {
        let origin = cx.session.origin();
        let check = |text: &str| match origin.setup() {
            Some(setup) => origin.with_setup(setup.edited(&edits(text))?).map(drop),
            None => Ok(()),
        };
        if let Some(text) = self.typed(ui, cx, check) {
            cx.edit(edits(&text));
        }
    }

    /// Returns a new text that has passed `check`, once the user is done with it.
    fn typed(self, ui: &mut Ui, cx: &mut PanelContext, check: impl Fn(&str) -> Result<()>) -> Option<String> {
        let (id, revision) = (Id::unique(("draft", &self.name)), cx.session.revision);
        let kept = ui.data(|data| data.get_temp(id));
        let mut draft = kept.unwrap_or_else(|| Draft { text: self.current.to_owned(), revision, ..Draft::default() });
        let field = labelled(ui, &self.label, &self.tip, |ui| {
            let field = TextEdit::singleline(&mut draft.text).id(id.with("field")).hint_text(self.hint);
            text_field(ui, field.desired_width(ui.available_width()))
        });
        let field = field.accessible_name(&self.name).on_hover_text(&self.tip);
        if std::mem::take(&mut cx.view.machine.is_new) {
            field.request_focus();
            let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::select_all_str(&draft.text)));
            state.store(ui.ctx(), field.id);
        }
        let text = draft.text.trim().to_owned();
        if field.changed() || (draft.mistake.is_some() && draft.revision != revision) {
            let mistake = (text != self.current).then(|| check(&text).err()).flatten();
            (draft.mistake, draft.revision) = (mistake.map(|error| error.cause().to_owned()), revision);
        }
        if let Some(mistake) = &draft.mistake {
            ui.add(Label::new(RichText::new(prose(mistake)).small().color(cx.palette.warning)).wrap());
            draft.awaits_a_param |= missing_param(mistake).is_some_and(|name| offer_to_create(ui, cx, name));
        }
        let is_dropped = field.lost_focus() && ui.input(|input| input.key_pressed(KeyboardKey::Escape));
        let is_done = (field.lost_focus() || (draft.awaits_a_param && !field.has_focus())) && draft.mistake.is_none();
        let is_kept = !is_dropped && (field.has_focus() || draft.mistake.is_some());
        ui.data_mut(|data| if is_kept { _ = data.insert_temp(id, draft) } else { data.remove::<Draft>(id) });
        (is_done && !is_dropped && text != self.current).then_some(text)
    }
}

/// Returns whether the offer was taken up.
fn offer_to_create(ui: &mut Ui, cx: &mut PanelContext, name: &str) -> bool {
    let offer = |ui: &mut Ui| {
        ui.small("Create it as");
        ParamType::ALL.into_iter().fold(None, |chosen, kind| {
            let purpose = format!("Create the {} {name}", kind.name());
            let button = ui.small_button(kind.name()).accessible_name(&purpose).on_hover_text(&purpose);
            chosen.or(button.clicked().then_some(kind))
        })
    };
    let (chosen, name) = (ui.horizontal_wrapped(offer).inner, name.to_owned());
    chosen.map(|kind| cx.send(move |session: &mut Session| drop(session.add_param(&name, kind)))).is_some()
}

/// A setting that goes back to its default, which `hint` tells, when it is emptied.
pub(super) fn optional(ui: &mut Ui, cx: &mut PanelContext, key: Key, current: Option<&str>, hint: &str) {
    Field::of(&key, current.unwrap_or_default(), hint).show(ui, cx, |text| or_reset(&key, text));
}

pub(super) fn or_reset(key: &Key, text: &str) -> Vec<Edit> {
    vec![Edit { key: key.clone(), value: (!text.is_empty()).then(|| text.into()) }]
}

/// A setting without which its table would be gone. When it is emptied, it is `blank`.
pub(super) fn or_blank(key: &Key, text: &str, blank: &str) -> Vec<Edit> {
    vec![Edit::set(key.clone(), if text.is_empty() { blank } else { text })]
}

pub(super) fn name(ui: &mut Ui, cx: &mut PanelContext, part: Part, old: &str) {
    let tip = "It changes wherever the machine uses it.".to_owned();
    let field = Field {
        label: "Name".to_owned(),
        name: format!("Name of the {} {old}", part.noun()),
        tip,
        hint: "",
        current: old,
    };
    let session = cx.session;
    let Some(new) = field.typed(ui, cx, |new| session.renamed_setup(part, [old, new]).map(drop)) else { return };
    let old = old.to_owned();
    cx.commands.push(Box::new(move |session, view| {
        if session.rename(part, [&old, &new]) {
            view.machine.follow_rename(part, &old, new);
        }
    }));
}

/// Text that opens a part's editor. Returns whether it was clicked.
pub(super) fn edit_link(ui: &mut Ui, cx: &mut PanelContext, part: Part, name: &str, text: &str) -> bool {
    ui.spacing_mut().button_padding.x = 0.0;
    let link = ui.add(Button::new(RichText::new(text).color(cx.palette.accent)).frame_when_inactive(false).truncate());
    let purpose = format!("Edit the {} {name}", part.noun());
    let is_clicked = link.accessible_name(&purpose).on_hover_text(&purpose).clicked();
    if is_clicked {
        cx.view.machine.chosen = Some(Chosen::Part(part, name.to_owned()));
    }
    is_clicked
}

pub(super) fn playable<'a>(plan: &'a Plan, machine: &'a Machine) -> Vec<&'a str> {
    let blends = machine.blends.iter().map(|blend| blend.name.as_str());
    blends.chain(plan.clip_ids().map(|id| plan.clip(id).name())).collect()
}
