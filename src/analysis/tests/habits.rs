//! What is wrong with a game beyond one pop or one slide: judder, stuck logic, strays and the causes of slides.

use glam::{DQuat, DVec3};
use serde_json::json;

use crate::analysis::{Cause, Checked, Finding, Groups, Judgement, Kind, findings};
use crate::testing::{Played, TestGame};

fn only(played: &Played, kind: Kind) -> Finding {
    let [found] = &played.findings(kind)[..] else { panic!("{:#?}", played.findings(kind)) };
    found.clone()
}

fn worst_slide(played: &Played) -> Option<Finding> {
    played.findings(Kind::FootSlide).into_iter().filter(Finding::is_fault).max_by(|a, b| a.value.total_cmp(&b.value))
}

/// Moves the root and the joints of each frame together.
fn carry(game: &mut TestGame, by: impl Fn(f64, DVec3) -> DVec3) {
    for line in &mut game.lines[1..] {
        let root = DVec3::from_array([0, 1, 2].map(|axis| line["root"][axis].as_f64().unwrap()));
        let shift = by(line["time"].as_f64().unwrap() - 100.0, root);
        for field in ["root", "pose"] {
            let numbers = line[field].as_array_mut().into_iter().flatten().enumerate();
            numbers
                .filter(|(at, _)| at % 7 < 3)
                .for_each(|(at, number)| *number = json!(number.as_f64().unwrap() + shift[at % 7]));
        }
    }
}

#[test]
fn a_slide_is_the_same_at_any_rate_on_a_slope_and_with_any_heading_of_the_root() {
    for (rate, slope, wobble) in
        [(60.0, 0.0, 0.0), (30.0, 0.0, 0.0), (144.0, 0.0, 0.0), (60.0, 0.3, 0.0), (60.0, 0.0, 0.3)]
    {
        for (haste, expected) in [(1.0, None), (1.3, Some(0.12..0.28))] {
            let mut game = TestGame::walking(rate);
            game.haste = haste;
            game.run(3.0).pose();
            game.transform(&["pose", "root"], |_, mut joint| {
                joint[1] += slope * joint[2];
                joint
            });
            for line in &mut game.lines[1..] {
                let turn = DQuat::from_rotation_y(wobble * (6.0 * line["time"].as_f64().unwrap()).sin());
                (line["root"][4], line["root"][6]) = (json!(turn.y), json!(turn.w));
            }
            let slide = worst_slide(&game.alone()).map(|slide| slide.value);
            let is_right = expected.map_or(slide.is_none(), |range| slide.is_some_and(|slide| range.contains(&slide)));
            assert!(is_right, "{slide:?} at {rate} Hz, slope {slope}, wobble {wobble} and haste {haste}");
        }
    }
}

#[test]
fn a_wrong_speed_gets_the_rate_that_mends_it() {
    let mut game = TestGame::walking(60.0);
    game.haste = 1.5;
    game.run(4.0).pose();
    let cure = worst_slide(&game.with_model("")).unwrap().cure.unwrap();
    let rate = cure.edits[0].value.as_ref().unwrap().as_float().unwrap();
    assert!((rate - 1.5).abs() < 0.05 && cure.settings().starts_with("clips.Walk.speed"), "{}", cure.settings());
    let left = game.with_model(&cure.settings()).findings(Kind::FootSlide);
    assert!(left.iter().all(|slide| slide.tick < 60), "{left:#?}");
}

#[test]
fn a_wrong_speed_is_named_from_the_first_step_after_a_start() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Idle", 0.0).run(1.0).haste = 1.5;
    let start = game.fade_to("Walk", 0.0).tick();
    let slides = game.run(2.0).pose().with_model("").findings(Kind::FootSlide);
    let early: Vec<_> = slides.iter().filter(|slide| (start + 10..start + 30).contains(&slide.tick)).collect();
    assert!(!early.is_empty() && early.iter().all(|slide| slide.message.contains("Walk steps at")), "{slides:#?}");
}

#[test]
fn a_start_that_ends_in_a_stop_is_no_wrong_speed() {
    for lead in [1.0, 1.2, 1.4] {
        let mut game = TestGame::walking(60.0);
        game.run(lead);
        for step in 0..36 {
            game.haste = 1.0 + 3.0 * (1.0 - (f64::from(step) / 18.0 - 1.0).abs());
            game.step(1.0 / 60.0);
        }
        game.haste = 1.0;
        let slides = game.run(1.0).pose().alone().findings(Kind::FootSlide);
        assert!(!slides.is_empty() && slides.iter().all(|slide| !slide.message.contains("steps at")), "{slides:#?}");
    }
}

#[test]
fn a_blend_that_is_out_of_step_is_blamed_where_its_clips_move_the_root() {
    let mut game = TestGame::walking(60.0);
    game.haste = (0.6 * 1.2 + 0.4 * 3.6) / 1.2;
    game.run(6.0).lines.drain(1..31);
    (game.lines[0]["version"], game.lines[0]["root_motion"]) = (2.into(), true.into());
    for line in &mut game.lines[1..] {
        let time = line["time"].as_f64().unwrap();
        let clips = [("Walk", 0.6, 1.0), ("Run", 0.4, 0.7)]
            .map(|(name, weight, lap)| json!({ "name": name, "weight": weight, "time": time % lap, "node": "Move" }));
        line["layers"] = json!([{ "clips": clips }]);
    }
    let slide = worst_slide(&game.with_model("")).unwrap();
    assert!(slide.message.contains("Walk and Run keep their own times"), "{}", slide.message);
}

#[test]
fn a_cut_is_found_in_the_midst_of_fast_motion() {
    let mut game = TestGame::walking(60.0);
    let cut = game.run(0.5).fade_to("Run", 0.0).tick();
    game.run(1.0).pose();
    // Every joint shakes in a circle ten times a second, and so changes its velocity by much on each frame.
    for (tick, line) in game.lines[1..].iter_mut().enumerate() {
        let (sine, cosine) = (tick as f64 * std::f64::consts::TAU / 6.0).sin_cos();
        for (at, number) in line["pose"].as_array_mut().unwrap().iter_mut().enumerate() {
            *number = json!(number.as_f64().unwrap() + [0.4 * sine, 0.4 * cosine, 0.0, 0.0, 0.0, 0.0, 0.0][at % 7]);
        }
    }
    assert_eq!(game.alone().pops(), [(cut, Cause::Cut)]);
}

#[test]
fn a_model_that_is_turned_off_its_path_is_told_by_how_much() {
    let mut game = TestGame::walking(60.0);
    game.run(3.0).pose();
    carry(&mut game, |_, root| DQuat::from_rotation_y(20f64.to_radians()) * root - root);
    let slide = worst_slide(&game.alone()).unwrap();
    assert!(slide.message.contains("faces 20° off its path"), "{}", slide.message);
}

#[test]
fn a_path_that_lags_behind_a_turn_is_not_blamed_on_the_facing() {
    let mut game = TestGame::walking(60.0);
    game.run(4.0).pose();
    let (mut last, mut place) = (DVec3::ZERO, DVec3::ZERO);
    for line in &mut game.lines[1..] {
        let root = DVec3::from_array([0, 1, 2].map(|axis| line["root"][axis].as_f64().unwrap()));
        let turn = DQuat::from_rotation_y(line["time"].as_f64().unwrap() - 100.0);
        place += turn * DQuat::from_rotation_y(-20f64.to_radians()) * (root - std::mem::replace(&mut last, root));
        for field in ["root", "pose"] {
            let numbers: Vec<f64> = serde_json::from_value(line[field].take()).unwrap();
            let moved = numbers.chunks(7).flat_map(|joint| {
                let (at, rotation) = (DVec3::from_slice(joint), DQuat::from_slice(&joint[3..]));
                (place + turn * (at - root)).to_array().into_iter().chain((turn * rotation).to_array())
            });
            line[field] = moved.collect();
        }
    }
    let slides = game.alone().findings(Kind::FootSlide);
    assert!(slides.len() > 3 && slides.iter().all(|slide| !slide.message.contains("faces")), "{slides:#?}");
}

#[test]
fn a_dip_through_the_floor_hides_no_step_after_it() {
    let mut game = TestGame::walking(60.0);
    game.haste = 1.5;
    game.run(3.0).pose();
    let slides =
        |game: &TestGame| game.alone().findings(Kind::FootSlide).iter().filter(|slide| slide.tick > 80).count();
    let level = slides(&game);
    for line in &mut game.lines[50..56] {
        let heights = line["pose"].as_array_mut().unwrap().iter_mut().skip(1).step_by(7);
        heights.for_each(|height| *height = json!(height.as_f64().unwrap() - 0.2));
    }
    assert!(level >= 3 && slides(&game) == level, "{level} and {}", slides(&game));
}

#[test]
fn a_rider_slides_unless_the_platforms_velocity_is_sent() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Idle", 0.0).run(3.0).lines.drain(1..31);
    game.pose();
    carry(&mut game, |time, _| DVec3::X * time);
    assert!(worst_slide(&game.alone()).unwrap().advice.unwrap().contains("platform"));
    (game.lines[0]["version"], game.lines[1]["ground"]) =
        (json!(2), json!({ "grounded": true, "velocity": [1, 0, 0] }));
    assert!(worst_slide(&game.alone()).is_none());
}

#[test]
fn a_take_off_is_no_pop_while_the_root_gains_speed() {
    let mut game = TestGame::walking(60.0);
    game.run(2.0).pose();
    carry(&mut game, |time, _| DVec3::new(8.0 * (time - 1.015).max(0.0), 9.0 * (time - 1.0).max(0.0), 0.0));
    assert_eq!(game.alone().pops(), []);
}

#[test]
fn a_root_that_is_stepped_or_corrected_judders_at_that_rate() {
    let stepped: fn(f64) -> f64 = |time| 1.2 * ((30.0 * time).floor() / 30.0 - time);
    let corrected: fn(f64) -> f64 = |time| 0.05 * (10.0 * time).fract();
    for (offset, cause, words) in
        [(stepped, Cause::Rate, "moves 30 times"), (corrected, Cause::Root, "corrected 10 times")]
    {
        let mut game = TestGame::walking(144.0);
        game.run(2.5).pose();
        carry(&mut game, |time, _| DVec3::Z * offset(time));
        let (played, judder) = (game.alone(), only(&game.alone(), Kind::Judder));
        assert!(judder.cause == cause && judder.message.contains(words), "{}", judder.message);
        assert_eq!(played.pops(), []);
    }
    assert!(TestGame::walking(144.0).run(2.0).pose().alone().findings(Kind::Judder).is_empty());
}

#[test]
fn a_clip_that_never_gets_going_is_stuck_and_a_layer_that_never_lets_go_too() {
    let mut game = TestGame::walking(60.0);
    game.run(3.0);
    for line in &mut game.lines[20..] {
        line["layers"][0]["clips"][0]["time"] = json!(0.016);
    }
    assert!(only(&game.with_model(""), Kind::Stuck).message.starts_with("Walk stands still at 0.02 s"));

    let mut game = TestGame::walking(60.0);
    for line in &mut game.run(4.0).lines[1..] {
        let time = (line["time"].as_f64().unwrap() - 100.0).min(2.0);
        let arms = json!({ "name": "Arms", "clips": [{ "name": "Wave", "weight": 1, "time": time }] });
        line["layers"].as_array_mut().unwrap().push(arms);
    }
    assert!(only(&game.with_model(""), Kind::Stuck).message.contains("Wave holds the layer Arms"));
}

#[test]
fn a_state_that_flaps_is_one_note() {
    let mut game = TestGame::walking(60.0);
    (0..6).for_each(|_| _ = game.fade_to("Run", 0.1).run(0.1).fade_to("Walk", 0.1).run(0.3));
    assert!(only(&game.alone(), Kind::Flicker).message.starts_with("Run flaps: it is entered 6 times"));
}

#[test]
fn a_heading_that_snaps_or_goes_the_long_way_is_noted_with_its_angle() {
    for (frames, degrees) in [(1.0, 120.0), (15.0, 340.0), (30.0, 120.0)] {
        let mut game = TestGame::walking(60.0);
        for (frame, line) in game.run(1.5).lines[1..].iter_mut().enumerate() {
            let turn =
                DQuat::from_rotation_y((degrees * ((frame as f64 - 40.0) / frames).clamp(0.0, 1.0)).to_radians());
            (line["root"][4], line["root"][6]) = (json!(turn.y), json!(turn.w));
        }
        let found: Vec<f64> = game.alone().findings(Kind::Heading).iter().map(|turn| turn.value.round()).collect();
        assert_eq!(found, Vec::from_iter((frames < 30.0).then_some(degrees)));
    }
}

#[test]
fn a_joint_that_stays_off_its_clips_is_named() {
    let mut game = TestGame::walking(60.0);
    game.run(2.0).pose();
    assert!(game.with_model("").findings(Kind::Stray).is_empty());
    (60..game.tick()).for_each(|tick| _ = game.glitch(tick, 0.5 * ((tick - 59) as f64 / 30.0).min(1.0)));
    let stray = only(&game.with_model(""), Kind::Stray);
    assert_eq!(
        (stray.joint.as_deref(), (100.0 * stray.value).round()),
        (game.lines[0]["joints"][8]["name"].as_str(), 50.0)
    );
}

#[test]
fn a_pop_that_repeats_is_found_each_time_and_is_one_row() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Run", 0.4).run(0.1);
    let ticks = ["Idle", "Run", "Walk", "Idle"].map(|clip| (game.tick(), game.fade_to(clip, 0.4).run(0.1)).0);
    let played = game.run(1.0).pose().with_model("");
    assert_eq!(played.pops(), ticks.map(|tick| (tick, Cause::Interrupt)));
    let groups: Groups = findings(&played.origin, &played.trace).iter().collect();
    let rows = groups.rows();
    let pops: Vec<_> = rows.iter().filter(|row| row.worst().kind == Kind::Pop).collect();
    assert_eq!(
        pops.iter().map(|row| (row.name(), row.count())).collect::<Vec<_>>(),
        [("interrupted fades".to_owned(), 4)]
    );
}

#[test]
fn a_twitch_is_a_note_unless_the_user_has_set_the_limit() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Idle", 0.0).run(2.0).pose().glitch(100, 0.021);
    let twitch = |setup: &str| game.with_model(setup).findings(Kind::Pop).pop().map(|pop| (pop.tick, pop.is_fault()));
    assert_eq!([twitch(""), twitch("checks.pop = 0.01")], [Some((100, false)), Some((100, true))]);
}

#[test]
fn a_wrong_speed_is_named_in_a_walk_that_is_too_short_for_a_stride() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Idle", 0.0).run(1.0).haste = 1.7;
    for _ in 0..3 {
        game.fade_to("Walk", 0.0).run(0.5).fade_to("Idle", 0.0).run(0.7);
    }
    let slides = game.pose().with_model("").findings(Kind::FootSlide);
    let worst = slides.iter().filter(|slide| slide.tick > 80).max_by(|a, b| a.value.total_cmp(&b.value)).unwrap();
    assert!(worst.message.contains("Walk steps at"), "{slides:#?}");
}

#[test]
fn a_fade_that_ran_in_lost_frames_is_no_cut() {
    let mut game = TestGame::walking(60.0);
    let start = game.run(1.0).fade_to("Run", 0.2).tick();
    game.run(1.5).pose().lines.drain(start + 1..start + 15);
    assert_eq!(game.alone().pops().len(), 1);
    (game.lines[0]["version"], game.lines[start + 1]["dropped"]) = (json!(2), json!(14));
    for played in [game.alone(), game.with_model("transitions.Walk.Run.duration = 0.15")] {
        assert_eq!(played.pops(), []);
    }
}

#[test]
fn a_take_off_at_a_switch_is_no_jolt_of_the_root() {
    let jolts_of_the_root = |way: DVec3| {
        let mut game = TestGame::walking(60.0);
        let start = game.run(1.0).lines.last().unwrap()["time"].as_f64().unwrap() - 100.0;
        game.fade_to("Idle", 0.5).run(1.0).pose();
        carry(&mut game, |time, _| 9.0 * way * (time - start).max(0.0));
        game.alone().findings(Kind::Jolt).iter().filter(|jolt| jolt.joint.is_none()).count()
    };
    assert_eq!([DVec3::X, DVec3::Y].map(jolts_of_the_root), [1, 0]);
}

#[test]
fn a_clip_that_needs_two_rates_is_told_to_follow_the_roots_speed() {
    let remedy = |diagonal: f64| {
        let mut game = TestGame::walking(60.0);
        game.haste = 1.3;
        game.run(4.0).haste *= diagonal;
        let Played { origin, trace } = game.run(4.0).pose().with_model("");
        let Judgement { groups, .. } = Judgement::with_cures(&Checked::whole(&origin, &trace), &Default::default());
        let row = groups.rows().into_iter().find(|row| row.worst().message.contains("Walk steps at")).unwrap();
        row.cure().and_then(|cure| cure.rate()).map(|(_, rate)| rate).ok_or_else(|| row.worst().advice.clone().unwrap())
    };
    assert!((remedy(1.0).unwrap() - 1.3).abs() < 0.05);
    assert!(remedy(1.42).unwrap_err().starts_with("Let the rate of Walk follow the root's speed"));
}
