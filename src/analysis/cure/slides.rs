//! Cures for a foot that slides.

use super::edits::{for_pair, is_hard_cut, setup_chose_duration};
use super::rehearsal::rehearse;
use crate::analysis::Cure;
use crate::analysis::measure::{Candidate, slides_within};
use crate::controller::Fade;
use crate::plan::Plan;
use crate::setup::Start;
use crate::sim::{change_of, port_of};
use crate::trace::{NodeKind, Trace, Transition};

/// A cure must leave at most this share of the slide.
const CURED_SHARE: f64 = 0.7;
/// The shorter fade that is tried, in seconds.
const SHORT_FADE: f64 = 0.1;
/// How long a cure is rehearsed for, in seconds. Longer fades get none.
pub(crate) const REHEARSAL_SECONDS: f64 = 0.8;

pub(super) fn find(plan: &Plan, trace: &Trace, slide: &Candidate, foot: usize) -> Option<Cure> {
    if let Some(transition) = trace.fading_at(slide.tick) {
        return better_fade(plan, trace, &transition, foot, slide.value);
    }
    let node = trace.frame(slide.tick).base().current().definition()?;
    (node.kind == NodeKind::Unsynced)
        .then(|| Cure::setting("Keep walk and run in step", &["player", "blend_sync"], true))
}

/// Rehearses a matched start and a shorter fade, since either can also make a slide worse.
fn better_fade(plan: &Plan, trace: &Trace, transition: &Transition, foot: usize, slide: f64) -> Option<Cure> {
    let (tick, switch) = (transition.tick, &change_of(trace, transition.index).switch?);
    let next = trace.transitions_in(tick + 1..trace.clock.after(tick, REHEARSAL_SECONDS) + 1).next();
    let end = next.map_or(trace.clock.after(tick, REHEARSAL_SECONDS), |next| next.tick).min(trace.len());
    // A rehearsal knows nothing of what came before it.
    let has_a_past =
        plan.character.lock.is_some() || plan.settings().player.fade_root_motion || trace.legend.longest_inertia > 0.0;
    if has_a_past
        || switch.interrupted_at.is_some()
        || end <= tick
        || trace.frame(end - 1).base().current().weight < 1.0
    {
        return None;
    }
    let worst = |slides: &[f64]| slides.iter().copied().fold(0.0, f64::max);
    let now = slides_within(&plan.character, trace, tick..end);
    let helps = |fade: Fade| {
        let rehearsal = rehearse(plan, trace, transition, fade, end - tick);
        let slides = rehearsal.map(|rehearsal| slides_within(&plan.character, &rehearsal, 0..end - tick));
        // What the foot slid outside these ticks stays.
        let left = |slides: &[f64]| slides[foot] + (slide - now[foot]).max(0.0);
        slides.is_some_and(|slides| left(&slides) <= CURED_SHARE * slide && worst(&slides) <= worst(&now))
    };
    let (name, to) = (trace.legend.node_name(Some(transition.switch.to)), switch.entry.source);
    let matched = (plan.rule(switch.from, to).1 != Start::Match && plan.may_match(to)).then(|| {
        plan.matched_start(
            &port_of(&trace.legend, trace.frame_before(tick).base().current()),
            to,
            switch.entry.share.into(),
        )
    });
    let shorter = Some(SHORT_FADE).filter(|&short| {
        short < switch.fade.duration && !is_hard_cut(plan, short) && setup_chose_duration(plan, switch)
    });
    let options = [
        matched.map(|_| (matched, None)),
        shorter.map(|_| (None, shorter)),
        matched.and(shorter).map(|_| (matched, shorter)),
    ];
    let (start, duration) = options.into_iter().flatten().find(|(start, duration)| {
        let fade = switch.fade;
        helps(Fade { start: start.unwrap_or(fade.start), duration: duration.unwrap_or(fade.duration), ..fade })
    })?;
    let label = match (start, duration) {
        (Some(_), Some(seconds)) => format!("Start {name} where its feet match, in {seconds} s"),
        (Some(_), None) => format!("Start {name} where its feet match"),
        (None, _) => format!("Shorten {} to {SHORT_FADE} s", trace.legend.switch_name(&transition.switch)),
    };
    let edits = [
        start.map(|_| for_pair(plan, switch, "start", "match")),
        duration.map(|seconds| for_pair(plan, switch, "duration", seconds)),
    ];
    Some(Cure { label, edits: edits.into_iter().flatten().collect() })
}
