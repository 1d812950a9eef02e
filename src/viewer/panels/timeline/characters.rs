//! A track for each of the game's other characters: what it plays, and its faults.

use eframe::egui::{Align2, Rect, Sense, Ui, Vec2, pos2};

use super::layout::Layout;
use super::spans::state_color;
use super::tracks::Tracks;
use crate::session::Companion;
use crate::viewer::context::PanelContext;
use crate::viewer::theme::SMALL;
use crate::viewer::view::TimeAxis;
use crate::viewer::widgets::{described, paint};

/// In points. A bar that is narrower takes in the switches after it, so an hour costs what a minute does.
const NARROWEST: f32 = 2.0;

pub(super) fn show(ui: &Ui, cx: &mut PanelContext, tracks: &Tracks, layout: &Layout) {
    for (character, &rect) in tracks.session.others.characters.iter().zip(&layout.characters) {
        let mut axis = tracks.axis;
        axis.start -= character.offset;
        clips(tracks, character, &axis, rect);
        faults(tracks, character, &axis, rect);
        gutter(ui, cx, character, layout.gutter(rect, false));
    }
}

fn clips(tracks: &Tracks, character: &Companion, axis: &TimeAxis, rect: Rect) {
    let (trace, x) = (&character.replay.trace, |tick: usize| axis.x(character.replay.trace.time(tick)));
    let mut ticks = axis.ticks(trace);
    while !ticks.is_empty() {
        let least = trace.clock.first_at(axis.time(x(ticks.start) + NARROWEST)).clamp(ticks.start + 1, ticks.end);
        let changes = trace.changes.range(trace.changes_in(least..ticks.end));
        let end = changes.into_iter().find(|(_, change)| change.layer == 0).map_or(ticks.end, |(tick, _)| *tick);
        let layer = trace.frame(least - 1).base();
        let (name, index) = match layer.state() {
            Some(state) => (layer.state_name(), state.index()),
            None => (layer.current().name(), layer.current().node.map_or(0, |node| node.index())),
        };
        let bar =
            Rect::from_x_y_ranges(x(ticks.start).max(rect.left())..=x(end).min(rect.right()) - 1.0, rect.y_range());
        let color = state_color(tracks.palette, index as u32);
        tracks.painter.rect_filled(bar, 0.0, color);
        if bar.width() > 36.0 {
            paint::text_in(&tracks.painter, bar.shrink(3.0), Align2::LEFT_CENTER, name, SMALL, tracks.palette.text);
        }
        ticks.start = end;
    }
}

fn faults(tracks: &Tracks, character: &Companion, axis: &TimeAxis, rect: Rect) {
    let (replay, most) = (&character.replay, (rect.width() / 3.0) as usize);
    for fault in replay.findings.within(axis.ticks(&replay.trace), most).filter(|finding| finding.is_fault()) {
        let at = pos2(axis.x(replay.trace.time(fault.tick)), rect.bottom() - 2.5);
        tracks.painter.add(paint::triangle(at, 3.0, Vec2::UP, tracks.palette.finding));
    }
}

fn gutter(ui: &Ui, cx: &mut PanelContext, character: &Companion, area: Rect) {
    let (session, replay, name) = (cx.session, &character.replay, &character.name);
    let layer = replay.trace.frame(replay.trace.tick_at(session.playhead.time - character.offset)).base();
    let plays = if layer.state().is_some() { layer.state_name() } else { layer.current().name() };
    paint::text_in(ui.painter(), area, Align2::LEFT_CENTER, name, SMALL, cx.palette.text);
    let response =
        described(ui, area, ui.scope_id().with(("character", name)), Sense::CLICK, || format!("{name} plays {plays}"));
    let visit = replay.origin.game().and_then(|game| session.link.visit_of(&game.feed));
    let hint = if visit.is_some() { " Click to look at it." } else { "" };
    if response.on_hover_text(format!("What {name} plays, now {plays}. Its faults are red.{hint}")).clicked()
        && let Some(visit) = visit
    {
        let time = Some(session.playhead.time - character.offset).filter(|_| !session.playhead.is_live());
        cx.send(move |session| {
            session.show_visit(visit);
            time.into_iter().for_each(|time| session.seek(time));
        });
    }
}
