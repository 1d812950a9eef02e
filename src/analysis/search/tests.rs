use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use proptest::prelude::*;

use super::strain::Strain;
use super::*;
use crate::analysis::{Groups, Kind, analyse, tour};
use crate::character::Character;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::sim::Input;
use crate::sim::simulate;
use crate::testing::{TestGame, any_input, bundled, play, seeded};

fn cure(plan: &Arc<Plan>, script: Option<&str>) -> Prescription {
    cure_as(plan, script, &Wishes::default())
}

fn cure_as(plan: &Arc<Plan>, script: Option<&str>, wishes: &Wishes) -> Prescription {
    let input = script.map(|text| Input::parse_script(&text.replace(';', "\n"), plan).unwrap());
    run(&Origin::simulated(plan), input.as_ref(), false, wishes, &AtomicBool::new(false)).unwrap()
}

fn faults_on_the_tour(plan: &Arc<Plan>) -> usize {
    let trace = simulate(plan, &tour(plan));
    analyse(&Origin::simulated(plan), &trace, 0..trace.len()).findings.iter().filter(|one| one.is_fault()).count()
}

#[test]
fn the_tour_is_cleared_and_needs_every_change() {
    let plan = bundled("");
    let cured = cure(&plan, None);
    assert!(cured.before.faults() > 0 && cured.left().is_empty());
    assert_eq!(faults_on_the_tour(&plan.edited(&cured.edits()).unwrap()), 0);
    for skipped in cured.changes.iter().filter(|change| !candidates::mends_a_cause(&change.cure)) {
        let others = cured.changes.iter().filter(|change| change.cure.label != skipped.cure.label);
        let without = plan.edited(&others.flat_map(|change| change.cure.edits.clone()).collect::<Vec<_>>()).unwrap();
        assert!(faults_on_the_tour(&without) > 0, "{}", skipped.cure.label);
    }
}

#[test]
fn a_clean_run_gets_no_change() {
    assert!(cure(&bundled(""), Some("0.5 T; 2 -; 3 end")).changes.is_empty());
}

#[test]
fn a_number_is_preferred_to_code() {
    let cured = cure(&bundled("fade.duration = 0"), Some("0.5 T; 2 end"));
    assert_eq!(cured.changes.iter().map(|change| Cost::of(&change.cure)).collect::<Vec<_>>(), [Cost::Numbers]);
    assert!(cured.left().is_empty());
}

#[test]
fn what_nothing_cures_is_left_with_a_reason() {
    let values_only = Wishes { values_only: true, ..Wishes::default() };
    let cured = cure_as(&bundled(""), Some("0.5 play Run fade=0; 0.6 end"), &values_only);
    assert!(matches!(&cured.left()[..], [(finding, why)] if finding.kind == Kind::Pop && !why.is_empty()));
}

#[test]
fn a_games_fault_that_its_remix_lacks_is_not_called_cured() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Run", 0.0).run(1.5).pose().glitch(100, 0.12);
    let cured = run(&game.with_model("").origin, None, false, &Wishes::default(), &AtomicBool::new(false)).unwrap();
    assert_eq!(cured.before.tally(Kind::Pop).0, 2);
    let pops: Vec<_> = cured.left().into_iter().filter(|left| left.0.kind == Kind::Pop).collect();
    assert!(matches!(&pops[..], [(pop, why)] if pop.tick == 100 && why.contains("remix does not show it")), "{pops:?}");
}

#[test]
fn a_scripts_pop_stays_where_a_cut_in_the_same_transition_is_cured() {
    let mut game = TestGame::walking(60.0);
    let cut = game.fade_to("Run", 0.0).tick();
    game.run(0.5).fade_to("Walk", 0.3).run(1.0);
    let glitch = game.fade_to("Run", 0.3).tick() + 8;
    game.run(1.0).pose().glitch(glitch, 0.08);
    let cured = run(&game.with_model("").origin, None, false, &Wishes::default(), &AtomicBool::new(false)).unwrap();
    let pops = |groups: &Groups| {
        let worsts = groups.worst_first().into_iter().map(|group| group.worst()).filter(|one| one.kind == Kind::Pop);
        worsts.map(|pop| (pop.tick, pop.subject.clone())).collect::<Vec<_>>()
    };
    let both = [cut, glitch].map(|tick| (tick, "Walk → Run".to_owned()));
    assert_eq!([pops(&cured.before), pops(&cured.after)], [&both[..], &both[1..]]);
}

#[test]
fn a_games_weights_are_left_with_what_to_do_about_them() {
    let mut game = TestGame::walking(60.0);
    game.lines[10..20].iter_mut().for_each(|line| line["layers"][0]["clips"][0]["weight"] = 0.7.into());
    let cured = run(&game.with_model("").origin, None, false, &Wishes::default(), &AtomicBool::new(false)).unwrap();
    let left = cured.left();
    assert!(left.iter().any(|(one, why)| one.kind == Kind::Weights && why.contains("summing to 1")), "{left:?}");
}

#[test]
fn a_change_that_is_turned_off_takes_its_gain_with_it() {
    let (plan, script) = (bundled(""), Some("0.5 T; 0.6 -; 1.5 end"));
    let mut changes = cure(&plan, script).changes;
    assert!(changes[0].gain.starts_with("pop in Walk → Idle") && changes[0].gain.contains("→ none"), "{changes:?}");
    changes[0].is_on = false;
    let chosen = cure_as(&plan, script, &Wishes { chosen: Some(changes), ..Wishes::default() });
    assert_eq!(chosen.after.tally(Kind::Pop), chosen.before.tally(Kind::Pop));
    assert!(chosen.left()[0].1.contains("turned off"));
}

#[test]
fn frantic_steps_a_lunge_legs_in_the_floor_and_hovering_are_harm() {
    let plan = bundled("");
    let strain = |script: &str, floor: f32| {
        let mut character = Character::clone(&plan.character);
        character.placement.floor = floor;
        let trace = play(&plan, &format!("0 play {script}; 3 end"));
        Strain::of(&character, &trace, 0..trace.len())
    };
    let harms = |script: &str, floor: f32| Vec::from_iter(strain(script, floor).harms(&strain("Walk", 0.0))).join("; ");
    assert_eq!(harms("Walk speed=1.3", 0.0), "");
    assert!(harms("Run speed=3.5", 0.0).contains("frantic steps"));
    assert!(harms("Walk", 0.06).contains("under the floor"));
    assert!(harms("Walk", -0.06).contains("time on its feet"));
    assert!(harms("Run speed=0.05", 0.6).contains("lunge"));
}

fn settings_for(game: &TestGame) -> Vec<String> {
    let cured = run(&game.with_model("").origin, None, false, &Wishes::default(), &AtomicBool::new(false)).unwrap();
    cured.changes.iter().map(|change| change.cure.settings()).collect()
}

#[test]
fn a_model_that_faces_off_its_path_is_turned_and_one_that_also_strafes_is_not() {
    let turned = |degrees: f64, from: usize| {
        let mut game = TestGame::walking(60.0);
        let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
        for line in game.run(10.0).lines.iter_mut().skip(from) {
            (line["root"][4], line["root"][6]) = (sine.into(), cosine.into());
        }
        game
    };
    assert_eq!(settings_for(&turned(20.0, 1)), ["character.turn = -20.0"]);
    assert_eq!(settings_for(&turned(-90.0, 1)), ["character.turn = 90.0"]);
    assert!(!settings_for(&turned(90.0, 400)).concat().contains("turn"));
}

#[test]
fn a_facing_that_a_wrong_rate_hides_is_mended_before_the_lock_hides_it() {
    let mut game = TestGame::walking(60.0);
    let (sine, cosine) = 7f64.to_radians().sin_cos();
    game.haste = 1.7;
    for line in &mut game.run(10.0).lines[1..] {
        (line["root"][4], line["root"][6]) = (sine.into(), cosine.into());
    }
    let settings = settings_for(&game).join("; ");
    assert!(settings.contains("clips.Walk.speed") && settings.contains("character.turn = -14"), "{settings}");
}

#[test]
fn a_rate_is_offered_unless_the_clips_move_the_root() {
    let mut game = TestGame::walking(60.0);
    game.haste = 1.4;
    let settings = settings_for(game.run(6.0));
    let rate: Option<f64> = settings[0].strip_prefix("clips.Walk.speed = ").and_then(|rate| rate.parse().ok());
    assert!(rate.is_some_and(|rate| (rate - 1.4).abs() < 0.03), "{settings:?}");
    (game.lines[0]["version"], game.lines[0]["root_motion"]) = (2.into(), true.into());
    assert!(!settings_for(&game).concat().contains("speed"));
}

#[test]
fn a_long_run_is_searched_around_its_faults_and_reported_whole() {
    let (plan, script) = (bundled(""), "100 T; 100.1 -; 200 W Shift; 204 -; 290 T; 290.1 -; 300 end");
    let cured = cure(&plan, Some(script));
    assert_eq!((cured.before.tally(Kind::Pop).0, cured.after.faults()), (2, 0));
    let plan = plan.edited(&cured.edits()).unwrap();
    let trace = play(&plan, script);
    assert!(analyse(&Origin::simulated(&plan), &trace, 0..trace.len()).findings.iter().all(|one| !one.is_fault()));
}

#[test]
fn values_only_never_tunes_the_lock() {
    let plan = bundled("foot_lock.enabled = true\nfoot_lock.release = 2");
    let cured = cure_as(&plan, None, &Wishes { values_only: true, ..Wishes::default() });
    assert!(!cured.changes.is_empty() && cured.changes.iter().all(|change| Cost::of(&change.cure) != Cost::Code));
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_smoother_that_ships_always_hides_pops(input in any_input(0.3)) {
        let (origin, wishes) = (Origin::simulated(&bundled("fade.duration = 0.08")), Wishes { ships_the_smoother: true, ..Wishes::default() });
        let cured = run(&origin, Some(&input), false, &wishes, &AtomicBool::new(false)).unwrap();
        prop_assert!(cured.origin.setup().unwrap().settings().smoother.enabled);
    }
}
