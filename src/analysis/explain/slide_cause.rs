//! Why a planted foot slides in a game: what the speed, the facing, a fade and the ground each explain.

use glam::DVec2;

use crate::analysis::Cause;
use crate::analysis::measure::{Candidate, Drift};
use crate::character::motion::wrap_degrees;
use crate::trace::{Trace, Transition};

/// Of the root and the feet, one that moves by less than this share of the other is standing still.
const STANDING: f64 = 0.2;

/// Steps this many degrees off the path go the other way.
const BACKWARD: f64 = 150.0;
/// The root and the clips are steady if they have been for this many seconds, to within this share of the root's speed.
const STEADY_SECONDS: f64 = 0.2;
const STEADY: f64 = 0.15;

/// The part that explains most. Speeds are in metres a second.
#[derive(Clone, Copy)]
pub(crate) enum SlideCause {
    Fade {
        fade: Transition,
        root: f64,
        feet: f64,
    },
    /// The root starts, stops or turns, or a blend shifts, and the steps do not keep up.
    Change {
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
    pub fn of(trace: &Trace, slide: &Candidate, drift: &Drift) -> Self {
        let seconds = drift.seconds.max(1e-6);
        // The way that the feet would carry the body.
        let stride = drift.root - drift.slip;
        let (root, feet) = (drift.root.length() / seconds, stride.length() / seconds);
        let is_steady = is_steady(trace, slide.tick);
        let overlapping = || trace.transitions_in(slide.ticks.clone()).next().or(trace.fading_at(slide.ticks.start));
        let is_of_a_fade = drift.in_fades > if is_steady { drift.outside_fades } else { 0.0 };
        if let Some(fade) = trace.fading_at(slide.tick).or_else(overlapping).filter(|_| is_of_a_fade) {
            return Self::Fade { fade, root, feet };
        }
        if !is_steady {
            return Self::Change { root, feet };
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

    /// How many times as fast the clip must play for its feet to keep up, to two decimals.
    pub fn rate(self) -> Option<f64> {
        let Self::Speed { root, feet } = self else { return None };
        Some((root / feet * 100.0).round() / 100.0).filter(|rate| rate.is_finite() && *rate > 0.0)
    }

    pub(super) fn in_words(self, trace: &Trace, tick: usize) -> (Cause, String) {
        let playing = Some(playing(trace, tick)).filter(|name| !name.is_empty());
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
            Self::Change { root, feet } => {
                format!(
                    "the root starts, stops or turns sooner than {clip} does: it moves at {root:.2} m/s, and the feet at {feet:.2} m/s"
                )
            }
            Self::Speed { root, feet } => format!("{clip} steps at {feet:.2} m/s and the root moves at {root:.2} m/s"),
            Self::Facing { degrees: BACKWARD.., .. } => {
                format!("{clip} has it down while it swings along the path, as when the model faces backward")
            }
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
        let playing = Some(playing(trace, tick)).filter(|name| !name.is_empty());
        let clip = playing.unwrap_or("the clip");
        match self {
            Self::Fade { root, feet, .. } if root < STANDING * feet => {
                "Lock the planted foot with IK, or add a start or stop clip that steps from one stance to the other."
                    .to_owned()
            }
            Self::Fade { .. } => {
                "Let the root gain and lose its speed as the fade runs, or lock the planted foot with IK.".to_owned()
            }
            Self::Change { .. } => {
                "Let the playback rate follow the root's speed, and the facing its path, or lock the planted foot with IK.".to_owned()
            }
            Self::Speed { root, feet } => { format!("Play {clip} at {:.2}× its present rate, or move the root at {feet:.2} m/s.", root / feet)
            }
            Self::Facing { degrees: BACKWARD.., .. } => {
                format!("Turn the model round if it faces backward. Otherwise, lift the foot in {clip} as it swings.")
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

/// Whether the root keeps its velocity against the character, and the clips their weights, around a tick.
fn is_steady(trace: &Trace, tick: usize) -> bool {
    let [from, to] =
        [trace.clock.before(tick, 2.0 * STEADY_SECONDS), trace.clock.after(tick, STEADY_SECONDS).min(trace.len() - 1)];
    let velocity = |from: usize, to: usize| {
        let [was, is] = [from, to].map(|tick| trace.frame(tick));
        DVec2::new(is.x - was.x, is.z - was.z) / trace.clock.between(from, to).max(1e-6)
    };
    let middle = trace.clock.before(tick, STEADY_SECONDS / 2.0).max(from);
    let [before, after] = [velocity(from, middle), velocity(middle, to)];
    let share = |tick: usize| trace.frame(tick).base().current().lead().map(|leaf| (leaf.clip, f64::from(leaf.share)));
    let keeps_its_clips = match (share(middle), share(to)) {
        (Some((old, was)), Some((new, is))) => old == new && (is - was).abs() <= STEADY,
        (was, is) => was == is,
    };
    let turn = wrap_degrees(trace.frame(to).heading - trace.frame(middle).heading).to_radians();
    let keeps_its_way = from == middle || before.distance(after) <= STEADY * before.length().max(after.length()) + 0.05;
    keeps_its_clips && keeps_its_way && turn.abs() <= 2.0 * STEADY
}

/// The clip that the base layer mostly plays, or else its blend.
pub(crate) fn playing(trace: &Trace, tick: usize) -> &str {
    let current = trace.frame(tick).base().current();
    current.lead().filter(|leaf| leaf.share > 0.9).map_or(current.name(), |leaf| &leaf.entry.name)
}
