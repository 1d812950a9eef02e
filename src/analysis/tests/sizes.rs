//! Each kind on a rig where its size is known on paper, and where it must stay silent.

use std::sync::Arc;

use serde_json::json;

use super::{of_kind, script};
use crate::analysis::{Cause, Finding, Kind};
use crate::game::Game;
use crate::import::test_gltf::TestGltf;
use crate::plan::Plan;
use crate::setup::Setup;
use crate::testing::{Played, built};

/// Every clip lasts 1 s, and differs from Idle in one way.
pub(super) fn blocks(setup: &str) -> Arc<Plan> {
    let mut gltf = TestGltf::new();
    let hips = gltf.node("hips", None, [0.0, 1.0, 0.0]);
    gltf.mesh(hips, &[[0.0, 0.0, 0.0], [0.1, 0.0, 0.0], [0.0, 0.8, 0.0]]);
    let [hand, left, _] = [("hand.L", 0.0, 0.0), ("foot.L", 0.1, -1.0), ("foot.R", -0.1, -1.0)].map(|(name, x, y)| {
        let node = gltf.node(name, Some(hips), [x, y, 0.0]);
        gltf.mesh(node, &[[0.0, 0.0, -0.05], [0.0, 0.0, 0.05], [0.0, 0.1, 0.0]]);
        node
    });
    let mut clip = |name: &str, node: usize, keys: [[f32; 3]; 3], events: &[(f64, &str)]| {
        let clip = gltf.clip(name);
        gltf.keys(clip, node, "translation", &[0.0, 0.5, 1.0], keys.as_flattened());
        events.iter().for_each(|(time, name)| gltf.event(clip, *time, name));
    };
    let glide = |speed: f32| [0.0, 0.5, 1.0].map(|time| [0.0, 1.0, speed * time]);
    clip("Idle", hand, [[0.0; 3]; 3], &[]);
    clip("Walk", hand, [[0.5, 0.0, 0.0]; 3], &[(0.5, "step")]);
    clip("Run", hand, [[0.5, 0.0, 0.0]; 3], &[(0.6, "step")]);
    clip("RunStop", hand, [[0.0; 3]; 3], &[(0.9, "settle")]);
    clip("Reach", hand, [[1.0, 0.0, 0.0]; 3], &[(0.1, "grab")]);
    clip("Drift", hand, [[0.0; 3], [0.0, 0.04, 0.0], [0.0, 0.08, 0.0]], &[]);
    clip("Wide", left, [[0.3, -1.0, 0.0]; 3], &[]);
    clip("Lifted", left, [[0.3, -0.7, 0.0]; 3], &[]);
    clip("Shuffle", left, [[0.1, -1.0, 0.0], [0.1, -1.0, 0.15], [0.1, -1.0, 0.0]], &[]);
    clip("Dash", hips, glide(4.0), &[]);
    let snap = gltf.clip("Snap");
    let keys = [0.0, 0.0, 0.6, 0.6].map(|x| [x, 0.0, 0.0]);
    gltf.keys(snap, hand, "translation", &[0.0, 0.5, 0.51, 1.0], keys.as_flattened());
    built(&gltf, &format!("character.facing = 0\n{setup}"))
}

#[track_caller]
fn one(kind: Kind, setup: &str, text: &str, tick: usize, value: f64) -> Finding {
    let plan = blocks(setup);
    let found = of_kind(&plan, &script(&plan, text), kind);
    assert!(found.len() == 1 && found[0].ticks.contains(&tick) && (found[0].value - value).abs() < 1e-4, "{found:#?}");
    found[0].clone()
}

#[track_caller]
fn none(kind: Kind, setup: &str, text: &str) {
    let plan = blocks(setup);
    let found = of_kind(&plan, &script(&plan, text), kind);
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_pop_is_the_rest_of_the_interrupted_way() {
    let pop = one(Kind::Pop, "", "0.1 T; 0.2 -", 12, 0.6 * 0.5);
    assert_eq!(pop.message, "`hand.L` jumps 30 cm, because Idle → Walk was interrupted at weight 0.40.");
    assert_eq!(pop.cause, Cause::Interrupt);
    assert_eq!(pop.place.unwrap().map(|point| (point.x * 100.0).round()), [20.0, 50.0]);
    one(Kind::Pop, "fade.duration = 0", "0.1 T", 6, 0.5);
    none(Kind::Pop, "checks.pop = 0", "0.1 T; 0.5 -");
}

#[test]
fn a_cut_or_a_seam_that_the_smoother_hides_is_no_pop() {
    none(Kind::Pop, "fade.duration = 0\nsmoother.enabled = true", "0.5 T; 1 -; 2 end");
    none(Kind::LoopSeam, "smoother.enabled = true", "0 play Drift; 5 end");
}

#[test]
fn a_weight_that_leaps_with_no_switch_pops() {
    let setup = "[blends.Aim]\nby = 'Shift'\nat = { Idle = 0, Reach = 1 }\n[states.Aim]";
    assert_eq!(one(Kind::Pop, setup, "1 Shift; 2 end", 60, 1.0).cause, Cause::Cut);
}

#[test]
fn a_slide_is_the_distance_between_two_stances() {
    let slide = one(Kind::FootSlide, "", "2 play Wide", 120, 0.2);
    assert_eq!(slide.joint.as_deref(), Some("foot.L"));
    assert_eq!(slide.place.unwrap().map(|point| (point.x * 100.0).round()), [10.0, 30.0]);
    none(Kind::FootSlide, "", "2 play Lifted");
}

#[test]
fn a_frozen_pose_keeps_its_feet_planted() {
    // The foot is 40% of the way out when it turns back.
    one(Kind::FootSlide, "fade.interrupt = 'freeze'", "0.5 play Wide; 0.6 play Idle", 30, 0.08);
    one(Kind::FootSlide, "fade.interrupt = 'freeze'", "2 play Reach; 2.1 play Wide", 126, 0.2);
}

#[test]
fn what_a_clip_slides_on_its_own_is_not_blamed() {
    let setup = "checks.foot_slide = 0.001\nclips.Shuffle.ground_speed = 0";
    let plan = blocks(setup);
    let slides = of_kind(&plan, &script(&plan, "0 play Shuffle fade=0; 2 play Shuffle refresh"), Kind::FootSlide);
    assert!(slides.iter().all(|slide| slide.cause == Cause::Clip), "{slides:?}");
    none(Kind::FootSlide, setup, "0 W; 1 A; 2 S; 3 yaw 120");
}

#[test]
fn a_jolt_is_the_distance_over_the_fade() {
    one(Kind::Jolt, "", "1 play Reach", 60, 1.0 / 0.25);
    none(Kind::Jolt, "fade.curve = 'smoothstep'", "1 play Reach");
    let halt = one(Kind::Jolt, "roles = { walk = 'Dash', run = '' }", "0 W; 1 -", 60, 4.0);
    assert_eq!(halt.joint, None);
}

#[test]
fn an_interruption_has_the_weight_that_was_reached() {
    one(Kind::InterruptedFade, "fade.curve = 'ease-in'", "0.1 T; 0.2 -", 12, 0.4 * 0.4);
    none(Kind::InterruptedFade, "", "0.1 T; 0.35 -");
}

#[test]
fn a_seam_is_reported_once_for_many_laps() {
    let plan = blocks("");
    let seams = of_kind(&plan, &script(&plan, "0 play Drift; 5 end"), Kind::LoopSeam);
    assert!(seams.len() == 1 && seams[0].tick.abs_diff(60) <= 1 && (seams[0].value - 0.08).abs() < 1e-6, "{seams:?}");
    none(Kind::LoopSeam, "", "0 play Shuffle; 2 play Dash; 4 play Drift; 4.5 end");
}

#[test]
fn a_blend_fires_a_step_from_both_clips() {
    one(Kind::DoubleEvent, "", "0 W Shift; 0.9 end", 29, 0.1);
    none(Kind::DoubleEvent, "", "0 W; 3 end");
    none(Kind::DoubleEvent, "events.min_weight = 0.55", "0 W Shift; 0.9 end");
}

#[test]
fn an_event_is_missed_when_filtered_or_cut_off() {
    one(Kind::MissedEvent, "events.min_weight = 0.5", "1 play Reach; 1.5 end", 65, 0.4);
    none(Kind::MissedEvent, "events.min_weight = 0.3", "1 play Reach; 1.5 end");
    // The run fires the step in the walk's place.
    none(Kind::MissedEvent, "events.min_weight = 0.55", "0 W Shift; 0.9 end");
    let interruptible = "player.stop_interruptible = true";
    one(Kind::MissedEvent, interruptible, "0 W Shift; 1 -; 1.5 W", 90, 0.0);
    none(Kind::MissedEvent, interruptible, "0 W Shift; 1 -; 1.8 W");
}

#[test]
fn a_key_waits_for_the_run_stop_and_one_tick_of_idle() {
    one(Kind::IgnoredInput, "", "0 W Shift; 1 -; 1.5 W", 90, 0.5 + 1.0 / 60.0);
    none(Kind::IgnoredInput, "", "0 W Shift; 1 -; 1.9 W");
}

#[test]
fn a_state_of_two_ticks_flickers_and_one_of_three_does_not() {
    one(Kind::Flicker, "", "1 W; 1.03 -", 60, 2.0 / 60.0);
    none(Kind::Flicker, "", "0 W; 0.05 -");
}

#[test]
fn faults_come_before_notes_and_larger_before_smaller() {
    let any = one(Kind::Pop, "fade.duration = 0", "0.1 T", 6, 0.5);
    let mut list = [(Kind::Jolt, 9.0), (Kind::Pop, 0.1), (Kind::FootSlide, 0.2), (Kind::Jolt, 12.0)]
        .map(|(kind, value)| Finding { kind, value, ..any.clone() });
    list.sort_by(Finding::worst_first);
    assert_eq!(list.map(|one| one.kind.format(one.value)), ["20 cm", "10 cm", "12.0 m/s", "9.0 m/s"]);
}

#[test]
fn a_glitch_keeps_its_size_and_joint_when_a_clip_snaps_another_on_the_same_frame() {
    let frame = |tick: u32| {
        let (time, foot) = (f64::from(tick) / 60.0, if tick == 31 { 0.2 } else { 0.1 });
        let places = [[0.0, 1.0], [if tick > 30 { 0.6 } else { 0.0 }, 1.0], [foot, 0.0], [-0.1, 0.0]];
        let pose = places.map(|[x, y]| [x, y, 0.0, 0.0, 0.0, 0.0, 1.0]).concat();
        let layers = json!([{ "clips": [{ "name": "Snap", "weight": 1, "time": time }] }]);
        json!({ "time": time, "root": [0, 0, 0, 0, 0, 0, 1], "pose": pose, "layers": layers })
    };
    let joint = |name: &str| json!({ "name": name, "parent": if name == "hips" { -1 } else { 0 } });
    let joints = ["hips", "hand.L", "foot.L", "foot.R"].map(joint);
    let header = json!({ "format": "fadescope capture", "version": 1, "joints": joints, "rest": frame(0)["pose"] });
    let text: String = [header].into_iter().chain((0..55).map(frame)).map(|line| format!("{line}\n")).collect();
    let models = blocks("").character.models.clone();
    let pops =
        Played::new(Game::new(Played::read(&text).feed, Some(models), Setup::default()).unwrap()).findings(Kind::Pop);
    assert!(
        matches!(&pops[..], [pop] if pop.joint.as_deref() == Some("foot.L") && (pop.value - 0.1).abs() < 0.01),
        "{pops:#?}"
    );
}
