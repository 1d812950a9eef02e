use glam::{Affine3A, DQuat, Vec3};
use serde_json::json;

use super::{About, Builder, Feed, Follower, Game};
use crate::analysis::{Cause, Kind};
use crate::formats::capture::{Entry, Header};
use crate::posing::Poser;
use crate::setup::Setup;
use crate::testing::{Played, TestGame, bundled};
use crate::trace::{Curve, Interrupt};

fn tour() -> TestGame {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Run", 0.3).run(0.8).fade_to("Idle", 0.4).run(0.2).fade_to("Walk", 0.25).run(0.6).pose();
    game
}

/// The furthest apart that two runs put a node, or a point 10 cm along one of its axes. In metres.
fn gap(a: &Played, b: &Played) -> f32 {
    let points = |played: &Played, tick: usize| {
        let character = played.origin.character().unwrap();
        let (mut poser, mut matrices) = (Poser::new(character, &played.trace), character.body.matrices());
        let mut pose = poser.blank();
        poser.output(tick, &mut pose);
        poser.place(&pose, played.trace.frame(tick).world_from_character(), &mut matrices);
        let corners = |node: Affine3A| [Vec3::ZERO, Vec3::X, Vec3::Z].map(|axis| node.transform_point3(axis * 0.1));
        matrices.into_iter().flat_map(corners).collect::<Vec<_>>()
    };
    assert_eq!(a.trace.len(), b.trace.len());
    let gaps = (0..a.trace.len()).step_by(3).flat_map(|tick| points(a, tick).into_iter().zip(points(b, tick)));
    gaps.map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
}

#[test]
fn switches_are_recovered_with_their_fades() {
    let played = tour().alone();
    let switches = played.trace.transitions_in(0..usize::MAX).map(|one| {
        (
            played.trace.legend.switch_name(&one.switch),
            one.tick,
            one.switch.fade.duration,
            one.switch.interrupted_at.is_some(),
        )
    });
    let expected = [("Walk → Run", 30, 0.3, false), ("Run → Idle", 78, 0.4, false), ("Idle → Walk", 90, 0.25, true)];
    assert_eq!(
        switches.collect::<Vec<_>>(),
        expected.map(|(name, tick, fade, cuts)| (name.to_owned(), tick, fade, cuts))
    );
    assert_eq!(played.trace.transition_at(90).unwrap().switch.fade.interrupt, Interrupt::Restart);
}

#[test]
fn each_named_curve_is_told_from_its_weights() {
    for (_, curve) in Curve::NAMED {
        let mut game = TestGame::walking(60.0);
        game.fade_to("Run", 0.4).run(0.6);
        for line in &mut game.lines[31..] {
            let clips = &mut line["layers"][0]["clips"];
            let weight = curve.weight(clips[1]["weight"].as_f64().unwrap());
            (clips[0]["weight"], clips[1]["weight"]) = (json!(1.0 - weight), json!(weight));
        }
        let fade = game.alone().trace.transition_at(40).unwrap().switch.fade;
        assert_eq!((fade.curve, fade.duration), (curve, 0.4));
    }
}

#[test]
fn a_clip_that_joins_a_blend_in_mid_stride_is_no_switch() {
    let mut game = TestGame::walking(60.0);
    for step in 1..30 {
        let layer = &mut game.step(0.02)["layers"][0];
        let (time, share) = (layer["clips"][0]["time"].clone(), f64::from(step) / 60.0);
        layer["clips"] = json!([{ "name": "Walk", "weight": 1.0 - share, "time": time }, { "name": "Run", "weight": share, "time": time }]);
    }
    assert_eq!(game.alone().trace.changes.len(), 0);
}

#[test]
fn a_model_fits_whatever_axes_the_engine_gave_its_joints() {
    let plain = tour().with_model("");
    let turned = |turn_of: fn(usize) -> DQuat| {
        let mut game = tour();
        game.transform(&["pose", "rest"], |joint, mut own| {
            (DQuat::from_slice(&own[3..]) * turn_of(joint)).write_to_slice(&mut own[3..]);
            own
        });
        game
    };
    let each_its_own = |joint: usize| DQuat::from_euler(glam::EulerRot::XYZ, joint as f64, 2.0, 0.3 * joint as f64);
    assert!(gap(&plain, &turned(each_its_own).with_model("")) < 1e-3, "by the bind pose");
    assert!(gap(&plain, &turned(each_its_own).without("rest").with_model("")) < 1e-3, "by the clips");
    let all_alike = |_| DQuat::from_rotation_z(1.5) * DQuat::from_rotation_x(3.0);
    assert!(gap(&plain, &turned(all_alike).without("rest").without("layers").with_model("")) < 1e-2, "by the bones");
    let lost = turned(each_its_own).without("rest").without("layers").with_model("");
    assert!(lost.game().plan.is_none() && lost.game().warnings()[0].contains("send `rest`"));
}

#[test]
fn a_remix_stands_the_model_as_the_game_does() {
    let mut game = tour();
    // The root is in the middle of a capsule and faces backward, and the character is twice the size.
    game.transform(&["pose", "rest", "root"], |_, [x, y, z, a, b, c, d]| [2.0 * x, 2.0 * y, 2.0 * z, a, b, c, d]);
    game.transform(&["root"], |_, [x, _, z, ..]| [x, 1.8, z, 0.0, 1.0, 0.0, 0.0]);
    let own = game.with_model("");
    assert!((own.origin.character().unwrap().placement.floor + 1.8).abs() < 0.02);
    assert!(own.game().miss(&own.trace).unwrap().metres < 1e-3);
    assert!(gap(&own, &Played::new(own.game().remixed(true).unwrap())) < 1e-3);
}

#[test]
fn repaired_clips_are_no_part_of_what_an_unchanged_remix_misses() {
    let [own, repaired] =
        ["", "clips.Walk.ground_speed = 2\nclips.Walk.plant_feet = true"].map(|setup| tour().with_model(setup));
    assert!(repaired.game().is_remixed && gap(&own, &repaired) > 0.01);
    assert!(repaired.game().miss(&own.trace).unwrap().metres < 1e-3);
}

#[test]
fn joints_may_come_in_any_order_and_under_an_exporters_names() {
    let mut game = tour();
    let count = game.lines[0]["joints"].as_array().unwrap().len();
    for line in &mut game.lines {
        for field in ["rest", "pose"] {
            if let Some(numbers) = line[field].as_array() {
                line[field] = numbers.chunks(7).rev().flatten().cloned().collect();
            }
        }
    }
    let joints = game.lines[0]["joints"].as_array_mut().unwrap();
    joints.reverse();
    for joint in joints {
        joint["name"] = format!("rig:{}", joint["name"].as_str().unwrap().replace('.', "_")).into();
        joint["parent"] = joint["parent"].as_u64().map_or(-1, |parent| count as i64 - 1 - parent as i64).into();
    }
    assert!(gap(&tour().with_model(""), &game.with_model("")) < 1e-3);
    assert_eq!(game.alone().origin.character().unwrap().foot_names(), ["rig:foot_R", "rig:foot_L"]);
}

#[test]
fn a_key_replaces_only_its_own_part_of_what_was_recovered() {
    let fades = |setup: &str| {
        let trace = tour().with_model(setup).trace;
        trace
            .transitions_in(0..trace.len())
            .map(|one| (one.switch.fade.duration, one.switch.fade.curve))
            .collect::<Vec<_>>()
    };
    let (linear, eased) = (Curve::Linear, Curve::Smoothstep);
    assert_eq!(fades("fade.curve = 'smoothstep'"), [(0.3, eased), (0.4, eased), (0.25, eased)]);
    assert_eq!(fades("fade.duration = 0.1"), [(0.1, linear); 3]);
    assert_eq!(fades("transitions.walk.Run.duration = 0.5"), [(0.5, linear), (0.4, linear), (0.25, linear)]);
    let trace = tour().with_model("transitions.any.Run.start = 0.35").trace;
    assert!((trace.frame(30).base().current().time - 0.35 - trace.clock.step(30)).abs() < 1e-6);
    assert!(tour().with_model("transitions.any.Rnu.duration = 1").game().warnings()[0].contains("did you mean"));
}

#[test]
fn each_cure_removes_its_pop_and_leaves_the_others() {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Run", 0.0)
        .run(0.45)
        .fade_to("Run", 0.0)
        .run(0.5)
        .fade_to("Idle", 0.4)
        .run(0.2)
        .fade_to("Walk", 0.3)
        .run(0.6);
    let own = game.pose().with_model("");
    let pops = own.findings(Kind::Pop);
    assert_eq!(pops.len(), 3);
    for pop in &pops {
        let cured = own.origin.with_setup(Setup::default().edited(&pop.cure.as_ref().unwrap().edits).unwrap()).unwrap();
        // No engine can extrapolate, so an interruption gets the smoother, which hides every pop.
        let is_left = |(tick, _): &(usize, Cause)| *tick != pop.tick && pop.cause != Cause::Interrupt;
        let others: Vec<_> = own.pops().into_iter().filter(is_left).collect();
        assert_eq!(Played::new(cured.game().unwrap().clone()).pops(), others, "{}", pop.message);
    }
}

/// Sends a game's frames one by one, and shows the follower to `look` after each.
fn play_live(game: &TestGame, setup: &str, mut look: impl FnMut(&Game, &Follower)) -> Played {
    let header = Header::parse(game.lines[0].to_string().as_bytes()).unwrap();
    let (mut builder, trace) = Builder::new(&header.about);
    let feed = Feed::open(About::clone(&header.about), "live", trace);
    let mut reports = game.lines[1..].iter().map(|line| match header.entry(line.to_string().as_bytes()).unwrap() {
        Entry::Frame(report) => *report,
        Entry::Asset(_) => panic!("{line} is no frame"),
    });
    builder.push(&mut feed.trace(), &reports.next().unwrap()).unwrap();
    let models = Some(bundled("").character.models.clone());
    let live = Game::new(feed.clone(), models, Setup::parse(setup, None).unwrap()).unwrap().remixed(true).unwrap();
    let (mut trace, mut follower) = Follower::new(&live);
    for report in reports {
        builder.push(&mut feed.trace(), &report).unwrap();
        follower.catch_up(&mut trace);
        look(&live, &follower);
    }
    feed.close();
    follower.catch_up(&mut trace);
    Played { trace, ..Played::new(live) }
}

#[test]
fn a_remix_of_a_live_game_comes_out_as_that_of_its_file() {
    let (game, setup) = (tour(), "fade.curve = 'ease-out'\nfade.interrupt = 'freeze'");
    assert!(gap(&play_live(&game, setup, |_, _| {}), &game.with_model(setup)) < 1e-4);
}

#[test]
fn a_live_games_miss_grows_by_its_new_frames_alone_to_that_of_the_whole() {
    let mut game = tour();
    game.glitch(49, 0.3);
    let mut miss = super::gap::Miss::default();
    play_live(&game, "", |game, follower| {
        if follower.reported().len() % 17 == 0 {
            miss = game.miss_after(miss, follower.reported()).unwrap();
            assert_eq!(Some(miss), game.miss(follower.reported()));
        }
    });
    assert!(miss.tick == 49 && (miss.metres - 0.3).abs() < 0.01, "{miss:?}");
}
