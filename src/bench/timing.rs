//! Timing on a machine that has other work: noise only ever adds, so the best of many runs is taken.

use std::hint::black_box;
use std::time::Instant;

use crate::error::Result;

const FEWEST_RUNS: usize = 5;
const BUDGET_SECONDS: f64 = 1.0;

/// The seconds that `work` takes, without the dropping of its result.
pub(super) fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed().as_secs_f64()
}

/// The least of what `measure` returns, over a second's worth of runs.
pub(super) fn least(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (start, mut least, mut runs) = (Instant::now(), f64::INFINITY, 0);
    while runs < FEWEST_RUNS || start.elapsed().as_secs_f64() < BUDGET_SECONDS {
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
