//! The keys and the state, as labelled stretches.

use eframe::egui::{Color32, Mesh, Rect, pos2};

use super::tracks::Tracks;
use crate::trace::{Series, StateId};
use crate::viewer::theme::{Palette, SMALL};
use crate::viewer::widgets::paint;

pub(super) fn keys(tracks: &Tracks, rect: Rect) {
    let look = |set: u32| (set != 0).then(|| tracks.palette.tint(tracks.palette.text, 0.24));
    stretches(tracks, rect, Series::Keys, look, |set| tracks.trace.legend.keys_text(set as u16));
}

pub(super) fn states(tracks: &Tracks, rect: Rect) {
    let look = |state| Some(state_color(tracks.palette, state));
    stretches(tracks, rect, Series::State(tracks.layer), look, |state| {
        tracks.trace.legend.state(StateId::new(state as usize)).name.clone()
    });
}

pub(super) fn state_color(palette: &Palette, state: u32) -> Color32 {
    let tints = [
        (palette.text, 0.1),
        (palette.accent, 0.32),
        (palette.warning, 0.34),
        (palette.ghost, 0.34),
        (palette.text, 0.3),
    ];
    let (color, amount) = tints[state as usize % tints.len()];
    palette.tint(color, amount)
}

fn stretches(
    tracks: &Tracks,
    rect: Rect,
    series: Series,
    look: impl Fn(u32) -> Option<Color32>,
    name: impl Fn(u32) -> String,
) {
    let runs = tracks.buckets.runs(tracks.trace, series).into_iter();
    bars(
        tracks,
        rect,
        runs.filter_map(|(ticks, index)| Some((ticks.map(|tick| tracks.x(tick)), look(index)?, index))),
        name,
    );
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
