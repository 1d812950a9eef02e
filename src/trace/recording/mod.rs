//! Recordings (`.fade`): JSON Lines that hold a setup, an input and the trace that they gave.
//!
//! The input is what replays. The trace is kept to six decimals, for when the models are gone or have changed.

mod block;
mod changes;
mod columns;
mod header;
mod legend;
mod models;
mod read;
#[cfg(test)]
mod tests;
mod write;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(crate) use header::{Header, OwnSetup};
pub(crate) use models::{Found, ModelEntry};
pub(crate) use read::Recording;
pub(crate) use write::Writer;

/// Any line after the first. Each kind fills in a few of the fields.
#[derive(Default, Serialize, Deserialize)]
struct Line {
    /// With `input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f64>,
    /// As in a script.
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<String>,
    /// Replaces the markers so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    markers: Option<Vec<(f64, String)>>,
    /// With `trace`: its first tick, and the one after its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    ticks: Option<[usize; 2]>,
    /// A [`block::Block`], left as text until it is needed.
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Box<RawValue>>,
    /// The take's length so far, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<f64>,
    /// With `end`, on the last line: without it, a cut between two lines would go unnoticed.
    #[serde(default, skip_serializing_if = "is_false")]
    closed: bool,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// A cut inside a number, as in `1.`, is reported as a bad number rather than as the end.
fn ends_early(error: &serde_json::Error, line: &str) -> bool {
    error.is_eof() || (error.is_syntax() && error.column() >= line.len() && !line.ends_with('}'))
}

/// What is wrong with a line. The parser's own "line 1" would mislead, as it sees one line at a time.
fn damage(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause: String = text.rsplit_once(" at line ").map_or(&*text, |parts| parts.0).chars().take(120).collect();
    format!("this line is damaged near byte {}: {cause}", error.column())
}
