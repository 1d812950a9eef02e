//! Clips on a humanoid with other names, proportions, axes and rest pose.

use super::*;
use crate::import::humanoid::{BoneNames, Humanoid, Part, Placed};
use crate::import::test_human::{Human, RIGS, TALL};

fn squat(names: usize) -> Human {
    Human {
        names: RIGS[names],
        thigh: 0.2,
        shin: 0.32,
        droop: 45.0,
        axes: Quat::from_euler(glam::EulerRot::XYZ, 1.0, 2.0, 0.5),
    }
}

fn placed(rig: &Rig, time: f64) -> Placed {
    Placed::of(&rig.skeleton, &sample(rig, 0, time))
}

#[test]
fn every_usual_rig_is_found_by_name_and_a_nameless_one_by_shape() {
    for names in 0..RIGS.len() {
        let found = Humanoid::find(&squat(names).skeleton().rig(), &Default::default(), &BoneNames::new()).unwrap();
        assert_eq!((found.hips, &found.spine[..], found.head), (1, &[2][..], Some(3)), "rig {names}");
        for (side, joint) in [0, 1].into_iter().flat_map(|side| (3..10).map(move |joint| (side, joint))) {
            assert_eq!(found.part(side, Part::ALL[joint - 2]), Some(Human::node(joint, side)), "rig {names}");
        }
    }
}

#[test]
fn limbs_keep_their_direction_and_a_planted_foot_stays() {
    let source = load(&TALL.stepping(TALL.skeleton()));
    for names in 0..RIGS.len() {
        let (rig, warnings) = combine(&[load(&squat(names).character()), source.clone()]).unwrap();
        assert_warns(&warnings, &["`Step`", "humanoid"]);
        let planted = placed(&rig, 0.0).at(Human::node(8, 0));
        assert!((planted.y - 0.08).abs() < 0.005, "{planted}");
        for time in (0..=20).map(|step| f64::from(step) / 20.0) {
            let poses = [placed(&source.rig, time), placed(&rig, time)];
            for node in [0, 1].into_iter().flat_map(|side| [3, 4, 6, 7].map(|joint| Human::node(joint, side))) {
                let [in_source, in_character] = poses.each_ref().map(|pose| pose.at(node + 1) - pose.at(node));
                assert!(
                    in_source.angle_between(in_character).to_degrees() < 5.0,
                    "rig {names}, node {node} at {time} s"
                );
            }
            assert!(poses[1].at(Human::node(8, 0)).distance(planted) < 0.005, "rig {names} at {time} s");
        }
        let travel = |rig: &Rig| placed(rig, 1.0).at(1).z - placed(rig, 0.0).at(1).z;
        assert!((travel(&rig) / travel(&source.rig) - 0.52 / 0.9).abs() < 0.02);
    }
}

#[test]
fn the_map_is_shown_and_can_be_overridden() {
    let models = [load(&squat(1).character()), load(&TALL.stepping(TALL.skeleton()))];
    let head = |told: &BoneNames| crate::import::combine(&models, told).unwrap().maps[0].bones[2].clone();
    let named = |joints: [&str; 2]| ("head".to_owned(), joints.map(|joint| Some(joint.to_owned())));
    assert_eq!(head(&BoneNames::new()), named(["mixamorig:Head", "head"]));
    assert_eq!(head(&[("head".to_owned(), vec!["spine_03".to_owned()])].into()), named(["mixamorig:Head", "spine_03"]));
}

#[test]
fn the_same_skeleton_keeps_its_own_keys() {
    let source = load(&TALL.stepping(TALL.skeleton()));
    let combined = crate::import::combine(&[load(&TALL.character()), source.clone()], &BoneNames::new()).unwrap();
    assert!(combined.maps.is_empty());
    assert_eq!(placed(&combined.rig, 0.5).matrices[..18], placed(&source.rig, 0.5).matrices[..]);
}
