//! From takes to the clips that a user knows: cut as the `.meta` says, and named.

use std::path::Path;

use super::clips::check_time;
use crate::error::{Error, Result};
use crate::import::limits::Budget;
use crate::import::names;
use crate::import::oddities::{Oddities, Oddity};
use crate::import::unity::Meta;
use crate::rig::{Channel, Clip, Event};

/// Each split shares all its take's keys.
pub(super) fn cut(
    takes: &[Clip],
    meta: &Meta,
    rate: f64,
    budget: &mut Budget,
    oddities: &mut Oddities,
) -> Result<Vec<Clip>> {
    let mut clips = Vec::new();
    for split in &meta.splits {
        let name = names::printable(&split.name);
        let here = |error: Error| error.at(format_args!("clip `{name}` of its .meta"));
        // Old files name no take.
        let unnamed = || takes.iter().find(|take| split.take.is_empty() && !take.channels.is_empty());
        let [start, end] = split.frames.map(|frame| frame / rate.abs());
        let take = match takes.iter().find(|take| take.name == split.take).or_else(unnamed) {
            Some(take) => take,
            None if let Some(take) = only_take(takes).filter(|take| has_keys_over(take, start, end, rate)) => {
                oddities.note(Oddity::SplitOfOnlyTake, &name);
                take
            }
            None => {
                oddities.note(Oddity::SplitWithoutTake, &name);
                continue;
            }
        };
        let cost = |channel: &Channel| size_of::<Channel>() + size_of_val(&*channel.values);
        budget.spend(take.channels.iter().map(cost).sum(), 1).map_err(here)?;
        let additive_reference = split.reference_frame.map(|frame| frame / rate.abs());
        [start, end].into_iter().chain(additive_reference).try_for_each(check_time).map_err(here)?;
        let event = |event: &Event| Event { time: (start + event.time * (end - start)).min(end), ..event.clone() };
        let (events, looping) = (split.events.iter().map(event).collect(), Some(split.flags.loop_time));
        clips.push(Clip {
            name: split.name.clone(),
            start,
            end,
            channels: take.channels.clone(),
            events,
            looping,
            additive_reference,
            ..Clip::default()
        });
    }
    Ok(clips)
}

fn only_take(takes: &[Clip]) -> Option<&Clip> {
    let mut animated = takes.iter().filter(|take| !take.channels.is_empty());
    animated.next().filter(|_| animated.next().is_none())
}

/// To within a frame. A take's keys may run on past the range that it declares.
fn has_keys_over(take: &Clip, start: f64, end: f64, rate: f64) -> bool {
    let frame = rate.abs().recip();
    take.channels.iter().any(|Channel { times, .. }| {
        f64::from(times[0]) <= start + frame && end - frame <= f64::from(times[times.len() - 1])
    })
}

/// A name that an exporter made up gives way to the file's.
pub(super) fn name(clips: &mut [Clip], path: &Path, oddities: &mut Oddities) {
    let is_alone = clips.iter().filter(|clip| !clip.channels.is_empty()).count() == 1;
    let has_motion = clips.iter().any(|clip| !clip.channels.is_empty());
    for clip in clips.iter_mut() {
        let is_made_up = clip.name.split('|').any(|part| match part {
            "Take 001" | "Unreal Take" => is_alone,
            _ => part.starts_with("mixamo.com"),
        });
        let authored = names::given(Some(&clip.name)).filter(|_| !is_made_up || clip.channels.is_empty());
        clip.name = authored.unwrap_or_else(|| names::for_only_clip(path));
        // Mixamo writes an empty take beside each real one.
        if !has_motion {
            oddities.note(Oddity::EmptyClip, &clip.name);
        }
    }
    for renamed in names::number_repeats(&mut clips.iter_mut().map(|clip| &mut clip.name).collect::<Vec<_>>()) {
        oddities.note(Oddity::RepeatedClipName, &clips[renamed].name);
    }
}
