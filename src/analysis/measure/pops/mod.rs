//! Pops, on every tick of any take: steps of the drawn skin that stand out from those around them.
//!
//! `course.rs` says whether one point jumps, and `jump_causes.rs` what the frames show there. Where a mixer of our own
//! pops at a switch, `switches.rs` has the exact size in place of this one.

use std::cell::OnceCell;
use std::ops::Range;

use glam::{Quat, Vec3, Vec3A};

use super::course::{AROUND, Course, Quiet, RANK, REACH, STANDS_ALONE, STANDS_OUT};
use super::flips::Flips;
use super::joints::beyond;
use super::judder::Part;
use super::skin::{self, Sample, Skin, Source};
use super::stances::Stances;
use super::{Candidate, Evidence, JumpCause, jump_causes, seams};
use crate::analysis::Kind;
use crate::character::Character;
use crate::game::{best_yaw, is_rebuildable};
use crate::setup::Checks;
use crate::trace::Trace;

/// A jump for no reason must be this many metres: animators snap joints too.
const UNEXPLAINED: f32 = 0.02;
/// Where a weight leaps far, a jump of so many metres counts however fast the motion around it is.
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
            true => jump.miss <= MUCH_LARGER * rival.miss,
            false => rival.miss > MUCH_LARGER * jump.miss,
        })
    };
    let pops = jumps.iter().filter(|jump| (first..end).contains(&jump.index) && !is_outdone(jump));
    let jolts = jolts.into_iter().filter(|(index, _)| near(*index).next().is_none()).map(|(_, jolt)| jolt);
    pops.filter_map(|jump| jump.candidate.clone()).chain(jolts).collect()
}

/// The degrees by which the body turns about the vertical, where that is most of how it moves, as when a game turns a
/// node under its root.
fn turn_of_the_whole(before: &[Vec3A], after: &[Vec3A]) -> Option<f64> {
    let pairs = || before.iter().zip(after).map(|(from, to)| (Vec3::from(*from), Vec3::from(*to)));
    let degrees = best_yaw(pairs());
    let left = |turn: Quat| pairs().map(|(from, to)| (turn * from).distance(to)).sum::<f32>();
    (left(Quat::from_rotation_y(degrees.to_radians())) < MOST * left(Quat::IDENTITY)).then_some(degrees.abs().into())
}

fn is_a_finger(joint: &str) -> bool {
    let names = ["finger", "thumb", "index", "middle", "ring", "little", "pinky"];
    crate::text::words(joint).iter().any(|word| names.contains(&word.as_str()))
}

struct Jump {
    /// Its sample's.
    index: usize,
    /// In metres. Unlike the candidate's value, it is no larger on the way back from a glitch than on the way there.
    miss: f32,
    /// `None` for a pop at a switch, which is reported with its exact size.
    candidate: Option<Candidate>,
}

/// A point whose step is out of line.
#[derive(Clone, Copy)]
struct Suspect {
    /// `None` for the root.
    point: Option<usize>,
    course: Course,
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

/// Is it a jump?
impl Meter<'_> {
    fn jump(&mut self, index: usize) -> Option<Jump> {
        let (ticks, seconds) = (self.ticks_around(index)?, self.samples[index].seconds);
        if self.skin.poser.popped_to(ticks[2]).is_some() {
            return Some(Jump { index, miss: f32::INFINITY, candidate: None });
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
        let reason = self.reason(index, ticks);
        if reason.is_none() && !self.finds_glitches(index, ticks, &quiet) {
            self.suspects.clear();
        }
        let root = root.filter(|root| root.course.stands_alone(&quiet, 0.0) && root.course.stands_out(&quiet));
        let worst = *self.suspects.iter().chain(&root).max_by(|a, b| a.course.size().total_cmp(&b.course.size()))?;
        let candidate = self.judge(index, ticks, &worst, reason)?;
        Some(Jump { index, miss: worst.course.miss() * seconds, candidate: Some(candidate) })
    }

    /// The smallest jump that counts, in metres.
    fn least(&self) -> f32 {
        self.limits.pop.min(self.limits.loop_seam) as f32
    }

    fn suspect(&self, index: usize, point: Option<usize>, course: Course) -> Option<Suspect> {
        (course.miss() * self.samples[index].seconds > self.least()).then_some(Suspect { point, course })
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

    /// Across a hitch, or with one side alone to go by, any curve in a fast move looks like a jump.
    fn is_blind(&self, index: usize) -> bool {
        match self.shown(index) {
            Some(JumpCause::Cut { .. } | JumpCause::Sum(_)) => false,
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

    /// Whether a suspect jumps with no reason in the frames, and not as its clips do. A small glitch in a fast move
    /// stands out only from what the clips say, and is then added to the suspects.
    fn finds_glitches(&mut self, index: usize, ticks: [usize; 4], quiet: &Quiet) -> bool {
        // With nothing after the mixer, what is drawn is what the clips say.
        if !self.trace.has_poses() && !ticks.iter().any(|tick| self.skin.poser.is_smoothed(*tick)) {
            return false;
        }
        let points = self.unlike_their_clips(index);
        if points.is_empty() {
            return false;
        }
        self.skin.pose_clips(index, REACH);
        let (skin, seconds) = (&self.skin, self.samples[index].seconds);
        let course = |source: Source, point: usize| skin.course(source, index, Some(point));
        let stray = |point: usize| course(Source::Drawn, point).less(&course(Source::Clips, point));
        let stands_alone = |own: &Course, any: &dyn Fn(usize) -> Course, of_body: &OnceCell<f32>| {
            let largest = || (0..skin.len()).map(|point| any(point).usual(quiet)).fold(0.0, f32::max);
            (own.miss() * seconds > UNEXPLAINED && own.stands_out(quiet))
                && own.stands_alone(quiet, *of_body.get_or_init(largest))
        };
        let (of_body, of_strays) = (OnceCell::new(), OnceCell::new());
        let is_a_glitch = |Suspect { point, course: drawn }: &Suspect| {
            stands_alone(drawn, &|point| course(Source::Drawn, point), &of_body)
                || stands_alone(&drawn.less(&skin.course(Source::Clips, index, *point)), &stray, &of_strays)
        };
        let suspects = points.iter().filter_map(|point| self.suspect_point(index, *point));
        let glitches: Vec<Suspect> = suspects.filter(is_a_glitch).collect();
        // What the clips do on the same frame is no part of a glitch, however much larger.
        self.suspects.retain(|suspect| suspect.point.is_some_and(|point| points.contains(&point)));
        self.suspects.extend(&glitches);
        self.suspects.sort_by_key(|suspect| suspect.point);
        self.suspects.dedup_by_key(|suspect| suspect.point);
        let worst = glitches.iter().max_by(|a, b| a.course.miss().total_cmp(&b.course.miss()));
        worst.is_some_and(|glitch| !self.is_in_an_unmixed_layer(ticks, glitch))
    }

    /// The points that may be glitches, and whose clips do not have most of their jump.
    fn unlike_their_clips(&mut self, index: usize) -> Vec<usize> {
        if !self.skin.is_out_of_line(index, self.least()) {
            return Vec::new();
        }
        self.skin.pose_clips(index, 1);
        let (may_stray, mut points) = (self.skin.may_stray(index, UNEXPLAINED), Vec::new());
        let miss = |source: Source, point: usize| self.skin.course_within(1, source, index, Some(point)).miss();
        self.skin.out_of_line(index, self.least(), None).for_each(|point| {
            let may_stand_out = may_stray(point) || self.suspects.iter().any(|suspect| suspect.point == Some(point));
            points.extend(
                (may_stand_out && miss(Source::Clips, point) < MOST * miss(Source::Drawn, point)).then_some(point),
            );
        });
        points
    }

    /// A layer whose mask is not known is not in the rebuilt pose, so its clip is looked at alone.
    fn is_in_an_unmixed_layer(&mut self, ticks: [usize; 4], suspect: &Suspect) -> bool {
        let (trace, Some(point)) = (self.trace, suspect.point) else { return false };
        let mut unmixed = (1..trace.legend.layers.len()).filter(|layer| trace.legend.layers[*layer].overlay.is_none());
        unmixed.any(|layer| {
            let leaves = ticks.map(|tick| trace.frame(tick).layer(layer).current().lead());
            let [Some(a), Some(b), Some(c), Some(d)] = leaves else { return false };
            [a, b, c].iter().all(|leaf| leaf.clip == d.clip) && d.entry.measured.is_some() && {
                let at = [a, b, c, d].map(|leaf| Vec3::from(self.skin.of_clip(&leaf)[point]));
                let velocity =
                    |step: usize| (at[step + 1] - at[step]) / trace.clock.between(ticks[step], ticks[step + 1]) as f32;
                beyond(velocity(1), [velocity(0), velocity(2)]).length() >= MOST * suspect.course.miss()
            }
        })
    }
}

/// Why?
impl Meter<'_> {
    fn shown(&self, index: usize) -> Option<JumpCause> {
        let between = || jump_causes::between(self.character, self.trace, self.ticks_around(index)?);
        *self.shown.get(index)?.get_or_init(between)
    }

    /// What would make the pose jump on a sample. A wrap would only if its clip has a seam.
    fn reason(&mut self, index: usize, ticks: [usize; 4]) -> Option<JumpCause> {
        match self.shown(index) {
            _ if self.suspects.is_empty() => None,
            None => self.flips.between(&mut self.skin.poser, [ticks[1], ticks[2]]),
            Some(shown) => Some(shown).filter(|_| {
                let has_a_seam =
                    |leaf| seams::gap(self.character, &leaf).is_some_and(|gap| gap > self.limits.loop_seam);
                shown.wrapped(self.trace, ticks[2]).is_none_or(has_a_seam)
            }),
        }
    }

    /// The kind and the cause of a jump of the skin.
    fn cause(
        &mut self,
        index: usize,
        ticks: [usize; 4],
        worst: &Suspect,
        reason: Option<JumpCause>,
    ) -> (Kind, Option<JumpCause>) {
        let (trace, shown) = (self.trace, self.shown(index));
        // Where the clips are the game's own, they show whether they made the jump.
        if self.character.engine.is_some() && trace.has_poses() {
            self.skin.pose_clips(index, REACH);
            let in_clips = self.skin.course(Source::Clips, index, worst.point).miss();
            if in_clips < MOST * worst.course.miss() && !self.is_in_an_unmixed_layer(ticks, worst) {
                return (Kind::Pop, None);
            }
        }
        match shown.and_then(|shown| shown.wrapped(trace, ticks[2])) {
            Some(_) if reason.is_some() || !is_rebuildable(trace.frame(ticks[2])) => (Kind::LoopSeam, shown),
            // A game that leaves a clip's travel in the pose takes it all back at each lap.
            Some(leaf) if leaf.measured(self.character).motion.travel.is_some() && trace.has_poses() => {
                (Kind::Pop, shown)
            }
            _ => (Kind::Pop, reason.or_else(|| jump_causes::layer_change(trace, [ticks[1], ticks[2]]))),
        }
    }

    /// `None` for a jump that is under its limit, or is one of the fits of a judder.
    fn judge(
        &mut self,
        index: usize,
        ticks: [usize; 4],
        worst: &Suspect,
        reason: Option<JumpCause>,
    ) -> Option<Candidate> {
        let Sample { tick, seconds, .. } = self.samples[index];
        let is_of_weights = matches!(reason, Some(JumpCause::Cut { .. } | JumpCause::Leap { .. } | JumpCause::Sum(_)));
        let part = if worst.point.is_none() { Some(Part::Root) } else { (!is_of_weights).then_some(Part::Clip) };
        if self.trace.legend.has_snapshots && part.is_some_and(|part| part.judders(self.trace, self.limits.pop, tick)) {
            return None;
        }
        let (kind, cause) =
            if worst.point.is_some() { self.cause(index, ticks, worst, reason) } else { (Kind::Pop, reason) };
        let [was, is] = [index - 1, index].map(|index| self.skin.points(Source::Drawn, index));
        if let Some(degrees) = turn_of_the_whole(was, is).filter(|_| cause.is_none()) {
            return Some(Candidate::new(Kind::Heading, tick, degrees, Evidence::Heading { is_at_once: true }));
        }
        let limit = if kind == Kind::LoopSeam { self.limits.loop_seam } else { self.limits.pop };
        let size = Some(f64::from(worst.course.size() * seconds)).filter(|size| *size > limit)?;
        let usual_speed = worst.course.sides()?.iter().map(|side| side.length()).fold(f32::MAX, f32::min);
        let (joint, is_of_fingers) = self.joint(worst.point, cause);
        let candidate = self.placed(Candidate::new(kind, tick, size, Evidence::Jump(cause)), index, worst.point)?;
        Some(Candidate { joint, is_of_fingers, usual_step: f64::from(usual_speed) / 60.0, ..candidate })
    }
}

/// Which joint?
impl Meter<'_> {
    fn node(&self, point: usize) -> usize {
        self.character.body.sparse_landmarks().node(point)
    }

    /// The joint to name for the point that jumps furthest, and whether only fingers jump. Otherwise a finger stands
    /// for its hand.
    fn joint(&self, point: Option<usize>, cause: Option<JumpCause>) -> (Option<String>, bool) {
        let (character, Some(point)) = (self.character, point) else { return (None, false) };
        let mut points = self.suspects.iter().filter_map(|suspect| suspect.point);
        let is_of_fingers = points.all(|point| is_a_finger(character.node_name(self.node(point))));
        let mut ancestry = character.body.rig.skeleton.ancestry(self.node(point));
        let node = match cause {
            Some(JumpCause::Flip { node, .. }) => Some(node),
            _ => ancestry.find(|node| is_of_fingers || !is_a_finger(character.node_name(*node))),
        };
        let name = character.node_name(node.unwrap_or(self.node(point)));
        (Some(name.to_owned()), is_a_finger(name))
    }

    /// From where a point's earlier velocity would have put it, to where it is.
    fn placed(&self, candidate: Candidate, index: usize, point: Option<usize>) -> Option<Candidate> {
        let (sample, course) = (&self.samples[index], self.skin.course(Source::Drawn, index, point));
        let (world, miss) = (
            self.trace.frame(sample.tick).world_from_character(),
            (course.at(0)? - course.sides()?[0]) * sample.seconds,
        );
        let place = match point.map(|point| Vec3::from(self.skin.points(Source::Drawn, index)[point])) {
            Some(at) => [at - miss, at].map(|at| world.transform_point3(at)),
            None => [Vec3::from(world.translation) - miss, world.translation.into()],
        };
        let joint = point.map(|point| self.character.node_name(self.node(point)).to_owned());
        Some(Candidate { joint, place: Some(place), ..candidate })
    }

    /// A lasting change of velocity at a switch, or anywhere in a run that tells of none.
    fn jolt(&self, index: usize) -> Option<Candidate> {
        let [before, sample] = self.samples.get(index.checked_sub(1)?..)?.first_chunk()?;
        let switch = self.trace.transitions_in(before.tick + 1..sample.tick + 1).next();
        if (switch.is_none() && self.trace.has_clips()) || self.is_hitch(index) {
            return None;
        }
        let (limit, quiet) = (self.limits.jolt as f32, self.quiet(index));
        let course = |point: Option<usize>| self.skin.course(Source::Drawn, index, point);
        let joints = (0..self.skin.len()).map(Some);
        let change = |point: Option<usize>| self.skin.course_within(1, Source::Drawn, index, point).change(0);
        let changes = joints.clone().chain([None]).filter_map(|point| Some((point, change(point)?)));
        let (point, change) = changes
            .filter(|(point, change)| *change > limit && *change >= STANDS_OUT * course(*point).usual(&quiet))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let of_body = || joints.map(|point| course(point).usual(&quiet)).fold(0.0, f32::max);
        let is_first = course(point).change(-1).is_none_or(|earlier| earlier <= limit);
        if switch.is_none() && (change < STANDS_ALONE * of_body() || !is_first) {
            return None;
        }
        let evidence = switch.map_or(Evidence::Jump(None), Evidence::Switch);
        self.placed(Candidate::new(Kind::Jolt, sample.tick, change.into(), evidence), index, point)
    }
}
