//! The CSV trace: one header line, then one row a tick.

use std::io::{self, Write};
use std::ops::Range;

use super::{Legend, Row, Trace};
use crate::controller::{PassedEvent, Source};
use crate::sim::{Input, Run};
use crate::text::looks_like_formula;

pub(crate) const HEADER: &str = "tick,time,keys,state,current_port,port0_node,port0_weight,port0_time,\
port1_node,port1_weight,port1_time,walk_to_run,speed,x,z,heading,events\n";

/// Runs the rest of the input and writes each row as it is made, in constant memory.
pub(crate) fn stream(mut run: Run, input: &Input, out: &mut dyn Write) -> io::Result<()> {
    let (legend, mut line) = (Legend::of(&run.plan), Vec::new());
    out.write_all(HEADER.as_bytes())?;
    for tick in run.ticks..input.ticks(legend.rate) {
        run.step(input);
        format_row(&mut line, &legend, tick, &Row::of(&run), run.player.controller().events().iter());
        out.write_all(&line)?;
    }
    Ok(())
}

pub(crate) fn write(trace: &Trace, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(HEADER.as_bytes())?;
    write_rows(trace, ticks, out)
}

/// Without the header, for a file that is appended to.
pub(crate) fn write_rows(trace: &Trace, mut ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    ticks.try_for_each(|tick| {
        let events = trace.events_in(tick..tick + 1).map(|event| &event.1);
        format_row(&mut line, &trace.legend, tick, &trace.rows[tick], events);
        out.write_all(&line)
    })
}

fn format_row<'a>(
    line: &mut Vec<u8>,
    legend: &Legend,
    tick: usize,
    row: &Row,
    events: impl Iterator<Item = &'a PassedEvent>,
) {
    line.clear();
    digits(line, tick as u32);
    number(line, tick as f64 / legend.rate);
    line.push(b',');
    for (index, key) in row.keys.names().enumerate() {
        line.extend((index > 0).then_some(b' '));
        line.extend_from_slice(key.as_bytes());
    }
    text(line, row.state.name());
    line.extend_from_slice(&[b',', b'0' + row.current_port]);
    for (index, port) in row.ports.iter().enumerate() {
        text(line, legend.node_name(port.source));
        number(line, row.weight(index));
        if port.source == Source::Empty { line.push(b',') } else { number(line, port.time) }
    }
    for value in [row.walk_to_run, row.speed, row.x, row.z, row.heading] {
        number(line, value);
    }
    let fired: Vec<String> = events.filter(|event| event.fired).map(|event| legend.event_label(event)).collect();
    text(line, &fired.join("|"));
    line.push(b'\n');
}

fn digits(line: &mut Vec<u8>, value: u32) {
    if value >= 10 {
        digits(line, value / 10);
    }
    line.push(b'0' + (value % 10) as u8);
}

/// A comma, then six decimals. The standard formatter would take most of an export's time.
fn number(line: &mut Vec<u8>, value: f64) {
    line.push(b',');
    if value.abs() >= 1e9 {
        let _ = write!(line, "{value:.6}");
        return;
    }
    let millionths = (value.abs() * 1e6 + 0.5) as i64;
    if value < 0.0 && millionths > 0 {
        line.push(b'-');
    }
    digits(line, (millionths / 1_000_000) as u32);
    let fraction = (millionths % 1_000_000) as u32;
    let digit = |place: u32| b'0' + (fraction / place % 10) as u8;
    line.extend_from_slice(&[b'.', digit(100_000), digit(10_000), digit(1000), digit(100), digit(10), digit(1)]);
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
