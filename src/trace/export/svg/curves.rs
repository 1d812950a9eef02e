//! The tracks of numbers.

use std::ops::Range;

use super::canvas::Anchor;
use super::{FAINT_INK, INK, LANE, LEFT, PORTS, Plot, RIGHT, round_up};
use crate::trace::Series;
use crate::trace::export::stretches::nodes;

const PORT_TINTS: [&str; 2] = ["#c9e0f6", "#fbe0c2"];
const WALK_TO_RUN: &str = "#7a5bc7";
const GROUND_SPEED: &str = "#1f8a70";
/// Keeps a curve at its limit clear of the track's edge.
const MARGIN: f64 = 6.0;
/// Narrower nodes, in pixels, are not told apart: there could be one a tick.
const NARROWEST_NODE: f64 = 3.0;

/// From a value to its height in a track.
struct Scale {
    y: Range<f64>,
    max: f64,
}

impl Scale {
    fn at(&self, value: f64) -> f64 {
        self.y.end - MARGIN - value / self.max * (self.y.end - self.y.start - 2.0 * MARGIN)
    }
}

impl Plot<'_> {
    pub(super) fn weights(&mut self) {
        let y = self.track("weights", 180.0);
        let scale = self.scale(y.start + 2.0 * LANE + 4.0..y.end, 1.0, "");
        for port in 0..2 {
            self.node_lane(port, y.start + port as f64 * LANE);
        }
        self.curve(Series::Port0Weight, PORTS[0], |weight| scale.at(weight));
        self.curve(Series::Port0Weight, PORTS[1], |weight| scale.at(1.0 - weight));
    }

    fn node_lane(&mut self, port: usize, top: f64) {
        let (trace, middle) = (self.trace, top + LANE / 2.0);
        self.canvas.text([LEFT - 6.0, middle], Anchor::End, PORTS[port], &format!("port {port}"));
        let (y, mut nodes) = (top + 1.0..top + LANE - 1.0, nodes(trace, self.ticks.clone(), port).peekable());
        // A port is never empty again once it has had a node.
        if let Some((first, _)) = nodes.peek() {
            self.canvas.rect(self.x(first.start)..RIGHT, y.clone(), PORT_TINTS[port]);
        }
        for (ticks, source) in nodes {
            let x = self.xs(&ticks);
            if x.end - x.start >= NARROWEST_NODE {
                for edge in [x.start, x.end].into_iter().filter(|edge| *edge < RIGHT) {
                    self.canvas.rect(edge - 0.5..edge + 0.5, y.clone(), PORTS[port]);
                }
                self.canvas.label(x.start + 3.0..x.end, middle, INK, trace.legend.node_name(source));
            }
        }
    }

    pub(super) fn walk_to_run(&mut self) {
        let y = self.track("walk_to_run", 76.0);
        let (scale, threshold) = (self.scale(y, 1.0, ""), self.trace.legend.stop_threshold);
        let level = scale.at(threshold);
        self.canvas.line([[LEFT, level], [RIGHT, level]], &format!(r#"stroke="{FAINT_INK}" stroke-dasharray="4 4""#));
        let beside = level + if threshold > 0.7 { 9.0 } else { -8.0 };
        self.canvas.text([RIGHT - 4.0, beside], Anchor::End, FAINT_INK, &format!("stop threshold {threshold}"));
        self.curve(Series::WalkToRun, WALK_TO_RUN, |value| scale.at(value));
    }

    pub(super) fn ground_speed(&mut self) {
        let fastest = self.slots.iter().map(|slot| slot.1.high[Series::GroundSpeed as usize]).fold(1.0, f32::max);
        let y = self.track("ground speed", 76.0);
        let scale = self.scale(y, round_up(fastest.into()), " m/s");
        self.curve(Series::GroundSpeed, GROUND_SPEED, |speed| scale.at(speed));
    }

    fn scale(&mut self, y: Range<f64>, max: f64, unit: &str) -> Scale {
        let scale = Scale { y, max };
        for value in [0.0, max] {
            self.canvas.text([LEFT - 6.0, scale.at(value)], Anchor::End, FAINT_INK, &format!("{value}{unit}"));
        }
        scale
    }

    /// A slot of several ticks is drawn through both its extremes, so that no spike is lost.
    fn curve(&mut self, series: Series, colour: &str, y_of: impl Fn(f64) -> f64) {
        let mut points: Vec<[f64; 2]> = Vec::new();
        for (ticks, peak) in &self.slots {
            let mut ends = [peak.low, peak.high].map(|values| y_of(values[series as usize].into()));
            if points.last().is_some_and(|last| (last[1] - ends[1]).abs() < (last[1] - ends[0]).abs()) {
                ends.reverse();
            }
            points.extend(ends.map(|y| [self.x(ticks.start), y]));
        }
        points.dedup();
        // Crowded curves would hide each other and the labels.
        let opacity = if points.len() > 3 * self.slots.len() / 2 && points.len() > 1000 { 0.55 } else { 1.0 };
        self.canvas.line(points, &format!(r#"stroke="{colour}" stroke-width="1.6" opacity="{opacity}""#));
    }
}
