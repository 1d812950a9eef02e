//! A blend's form: what it blends by, and its children.

use eframe::egui::{Button, DragValue, Ui};
use glam::DVec2;

use super::fields::playable;
use super::fields::{Field, or_blank};
use crate::machine::{Blend, Machine, Sharing};
use crate::plan::Plan;
use crate::setup::{Edit, Limits, Part, Value, list_value};
use crate::text::six_decimals;
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::form::{Form, labelled};
use crate::viewer::widgets::picker;

/// Where new children of a 2D blend go: the middle, then ahead, behind, to the sides and between those.
const COMPASS: [[f64; 2]; 9] =
    [[0.0, 0.0], [0.0, 1.0], [0.0, -1.0], [-1.0, 0.0], [1.0, 0.0], [-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine, blend: &Blend) {
    if let Sharing::Weights { each, normalizes } = &blend.sharing {
        let table = Part::Blend.key(&blend.name);
        for (child, weight) in blend.children.iter().zip(each) {
            let key = table.child("weights").child(&child.name);
            let field = Field { label: child.name.clone(), ..Field::of(&key, &weight.text, "its weight") };
            field.show(ui, cx, |text| or_blank(&key, text, "0"));
        }
        return Form { ui, cx, table }.showing("normalize", *normalizes);
    }
    axes(ui, cx, blend);
    blend.children.iter().for_each(|child| child_row(ui, cx, blend, &child.name, child.point));
    let mut others = playable(plan, machine);
    others.retain(|name| *name != blend.name && blend.children.iter().all(|child| child.name != *name));
    let tip = "One more clip or blend to mix";
    if let Some(chosen) = labelled(ui, "Add a child", tip, |ui| {
        picker(ui, "New child", tip, "a clip or a blend…", others.iter().copied())
    }) {
        cx.edit([placed(blend, blend.by.len(), others[chosen], free_point(blend))]);
    }
    let mut form = Form { ui, cx, table: Part::Blend.key(&blend.name) };
    if blend.by.len() == 2 {
        form.showing("polar", matches!(blend.sharing, Sharing::Bands(Some(_))));
        form.showing("sectors", matches!(blend.sharing, Sharing::Sectors));
    }
    form.showing("follow", blend.follows);
}

/// The edit that puts a child at a point, in a blend of so many dimensions.
pub(super) fn placed(blend: &Blend, dimensions: usize, child: &str, point: DVec2) -> Edit {
    let value: Value = if dimensions == 1 { point.x.into() } else { list_value(point.to_array()) };
    Edit::set(Part::Blend.key(&blend.name).child("at").child(child), value)
}

fn free_point(blend: &Blend) -> DVec2 {
    let beyond = DVec2::X * (blend.children.iter().map(|child| child.point.x).fold(f64::MIN, f64::max) + 1.0);
    let mut usual = COMPASS.into_iter().map(DVec2::from).filter(|_| blend.by.len() == 2);
    usual.find(|point| blend.children.iter().all(|child| child.point.distance(*point) > 0.4)).unwrap_or(beyond)
}

fn axes(ui: &mut Ui, cx: &mut PanelContext, blend: &Blend) {
    let key = Part::Blend.key(&blend.name).child("by");
    let (across, upward) = (blend.by[0].text.as_str(), blend.by.get(1).map(|by| by.text.as_str()));
    Field::of(&key, across, "a param or an expression").show(ui, cx, |text| match upward {
        Some(upward) => vec![Edit::set(key.clone(), list_value([text, upward]))],
        None => or_blank(&key, text, "0"),
    });
    let second = Field::of(&key, upward.unwrap_or_default(), "a second one makes it 2D");
    Field { label: "And by".to_owned(), name: format!("{key}, second"), ..second }.show(ui, cx, |text| {
        let (dimensions, by) = if text.is_empty() { (1, across.into()) } else { (2, list_value([across, text])) };
        let children = blend.children.iter().filter(|_| dimensions != blend.by.len());
        let mut edits: Vec<Edit> = children.map(|child| placed(blend, dimensions, &child.name, child.point)).collect();
        let only_in_two = ["polar", "sectors"].into_iter().filter(|_| dimensions == 1);
        edits.extend(only_in_two.map(|name| Edit::reset(Part::Blend.key(&blend.name).child(name))));
        edits.push(Edit::set(key.clone(), by));
        edits
    });
}

fn child_row(ui: &mut Ui, cx: &mut PanelContext, blend: &Blend, child: &str, was: DVec2) {
    let (tip, mut point) = ("Where it has all the weight", was);
    let is_removed = labelled(ui, child, tip, |ui| {
        ui.weak("at");
        for (axis, name) in ["x", "y"].into_iter().enumerate().take(blend.by.len()) {
            let field = DragValue::new(&mut point[axis]).range(Limits::ANY.min..=Limits::ANY.max).speed(0.01);
            let field = ui.add(field.min_decimals(2).update_while_editing(false));
            field.accessible_name(format!("{child}, {name}")).on_hover_text(tip);
        }
        let remove = ui.add_enabled(blend.children.len() > 1, Button::new("×").frame_when_inactive(false));
        remove.accessible_name(format!("Remove {child}")).on_hover_text("Take it out of the blend").clicked()
    });
    let edit = placed(blend, blend.by.len(), child, point.map(six_decimals));
    if is_removed {
        cx.edit([Edit::reset(edit.key)]);
    } else if point != was && blend.children.iter().all(|other| other.point != point.map(six_decimals)) {
        cx.edit([edit]);
    }
}
