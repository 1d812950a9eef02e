//! Humanoid skeletons for tests, with any names, proportions and rest pose.

use glam::{Quat, Vec3};
use serde_json::json;

use super::test_gltf::{TRIANGLE, TestGltf};

/// Hips, chest and head, then the left arm's three joints and the left leg's four. `%` stands for the side.
pub(crate) type Names = ([&'static str; 10], [&'static str; 2]);

#[rustfmt::skip]
pub(crate) const RIGS: [Names; 7] = [
    (["mixamorig:Hips", "mixamorig:Spine2", "mixamorig:Head", "mixamorig:%Arm", "mixamorig:%ForeArm", "mixamorig:%Hand",
        "mixamorig:%UpLeg", "mixamorig:%Leg", "mixamorig:%Foot", "mixamorig:%ToeBase"], ["Left", "Right"]),
    (["pelvis", "spine_03", "head", "upperarm_%", "lowerarm_%", "hand_%", "thigh_%", "calf_%", "foot_%", "ball_%"], ["l", "r"]),
    (["DEF-hips", "DEF-spine.003", "DEF-head", "DEF-upper_arm.%", "DEF-forearm.%", "DEF-hand.%", "DEF-thigh.%", "DEF-shin.%",
        "DEF-foot.%", "DEF-toe.%"], ["L", "R"]),
    (["J_Bip_C_Hips", "J_Bip_C_Chest", "J_Bip_C_Head", "J_Bip_%_UpperArm", "J_Bip_%_LowerArm", "J_Bip_%_Hand", "J_Bip_%_UpperLeg",
        "J_Bip_%_LowerLeg", "J_Bip_%_Foot", "J_Bip_%_ToeBase"], ["L", "R"]),
    (["hips", "chest", "head", "upperarm.%", "lowerarm.%", "wrist.%", "upperleg.%", "lowerleg.%", "foot.%", "toes.%"], ["l", "r"]),
    (["Hips", "Chest", "Head", "%UpperArm", "%LowerArm", "%Hand", "%UpperLeg", "%LowerLeg", "%Foot", "%Toes"], ["Left", "Right"]),
    (["a", "b", "c", "d%", "e%", "f%", "g%", "h%", "i%", "j%"], ["1", "2"]),
];

#[derive(Clone, Copy)]
pub(crate) struct Human {
    pub names: Names,
    pub thigh: f32,
    pub shin: f32,
    /// How far the arms hang below level, in degrees.
    pub droop: f32,
    /// Every joint's axes are turned by this.
    pub axes: Quat,
}

pub(crate) const TALL: Human = Human { names: RIGS[0], thigh: 0.45, shin: 0.45, droop: 0.0, axes: Quat::IDENTITY };

impl Human {
    /// The node of one of [`Names`], on a side.
    pub fn node(joint: usize, side: usize) -> usize {
        match joint {
            0..3 => 1 + joint,
            3..6 => 1 + joint + 3 * side,
            _ => 4 + joint + 4 * side,
        }
    }

    pub fn skeleton(&self) -> TestGltf {
        let (mut file, (names, sides)) = (TestGltf::new(), self.names);
        let top = file.node("Rig", None, [0.0; 3]);
        let hips = file.node(names[0], Some(top), [0.0, self.thigh + self.shin + 0.08, 0.0]);
        file.json["nodes"][hips]["rotation"] = json!(self.axes.to_array());
        let mut joint =
            |name: &str, parent, offset: Vec3| file.node(name, Some(parent), (self.axes.inverse() * offset).to_array());
        let chest = joint(names[1], hips, Vec3::Y * 0.4);
        joint(names[2], chest, Vec3::Y * 0.25);
        for (top, names) in [(chest, &names[3..6]), (hips, &names[6..])] {
            for (side, x) in sides.into_iter().zip([1.0, -1.0]) {
                let arm = Vec3::new(x * self.droop.to_radians().cos(), -self.droop.to_radians().sin(), 0.0) * 0.3;
                let leg =
                    [Vec3::X * x * 0.1, Vec3::NEG_Y * self.thigh, Vec3::NEG_Y * self.shin, Vec3::new(0.0, -0.07, 0.13)];
                let offsets = if top == chest { &[Vec3::X * x * 0.2, arm, arm][..] } else { &leg };
                names
                    .iter()
                    .zip(offsets)
                    .fold(top, |parent, (name, offset)| joint(&name.replace('%', side), parent, *offset));
            }
        }
        file
    }

    pub fn character(&self) -> TestGltf {
        let mut file = self.skeleton();
        let body = file.node("Body", None, [0.0; 3]);
        file.mesh(body, &TRIANGLE);
        file
    }

    /// Adds `Step`, for a skeleton with plain axes: in 1 s the body passes over its planted left foot, and the left arm swings.
    pub fn stepping(&self, mut file: TestGltf) -> TestGltf {
        let (clip, times) = (file.clip("Step"), (0..=30).map(|key| key as f32 / 30.0).collect::<Vec<_>>());
        let angles = |time: f32| [time * 0.6 - 0.55, time * 0.6 - 0.05];
        let hips = |time: &f32| {
            let [thigh, shin] = angles(*time).map(|angle| Quat::from_rotation_x(angle) * Vec3::Y);
            (thigh * self.thigh + shin * self.shin + Vec3::Y * 0.08).to_array()
        };
        file.keys(clip, 1, "translation", &times, &times.iter().flat_map(hips).collect::<Vec<_>>());
        let mut turn = |joint, side, turn: &dyn Fn(f32) -> Quat| {
            let keys: Vec<f32> = times.iter().flat_map(|time| turn(*time).to_array()).collect();
            file.keys(clip, Self::node(joint, side), "rotation", &times, &keys);
        };
        turn(6, 0, &|time| Quat::from_rotation_x(angles(time)[0]));
        turn(7, 0, &|_| Quat::from_rotation_x(0.5));
        turn(8, 0, &|time| Quat::from_rotation_x(-angles(time)[1]));
        turn(6, 1, &|_| Quat::from_rotation_x(-1.1));
        turn(7, 1, &|_| Quat::from_rotation_x(1.5));
        turn(3, 0, &|time| Quat::from_rotation_x(time) * Quat::from_rotation_z(-1.0));
        turn(4, 0, &|time| Quat::from_rotation_y(-time));
        file
    }
}
