//! A setup as typed values. `None` is left to a guess or to a wider setting.

use std::collections::BTreeMap;

use super::Role;
use super::machine::MachineSettings;
use crate::character::{LockTuning, SmootherTuning};
use crate::controller::{Curve, Fade, Interrupt};
use crate::import::humanoid::BoneNames;
use crate::player::Tuning;
use crate::rig::Event;
use crate::trace::Blend;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    /// As written: relative to the setup file.
    pub models: Vec<String>,
    pub rate: f64,
    pub scale: Option<f64>,
    pub facing: Option<f64>,
    /// The degrees by which a remix turns a game's model about its root.
    pub turn: f64,
    pub feet: Option<Vec<String>>,
    /// The nodes whose meshes are not drawn.
    pub hidden: Vec<String>,
    pub clip_start: ClipStart,
    pub humanoid: BoneNames,
    /// An empty name unbinds the role.
    pub roles: BTreeMap<Role, String>,
    pub fade: Fade,
    /// By the names of the source and the target.
    pub transitions: BTreeMap<(String, String), Rule>,
    pub machine: MachineSettings,
    pub player: Tuning,
    pub smoother: SmootherTuning,
    pub foot_lock: LockTuning,
    pub min_event_weight: f64,
    pub clips: BTreeMap<String, ClipSettings>,
    pub checks: Checks,
    /// The limits that hold in one place, by a transition's two names or a clip's one, and then the kind's.
    pub own_checks: BTreeMap<Vec<String>, f64>,
    /// The checks that are turned off, from [`Checks::SWITCHABLE`].
    pub checks_off: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            rate: 60.0,
            scale: None,
            facing: None,
            turn: 0.0,
            feet: None,
            hidden: Vec::new(),
            clip_start: ClipStart::FirstKey,
            humanoid: BoneNames::new(),
            roles: BTreeMap::new(),
            fade: Fade::default(),
            transitions: BTreeMap::new(),
            machine: MachineSettings::default(),
            player: Tuning::default(),
            smoother: SmootherTuning { enabled: false, duration: 0.25 },
            foot_lock: LockTuning { enabled: false, step: 0.15, release: 0.2 },
            min_event_weight: 0.0,
            clips: BTreeMap::new(),
            checks: Checks {
                pop: 0.01,
                foot_slide: 0.05,
                jolt: 3.0,
                loop_seam: 0.01,
                ignored_input: 0.2,
                trigger: 0.5,
                weights: 0.02,
                clip: Severity::Note,
            },
            own_checks: BTreeMap::new(),
            checks_off: Vec::new(),
        }
    }
}

/// Where a model's clip begins on its file's time axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClipStart {
    FirstKey,
    /// As glTF §3.11 has it: the first pose is held until its key.
    Zero,
}

impl ClipStart {
    pub const NAMED: [(&str, Self); 2] = [("first-key", Self::FirstKey), ("zero", Self::Zero)];
}

/// Where a new clip starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Start {
    /// From the clip's first key.
    Seconds(f64),
    /// Where its feet fit the current node's best.
    Match,
    /// In laps.
    Phase(f64),
    /// At the phase that the current node has reached.
    Carry,
}

/// What one `[transitions.from.to]` table says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rule {
    pub duration: Option<f64>,
    pub curve: Option<Curve>,
    pub interrupt: Option<Interrupt>,
    pub half_life: Option<f64>,
    pub blend: Option<Blend>,
    pub start: Option<Start>,
    /// The duration, in laps of the node that fades out.
    pub laps: Option<f64>,
}

impl Rule {
    /// Overrides one key of `[fade]` with the value that `fade` has for it.
    pub fn take(&mut self, name: &str, fade: &Fade) {
        match name {
            "duration" => (self.duration, self.laps) = (Some(fade.duration), None),
            "curve" => self.curve = Some(fade.curve),
            "interrupt" => self.interrupt = Some(fade.interrupt),
            "blend" => self.blend = Some(fade.blend),
            _ => self.half_life = Some(fade.half_life),
        }
    }

    /// This one's keys, and for the rest a more general one's.
    pub fn over(&self, general: &Self) -> Self {
        Self {
            duration: self.duration.or(general.duration),
            curve: self.curve.or(general.curve),
            interrupt: self.interrupt.or(general.interrupt),
            half_life: self.half_life.or(general.half_life),
            blend: self.blend.or(general.blend),
            start: self.start.or(general.start),
            laps: self.laps.or(general.laps.filter(|_| self.duration.is_none())),
        }
    }

    pub fn apply(&self, fade: &mut Fade) {
        fade.duration = self.duration.unwrap_or(fade.duration);
        fade.curve = self.curve.unwrap_or(fade.curve);
        fade.interrupt = self.interrupt.unwrap_or(fade.interrupt);
        fade.blend = self.blend.unwrap_or(fade.blend);
        fade.half_life = self.half_life.unwrap_or(fade.half_life);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ClipSettings {
    pub speed: Option<f64>,
    pub looping: Option<bool>,
    pub phase: Option<f64>,
    pub ground_speed: Option<f64>,
    /// In order of time.
    pub events: Option<Vec<Event>>,
    /// Empty for one of the model's own clips.
    pub source: Vec<String>,
    pub range: Option<[f64; 2]>,
    pub close_seam: bool,
    pub plant_feet: bool,
    /// It has no keys, and holds a pose for `duration`.
    pub missing: bool,
    pub duration: Option<f64>,
    pub mirror: bool,
    pub reverse: bool,
    pub bake_travel: bool,
    pub bake_turn: bool,
}

/// A finding is reported above its limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Checks {
    pub pop: f64,
    pub foot_slide: f64,
    pub jolt: f64,
    pub loop_seam: f64,
    pub ignored_input: f64,
    pub trigger: f64,
    pub weights: f64,
    /// What a flaw within a clip counts as.
    pub clip: Severity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Severity {
    Note,
    Fault,
}

impl Severity {
    pub const NAMED: [(&str, Self); 2] = [("note", Self::Note), ("fault", Self::Fault)];
}

impl Checks {
    /// The kinds of fault, and `tour` for the transitions that a tour does not take.
    pub const SWITCHABLE: [&str; 5] = ["pop", "foot_slide", "loop_seam", "weights", "tour"];
}

impl Settings {
    pub fn is_checked(&self, check: &str) -> bool {
        self.checks_off.iter().all(|off| off != check)
    }

    /// Each kind's lowest limit anywhere. Nothing under it need be measured.
    pub fn lowest_checks(&self) -> Checks {
        let lowest = |kind: &str, usual: f64| {
            self.own_checks
                .iter()
                .filter(|(key, _)| key.last().is_some_and(|last| last == kind))
                .fold(usual, |low, (_, limit)| low.min(*limit))
        };
        let Checks { pop, foot_slide, jolt, loop_seam, .. } = self.checks;
        Checks {
            pop: lowest("pop", pop),
            foot_slide: lowest("foot_slide", foot_slide),
            jolt: lowest("jolt", jolt),
            loop_seam: lowest("loop_seam", loop_seam),
            ..self.checks
        }
    }
}
