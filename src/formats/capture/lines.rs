//! The numbered lines of a file or a connection, one at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

const LONGEST: u64 = 4 << 20;

pub(crate) struct Line {
    pub number: usize,
    /// Never empty, and with no space at either end.
    pub text: Vec<u8>,
}

pub(crate) struct Lines<'a> {
    source: Box<dyn BufRead + Send + 'a>,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + Send + 'a) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { source: Box::new(BufReader::with_capacity(1 << 16, text)), number: 0 }
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        File::open(path).map(Self::new).map_err(|error| Error::io("read it", path, &error))
    }

    pub fn next(&mut self) -> Result<Option<Line>> {
        self.next_within(LONGEST)
    }

    /// The next that is not blank. So many bytes are the limit for it and the blank ones before it.
    pub fn next_within(&mut self, limit: u64) -> Result<Option<Line>> {
        let (mut source, mut text) = ((&mut self.source).take(limit + 2), Vec::new());
        while text.is_empty() {
            self.number += 1;
            let read = source.read_until(b'\n', &mut text);
            let read = read.map_err(|error| Error::new(format!("cannot read it: {error}")).at_line(self.number))?;
            // A crash can leave zeros where the last lines were to go.
            while text.pop_if(|last| last.is_ascii_whitespace() || *last == 0).is_some() {}
            if text.len() as u64 > limit || (source.limit() == 0 && text.is_empty()) {
                return Err(
                    Error::new(format!("it is longer than the limit of {} MiB", limit >> 20)).at_line(self.number)
                );
            }
            if read == 0 {
                return Ok(None);
            }
        }
        text.drain(..text.len() - text.trim_ascii_start().len());
        Ok(Some(Line { number: self.number, text }))
    }
}
