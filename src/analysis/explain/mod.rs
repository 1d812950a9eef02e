//! The second step: from the frames around a candidate, its cause and a sentence that says it.

use super::measure::{Candidate, Evidence};
use super::{Cause, Kind, Subject};
use crate::character::motion::FlawKind;
mod accounts;
mod events;
mod jumps;
mod slide_cause;

pub(super) use accounts::account;
pub(super) use slide_cause::{SlideCause, playing};

/// `None` dismisses the candidate.
pub(super) fn explain(subject: Subject, candidate: &Candidate) -> Option<(Cause, String)> {
    let trace = subject.trace;
    let because = |verb: &str, (cause, reason): (Cause, String)| {
        let who = candidate.joint.as_ref().map_or("The character".to_owned(), |joint| format!("`{joint}`"));
        let when = if candidate.kind == Kind::LoopSeam { " at each loop" } else { "" };
        let link = if cause == Cause::Unknown { ";" } else { ", because" };
        (cause, format!("{who} {verb} {}{when}{link} {reason}.", candidate.kind.format(candidate.value)))
    };
    Some(match (&candidate.evidence, candidate.kind) {
        (Evidence::Switch(switch), Kind::Pop) => because("jumps", jumps::pop(trace, switch)),
        (Evidence::Switch(switch), Kind::Jolt) => {
            because("changes velocity by", jumps::jolt(trace, switch, candidate.joint.is_none()))
        }
        (Evidence::Switch(switch), _) => (Cause::Interrupt, jumps::interruption(trace, switch)?),
        (Evidence::Slide(drift), _) => {
            because("slides", SlideCause::of(subject.trace, candidate, drift).in_words(trace, candidate.tick))
        }

        (Evidence::Turn, _) => because("slides", (Cause::Root, "the character turns while it is planted".to_owned())),
        (Evidence::Jump(jump_cause), kind) => {
            let verb = if kind == Kind::Jolt { "changes velocity by" } else { "jumps" };
            because(verb, jumps::reason(trace, candidate, *jump_cause))
        }
        (Evidence::Flaw(clip, flaw), _) => (
            if flaw.kind == FlawKind::WrongSpeed { Cause::Root } else { Cause::Clip },
            subject.describe(*clip, flaw)?.0,
        ),
        (Evidence::Sum(sum), _) => jumps::sum(trace, candidate, *sum),
        (Evidence::Seam(clip), _) => {
            because("jumps", (Cause::Seam, format!("{} does not end in its first pose", trace.legend.clip(*clip).name)))
        }
        (Evidence::Doubled(pair), _) => (Cause::Fade, events::doubled(&trace.legend, pair, candidate.value)),
        (Evidence::Filtered(event), _) => (Cause::Weights, events::filtered(subject, event)),
        (Evidence::CutOff(switch, clip, names), _) => {
            (Cause::Interrupt, events::cut_off(&trace.legend, switch, *clip, names)?)
        }
        (Evidence::Trigger(param, fate), _) => (Cause::Unknown, events::trigger(trace, candidate, *param, *fate)),
        (Evidence::Wait { goes_on }, _) => (Cause::Unknown, events::wait(trace, candidate, *goes_on)),
        (Evidence::Flicker(changes), _) => {
            (Cause::Unknown, events::flicker(&trace.legend, changes, candidate.ticks.len()))
        }
        _ => account(trace, candidate).map(|account| (account.cause, account.message))?,
    })
}
