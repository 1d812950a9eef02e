//! Why a foot slid, and what would help.

use super::cure::{self, Cure};
use super::footprints::{Contact, slides_within};
use super::rehearsal::rehearse;
use super::{Finding, Kind, skeleton, ticks_in};
use crate::controller::{Fade, Source};
use crate::player::State;
use crate::setup::Start;
use crate::sim::Plan;
use crate::trace::{Trace, Transition};

/// A cure must leave at most this share of the slide.
const CURED_SHARE: f64 = 0.7;
/// The shorter fade that is tried, in seconds.
const SHORT_FADE: f64 = 0.1;
/// How long a cure is rehearsed for, in seconds. Longer fades get none.
const REHEARSAL_SECONDS: f64 = 0.8;

pub(super) fn finding(plan: &Plan, trace: &Trace, contact: &Contact) -> Option<Finding> {
    let (print, tick) = (&contact.print, contact.worst_tick);
    let value = f64::from(print.slide);
    if value <= plan.settings().checks.foot_slide {
        return None;
    }
    let row = &trace.rows[tick];
    let fading = trace.transition_at(tick).filter(|fade| tick < fade.tick + fade.ticks);
    let name = |source: Source| trace.legend.node_name(source);
    let mut cure = fading.and_then(|transition| better_fade(plan, trace, &transition, print.foot, value));
    let cause = match (fading, row.current().source) {
        _ if row.state == State::Jump && row.ground_speed > 0.0 => {
            format!("the jump keeps a speed of {:.1} m/s while the foot is down", row.ground_speed)
        }
        (Some(Transition { switch, .. }), _) => {
            let halted = row.ground_speed == 0.0 && trace.row_before(fading?.tick).ground_speed > 0.0;
            match halted {
                true => format!(
                    "{} halts the character while {} still steps",
                    trace.transition_name(&switch),
                    name(switch.from)
                ),
                false => format!("{} blends poses that have it in different places", trace.transition_name(&switch)),
            }
        }
        (None, Source::Blend { synced: false, .. }) => {
            cure = Some(Cure::setting("Keep walk and run in step", &["player", "blend_sync"], true));
            "walk and run keep their own times, and are out of step".to_owned()
        }
        (None, Source::Blend { clips: [walk, run], .. }) => {
            let (walk, run) = (plan.clip(walk).name(), plan.clip(run).name());
            format!("{walk} and {run} step differently, and are blended at walk_to_run {:.2}", row.walk_to_run)
        }
        (None, source) => format!("the character does not travel as {} does", name(source)),
    };
    let joint = skeleton::name(plan, plan.feet.feet[print.foot].node);
    let message = format!("`{joint}` slides {}, because {cause}.", Kind::FootSlide.format(value));
    let (ticks, joint, place) = (print.ticks.clone(), Some(joint.to_owned()), Some([print.at, print.end]));
    Some(Finding { kind: Kind::FootSlide, tick, ticks, value, joint, message, cure, place })
}

/// Rehearses a matched start and a shorter fade, since either can also make a slide worse.
fn better_fade(plan: &Plan, trace: &Trace, transition: &Transition, foot: usize, slide: f64) -> Option<Cure> {
    let (tick, switch) = (transition.tick, &transition.switch);
    let next = trace.transitions_in(tick + 1..tick + ticks_in(REHEARSAL_SECONDS, plan.rate()) + 1).next();
    let end = next.map_or(tick + ticks_in(REHEARSAL_SECONDS, plan.rate()), |next| next.tick).min(trace.len());
    if switch.interrupted_at.is_some() || end <= tick || trace.rows[end - 1].current_weight < 1.0 {
        return None;
    }
    let worst = |slides: &[f64]| slides.iter().copied().fold(0.0, f64::max);
    let now = slides_within(plan, trace, tick..end);
    let helps = |fade: Fade| {
        let rehearsal = rehearse(plan, trace, transition, fade, end - tick);
        let slides = rehearsal.map(|rehearsal| slides_within(plan, &rehearsal, 0..end - tick));
        // What the foot slid outside these ticks stays.
        let left = |slides: &[f64]| slides[foot] + (slide - now[foot]).max(0.0);
        slides.is_some_and(|slides| left(&slides) <= CURED_SHARE * slide && worst(&slides) <= worst(&now))
    };
    let (name, to) = (trace.legend.node_name(switch.entry.source), switch.entry.source);
    let matched = (plan.rule(switch.from, to).1 != Start::Match)
        .then(|| plan.matched_start(trace.row_before(tick).current(), to, switch.entry.share.into()));
    let shorter = Some(SHORT_FADE).filter(|&short| {
        short < switch.fade.duration && !cure::is_hard_cut(plan, short) && cure::setup_chose_duration(plan, switch)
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
        (None, _) => format!("Shorten {} to {SHORT_FADE} s", trace.transition_name(switch)),
    };
    let edits = [
        start.map(|_| cure::for_pair(plan, switch, "start", "match")),
        duration.map(|seconds| cure::for_pair(plan, switch, "duration", seconds)),
    ];
    Some(Cure { label, edits: edits.into_iter().flatten().collect() })
}
