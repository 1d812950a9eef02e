use std::path::Path;

use proptest::prelude::*;

use crate::analysis::{Kind, findings, tour};
use crate::formats::csv;
use crate::formats::table::{Table, parse_mix};
use crate::open::Sources;
use crate::origin::Origin;

use crate::sim::{Input, simulate};
use crate::testing::{any_input, any_setup, bundled, seeded};
use crate::trace::Trace;

fn written(trace: &Trace, first_tick: usize) -> String {
    let mut text = Vec::new();
    csv::write(trace, first_tick..trace.len(), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Each file is a name and its text.
fn opened(files: &[(&str, &str)], more: &[&Path]) -> (Origin, Trace) {
    let folder = tempfile::tempdir().unwrap();
    let write = |(name, text): &(&str, &str)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let files = files.iter().map(write).chain(more.iter().map(|path| path.to_path_buf())).collect();
    let origin = Sources { files, ..Sources::default() }.open(&|_| {}).unwrap().origin;
    let (trace, _) = origin.play(&Input::default());
    (origin, trace)
}

/// The first cell that differs by more than its last decimal.
fn first_difference(a: &str, b: &str) -> Option<String> {
    let is_near = |a: f64, b: f64| (a - b).abs() < 2.5e-6;
    let is_same = |a: &str, b: &str| {
        let weight_in =
            |cell: &str, clip: &str| parse_mix(cell).find(|(name, _)| *name == clip).map_or(0.0, |(_, weight)| weight);
        let has_the_mix = |a: &str, b: &str| parse_mix(a).all(|(clip, weight)| is_near(weight, weight_in(b, clip)));
        a == b
            || a.parse().ok().zip(b.parse().ok()).is_some_and(|(a, b)| is_near(a, b))
            || (a.contains('=') && has_the_mix(a, b) && has_the_mix(b, a))
    };
    let differs = |(a, b): &(&str, &str)| {
        a.split(',').count() != b.split(',').count() || a.split(',').zip(b.split(',')).any(|(a, b)| !is_same(a, b))
    };
    let row = a.lines().zip(b.lines()).find(differs).map(|(a, b)| format!("\n{a}\n{b}"));
    row.or((a.lines().count() != b.lines().count()).then(|| "the number of rows".to_owned()))
}

/// Each with its tick, its size in centimetres, and its transition or clip.
fn faults(origin: &Origin, trace: &Trace) -> Vec<(Kind, usize, f64, String)> {
    let faults = findings(origin, trace).into_iter().filter(|finding| finding.kind.is_fault());
    faults.map(|fault| (fault.kind, fault.tick, (100.0 * fault.value).round(), fault.subject)).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_trace_is_written_again_with_the_same_cells(setup in any_setup(), input in any_input(0.6), from in 0.0..0.7, whole: bool) {
        let trace = simulate(&bundled(&setup), &input);
        let first = written(&trace, if whole { 0 } else { (from * trace.len() as f64) as usize });
        let (origin, reopened) = opened(&[("take.csv", &first)], &[]);
        prop_assert_eq!(first_difference(&first, &written(&reopened, 0)), None);
        prop_assert_eq!((reopened.legend.layers[0].slots, origin.surprises()), (2, vec![]));
    }
}

#[test]
fn the_players_tour_opens_with_its_faults() {
    let setups = [
        "",
        "rate = 30",
        "fade.duration = 0",
        "fade.blend = 'inertial'",
        "fade.curve = 'smoothstep'\nfade.interrupt = 'freeze'",
        "fade.interrupt = 'extrapolate'\nfade.half_life = 0.3\ntransitions.move.run_stop.start = 'match'",
    ];
    for setup in setups {
        let plan = bundled(setup);
        let trace = simulate(&plan, &tour(&plan));
        let (origin, reopened) = opened(&[("take.csv", &written(&trace, 0))], &[]);
        assert_eq!(faults(&origin, &reopened), faults(&Origin::Simulated(plan), &trace), "{setup}");
    }
}

#[test]
fn a_machines_trace_keeps_its_ports_its_blends_and_its_cells() {
    for name in ["combo", "strafe", "two-stops"] {
        let setup = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("assets/machines/{name}.toml"));
        let (machine, _) = opened(&[], &[&setup]);
        let (trace, _) = machine.play(&tour(machine.plan().unwrap()));
        let first = written(&trace, 0);
        let (_, alone) = opened(&[("take.csv", &first)], &[]);
        assert_eq!(first_difference(&first, &written(&alone, 0)), None, "{name}");
        let (origin, reopened) = opened(&[("take.csv", &first)], &[&setup]);
        assert_eq!(first_difference(&first, &written(&reopened, 0)), None, "{name}");
        if trace.legend.layers.len() == 1 {
            assert_eq!(faults(&origin, &reopened), faults(&machine, &trace), "{name}");
        }
    }
}

#[test]
fn a_games_ports_are_shown_as_it_logged_them() {
    // This mixer keeps the new clip in port 0, and moves the old one to port 1.
    let row = |frame: usize| {
        let (time, since) = (frame as f64 / 50.0, (frame as f64 - 20.0) / 50.0);
        match since > 0.0 {
            true => format!(
                "{time},walk,{0},{since},Idle,{1},{time}\n",
                (5.0 * since).min(1.0),
                (1.0 - 5.0 * since).max(0.0)
            ),
            false => format!("{time},Idle,1,{time},,0,\n"),
        }
    };
    let log = "time,port0_node,port0_weight,port0_seconds,port1_node,port1_weight,port1_seconds\n".to_owned();
    let (_, trace) = opened(&[("game.csv", &(log + &(0..60).map(row).collect::<String>()))], &[]);
    let ports =
        |tick: usize| trace.frame(tick).base().slots().map(|slot| (slot.name(), slot.weight)).collect::<Vec<_>>();
    assert_eq!([25, 59].map(ports), [[("walk", 0.5), ("Idle", 0.5)], [("walk", 1.0), ("Idle", 0.0)]]);
    let fades: Vec<_> =
        trace.transitions_in(0..60).map(|fade| (fade.tick, fade.port, fade.switch.fade.duration)).collect();
    assert_eq!(fades, [(21, 0, 0.2)]);
}

#[test]
fn a_name_matches_in_any_letter_case_and_normalization() {
    let setup = "[clips.'Ärger laufen']\nsource = 'Walk'";
    for name in ["Ärger laufen", "ärger LAUFEN", "A\u{308}rger laufen", "ÄRGER_LAUFEN"] {
        let rows = |cells: fn(f64, &str) -> String| {
            (0..120).map(|frame| cells(f64::from(frame) / 60.0, name)).collect::<String>()
        };
        let by_port = "time,z,port0_node,port0_weight,port0_seconds\n".to_owned()
            + &rows(|time, name| format!("{time},{},{name},1,{time}\n", 2.0 * time));
        let by_column = format!("time,z,{name}_weight,{name}_time\n")
            + &rows(|time, _| format!("{time},{},1,{time}\n", 2.0 * time));
        for log in [by_port, by_column] {
            let (origin, trace) = opened(&[("game.csv", &log), ("setup.toml", setup)], &[]);
            assert!(faults(&origin, &trace).iter().any(|(kind, ..)| *kind == Kind::FootSlide), "{name}");
        }
    }
}

#[test]
fn a_clips_name_may_hold_the_marks_of_a_mix() {
    let mix: Vec<_> = parse_mix("Armature|Idle=0.250000|a=b=0.750000").collect();
    assert_eq!(mix, [("Armature|Idle", 0.25), ("a=b", 0.75)]);
    assert!(Table::parse("time,mix\n0,\n").is_ok() && parse_mix("").next().is_none());
}
