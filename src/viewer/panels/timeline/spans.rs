//! The keys and the state, as labelled stretches.

use eframe::egui::{Color32, Mesh, Rect, pos2};

use super::tracks::{Buckets, Tracks};
use crate::trace::{Series, StateId, Trace};
use crate::viewer::theme::{Palette, SMALL};
use crate::viewer::widgets::paint;

pub(super) fn keys(tracks: &Tracks, rect: Rect) {
    let color = tracks.palette.tint(tracks.palette.text, 0.24);
    bars(tracks, (tracks.trace, &tracks.buckets), Series::Keys, rect, |_| color);
}

pub(super) fn states(tracks: &Tracks, rect: Rect) {
    let color = |state| state_color(tracks.palette, state);
    bars(tracks, (tracks.trace, &tracks.buckets), Series::State(tracks.layer), rect, color);
}

/// The keys or the states of the log that is the baseline.
pub(super) fn logged(tracks: &Tracks, series: Series, rect: Rect) {
    let color = tracks.palette.tint(tracks.palette.ghost, 0.26);
    tracks.baseline.iter().for_each(|(log, buckets)| bars(tracks, (log, buckets), series, rect, |_| color));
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

/// A labelled bar for each stretch of one state, or of one set of held keys.
fn bars(
    tracks: &Tracks,
    (trace, buckets): (&Trace, &Buckets),
    series: Series,
    rect: Rect,
    color: impl Fn(u32) -> Color32,
) {
    let name = |index: u32| match series {
        Series::Keys => trace.legend.keys_text(index as u16),
        _ => trace.legend.state(StateId::new(index as usize)).name.clone(),
    };
    let mut mesh = Mesh::default();
    for (ticks, index) in buckets.runs(trace, series) {
        let [left, right] = ticks.map(|tick| tracks.axis.x(trace.time(tick)));
        if (series == Series::Keys && index == 0) || right < rect.left() {
            continue;
        }
        let (left, right, color) = (left.max(rect.left()), right.min(rect.right() + 1.0), color(index));
        mesh.add_colored_rect(Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.0), rect.y_range()), color);
        if right - left > 14.0 {
            let (name, room) = (name(index), right - left - 6.0);
            let label = paint::one_line(&tracks.painter, &name, SMALL, tracks.palette.text, room);
            if label.size().x <= room && (label.text() == name || room > 50.0) {
                tracks.label(pos2(left + 3.0, rect.center().y), label, color);
            }
        }
    }
    tracks.painter.add(mesh);
}
