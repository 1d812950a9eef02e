//! Findings that keep up with a take, worked out in blocks on another thread, the playhead's first.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Waker;
use crate::analysis::{Checked, Finding, Footprint, Groups, Kind, Report, SETTLE_SECONDS, analyse};
use crate::origin::Origin;
use crate::trace::Trace;

/// Rounded up to a power of two of ticks, as the stretches of the foot lock are.
const BLOCK_SECONDS: f64 = 8.0;
/// So many blocks may be in view when the timeline opens.
const IN_VIEW: usize = 2;
/// While blocks come in, they are grouped anew this often.
const REGROUP_EVERY: Duration = Duration::from_millis(50);
/// How far a live take may grow before its last blocks are looked at again.
const LIVE_SECONDS: f64 = 0.2;

#[derive(Default)]
struct Block {
    /// The worst first.
    findings: Vec<Arc<Finding>>,
    footprints: Vec<Footprint>,
    /// How long the trace was when it was analysed; 0 if it is yet to be.
    trace_len: usize,
}

impl Block {
    /// Some blocks in a row, each of `size` ticks. They share the work of looking before and after them.
    fn several(origin: &Origin, trace: &Trace, blocks: Range<usize>, size: usize) -> Vec<(usize, Self)> {
        let Report { mut findings, mut footprints } = analyse(origin, trace, blocks.start * size..blocks.end * size);
        let first = blocks.start;
        let block = |index: usize| {
            let start = if index == first { 0 } else { index * size };
            let mut findings = findings.split_off(findings.partition_point(|one| one.ticks.start < start));
            let footprints = footprints.split_off(footprints.partition_point(|one| one.ticks.start < start));
            // What is unmeasured is known only of the whole take, so it comes with the last block.
            let is_last = (index + 1) * size >= trace.len();
            findings.extend(is_last.then(|| Checked::whole(origin, trace).coverage().faults).into_iter().flatten());
            findings.sort_by(Finding::worst_first);
            (index, Self { findings: findings.into_iter().map(Arc::new).collect(), footprints, trace_len: trace.len() })
        };
        blocks.rev().map(block).collect()
    }
}

/// A thread's next blocks. Once it has done its own, it takes the later half of the longest share that is worth splitting.
fn next_of(shares: &Mutex<Vec<VecDeque<Range<usize>>>>, thread: usize) -> Option<Range<usize>> {
    let shares = &mut *shares.lock();
    if shares[thread].is_empty() {
        let longest = shares.iter_mut().max_by_key(|share| share.len()).filter(|share| share.len() > 1)?;
        shares[thread] = longest.split_off(longest.len().div_ceil(2));
    }
    shares[thread].pop_front()
}

/// Each thread's blocks: one of the nearest, and then some in a row, since each finds its start in what the last left.
/// Those go two at a time.
fn share_out(mut blocks: Vec<usize>, distance: impl Fn(usize) -> usize) -> Vec<VecDeque<Range<usize>>> {
    let threads = rayon::current_num_threads().min(blocks.len());
    blocks.sort_by_key(|index| distance(*index));
    let mut rest = blocks.split_off(blocks.len().min(threads.max(IN_VIEW)));
    rest.sort_unstable();
    let share = |thread: usize| {
        let in_a_row = &rest[thread * rest.len() / threads..(thread + 1) * rest.len() / threads];
        let pairs = in_a_row.chunk_by(|a, b| a + 1 == *b).flat_map(|unbroken| unbroken.chunks(2));
        blocks.chunks(1).skip(thread).step_by(threads).chain(pairs).map(|some| some[0]..some[0] + some.len()).collect()
    };
    (0..threads).map(share).collect()
}

struct Job {
    results: Receiver<(usize, Block)>,
    /// Whether the setup has changed since it began.
    outdated: bool,
}

#[derive(Default)]
pub(crate) struct Findings {
    blocks: Vec<Block>,
    block_ticks: usize,
    pub groups: Groups,
    job: Option<Job>,
    /// How many of the first blocks have not changed since they were grouped, and their groups.
    settled_blocks: usize,
    settled_groups: Groups,
    /// The first block that has changed since they were grouped, and when the first change came.
    ungrouped: Option<(usize, Instant)>,
}

impl Findings {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Whether the findings in some ticks are those of the present setup.
    pub fn is_current_in(&self, ticks: Range<usize>) -> bool {
        self.blocks_in(ticks).map(|block| block.trace_len > 0).reduce(|a, b| a && b).unwrap_or(false)
    }

    fn blocks_in(&self, ticks: Range<usize>) -> impl ExactSizeIterator<Item = &Block> {
        let size = self.block_ticks.max(1);
        let end = ticks.end.div_ceil(size).min(self.blocks.len());
        self.blocks[(ticks.start / size).min(end)..end].iter()
    }

    /// The findings that begin within some ticks. Past about `most`, each block gives only its worst.
    pub fn within(&self, ticks: Range<usize>, most: usize) -> impl Iterator<Item = &Finding> {
        let blocks = self.blocks_in(ticks.clone());
        let each = (most / blocks.len().max(1)).max(1);
        blocks.flat_map(move |block| {
            let ticks = ticks.clone();
            block
                .findings
                .iter()
                .map(Arc::as_ref)
                .filter(move |finding| finding.kind != Kind::Unmeasured && ticks.contains(&finding.tick))
                .take(each)
        })
    }

    pub fn footprints(&self, ticks: Range<usize>) -> impl Iterator<Item = &Footprint> {
        let prints = self.blocks_in(ticks.clone()).flat_map(|block| &block.footprints);
        prints.filter(move |print| ticks.contains(&print.ticks.start))
    }

    pub(super) fn outdated(mut self) -> Self {
        self.blocks.iter_mut().for_each(|block| block.trace_len = 0);
        self.job.iter_mut().for_each(|job| job.outdated = true);
        self
    }

    pub(super) fn update(&mut self, origin: &Origin, trace: &Trace, first_at: usize, growing: bool, waker: &Waker) {
        let ticks = |seconds: f64| trace.clock.frames_in(seconds).max(1);
        // Blocks keep their size, though the mean step of a growing take does not.
        if self.block_ticks == 0 {
            self.block_ticks = ticks(BLOCK_SECONDS).clamp(16, 8192).next_power_of_two();
        }
        let size = self.block_ticks;
        self.blocks.resize_with(trace.len().div_ceil(size), Block::default);
        self.collect();
        if self.job.is_some() {
            return;
        }
        let slack = if growing { ticks(LIVE_SECONDS) } else { 0 };
        let is_due = |&index: &usize| {
            let (known, is_final_at) = (self.blocks[index].trace_len, (index + 1) * size + ticks(SETTLE_SECONDS) + 1);
            known == 0 || (known < is_final_at && known + slack < trace.len())
        };
        let due: Vec<usize> = (0..self.blocks.len()).filter(is_due).collect();
        if due.is_empty() {
            return;
        }
        let (sender, results) = channel();
        // These are threads of their own, since the pool's may all be in the middle of longer work.
        let shares = share_out(due, |index| (index * size + size / 2).abs_diff(first_at));
        let (threads, shares) = (shares.len(), Arc::new(Mutex::new(shares)));
        for thread in 0..threads {
            let shares = shares.clone();
            let (origin, trace, sender, waker) = (origin.clone(), trace.clone(), sender.clone(), waker.clone());
            std::thread::spawn(move || {
                let share = std::iter::from_fn(|| next_of(&shares, thread));
                let mut blocks = share.flat_map(|blocks| Block::several(&origin, &trace, blocks, size));
                let _ = blocks.try_for_each(|block| sender.send(block).map(|()| waker()).map_err(drop));
                drop(sender);
                waker();
            });
        }
        self.job = Some(Job { results, outdated: false });
    }

    fn collect(&mut self) {
        while let Some(job) = &self.job {
            match job.results.try_recv() {
                Ok((index, block)) => {
                    let (first, _) = self.ungrouped.get_or_insert((index, Instant::now()));
                    *first = index.min(*first);
                    self.blocks[index] = Block { trace_len: if job.outdated { 0 } else { block.trace_len }, ..block };
                    // While a slider moves, every job is outdated. Its first block is still the newest there is.
                    self.job.take_if(|job| job.outdated);
                }
                Err(TryRecvError::Disconnected) => self.job = None,
                Err(TryRecvError::Empty) => break,
            }
        }
        let is_due = |(_, since): &mut (usize, Instant)| self.job.is_none() || since.elapsed() >= REGROUP_EVERY;
        let Some((first_changed, _)) = self.ungrouped.take_if(is_due) else { return };
        if first_changed < self.settled_blocks {
            (self.settled_blocks, self.settled_groups) = Default::default();
        }
        let add = |groups: &mut Groups, blocks: &[Block]| {
            blocks.iter().flat_map(|block| &block.findings).for_each(|finding| groups.add(finding))
        };
        add(&mut self.settled_groups, &self.blocks[self.settled_blocks..first_changed]);
        self.settled_blocks = first_changed;
        self.groups.clone_from(&self.settled_groups);
        add(&mut self.groups, &self.blocks[first_changed..]);
    }
}
