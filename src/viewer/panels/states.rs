//! A layer's state diagram, with the last change and its reason.

use std::collections::{BTreeSet, HashSet};

use eframe::egui::{Align2, Label, Painter, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use crate::text::shortened;
use crate::trace::{Legend, StateId};
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{BODY, SMALL};
use crate::viewer::widgets::ends;
use crate::viewer::widgets::{described, paint};

const BOX: Vec2 = vec2(68.0, 22.0);
/// How many states with no place of their own are drawn: those that were active last.
const MOST_UNPLACED: usize = 8;
/// How many changes back to look for them.
const LOOK_BACK: usize = 200;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let (session, palette, layer) = (cx.session, cx.palette, cx.view.layer);
    let (trace, legend, active) = (session.trace(), &session.trace().legend, session.frame().layer(layer).state());
    let changes = trace.changes.range(trace.changes_in(0..session.tick() + 1)).rev().take(LOOK_BACK);
    let changes = changes.filter(|(_, change)| usize::from(change.layer) == layer);
    let last = changes.clone().next();
    ui.add_space(4.0);
    let enlarge = |ui: &mut Ui, cx: &mut PanelContext| {
        if session.machine().is_some() {
            ui.toggle_value(&mut cx.view.machine.is_large, RichText::new("Enlarge").small())
                .on_hover_text("Give the diagram more room");
        }
    };
    ends(ui, cx, enlarge, |ui, _| {
        ui.strong(shortened(legend.layers.get(layer).map_or("States", |layer| &layer.name), 16));
        let none = if session.origin().plan().is_some() && session.machine().is_none() {
            "No change yet: hold T or W."
        } else {
            "No change yet."
        };
        let text = last.map_or(none.to_owned(), |(_, change)| {
            let name = match change.switch {
                Some(switch) if change.from == change.to => legend.switch_name(&switch),
                _ => legend.change_name(change),
            };
            format!("{}: {}", shortened(&name, 34), legend.reason(change))
        });
        let time = last.map_or(0.0, |(tick, _)| trace.time(*tick));
        let label = Label::new(RichText::new(text).small());
        ui.add(if session.machine().is_some() { label.truncate() } else { label.wrap() })
            .on_hover_text(format!("The last change, at {time:.3} s"));
    });
    let (_, well) = ui.allocate_space(ui.available_size());
    let painter = &ui.painter_at(well);
    painter.rect_filled(well, 4.0, palette.well);
    if let Some(machine) = session.machine() {
        return super::machine_diagram::show(ui, cx, machine, well);
    }
    let area = Rect::from_center_size(well.center(), vec2(well.width() - 16.0, (well.height() - 10.0).min(150.0)));
    let boxes = lay_out(legend, layer, area, active.into_iter().chain(changes.filter_map(|(_, change)| change.from)));
    if boxes.is_empty() {
        painter.text(well.center(), Align2::CENTER_CENTER, "No states were sent.", SMALL, palette.weak);
    }
    let group_of = |state: StateId| legend.state(state).group.as_deref();
    for group in boxes.iter().filter_map(|(state, _)| group_of(*state)).collect::<BTreeSet<_>>() {
        let members = boxes.iter().filter(|(state, _)| group_of(*state) == Some(group));
        let parent = members.fold(Rect::NOTHING, |all, (_, rect)| all.union(*rect)).expand2(vec2(12.0, 6.0));
        let parent = parent.with_min_y((parent.top() - 14.0).max(well.top() + 2.0));
        let outline = if active.and_then(group_of) == Some(group) { palette.accent } else { palette.faint };
        painter.rect_stroke(parent, 8.0, Stroke::new(1.0, outline), StrokeKind::Inside);
        painter.text(parent.center_top() + vec2(0.0, 2.0), Align2::CENTER_TOP, group, SMALL, palette.weak);
    }
    let taken = last.and_then(|(_, change)| change.from.zip(change.to)).filter(|(from, to)| from != to);
    let usual = Stroke::new(1.0, palette.faint.lerp_to_gamma(palette.weak, 0.3));
    let arrows = legend.arrows.iter().filter(|arrow| Some(**arrow) != taken).map(|arrow| (*arrow, usual));
    let rect = |state: StateId| boxes.iter().find(|placed| placed.0 == state).map(|placed| placed.1);
    for ((from, to), stroke) in arrows.chain(taken.map(|arrow| (arrow, Stroke::new(2.0, palette.accent)))) {
        rect(from).zip(rect(to)).into_iter().for_each(|(from, to)| connect(painter, from, to, stroke));
    }
    for &(id, rect) in &boxes {
        let (state, is_active) = (legend.state(id), Some(id) == active);
        let (fill, edge, text) = match (is_active, state.is_unreachable) {
            (true, _) => (palette.tint(palette.accent, 0.3), palette.accent, palette.text),
            (false, false) => (palette.raised, palette.raised, palette.text),
            (false, true) => (palette.well, palette.faint, palette.weak),
        };
        painter.rect(rect, 11.0, fill, Stroke::new(1.3, edge), StrokeKind::Inside);
        paint::text_in(painter, rect.shrink2(vec2(5.0, 0.0)), Align2::CENTER_CENTER, &state.name, BODY, text);
        let label = || format!("State {}{}", state.name, if is_active { ", active" } else { "" });
        let node = described(ui, rect, ui.scope_id().with(id), Sense::hover(), label);
        node.on_hover_text(if state.help.is_empty() { &state.name } else { &state.help });
    }
}

/// States go where their author put them or, if nobody did, in a ring, which keeps the arrows off the boxes.
fn lay_out(legend: &Legend, layer: usize, area: Rect, recent: impl Iterator<Item = StateId>) -> Vec<(StateId, Rect)> {
    let states = (0..legend.states.len()).map(StateId::new).filter(|state| legend.state(*state).layer == layer);
    let inner = Rect::from_min_max(area.min + vec2(40.0, 13.0), area.max - vec2(40.0, 17.0));
    let placed = |state| Some((state, Rect::from_center_size(inner.lerp_inside(legend.state(state).place?), BOX)));
    states.clone().map(placed).collect::<Option<_>>().unwrap_or_else(|| {
        let mut seen = HashSet::new();
        let mut ring: Vec<StateId> =
            recent.chain(states).filter(|state| seen.insert(*state)).take(MOST_UNPLACED).collect();
        ring.sort_by_key(|state| state.index());
        let size = vec2((area.width() / if ring.len() > 4 { 4.2 } else { 3.2 }).min(110.0), BOX.y);
        let reach = if ring.len() > 1 { (area.size() - size) / 2.0 } else { Vec2::ZERO };
        let at = |index: usize| {
            area.center() - reach * Vec2::angled(std::f32::consts::TAU * index as f32 / ring.len() as f32)
        };
        ring.iter().enumerate().map(|(index, state)| (*state, Rect::from_center_size(at(index), size))).collect()
    })
}

/// An arrow from one box's edge to another's, a little to one side so that the arrow back has room.
fn connect(painter: &Painter, from: Rect, to: Rect, stroke: Stroke) {
    let along = (to.center() - from.center()).normalized();
    let to_edge = ((from.size() / 2.0 + Vec2::splat(2.0)) / along.abs()).min_elem() * along;
    let aside = along.rot90() * 3.5;
    paint::arrow(painter, from.center() + to_edge + aside, to.center() - to_edge + aside, stroke);
}
