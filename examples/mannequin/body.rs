//! The mannequin's shape: light shells over dark ball joints, like an artist's lay figure.
//!
//! Tables of four columns hold (y, half width, half depth, z of the centre), bottom first.

use glam::{DVec3, dvec3};

use crate::curve::keyed;
use crate::math::{cosine, ease, pitch, roll, sine};
use crate::mesh::{Binding, Mesh, Surface, outline};
use crate::skeleton::{ARM_SPREAD, BALL, HEEL, Joint, Side};

pub struct Material {
    pub name: &'static str,
    /// Linear RGB.
    pub color: [f64; 3],
    pub roughness: f64,
}

/// No blue, orange or red: the viewer gives those colours a meaning.
pub const MATERIALS: [Material; 3] = [
    Material { name: "shell", color: [0.72, 0.68, 0.61], roughness: 0.55 },
    Material { name: "joints", color: [0.055, 0.055, 0.058], roughness: 0.65 },
    Material { name: "trim", color: [0.05, 0.26, 0.22], roughness: 0.3 },
];
const SHELL: usize = 0;
const JOINTS: usize = 1;
const TRIM: usize = 2;

/// One mesh for each material.
pub type Body = [Mesh; MATERIALS.len()];

pub fn build() -> Body {
    let mut body = Body::default();
    trunk(&mut body);
    head(&mut body);
    for side in Side::BOTH {
        arm(&mut body, side);
        hand(&mut body, side);
        leg(&mut body, side);
        shoe(&mut body, side);
    }
    body
}

fn trunk(body: &mut Body) {
    let pelvis = [
        [0.856, 0.0, 0.0, -0.008],
        [0.863, 0.04, 0.05, -0.008],
        [0.89, 0.085, 0.086, -0.01],
        [0.935, 0.138, 0.104, -0.012],
        [0.975, 0.156, 0.104, -0.009],
        [1.015, 0.148, 0.097, -0.003],
        [1.05, 0.135, 0.09, 0.0],
        [1.06, 0.126, 0.083, 0.0],
        [1.062, 0.1, 0.065, 0.0],
    ];
    let waist = [
        [1.03, 0.128, 0.083, 0.0],
        [1.075, 0.118, 0.079, 0.002],
        [1.115, 0.116, 0.079, 0.004],
        [1.16, 0.12, 0.083, 0.004],
        [1.23, 0.125, 0.088, 0.004],
    ];
    let chest = [
        [1.14, 0.1, 0.07, 0.004],
        [1.14, 0.122, 0.086, 0.004],
        [1.152, 0.129, 0.093, 0.004],
        [1.21, 0.139, 0.103, 0.005],
        [1.27, 0.153, 0.111, 0.006],
        [1.325, 0.162, 0.113, 0.005],
        [1.375, 0.168, 0.106, 0.0],
        [1.42, 0.168, 0.087, -0.007],
        [1.448, 0.15, 0.074, -0.011],
        [1.47, 0.104, 0.062, -0.013],
        [1.49, 0.058, 0.052, -0.013],
        [1.492, 0.0, 0.0, -0.013],
    ];
    let neck = [
        [1.46, 0.052, 0.05, -0.013],
        [1.5, 0.043, 0.045, -0.009],
        [1.54, 0.041, 0.044, -0.003],
        [1.6, 0.044, 0.046, 0.0],
    ];
    let spine = |p: DVec3| match p.y {
        ..1.11 => Binding::across([Joint::Hips, Joint::Spine], [1.03, 1.11], p.y),
        _ => Binding::across([Joint::Spine, Joint::Chest], [1.11, 1.24], p.y),
    };
    // The lower edge arches in front, like a rib cage, which tells front from back at a glance.
    let arch =
        |p: DVec3| p + DVec3::Y * 0.04 * ease(1.29, 1.14, p.y) * ease(0.0, 0.06, p.z) * ease(0.13, 0.0, p.x.abs());
    body[SHELL].add(&Surface::stack(24, 2.2, &pelvis), spine);
    body[JOINTS].add(&Surface::stack(24, 2.2, &waist), spine);
    body[SHELL].add(&Surface::stack(24, 2.3, &chest).map(arch), spine);
    body[JOINTS].add(&Surface::stack(12, 2.0, &neck), |p| match p.y {
        ..1.52 => Binding::across([Joint::Chest, Joint::Neck], [1.46, 1.52], p.y),
        _ => Binding::across([Joint::Neck, Joint::Head], [1.52, 1.6], p.y),
    });
}

/// A point on the head, an egg that narrows to a chin. Both angles are in turns, from straight ahead.
fn skull(around: f64, up: f64, lift: f64) -> DVec3 {
    let jaw = ease(0.2, -1.0, sine(up));
    let radii = dvec3(0.083 - 0.008 * jaw, 0.119, 0.1 - 0.014 * jaw) + lift;
    let direction = dvec3(sine(around) * cosine(up), sine(up), cosine(around) * cosine(up));
    dvec3(0.0, 1.631, 0.006 + 0.03 * jaw) + radii * direction
}

fn head(body: &mut Body) {
    let rings =
        (-7..=7).map(|up| (0..24).map(move |i| skull(f64::from(i) / 24.0, f64::from(up) / 28.0, 0.0)).collect());
    body[SHELL].add(&Surface { rings: rings.collect() }, |_| Binding::rigid(Joint::Head));

    // The visor rises out of the skull in rings of (size, height) that shrink toward its middle.
    let rings = [(1.04, -0.003), (0.98, 0.004), (0.8, 0.005), (0.55, 0.005), (0.28, 0.005), (0.0, 0.005)].map(
        |(size, lift)| outline(24, 2.8).map(|p| skull(-0.19 * size * p.x, 0.004 + 0.042 * size * p.y, lift)).collect(),
    );
    body[TRIM].add(&Surface { rings: rings.into() }, |_| Binding::rigid(Joint::Head));
}

/// Carries a surface that was modelled for the left side, about the origin, to `joint`.
fn place(surface: Surface, side: Side, joint: Joint) -> Surface {
    let surface = if side == Side::Left { surface } else { surface.mirrored() };
    surface.map(|point| point + joint.rest())
}

/// Adds a part of an arm that was modelled hanging straight down from `joint`.
fn add_to_arm(mesh: &mut Mesh, surface: Surface, side: Side, joint: Joint) {
    mesh.add(&place(surface.map(|point| roll(ARM_SPREAD) * point), side, joint), |_| Binding::rigid(joint));
}

fn arm(body: &mut Body, side: Side) {
    let upper_arm = [
        [-0.262, 0.032, 0.034, 0.0],
        [-0.17, 0.04, 0.045, 0.002],
        [-0.085, 0.046, 0.049, 0.0],
        [-0.035, 0.048, 0.05, 0.0],
    ];
    let forearm = [
        [-0.232, 0.02, 0.025, 0.0],
        [-0.16, 0.028, 0.032, 0.0],
        [-0.08, 0.038, 0.041, 0.0],
        [-0.026, 0.033, 0.035, 0.0],
    ];
    add_to_arm(&mut body[JOINTS], Surface::ball(16, 0.051), side, Joint::UpperArm(side));
    add_to_arm(&mut body[SHELL], Surface::capsule(16, 5, [0.012, 0.014], &upper_arm), side, Joint::UpperArm(side));
    add_to_arm(&mut body[JOINTS], Surface::ball(12, 0.034), side, Joint::Forearm(side));
    add_to_arm(&mut body[SHELL], Surface::capsule(12, 6, [0.008, 0.012], &forearm), side, Joint::Forearm(side));
}

fn hand(body: &mut Body, side: Side) {
    let mitten = [
        [-0.16, 0.009, 0.028, 0.003],
        [-0.125, 0.012, 0.038, 0.002],
        [-0.085, 0.016, 0.042, 0.001],
        [-0.05, 0.018, 0.037, 0.001],
        [-0.018, 0.016, 0.025, 0.0],
    ];
    let thumb = [[-0.07, 0.009, 0.009, 0.0], [-0.04, 0.011, 0.012, 0.002], [0.0, 0.014, 0.016, 0.0]];
    // The fingers curl a little toward the palm, as a relaxed hand's do.
    let curl = |p: DVec3| p + DVec3::X * keyed(p.y, &[(-0.2, -0.032), (-0.14, -0.011), (-0.08, 0.002), (0.0, 0.0)]);
    let splay = |p: DVec3| dvec3(-0.004, -0.036, 0.018) + roll(-16.0) * pitch(-33.0) * p;
    let joint = Joint::Hand(side);
    add_to_arm(&mut body[JOINTS], Surface::ball(8, 0.022), side, joint);
    add_to_arm(&mut body[SHELL], Surface::capsule(10, 5, [0.016, 0.008], &mitten).map(curl), side, joint);
    add_to_arm(&mut body[SHELL], Surface::capsule(6, 3, [0.009, 0.01], &thumb).map(splay), side, joint);
}

fn leg(body: &mut Body, side: Side) {
    let thigh = [
        [-0.39, 0.047, 0.049, 0.019],
        [-0.29, 0.059, 0.065, 0.017],
        [-0.15, 0.074, 0.081, 0.01],
        [-0.045, 0.073, 0.077, 0.002],
    ];
    let shin = [
        [-0.392, 0.028, 0.031, -0.019],
        [-0.31, 0.032, 0.036, -0.018],
        [-0.2, 0.047, 0.052, -0.019],
        [-0.12, 0.053, 0.058, -0.016],
        [-0.036, 0.045, 0.047, -0.003],
    ];
    let mut add = |material: usize, surface: Surface, joint: Joint| {
        body[material].add(&place(surface, side, joint), |_| Binding::rigid(joint));
    };
    add(JOINTS, Surface::ball(16, 0.072), Joint::Thigh(side));
    add(SHELL, Surface::capsule(16, 7, [0.018, 0.045], &thigh), Joint::Thigh(side));
    add(JOINTS, Surface::ball(14, 0.047), Joint::Shin(side));
    add(SHELL, Surface::capsule(14, 8, [0.01, 0.018], &shin), Joint::Shin(side));
    add(JOINTS, Surface::ball(10, 0.033).map(|p| p + DVec3::Y * 0.008), Joint::Foot(side));
}

fn shoe(body: &mut Body, side: Side) {
    // Rows of (height, half width, back, front). The sole's back edge is the point that the foot rolls on.
    let sole = [[0.0, 0.046, HEEL.z, 0.2], [0.016, 0.048, HEEL.z - 0.002, 0.203]];
    let upper = [
        sole[1],
        [0.032, 0.046, -0.061, 0.195],
        [0.046, 0.041, -0.059, 0.16],
        [0.062, 0.038, -0.055, 0.1],
        [0.08, 0.035, -0.048, 0.056],
        [0.086, 0.027, -0.036, 0.036],
        [0.086, 0.0, 0.0, 0.0],
    ];
    // The tread fans out from under the ball, so that it folds where the toes do.
    let tread = [[0.0, 0.0, BALL.z, BALL.z], sole[0]];
    for (material, rows) in [(TRIM, &tread[..]), (TRIM, &sole), (SHELL, &upper)] {
        let rows: Vec<_> = rows
            .iter()
            .map(|&[height, width, back, front]| [HEEL.y + height, width, (front - back) / 2.0, (front + back) / 2.0])
            .collect();
        let narrow_heel = |p: DVec3| p.with_x(p.x * (0.8 + 0.25 * ease(-0.02, BALL.z, p.z)));
        let surface = place(Surface::stack(20, 2.5, &rows).map(narrow_heel), side, Joint::Foot(side));
        let joints = [Joint::Foot(side), Joint::Toe(side)];
        body[material].add(&surface, |p| Binding::across(joints, [BALL.z - 0.03, BALL.z + 0.01], p.z));
    }
}
