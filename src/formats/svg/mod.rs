//! The plots as one picture, for a bug report. Its size is bounded by its pixels, however long the take.

mod bars;
mod canvas;
mod curves;
mod heading;
mod moments;
mod plot;

use std::ops::Range;

use canvas::Anchor;

use super::Exportable;
use super::svg::plot::{FAINT_INK, Plot, WIDTH};

/// Further layers and params are left out.
const MOST_OF_A_KIND: usize = 8;

pub(super) fn draw(take: Exportable, ticks: Range<usize>) -> String {
    let mut plot = Plot::new(take.trace, ticks.clone());
    plot.heading(take);
    plot.keys();
    for layer in 0..take.trace.legend.layers.len().min(MOST_OF_A_KIND) {
        plot.states(layer);
        plot.weights(layer);
    }
    (0..take.trace.legend.params.len().min(MOST_OF_A_KIND)).for_each(|param| plot.param(param));
    plot.ground_speed();
    plot.events();
    plot.markers(&take.markers_in(&ticks));
    for (x, text) in &plot.marks {
        plot.canvas.text([*x, plot.next_top + 2.0], Anchor::Middle, FAINT_INK, text);
    }
    plot.canvas.finish([WIDTH, plot.next_top + 22.0], &take.origin.name())
}
