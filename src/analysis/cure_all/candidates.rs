//! The changes that might help a run.

use super::attempt::Attempt;
use crate::analysis::cure::techniques;
use crate::analysis::{Cure, Finding, Kind, findings};
use crate::game::Game;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::player::Source;
use crate::setup::Edit;
use crate::sim::Input;
use crate::trace::{Blend, ClipId, Curve, Trace, Transition};

/// The lengths that are tried for a fade, in seconds. A shorter one looks like a cut, and a longer one feels late.
const DURATIONS: [f64; 3] = [0.1, 0.15, 0.3];

/// What a change asks of the user, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cost {
    Numbers,
    Clips,
    Code,
}

impl Cost {
    pub const ALL: [Self; 3] = [Self::Numbers, Self::Clips, Self::Code];

    pub fn of(cure: &Cure) -> Self {
        let of = |edit: &Edit| match edit.key.parts()[..] {
            ["clips", _, "close_seam" | "plant_feet"] => Self::Clips,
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

/// Those for the run as a whole first, then those for each fault, the worst first.
pub(super) fn all(attempt: &Attempt, input: Option<&Input>) -> Vec<Cure> {
    let origin = &attempt.origin;
    let Some(plan) = origin.clips_plan() else { return Vec::new() };
    let trace = super::attempt::play_or_tour(origin, input);
    let mut found = findings(origin, &trace);
    found.retain(|one| one.kind.is_fault() || one.kind == Kind::Jolt);
    found.sort_by(Finding::worst_first);
    let mut cures = vec![
        Cure::setting("Hide pops with the smoother", &["smoother", "enabled"], true),
        techniques::extrapolate(),
        techniques::inertial(),
        Cure::setting("Ease every fade", &["fade", "curve"], Curve::Smoothstep.name()),
    ];
    if found.iter().any(|one| one.kind == Kind::FootSlide) {
        cures.extend(for_feet(plan, origin.game().is_none() && plan.machine.is_none()));
    }
    for finding in &found {
        // Code and numbers are tried apart, so that neither comes along unneeded.
        cures.extend(finding.cure.clone().filter(|cure| cure.edits.len() == 1 || Cost::of(cure) == Cost::Numbers));
        let fades = [finding.tick, finding.ticks.start].into_iter().filter_map(|tick| trace.fading_at(tick));
        for fade in fades.chain(trace.shown_transitions(finding.tick..finding.tick + 1)) {
            cures.extend(for_fade(origin, &trace, &fade));
        }
        let clips = trace.frame(finding.tick).base().current().leaves().filter(|_| finding.kind == Kind::FootSlide);
        cures.extend(clips.filter_map(|leaf| techniques::plant_feet(plan, ClipId(leaf.entry.measured? as u16))));
    }
    let mut seen: Vec<String> = attempt.changes.iter().map(Cure::settings).collect();
    cures.retain(|cure| {
        !seen.contains(&cure.settings()) && {
            seen.push(cure.settings());
            true
        }
    });
    cures
}

fn for_feet(plan: &Plan, is_our_player: bool) -> Vec<Cure> {
    let mut cures = Vec::from_iter(techniques::foot_lock(plan));
    if plan.settings().foot_lock.enabled {
        let step = |share: f64| (share * plan.character.height() * 100.0).round().max(1.0) / 100.0;
        cures.extend(
            [0.05, 0.12]
                .map(step)
                .map(|step| Cure::setting(format!("Step after {step} m"), &["foot_lock", "step"], step)),
        );
        cures.extend([0.08, 0.18].map(|seconds| {
            Cure::setting(format!("Let a foot go over {seconds} s"), &["foot_lock", "release"], seconds)
        }));
    }
    if is_our_player {
        cures.extend(techniques::root_motion(plan).into_iter().chain(techniques::jump_in_air(plan)));
        let landing = plan
            .roles
            .jump
            .and_then(|jump| plan.clip(jump).flights.last())
            .map(|flight| flight[1])
            .filter(|phase| *phase < 0.95);
        let exit = landing.map(|phase| (phase * 20.0).ceil() / 20.0);
        cures.extend(
            exit.map(|exit| Cure::setting("Move on as soon as the jump lands", &["player", "jump_exit_time"], exit)),
        );
    }
    cures
}

fn for_fade(origin: &Origin, trace: &Trace, fade: &Transition) -> Vec<Cure> {
    let table = origin.pair_settings(trace, fade).map_or_else(|| Game::table(trace, &fade.switch), |own| own.table);
    let name = trace.legend.switch_name(&fade.switch);
    let set = |label: String, key: &str, value: crate::setup::Value| Cure {
        label,
        edits: vec![Edit::set(table.child(key), value)],
    };
    let mut cures =
        Vec::from(DURATIONS.map(|seconds| set(format!("Fade {name} over {seconds} s"), "duration", seconds.into())));
    let mut clips = trace.frame(fade.tick).layer(fade.layer).current().leaves().filter_map(|leaf| leaf.entry.measured);
    if origin
        .plan()
        .is_some_and(|plan| fade.layer == 0 && clips.all(|clip| plan.may_match(Source::Clip(ClipId(clip as u16)))))
    {
        cures.push(set(format!("Start {name} where the feet match"), "start", "match".into()));
    }
    cures.push(match fade.switch.fade.is_inertial() {
        true => set(format!("Crossfade {name}"), "blend", Blend::Crossfade.name().into()),
        false => set(format!("Blend {name} inertially"), "blend", Blend::Inertial.name().into()),
    });
    cures
}
