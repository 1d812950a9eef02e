//! Why a planted foot slides: what the speed, the facing, a fade and the ground each explain.

use crate::analysis::Cause;
use crate::analysis::measure::{Candidate, Drift, STEADY_SECONDS, Ways, mean_velocity};
use crate::character::motion::wrap_degrees;
use crate::trace::{Footing, NodeKind, Slot, Trace, Transition};

/// Of the root and the feet, one that moves by less than this share of the other is standing still.
const STANDING: f64 = 0.2;

/// Steps this many degrees off the path go the other way.
const BACKWARD: f64 = 150.0;
/// Steps that are within this share of the root's velocity look right.
const RIGHT: f64 = 0.1;
/// A clip with more than this share of a blend is what plays.
const NEARLY_ALL: f32 = 0.9;

/// The part that explains most. Speeds are in metres a second.
#[derive(Clone, Copy)]
pub(crate) enum SlideCause {
    Fade {
        fade: Transition,
        root: f64,
        feet: f64,
    },
    /// The root stops as this fade begins, and the old clip steps on.
    Halt(Transition),
    /// The state keeps the speed that it was entered with, whatever its clips do.
    Coast {
        root: f64,
    },
    /// The root goes with a blend's clips, which step differently.
    Blend,
    /// The root goes with the one clip that plays, so something after the mixer moves the foot.
    AfterTheMixer,
    /// The root starts, stops or turns, or a blend shifts, and the steps do not keep up.
    Change {
        root: f64,
        feet: f64,
    },
    Speed {
        root: f64,
        feet: f64,
    },
    /// The steps keep up with the root, but for this one.
    Scuff,
    /// The root goes so many degrees to the left of where the feet step.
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
        // The way that the feet would carry the body.
        let stride = |ways: Ways| ways.root - ways.slip;
        let speeds = |ways: Ways| [ways.root, stride(ways)].map(|way| way.length() / ways.seconds.max(1e-6));
        let [root, feet] = speeds(drift.own);
        let (frame, fading) = (trace.frame(slide.tick), trace.fading_at(slide.tick));
        let (footing, keeps_its_speed) =
            (frame.base().footing(), frame.ground_speed == trace.frame_before(slide.tick).ground_speed);
        if footing == Footing::Coasting && frame.ground_speed > 0.0 && (fading.is_none() || keeps_its_speed) {
            return Self::Coast { root: frame.ground_speed.into() };
        }

        let overlapping = || trace.transitions_in(slide.ticks.clone()).next().or(trace.fading_at(slide.ticks.start));
        let is_of_a_fade = drift.in_fades > if drift.stride.is_some() { drift.outside_fades } else { 0.0 };
        if let Some(fade) = fading.or_else(overlapping).filter(|_| is_of_a_fade) {
            let end = fade.tick + fade.ticks;
            let [before, within] = [trace.clock.before(fade.tick, STEADY_SECONDS)..fade.tick, fade.tick..end]
                .map(|ticks| mean_velocity(trace, ticks.start..ticks.end.min(trace.len())).length());
            let has_halted = within < STANDING * before && before > STANDING * feet;
            return if has_halted { Self::Halt(fade) } else { Self::Fade { fade, root, feet } };
        }
        if footing != Footing::Unknown {
            return if blended(frame.base().current()).is_some() { Self::Blend } else { Self::AfterTheMixer };
        }
        let Some(ways) = drift.stride else { return Self::Change { root, feet } };
        let ([root, feet], angle) = (speeds(ways), ways.root.angle_to(stride(ways)));
        let by_facing = 2.0 * (root * feet).sqrt() * (angle / 2.0).sin().abs();
        // A path that lags behind a turn is no fault of the model's facing.
        let [was, is] = trace.clock.window(slide.tick, 2.0 * STEADY_SECONDS).map(|tick| trace.frame(tick).heading);
        let is_in_a_turn = wrap_degrees(is - was).abs() > angle.to_degrees().abs();
        let current = frame.base().current();
        let is_a_mix = blended(current).is_some() && current.leaves().all(|leaf| leaf.share <= NEARLY_ALL);
        match () {
            () if by_facing.max((root - feet).abs()) <= RIGHT * root => Self::Scuff,
            // Root motion keeps up with each clip, so it is the mix of their legs that falls behind.
            () if trace.legend.has_root_motion && is_a_mix => Self::Blend,
            () if feet < STANDING * root => Self::Carried { root },
            () if root < STANDING * feet => {
                // A foot that goes to and fro has no mean speed.
                Self::OnTheSpot { feet: feet.max(slide.value / drift.own.seconds.max(1e-6)) }
            }
            () if by_facing > (root - feet).abs() && is_in_a_turn => Self::Change { root, feet },
            () if by_facing > (root - feet).abs() => Self::Facing { degrees: angle.to_degrees(), root, feet },
            () => Self::Speed { root, feet },
        }
    }

    /// The fade that it comes from.
    pub fn fade(self) -> Option<Transition> {
        if let Self::Fade { fade, .. } | Self::Halt(fade) = self { Some(fade) } else { None }
    }

    /// How many times as fast the clip must play for its feet to keep up, to two decimals.
    pub fn rate(self) -> Option<f64> {
        let Self::Speed { root, feet } = self else { return None };
        Some((root / feet * 100.0).round() / 100.0).filter(|rate| rate.is_finite() && *rate > 0.0)
    }

    pub(super) fn in_words(self, trace: &Trace, tick: usize) -> (Cause, String) {
        let playing = Some(playing(trace, tick)).filter(|name| !name.is_empty());
        let (clip, base) = (playing.unwrap_or("the clip"), trace.frame(tick).base());
        let reason = match self {
            Self::Fade { fade, root, feet } => {
                let name = trace.legend.switch_name(&fade.switch);
                let how = match root < STANDING * feet || (root - feet).abs() <= RIGHT * root {
                    true => "blends poses that have it in different places".to_owned(),
                    false => format!("moves the feet at {feet:.2} m/s, while the root goes at {root:.2} m/s"),
                };
                return (Cause::Fade, format!("{name} {how}"));
            }
            Self::Halt(Transition { switch, .. }) => {
                let (name, old) = (trace.legend.switch_name(&switch), trace.legend.node_name(switch.from));
                format!("{name} halts the character while {old} still steps")
            }
            Self::Coast { root } => {
                let state = if trace.legend.is_a_machine { base.state_name() } else { "the jump" };
                format!("{state} keeps a speed of {root:.1} m/s while the foot is down")
            }
            Self::Blend => {
                let [first, last] = blended(base.current()).unwrap_or_default();
                let is_synced = base.current().definition().is_some_and(|node| node.kind != NodeKind::Unsynced);
                let how = if is_synced {
                    "step differently, and are blended"
                } else {
                    "keep their own times, and are out of step"
                };
                return (Cause::Fade, format!("{first} and {last} {how}"));
            }
            Self::Scuff => {
                return (
                    Cause::Clip,
                    format!("{clip} keeps up with the root, but drags this foot in a part of its step"),
                );
            }
            Self::AfterTheMixer => {
                return (
                    Cause::Unknown,
                    format!("{clip} does not do that alone, so look at the layers, the smoothing and the foot lock"),
                );
            }
            Self::Change { root, feet } => {
                format!(
                    "the root starts, stops or turns sooner than {clip} does: it moves at {root:.2} m/s, and the feet at {feet:.2} m/s"
                )
            }
            Self::Speed { root, feet } => format!("{clip} steps at {feet:.2} m/s and the root moves at {root:.2} m/s"),
            Self::Facing { degrees, .. } if degrees.abs() >= BACKWARD => {
                format!("{clip} has it down while it swings along the path, as when the model faces backward")
            }
            Self::Facing { degrees, root, feet } => {
                let is_off_pace = (root - feet).abs() > STANDING * root;
                let pace = format!(", and steps at {feet:.2} m/s where the root moves at {root:.2} m/s");
                format!("the model faces {:.0}° off its path{}", degrees.abs(), if is_off_pace { &pace } else { "" })
            }
            Self::Carried { root } => format!("the root moves at {root:.2} m/s, and {clip} takes no step there"),
            Self::OnTheSpot { feet } => format!("{clip} moves it at {feet:.2} m/s, and the root stands still"),
        };
        (Cause::Root, reason)
    }

    pub fn advice(self, trace: &Trace, tick: usize) -> String {
        let playing = Some(playing(trace, tick)).filter(|name| !name.is_empty());
        let clip = playing.unwrap_or("the clip");
        let or_lock = |advice: &str| format!("{advice}, or lock the planted foot with IK.");
        match self {
            Self::Fade { root, feet, .. } if root < STANDING * feet => {
                "Lock the planted foot with IK, or add a start or stop clip that steps from one stance to the other."
                    .to_owned()
            }
            Self::Scuff => or_lock(&format!("Lift the foot in {clip} while it moves")),
            Self::Coast { .. } => format!("Move the root only while {clip} has both feet off the ground."),
            Self::Blend => or_lock("Have the blend's clips put the same foot down at the same phase"),
            Self::AfterTheMixer => or_lock("Keep the legs out of the upper layers' masks"),
            Self::Fade { .. } | Self::Halt(_) => or_lock("Let the root gain and lose its speed as the fade runs"),
            Self::Change { .. } => or_lock("Let the playback rate follow the root's speed, and the facing its path"),
            Self::Speed { root, feet } if trace.legend.has_root_motion => {
                format!("Scale the root motion of {clip} by {:.2}. Another rate would change both speeds.", feet / root)
            }
            Self::Speed { root, feet } => {
                format!("Play {clip} at {:.2}× its present rate, or move the root at {feet:.2} m/s.", root / feet)
            }
            Self::Facing { degrees, .. } if degrees.abs() >= BACKWARD => {
                format!(
                    "Turn the model round if it faces backward, or play {clip} in reverse to back up. Otherwise, lift the foot in {clip} as it swings."
                )
            }
            Self::Facing { degrees, .. } => {
                let (side, degrees) = (if degrees > 0.0 { "left" } else { "right" }, degrees.abs());
                format!(
                    "Turn the model by {degrees:.0}° to its {side} to face its path; \
                     if it is meant to strafe, blend in a clip for that direction."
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

/// The names of the two clips that have most of a node, in the node's order.
fn blended(slot: Slot<'_>) -> Option<[&str; 2]> {
    let mut leaves = Vec::from_iter(slot.leaves().filter(|leaf| leaf.share > 0.0).enumerate());
    leaves.sort_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
    let mut two = *leaves.first_chunk::<2>()?;
    two.sort_by_key(|(place, _)| *place);
    Some(two.map(|(_, leaf)| leaf.entry.name.as_str())).filter(|[first, last]| first != last)
}

/// The clip that the base layer mostly plays, or else its blend.
pub(crate) fn playing(trace: &Trace, tick: usize) -> &str {
    let current = trace.frame(tick).base().current();
    current.lead().filter(|leaf| leaf.share > NEARLY_ALL).map_or(current.name(), |leaf| &leaf.entry.name)
}
