use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

use super::reference::PlainPose;
use super::{Hierarchy, Part, Pose, Sampler, blend};
use crate::import::test_gltf::TestGltf;
use crate::rig::Rig;
use crate::testing::{bundled, seeded};

/// The largest difference between the fast path's matrices and the reference's, for two clips blended.
fn disagreement(rig: &Rig, layers: [(usize, f64); 2], weight: f32) -> f32 {
    let skeleton = &rig.skeleton;
    let [mut fast, other] = layers.map(|(clip, time)| {
        let mut pose = Pose::rest(skeleton);
        Sampler::new(skeleton, &rig.clips[clip]).sample(skeleton, time, &mut pose);
        pose
    });
    blend(&mut fast, &other, weight);
    let mut matrices = vec![Affine3A::IDENTITY; skeleton.nodes.len()];
    Hierarchy::new(skeleton).place(&fast, Affine3A::IDENTITY, &mut matrices);

    let [mut plain, other] = layers.map(|(clip, time)| PlainPose::sample(skeleton, &rig.clips[clip], time));
    plain.blend(&other, weight);
    let pairs = matrices.into_iter().zip(plain.model_from_nodes(skeleton));
    pairs
        .flat_map(|(a, b)| a.to_cols_array().into_iter().zip(b.to_cols_array()))
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn fast_path_agrees_on_the_bundled_clips(a in 0..6usize, b in 0..6usize, s in -0.1..2.0, t in -0.1..2.0, weight in 0.0..=1.0f32) {
        let plan = bundled("");
        prop_assert!(disagreement(&plan.character.body.rig, [(a, s), (b, t)], weight) < 1e-5);
    }

    #[test]
    fn fast_path_agrees_on_wide_turns_and_uneven_keys(
        turns in prop::collection::vec((prop::array::uniform3(-3.0..3.0f32), 0.01..0.5f32), 12),
        time in 0.0..1.5,
    ) {
        let mut gltf = TestGltf::new();
        let (clip, mut parent) = (gltf.clip("Turn"), None);
        for keys in turns.chunks(3) {
            let node = gltf.node("joint", parent, [0.0, 0.3, 0.0]);
            let times: Vec<f32> = keys.iter().scan(0.0, |time, (_, gap, ..)| { *time += gap; Some(*time) }).collect();
            let values: Vec<f32> = keys.iter().flat_map(|key| Quat::from_scaled_axis(Vec3::from(key.0)).to_array()).collect();
            gltf.keys(clip, node, "rotation", &times, &values);
            parent = Some(node);
        }
        prop_assert!(disagreement(&gltf.rig(), [(0, time), (0, 0.0)], 0.0) < 1e-5);
    }
}

#[test]
fn rotations_blend_along_the_shorter_arc() {
    let mut gltf = TestGltf::new();
    gltf.node("joint", None, [0.0; 3]);
    let rig = gltf.rig();
    let [mut a, b] = [170f32, -170.0].map(|degrees| {
        let mut plain = PlainPose::rest(&rig.skeleton);
        plain.locals[0].rotation = Quat::from_rotation_y(degrees.to_radians());
        Pose::pack(&plain)
    });
    blend(&mut a, &b, 0.5);
    assert!((a.local(0).rotation * Vec3::Z).abs_diff_eq(Vec3::NEG_Z, 1e-6));
}

#[test]
fn the_oldest_processor_gives_the_same_digits_as_this_one() {
    let body = &bundled("").character.body;
    let [on_the_oldest, here] = [Level::baseline(), Level::new()].map(|level| {
        let ([mut pose, other], mut matrices) = ([body.rest_pose(), body.rest_pose()], body.matrices());
        dispatch!(level, simd => {
            Sampler::new(&body.rig.skeleton, &body.rig.clips[1]).sample_table(simd, 0.31, Part::ALL, &mut pose.groups);
            pose.groups.iter_mut().zip(&other.groups).for_each(|(own, other)| *own = own.blended(simd, other, 0.3));
            body.hierarchy.place_part(simd, Part::ALL, &pose.groups, &Affine3A::from_rotation_y(1.0), &mut matrices);
        });
        matrices
    });
    assert_eq!(on_the_oldest, here);
    assert_ne!(here, body.matrices());
}
