//! The first step: how large something is, and where. Some detectors read poses, and the others frames alone.

mod authored;
mod candidate;
mod clips;
mod contact;

mod course;
mod events;
mod flips;
mod footprints;
mod ground;
mod heading;
pub(super) mod joints;
mod judder;
mod jump_causes;
mod pops;
mod seams;
mod sinking;
mod skin;
mod stances;
mod states;
mod steadiness;
mod strays;
mod stuck;
mod sums;
mod switches;

use std::ops::Range;

pub(super) use candidate::{Candidate, Drift, Evidence, Fate, Judder, Stray, Stuck, Ways};
pub(crate) use clips::kind_of;
pub(super) use footprints::slides_within;
pub(crate) use footprints::{FOOTPRINT_SECONDS, Footprint};
pub(crate) use joints::jump_at;
pub(super) use steadiness::{STEADY_SECONDS, mean_velocity};

pub(super) use jump_causes::JumpCause;

pub(super) use switches::SwitchMeter;

use super::Subject;

/// Whatever begins within `ticks` and is over its limit, and the footprints that begin there.
pub(super) fn all(subject: Subject, ticks: Range<usize>) -> (Vec<Candidate>, Vec<Footprint>) {
    let (Subject { trace, settings, .. }, mut found, mut contacts) = (subject, Vec::new(), Vec::new());
    let limits = settings.lowest_checks();
    if let Some(character) = subject.character {
        found.extend(clips::find(character, trace, limits, ticks.clone()));
        // The soles are taken from the poses that the search for pops places.
        let mut soles = footprints::soles(character, trace, &ticks);
        found.extend(pops::find(character, trace, &mut soles.stances, limits, ticks.clone()));
        if trace.legend.has_snapshots {
            found.extend(strays::find(character, trace, ticks.clone()));
        } else {
            found.extend(switches::pops_and_jolts(character, trace, limits, ticks.clone()));

            found.extend(seams::find(character, trace, limits.loop_seam, ticks.clone()));
        }
        found.extend(sinking::find(character, trace, ticks.clone()));
        contacts = footprints::beginning_in(soles, limits.foot_slide, ticks.clone());
        found.extend(contacts.iter().filter_map(|contact| contact.slide(character, limits.foot_slide)));
        found.extend(contacts.iter().filter_map(|contact| contact.turn_slide(character, limits.foot_slide)));
    }
    if trace.legend.has_snapshots {
        found.extend(sums::find(subject, limits.weights, ticks.clone()));
        found.extend(judder::find(trace, limits.pop, ticks.clone()));
    }
    found.extend(stuck::find(trace, ticks.clone()));
    found.extend(heading::find(trace, ticks.clone()));
    found.extend(switches::interruptions(trace, ticks.clone()));
    found.extend(states::unused_triggers(subject, ticks.clone()));
    found.extend(events::find(trace, ticks.clone()));
    found.extend(states::find(trace, limits.ignored_input, ticks));
    (found, contacts.into_iter().map(|contact| contact.print).collect())
}
