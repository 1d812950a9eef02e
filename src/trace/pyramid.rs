//! The extremes of ever wider stretches of a column, so that a plot of an hour costs what a minute's does and loses no
//! spike.

use std::ops::Range;
use wide::f32x4;

/// The narrowest stretch that is kept has 2⁴ values. Narrower ones are read from the column itself.
const FIRST_LEVEL: u32 = 4;

/// It holds none of the column's values: `over` is given a way to read them. NaN is no value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pyramid {
    levels: Vec<Vec<[f32; 2]>>,
}

const NOTHING: [f32; 2] = [f32::NAN; 2];

fn join(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Both are NaN if there is no value.
pub(super) fn extremes(values: &[f32]) -> [f32; 2] {
    // Plain comparisons pass over NaN, and unlike `f32::min` they are one instruction.
    let wider = |[low, high]: [f32; 2], &value: &f32| {
        [if value < low { value } else { low }, if value > high { value } else { high }]
    };
    let (fours, rest) = values.as_chunks::<4>();
    let lanes =
        fours.iter().fold([f32x4::splat(f32::INFINITY), f32x4::splat(f32::NEG_INFINITY)], |[low, high], four| {
            let four = f32x4::from_array(*four);
            [low.min(four), high.max(four)]
        });
    let [low, high] = lanes.map(f32x4::to_array);
    let so_far = [low.into_iter().fold(f32::INFINITY, f32::min), high.into_iter().fold(f32::NEG_INFINITY, f32::max)];
    Some(rest.iter().fold(so_far, wider)).filter(|[low, high]| low <= high).unwrap_or(NOTHING)
}

impl Pyramid {
    pub const NARROWEST: usize = 1 << FIRST_LEVEL;

    /// How many of the column's values it has taken in.
    pub fn len(&self) -> usize {
        self.levels.first().map_or(0, Vec::len) << FIRST_LEVEL
    }

    /// The extremes of each whole stretch of the narrowest kind.
    pub fn stretches(values: &[f32]) -> impl Iterator<Item = [f32; 2]> {
        values.as_chunks::<{ Self::NARROWEST }>().0.iter().map(|stretch| extremes(stretch))
    }

    pub fn grow_by(&mut self, mut new: Vec<[f32; 2]>) {
        for level in 0.. {
            if new.is_empty() {
                break;
            }
            self.levels.resize(self.levels.len().max(level + 1), Vec::new());
            let own = &mut self.levels[level];
            let paired = own.len() & !1;
            own.append(&mut new);
            new.extend(own[paired..].chunks_exact(2).map(|pair| join(pair[0], pair[1])));
        }
    }

    /// The extremes of whole stretches from `first` on, as far as they are kept ready. None are unless `size` is a power
    /// of two that `first` is a multiple of.
    pub fn ready(&self, first: usize, size: usize) -> &[[f32; 2]] {
        let level = size
            .trailing_zeros()
            .checked_sub(FIRST_LEVEL)
            .filter(|_| size.is_power_of_two() && first.is_multiple_of(size));
        level.and_then(|level| self.levels.get(level as usize)?.get(first / size..)).unwrap_or_default()
    }

    /// The lowest and the highest value in some rows, once it has grown to cover them. Both are NaN if there is none.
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
