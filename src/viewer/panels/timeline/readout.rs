//! Exact values: the playhead's beside each track, and the hovered tick's in a tooltip.

use eframe::egui::{Align2, Color32, Grid, PopupAnchor, Rect, Response, RichText, Sense, Tooltip, Ui, vec2};

use super::baseline;
use super::layout::Layout;
use super::tracks::Tracks;
use crate::analysis::Finding;
use crate::open::OpenLog;
use crate::plotting::time_label;
use crate::text::shortened;
use crate::trace::Slot;
use crate::viewer::theme::{DIGITS, SMALL};
use crate::viewer::widgets::{described, paint, prose};

/// How many ports, and how many params, a tooltip lists.
const MOST_LINES: usize = 12;

pub(super) fn gutter(ui: &Ui, tracks: &Tracks, layout: &Layout, joint: Option<(&str, f64)>) {
    let (frame, palette, weak) = (tracks.session.frame(), tracks.palette, tracks.palette.weak);
    let entry = |area: Rect, name: &str, value: String, color: Color32, tip: &str| {
        let used = paint::text_in(ui.painter(), area, Align2::RIGHT_CENTER, &value, DIGITS, palette.text);
        paint::text_in(ui.painter(), area.with_max_x(used.left() - 2.0), Align2::LEFT_CENTER, name, SMALL, color);
        let id = ui.scope_id().with(("gutter", area.top() as i32));
        described(ui, area, id, Sense::hover(), || format!("{name} {value}").trim().to_owned()).on_hover_text(tip);
    };
    let line =
        |track: Rect, name: &str, value, color, tip: &str| entry(layout.gutter(track, true), name, value, color, tip);
    let strip = |track: Option<Rect>, name: &str, value, tip: &str| {
        track
            .into_iter()
            .zip([value])
            .for_each(|(track, value)| entry(layout.gutter(track, false), name, value, weak, tip));
    };
    strip(layout.keys, "keys", String::new(), "The keys that each tick read");
    let (layer, legend) = (frame.layer(tracks.layer), frame.legend);
    strip(layout.states, "state", shortened(layer.state_name(), 16), "The state machine's state");
    let ports: Vec<Slot> = layer
        .slots()
        .filter(|slot| slot.node.is_some() || slot.index < 2)
        .take((layout.weights.height() / 18.0).max(2.0) as usize)
        .collect();
    for (place, port) in ports.iter().enumerate() {
        let middle = layout.weights.center() + vec2(0.0, 18.0 * place as f32 - 9.0 * (ports.len() - 1) as f32);
        let track = Rect::from_center_size(middle, vec2(layout.weights.width(), 18.0));
        let tip = "The port's weight, from 0 to 1. The baseline is dashed.";
        line(
            track,
            &format!("port {} weight", port.index),
            format!("{:.3}", port.weight),
            palette.port(port.index),
            tip,
        );
    }
    let (log, logged_tick) = (tracks.session.shown_log(), tracks.baseline_tick(tracks.session.playhead.time));
    for (name, track) in &layout.params {
        let (value, tip) = match legend.find_param(name) {
            Some(index) => {
                let param = &legend.params[index];
                let threshold = param.threshold.iter().map(|(name, value)| format!(" The {name} is {value}."));
                (Some(frame.param(index)), param.help.clone() + &threshold.collect::<String>())
            }
            None => {
                let logged = tracks.session.baseline_trace().zip(logged_tick);
                let value = logged.and_then(|(trace, tick)| Some(baseline::param(trace, name)?.of(trace.frame(tick))));
                (value, "Only the baseline has this param".to_owned())
            }
        };
        let value = value.filter(|value| !value.is_nan()).map_or(String::new(), |value| format!("{value:.3}"));
        line(*track, name, value, weak, &tip);
    }
    if let Some(track) = layout.speed {
        line(track, "ground", format!("{:.2} m/s", frame.ground_speed), weak, "The character's speed over the ground");
    }
    if let Some((track, (name, speed))) = layout.joint.zip(joint) {
        line(track, name, format!("{speed:.2} m/s"), weak, "The chosen joint's speed, near the playhead");
    }
    for (log, &(strip, track)) in log.iter().cycle().zip(&layout.log_strips) {
        let (name, text) = baseline::strip_text(&log.trace, strip, logged_tick);
        line(track, name, shortened(&text, 8), palette.ghost, &format!("{name} in {}: {text}", log.name()));
    }
    if let Some((track, character)) = layout.contacts.zip(tracks.session.origin().character()) {
        let tip =
            format!("When each foot is planted, from the top: {}. A slide is red.", character.foot_names().join(", "));
        line(track, "contacts", String::new(), weak, &tip);
    }
    strip(layout.events, "events", String::new(), "Clip events, by port. A hollow one was dropped by min_weight.");
    strip(Some(layout.findings), "findings", String::new(), "Faults are red, and notes grey. Click one to choose it.");
    strip(Some(layout.overview), "whole take", time_label(tracks.session.end_time(), 0), "Click or drag to go there");
}

pub(super) fn tooltip(response: &Response, tracks: &Tracks, layout: &Layout, time: f64, finding: Option<&Finding>) {
    let in_take = time <= tracks.session.end_time();
    let logged = tracks.session.shown_log().zip(tracks.baseline_tick(time));
    if !in_take && logged.is_none() {
        return;
    }
    let tooltip = Tooltip::always_open(response.ctx.clone(), response.layer_id, response.id, PopupAnchor::Pointer);
    tooltip.gap(16.0).show(|ui| {
        if let Some(finding) = finding {
            ui.set_max_width(320.0);
            return drop(ui.label(prose(&finding.message)));
        }
        Grid::new("readout").spacing([10.0, 1.0]).min_row_height(12.0).show(ui, |ui| {
            let mut line = |name: &str, value: String, color: Color32| {
                ui.label(RichText::new(name).small().color(color));
                ui.add(eframe::egui::Label::new(RichText::new(value).monospace()).extend());
                ui.end_row();
            };
            if in_take {
                take_lines(tracks, tracks.trace.tick_at(time), &mut line);
            }
            if let Some((log, tick)) = logged {
                log_lines(tracks, layout, log, tick, &mut line);
            }
        });
    });
}

fn log_lines(
    tracks: &Tracks,
    layout: &Layout,
    log: &OpenLog,
    tick: usize,
    line: &mut dyn FnMut(&str, String, Color32),
) {
    let (trace, palette, frame) = (&log.trace, tracks.palette, log.trace.frame(tick));
    line(&log.name(), format!("{:.6} s", log.logged_time(tick)), palette.text);
    for (strip, _) in &layout.log_strips {
        let (name, text) = baseline::strip_text(trace, *strip, Some(tick));
        line(name, text, palette.weak);
    }
    for port in 0..frame.base().slots().count().clamp(2, MOST_LINES) {
        if let Some(weight) = baseline::weight_like(&trace.legend, 0, port, trace) {
            let value = format!("{:.6}  {}", weight.of(frame), frame.base().slot(port).name());
            line(&format!("port {port}"), value, palette.port(port));
        }
    }
    for (name, param) in layout.params.iter().filter_map(|(name, _)| Some((name, baseline::param(trace, name)?))) {
        line(name, format!("{:.6}", param.of(frame)), palette.weak);
    }
    if let Some(speed) = baseline::ground_speed(trace) {
        line("ground speed", format!("{:.3} m/s", speed.of(frame)), palette.weak);
    }
}

fn take_lines(tracks: &Tracks, tick: usize, line: &mut dyn FnMut(&str, String, Color32)) {
    let (trace, palette, frame) = (tracks.trace, tracks.palette, tracks.trace.frame(tick));
    line(&format!("tick {tick}"), format!("{:.6} s", trace.time(tick)), palette.text);
    line(
        "state, keys",
        format!("{}  {}", frame.layer(tracks.layer).state_name(), trace.legend.keys_text(frame.keys)),
        palette.weak,
    );
    let baseline = tracks.session.baseline_trace().filter(|_| tracks.session.shown_log().is_none());
    let before = baseline.map(|baseline| baseline.frame(baseline.tick_at(trace.time(tick))));
    for port in frame.layer(tracks.layer).slots().filter(|slot| slot.node.is_some() || slot.index < 2).take(MOST_LINES)
    {
        let node = port.node.map_or("empty".to_owned(), |_| format!("{} at {:.3}", port.name(), port.time));
        let was = before.map_or(String::new(), |before| {
            format!(" (was {:.6})", before.layer(tracks.layer).slot(port.index).weight)
        });
        line(&format!("port {}", port.index), format!("{:.6}{was}  {node}", port.weight), palette.port(port.index));
    }
    for (index, param) in
        trace.legend.params.iter().enumerate().filter(|(index, _)| !frame.param(*index).is_nan()).take(MOST_LINES)
    {
        line(&param.name, format!("{:.6}", frame.param(index)), palette.weak);
    }
    line("ground speed", format!("{:.3} m/s", frame.ground_speed), palette.weak);
    for (_, event) in trace.events_in(tick..tick + 1).take(6) {
        let name = if event.fired { "event" } else { "dropped" };
        line(name, format!("{} at weight {:.2}", trace.legend.event_label(event), event.weight), palette.weak);
    }
    for fade in trace.transitions_in(tick..tick + 1) {
        line("switch", format!("{}: {}", trace.legend.switch_name(&fade.switch), trace.reason(&fade)), palette.weak);
    }
}
