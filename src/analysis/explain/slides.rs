//! Why a planted foot slides.

use crate::analysis::Cause;
use crate::analysis::Subject;
use crate::analysis::measure::Candidate;
use crate::character::motion::on_ground;
use crate::trace::Leaf;
use crate::trace::{Footing, NodeKind, Trace, Transition};
use glam::DVec2;
/// `tick` is the one on which it slips most.
pub(super) fn reason(trace: &Trace, tick: usize) -> (Cause, String) {
    let (frame, legend) = (trace.frame(tick), &trace.legend);
    let current = frame.base().current();
    if frame.base().footing() == Footing::Coasting
        && frame.ground_speed > 0.0
        && (trace.fading_at(tick).is_none() || frame.ground_speed == trace.frame_before(tick).ground_speed)
    {
        return (
            Cause::Root,
            format!(
                "{} keeps a speed of {:.1} m/s while the foot is down",
                if legend.is_a_machine { frame.base().state_name() } else { "the jump" },
                frame.ground_speed
            ),
        );
    }
    if frame.base().footing() == Footing::Unknown && trace.fading_at(tick).is_none() {
        return (
            Cause::Root,
            format!(
                "{} moves the character by code, at {:.2} m/s, and its feet do not agree",
                frame.base().state_name(),
                frame.ground_speed
            ),
        );
    }
    if let Some(Transition { switch, tick: start, .. }) = trace.fading_at(tick) {
        let name = legend.switch_name(&switch);
        return match frame.ground_speed == 0.0
            && (!legend.is_a_machine || frame.base().footing() == Footing::Still)
            && trace.frame_before(start).ground_speed > 0.0
        {
            true => {
                (Cause::Root, format!("{name} halts the character while {} still steps", legend.node_name(switch.from)))
            }
            false => (Cause::Fade, format!("{name} blends poses that have it in different places")),
        };
    }
    match (current.definition().map(|node| node.kind), &current.leaves().collect::<Vec<_>>()[..]) {
        (Some(NodeKind::Unsynced), [_, _, ..]) => {
            (Cause::Fade, "walk and run keep their own times, and are out of step".to_owned())
        }
        (_, [first, .., last]) if first.clip != last.clip => {
            let at = legend
                .params
                .first()
                .filter(|_| !legend.is_a_machine)
                .map_or(String::new(), |param| format!(" at {} {:.2}", param.name, frame.param(0)));
            (Cause::Fade, format!("{} and {} step differently, and are blended{at}", first.entry.name, last.entry.name))
        }
        _ => (Cause::Root, format!("the character does not travel as {} does", current.name())),
    }
}

/// A game moves its root as it likes, so the first thing to ask is whether the feet keep up.
pub(super) fn in_a_game(Subject { trace, character, .. }: Subject, slide: &Candidate) -> (Cause, String) {
    let (first, last) = (slide.ticks.start.saturating_sub(1), slide.ticks.end - 1);
    let ([from, to], seconds) =
        ([first, last].map(|tick| trace.frame(tick)), trace.clock.between(first, last).max(1e-6));
    let (path, frame) = (DVec2::new(to.x - from.x, to.z - from.z), trace.frame(slide.tick));
    let slid = slide.place.map_or(DVec2::ZERO, |[at, end]| on_ground(end - at));
    let (speed, excess) = (path.length() / seconds, slid.dot(path.normalize_or_zero()) / seconds);
    let current = frame.base().current();
    let speed_of = |leaf: Leaf| {
        let clip = leaf.measured(character.filter(|_| leaf.entry.measured.is_some() && current.weight > 0.99)?);
        Some(clip.ground_speed * trace.rate_of(slide.tick, 0, current.index)).filter(|speed| *speed > 0.0)
    };
    let is_along = excess.abs() * seconds > 0.7 * slid.length();
    if let Some(fade) = trace.fading_at(slide.tick) {
        (
            Cause::Fade,
            format!("{} blends poses that have it in different places", trace.legend.switch_name(&fade.switch)),
        )
    } else if let Some(clip_speed) =
        current.leaves().next().and_then(speed_of).filter(|clip_speed| (clip_speed - speed).abs() > 0.05 * speed)
    {
        (Cause::Root, format!("the root moves at {speed:.2} m/s, and {} steps at {clip_speed:.2} m/s", current.name()))
    } else if is_along {
        (Cause::Root, format!("the root moves at {speed:.2} m/s, and the feet at {:.2} m/s", (speed - excess).max(0.0)))
    } else if frame.base().slots().filter(|slot| slot.weight > 0.05).count() > 1 {
        (
            Cause::Fade,
            format!("{} and {} step differently, and are blended", frame.base().outgoing().name(), current.name()),
        )
    } else {
        (Cause::Unknown, "the root's speed does not explain it".to_owned())
    }
}
