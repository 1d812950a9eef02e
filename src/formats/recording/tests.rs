use std::path::Path;

use proptest::prelude::*;

use super::columns::{Column, MILLIONTHS};
use super::{GameRecording, Recording, holds_a_game};
use crate::formats::Exportable;
use crate::formats::capture::Capture;
use crate::formats::export::owned::{OwnedTake, saved};
use crate::game::{Follower, Game};
use crate::machine::samples::large_machine;
use crate::sim::Input;
use crate::testing::{Played, Snapshot, TestGame, any_input, any_setup, bundled, seeded};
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
    assert_eq!((stored.len(), stored.poses.len()), (played.len(), played.poses.len()));
    let events = |trace: &Trace| -> Vec<_> {
        let events = trace.events.iter();
        events.map(|(tick, event)| (*tick, event.port, event.fired, trace.legend.event_label(event))).collect()
    };
    assert_eq!(events(stored), events(played));
    assert!(stored.events.iter().zip(played.events.iter()).all(|((_, a), (_, b))| (a.weight - b.weight).abs() < 1e-6));
    assert!(stored.changes.iter().eq(played.changes.iter()));
    let [a, b] = [stored, played].map(|trace| &*trace.legend);
    assert_eq!((a.has_snapshots, a.first_tick, a.longest_inertia), (b.has_snapshots, b.first_tick, b.longest_inertia));
    assert_eq!((&a.nodes, &a.states, &a.arrows, &a.params), (&b.nodes, &b.states, &b.arrows, &b.params));
    assert_eq!(
        (&a.reasons, &a.joints, a.is_a_machine, a.lacks_root),
        (&b.reasons, &b.joints, b.is_a_machine, b.lacks_root)
    );
    assert!(
        a.slots().eq(b.slots()) && stored.shown_transitions(0..usize::MAX).eq(played.shown_transitions(0..usize::MAX))
    );
    for tick in 0..=stored.len() {
        let [a, b] = [stored, played].map(|trace| Snapshot::of(trace.frame_before(tick)));
        assert_eq!((a.keys, &a.names, a.numbers.len()), (b.keys, &b.names, b.numbers.len()));
        assert!(a.numbers.iter().zip(&b.numbers).all(|(a, b)| (a - b).abs() < 1e-6), "{a:?}\n{b:?}");
        assert_eq!(stored.time(tick), played.time(tick));
    }
    for (a, b) in stored.poses.iter().zip(played.poses.iter()) {
        assert!(a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}

/// A game's run of two lines' length, with poses, remixed. Also gives the text of its recording.
fn recorded_game() -> (Played, String) {
    let mut game = TestGame::walking(60.0);
    game.run(2.0).fade_to("Run", 0.0).run(2.5).fade_to("Idle", 0.4).run(0.5).pose();
    let played = game.with_model("fade.duration = 0.2");
    let (input, markers) = (&Input::default(), &[Marker { time: 1.0, name: "here".to_owned() }]);
    let take = Exportable { origin: &played.origin, input, trace: &played.trace, markers };
    let text = saved(take, "fade", 30..played.trace.len());
    (played, text)
}

fn read_game(bytes: impl AsRef<[u8]>) -> Result<Option<(GameRecording, Capture)>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    let read = GameRecording::read(file.path()).map_err(|error| error.to_string());
    assert_eq!(holds_a_game(file.path()), !matches!(read, Ok(None)));
    read
}

#[test]
fn a_machines_take_holds_its_trace() {
    let setup = large_machine().replace("health = 1\n", "health = 1\nvast = 'since(Q) * 1e200'\n");
    let script = "0.1 W Shift; 0.5 Space T; 1 stick 0.5 1; 2 goto S3; 3 restart; 4 play Wave; 4.5 A Mouse1; 5 end";
    let take = OwnedTake::play(bundled(&setup), script);
    let recording = parse(take.saved("fade", 0..300)).unwrap();
    assert!(recording.has_trace() && recording.is_replayed_by(&take.plan).unwrap());
    assert!(!recording.is_replayed_by(&bundled(&setup.replace("hits + 1", "hits + 2"))).unwrap());
    assert_same_to_six_decimals(&recording.stored_trace().unwrap(), &take.trace);
}

#[test]
fn a_games_recording_holds_its_own_frames_and_poses_and_not_the_remix() {
    let (played, text) = recorded_game();
    let (game, (recording, capture)) = (played.origin.game().unwrap(), read_game(&text).unwrap().unwrap());
    assert!(game.is_remixed && recording.remix && capture.warnings.is_empty() && capture.failure.is_none());
    assert_eq!((recording.from, recording.markers.len()), (Some(played.trace.time(30)), 1));
    assert!(capture.feed.trace().has_poses() && capture.feed.about.source == game.feed.about.source);
    assert_same_to_six_decimals(&capture.feed.trace(), &game.feed.trace());
    assert!(parse(&text).unwrap_err().contains("no input to replay") && read_game(small()).unwrap().is_none());
}

#[test]
fn a_games_recording_opens_up_to_a_cut_or_a_bad_line() {
    let (_, text) = recorded_game();
    let second = text.find("{\"ticks\":[256").unwrap();
    let (_, cut) = read_game(&text[..second + 500]).unwrap().unwrap();
    assert!(
        cut.feed.trace().len() == 256 && cut.warnings[0].contains("cut short after line 3;") && cut.failure.is_none()
    );
    let (_, bad) = read_game(text.replace("{\"ticks\":[256", "{\"ticks\":[255")).unwrap().unwrap();
    assert!(bad.feed.trace().len() == 256 && bad.failure.unwrap().to_string().contains("line 4: this line is damaged"));
}

#[test]
fn version_1_is_damaged_or_exports_whatever_digit_changes() {
    let clean = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/v1/take.fade")).unwrap();
    let (mut take, mut opened) = (OwnedTake::new(bundled(""), Input::default()), 0);
    for at in (0..clean.len()).filter(|at| clean[*at].is_ascii_digit()).step_by(7) {
        let mut bytes = clean.clone();
        bytes[at] = b'9';
        match parse(bytes).and_then(|recording| recording.stored_trace().map_err(|error| error.to_string())) {
            Err(error) => assert!(error.contains("line "), "{error}"),
            Ok(trace) => {
                (take.trace, opened) = (trace, opened + 1);
                assert!(["csv", "json", "svg"].iter().all(|format| !take.saved(format, 0..300).is_empty()));
            }
        }
    }
    assert!(opened > 20, "{opened}");
}

#[test]
fn a_games_recording_is_damaged_or_remixes_whatever_index_changes() {
    let (played, text) = recorded_game();
    let (game, mut opened) = (played.origin.game().unwrap(), 0);
    let is_an_index = |at: &usize| text.as_bytes()[*at].is_ascii_digit() && b":[,".contains(&text.as_bytes()[at - 1]);
    for at in
        (text.find("\"legend\"").unwrap()..text.len()).filter(is_an_index).filter(|at| &text[at + 1..at + 2] != ".")
    {
        let mut bytes = text.clone().into_bytes();
        bytes[at] = if bytes[at] == b'1' { b'2' } else { b'1' };
        let Ok(Some((_, capture))) = read_game(bytes) else { continue };
        let remix =
            Game::new(capture.feed, game.models.clone(), game.setup.clone()).and_then(|game| game.remixed(true));
        opened += remix.map_or(0, |game| Follower::new(&game).0.len().min(1));
    }
    assert!(opened > 20, "{opened}");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_column_gives_its_values_back(values in prop::collection::vec(prop_oneof![Just(1.0), -4e9..4e9, -1.0..1.0, any::<f64>()], 0..9)) {
        let column = serde_json::to_string(&Column::of(values.iter().copied(), MILLIONTHS)).unwrap();
        let back = serde_json::from_str::<Column>(&column).unwrap().values(values.len(), MILLIONTHS).unwrap();
        prop_assert!(back.len() == values.len() && back.iter().zip(&values).all(|(a, b)| (a - b).abs() <= 1e-6), "{column}");
    }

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
    let error = parse("{\"format\":\"fadescope recording\",\"version\":5,\"setup\":{}}\n[]\n").unwrap_err();
    assert!(error.contains("version 5, from a newer fadescope"), "{error}");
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
