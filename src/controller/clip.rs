use glam::DVec2;

use crate::character::motion::{Travel, whole_laps};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClipEvent {
    /// How far through the clip it comes, from 0 to 1.
    pub phase: f64,
    pub name: String,
}

/// What the controller needs to know of a clip. Its poses stay with the caller.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub(crate) name: String,
    pub(crate) duration: f64,
    pub(crate) looping: bool,
    /// The rate at which the player plays it on its own.
    pub(crate) speed: f64,
    /// Added to its time within a blend.
    pub(crate) phase_shift: f64,
    /// In order of phase.
    pub(crate) events: Vec<ClipEvent>,
    pub(crate) travel: Travel,
    /// How far it has turned the character, in degrees, as the first of each offset's two numbers.
    pub(crate) turn: Travel,
    /// The phases between which no foot is down.
    pub(crate) flights: Vec<[f64; 2]>,
}

impl Clip {
    /// A looping clip that stays in place. A clip of no length is timed as if it lasted 1 s.
    pub fn new(name: impl Into<String>, seconds: f64) -> Self {
        Self {
            name: name.into(),
            duration: if seconds > 0.0 { seconds } else { 1.0 },
            looping: true,
            speed: 1.0,
            phase_shift: 0.0,
            events: Vec::new(),
            travel: Travel::default(),
            turn: Travel::default(),
            flights: Vec::new(),
        }
    }

    /// Makes it hold its last pose instead of looping.
    pub fn once(mut self) -> Self {
        self.looping = false;
        self
    }

    /// Adds an event, in seconds from the clip's start.
    pub fn with_event(mut self, seconds: f64, name: impl Into<String>) -> Self {
        let phase = (seconds / self.duration).clamp(0.0, 1.0);
        let index = self.events.partition_point(|event| event.phase <= phase);
        self.events.insert(index, ClipEvent { phase, name: name.into() });
        self
    }

    /// Makes it carry the character forward, along +Z, in metres a second.
    pub fn with_ground_speed(mut self, speed: f64) -> Self {
        self.travel = Travel::steady(DVec2::Y * speed * self.duration);
        self
    }

    /// What is added to its time within a blend.
    pub(crate) fn shift(&self) -> f64 {
        if self.looping { self.phase_shift } else { 0.0 }
    }

    /// The name that it was made with.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where to sample it, from 0 to 1, at a normalized time that never wraps.
    pub fn phase(&self, time: f64) -> f64 {
        if self.looping { time - whole_laps(time) } else { time.clamp(0.0, 1.0) }
    }
}
