use std::path::Path;

use proptest::prelude::*;

use super::Recording;
use crate::formats::export::owned::OwnedTake;
use crate::sim::{Input, Row, change_of};
use crate::testing::{any_input, any_setup, bundled, seeded};
use crate::trace::{Marker, Trace};

fn parse(bytes: impl AsRef<[u8]>) -> Result<Recording, String> {
    Recording::parse(bytes.as_ref(), Path::new("take.fade")).map_err(|error| error.to_string())
}

fn small() -> String {
    let mut take = OwnedTake::play(bundled(""), "0.1 W Shift; 1 yaw 30; 4.5 -; 4.6 play Wave; 5 end");
    take.markers.push(Marker { time: 1.0, name: "pièd 足".to_owned() });
    take.saved("fade", 0..300)
}

fn assert_same_to_six_decimals(stored: &Trace, played: &Trace) {
    assert_eq!(stored.len(), played.len());
    assert!(stored.events.iter().zip(played.events.iter()).all(|(a, b)| (a.1.weight - b.1.weight).abs() < 1e-6));
    let events = |trace: &Trace| -> Vec<_> {
        trace
            .events
            .iter()
            .map(|(tick, event)| (*tick, event.port, event.fired, trace.legend.event_label(event)))
            .collect()
    };
    assert_eq!(events(stored), events(played));
    let changes = |trace: &Trace| -> Vec<_> {
        let switch =
            |switch: crate::controller::Switch| (switch.from, switch.entry.source, switch.fade, switch.interrupted_at);
        let changes = (0..trace.changes.len()).map(|index| (trace.changes[index].0, change_of(trace, index)));
        changes.map(|(tick, it)| (tick, it.from, it.to, it.cause, it.switch.map(switch))).collect()
    };
    assert_eq!(changes(stored), changes(played));
    assert_eq!(stored.legend.states, played.legend.states);
    for tick in 0..=stored.len() {
        let [a, b] = [stored, played].map(|trace| Row::of_frame(trace.frame_before(tick))).map(|row| {
            let ports =
                row.ports.iter().flat_map(|port| [port.time, port.second_time, port.share.into(), port.speed.into()]);
            let own =
                [row.current_weight, row.walk_to_run, row.speed, row.x, row.z, row.heading, row.ground_speed.into()];
            let exact = (row.keys, row.state, row.current_port, row.pooled_nodes, row.ports.map(|port| port.source));
            (exact, ports.chain(own).collect::<Vec<f64>>())
        });
        assert_eq!(a.0, b.0);
        assert!(a.1.iter().zip(&b.1).all(|(a, b)| (a - b).abs() < 1e-6), "{a:?}\n{b:?}");
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn it_holds_the_exact_input_and_the_whole_trace(setup in any_setup(), input in any_input(0.6)) {
        let take = OwnedTake::new(bundled(&setup), input);
        let recording = parse(take.saved("fade", 0..take.trace.len())).unwrap();
        prop_assert_eq!(&recording.input, &take.input);
        prop_assert!(recording.warnings.is_empty() && recording.is_replayed_by(&take.plan).unwrap());
        assert_same_to_six_decimals(&recording.stored_trace().unwrap(), &take.trace);
    }

    #[test]
    fn any_changed_byte_is_an_error_or_a_trace_that_can_be_exported(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"0179-,e[]\"\n\xff"[..])), 12)
    ) {
        let (clean, mut take) = (small().into_bytes(), OwnedTake::new(bundled(""), Input::default()));
        for (at, byte) in edits {
            let mut bytes = clean.clone();
            *at.get_mut(&mut bytes) = byte;
            match parse(bytes).and_then(|recording| recording.stored_trace().map_err(|error| error.to_string())) {
                Err(error) => prop_assert!(error.contains("line "), "{error}"),
                Ok(trace) => {
                    take.trace = trace;
                    prop_assert!(["csv", "json", "svg"].iter().all(|format| !take.saved(format, 0..300).is_empty()));
                }
            }
        }
    }
}

#[test]
fn cut_at_any_byte_it_opens_up_to_its_last_whole_line() {
    let (text, plan) = (small(), bundled(""));
    let whole = parse(&text).unwrap();
    let (first_line, stored) = (text.find('\n').unwrap(), whole.stored_trace().unwrap());
    for cut in 1..first_line {
        let error = parse(&text.as_bytes()[..cut]).unwrap_err();
        assert!(error.contains("cut short within its first line"), "{cut}: {error}");
    }
    for cut in first_line..text.len() - 1 {
        let recording = parse(&text.as_bytes()[..cut]).unwrap();
        let whole_lines = &text[..text.as_bytes()[..=cut].iter().rposition(|byte| *byte == b'\n').unwrap()];
        assert!(recording.warnings[0].contains(&format!("cut short after line {};", whole_lines.lines().count())));
        assert_eq!(recording.input.entries, whole.input.entries[..whole_lines.matches("\"input\"").count()]);
        assert!(recording.markers.is_empty() || recording.markers == whole.markers);
        let trace = recording.stored_trace().unwrap();
        assert_eq!(trace.len(), [0, 256, 300][whole_lines.matches("\"trace\"").count()]);
        assert!(trace.rows().iter().eq(&stored.rows()[..trace.len()]));
        assert!(recording.input.ticks(60.0) >= trace.len() && recording.is_replayed_by(&plan).unwrap());
    }
}

#[test]
fn zeros_after_a_power_cut_count_as_a_cut() {
    let text = small();
    let padded = [&text.as_bytes()[..text.len() - 10], &[0; 4096]].concat();
    assert!(parse(padded).unwrap().warnings[0].contains("cut short"));
}

#[test]
fn a_newer_version_says_so_whatever_its_shape() {
    let error = parse("{\"format\":\"fadescope recording\",\"version\":4,\"setup\":{}}\n[]\n").unwrap_err();
    assert!(error.contains("version 4, from a newer fadescope"), "{error}");
}

#[test]
fn other_files_are_told_apart() {
    assert!(parse("").unwrap_err().contains("empty"));
    for text in ["tick,time\n0,0\n", "{\"asset\":{}}\n", "{\n\"asset\":{}\n}\n"] {
        assert!(parse(text).unwrap_err().contains("not a fadescope recording"), "{text}");
    }
}

#[test]
fn damage_names_its_line() {
    let text = small();
    let line_of = |part: &str| text[..text.find(part).unwrap()].matches('\n').count() + 1;
    for (part, damaged, cause) in [
        ("yaw 30", "yow 30", "unknown word `yow`"),
        ("\"time\":4.5", "\"time\":0.5", "time goes backward"),
        ("\"time\":4.5", "\"time\":4.5e12", "the limit is"),
        ("\"time\":4.5", "\"time\"4.5", "expected `:`"),
        ("\"time\":4.5", "\"tim\":4.5", "it holds no input"),
        ("[256,300]", "[257,300]", "tick 256 is next"),
        ("\"rate\":60.0", "\"rate\":0", "out of range"),
    ] {
        let error = parse(text.replacen(part, damaged, 1)).unwrap_err();
        assert!(error.starts_with(&format!("line {}: ", line_of(part))) && error.contains(cause), "{error}");
    }
    assert!(parse(format!("```json\n{text}")).unwrap_err().starts_with("line 1: this stands before"));
    let error = parse(text.repeat(2)).unwrap_err();
    assert!(error.starts_with(&format!("line {}: ", text.lines().count() + 1)), "{error}");
}

#[test]
fn a_busy_minute_takes_under_a_third_of_its_csv() {
    let script: String =
        (0..20).map(|lap| format!("{0}.1 W Shift; {0}.9 W A Shift; {1}.6 -;", 3 * lap, 3 * lap + 1)).collect();
    let take = OwnedTake::play(bundled(""), &(script + "60 end"));
    let [packed, plain] = ["fade", "csv"].map(|format| take.saved(format, 0..3600).len());
    assert!(packed < plain / 3, "{packed} against {plain}");
}
