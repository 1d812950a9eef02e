//! Small parts that several panels use.

pub(super) mod curve_editor;
pub(super) mod form;
pub(super) mod paint;

use eframe::egui::{
    Align, Button, Color32, ComboBox, Id, Layout, PopupCloseBehavior, Rect, Response, RichText, Role, ScrollArea,
    Sense, Stroke, TextEdit, Ui, WidgetInfo, vec2,
};

use super::actions::Action;
use super::context::PanelContext;
use super::theme::BODY;

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).strong());
}

/// Messages quote names for a terminal, with backticks.
pub(super) fn prose(message: &str) -> String {
    let mut quotes = ['“', '”'].into_iter().cycle();
    message.chars().filter_map(|letter| if letter == '`' { quotes.next() } else { Some(letter) }).collect()
}

pub(super) fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(eframe::egui::Label::new(RichText::new(prose(&text.into())).small().weak()).wrap())
}

/// A name that fits a width in the usual font.
pub(super) fn fitted(ui: &Ui, name: &str, width: f32) -> String {
    paint::one_line(ui.painter(), name, BODY, Color32::WHITE, width).text().to_owned()
}

/// A name as a heading, in what is left of the line.
pub(super) fn title(ui: &mut Ui, name: &str) -> Response {
    ui.strong(fitted(ui, name, ui.available_width())).on_hover_text(name)
}

pub(super) fn action_button(ui: &mut Ui, cx: &mut PanelContext, action: &Action, selected: bool) {
    let button = ui.add(Button::new(action.label).selected(selected));
    if button.on_hover_ui(|ui| drop(ui.label(action.tooltip(ui.ctx())))).clicked() {
        cx.act(action);
    }
}

const RESET_WIDTH: f32 = 26.0;

/// Keeps its place while there is nothing to reset. Returns whether it was clicked.
pub(super) fn reset_button(ui: &mut Ui, is_set: bool, what: impl std::fmt::Display, tip: &str) -> bool {
    let size = vec2(RESET_WIDTH, ui.spacing().interact_size.y);
    if !is_set {
        ui.allocate_space(size);
        return false;
    }
    let button = ui.add(Button::new("↺").frame_when_inactive(false).min_size(size));
    button.accessible_name(format!("Reset {what}")).on_hover_text(tip).clicked()
}

/// Makes something that is painted known to screen readers and tests, and to the pointer.
pub(super) fn described(ui: &Ui, rect: Rect, id: Id, sense: Sense, label: impl Fn() -> String) -> Response {
    let response = ui.interact(rect, id, sense);
    let role = if sense.senses_click() { Role::Button } else { Role::Label };
    response.widget_info(|| WidgetInfo::labeled(role, true, label()));
    response
}

/// A row of a list, to be painted by the caller.
pub(super) fn list_row(ui: &mut Ui, height: f32, selected: bool, label: impl Fn() -> String) -> Response {
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), height));
    let response = described(ui, rect, id, Sense::CLICK, label);
    if selected || response.hovered() {
        let visuals = ui.visuals();
        let fill = if selected { visuals.selection.bg_fill } else { visuals.widgets.inactive.weak_bg_fill };
        ui.painter().rect_filled(rect, 3.0, fill);
    }
    response
}

/// A line whose first widgets stand at the right, and which `rest` fills from the left.
pub(super) fn ends<S, R>(
    ui: &mut Ui,
    shared: &mut S,
    right: impl FnOnce(&mut Ui, &mut S),
    rest: impl FnOnce(&mut Ui, &mut S) -> R,
) -> R {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    let line = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        right(ui, shared);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| rest(ui, shared)).inner
    });
    line.inner
}

/// A text field with an outline, so that it is not taken for a label on any background.
pub(super) fn text_field(ui: &mut Ui, field: TextEdit) -> Response {
    let outline = Stroke::new(1.0, ui.visuals().weak_text_color().gamma_multiply(0.7));
    let usual = std::mem::replace(&mut ui.visuals_mut().widgets.inactive.bg_stroke, outline);
    let response = ui.add(field);
    ui.visuals_mut().widgets.inactive.bg_stroke = usual;
    response
}

pub(super) enum Picked {
    /// The index of an option.
    Option(usize),
    /// What was typed, which no option has as its name.
    New(String),
}

/// A drop-down list that can be searched. Returns the index of the option that was chosen.
pub(super) fn picker<'a>(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    current: &str,
    options: impl Iterator<Item = &'a str>,
) -> Option<usize> {
    match picker_or_new(ui, (name, tip), current, options, None)? {
        Picked::Option(index) => Some(index),
        Picked::New(_) => None,
    }
}

/// With a `noun` for what it can make, it offers one of the name that is typed.
pub(super) fn picker_or_new<'a>(
    ui: &mut Ui,
    (name, tip): (&str, &str),
    current: &str,
    options: impl Iterator<Item = &'a str>,
    noun: Option<&str>,
) -> Option<Picked> {
    let id = Id::unique(("picker", name));
    let combo = ComboBox::from_id_salt(id)
        .selected_text(fitted(ui, current, ui.available_width() - 30.0))
        .width(ui.available_width())
        .height(400.0)
        .truncate();
    let shown = combo.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
        let known: Option<String> = ui.data(|data| data.get_temp(id));
        let mut search = known.unwrap_or_default();
        let hint = noun.map_or("Search".to_owned(), |noun| format!("Search, or name a new {noun}"));
        let field = text_field(ui, TextEdit::singleline(&mut search).hint_text(hint).min_size([200.0, 0.0].into()))
            .accessible_name("Search");
        let entered = ui.input(|input| input.key_pressed(eframe::egui::Key::Enter));
        field.request_focus();
        let (typed, wanted) = (search.trim().to_owned(), search.trim().to_lowercase());
        ui.data_mut(|data| data.insert_temp(id, search));
        let mut found: Vec<_> =
            options.enumerate().filter(|(_, option)| option.to_lowercase().contains(&wanted)).collect();
        found.sort_by_key(|(_, option)| option.to_lowercase() != wanted);
        let mut chosen = found.first().filter(|_| entered).map(|(index, _)| Picked::Option(*index));
        if let Some(noun) = noun.filter(|_| !typed.is_empty() && found.iter().all(|(_, option)| *option != typed))
            && (ui.button(format!("Create the {noun} “{typed}”")).clicked() || (entered && found.is_empty()))
        {
            chosen = Some(Picked::New(typed));
        }
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            for (index, option) in found {
                if ui.selectable_label(option == current, option).clicked() {
                    chosen = Some(Picked::Option(index));
                }
            }
        });
        chosen.inspect(|_| ui.close())
    });
    if shown.inner.is_none() {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    shown.response.accessible_name(name).on_hover_text(tip);
    shown.inner.flatten()
}

pub(super) fn card(ui: &mut Ui, cx: &mut PanelContext, content: impl FnOnce(&mut Ui, &mut PanelContext)) {
    eframe::egui::Frame::new().fill(cx.palette.well).corner_radius(4).inner_margin(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        content(ui, cx);
    });
}
