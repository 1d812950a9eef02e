//! The extremes of ever wider stretches of a column, so that a plot of an hour costs what a minute's does and loses no
//! spike.

use std::ops::Range;

/// The narrowest stretch that is kept has 2³ values. Narrower ones are read from the column itself.
const FIRST_LEVEL: u32 = 3;

/// It holds none of the column's values: each method is given a way to read them. NaN is no value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pyramid {
    levels: Vec<Vec<[f32; 2]>>,
}

const NOTHING: [f32; 2] = [f32::NAN; 2];

fn join(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl Pyramid {
    pub const NARROWEST: usize = 1 << FIRST_LEVEL;

    /// Takes in what is new of a column that has grown to `length`.
    pub fn grow(&mut self, length: usize, value: impl Fn(usize) -> f32) {
        if self.levels.first().is_some_and(|first| first.len() >= length >> FIRST_LEVEL) {
            return;
        }
        self.levels.resize(
            self.levels.len().max((length >> FIRST_LEVEL).checked_ilog2().map_or(0, |top| top as usize + 1)),
            Vec::new(),
        );
        for level in 0..self.levels.len() {
            let (below, [own, ..]) = self.levels.split_at_mut(level) else { continue };
            own.extend((own.len()..length >> FIRST_LEVEL >> level).map(|stretch| {
                match below.last() {
                    Some(below) => join(below[2 * stretch], below[2 * stretch + 1]),
                    None => (stretch << FIRST_LEVEL..(stretch + 1) << FIRST_LEVEL)
                        .map(|row| [value(row); 2])
                        .fold(NOTHING, join),
                }
            }));
        }
    }

    /// The lowest and the highest value in rows that it has taken in. Both are NaN if there is none.
    pub fn over(&self, rows: Range<usize>, value: impl Fn(usize) -> f32) -> [f32; 2] {
        let (mut row, mut extremes) = (rows.start, NOTHING);
        while row < rows.end {
            let power = row.trailing_zeros().min((rows.end - row).ilog2());
            let (piece, width) = match power.checked_sub(FIRST_LEVEL) {
                Some(level) => (self.levels[level as usize][row >> power], 1 << power),
                None => ([value(row); 2], 1),
            };
            (row, extremes) = (row + width, join(extremes, piece));
        }
        extremes
    }
}
