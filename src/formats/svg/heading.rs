//! What was run: the character, the seconds and the settings.

use super::canvas::width_of;
use super::plot::{FAINT_INK, GAP, INK, LANE, Plot, RIGHT};
use crate::formats::Exportable;
use crate::setup::Setup;

const MARGIN: f64 = 12.0;
/// The last one is cut short if there is more.
const MOST_LINES: usize = 5;

impl Plot<'_> {
    pub(super) fn heading(&mut self, take: Exportable) {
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

/// Those that shape the fades come first.
fn settings_lines(setup: &Setup) -> Vec<String> {
    let mut settings = setup.differences(&Setup::default());
    settings.sort_by_key(|(key, _)| !["fade", "transitions", "player"].contains(&key.parts()[0]));
    let mut lines: Vec<String> = Vec::new();
    for setting in settings.into_iter().filter_map(|(key, [own, _])| Some(format!("{key} = {}", own?))) {
        let is_full = lines.len() == MOST_LINES;
        match lines.last_mut() {
            Some(line) if is_full || width_of(&format!("{line}, {setting}")) <= RIGHT - MARGIN => {
                *line += &format!(", {setting}");
            }
            _ => lines.push(setting),
        }
    }
    if lines.is_empty() { vec!["default settings".to_owned()] } else { lines }
}
