//! The third step: the setting that a finding's cause points to. It needs a mixer that can run again.

mod switches;
pub(super) mod techniques;

use super::explain::SlideCause;
use super::measure::{Candidate, Evidence, JumpCause};
use super::{Cause, Cure, Kind};
use crate::character::SpeedSource;
use crate::character::motion::{Flaw, FlawKind};
use crate::game::is_rebuildable;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::player::State;
use crate::setup::{Role, list_value};
use crate::sim::{keys_of, player_state, was_caused_by};
use crate::text::six_decimals;
use crate::trace::{ClipId, NodeKind, Trace};

/// With this filter, only one of two clips can fire an event at a time.
const HALF: f32 = 0.5;

pub(super) fn find(origin: &Origin, trace: &Trace, candidate: &Candidate, cause: Cause) -> Option<Cure> {
    // A lock would hide a wrong speed or facing behind hops, and would hold a rider's feet to the world.
    if let (Some(game), Evidence::Slide(drift)) = (origin.game(), &candidate.evidence)
        && let cause = SlideCause::of(trace, candidate, drift)
        && trace.legend.has_snapshots
        && matches!(cause, SlideCause::Speed { .. } | SlideCause::Facing { .. } | SlideCause::Carried { .. })
    {
        let plan = game.plan.as_ref()?;
        return match cause {
            SlideCause::Facing { degrees, .. } => Some(techniques::turn(plan, degrees)),
            _ => techniques::rate(plan, trace, candidate.tick, cause.rate()?),
        };
    }
    let (plan, by_setting) = match origin.game() {
        Some(game) => (
            game.plan.as_ref().filter(|_| is_rebuildable(trace.frame(candidate.tick)))?,
            switches::for_game(game, trace, candidate, cause),
        ),
        None if origin.plan()?.machine.is_some() => (
            origin.plan()?,
            switches::for_machine(origin, trace, candidate, cause)
                .or_else(|| for_any(origin.plan()?, trace, candidate)),
        ),
        None => (origin.plan()?, for_player(origin.plan()?, trace, candidate, cause)),
    };
    by_setting.or_else(|| techniques::find(plan, trace, candidate))
}

fn for_player(plan: &Plan, trace: &Trace, candidate: &Candidate, cause: Cause) -> Option<Cure> {
    let frame = trace.frame(candidate.tick);
    let interruptible_stop = || {
        let cure = || Cure::setting("Let a direction interrupt the run-stop", &["player", "stop_interruptible"], true);
        (!plan.settings().player.stop_interruptible).then(cure)
    };
    match &candidate.evidence {
        Evidence::Jump(Some(JumpCause::Haste(_))) => {
            switches::for_player(plan, trace, &trace.transition_at(candidate.tick)?, Kind::Pop, Cause::Cut)
        }

        Evidence::Switch(transition) => switches::for_player(plan, trace, transition, candidate.kind, cause),
        Evidence::Slide(..) => (frame.base().current().definition()?.kind == NodeKind::Unsynced)
            .then(|| Cure::setting("Keep walk and run in step", &["player", "blend_sync"], true)),
        Evidence::Seam(clip) => {
            let must_loop = [Role::Idle, Role::Walk, Role::Run].iter().any(|&role| plan.bound(role) == Some(*clip));
            let name = plan.clip(*clip).name();
            (!must_loop).then(|| Cure::setting(format!("Play {name} once"), &["clips", name, "loop"], false))
        }
        Evidence::CutOff(transition, ..) => {
            let (_, change) = &trace.changes[transition.index];
            (player_state(change.from) == State::Stop && was_caused_by(change, crate::player::Cause::Moving))
                .then(|| Cure::setting("Let the run-stop play out", &["player", "stop_interruptible"], false))
        }
        Evidence::Wait { .. } => interruptible_stop().filter(|_| player_state(frame.base().state()) == State::Stop),
        // A key that goes down only after the run-stop has ended finds Idle whatever the setting.
        Evidence::Flicker([entered, left]) => interruptible_stop().filter(|_| {
            [entered.from, entered.to, left.to].map(player_state) == [State::Stop, State::Idle, State::Move]
                && keys_of(frame).moving()
        }),
        _ => for_any(plan, trace, candidate),
    }
}

/// The cures that do not depend on the states.
fn for_any(plan: &Plan, trace: &Trace, candidate: &Candidate) -> Option<Cure> {
    match &candidate.evidence {
        Evidence::Flaw(clip, flaw) => for_flaw(plan, ClipId(trace.legend.clip(*clip).measured? as u16), flaw),
        Evidence::Doubled([a, b]) => (a.weight.min(b.weight) <= HALF && a.weight.max(b.weight) > HALF + 1e-4)
            .then(|| Cure::setting("Fire only the heavier clip's events", &["events", "min_weight"], f64::from(HALF))),
        Evidence::Filtered(_) => {
            let lower = ((candidate.value - 1e-4) * 20.0).floor().max(0.0) / 20.0;
            Some(Cure::setting(format!("Fire events above weight {lower}"), &["events", "min_weight"], lower))
        }
        _ => None,
    }
}

/// A clip can be given another speed or be cut shorter. Its keys are the animator's.
fn for_flaw(plan: &Plan, id: ClipId, flaw: &Flaw) -> Option<Cure> {
    let (name, character) = (plan.clip(id).name(), &*plan.character);
    let clip = &character.clips[id.index()];
    let (start, end, frame) = (clip.start, clip.start + clip.motion.length, clip.health(character).frame_seconds);
    let keep = |label: String, range: [f64; 2]| {
        Cure::setting(label, &["clips", name, "range"], list_value(range.map(six_decimals)))
    };
    match flaw.kind {
        FlawKind::WrongSpeed if clip.speed_source == SpeedSource::Setup => {
            let speed = (clip.feet_speed(character)? * 1000.0).round() / 1000.0;
            Some(Cure::setting(format!("Move at {speed} m/s in {name}"), &["clips", name, "ground_speed"], speed))
        }
        FlawKind::HeldFrame | FlawKind::StrayEnd { .. } if flaw.phase < 0.5 => {
            Some(keep(format!("Cut the first frame off {name}"), [start + frame?, end]))
        }
        FlawKind::HeldFrame | FlawKind::StrayEnd { .. } => {
            Some(keep(format!("Cut the last frame off {name}"), [start, end - frame?]))
        }
        FlawKind::Strides { strides: own, partner_strides: other } => Some(keep(
            format!("Keep {other} of the {own} strides of {name}"),
            [start, start + clip.motion.length * other as f64 / own as f64],
        )),
        _ => None,
    }
}
