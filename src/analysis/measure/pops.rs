//! Pops and jolts in frames that are snapshots: steps that stand out from those around them.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::joints::beyond;
use super::judder::Part;
use super::motion::{Points, Sample};
use super::{Candidate, Evidence, JumpCause, jump_causes, mid_fade, seams};
use crate::analysis::Kind;
use crate::character::Character;
use crate::game::{best_yaw, is_rebuildable};
use crate::setup::Checks;
use crate::trace::{TimeJump, Trace};

/// The samples whose changes of velocity show what is usual. The nearest are left out, since a pop disturbs them.
const AROUND: [isize; 10] = [-6, -5, -4, -3, -2, 3, 4, 5, 6, 7];
/// The usual is the third largest of those, so that one other pop nearby hides nothing.
const RANK: usize = 2;
/// How many times the joint's usual a jump must be, where the frames show a reason for it.
const WITH_A_REASON: f32 = 2.5;
/// With no reason, a jump must meet either of these.
const ODD_FOR_JOINT: TimesUsual = TimesUsual { joint: 7.0, body: 2.0 };
const ODD_FOR_BODY: TimesUsual = TimesUsual { joint: 0.0, body: 5.0 };
/// A point that turns back by this many times its usual is a glitch.
const SPIKE: f32 = 5.0;
/// With no clips to compare, a jump for no reason must be so many times the limit: animators snap joints too.
const WITH_NO_CLIPS: f64 = 2.0;
/// A game whose joints move within this many metres a frame of their clips follows them exactly.
const EXACT: f32 = 0.004;
/// Such a game's joint has glitched if it strays by so many times that.
const STRAY: f32 = 5.0;
/// A frame this many times as long as those around it is a hitch, in which anything may have happened.
const HITCH: f32 = 2.5;
/// Jumps within so many samples are one fault. It is the first of them, unless a later one is so many times larger.
const SAME_FAULT: usize = 2;
const MUCH_LARGER: f32 = 1.67;
/// Enough samples on either side that a report does not depend on where its range begins.
const MARGIN: usize = 16;

/// How many times the joint's usual change, and the whole body's, a jump must be.
struct TimesUsual {
    joint: f32,
    body: f32,
}

pub(super) fn find(character: &Character, trace: &Trace, limits: Checks, ticks: Range<usize>) -> Vec<Candidate> {
    let mut points = Points::new(character, trace);
    let samples = points.samples(ticks.clone(), MARGIN);
    let mut meter = Meter { character, trace, limits, points, samples: &samples };
    let jumps: Vec<Option<Jump>> = (0..samples.len()).map(|index| meter.jump(index, None)).collect();
    let near = |index: usize| {
        (index.saturating_sub(SAME_FAULT)..=index + SAME_FAULT)
            .filter_map(|other| Some((other, jumps.get(other)?.as_ref()?)))
    };
    let mut found = Vec::new();
    for (index, _) in samples.iter().enumerate().filter(|(_, sample)| ticks.contains(&sample.tick)) {
        let is_outdone = |jump: &Jump| {
            near(index).any(|(other, rival)| {
                if other < index {
                    jump.off_course <= MUCH_LARGER * rival.off_course
                } else {
                    rival.off_course > MUCH_LARGER * jump.off_course
                }
            })
        };
        match &jumps[index] {
            Some(jump) => found.extend((!is_outdone(jump)).then(|| jump.candidate.clone())),
            None if near(index).next().is_none() => found.extend(meter.jolt(index)),
            None => {}
        }
    }
    found
}

/// The pops of a simulated take that come after a switch, as against at it. Its own frames say where to look.
pub(super) fn within_fades(
    character: &Character,
    trace: &Trace,
    limits: Checks,
    ticks: Range<usize>,
) -> Vec<Candidate> {
    let confirm = |(tick, jump_cause): (usize, JumpCause)| {
        let mut points = Points::new(character, trace);
        let samples = points.samples(tick..tick + 1, MARGIN / 2);
        let index = samples.iter().position(|sample| sample.tick == tick)?;
        let jump = Meter { character, trace, limits, points, samples: &samples }.jump(index, Some(jump_cause))?;
        Some(jump.candidate).filter(|pop| pop.joint.is_some())
    };
    mid_fade::suspects(character, trace, ticks).into_iter().filter_map(confirm).collect()
}

/// The degrees by which the body turns about the vertical, where that is most of how it moves, as when a game turns a
/// node under its root.
fn turn_of_the_whole(before: &[Vec3], after: &[Vec3]) -> Option<f64> {
    let pairs = || before.iter().copied().zip(after.iter().copied());
    let degrees = best_yaw(pairs());
    let left = |turn: Quat| pairs().map(|(from, to)| (turn * from).distance(to)).sum::<f32>();
    (left(Quat::from_rotation_y(degrees.to_radians())) < 0.4 * left(Quat::IDENTITY)).then_some(degrees.abs().into())
}

fn is_a_finger(joint: &str) -> bool {
    let names = ["finger", "thumb", "index", "middle", "ring", "little", "pinky"];
    crate::text::words(joint).iter().any(|word| names.contains(&word.as_str()))
}

struct Jump {
    candidate: Candidate,
    /// In metres. Unlike the candidate's value, it is no larger on the way back from a glitch than on the way there.
    off_course: f32,
}

struct Meter<'a> {
    character: &'a Character,
    trace: &'a Trace,
    limits: Checks,
    points: Points<'a>,
    samples: &'a [Sample],
}

impl Meter<'_> {
    /// A point's change of velocity on a sample, unless a break hides it.
    fn change(&self, index: usize, point: usize) -> Option<f32> {
        let (before, sample) = (self.samples.get(index.checked_sub(1)?)?, self.samples.get(index)?);
        (!before.is_break && !sample.is_break).then(|| sample.velocities[point].distance(before.velocities[point]))
    }

    fn ticks_around(&self, index: usize) -> Option<[usize; 4]> {
        Some(self.samples.get(index.checked_sub(2)?..)?.first_chunk()?.each_ref().map(|sample| sample.tick))
    }

    /// The samples that show what is usual around one. Those of other cuts do not, or a pop that repeats would hide itself.
    fn usual_samples(&self, index: usize) -> [Option<usize>; AROUND.len()] {
        let is_cut = |index: usize| {
            let jump_cause =
                self.ticks_around(index).and_then(|ticks| jump_causes::between(self.character, self.trace, ticks));
            jump_cause.is_some_and(|jump_cause| !matches!(jump_cause, JumpCause::Time { jump: TimeJump::Wrap, .. }))
        };
        let all = AROUND.map(|offset| index.checked_add_signed(offset));
        let quiet = all.map(|near| near.filter(|near| !is_cut(*near) && !is_cut(near.saturating_sub(1))));
        if quiet.iter().flatten().count() > RANK { quiet } else { all }
    }

    /// The change of velocity that is usual for a point on some samples.
    fn usual(&self, samples: [Option<usize>; AROUND.len()], point: usize) -> f32 {
        let mut changes = samples.map(|near| near.and_then(|near| self.change(near, point)).unwrap_or(-1.0));
        changes.sort_by(|a, b| b.total_cmp(a));
        // Near an end of the run there are fewer to go by.
        let known = changes.iter().filter(|change| **change >= 0.0).count();
        if known < 3 { f32::INFINITY } else { changes[RANK.min(known / 4)] }
    }

    fn is_hitch(&self, index: usize) -> bool {
        let near = AROUND.iter().filter_map(|offset| self.samples.get(index.checked_add_signed(*offset)?));
        2 * near.clone().filter(|near| self.samples[index].seconds > HITCH * near.seconds).count() > near.count()
    }

    /// `known` is what a mixer of our own is known to have done on that sample.
    fn jump(&mut self, index: usize, known: Option<JumpCause>) -> Option<Jump> {
        let [earlier, before, sample, next] = self.samples.get(index.checked_sub(2)?..)?.first_chunk()?;
        let (root, ticks) = (sample.points.len(), [earlier.tick, before.tick, sample.tick, next.tick]);
        if sample.is_break || (before.is_break && next.is_break) {
            return None;
        }
        // Beside a teleport, the velocity on the other side has to stand for both.
        let sides = [if before.is_break { next } else { before }, if next.is_break { before } else { next }];
        let off_course =
            |point: usize| beyond(sample.velocities[point], sides.map(|side| side.velocities[point])).length();
        let missed_by = |point: usize| off_course(point) * sample.seconds;
        let is_large = |point: &usize| f64::from(missed_by(*point)) > self.limits.pop.min(self.limits.loop_seam);
        let large: Vec<usize> = (0..=root).filter(is_large).collect();
        if large.is_empty() {
            return None;
        }
        let (trace, limit) = (self.trace, self.limits.pop);
        let judders = |part: Part| known.is_none() && part.judders(trace, limit, sample.tick);
        let jump_cause = known.or_else(|| jump_causes::between(self.character, self.trace, ticks));
        let wrapped = match jump_cause {
            Some(JumpCause::Time { layer, slot, jump: TimeJump::Wrap, .. }) => {
                self.trace.frame(sample.tick).layer(layer).slot(slot).lead()
            }
            _ => None,
        };
        let has_a_reason = match wrapped {
            Some(leaf) => leaf.entry.measured.is_some() && seams::gap(self.character, &leaf) > self.limits.loop_seam,
            None => jump_cause.is_some(),
        };
        // With one side alone to go by, any curve in a fast move looks like a jump.
        let is_blind = self.is_hitch(index) && !matches!(jump_cause, Some(JumpCause::Cut { .. } | JumpCause::Sum(_)));
        if is_blind || ((before.is_break || next.is_break) && jump_cause.is_none()) {
            return None;
        }
        let near = self.usual_samples(index);
        let usual: Vec<f32> = (0..=root).map(|point| self.usual(near, point)).collect();
        let of_body = usual[..root].iter().copied().fold(0.0, f32::max);
        let is_odd = |point: usize, times: f32| off_course(point) >= times * usual[point];
        let is_odd_alone = |point: usize| {
            self.is_spike(index, point, usual[point])
                || [ODD_FOR_JOINT, ODD_FOR_BODY]
                    .iter()
                    .any(|times| is_odd(point, times.joint) && off_course(point) >= times.body * of_body)
        };
        // Of two jumps in a row, neither is measured from the other's velocity.
        let size = |point: usize| {
            let [since, until] = sides.map(|side| sample.velocities[point].distance(side.velocities[point]));
            since.min(until) * sample.seconds
        };
        let mut joints: Vec<usize> =
            large.iter().copied().filter(|point| *point < root && is_odd(*point, WITH_A_REASON)).collect();
        if !has_a_reason {
            let odd: Vec<usize> = joints.iter().copied().filter(|point| is_odd_alone(*point)).collect();
            let may_flip = jump_cause.is_none() && !joints.is_empty();
            if let Some(flip) =
                may_flip.then(|| mid_fade::flip(self.character, self.trace, [before.tick, sample.tick])).flatten()
            {
                return self.jump(index, Some(flip));
            }
            let is_slight = |point: &usize| f64::from(missed_by(*point)) < WITH_NO_CLIPS * self.limits.pop;
            let is_doubtful = !is_rebuildable(self.trace.frame(sample.tick)) && odd.iter().all(is_slight);
            if odd.is_empty() || is_doubtful || self.is_in_the_clips(ticks, &odd, missed_by) {
                joints.clear();
            }
            if joints.is_empty() {
                joints = self.strays(index, &large);
            }
        }
        let of_root =
            large.last().copied().filter(|last| known.is_none() && *last == root && is_odd(root, ODD_FOR_JOINT.joint));
        let is_of_fingers = of_root.is_none() && joints.iter().all(|point| is_a_finger(self.points.name(*point)));
        let point = joints.into_iter().chain(of_root).max_by(|a, b| size(*a).total_cmp(&size(*b)))?;
        let is_of_weights =
            matches!(jump_cause, Some(JumpCause::Cut { .. } | JumpCause::Leap { .. } | JumpCause::Sum(_)));
        if if point == root { judders(Part::Root) } else { !is_of_weights && judders(Part::Clip) } {
            return None;
        }
        let is_seam =
            wrapped.is_some() && point != root && (has_a_reason || !is_rebuildable(self.trace.frame(sample.tick)));
        // A game that leaves a clip's travel in the pose takes it all back at each lap.
        let snaps_back =
            wrapped.is_some_and(|leaf| leaf.measured(self.character).motion.travel.is_some()) && self.trace.has_poses();

        let jump_cause = jump_cause.filter(|_| has_a_reason || is_seam || snaps_back);
        let jump_cause = jump_cause.or_else(|| jump_causes::layer_change(self.trace, [before.tick, sample.tick]));
        // Where the clips are the game's own, they show whether they made the jump.
        let is_of_a_script = self.character.engine.is_some()
            && self.trace.has_poses()
            && point != root
            && !self.is_in_the_clips(ticks, &[point], missed_by);
        let (jump_cause, is_seam) = (jump_cause.filter(|_| !is_of_a_script), is_seam && !is_of_a_script);
        if let Some(degrees) = turn_of_the_whole(&before.points, &sample.points).filter(|_| jump_cause.is_none()) {
            let candidate = Candidate::new(Kind::Heading, sample.tick, degrees, Evidence::Heading { is_at_once: true });
            return Some(Jump { candidate, off_course: missed_by(point) });
        }
        let (kind, limit) =
            if is_seam { (Kind::LoopSeam, self.limits.loop_seam) } else { (Kind::Pop, self.limits.pop) };
        let candidate = Candidate::new(kind, sample.tick, size(point).into(), Evidence::Jump(jump_cause));
        let mut candidate =
            (candidate.value > limit).then(|| self.placed(candidate, sample, point, sides[0].velocities[point]))?;
        let usual_speed = sides.iter().map(|side| side.velocities[point].length()).fold(f32::MAX, f32::min);
        (candidate.usual_step, candidate.is_of_fingers) = (f64::from(usual_speed) / 60.0, is_of_fingers);
        if point != root && !is_of_fingers {
            let (character, node) = (self.character, self.character.body.sparse_landmarks().node(point));
            let mut names = character.body.rig.skeleton.ancestry(node).map(|node| character.node_name(node));
            candidate.joint = names.find(|name| !is_a_finger(name)).map(str::to_owned).or(candidate.joint);
        }
        if let Some(JumpCause::Flip { node, .. }) = jump_cause {
            candidate.joint = Some(self.character.node_name(node).to_owned());
        }
        Some(Jump { candidate, off_course: missed_by(point) })
    }

    /// Whether a point is out of place for one frame and then back, which no move that can be seen is.
    fn is_spike(&self, index: usize, point: usize, usual: f32) -> bool {
        let Some(near) = self.samples.get(index - 1..index + 3).filter(|near| near.iter().all(|one| !one.is_break))
        else {
            return false;
        };
        let [out, back, on] = [0, 1, 2].map(|step| near[step + 1].velocities[point] - near[step].velocities[point]);
        let turns_back = |side: Vec3| side.dot(back) < -0.25 * back.length_squared();
        turns_back(out) && turns_back(on) && back.length() >= SPIKE * usual
    }

    /// Which of `points` leave the pose of their clips at once, in a game that follows its clips exactly.
    fn strays(&self, index: usize, points: &[usize]) -> Vec<usize> {
        let step = |index: usize| {
            let [before, sample] = self.samples.get(index.checked_sub(1)?..)?.first_chunk()?;
            let is_known = !sample.is_break && !sample.strays.is_empty() && !before.strays.is_empty();
            is_known.then(|| sample.strays.iter().zip(&before.strays).map(|(now, was)| now.distance(*was)))
        };
        let is_exact = |offset: &&isize| {
            index.checked_add_signed(**offset).and_then(step).is_some_and(|mut steps| steps.all(|step| step < EXACT))
        };
        let leaps = step(index)
            .into_iter()
            .flatten()
            .enumerate()
            .filter(|(point, leap)| *leap > STRAY * EXACT && points.contains(point));
        let leaps: Vec<usize> = leaps.map(|(point, _)| point).collect();
        if !leaps.is_empty() && AROUND.iter().filter(is_exact).count() >= AROUND.len() - RANK {
            leaps
        } else {
            Vec::new()
        }
    }

    /// Whether the clips, played as the frames say, jerk these joints about as much. It is then the animator's doing.
    fn is_in_the_clips(&mut self, ticks: [usize; 4], points: &[usize], seen: impl Fn(usize) -> f32) -> bool {
        let (trace, clock) = (self.trace, &self.trace.clock);
        let jerks = |poses: &[Vec<Vec3>; 4]| {
            let seconds = |step: usize| clock.between(ticks[step], ticks[step + 1]) as f32;
            let in_clips = |point: usize| {
                let velocity = |step: usize| (poses[step + 1][point] - poses[step][point]) / seconds(step);
                beyond(velocity(1), [velocity(0), velocity(2)]).length() * seconds(1)
            };
            points.iter().all(|point| in_clips(*point) >= 0.5 * seen(*point))
        };
        if ticks.iter().all(|tick| is_rebuildable(trace.frame(*tick)))
            && jerks(&ticks.map(|tick| self.points.rebuilt(tick)))
        {
            return true;
        }
        // A layer whose mask is not known is not in the rebuilt pose, so its clip is looked at alone.
        let unmixed = (1..trace.legend.layers.len()).filter(|layer| trace.legend.layers[*layer].overlay.is_none());
        unmixed.into_iter().any(|layer| {
            let leaves = ticks.map(|tick| trace.frame(tick).layer(layer).current().lead());
            let [Some(a), Some(b), Some(c), Some(d)] = leaves else { return false };
            let plays_on = [a, b, c].iter().all(|leaf| leaf.clip == d.clip) && d.entry.measured.is_some();
            plays_on && jerks(&[a, b, c, d].map(|leaf| self.points.of_clip(&leaf)))
        })
    }

    /// A lasting change of velocity at a switch, or anywhere in a run that tells of none.
    fn jolt(&self, index: usize) -> Option<Candidate> {
        let [before, sample] = self.samples.get(index.checked_sub(1)?..)?.first_chunk()?;
        let switch = self.trace.transitions_in(before.tick + 1..sample.tick + 1).next();
        if (switch.is_none() && self.trace.has_clips()) || self.is_hitch(index) {
            return None;
        }
        let root = sample.points.len();
        let changes = (0..=root).filter_map(|point| Some((point, self.change(index, point)?)));
        let mut large = changes.filter(|(_, change)| f64::from(*change) > self.limits.jolt).peekable();
        let near = large.peek().map(|_| self.usual_samples(index))?;
        let (point, change) = large
            .filter(|(point, change)| *change >= WITH_A_REASON * self.usual(near, *point))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let of_body = || (0..root).map(|point| self.usual(near, point)).fold(0.0, f32::max);
        let is_first = || self.change(index - 1, point).is_none_or(|earlier| f64::from(earlier) <= self.limits.jolt);
        if switch.is_none() && (change < ODD_FOR_BODY.body * of_body() || !is_first()) {
            return None;
        }
        let candidate = Candidate::new(
            Kind::Jolt,
            sample.tick,
            change.into(),
            switch.map_or(Evidence::Jump(None), Evidence::Switch),
        );
        Some(self.placed(candidate, sample, point, before.velocities[point]))
    }

    /// From where a point's earlier velocity would have put it, to where it is.
    fn placed(&self, candidate: Candidate, sample: &Sample, point: usize, earlier: Vec3) -> Candidate {
        let (world, miss) = (
            self.trace.frame(sample.tick).world_from_character(),
            (sample.velocities[point] - earlier) * sample.seconds,
        );
        let (joint, place) = match sample.points.get(point) {
            Some(at) => {
                (Some(self.points.name(point).to_owned()), [at - miss, *at].map(|at| world.transform_point3(at)))
            }
            None => (None, [Vec3::from(world.translation) - miss, world.translation.into()]),
        };
        Candidate { joint, place: Some(place), ..candidate }
    }
}
