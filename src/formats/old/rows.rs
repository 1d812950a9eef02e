//! The trace of version 1: for each tick, a row of whole numbers in the built-in player's terms.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::controller::{Clip, ClipEvent};
use crate::error::Result;
use crate::formats::recording::columns::unpack;
use crate::formats::recording::line::{Named, damaged, find, index, parse, parse_legend};
use crate::player::{Cause, Change, Keys, Roles, State, Tuning};
use crate::setup::Limits;
use crate::sim::{player_change, player_legend};
use crate::trace::{
    Blend, ClipId, Clock, Event, Fade, Head, Interrupt, LayerLayout, Layout, Legend, Node, NodeId, NodeKind, Numbers,
    StateId, Switch, Trace,
};

const CAUSES: [(&str, Cause); 7] = [
    ("moving", Cause::Moving),
    ("t_held", Cause::THeld),
    ("t_released", Cause::TReleased),
    ("space", Cause::SpacePressed),
    ("clip_ended", Cause::ClipEnded),
    ("requested", Cause::Requested),
    ("exit_time", Cause::ExitTime),
];

const CELLS: usize = 25;
/// The keys, the state, the current port and the pooled nodes. Then, in millionths, the current weight, `walk_to_run`,
/// the current speed, x, z, the heading and the ground speed. Then each port.
type Row = [i64; CELLS];
/// The node. Then, in millionths, its time, an unsynced blend's second time, a blend's second share, and its speed.
type PortCells = [i64; 7];
/// A node's kind, then up to two clips.
type NodeCells = [i64; 3];

#[derive(Deserialize)]
struct StoredLegend {
    rate: f64,
    stop_threshold: f64,
    clips: Vec<StoredClip>,
    /// Indices into `clips`: idle, walk, run, run_stop and jump.
    roles: (i64, i64, i64, Option<i64>, Option<i64>),
    no_gait: bool,
    /// The row before tick 0.
    initial: Row,
}

#[derive(Deserialize)]
struct StoredClip {
    name: String,
    duration: f64,
    looping: bool,
    phase: f64,
    /// Each event's phase and name.
    events: Vec<(f64, String)>,
}

#[derive(Deserialize)]
struct Block {
    columns: [Vec<i64>; CELLS],
    #[serde(default)]
    changes: Vec<StoredChange>,
    #[serde(default)]
    events: Vec<StoredEvent>,
}

/// The tick, the states before and after, the cause and the switch.
#[derive(Deserialize)]
struct StoredChange(usize, i64, i64, Named<[f64; 2]>, Option<StoredSwitch>);

/// The old node, the new one, the fade, and the weight at which another fade was interrupted.
#[derive(Deserialize)]
struct StoredSwitch(NodeCells, PortCells, StoredFade, Option<f64>);

/// The duration, curve, interrupt, half-life and start. An inertial blend has its name in place of the interrupt.
#[derive(Deserialize)]
struct StoredFade(f64, Named<[f64; 4]>, String, f64, f64);

/// The tick, the clip, the event's index in it, the port, whether it fired, and the weight in millionths.
#[derive(Deserialize)]
struct StoredEvent(usize, i64, i64, i64, bool, i64);

/// Turns rows into frames.
#[derive(Debug)]
pub(in crate::formats) struct PlayerRows {
    clips: Vec<Clip>,
    roles: Roles,
}

impl PlayerRows {
    /// Also gives a trace with no frames yet.
    pub fn new(legend: &RawValue) -> Result<(Self, Trace)> {
        Self::of_legend(parse_legend(legend)?).map_err(damaged)
    }

    fn of_legend(stored: StoredLegend) -> Result<(Self, Trace), String> {
        let clip = |stored: StoredClip| Clip {
            looping: stored.looping,
            phase_shift: stored.phase,
            events: stored.events.into_iter().map(|(phase, name)| ClipEvent { phase, name }).collect(),
            ..Clip::new(stored.name, stored.duration)
        };
        let clips: Vec<Clip> = stored.clips.into_iter().map(clip).collect();
        let (id, (idle, walk, run, run_stop, jump)) = (|cell| clip_id(cell, &clips), stored.roles);
        let roles = Roles {
            run_stop: run_stop.map(id).transpose()?,
            jump: jump.map(id).transpose()?,
            no_gait: stored.no_gait,
            ..Roles::new(id(idle)?, id(walk)?, id(run)?)
        };
        let tuning = Tuning { stop_threshold: Limits::FRACTION.check(stored.stop_threshold)?, ..Tuning::default() };
        let (mut legend, rows) = (Arc::new(player_legend(&clips, &roles, &tuning)), Self { clips, roles });
        let (head, numbers) = rows.frame(&mut legend, stored.initial)?;
        Ok((rows, Trace::new(legend, Clock::Fixed(Limits::RATE.check(stored.rate)?), head, numbers)))
    }

    /// Adds the stretch that one line holds, whose ticks in the file are `ticks`.
    pub fn append(&self, stretch: &str, ticks: Range<usize>, trace: &mut Trace) -> Result<()> {
        self.append_block(&parse(stretch.as_bytes())?, ticks, trace).map_err(damaged)
    }

    fn append_block(&self, block: &Block, ticks: Range<usize>, trace: &mut Trace) -> Result<(), String> {
        let columns = block.columns.iter().map(|column| unpack(column, ticks.len())).collect::<Result<Vec<_>, _>>()?;
        let (mut changes, mut events) = (block.changes.iter().peekable(), block.events.iter().peekable());
        for (row, stored_tick) in ticks.enumerate() {
            let tick = trace.len();
            let (head, numbers) = self.frame(&mut trace.legend, std::array::from_fn(|cell| columns[cell][row]))?;
            trace.push(&head, &numbers);
            if let Some(change) = changes.next_if(|StoredChange(at, ..)| *at == stored_tick) {
                let change = self.change(&mut trace.legend, change)?;
                trace.push_change(tick, player_change(&change, &self.roles));
            }
            while let Some(event) = events.next_if(|StoredEvent(at, ..)| *at == stored_tick) {
                trace.events.push((tick, self.event(&trace.legend, event)?));
            }
        }
        match (changes.next(), events.next()) {
            (None, None) => Ok(()),
            _ => Err("a change or an event is not at one of its ticks, in order".to_owned()),
        }
    }

    fn frame(&self, legend: &mut Arc<Legend>, row: Row) -> Result<(Head, Numbers), String> {
        let [
            keys,
            state,
            current,
            pooled_nodes,
            weight,
            walk_to_run,
            current_speed,
            x,
            z,
            heading,
            ground_speed,
            ports @ ..,
        ] = row;
        let (current, weight, mut numbers) = (index(current, 2, "port")?, fraction(weight)?, Numbers::default());
        let mut slots = Vec::new();
        numbers.begin(&[fraction(walk_to_run)?]);
        let (ports, _) = ports.as_chunks();
        for (port, &[kind, first, second, time, second_time, share, speed]) in ports.iter().enumerate() {
            let (node, share) = (self.node(legend, [kind, first, second])?, fraction(share)?);
            match port == current {
                true => numbers.slot(weight, number(time), number(current_speed)),
                false => numbers.slot(1.0 - weight, number(time), number(speed)),
            }
            let blend = [1.0 - share, share, number(time), number(second_time)];
            numbers.leaves(&blend[..node.map_or(0, |node| legend.node(node).extra_numbers())]);
            slots.push(node);
        }
        let state = Some(StateId::new(to_state(state)? as usize));
        let layout = Layout {
            params: 1,
            layers: vec![LayerLayout { seats: Vec::new(), state, has_weight: false, current, slots }],
        };
        let head = Head {
            x: number(x),
            z: number(z),
            heading: number(heading),
            ground_speed: number(ground_speed) as f32,
            keys: legend.key_set_id(keys as u64 & Keys::BUILT_IN.bits()),
            pooled_nodes: index(pooled_nodes, 256, "count of nodes")? as u8,
            layout: legend.layout_id(&layout),
            ..Head::default()
        };
        Ok((head, numbers))
    }

    /// The legend gains a blend that it lacks, since version 1 does not say beforehand whether that is in sync.
    fn node(&self, legend: &mut Arc<Legend>, [kind, first, second]: NodeCells) -> Result<Option<NodeId>, String> {
        let leaf = |cell| clip_id(cell, &self.clips).map(|clip| (clip, self.clips[clip.index()].shift()));
        let (kind, leaves): (_, &[_]) = match kind {
            0 => return Ok(None),
            1 => return Ok(Some(NodeId::new(clip_id(first, &self.clips)?.index()))),
            2 => (NodeKind::Synced, &[leaf(first)?, leaf(second)?]),
            3 => (NodeKind::Unsynced, &[leaf(first)?, leaf(second)?]),
            4 => (NodeKind::Frozen, &[]),
            5 => (NodeKind::Extrapolated, &[]),
            _ => return Err(format!("{kind} is not a kind of node")),
        };
        let known = legend.nodes.iter().rposition(|node| node.kind == kind && node.leaves == leaves);
        let add = || Arc::make_mut(legend).add_node(Node { name: "Move".to_owned(), kind, leaves: leaves.to_vec() });
        Ok(Some(known.map_or_else(add, NodeId::new)))
    }

    fn change(&self, legend: &mut Arc<Legend>, stored: &StoredChange) -> Result<Change, String> {
        let StoredChange(_, from, to, cause, switch) = stored;
        let cause = match *cause {
            Named::Name(ref name) => find(&CAUSES, name)?,
            Named::Numbers([walk_to_run, threshold]) => Cause::Released { walk_to_run, threshold },
        };
        let switch = switch.as_ref().map(|switch| self.switch(legend, switch)).transpose()?;
        Ok(Change { from: to_state(*from)?, to: to_state(*to)?, cause, switch })
    }

    fn switch(&self, legend: &mut Arc<Legend>, stored: &StoredSwitch) -> Result<Switch, String> {
        let &StoredSwitch(from, [kind, first, second, ..], ref fade, interrupted_at) = stored;
        let StoredFade(duration, curve, interrupt, half_life, start) = fade;
        let is_inertial = interrupt == Blend::Inertial.name();
        let fade = Fade {
            blend: if is_inertial { Blend::Inertial } else { Blend::Crossfade },
            duration: Limits::DURATION.check(*duration)?,
            curve: curve.to_curve()?,
            interrupt: if is_inertial { Interrupt::Restart } else { find(&Interrupt::NAMED, interrupt)? },
            half_life: Limits::DURATION.check(*half_life)?,
            start: *start,
        };
        let to = self.node(legend, [kind, first, second])?.ok_or("a switch leads to no node")?;
        Ok(Switch::new(self.node(legend, from)?, to, fade, interrupted_at))
    }

    fn event(&self, legend: &Legend, stored: &StoredEvent) -> Result<Event, String> {
        let &StoredEvent(_, clip, place, port, fired, weight) = stored;
        let (clip, port) = (clip_id(clip, &self.clips)?, index(port, 2, "port")? as u8);
        let place = index(place, legend.clip(clip).events.len(), "event")?;
        let (_, name) = legend.clip(clip).events[place];
        Ok(Event { name, clip: Some(clip), index: place as u32, port, fired, weight: number(weight) as f32 })
    }
}

fn number(millionths: i64) -> f64 {
    millionths as f64 / 1e6
}

fn fraction(millionths: i64) -> Result<f64, String> {
    Limits::FRACTION.check(number(millionths))
}

fn to_state(cell: i64) -> Result<State, String> {
    index(cell, State::ALL.len(), "state").map(|index| State::ALL[index])
}

fn clip_id(cell: i64, clips: &[Clip]) -> Result<ClipId, String> {
    index(cell, clips.len().min(u16::MAX.into()), "clip").map(|index| ClipId(index as u16))
}
