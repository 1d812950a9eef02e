//! The smoother: it runs after any mixer, hides pops and keeps planted feet still.
//!
//! It is a stream. Each frame it takes the mixer's pose and what plays, and changes the pose in place. It needs glam
//! alone and allocates nothing once it has seen its largest frame, so a game can copy this folder. The viewer runs this
//! code, and the ports in `adapters/` are held to it.

mod contact;
mod foot;
mod glide;
mod inertializer;
mod lag;
mod legs;
mod lock;
mod watch;

// The module above names it, so that an engine can give its own version.
use super::glam;
use inertializer::{Cue, Inertializer};
pub use legs::{Ankle, Leg, Legs, Link, Nudge, Placed, SolePoint, Transform};
use lock::FootLock;
pub use lock::Lock;
use watch::Watch;
pub use watch::{Frame, Play};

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

    /// Changes the mixer's pose into the one to draw. `joints` and `morphs` must be fresh from the mixer each time.
    pub fn update(&mut self, frame: &Frame, joints: &mut [Transform], morphs: &mut [f32]) {
        let seen = self.watch.update(frame.plays, frame.seconds);
        let duration = frame.blend.unwrap_or(if seen.is_changing { self.duration } else { 0.0 });
        let cue = Cue { is_cut: seen.is_cut || frame.blend.is_some(), is_quick: seen.is_quick, duration };
        self.inertializer.update(cue, frame.seconds, joints, morphs);
        if let Some(lock) = &mut self.lock {
            lock.update(frame, seen.is_changing || self.inertializer.is_blending(), joints);
        }
    }
}
