use std::sync::Arc;

use super::{Cell, FadeChoice, Outcome, Pair, Progress, Route, match_table_text, pairs, run};
use crate::analysis::explore;
use crate::controller::Curve;
use crate::machine::samples::ring;
use crate::plan::Plan;
use crate::sim::simulate;
use crate::testing::{bundled, play};

fn sweep_one(plan: &Arc<Plan>, from: &str, to: &str) -> Outcome {
    run(plan, &[Pair::named(plan, from, to).unwrap()], true, &Progress::default()).unwrap().remove(0)
}

#[test]
fn the_suggested_run_stop_slides_half_as_far_on_other_phases() {
    let plan = bundled("");
    let tuned = plan.edited(&sweep_one(&plan, "move", "run_stop").edits).unwrap();
    // Walking first puts the run's ticks at phases between those that the sweep can reach.
    let worst = |plan: &Arc<Plan>| {
        let cells = (0..126).map(|step| {
            let (shift, tick) = (0.3 + f64::from(step % 3) / 60.0, 150 + step / 3);
            let trace = play(plan, &format!("0 W; {shift} W Shift; {} -", f64::from(tick) / 60.0));
            Cell::measure(plan, &trace, 0, tick as usize)
        });
        Cell::worst(&cells.collect::<Vec<_>>())
    };
    let (before, after) = (worst(&plan), worst(&tuned));
    assert!(after.foot_slide <= before.foot_slide / 2.0 && after.pop == 0.0, "{before:?} became {after:?}");
    let stop = crate::player::Source::Clip(plan.roles.run_stop.unwrap());
    assert!((0.1..=0.3).contains(&tuned.timing(plan.move_source(), stop).fade.duration));
}

#[test]
fn a_case_replays_to_its_cell() {
    let plan = bundled("player.stop_interruptible = true");
    let mut all = pairs(&plan);
    all.extend([("Wave", "Run"), ("move", "Wave"), ("jump", "Walk")].map(|(a, b)| Pair::named(&plan, a, b).unwrap()));
    let progress = Progress::default();
    for outcome in run(&plan, &all, true, &progress).unwrap() {
        assert_eq!(outcome.grids.len(), 2, "{}", outcome.pair);
        for grid in &outcome.grids {
            let phase = grid.phases.len() / 2;
            let case = grid.case(&plan, 2, phase);
            let edited = plan.edited(&case.edits).unwrap();
            let trace = simulate(&edited, &case.input);
            let tick = trace.tick_at(case.switch_time);
            let switch = trace.transitions_in(tick..tick + 1).next().unwrap().switch;
            assert_eq!(
                (trace.legend.switch_name(&switch), switch.fade.duration),
                (grid.pair.to_string(), grid.durations[2])
            );
            assert!((trace.frame_before(tick).base().current().phase() - grid.phases[phase]).abs() < 0.03);
            assert_eq!(Cell::measure(&edited, &trace, 0, tick), grid.cells[2][phase]);
        }
    }
    assert_eq!(progress.fraction(), 1.0);
}

#[test]
fn a_machines_case_replays_to_its_cell_however_far_its_source_is() {
    let plan = bundled(&ring(12, 2));
    let far = [("S0_1", "S0_2"), ("S0_10", "S0_11"), ("S1_9", "S1_10")];
    for (layer, (from, to)) in [0, 0, 1].into_iter().zip(far) {
        for grid in sweep_one(&plan, from, to).grids {
            let case = grid.case(&plan, 1, 5);
            let edited = plan.edited(&case.edits).unwrap();
            let trace = simulate(&edited, &case.input);
            assert_eq!(Cell::measure(&edited, &trace, layer, trace.tick_at(case.switch_time)), grid.cells[1][5]);
            assert!(case.switch_time < 6.0 && grid.cells[1][5].jolt > 0.0, "{from}: {}", case.switch_time);
        }
    }
}

#[test]
fn a_fade_is_judged_on_the_take_that_its_edits_would_give() {
    let plan = bundled(&ring(12, 2));
    let explored = explore(&plan);
    for (from, to) in [("S0_1", "S0_2"), ("S1_9", "S1_10"), ("S0_1", "S0_4")] {
        let route = Route::new(&plan, explored.as_ref(), &Pair::named(&plan, from, to).unwrap()).unwrap();
        let choice = FadeChoice { duration: 0.15, matched: true, curve: Curve::Smoothstep };
        let input = route.surroundings.as_ref().unwrap();
        let tried = route.surroundings_under(&plan, choice.timing(&route)).unwrap().rows();
        assert!(tried == simulate(&plan.edited(&choice.edits(&route)).unwrap(), input).rows(), "{from}");
        assert!(tried != simulate(&plan, input).rows(), "{from}");
    }
}

#[test]
fn a_layer_that_leaves_the_legs_alone_is_not_blamed_for_a_slide() {
    let machine = "[states.Run]\nmotion = { forward = 9 }\n[layers.Top]\nmask = ['MASK']\n\
        [states.Idle]\nlayer = 'Top'\n[states.Wave]\nlayer = 'Top'\n[transitions.Idle.Wave]\nwhen = 'T'";
    let slide = |mask: &str| sweep_one(&bundled(&machine.replace("MASK", mask)), "Idle", "Wave").before.foot_slide;
    assert!(slide("chest") == 0.0 && slide("hips") > 0.1);
}

#[test]
fn the_suggestion_is_the_same_without_grids() {
    let plan = bundled(&ring(5, 1));
    let [with, without] = [true, false].map(|grids| {
        let outcomes = run(&plan, &pairs(&plan), grids, &Progress::default()).unwrap();
        Vec::from_iter(outcomes.into_iter().map(|outcome| outcome.summary))
    });
    assert!(with == without && with.iter().any(|summary| summary.starts_with("Use")), "{with:?}");
}

#[test]
fn hard_cuts_are_given_a_fade() {
    let outcome = sweep_one(&bundled("fade.duration = 0"), "idle", "walk");
    assert!(outcome.before.pop > 0.1 && outcome.after.pop == 0.0, "{}", outcome.summary);
}

#[test]
fn a_cancelled_sweep_gives_nothing() {
    let (plan, progress) = (bundled(""), Progress::default());
    progress.cancel();
    assert!(run(&plan, &pairs(&plan), true, &progress).is_none());
}

#[test]
fn a_transition_that_cannot_happen_has_no_grid() {
    assert!(sweep_one(&bundled(""), "move", "move").grids.is_empty());
}

#[test]
fn the_match_table_gives_the_start_that_the_player_uses() {
    let plan = bundled("transitions.move.run_stop.start = 'match'");
    let trace = play(&plan, "0 W Shift; 2 -");
    let row = (trace.frame_before(120).base().current().phase() * 64.0).round() as usize;
    let start = trace.transition_at(120).unwrap().switch.fade.start * plan.clip(plan.roles.run_stop.unwrap()).duration;
    let table = match_table_text(&plan, &pairs(&plan)[0]).unwrap();
    assert!(table.lines().nth(2 + row).unwrap().ends_with(&format!(", {start:.3}")), "{table}");
}

#[test]
fn a_clip_named_move_is_swept_apart_from_the_blend() {
    let plan = bundled("clips.Move.source = 'Wave'");
    let [clip, blend] = ["Move", "move"].map(|name| sweep_one(&plan, name, "idle"));
    assert_eq!([&clip, &blend].map(|outcome| outcome.pair.to_string()), ["Move (the clip) → Idle", "Move → Idle"]);
    assert_eq!(clip.grids[0].cells, sweep_one(&plan, "Wave", "idle").grids[0].cells);
    assert_ne!(clip.grids[0].cells, blend.grids[0].cells);
}
