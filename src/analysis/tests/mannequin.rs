//! The bundled character: no false alarms, and what must hold for any input.

use proptest::prelude::*;

use super::{findings, of_kind, script};
use crate::analysis::{Cause, Kind, Report, SETTLE_SECONDS, analyse, jump_at, sweep, tour};
use crate::origin::Origin;
use crate::sim::simulate;
use crate::testing::{any_input, any_setup, bundled, play, seeded};

#[test]
fn ordinary_play_gives_no_fault() {
    for rate in [30, 60, 144] {
        let plan = bundled(&format!("rate = {rate}"));
        for step in 0..20 {
            let (start, later) = (0.2 * f64::from(step), 5.0 + 0.05 * f64::from(step));
            for text in [
                format!("{start} W; {later} W Shift; 8 W; 10 end"),
                format!("{start} S Shift; {later} A Shift; 7 yaw 170; 8 D; 10 end"),
                format!("{start} T; {later} -"),
                format!("{start} Space; {later} play Wave"),
            ] {
                let mut faults = findings(&plan, &script(&plan, &text));
                faults.retain(|finding| finding.kind.is_fault());
                assert!(faults.is_empty(), "{text} at {rate} Hz: {faults:#?}");
            }
        }
    }
}

#[test]
fn a_slide_has_the_same_size_and_cause_at_any_rate() {
    for (text, cause) in [
        ("0 W; 2.2 -; 3 end", Cause::Root),
        ("0 W Shift; 2.2 -; 4 end", Cause::Fade),
        ("0 W; 2 W Space; 4 end", Cause::Root),
    ] {
        let worst = [30, 60, 144].map(|rate| {
            let plan = bundled(&format!("rate = {rate}"));
            let slides = of_kind(&plan, &script(&plan, text), Kind::FootSlide).into_iter();
            slides.map(|slide| (slide.value, slide.cause)).max_by(|(a, _), (b, _)| a.total_cmp(b)).unwrap()
        });
        assert!(
            worst.iter().all(|slide| slide.1 == cause && (slide.0 / worst[1].0 - 1.0).abs() < 0.2),
            "{text}: {worst:?}"
        );
    }
}

#[test]
fn a_walk_leaves_a_footprint_at_each_step() {
    let plan = bundled("");
    let trace = play(&plan, "0 W; 6 end");
    let prints = analyse(&Origin::simulated(&plan), &trace, 60..300).footprints;
    assert_eq!(prints.len(), 8);
    for pair in prints.windows(2) {
        assert!(pair[0].foot != pair[1].foot && (pair[1].at.z - pair[0].at.z - 0.6).abs() < 0.02, "{pair:?}");
    }
}

#[test]
fn the_tour_plays_every_transition_and_interrupts_some() {
    for setup in ["", "player.stop_interruptible = true", "roles = { run_stop = '', jump = '' }", "fade.duration = 0.6"]
    {
        let plan = bundled(setup);
        let trace = simulate(&plan, &tour(&plan));
        let played: Vec<_> = trace.transitions_in(0..trace.len()).collect();
        for pair in sweep::pairs(&plan) {
            assert!(
                played.iter().any(|one| trace.legend.switch_name(&one.switch) == pair.to_string()),
                "{setup}: {pair}"
            );
        }
        assert!(played.iter().filter(|one| one.switch.interrupted_at.is_some()).count() >= 3);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn blocks_join_up_and_need_only_the_settling_time(input in any_input(0.8), setup in any_setup(), block in 20..200usize) {
        let plan = bundled(&format!("events.min_weight = 0.2\n{setup}"));
        let trace = simulate(&plan, &input);
        let mut joined = Report::default();
        for start in (0..trace.len()).step_by(block) {
            let mut so_far = input.clone();
            so_far.cut(trace.len().min(start + block + (SETTLE_SECONDS * plan.rate()) as usize), plan.rate());
            let report = analyse(&Origin::simulated(&plan), &simulate(&plan, &so_far), start..start + block);
            joined.findings.extend(report.findings);
            joined.footprints.extend(report.footprints);
        }
        prop_assert_eq!(format!("{joined:?}"), format!("{:?}", analyse(&Origin::simulated(&plan), &trace, 0..trace.len())));
        prop_assert!(joined.findings.iter().all(|one| one.value.is_finite() && one.ticks.contains(&one.tick)));
    }

    /// Measured from the poses of consecutive ticks. With so long a fade and so fine a tick, a real step is under 1 mm.
    #[test]
    fn key_mashing_gives_no_pop_under_either_cure(input in any_input(0.15)) {
        let jumps = |interrupt: &str| {
            let plan = bundled(&format!("rate = 1000\nfade = {{ interrupt = '{interrupt}', duration = 60 }}"));
            let trace = simulate(&plan, &input);
            let interruptions = trace.transitions_in(2..trace.len()).filter(|one| one.switch.interrupted_at.is_some());
            interruptions.map(|one| jump_at(&plan.character, &trace, one.tick)).collect::<Vec<_>>()
        };
        prop_assert!(["freeze", "extrapolate"].into_iter().flat_map(jumps).all(|jump| jump < 0.001));
        let uncured = jumps("restart");
        prop_assert!(uncured.len() < 5 || uncured.iter().any(|jump| *jump > 0.01), "the measure sees no pop at all");
    }
}
