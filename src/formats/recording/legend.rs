//! What a stored trace needs besides its rows to be read with no model.

use serde::{Deserialize, Serialize};

use super::columns;
use crate::controller::{Clip, ClipEvent};
use crate::plan::Plan;
use crate::player::Roles;
use crate::setup::Limits;
use crate::sim::{FrameWriter, PlayerSetup, Row};
use crate::trace::Trace;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredLegend {
    pub rate: f64,
    stop_threshold: f64,
    clips: Vec<StoredClip>,
    /// Indices into `clips`: idle, walk, run, run_stop and jump.
    roles: (i64, i64, i64, Option<i64>, Option<i64>),
    no_gait: bool,
    /// The row before tick 0.
    initial: columns::Cells,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredClip {
    name: String,
    duration: f64,
    looping: bool,
    speed: f64,
    phase: f64,
    /// Each with its phase.
    events: Vec<(f64, String)>,
}

impl StoredLegend {
    pub fn of(plan: &Plan, trace: &Trace) -> Self {
        let PlayerSetup { rate, stop_threshold, roles, clips, .. } = PlayerSetup::of(plan);
        let clip = |clip: &Clip| StoredClip {
            name: clip.name.clone(),
            duration: clip.duration,
            looping: clip.looping,
            speed: clip.speed,
            phase: clip.phase_shift,
            events: clip.events.iter().map(|event| (event.phase, event.name.clone())).collect(),
        };
        let [run_stop, jump] = [roles.run_stop, roles.jump].map(|role| role.map(|id| id.0.into()));
        Self {
            rate,
            stop_threshold,
            clips: clips.iter().map(clip).collect(),
            roles: (roles.idle.0.into(), roles.walk.0.into(), roles.run.0.into(), run_stop, jump),
            no_gait: roles.no_gait,
            initial: if plan.machine.is_some() {
                [0; columns::COUNT]
            } else {
                columns::of_row(&Row::of_frame(trace.frame_before(0)))
            },
        }
    }

    pub fn looping_clips(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().filter(|clip| clip.looping).map(|clip| clip.name.as_str())
    }

    /// A trace with no frames yet, and what converts the stored rows for it.
    pub fn to_trace(&self) -> Result<(FrameWriter, Trace), String> {
        let clip = |stored: &StoredClip| Clip {
            looping: stored.looping,
            speed: stored.speed,
            phase_shift: stored.phase,
            events: stored.events.iter().cloned().map(|(phase, name)| ClipEvent { phase, name }).collect(),
            ..Clip::new(&stored.name, stored.duration)
        };
        let clips: Vec<Clip> = self.clips.iter().map(clip).collect();
        let id = |index| columns::clip_id(index, &clips);
        let (idle, walk, run, run_stop, jump) = self.roles;
        let roles = Roles {
            run_stop: run_stop.map(id).transpose()?,
            jump: jump.map(id).transpose()?,
            no_gait: self.no_gait,
            ..Roles::new(id(idle)?, id(walk)?, id(run)?)
        };
        let initial = columns::to_row(&self.initial, &clips)?;
        let rate = Limits::RATE.check(self.rate)?;
        let stop_threshold = Limits::FRACTION.check(self.stop_threshold)?;
        Ok(FrameWriter::begin(
            &PlayerSetup { rate, clips: clips.into(), roles, stop_threshold, stop_interruptible: false },
            &initial,
        ))
    }
}
