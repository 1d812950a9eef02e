//! The tracks of numbers.

use std::ops::Range;

use super::canvas::Anchor;
use super::plot::{FAINT_INK, INK, LANE, LEFT, Plot, RIGHT, slot_colour};
use crate::formats::stretches::nodes;
use crate::plotting::round_range;
use crate::text::shortened;
use crate::trace::Series;

const PARAM: &str = "#7a5bc7";
const GROUND_SPEED: &str = "#1f8a70";
/// Keeps a curve at its limit clear of the track's edge.
const MARGIN: f64 = 6.0;
/// Narrower nodes, in pixels, are not told apart: there could be one a tick.
const NARROWEST_NODE: f64 = 3.0;

/// From a value to its height in a track.
struct Scale {
    y: Range<f64>,
    values: [f64; 2],
}

impl Scale {
    fn at(&self, value: f64) -> f64 {
        self.y.end
            - MARGIN
            - (value - self.values[0]) / (self.values[1] - self.values[0]) * (self.y.end - self.y.start - 2.0 * MARGIN)
    }
}

impl Plot<'_> {
    pub(super) fn weights(&mut self, layer: usize) {
        let slots = self.trace.legend.layers[layer].slots;
        let y = self.track("weights", 148.0 + slots as f64 * LANE);
        let highest = (0..slots).map(|slot| self.extremes(Series::Weight { layer, slot })[1]).fold(1.0, f64::max);
        let scale = self.scale(y.start + slots as f64 * LANE + 4.0..y.end, [0.0, highest], "");
        for slot in 0..slots {
            self.node_lane(layer, slot, y.start + slot as f64 * LANE);
            self.curve(Series::Weight { layer, slot }, &slot_colour(slot, 1.0), &scale);
        }
    }

    fn node_lane(&mut self, layer: usize, slot: usize, top: f64) {
        let (middle, y, [colour, tint]) =
            (top + LANE / 2.0, top + 1.0..top + LANE - 1.0, [1.0, 0.22].map(|strength| slot_colour(slot, strength)));
        self.canvas.text([LEFT - 6.0, middle], Anchor::End, &colour, &format!("port {slot}"));
        let held: Vec<_> =
            nodes(self.trace, self.ticks.clone(), layer, slot).map(|(ticks, name)| (self.xs(&ticks), name)).collect();
        for unbroken in held.chunk_by(|(a, _), (b, _)| b.start - a.end < 1.0) {
            let ((first, _), (last, _)) = (&unbroken[0], &unbroken[unbroken.len() - 1]);
            self.canvas.rect(first.start..last.end, y.clone(), &tint);
        }
        for (x, name) in held.into_iter().filter(|(x, _)| x.end - x.start >= NARROWEST_NODE) {
            for edge in [x.start, x.end].into_iter().filter(|edge| *edge < RIGHT) {
                self.canvas.rect(edge - 0.5..edge + 0.5, y.clone(), &colour);
            }
            self.canvas.label(x.start + 3.0..x.end, middle, INK, name);
        }
    }

    pub(super) fn param(&mut self, index: usize) {
        let (param, series) = (&self.trace.legend.params[index], Series::Param(index));
        let y = self.track(&shortened(&param.name, 14), 76.0);
        let scale =
            self.scale(y, param.range.map_or(round_range(self.extremes(series)), |range| range.map(f64::from)), "");
        if let Some((name, threshold)) = &param.threshold {
            let level = scale.at(*threshold);
            self.canvas
                .line([[LEFT, level], [RIGHT, level]], &format!(r#"stroke="{FAINT_INK}" stroke-dasharray="4 4""#));
            let beside = level + if level < scale.y.start + 25.0 { 9.0 } else { -8.0 };
            self.canvas.text([RIGHT - 4.0, beside], Anchor::End, FAINT_INK, &format!("{name} {threshold}"));
        }
        self.curve(series, PARAM, &scale);
    }

    pub(super) fn ground_speed(&mut self) {
        let y = self.track("ground speed", 76.0);
        let scale = self.scale(y, round_range(self.extremes(Series::GroundSpeed)), " m/s");
        self.curve(Series::GroundSpeed, GROUND_SPEED, &scale);
    }

    fn extremes(&self, series: Series) -> [f64; 2] {
        self.trace
            .extremes(series, self.ticks.clone(), self.ticks.len())
            .first()
            .map_or([f64::NAN; 2], |ends| ends.map(f64::from))
    }

    fn scale(&mut self, y: Range<f64>, values: [f64; 2], unit: &str) -> Scale {
        let scale = Scale { y, values };
        for value in values {
            self.canvas.text([LEFT - 6.0, scale.at(value)], Anchor::End, FAINT_INK, &format!("{}{unit}", value as f32));
        }
        scale
    }

    /// A group of several ticks is drawn through both its extremes, so that no spike is lost.
    fn curve(&mut self, series: Series, colour: &str, scale: &Scale) {
        let mut points: Vec<[f64; 2]> = Vec::new();
        let extremes = self.trace.extremes(series, self.ticks.clone(), self.group);
        let groups = extremes.len();
        for (tick, extremes) in
            self.ticks.clone().step_by(self.group).zip(extremes).filter(|(_, [low, _])| !low.is_nan())
        {
            let mut ends = extremes.map(|value| scale.at(value.into()));
            if points.last().is_some_and(|last| (last[1] - ends[1]).abs() < (last[1] - ends[0]).abs()) {
                ends.reverse();
            }
            points.extend(ends.map(|y| [self.x(tick), y]));
        }
        points.dedup();
        // Crowded curves would hide each other and the labels.
        let opacity = if points.len() > 3 * groups / 2 && points.len() > 1000 { 0.55 } else { 1.0 };
        self.canvas.line(points, &format!(r#"stroke="{colour}" stroke-width="1.6" opacity="{opacity}""#));
    }
}
