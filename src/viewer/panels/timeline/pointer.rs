//! Scrubbing, selecting, zooming and panning.

use eframe::egui::{PointerButton, Pos2, Response, Sense, Stroke, Ui};

use super::layout::Layout;
use super::tracks::Tracks;
use super::{marks, readout};
use crate::session::Session;
use crate::viewer::context::PanelContext;
use crate::viewer::view::Tab;
use crate::viewer::widgets::described;

/// The pointer snaps to a switch or a finding within this many points.
const SNAP: f32 = 4.0;

pub(super) fn handle(ui: &Ui, cx: &mut PanelContext, tracks: &Tracks, layout: &Layout) {
    let response =
        described(ui, layout.all, ui.scope_id().with("tracks"), Sense::CLICK | Sense::DRAG, || "Tracks".to_owned());
    pan_and_zoom(ui, cx, &response);
    let (is_primary, shift) = ui.input(|input| (input.pointer.primary_down(), input.modifiers.shift));
    let pressed = response.interact_pointer_pos().filter(|_| is_primary || response.clicked());
    if let Some(at) = pressed {
        let time = snapped(tracks, at.x.clamp(layout.all.left(), layout.all.right()));
        let origin = ui.input(|input| input.pointer.press_origin());
        cx.send(move |session| session.seek(time));
        if shift {
            let from = origin.map(|origin| snapped(tracks, origin.x));
            from.into_iter().for_each(|from| cx.send(move |session| session.select(Some([from, time]))));
        } else if response.double_clicked() {
            let fade = tracks.trace.transitions_on(tracks.layer, 0..tracks.trace.tick_at(time) + 1).next_back();
            fade.into_iter().for_each(|fade| cx.inspect(fade));
        } else if response.clicked() && layout.findings.contains(at) {
            choose_finding(cx, tracks, at);
        } else if response.clicked() && tracks.trace.legend.is_a_machine {
            let tick = tracks.trace.tick_at(time);
            if let Some(switch) =
                tracks.trace.shown_transitions(tick..tick + 1).min_by_key(|switch| switch.layer != tracks.layer)
            {
                (cx.view.tab, cx.view.layer) = (Tab::States, switch.layer);
            }
        }
    } else if let Some(at) = response.hover_pos().filter(|_| !response.dragged()) {
        let time = snapped(tracks, at.x);
        tracks.painter.vline(tracks.axis.x(time), layout.all.y_range(), Stroke::new(1.0, tracks.palette.weak));
        let finding = finding_near(tracks, at).filter(|_| layout.findings.contains(at));
        readout::tooltip(&response, tracks, layout, time, finding);
    }
}

fn finding_near<'a>(tracks: &Tracks<'a>, at: Pos2) -> Option<&'a crate::analysis::Finding> {
    let near = marks::visible_findings(tracks).into_iter().rfind(|(x, _)| (at.x - 70.0..at.x + 6.0).contains(x));
    near.map(|(_, finding)| finding)
}

fn choose_finding(cx: &mut PanelContext, tracks: &Tracks, at: Pos2) {
    if let Some(finding) = finding_near(tracks, at) {
        let time = tracks.trace.time(finding.tick);
        (cx.view.tab, cx.view.findings.chosen) = (Tab::Findings, Some(finding.clone()));
        cx.send(move |session| session.seek(time));
    }
}

fn snapped(tracks: &Tracks, x: f32) -> f64 {
    let (trace, axis) = (tracks.trace, &tracks.axis);
    let [from, under, to] = [x - SNAP, x, x + SNAP].map(|x| trace.tick_at(axis.time(x)));
    if axis.time(x) > tracks.session.end_time() + axis.seconds_per_point() * f64::from(SNAP) {
        return axis.time(x);
    }
    let switches = trace.changes.range(trace.changes_in(from..to + 1)).map(|(tick, _)| *tick);
    trace.time(switches.min_by_key(|tick| tick.abs_diff(under)).unwrap_or(under))
}

fn pan_and_zoom(ui: &Ui, cx: &mut PanelContext, response: &Response) {
    let is_panning = [PointerButton::Secondary, PointerButton::Middle].iter().any(|b| response.dragged_by(*b));
    let mut pan = if is_panning { response.drag_delta().x } else { 0.0 };
    if let Some(at) = ui.ctx().pointer_hover_pos().filter(|_| response.contains_pointer()) {
        let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta()));
        pan += scroll.x + scroll.y;
        if zoom != 1.0 {
            cx.view.axis.zoom(zoom.into(), cx.view.axis.time(at.x), cx.session);
            ui.ctx().request_repaint();
        }
    }
    if pan != 0.0 {
        cx.view.axis.start -= f64::from(pan) * cx.view.axis.seconds_per_point();
        // A live view would scroll straight back.
        if cx.session.playhead.is_live() {
            cx.send(Session::pause);
        }
        ui.ctx().request_repaint();
    }
}
