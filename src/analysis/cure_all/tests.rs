use std::sync::Arc;

use super::*;
use crate::analysis::{analyse, tour};
use crate::plan::Plan;
use crate::sim::simulate;
use crate::testing::{TestGame, bundled};

fn cure(plan: &Arc<Plan>, script: Option<&str>) -> Prescription {
    let input = script.map(|text| Input::parse_script(&text.replace(';', "\n"), plan).unwrap());
    run(&Origin::simulated(plan), input.as_ref(), false, &AtomicBool::new(false)).unwrap()
}

fn faults_on_the_tour(plan: &Arc<Plan>) -> usize {
    let trace = simulate(plan, &tour(plan));
    analyse(&Origin::simulated(plan), &trace, 0..trace.len()).findings.iter().filter(|one| one.kind.is_fault()).count()
}

#[test]
fn the_tour_is_cleared_and_needs_every_change() {
    let plan = bundled("");
    let cured = cure(&plan, None);
    assert!(cured.before.faults() > 0 && cured.left().is_empty());
    assert_eq!(faults_on_the_tour(&plan.edited(&cured.edits()).unwrap()), 0);
    for skipped in &cured.changes {
        let others = cured.changes.iter().filter(|change| change.label != skipped.label);
        let without = plan.edited(&others.flat_map(|change| change.edits.clone()).collect::<Vec<_>>()).unwrap();
        let first = Attempt::play(Origin::simulated(&plan), Vec::new(), None, &Default::default()).unwrap();
        assert!(
            Attempt::play(Origin::simulated(&without), Vec::new(), None, &Default::default()).unwrap().score(&first)
                > 0.0
        );
    }
}

#[test]
fn a_clean_run_gets_no_change() {
    assert!(cure(&bundled(""), Some("0.5 T; 2 -; 3 end")).changes.is_empty());
}

#[test]
fn a_number_is_preferred_to_code() {
    let cured = cure(&bundled("fade.duration = 0"), Some("0.5 T; 2 end"));
    assert_eq!(cured.changes.iter().map(Cost::of).collect::<Vec<_>>(), [Cost::Numbers]);
    assert!(cured.left().is_empty());
}

#[test]
fn what_nothing_cures_is_left_with_a_reason() {
    let cured = cure(&bundled(""), Some("0.5 play Run fade=0; 0.6 end"));
    assert!(matches!(&cured.left()[..], [(finding, why)] if finding.kind == Kind::Pop && !why.is_empty()));
}

#[test]
fn a_games_fault_that_its_remix_lacks_is_not_called_cured() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Run", 0.0).run(1.5).pose().glitch(100, 0.12);
    let cured = run(&game.with_model("").origin, None, false, &AtomicBool::new(false)).unwrap();
    assert_eq!(cured.before.tally(Kind::Pop).0, 2);
    let pops: Vec<_> = cured.left().into_iter().filter(|left| left.0.kind == Kind::Pop).collect();
    assert!(matches!(&pops[..], [(pop, why)] if pop.tick == 100 && why.contains("remix does not show it")), "{pops:?}");
}

#[test]
fn a_games_weights_are_left_with_what_to_do_about_them() {
    let mut game = TestGame::walking(60.0);
    game.lines[10..20].iter_mut().for_each(|line| line["layers"][0]["clips"][0]["weight"] = 0.7.into());
    let cured = run(&game.with_model("").origin, None, false, &AtomicBool::new(false)).unwrap();
    let left = cured.left();
    assert!(left.iter().any(|(one, why)| one.kind == Kind::Weights && why.contains("summing to 1")), "{left:?}");
}
