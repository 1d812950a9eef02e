//! The tracks of keys and states: a lane for each, with a bar wherever it was on, for one tick too.

use std::ops::Range;

use super::canvas::Anchor;
use super::plot::{FAINT_INK, LANE, LEFT, Plot};
use crate::formats::stretches::stretches;
use crate::text::shortened;
use crate::trace::{Frame, Legend};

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
                let lane = lanes.iter().position(|lane| lane.0 == name).unwrap_or(lanes.len());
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
