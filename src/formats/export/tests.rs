use std::fs;
use std::path::Path;

use proptest::prelude::*;
use serde_json::Value;

use super::{Format, Recorder, save};
use crate::formats::export::owned::OwnedTake;
use crate::formats::recording::Recording;
use crate::origin::Origin;
use crate::sim::{Input, simulate};
use crate::testing::{any_input, bundled, seeded};
use crate::trace::Marker;

const RUN_STOP: &str = "0.2 W Shift; 1 -; 3 end";
const AWKWARD: &str = "</text><script>&\"\\\u{1}";

fn marked(script: &str) -> OwnedTake {
    let mut take = OwnedTake::play(bundled(""), script);
    take.markers.push(Marker { time: 1.5, name: AWKWARD.to_owned() });
    take
}

/// Records ticks `first..` of a take, as the viewer would with a frame every seven ticks.
fn record_live(whole: &OwnedTake, first: usize, path: &Path) -> Recorder {
    let so_far = |ticks: usize| {
        let mut input = whole.input.clone();
        input.cut(ticks, whole.plan.rate());
        OwnedTake { markers: whole.markers.clone(), ..OwnedTake::new(whole.plan.clone(), input) }
    };
    let mut recorder = Recorder::start(so_far(first).take(), path).unwrap();
    for ticks in (first..whole.trace.len()).step_by(7) {
        recorder.append(so_far(ticks).take()).unwrap();
    }
    recorder
}

#[test]
fn a_range_keeps_its_ticks_in_csv_and_the_input_from_the_start_elsewhere() {
    let take = marked("0.2 W Shift; 1.5 -; 2.5 T; 3 end");
    let (whole, part) = (take.saved("csv", 0..180), take.saved("csv", 60..120));
    assert!(part.lines().skip(1).eq(whole.lines().skip(61).take(60)));
    assert_eq!(take.saved("keys", 60..120), format!("{}\n0.2 W Shift\n1.5 -\n2 end\n", super::SCRIPT_MARK));
    let recording = take.saved("fade", 60..120);
    assert!(
        recording.contains("\"from\":1.0") && recording.contains("W Shift") && !recording.contains("\"input\":\"T\"")
    );
}

#[test]
fn recording_as_it_goes_gives_what_saving_the_range_does() {
    let (take, folder) = (marked(RUN_STOP), tempfile::tempdir().unwrap());
    for format in Format::ALL {
        let path = folder.path().join("live").with_extension(format.extension());
        assert_eq!(record_live(&take, 30, &path).finish(take.take()).unwrap(), path);
        if format != Format::Recording {
            let whole = path.with_file_name("whole").with_extension(format.extension());
            save(take.take(), 30..180, &whole, false).unwrap();
            assert!(fs::read(&path).unwrap() == fs::read(whole).unwrap(), "{format:?}");
            continue;
        }
        let live = Recording::read(&path).unwrap();
        assert_eq!((live.range(), live.stored_ticks(), &live.warnings), (Some([0.5, 3.0]), 180, &Vec::new()));
        assert_eq!((&live.input, &live.markers), (&take.input, &take.markers));
        assert!(live.is_replayed_by(&take.plan).unwrap());
    }
}

#[test]
fn a_recorder_that_never_finishes_has_saved_nearly_all() {
    let (take, folder) = (marked(RUN_STOP), tempfile::tempdir().unwrap());
    let [csv, fade] = ["live.csv", "live.fade"].map(|name| folder.path().join(name));
    let _still_open = [record_live(&take, 0, &csv), record_live(&take, 0, &fade)];
    assert_eq!(fs::read_to_string(csv).unwrap(), take.saved("csv", 0..175));
    assert!(Recording::read(&fade).unwrap().stored_ticks() > 175 - 15);
}

#[test]
fn a_failed_start_leaves_the_old_file() {
    let (mut take, folder) = (marked(RUN_STOP), tempfile::tempdir().unwrap());
    for format in Format::ALL {
        let path = folder.path().join("absent/take").with_extension(format.extension());
        assert!(Recorder::start(take.take(), &path).unwrap_err().to_string().contains("no such file or folder"));
    }
    take.origin = Origin::Stored(take.trace.clone().into());
    for name in ["old.txt", "old.fade"] {
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        assert!(Recorder::start(take.take(), &path).is_err() && save(take.take(), 0..9, &path, false).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn an_empty_take_saves_in_every_format_that_can_be_empty() {
    let (take, folder) = (OwnedTake::new(bundled(""), Input::default()), tempfile::tempdir().unwrap());
    let refusal = save(take.take(), 0..10, &folder.path().join("take.glb"), false).unwrap_err();
    assert!(refusal.to_string().contains("one tick"), "{refusal}");
    for format in Format::ALL.into_iter().filter(|format| *format != Format::Glb) {
        let text = take.saved(format.extension(), 0..10);
        assert!(!text.is_empty() && !text.contains("NaN"), "{format:?}");
    }
}

#[test]
fn chrome_events_carry_the_weights_states_nodes_and_moments() {
    let take = marked(RUN_STOP);
    let json: Value = serde_json::from_str(&take.saved("json", 0..180)).unwrap();
    let events = json["traceEvents"].as_array().unwrap();
    let on_track = |name: &str| -> Vec<&Value> {
        let track = &events.iter().find(|event| event["args"]["name"] == name).unwrap()["tid"];
        events.iter().filter(|event| event["tid"] == *track && event["ph"] != "M").collect()
    };
    let names = |track| on_track(track).iter().map(|event| event["name"].as_str().unwrap()).collect::<Vec<_>>();
    assert_eq!(names("State"), ["Idle", "Move", "Stop", "Idle"]);
    assert_eq!((names("Port 0"), names("Port 1")), (vec!["Idle", "RunStop"], vec!["Move", "Idle"]));
    assert_eq!(names("Markers"), [AWKWARD]);
    assert_eq!(names("Events").len(), take.trace.events.len());
    let moving = on_track("State")[1];
    assert_eq!((moving["ts"].as_u64(), moving["dur"].as_u64()), (Some(200_000), Some(800_000)));
    for tick in 0..180 {
        let is_due = |event: &&Value| event["ts"].as_f64().unwrap() <= take.trace.time(tick) * 1e6 + 1.0;
        let held = events.iter().filter(|event| event["name"] == "port 1 weight").rfind(is_due).unwrap();
        assert!((held["args"]["value"].as_f64().unwrap() - take.trace.frame(tick).base().slot(1).weight).abs() < 1e-6);
    }
}

#[test]
fn the_plots_name_what_they_show_and_users_text_stays_text() {
    let svg = marked(RUN_STOP).saved("svg", 0..180);
    for text in ["Shift", "Stop", "RunStop", "stop threshold 0.4", "ground speed", "1.5 s"] {
        assert!(svg.contains(&format!(">{text}</text>")), "{text}");
    }
    assert!(svg.contains(">&lt;/text&gt;&lt;script&gt;&amp;\"\\\u{fffd}</text>"));
}

#[test]
fn an_hours_plots_keep_a_spike_of_one_tick() {
    let svg = OwnedTake::play(bundled("fade.duration = 0"), "1801.005 T; 1801.02 -; 3600 end").saved("svg", 0..216_000);
    let curve = svg.lines().find(|line| line.starts_with("<polyline") && line.contains("#c96a00")).unwrap();
    let points = curve.rsplit('"').nth(1).unwrap().split(' ');
    let heights: Vec<f64> = points.map(|point| point.split_once(',').unwrap().1.parse().unwrap()).collect();
    assert_eq!(heights.iter().filter(|height| **height < heights[0] - 100.0).count(), 1);
    assert!(svg.contains(">T</text>"));
}

#[test]
fn an_hour_of_key_mashing_makes_a_small_picture() {
    let script: String =
        (0..18_000).map(|step| format!("{} {};", f64::from(step) / 5.0, ["W", "-", "T"][step as usize % 3])).collect();
    let take = OwnedTake::play(bundled(""), &script);
    let size = take.saved("svg", 0..take.trace.len()).len();
    assert!(size < 300_000, "{size}");
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_script_gives_the_same_run_up_to_any_tick(input in any_input(0.3), end in any::<prop::sample::Index>()) {
        let take = OwnedTake::new(bundled(""), input);
        let end = end.index(take.trace.len() + 1);
        let again = simulate(&take.plan, &Input::parse_script(&take.saved("keys", 0..end), &take.plan).unwrap());
        prop_assert!(again.rows().iter().eq(&take.trace.rows()[..end]));
    }
}
