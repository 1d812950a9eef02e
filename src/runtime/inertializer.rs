//! Hiding a pop: each channel of the pose keeps its course through a cut, and then glides to the new animation.
//!
//! A cut's frame shows the jump, and the frames after it the new velocity, so no clip is ever sampled twice. A glide
//! hides the jump, and a lag eases into that velocity. The lag also rounds off a quick fade. A rotation is offset as
//! four numbers and then normalized, which keeps a hinge on its axis and a limb on one side.

use super::Transform;
use super::glam::{Quat, Vec4};
use super::glide::{Glide, Stride, decay, ramp};
use super::lag::{Lag, Spring};

/// A cut has made a jump if any channel leaves its course by this much, and by so many times its usual.
const LEAST_JUMP: f32 = 0.005;
const STANDS_OUT: f32 = 2.0;
/// A rotation that steps so far in the middle of a fade, and leaves its course by as much, has changed sides. It is about 60°.
const FLIP: f32 = 0.5;
/// The lag's time constant at a jump and in a quick fade, and the time in which it then falls to 0, in seconds.
const LAG: f32 = 0.018;
const SOFT: f32 = 0.25;
/// A channel that moves by less is at rest. Exporters leave this much noise on most still joints.
const ROUNDING: f32 = 2e-6;
/// The least length of a rotation with its offsets.
const SHORTEST: f32 = 0.8;
/// What is usual is forgotten with this time constant, in seconds, and wholly once its square is this small.
const MEMORY: f32 = 0.2;
const FORGOTTEN: f32 = 1e-4;

/// What the mixer did.
#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub is_cut: bool,
    pub is_quick: bool,
    /// The seconds over which to hide what comes of it. It is 0 while nothing is to be hidden.
    pub duration: f32,
}

/// A rotation, a translation, a scale or a morph weight, as the mixer gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Channel {
    last: Vec4,
    /// Without the jumps.
    velocity: Vec4,
    /// The square of its largest recent change of velocity.
    usual: f32,
    glide: Glide,
    lag: Lag,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Channels {
    all: Vec<Channel>,
    /// For each, the value that would leave it as it is, or infinity. Most translations and scales rest, and so do fingers.
    resting: Vec<Vec4>,
    /// The places of those that do not rest, each with its value on this frame.
    moving: Vec<(usize, Vec4)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Inertializer {
    rotations: Channels,
    /// Each joint's translation and scale, and then the morph weights.
    others: Channels,
    /// The seconds until every glide has ended, and until every lag has.
    left: f32,
    soft_for: f32,
    has_just_jumped: bool,
}

/// A quaternion and its negation are one rotation. This picks the one that is nearer to `like`.
#[inline(always)]
fn toward(rotation: Vec4, like: Vec4) -> Vec4 {
    Vec4::select(rotation.dot_into_vec(like).cmplt(Vec4::ZERO), -rotation, rotation)
}

impl Channel {
    #[inline(always)]
    fn change_to(&self, value: Vec4, rate: f32) -> Vec4 {
        (value - self.last) * rate - self.velocity
    }

    /// From 0 for a change of velocity that is usual, to 1 for one that stands out.
    fn oddness(&self, change: Vec4) -> f32 {
        let times = (change.length_squared() / self.usual.max(FORGOTTEN)).sqrt();
        ((times - 1.0) / (STANDS_OUT - 1.0)).clamp(0.0, 1.0)
    }

    #[inline(always)]
    fn offset(&self) -> Vec4 {
        self.glide.offset + self.lag.offset
    }

    /// Four numbers that pass near 0 are a rotation that whips right round. Lengthening them turns nothing.
    #[inline(always)]
    fn keep_from_zero(&mut self) {
        let moved = self.last + self.offset();
        if moved.length_squared() < SHORTEST * SHORTEST {
            self.glide.offset += moved.normalize_or_zero() * SHORTEST - moved;
        }
    }

    #[inline(always)]
    fn follow(&mut self, value: Vec4, change: Vec4, kept: f32) {
        let (square, remembered) = (change.length_squared(), self.usual * kept);
        let usual = if square > remembered { square } else { remembered };
        // A pose that was not a number must not stay with it.
        (self.last, self.velocity) = (value, if square < f32::INFINITY { self.velocity + change } else { Vec4::ZERO });
        self.usual = if usual > FORGOTTEN { usual } else { 0.0 };
    }
}

impl Channels {
    fn new(count: usize) -> Self {
        Self {
            all: vec![Channel::default(); count],
            resting: vec![Vec4::INFINITY; count],
            moving: Vec::with_capacity(count),
        }
    }

    #[inline(always)]
    fn each_moving(&mut self, mut visit: impl FnMut(&mut Channel, Vec4)) {
        for &(index, value) in &self.moving {
            let channel = &mut self.all[index];
            visit(channel, value);
            let rests = channel.usual == 0.0
                && channel.velocity == Vec4::ZERO
                && (channel.glide, channel.lag) == Default::default();
            self.resting[index] = if rests { channel.last } else { Vec4::INFINITY };
        }
    }
}

impl Inertializer {
    pub fn is_blending(&self) -> bool {
        self.left > 0.0 || self.soft_for > 0.0
    }

    pub fn update(&mut self, cue: Cue, seconds: f32, joints: &mut [Transform], morphs: &mut [f32]) {
        let counts = [joints.len(), 2 * joints.len() + morphs.len()];
        let is_new = counts != [self.rotations.all.len(), self.others.all.len()];
        if is_new {
            let [rotations, others] = counts.map(Channels::new);
            *self = Self { rotations, others, ..Self::default() };
        }
        self.find_moving(joints, morphs);
        if is_new || seconds <= 0.0 {
            self.each_channel(|channel, value, _| channel.last = value);
            return self.draw(joints, morphs);
        }
        // After a jump the course is stale, and to take its miss for a flip would keep it so.
        let may_jump = cue.duration > 0.0 && (cue.is_cut || !self.has_just_jumped);
        let jumps = may_jump && self.has_jumped(seconds, !cue.is_cut);
        if jumps {
            self.left = cue.duration;
        }
        if jumps || cue.is_quick {
            self.soft_for = self.soft_for.max(SOFT.min(cue.duration));
        }
        if self.is_blending() {
            self.blend(jumps, seconds);
            self.draw(joints, morphs);
            if self.left.max(self.soft_for) <= seconds {
                self.each_channel(|channel, _, _| (channel.glide, channel.lag) = Default::default());
            }
        } else {
            self.follow(seconds);
        }
        (self.left, self.soft_for) = ((self.left - seconds).max(0.0), (self.soft_for - seconds).max(0.0));
        self.has_just_jumped = jumps;
    }

    fn find_moving(&mut self, joints: &[Transform], morphs: &[f32]) {
        let Self { rotations, others, .. } = self;
        rotations.moving.clear();
        others.moving.clear();
        let mut note = |index: usize, resting: Vec4, value: Vec4| {
            if !value.abs_diff_eq(resting, ROUNDING) {
                others.moving.push((index, value));
            }
        };
        let resting = rotations.resting.iter().zip(others.resting.as_chunks().0);
        for (index, (joint, (&rotation, &[translation, scale]))) in joints.iter().zip(resting).enumerate() {
            if !Vec4::from(joint.rotation).abs_diff_eq(rotation, ROUNDING) {
                rotations.moving.push((index, toward(joint.rotation.into(), rotations.all[index].last)));
            }
            note(2 * index, translation, joint.translation.extend(0.0));
            note(2 * index + 1, scale, joint.scale.extend(0.0));
        }
        for (index, weight) in (2 * joints.len()..).zip(morphs) {
            note(index, others.resting[index], Vec4::X * *weight);
        }
    }

    /// Gives each channel that does not rest, with its value and whether it is a rotation.
    #[inline(always)]
    fn each_channel(&mut self, mut visit: impl FnMut(&mut Channel, Vec4, bool)) {
        self.rotations.each_moving(
            #[inline(always)]
            |channel, value| visit(channel, value, true),
        );
        self.others.each_moving(
            #[inline(always)]
            |channel, value| visit(channel, value, false),
        );
    }

    fn has_jumped(&mut self, seconds: f32, only_flips: bool) -> bool {
        let (mut has_jumped, least) = (false, if only_flips { FLIP } else { LEAST_JUMP } / seconds);
        self.each_channel(|channel, value, is_rotation| {
            let square = channel.change_to(value, 1.0 / seconds).length_squared();
            let stands_out = (square > least * least) & (square > STANDS_OUT * STANDS_OUT * channel.usual);
            has_jumped |= stands_out && (!only_flips || (is_rotation && value.distance(channel.last) > FLIP));
        });
        has_jumped
    }

    fn follow(&mut self, seconds: f32) {
        let (rate, kept) = (1.0 / seconds, decay(2.0 * seconds / MEMORY));
        self.each_channel(|channel, value, _| {
            let change = channel.change_to(value, rate);
            channel.follow(value, change, kept);
        });
    }

    fn blend(&mut self, jumps: bool, seconds: f32) {
        let (rate, kept, stride) = (1.0 / seconds, decay(2.0 * seconds / MEMORY), Stride::new(seconds, self.left));
        let spring = Spring::new(seconds, LAG * ramp(self.soft_for - seconds, 0.0, SOFT));
        let has_just_jumped = self.has_just_jumped;
        self.each_channel(
            #[inline(always)]
            |channel, mut value, is_rotation| {
                if jumps && is_rotation {
                    value = toward(value, channel.last + channel.offset());
                }
                let mut change = channel.change_to(value, rate);
                if jumps {
                    // Cuts that come on every frame would blur the joints that they do not touch.
                    let jump = change * if has_just_jumped { channel.oddness(change) } else { 1.0 };
                    channel.glide.offset -= jump * seconds;
                    change -= jump;
                }
                channel.glide.advance(&stride);
                channel.lag.follow(change, &spring);
                channel.follow(value, change, kept);
                if is_rotation {
                    channel.keep_from_zero();
                }
            },
        );
    }

    /// Adds the offsets to the pose.
    fn draw(&self, joints: &mut [Transform], morphs: &mut [f32]) {
        for &(index, _) in &self.rotations.moving {
            let channel = &self.rotations.all[index];
            let moved = channel.last + channel.offset();
            let square = moved.length_squared();
            if channel.offset() != Vec4::ZERO && square > 0.0 && square < f32::INFINITY {
                joints[index].rotation = Quat::from_vec4(moved / square.sqrt());
            }
        }
        for &(index, value) in &self.others.moving {
            let moved =
                Some(value + self.others.all[index].offset()).filter(|moved| moved.is_finite()).unwrap_or(value);
            match joints.get_mut(index / 2) {
                Some(joint) if index % 2 == 0 => joint.translation = moved.truncate(),
                Some(joint) => joint.scale = moved.truncate(),
                None => morphs[index - 2 * joints.len()] = moved.x,
            }
        }
    }
}
