//! The bundled character: no false alarms, and what must hold for any input.

use proptest::prelude::*;

use super::{findings, of_kind, script};
use crate::analysis::{Kind, Report, SETTLE_SECONDS, analyse, sweep, tour};
use crate::testing::{any_input, any_setup, bundled, play, seeded};
use crate::trace::Trace;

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
fn a_walk_leaves_a_footprint_at_each_step() {
    let plan = bundled("");
    let trace = play(&plan, "0 W; 6 end");
    let prints = analyse(&plan, &trace, 60..300).footprints;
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
        let trace = Trace::replay(&plan, &tour(&plan)).0;
        let played: Vec<_> = trace.transitions_in(0..trace.len()).collect();
        for pair in sweep::pairs(&plan) {
            assert!(played.iter().any(|one| trace.transition_name(&one.switch) == pair.to_string()), "{setup}: {pair}");
        }
        assert!(played.iter().filter(|one| one.switch.interrupted_at.is_some()).count() >= 3);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn blocks_join_up_and_need_only_the_settling_time(input in any_input(0.8), setup in any_setup(), block in 20..200usize) {
        let plan = bundled(&format!("events.min_weight = 0.2\n{setup}"));
        let trace = Trace::replay(&plan, &input).0;
        let mut joined = Report::default();
        for start in (0..trace.len()).step_by(block) {
            let mut so_far = input.clone();
            so_far.cut(trace.len().min(start + block + (SETTLE_SECONDS * plan.rate()) as usize), plan.rate());
            let report = analyse(&plan, &Trace::replay(&plan, &so_far).0, start..start + block);
            joined.findings.extend(report.findings);
            joined.footprints.extend(report.footprints);
        }
        prop_assert_eq!(format!("{joined:?}"), format!("{:?}", analyse(&plan, &trace, 0..trace.len())));
        prop_assert!(joined.findings.iter().all(|one| one.value.is_finite() && one.ticks.contains(&one.tick)));
    }

    #[test]
    fn key_mashing_gives_no_pop_under_either_cure(input in any_input(0.15), duration in 0.02..0.6) {
        for interrupt in ["freeze", "extrapolate"] {
            let plan = bundled(&format!("checks.pop = 0.001\nfade = {{ interrupt = '{interrupt}', duration = {duration} }}"));
            prop_assert!(of_kind(&plan, &input, Kind::Pop).is_empty());
        }
    }

    /// A pop is measured with no time passed. This holds the poses on either side of it to the same promise.
    #[test]
    fn a_held_pose_carries_on_from_the_last_output(input in any_input(0.15)) {
        for interrupt in ["freeze", "extrapolate"] {
            // So long a fade, so fine a tick, and a joint's real step stays below 1 mm.
            let plan = bundled(&format!("rate = 1000\nfade = {{ interrupt = '{interrupt}', duration = 60 }}"));
            let trace = Trace::replay(&plan, &input).0;
            let mut poser = crate::trace::Poser::new(&plan, &trace);
            let mut pose = poser.blank();
            for switch in trace.transitions_in(1..trace.len()).filter(|one| one.switch.interrupted_at.is_some()) {
                let [before, after] = [switch.tick - 1, switch.tick].map(|tick| {
                    poser.output(tick, &mut pose);
                    crate::analysis::skeleton::origins(&plan, &pose)
                });
                prop_assert!(before.iter().zip(&after).all(|(a, b)| a.distance(*b) < 0.001));
            }
        }
    }
}
