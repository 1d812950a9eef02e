//! The plots as one picture, for a bug report. Its size is bounded by its pixels, however long the take.

mod canvas;
mod curves;
mod lanes;
mod plot;

use std::ops::Range;

use canvas::{Anchor, width_of};
use plot::{FAINT_INK, GAP, INK, LANE, Plot, RIGHT, WIDTH};

use super::Exportable;
use crate::setup::Setup;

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

const MARGIN: f64 = 12.0;
/// The last line is cut short if there is more.
const MOST_SETTINGS_LINES: usize = 5;

impl Plot<'_> {
    /// Says what was run: the character, the seconds and the settings.
    fn heading(&mut self, take: Exportable) {
        let [start, end] = [self.ticks.start, self.ticks.end].map(|tick| self.trace.time(tick));
        let title = format!(
            "{} · {start:.3} to {end:.3} s at {} Hz",
            take.origin.name(),
            (10.0 / self.trace.clock.mean_step()).round() / 10.0
        );
        let mut y = 18.0;
        self.canvas.label(MARGIN..RIGHT, y, INK, &title);
        for line in take.origin.setup().map_or(Vec::new(), settings_lines) {
            y += LANE;
            self.canvas.label(MARGIN..RIGHT, y, FAINT_INK, &line);
        }
        self.tracks_top = y + LANE / 2.0 + GAP;
        self.next_top = self.tracks_top;
    }
}

/// The settings that differ from the defaults, with those that shape the fades first.
fn settings_lines(setup: &Setup) -> Vec<String> {
    let mut settings = setup.differences(&Setup::default());
    settings.sort_by_key(|(key, _)| !["fade", "transitions", "player"].contains(&key.parts()[0]));
    let mut lines: Vec<String> = Vec::new();
    for setting in settings.into_iter().filter_map(|(key, [value, _])| Some(format!("{key} = {}", value?))) {
        let is_full = lines.len() == MOST_SETTINGS_LINES;
        match lines.last_mut() {
            Some(line) if is_full || width_of(&format!("{line}, {setting}")) <= RIGHT - MARGIN => {
                *line += &format!(", {setting}");
            }
            _ => lines.push(setting),
        }
    }
    if lines.is_empty() { vec!["default settings".to_owned()] } else { lines }
}
