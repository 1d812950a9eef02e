//! Reading the recording of a game's run. It may be far larger than one with an input, so it is read line by line.

use std::path::Path;
use std::sync::Arc;

use super::ModelEntry;
use super::block::Block;
use super::header::{GameFacts, Header, Stamp, VERSION};
use super::legend::StoredLegend;
use super::line::{Line, cut_short, damage, damaged, ends_early, markers_of, next_ticks, parse, parse_legend};
use crate::error::{Error, Result};
use crate::files::file_name;
use crate::formats::capture::{self, Capture, Lines};
use crate::formats::old;
use crate::game::Feed;
use crate::sim::MAX_TICKS;
use crate::text::count;
use crate::trace::{Marker, Trace};

/// The first line may carry the models.
const LONGEST_LINE: u64 = 2 << 30;

/// What the user added to a game's run.
#[derive(Debug)]
pub(crate) struct GameRecording {
    pub setup: String,
    /// Whether the take was the remix. The stored frames are the game's even so.
    pub remix: bool,
    /// Where the range that was saved begins, in seconds.
    pub from: Option<f64>,
    /// In order of time.
    pub markers: Vec<Marker>,
    pub models: Vec<ModelEntry>,
}

/// Whether a recording of any version holds a game's run, going by its first line.
pub(crate) fn holds_a_game(path: &Path) -> bool {
    Lines::of_file(path).is_ok_and(|mut lines| first_line(&mut lines).is_some())
}

/// The first line and its stamp. `None` unless the file holds a game's run.
fn first_line(lines: &mut Lines) -> Option<(capture::Line, Stamp)> {
    let first = lines.next_within(LONGEST_LINE).ok()??;
    let stamp = serde_json::from_slice(&first.text).ok().filter(Stamp::holds_a_game)?;
    Some((first, stamp))
}

impl GameRecording {
    /// `None` for any other file, whose reader says what is wrong with it.
    pub fn read(path: &Path) -> Result<Option<(Self, Capture)>> {
        let mut lines = Lines::of_file(path)?;
        let Some((first, stamp)) = first_line(&mut lines) else { return Ok(None) };
        let in_first_line = |error: Error| error.at_line(first.number).in_file(path);
        let (mut recording, capture) = if stamp.version == Some(VERSION) {
            let (mut recording, feed) = Self::of_header(&first.text, &file_name(path)).map_err(in_first_line)?;
            let capture = recording.read_run(lines, feed, path)?;
            (recording, capture)
        } else {
            let old::GameHeader { setup, remix, from, markers, models } = parse(&first.text).map_err(in_first_line)?;
            (Self { setup, remix, from, markers: markers_of(markers), models }, Capture::of_lines(lines, path)?)
        };
        recording.markers.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(Some((recording, capture)))
    }

    /// Also gives a feed with all that the game said but its frames.
    fn of_header(line: &[u8], fallback_name: &str) -> Result<(Self, Arc<Feed>)> {
        let Header { setup, from, models, game, legend, .. } = parse(line)?;
        let GameFacts { remix, capture, assets } = game.ok_or_else(|| damaged("it has no `game`"))?;
        let header = capture::Header::parse(capture.to_string().as_bytes()).map_err(|error| error.at("`game`"))?;
        let mut trace = parse_legend::<StoredLegend>(&legend)?.into_trace().map_err(damaged)?;
        let legend = Arc::make_mut(&mut trace.legend);
        (legend.joints, legend.has_root_motion) = (header.about.joints.clone(), header.about.has_root_motion);
        // A game's frames are posed, and a stored overlay has no mask to pose it by.
        if legend.layers.iter().any(|layer| layer.overlay.is_some()) {
            return Err(damaged("its legend is not that of a game"));
        }
        let feed = Feed::closed(header.about.clone(), fallback_name, trace);
        header.add_assets(assets.iter().map(|line| line.get()), &feed).map_err(|error| error.at("`game.assets`"))?;
        Ok((Self { setup, remix, from, markers: Vec::new(), models }, feed))
    }

    /// As with a capture, the frames before a bad line are kept.
    fn read_run(&mut self, lines: Lines, feed: Arc<Feed>, path: &Path) -> Result<Capture> {
        let mut trace = feed.trace();
        let outcome = self.read_lines(lines, &mut trace).map_err(|error| error.in_file(path));
        if trace.len() == 0 {
            return Err(outcome.err().unwrap_or_else(|| Error::new("the recording has no whole frame").in_file(path)));
        }
        let (seconds, frames) = (trace.clock.between(0, trace.len() - 1), count(trace.len(), "frame"));
        let warnings = outcome.iter().flatten().map(|last_whole| cut_short(path, *last_whole, seconds)).collect();
        let is_cut_short = matches!(outcome, Ok(Some(_)));
        let failure = outcome.err().map(|error| error.and(format_args!("The {frames} before it were read")));
        drop(trace);
        Ok(Capture { feed, warnings, failure, is_cut_short })
    }

    /// If the file is cut short, this gives the number of its last whole line.
    fn read_lines(&mut self, mut lines: Lines, trace: &mut Trace) -> Result<Option<usize>> {
        let mut last_whole = 1;
        while let Some(capture::Line { number, text }) = lines.next_within(LONGEST_LINE)? {
            let line = match serde_json::from_slice(&text) {
                Ok(line) => line,
                Err(error) if ends_early(&error, &text) && lines.next_within(LONGEST_LINE)?.is_none() => break,
                Err(error) => return Err(damage(&error).at_line(number)),
            };
            match line {
                Line { markers: Some(markers), .. } => self.markers = markers_of(markers),
                Line { ticks: Some(ticks), trace: Some(block), .. } => {
                    append(ticks, block.get(), trace).map_err(|error| error.at_line(number))?;
                }
                Line { closed: true, .. } => {
                    let extra = lines.next_within(LONGEST_LINE)?;
                    let error = |extra: capture::Line| Error::new(Line::AFTER_THE_LAST).at_line(extra.number);
                    return extra.map_or(Ok(None), |extra| Err(error(extra)));
                }
                _ => return Err(damaged("it holds no markers, trace or end").at_line(number)),
            }
            last_whole = number;
        }
        Ok(Some(last_whole))
    }
}

fn append(ticks: [usize; 2], block: &str, trace: &mut Trace) -> Result<()> {
    let ticks = next_ticks(ticks, trace.len()).map_err(damaged)?;
    if ticks.end > MAX_TICKS {
        return Err(Error::new(format!("there are more frames than the limit of {MAX_TICKS}")));
    }
    parse::<Block>(block.as_bytes())?.append_to(trace, ticks.len()).map_err(damaged)
}
