//! Why a planted foot slides: what the speed, the facing, a fade and the ground each explain.

use glam::DVec2;

use crate::analysis::Cause;
use crate::analysis::measure::{Candidate, Drift};
use crate::character::motion::wrap_degrees;
use crate::trace::{Footing, NodeKind, Slot, Trace, Transition};

/// Of the root and the feet, one that moves by less than this share of the other is standing still.
const STANDING: f64 = 0.2;

/// Steps this many degrees off the path go the other way.
const BACKWARD: f64 = 150.0;
/// The root and the clips are steady if they are so for this many seconds on one side of a tick, and three times as
/// long on the other, to within this share of the root's speed.
const STEADY_SECONDS: f64 = 0.15;
const STEADY: f64 = 0.15;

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
        let (frame, fading) = (trace.frame(slide.tick), trace.fading_at(slide.tick));
        let (footing, keeps_its_speed) =
            (frame.base().footing(), frame.ground_speed == trace.frame_before(slide.tick).ground_speed);
        if footing == Footing::Coasting && frame.ground_speed > 0.0 && (fading.is_none() || keeps_its_speed) {
            return Self::Coast { root: frame.ground_speed.into() };
        }
        let is_steady = is_steady(trace, slide.tick);
        let overlapping = || trace.transitions_in(slide.ticks.clone()).next().or(trace.fading_at(slide.ticks.start));
        let is_of_a_fade = drift.in_fades > if is_steady { drift.outside_fades } else { 0.0 };
        if let Some(fade) = fading.or_else(overlapping).filter(|_| is_of_a_fade) {
            let speed_before = velocity(trace, trace.clock.before(fade.tick, STEADY_SECONDS), fade.tick).length();
            let end = (fade.tick + fade.ticks).min(trace.len() - 1);
            let speed_within = velocity(trace, slide.tick.clamp(fade.tick, end).saturating_sub(1), end).length();
            let has_halted = speed_within < STANDING * speed_before;
            return if has_halted { Self::Halt(fade) } else { Self::Fade { fade, root, feet } };
        }
        if footing != Footing::Unknown {
            return if blended(frame.base().current()).is_some() { Self::Blend } else { Self::AfterTheMixer };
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
                let how = match root < STANDING * feet {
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
            Self::Coast { .. } => format!("Move the root only while {clip} has both feet off the ground."),
            Self::Blend => "Have the blend's clips put the same foot down at the same phase, or lock the planted foot with IK.".to_owned(),
            Self::AfterTheMixer => "Keep the legs out of the upper layers' masks, or lock the planted foot with IK.".to_owned(),
            Self::Fade { .. } | Self::Halt(_) => { "Let the root gain and lose its speed as the fade runs, or lock the planted foot with IK.".to_owned()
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

/// The names of the first and last clips that have a share in a node, if they are two.
fn blended(slot: Slot<'_>) -> Option<[&str; 2]> {
    let mut names = slot.leaves().filter(|leaf| leaf.share > 0.0).map(|leaf| leaf.entry.name.as_str());
    Some([names.next()?, names.last()?]).filter(|[first, last]| first != last)
}

/// The root's mean velocity from the end of one tick to the end of another.
fn velocity(trace: &Trace, from: usize, to: usize) -> DVec2 {
    let [was, is] = [from, to].map(|tick| trace.frame(tick));
    DVec2::new(is.x - was.x, is.z - was.z) / trace.clock.between(from, to).max(1e-6)
}

/// A run's first steps are as steady as its last.
fn is_steady(trace: &Trace, tick: usize) -> bool {
    [[1.0, 3.0], [3.0, 1.0]].into_iter().any(|[before, after]| {
        let to = trace.clock.after(tick, after * STEADY_SECONDS).min(trace.len() - 1);
        keeps_on(trace, [trace.clock.before(tick, before * STEADY_SECONDS), tick, to])
    })
}

/// Whether the root keeps its velocity and its heading, and the clips their weights, through three ticks.
fn keeps_on(trace: &Trace, [from, tick, to]: [usize; 3]) -> bool {
    let [before, after] = [velocity(trace, from, tick), velocity(trace, tick, to)];
    let share = |tick: usize| trace.frame(tick).base().current().lead().map(|leaf| (leaf.clip, f64::from(leaf.share)));
    let keeps_its_clips = match (share(from), share(to)) {
        (Some((old, was)), Some((new, is))) => old == new && (is - was).abs() <= STEADY,
        (was, is) => was == is,
    };
    let turn = wrap_degrees(trace.frame(to).heading - trace.frame(from).heading).to_radians();
    let keeps_its_way =
        from == tick || to == tick || before.distance(after) <= STEADY * before.length().max(after.length()) + 0.05;
    keeps_its_clips && keeps_its_way && turn.abs() <= 2.0 * STEADY
}

/// The clip that the base layer mostly plays, or else its blend.
pub(crate) fn playing(trace: &Trace, tick: usize) -> &str {
    let current = trace.frame(tick).base().current();
    current.lead().filter(|leaf| leaf.share > 0.9).map_or(current.name(), |leaf| &leaf.entry.name)
}
