//! The numbered lines of a file or a connection, one at a time.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

const LONGEST: u64 = 4 << 20;
/// Its frames then take about 2.5 GiB of memory.
const LARGEST_FILE: u64 = 8 << 30;

pub(crate) struct Line {
    pub number: usize,
    /// Never empty, and with no space at either end.
    pub text: Vec<u8>,
}

pub(crate) struct Lines<'a> {
    source: Box<dyn BufRead + Send + 'a>,
    number: usize,
    /// Whether the last line ended in CR, so that an LF now ends no line.
    follows_cr: bool,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + Send + 'a) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { source: Box::new(BufReader::with_capacity(1 << 16, text)), number: 0, follows_cr: false }
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let file = crate::text::open_file(path)?;
        if file.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
            return Err(Error::new(format!("it is over the limit of {} GiB", LARGEST_FILE >> 30)).in_file(path));
        }
        Ok(Self::new(file))
    }

    pub fn next(&mut self) -> Result<Option<Line>> {
        self.next_within(LONGEST)
    }

    /// The next that is not blank, of up to `limit` bytes.
    pub fn next_within(&mut self, limit: u64) -> Result<Option<Line>> {
        let (mut text, mut blank_bytes, mut number) = (Vec::new(), 0, self.number + 1);
        let failed = |cause: String, number: usize| Error::new(cause).at_line(number);
        loop {
            let buffer = self.source.fill_buf().map_err(|error| failed(format!("cannot read it: {error}"), number))?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let (piece, is_over) = (&buffer[..end.unwrap_or(buffer.len())], end.is_some() || buffer.is_empty());
            // A crash can leave zeros where the last lines were to go.
            let is_blank = |byte: &u8| byte.is_ascii_whitespace() || *byte == 0;
            let start = if text.is_empty() { piece.iter().take_while(|byte| is_blank(byte)).count() } else { 0 };
            blank_bytes += start as u64 + u64::from(is_over);
            if (text.len() + piece.len() - start) as u64 > limit || blank_bytes > LONGEST {
                return Err(failed(format!("it is longer than the limit of {} MiB", limit >> 20), number));
            }
            text.try_reserve(piece.len())
                .map_err(|_| failed("there is not enough memory to read it".to_owned(), number))?;
            text.extend_from_slice(&piece[start..]);
            let (ending, used, is_the_end) =
                (end.map(|end| buffer[end]), end.map_or(buffer.len(), |end| end + 1), buffer.is_empty());
            self.source.consume(used);
            let ends_a_crlf =
                std::mem::replace(&mut self.follows_cr, ending == Some(b'\r')) && used == 1 && ending == Some(b'\n');
            if is_over && !text.is_empty() {
                while text.pop_if(|last| is_blank(last)).is_some() {}
                self.number = number;
                return Ok(Some(Line { number, text }));
            } else if is_the_end {
                return Ok(None);
            }
            number += usize::from(is_over && !ends_a_crlf);
        }
    }
}
