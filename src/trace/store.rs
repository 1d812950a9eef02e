//! Frames in columns. Growing never moves a full chunk, and a copy shares all but the last.

use std::sync::Arc;

use super::frame::Head;

const CHUNK: usize = 1024;

#[derive(Clone, Debug, Default)]
struct Chunk {
    heads: Vec<Head>,
    /// Where each frame's numbers begin.
    starts: Vec<u32>,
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
        self.tail.heads.push(*head);
        self.tail.starts.push(self.tail.numbers.len() as u32);
        self.tail.numbers.extend_from_slice(numbers);
        if self.tail.heads.len() == CHUNK {
            self.seal();
        }
    }

    /// The copy has no room to spare, and the tail keeps its own for the next chunk.
    #[cold]
    fn seal(&mut self) {
        self.full.push(Arc::new(self.tail.clone()));
        self.tail.heads.clear();
        self.tail.starts.clear();
        self.tail.numbers.clear();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.tail.heads.len()
    }

    #[inline]
    pub fn get(&self, frame: usize) -> (&Head, &[f64]) {
        let (chunk, index) = match self.full.get(frame / CHUNK) {
            Some(chunk) => (&**chunk, frame % CHUNK),
            None => (&self.tail, frame - self.full.len() * CHUNK),
        };
        (&chunk.heads[index], &chunk.numbers[chunk.starts[index] as usize..])
    }
}
