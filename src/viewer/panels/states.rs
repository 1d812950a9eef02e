//! A layer's state diagram, with the last change and its reason.

use std::collections::{BTreeSet, HashSet};

use eframe::egui::{Align, Align2, Button, Label, Pos2, Rect, RichText, Sense, Ui, Vec2, vec2};

use super::state_diagram::{Arrow, Emphasis, GroupBox, StateBox, StateDiagram};
use crate::text::shortened;
use crate::trace::{Legend, StateId};
use crate::viewer::context::PanelContext;
use crate::viewer::diagram::Outline;
use crate::viewer::theme::SMALL;
use crate::viewer::widgets::ends;

const BOX: Vec2 = vec2(68.0, 22.0);
/// How many states that nobody has placed are drawn: those that were active last.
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
        if let Some(machine) = session.machine() {
            ui.toggle_value(&mut cx.view.machine.is_large, RichText::new("Enlarge").small())
                .on_hover_text("Give the diagram more room");
            let tidy = Button::new(RichText::new("Tidy").small()).frame_when_inactive(false);
            if ui.add(tidy).on_hover_text("Lay the states out afresh").clicked() {
                cx.view.machine.tidy(session, Outline::of(machine, layer));
            }
        }
    };
    ends(ui, cx, enlarge, |ui, _| {
        ui.strong(shortened(legend.layers.get(layer).map_or("States", |layer| &layer.name), 16));
        let none = if session.drives_the_built_in_player() { "No change yet: hold T or W." } else { "No change yet." };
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
    let recent = active.into_iter().chain(changes.filter_map(|(_, change)| change.from));
    let area = Rect::from_center_size(well.center(), vec2(well.width() - 16.0, (well.height() - 10.0).min(150.0)));
    let boxes = lay_out(legend, layer, area, recent);
    if boxes.is_empty() {
        painter.text(well.center(), Align2::CENTER_CENTER, "No states were sent.", SMALL, palette.weak);
    }
    let taken = last.and_then(|(_, change)| change.from.zip(change.to)).filter(|(from, to)| from != to);
    let responses = diagram_of(legend, &boxes, active, taken, well).paint(ui, painter, palette, Sense::hover());
    for (response, (state, _)) in responses.into_iter().zip(boxes) {
        let state = legend.state(state);
        response.on_hover_text(if state.help.is_empty() { &state.name } else { &state.help });
    }
}

/// The diagram of what a legend says, with straight arrows. `taken` is the last change of state.
fn diagram_of<'a>(
    legend: &'a Legend,
    boxes: &[(StateId, Rect)],
    active: Option<StateId>,
    taken: Option<(StateId, StateId)>,
    well: Rect,
) -> StateDiagram<'a> {
    let state_box = |&(id, rect): &(StateId, Rect)| {
        let state = legend.state(id);
        StateBox { name: &state.name, group: state.group.as_deref(), rect, is_dimmed: state.is_unreachable }
    };
    let states: Vec<StateBox> = boxes.iter().map(state_box).collect();
    let group_box = |name: &'a str| {
        let members = states.iter().filter(|state| state.group == Some(name));
        let rect = members.fold(Rect::NOTHING, |all, state| all.union(state.rect)).expand2(vec2(12.0, 6.0));
        GroupBox { name, rect: rect.with_min_y((rect.top() - 14.0).max(well.top() + 2.0)), name_align: Align::Center }
    };
    let groups =
        states.iter().filter_map(|state| state.group).collect::<BTreeSet<_>>().into_iter().map(group_box).collect();
    let place = |state: StateId| boxes.iter().position(|(id, _)| *id == state);
    let arrow = |ends @ (from, to): (StateId, StateId)| {
        let lane = straight_lane(states[place(from)?].rect, states[place(to)?].rect);
        Some(Arrow { lane, emphasis: if Some(ends) == taken { Emphasis::Taken } else { Emphasis::Usual } })
    };
    let usual = legend.arrows.iter().copied().filter(|&ends @ (from, to)| from != to && Some(ends) != taken);
    let arrows = usual.chain(taken).filter_map(arrow).collect();
    StateDiagram { active: active.and_then(place), chosen: None, states, groups, arrows }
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

/// A lane from one box's edge to another's, a little to one side so that the arrow back has room.
fn straight_lane(from: Rect, to: Rect) -> Vec<Pos2> {
    let along = (to.center() - from.center()).normalized();
    let to_edge = ((from.size() / 2.0 + Vec2::splat(2.0)) / along.abs()).min_elem() * along;
    let aside = along.rot90() * 3.5;
    vec![from.center() + to_edge + aside, to.center() - to_edge + aside]
}
