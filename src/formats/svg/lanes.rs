//! The tracks that are no curves: keys and states as bars, and events and markers as diamonds.

use std::ops::Range;

use super::canvas::{Anchor, width_of};
use super::plot::{FAINT_INK, INK, LANE, LEFT, PAPER, Plot, WIDTH, slot_colour};
use crate::formats::stretches::stretches;
use crate::text::shortened;
use crate::trace::{Frame, Legend};

/// Labels take turns on this many lines.
const LABEL_LINES: usize = 3;
/// Moments nearer than this many pixels share a diamond.
const NEAREST: f64 = 2.0;
/// With more markers than this, their lines would hide the curves.
const MOST_MARKER_LINES: usize = 40;
/// With more moments than this, nobody could tell which one a label belongs to.
const MOST_LABELS: usize = 100;

struct Moment<'a> {
    tick: usize,
    name: &'a str,
    fill: String,
    outline: String,
}

impl Plot<'_> {
    /// An event has its port's colour. One that the weight filter dropped is hollow.
    pub(super) fn events(&mut self) {
        let trace = self.trace;
        let moments = trace.events_in(self.ticks.clone()).map(|(tick, event)| {
            let outline = slot_colour(event.port.into(), 1.0);
            let fill = if event.fired { outline.clone() } else { PAPER.to_owned() };
            Moment { tick: *tick, name: trace.legend.event_name(event), fill, outline }
        });
        self.moments("events", moments);
    }

    pub(super) fn markers(&mut self, markers: &[(usize, &str)]) {
        if markers.is_empty() {
            return;
        }
        for &(tick, _) in markers.iter().filter(|_| markers.len() <= MOST_MARKER_LINES) {
            let (x, style) = (self.x(tick), format!(r#"stroke="{FAINT_INK}" stroke-dasharray="2 3""#));
            self.canvas.line([[x, self.tracks_top], [x, self.next_top]], &style);
        }
        self.moments(
            "markers",
            markers.iter().map(|&(tick, name)| Moment { tick, name, fill: INK.to_owned(), outline: INK.to_owned() }),
        );
    }

    fn moments<'a>(&mut self, name: &str, moments: impl ExactSizeIterator<Item = Moment<'a>>) {
        let (mut diamonds, mut labels, mut free_from) = (Vec::new(), Vec::new(), [0.0; LABEL_LINES]);
        let (mut last_x, is_labelled) = (0.0, moments.len() <= MOST_LABELS);
        for moment in moments {
            let (x, width) = (self.x(moment.tick), width_of(moment.name) + 1.0);
            let left = (x - 4.0).min(WIDTH - 4.0 - width.min(WIDTH / 2.0));
            if let Some(line) = free_from.iter().position(|free| is_labelled && *free <= left) {
                free_from[line] = left + width;
                labels.push((line, left, moment.name));
            }
            if x - last_x >= NEAREST {
                last_x = x;
                diamonds.push((x, moment));
            }
        }
        let lines = labels.iter().map(|(line, ..)| line + 1).max().unwrap_or(0);
        let middle = self.track(name, (1 + lines) as f64 * LANE).start + LANE / 2.0;
        for (x, moment) in diamonds {
            self.canvas.diamond([x, middle], &moment.fill, &moment.outline);
        }
        for (line, left, text) in labels {
            self.canvas.label(left..WIDTH, middle + (1 + line) as f64 * LANE - 2.0, FAINT_INK, text);
        }
    }
}

const KEY_BAR: &str = "#7d8796";
const STATE_BAR: &str = "#3c4554";

const MOST_LANES: usize = 40;

impl Plot<'_> {
    pub(super) fn keys(&mut self) {
        self.lanes("keys", KEY_BAR, |frame| frame.keys, |legend, set| legend.held_keys(set).collect());
    }

    pub(super) fn states(&mut self, layer: usize) {
        let name = if layer == 0 { "state" } else { &self.trace.legend.layers[layer].name };
        self.lanes(
            name,
            STATE_BAR,
            |frame| frame.layer(layer).state(),
            |legend, state| state.iter().map(|id| legend.state(*id).name.as_str()).collect(),
        );
    }

    /// `names` gives the lanes that are on while a frame has some value.
    fn lanes<T: PartialEq>(
        &mut self,
        title: &str,
        fill: &str,
        value: impl Fn(Frame) -> T,
        names: fn(&Legend, T) -> Vec<&str>,
    ) {
        let (trace, mut lanes) = (self.trace, Vec::<(&str, Vec<Range<f64>>)>::new());
        for (ticks, value) in stretches(self.ticks.clone(), |tick| value(trace.frame(tick))) {
            let x = self.xs(&ticks);
            let x = x.start..x.end.max(x.start + 1.0);
            for name in names(&trace.legend, value) {
                let lane = lanes.iter().position(|(known, _)| *known == name).unwrap_or(lanes.len());
                lanes.extend((lane == lanes.len() && lane < MOST_LANES).then(|| (name, Vec::new())));
                let Some((_, bars)) = lanes.get_mut(lane) else { continue };
                match bars.last_mut().filter(|last| last.end + 1.0 > x.start) {
                    Some(last) => last.end = x.end,
                    None => bars.push(x.clone()),
                }
            }
        }
        let mut top = self.track(title, lanes.len().max(1) as f64 * LANE).start;
        for (name, bars) in lanes {
            self.canvas.text([LEFT - 6.0, top + LANE / 2.0], Anchor::End, FAINT_INK, &shortened(name, 12));
            bars.into_iter().for_each(|x| self.canvas.rect(x, top + 3.0..top + LANE - 3.0, fill));
            top += LANE;
        }
    }
}
