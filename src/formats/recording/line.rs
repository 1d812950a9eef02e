//! A recording's lines after the first, and what can be wrong with any line.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Any line after the first. Each kind fills in a few of the fields.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Line {
    /// With `input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// As in a script.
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

pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

/// A cut inside a number, as in `1.`, is reported as a bad number rather than as the end.
pub(super) fn ends_early(error: &serde_json::Error, line: &str) -> bool {
    error.is_eof() || (error.is_syntax() && error.column() >= line.len() && !line.ends_with('}'))
}

/// What is wrong with a line. The parser's own "line 1" would mislead, as it sees one line at a time.
pub(super) fn damage(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause: String = text.rsplit_once(" at line ").map_or(&*text, |parts| parts.0).chars().take(120).collect();
    format!("this line is damaged near byte {}: {cause}", error.column())
}
