//! Frames in columns. Growing never moves a full chunk, and a copy shares all but the last.

use std::ops::Range;
use std::sync::Arc;

use super::frame::Head;

const CHUNK: usize = 1024;

#[derive(Clone, Debug, Default)]
struct Chunk {
    heads: Vec<Head>,
    numbers: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    full: Vec<Arc<Chunk>>,
    tail: Chunk,
}

impl Store {
    #[inline]
    pub fn push(&mut self, head: &Head, numbers: &[f64]) {
        self.tail.heads.push(Head { start: self.tail.numbers.len() as u32, ..*head });
        self.tail.numbers.extend_from_slice(numbers);
        if self.tail.heads.len() == CHUNK {
            self.seal();
        }
    }

    /// The next chunk is likely to be about as large, and a full one gives back what it has to spare.
    #[cold]
    fn seal(&mut self) {
        let room = self.tail.numbers.len() * 5 / 4;
        let next = Chunk { heads: Vec::with_capacity(CHUNK), numbers: Vec::with_capacity(room) };
        let mut full = std::mem::replace(&mut self.tail, next);
        full.heads.shrink_to_fit();
        full.numbers.shrink_to_fit();
        self.full.push(Arc::new(full));
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.tail.heads.len()
    }

    /// Hands `read` the frames of a range, a chunk at a time, with the numbers that they index.
    pub fn chunks(&self, frames: Range<usize>, mut read: impl FnMut(&[Head], &[f64])) {
        for index in frames.start / CHUNK..frames.end.div_ceil(CHUNK) {
            let chunk = self.full.get(index).map_or(&self.tail, |full| full);
            let [from, to] =
                [frames.start, frames.end].map(|frame| frame.saturating_sub(index * CHUNK).min(chunk.heads.len()));
            read(&chunk.heads[from..to.max(from)], &chunk.numbers);
        }
    }

    #[inline]
    pub fn get(&self, frame: usize) -> (&Head, &[f64]) {
        let (chunk, index) = match self.full.get(frame / CHUNK) {
            Some(chunk) => (&**chunk, frame % CHUNK),
            None => (&self.tail, frame - self.full.len() * CHUNK),
        };
        (&chunk.heads[index], &chunk.numbers[chunk.heads[index].start as usize..])
    }
}
