//! Inertial blends and the foot lock, judged by the joints that come out.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use proptest::prelude::*;

use super::Poser;
use crate::analysis::jump_at;
use crate::plan::Plan;
use crate::sim::simulate;
use crate::testing::{any_input, bundled, play, seeded};
use crate::trace::Trace;

const LOCKED: &str = "foot_lock.enabled = true\nfade.interrupt = 'extrapolate'";

/// Every node's place in the world, on each of some ticks.
fn places(plan: &Plan, trace: &Trace, ticks: impl Iterator<Item = usize>) -> Vec<Vec<Vec3>> {
    let mut poser = Poser::new(&plan.character, trace);
    let (mut pose, mut matrices) = (poser.blank(), plan.character.body.matrices());
    ticks
        .map(|tick| {
            poser.output(tick, &mut pose);
            poser.place(&pose, trace.frame(tick).world_from_character(), &mut matrices);
            matrices.iter().map(|matrix| matrix.translation.into()).collect()
        })
        .collect()
}

fn run(plan: &Arc<Plan>, script: &str) -> Vec<Vec<Vec3>> {
    let trace = play(plan, script);
    places(plan, &trace, 0..trace.len())
}

fn node(plan: &Plan, name: &str) -> usize {
    plan.character.body.rig.skeleton.nodes.iter().position(|node| node.name == name).unwrap()
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// The largest change of a node's step from one tick to the next.
fn sharpest(ticks: &[Vec<Vec3>]) -> f32 {
    let bends = ticks
        .windows(3)
        .flat_map(|three| (0..three[0].len()).map(|node| three[0][node] + three[2][node] - 2.0 * three[1][node]));
    bends.map(Vec3::length).fold(0.0, f32::max)
}

#[test]
fn an_inertial_blend_has_the_weights_of_a_cut_and_ends_on_its_poses() {
    let ([inertial, cut], script) = (["fade.blend = 'inertial'", "fade.duration = 0"].map(bundled), "0.5 T; 1.5 end");
    let weights = |plan| play(plan, script).rows().iter().map(|row| row.current_weight).collect::<Vec<_>>();
    assert_eq!(weights(&inertial), weights(&cut));
    let [inertial, cut] = [inertial, cut].map(|plan| run(&plan, script));
    assert!(furthest(&cut[29], &cut[30]) > 0.2 && furthest(&inertial[29], &inertial[30]) < 0.02);
    assert!((46..90).all(|tick| furthest(&inertial[tick], &cut[tick]) < 1e-5));
}

#[test]
fn an_inertial_blend_is_interrupted_on_any_tick_with_no_jerk_beyond_the_walks_own() {
    let [inertial, plain] = ["fade.blend = 'inertial'", ""].map(bundled);
    let heel_strike = sharpest(&run(&plain, "0 T; 3 end")[60..]);
    assert!(heel_strike < 0.018);
    for ticks in 1..12 {
        let script = format!("0.5 T; {} -; 1.5 end", 0.5 + f64::from(ticks) / 60.0);
        let sharp = sharpest(&run(&inertial, &script));
        assert!(sharp < 1.01 * heel_strike && sharpest(&run(&plain, &script)) > 0.047, "{ticks}: {sharp}");
    }
}

#[test]
fn the_lock_holds_the_feet_through_a_stop_and_a_turn() {
    let skate = |setup: &str, script: &str| {
        let plan = bundled(setup);
        let (ticks, toes) = (run(&plan, script), ["toe.L", "toe.R"].map(|name| node(&plan, name)));
        let low = ticks[0][toes[0]].y + 0.01;
        let steps = ticks.windows(2).flat_map(|two| toes.map(|toe| (two[0][toe], two[1][toe])));
        let down: Vec<f32> = steps.filter(|(a, b)| a.y.max(b.y) < low).map(|(a, b)| a.xz().distance(b.xz())).collect();
        (down.iter().sum::<f32>(), down.len() as f32)
    };
    for script in ["0.2 W Shift; 2.35 -; 4 end", "0.2 W; 1 A; 2 D; 3 -; 4 end"] {
        let ((before, was_down), (after, is_down)) = (skate("", script), skate(LOCKED, script));
        assert!(after < 0.5 * before && is_down > 0.7 * was_down, "{script}: {before} {was_down}, {after} {is_down}");
    }
}

#[test]
fn a_layer_shows_only_where_those_above_it_leave_it_room() {
    let posed = |lower: &str, mask: &str, weight: f64| {
        let layers = format!(
            "[states.Idle]\n[layers.Lower]\nmask = ['chest']\n[layers.Upper]\nmask = ['{mask}']\nweight = {weight}\n\
             [states.Low]\nplay = '{lower}'\nlayer = 'Lower'\n[states.Wave]\nlayer = 'Upper'"
        );
        run(&bundled(&layers), "0.5 end").remove(25)
    };
    let shows = |mask: &str, weight: f64| furthest(&posed("Run", mask, weight), &posed("Jump", mask, weight)) > 1e-5;
    assert!(!shows("chest", 1.0) && shows("chest", 0.9) && shows("head", 1.0));
}

#[test]
fn a_seek_into_a_long_chain_gives_the_pose_that_playing_through_does() {
    let script: String =
        (0..700).map(|step| format!("{} {};", f64::from(step) * 0.1, ["T", "-"][step as usize % 2])).collect();
    for setup in ["fade.interrupt = 'extrapolate'", "fade.interrupt = 'freeze'", "fade.blend = 'inertial'"] {
        let plan = bundled(setup);
        let played = run(&plan, &script);
        for tick in [2500, 3333, 4190] {
            let sought = places(&plan, &play(&plan, &script), [tick].into_iter());
            assert!(furthest(&sought[0], &played[tick]) < 1e-5, "{setup}, {tick}");
        }
    }
}

#[test]
fn a_seek_puts_locked_feet_where_playing_through_does() {
    let script = "0.2 W Shift; 4 A Shift; 7 S; 11 W Space; 12 D; 15.3 A; 15.5 -; 20 W; 22 end";
    let plan = bundled(LOCKED);
    let played = run(&plan, script);
    for tick in (260..1320).step_by(67) {
        let sought = places(&plan, &play(&plan, script), [tick].into_iter());
        assert!(furthest(&sought[0], &played[tick]) < 1e-4, "{tick}");
    }
}

#[test]
fn posing_the_legs_alone_places_the_soles_as_a_whole_pose_does() {
    let plan = bundled("foot_lock.enabled = true\nfade.blend = 'inertial'");
    let character = &plan.character;
    let soles = |make: for<'a> fn(&'a crate::character::Character, &'a Trace) -> Poser<'a>| {
        let trace = play(&plan, "0.2 W Shift; 1 A; 1.1 -; 1.2 W Space; 3 end");
        let mut poser = make(character, &trace);
        let (mut pose, mut matrices, mut soles) = (poser.blank(), character.body.matrices(), Vec::new());
        for tick in 0..trace.len() {
            poser.output(tick, &mut pose);
            poser.place(&pose, glam::Affine3A::IDENTITY, &mut matrices);
            soles.extend(character.feet.points.iter().map(|point| point.position(&matrices, 1.0)));
        }
        soles
    };
    assert!(
        soles(|character, trace| Poser::of_legs(character, trace))
            == soles(|character, trace| Poser::new(character, trace))
    );
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_lock_adds_no_pop_to_a_hurried_character(input in any_input(0.5)) {
        let hurried = "smoother.enabled = true\nfade.duration = 0.1\nplayer.run_speed = 1.6\nplayer.walk_speed = 1.6";
        let [held, free] = [&format!("{hurried}\nfoot_lock.enabled = true"), hurried].map(|setup| {
            let (plan, mut worst) = (bundled(setup), 0.0f64);
            let trace = simulate(&plan, &input);
            (2..trace.len().saturating_sub(1)).for_each(|tick| worst = worst.max(jump_at(&plan.character, &trace, tick)));
            worst
        });
        prop_assert!(held < free + 0.03, "{held}, {free}");
    }

    #[test]
    fn the_lock_keeps_the_bones_the_root_and_the_hips(input in any_input(0.5)) {
        let [locked, plain] = [LOCKED, "fade.interrupt = 'extrapolate'"].map(bundled);
        let [held, free] = [&locked, &plain].map(|plan| simulate(plan, &input));
        prop_assert_eq!(held.rows(), free.rows());
        let [held, free] = [(&locked, held), (&plain, free)].map(|(plan, trace)| places(plan, &trace, 0..trace.len()));
        let (nodes, hips) = (&locked.character.body.rig.skeleton.nodes, node(&locked, "hips"));
        for (held, free) in held.iter().zip(&free) {
            prop_assert!(held[hips].distance(free[hips]) < 1e-5);
            for (child, parent) in nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.parent?))) {
                let stretch = held[child].distance(held[parent]) - free[child].distance(free[parent]);
                prop_assert!(child == hips || stretch.abs() < 1e-4);
            }
        }
    }

    #[test]
    fn a_cured_pose_does_not_depend_on_the_order_of_asking(input in any_input(0.2)) {
        let plan = bundled("foot_lock.enabled = true\nfade.blend = 'inertial'");
        let [first, second] = [(); 2].map(|()| simulate(&plan, &input));
        let mut backward = places(&plan, &second, (0..second.len()).rev());
        backward.reverse();
        let forward = places(&plan, &first, 0..first.len());
        prop_assert!(forward.iter().zip(&backward).all(|(a, b)| furthest(a, b) < 1e-4));
    }
}
