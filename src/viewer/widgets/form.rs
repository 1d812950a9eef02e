//! Rows that each edit one setting, with a button that puts it back to its default.

use std::ops::RangeInclusive;

use eframe::egui::{Align, ComboBox, DragValue, Label, Layout, Slider, SliderClamping, Ui, vec2};

use super::{curve_editor, ends, reset_button};
use crate::controller::{Curve, Fade, Interrupt};
use crate::setup::{Edit, Key, Limits, Value, curve_value};
use crate::text::six_decimals;
use crate::viewer::state::Cx;

const LABEL_WIDTH: f32 = 112.0;
const VALUE_WIDTH: f32 = 66.0;

/// A label, and whatever `content` puts in the rest of the line.
pub(crate) fn labelled<R>(ui: &mut Ui, label: &str, tip: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.add(Label::new(label).truncate()).on_hover_text(tip);
        });
        content(ui)
    });
    line.inner
}

/// A slider over the values that are usual, and a field that takes any within the limits.
pub(crate) fn number_field(
    ui: &mut Ui,
    (name, tip): (&str, &str),
    mut value: f64,
    limits: Limits,
    usual: RangeInclusive<f64>,
) -> Option<f64> {
    let width = usual.end() - usual.start();
    let decimals = if width >= 100.0 { 0 } else { 2 + usize::from(width < 0.5) };
    ui.spacing_mut().slider_width = (ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x).max(20.0);
    let slider = Slider::new(&mut value, usual).show_value(false).clamping(SliderClamping::Never).smart_aim(false);
    let slider = ui.add(slider.max_decimals(decimals)).accessible_name(format!("{name} slider")).on_hover_text(tip);
    let field = DragValue::new(&mut value).range(limits.min..=limits.max).clamp_existing_to_range(false);
    let field = field
        .speed(width / 200.0)
        .suffix(limits.unit)
        .custom_formatter(|value, _| shortest(value, decimals))
        .update_while_editing(false);
    let field =
        ui.add_sized([VALUE_WIDTH, ui.spacing().interact_size.y], field).accessible_name(name).on_hover_text(tip);
    // Dragging leaves noise in the last digits, which would end up in the user's file.
    let value = six_decimals(value).clamp(limits.min, limits.max);
    (slider.changed() || field.changed()).then_some(value)
}

/// With at least `decimals`, and more where the value has them.
fn shortest(value: f64, decimals: usize) -> String {
    let mut texts = (decimals..4).map(|decimals| format!("{value:.decimals$}"));
    texts
        .find(|text| text.parse() == Ok(value))
        .unwrap_or_else(|| format!("{value:.*}", if value.abs() < 0.1 { 4 } else { 3 }))
}

/// The settings of one table.
pub(crate) struct Form<'a, 'b> {
    pub ui: &'a mut Ui,
    pub cx: &'a mut Cx<'b>,
    pub table: Key,
}

impl<'a, 'b> Form<'a, 'b> {
    pub fn new(ui: &'a mut Ui, cx: &'a mut Cx<'b>, table: &[&str]) -> Self {
        Self { ui, cx, table: Key::new(table) }
    }

    /// `widget` is given the setting's full name and its tooltip, and returns a new value.
    pub fn row(&mut self, name: &str, tip: &str, widget: impl FnOnce(&mut Ui, (&str, &str)) -> Option<Value>) {
        let key = self.table.child(name);
        let (is_set, full_name) = (self.cx.session.take.plan().setup.has(&key), key.to_string());
        let tip = format!("{tip}\n\n{full_name}");
        let reset = |ui: &mut Ui, cx: &mut &mut Cx| {
            if reset_button(ui, is_set, &full_name, "Back to the default") {
                cx.edit([Edit::reset(key.clone())]);
            }
        };
        let value =
            ends(self.ui, &mut self.cx, reset, |ui, _| labelled(ui, name, &tip, |ui| widget(ui, (&full_name, &tip))));
        if let Some(value) = value {
            self.cx.edit([Edit::set(key, value)]);
        }
    }

    pub fn number(&mut self, name: &str, tip: &str, value: f64, limits: Limits, usual: RangeInclusive<f64>) {
        self.row(name, tip, |ui, names| number_field(ui, names, value, limits, usual).map(Value::from));
    }

    pub fn flag(&mut self, name: &str, tip: &str, mut value: bool) {
        self.row(name, tip, |ui, (name, tip)| {
            ui.checkbox(&mut value, "").accessible_name(name).on_hover_text(tip).changed().then(|| value.into())
        });
    }

    pub fn choice(&mut self, name: &str, tip: &str, current: &str, options: &[&str]) {
        self.row(name, tip, |ui, (name, tip)| {
            let combo = ComboBox::from_id_salt(name).selected_text(current).width(ui.available_width());
            let shown = combo.show_ui(ui, |ui| {
                let clicked =
                    options.iter().filter(|option| ui.selectable_label(**option == current, **option).clicked());
                clicked.last().map(|option| Value::from(*option))
            });
            shown.response.accessible_name(name).on_hover_text(tip);
            shown.inner.flatten()
        });
    }

    /// The keys that `[fade]` and a transition's table have in common.
    pub fn fade(&mut self, fade: &Fade) {
        let tip = "How long the fade takes. One tick or less is a hard cut.";
        self.number("duration", tip, fade.duration, Limits::DURATION, 0.0..=1.0);
        let tip = "How the new node's weight follows the fade's progress. Drag a handle below for a curve of your own.";
        self.choice("curve", tip, fade.curve.name(), &Curve::NAMED.map(|named| named.0));
        let (key, palette) = (self.table.child("curve"), self.cx.palette);
        if let Some(curve) = labelled(self.ui, "", "", |ui| curve_editor::show(ui, palette, &key, fade.curve)) {
            self.cx.edit([Edit::set(key, curve_value(curve))]);
        }
        let tip = "What fades out when a switch comes in mid-fade.\nrestart: the node that was fading in, which pops.\n\
            freeze: the last pose, held still.\nextrapolate: the last pose, moving on and slowing down.";
        self.choice("interrupt", tip, fade.interrupt.name(), &Interrupt::NAMED.map(|named| named.0));
        if fade.interrupt == Interrupt::Extrapolate {
            let tip = "The time in which an extrapolated pose loses half its speed.";
            self.number("half_life", tip, fade.half_life, Limits::DURATION, 0.0..=0.5);
        }
    }
}
