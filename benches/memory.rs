//! Allocations and bytes. This is a program of its own, as the counting allocator would slow the timings.

use fadescope::bench::Heap;

fn main() -> std::process::ExitCode {
    fadescope::bench::memory(|work| {
        let counted = allocation_counter::measure(work);
        Heap { allocations: counted.count_total, kept: counted.bytes_current, peak: counted.bytes_max }
    })
}
