//! The clips, and the sampling that turns a posture and a plan of steps into keys.

mod jump;
pub mod moves;
mod run;
mod run_stop;
mod standing;
mod walk;

use crate::gait::{self, Step};
use crate::ik;
use crate::posture::Posture;
use crate::skeleton::{Pose, Side};

/// The phase of Walk and of Run at which the left foot passes under the body, exactly where Idle has it. Sharing it
/// keeps the planted foot still in a walk/run blend, and in the middle of a 0.25 s fade from Idle to Walk.
const MID_STANCE: f64 = 0.125;

pub struct Clip {
    pub name: &'static str,
    /// Keys a second.
    pub rate: f64,
    /// From time 0 to the end, both included.
    pub poses: Vec<Pose>,
    /// (time, name), in order of time.
    pub events: Vec<(f64, &'static str)>,
}

pub fn all() -> Vec<Clip> {
    vec![standing::idle(), walk::clip(), run::clip(), run_stop::clip(), jump::clip(), standing::wave()]
}

impl Clip {
    /// Samples a clip that has no events yet. `steps` holds the left foot's plan, then the right's.
    fn bake(
        name: &'static str,
        duration: f64,
        rate: f64,
        posture: &dyn Fn(f64) -> Posture,
        steps: &[Vec<Step>; 2],
    ) -> Self {
        let pose_at = |time: f64| {
            let now = posture(time);
            let mut pose = now.pose();
            for (side, steps) in Side::BOTH.into_iter().zip(steps) {
                ik::solve_leg(&mut pose, &now, side, gait::foot(steps, side, posture, time));
            }
            pose
        };
        let last = (duration * rate).round() as u32;
        Self { name, rate, poses: (0..=last).map(|key| pose_at(f64::from(key) / rate)).collect(), events: Vec::new() }
    }

    /// Samples a clip in which both feet stay where Idle has them.
    fn standing(name: &'static str, duration: f64, posture: &dyn Fn(f64) -> Posture) -> Self {
        Self::bake(name, duration, 30.0, posture, &[vec![Step::standing()], vec![Step::standing()]])
    }

    /// Samples a clip that travels, with an event for each footfall.
    fn stepping(name: &'static str, duration: f64, posture: &dyn Fn(f64) -> Posture, steps: &[Vec<Step>; 2]) -> Self {
        let footfalls = steps
            .iter()
            .zip(["step_left", "step_right"])
            .flat_map(|(steps, event)| steps.iter().map(move |step| (step.land, event)))
            .filter(|(time, _)| (0.0..duration).contains(time));
        Self::bake(name, duration, 60.0, posture, steps).with_events(footfalls)
    }

    fn with_events(mut self, events: impl IntoIterator<Item = (f64, &'static str)>) -> Self {
        self.events.extend(events);
        self.events.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        self
    }
}

/// The time of a key at 60 a second. Feet land and lift on keys, where linear interpolation cannot blur the contact.
const fn frame(number: i32) -> f64 {
    number as f64 / 60.0
}
