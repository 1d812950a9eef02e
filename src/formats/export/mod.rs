//! Saving a take, or a range of it, in any format: at once or as it goes.
//!
//! An hour at 60 Hz, with other keys each second, is 35 MB as CSV, 23 for Perfetto, 3 as a recording and 0.3 as SVG.

#[cfg(test)]
pub(crate) mod owned;
mod recorder;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;

pub(crate) use recorder::Recorder;

use super::{Exportable, capture, chrome, csv, svg};
use crate::error::{Error, Result};
use crate::files::{extension, write_whole};

const SCRIPT_MARK: &str = "# Exported by fadescope. The next export replaces it, unless you delete this line.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Recording,
    ChromeTrace,
    Svg,
    Keys,
    Capture,
    Glb,
}

impl Format {
    pub const ALL: [Self; 7] =
        [Self::Csv, Self::Recording, Self::ChromeTrace, Self::Svg, Self::Keys, Self::Capture, Self::Glb];

    pub fn of(path: &Path) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.extension() == extension(path)).ok_or_else(|| {
            let known = Self::ALL.map(|format| format!(".{} ({})", format.extension(), format.label())).join(", ");
            Error::new(format!("the extension chooses the format, and must be one of {known}")).in_file(path)
        })
    }

    /// Without the dot.
    pub fn extension(self) -> &'static str {
        ["csv", "fade", "json", "svg", "keys", "capture", "glb"][self as usize]
    }

    /// What stands near the start of a file in this format if it is our export, for the formats that hold no run.
    pub fn mark(self) -> Option<&'static str> {
        match self {
            Self::ChromeTrace => Some(r#""generator":"fadescope""#),
            Self::Svg => Some(r#"data-generator="fadescope""#),
            Self::Keys => Some(SCRIPT_MARK),
            _ => None,
        }
    }

    pub fn label(self) -> &'static str {
        [
            "CSV trace",
            "Recording",
            "Perfetto events",
            "SVG plots",
            "Input script",
            "Recording as JSON lines",
            "Baked take",
        ][self as usize]
    }
}

/// Writes some ticks in the format that the extension names, whole or not at all. `embed` puts the models inside a
/// recording. A recording or a script keeps the input from tick 0, or it would not replay.
pub(crate) fn save(take: Exportable, ticks: Range<usize>, path: &Path, embed: bool) -> Result<()> {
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
        Format::Capture => write_whole(path, |out| capture::write(take, ticks, out)),
        Format::Glb => {
            let file = super::gltf::bake(take, ticks).map_err(|error| error.in_file(path))?;
            write_whole(path, |out| out.write_all(&file))
        }
        Format::Keys => write_whole(path, |out| write!(out, "{SCRIPT_MARK}\n{}", take.script(end))),
    }
}
