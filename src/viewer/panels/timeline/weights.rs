//! The headline track: every port's weight, each stretch labelled with its node.

use eframe::egui::{Rect, Ui};

use super::baseline::{layer_like, weight_like};
use super::curves::{extremes, family};
use super::lane::{Curve, Drawn, Lane};
use super::samples::Samples;
use super::tracks::Tracks;
use crate::trace::{Legend, Series};
use crate::viewer::theme::BODY;
use crate::viewer::widgets::paint;

const LABEL_HEIGHT: f32 = 19.0;
/// A stretch narrower than this has no room for a name.
const NARROWEST: f32 = 26.0;

const MOST_INERTIA_TICKS: usize = 4000;
/// Further ports, which a game uses only while it plays that many clips at once, are not plotted.
const MOST_PORTS: usize = 16;

pub(super) fn show(ui: &mut Ui, tracks: &Tracks, rect: Rect) -> Lane {
    let (layer, legend) = (tracks.layer, &tracks.trace.legend);
    let ports_of = |legend: &Legend, layer: usize| legend.layers.get(layer).map_or(0, |entry| entry.slots);
    let ports = ports_of(legend, layer);
    let baseline_ports = tracks
        .baseline
        .as_ref()
        .and_then(|(baseline, _)| Some(ports_of(&baseline.legend, layer_like(legend, layer, &baseline.legend)?)));
    let port = |slot: usize| {
        let of_the_take = (slot < ports).then_some(Series::Weight { layer, slot });
        family(tracks, of_the_take, |baseline| weight_like(legend, layer, slot, baseline), tracks.palette.port(slot))
    };
    let mut curves: Vec<Curve> = (0..ports.max(baseline_ports.unwrap_or(0)).min(MOST_PORTS)).flat_map(port).collect();
    curves.extend(inertia(tracks).filter(|_| layer == 0));
    let [low, high] = extremes(&curves);
    let lane = Lane::new(rect, [low.min(0.0), high.max(1.0)], LABEL_HEIGHT - 4.0, &[1.0, 0.0, 0.5]);
    lane.plot(ui, tracks, "weights", curves);
    labels(tracks, rect.with_max_y(rect.top() + LABEL_HEIGHT - 1.0));
    lane
}

/// What is left of each inertial blend's difference. It is too brief to see among more ticks than those.
fn inertia<'a>(tracks: &'a Tracks) -> impl Iterator<Item = Curve> + 'a {
    let (trace, ticks) = (tracks.trace, tracks.buckets.ticks.clone());
    let is_seen = trace.legend.longest_inertia > 0.0 && ticks.len() <= MOST_INERTIA_TICKS;
    let first = trace.clock.before(ticks.start, trace.legend.longest_inertia);
    let blends = trace.changes_in(if is_seen { first..ticks.end } else { 0..0 }).filter(|index| {
        let (_, change) = &trace.changes[*index];
        change.switch.is_some_and(|switch| switch.fade.is_inertial())
    });
    blends.map(move |index| {
        let (since, _) = trace.changes[index];
        let running = (since..trace.len())
            .take_while(|tick| trace.inertia_at(*tick).is_some_and(|(running, _)| running == index));
        let points = running.map(|tick| [trace.time(tick), trace.inertia_left(tick)]);
        let points = [[trace.time(since) - trace.clock.step(since), 1.0]].into_iter().chain(points);
        Curve { samples: Samples::line(points.collect()), color: tracks.palette.weak, drawn: Drawn::Take }
    })
}

fn labels(tracks: &Tracks, strip: Rect) {
    let (trace, ticks) = (tracks.trace, tracks.buckets.ticks.clone());
    let changes = trace.changes_in(ticks.start + 1..ticks.end.max(ticks.start + 1));
    if changes.len() as f32 > strip.width() / 4.0 || trace.len() <= 1 {
        return;
    }
    let switches = trace
        .changes
        .range(changes)
        .filter(|(_, change)| change.switch.is_some() && usize::from(change.layer) == tracks.layer)
        .map(|(tick, _)| *tick);
    let starts: Vec<usize> = [ticks.start].into_iter().chain(switches).collect();
    for (index, &tick) in starts.iter().enumerate() {
        let right = starts.get(index + 1).map_or(strip.right(), |next| tracks.x(*next).min(strip.right()));
        let room = strip.with_min_x(tracks.x(tick).max(strip.left()) + 3.0).with_max_x(right - 2.0);
        let layer = trace.frame(tick).layer(tracks.layer);
        if room.width() < NARROWEST {
            continue;
        }
        let (current, held) = (layer.current(), layer.outgoing());
        let label = |room: Rect, name: &str, color| {
            tracks.label(
                room.left_center(),
                paint::one_line(&tracks.painter, name, BODY, color, room.width()),
                tracks.palette.well,
            )
        };
        let used = label(room, current.name(), tracks.palette.port(current.index));
        // A held pose never was the current node, so it has had no label of its own.
        let rest = room.with_min_x(used + 6.0);
        let name = format!("from {}", held.name());
        if held.is_held()
            && tracks.painter.layout_no_wrap(name.clone(), BODY, tracks.palette.text).size().x <= rest.width()
        {
            label(rest, &name, tracks.palette.port(held.index));
        }
    }
}
