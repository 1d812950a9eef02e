//! Splitting the lines below the header into cells.

use csv::StringRecord;

use super::header::Header;
use super::number;
use crate::error::{Error, Result};
use crate::text::{count, quoted};

pub(super) struct Rows {
    pub columns: Vec<Cells>,
    /// The line of the file on which each row starts.
    pub lines: Vec<usize>,
    pub is_cut_short: bool,
}

/// One column's cells, each ended by a NUL, which no text holds. They take as much memory as they did in the file.
#[derive(Clone, Default)]
pub(super) struct Cells {
    /// In pieces, since one long string would double its room as it grew.
    pieces: Vec<String>,
}

impl Cells {
    const PIECE_BYTES: usize = 1 << 16;

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().flat_map(|piece| piece.split_terminator('\0'))
    }

    pub fn is_blank(&self) -> bool {
        self.iter().all(str::is_empty)
    }

    fn push(&mut self, cell: &str) {
        match self.pieces.last_mut().filter(|piece| piece.len() + cell.len() < Self::PIECE_BYTES) {
            Some(piece) => piece.extend([cell, "\0"]),
            None => {
                self.pieces.last_mut().into_iter().for_each(String::shrink_to_fit);
                self.pieces.push([cell, "\0"].concat());
            }
        }
    }
}

pub(super) fn read(text: &str, header: &Header, warnings: &mut Vec<String>) -> Result<Rows> {
    let body = &text[header.body_offset..];
    let body_end = body.trim_end().len();
    let least_cells = header.least_cells();
    let mut rows = Rows { columns: vec![Cells::default(); header.names.len()], lines: Vec::new(), is_cut_short: false };
    let mut reader = csv_reader(body, header.delimiter);
    let mut record = StringRecord::new();
    let mut previous_length = 0;
    loop {
        // The reader skips empty lines after it gives its position.
        let start = reader.position();
        let skipped = body.as_bytes()[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        let line = header.body_line + start.line() as usize - 1 + skipped;
        if !reader.read_record(&mut record).map_err(|error| Error::new(error).at_line(line))? {
            break;
        }
        check_quotes(&record, header).map_err(|error| error.at_line(line))?;
        if !is_row(&record, header) {
            continue;
        }
        let end = reader.position().byte() as usize;
        let is_unfinished = end == body.len() && !body.ends_with('\n');
        let is_cut = (end >= body_end && record.len() < least_cells)
            || (is_unfinished && (record.len() < previous_length || ends_in_cut_cell(&record, header, &rows)));
        if is_cut && !rows.lines.is_empty() {
            warnings.push(format!("line {line}: the last line is cut short, and was left out"));
            rows.is_cut_short = true;
            break;
        }
        check_length(&record, header, least_cells).map_err(|error| error.at_line(line))?;
        for (index, cells) in rows.columns.iter_mut().enumerate() {
            cells.push(unpad(record.get(index).unwrap_or_default()));
        }
        rows.lines.push(line);
        previous_length = record.len();
    }
    if rows.lines.is_empty() {
        return Err(Error::new("there are no rows below the header; write at least one frame").at_line(header.line));
    }
    Ok(rows)
}

pub(super) fn csv_reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// Takes off padding, and the quotes that padding hid from the CSV reader.
pub(super) fn unpad(cell: &str) -> &str {
    let trimmed = cell.trim();
    if trimmed.len() == cell.len() {
        return cell;
    }
    trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(trimmed, str::trim)
}

pub(super) fn starts_comment(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|marker| line.trim_start().starts_with(marker))
}

fn is_row(record: &StringRecord, header: &Header) -> bool {
    let has_time = record.get(header.time.index).is_some_and(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
    if has_time {
        return true;
    }
    let has_number = || record.iter().any(|cell| number::parse(unpad(cell)).is_some());
    // A spreadsheet's `#N/A` in the first column is a bad value, not a comment.
    let is_comment = record.get(0).is_some_and(|first| {
        let is_marked_apart = first.trim_start().starts_with("# ") || !first.contains('#');
        starts_comment(first) && (is_marked_apart || record.len() < header.least_cells() || !has_number())
    });
    !(is_comment || record.iter().all(|cell| unpad(cell).is_empty()) || header.is_repeated_by(record))
}

/// A quote that is never closed swallows the rows after it.
fn check_quotes(record: &StringRecord, header: &Header) -> Result<()> {
    if !record.as_slice().contains('\n') {
        return Ok(());
    }
    let looks_like_row = |line: &str| line.split(char::from(header.delimiter)).count() >= header.least_cells().max(2);
    match record.iter().find(|cell| cell.contains('\n') && cell.lines().skip(1).any(looks_like_row)) {
        Some(cell) => Err(Error::new(format!(
            "the quote before {} is not closed on its line; close it or take it out",
            quoted(cell.lines().next().unwrap_or_default())
        ))),
        None => Ok(()),
    }
}

fn check_length(record: &StringRecord, header: &Header, least_cells: usize) -> Result<()> {
    let width = header.names.len();
    let sizes = || format!("this row has {} but the header has {width}", count(record.len(), "cell"));
    if record.len() < least_cells {
        let last = quoted(record.iter().next_back().unwrap_or_default());
        return Err(Error::new(format!("{}, and it stops at {last}; complete the line or delete it", sizes())));
    }
    let Some(extra) = record.iter().skip(width).map(unpad).find(|cell| !cell.is_empty()) else { return Ok(()) };
    let fix = match header.delimiter {
        b',' => "if the numbers have decimal commas, write points (CultureInfo.InvariantCulture in C#), and quote text",
        _ => "name every column, and quote text",
    };
    Err(Error::new(format!("{}, so {} has no column; {fix} that holds the delimiter", sizes(), quoted(extra))))
}

/// A last line with no line end may be whole, so only the cells above can tell that its last cell is not.
fn ends_in_cut_cell(record: &StringRecord, header: &Header, rows: &Rows) -> bool {
    let index = record.len() - 1;
    let Some(above) = rows.columns.get(index).filter(|above| !above.is_blank()) else { return false };
    let cell = unpad(&record[index]);
    if above.iter().all(|other| number::parse(other).is_some()) {
        let decimals = |cell: &str| cell.rfind(['.', ',']).map_or(0, |mark| cell.len() - mark);
        let usual = above.iter().next().map_or(0, decimals);
        let is_fixed_width = rows.lines.len() > 2 && above.iter().all(|other| decimals(other) == usual);
        return match number::parse(cell) {
            Some(_) => is_fixed_width && decimals(cell) < usual,
            None => number::parse(&format!("{cell}0")).is_some(),
        };
    }
    // `W` is whole, though it begins `W Shift`.
    header.names[index] != "keys"
        && !cell.is_empty()
        && number::parse(cell).is_none()
        && above.iter().all(|other| other != cell)
        && above.iter().any(|other| other.strip_prefix(cell).is_some_and(|rest| !rest.starts_with('|')))
}
