//! Clips that the setup mirrors, reverses, bakes or only names.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Plan;
use crate::character::Models;
use crate::error::Result;
use crate::import::test_human::{Human, RIGS, TALL};
use crate::setup::Setup;

fn plan(setup: &str) -> Result<Arc<Plan>> {
    let turned = Human { names: RIGS[1], axes: glam::Quat::from_rotation_y(0.7), ..TALL };
    let mut clips = TALL.stepping(TALL.skeleton());
    clips.event(0, 0.25, "step");
    let models = Models::new(vec![turned.skeleton().load("hero.glb")?, clips.load("step.glb")?])?;
    Plan::new(models, Setup::parse(setup, None)?)
}

fn joints(plan: &Plan, clip: &str, phase: f64) -> Vec<Vec3> {
    let body = &plan.character.body;
    let (mut pose, mut matrices) = (body.rest_pose(), body.matrices());
    plan.character.clips[plan.find_clip(clip).unwrap().index()].motion.sample_travelling(body, phase, &mut pose);
    body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut matrices);
    matrices.iter().map(|matrix| matrix.translation.into()).collect()
}

#[test]
fn a_mirrored_clip_swaps_left_and_right() {
    let plan = plan("clips.Other = { source = 'Step', mirror = true }").unwrap();
    let [plain, mirrored] = ["Step", "Other"].map(|clip| joints(&plan, clip, 0.7));
    for (joint, side) in (0..10).flat_map(|joint| [(joint, 0), (joint, 1)]) {
        let expected = plain[Human::node(joint, 1 - side)] * Vec3::new(-1.0, 1.0, 1.0);
        assert!(mirrored[Human::node(joint, side)].abs_diff_eq(expected, 1e-3), "joint {joint}");
    }
}

#[test]
fn a_reversed_clip_has_its_poses_and_events_backward() {
    let plan = plan("clips.Back = { source = 'Step', reverse = true }").unwrap();
    let (plain, back) = (joints(&plan, "Step", 0.2), joints(&plan, "Back", 0.8));
    assert!(plain.iter().zip(back).all(|(a, b)| a.abs_diff_eq(b, 1e-4)));
    assert_eq!(plan.character.clips[1].events[0].time, 0.75);
}

#[test]
fn travel_is_reversed_with_its_clip_or_stays_in_the_pose() {
    let setup =
        "clips.Back = { source = 'Step', reverse = true }\nclips.Baked = { source = 'Step', bake_travel = true }";
    let plan = plan(setup).unwrap();
    let travel = |name| {
        plan.character.clips[plan.find_clip(name).unwrap().index()]
            .motion
            .travel
            .as_ref()
            .map(|travel| travel.per_lap().y)
    };
    let [ahead, back, baked] = ["Step", "Back", "Baked"].map(travel);
    assert!(ahead.unwrap() > 0.4 && (ahead.unwrap() + back.unwrap()).abs() < 1e-6 && baked.is_none());
}

#[test]
fn a_missing_clip_holds_a_pose_for_its_duration() {
    let held = plan("clips.Gone = { missing = true, duration = 2.5 }").unwrap();
    assert_eq!(held.character.clips[1].motion.length, 2.5);
    assert_eq!(joints(&held, "Gone", 0.1), joints(&held, "Gone", 0.9));
    assert!(held.surprises().iter().any(|warning| warning.contains("`Gone`")));
    let error = |setup| plan(setup).unwrap_err().to_string();
    assert!(error("clips.Step.duration = 1").contains("only a missing clip"));
    assert!(error("humanoid.head = 'Hed'").contains("humanoid.head: no file has a node named `Hed`"));
}
