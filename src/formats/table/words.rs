//! A column of text. Logs repeat a few words on millions of rows, so each is kept once.

use std::collections::HashMap;
use std::ops::Index;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Words {
    distinct: Vec<String>,
    /// For each row, an index into `distinct`.
    rows: Vec<u32>,
}

impl Words {
    /// `read` gives the word for a cell, and is asked once for each different one.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, read: impl Fn(&str) -> String) -> Self {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let mut index_of = |cell| {
            *known.entry(cell).or_insert_with(|| {
                distinct.push(read(cell));
                distinct.len() as u32 - 1
            })
        };
        let mut rows: Vec<u32> = cells.map(&mut index_of).collect();
        rows.shrink_to_fit();
        Self { distinct, rows }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.rows.len()).map(|row| &self[row])
    }

    pub fn distinct(&self) -> impl Iterator<Item = &str> {
        self.distinct.iter().map(String::as_str)
    }

    pub fn is_blank(&self) -> bool {
        self.distinct.iter().all(String::is_empty)
    }
}

impl Index<usize> for Words {
    type Output = str;

    fn index(&self, row: usize) -> &str {
        &self.distinct[self.rows[row] as usize]
    }
}

impl<T: AsRef<str>> From<&[T]> for Words {
    fn from(cells: &[T]) -> Self {
        Self::of(cells.iter().map(T::as_ref), str::to_owned)
    }
}
