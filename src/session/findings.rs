//! Findings that keep up with a take, worked out in blocks on another thread, the playhead's first.

use rayon::prelude::*;
use std::ops::Range;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use super::Waker;
use crate::analysis::{Finding, Footprint, Groups, Report, SETTLE_SECONDS, analyse};
use crate::origin::Origin;
use crate::trace::Trace;

const BLOCK_SECONDS: f64 = 10.0;
/// How far a live take may grow before its last blocks are looked at again.
const LIVE_SECONDS: f64 = 0.2;

#[derive(Default)]
struct Block {
    /// Its findings are sorted worst first.
    report: Report,
    /// How long the trace was when it was analysed; 0 if it is yet to be.
    trace_len: usize,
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
    /// The blocks before this one had their part in the groups worked out, and have not changed since.
    settled: (usize, Groups),
}

impl Findings {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Whether the findings at a tick are those of the present setup.
    pub fn is_current_at(&self, tick: usize) -> bool {
        self.blocks_in(tick..tick + 1).next().is_some_and(|block| block.trace_len > 0)
    }

    fn blocks_in(&self, ticks: Range<usize>) -> impl ExactSizeIterator<Item = &Block> {
        let size = self.block_ticks.max(1);
        let end = ticks.end.div_ceil(size).min(self.blocks.len());
        self.blocks[(ticks.start / size).min(end)..end].iter()
    }

    /// Those that begin within some ticks. Past about `most`, each block gives only its worst.
    pub fn within(&self, ticks: Range<usize>, most: usize) -> impl Iterator<Item = &Finding> {
        let blocks = self.blocks_in(ticks.clone());
        let each = (most / blocks.len().max(1)).max(1);
        blocks.flat_map(move |block| {
            let ticks = ticks.clone();
            block.report.findings.iter().filter(move |finding| ticks.contains(&finding.tick)).take(each)
        })
    }

    pub fn footprints(&self, ticks: Range<usize>) -> impl Iterator<Item = &Footprint> {
        let prints = self.blocks_in(ticks.clone()).flat_map(|block| &block.report.footprints);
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
            self.block_ticks = ticks(BLOCK_SECONDS).clamp(10, 10_000);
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
        let mut due: Vec<usize> = (0..self.blocks.len()).filter(is_due).collect();
        if due.is_empty() {
            return;
        }
        due.sort_by_key(|index| index.abs_diff(first_at / size));
        let (sender, results) = channel();
        let (origin, trace, waker) = (origin.clone(), trace.clone(), waker.clone());
        std::thread::spawn(move || {
            let work = |index: usize| {
                let mut report = analyse(&origin, &trace, index * size..trace.len().min((index + 1) * size));
                report.findings.sort_by(Finding::worst_first);
                sender.send((index, Block { report, trace_len: trace.len() })).map(|()| waker()).map_err(drop)
            };
            // The playhead's block comes first and alone, since a slider that moves on wants no other.
            let _ = work(due[0]).and_then(|()| due[1..].iter().copied().par_bridge().try_for_each(work));
            drop(sender);
            waker();
        });
        self.job = Some(Job { results, outdated: false });
    }

    fn collect(&mut self) {
        let mut first_changed = usize::MAX;
        while let Some(job) = &self.job {
            match job.results.try_recv() {
                Ok((index, block)) => {
                    first_changed = first_changed.min(index);
                    self.blocks[index] = Block { trace_len: if job.outdated { 0 } else { block.trace_len }, ..block };
                    // While a slider moves, every job is outdated. Its first block is still the newest there is.
                    self.job.take_if(|job| job.outdated);
                }
                Err(TryRecvError::Disconnected) => self.job = None,
                Err(TryRecvError::Empty) => break,
            }
        }
        if first_changed == usize::MAX {
            return;
        }
        if first_changed < self.settled.0 {
            self.settled = Default::default();
        }
        let add = |groups: &mut Groups, blocks: &[Block]| {
            blocks.iter().flat_map(|block| &block.report.findings).for_each(|one| groups.add(one))
        };
        add(&mut self.settled.1, &self.blocks[self.settled.0..first_changed]);
        self.settled.0 = first_changed;
        self.groups.clone_from(&self.settled.1);
        add(&mut self.groups, &self.blocks[first_changed..]);
    }
}
