//! What a machine adds to the state diagram: it pans, zooms and takes edits.

use eframe::egui::{
    Align, DragPanButtons, Event, PointerButton, Pos2, Rect, Response, Scene, Sense, Stroke, Ui, UiBuilder, vec2,
};

use super::state_diagram::{Arrow, Emphasis, GroupBox, StateBox, StateDiagram};
use crate::machine::{Link, Machine};
use crate::setup::Part;
use crate::sim::Action;
use crate::trace::Change;
use crate::viewer::context::PanelContext;
use crate::viewer::diagram::{ANY, BoxName, Drawing, LinkArrow};
use crate::viewer::view::{Chosen, Tab};
use crate::viewer::widgets::paint;

/// A diagram that would be drawn smaller than this is shown in part, around the state that is chosen or active.
/// One that its author laid out is shown whole.
const READABLE: f32 = 0.7;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, well: Rect) {
    let Some(drawing) = cx.view.machine.drawing(cx.session, machine, cx.view.layer) else { return };
    let active = drawing
        .outline
        .boxes
        .iter()
        .position(|state| state.name == cx.session.frame().layer(cx.view.layer).state_name());
    let holds_it = |framed: &Rect| {
        (framed.size() - well.size()).length() < 1.0 && framed.contains_rect(drawing.bounds.expand(4.0))
    };
    let whole = cx.view.machine.framed.filter(holds_it).unwrap_or_else(|| {
        Rect::from_center_size(drawing.bounds.center(), (drawing.bounds.size() + vec2(24.0, 12.0)).max(well.size()))
    });
    cx.view.machine.framed = Some(whole);
    let size = if drawing.outline.is_placed() { whole.size() } else { whole.size().min(well.size() / READABLE) };
    let centres = whole.shrink2(size / 2.0);
    let around = |place: Option<usize>| {
        let centre = place.map_or(whole.center(), |place| drawing.boxes[place].center());
        Rect::from_center_size(centre.max(centres.min).min(centres.max), size)
    };
    // A state that is in view stays put when it is chosen, or a second click would miss it.
    let hidden = chosen_box(cx, machine, &drawing).filter(|place| !around(active).intersects(drawing.boxes[*place]));
    let mut shown = cx.view.machine.looked_at.unwrap_or(around(hidden.or(active)));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(well));
    note_the_press(ui, cx, &drawing, well);
    let pans_with = if cx.view.machine.pressed_box.is_some() { DragPanButtons::empty() } else { DragPanButtons::all() };
    let scene = Scene::new().zoom_range(0.05..=1.5).drag_pan_buttons(pans_with);
    let background = scene.show(ui, &mut shown, |ui| contents(ui, cx, machine, &drawing, active)).response;
    if background.double_clicked() {
        cx.view.machine.looked_at = (cx.view.machine.looked_at != Some(whole)).then_some(whole);
    } else if background.changed() {
        cx.view.machine.looked_at = Some(shown);
    }
}

/// The state that is being edited, or the target of the transition that is.
fn chosen_box(cx: &PanelContext, machine: &Machine, drawing: &Drawing) -> Option<usize> {
    let name = match &cx.view.machine.chosen {
        Some(Chosen::Part(Part::State, name)) => name,
        _ => &machine.states[machine.links.iter().find(|link| is_chosen(cx, link))?.target].name,
    };
    drawing.outline.boxes.iter().position(|state| state.name == *name)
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
    let chosen =
        names.iter().position(|state| cx.view.machine.chosen == Some(Chosen::Part(Part::State, state.name.clone())));
    let states = names.iter().zip(&drawing.boxes).map(|(BoxName { name, group, .. }, rect)| StateBox {
        name,
        group: group.as_deref(),
        rect: *rect,
        is_dimmed: name == ANY,
    });
    let groups = drawing.groups.iter().map(|(name, rect)| GroupBox { name, rect: *rect, name_align: Align::LEFT });
    let arrows = arrows(ui, cx, machine, drawing, chosen.or(active));
    let diagram = StateDiagram { states: states.collect(), groups: groups.collect(), arrows, active, chosen };
    let responses = diagram.paint(ui, ui.painter(), cx.palette, Sense::CLICK | Sense::DRAG);
    drag_a_transition(ui, cx, drawing);
    for (response, BoxName { name, .. }) in responses.into_iter().zip(names) {
        if response.clicked() && name != ANY {
            choose(cx, Some(Chosen::Part(Part::State, name.clone())));
        }

        if response.double_clicked() && name != ANY {
            let goto = Action::goto(name, None);
            cx.send(|session| session.request(goto));
        }
        response.on_hover_text(match name.as_str() {
            ANY => "Drag to a state to add a transition that every state can take.",
            _ => "Click to edit it, and double-click to fade to it. Drag to another state to add a transition.",
        });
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

/// egui gives a press to whatever is under the pointer at the end of the frame, so a quick drag from a box would pan.
fn note_the_press(ui: &Ui, cx: &mut PanelContext, drawing: &Drawing, well: Rect) {
    let pressed_at = ui.input(|input| {
        input.events.iter().find_map(|event| match *event {
            Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. } => Some(pos),
            _ => None,
        })
    });
    let Some(at) = pressed_at else { return };
    let is_covered = ui.ctx().layer_id_at(at).is_some_and(|layer| layer.order != ui.layer_id().order);
    let state = &mut cx.view.machine;
    let pressed = drawing.boxes.iter().position(|rect| rect.contains(state.diagram_from_screen * at));
    state.pressed_box = pressed.filter(|_| well.contains(at) && !is_covered);
}

fn drag_a_transition(ui: &Ui, cx: &mut PanelContext, drawing: &Drawing) {
    let state = &mut cx.view.machine;
    state.diagram_from_screen = ui.ctx().layer_transform_from_global(ui.layer_id()).unwrap_or_default();
    let (pointer, is_down) = ui.input(|input| (input.pointer.latest_pos(), input.pointer.primary_down()));
    let from = if is_down { state.pressed_box } else { state.pressed_box.take() };
    let Some((from, at)) = from.zip(pointer.map(|at| state.diagram_from_screen * at)) else { return };
    let Some(source) = drawing.boxes.get(from).filter(|source| !source.contains(at)) else { return };
    paint::arrow(ui.painter(), source.clamp(at), at, Stroke::new(2.0, cx.palette.warning));
    let to = drawing.boxes[..drawing.boxes.len() - 1].iter().position(|rect| rect.contains(at)).filter(|_| !is_down);
    if let Some([from, to]) = to.map(|to| [from, to].map(|place| drawing.outline.boxes[place].name.clone())) {
        cx.commands.push(Box::new(move |session, view| {
            view.machine.begin_editing(session.add_transition(&from, &to).map(Chosen::Link));
            view.tab = Tab::States;
        }));
    }
}
