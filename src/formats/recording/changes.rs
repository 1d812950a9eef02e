//! A trace's changes and events as they are stored: lists, since there are thousands of each.

use serde::{Deserialize, Serialize};

use super::columns::{self, PortCells, SourceCells, millionths, number};
use crate::controller::{Clip, Curve, Fade, Interrupt, PassedEvent, Switch};
use crate::player::{Cause, Change};
use crate::setup::Limits;
use crate::trace::Blend;
use crate::trace::Event;

const CAUSES: [(&str, Cause); 7] = [
    ("moving", Cause::Moving),
    ("t_held", Cause::THeld),
    ("t_released", Cause::TReleased),
    ("space", Cause::SpacePressed),
    ("clip_ended", Cause::ClipEnded),
    ("requested", Cause::Requested),
    ("exit_time", Cause::ExitTime),
];

/// A cause or a curve: one of the named ones, or the numbers of the one that has numbers.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Named<T> {
    Name(String),
    Numbers(T),
}

/// The tick, the states before and after, the cause and the switch.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredChange(pub usize, i64, i64, Named<[f64; 2]>, Option<StoredSwitch>);

/// The old node, the new one, the fade, and the weight at which another fade was interrupted.
#[derive(Serialize, Deserialize)]
struct StoredSwitch(SourceCells, PortCells, StoredFade, Option<f64>);

/// The duration, curve, interrupt, half-life and start.
#[derive(Serialize, Deserialize)]
struct StoredFade(f64, Named<[f64; 4]>, String, f64, f64);

/// The tick, the clip, the event's index in it, the port, whether it fired, and the weight.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredEvent(pub usize, i64, i64, i64, bool, i64);

impl StoredChange {
    pub fn of(tick: usize, change: Change) -> Self {
        let cause = match change.cause {
            Cause::Released { walk_to_run, threshold } => Named::Numbers([walk_to_run, threshold]),
            plain => Named::Name(CAUSES.iter().filter(|known| known.1 == plain).map(|known| known.0).collect()),
        };
        Self(tick, change.from as i64, change.to as i64, cause, change.switch.map(StoredSwitch::of))
    }

    pub fn to_change(&self, clips: &[Clip]) -> Result<Change, String> {
        let Self(_, from, to, cause, switch) = self;
        let cause = match *cause {
            Named::Name(ref name) => find(&CAUSES, name)?,
            Named::Numbers([walk_to_run, threshold]) => Cause::Released { walk_to_run, threshold },
        };
        let switch = switch.as_ref().map(|switch| switch.to_switch(clips)).transpose()?;
        Ok(Change { from: columns::to_state(*from)?, to: columns::to_state(*to)?, cause, switch })
    }
}

impl StoredSwitch {
    fn of(Switch { from, entry, fade, interrupted_at }: Switch) -> Self {
        let curve = match fade.curve {
            Curve::Bezier(points) => Named::Numbers(points),
            named => Named::Name(named.name().to_owned()),
        };
        // An inertial blend has one way of interrupting, so its name takes that place.
        let interrupt = if fade.is_inertial() { fade.blend.name() } else { fade.interrupt.name() };
        let fade = StoredFade(fade.duration, curve, interrupt.to_owned(), fade.half_life, fade.start);
        Self(columns::of_source(from), columns::of_port(&entry), fade, interrupted_at)
    }

    fn to_switch(&self, clips: &[Clip]) -> Result<Switch, String> {
        let Self(from, entry, StoredFade(duration, curve, interrupt, half_life, start), interrupted_at) = self;
        let inertial = find(&Blend::NAMED[1..], interrupt).ok();
        let fade = Fade {
            blend: inertial.unwrap_or_default(),
            duration: Limits::DURATION.check(*duration)?,
            curve: match curve {
                Named::Name(name) => find(&Curve::NAMED, name)?,
                Named::Numbers(points) => Curve::Bezier(*points),
            },
            interrupt: if inertial.is_some() { Interrupt::Restart } else { find(&Interrupt::NAMED, interrupt)? },
            half_life: Limits::DURATION.check(*half_life)?,
            start: *start,
        };
        let (from, entry) = (columns::to_source(*from, clips)?, columns::to_port(*entry, clips)?);
        Ok(Switch { from, entry, fade, interrupted_at: *interrupted_at })
    }
}

impl StoredEvent {
    pub fn of(&(tick, event): &(usize, Event)) -> Self {
        Self(
            tick,
            event.clip.map_or(0, |clip| clip.0.into()),
            event.index.into(),
            event.port.into(),
            event.fired,
            millionths(event.weight),
        )
    }

    pub fn to_event(&self, clips: &[Clip]) -> Result<PassedEvent, String> {
        let &Self(_, clip, index, port, fired, weight) = self;
        let clip = columns::clip_id(clip, clips)?;
        let index = columns::index(index, clips[clip.index()].events.len(), "event")? as u32;
        let port = columns::index(port, 2, "port")? as u8;
        Ok(PassedEvent { clip, port, fired, weight: number(weight) as f32, index })
    }
}

fn find<T: Copy>(known: &[(&str, T)], name: &str) -> Result<T, String> {
    known.iter().find(|known| known.0 == name).map(|known| known.1).ok_or_else(|| format!("`{name}` is not known"))
}
