//! Text as people save and type it.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

/// Reads a whole file, refusing folders, devices and anything over `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let failed = |error| Error::io("read it", path, &error);
    let too_large = || Error::new(format!("it is over the limit of {} MiB", limit >> 20)).in_file(path);
    let metadata = std::fs::metadata(path).map_err(failed)?;
    if metadata.is_dir() {
        return Err(Error::new("this is a folder, not a file").in_file(path));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(failed)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Reads a text file in any of the forms that [`decode`] knows.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode(&read_bytes(path, limit)?).map_err(|error| error.in_file(path))
}

/// Decodes UTF-8 or UTF-16, with or without a BOM, else Windows-1252. Every line then ends in `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ if std::str::from_utf8(bytes).is_ok() => (UTF_8, 0),
        _ => (WINDOWS_1252, 0),
    });
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[bom..]);
    if damaged || text.contains('\0') {
        let before = text.split(['\0', '\u{fffd}']).next().unwrap_or_default();
        return Err(Error::new("this is not text, or its encoding is damaged; save it as UTF-8")
            .at_line(before.matches('\n').count() + 1));
    }
    // DOS tools end a file with Ctrl+Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    })
}

/// "; did you mean `x`?" for the candidate nearest to `wrong`, or nothing when there is no candidate.
pub(crate) fn suggestion<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let wrong = wrong.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::normalized_damerau_levenshtein(&wrong, &candidate) + strsim::jaro_winkler(&wrong, &candidate)
    };
    let nearest = candidates.into_iter().map(|name| (likeness(name), name)).min_by(|a, b| b.0.total_cmp(&a.0));
    nearest.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// Rounds to the precision that files and reports give.
pub(crate) fn six_decimals(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// Whether a spreadsheet would run this cell, or would once a leading `'` is taken off.
pub(crate) fn looks_like_formula(cell: &str) -> bool {
    cell.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// "1 clip", "2 clips".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
