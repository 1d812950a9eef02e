//! A recording's lines after the first, and what can be wrong with any line.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::trace::{Curve, Marker};

/// The most ticks in one line, and so the most that a cut loses.
pub(super) const TICKS_A_LINE: usize = 256;

/// Any line after the first. Each kind fills in a few of the fields.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Line {
    /// The seconds at which `input` comes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// An instruction, as in a script.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// Replaces the markers so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub markers: Option<Vec<(f64, String)>>,
    /// With `trace`: its first tick, and the one after its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticks: Option<[usize; 2]>,
    /// A stretch of the trace, left as text until it is needed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Box<RawValue>>,
    /// The take's length so far, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<f64>,
    /// With `end`, on the last line: without it, a cut between two lines would go unnoticed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub closed: bool,
}

impl Line {
    pub const AFTER_THE_LAST: &str = "this line comes after the recording's last one";
}

/// A cause or a curve: one of the named ones, or the numbers of the one that has numbers.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(in crate::formats) enum Named<T> {
    Name(String),
    Numbers(T),
}

impl Named<[f64; 4]> {
    pub fn to_curve(&self) -> Result<Curve, String> {
        match self {
            Self::Name(name) => find(&Curve::NAMED, name),
            Self::Numbers(points) => Ok(Curve::Bezier(*points)),
        }
    }
}

pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

pub(super) fn markers_of(stored: Vec<(f64, String)>) -> Vec<Marker> {
    stored.into_iter().map(|(time, name)| Marker { time, name }).collect()
}

/// A line's ticks, which must begin with `next`.
pub(super) fn next_ticks([first, end]: [usize; 2], next: usize) -> Result<Range<usize>, String> {
    if first != next || !(first + 1..=first + TICKS_A_LINE).contains(&end) {
        return Err(format!("it has ticks {first} to {end}, where tick {next} is next"));
    }
    Ok(first..end)
}

pub(super) fn name_of<T: PartialEq>(known: &[(&str, T)], value: T) -> String {
    known.iter().filter(|(_, other)| *other == value).map(|(name, _)| *name).collect()
}

pub(in crate::formats) fn find<T: Copy>(known: &[(&str, T)], name: &str) -> Result<T, String> {
    let found = known.iter().find(|(other, _)| *other == name).map(|(_, value)| *value);
    found.ok_or_else(|| format!("`{name}` is not known"))
}

/// A stored index into a list of `count` things.
pub(in crate::formats) fn index(
    stored: impl TryInto<usize> + Display + Copy,
    count: usize,
    noun: &str,
) -> Result<usize, String> {
    stored.try_into().ok().filter(|index| *index < count).ok_or_else(|| format!("{stored} is not a known {noun}"))
}

pub(in crate::formats) fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|error| damage(&error))
}

pub(in crate::formats) fn parse_legend<T: DeserializeOwned>(legend: &RawValue) -> Result<T> {
    serde_json::from_str(legend.get()).map_err(|error| damaged(format_args!("in `legend`, {}", cause_of(&error))))
}

/// A cut inside a number, as in `1.`, is reported as a bad number rather than as the end.
pub(super) fn ends_early(error: &serde_json::Error, line: &[u8]) -> bool {
    error.is_eof() || (error.is_syntax() && error.column() >= line.len() && !line.ends_with(b"}"))
}

/// The warning for a file that ends before its closing line.
pub(super) fn cut_short(path: &Path, last_whole_line: usize, seconds: f64) -> String {
    let path = path.display();
    format!("{path}: the recording is cut short after line {last_whole_line}; its first {seconds:.3} s were read")
}

pub(in crate::formats) fn damaged(cause: impl Display) -> Error {
    Error::new(format!("this line is damaged: {cause}"))
}

/// What the parser found wrong with a line.
pub(super) fn damage(error: &serde_json::Error) -> Error {
    Error::new(format!("this line is damaged near byte {}: {}", error.column(), cause_of(error)))
}

/// The parser's "line 1" is left off. It would mislead, as the parser sees one line at a time.
fn cause_of(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).chars().take(120).collect()
}
