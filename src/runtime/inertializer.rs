//! Hiding a pop: each channel of the pose keeps its course through a cut, and then glides to the new animation.
//!
//! A cut's frame shows the jump, and the frames after it the new velocity, so no clip is ever sampled twice. For a
//! moment the glide takes up much of each change of velocity, which also rounds off the ends of a quick fade. A rotation
//! is offset as four numbers and then normalized, which keeps a hinge on its axis and a limb on one side.

use super::Transform;
use super::glam::{Quat, Vec4};
use super::glide::{Glide, Stride, decay};

/// A cut has made a jump if any channel leaves its course by this much, and by so many times its usual.
const LEAST_JUMP: f32 = 0.005;
const STANDS_OUT: f32 = 2.0;
/// A rotation that leaves its course by this much in the middle of a fade has changed sides. It is about 60°.
const FLIP: f32 = 0.5;
/// The glide takes up all of the first change of velocity. Of the next it takes this share, which falls to 0 in so many
/// seconds.
const SOFTEST: f32 = 0.55;
const SOFT: f32 = 0.25;
/// Of a rotation's change, it takes at most what would go so far in the time that is left, or a whip would swing right round.
const CARRY: f32 = 3.0;
/// What is usual is forgotten with this time constant, in seconds, and wholly once its square is this small.
const MEMORY: f32 = 0.2;
const FORGOTTEN: f32 = 1e-4;

/// What the mixer did.
#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub is_cut: bool,
    pub is_jolt: bool,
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
    /// Whether its last value would leave it as it is. Most translations and scales never move.
    rests: bool,
    glide: Glide,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Inertializer {
    /// The joints' rotations.
    rotations: Vec<Channel>,
    /// Each joint's translation and scale, and then the morph weights.
    others: Vec<Channel>,
    /// The places of those that do not rest, each with its value on this frame.
    moving: Vec<(usize, Vec4)>,
    /// The seconds until every glide has ended.
    left: f32,
    /// The seconds for which the glides still take up changes of velocity.
    soft_for: f32,
    has_just_jumped: bool,
}

/// A quaternion and its negation are one rotation. This picks the one that is nearer to `like`.
#[inline(always)]
fn toward(rotation: Quat, like: Vec4) -> Vec4 {
    let numbers = Vec4::from(rotation);
    Vec4::select(numbers.dot_into_vec(like).cmplt(Vec4::ZERO), -numbers, numbers)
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
    fn follow(&mut self, value: Vec4, change: Vec4, own_change: Vec4, kept: f32) {
        let (square, remembered) = (own_change.length_squared(), self.usual * kept);
        let usual = if square > remembered { square } else { remembered };
        // A pose that was not a number must not stay with it.
        (self.last, self.velocity) = (value, if square < f32::INFINITY { self.velocity + change } else { Vec4::ZERO });
        self.usual = if usual > FORGOTTEN { usual } else { 0.0 };
    }
}

impl Inertializer {
    pub fn is_blending(&self) -> bool {
        self.left > 0.0
    }

    pub fn update(&mut self, cue: Cue, seconds: f32, joints: &mut [Transform], morphs: &mut [f32]) {
        let counts = [joints.len(), 2 * joints.len() + morphs.len()];
        let is_new = counts != [self.rotations.len(), self.others.len()];
        if is_new {
            let [rotations, others] = counts.map(|count| vec![Channel::default(); count]);
            *self = Self { rotations, moving: Vec::with_capacity(others.len()), others, ..Self::default() };
        }
        self.find_moving(joints, morphs);
        if is_new || seconds <= 0.0 {
            self.each_channel(joints, |channel, value, _| channel.last = value);
            return self.draw(joints, morphs);
        }
        let jumps = cue.duration > 0.0 && self.has_jumped(seconds, !cue.is_cut, joints);
        let jolts = cue.is_jolt && cue.duration > 0.0;
        if jumps || jolts {
            self.left = if jumps { cue.duration } else { cue.duration.max(self.left) };
            self.soft_for = SOFT.min(cue.duration);
        }
        if self.is_blending() {
            let softness = if jolts || self.has_just_jumped { 1.0 } else { SOFTEST * self.soft_for / SOFT };
            self.blend(jumps, softness, seconds, joints);
            self.draw(joints, morphs);
            if self.left <= seconds {
                self.rotations.iter_mut().chain(&mut self.others).for_each(|channel| channel.glide = Glide::default());
            }
        } else {
            self.follow(seconds, joints);
        }
        (self.left, self.soft_for) = ((self.left - seconds).max(0.0), (self.soft_for - seconds).max(0.0));
        self.has_just_jumped = jumps;
    }

    fn find_moving(&mut self, joints: &[Transform], morphs: &[f32]) {
        self.moving.clear();
        let mut note = |index: usize, channel: &Channel, value: Vec4| {
            if !(channel.rests && value == channel.last) {
                self.moving.push((index, value));
            }
        };
        for (index, (joint, [translation, scale])) in joints.iter().zip(self.others.as_chunks().0).enumerate() {
            note(2 * index, translation, joint.translation.extend(0.0));
            note(2 * index + 1, scale, joint.scale.extend(0.0));
        }
        for (index, weight) in (2 * joints.len()..).zip(morphs) {
            note(index, &self.others[index], Vec4::X * *weight);
        }
    }

    /// Gives each channel that does not rest, with its value and whether it is a rotation.
    #[inline(always)]
    fn each_channel(&mut self, joints: &[Transform], mut visit: impl FnMut(&mut Channel, Vec4, bool)) {
        for (channel, joint) in self.rotations.iter_mut().zip(joints) {
            visit(channel, toward(joint.rotation, channel.last), true);
        }
        for &(index, value) in &self.moving {
            let channel = &mut self.others[index];
            visit(channel, value, false);
            channel.rests = channel.usual == 0.0 && channel.velocity == Vec4::ZERO && channel.glide == Glide::default();
        }
    }

    fn has_jumped(&mut self, seconds: f32, only_flips: bool, joints: &[Transform]) -> bool {
        let (mut has_jumped, least) = (false, if only_flips { FLIP } else { LEAST_JUMP } / seconds);
        self.each_channel(joints, |channel, value, is_rotation| {
            let square = channel.change_to(value, 1.0 / seconds).length_squared();
            let stands_out = (square > least * least) & (square > STANDS_OUT * STANDS_OUT * channel.usual);
            has_jumped |= stands_out && (is_rotation || !only_flips);
        });
        has_jumped
    }

    fn follow(&mut self, seconds: f32, joints: &[Transform]) {
        let (rate, kept) = (1.0 / seconds, decay(2.0 * seconds / MEMORY));
        self.each_channel(joints, |channel, value, _| {
            let change = channel.change_to(value, rate);
            channel.follow(value, change, change, kept);
        });
    }

    /// `softness` is the share of each change of velocity that the glide takes up.
    fn blend(&mut self, jumps: bool, softness: f32, seconds: f32, joints: &[Transform]) {
        let (rate, kept, stride) = (1.0 / seconds, decay(2.0 * seconds / MEMORY), Stride::new(seconds, self.left));
        let (left, has_just_jumped) = (self.left, self.has_just_jumped);
        self.each_channel(
            joints,
            #[inline(always)]
            |channel, mut value, is_rotation| {
                if jumps && is_rotation {
                    value = toward(Quat::from_vec4(value), channel.last + channel.glide.offset);
                }
                let (mut change, mut taken) = (channel.change_to(value, rate), Vec4::ZERO);
                if jumps {
                    // Cuts that come on every frame would blur the joints that they do not touch.
                    let jump = change * if has_just_jumped { channel.oddness(change) } else { 1.0 };
                    channel.glide.offset -= jump * seconds;
                    change -= jump;
                } else if softness > 0.0 {
                    taken =
                        (change * softness).clamp_length_max(if is_rotation { CARRY / left } else { f32::INFINITY });
                    channel.glide.kick(-taken, left);
                }
                channel.glide.advance(&stride);
                channel.follow(value, change, change - taken, kept);
            },
        );
    }

    /// Adds the glides to the pose.
    fn draw(&self, joints: &mut [Transform], morphs: &mut [f32]) {
        for (Channel { last, glide, .. }, joint) in self.rotations.iter().zip(&mut *joints) {
            let moved = *last + glide.offset;
            let square = moved.length_squared();
            if glide.offset != Vec4::ZERO && square > 0.0 && square < f32::INFINITY {
                joint.rotation = Quat::from_vec4(moved / square.sqrt());
            }
        }
        for &(index, value) in &self.moving {
            let moved =
                Some(value + self.others[index].glide.offset).filter(|moved| moved.is_finite()).unwrap_or(value);
            match joints.get_mut(index / 2) {
                Some(joint) if index % 2 == 0 => joint.translation = moved.truncate(),
                Some(joint) => joint.scale = moved.truncate(),
                None => morphs[index - 2 * joints.len()] = moved.x,
            }
        }
    }
}
