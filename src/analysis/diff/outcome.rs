//! What comparing one column finds, and how its values are shown.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    A,
    B,
}

#[derive(Clone, Debug)]
pub(super) struct ColumnDiff {
    pub(super) name: String,
    pub(super) outcome: Outcome,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outcome {
    pub(super) first: Option<Mismatch>,
    pub(super) mismatches: usize,
    /// Numbers only, and within the tolerance too.
    pub(super) largest: Option<Gap>,
}

#[derive(Clone, Debug)]
pub(super) struct Mismatch {
    pub(super) time: f64,
    /// A's and B's, as the report shows them.
    pub(super) values: [String; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub(super) size: f64,
    pub(super) time: f64,
    /// A's and B's, where the gap is between two numbers.
    pub(super) values: Option<[f64; 2]>,
}

impl Side {
    pub(super) fn index(self) -> usize {
        self as usize
    }

    pub(super) fn other(self) -> Side {
        if self == Side::A { Side::B } else { Side::A }
    }

    /// This side's item and the other's, from A's and B's, or the reverse.
    pub(super) fn put_first<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        if self == Side::A { [first, second] } else { [second, first] }
    }
}

impl Outcome {
    pub(super) fn add_mismatch(&mut self, time: f64, values: impl FnOnce() -> [String; 2]) {
        self.mismatches += 1;
        if self.first.as_ref().is_none_or(|first| time < first.time) {
            self.first = Some(Mismatch { time, values: values() });
        }
    }
}

pub(super) fn number(value: f64) -> String {
    if value.is_nan() {
        return "nothing".to_owned();
    }
    // Six decimals would show a difference under a strict tolerance as none.
    if value != 0.0 && !(1e-6 - 1e-9..1e15).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    format!("{:.6}", value + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub(super) fn text(cell: &str) -> String {
    if cell.is_empty() { "nothing".to_owned() } else { format!("`{}`", cell.replace(char::is_control, "\u{fffd}")) }
}
