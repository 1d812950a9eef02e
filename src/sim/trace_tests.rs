use glam::Affine3A;
use proptest::prelude::*;

use super::{Input, Simulation, simulate};
use crate::formats::csv;
use crate::formats::table::{Table, Values};
use crate::import::test_gltf::TestGltf;
use crate::open::Sources;
use crate::posing::Poser;
use crate::testing::{any_input, any_setup, built, bundled, conformance, play, seeded};
use crate::trace::{Series, Trace, Transition};

fn as_csv(trace: &Trace) -> String {
    let mut bytes = Vec::new();
    csv::write(trace, 0..trace.len(), &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn every_conformance_case_gives_its_expected_trace() {
    let files = std::fs::read_dir(conformance("")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "csv")).collect();
    assert_eq!(cases.len(), 15);
    for case in cases {
        let files = vec![case.with_extension("toml"), case.with_extension("keys")];
        let opened = Sources { files, ..Sources::default() }.open(&|_| {}).unwrap();
        let actual = as_csv(&simulate(opened.plan(), opened.input.as_ref().unwrap()));
        let expected = std::fs::read_to_string(&case).unwrap();
        assert_eq!(actual.lines().count(), expected.lines().count(), "{case:?}");
        for (actual, expected) in actual.lines().zip(expected.lines()) {
            // A CSV may gain columns after those that a case gives.
            assert!(actual.split(',').count() >= expected.split(',').count(), "{case:?}");
            let same =
                actual.split(',').zip(expected.split(',')).all(|(a, b)| match (a.parse::<f64>(), b.parse::<f64>()) {
                    (Ok(a), Ok(b)) => (a - b).abs() < 1e-4,
                    _ => a == b,
                });
            assert!(same, "{case:?}\n{actual}\n{expected}");
        }
    }
}

#[test]
fn users_text_stays_text_in_a_csv() {
    let plan =
        bundled("roles.idle = '=1,\"2'\nclips.'=1,\"2' = { source = 'Idle', events = [{ time = 0, name = '@x' }] }");
    let text = as_csv(&play(&plan, "0.01 end"));
    assert!(text.contains(",\"'=1,\"\"2\","), "{text}");
    let table = Table::parse(&text).unwrap();
    assert_eq!(table.column("events"), Some(&Values::Text(["@x@=1,\"2"][..].into())));
}

#[test]
fn an_hour_at_a_glance_still_shows_one_tick() {
    let trace = play(&bundled("fade.duration = 0"), "1801.005 T; 1801.02 -; 3600 end");
    let extremes = trace.extremes(Series::Weight { layer: 0, slot: 0 }, 0..trace.len(), 256);
    let spikes = (0..extremes.len()).filter(|&stretch| extremes[stretch] == [0.0, 1.0]).map(|stretch| stretch * 256);
    assert_eq!(spikes.collect::<Vec<_>>(), [108_032]);
}

#[test]
fn an_extrapolated_pose_moves_on_and_slows_by_its_half_life() {
    let mut gltf = TestGltf::new();
    let node = gltf.node("joint", None, [0.0; 3]);
    for (name, height) in [("Idle", 0.0), ("Walk", 1.0)] {
        let clip = gltf.clip(name);
        gltf.keys(clip, node, "translation", &[0.0], &[0.0, height, 0.0]);
    }
    for (interrupt, expected) in [("freeze", 0.5), ("extrapolate", 0.5 + 0.5 * 0.1 / std::f32::consts::LN_2)] {
        let plan = built(&gltf, &format!("fade = {{ duration = 1, interrupt = '{interrupt}' }}"));
        let trace = play(&plan, "0 T; 0.5 -; 1 end");
        let mut poser = Poser::new(&plan.character, &trace);
        let mut pose = poser.blank();
        // One half-life after an interruption at 0.5 m, rising by 1 m/s.
        assert!(poser.port(35, 1, &mut pose));
        assert!((pose.local(0).translation.y - expected).abs() < 1e-4, "{interrupt}: {:?}", pose.local(0));
    }
}

#[test]
fn a_long_chain_of_interruptions_gives_the_same_pose_from_a_checkpoint() {
    let plan = bundled("fade.interrupt = 'extrapolate'");
    let script: String =
        (0..3000).map(|step| format!("{} {};", f64::from(step) * 0.05, ["T", "-"][step as usize % 2])).collect();
    let trace = play(&plan, &script);
    let [cold, warm] = [(); 2].map(|()| {
        let mut poser = Poser::new(&plan.character, &trace);
        let mut pose = poser.blank();
        poser.output(8990, &mut pose);
        pose
    });
    assert_eq!(trace.frame(8990).base().outgoing().name(), "Extrapolated");
    assert_eq!(cold, warm);
    assert!(cold.local(1).translation.length() < 2.0);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_run_is_sound_and_repeats_byte_for_byte(setup in any_setup(), input in any_input(0.4)) {
        let trace = simulate(&bundled(&setup), &input);
        let mut fade = None;
        for (tick, frame) in trace.frames(0..trace.len()).enumerate() {
            // The weights are held against the fade that the last switch asked for.
            fade = trace.transitions_in(tick..tick + 1).next().or(fade);
            let expected = fade.filter(|fade| fade.switch.fade.duration > 0.0).map_or(1.0, |Transition { tick: start, switch, .. }| {
                switch.fade.curve.weight(trace.clock.between(start, tick + 1) / switch.fade.duration)
            });
            let (current, outgoing) = (frame.base().current(), frame.base().outgoing());
            prop_assert!((current.weight - expected).abs() < 1e-3 && (outgoing.weight - (1.0 - expected)).abs() < 1e-3);
            prop_assert!(current.node.is_some() && (outgoing.node.is_some() || current.weight == 1.0));
            prop_assert!(frame.pooled_nodes <= 3, "released nodes are reused");
            prop_assert!(trace.row(tick).numbers.iter().all(|value| value.is_finite()));
            prop_assert!(-180.0 < frame.heading && frame.heading <= 180.0);
        }
        let mut streamed = Vec::new();
        csv::stream(&bundled(&setup), &input, 0, &mut streamed).unwrap();
        prop_assert_eq!(String::from_utf8(streamed).unwrap(), as_csv(&trace));
    }

    #[test]
    fn seeking_gives_the_row_and_the_pose_that_playing_gave(setup in any_setup(), input in any_input(0.1), seeks in prop::collection::vec(0.0..1.0, 6)) {
        let plan = bundled(&setup);
        let whole = simulate(&plan, &input);
        let (mut live, mut simulation) = Simulation::replay(&plan, &Default::default());
        let mut played = Vec::new();
        for tick in 0..whole.len() {
            simulation.catch_up(&mut live, &Input { end: whole.time(tick + 1), ..input.clone() });
            let mut poser = Poser::new(&plan.character, &live);
            played.push(poser.blank());
            poser.output(tick, &mut played[tick]);
        }
        let mut poser = Poser::new(&plan.character, &whole);
        let (mut pose, mut matrices) = (poser.blank(), plan.character.body.matrices());
        for tick in seeks.into_iter().map(|seek: f64| (seek * whole.len() as f64) as usize) {
            poser.output(tick, &mut pose);
            prop_assert_eq!((whole.row(tick), &pose), (live.row(tick), &played[tick]));
            poser.place(&pose, Affine3A::IDENTITY, &mut matrices);
            prop_assert!(matrices.iter().all(|matrix| matrix.is_finite()));
        }
    }

    #[test]
    fn extremes_equal_a_plain_scan(input in any_input(0.4), from in 0..200usize, length in 1..300usize) {
        let trace = simulate(&bundled(""), &input);
        let fastest = trace.frames(from..from + length).map(|frame| frame.ground_speed).reduce(f32::max);
        prop_assert_eq!(trace.extremes(Series::GroundSpeed, from..from + length, length).first().map(|ends| ends[1]), fastest);
        for series in [Series::Weight { layer: 0, slot: 1 }, Series::Param(0), Series::State(0), Series::Keys] {
            let plain = trace.frames(from..trace.len()).map(|frame| [series.of(frame) as f32; 2]);
            prop_assert!(trace.extremes(series, from..trace.len(), 1).into_iter().eq(plain));
            let [fine, coarse] = [1, 32].map(|size| trace.extremes(series, from / 32 * 32..trace.len(), size));
            let joined = fine.chunks(32).map(|run| run.iter().fold(run[0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]));
            prop_assert!(joined.eq(coarse));
        }
    }
}
