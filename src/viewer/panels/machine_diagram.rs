//! A machine's state diagram, which pans, zooms and takes edits.

use eframe::egui::{Align2, Pos2, Rect, Response, Scene, Sense, Shape, Stroke, StrokeKind, Ui, UiBuilder, vec2};

use crate::machine::Machine;
use crate::viewer::context::PanelContext;
use crate::viewer::diagram::{ANY, Drawing};
use crate::viewer::theme::{BODY, SMALL};
use crate::viewer::view::{Chosen, Tab};
use crate::viewer::widgets::{described, paint};

/// A diagram that would be drawn smaller than this is shown in part, around the active state.
const READABLE: f32 = 0.7;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, well: Rect) {
    let Some(drawing) = cx.view.machine.drawing(cx.session, machine, cx.view.layer) else { return };
    let active =
        drawing.outline.boxes.iter().position(|own| own.0 == cx.session.frame().layer(cx.view.layer).state_name());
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
    let (palette, painter) = (cx.palette, ui.painter().clone());
    for (name, rect) in &drawing.groups {
        let is_active = active.is_some_and(|active| drawing.outline.boxes[active].1.as_ref() == Some(name));
        painter.rect_stroke(
            *rect,
            8.0,
            Stroke::new(1.0, if is_active { palette.accent } else { palette.faint }),
            StrokeKind::Inside,
        );
    }
    arrows(ui, cx, machine, drawing, active);
    for (name, rect) in &drawing.groups {
        let label = paint::one_line(&painter, name, SMALL, palette.weak, rect.width() - 12.0);
        let place = Rect::from_min_size(rect.min + vec2(7.0, 1.0), label.size());
        painter.rect_filled(place, 2.0, palette.well);
        painter.galley(place.min, label, palette.weak);
    }
    for (place, (rect, (name, _))) in drawing.boxes.iter().zip(&drawing.outline.boxes).enumerate() {
        let (fill, edge, text) = match () {
            () if Some(place) == active => (palette.tint(palette.accent, 0.3), palette.accent, palette.text),
            () if name == ANY => (palette.well, palette.faint, palette.weak),
            () => (palette.raised, palette.raised, palette.text),
        };
        let edge = if cx.view.machine.chosen == Some(Chosen::State(name.clone())) { palette.warning } else { edge };
        painter.rect(*rect, 11.0, fill, Stroke::new(1.3, edge), StrokeKind::Inside);
        paint::text_in(&painter, rect.shrink2(vec2(5.0, 0.0)), Align2::CENTER_CENTER, name, BODY, text);
        let label = || format!("State {name}{}", if Some(place) == active { ", active" } else { "" });
        let node = described(ui, *rect, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG, label);
        if node.clicked() && name != ANY {
            choose(cx, Some(Chosen::State(name.clone())));
        }
        drag_a_transition(ui, cx, drawing, place, &node);
        node.on_hover_text("Click to edit it. Drag to another state to add a transition.");
    }
}

fn arrows(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, drawing: &Drawing, active: Option<usize>) {
    let (palette, trace, background) = (cx.palette, cx.session.trace(), ui.response());
    let last = trace
        .transitions_on(cx.view.layer, 0..cx.session.tick() + 1)
        .next_back()
        .map(|last| trace.changes[last.index].1);
    let lanes: Vec<_> = drawing
        .outline
        .arrows(machine)
        .into_iter()
        .filter_map(|(link, ends)| Some((link, ends, drawing.arrow(ends)?)))
        .collect();
    let near = |point: Pos2| {
        lanes
            .iter()
            .map(|lane| (lane.1, distance(&lane.2, point)))
            .filter(|lane| lane.1 < 5.0)
            .min_by(|a, b| a.1.total_cmp(&b.1))
    };
    let hovered = background.hover_pos().and_then(near).map(|near| near.0);
    let chosen_state =
        drawing.outline.boxes.iter().position(|own| cx.view.machine.chosen == Some(Chosen::State(own.0.clone())));
    let rank = |link: usize, ends: [usize; 2]| match &drawing.outline.boxes[ends[0]].0 {
        _ if hovered == Some(ends)
            || cx.view.machine.chosen == Some(Chosen::Link(machine.links[link].table.clone())) =>
        {
            3
        }
        from if last.is_some_and(|last| {
            usize::from(last.reason) == link && (from == ANY || from == trace.legend.state_name(last.from))
        }) =>
        {
            2
        }
        _ => usize::from(chosen_state.or(active) == Some(ends[0])),
    };
    let strokes = [
        (1.0, palette.faint.lerp_to_gamma(palette.weak, 0.3)),
        (1.3, palette.weak.lerp_to_gamma(palette.text, 0.5)),
        (2.0, palette.accent),
        (2.0, palette.warning),
    ];
    let mut ranked: Vec<_> = lanes.iter().map(|(link, ends, lane)| (rank(*link, *ends), lane)).collect();
    ranked.sort_by_key(|lane| lane.0);
    for (rank, lane) in ranked {
        let (stroke, last) = (Stroke::from(strokes[rank]), lane.len() - 1);
        ui.painter().add(Shape::line(lane[..last].to_vec(), stroke));
        paint::arrow(ui.painter(), lane[last - 1], lane[last], stroke);
    }
    let links: Vec<_> =
        lanes.iter().filter(|lane| Some(lane.1) == hovered).map(|lane| &machine.links[lane.0]).collect();
    if background.clicked() {
        // Another click goes on to the next transition of the same pair.
        let next = links
            .iter()
            .position(|link| cx.view.machine.chosen == Some(Chosen::Link(link.table.clone())))
            .map_or(0, |place| (place + 1) % links.len());
        choose(cx, links.get(next).map(|link| Chosen::Link(link.table.clone())));
    }
    if !links.is_empty() {
        background.on_hover_text_at_pointer(
            links
                .iter()
                .map(|link| format!("{}: {}", machine.link_name(link), link.when.text))
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
}

fn drag_a_transition(ui: &Ui, cx: &mut PanelContext, drawing: &Drawing, from: usize, node: &Response) {
    let Some(at) = node.interact_pointer_pos().filter(|_| node.dragged() || node.drag_stopped()) else { return };
    paint::arrow(ui.painter(), drawing.boxes[from].clamp(at), at, Stroke::new(2.0, cx.palette.warning));
    let to = drawing.boxes[..drawing.boxes.len() - 1]
        .iter()
        .position(|own| own.contains(at))
        .filter(|to| *to != from && node.drag_stopped());
    if let Some([from, to]) = to.map(|to| [from, to].map(|place| drawing.outline.boxes[place].0.clone())) {
        cx.commands.push(Box::new(move |session, view| {
            (view.machine.chosen, view.tab) = (Some(Chosen::Link(session.add_transition(&from, &to))), Tab::States)
        }));
    }
}
