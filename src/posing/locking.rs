//! The foot lock along a trace. Each tick follows from the last, so what it does to each is worked out once and kept.

use std::sync::Arc;

use glam::{Affine3A, DVec2};

use super::ContactWeight;
use super::caches::{Caches, SharedHolds, start_of, stretch_of};
use super::footfalls::Footfalls;
use super::inertia::Blending;
use super::run_up::RunUp;
use crate::character::motion::Nudge;
use crate::character::{Character, FootLock, Footfall, Holds, Moment};
use crate::rig::pose::{Pose, local_to_model};
use crate::trace::Trace;

/// In a longer frame than this, in seconds, anything may have happened.
const LONGEST_FRAME: f64 = 0.2;

pub(super) struct Locking<'a> {
    character: &'a Character,
    trace: &'a Trace,
    lock: &'a Arc<FootLock>,
    /// A second one, so that catching up disturbs no caller's.
    blending: Blending<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
    nudges: Vec<Nudge>,
    contacts: Vec<ContactWeight>,
    /// The one that was last asked for.
    stretch: Option<(usize, SharedHolds)>,
}

impl<'a> Locking<'a> {
    /// A game's own poses are never locked.
    pub fn new(character: &'a Character, trace: &'a Trace) -> Option<Self> {
        let lock = character.lock.as_ref().filter(|_| !trace.has_poses() && !trace.legend.lacks_root)?;
        let blending = Blending::new(character, trace, character.legs_part());
        let (pose, matrices) = (blending.layers.base.blank(), character.body.matrices());
        Some(Self {
            character,
            trace,
            lock,
            blending,
            pose,
            matrices,
            nudges: Vec::new(),
            contacts: Vec::new(),
            stretch: None,
        })
    }

    /// Changes a tick's animated pose into its locked one.
    pub fn apply(&mut self, tick: usize, pose: &mut Pose) {
        let (skeleton, placed) = (&self.character.body.rig.skeleton, self.character.placement.character_from_model);
        let known = self.stretch.take().filter(|known| known.0 == stretch_of(tick));
        let stretch = known.unwrap_or_else(|| (stretch_of(tick), self.begin(stretch_of(tick))));
        // The matrices are for the legs alone.
        let whole = std::mem::replace(&mut pose.part, self.pose.part);
        let (is_placed, drop) = {
            let holds = &mut *stretch.1.lock();
            self.catch_up(holds, tick);
            let is_new = holds.next_tick() == tick;
            if is_new {
                local_to_model(skeleton, pose, placed, &mut self.matrices);
                self.step(tick, holds);
            }
            let (nudges, drop) = holds.get(tick);
            nudges.clone_into(&mut self.nudges);
            (is_new, drop)
        };
        if drop != 0.0 || self.nudges.iter().any(|nudge| *nudge != Nudge::default()) {
            if !is_placed {
                local_to_model(skeleton, pose, placed, &mut self.matrices);
            }
            self.lock.legs.reach(skeleton, (placed, &self.matrices), &self.nudges, drop, pose);
        }
        (pose.part, self.stretch) = (whole, Some(stretch));
    }

    /// A stretch, ready for its first tick or further on. Each may go on from another, so this is a loop.
    fn begin(&mut self, stretch: usize) -> SharedHolds {
        let Self { character, trace, lock, .. } = *self;
        let (mut waiting, mut wanted) = (Vec::new(), stretch);
        let mut earlier = loop {
            if let Some(known) = Caches::of(trace).stretches.get(lock, wanted) {
                break known;
            }
            let RunUp { first_tick, after } = RunUp::find(character, trace, lock, wanted);
            let Some(after) = after else { break self.run_up(Holds::new(lock, first_tick), wanted) };
            waiting.push((wanted, first_tick, after));
            wanted = after;
        };
        for (stretch, first_tick, after) in waiting.into_iter().rev() {
            let carried = {
                let holds = &mut *earlier.lock();
                self.catch_up(holds, start_of(after + 1));
                holds.carried_to(first_tick)
            };
            earlier = self.run_up(carried, stretch);
        }
        earlier
    }

    fn run_up(&mut self, mut holds: Holds, stretch: usize) -> SharedHolds {
        self.catch_up(&mut holds, start_of(stretch));
        Caches::of(self.trace).stretches.keep(stretch, holds.carried_to(start_of(stretch)))
    }

    fn catch_up(&mut self, holds: &mut Holds, until: usize) {
        let (skeleton, placed) = (&self.character.body.rig.skeleton, self.character.placement.character_from_model);
        for tick in holds.next_tick()..until {
            self.blending.before(tick + 1, &mut self.pose);
            local_to_model(skeleton, &self.pose, placed, &mut self.matrices);
            self.step(tick, holds);
        }
    }

    /// `self.matrices` must be those of the tick's animated pose.
    fn step(&mut self, tick: usize, holds: &mut Holds) {
        let Self { character, trace, .. } = *self;
        let (before, frame, seconds) = (trace.frame_before(tick), trace.frame(tick), trace.clock.step(tick));
        let (placement, footfalls) = (&character.placement, Footfalls::on(character, trace, tick, &mut self.contacts));
        let lifts_in = |foot: usize| footfalls.lifts_in(foot);
        let footfall = |foot: usize| {
            let contact = footfalls.weigh(foot);
            let ground = placement.floor + contact.ground * placement.scale as f32;
            Footfall { lifts_in: &lifts_in, is_in_stride: footfalls.is_in_stride, planted: contact.planted, ground }
        };
        let moment = Moment {
            seconds: seconds as f32,
            is_break: tick == 0 || frame.teleport || seconds > LONGEST_FRAME,
            step: crate::character::motion::turned(DVec2::new(frame.x - before.x, frame.z - before.z), -frame.heading)
                .as_vec2(),
            turn: crate::character::motion::wrap_degrees(frame.heading - before.heading).to_radians() as f32,
            feet: &character.feet,
            scale: placement.scale as f32,
            matrices: &self.matrices,
        };
        holds.push(self.lock, &moment, footfall);
    }
}

/// How far each tick's feet are, in metres, from where one unbroken pass of the lock would put them.
#[cfg(any(test, feature = "bench"))]
pub(crate) fn strays_from_one_pass(character: &Character, trace: &Trace) -> Vec<f32> {
    let Some(mut locking) = Locking::new(character, trace) else { return Vec::new() };
    let (mut unbroken, mut pose) = (Holds::new(locking.lock, 0), locking.pose.clone());
    locking.catch_up(&mut unbroken, trace.len());
    let stray = |tick: usize| {
        locking.blending.before(tick + 1, &mut pose);
        locking.apply(tick, &mut pose);
        let pairs = locking.nudges.iter().zip(unbroken.get(tick).0);
        pairs.map(|(own, other)| own.shift.distance(other.shift)).fold(0.0, f32::max)
    };
    (0..trace.len()).map(stray).collect()
}
