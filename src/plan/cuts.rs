//! The list of clips: the model's own, and those that the setup cuts or joins from them.

use super::names::ClipNames;
use crate::character::motion::{Mirror, Span, Variation};
use crate::error::Result;
use crate::rig::{Event, Rig};
use crate::setup::{ClipStart, Key, Role, Setup};

/// Times that were typed or rounded may miss a clip's ends by this many seconds.
const END_SLACK: f64 = 0.005;
const MAX_SPANS: usize = 256;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Cut {
    pub name: String,
    pub spans: Vec<Span>,
    /// Where its own time axis begins: the file's for one clip, 0 for a join.
    pub start: f64,
    /// Its events, with their times on that axis.
    pub events: Vec<Event>,
    /// Whether its file says that it loops.
    pub looping: Option<bool>,
}

impl Cut {
    fn end(&self) -> f64 {
        self.start + self.spans.iter().map(Span::length).sum::<f64>()
    }

    fn join(name: &str, mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return Self { name: name.to_owned(), ..parts.remove(0) };
        }
        let mut whole = Self { name: name.to_owned(), ..Self::default() };
        for part in parts {
            let shift = whole.end() - part.start;
            whole.events.extend(part.events.into_iter().map(|event| Event { time: event.time + shift, ..event }));
            whole.spans.extend(part.spans);
        }
        whole
    }

    fn trim(&mut self, [from, to]: [f64; 2]) {
        let (from, to) = (from.clamp(self.start, self.end()), to.clamp(self.start, self.end()));
        let (mut reached, mut kept) = (self.start, Vec::new());
        for span in &self.spans {
            let on_file = |time: f64| (span.start + (time - reached)).clamp(span.start, span.end);
            let part = Span { start: on_file(from), end: on_file(to), ..*span };
            reached += span.length();
            if part.length() > 0.0 || (from == to && kept.is_empty() && reached >= from) {
                kept.push(part);
            }
        }
        self.events.retain(|event| (from..=to).contains(&event.time));
        (self.spans, self.start) = (kept, from);
    }

    fn reverse(&mut self) {
        let ends = self.start + self.end();
        self.events = self.events.drain(..).rev().map(|event| Event { time: ends - event.time, ..event }).collect();
        self.spans = self.spans.iter().rev().map(|span| span.reversed()).collect();
    }

    /// A clip that is declared missing holds the idle's first pose, which is nearer to any clip's than the rest pose is.
    fn missing(name: &str, rig: &Rig, duration: f64) -> Self {
        let names: Vec<&str> = rig.clips.iter().map(|clip| clip.name.as_str()).collect();
        let (clip, variation) =
            (Role::Idle.guess(&names).unwrap_or(names.len()), Variation { held: true, ..Variation::default() });
        Self {
            name: name.to_owned(),
            spans: vec![Span { clip, end: duration, variation, ..Span::default() }],
            ..Self::default()
        }
    }

    fn check_within(&self, time: f64) -> Result<(), String> {
        if (self.start - END_SLACK..=self.end() + END_SLACK).contains(&time) {
            return Ok(());
        }
        Err(format!("{time} s is outside the clip, which runs from {:.3} to {:.3} s", self.start, self.end()))
    }
}

/// The model's clips in order, then the setup's new ones by name.
pub(super) fn all(rig: &Rig, setup: &Setup) -> Result<(Vec<Cut>, ClipNames)> {
    let clips = &setup.settings().clips;
    let new = clips.iter().filter(|(_, clip)| clip.missing || !clip.source.is_empty()).map(|(name, _)| name.as_str());
    let names = ClipNames::new(rig.clips.iter().map(|clip| clip.name.as_str()).chain(new));
    if let Some(name) = clips.keys().find(|name| names.exact(name).is_none()) {
        return Err(setup.error(&Key::new(&["clips", name]), names.no_such_clip(name)));
    }
    if names.all().len() >= usize::from(u16::MAX) {
        return Err(setup.error(&Key::new(&["clips"]), "there are over 65,000 clips"));
    }
    let mut builder = Builder { rig, setup, built: vec![None; names.all().len()], names: &names, open: Vec::new() };
    Ok(((0..names.all().len()).map(|index| builder.build(index)).collect::<Result<_>>()?, names))
}

struct Builder<'a> {
    rig: &'a Rig,
    setup: &'a Setup,
    names: &'a ClipNames,
    built: Vec<Option<Cut>>,
    /// The clips whose sources are being built.
    open: Vec<usize>,
}

impl Builder<'_> {
    fn build(&mut self, index: usize) -> Result<Cut> {
        if let Some(cut) = &self.built[index] {
            return Ok(cut.clone());
        }
        let (name, setup) = (self.names.all()[index].as_str(), self.setup);
        let error = |key: &str, cause: String| setup.error(&Key::new(&["clips", name, key]), cause);
        let settings = setup.settings().clips.get(name).cloned().unwrap_or_default();
        if settings.missing && !settings.source.is_empty() {
            return Err(error("source", "a missing clip has no source; take out one of the two".to_owned()));
        }
        if settings.duration.is_some() && !settings.missing {
            return Err(error("duration", "only a missing clip takes a duration; use `speed` or `range`".to_owned()));
        }
        let mut cut = if settings.missing {
            Cut::missing(name, self.rig, settings.duration.unwrap_or(1.0))
        } else if settings.source.is_empty() {
            let clip = &self.rig.clips[index];
            let start = if setup.settings().clip_start == ClipStart::Zero { clip.end.min(0.0) } else { clip.start };
            let events = clip.events.iter().filter(|event| event.time >= start).cloned().collect();
            let spans =
                vec![Span { clip: index, start, end: clip.end, bakes_travel: clip.is_as_played, ..Span::default() }];
            Cut { name: name.to_owned(), spans, start, events, looping: clip.looping }
        } else {
            if self.open.contains(&index) {
                let circle: Vec<&str> =
                    self.open.iter().chain([&index]).map(|&index| self.names.all()[index].as_str()).collect();
                return Err(error("source", format!("it is circular: {}", circle.join(" → "))));
            }
            if self.open.len() == MAX_DEPTH {
                return Err(error("source", format!("sources are nested over {MAX_DEPTH} deep")));
            }
            self.open.push(index);
            let part = |source: &String| self.build(self.names.find(source).map_err(|e| error("source", e))?);
            let parts = settings.source.iter().map(part).collect::<Result<_>>()?;
            self.open.pop();
            Cut::join(name, parts)
        };
        if cut.spans.len() > MAX_SPANS {
            return Err(error("source", format!("it joins over {MAX_SPANS} parts")));
        }
        if let Some(range) = settings.range {
            range.iter().try_for_each(|&time| cut.check_within(time)).map_err(|cause| error("range", cause))?;
            cut.trim(range);
        }
        if settings.mirror && !settings.missing && Mirror::of(self.rig).is_none() {
            return Err(error("mirror", "no two of the character's joints are named left and right".to_owned()));
        }
        for span in &mut cut.spans {
            span.variation.mirrored ^= settings.mirror;
            span.bakes_travel |= settings.bake_travel;
        }
        if settings.reverse {
            cut.reverse();
        }
        if let Some(events) = settings.events {
            events.iter().try_for_each(|event| cut.check_within(event.time)).map_err(|cause| error("events", cause))?;
            cut.events = events;
        }
        Ok(self.built[index].insert(cut).clone())
    }
}
