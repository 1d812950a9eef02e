//! The changes that might help a finding, and the order in which they are tried.

use crate::analysis::cure::techniques;
use crate::analysis::{Cure, Finding, Kind};
use crate::game::Game;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::player::Source;
use crate::setup::{Edit, Value};
use crate::trace::{ClipId, Curve, Trace, Transition};

/// The lengths that are tried for a fade, in seconds. A shorter one looks like a cut, and a longer one feels late.
const DURATIONS: [f64; 3] = [0.1, 0.15, 0.3];

/// Causes are mended before symptoms are hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// A playback rate, the facing, or the root's speed.
    Cause,
    Fade,
    Clip,
    Smoother,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::Cause, Self::Fade, Self::Clip, Self::Smoother];

    pub fn of(cure: &Cure) -> Self {
        let of = |edit: &Edit| match edit.key.parts()[..] {
            ["clips", _, "speed" | "ground_speed"] | ["player" | "character", _] => Self::Cause,
            ["clips", ..] => Self::Clip,
            ["foot_lock" | "smoother", ..] => Self::Smoother,
            _ => Self::Fade,
        };
        cure.edits.iter().map(of).max().unwrap_or(Self::Cause)
    }
}

/// Whether a change takes a fault away, where others only make it smaller or hide it.
pub(super) fn mends_a_cause(cure: &Cure) -> bool {
    Stage::of(cure) == Stage::Cause || cure.edits.iter().any(|edit| edit.key.parts().last() == Some(&"close_seam"))
}

/// What a change asks of the user, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cost {
    Numbers,
    Clips,
    Code,
}

impl Cost {
    pub fn of(cure: &Cure) -> Self {
        let of = |edit: &Edit| match edit.key.parts()[..] {
            ["clips", _, "close_seam" | "plant_feet"] => Self::Clips,
            // No engine has a field for it: the start is looked up in a table.
            [.., "start"] if edit.value.as_ref().and_then(Value::as_str) == Some("match") => Self::Code,
            ["foot_lock" | "smoother", ..]
            | [.., "interrupt" | "half_life" | "blend" | "fade_root_motion" | "jump_speed_in_air"] => Self::Code,
            _ => Self::Numbers,
        };
        cure.edits.iter().map(of).max().unwrap_or(Self::Numbers)
    }

    pub fn name(self) -> &'static str {
        ["numbers", "clips", "code"][self as usize]
    }
}

/// Those of one stage for some findings, without any that is set already. `findings` has the worst first.
pub(super) fn of_stage(stage: Stage, origin: &Origin, trace: &Trace, findings: &[&Finding]) -> Vec<Cure> {
    let Some(plan) = origin.clips_plan() else { return Vec::new() };
    // Each finding's likeliest comes before any one's second best, since a long run leaves time for few.
    let each: Vec<Vec<Cure>> = findings.iter().map(|finding| for_finding(origin, plan, trace, finding)).collect();
    let each: Vec<Vec<&Cure>> =
        each.iter().map(|all| all.iter().filter(|cure| Stage::of(cure) == stage).collect()).collect();
    let ranks = 0..each.iter().map(Vec::len).max().unwrap_or(0);
    let mut cures: Vec<Cure> = Vec::new();
    for cure in ranks.flat_map(|rank| each.iter().filter_map(move |all| all.get(rank).copied())) {
        let is_new = || plan.setup.edited(&cure.edits).is_ok_and(|edited| edited.text() != plan.setup.text());
        if cures.iter().all(|known| known.settings() != cure.settings()) && is_new() {
            cures.push(cure.clone());
        }
    }
    cures
}

fn for_finding(origin: &Origin, plan: &Plan, trace: &Trace, finding: &Finding) -> Vec<Cure> {
    let is_a_slide = matches!(finding.kind, Kind::FootSlide | Kind::TurnSlide);
    // Code and numbers are tried apart, so that neither comes along unneeded.
    let mut cures =
        Vec::from_iter(finding.cure.clone().filter(|cure| cure.edits.len() == 1 || Cost::of(cure) == Cost::Numbers));
    let fades = [finding.tick, finding.ticks.start].into_iter().filter_map(|tick| trace.fading_at(tick));
    for fade in fades.chain(trace.shown_transitions(finding.tick..finding.tick + 1)) {
        cures.extend(for_fade(origin, trace, &fade));
    }
    if is_a_slide {
        let clips = trace.frame(finding.tick).base().current().leaves();
        cures.extend(clips.filter_map(|leaf| techniques::plant_feet(plan, ClipId(leaf.entry.measured? as u16))));
        cures.extend(
            origin.plan().filter(|plan| plan.machine.is_none()).into_iter().flat_map(|plan| for_the_root(plan)),
        );
        cures.extend(techniques::foot_lock(plan).into_iter().chain(lock_tunings(plan)));
    } else if finding.kind != Kind::Jolt {
        cures.extend(for_pops(plan));
    }
    cures
}

/// The built-in player's settings that keep the root with the feet.
fn for_the_root(plan: &Plan) -> impl Iterator<Item = Cure> {
    let landing = plan.roles.jump.and_then(|jump| plan.clip(jump).flights.last()).map(|[_, landing]| *landing);
    let exit = landing.filter(|phase| *phase < 0.95).map(|phase| (phase * 20.0).ceil() / 20.0);
    let exit = exit.map(|exit| Cure::setting("Move on as soon as the jump lands", &["player", "jump_exit_time"], exit));
    techniques::root_motion(plan).into_iter().chain(techniques::jump_in_air(plan)).chain(exit)
}

fn for_pops(plan: &Plan) -> Vec<Cure> {
    let over = |seconds: f64| Cure::setting(format!("Hide a pop over {seconds} s"), &["smoother", "duration"], seconds);
    if plan.settings().smoother.enabled { [0.15, 0.35].map(over).into() } else { vec![techniques::hide_pops()] }
}

/// Each playback rate among some changes, a quarter nearer to the clip's own. The lock can make up the rest.
pub(super) fn milder_rates(changes: &[Cure]) -> impl Iterator<Item = Cure> {
    changes.iter().filter_map(Cure::rate).map(|(clip, rate)| techniques::play_at(clip, libm::pow(rate, 0.75)))
}

/// None while the lock is off.
pub(super) fn lock_tunings(plan: &Plan) -> Vec<Cure> {
    if !plan.settings().foot_lock.enabled {
        return Vec::new();
    }
    let step = |share: f64| {
        let step = (share * plan.character.height() * 100.0).round().max(1.0) / 100.0;
        Cure::setting(format!("Step after {step} m"), &["foot_lock", "step"], step)
    };
    let release = |time: f64| Cure::setting(format!("Let a foot go over {time} s"), &["foot_lock", "release"], time);
    // A quicker release kinks the legs by less than the judge sees, but a player does.
    vec![step(0.05), step(0.12), release(0.3)]
}

fn for_fade(origin: &Origin, trace: &Trace, fade: &Transition) -> Vec<Cure> {
    let table = origin.pair_settings(trace, fade).map_or_else(|| Game::table(trace, &fade.switch), |own| own.table);
    let name = trace.legend.switch_name(&fade.switch);
    let set = |label: String, key: &str, value: Value| Cure { label, edits: vec![Edit::set(table.child(key), value)] };
    let mut clips = trace.frame(fade.tick).layer(fade.layer).current().leaves().filter_map(|leaf| leaf.entry.measured);
    let may_match =
        |plan: &Plan| fade.layer == 0 && clips.all(|clip| plan.may_match(Source::Clip(ClipId(clip as u16))));
    let matched = origin.plan().map(|plan| &**plan).is_some_and(may_match);
    let matched = matched.then(|| set(format!("Start {name} where its feet match"), "start", "match".into()));
    let lengths = DURATIONS.map(|seconds| set(format!("Fade {name} over {seconds} s"), "duration", seconds.into()));
    // Few engines have a field for a fade's curve.
    let eased = origin.game().is_none() && fade.switch.fade.starts_abruptly(trace.clock.step(fade.tick));
    let eased = eased.then(|| set(format!("Ease into {name}"), "curve", Curve::Smoothstep.name().into()));
    matched.into_iter().chain(lengths).chain(eased).collect()
}
