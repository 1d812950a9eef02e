//! One line for each figure.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
static HAS_MISSED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Microseconds,
    Milliseconds,
    Megabytes,
    Ratio,
    Count,
    Distance,
}

impl Unit {
    /// `value` is in seconds or bytes, where it has a unit.
    fn show(self, value: f64) -> String {
        match self {
            Self::Microseconds => format!("{:.2} µs", value * 1e6),
            Self::Milliseconds => format!("{:.2} ms", value * 1e3),
            Self::Megabytes => format!("{:.2} MB", value / 1e6),
            Self::Ratio => format!("{value:.2}×"),
            Self::Count => format!("{value:.0}"),
            Self::Distance => format!("{value:.1e}"),
        }
    }
}

/// A figure that has no target of its own.
pub(super) fn figure(work: &str, value: f64, unit: Unit) {
    println!("{work:<64}{:>12}", unit.show(value));
}

/// A figure that should be at most `limit`.
pub(super) fn against(work: &str, value: f64, limit: f64, unit: Unit) {
    HAS_MISSED.fetch_or(value > limit, Relaxed);
    let verdict = if value <= limit { "met" } else { "MISSED" };
    println!("{work:<64}{:>12}   target {:>11}   {verdict}", unit.show(value), unit.show(limit));
}

pub(super) fn has_missed() -> bool {
    HAS_MISSED.load(Relaxed)
}
