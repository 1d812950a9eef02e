//! Chrome trace events, which Perfetto and `chrome://tracing` open.

use std::io::{self, Write};
use std::ops::Range;

use serde_json::{Value, json};

use super::Take;
use super::stretches::{nodes, stretches};
use crate::player::Keys;
use crate::text::six_decimals;
use crate::trace::{Row, Trace};

/// Each is shown as a thread.
#[derive(Clone, Copy)]
enum Track {
    Keys = 1,
    State,
    Port0,
    Port1,
    Fades,
    Events,
    Markers,
}

const TRACKS: [(Track, &str); 7] = [
    (Track::Keys, "Keys"),
    (Track::State, "State"),
    (Track::Port0, "Port 0"),
    (Track::Port1, "Port 1"),
    (Track::Fades, "Fades"),
    (Track::Events, "Events"),
    (Track::Markers, "Markers"),
];

struct Events<'a> {
    trace: &'a Trace,
    out: &'a mut dyn Write,
}

pub(super) fn write(take: Take, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let process = json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": take.title() } });
    write!(out, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}")?;
    let mut events = Events { trace: take.trace, out };
    for (track, name) in TRACKS {
        events.push(track, json!({ "ph": "M", "name": "thread_name", "args": { "name": name } }))?;
        events.push(track, json!({ "ph": "M", "name": "thread_sort_index", "args": { "sort_index": track as u8 } }))?;
    }
    events.slices(&ticks)?;
    events.counter("port 0 weight", &ticks, |row| row.weight(0))?;
    events.counter("port 1 weight", &ticks, |row| row.weight(1))?;
    events.counter("walk_to_run", &ticks, |row| row.walk_to_run)?;
    events.counter("ground speed", &ticks, |row| row.ground_speed.into())?;
    for (tick, event) in take.trace.events_in(ticks.clone()).filter(|event| event.1.fired) {
        let args = json!({ "port": event.port, "weight": six_decimals(event.weight.into()) });
        events.instant(Track::Events, *tick, &take.trace.legend.event_label(event), args)?;
    }
    for (tick, name) in take.markers_in(&ticks) {
        events.instant(Track::Markers, tick, name, json!({}))?;
    }
    out.write_all(b"\n]}\n")
}

impl Events<'_> {
    fn slices(&mut self, ticks: &Range<usize>) -> io::Result<()> {
        let trace = self.trace;
        for (span, keys) in stretches(ticks.clone(), |tick| trace.rows[tick].keys).filter(|held| held.1 != Keys::NONE) {
            self.slice(Track::Keys, span, &keys.to_string(), json!({}))?;
        }
        for (span, state) in stretches(ticks.clone(), |tick| trace.rows[tick].state) {
            self.slice(Track::State, span, state.name(), json!({}))?;
        }
        for (port, track) in [Track::Port0, Track::Port1].into_iter().enumerate() {
            for (span, source) in nodes(trace, ticks.clone(), port) {
                self.slice(track, span, trace.legend.node_name(source), json!({}))?;
            }
        }
        for transition in trace.transitions_in(ticks.clone()) {
            let fade = transition.switch.fade;
            let args = json!({
                "cause": trace.legend.reason(transition.cause),
                "duration": fade.duration,
                "curve": fade.curve.name(),
                "cut_short_at": transition.cut_short_at.map(six_decimals),
            });
            let span = transition.tick..ticks.end.min(transition.tick + transition.ticks);
            self.slice(Track::Fades, span, &trace.transition_name(&transition.switch), args)?;
        }
        Ok(())
    }

    fn slice(&mut self, track: Track, span: Range<usize>, name: &str, args: Value) -> io::Result<()> {
        let (start, end) = (self.microseconds(span.start), self.microseconds(span.end));
        self.push(track, json!({ "ph": "X", "name": name, "ts": start, "dur": end - start, "args": args }))
    }

    fn instant(&mut self, track: Track, tick: usize, name: &str, args: Value) -> io::Result<()> {
        self.push(track, json!({ "ph": "i", "s": "t", "name": name, "ts": self.microseconds(tick), "args": args }))
    }

    /// A counter holds its value, so only changes are written.
    fn counter(&mut self, name: &str, ticks: &Range<usize>, value_of: fn(&Row) -> f64) -> io::Result<()> {
        let trace = self.trace;
        for (span, value) in stretches(ticks.clone(), |tick| six_decimals(value_of(&trace.rows[tick]))) {
            let (time, value) = (self.microseconds(span.start), json!(value));
            write!(
                self.out,
                ",\n{{\"ph\":\"C\",\"name\":\"{name}\",\"ts\":{time},\"pid\":1,\"args\":{{\"value\":{value}}}}}"
            )?;
        }
        Ok(())
    }

    fn push(&mut self, track: Track, mut event: Value) -> io::Result<()> {
        event["pid"] = json!(1);
        event["tid"] = json!(track as u8);
        write!(self.out, ",\n{event}")
    }

    /// Whole, so that rounding never makes neighbouring slices overlap.
    fn microseconds(&self, tick: usize) -> u64 {
        (self.trace.time(tick) * 1e6).round() as u64
    }
}
