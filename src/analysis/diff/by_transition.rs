//! Two runs, compared by what each transition does and not by when it comes.
//!
//! B is worse if a fault is new or has grown, even in a transition that A never took. It is better if one has gone or
//! shrunk, and none is worse. What B could not measure is never better.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::comparison::is_harm;
use crate::analysis::{Finding, Groups, Kind};
use crate::trace::{Trace, Transition};

/// A fault has changed once it is so many times its other size. Two playings of one build switch in other phases.
const CHANGED: f64 = 1.25;
/// A fade has changed by this share. A game's is timed by its frames, so there it must also change by over a frame.
const FADE_NOISE: f64 = 0.02;
/// Of a long run, about so many ticks are looked at for the clips that it plays.
const MOST_TICKS: usize = 20_000;

#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub trace: &'a Trace,
    /// The first tick that counts.
    pub start: usize,
    pub groups: &'a Groups,
    /// The kinds of fault that may be there unseen.
    pub hidden: &'a [Kind],
}

/// How B stands against A, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Worse,
    NewWithAFault,
    Better,
    /// Only the fade differs.
    Changed,
    New,
    Gone,
    Same,
}

/// A transition or, for a fault that is in none, a clip.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub name: String,
    /// In A and in B, if that run has it.
    pub sides: [Option<Side>; 2],
    pub standing: Standing,
    /// The kinds of fault that got worse, and then those that got better.
    pub shifted: Vec<Kind>,
}

#[derive(Clone, Debug)]
pub(crate) struct Side {
    /// How many times the transition is taken, and the median of its fades in seconds. `None` for a clip.
    pub taken: Option<(usize, f64)>,
    worst: BTreeMap<Kind, Finding>,
    hidden: Vec<Kind>,
    /// The tick that goes with the other side's: a switch, or a clip's fault.
    pub tick: usize,
    /// The last tick of that fade and of its fault.
    pub last_tick: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub rows: Vec<Row>,
}

/// What one run has under each name.
struct Index<'a> {
    run: Run<'a>,
    transitions: BTreeMap<String, Vec<Transition>>,
    /// Ticks on which each node, clip and state plays.
    plays: BTreeMap<&'a str, Vec<usize>>,
    worst: BTreeMap<String, BTreeMap<Kind, Finding>>,
}

impl Standing {
    pub fn is_worse(self) -> bool {
        self <= Self::NewWithAFault
    }

    pub fn word(self) -> &'static str {
        ["worse", "new, with a fault", "better", "changed", "new", "gone", "same"][self as usize]
    }
}

impl Side {
    fn size(&self, kind: Kind) -> f64 {
        self.worst.get(&kind).map_or(0.0, |worst| worst.value)
    }

    pub fn has_fault(&self, kind: Kind) -> bool {
        self.worst.get(&kind).is_some_and(Finding::is_fault)
    }

    fn is_unknown(&self, kind: Kind) -> bool {
        self.hidden.contains(&kind) && !self.worst.contains_key(&kind)
    }

    fn exceeds(&self, other: &Self, kind: Kind) -> bool {
        self.has_fault(kind) && (self.size(kind) > CHANGED * other.size(kind) || !other.worst.contains_key(&kind))
    }

    /// Whether it has a fault that is larger, and not just one that a pop had hidden.
    fn is_worse(&self, before: &Self, kind: Kind) -> bool {
        let pop_removed = if before.exceeds(self, Kind::Pop) { before.size(Kind::Pop) } else { 0.0 };
        self.exceeds(before, kind)
            && (pop_removed == 0.0 || is_harm(kind, [before.size(kind), self.size(kind)], pop_removed))
    }

    /// The worst of a kind, such as "24 cm". It is "?" where the run could not show one.
    pub fn size_in_words(&self, kind: Kind) -> String {
        let none = if self.is_unknown(kind) { "?" } else { "none" };
        self.worst.get(&kind).map_or(none.to_owned(), |worst| kind.format(worst.value))
    }

    /// The times that it is taken, its fade, its worst pop and its worst slide.
    pub fn cells(&self) -> [String; 4] {
        let fade = |seconds: f64| if seconds > 0.0 { format!("{:.0} ms", 1000.0 * seconds) } else { "cut".to_owned() };
        let (times, fade) = self.taken.map(|(times, seconds)| (times.to_string(), fade(seconds))).unwrap_or_default();
        [times, fade, self.size_in_words(Kind::Pop), self.size_in_words(Kind::FootSlide)]
    }
}

impl Row {
    /// The names of a side's cells, each with the kind of fault that it shows.
    pub const COLUMNS: [(&str, Option<Kind>); 4] =
        [("taken", None), ("fade", None), ("pop", Some(Kind::Pop)), ("slide", Some(Kind::FootSlide))];

    /// The faults that have no column, such as "loop seam none → 12 cm".
    pub fn other_faults(&self) -> Vec<String> {
        let size = |kind: Kind| self.sides.iter().flatten().map(|side| side.size_in_words(kind)).collect::<Vec<_>>();
        let is_other = |kind: &Kind| {
            Self::COLUMNS.iter().all(|(_, shown)| *shown != Some(*kind))
                && self.sides.iter().flatten().any(|side| side.has_fault(*kind))
        };
        let in_words = |kind: Kind| format!("{} {}", kind.label().to_lowercase(), size(kind).join(" → "));
        Kind::ALL.into_iter().filter(is_other).map(in_words).collect()
    }

    /// By how much its first shifted fault changed.
    fn shift(&self) -> f64 {
        let size =
            |side: &Option<Side>| side.as_ref().zip(self.shifted.first()).map_or(0.0, |(side, kind)| side.size(*kind));
        (size(&self.sides[0]) - size(&self.sides[1])).abs()
    }
}

impl Table {
    pub fn between(runs: [Run; 2]) -> Self {
        let indices = runs.map(Index::new);
        let faulty =
            indices.iter().flat_map(|index| &index.worst).filter(|(_, worst)| worst.values().any(Finding::is_fault));
        let taken = indices.iter().flat_map(|index| index.transitions.keys()).map(String::as_str);
        let names: BTreeSet<&str> = taken.chain(faulty.map(|(name, _)| name.as_str())).collect();
        let mut rows: Vec<Row> = names.into_iter().map(|name| row(name, &indices)).collect();
        rows.sort_by(|a, b| a.standing.cmp(&b.standing).then(b.shift().total_cmp(&a.shift())));
        Self { rows }
    }

    pub fn is_worse(&self) -> bool {
        self.rows.iter().any(|row| row.standing.is_worse())
    }

    /// Such as "B is worse: 1 worse, 2 better, 6 same."
    pub fn summary(&self) -> String {
        let verdict = match self.rows.first().map(|row| row.standing) {
            None => return "Neither run has a transition or a fault.".to_owned(),
            Some(standing) if standing.is_worse() => "B is worse",
            Some(Standing::Better) => "B is better",
            Some(_) => "B is no worse",
        };
        let tally = |alike: &[Row]| format!("{} {}", alike.len(), alike[0].standing.word().replace(',', ""));
        format!(
            "{verdict}: {}.",
            self.rows.chunk_by(|a, b| a.standing == b.standing).map(tally).collect::<Vec<_>>().join(", ")
        )
    }
}

impl<'a> Index<'a> {
    fn new(run: Run<'a>) -> Self {
        let (trace, ticks) = (run.trace, run.start..run.trace.len());
        let mut index = Self { run, transitions: BTreeMap::new(), plays: BTreeMap::new(), worst: BTreeMap::new() };
        for transition in trace.shown_transitions(ticks.clone()) {
            index.transitions.entry(trace.legend.switch_name(&transition.switch)).or_default().push(transition);
        }
        for tick in ticks.clone().step_by(ticks.len() / MOST_TICKS + 1) {
            for layer in trace.frame(tick).layers().filter(|layer| layer.weight() > 0.0) {
                let clips =
                    layer.current().leaves().filter(|leaf| leaf.share > 0.0).map(|leaf| leaf.entry.name.as_str());
                let names = clips.chain([layer.current().name(), layer.state_name()]).filter(|name| !name.is_empty());
                names.for_each(|name| index.plays.entry(name).or_default().push(tick));
            }
        }
        let mut findings: Vec<&Finding> =
            run.groups.worst_first().into_iter().flat_map(|group| &group.findings).map(|one| &**one).collect();
        findings.sort_by(|a, b| Finding::worst_first(a, b));
        for finding in findings.into_iter().filter(|one| one.kind.is_fault()) {
            let name = index.row_of(finding);
            index.worst.entry(name).or_default().entry(finding.kind).or_insert_with(|| finding.clone());
        }
        index
    }

    /// A game may pass through a clip within one frame. A cut to that clip belongs to the switch that the frame shows.
    fn row_of(&self, finding: &Finding) -> String {
        let is_never_taken = finding.subject.contains(" → ") && !self.plays(&finding.subject);
        let switch = self.run.trace.shown_transitions(finding.tick..finding.tick + 1).next().filter(|_| is_never_taken);
        switch.map_or(finding.subject.clone(), |switch| self.run.trace.legend.switch_name(&switch.switch))
    }

    fn plays(&self, name: &str) -> bool {
        self.transitions.contains_key(name) || self.plays.contains_key(name)
    }

    fn side(&self, name: &str) -> Side {
        let taken = self.transitions.get(name).map(|all| {
            // A game's fade that was cut short has a length that is only guessed.
            let whole =
                all.iter().filter(|one| one.cut_short_at.is_none() || all.iter().all(|one| one.cut_short_at.is_some()));
            let mut fades: Vec<f64> = whole.map(|one| one.switch.fade.duration).collect();
            fades.sort_by(f64::total_cmp);
            (all.len(), fades[fades.len() / 2])
        });
        let (worst, start) = (self.worst.get(name).cloned().unwrap_or_default(), self.run.start);
        Side { taken, worst, hidden: self.run.hidden.to_vec(), tick: start, last_tick: start }
    }

    /// Chooses a side's tick: that of a finding, or else the one that is most like the other run's.
    fn place(&self, name: &str, side: &mut Side, kind: Option<Kind>, like: Option<(&Trace, usize)>) {
        let (trace, finding) = (self.run.trace, kind.and_then(|kind| side.worst.get(&kind)));
        let unlikeness = |tick: usize| like.map_or(0.0, |(other, at)| unlikeness([(trace, tick), (other, at)]));
        let switch = self.transitions.get(name).and_then(|all| match finding {
            Some(finding) => all.iter().rfind(|one| one.tick < finding.ticks.end.max(finding.tick + 1)).or(all.first()),
            None => all.iter().min_by(|a, b| unlikeness(a.tick).total_cmp(&unlikeness(b.tick))),
        });
        let playing = || self.plays.get(name)?.iter().copied().min_by(|a, b| unlikeness(*a).total_cmp(&unlikeness(*b)));
        side.tick =
            switch.map(|switch| switch.tick).or(finding.map(|it| it.tick)).or_else(playing).unwrap_or(side.tick);
        let ends = [switch.map(|switch| switch.tick + switch.ticks), finding.map(|finding| finding.ticks.end)];
        side.last_tick = ends.into_iter().flatten().fold(side.tick, usize::max).min(trace.len().saturating_sub(1));
    }
}

/// How far apart two runs are just before a tick of each: in the phase of what plays, and in how far it has faded in.
fn unlikeness(both: [(&Trace, usize); 2]) -> f64 {
    let [a, b] = both.map(|(trace, tick)| trace.frame_before(tick).base().current());
    let apart = (a.phase() - b.phase()).abs();
    apart.min(1.0 - apart) + (a.weight - b.weight).abs()
}

fn row(name: &str, indices: &[Index; 2]) -> Row {
    // A fault of a layer, a param or the whole run is under a name that neither plays, and so that both have.
    let is_in_both = indices.iter().all(|index| !index.plays(name)) && !name.contains(" → ");
    let has = |index: &Index| is_in_both || index.plays(name) || index.worst.contains_key(name);
    let mut sides = indices.each_ref().map(|index| has(index).then(|| index.side(name)));
    let kinds = |is_shifted: &dyn Fn(Kind) -> bool| -> Vec<Kind> {
        Kind::ALL.into_iter().filter(|kind| is_shifted(*kind)).collect()
    };
    let (standing, shifted) = match &sides {
        [Some(a), Some(b)] => {
            let worse = kinds(&|kind| b.is_worse(a, kind));
            let better = kinds(&|kind| a.exceeds(b, kind) && !b.is_unknown(kind));
            let standing = match () {
                () if !worse.is_empty() => Standing::Worse,
                () if !better.is_empty() => Standing::Better,
                () if has_another_fade(a, b, indices) => Standing::Changed,
                () => Standing::Same,
            };
            (standing, [worse, better].concat())
        }
        [None, Some(b)] => {
            let faults = kinds(&|kind| b.has_fault(kind));
            (if faults.is_empty() { Standing::New } else { Standing::NewWithAFault }, faults)
        }
        _ => (Standing::Gone, Vec::new()),
    };
    let worst = sides.iter().flatten().flat_map(|side| side.worst.values()).min_by(|a, b| Finding::worst_first(a, b));
    let kind = shifted.first().copied().or(worst.map(|worst| worst.kind));
    let size = |side: &Option<Side>| side.as_ref().zip(kind).map_or(0.0, |(side, kind)| side.size(kind));
    // The run with the larger fault chooses the moment, and the other follows it.
    let order = if size(&sides[0]) > size(&sides[1]) { [0, 1] } else { [1, 0] };
    let mut like = None;
    for run in order {
        let Some(side) = &mut sides[run] else { continue };
        indices[run].place(name, side, kind, like);
        like = Some((indices[run].run.trace, side.tick));
    }
    Row { name: if name.is_empty() { "the whole run" } else { name }.to_owned(), sides, standing, shifted }
}

fn has_another_fade(a: &Side, b: &Side, indices: &[Index; 2]) -> bool {
    let traces = indices.iter().map(|index| index.run.trace).filter(|trace| trace.legend.has_snapshots);
    let frame = traces.map(|trace| 1.01 * trace.clock.mean_step()).fold(0.0, f64::max);
    a.taken.zip(b.taken).is_some_and(|((_, a), (_, b))| (a - b).abs() > (FADE_NOISE * a).max(frame))
}
