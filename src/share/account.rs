//! A finding in words that an animator can act on: the cause, the clips, their frames and the change.

use std::fmt::Write;

use crate::analysis::{Finding, Kind};
use crate::character::Character;
use crate::origin::Origin;
use crate::trace::{ClipId, Leaf, Trace};

pub(super) const COLUMNS: [&str; 4] = ["Clip", "Weight", "Frame", "Seconds"];

pub(crate) struct Account<'a> {
    pub finding: &'a Finding,
    /// Such as "Pop of 24 cm in Idle → Walk".
    pub title: String,
    /// Such as "hero.glb at 31.50 s".
    pub place: String,
    /// The [`COLUMNS`] of each clip that shapes the pose, as the finding begins and as it ends.
    pub(super) clips: Vec<[String; 4]>,
}

/// One clip in one slot, on one tick.
#[derive(Clone, Copy)]
struct Playing<'a> {
    /// The layer, the slot and the clip.
    seat: (usize, usize, ClipId),
    leaf: Leaf<'a>,
    weight: f64,
}

impl<'a> Account<'a> {
    pub fn new(origin: &Origin, trace: &Trace, finding: &'a Finding) -> Self {
        let subject = if finding.subject.is_empty() { String::new() } else { format!(" in {}", finding.subject) };
        let (label, size) = (finding.kind.label(), finding.kind.format(finding.value));
        let is_unmeasured = finding.kind == Kind::Unmeasured;
        Self {
            finding,
            title: if is_unmeasured {
                format!("{label}: {}", finding.subject)
            } else {
                format!("{label} of {size}{subject}")
            },
            place: format!("{} at {:.2} s", origin.name(), trace.time(finding.tick)),
            clips: if is_unmeasured { Vec::new() } else { clips(origin.character().map(|it| &**it), trace, finding) },
        }
    }

    pub fn markdown(&self) -> String {
        let Finding { message, cure, advice, .. } = self.finding;
        let mut text = format!("### {}\n\nIn {}: {}\n", escaped(&self.title), escaped(&self.place), prose(message));
        if !self.clips.is_empty() {
            let _ = writeln!(text, "\n| {} |\n|---|---|---|---|", COLUMNS.join(" | "));
        }
        for cells in &self.clips {
            let _ = writeln!(text, "| {} |", cells.each_ref().map(|cell| escaped(cell)).join(" | "));
        }
        if let Some(cure) = cure {
            let _ = writeln!(text, "\n**Change:** {}. In a fadescope setup:\n", prose(&cure.label));
            cure.settings().split(['\n', '\r']).for_each(|line| _ = writeln!(text, "    {line}"));
        }
        advice.iter().for_each(|advice| _ = writeln!(text, "\n**Advice:** {}", prose(advice)));
        text
    }
}

fn playing(trace: &Trace, tick: usize) -> Vec<Playing<'_>> {
    let mut all = Vec::new();
    for (index, layer) in trace.frame(tick).layers().enumerate() {
        for slot in layer.slots() {
            all.extend(slot.leaves().map(|leaf| Playing {
                seat: (index, slot.index, leaf.clip),
                leaf,
                weight: layer.weight() * slot.weight * f64::from(leaf.share),
            }));
        }
    }
    all
}

fn clips(character: Option<&Character>, trace: &Trace, finding: &Finding) -> Vec<[String; 4]> {
    // What happens in one tick is the step from the tick before.
    let last = finding.ticks.end.saturating_sub(1).max(finding.tick);
    let ends = [finding.ticks.start.min(last.saturating_sub(1)), last].map(|tick| playing(trace, tick));
    let mut shown: Vec<Playing> = Vec::new();
    for one in ends.iter().flatten().filter(|one| one.weight >= 0.005) {
        shown.extend(shown.iter().all(|known| known.seat != one.seat).then_some(*one));
    }
    let row = |&Playing { seat: seat @ (layer, ..), leaf, .. }: &Playing| {
        let both = ends.each_ref().map(|end| end.iter().find(|one| one.seat == seat));
        let places = both.map(|one| one.map(|one| place_in_clip(character, &one.leaf)));
        let name = match layer {
            0 => leaf.entry.name.clone(),
            _ => format!("{} (layer {})", leaf.entry.name, trace.legend.layers[layer].name),
        };
        [
            name,
            from_to(both.map(|one| Some(format!("{:.2}", one.map_or(0.0, |one| one.weight))))),
            from_to(places.map(|place| Some(format!("{:.0}", place?.1?)))),
            from_to(places.map(|place| Some(format!("{:.2}", place?.0)))),
        ]
    };
    shown.iter().map(row).collect()
}

/// The seconds on the clip's own time axis, and the frame if it is keyed by frames.
fn place_in_clip(character: Option<&Character>, leaf: &Leaf) -> (f64, Option<f64>) {
    let Some((character, index)) = character.zip(leaf.entry.measured) else { return (leaf.seconds(), None) };
    let clip = &character.clips[index];
    let seconds = clip.start + leaf.phase() * clip.motion.length;
    (seconds, clip.health(character).frame_seconds.map(|frame| (seconds / frame).round()))
}

fn from_to(ends: [Option<String>; 2]) -> String {
    let mut ends: Vec<String> = ends.into_iter().flatten().collect();
    ends.dedup();
    ends.join(" → ")
}

/// A message's stretches, each with whether it stands between backticks.
pub(super) fn stretches(message: &str) -> impl Iterator<Item = (&str, bool)> {
    let pieces = if message.matches('`').count().is_multiple_of(2) { usize::MAX } else { 1 };
    message.splitn(pieces, '`').zip([false, true].into_iter().cycle()).filter(|(text, _)| !text.is_empty())
}

fn prose(message: &str) -> String {
    let stretch = |(text, is_code): (&str, bool)| match is_code {
        true => format!("`{}`", text.replace(char::is_control, " ")),
        false => escaped(text),
    };
    stretches(message).map(stretch).collect()
}

/// A user's text as it may stand within a line of Markdown.
fn escaped(text: &str) -> String {
    let letters: Vec<char> = text.replace(char::is_control, " ").chars().collect();
    let is_in_a_word = |at: usize| {
        at > 0 && [at - 1, at + 1].iter().all(|near| letters.get(*near).is_some_and(|it| it.is_alphanumeric()))
    };
    let mut out = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        out.extend(("\\`*[]<>|#&~$".contains(letter) || (letter == '_' && !is_in_a_word(at))).then_some('\\'));
        out.push(letter);
    }
    out
}
