use proptest::prelude::*;

use super::*;
use crate::analysis::Groups;
use crate::analysis::{Finding, Kind, analyse, jump_at};
use crate::origin::Origin;
use crate::session::Replay;
use crate::session::examples::EXAMPLES;
use crate::sim::simulate;
use crate::testing::{any_input, bundled, seeded};

fn worst_of(session: &Session, kind: Kind) -> Option<Finding> {
    session
        .take
        .replay
        .findings
        .groups
        .worst_first()
        .into_iter()
        .map(|group| group.worst())
        .find(|one| one.kind == kind)
        .cloned()
}

#[test]
fn an_edit_replays_the_take_keeps_the_playhead_and_pins_how_it_was() {
    let mut session = fresh();
    session.hold(Keys::T, 1.0);
    session.seek(6.0 * TICK);
    session.edit(&set("fade.duration", 0.5));
    assert_eq!(session.tick(), 6);
    assert!((session.row().current_weight - 0.2).abs() < 1e-9);
    assert!((session.baseline.as_ref().unwrap().trace.row(6).current_weight - 0.4).abs() < 1e-9);
}

#[test]
fn a_drag_is_one_step_of_undo_and_redo_makes_it_again() {
    let mut session = fresh();
    let duration = |session: &Session| session.plan().settings().fade.duration;
    [0.3, 0.4, 0.5].into_iter().for_each(|value| session.edit(&set("fade.duration", value)));
    session.history.end_gesture();
    session.edit(&set("fade.duration", 0.6));
    let steps = [Session::undo, Session::undo, Session::undo, Session::redo, Session::redo].map(|step| {
        step(&mut session);
        duration(&session)
    });
    assert_eq!(steps, [0.5, 0.25, 0.25, 0.5, 0.6]);
}

#[test]
fn a_bad_edit_is_an_error_and_changes_nothing() {
    let mut session = fresh();
    session.edit(&set("roles.walk", "Wlak"));
    assert!(session.said(Level::Error, "Walk"));
    assert!(session.history.next_undo().is_none() && !session.take.has_unsaved_settings());
}

#[test]
fn taking_over_and_a_new_take_can_be_undone() {
    let mut session = fresh();
    session.run_and_stop();
    session.add_marker();
    let whole = session.trace().rows();
    session.seek(1.0);
    session.take_over();
    session.hold(Keys::D, 0.5);
    assert_eq!((session.trace().len(), session.row().keys, session.take.markers.len()), (91, Keys::D, 0));
    assert_eq!(session.trace().rows()[..61], whole[..61]);
    session.new_take();
    assert_eq!(session.trace().len(), 1);
    session.undo();
    session.undo();
    assert_eq!((session.trace().rows(), session.take.markers.len()), (whole, 1));
}

#[test]
fn findings_made_in_blocks_while_driving_are_those_of_the_whole_take() {
    let mut session = fresh();
    for _ in 0..6 {
        session.hold(Keys::T, 0.1);
        session.hold(Keys::NONE, 0.4);
        session.run_and_stop();
    }
    session.pause();
    for duration in [0.25, 0.4] {
        session.edit(&set("fade.duration", duration));
        session.settle();
        let whole = analyse(&Origin::simulated(session.plan()), session.trace(), 0..session.trace().len()).findings;
        assert!(whole.iter().any(|finding| finding.kind == Kind::Pop));

        let values = |groups: &Groups| -> Vec<(usize, Vec<f64>)> {
            groups
                .worst_first()
                .iter()
                .map(|group| (group.count, group.findings.iter().map(|one| one.value).collect()))
                .collect()
        };
        assert_eq!(values(&session.take.replay.findings.groups), values(&whole.iter().collect()));
    }
}

#[test]
fn each_example_shows_its_finding_and_the_cure_helps() {
    for example in &EXAMPLES {
        let mut session = fresh();
        session.open_example(example);
        session.settle();
        let worst = worst_of(&session, example.kind);
        let worst = worst.unwrap_or_else(|| panic!("nothing found in: {}", example.title));
        let original = session.plan().setup.text();
        session.try_cure(&worst);
        session.settle();
        let after = session.trial.as_ref().unwrap().size_after(&session.take.replay).unwrap_or(0.0);
        assert!(after <= worst.value / 2.0, "{}: {} to {after}", example.title, worst.value);
        session.back_to_baseline();
        assert_eq!(session.plan().setup.text(), original);
    }
}

#[test]
fn a_tried_cure_is_judged_by_the_poses_that_come_out() {
    let mut session = fresh();
    session.open_example(&EXAMPLES[0]);
    session.settle();
    let pop = worst_of(&session, Kind::Pop).unwrap();
    let seen = |replay: &Replay| jump_at(replay.origin.character().unwrap(), &replay.trace, pop.tick);
    session.try_cure(&pop);
    session.settle();
    let (before, after) = (seen(session.baseline.as_ref().unwrap()), seen(&session.take.replay));
    assert!(before > pop.value / 2.0 && 0.0 < after && after < 0.1 * before, "{before}, {after}");
    assert_eq!(session.trial.as_ref().unwrap().size_after(&session.take.replay), Some(after));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn replaying_after_a_change_equals_a_fresh_run(input in any_input(0.5), duration in 0.0..1.0, rate in 10..200i64) {
        let mut session = fresh();
        session.load_case("test", input, &[], 0.0);
        session.edit(&set("fade.duration", duration));
        session.edit(&set("rate", rate));
        let plan = bundled(&format!("rate = {rate}\nfade.duration = {duration:?}"));
        prop_assert_eq!(session.trace().rows(), simulate(&plan, &session.take.input).rows());
    }
}

#[test]
fn a_cure_that_is_made_anyway_and_then_turned_off_is_one_step_of_undo() {
    let (mut session, mut game) = (fresh(), crate::testing::TestGame::walking(60.0));
    // The rate that keeps up with this root makes the steps frantic, so a milder one is taken.
    game.fade_to("Run", 0.2).haste = 3.4;
    session.replace_take("game", session.take.with(game.run(3.0).with_model("").origin, Default::default()));
    let rate = |session: &mut Session| {
        session.settle();
        session.origin().setup().unwrap().settings().clips.get("Run").and_then(|clip| clip.speed)
    };
    session.cure_all();
    assert!(rate(&mut session).is_some_and(|rate| (2.0..3.0).contains(&rate)));
    assert!(session.cured.as_ref().unwrap().refused_harm.is_some());
    session.cure_anyway();
    assert!(rate(&mut session).is_some_and(|rate| rate > 3.0) && session.cured.as_ref().unwrap().harm.is_some());
    session.choose_cure(0, false);
    assert!(rate(&mut session).is_none());
    session.undo();
    assert_eq!((session.origin().setup().unwrap().text().trim(), session.history.next_undo()), ("", Some("game")));
}

#[test]
fn a_slide_that_was_seen_at_a_glance_gets_its_rehearsed_cure() {
    let mut session = fresh();
    session.open_example(&crate::session::examples::EXAMPLES[1]);
    session.settle();
    let glanced = session.take.replay.findings.groups.worst_first()[0].worst().clone();
    let vetted = crate::analysis::vet(session.origin(), &session.take.input, glanced);
    assert!(vetted.cure.unwrap().label.contains("where its feet match"));
}

#[test]
fn cure_all_shows_the_moment_of_the_worst_fault() {
    let mut session = fresh();
    session.open_example(&crate::session::examples::EXAMPLES[0]);
    session.settle();
    let worst = session.take.replay.findings.groups.rows()[0].worst().tick;
    session.seek(0.0);
    session.cure_all();
    session.settle();
    assert!(worst > 0 && session.baseline.is_some());
    assert_eq!(session.tick(), worst);
}
