use std::path::Path;

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;

use super::{Capture, Lines};
use crate::analysis::Kind;
use crate::game::Game;
use crate::setup::Setup;
use crate::testing::{Played, TestGame, bundled, seeded};

const HEADER: &str =
    r#"{"format":"fadescope capture","version":1,"joints":[{"name":"Hips"},{"name":"Spine","parent":0}]}"#;

fn read(bytes: &[u8]) -> Result<Capture, String> {
    Capture::of_lines(Lines::new(bytes), Path::new("game.capture")).map_err(|error| error.to_string())
}

fn turning() -> TestGame {
    let mut game = TestGame::walking(30.0);
    game.fade_to("Run", 0.0).run(0.3).pose();
    let turn = DQuat::from_rotation_y(0.7);
    game.transform(&["pose", "root"], |_, mut own| {
        (turn * DVec3::from_slice(&own)).write_to_slice(&mut own);
        (turn * DQuat::from_slice(&own[3..])).write_to_slice(&mut own[3..]);
        own
    });
    game
}

#[test]
fn every_engines_axes_give_the_same_run() {
    type Axes = (&'static str, &'static str, fn([f64; 7]) -> [f64; 7]);
    let engines: [Axes; 3] = [
        ("left", "y", |[x, y, z, a, b, c, d]| [-x, y, z, a, -b, -c, d]),
        ("right", "z", |[x, y, z, a, b, c, d]| [x, -z, y, a, -c, b, d]),
        ("left", "z", |[x, y, z, a, b, c, d]| [x, z, y, -a, -c, -b, d]),
    ];
    let mut plain = turning();
    plain.lines[1]["yaw"] = json!(30);
    for (handed, up, convert) in engines {
        let mut game = turning();
        game.transform(&["pose", "root", "rest"], |_, [x, y, z, a, b, c, d]| {
            convert([x * 64.0, y * 64.0, z * 64.0, a, b, c, d])
        });
        (game.lines[0]["handed"], game.lines[0]["up"], game.lines[0]["unit"]) =
            (json!(handed), json!(up), json!(1.0 / 64.0));
        game.lines[1]["yaw"] = json!(if handed == "left" { -30 } else { 30 });
        assert!(game.alone().capture() == plain.alone().capture(), "{handed}-handed, {up} up");
    }
}

#[test]
fn what_is_left_out_stays_as_it_was() {
    let frames = [
        r#"{"time":-1,"root":[1,2,3,0,1,0,0],"keys":"w+LShift E","params":{"speed":2,"armed":true},"unknown":[{}]}"#,
        r#"{"time":-1,"root":null,"params":{"speed":null},"events":["step",{"name":"hit","clip":"Chop"}]}"#,
    ];
    let feed = Played::read(&[HEADER, frames[0], frames[1]].join("\n")).feed;
    let trace = feed.trace();
    let frame = trace.frame(1);
    assert_eq!((trace.time(1), frame.x, frame.y, frame.z, frame.heading), (-1.0, 1.0, 2.0, 3.0, 180.0));
    assert_eq!((trace.legend.keys_text(frame.keys).as_str(), frame.param(0), frame.param(1)), ("W Shift E", 2.0, 1.0));
    assert_eq!(
        trace.events_in(1..2).map(|event| trace.legend.event_label(&event.1)).collect::<Vec<_>>(),
        ["step", "hit@Chop"]
    );
}

#[test]
fn a_bad_line_is_named_with_its_field_and_what_came_before_is_kept() {
    let cases = [
        (r#"{"time":0,5}"#, "line 3: its numbers have decimal commas"),
        (r#"{"time":2,"root":[0,05,0,0,0,0,0,1]}"#, "decimal commas"),
        (
            r#"{"time":2,"root":[0,5,1,5,0,0,0,0,1]}"#,
            "`root`: it has 9 numbers where 7 belong; perhaps its numbers have decimal commas",
        ),
        (r#"{"time":2,"root":[NaN,0,0,0,0,0,1]}"#, "`root[0]`: `NaN` is not a finite number"),
        (r#"{"time":2,"params":{"speed":-nan(ind)}}"#, "`params.speed`: `-nan(ind)` is not a finite number"),
        (r#"{"time":2,"yaw":-Infinity}"#, "`yaw`: `-Infinity` is not a finite number"),
        (r#"{"time":2,"root":[0,null,0,0,0,0,1]}"#, "`root[1]`: `null` is not a number; JavaScript prints NaN"),
        (r#"{"time":2,"teleport":True}"#, "lower case"),
        (r#"{"time":0.5}"#, "`time`: it goes back, from 1 s to 0.5 s"),
        (r#"{"root":null}"#, "`time`: it is missing"),
        (r#"{"time":2,"pose":[0.5,0,0,0,0,0,1]}"#, "`pose`: it has 7 numbers where 14 belong"),
        (
            r#"{"time":2,"pose":[0,0,0,0,0,0,1,0,0,0,0,0,0,0]}"#,
            "`pose`, joint `Spine`: its last four numbers are no rotation",
        ),
        (r#"{"time":2,"layers":[{"clips":[{"name":"A","time":0}]}]}"#, "`layers[0].clips[0]`: missing field `weight`"),
        (r#"{"time":2,"params":{"gait":"run"}}"#, "`params.gait`: expected a number"),
        (r#"{"time":2,"pose":[0,"#, "the line ends early"),
        (HEADER, "a second header"),
        (&" ".repeat(5 << 20), "longer than the limit of 4 MiB"),
    ];
    for (line, message) in cases {
        let capture = Played::read(&[HEADER, r#"{"time":1}"#, line, r#"{"time":3}"#].join("\n"));
        let error = capture.failure.unwrap().to_string();
        assert!(error.starts_with("game.capture: line 3") && error.contains(message), "{error}");
        assert_eq!(capture.feed.trace().len(), 1);
    }
}

#[test]
fn a_bad_header_is_refused() {
    let cases = [
        (json!({ "version": 3 }), "version 3, for a newer fadescope"),
        (json!({ "format": "other" }), "this is not a game's recording"),
        (json!({ "up": "x" }), "`up`: expected `y` or `z`"),
        (json!({ "unit": 0 }), "`unit`"),
        (json!({ "rest": [1, 2] }), "`rest`: it has 2 numbers where 14 belong"),
        (json!({ "joints": [{ "name": "a", "parent": 1 }] }), "`joints[0].parent`: there is no joint 1"),
        (json!({ "joints": [{ "name": "a", "parent": 1 }, { "name": "b", "parent": 0 }] }), "is its own ancestor"),
        (json!({ "joints": vec![json!({ "name": "a" }); 4097] }), "the limit is 4096"),
    ];
    for (fields, message) in cases {
        let mut header: serde_json::Map<_, _> = serde_json::from_str(HEADER).unwrap();
        header.extend(fields.as_object().unwrap().clone());
        let error = read(format!("{}\n{{\"time\":0}}", json!(header)).as_bytes()).unwrap_err();
        assert!(error.starts_with("game.capture: line 1") && error.contains(message), "{error}");
    }
    assert!(read(HEADER.as_bytes()).unwrap_err().contains("no whole frame"));
}

#[test]
fn a_last_line_cut_anywhere_is_left_out_with_a_warning() {
    let last = r#"{"time":2.5e0,"keys":"É","teleport":false,"yaw":-1.5,"root":null}"#.as_bytes();
    for cut in 1..last.len() {
        let capture =
            read(&[HEADER.as_bytes(), b"\n{\"time\":1}\n", &last[..cut], &[0; 9][..cut % 2 * 9]].concat()).unwrap();
        assert_eq!((capture.failure, capture.feed.trace().len()), (None, 1));
        assert!(capture.warnings[0].contains("line 3: the last line is half written"));
    }
}

#[test]
fn the_ways_that_text_is_saved_change_nothing() {
    let text = turning().text();
    let written =
        |bytes: &[u8]| Played::new(Game::new(read(bytes).unwrap().feed, None, Setup::default()).unwrap()).capture();
    let windows = format!("\u{feff}{}", text.replace('\n', " \r\n\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(
        [windows.as_bytes(), &utf16, text.trim().as_bytes()]
            .iter()
            .all(|bytes| written(bytes) == written(text.as_bytes()))
    );
}

#[test]
fn no_damage_panics() {
    let (text, models) = (turning().text(), bundled("").character.models.clone());
    let numbers: Vec<usize> = text.match_indices([':', ',', '[']).map(|(at, _)| at + 1).collect();
    let pieces = ["0", "-1", "1e14", "-1e14", "1e-300", "99999999", "null", "[]", "{}", "\"\"", "\"Frozen\"", "\n"];
    // Most of a line is its pose, so half of the changes go to the fields after it.
    let others: Vec<usize> = text.match_indices("\":").map(|(at, _)| at + 2).collect();
    let changes = prop::collection::vec((any::<Index>(), any::<bool>(), prop::sample::select(pieces.to_vec())), 1..5);
    proptest!(seeded(200), |(changes in changes, has_model: bool)| {
        let mut changes: Vec<_> = changes.iter().map(|(at, is_other, piece)| (*at.get(if *is_other { &others } else { &numbers }), piece)).collect();
        changes.sort();
        let mut text = text.clone();
        for (at, piece) in changes.into_iter().rev() {
            let end = text[at..].find([',', ']', '}']).map_or(text.len(), |length| at + length);
            text.replace_range(at..end, piece);
        }
        let setup = Setup::parse("fade = { duration = 0.2, interrupt = 'extrapolate' }", None).unwrap();
        if let Ok(capture) = read(text.as_bytes()) && let Ok(game) = Game::new(capture.feed, has_model.then(|| models.clone()), setup) {
            for played in [game.remixed(true), Ok(game)].into_iter().flatten().map(Played::new) {
                prop_assert!(played.findings(Kind::Pop).iter().all(|pop| pop.value.is_finite()));
                prop_assert_eq!(played.capture().lines().count(), played.trace.len() + 1);
            }
        }
    });
}
