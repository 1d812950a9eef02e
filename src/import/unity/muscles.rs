//! What every Humanoid avatar shares: its bones, the muscles that turn each one, and how much each weighs.
//!
//! Directions are those of the left side in a T-pose, with X to the left, Y up and Z ahead. The right side is its mirror
//! image. The eyes and the jaw are left out.

use std::sync::LazyLock;

use glam::{Quat, Vec3};

use crate::text::words;

/// In degrees: a muscle's angles at -1 and at 1.
pub(super) type Range = [f32; 2];

pub(super) struct Muscle {
    /// The name of its curve.
    pub name: String,
    pub range: Range,
}

/// Where a bone points.
pub(super) enum Aim {
    /// At the first of these bones that the avatar has.
    At(Vec<String>),
    /// As the bone before it does.
    Onward,
    Along(Vec3),
}

pub(super) struct Bone {
    /// Such as `left_upper_arm`.
    pub name: String,
    pub is_right: bool,
    pub aim: Aim,
    /// What its main muscle bends it about.
    pub hinge: Vec3,
    /// 1 if its sideways muscle turns it about the aim's cross product with the hinge, and -1 if the other way.
    pub sideways: f32,
    /// From the T-pose to where every muscle is 0, which is a crouch with bent arms.
    pub to_zero: Quat,
    /// For its twist, its sideways swing and its bend.
    pub muscles: [Option<Muscle>; 3],
    /// The bone that takes over its muscles in an avatar that lacks it.
    pub heir: Option<String>,
    /// Where it points in a T-pose, and how many degrees off Unity lets it be.
    pub straight: Option<(Vec3, f32)>,
}

/// Each comes after the bone that it hangs from.
pub(super) static BONES: LazyLock<Vec<Bone>> =
    LazyLock::new(|| trunk().into_iter().chain(["Left", "Right"].into_iter().flat_map(limbs)).collect());

/// A bone's mass in kilograms, which lies amid its own joint and some others. `%` stands for each side.
pub(super) const MASSES: [(f32, &str, &[&str]); 14] = [
    (12.0, "hips", &["left_upper_leg", "right_upper_leg", "spine"]),
    (2.5, "spine", &["spine", "chest"]),
    (12.0, "chest", &["chest", "upper_chest"]),
    (12.0, "upper_chest", &["upper_chest", "neck", "left_shoulder", "right_shoulder"]),
    (1.0, "neck", &["neck", "head"]),
    (4.0, "head", &["head"]),
    (10.0, "%_upper_leg", &["%_upper_leg", "%_lower_leg"]),
    (4.0, "%_lower_leg", &["%_lower_leg", "%_foot"]),
    (0.8, "%_foot", &["%_foot"]),
    (0.2, "%_toes", &["%_toes"]),
    (0.5, "%_shoulder", &["%_shoulder", "%_upper_arm"]),
    (2.0, "%_upper_arm", &["%_upper_arm", "%_lower_arm"]),
    (1.5, "%_lower_arm", &["%_lower_arm", "%_hand"]),
    (0.5, "%_hand", &["%_hand"]),
];

pub(super) fn is_muscle(curve: &str) -> bool {
    BONES.iter().flat_map(|bone| bone.muscles.iter().flatten()).any(|muscle| muscle.name == curve)
}

/// Unity's `LeftUpperArm` is `left_upper_arm`.
pub(super) fn bone_name(name: &str) -> String {
    words(name).join("_")
}

/// The end of a muscle's name, and its range. An empty name is no muscle.
type Spec<'a> = (&'a str, f32, f32);
const NONE: Spec = ("", 0.0, 0.0);

impl Bone {
    fn new(name: &str, aim: Aim, hinge: Vec3, prefix: &str, muscles: [Spec; 3]) -> Self {
        let muscle = |(name, min, max): Spec| {
            (!name.is_empty()).then(|| Muscle { name: format!("{prefix}{name}"), range: [min, max] })
        };
        let (name, is_right, muscles) = (bone_name(name), name.starts_with("Right"), muscles.map(muscle));
        Self { name, is_right, aim, hinge, sideways: 1.0, to_zero: Quat::IDENTITY, muscles, heir: None, straight: None }
    }

    /// `tangents` is the axis times the tangent of half the angle.
    fn zero(self, tangents: [f32; 3]) -> Self {
        Self { to_zero: Quat::from_vec4(Vec3::from(tangents).extend(1.0)).normalize(), ..self }
    }

    fn heir(self, heir: &str) -> Self {
        Self { heir: Some(bone_name(heir)), ..self }
    }
}

fn trunk() -> [Bone; 5] {
    let above = |skipped: usize| {
        Aim::At(["chest", "upper_chest", "neck", "head"][skipped..].iter().map(|name| (*name).to_owned()).collect())
    };
    let bone = |name: &str, aim, muscles: [&str; 3], most: f32| {
        Bone::new(name, aim, Vec3::NEG_X, &format!("{name} "), muscles.map(|muscle| (muscle, -most, most)))
    };
    let (back, neck) =
        (["Twist Left-Right", "Left-Right", "Front-Back"], ["Turn Left-Right", "Tilt Left-Right", "Nod Down-Up"]);
    [
        bone("Spine", above(0), back, 40.0),
        bone("Chest", above(1), back, 40.0).heir("Spine"),
        bone("UpperChest", above(2), back, 20.0).heir("Chest"),
        bone("Neck", above(3), neck, 40.0).heir("Head"),
        bone("Head", Aim::Along(Vec3::Y), neck, 40.0),
    ]
}

#[rustfmt::skip]
fn limbs(side: &str) -> Vec<Bone> {
    let at = |next: &str| Aim::At(vec![bone_name(&format!("{side} {next}"))]);
    let leg = |name: &str, aim, hinge, prefix: &str, muscles| {
        Bone::new(&format!("{side} {name}"), aim, hinge, &format!("{side} {prefix} "), muscles)
    };
    let arm = |name, aim, hinge, prefix, muscles| Bone { sideways: -1.0, ..leg(name, aim, hinge, prefix, muscles) };
    let level = |bone| Bone { straight: Some((Vec3::X, 5.0)), ..bone };
    let (twist, stretch) = (("Twist In-Out", -90.0, 90.0), ("Stretch", -80.0, 80.0));
    let up_down = ("Up-Down", -50.0, 50.0);
    let mut bones = vec![
        leg("UpperLeg", at("LowerLeg"), Vec3::X, "Upper Leg",
            [("Twist In-Out", -60.0, 60.0), ("In-Out", -60.0, 60.0), ("Front-Back", -90.0, 50.0)]).zero([-0.268, 0.0, 0.0]),
        leg("LowerLeg", at("Foot"), Vec3::NEG_X, "Lower Leg", [twist, NONE, stretch]).zero([0.839, 0.0, 0.0]),
        leg("Foot", Aim::Along(Vec3::NEG_Y), Vec3::X, "Foot", [NONE, ("Twist In-Out", -30.0, 30.0), up_down]),
        leg("Toes", Aim::Along(Vec3::Z), Vec3::X, "Toes", [NONE, NONE, up_down]),
        arm("Shoulder", at("UpperArm"), Vec3::Z, "Shoulder", [NONE, ("Front-Back", -15.0, 15.0), ("Down-Up", -15.0, 30.0)])
            .heir(&format!("{side} UpperArm")),
        level(arm("UpperArm", at("LowerArm"), Vec3::Z, "Arm",
            [twist, ("Front-Back", -100.0, 100.0), ("Down-Up", -60.0, 100.0)]).zero([0.0, -0.268, -0.364])),
        level(arm("LowerArm", at("Hand"), Vec3::Y, "Forearm", [twist, NONE, stretch]).zero([0.0, -0.839, 0.0])),
        arm("Hand", Aim::Onward, Vec3::Z, "Hand", [NONE, ("In-Out", -40.0, 40.0), ("Down-Up", -80.0, 80.0)]),
    ];
    // A finger's sign and range of spread, and how far it is spread at 0.
    for (finger, sideways, spread, splay) in [
        ("Thumb", -1.0, 25.0, -0.125), ("Index", 1.0, 20.0, -0.08), ("Middle", 1.0, 7.5, -0.04),
        ("Ring", -1.0, 7.5, 0.04), ("Little", -1.0, 20.0, 0.08),
    ] {
        let (hinge, curl, outer_zero, base, [min, max], straight) = match finger {
            "Thumb" => (Vec3::NEG_Y, -0.125, [0.0, 0.2, 0.0], 20.0, [-40.0, 35.0], Vec3::new(1.0, 0.0, 1.0).normalize()),
            _ => (Vec3::Z, -0.3, [0.0, 0.0, -0.33], 50.0, [-45.0, 45.0], Vec3::X),
        };
        let joint = |joint: &str, aim, muscles, slack| Bone {
            sideways,
            straight: Some((straight, slack)),
            ..Bone::new(&format!("{side} {finger} {joint}"), aim, hinge, &format!("{side}Hand.{finger}."), muscles)
        };
        bones.extend([
            joint("Proximal", at(&format!("{finger} Intermediate")),
                [NONE, ("Spread", -spread, spread), ("1 Stretched", -base, base)], 10.0).zero([0.0, splay, curl]),
            joint("Intermediate", at(&format!("{finger} Distal")), [NONE, NONE, ("2 Stretched", min, max)], 5.0).zero(outer_zero),
            joint("Distal", Aim::Onward, [NONE, NONE, ("3 Stretched", min, max)], 5.0).zero(outer_zero),
        ]);
    }
    bones
}
