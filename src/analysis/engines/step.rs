//! What an edit to the setup asks of a game, in no engine's words.

use std::fmt;

use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Role, Value};
use crate::trace::{Blend, NamedSwitch, Trace, Transition};

/// The transition that a step is for. It is shown as "Idle → Walk", or as "every transition".
pub(super) struct Pair {
    /// The user's names of the two clips or states.
    pub ends: Option<[String; 2]>,
    /// Whether a game's next switch came so soon that it would newly interrupt this fade.
    pub is_interrupted: bool,

    /// What a game calls each switch that this is for, and the setting that holds its length. No two are alike.
    pub named: Vec<NamedSwitch>,
}

impl fmt::Display for Pair {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.ends {
            Some([from, to]) => write!(out, "{from} → {to}"),
            None => out.write_str("every transition"),
        }
    }
}

/// One thing to change in a game. Times are in seconds.
pub(super) enum Step {
    Duration {
        on: Pair,
        seconds: f64,
    },
    /// Fade along a smoothstep.
    Ease {
        on: Pair,
        seconds: f64,
    },
    /// Start the new clip where its feet match. `table` says where to get the start times.
    MatchStart {
        on: Pair,
        table: String,
    },
    /// Fade from the pose as it is when a fade is interrupted.
    Interrupt,
    /// Switch at once, and let the difference die away.
    Inertial {
        on: Pair,
        seconds: f64,
    },
    /// Hide every pop, with the fades as they are.
    Smoother {
        seconds: f64,
    },
    /// Hold planted feet. `step` is in metres.
    FootLock {
        step: f64,
        release: f64,
    },
    /// Close the clip's seam, or else plant its feet.
    RepairClip {
        clip: String,
        is_seam: bool,
    },
    GroundSpeed {
        clip: String,
        speed: f64,
    },
    /// Multiply the clip's playback rate.
    Rate {
        clip: String,
        rate: f64,
    },
    /// Turn the model to its left, under the node that the game moves.
    Turn {
        degrees: f64,
    },
    PlayOnce {
        clip: String,
    },
    /// Keep the frames from `first` to `last`.
    Trim {
        clip: String,
        first: f64,
        last: f64,
        frame_rate: f64,
    },
    RootFollowsFade,
    /// `when` is a sentence without its full stop.
    TravelInAir {
        when: String,
    },
    /// Leave the jump at `share` of its length, which is at `seconds`, in a fade that lasts `fade`.
    JumpExit {
        clip: String,
        share: f64,
        seconds: f64,
        fade: f64,
    },
    SyncBlend,
    EventWeight {
        weight: f64,
    },
    LeaveStop {
        when: &'static str,
    },
}

impl Step {
    /// `None` for an edit that no engine has a field for.
    pub fn of(origin: &Origin, edit: &Edit) -> Option<Self> {
        let (plan, value) = (origin.clips_plan()?, edit.value.as_ref()?);
        let (lock, number) = (plan.settings().foot_lock, value.as_float());
        match edit.key.parts()[..] {
            ["fade", name] => Self::of_fade(origin, None, name, value),
            ["transitions", from, to, name] => Self::of_fade(origin, Some([from, to]), name, value),
            ["clips", clip, name] => Self::of_clip(plan, clip, name, value),
            ["smoother", _] => Some(Self::Smoother { seconds: number.unwrap_or(plan.settings().smoother.duration) }),
            ["foot_lock", name] => {
                let given = |key: &str, usual: f64| number.filter(|_| name == key).unwrap_or(usual);
                Some(Self::FootLock { step: given("step", lock.step), release: given("release", lock.release) })
            }
            ["character", "turn"] => Some(Self::Turn { degrees: number? }),
            ["player", name] => Self::of_player(plan, name, value),
            ["events", "min_weight"] => Some(Self::EventWeight { weight: number? }),
            _ => None,
        }
    }

    /// `pair` is `None` for every transition.
    fn of_fade(origin: &Origin, pair: Option<[&str; 2]>, name: &str, value: &Value) -> Option<Self> {
        let (plan, settings) = (origin.clips_plan()?, origin.setup()?.settings());
        let shown = |name: &str| match Role::named(name).and_then(|role| plan.bound(role)) {
            Some(clip) => plan.clip(clip).name().to_owned(),
            None => if name == "move" { "Move" } else { name }.to_owned(),
        };

        let rule = pair.and_then(|[from, to]| settings.transitions.get(&(from.to_owned(), to.to_owned())));
        let blend = rule.and_then(|rule| rule.blend).unwrap_or(settings.fade.blend);
        let given = value.as_float().filter(|_| name == "duration");
        let reported = origin.game().map(|game| game.feed.trace().clone());
        let played = reported.as_ref().zip(pair).map_or(Vec::new(), |(trace, pair)| plays_of(trace, pair));
        let own = played.first().map(|(fade, _)| fade.switch.fade.duration).filter(|_| blend != Blend::Inertial);
        let seconds = given
            .or(rule.and_then(|rule| rule.duration))
            .or(own.map(|own| (own * 1e3).round() / 1e3))
            .unwrap_or(settings.fade.duration);
        let is_interrupted = played.iter().any(|(fade, had)| fade.cut_short_at.is_none() && *had < seconds);
        let named = reported.as_ref().map_or(Vec::new(), |trace| named_switches(trace, pair));
        let on = Pair { ends: pair.map(|pair| pair.map(shown)), is_interrupted, named };
        Some(match (name, value.as_str()) {
            ("blend", Some("inertial")) => Self::Inertial { on, seconds },
            ("duration", _) if blend == Blend::Inertial => Self::Inertial { on, seconds },
            ("duration" | "blend", _) => Self::Duration { on, seconds },
            ("curve", Some("smoothstep")) => Self::Ease { on, seconds },
            ("start", Some("match")) => {
                let pair = pair?.map(|name| Key::new(&[name]).to_string()).join(" ");
                Self::MatchStart { on, table: format!("`fadescope sweep --pair {pair}` prints it") }
            }
            ("interrupt", _) => Self::Interrupt,
            _ => return None,
        })
    }

    fn of_clip(plan: &Plan, clip: &str, name: &str, value: &Value) -> Option<Self> {
        let clip = clip.to_owned();
        Some(match name {
            "close_seam" | "plant_feet" => Self::RepairClip { clip, is_seam: name == "close_seam" },
            "ground_speed" => Self::GroundSpeed { clip, speed: value.as_float()? },
            "speed" => Self::Rate { clip, rate: value.as_float()? },
            "loop" => Self::PlayOnce { clip },
            "range" => {
                let ends: Vec<f64> = value.as_array()?.iter().filter_map(Value::as_float).collect();
                let health = plan.character.clips[plan.find_clip(&clip).ok()?.index()].health(&plan.character);
                let frame = health.frame_seconds?;
                let [first, last, frame_rate] = [*ends.first()?, *ends.last()?, 1.0].map(|time| (time / frame).round());
                Self::Trim { clip, first, last, frame_rate }
            }
            _ => return None,
        })
    }

    fn of_player(plan: &Plan, name: &str, value: &Value) -> Option<Self> {
        let jump = plan.roles.jump.map(|jump| plan.clip(jump));
        Some(match name {
            "fade_root_motion" => Self::RootFollowsFade,
            "jump_speed_in_air" => {
                let jump = jump?;
                let seconds = |phase: f64| format!("{:.2}", phase.clamp(0.0, 1.0) * jump.duration);
                let flights: Vec<String> = jump.flights.iter().map(|flight| flight.map(seconds).join(" to ")).collect();
                Self::TravelInAir {
                    when: match flights.is_empty() {
                        true => format!("{} never leaves the ground, so stand still while it plays", jump.name),
                        false => format!("Move over the ground only from {} s of {}", flights.join(" and "), jump.name),
                    },
                }
            }
            "jump_exit_time" => {
                let (jump, share, fade) = (jump?, value.as_float()?, plan.settings().fade.duration);
                Self::JumpExit { clip: jump.name().to_owned(), share, seconds: share * jump.duration, fade }
            }
            "blend_sync" => Self::SyncBlend,
            "stop_interruptible" => Self::LeaveStop {
                when: if value.as_bool()? { "as soon as a direction is held" } else { "only once it has ended" },
            },
            _ => return None,
        })
    }
}

/// Each time that a game took a transition, with the seconds until its next switch.
fn plays_of(trace: &Trace, pair: [&str; 2]) -> Vec<(Transition, f64)> {
    let with_time = |fade: Transition| {
        let next = trace.transitions_in(fade.tick + 1..trace.len()).next();
        (fade, next.map_or(f64::INFINITY, |next| trace.clock.between(fade.tick, next.tick)))
    };
    trace
        .transitions_in(0..trace.len())
        .filter(|fade| trace.legend.switch_ends(&fade.switch) == pair)
        .map(with_time)
        .collect()
}

fn named_switches(trace: &Trace, pair: Option<[&str; 2]>) -> Vec<NamedSwitch> {
    let is_meant = |fade: &Transition| pair.is_none_or(|pair| trace.legend.switch_ends(&fade.switch) == pair);
    let fades = trace.transitions_in(0..trace.len()).filter(is_meant);
    let reasons: Vec<u16> = fades.map(|fade| trace.changes[fade.index].1.reason).collect();
    trace.legend.named_switches.iter().filter(|named| reasons.contains(&named.reason)).cloned().collect()
}

/// The advice for all that the smoother does, around one engine's way to use it.
pub(super) fn add_the_smoother(usage: &str) -> String {
    format!("Add the smoother, with the file that `fadescope cure --runtime cures.json` writes. {usage}")
}
