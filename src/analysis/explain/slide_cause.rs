//! Why a planted foot slides in a game: what the speed, the facing, a fade and the ground each explain.

use crate::analysis::measure::{Candidate, Drift};
use crate::analysis::{Cause, Subject};
use crate::trace::{Trace, Transition};

/// Of the root and the feet, one that moves by less than this share of the other is standing still.
const STANDING: f64 = 0.2;

/// The part that explains most. Speeds are in metres a second.
#[derive(Clone, Copy)]
pub(crate) enum SlideCause {
    Fade {
        fade: Transition,
        root: f64,
        feet: f64,
    },
    Speed {
        root: f64,
        feet: f64,
    },
    /// The feet step so many degrees away from where the root goes.
    Facing {
        degrees: f64,
        root: f64,
        feet: f64,
    },
    /// The root moves and the feet take no steps, as on a platform.
    Carried {
        root: f64,
    },
    /// The feet move and the root does not.
    OnTheSpot {
        feet: f64,
    },
}

impl SlideCause {
    pub fn of(subject: Subject, slide: &Candidate, drift: &Drift) -> Self {
        let (trace, seconds) = (subject.trace, drift.seconds.max(1e-6));
        // The way that the feet would carry the body.
        let stride = drift.root - drift.slip;
        let (root, feet) = (drift.root.length() / seconds, stride.length() / seconds);
        let fade = trace.transition_at(slide.tick).filter(|_| drift.in_a_fade.length() > 0.5 * drift.slip.length());
        if let Some(fade) = fade {
            // A gait that would slide as much with no fade is to blame itself.
            return match gait_speed(subject, slide.tick) {
                Some(gait)
                    if root > gait && (root - gait) * seconds > 0.6 * drift.slip.length() && feet > 0.5 * gait =>
                {
                    Self::Speed { root, feet: gait }
                }
                _ => Self::Fade { fade, root, feet },
            };
        }
        let angle = drift.root.angle_to(stride).abs();
        let by_facing = 2.0 * (root * feet).sqrt() * (angle / 2.0).sin();
        match () {
            () if feet < STANDING * root => Self::Carried { root },
            () if root < STANDING * feet => Self::OnTheSpot { feet },
            () if by_facing > (root - feet).abs() => Self::Facing { degrees: angle.to_degrees(), root, feet },
            () => Self::Speed { root, feet },
        }
    }

    pub fn is_a_fade(self) -> bool {
        matches!(self, Self::Fade { .. })
    }

    /// How many times as fast the clip must play for its feet to keep up, to two decimals.
    pub fn rate(self) -> Option<f64> {
        let Self::Speed { root, feet } = self else { return None };
        Some((root / feet * 100.0).round() / 100.0).filter(|rate| rate.is_finite() && *rate > 0.0)
    }

    pub(super) fn in_words(self, trace: &Trace, tick: usize) -> (Cause, String) {
        let playing = Some(trace.frame(tick).base().current().name()).filter(|name| !name.is_empty());
        let clip = playing.unwrap_or("the clip");
        let reason = match self {
            Self::Fade { fade, root, feet } => {
                let name = trace.legend.switch_name(&fade.switch);
                let how = match root < STANDING * feet {
                    true => "blends poses that have it in different places".to_owned(),
                    false => format!("moves the feet at {feet:.2} m/s, while the root goes at {root:.2} m/s"),
                };
                return (Cause::Fade, format!("{name} {how}"));
            }
            Self::Speed { root, feet } => format!("{clip} steps at {feet:.2} m/s and the root moves at {root:.2} m/s"),
            Self::Facing { degrees, root, feet } => {
                let is_off_pace = (root - feet).abs() > STANDING * root;
                let pace = format!(", and steps at {feet:.2} m/s where the root moves at {root:.2} m/s");
                format!("the model faces {degrees:.0}° off its path{}", if is_off_pace { &pace } else { "" })
            }
            Self::Carried { root } => format!("the root moves at {root:.2} m/s, and {clip} takes no step there"),
            Self::OnTheSpot { feet } => format!("{clip} moves it at {feet:.2} m/s, and the root stands still"),
        };
        (Cause::Root, reason)
    }

    pub fn advice(self, trace: &Trace, tick: usize) -> String {
        let playing = Some(trace.frame(tick).base().current().name()).filter(|name| !name.is_empty());
        let clip = playing.unwrap_or("the clip");
        match self {
            Self::Fade { root, feet, .. } if root < STANDING * feet => {
                "Lock the planted foot with IK, or add a start or stop clip that steps from one stance to the other."
                    .to_owned()
            }
            Self::Fade { .. } => {
                "Let the root gain and lose its speed as the fade runs, or lock the planted foot with IK.".to_owned()
            }
            Self::Speed { root, feet } => {
                format!("Play {clip} at {:.2}× its present rate, or move the root at {feet:.2} m/s.", root / feet)
            }
            Self::Facing { degrees, .. } => {
                format!(
                    "Turn the model by {degrees:.0}° to face its path; if it is meant to strafe, blend in a clip for that direction."
                )
            }
            Self::Carried { .. } if trace.ground(tick).is_grounded.is_some() => {
                format!("Stop the root while {clip} plays, or leave {clip} as soon as the character moves.")
            }
            Self::Carried { .. } => {
                format!(
                    "Stop the root while {clip} plays. If the character rides a platform, send its velocity in `ground`."
                )
            }
            Self::OnTheSpot { .. } => {
                format!(
                    "Move the root as {clip} steps, by root motion, or stop the clip when the character is held up."
                )
            }
        }
    }
}

/// The speed at which the current node's feet step, if it is a gait whose clips are known.
fn gait_speed(Subject { trace, character, .. }: Subject, tick: usize) -> Option<f64> {
    let (current, character) = (trace.frame(tick).base().current(), character?);
    let clip = current.lead().filter(|leaf| leaf.entry.measured.is_some() && leaf.share > 0.9)?.measured(character);
    let speed = clip.feet_speed(character).filter(|_| clip.motion.track.is_gait)?;
    Some(speed * trace.rate_of(tick, 0, current.index)).filter(|speed| *speed > 0.0)
}
