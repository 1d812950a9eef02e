//! Foot lock: a planted foot stays where it came down, and steps when it is left too far behind.

mod foot;
mod rules;
mod sole;

use foot::Foot;
pub(crate) use foot::LET_GO;
pub(crate) use rules::{FootLock, Footfall, LockTuning, Moment};

use crate::character::motion::Nudge;

/// The hips go down by at most this share of the leg.
const MOST_DROP: f32 = 0.05;
/// How fast the hips follow, in radians a second of a damped spring.
const HIPS_RATE: f32 = 22.0;

/// A drop of less than this many metres is none, which spares every leg its IK.
const UNSEEN: f32 = 5e-5;

/// What the lock did on some ticks in a row, and how it stands after them.
#[derive(Debug)]
pub(crate) struct Holds {
    first_tick: usize,
    feet: Vec<Foot>,
    /// Each tick has a nudge for each foot.
    nudges: Vec<Nudge>,
    drops: Vec<f32>,
    /// The two stages of the hips' spring.
    leading_drop: f32,
    drop: f32,
}

impl Holds {
    /// Starts with every foot where the animation has it.
    pub fn new(lock: &FootLock, first_tick: usize) -> Self {
        let feet = vec![Foot::default(); lock.legs.legs.len()];
        Self { first_tick, feet, nudges: Vec::new(), drops: Vec::new(), leading_drop: 0.0, drop: 0.0 }
    }

    /// The present state with no history, to go on from `first_tick`.
    pub fn carried_to(&self, first_tick: usize) -> Self {
        Self { first_tick, feet: self.feet.clone(), nudges: Vec::new(), drops: Vec::new(), ..*self }
    }

    pub fn next_tick(&self) -> usize {
        self.first_tick + self.drops.len()
    }

    /// Each foot's nudge and the hips' drop, in metres of the character's space.
    pub fn get(&self, tick: usize) -> (&[Nudge], f32) {
        let index = tick - self.first_tick;
        (&self.nudges[index * self.feet.len()..][..self.feet.len()], self.drops[index])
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
        let share = 1.0 - libm::expf(-2.0 * HIPS_RATE * moment.seconds);
        self.leading_drop += (wanted.min(most) - self.leading_drop) * share;
        // Left to die away, it would pass through the denormal numbers, which are slow.
        if wanted == 0.0 && self.leading_drop < UNSEEN * UNSEEN {
            self.leading_drop = 0.0;
        }
        let drop = self.drop + (self.leading_drop - self.drop) * share;
        self.drop = if drop > UNSEEN { drop } else { 0.0 };
        self.drops.push(self.drop);
    }
}
