//! Saving a take, or a range of it, in any format: at once or as it goes.

mod chrome;
#[cfg(test)]
pub(crate) mod owned;
mod recorder;
mod stretches;
mod svg;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::recording::{Header, ModelEntry, Writer};
use super::{Legend, Marker, Trace, csv};
use crate::error::{Error, Result};
use crate::files::{extension, write_whole};
use crate::sim::{Action, Input, Plan};
pub(crate) use recorder::Recorder;

/// All that there is to save.
#[derive(Clone, Copy)]
pub(crate) struct Take<'a> {
    pub plan: &'a Arc<Plan>,
    pub input: &'a Input,
    pub trace: &'a Trace,
    pub markers: &'a [Marker],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Recording,
    ChromeTrace,
    Svg,
    Keys,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Csv, Self::Recording, Self::ChromeTrace, Self::Svg, Self::Keys];

    pub fn of(path: &Path) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.extension() == extension(path)).ok_or_else(|| {
            let known = Self::ALL.map(|format| format!(".{} ({})", format.extension(), format.label())).join(", ");
            Error::new(format!("the extension chooses the format, and must be one of {known}")).in_file(path)
        })
    }

    /// Without the dot.
    pub fn extension(self) -> &'static str {
        ["csv", "fade", "json", "svg", "keys"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["CSV trace", "Recording", "Perfetto trace", "SVG plots", "Input script"][self as usize]
    }
}

/// Writes some ticks in the format that the extension names, whole or not at all. `embed` puts the models inside a
/// recording. A recording or a script keeps the input from tick 0, or it would not replay.
pub(crate) fn save(take: Take, ticks: Range<usize>, path: &Path, embed: bool) -> Result<()> {
    let end = ticks.end.min(take.trace.len());
    let ticks = ticks.start.min(end)..end;
    match Format::of(path)? {
        Format::Csv => write_whole(path, |out| csv::write(take.trace, ticks, out)),
        Format::Recording => {
            let header = take.header(ticks.start, path, embed)?;
            write_whole(path, |out| take.write_recording(&header, end, out))
        }
        Format::ChromeTrace => write_whole(path, |out| chrome::write(take, ticks, out)),
        Format::Svg => write_whole(path, |out| out.write_all(svg::draw(take, ticks).as_bytes())),
        Format::Keys => write_whole(path, |out| out.write_all(take.script(end).as_bytes())),
    }
}

impl Take<'_> {
    /// False for the stored trace of a recording whose models are missing.
    fn is_of_its_plan(&self) -> bool {
        self.trace.legend == Legend::of(self.plan)
    }

    fn title(&self) -> String {
        if self.is_of_its_plan() { self.plan.character.name() } else { "Stored run".to_owned() }
    }

    fn header(&self, first_tick: usize, path: &Path, embed: bool) -> Result<Header> {
        if !self.is_of_its_plan() {
            return Err(
                Error::new("a recording needs the models that made the run, and they are not open").in_file(path)
            );
        }
        Header::new(self.plan, self.trace, ModelEntry::list(&self.plan.character, path, embed), first_tick)
    }

    fn write_recording(&self, header: &Header, end: usize, out: &mut dyn Write) -> io::Result<()> {
        let input = self.input_before(end);
        let is_kept = |marker: &&Marker| end == self.trace.len() || self.tick_of(marker) < end;
        let mut writer = Writer::begin(header, out)?;
        writer.markers(&self.markers.iter().filter(is_kept).cloned().collect::<Vec<_>>(), out)?;
        writer.run(&input, self.trace, end, out)?;
        writer.entries(&input.entries, out)?;
        writer.close(input.end, out)
    }

    fn script(&self, end: usize) -> String {
        let mut input = self.input_before(end);
        if self.is_of_its_plan() {
            // The run skipped a preview of a clip that an edit has since removed; a script would be refused for it.
            input.entries.retain(|entry| match &entry.action {
                Action::Play(request) => self.plan.find_clip(&request.clip).is_ok(),
                _ => true,
            });
        }
        input.to_script()
    }

    /// A whole input keeps its exact end, which matters at another rate.
    fn input_before(&self, end: usize) -> Input {
        let (mut input, rate) = (self.input.clone(), self.trace.legend.rate);
        if input.ticks(rate) != end || input.entries.last().is_some_and(|last| last.time > input.end) {
            input.cut(end, rate);
        }
        input
    }

    fn tick_of(&self, marker: &Marker) -> usize {
        self.trace.tick_at(marker.time)
    }

    /// In order, with their ticks.
    fn markers_in(&self, ticks: &Range<usize>) -> Vec<(usize, &str)> {
        let placed = self.markers.iter().map(|marker| (self.tick_of(marker), marker.name.as_str()));
        let mut markers: Vec<_> = placed.filter(|marker| ticks.contains(&marker.0)).collect();
        markers.sort_by_key(|marker| marker.0);
        markers
    }
}
