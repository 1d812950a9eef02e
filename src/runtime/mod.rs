//! The smoother: it runs after any mixer, hides pops and keeps planted feet still.
//!
//! It is a stream. Each frame it takes the mixer's pose and what plays, and changes the pose in place. It needs glam
//! alone and allocates nothing once it has seen its largest frame, so a game can copy this folder. The viewer runs this
//! code, and the ports in `adapters/` are held to it.
//!
//! ```
//! use fadescope::glam::Quat;
//! use fadescope::runtime::{Cures, Frame, Play, Smoother, Transform};
//!
//! let mut smoother = Smoother::new(&Cures::default());
//! let mut draw = |clip: u64, degrees: f32| {
//!     let mut joints = [Transform { rotation: Quat::from_rotation_x(degrees.to_radians()), ..Transform::IDENTITY }];
//!     let plays = [Play { id: clip, weight: 1.0, ..Play::default() }];
//!     smoother.update(&Frame { seconds: 1.0 / 60.0, plays: &plays, ..Frame::default() }, &mut joints, &mut []);
//!     joints[0].rotation.to_axis_angle().1.to_degrees()
//! };
//! assert_eq!([draw(1, 0.0), draw(1, 0.0)], [0.0; 2]);
//! assert!(draw(2, 90.0) < 1.0);
//! ```

mod foot;
mod glide;
mod inertializer;
mod legs;
mod lock;
mod watch;

// The module above names it, so that an engine can give its own version.
use super::glam;
use glam::{Affine3A, DVec3, Mat3A, Quat, Vec3};
use inertializer::Inertializer;
pub use legs::{Ankle, Leg, Legs, Link, Nudge, Placed, SolePoint};
use lock::FootLock;
pub use lock::Lock;
pub use watch::Play;
use watch::Watch;

/// A joint in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Along the joint's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// A joint that is its parent.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The parent's space from the joint's.
    #[inline]
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// What `fadescope cure --runtime` writes. The default hides pops alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Cures {
    /// The seconds over which a pop is hidden. With 0, pops are left as they are.
    pub duration: f32,
    /// With none, the feet are left as they are.
    pub lock: Option<Lock>,
}

impl Default for Cures {
    fn default() -> Self {
        Self { duration: 0.25, lock: None }
    }
}

/// What the game did in one frame, apart from the pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame<'a> {
    /// The time by which the mixer was stepped. It is 0 in a pause.
    pub seconds: f32,
    /// All that has any weight.
    pub plays: &'a [Play],
    /// The length of an inertial blend that the game asks for on this frame, in seconds.
    pub blend: Option<f32>,
    /// The axes of the *base* in the world, with their scale. The base is the parent of the legs' topmost joint.
    pub base_axes: Mat3A,
    /// The base's origin in the world, whose +Y is up.
    pub base_origin: DVec3,
    /// The velocity of a platform under the character, in the world.
    pub ground_velocity: Vec3,
    /// Where the game does not say, a character whose climb changes is taken to be in the air.
    pub is_grounded: Option<bool>,
}

/// The state for one character.
#[derive(Clone, Debug, PartialEq)]
pub struct Smoother {
    duration: f32,
    watch: Watch,
    inertializer: Inertializer,
    lock: Option<FootLock>,
}

impl Smoother {
    /// Its first frame is left as it is.
    pub fn new(cures: &Cures) -> Self {
        let lock = cures.lock.clone().map(FootLock::new);
        Self { duration: cures.duration, watch: Watch::default(), inertializer: Inertializer::default(), lock }
    }

    /// Whether two that have had the same frames lately would go on alike, to well under a millimetre.
    pub fn is_like(&self, other: &Self) -> bool {
        let locks = self.lock.as_ref().zip(other.lock.as_ref());
        self.inertializer.is_like(&other.inertializer) && locks.is_none_or(|(own, other)| own.is_like(other))
    }

    /// Changes the mixer's pose into the one to draw. `joints` and `morphs` must be fresh from the mixer each time.
    pub fn update(&mut self, frame: &Frame, joints: &mut [Transform], morphs: &mut [f32]) {
        let seen = self.watch.update(frame.plays, frame.seconds);
        let cue = match frame.blend {
            Some(duration) => inertializer::Cue::Cut(duration),
            None if self.duration > 0.0 && seen.is_cut => inertializer::Cue::Cut(self.duration),
            None if self.duration > 0.0 && seen.is_changing => inertializer::Cue::Mixing(self.duration),
            None => inertializer::Cue::Steady,
        };
        self.inertializer.update(cue, frame.seconds, joints, morphs);
        if let Some(lock) = &mut self.lock {
            lock.update(frame, seen.is_changing || self.inertializer.is_blending(), joints);
        }
    }
}
