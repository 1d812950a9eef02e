//! Foot lock: a planted foot stays where it came down, and steps when it is left too far behind.

mod foot;
mod limits;
mod rules;

use std::sync::Arc;

use foot::Foot;
pub(crate) use rules::{FootLock, Footfall, LockTuning, Moment};

use crate::motion::Nudge;

/// The hips go down by at most this share of the leg.
const MOST_DROP: f32 = 0.05;
/// How fast they follow, in radians a second of a damped spring.
const HIPS_RATE: f32 = 22.0;

/// A drop of less than this many metres is none, which spares every leg its IK.
const UNSEEN: f32 = 5e-5;

/// What the lock did on each tick so far, and how it stands now.
#[derive(Debug, Default)]
pub(crate) struct Holds {
    lock: Option<Arc<FootLock>>,
    feet: Vec<Foot>,
    /// Each tick has one for each foot.
    nudges: Vec<Nudge>,
    drops: Vec<f32>,
    /// The first stage of the hips' spring.
    leading_drop: f32,
}

impl Holds {
    /// Starts again, if they are another lock's.
    pub fn belong_to(&mut self, lock: &Arc<FootLock>) {
        if !self.lock.as_ref().is_some_and(|own| Arc::ptr_eq(own, lock)) {
            *self =
                Self { lock: Some(lock.clone()), feet: vec![Foot::default(); lock.legs.legs.len()], ..Self::default() };
        }
    }

    pub fn len(&self) -> usize {
        self.drops.len()
    }

    /// For each foot, and for the hips, in metres of the character's space.
    pub fn get(&self, tick: usize) -> (&[Nudge], f32) {
        (&self.nudges[tick * self.feet.len()..][..self.feet.len()], self.drops[tick])
    }

    pub fn push<'a>(&mut self, lock: &FootLock, moment: &Moment, footfall: impl Fn(usize) -> Footfall<'a>) {
        let (mut wanted, mut most) = (0.0f32, if lock.legs.hips.is_some() { f32::INFINITY } else { 0.0 });
        for (index, leg) in lock.legs.legs.iter().enumerate() {
            let may_step = self.feet.iter().filter(|foot| foot.is_stepping()).count() < (self.feet.len() / 2).max(1);
            if let Some(leg) = leg {
                let allowed = MOST_DROP * leg.length * moment.scale;
                let needed = self.feet[index].follow(lock, moment, index, footfall(index), may_step, allowed.min(most));
                (wanted, most) = (wanted.max(needed), most.min(allowed));
            }
            self.nudges.push(self.feet[index].nudge());
        }
        let (share, drop) =
            (1.0 - libm::expf(-2.0 * HIPS_RATE * moment.seconds), self.drops.last().copied().unwrap_or(0.0));
        self.leading_drop += (wanted.min(most) - self.leading_drop) * share;
        let drop = drop + (self.leading_drop - drop) * share;
        self.drops.push(if drop > UNSEEN { drop } else { 0.0 });
    }
}
