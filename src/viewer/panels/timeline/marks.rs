//! Events and findings.

use eframe::egui::{Color32, Mesh, Rect, Stroke, Vec2, pos2, vec2};

use super::tracks::Tracks;
use crate::analysis::FOOTPRINT_SECONDS;
use crate::analysis::Finding;
use crate::viewer::theme::SMALL;
use crate::viewer::widgets::paint;

/// With more seconds than this to a point, steps run together.
const COARSEST_CONTACTS: f64 = 0.1;
/// How many seconds before the view a contact that reaches into it may have begun.
const LONGEST_CONTACT: f64 = 10.0;
/// Marks nearer than this, on average, are drawn as bare ticks.
const CROWDED: f32 = 8.0;

pub(super) fn events(tracks: &Tracks, rect: Rect) {
    let (trace, buckets, y) = (tracks.trace, &tracks.buckets, rect.center().y);
    let events = trace.events_in(buckets.ticks.clone());
    if events.len() as f32 > rect.width() / CROWDED {
        let (mut mesh, step) = (Mesh::default(), buckets.size * 4);
        let starts = (buckets.ticks.start / step * step..buckets.ticks.end).step_by(step);
        let first_in_step = |start: usize| {
            let next = trace.events.get(trace.events.partition_point(|(tick, _)| *tick < start));
            next.filter(|(tick, _)| *tick < start + step)
        };
        for (tick, event) in starts.filter_map(first_in_step) {
            let bar = Rect::from_center_size(pos2(tracks.x(*tick), y), vec2(1.0, 8.0));
            mesh.add_colored_rect(bar, tracks.palette.port(usize::from(event.port)));
        }
        tracks.painter.add(mesh);
        return;
    }
    let mut events = events.peekable();
    while let Some((tick, event)) = events.next() {
        let (x, color) = (tracks.x(*tick), tracks.palette.port(usize::from(event.port)));
        let fill = if event.fired { color } else { Color32::TRANSPARENT };
        tracks.painter.add(paint::diamond(pos2(x, y), 3.5, fill, Stroke::new(1.0, color)));
        let room = events.peek().map_or(rect.right(), |(next, _)| tracks.x(*next)) - x;
        label(tracks, rect, x, room, || trace.legend.event_name(event).to_owned(), tracks.palette.weak);
    }
}

/// A line for each foot, with a bar for each of its contacts. One that slides is red.
pub(super) fn contacts(tracks: &Tracks, rect: Rect) {
    let (replay, ticks) = (&tracks.session.take.replay, tracks.buckets.ticks.clone());
    let Some((character, setup)) = replay.origin.character().zip(replay.origin.setup()) else { return };
    if tracks.axis.seconds_per_point() > COARSEST_CONTACTS {
        return label(
            tracks,
            rect,
            rect.left(),
            rect.width(),
            || "Zoom in to see each step.".to_owned(),
            tracks.palette.weak,
        );
    }
    let (mut mesh, height) = (Mesh::default(), (rect.height() - 2.0) / character.feet.feet.len() as f32);
    let last_switch = tracks
        .trace
        .last_switch(ticks.start)
        .map_or(0, |(tick, _)| *tick)
        .max(tracks.trace.clock.before(ticks.start, 120.0));
    let prints =
        replay.findings.footprints(tracks.trace.clock.before(ticks.start, LONGEST_CONTACT).min(last_switch)..ticks.end);
    for print in prints {
        let (left, top) = (tracks.x(print.ticks.start), rect.top() + 1.5 + height * print.foot as f32);
        // A footprint is followed for only so long, and one that lasts that long stands until the next switch.
        let stands = print.ticks.len() >= tracks.trace.clock.frames_in(FOOTPRINT_SECONDS);
        let next = || {
            tracks
                .trace
                .transitions_in(print.ticks.end..ticks.end.max(print.ticks.end))
                .next()
                .map_or(tracks.trace.len(), |next| next.tick)
        };
        let bar = Rect::from_x_y_ranges(
            left..=tracks.x(if stands { next() } else { print.ticks.end }).max(left + 1.0),
            top..=top + height - 1.0,
        );
        let slides = f64::from(print.slide) > setup.settings().checks.foot_slide;
        mesh.add_colored_rect(
            bar,
            if slides { tracks.palette.finding } else { tracks.palette.tint(tracks.palette.text, 0.4) },
        );
    }
    tracks.painter.add(mesh);
}

/// The findings in view, from left to right, with a fault in place of any note too near it.
pub(super) fn visible_findings<'a>(tracks: &Tracks<'a>) -> Vec<(f32, &'a Finding)> {
    let most = (tracks.axis.pixels.span() / 3.0) as usize;
    let findings = tracks.session.take.replay.findings.within(tracks.buckets.ticks.clone(), most);
    let mut findings: Vec<_> = findings.map(|finding| (tracks.x(finding.tick), finding)).collect();
    findings.sort_by_key(|(_, finding)| finding.tick);
    findings.dedup_by(|(x, finding), (kept_x, kept)| {
        let is_near = *x - *kept_x < CROWDED;
        if is_near && Finding::worst_first(finding, kept).is_lt() {
            (*kept_x, *kept) = (*x, *finding);
        }
        is_near
    });
    findings
}

pub(super) fn findings(tracks: &Tracks, rect: Rect) {
    let findings = visible_findings(tracks);
    for (index, &(x, finding)) in findings.iter().enumerate() {
        let is_fault = finding.is_fault();
        let (color, radius) = if is_fault { (tracks.palette.finding, 4.5) } else { (tracks.palette.weak, 3.0) };
        if is_fault && tracks.x(finding.ticks.end) - x > CROWDED {
            let lasts = Rect::from_x_y_ranges(x..=tracks.x(finding.ticks.end), rect.y_range());
            tracks.painter.rect_filled(lasts, 0.0, color.gamma_multiply(0.18));
        }
        tracks.painter.add(paint::triangle(pos2(x, rect.center().y), radius, Vec2::UP, color));
        let room = findings.get(index + 1).map_or(rect.right(), |(next, _)| *next) - x;
        let text = || format!("{} {}", finding.kind.label(), finding.kind.format(finding.value));
        label(tracks, rect, x, room, text, color);
    }
}

fn label(tracks: &Tracks, rect: Rect, x: f32, room: f32, text: impl Fn() -> String, color: Color32) {
    if room > 30.0 && x >= rect.left() {
        let label = tracks.painter.layout_no_wrap(text(), SMALL, color);
        if label.size().x + 14.0 < room {
            tracks.label(pos2(x + 7.0, rect.center().y), label, tracks.palette.well);
        }
    }
}
