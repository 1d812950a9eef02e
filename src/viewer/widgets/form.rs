//! Rows that each edit one setting, with a button that puts it back to its default.

use std::ops::RangeInclusive;

use eframe::egui::{Align, ComboBox, DragValue, Label, Layout, Slider, SliderClamping, Ui, vec2};

use super::{curve_editor, ends, reset_button};
use crate::controller::{Fade, Interrupt};
use crate::setup::{Control, Edit, Key, Limits, Setting, Value, curve_value};
use crate::text::six_decimals;
use crate::trace::Blend;
use crate::viewer::context::PanelContext;

const LABEL_WIDTH: f32 = 112.0;
const VALUE_WIDTH: f32 = 66.0;

/// A label, and whatever `content` puts in the rest of the line.
pub(crate) fn labelled<R>(ui: &mut Ui, label: &str, tip: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    beside(ui, |ui| drop(ui.add(Label::new(label).truncate()).on_hover_text(tip)), content)
}

/// The same, with any widget in the label's place.
pub(crate) fn beside<R>(ui: &mut Ui, label: impl FnOnce(&mut Ui), content: impl FnOnce(&mut Ui) -> R) -> R {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            label(ui);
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
    pub cx: &'a mut PanelContext<'b>,
    pub table: Key,
}

impl<'a, 'b> Form<'a, 'b> {
    pub fn new(ui: &'a mut Ui, cx: &'a mut PanelContext<'b>, table: &[&str]) -> Self {
        Self { ui, cx, table: Key::new(table) }
    }

    /// `widget` is given the setting's full name and its tooltip, and returns a new value.
    pub fn row(&mut self, name: &str, tip: &str, widget: impl FnOnce(&mut Ui, (&str, &str)) -> Option<Value>) {
        let key = self.table.child(name);
        let (is_set, full_name) =
            (self.cx.session.origin().setup().is_some_and(|setup| setup.has(&key)), key.to_string());
        let tip = format!("{tip}\n\n{full_name}");
        let reset = |ui: &mut Ui, cx: &mut &mut PanelContext| {
            if reset_button(ui, is_set, &full_name, "Back to the default") {
                cx.edit([Edit::reset(key.clone())]);
            }
        };
        let label = Setting::of(&key.parts()).map_or(name.to_owned(), Setting::label);
        let value =
            ends(self.ui, &mut self.cx, reset, |ui, _| labelled(ui, &label, &tip, |ui| widget(ui, (&full_name, &tip))));
        if let Some(value) = value {
            self.cx.edit([Edit::set(key, value)]);
        }
    }

    /// A row for each of the table's settings.
    pub fn all(&mut self) {
        let table = self.table.clone();
        Setting::within(&table.parts()).for_each(|setting| self.setting(setting.name()));
    }

    /// A setting with the value that the setup gives it.
    pub fn setting(&mut self, name: &str) {
        let (setting, setup) = (Setting::of(&self.table.child(name).parts()), self.cx.session.origin().setup());
        if let Some(value) = setting.zip(setup).and_then(|(setting, setup)| setting.value(setup.settings())) {
            self.showing(name, value);
        }
    }

    /// A setting whose value comes from a guess or from a wider table.
    pub fn showing(&mut self, name: &str, value: impl Into<Value>) {
        self.explained(name, value.into(), None);
    }

    /// `tip` replaces the setting's own help.
    pub fn explained(&mut self, name: &str, value: Value, tip: Option<&str>) {
        let Some(setting) = Setting::of(&self.table.child(name).parts()) else { return };
        self.row(name, tip.unwrap_or(setting.help), |ui, names @ (name, tip)| match &setting.control {
            Control::Number(limits, usual) => {
                number_field(ui, names, value.as_float()?, *limits, usual.clone()).map(Value::from)
            }
            Control::Flag => {
                let mut flag = value.as_bool()?;
                ui.checkbox(&mut flag, "").accessible_name(name).on_hover_text(tip).changed().then(|| flag.into())
            }
            Control::Choice(options) => choice(ui, names, value.as_str()?, options()),
            Control::Expression | Control::Other => None,
        });
    }

    /// The keys that `[fade]` and a transition's table have in common.
    pub fn fade(&mut self, fade: &Fade) {
        self.showing("duration", fade.duration);
        self.showing("blend", fade.blend.name());
        if fade.blend == Blend::Inertial {
            return;
        }
        self.showing("curve", fade.curve.name());
        let (key, palette) = (self.table.child("curve"), self.cx.palette);
        if let Some(curve) = labelled(self.ui, "", "", |ui| curve_editor::show(ui, palette, &key, fade.curve)) {
            self.cx.edit([Edit::set(key, curve_value(curve))]);
        }
        self.showing("interrupt", fade.interrupt.name());
        if fade.interrupt == Interrupt::Extrapolate {
            self.showing("half_life", fade.half_life);
        }
    }
}

pub(crate) fn choice(ui: &mut Ui, (name, tip): (&str, &str), current: &str, options: Vec<&str>) -> Option<Value> {
    let combo = ComboBox::from_id_salt(name).selected_text(current).width(ui.available_width());
    let shown = combo.show_ui(ui, |ui| {
        options
            .into_iter()
            .filter(|option| ui.selectable_label(*option == current, *option).clicked())
            .last()
            .map(Value::from)
    });
    shown.response.accessible_name(name).on_hover_text(tip);
    shown.inner.flatten()
}
