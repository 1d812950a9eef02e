//! Hiding a pop: each channel of the pose keeps its course through a cut, and then glides to the new animation.
//!
//! A cut's frame shows the jump, and the frame after it the new velocity, so no clip is ever sampled twice. A rotation
//! is offset as four numbers and then normalized, which keeps a hinge on its axis and a limb on one side.

use super::Transform;
use super::glam::{Quat, Vec4};
use super::glide::{Glide, Stride, decay};

/// A cut has made a jump if any channel leaves its course by this much, and by so many times its usual.
const LEAST_JUMP: f32 = 0.005;
const STANDS_OUT: f32 = 2.0;
/// A rotation that leaves its course by this much in the middle of a fade has changed sides. It is about 60°.
const FLIP: f32 = 0.5;
/// A rotation goes on by at most this much in the time that is left, which swings a sprinting leg about 15° further.
const CARRY: f32 = 1.0;
/// What is usual is forgotten with this time constant, in seconds, and wholly once its square is this small.
const MEMORY: f32 = 0.2;
const FORGOTTEN: f32 = 1e-4;

/// What the mixer did, with the seconds over which to hide what comes of it.
#[derive(Clone, Copy)]
pub(super) enum Cue {
    Steady,
    Mixing(f32),
    Cut(f32),
}

/// A rotation, a translation, a scale or a morph weight, as the mixer gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Channel {
    last: Vec4,
    /// Without the jumps.
    velocity: Vec4,
    /// The square of its largest recent change of velocity.
    usual: f32,
    /// The share of its next change of velocity that comes from a cut.
    owed: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Inertializer {
    /// Three for each joint, and then the morph weights.
    channels: Vec<Channel>,
    glides: Vec<Glide>,
    /// The seconds until every glide has ended.
    left: f32,
    has_just_jumped: bool,
}

/// Gives each channel with its glide, its value and whether it is a rotation, and stores what comes back.
#[inline(always)]
fn each_channel(
    (channels, glides): (&mut [Channel], &mut [Glide]),
    (joints, morphs): (&mut [Transform], &mut [f32]),
    mut change: impl FnMut(&mut Channel, &mut Glide, Vec4, bool) -> Vec4,
) {
    let of_joints = channels.as_chunks_mut::<3>().0.iter_mut().zip(glides.as_chunks_mut::<3>().0);
    for (joint, (channels, glides)) in joints.iter_mut().zip(of_joints) {
        joint.rotation = Quat::from_vec4(change(&mut channels[0], &mut glides[0], joint.rotation.into(), true));
        joint.translation = change(&mut channels[1], &mut glides[1], joint.translation.extend(0.0), false).truncate();
        joint.scale = change(&mut channels[2], &mut glides[2], joint.scale.extend(0.0), false).truncate();
    }
    for (weight, (channel, glide)) in morphs.iter_mut().zip(channels.iter_mut().zip(glides).skip(3 * joints.len())) {
        *weight = change(channel, glide, Vec4::X * *weight, false).x;
    }
}

/// A quaternion and its negation are one rotation. This picks the sign that is nearer to `like`.
#[inline(always)]
fn sign_toward(value: Vec4, is_rotation: bool, like: Vec4) -> f32 {
    if is_rotation && value.dot(like) < 0.0 { -1.0 } else { 1.0 }
}

impl Channel {
    #[inline(always)]
    fn change_to(&self, value: Vec4, rate: f32) -> Vec4 {
        (value - self.last) * rate - self.velocity
    }

    /// Whether a value leaves it as it is. Most translations and scales never move.
    #[inline(always)]
    fn rests_at(&self, value: Vec4) -> bool {
        self.usual + self.owed == 0.0 && (value.cmpeq(self.last) & self.velocity.cmpeq(Vec4::ZERO)).all()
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
        let count = 3 * joints.len() + morphs.len();
        if self.channels.len() != count {
            *self = Self {
                channels: vec![Channel::default(); count],
                glides: vec![Glide::default(); count],
                ..Self::default()
            };
            return each_channel(self.parts(), (joints, morphs), |channel, _, value, _| {
                channel.last = value;
                value
            });
        }
        if seconds <= 0.0 {
            return each_channel(self.parts(), (joints, morphs), |channel, glide, value, is_rotation| {
                let sign = sign_toward(value, is_rotation, channel.last);
                channel.last = value * sign;
                offset_by(value, glide.offset * sign, is_rotation)
            });
        }
        let jumps = match cue {
            Cue::Cut(duration) => self.has_jumped(seconds, false, joints, morphs).then_some(duration),
            Cue::Mixing(_) if self.has_just_jumped => None,
            Cue::Mixing(duration) => self.has_jumped(seconds, true, joints, morphs).then_some(duration),
            Cue::Steady => None,
        };
        let was_blending = self.is_blending();
        self.left = jumps.unwrap_or(self.left);
        match self.is_blending() {
            true => self.blend(jumps.is_some(), seconds, joints, morphs),
            false => self.follow(seconds, joints, morphs),
        }
        (self.left, self.has_just_jumped) = ((self.left - seconds).max(0.0), jumps.is_some());
        if was_blending && !self.is_blending() {
            self.glides.fill(Glide::default());
        }
    }

    fn parts(&mut self) -> (&mut [Channel], &mut [Glide]) {
        (&mut self.channels, &mut self.glides)
    }

    fn has_jumped(&mut self, seconds: f32, only_flips: bool, joints: &mut [Transform], morphs: &mut [f32]) -> bool {
        let (mut has_jumped, least) = (false, if only_flips { FLIP } else { LEAST_JUMP } / seconds);
        each_channel(self.parts(), (joints, morphs), |channel, _, value, is_rotation| {
            if is_rotation || !only_flips {
                let change = channel.change_to(value * sign_toward(value, is_rotation, channel.last), 1.0 / seconds);
                has_jumped |= change.length_squared() > (least * least).max(STANDS_OUT * STANDS_OUT * channel.usual);
            }
            value
        });
        has_jumped
    }

    /// Leaves the pose as it is.
    fn follow(&mut self, seconds: f32, joints: &mut [Transform], morphs: &mut [f32]) {
        let (rate, kept) = (1.0 / seconds, decay(2.0 * seconds / MEMORY));
        each_channel(self.parts(), (joints, morphs), |channel, _, given, is_rotation| {
            if !is_rotation && channel.rests_at(given) {
                return given;
            }
            let value = given * sign_toward(given, is_rotation, channel.last);
            let change = channel.change_to(value, rate);
            channel.follow(value, change, change, kept);
            channel.owed = 0.0;
            given
        });
    }

    fn blend(&mut self, jumps: bool, seconds: f32, joints: &mut [Transform], morphs: &mut [f32]) {
        let (rate, kept, stride) = (1.0 / seconds, decay(2.0 * seconds / MEMORY), Stride::new(seconds, self.left));
        let (left, has_just_jumped) = (self.left, self.has_just_jumped);
        each_channel(
            self.parts(),
            (joints, morphs),
            #[inline(always)]
            |channel, glide, given, is_rotation| {
                if !is_rotation && channel.rests_at(given) && *glide == Glide::default() {
                    return given;
                }
                let sign =
                    sign_toward(given, is_rotation, if jumps { channel.last + glide.offset } else { channel.last });
                let (value, owed) = (given * sign, channel.owed);
                let mut change = channel.change_to(value, rate);
                channel.owed = if jumps { channel.oddness(change) } else { 0.0 };
                if jumps {
                    // Cuts that come on every frame would blur the joints that they do not touch.
                    let jump = change * if has_just_jumped { channel.owed } else { 1.0 };
                    glide.offset -= jump * seconds;
                    change -= jump;
                }
                if owed != 0.0 {
                    let carried = -change * owed;
                    glide.kick(if is_rotation { carried.clamp_length_max(CARRY / left) } else { carried }, left);
                }
                glide.advance(&stride);
                channel.follow(value, change, change * (1.0 - owed), kept);
                offset_by(given, glide.offset * sign, is_rotation)
            },
        );
    }
}

#[inline(always)]
fn offset_by(value: Vec4, offset: Vec4, is_rotation: bool) -> Vec4 {
    match value + offset {
        moved if !moved.is_finite() || offset == Vec4::ZERO => value,
        moved if is_rotation => moved.normalize_or(value),
        moved => moved,
    }
}
