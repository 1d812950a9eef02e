//! A stretch of any trace, as one line stores it. Ticks in it count from its first.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::columns::{Column, MILLIONTHS};
use super::frames::{StoredFrames, check_size, node_id, state_id};
use super::line::{Named, find, index, is_false, name_of};
use crate::text::six_decimals;
use crate::trace::{
    Blend, Change, ClipId, Clock, Curve, Event, Fade, Ground, Interrupt, Legend, NodeId, StateId, Switch, Trace,
};

/// A joint's position and rotation.
const JOINT_NUMBERS: usize = 7;
const GROUND_NUMBERS: usize = 8;

#[derive(Serialize, Deserialize)]
pub(super) struct Block {
    frames: StoredFrames,
    /// Each frame's seconds, exactly, where the legend has no rate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    times: Vec<f64>,
    /// Seven columns for each joint, where frames carry a pose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    poses: Vec<Column>,
    /// Where a game says: whether it is grounded (1, 0, or -1 for unknown); whether the height is known; the height;
    /// the slope along x and z; the velocity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    grounds: Vec<Column>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<StoredChange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    events: Vec<StoredEvent>,
}

#[derive(Serialize, Deserialize)]
struct StoredChange {
    tick: usize,
    layer: u16,
    from: Option<usize>,
    to: Option<usize>,
    reason: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    switch: Option<StoredSwitch>,
}

#[derive(Serialize, Deserialize)]
struct StoredSwitch {
    from: Option<usize>,
    to: usize,
    fade: StoredFade,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames_seen: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interrupted_at: Option<f64>,
    #[serde(default, skip_serializing_if = "is_false")]
    on_the_spot: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<[usize; 2]>,
}

/// The duration, curve, interrupt, half-life, start and blend. It is a list, since there are thousands.
#[derive(Serialize, Deserialize)]
struct StoredFade(f64, Named<[f64; 4]>, String, f64, f64, String);

/// The tick, the name, the clip, the event's index in it, the port, whether it fired, and the weight.
#[derive(Serialize, Deserialize)]
struct StoredEvent(usize, u32, Option<u16>, u32, u8, bool, f64);

impl Block {
    pub fn of(trace: &Trace, ticks: Range<usize>) -> Self {
        let (first, poses) = (ticks.start, trace.poses.range(if trace.has_poses() { ticks.clone() } else { 0..0 }));
        let pose_column = |column: usize| Column::of(poses.clone().map(move |pose| pose[column].into()), MILLIONTHS);
        let grounds = ticks.clone().map(|tick| ground_numbers(trace.ground(tick)));
        let ground_column = |column: usize| Column::of(grounds.clone().map(|all| all[column].into()), MILLIONTHS);
        let changes = trace.changes.range(trace.changes_in(ticks.clone()));
        Self {
            frames: StoredFrames::of(trace.frames(ticks.clone())),
            times: ticks.clone().filter(|_| is_stamped(trace)).map(|tick| trace.time(tick)).collect(),
            poses: (0..poses.clone().next().map_or(0, |pose| pose.len())).map(pose_column).collect(),
            grounds: (0..GROUND_NUMBERS).filter(|_| trace.grounds.len() > 0).map(ground_column).collect(),
            changes: changes.map(|(tick, change)| StoredChange::of(tick - first, change)).collect(),
            events: trace.events_in(ticks).map(|(tick, event)| StoredEvent::of(tick - first, event)).collect(),
        }
    }

    /// Adds its `count` ticks or, if it is damaged, none.
    pub fn append_to(&self, trace: &mut Trace, count: usize) -> Result<(), String> {
        self.check_times(trace, count)?;
        let (first, frames, poses) =
            (trace.len(), self.frames.read(&mut trace.legend, count)?, self.poses(trace, count)?);
        let grounds = self.grounds(trace, count)?;
        let changes = self.changes.iter().map(|change| change.read(&trace.legend)).collect::<Result<Vec<_>, _>>()?;
        let events = self.events.iter().map(|event| event.read(&trace.legend)).collect::<Result<Vec<_>, _>>()?;
        if !(is_in_order(&changes, count) && is_in_order(&events, count)) {
            return Err("a change or an event is not at one of its ticks, in order".to_owned());
        }
        for (tick, (head, numbers)) in frames.iter().enumerate() {
            match self.times.get(tick) {
                Some(time) => trace.push_at(*time, head, numbers),
                None => trace.push(head, numbers),
            }
        }
        poses.into_iter().for_each(|pose| trace.poses.push(pose));
        grounds.into_iter().for_each(|ground| trace.grounds.push(ground));
        changes.into_iter().for_each(|(tick, change)| trace.push_change(first + tick, change));
        events.into_iter().for_each(|(tick, event)| trace.events.push((first + tick, event)));
        Ok(())
    }

    fn check_times(&self, trace: &Trace, count: usize) -> Result<(), String> {
        if self.times.len() != if is_stamped(trace) { count } else { 0 } {
            return Err("its times do not fit its ticks".to_owned());
        }
        let last = trace.len().checked_sub(1).map(|tick| trace.time(tick));
        if !last.iter().chain(&self.times).is_sorted() {
            return Err("time goes backward".to_owned());
        }
        check_size(&self.times)
    }

    fn grounds(&self, trace: &Trace, count: usize) -> Result<Vec<Ground>, String> {
        let is_told = if trace.len() == 0 { !self.grounds.is_empty() } else { trace.grounds.len() > 0 };
        if self.grounds.len() != if is_told { GROUND_NUMBERS } else { 0 } {
            return Err("its ground does not fit its ticks".to_owned());
        }
        let columns = self.grounds.iter().map(|one| one.values(count, MILLIONTHS)).collect::<Result<Vec<_>, _>>()?;
        columns.iter().try_for_each(|column| check_size(column))?;
        let ground = |tick: usize| {
            let [grounded, has_height, height, along_x, along_z, x, y, z] =
                std::array::from_fn(|at| columns[at][tick] as f32);
            Ground {
                is_grounded: (grounded >= 0.0).then_some(grounded > 0.0),
                height: (has_height > 0.0).then_some(height),
                slope: Vec2::new(along_x, along_z),
                velocity: Vec3::new(x, y, z),
            }
        };
        Ok((0..if is_told { count } else { 0 }).map(ground).collect())
    }

    /// Either every frame of a trace has a pose, or none has.
    fn poses(&self, trace: &Trace, count: usize) -> Result<Vec<Arc<[f32]>>, String> {
        let has_poses = if trace.len() == 0 { !self.poses.is_empty() } else { trace.has_poses() };
        if self.poses.len() != if has_poses { JOINT_NUMBERS * trace.legend.joints.len() } else { 0 } {
            return Err("its poses do not fit the joints".to_owned());
        }
        let columns =
            self.poses.iter().map(|column| column.values(count, MILLIONTHS)).collect::<Result<Vec<_>, _>>()?;
        columns.iter().try_for_each(|column| check_size(column))?;
        let pose = |tick: usize| {
            let pose: Arc<[f32]> = columns.iter().map(|column| column[tick] as f32).collect();
            let is_sound = |joint: &[f32]| glam::Quat::from_slice(&joint[3..]).is_normalized();
            let is_sound = pose.chunks_exact(JOINT_NUMBERS).all(is_sound);
            is_sound.then_some(pose).ok_or_else(|| "a joint's rotation is not of unit length".to_owned())
        };
        (0..if has_poses { count } else { 0 }).map(pose).collect()
    }
}

fn ground_numbers(Ground { is_grounded, height, slope, velocity }: Ground) -> [f32; GROUND_NUMBERS] {
    let (grounded, has_height) = (is_grounded.map_or(-1.0, f32::from), height.is_some().into());
    [grounded, has_height, height.unwrap_or(0.0), slope.x, slope.y, velocity.x, velocity.y, velocity.z]
}

fn is_stamped(trace: &Trace) -> bool {
    matches!(trace.clock, Clock::Stamped(_))
}

fn is_in_order<T>(items: &[(usize, T)], count: usize) -> bool {
    items.is_sorted_by_key(|(tick, _)| *tick) && items.last().is_none_or(|(tick, _)| *tick < count)
}

impl StoredChange {
    fn of(tick: usize, &Change { layer, from, to, reason, values, switch }: &Change) -> Self {
        let ([from, to], values) = ([from, to].map(|state| state.map(StateId::index)), Some(values));
        let (values, switch) = (values.filter(|values| *values != [0.0; 2]), switch.map(StoredSwitch::of));
        Self { tick, layer, from, to, reason, values, switch }
    }

    fn read(&self, legend: &Legend) -> Result<(usize, Change), String> {
        let state = |state: Option<usize>| state.map(|state| state_id(legend, state)).transpose();
        let change = Change {
            layer: index(self.layer, legend.layers.len(), "layer")? as u16,
            from: state(self.from)?,
            to: state(self.to)?,
            reason: index(self.reason, legend.reasons.len(), "reason")? as u16,
            values: self.values.unwrap_or_default(),
            switch: self.switch.as_ref().map(|switch| switch.read(legend)).transpose()?,
        };
        Ok((self.tick, change))
    }
}

impl StoredSwitch {
    fn of(Switch { from, to, fade, frames_seen, interrupted_at, is_on_the_spot, states }: Switch) -> Self {
        Self {
            from: from.map(NodeId::index),
            to: to.index(),
            fade: StoredFade::of(fade),
            frames_seen,
            interrupted_at,
            on_the_spot: is_on_the_spot,
            states: states.map(|states| states.map(StateId::index)),
        }
    }

    fn read(&self, legend: &Legend) -> Result<Switch, String> {
        let states = self.states.map(|[from, to]| Ok::<_, String>([state_id(legend, from)?, state_id(legend, to)?]));
        Ok(Switch {
            from: self.from.map(|node| node_id(legend, node)).transpose()?,
            to: node_id(legend, self.to)?,
            fade: self.fade.read()?,
            frames_seen: self.frames_seen,
            interrupted_at: self.interrupted_at,
            is_on_the_spot: self.on_the_spot,
            states: states.transpose()?,
        })
    }
}

impl StoredFade {
    fn of(Fade { duration, curve, interrupt, half_life, start, blend }: Fade) -> Self {
        let curve = match curve {
            Curve::Bezier(points) => Named::Numbers(points),
            named => Named::Name(name_of(&Curve::NAMED, named)),
        };
        Self(duration, curve, name_of(&Interrupt::NAMED, interrupt), half_life, start, name_of(&Blend::NAMED, blend))
    }

    fn read(&self) -> Result<Fade, String> {
        let Self(duration, curve, interrupt, half_life, start, blend) = self;
        check_size(&[*duration, *half_life, *start])?;
        if duration.min(*half_life) < 0.0 {
            return Err("a fade's seconds are below 0".to_owned());
        }
        Ok(Fade {
            duration: *duration,
            curve: curve.to_curve()?,
            interrupt: find(&Interrupt::NAMED, interrupt)?,
            half_life: *half_life,
            start: *start,
            blend: find(&Blend::NAMED, blend)?,
        })
    }
}

impl StoredEvent {
    fn of(tick: usize, &Event { name, clip, index, port, fired, weight }: &Event) -> Self {
        Self(tick, name, clip.map(|ClipId(clip)| clip), index, port, fired, six_decimals(weight.into()))
    }

    fn read(&self, legend: &Legend) -> Result<(usize, Event), String> {
        let &Self(tick, name, clip, place, port, fired, weight) = self;
        let name = index(name, legend.event_names.len(), "event")? as u32;
        let clip = clip.map(|clip| index(clip, legend.clips.len(), "clip").map(|_| ClipId(clip))).transpose()?;
        Ok((tick, Event { name, clip, index: place, port, fired, weight: weight as f32 }))
    }
}
