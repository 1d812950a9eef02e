//! The foot lock along a trace. Each tick follows from the last, so what it does to each is worked out once and kept.

use std::sync::{Arc, PoisonError};

use glam::{Affine3A, DVec2};

use super::inertia::Blending;
use super::{Footing, Trace, Vote};
use crate::character::{Character, FootLock, Footfall, Holds, Moment};
use crate::motion::Nudge;
use crate::pose::{Pose, local_to_model};

/// A root that rises or falls faster than this many metres a second is in the air.
const AIRBORNE: f64 = 1.0;
/// In a longer frame than this, in seconds, anything may have happened.
const LONGEST_FRAME: f64 = 0.2;
/// A foot skims the floor for up to this many seconds before its gait plants it, so it is held from then.
const LANDING: f64 = 0.12;

pub(super) struct Locking<'a> {
    character: &'a Character,
    trace: &'a Trace,
    lock: &'a Arc<FootLock>,
    /// A second one, so that catching up disturbs no caller's.
    blending: Blending<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
    nudges: Vec<Nudge>,
}

impl<'a> Locking<'a> {
    /// A game's own poses are never locked.
    pub fn new(character: &'a Character, trace: &'a Trace) -> Option<Self> {
        let lock = character.lock.as_ref().filter(|_| !trace.has_poses() && !trace.legend.lacks_root)?;
        let (blending, body) = (Blending::new(character, trace), &character.body);
        Some(Self {
            character,
            trace,
            lock,
            blending,
            pose: body.rest_pose(),
            matrices: body.matrices(),
            nudges: Vec::new(),
        })
    }

    /// Changes a tick's animated pose into its locked one.
    pub fn apply(&mut self, tick: usize, pose: &mut Pose) {
        let (skeleton, placed) = (&self.character.body.rig.skeleton, self.character.placement.character_from_model);
        let (is_placed, drop) = {
            let holds = &mut *self.trace.holds.lock().unwrap_or_else(PoisonError::into_inner);
            holds.belong_to(self.lock);
            for earlier in holds.len()..tick {
                self.blending.before(earlier + 1, &mut self.pose);
                local_to_model(skeleton, &self.pose, placed, &mut self.matrices);
                self.step(earlier, holds);
            }
            let is_new = holds.len() == tick;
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
    }

    /// `self.matrices` must be those of the tick's animated pose.
    fn step(&self, tick: usize, holds: &mut Holds) {
        let Self { character, trace, .. } = *self;
        let (before, frame, seconds) = (trace.frame_before(tick), trace.frame(tick), trace.clock.step(tick));
        let (placement, base) = (&character.placement, frame.base());

        let is_on_the_spot = base.footing() == Footing::Still && {
            let is_fading_out = || trace.fading_at(tick).is_some_and(|fade| fade.switch.is_on_the_spot);
            base.current().leaves().any(|leaf| leaf.measured(character).motion.track.is_gait) || is_fading_out()
        };
        let has_ground = !is_on_the_spot && f64::from(frame.y - before.y).abs() <= AIRBORNE * seconds;
        let leaf = base.current().leaves().max_by(|a, b| a.share.total_cmp(&b.share));
        let gait =
            leaf.map(|leaf| (&leaf.measured(character).motion.track, leaf.phase())).filter(|(track, _)| track.is_gait);
        let is_in_stride = gait.is_some() && base.current().weight > 0.99 && trace.inertia_at(tick).is_none();
        let soon = gait.map(|(track, phase)| {
            let lap = track.step_seconds * track.steps as f64;
            (
                track,
                [LANDING / 2.0, LANDING]
                    .map(|ahead| phase + ahead / lap)
                    .map(|laps| track.step_at(laps - (laps as i64) as f64)),
            )
        });
        let lifts_in = |foot: usize| {
            gait.map(|(track, phase)| {
                let planted = track.feet[foot].planted.iter().cycle().skip(track.step_at(phase)).take(track.steps);
                (planted.take_while(|planted| **planted).count() as f64 * track.step_seconds
                    / base.current().speed.max(0.1)) as f32
            })
        };
        let weight = base.current().weight as f32;
        let footfall = |foot: usize| {
            let is_landing =
                soon.is_some_and(|(track, steps)| steps.iter().any(|step| track.feet[foot].planted[*step]));
            let (landing, vote) = (if is_landing { weight } else { 0.0 }, Vote::on(character, trace, tick, foot));
            Footfall {
                lifts_in: &lifts_in,
                is_in_stride,
                planted: if has_ground { vote.planted.max(landing) } else { 0.0 },
                ground: placement.floor + vote.ground * placement.scale as f32,
            }
        };
        let moment = Moment {
            seconds: seconds as f32,
            is_break: tick == 0 || frame.teleport || seconds > LONGEST_FRAME,
            step: crate::motion::turned(DVec2::new(frame.x - before.x, frame.z - before.z), -frame.heading).as_vec2(),
            turn: crate::motion::wrap_degrees(frame.heading - before.heading).to_radians() as f32,
            feet: &character.feet,
            scale: placement.scale as f32,
            matrices: &self.matrices,
        };
        holds.push(self.lock, &moment, footfall);
    }
}
