//! Text as people save and type it.

use std::io::Read;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

pub(crate) const NOT_UTF8: &str = "this is not text in UTF-8; save it as UTF-8";

/// Opens a file to read. Of a folder, Windows would only say that access is denied.
pub(crate) fn open_file(path: &Path) -> Result<std::fs::File> {
    if path.is_dir() {
        return Err(Error::new("this is a folder, not a file").in_file(path));
    }
    std::fs::File::open(path).map_err(|error| Error::io("read it", path, &error))
}

/// Reads a whole file, refusing folders, devices and anything over `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let failed = |error| Error::io("read it", path, &error);
    let too_large = || Error::new(format!("it is over the limit of {} MiB", limit >> 20)).in_file(path);
    let file = open_file(path)?;
    let metadata = file.metadata().map_err(failed)?;
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize).map_err(|error| failed(error.into()))?;
    file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Reads a text file as [`decode`] does.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode(&read_bytes(path, limit)?).map_err(|error| error.in_file(path))
}

/// Decodes UTF-8, or what a BOM says. Every line then ends in `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged || text.contains('\0') {
        let before = text.split(['\0', '\u{fffd}']).next().unwrap_or_default();
        return Err(Error::new(NOT_UTF8).at_line(before.matches('\n').count() + 1));
    }
    // DOS tools end a file with Ctrl+Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    if !text.contains('\r') {
        return Ok(text.to_owned());
    }
    let mut lines = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let line = line.strip_suffix('\n').map_or([line, ""], |line| [line.trim_end_matches('\r'), "\n"]);
        lines.extend([&line[0].replace('\r', "\n"), line[1]]);
    }
    Ok(lines)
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

/// A name without its letter case, and with accents composed: macOS writes `é` as two characters.
pub(crate) fn folded(name: &str) -> String {
    name.to_lowercase().nfkc().collect()
}

/// A name's words in lower case: `RunStop_02` is `run`, `stop`, `02`, and `FKHand.L` is `fk`, `hand`, `l`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.nfkc().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let before = letters[index.saturating_sub(1)];
        let starts_word = letter.is_uppercase()
            && (before.is_lowercase() || letters.get(index + 1).is_some_and(|next| next.is_lowercase()));
        if starts_word || letter.is_numeric() != before.is_numeric() || letter.is_ascii() != before.is_ascii() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

/// Cuts a name down to `most` letters from its middle, since its end tells `Attack_Chop` from `Attack_Stab`.
/// In "From → To", each name gives up its share. An exporter's `Armature|` goes first.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    const ARROW: &str = " → ";
    if text.chars().count() <= most {
        return text.to_owned();
    }
    let bare = |name| str::rsplit(name, '|').find(|part| !part.is_empty()).unwrap_or(name);
    let names: Vec<Vec<char>> = text.split(ARROW).map(|name| bare(name).chars().collect()).collect();
    let room = most.saturating_sub((names.len() - 1) * ARROW.chars().count());
    let fits = |each: &usize| names.iter().map(|name| name.len().min(*each)).sum::<usize>() <= room;
    let each = (1..=room).rfind(fits).unwrap_or(1);
    let cut = |name: &Vec<char>| match name.len() <= each {
        true => name.iter().collect::<String>(),
        // A letter or two of the end say less than as many of the start.
        false if each <= 3 => name[..each - 1].iter().chain(&['…']).collect(),
        false => name[..each / 3].iter().chain(&['…']).chain(&name[name.len() - (each - 1 - each / 3)..]).collect(),
    };
    names.iter().map(cut).collect::<Vec<_>>().join(ARROW)
}

/// A user's text as a message quotes it: short, and on one line.
pub(crate) fn quoted(cell: &str) -> String {
    let shown: String = cell.chars().take(60).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    format!("`{shown}{}`", if cell.chars().nth(60).is_some() { "…" } else { "" })
}

/// A user's text, as it may stand between XML's tags.
pub(crate) fn xml_text(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Such as "31 cm".
pub(crate) fn distance(metres: f64) -> String {
    match metres {
        ..0.0005 => "0 cm".to_owned(),
        ..0.0995 => format!("{:.1} cm", metres * 100.0),
        ..0.995 => format!("{:.0} cm", metres * 100.0),
        _ => format!("{metres:.2} m"),
    }
}

#[cfg(test)]
mod tests {
    use super::shortened;

    #[test]
    fn a_shortened_name_keeps_the_end_that_tells_it_apart() {
        assert_eq!(shortened("1H_Melee_Attack_Chop", 13), "1H_M…ack_Chop");
        assert_eq!(shortened("Armature|Run", 5), "Run");
        assert_eq!(shortened("Idle → 1H_Melee_Attack_Stab", 17), "Idle → 1H_…k_Stab");
        assert_eq!([0, 1, 2].map(|most| shortened("走り回る", most)), ["…", "…", "走…"]);
    }
}
