//! The one judge: how bad a run is with some changes, and whether they harm it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::strain::Strain;
use crate::analysis::comparison::{Shift, is_harm};
use crate::analysis::{BLOCK, Comparison, Cure, Finding, Groups, Kind, analyse, by_blocks, tour};
use crate::error::{Error, Result};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::sim::Input;
use crate::trace::Trace;
use std::borrow::Cow;
use std::ops::Range;

/// The worst slide may grow by this share, if others shrink by more: a cure moves the phase of every later switch.
const CHANCE: f64 = 0.5;
/// A new pop may be this share of what is taken off the worst slide: a metre's glide is worth a kink of 5 cm.
const FAIR_TRADE: f64 = 0.05;
/// The share by which a pop that is hard to see counts.
const SLIGHT: f64 = 0.5;

/// Playing a tick costs about as much as measuring so many nodes.
const PLAYING: usize = 10;
/// A sample has so many seconds on either side of each finding: a stride and a fade.
const CONTEXT_SECONDS: f64 = 1.0;

/// How much a finding of some size counts. A pop is seen at half the size of a slide.
pub(in crate::analysis) fn badness(kind: Kind, size: f64) -> f64 {
    match kind {
        Kind::Pop | Kind::LoopSeam => size / 0.025,
        Kind::Jolt => size / 5.0,
        Kind::Weights | Kind::Unmeasured => size,
        _ => size / 0.05,
    }
}

/// The run with some changes.
pub(in crate::analysis) struct Attempt {
    pub changes: Vec<Cure>,
    pub origin: Origin,
    pub findings: Vec<Finding>,
    pub groups: Groups,
    /// 0 with no fault and no pop. A fault that the changes made worse counts again for what it gained.
    pub score: f64,
    /// What no gain makes up for.
    pub harms: Vec<String>,
    strain: Strain,
}

impl Attempt {
    /// How much the faults and the flaws of clips count whose own cure is the same setting as a change's.
    pub(super) fn asking_for(&self, change: &Cure) -> f64 {
        let asks = |cure: &Cure| cure.shares_a_key(change);
        let counted = self.findings.iter().filter(|one| one.is_fault() || one.flaw.is_some());
        counted.filter(|one| one.cure.as_ref().is_some_and(asks)).map(count).sum()
    }
}

/// How many times as much a tick costs for its layers. Ten cost about four times as much as one.
pub(super) fn cost_of_layers(plan: &Plan) -> usize {
    plan.machine.as_ref().map_or(1, |machine| machine.layers.len().div_ceil(3))
}

fn count(fault: &Finding) -> f64 {
    1.0 + badness(fault.kind, fault.value)
}

/// A pop that is only a note counts too, or the search would buy still feet with any number of them.
fn weight_in_the_score(finding: &Finding) -> f64 {
    match finding.kind {
        _ if finding.is_fault() => count(finding),
        Kind::Pop | Kind::LoopSeam => SLIGHT * badness(finding.kind, finding.value),
        _ => 0.0,
    }
}

pub(in crate::analysis) struct Judge<'a> {
    /// `None` for the tour.
    input: Option<Cow<'a, Input>>,
    /// The ticks that it measures, in order. With none, it measures all.
    sample: Vec<Range<usize>>,
    /// The run with no change. For a game, that is its remix.
    pub first: Arc<Attempt>,
    /// How many ticks it measures, and how many it has to play for that.
    pub ticks: usize,
    played_ticks: usize,
    /// A game's own findings. Those that a remix cannot judge are no reason for a change.
    of_the_game: &'a Groups,
    cancelled: &'a AtomicBool,
    /// By their settings, since many findings ask for the same changes.
    played: Mutex<HashMap<String, Option<Arc<Attempt>>>>,
}

pub(super) fn play_or_tour(origin: &Origin, input: Option<&Input>) -> Trace {
    origin.trace(&or_the_tour(origin, input))
}

fn or_the_tour<'a>(origin: &Origin, input: Option<&'a Input>) -> Cow<'a, Input> {
    input.map_or_else(|| Cow::Owned(origin.plan().map(tour).unwrap_or_default()), Cow::Borrowed)
}

fn measure(
    origin: Origin,
    changes: Vec<Cure>,
    (trace, sample): (&Trace, &[Range<usize>]),
    of_the_game: &Groups,
) -> Option<Attempt> {
    let character = origin.character()?;
    // The smoother's poses of one block are still kept when the strain asks for them.
    let block =
        |ticks: Range<usize>| (analyse(&origin, trace, ticks.clone()).findings, Strain::of(character, trace, ticks));
    let blocks = if sample.is_empty() {
        by_blocks(&origin, trace, block)
    } else {
        let starts = sample.iter().flat_map(|ticks| ticks.clone().step_by(BLOCK).map(|start| (start, ticks.end)));
        starts.map(|(start, end)| block(start..(start + BLOCK).min(end).min(trace.len()))).collect()
    };
    let strain = blocks.iter().fold(Strain::default(), |sum, (_, strain)| sum.and(strain));
    let findings: Vec<Finding> = blocks.into_iter().flat_map(|(findings, _)| findings).collect();
    let score = findings.iter().filter(|one| !of_the_game.is_beyond_the_remix(one)).map(weight_in_the_score).sum();
    Some(Attempt { changes, origin, groups: findings.iter().collect(), findings, score, harms: Vec::new(), strain })
}

impl<'a> Judge<'a> {
    pub fn new(
        origin: &Origin,
        input: Option<&'a Input>,
        of_the_game: &'a Groups,
        cancelled: &'a AtomicBool,
    ) -> Result<Self> {
        let start = origin.game().map_or(Ok(origin.clone()), |game| game.remixed(true).map(Origin::Captured))?;
        let trace = play_or_tour(&start, input);
        let first = measure(start, Vec::new(), (&trace, &[]), of_the_game)
            .ok_or_else(|| Error::new("a cure needs the run's models; open them with it"))?;
        let (input, first, ticks) = (input.map(Cow::Borrowed), Arc::new(first), trace.len());
        Ok(Self {
            input,
            sample: Vec::new(),
            first,
            ticks,
            played_ticks: ticks,
            of_the_game,
            cancelled,
            played: Mutex::default(),
        })
    }

    /// A judge of so many ticks of a longer run: those around some of its findings, the first named first.
    pub fn of_a_sample<'f>(&self, most: usize, findings: impl Iterator<Item = &'f Finding>) -> Option<Self> {
        let origin = self.first.origin.clone();
        // Other settings would make another tour, whose ticks are not these.
        let input = Cow::Owned(or_the_tour(&origin, self.input.as_deref()).into_owned());
        let trace = origin.trace(&input);
        let (mut is_taken, mut ticks) = (vec![false; trace.len()], 0);
        for finding in findings {
            let [from, to] = trace.clock.window(finding.tick, CONTEXT_SECONDS);
            let around = &mut is_taken[from..(to + 1).min(trace.len())];
            ticks +=
                around.iter_mut().filter_map(|is_taken| (!std::mem::replace(is_taken, true)).then_some(())).count();
            if ticks >= most {
                break;
            }
        }
        let (mut sample, mut end) = (Vec::new(), 0);
        for run in is_taken.chunk_by(|a, b| a == b) {
            end += run.len();
            sample.extend(run[0].then_some(end - run.len()..end));
        }
        sample.first()?;
        let first = Arc::new(measure(origin, Vec::new(), (&trace, &sample), self.of_the_game)?);
        Some(Self { input: Some(input), sample, first, ticks, played: Mutex::default(), ..*self })
    }

    pub fn trace_of(&self, attempt: &Attempt) -> Trace {
        play_or_tour(&attempt.origin, self.input.as_deref())
    }

    /// What one try costs, in ticks times nodes. It bounds the time, and gives the same answer on any machine.
    pub fn work(&self) -> usize {
        let origin = &self.first.origin;
        let nodes = origin.character().map_or(0, |character| character.body.shapes.len()) + 20;
        (self.ticks * nodes + self.played_ticks * PLAYING) * origin.plan().map_or(1, |plan| cost_of_layers(plan))
    }

    /// How many runs it has played, beyond the first.
    pub fn tries(&self) -> usize {
        self.played.lock().len()
    }

    /// `None` if the setup cannot hold the changes, or once it is cancelled.
    pub fn play(&self, changes: Vec<Cure>) -> Option<Arc<Attempt>> {
        if changes.is_empty() {
            return Some(self.first.clone());
        }
        let settings = changes.iter().map(Cure::settings).collect::<Vec<_>>().join("\n");
        if let Some(known) = self.played.lock().get(&settings) {
            return known.clone();
        }
        let attempt = self.play_anew(changes).map(Arc::new);

        self.played.lock().insert(settings, attempt.clone());
        attempt
    }

    fn play_anew(&self, changes: Vec<Cure>) -> Option<Attempt> {
        let (first, edits) = (&self.first, Vec::from_iter(changes.iter().flat_map(|change| change.edits.clone())));
        let setup = first.origin.setup().filter(|_| !self.cancelled.load(Relaxed))?.edited(&edits).ok()?;
        let origin = first.origin.with_setup(setup).ok()?;
        let trace = play_or_tour(&origin, self.input.as_deref());
        self.weigh(origin, changes, &trace)
    }

    /// Judges a run of its own input that has been played with some changes.
    pub fn weigh(&self, origin: Origin, changes: Vec<Cure>, trace: &Trace) -> Option<Attempt> {
        let (first, mut attempt) = (&self.first, measure(origin, changes, (trace, &self.sample), self.of_the_game)?);
        let comparison = Comparison::between(&first.groups, &attempt.groups);
        let grown = comparison.harms().filter(|shift| shift.kind.is_fault() && attempt.score > 0.0);
        let growth: f64 = grown.map(|Shift { kind, sizes: [was, now], .. }| badness(*kind, now - was)).sum();
        attempt.score += growth;

        let worst = |kind: Kind| [first, &attempt].map(|side| side.groups.worst_fault(kind));
        let [pop_removed, seam_removed, slide_removed] =
            [Kind::Pop, Kind::LoopSeam, Kind::FootSlide].map(worst).map(|[had, has]| had - has);
        let new_worst = |kind: Kind| {
            let [was, now] = worst(kind);
            let allowed = match kind {
                Kind::FootSlide => was * (1.0 + CHANCE),
                // What is left of a pop is called a seam if a clip happens to wrap on its frame.
                Kind::LoopSeam => was.max(pop_removed).max(FAIR_TRADE * slide_removed),
                Kind::Pop => was.max(FAIR_TRADE * slide_removed),
                _ => was,
            };
            is_harm(kind, [allowed, now], pop_removed.max(seam_removed))
                .then(|| format!("the worst {}", Shift { kind, subject: String::new(), sizes: [was, now] }))
        };
        let new_worsts: Vec<String> = Kind::ALL.into_iter().filter_map(new_worst).collect();
        attempt.harms = new_worsts.into_iter().chain(attempt.strain.harms(&first.strain)).collect();
        Some(attempt)
    }
}
