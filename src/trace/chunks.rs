use std::ops::{Index, Range};
use std::sync::Arc;

const CHUNK: usize = 1024;

/// A list that only grows. Growing never moves what is there, and a copy shares all but the last chunk.
#[derive(Clone, Debug)]
pub(crate) struct Chunks<T> {
    full: Vec<Arc<Vec<T>>>,
    tail: Vec<T>,
}

impl<T> Default for Chunks<T> {
    fn default() -> Self {
        Self { full: Vec::new(), tail: Vec::new() }
    }
}

impl<T> Chunks<T> {
    #[inline]
    pub fn push(&mut self, item: T) {
        self.tail.push(item);
        if self.tail.len() == CHUNK {
            self.full.push(Arc::new(std::mem::replace(&mut self.tail, Vec::with_capacity(CHUNK))));
        }
    }

    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.tail.len()
    }

    pub fn last(&self) -> Option<&T> {
        self.get(self.len().checked_sub(1)?)
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len()).then(|| &self[index])
    }

    /// Copies of the list keep the item as it was.
    pub fn get_mut(&mut self, index: usize) -> &mut T
    where
        T: Clone,
    {
        let in_full = self.full.len() * CHUNK;
        match self.full.get_mut(index / CHUNK) {
            Some(chunk) => &mut Arc::make_mut(chunk)[index % CHUNK],
            None => &mut self.tail[index - in_full],
        }
    }

    pub fn range(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        range.map(|index| &self[index])
    }

    #[cfg(test)]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.range(0..self.len())
    }

    pub fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> usize {
        let chunk = self.full.partition_point(|chunk| is_before(&chunk[CHUNK - 1]));
        chunk * CHUNK + self.full.get(chunk).map_or(&self.tail, |full| full).partition_point(is_before)
    }
}

impl<T> Index<usize> for Chunks<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        match self.full.get(index / CHUNK) {
            Some(chunk) => &chunk[index % CHUNK],
            None => &self.tail[index - self.full.len() * CHUNK],
        }
    }
}
