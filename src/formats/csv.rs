//! The CSV trace: one header line, then one row a tick.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use super::decimal;
use crate::plan::Plan;
use crate::sim::Input;
use crate::text::looks_like_formula;
use crate::trace::{Clock, Event, Frame, Layer, Legend, SLACK, Slot, Trace};

const HEADER: &str = "tick,time,keys,state,current_port,port0_node,port0_weight,port0_time,\
    port1_node,port1_weight,port1_time,walk_to_run,speed,x,z,heading,events";

/// Runs the input and writes each row from `first` on as it is made, in constant memory.
pub(crate) fn stream(plan: &Arc<Plan>, input: &Input, first: usize, out: &mut dyn Write) -> io::Result<()> {
    let (legend, clock) = (crate::sim::simulate(plan, &Input::default()).legend, Clock::Fixed(plan.rate()));
    let mut rows = Rows::new(&legend);
    out.write_all(&rows.header(&legend))?;
    crate::sim::stream(plan, input, first, |tick, frame, events| {
        out.write_all(rows.format(tick, clock.time(tick), frame, events.iter()))
    })
}

pub(crate) fn write(trace: &Trace, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&Rows::new(&trace.legend).header(&trace.legend))?;
    write_rows(trace, ticks, out)
}

/// Without the header, for a file that is appended to.
pub(super) fn write_rows(trace: &Trace, mut ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Rows::new(&trace.legend);
    ticks.try_for_each(|tick| {
        let events = trace.events_in(tick..tick + 1).map(|event| &event.1);
        out.write_all(rows.format(tick, trace.time(tick), trace.frame(tick), events))
    })
}

/// The first columns describe two ports of the base layer. Whatever else a legend names comes after them.
struct Rows {
    line: Vec<u8>,
    /// The last row's set of keys, with its cell.
    keys: (u16, Vec<u8>),
    walk_to_run: Option<usize>,
    slots: usize,
    has_more_columns: bool,
}

impl Rows {
    fn new(legend: &Legend) -> Self {
        let (walk_to_run, slots) =
            (legend.find_param("walk_to_run"), legend.layers.first().map_or(0, |base| base.slots));
        let has_more_params = legend.params.len() > usize::from(walk_to_run.is_some());
        let has_more_columns =
            has_more_params || slots > 2 || legend.layers.len() > 1 || legend.times_are_seconds || legend.is_a_machine;
        Self { line: Vec::new(), keys: (0, vec![b',']), walk_to_run, slots, has_more_columns }
    }

    fn header(&self, legend: &Legend) -> Vec<u8> {
        let mut line = HEADER.as_bytes().to_vec();
        let params = legend.params.iter().map(|param| format!("param_{}", param.name));
        let layers = legend
            .layers
            .iter()
            .skip(1)
            .flat_map(|layer| ["state", "weight", "mix"].map(|part| format!("{part}_{}", layer.name)));
        let ports =
            (2..self.slots).flat_map(|slot| ["node", "weight", "time"].map(|part| format!("port{slot}_{part}")));
        let seconds = (0..self.slots).filter(|_| legend.times_are_seconds).map(|slot| format!("port{slot}_seconds"));
        let more = params.chain(["mix".to_owned()]).chain(layers).chain(ports).chain(seconds);
        more.filter(|_| self.has_more_columns).for_each(|name| text(&mut line, &name));
        line.push(b'\n');
        line
    }

    fn format<'a>(&mut self, tick: usize, time: f64, frame: Frame, events: impl Iterator<Item = &'a Event>) -> &[u8] {
        let (line, legend, base) = (&mut self.line, frame.legend, frame.base());
        line.clear();
        decimal::digits(line, tick as u32);
        number(line, time);
        if self.keys.0 != frame.keys {
            self.keys = (frame.keys, Vec::new());
            text(&mut self.keys.1, &legend.keys_text(frame.keys));
        }
        line.extend_from_slice(&self.keys.1);
        text(line, base.state_name());
        line.push(b',');
        decimal::digits(line, base.current().index as u32);
        (0..2).for_each(|slot| port(line, legend, base.slot(slot)));
        for value in [
            self.walk_to_run.map_or(0.0, |param| frame.param(param)),
            base.current().speed,
            frame.x,
            frame.z,
            frame.heading,
        ] {
            number(line, value);
        }
        let fired: Vec<String> = events.filter(|event| event.fired).map(|event| legend.event_label(event)).collect();
        text(line, &fired.join("|"));
        if self.has_more_columns {
            (0..legend.params.len()).for_each(|param| number(line, frame.param(param)));
            text(line, &mix(base));
            for layer in (1..legend.layers.len()).map(|index| frame.layer(index)) {
                text(line, layer.state_name());
                number(line, layer.weight());
                text(line, &mix(layer));
            }
            (2..self.slots).for_each(|slot| port(line, legend, base.slot(slot)));
            for slot in (0..self.slots).filter(|_| legend.times_are_seconds).map(|slot| base.slot(slot)) {
                number(line, slot.node.map_or(f64::NAN, |_| slot.time));
            }
        }
        line.push(b'\n');
        line
    }
}

/// The time is in laps, so it is left empty where only seconds are known.
fn port(line: &mut Vec<u8>, legend: &Legend, slot: Slot) {
    text(line, slot.name());
    number(line, slot.weight);
    let lap = if legend.times_are_seconds {
        slot.leaves().next().and_then(|leaf| leaf.entry.duration)
    } else {
        slot.node.map(|_| 1.0)
    };
    number(line, lap.map_or(f64::NAN, |lap| slot.time / lap));
}

/// Such as `Idle=0.250000|Walk=0.750000`.
fn mix(layer: Layer) -> String {
    let mut weights: BTreeMap<&str, f64> = BTreeMap::new();
    for slot in layer.slots() {
        slot.leaves()
            .for_each(|leaf| *weights.entry(&leaf.entry.name).or_default() += slot.weight * f64::from(leaf.share));
    }
    weights
        .iter()
        .filter(|(_, weight)| **weight > SLACK)
        .map(|(name, weight)| format!("{name}={weight:.6}"))
        .collect::<Vec<_>>()
        .join("|")
}

/// A comma, then six decimals, or nothing for NaN.
fn number(line: &mut Vec<u8>, value: f64) {
    line.push(b',');
    if !value.is_nan() {
        decimal::fixed(line, value);
    }
}

/// A comma, then a cell that a spreadsheet shows as this text.
fn text(line: &mut Vec<u8>, cell: &str) {
    let guard = if looks_like_formula(cell) { "'" } else { "" };
    if cell.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r')) {
        let _ = write!(line, ",\"{guard}{}\"", cell.replace('"', "\"\""));
    } else {
        line.push(b',');
        line.extend(guard.bytes());
        line.extend_from_slice(cell.as_bytes());
    }
}
