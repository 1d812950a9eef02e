//! A CSV trace from the user's own game, laid over the take.

use std::ops::Range;
use std::path::Path;
use std::path::PathBuf;

use crate::files::file_name;
use crate::formats::log::Log;
use crate::formats::table::{Column, Table, Values};
use crate::trace::Pyramid;

/// How many columns with no track of ours are shown at first.
const FIRST_SHOWN: usize = 2;
const MOST_WORDS: usize = 4;

/// A numeric column, with the extremes of ever wider stretches so that no zoom loses a spike.
pub(crate) struct Channel {
    pub name: String,
    pub shown: bool,
    column: usize,
    pyramid: Pyramid,
}

pub(crate) struct Overlay {
    pub name: String,
    pub path: PathBuf,
    pub table: Table,
    pub has_clips: bool,
    /// Added to its times, in seconds.
    pub offset: f64,
    pub channels: Vec<Channel>,
}

impl Channel {
    fn new(name: &str, column: usize, numbers: &[f64]) -> Self {
        let mut channel = Self { name: name.to_owned(), shown: false, column, pyramid: Pyramid::default() };
        channel.pyramid.grow(&numbers.iter().map(|number| *number as f32).collect::<Vec<_>>());
        channel.shown = channel.shares_a_track();
        channel
    }

    /// Whether the take has a track of the same thing.
    pub fn shares_a_track(&self) -> bool {
        ["port0_weight", "port1_weight", "walk_to_run", "ground_speed"].contains(&self.name.as_str())
    }
}

impl Overlay {
    pub fn new(path: &Path, table: Table) -> Self {
        let columns = table.columns.iter().enumerate().filter_map(|(index, column)| match &column.values {
            Values::Numbers(numbers) => Some(Channel::new(&column.name, index, numbers)),
            Values::Text(_) => None,
        });
        let mut channels: Vec<Channel> = columns.collect();
        if !channels.iter().any(|channel| channel.shown) {
            let telling = channels.iter_mut().filter(|channel| !["tick", "frame"].contains(&channel.name.as_str()));
            telling.take(FIRST_SHOWN).for_each(|channel| channel.shown = true);
        }
        Self {
            name: file_name(path),
            path: path.to_owned(),
            has_clips: Log::of(&table).has_clips(),
            table,
            offset: 0.0,
            channels,
        }
    }

    /// A row's time on the take's axis.
    pub fn time(&self, row: usize) -> f64 {
        self.table.times[row] + self.offset
    }

    pub fn span(&self) -> [f64; 2] {
        [self.time(0), self.time(self.table.times.len() - 1)]
    }

    /// The first row at or after a time on the take's axis.
    pub fn row_from(&self, time: f64) -> usize {
        self.table.times.partition_point(|own| own + self.offset < time)
    }

    /// The row that holds at a time, if the trace covers it.
    pub fn row_at(&self, time: f64) -> Option<usize> {
        // Logs round their times, so a row just after a tick is that tick's.
        self.row_from(time + 1e-4).checked_sub(1).filter(|_| time <= self.span()[1] + 1e-4)
    }

    /// The columns of text that get a track. Events last a row, and so make no bars.
    pub fn shown_words(&self) -> impl Iterator<Item = usize> {
        let is_telling = |column: &Column| matches!(&column.values, Values::Text(words) if column.name != "events" && !words.is_blank());
        self.table
            .columns
            .iter()
            .enumerate()
            .filter(move |(_, column)| is_telling(column))
            .map(|(index, _)| index)
            .take(MOST_WORDS)
    }

    pub fn word(&self, column: usize, row: usize) -> &str {
        if let Values::Text(words) = &self.table.columns[column].values { &words[row] } else { "" }
    }

    pub fn numbers(&self, channel: &Channel) -> &[f64] {
        match &self.table.columns[channel.column].values {
            Values::Numbers(numbers) => numbers,
            Values::Text(_) => &[],
        }
    }

    /// The lowest and the highest number in some rows.
    pub fn extremes(&self, channel: &Channel, rows: Range<usize>) -> Option<[f32; 2]> {
        let extremes = channel.pyramid.over(rows, |row| self.numbers(channel)[row] as f32);
        (!extremes[0].is_nan()).then_some(extremes)
    }
}
