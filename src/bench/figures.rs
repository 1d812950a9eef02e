//! Taking figures, and printing a line for each. Noise only ever adds time, so the best of many runs is taken.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::error::Result;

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

const FEWEST_RUNS: usize = 5;
const BUDGET_SECONDS: f64 = 1.0;
/// Slow work is run fewer times, since noise is a smaller share of it.
const MOST_SECONDS: f64 = 3.0;

/// The seconds that `work` takes, without the dropping of its result.
pub(super) fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed().as_secs_f64()
}

/// The least of what `measure` returns, over a second's worth of runs.
pub(super) fn least(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (start, mut least, mut runs) = (Instant::now(), f64::INFINITY, 0);
    while start.elapsed().as_secs_f64() < if runs < FEWEST_RUNS { MOST_SECONDS } else { BUDGET_SECONDS } {
        least = least.min(measure()?);
        runs += 1;
    }
    Ok(least)
}

/// The seconds of the fastest run, without the dropping of its result.
pub(super) fn best<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    least(|| {
        let start = Instant::now();
        let _result = black_box(work()?);
        Ok(start.elapsed().as_secs_f64())
    })
}
