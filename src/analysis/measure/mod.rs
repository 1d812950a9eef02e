//! The first step: how large something is, and where. Some detectors read poses, and the others frames alone.

mod candidate;
mod contact;
mod events;
mod footprints;
pub(super) mod joints;
mod jumps;
mod seams;
mod states;
mod switches;

use std::ops::Range;

pub(super) use candidate::{Candidate, Evidence};
pub(crate) use footprints::Footprint;
pub(super) use footprints::slides_within;
pub(crate) use jumps::jump_at;
pub(super) use switches::SwitchMeter;

use super::Subject;

/// Whatever begins within `ticks` and is over its limit, and the footprints that begin there.
pub(super) fn all(subject: Subject, ticks: Range<usize>) -> (Vec<Candidate>, Vec<Footprint>) {
    let (Subject { trace, settings, .. }, mut found, mut contacts) = (subject, Vec::new(), Vec::new());
    if let Some(character) = subject.character {
        found.extend(switches::pops_and_jolts(character, trace, settings.checks, ticks.clone()));
        contacts = footprints::beginning_in(character, trace, ticks.clone());
        found.extend(contacts.iter().filter_map(|contact| contact.slide(character, settings.checks.foot_slide)));
        found.extend(seams::find(character, trace, settings.checks.loop_seam, ticks.clone()));
    }
    found.extend(switches::interruptions(trace, ticks.clone()));
    found.extend(events::find(trace, ticks.clone()));
    found.extend(states::find(trace, settings.checks.ignored_input, ticks));
    (found, contacts.into_iter().map(|contact| contact.print).collect())
}
