//! Findings in a game's own run, with its model and without.

use serde_json::json;

use crate::analysis::{Cause, Finding, Kind, analyse};
use crate::testing::{Played, TestGame};

/// At each rate: with the model, alone, and rebuilt from the clips.
fn each_way(play: impl Fn(&mut TestGame) -> usize, check: impl Fn(&Played, usize)) {
    for rate in [30.0, 60.0, 144.0] {
        let mut game = TestGame::walking(rate);
        let tick = play(&mut game);
        game.run(0.5).pose();
        [game.with_model(""), game.alone(), game.without("pose").with_model("")]
            .iter()
            .for_each(|played| check(played, tick));
    }
}

fn pops_once(cause: Cause, play: impl Fn(&mut TestGame) -> usize) {
    each_way(play, |played, tick| assert_eq!(played.pops(), [(tick, cause)]));
}

#[test]
fn a_hard_cut() {
    pops_once(Cause::Cut, |game| game.fade_to("Run", 0.0).tick());
}

#[test]
fn an_interrupted_crossfade() {
    pops_once(Cause::Interrupt, |game| game.fade_to("Idle", 0.5).run(0.2).fade_to("Run", 0.4).tick());
}

#[test]
fn a_restart() {
    pops_once(Cause::Restart, |game| game.fade_to("Walk", 0.0).tick());
}

#[test]
fn a_root_that_jumps() {
    pops_once(Cause::Root, |game| {
        game.z += 0.3;
        game.tick()
    });
}

#[test]
fn a_frame_with_no_weight_is_one_pop_and_one_fault_of_the_weights() {
    let play = |game: &mut TestGame| {
        game.step(1.0 / game.rate)["layers"][0]["clips"][0]["weight"] = json!(0);
        game.tick() - 1
    };
    each_way(play, |played, tick| {
        assert_eq!(played.pops(), [(tick, Cause::Weights)]);
        let weights = played.findings(Kind::Weights);
        assert_eq!(weights.iter().map(|one| (one.tick, one.value)).collect::<Vec<_>>(), [(tick, 1.0)]);
        assert_eq!(played.trace.changes.len(), 0);
    });
}

#[test]
fn a_clip_that_loops_and_does_not_close() {
    let mut game = TestGame::walking(60.0);
    let played = game.fade_to("RunStop", 0.2).run(2.0).pose().with_model("");
    assert_eq!(played.findings(Kind::LoopSeam).iter().map(|seam| seam.cause).collect::<Vec<_>>(), [Cause::Seam]);
    assert!(played.findings(Kind::Pop).is_empty());
}

#[test]
fn weights_over_1_are_a_note_and_under_1_a_fault() {
    for (weight, kind) in [(0.7, Some(Kind::Weights)), (0.99, None), (1.5, Some(Kind::Overweight))] {
        let mut game = TestGame::walking(60.0);
        game.lines[10..20].iter_mut().for_each(|line| line["layers"][0]["clips"][0]["weight"] = json!(weight));
        let played = game.alone();
        let found = analyse(&played.origin, &played.trace, 0..30).findings;
        let expected = kind.map(|kind| (kind, 9..19, (weight - 1.0f64).abs()));
        assert_eq!(
            found.into_iter().map(|one| (one.kind, one.ticks, one.value)).collect::<Vec<_>>(),
            Vec::from_iter(expected)
        );
    }
}

#[test]
fn a_glitch_is_found_once_at_its_own_size() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Run", 0.2).run(1.0).pose().glitch(60, 0.12);
    for played in [game.with_model(""), game.alone(), game.without("layers").alone()] {
        assert_eq!(played.pops(), [(60, Cause::Unknown)]);
        assert!((played.findings(Kind::Pop)[0].value - 0.12).abs() < 0.02);
    }
}

#[test]
fn hitches_pauses_teleports_and_short_fades_are_no_pops() {
    let play = |game: &mut TestGame| {
        game.fade_to("Run", 0.15).run(0.6).step(0.23);
        game.run(0.4);
        (0..20).for_each(|_| _ = game.step(0.0));
        game.run(0.4).z -= 25.0;
        game.step(1.0 / game.rate)["teleport"] = json!(true);
        game.run(0.4).fade_to("Idle", 0.15).tick()
    };
    each_way(play, |played, _| {
        assert_eq!(played.pops(), []);
        let slides = played.findings(Kind::FootSlide);
        assert!(slides.iter().all(|slide| slide.cause == Cause::Fade), "{slides:#?}");
    });
}

#[test]
fn a_fade_that_is_too_quick_for_its_poses_is_a_note() {
    let pops = |seconds: f64| {
        let mut game = TestGame::walking(60.0);
        game.fade_to("Run", 0.3).run(0.62).fade_to("Jump", seconds).run(0.5).pose();
        [game.with_model(""), game.alone()].map(|played| played.findings(Kind::Pop))
    };
    for found in pops(0.06) {
        let is_of_the_fade = |pop: &Finding| {
            !pop.is_fault() && pop.cause == Cause::Fade && pop.message.contains("Run → Jump is too quick")
        };
        assert!(!found.is_empty() && found.iter().all(is_of_the_fade), "{found:#?}");
    }
    assert!(pops(0.3).iter().all(Vec::is_empty));
}

#[test]
fn a_root_faster_than_its_feet_slides_them() {
    let mut game = TestGame::walking(60.0);
    game.run(1.5).haste = 1.4;
    let tick = game.tick();
    game.run(2.0).pose();
    for played in [game.with_model(""), game.alone(), game.without("layers").with_model("")] {
        let slides = played.findings(Kind::FootSlide);
        assert!(
            slides.len() >= 3 && slides.iter().all(|slide| slide.tick >= tick && slide.cause == Cause::Root),
            "{slides:#?}"
        );
        let worst = slides.iter().max_by(|a, b| a.value.total_cmp(&b.value)).unwrap();
        assert!(
            (0.18..0.36).contains(&worst.value) && worst.message.contains("root moves at 1.68 m/s"),
            "{}",
            worst.message
        );
    }
    assert!(game.without("root").with_model("").findings(Kind::FootSlide).is_empty());
}

#[test]
fn the_reports_of_adjacent_ranges_are_the_report_of_the_whole() {
    let mut game = TestGame::walking(60.0);
    game.haste = 1.5;
    game.fade_to("Run", 0.0).run(0.4).fade_to("Idle", 0.4).run(0.15).fade_to("Walk", 0.3).run(1.0).pose();
    for played in [game.with_model(""), game.alone()] {
        let report = |size: usize| {
            let parts = (0..played.trace.len())
                .step_by(size)
                .map(|start| analyse(&played.origin, &played.trace, start..start + size));
            parts.flat_map(|part| part.findings).map(|one| one.message).collect::<Vec<_>>()
        };
        assert!(report(1000).len() > 3);
        assert_eq!(report(7), report(1000));
    }
}
