//! The extremes of ever wider stretches of rows, so that a plot of an hour costs what a minute's does and loses no spike.

use std::ops::Range;

use super::{Chunks, Row};
use crate::player::Keys;

/// The narrowest stretch that is kept has 2³ rows.
const FIRST_LEVEL: u32 = 3;

/// The plotted numbers of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Series {
    /// Port 1 has the rest.
    Port0Weight,
    WalkToRun,
    GroundSpeed,
}

impl Series {
    pub fn of(self, row: &Row) -> f32 {
        match self {
            Self::Port0Weight => row.weight(0) as f32,
            Self::WalkToRun => row.walk_to_run as f32,
            Self::GroundSpeed => row.ground_speed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Peak {
    /// By [`Series`].
    pub low: [f32; 3],
    pub high: [f32; 3],
    /// Every key that was held.
    pub keys: Keys,
    /// A bit for every state that was active.
    pub states: u8,
}

impl Peak {
    fn of(row: &Row) -> Self {
        let values = [Series::Port0Weight.of(row), Series::WalkToRun.of(row), Series::GroundSpeed.of(row)];
        Self { low: values, high: values, keys: row.keys, states: 1 << row.state as u8 }
    }

    fn join(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|i| if other.low[i] < self.low[i] { other.low[i] } else { self.low[i] }),
            high: std::array::from_fn(|i| if other.high[i] > self.high[i] { other.high[i] } else { self.high[i] }),
            keys: self.keys | other.keys,
            states: self.states | other.states,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Peaks {
    levels: Vec<Chunks<Peak>>,
}

impl Peaks {
    /// Takes in the row that was just added.
    #[inline]
    pub fn update(&mut self, rows: &Chunks<Row>) {
        let count = rows.len();
        for level in 0..(count.trailing_zeros() + 1).saturating_sub(FIRST_LEVEL) as usize {
            let peak = match level.checked_sub(1).map(|below| &self.levels[below]) {
                Some(below) => Some(below[below.len() - 2].join(below[below.len() - 1])),
                None => rows.range(count - (1 << FIRST_LEVEL)..count).map(Peak::of).reduce(Peak::join),
            };
            if level == self.levels.len() {
                self.levels.push(Chunks::default());
            }
            peak.into_iter().for_each(|peak| self.levels[level].push(peak));
        }
    }

    pub fn over(&self, rows: &Chunks<Row>, ticks: Range<usize>) -> Option<Peak> {
        let (mut tick, end) = (ticks.start, ticks.end.min(rows.len()));
        let pieces = std::iter::from_fn(|| {
            let power = tick.trailing_zeros().min(end.checked_sub(tick)?.checked_ilog2()?);
            let (peak, width) = match power.checked_sub(FIRST_LEVEL) {
                Some(level) => (self.levels[level as usize][tick >> power], 1 << power),
                None => (Peak::of(&rows[tick]), 1),
            };
            tick += width;
            Some(peak)
        });
        pieces.reduce(Peak::join)
    }
}
