//! Events from an animation's `extras`.

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::names;
use super::oddities::{Oddities, Oddity};
use crate::rig::Event;

/// A time typed as 0.833 still counts as the clip's last key.
const SLACK_SECONDS: f64 = 1e-3;

#[derive(Deserialize)]
struct Extras<'a> {
    #[serde(borrow)]
    events: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Entry {
    time: f64,
    name: String,
}

pub(super) fn read(
    extras: Option<&RawValue>,
    clip: &str,
    range: RangeInclusive<f64>,
    oddities: &mut Oddities,
) -> Vec<Event> {
    let extras = extras.map(RawValue::get).filter(|json| json.starts_with('{'));
    let Some(Ok(Extras { events: Some(list) })) = extras.map(serde_json::from_str) else { return Vec::new() };
    // A custom property in Blender is easiest to type as text, and is then exported as a string.
    let text: Option<String> = serde_json::from_str(list.get()).ok();
    let Ok(entries) = serde_json::from_str::<Vec<&RawValue>>(text.as_deref().unwrap_or(list.get())) else {
        oddities.note(Oddity::UnreadableEvents, clip);
        return Vec::new();
    };

    let mut events = Vec::new();
    for entry in entries {
        let entry = serde_json::from_str::<Entry>(entry.get()).ok();
        let Some((written, name)) = entry.and_then(|entry| Some((entry.time, names::given(Some(&entry.name))?))) else {
            oddities.note(Oddity::UnreadableEvents, clip);
            continue;
        };
        let time = written.clamp(*range.start(), *range.end());
        if (time - written).abs() > SLACK_SECONDS {
            oddities.note(Oddity::EventOutsideClip, clip);
        }
        events.push(Event { time, name });
    }
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    events
}
