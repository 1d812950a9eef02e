//! The headline track: both ports' weights, each stretch labelled with its node.

use eframe::egui::{Rect, Stroke, Ui};

use super::Tracks;
use super::curves::{Lane, family};

use crate::trace::Series;
use crate::viewer::theme::BODY;
use crate::viewer::widgets::paint;

const LABEL_HEIGHT: f32 = 19.0;
/// A stretch narrower than this has no room for a name.
const NARROWEST: f32 = 26.0;

pub(super) fn show(ui: &mut Ui, tracks: &Tracks, rect: Rect) -> Lane {
    let (lane, ports) = (Lane::new(rect, [0.0, 1.0], LABEL_HEIGHT), tracks.palette.ports);
    let half = Stroke::new(1.0, tracks.palette.faint.gamma_multiply(0.6));
    tracks.painter.hline(rect.x_range(), lane.y(0.5), half);
    let mut curves = family(tracks, "port0_weight", Series::Port0Weight, |weight| weight, ports[0]);
    curves.extend(family(tracks, "port1_weight", Series::Port0Weight, |weight| 1.0 - weight, ports[1]));
    lane.plot(ui, tracks, "weights", curves);
    labels(tracks, rect.with_max_y(rect.top() + LABEL_HEIGHT - 1.0));
    lane
}

fn labels(tracks: &Tracks, strip: Rect) {
    let (trace, ticks) = (tracks.trace, tracks.buckets.ticks.clone());
    let changes = trace.changes_in(ticks.start + 1..ticks.end.max(ticks.start + 1));
    if changes.len() as f32 > strip.width() / 4.0 || trace.len() <= 1 {
        return;
    }
    let switches = trace.changes.range(changes).filter(|(_, change)| change.switch.is_some()).map(|(tick, _)| *tick);
    let starts: Vec<usize> = [ticks.start].into_iter().chain(switches).collect();
    for (index, &tick) in starts.iter().enumerate() {
        let right = starts.get(index + 1).map_or(strip.right(), |next| tracks.x(*next).min(strip.right()));
        let room = strip.with_min_x(tracks.x(tick).max(strip.left()) + 3.0).with_max_x(right - 2.0);
        let row = trace.row(tick);
        if room.width() < NARROWEST {
            continue;
        }
        let [current, previous] =
            [row.current_port, 1 - row.current_port].map(|port| tracks.palette.ports[usize::from(port)]);
        let name = trace.legend.node_name(row.current().source);
        let label = |room: Rect, name: &str, color| {
            tracks.label(
                room.left_center(),
                paint::one_line(&tracks.painter, name, BODY, color, room.width()),
                tracks.palette.well,
            )
        };
        let used = label(room, name, current);
        // A held pose never was the current node, so it has had no label of its own.
        let (held, rest) = (row.previous().source, room.with_min_x(used + 6.0));
        if held.is_held() && rest.width() > 2.0 * NARROWEST {
            let name = format!("from {}", trace.legend.node_name(held));
            label(rest, &name, previous);
        }
    }
}
