//! The keys and the state, as labelled stretches.

use eframe::egui::{Color32, Mesh, Rect, pos2};

use super::Tracks;
use crate::player::{Keys, State};
use crate::trace::Peak;
use crate::viewer::theme::SMALL;
use crate::viewer::widgets::paint;

pub(super) fn keys(tracks: &Tracks, rect: Rect) {
    let look = |keys: Keys| (keys != Keys::NONE).then(|| tracks.palette.tint(tracks.palette.text, 0.24));
    stretches(tracks, rect, |peak| peak.keys, look, |keys| keys.to_string());
}

pub(super) fn states(tracks: &Tracks, rect: Rect) {
    let look = |state| Some(state_color(tracks.palette, state));
    stretches(tracks, rect, rarest_state, look, |state| state.name().to_owned());
}

/// Of several states in one stretch, the one that is most easily missed.
pub(super) fn rarest_state(peak: &Peak) -> State {
    State::ALL.into_iter().rfind(|state| peak.states & (1 << *state as u8) != 0).unwrap_or(State::Idle)
}

pub(super) fn state_color(palette: &crate::viewer::theme::Palette, state: State) -> Color32 {
    match state {
        State::Idle => palette.tint(palette.text, 0.1),
        State::Move => palette.tint(palette.accent, 0.32),
        State::Stop => palette.tint(palette.warning, 0.34),
        State::Jump => palette.tint(palette.ghost, 0.34),
        State::Preview => palette.tint(palette.text, 0.3),
    }
}

fn stretches<T: Copy + PartialEq>(
    tracks: &Tracks,
    rect: Rect,
    value: fn(&Peak) -> T,
    look: impl Fn(T) -> Option<Color32>,
    name: impl Fn(T) -> String,
) {
    let runs = tracks
        .buckets
        .runs(value)
        .filter_map(|(ticks, value)| Some((ticks.map(|tick| tracks.x(tick)), look(value)?, value)));
    bars(tracks, rect, runs, name);
}

/// Labelled bars, each between two places on the time axis.
pub(super) fn bars<T>(
    tracks: &Tracks,
    rect: Rect,
    runs: impl Iterator<Item = ([f32; 2], Color32, T)>,
    name: impl Fn(T) -> String,
) {
    let mut mesh = Mesh::default();
    for ([left, right], color, value) in runs {
        let (left, right) = (left.max(rect.left()), right.min(rect.right() + 1.0));
        mesh.add_colored_rect(Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.0), rect.y_range()), color);
        if right - left > 14.0 {
            let (name, room) = (name(value), right - left - 6.0);
            let label = paint::one_line(&tracks.painter, &name, SMALL, tracks.palette.text, room);
            if label.size().x <= room && (label.text() == name || room > 50.0) {
                tracks.label(pos2(left + 3.0, rect.center().y), label, color);
            }
        }
    }
    tracks.painter.add(mesh);
}
