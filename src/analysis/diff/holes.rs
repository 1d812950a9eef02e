//! Stretches in which one trace has no rows, so that the other's are held against nothing.

use std::ops::Range;

use super::alignment::{self, Alignment};
use super::outcome::Side;

/// A game may hitch for less than this many seconds unremarked.
const SHORTEST: f64 = 0.25;
/// A longer hole, in a trace whose frames are usually much shorter, is no hitch: rows are missing.
const LONGEST_HITCH: f64 = 1.0;
const USUAL_FRAMES: f64 = 5.0;

#[derive(Clone, Debug)]
pub(super) struct Hole {
    /// The trace that lacks the rows.
    pub side: Side,
    /// Its last row before the hole.
    pub row: usize,
    pub seconds: [f64; 2],
    /// The other trace's rows within it.
    pub unseen: Range<usize>,
    /// Whether it makes the traces differ.
    pub counts: bool,
}

pub(super) fn find(alignment: &Alignment) -> Vec<Hole> {
    let mut holes = Vec::new();
    for side in [Side::A, Side::B].into_iter().filter(|_| !alignment.is_row_for_row) {
        let [own, other] = side.put_first(alignment.times);
        let longest = LONGEST_HITCH.max(USUAL_FRAMES * alignment::frame_at_rank(own, 0.5));
        for (row, &[from, to]) in own.array_windows().enumerate().filter(|(_, [from, to])| to - from > SHORTEST) {
            let slack = alignment.slack(to);
            let unseen =
                other.partition_point(|&time| time <= from + slack)..other.partition_point(|&time| time < to - slack);
            if unseen.len() > 1 {
                holes.push(Hole { side, row, seconds: [from, to], unseen, counts: to - from > longest });
            }
        }
    }
    holes
}
