//! The keys and the state, as labelled stretches.

use eframe::egui::{Color32, Mesh, Rect, pos2};

use super::tracks::{Buckets, Tracks};
use crate::trace::{Series, StateId, Trace};
use crate::viewer::theme::{Palette, SMALL};
use crate::viewer::widgets::paint;

const TAP_LABEL_WIDTH: f32 = 90.0;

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
    // `free_from` is where the last tap's label ends, which may be within a later bar.
    let (mut mesh, mut free_from, mut before) = (Mesh::default(), f32::MIN, None);
    for (ticks, index) in buckets.runs(trace, series) {
        let ([left, right], before) = (ticks.map(|tick| tracks.axis.x(trace.time(tick))), before.replace(index));
        if (series == Series::Keys && index == 0) || right < rect.left() {
            continue;
        }
        let (left, right, color) = (left.max(rect.left()), right.min(rect.right() + 1.0), color(index));
        let bar = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.0), rect.y_range());
        let (start, text) = (left.max(free_from), tracks.palette.text);
        let fitted = (right - start > 14.0).then(|| {
            let (name, room) = (name(index), right - start - 6.0);
            let label = paint::one_line(&tracks.painter, &name, SMALL, text, room);
            (label.size().x <= room && (label.text() == name || room > 50.0)).then_some(label)
        });
        match (fitted.flatten(), before) {
            (Some(label), _) => _ = tracks.label(pos2(start + 3.0, rect.center().y), label, color),
            // A tap is too short to hold its name, which stands beside a bright bar instead.
            (None, Some(before))
                if series == Series::Keys
                    && left >= free_from
                    && let Some(keys) = pressed(trace, [before, index]) =>
            {
                mesh.add_colored_rect(bar.with_max_x(left + 1.5), text);
                mesh.add_colored_rect(bar.with_min_x(left + 1.5).with_max_x(bar.right().max(left + 1.5)), color);
                let label = paint::one_line(&tracks.painter, &keys, SMALL, text, TAP_LABEL_WIDTH);
                free_from = tracks.label(pos2(left + 4.0, rect.center().y), label, tracks.palette.well) + 3.0;
                continue;
            }
            _ => {}
        }
        mesh.add_colored_rect(bar, color);
    }
    tracks.painter.add(mesh);
}

/// The names of the keys that went down between two sets of held keys, if any did.
fn pressed(trace: &Trace, sets: [u32; 2]) -> Option<String> {
    let [before, now] = sets.map(|set| trace.legend.held_keys(set as u16).collect::<Vec<_>>());
    let new: Vec<&str> = now.into_iter().filter(|key| !before.contains(key)).collect();
    (!new.is_empty()).then(|| new.join(" "))
}
