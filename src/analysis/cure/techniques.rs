//! Cures that are the same for the built-in player and for a game: a repaired clip, or a technique that is turned on.

use crate::analysis::measure::{Candidate, Evidence, JumpCause};
use crate::analysis::{Cure, Kind};
use crate::character::motion::FlawKind;
use crate::plan::Plan;
use crate::trace::Interrupt;
use crate::trace::{ClipId, Trace};

pub(crate) fn foot_lock(plan: &Plan) -> Option<Cure> {
    let can_help = !plan.settings().foot_lock.enabled && plan.legs().legs.iter().any(Option::is_some);
    can_help.then(|| Cure::setting("Lock planted feet with the smoother", &["foot_lock", "enabled"], true))
}

pub(crate) fn hide_pops() -> Cure {
    Cure::setting("Hide pops with the smoother", &["smoother", "enabled"], true)
}

pub(crate) fn extrapolate() -> Cure {
    Cure::setting("Extrapolate interrupted fades", &["fade", "interrupt"], Interrupt::Extrapolate.name())
}

pub(crate) fn close_seam(plan: &Plan, clip: ClipId) -> Option<Cure> {
    let name = plan.clip(clip).name();
    let is_open =
        plan.settings().clips.get(name).is_none_or(|given| !given.close_seam) && plan.clip_ids().any(|id| id == clip);
    is_open.then(|| Cure::setting(format!("Close the seam of {name}"), &["clips", name, "close_seam"], true))
}

pub(crate) fn plant_feet(plan: &Plan, clip: ClipId) -> Option<Cure> {
    let name = plan.clip(clip).name();
    let drifts =
        plan.settings().clips.get(name).is_none_or(|given| !given.plant_feet) && plan.clip_ids().any(|id| id == clip);
    (drifts && plan.legs().legs.iter().any(Option::is_some))
        .then(|| Cure::setting(format!("Plant the feet of {name}"), &["clips", name, "plant_feet"], true))
}

/// For a finding that no number cures.
pub(super) fn find(plan: &Plan, trace: &Trace, candidate: &Candidate) -> Option<Cure> {
    let planned = |clip: ClipId| trace.legend.clip(clip).measured.map(|index| ClipId(index as u16));
    match &candidate.evidence {
        Evidence::Slide(..) | Evidence::Turn => foot_lock(plan),
        Evidence::Seam(clip) => close_seam(plan, planned(*clip)?),
        Evidence::Jump(Some(JumpCause::Time { clip, .. })) if candidate.kind == Kind::LoopSeam => {
            close_seam(plan, planned(*clip)?)
        }
        Evidence::Flaw(clip, flaw) if flaw.kind == FlawKind::Skating => plant_feet(plan, planned(*clip)?),
        Evidence::Flaw(clip, flaw) if flaw.kind == FlawKind::HeldFrame => {
            let (clip, character) = (planned(*clip)?, &plan.character);
            character.clips[clip.index()].motion.unheld_phases(&character.body, &character.feet)?;
            Some(Cure {
                label: format!("Drop the held frame of {}", plan.clip(clip).name()),
                ..close_seam(plan, clip)?
            })
        }
        Evidence::Jump(Some(JumpCause::Flip { .. })) => (!plan.settings().smoother.enabled).then(hide_pops),
        _ => None,
    }
}

/// The settings of the built-in player that keep the root with the feet.
pub(crate) fn root_motion(plan: &Plan) -> Option<Cure> {
    (!plan.settings().player.fade_root_motion)
        .then(|| Cure::setting("Let the root's speed follow each fade", &["player", "fade_root_motion"], true))
}

pub(crate) fn jump_in_air(plan: &Plan) -> Option<Cure> {
    let travels_on_its_feet = !plan.settings().player.jump_speed_in_air && plan.roles.jump.is_some();
    travels_on_its_feet
        .then(|| Cure::setting("Let the jump travel only in the air", &["player", "jump_speed_in_air"], true))
}

/// The playback rate at which a game's clip keeps up with its root. Root motion would speed up with the clip.
pub(super) fn rate(plan: &Plan, trace: &Trace, tick: usize, times: f64) -> Option<Cure> {
    let leaf =
        trace.frame(tick).base().current().lead().filter(|leaf| leaf.share > 0.9 && !trace.legend.has_root_motion)?;
    let clip = plan.clip(ClipId(leaf.entry.measured? as u16));
    Some(clip.speed * times).filter(|rate| (0.25..=4.0).contains(rate)).map(|rate| play_at(clip.name(), rate))
}

pub(in crate::analysis) fn play_at(clip: &str, rate: f64) -> Cure {
    let rate = (rate * 100.0).round() / 100.0;
    Cure::setting(format!("Play {clip} at {rate}× its rate"), &["clips", clip, "speed"], rate)
}

/// The turn that makes a game's model face its path, which goes so many degrees to the left of its steps.
pub(super) fn turn(plan: &Plan, degrees: f64) -> Cure {
    let turn = ((plan.settings().turn + degrees + 180.0).rem_euclid(360.0) - 180.0).round();
    let side = if turn > 0.0 { "left" } else { "right" };
    Cure::setting(format!("Turn the model {}° to its {side}", turn.abs()), &["character", "turn"], turn)
}
