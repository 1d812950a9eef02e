//! The CSV trace: one header line, then one row a tick.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use super::decimal;
use crate::plan::Plan;
use crate::sim::Input;
use crate::text::looks_like_formula;
use crate::trace::{ClipId, Clock, Event, Fade, Frame, Layer, Legend, NodeKind, SLACK, Slot, Trace};

/// They describe two ports of the base layer. Whatever else a legend names comes after them.
pub(super) const FIRST_COLUMNS: &str = "tick,time,keys,state,current_port,port0_node,port0_weight,port0_time,\
    port1_node,port1_weight,port1_time,walk_to_run,speed,x,z,heading,events";
/// What weights and times cannot show.
const LAST_COLUMNS: [&str; 4] = ["root_y", "teleport", "inertial_blend", "half_life"];

/// Whether a CSV trace has such a column for anything but a param or a port.
pub(super) fn is_a_known_column(name: &str) -> bool {
    FIRST_COLUMNS.split(',').chain(LAST_COLUMNS).chain(["mix"]).any(|known| known == name)
        || ["state_", "weight_", "mix_"].iter().any(|of_a_layer| name.starts_with(of_a_layer))
}

/// Runs the input and writes each row from `first` on as it is made, in constant memory.
pub(crate) fn stream(plan: &Arc<Plan>, input: &Input, first: usize, out: &mut dyn Write) -> io::Result<()> {
    let (legend, clock) = (crate::sim::simulate(plan, &Input::default()).legend, Clock::Fixed(plan.rate()));
    let mut rows = Rows::new(&legend);
    out.write_all(&rows.header(&legend))?;
    crate::sim::stream(plan, input, 0..input.ticks(plan.rate()), |tick, frame, events, fade| {
        if tick < first {
            rows.half_life = fade.map_or(rows.half_life, |fade| fade.half_life);
            return Ok(());
        }
        out.write_all(rows.format(tick, clock.time(tick), frame, events.iter(), fade))
    })
}

pub(crate) fn write(trace: &Trace, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&Rows::new(&trace.legend).header(&trace.legend))?;
    write_rows(trace, ticks, out)
}

/// Without the header, for a file that is appended to.
pub(super) fn write_rows(trace: &Trace, mut ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Rows::new(&trace.legend);
    rows.half_life = trace.transition_at(ticks.start).map_or(f64::NAN, |last| last.switch.fade.half_life);
    ticks.try_for_each(|tick| {
        let events = trace.events_in(tick..tick + 1).map(|(_, event)| event);
        let fade = trace.switch_on(0, tick).map(|switch| switch.fade);
        out.write_all(rows.format(trace.legend.first_tick + tick, trace.time(tick), trace.frame(tick), events, fade))
    })
}

struct Rows {
    line: Vec<u8>,
    /// The last row's set of keys, and its cell.
    key_set: u16,
    keys_cell: Vec<u8>,
    walk_to_run: Option<usize>,
    slots: usize,
    /// The half-life of the base layer's last switch.
    half_life: f64,
    /// Room for a layer's clips with their weights, and for their cell.
    mix: Vec<(ClipId, f64)>,
    mix_cell: Vec<u8>,
}

impl Rows {
    fn new(legend: &Legend) -> Self {
        let (walk_to_run, slots) =
            (legend.find_param("walk_to_run"), legend.layers.first().map_or(0, |base| base.slots));
        let (line, mix, mix_cell) = Default::default();
        Self { line, key_set: 0, keys_cell: vec![b','], walk_to_run, slots, half_life: f64::NAN, mix, mix_cell }
    }

    /// A game gives its clips' times in seconds, and without their lengths no laps are known.
    fn ports_in_seconds(&self, legend: &Legend) -> Range<usize> {
        0..if legend.has_snapshots { self.slots } else { 0 }
    }

    fn header(&self, legend: &Legend) -> Vec<u8> {
        let mut line = FIRST_COLUMNS.as_bytes().to_vec();
        let params = legend.params.iter().map(|param| format!("param_{}", param.name));
        let layers = legend.layers.iter().skip(1);
        let layers = layers.flat_map(|layer| ["state", "weight", "mix"].map(|part| format!("{part}_{}", layer.name)));
        let ports =
            (2..self.slots).flat_map(|slot| ["node", "weight", "time"].map(|part| format!("port{slot}_{part}")));
        let seconds = self.ports_in_seconds(legend).map(|slot| format!("port{slot}_seconds"));
        let more = params.chain(["mix".to_owned()]).chain(layers).chain(ports).chain(seconds);
        more.chain(LAST_COLUMNS.map(str::to_owned)).for_each(|name| text(&mut line, &name));
        line.push(b'\n');
        line
    }

    /// `fade` is that of the base layer's switch on this tick.
    fn format<'a>(
        &mut self,
        tick: usize,
        time: f64,
        frame: Frame,
        events: impl Iterator<Item = &'a Event>,
        fade: Option<Fade>,
    ) -> &[u8] {
        let (mut line, legend, base) = (std::mem::take(&mut self.line), frame.legend, frame.base());
        line.clear();
        decimal::digits(&mut line, tick as u32);
        number(&mut line, time);
        if self.key_set != frame.keys {
            (self.key_set, self.keys_cell) = (frame.keys, Vec::new());
            text(&mut self.keys_cell, &legend.keys_text(frame.keys));
        }
        line.extend_from_slice(&self.keys_cell);
        text(&mut line, base.state_name());
        line.push(b',');
        decimal::digits(&mut line, base.current().index as u32);
        (0..2).for_each(|slot| port(&mut line, legend, base.slot(slot)));
        let walk_to_run = self.walk_to_run.map_or(0.0, |param| frame.param(param));
        for value in [walk_to_run, base.current().speed, frame.x, frame.z, frame.heading] {
            number(&mut line, value);
        }
        let fired: Vec<String> = events.filter(|event| event.fired).map(|event| legend.event_label(event)).collect();
        text(&mut line, &fired.join("|"));
        (0..legend.params.len()).for_each(|param| number(&mut line, frame.param(param)));
        text(&mut line, self.mix(legend, base));
        for layer in (1..legend.layers.len()).map(|index| frame.layer(index)) {
            text(&mut line, layer.state_name());
            number(&mut line, layer.weight());
            text(&mut line, self.mix(legend, layer));
        }
        (2..self.slots).for_each(|slot| port(&mut line, legend, base.slot(slot)));
        for slot in self.ports_in_seconds(legend).map(|slot| base.slot(slot)) {
            number(&mut line, slot.node.map_or(f64::NAN, |_| slot.time));
        }
        line.push(b',');
        decimal::short(&mut line, frame.y.into());
        line.extend([b',', b'0' + u8::from(frame.teleport)]);
        self.half_life = fade.map_or(self.half_life, |fade| fade.half_life);
        let is_extrapolated =
            |slot: Slot| slot.weight > 0.0 && slot.definition().is_some_and(|node| node.kind == NodeKind::Extrapolated);
        number(&mut line, fade.filter(Fade::is_inertial).map_or(f64::NAN, |fade| fade.duration));
        number(&mut line, if base.slots().any(is_extrapolated) { self.half_life } else { f64::NAN });
        line.push(b'\n');
        self.line = line;
        &self.line
    }

    /// Such as `Idle=0.250000|Walk=0.750000`, in order of the names.
    fn mix(&mut self, legend: &Legend, layer: Layer) -> &str {
        let name = |clip: ClipId| legend.clip(clip).name.as_str();
        self.mix.clear();
        for slot in layer.slots().filter(|slot| slot.weight != 0.0) {
            self.mix.extend(slot.leaves().map(|leaf| (leaf.clip, slot.weight * f64::from(leaf.share))));
        }
        self.mix.sort_by_key(|(clip, _)| name(*clip));
        self.mix_cell.clear();
        for plays in self.mix.chunk_by(|(a, _), (b, _)| name(*a) == name(*b)) {
            let ((clip, _), weight) = (plays[0], plays.iter().map(|(_, weight)| weight).sum::<f64>());
            if weight > SLACK {
                self.mix_cell.extend((!self.mix_cell.is_empty()).then_some(b'|'));
                self.mix_cell.extend_from_slice(name(clip).as_bytes());
                self.mix_cell.push(b'=');
                decimal::fixed(&mut self.mix_cell, weight);
            }
        }
        str::from_utf8(&self.mix_cell).unwrap_or_default()
    }
}

/// The time is in laps, so it is left empty where only seconds are known.
fn port(line: &mut Vec<u8>, legend: &Legend, slot: Slot) {
    text(line, slot.name());
    number(line, slot.weight);
    let lap = if legend.times_are_seconds && (legend.has_snapshots || !slot.is_held()) {
        slot.leaves().next().and_then(|leaf| leaf.entry.duration)
    } else {
        slot.node.map(|_| 1.0)
    };
    number(line, lap.map_or(f64::NAN, |lap| slot.time / lap));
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
