//! Chrome trace events, which Perfetto and `chrome://tracing` open.

use std::io::{self, Write};
use std::ops::Range;

use serde_json::{Value, json};

use super::Exportable;
use super::stretches::{nodes, stretches};
use crate::text::six_decimals;
use crate::trace::{Series, Trace};

/// Each track is shown as a thread. These have the first ids, and further layers and ports take the next.
const FIRST_TRACKS: [&str; 7] = ["Keys", "State", "Port 0", "Port 1", "Fades", "Events", "Markers"];

struct Events<'a> {
    trace: &'a Trace,
    tracks: Vec<String>,
    out: &'a mut dyn Write,
}

pub(super) fn write(take: Exportable, ticks: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let process = json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": take.origin.name() } });
    write!(
        out,
        "{{\"displayTimeUnit\":\"ms\",\"otherData\":{{\"generator\":\"fadescope\"}},\"traceEvents\":[\n{process}"
    )?;
    let mut events = Events { trace: take.trace, tracks: Vec::new(), out };
    FIRST_TRACKS.iter().try_for_each(|name| events.track(name).map(drop))?;
    events.slices(&ticks)?;
    let legend = &take.trace.legend;
    let weights = legend
        .slots()
        .map(|(layer, slot)| (format!("{} weight", legend.slot_name(layer, slot)), Series::Weight { layer, slot }));
    let params = legend.params.iter().enumerate().map(|(index, param)| (param.name.clone(), Series::Param(index)));
    for (name, series) in weights.chain(params).chain([("ground speed".to_owned(), Series::GroundSpeed)]) {
        events.counter(&name, &ticks, series)?;
    }
    for (tick, event) in take.trace.events_in(ticks.clone()).filter(|(_, event)| event.fired) {
        let args = json!({ "port": event.port, "weight": six_decimals(event.weight.into()) });
        events.instant("Events", *tick, &take.trace.legend.event_label(event), args)?;
    }
    for (tick, name) in take.markers_in(&ticks) {
        events.instant("Markers", tick, name, json!({}))?;
    }
    out.write_all(b"\n]}\n")
}

impl Events<'_> {
    fn slices(&mut self, ticks: &Range<usize>) -> io::Result<()> {
        let trace = self.trace;
        let legend = &trace.legend;
        for (span, keys) in stretches(ticks.clone(), |tick| trace.frame(tick).keys).filter(|(_, keys)| *keys != 0) {
            self.slice("Keys", span, &legend.keys_text(keys), json!({}))?;
        }
        for (layer, entry) in legend.layers.iter().enumerate() {
            let track = |name: &str| if layer == 0 { name.to_owned() } else { format!("{}: {name}", entry.name) };
            for (span, state) in stretches(ticks.clone(), |tick| trace.frame(tick).layer(layer).state_name())
                .filter(|(_, state)| !state.is_empty())
            {
                self.slice(&track("State"), span, state, json!({}))?;
            }
            for slot in 0..entry.slots {
                for (span, node) in nodes(trace, ticks.clone(), layer, slot) {
                    self.slice(&track(&format!("Port {slot}")), span, node, json!({}))?;
                }
            }
        }
        for transition in trace.transitions_in(ticks.clone()) {
            let fade = transition.switch.fade;
            let args = json!({
                "cause": trace.reason(&transition),
                "duration": fade.duration,
                "curve": fade.curve.name(),
                "cut_short_at": transition.cut_short_at.map(six_decimals),
            });
            let span = transition.tick..ticks.end.min(transition.tick + transition.ticks);
            self.slice("Fades", span, &trace.legend.switch_name(&transition.switch), args)?;
        }
        Ok(())
    }

    fn slice(&mut self, track: &str, span: Range<usize>, name: &str, args: Value) -> io::Result<()> {
        let (start, end) = (self.microseconds(span.start), self.microseconds(span.end));
        self.push(track, json!({ "ph": "X", "name": name, "ts": start, "dur": end - start, "args": args }))
    }

    fn instant(&mut self, track: &str, tick: usize, name: &str, args: Value) -> io::Result<()> {
        self.push(track, json!({ "ph": "i", "s": "t", "name": name, "ts": self.microseconds(tick), "args": args }))
    }

    /// A counter holds its value, so only changes are written.
    fn counter(&mut self, name: &str, ticks: &Range<usize>, series: Series) -> io::Result<()> {
        let trace = self.trace;
        for (span, value) in stretches(ticks.clone(), |tick| {
            Some(six_decimals(series.of(trace.frame(tick)))).filter(|value| value.is_finite())
        })
        .filter(|(_, value)| value.is_some())
        {
            let (name, time, value) = (json!(name), self.microseconds(span.start), json!(value));
            write!(
                self.out,
                ",\n{{\"ph\":\"C\",\"name\":{name},\"ts\":{time},\"pid\":1,\"args\":{{\"value\":{value}}}}}"
            )?;
        }
        Ok(())
    }

    fn push(&mut self, track: &str, mut event: Value) -> io::Result<()> {
        event["pid"] = json!(1);
        event["tid"] = json!(self.track(track)?);
        write!(self.out, ",\n{event}")
    }

    /// A track's id. One that is new is named first.
    fn track(&mut self, name: &str) -> io::Result<usize> {
        if let Some(index) = self.tracks.iter().position(|known| known == name) {
            return Ok(index + 1);
        }
        self.tracks.push(name.to_owned());
        let id = self.tracks.len();
        self.push(name, json!({ "ph": "M", "name": "thread_name", "args": { "name": name } }))?;
        self.push(name, json!({ "ph": "M", "name": "thread_sort_index", "args": { "sort_index": id } })).map(|()| id)
    }

    /// Whole, so that rounding never makes neighbouring slices overlap.
    fn microseconds(&self, tick: usize) -> u64 {
        (self.trace.time(tick) * 1e6).round() as u64
    }
}
