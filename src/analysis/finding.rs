use std::cmp::Ordering;
use std::ops::Range;

use glam::Vec3;

use crate::character::motion::Flaw;
use crate::setup::{Edit, Key, Value};

/// The faults come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Pop,
    FootSlide,
    LoopSeam,
    Weights,
    /// A root that moves by fits.
    Judder,
    /// A clip whose time moves by fits.
    ChoppyClip,
    /// A flaw within a clip, where the setup makes that a fault.
    FaultyClip,
    /// A part of the run that could not be checked, and so may hide any fault.
    Unmeasured,
    /// Logic that is stuck, or wraps.
    Stuck,
    /// A joint that is not where its clips or its parent put it.
    Stray,
    /// A trunk that turns further than any can.
    Twist,
    Heading,
    /// Feet under the floor.
    Sinking,
    Clip,
    TurnSlide,
    Jolt,
    InterruptedFade,
    DoubleEvent,
    MissedEvent,
    IgnoredInput,
    Trigger,
    Flicker,
    /// Weights that sum to over 1, which most mixers divide by their sum.
    Overweight,
}

impl Kind {
    pub const ALL: [Self; 23] = [
        Self::Pop,
        Self::FootSlide,
        Self::LoopSeam,
        Self::Weights,
        Self::Judder,
        Self::ChoppyClip,
        Self::FaultyClip,
        Self::Unmeasured,
        Self::Stuck,
        Self::Stray,
        Self::Twist,
        Self::Heading,
        Self::Sinking,
        Self::Clip,
        Self::TurnSlide,
        Self::Jolt,
        Self::InterruptedFade,
        Self::DoubleEvent,
        Self::MissedEvent,
        Self::IgnoredInput,
        Self::Trigger,
        Self::Flicker,
        Self::Overweight,
    ];

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Pop => ("pop", "Pop", "m"),
            Self::FootSlide => ("foot_slide", "Foot slide", "m"),
            Self::LoopSeam => ("loop_seam", "Loop seam", "m"),
            Self::Weights => ("weights", "Weights under 1", "weight"),
            Self::Judder => ("judder", "Judder", "m"),
            Self::ChoppyClip => ("judder", "Choppy clip", "s"),
            Self::Stuck => ("stuck", "Stuck", "s"),
            Self::Stray => ("stray", "Stray joint", "m"),
            Self::Twist => ("stray", "Twist", "°"),
            Self::Heading => ("heading", "Heading", "°"),
            Self::Sinking => ("sinking", "Under the floor", "m"),
            Self::Overweight => ("weights", "Weights over 1", "weight"),
            Self::FaultyClip | Self::Clip => ("clip", "Clip flaw", "m"),
            Self::Unmeasured => ("unmeasured", "Unmeasured", "share"),
            Self::TurnSlide => ("turn_slide", "Slide in a turn", "m"),
            Self::Jolt => ("jolt", "Jolt", "m/s"),
            Self::InterruptedFade => ("interrupted_fade", "Interrupted fade", "weight"),
            Self::DoubleEvent => ("double_event", "Double event", "s"),
            Self::MissedEvent => ("missed_event", "Missed event", "weight"),
            Self::IgnoredInput => ("ignored_input", "Ignored input", "s"),
            Self::Trigger => ("trigger", "Stale trigger", "s"),
            Self::Flicker => ("flicker", "Flicker", "s"),
        }
    }

    /// As in JSON and in the setup's `[checks]`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn label(self) -> &'static str {
        self.words().1
    }

    /// For a row that also names the transition and the joint.
    pub fn short_label(self) -> &'static str {
        match self {
            Self::FootSlide => "Slide",
            Self::TurnSlide => "Turn",
            Self::ChoppyClip => "Choppy",
            Self::Stray => "Stray",
            Self::Sinking => "Sinks",
            Self::LoopSeam => "Seam",
            Self::Clip | Self::FaultyClip => "Flaw",
            Self::InterruptedFade => "Interrupt",
            Self::Weights | Self::Overweight => "Weights",
            Self::Trigger => "Trigger",
            Self::IgnoredInput => "Wait",
            _ => self.label(),
        }
    }

    /// The unit of a finding's value.
    pub fn unit(self) -> &'static str {
        self.words().2
    }

    /// Whether a finding of this kind is a fault, unless it is slight.
    pub fn is_fault(self) -> bool {
        self <= Self::Unmeasured
    }

    pub fn is_of_poses(self) -> bool {
        matches!(
            self,
            Self::Pop
                | Self::FootSlide
                | Self::TurnSlide
                | Self::LoopSeam
                | Self::FaultyClip
                | Self::Clip
                | Self::Jolt
                | Self::Stray
                | Self::Sinking
        )
    }

    pub fn severity(self) -> &'static str {
        if self.is_fault() { "fault" } else { "note" }
    }

    /// A value with its unit, such as "31 cm".
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Heading | Self::Twist => format!("{value:.0}°"),
            Self::Unmeasured => format!("{:.0}%", (100.0 * value - 1e-6).ceil()),
            Self::Jolt => format!("{value:.1} m/s"),
            Self::InterruptedFade | Self::MissedEvent | Self::Weights | Self::Overweight => format!("{value:.2}"),
            Self::Flicker if value >= 1.0 => format!("{value:.2} s"),
            Self::DoubleEvent | Self::Flicker | Self::ChoppyClip => format!("{:.0} ms", value * 1000.0),
            Self::IgnoredInput | Self::Trigger | Self::Stuck => format!("{value:.2} s"),
            _ => crate::text::distance(value),
        }
    }
}

/// What a finding comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// A switch with no fade.
    Cut,
    /// A switch in the middle of a fade.
    Interrupt,
    /// A playing clip whose time was set.
    Restart,
    /// A clip that does not end in its first pose.
    Seam,
    /// Weights that miss 1, or are too low for an event to fire.
    Weights,
    /// The root jumped, or moves at another speed than the feet.
    Root,
    /// Blending clips that do not agree.
    Fade,
    /// The clip's own keys.
    Clip,
    /// Something is stepped at another rate than it is drawn, or at another moment.
    Rate,
    /// The run lacks what a check needs.
    Missing,
    Unknown,
}

impl Cause {
    /// As in JSON.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The settings that would help a finding.
#[derive(Clone, Debug)]
pub(crate) struct Cure {
    /// What it does, as a command: "Extrapolate interrupted fades".
    pub label: String,
    pub edits: Vec<Edit>,
}

impl Cure {
    /// Whether it names no clip or transition, as `foot_lock.enabled` names none.
    pub fn is_general(&self) -> bool {
        self.edits.iter().all(|edit| matches!(edit.key.parts()[..], [_table, _setting]))
    }

    /// The clip and its playback rate, if it sets one.
    pub fn rate(&self) -> Option<(&str, f64)> {
        self.edits.iter().find_map(|edit| match edit.key.parts()[..] {
            ["clips", clip, "speed"] => Some((clip, edit.value.as_ref()?.as_float()?)),
            _ => None,
        })
    }

    /// Whether both set any one setting.
    pub fn shares_a_key(&self, other: &Self) -> bool {
        self.edits.iter().any(|own| other.edits.iter().any(|edit| edit.key == own.key))
    }

    pub(super) fn setting(label: impl Into<String>, key: &[&str], value: impl Into<Value>) -> Self {
        Self { label: label.into(), edits: vec![Edit::set(Key::new(key), value)] }
    }

    /// What it sets, as text by which two cures can be told apart.
    pub fn settings(&self) -> String {
        self.edits.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: Kind,
    pub cause: Cause,
    /// The tick to look at. It is within `ticks`.
    pub tick: usize,
    pub ticks: Range<usize>,
    /// In the kind's unit.
    pub value: f64,
    /// The node's name in the model.
    pub joint: Option<String>,
    /// What happens and why, in one sentence.
    pub message: String,
    /// The transition or the clip that it happens in. It is empty in a run that names none.
    pub subject: String,
    pub cure: Option<Cure>,
    /// What would help outside fadescope. It is there whenever a cure is not.
    pub advice: Option<String>,
    /// The flaw of the clip that it is.
    pub flaw: Option<Flaw>,
    /// From and to, in world metres.
    pub place: Option<[Vec3; 2]>,
    /// Whether the clips put its joint at least as far from the game's pose as it is large. A remix then says nothing
    /// of what would cure it.
    pub is_beyond_the_remix: bool,
    /// How much it catches the eye, against other findings.
    pub salience: f64,
    /// Whether a player would not see it, which makes it a note.
    pub is_slight: bool,
    /// The way of doing things that it comes from, where one change mends it in every transition and clip.
    pub habit: Option<&'static str>,
}

impl Finding {
    /// A fault fails `check`, and a note does not.
    pub fn is_fault(&self) -> bool {
        self.kind.is_fault() && !self.is_slight
    }

    /// Whether it is a pop that a game made after its mixer, as with IK or a script.
    pub fn is_scripted(&self) -> bool {
        self.is_beyond_the_remix && (self.kind, self.cause) == (Kind::Pop, Cause::Unknown)
    }

    pub fn severity(&self) -> &'static str {
        if self.is_fault() { "fault" } else { "note" }
    }

    /// Faults that were seen come first, then what is unmeasured, and then notes by their kinds.
    pub(super) fn tier(&self) -> (bool, Option<Kind>) {
        (!self.is_fault(), (self.kind >= Kind::Unmeasured).then_some(self.kind))
    }

    /// Within a tier by size, as nearly all faults are distances.
    pub fn worst_first(a: &Self, b: &Self) -> Ordering {
        a.tier().cmp(&b.tier()).then(b.value.total_cmp(&a.value)).then(a.tick.cmp(&b.tick))
    }

    /// Whether both are one thing that happened, whatever is said of it.
    pub fn is(&self, other: &Self) -> bool {
        (self.kind, self.tick, &self.joint) == (other.kind, other.tick, &other.joint)
    }
}
