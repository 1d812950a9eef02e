//! The foot lock: while the mix changes, or steps slide, a foot that is low stays still and one that moves is lifted.
//!
//! It reads contact from the pose, so it needs to know no clip. It leaves alone a steady gait whose feet keep their
//! places. It also leaves one that is far off the ground's speed, and a stand that is carried along: a platform looks
//! just so, and hops would be no cure.

use super::foot::Foot;
use super::glam::{Affine3A, DVec3, Mat3A, Vec2, Vec3A, Vec3Swizzles};
use super::glide::decay;
use super::{Frame, Legs, Placed, Transform};

/// The lock stays on for so many seconds after the mix has changed, and after a step has slid.
const AFTER_A_CHANGE: f32 = 0.35;
const AFTER_A_SLIDE: f32 = 1.05;
/// A frame that is longer than this many seconds says nothing of how the ground passed.
const LONGEST_FRAME: f32 = 0.2;
/// A step this share of the height out of line is a teleport. So is a turn of more radians than this in one frame.
const TELEPORT: f32 = 0.25;
const SNAP_TURN: f32 = 0.8;
/// A character whose climb changes by more than this many metres a second in a second is in the air.
const FALLING: f32 = 3.0;
/// A steady character speeds up by less than this many heights a second in a second, and turns by fewer radians a second.
const STEADY_SPEED: f32 = 1.0;
const STEADY_TURN: f32 = 0.3;
/// Slower than this many heights a second is still, and faster than the second is on its way.
pub(super) const STILL: f32 = 0.05;
const MOVING: f32 = 0.2;
/// The ground's velocity is learnt from a stand with this time constant, in seconds.
const LEARNING: f32 = 0.25;
/// A steady step that slips by more than this share of its own speed shows a ground that moves.
const TOO_FAR_OFF: f32 = 0.4;

/// The legs, and how to hold their feet.
#[derive(Clone, Debug, PartialEq)]
pub struct Lock {
    /// The legs to bend.
    pub legs: Legs,
    /// The character's height, in metres.
    pub height: f32,
    /// How far a held foot may be left behind before it steps, in metres.
    pub step: f32,
    /// How long a foot takes to rejoin its animation, in seconds.
    pub release: f32,
}

/// What all feet are told on one frame, in the character's space. A `Vec2` is an (x, z) on the ground.
pub(super) struct Tick<'a> {
    pub lock: &'a Lock,
    pub seconds: f32,
    /// The character's velocity, its turn in radians, and what turns the last frame's space into this one's.
    pub velocity: Vec2,
    pub turn: f32,
    pub back: Vec2,
    /// The velocity that the ground may have.
    pub ground: Vec2,
    /// The height of the lowest foot on the last frame.
    pub lowest: f32,
    pub is_grounded: bool,
    /// Whether neither the mix nor the character's way is changing.
    pub is_steady: bool,
    /// Whether the lock is on.
    pub is_alert: bool,
}

impl Tick<'_> {
    /// The velocity over the ground of what went from one place to another.
    pub fn over_the_ground(&self, from: Vec2, to: Vec2) -> Vec2 {
        (to - self.back.rotate(from)) * self.seconds.recip() + self.velocity
    }

    /// The ground may also have stopped, so it gets the benefit of the doubt.
    pub fn unexplained(&self, slip: Vec2) -> Vec2 {
        slip - self.ground * (slip.dot(self.ground) / self.ground.length_squared().max(1e-12)).clamp(0.0, 1.0)
    }

    /// Whether the character is on its way over the ground.
    pub fn is_moving(&self) -> bool {
        self.velocity.distance(self.ground) > MOVING * self.lock.height
    }
}

/// How the character moved in a frame, in its own space as it is now.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Travel {
    velocity: Vec2,
    /// In metres a second, in the world.
    climb: f32,
    /// In radians about +Y.
    turn: f32,
    is_climb_changing: bool,
    is_grounded: bool,
    is_steady: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FootLock {
    lock: Lock,
    placed: Vec<Placed>,
    feet: Vec<Foot>,
    /// The character's axes and origin in the world, on the last frame.
    last: Option<(Mat3A, DVec3)>,
    travel: Travel,
    /// The velocity that the ground may have, beyond what the game says.
    ground: Vec2,
    /// Whether a stand showed that velocity. What steps alone show may be their own wrong speed.
    is_ground_sure: bool,
    /// The seconds for which the lock stays on.
    alert: f32,
}

/// What rotates an (x, z) about +Y by some radians.
pub(super) fn turning(yaw: f32) -> Vec2 {
    if yaw == 0.0 { Vec2::X } else { Vec2::from_angle(-yaw) }
}

impl FootLock {
    pub fn new(lock: Lock) -> Self {
        let feet = vec![Foot::default(); lock.legs.legs.len()];
        Self {
            lock,
            placed: Vec::new(),
            feet,
            last: None,
            travel: Travel::default(),
            ground: Vec2::ZERO,
            is_ground_sure: false,
            alert: 0.0,
        }
    }

    pub fn update(&mut self, frame: &Frame, is_changing: bool, joints: &mut [Transform]) {
        self.lock.legs.place(joints, &mut self.placed);
        if self.last.is_none() || frame.seconds > LONGEST_FRAME || !self.feet.iter().all(Foot::is_finite) {
            self.measure_travel(frame);
            self.feet.iter_mut().zip(&self.lock.legs.legs).for_each(|(foot, leg)| foot.restart(leg, &self.placed));
            (self.travel, self.ground, self.alert) = Default::default();
        } else if frame.seconds > 0.0 {
            self.travel = self.measure_travel(frame);
            self.follow(frame.seconds, is_changing);
        }
        for (foot, leg) in self.feet.iter().zip(&self.lock.legs.legs) {
            foot.nudge().inspect(|nudge| leg.reach(&self.placed, *nudge, joints));
        }
    }

    fn measure_travel(&mut self, frame: &Frame) -> Travel {
        let Affine3A { matrix3, translation } = self.lock.legs.character_from_base.inverse();
        let (axes, origin) =
            (frame.base_axes * matrix3, frame.base_origin + (frame.base_axes * translation).as_dvec3());
        let (was_axes, was_origin) = self.last.replace((axes, origin)).unwrap_or((axes, origin));
        let (was, seconds, from_world) = (self.travel, frame.seconds, axes.inverse());
        let in_world = Vec3A::from((origin - was_origin).as_vec3() / seconds - frame.ground_velocity);
        let (velocity, climb) = ((from_world * in_world).xz(), in_world.y / axes.y_axis.length());
        let ahead = from_world * was_axes.z_axis;
        let turn = if axes == was_axes { 0.0 } else { -Vec2::new(ahead.z, ahead.x).to_angle() };
        let change = velocity.distance(was.velocity).max((climb - was.climb).abs());
        if !(change * seconds <= TELEPORT * self.lock.height && turn.abs() <= SNAP_TURN) {
            return Travel { turn: 0.0, is_steady: false, ..was };
        }
        let is_climb_changing = (climb - was.climb).abs() > FALLING * seconds;
        // A body that is snapped to the floor changes its climb too, but for one frame and back.
        let is_falling = is_climb_changing && was.is_climb_changing && climb.abs() > 0.01;
        Travel {
            velocity,
            climb,
            turn,
            is_climb_changing,
            is_grounded: frame.is_grounded.unwrap_or(!is_falling),
            is_steady: change <= STEADY_SPEED * self.lock.height * seconds && turn.abs() <= STEADY_TURN * seconds,
        }
    }

    fn follow(&mut self, seconds: f32, is_changing: bool) {
        let (lock, Travel { velocity, turn, is_grounded, is_steady, .. }) = (&self.lock, self.travel);
        let (back, is_steady, still) = (turning(-turn), is_steady && !is_changing, STILL * lock.height);
        let ground = if is_changing && !self.is_ground_sure { Vec2::ZERO } else { back.rotate(self.ground) };
        let lowest = self.feet.iter().map(|foot| foot.contact.height).fold(f32::MAX, f32::min);
        let mut tick =
            Tick { lock, seconds, velocity, turn, back, ground, lowest, is_grounded, is_steady, is_alert: false };
        self.feet
            .iter_mut()
            .zip(&lock.legs.legs)
            .for_each(|(foot, leg)| foot.contact.observe(&tick, leg, &self.placed));

        let stands = !is_changing && self.feet.iter().all(|foot| foot.contact.stands);
        let is_left_alone = stands && (velocity.length() > still || turn == 0.0);
        // A body that glides to a halt stands too, but a platform keeps its speed.
        if stands && is_steady {
            let learnt = velocity.lerp(ground, decay(seconds / LEARNING));
            self.ground = if learnt.distance(velocity) < 0.1 * still { velocity } else { learnt };
            self.is_ground_sure = true;
        } else {
            self.ground = ground;
        }
        self.alert = (self.alert - seconds).max(if is_changing { AFTER_A_CHANGE } else { 0.0 });
        for foot in &mut self.feet {
            if let Some(slip) = foot.contact.steady_slip {
                let is_far_off = slip.length() > TOO_FAR_OFF * slip.distance(velocity);
                let is_nearer = slip.distance(ground) < slip.length() && ground.length() > 0.1 * still;
                self.ground = if is_far_off || is_nearer { slip } else { Vec2::ZERO };
                self.is_ground_sure &= is_nearer;
            }
            if foot.contact.has_slid(is_left_alone) {
                self.alert = AFTER_A_SLIDE;
            }
        }

        tick.is_alert = self.alert > 0.0 && is_grounded;
        for (index, leg) in lock.legs.legs.iter().enumerate() {
            let is_carried = self.feet.iter().enumerate().any(|(other, foot)| other != index && foot.can_carry());
            self.feet[index].follow(&tick, leg, &self.placed, is_carried);
        }
    }
}
