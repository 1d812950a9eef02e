//! What a machine adds to the state diagram: it pans, zooms and takes edits.

use eframe::egui::{Align, Pos2, Rect, Response, Scene, Sense, Stroke, Ui, UiBuilder, vec2};

use super::state_diagram::{Arrow, Emphasis, GroupBox, StateBox, StateDiagram};
use crate::machine::{Link, Machine};
use crate::trace::Change;
use crate::viewer::context::PanelContext;
use crate::viewer::diagram::{ANY, BoxName, Drawing, LinkArrow};
use crate::viewer::view::{Chosen, Tab};
use crate::viewer::widgets::paint;

/// A diagram that would be drawn smaller than this is shown in part, around the active state.
const READABLE: f32 = 0.7;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, well: Rect) {
    let Some(drawing) = cx.view.machine.drawing(cx.session, machine, cx.view.layer) else { return };
    let active = drawing
        .outline
        .boxes
        .iter()
        .position(|state| state.name == cx.session.frame().layer(cx.view.layer).state_name());
    let whole =
        Rect::from_center_size(drawing.bounds.center(), (drawing.bounds.size() + vec2(24.0, 12.0)).max(well.size()));
    let size = whole.size().min(well.size() / READABLE);
    let centres = whole.shrink2(size / 2.0);
    let centre =
        active.map_or(whole.center(), |active| drawing.boxes[active].center()).max(centres.min).min(centres.max);
    let mut shown = cx.view.machine.looked_at.unwrap_or(Rect::from_center_size(centre, size));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(well));
    let background = Scene::new()
        .zoom_range(0.05..=1.5)
        .show(ui, &mut shown, |ui| contents(ui, cx, machine, &drawing, active))
        .response;
    if background.double_clicked() {
        cx.view.machine.looked_at = (cx.view.machine.looked_at != Some(whole)).then_some(whole);
    } else if background.changed() {
        cx.view.machine.looked_at = Some(shown);
    }
}

fn distance(lane: &[Pos2], point: Pos2) -> f32 {
    let to_segment = |two: &[Pos2]| {
        let along = two[1] - two[0];
        point.distance(two[0] + along * ((point - two[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0))
    };
    lane.windows(2).map(to_segment).fold(f32::INFINITY, f32::min)
}

fn choose(cx: &mut PanelContext, chosen: Option<Chosen>) {
    if chosen.is_some() {
        cx.view.tab = Tab::States;
    }
    cx.view.machine.chosen = chosen;
}

fn contents(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, drawing: &Drawing, active: Option<usize>) {
    let names = &drawing.outline.boxes;
    let chosen = names.iter().position(|state| cx.view.machine.chosen == Some(Chosen::State(state.name.clone())));
    let states = names.iter().zip(&drawing.boxes).map(|(BoxName { name, group }, rect)| StateBox {
        name,
        group: group.as_deref(),
        rect: *rect,
        is_dimmed: name == ANY,
    });
    let groups = drawing.groups.iter().map(|(name, rect)| GroupBox { name, rect: *rect, name_align: Align::LEFT });
    let arrows = arrows(ui, cx, machine, drawing, chosen.or(active));
    let diagram = StateDiagram { states: states.collect(), groups: groups.collect(), arrows, active, chosen };
    let responses = diagram.paint(ui, ui.painter(), cx.palette, Sense::CLICK | Sense::DRAG);
    for (place, (response, BoxName { name, .. })) in responses.into_iter().zip(names).enumerate() {
        if response.clicked() && name != ANY {
            choose(cx, Some(Chosen::State(name.clone())));
        }
        drag_a_transition(ui, cx, drawing, place, &response);
        response.on_hover_text("Click to edit it. Drag to another state to add a transition.");
    }
}

/// Also answers the pointer on them. `source` is the box whose ways out stand out.
fn arrows(ui: &Ui, cx: &mut PanelContext, machine: &Machine, drawing: &Drawing, source: Option<usize>) -> Vec<Arrow> {
    let (trace, background) = (cx.session.trace(), ui.response());
    let last = trace.transitions_on(cx.view.layer, 0..cx.session.tick() + 1).next_back();
    let last = last.map(|last| trace.changes[last.index]).map(|(_, change)| change);
    let all = drawing.outline.arrows(machine).into_iter();
    let lanes: Vec<(LinkArrow, Vec<Pos2>)> = all.filter_map(|arrow| Some((arrow, drawing.lane(arrow.ends)?))).collect();
    let nearest = |point: Pos2| {
        let distances = lanes.iter().map(|(arrow, lane)| (arrow.ends, distance(lane, point)));
        distances.filter(|(_, distance)| *distance < 5.0).min_by(|(_, a), (_, b)| a.total_cmp(b))
    };
    let hovered = background.hover_pos().and_then(nearest).map(|(ends, _)| ends);
    let under_pointer = lanes.iter().filter(|(arrow, _)| Some(arrow.ends) == hovered);
    let links: Vec<&Link> = under_pointer.map(|(arrow, _)| &machine.links[arrow.link]).collect();
    answer_pointer(cx, machine, background, &links);

    let emphasis = |LinkArrow { link, ends: ends @ [from, _] }: LinkArrow| {
        let name = &drawing.outline.boxes[from].name;
        let is_left = |last: Change| name == ANY || name == trace.legend.state_name(last.from);
        if hovered == Some(ends) || is_chosen(cx, &machine.links[link]) {
            Emphasis::Chosen
        } else if last.is_some_and(|last| usize::from(last.reason) == link && is_left(last)) {
            Emphasis::Taken
        } else if source == Some(from) {
            Emphasis::WayOut
        } else {
            Emphasis::Usual
        }
    };
    lanes.into_iter().map(|(arrow, lane)| Arrow { lane, emphasis: emphasis(arrow) }).collect()
}

fn is_chosen(cx: &PanelContext, link: &Link) -> bool {
    matches!(&cx.view.machine.chosen, Some(Chosen::Link(table)) if *table == link.table)
}

/// `links` are those of the arrow under the pointer.
fn answer_pointer(cx: &mut PanelContext, machine: &Machine, background: Response, links: &[&Link]) {
    if background.clicked() {
        // Another click goes on to the next transition of the same pair.
        let next = links.iter().position(|link| is_chosen(cx, link)).map_or(0, |place| (place + 1) % links.len());
        choose(cx, links.get(next).map(|link| Chosen::Link(link.table.clone())));
    }
    if !links.is_empty() {
        let lines = links.iter().map(|link| format!("{}: {}", machine.link_name(link), link.when.text));
        background.on_hover_text_at_pointer(lines.collect::<Vec<_>>().join("\n"));
    }
}

fn drag_a_transition(ui: &Ui, cx: &mut PanelContext, drawing: &Drawing, from: usize, node: &Response) {
    let Some(at) = node.interact_pointer_pos().filter(|_| node.dragged() || node.drag_stopped()) else { return };
    paint::arrow(ui.painter(), drawing.boxes[from].clamp(at), at, Stroke::new(2.0, cx.palette.warning));
    let to = drawing.boxes[..drawing.boxes.len() - 1]
        .iter()
        .position(|rect| rect.contains(at))
        .filter(|to| *to != from && node.drag_stopped());
    if let Some([from, to]) = to.map(|to| [from, to].map(|place| drawing.outline.boxes[place].name.clone())) {
        cx.commands.push(Box::new(move |session, view| {
            (view.machine.chosen, view.tab) = (Some(Chosen::Link(session.add_transition(&from, &to))), Tab::States)
        }));
    }
}
