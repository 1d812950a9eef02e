use super::gait::{in_words, step_names};
use crate::import::test_gltf::TestGltf;
use crate::plan::Plan;
use crate::testing::{built, bundled};

const QUARTERS: [f32; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// (height, reach) at each quarter of a lap: back along the floor at 1.2 m/s, then forward through the air.
const STEP: [(f32, f32); 4] = [(0.0, 0.3), (0.0, 0.0), (0.0, -0.3), (0.3, 0.0)];

/// A trunk 1 m up, 1.8 m tall, with a block on the floor for each limb.
struct Figure {
    gltf: TestGltf,
    hips: usize,
    limbs: Vec<(usize, [f32; 3])>,
}

impl Figure {
    fn new(limbs: &[(&str, f32, f32)]) -> Self {
        let mut gltf = TestGltf::new();
        let hips = gltf.node("hips", None, [0.0, 1.0, 0.0]);
        gltf.mesh(hips, &[[0.0, 0.0, 0.0], [0.1, 0.0, 0.0], [0.0, 0.8, 0.0]]);
        let mut limb = |&(name, x, z): &(&str, f32, f32)| {
            let node = gltf.node(name, Some(hips), [x, -1.0, z]);
            gltf.mesh(node, &[[0.0, 0.0, -0.05], [0.0, 0.0, 0.05], [0.0, 0.1, 0.0]]);
            (node, [x, -1.0, z])
        };
        let limbs = limbs.iter().map(&mut limb).collect();
        Self { gltf, hips, limbs }
    }

    fn biped() -> Self {
        Self::new(&[("foot.L", 0.1, 0.0), ("foot.R", -0.1, 0.0)])
    }

    /// Every second limb is half a lap behind. `way` is the direction of travel, as (x, z).
    fn gait(&mut self, name: &str, lap: [(f32, f32); 4], lag: usize, way: (f32, f32)) -> usize {
        let clip = self.gltf.clip(name);
        for (index, &(node, [x, y, z])) in self.limbs.iter().enumerate() {
            let key = |quarter: usize| {
                let (height, reach) = lap[(quarter + 2 * index + lag) % 4];
                [x + way.0 * reach, y + height, z + way.1 * reach]
            };
            self.gltf.keys(clip, node, "translation", &QUARTERS, (0..5).map(key).collect::<Vec<_>>().as_flattened());
        }
        clip
    }

    fn plan(&self) -> std::sync::Arc<Plan> {
        built(&self.gltf, "")
    }
}

#[test]
fn a_quadruped_has_four_feet_whatever_their_names() {
    let mut figure = Figure::new(&[("a", 0.1, 0.5), ("b", -0.1, 0.5), ("c", -0.1, -0.5), ("d", 0.1, -0.5)]);
    figure.gait("Walk", STEP, 0, (0.0, 1.0));
    let plan = figure.plan();
    assert_eq!((plan.character.foot_names(), plan.character.clips[0].ground_speed), (vec!["a", "b", "c", "d"], 1.2));
}

#[test]
fn a_mesh_that_a_quantizer_hung_from_a_nameless_node_is_its_parents() {
    let mut figure = Figure::new(&[]);
    for (name, x) in [("foot.L", 0.1), ("foot.R", -0.1)] {
        let shin = figure.gltf.node("shin", Some(figure.hips), [x, -0.5, 0.0]);
        let foot = figure.gltf.node(name, Some(figure.hips), [x, -1.0, 0.0]);
        for (parent, bottom) in [(shin, -0.49), (foot, 0.0)] {
            let holder = figure.gltf.node("", Some(parent), [0.0; 3]);
            figure.gltf.mesh(holder, &[[0.0, bottom, -0.05], [0.0, bottom, 0.05], [0.0, 0.1, 0.0]]);
        }
        figure.limbs.push((foot, [x, -1.0, 0.0]));
    }
    figure.gait("Walk", STEP, 0, (0.0, 1.0));
    assert_eq!(figure.plan().character.foot_names(), ["foot.L", "foot.R"]);
}

#[test]
fn a_tail_on_the_floor_is_no_foot() {
    let figure = Figure::new(&[("foot.L", 0.1, 0.0), ("tail", 0.0, -0.5), ("foot.R", -0.1, 0.0)]);
    assert_eq!(figure.plan().character.foot_names(), ["foot.L", "foot.R"]);
}

#[test]
fn wings_that_reach_the_floor_are_no_feet() {
    let wings = [("wing_2.L", 0.5, 0.0), ("RightWing", -0.5, 0.0)];
    assert!(Figure::new(&wings).plan().character.foot_names().is_empty());
    let with_legs = Figure::new(&[wings[0], wings[1], ("swing_a", 0.1, 0.0), ("swing_b", -0.1, 0.0)]);
    assert_eq!(with_legs.plan().character.foot_names(), ["swing_a", "swing_b"]);
}

#[test]
fn a_shin_whose_cuff_reaches_the_floor_is_no_foot() {
    for names in [["shin", "foot"], ["a", "b"]] {
        let mut figure = Figure::new(&[]);
        for x in [0.1, -0.1] {
            let shin = figure.gltf.node(names[0], Some(figure.hips), [x, -0.5, 0.0]);
            figure.gltf.mesh(shin, &[[0.0; 3], [0.0, -0.48, 0.05], [0.0, -0.48, -0.05]]);
            let foot = figure.gltf.node(names[1], Some(shin), [0.0, -0.42, 0.0]);
            figure.gltf.mesh(foot, &[[0.0; 3], [0.0, -0.08, 0.15], [0.0, -0.08, -0.05]]);
        }
        assert_eq!(figure.plan().character.foot_names(), [names[1]; 2]);
    }
}

#[test]
fn gaits_with_other_names_get_their_roles_by_speed() {
    let mut figure = Figure::biped();
    figure.gait("Dash", STEP, 0, (0.0, 3.0));
    figure.gait("Amble", STEP, 0, (0.0, 1.0));
    figure.gait("Retreat", STEP, 0, (0.0, -0.5));
    let plan = figure.plan();
    assert_eq!([plan.roles.walk, plan.roles.run].map(|id| plan.clip(id).name()), ["Amble", "Dash"]);
    assert!(built(&figure.gltf, "roles.walk = ''").roles.no_gait);
}

#[test]
fn a_loop_whose_feet_only_brush_the_floor_stays_put() {
    let mut figure = Figure::biped();
    figure.gait("Walk", STEP, 0, (0.0, 1.0));
    figure.gait("Swim", [(0.0, 0.0), (0.3, -0.3), (0.6, 0.0), (0.3, 0.3)], 0, (0.0, 1.0));
    let plan = figure.plan();
    assert_eq!([0, 1].map(|clip| plan.character.clips[clip].ground_speed), [1.2, 0.0]);
}

#[test]
fn a_rest_pose_in_mid_air_gives_way_to_the_idle() {
    let mut figure = Figure::biped();
    figure.gait("Idle", [(0.0, 0.0); 4], 0, (0.0, 1.0));
    for (limb, y) in [(0, -0.7), (1, -0.5)] {
        figure.gltf.json["nodes"][figure.limbs[limb].0]["translation"][1] = y.into();
    }
    let plan = figure.plan();
    assert_eq!((plan.character.feet.feet.len(), plan.character.body.floor), (2, 0.0));
    assert!((plan.character.height() - 1.8).abs() < 1e-6);
}

#[test]
fn the_facing_is_the_way_that_the_feet_push() {
    for (way, facing) in [((0.0, 1.0), 0.0), ((1.0, 0.0), 90.0), ((0.0, -1.0), 180.0), ((-1.0, 0.0), -90.0)] {
        let mut figure = Figure::biped();
        figure.gait("Walk", STEP, 0, way);
        let plan = figure.plan();
        assert_eq!(plan.character.placement.facing, facing);
        assert!(plan.clips[0].travel.per_lap().abs_diff_eq(glam::DVec2::Y * 1.2, 1e-6));
    }
}

#[test]
fn feet_that_graze_the_floor_both_ways_walk_forward() {
    let mut figure = Figure::biped();
    figure.gait("Walk", [(0.0, 0.3), (0.0, 0.0), (0.0, -0.3), (0.0, 0.0)], 0, (0.0, 1.0));
    let plan = figure.plan();
    assert_eq!((plan.character.placement.facing, plan.character.clips[0].ground_speed), (0.0, 1.2));
}

#[test]
fn tapping_one_foot_is_no_walk() {
    let mut figure = Figure::biped();
    let (clip, (foot, [x, y, _])) = (figure.gltf.clip("Idle"), figure.limbs[0]);
    figure.gltf.keys(clip, foot, "translation", &[0.0, 0.5, 1.0], &[x, y, 0.0, x, y, 0.3, x, y, 0.0]);
    assert_eq!(figure.plan().character.clips[0].ground_speed, 0.0);
}

#[test]
fn the_run_is_shifted_onto_the_foot_of_the_walk() {
    for (lag, shift) in [(0, 0.0), (1, 0.75), (2, 0.5)] {
        let mut figure = Figure::biped();
        figure.gait("Walk", STEP, 0, (0.0, 1.0));
        figure.gait("Run", STEP, lag, (0.0, 2.0));
        assert_eq!(figure.plan().clips[1].phase_shift, shift);
    }
    let plan = bundled("");
    assert_eq!(plan.clip(plan.roles.run).phase_shift, 0.0);
}

#[test]
fn an_in_place_stop_travels_as_far_as_its_planted_foot() {
    let mut figure = Figure::biped();
    let clip = figure.gltf.clip("RunStop");
    for &(foot, [x, y, _]) in &figure.limbs {
        // From 1 m/s evenly down to 0 in 1 s.
        let times: Vec<f32> = (0..=20).map(|step| step as f32 / 20.0).collect();
        let keys: Vec<f32> = times.iter().flat_map(|time| [x, y, time * time / 2.0 - time]).collect();
        figure.gltf.keys(clip, foot, "translation", &times, &keys);
    }
    let plan = figure.plan();
    assert!((plan.clips[0].travel.per_lap().y - 0.5).abs() < 0.02);
    assert!((plan.character.clips[0].ground_speed - 1.0).abs() < 0.06);
    assert!(plan.character.clips[0].motion.track.feet[0].planted.iter().all(|planted| *planted));
}

#[test]
fn root_motion_is_on_a_node_that_carries_the_feet() {
    let mut figure = Figure::biped();
    let spine = figure.gltf.node("spine", Some(figure.hips), [0.0; 3]);
    for _ in 0..10 {
        let finger = figure.gltf.node("finger", Some(spine), [0.0; 3]);
        figure.gltf.mesh(finger, &[[0.0; 3], [0.01, 0.0, 0.0], [0.0, 0.01, 0.0]]);
    }
    let clips = [figure.gltf.clip("Lean"), figure.gltf.clip("Walk")];
    figure.gltf.keys(clips[0], spine, "translation", &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.0, 0.0, 0.3]);
    figure.gltf.keys(clips[1], figure.hips, "translation", &[0.0, 1.0], &[0.0, 1.0, 0.0, 0.0, 1.0, 2.0]);
    let plan = figure.plan();
    assert_eq!([0, 1].map(|clip| plan.character.clips[clip].ground_speed), [0.0, 2.0]);
}

#[test]
fn footsteps_are_placed_near_the_authored_ones() {
    let plan = bundled("");
    for clip in [plan.roles.walk, plan.roles.run] {
        let (placed, authored) = (plan.footsteps(clip), &plan.character.clips[clip.index()].events);
        assert_eq!(placed.len(), 2);
        for step in placed {
            let laps = (authored.iter().find(|one| one.name == step.name).unwrap().time - step.time)
                / plan.clip(clip).duration;
            assert!((laps - laps.round()).abs() < 0.04, "{step:?}");
        }
    }
    assert_eq!(plan.footsteps(plan.roles.idle), []);
}

#[test]
fn joints_and_steps_are_named_as_people_would() {
    for name in ["hand.L", "mixamorig:LeftHand", "DEF-hand.L", "b_LeftHand_011", "L_Hand"] {
        assert_eq!(in_words(name), "left hand");
    }
    assert_eq!(in_words("07"), "joint `07`");
    assert_eq!(step_names(&["foot_r", "foot_l"]), ["step_right", "step_left"]);
    assert_eq!(step_names(&["LeftHand", "LeftFoot"]), ["step_left_hand", "step_left_foot"]);
    assert_eq!(step_names(&["leg", "leg"]), ["step_1", "step_2"]);
}

#[test]
fn an_additive_reference_pose_may_lie_outside_its_clip() {
    let mut figure = Figure::biped();
    figure.gait("Walk", STEP, 0, (0.0, 1.0));
    let mut rig = figure.gltf.load("test.glb").unwrap().rig;
    rig.clips[0].additive_reference = Some(0.75);
    let body = super::Body::new(rig);
    for (reversed, start) in [(false, 0.0), (true, -0.5)] {
        let variation = super::Variation { reversed, ..Default::default() };
        let span = super::Span { clip: 0, start, end: start + 0.5, variation, bakes_travel: false };
        let mut pose = body.rest_pose();
        super::Motion::measure(&body, &super::Feet::default(), vec![span]).sample_reference(&body, &mut pose);
        assert!(pose.local(figure.limbs[0].0).translation.abs_diff_eq([0.1, -0.7, 0.0].into(), 1e-5));
    }
}
