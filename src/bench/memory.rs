//! Allocations and bytes, as the allocator sees them.

use std::sync::Arc;

use super::figures::{self, Unit};
use super::inputs::{self, HOUR, MINUTE};
use super::options::Options;
use super::seeks;
use crate::error::Result;
use crate::formats::csv;
use crate::plan::Plan;
use crate::sim::{Input, PlayerRun, Simulation, simulate};

/// What some work did to the heap, on its own thread.
pub struct Heap {
    /// How many times it allocated.
    pub allocations: u64,
    /// The bytes that it left allocated.
    pub kept: i64,
    /// The most bytes that it held at once.
    pub peak: u64,
}

/// Runs some work under a counting allocator.
pub type HeapMeter = fn(&mut dyn FnMut()) -> Heap;

/// With what plotting all of it and posing its last tick leave behind.
fn trace_bytes(meter: HeapMeter, plan: &Arc<Plan>, input: &Input) -> f64 {
    let mut trace = None;
    let mut replay = || {
        let trace = trace.insert(simulate(plan, input));
        seeks::plot(trace, 0..trace.len());
        seeks::pose_at(plan, trace, trace.len() - 1);
    };
    meter(&mut replay).kept as f64
}

pub(super) fn measure(options: &Options, meter: HeapMeter) -> Result<()> {
    let (plan, input) = (options.plan()?, inputs::busy(10.0 * MINUTE));
    let ticks = input.ticks(plan.rate());
    // By then the pool has every kind of node.
    let mut run = PlayerRun::new(&plan);
    run.skip_to(&input, ticks / 10);
    let stepping = meter(&mut || run.skip_to(&input, ticks)).allocations;
    figures::against("memory: allocations in the steps of minutes 2 to 10", stepping as f64, 0.0, Unit::Count);
    let tracing = meter(&mut || drop(Simulation::replay(&plan, &input))).allocations;
    figures::figure(&format!("memory: allocations to replay {ticks} ticks into a trace"), tracing as f64, Unit::Count);

    let takes = [inputs::busy(HOUR), inputs::busy(10.0 * HOUR)];
    let [hour, ten_hours] = takes.each_ref().map(|input| trace_bytes(meter, &plan, input));
    figures::against("memory: an hour's trace", hour, 30e6, Unit::Megabytes);
    figures::against("memory: ten hours' trace", ten_hours, 10.0 * hour, Unit::Megabytes);
    let chain = trace_bytes(meter, &seeks::extrapolating(&plan)?, &inputs::mashing(HOUR));
    figures::against("memory: an hour's chain of interruptions, with checkpoints", chain, 30e6, Unit::Megabytes);

    let [hour, ten_hours] =
        takes.each_ref().map(|input| meter(&mut || _ = csv::stream(&plan, input, 0, &mut std::io::sink())).peak as f64);
    figures::figure("memory: most bytes held to write an hour's CSV", hour, Unit::Count);
    figures::against("memory: ten hours' CSV against an hour's", ten_hours / hour, 1.1, Unit::Ratio);
    super::captures::memory(meter)
}
