//! Pops, on every tick of any take: steps of the drawn skin that stand out from those around them.
//!
//! `course.rs` says whether one point jumps, and `jump_causes.rs` what the frames show there. Where a mixer of our own
//! pops at a switch, `switches.rs` has the exact size in place of this one.

mod corners;
mod glitches;
mod jolts;
mod verdict;

use std::cell::OnceCell;
use std::ops::Range;

use super::course::{AROUND, Course, Quiet, RANK, REACH};
use super::flips::Flips;
use super::skin::{self, Sample, Skin, Source};
use super::stances::Stances;
use super::{Candidate, JumpCause};
use crate::character::Character;
use crate::game::follows_lost_frames;
use crate::setup::Checks;
use crate::trace::Trace;

/// Where a weight leaps far or a fade is quick, a jump of so many metres counts however fast the motion around it is.
const SURELY: f32 = 0.05;
/// The clips explain a jump, and a turn of the whole body does, if they have this share of it.
pub(super) const MOST: f32 = 0.5;
/// A frame this many times as long as those around it is a hitch, in which anything may have happened.
const HITCH: f32 = 2.5;
/// Jumps within so many samples are one fault. It is the first of them, unless a later one is so many times larger.
const SAME_FAULT: usize = 2;
const MUCH_LARGER: f32 = 1.67;
/// Enough samples on either side that a report does not depend on where its range begins.
const MARGIN: usize = SAME_FAULT + REACH as usize + 3;

pub(super) fn find(
    character: &Character,
    trace: &Trace,
    stances: &mut Stances,
    limits: Checks,
    ticks: Range<usize>,
) -> Vec<Candidate> {
    let samples = &skin::samples(trace, ticks.clone(), MARGIN);
    let (skin, flips) = (Skin::new(character, trace, samples), Flips::new(character, trace));
    let shown = vec![OnceCell::new(); samples.len()];
    let mut meter = Meter { character, trace, limits, samples, shown, skin, flips, suspects: Vec::new() };
    let [first, end] = [ticks.start, ticks.end].map(|tick| samples.partition_point(|sample| sample.tick < tick));
    let (mut jumps, mut jolts) = (Vec::new(), Vec::new());
    for index in first.saturating_sub(SAME_FAULT)..(end + SAME_FAULT).min(samples.len()) {
        meter.skin.advance_to(index, stances);
        jumps.extend(meter.jump(index));
        // A mixer of our own knows its jolts exactly.
        if trace.legend.has_snapshots && (first..end).contains(&index) {
            jolts.extend(meter.jolt(index).map(|jolt| (index, jolt)));
        }
    }
    let near = |index: usize| {
        let from = jumps.partition_point(|jump| jump.index + SAME_FAULT < index);
        jumps[from..].iter().take_while(move |jump| jump.index <= index + SAME_FAULT)
    };
    let is_outdone = |jump: &Jump| {
        near(jump.index).any(|rival| match rival.index < jump.index {
            _ if jump.is_a_corner != rival.is_a_corner => jump.is_a_corner,
            true => jump.miss <= MUCH_LARGER * rival.miss,
            false => rival.miss > MUCH_LARGER * jump.miss,
        })
    };
    let pops = jumps.iter().filter(|jump| (first..end).contains(&jump.index) && !is_outdone(jump));
    let jolts = jolts.into_iter().filter(|(index, _)| near(*index).next().is_none()).map(|(_, jolt)| jolt);
    pops.filter_map(|jump| jump.candidate.clone()).chain(jolts).collect()
}

struct Jump {
    /// Its sample's.
    index: usize,
    /// In metres. Unlike the candidate's value, it is no larger on the way back from a glitch than on the way there.
    miss: f32,
    /// A corner yields to any other jump near it.
    is_a_corner: bool,
    /// `None` for a pop at a switch, which is reported with its exact size.
    candidate: Option<Candidate>,
}

/// A point whose step is out of line.
#[derive(Clone, Copy)]
struct Suspect {
    /// `None` for the root.
    point: Option<usize>,
    course: Course,
    /// In a quick fade, how far out of line the clips would be by themselves.
    own_miss: Option<f32>,
}

impl Suspect {
    fn size(&self) -> f32 {
        self.own_miss.map_or_else(|| self.course.size(), |own| self.course.miss() - own)
    }
}

struct Meter<'a> {
    character: &'a Character,
    trace: &'a Trace,
    limits: Checks,
    samples: &'a [Sample],
    /// For each sample, what the frames show there that would make the pose jump.
    shown: Vec<OnceCell<Option<JumpCause>>>,
    skin: Skin<'a>,
    flips: Flips<'a>,
    /// Those of the sample in hand that stand out, in order of their points. The root is not among them.
    suspects: Vec<Suspect>,
}

impl Meter<'_> {
    fn jump(&mut self, index: usize) -> Option<Jump> {
        let (ticks, seconds) = (self.ticks_around(index)?, self.samples[index].seconds);
        if self.skin.poser.popped_to(ticks[2]).is_some() {
            return Some(Jump { index, miss: f32::INFINITY, is_a_corner: false, candidate: None });
        }
        self.samples[index].root?;
        // A simulated root never jumps. A game's takes off and lands at once, while its level speed changes by degrees.
        let root = self.trace.legend.has_snapshots.then(|| {
            let [level, upright] = self.skin.course(Source::Drawn, index, None).parts();
            self.suspect(index, None, if level.miss() > upright.miss() { level } else { upright })
        });
        let root = root.flatten();
        if (root.is_none() && !self.skin.is_out_of_line(index, self.least())) || self.is_blind(index) {
            return None;
        }
        let quiet = self.quiet(index);
        let mut suspects = std::mem::take(&mut self.suspects);
        suspects.clear();
        let has_leapt = self.shown(index).is_some_and(JumpCause::is_a_far_leap);
        let counts = |Suspect { course, .. }: &Suspect| {
            course.stands_out(&quiet) || (has_leapt && course.miss() * seconds > SURELY)
        };
        self.skin.out_of_line(index, self.least(), Some(&quiet).filter(|_| !has_leapt)).for_each(|point| {
            suspects.extend(self.suspect_point(index, point).filter(counts));
        });
        self.suspects = suspects;
        let mut reason = self.reason(index, ticks);
        if reason.is_none() && !self.finds_glitches(index, ticks, &quiet) {
            reason = self.within_the_mix(index, ticks, &quiet);
        }
        let root = root.filter(|root| root.course.stands_alone(&quiet, 0.0) && root.course.stands_out(&quiet));
        let worst = *self.suspects.iter().chain(&root).max_by(|a, b| a.size().total_cmp(&b.size()))?;
        let candidate = self.judge(index, ticks, &worst, reason)?;
        let is_a_corner = matches!(reason, Some(JumpCause::Corner { .. })) && worst.point.is_some();
        Some(Jump { index, miss: worst.course.miss() * seconds, is_a_corner, candidate: Some(candidate) })
    }

    /// The smallest jump that counts, in metres.
    fn least(&self) -> f32 {
        self.limits.pop.min(self.limits.loop_seam) as f32
    }

    fn suspect(&self, index: usize, point: Option<usize>, course: Course) -> Option<Suspect> {
        (course.miss() * self.samples[index].seconds > self.least()).then_some(Suspect {
            point,
            course,
            own_miss: None,
        })
    }

    fn suspect_point(&self, index: usize, point: usize) -> Option<Suspect> {
        self.suspect(index, Some(point), self.skin.course(Source::Drawn, index, Some(point)))
    }

    /// The ticks of a sample, of the two before it and of the one after.
    fn ticks_around(&self, index: usize) -> Option<[usize; 4]> {
        Some(self.samples.get(index.checked_sub(2)?..)?.first_chunk()?.each_ref().map(|sample| sample.tick))
    }

    fn is_hitch(&self, index: usize) -> bool {
        let near = AROUND.iter().filter_map(|offset| self.samples.get(index.checked_add_signed(*offset)?));
        2 * near.clone().filter(|near| self.samples[index].seconds > HITCH * near.seconds).count() > near.count()
    }

    /// Across a hitch, or with one side alone to go by, any curve in a fast move looks like a jump. A whole fade may
    /// have run in frames that were lost.
    fn is_blind(&self, index: usize) -> bool {
        match self.shown(index) {
            Some(JumpCause::Cut { .. } | JumpCause::Sum(_)) => {
                self.is_hitch(index) && follows_lost_frames(self.trace, self.samples[index].tick)
            }
            Some(_) => self.is_hitch(index),
            None => {
                self.is_hitch(index) || [index - 1, index + 1].iter().any(|side| self.samples[*side].root.is_none())
            }
        }
    }

    /// The samples that show what is usual around one. Those of other cuts do not, or a pop that repeats would hide itself.
    fn quiet(&self, index: usize) -> Quiet {
        let is_cut = |index: usize| self.shown(index).is_some_and(|shown| !shown.is_a_wrap());
        let is_quiet = |near: usize| !is_cut(near) && !is_cut(near.saturating_sub(1));
        let quiet = AROUND.map(|offset| index.checked_add_signed(offset).is_some_and(is_quiet));
        if quiet.iter().filter(|quiet| **quiet).count() > RANK { quiet } else { [true; AROUND.len()] }
    }
}
