//! A stand-in mesh for a rig that has none: an octahedron for each bone and a ball for each joint.

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};

use crate::rig::pose::orientation;
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Influence, Primitive, Rig};

const MAX_JOINTS: usize = 4096;
const BONE_COLOR: Vec4 = Vec4::ONE;
const JOINT_COLOR: Vec4 = Vec4::new(0.45, 0.47, 0.52, 1.0);

struct Joint {
    node: usize,
    /// The node at the other end of its bone.
    parent: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Bones {
    joints: Vec<Joint>,
}

impl Bones {
    pub fn new(rig: &Rig) -> Self {
        let is_joint = choose_joints(rig);
        let nodes = rig.skeleton.nodes.iter().enumerate().filter(|&(index, _)| is_joint[index]);
        let joints = nodes.map(|(index, node)| Joint { node: index, parent: node.parent.filter(|&p| is_joint[p]) });
        Self { joints: joints.take(MAX_JOINTS).collect() }
    }

    /// Unit shapes, each skinned to one of [`Self::matrices`].
    pub fn primitive(&self) -> Primitive {
        let (bone, ball) = (bone_triangles(), ball_triangles());
        let mut primitive = Primitive { influences_per_vertex: 1, ..Primitive::default() };
        for joint in 0..2 * self.joints.len() as u32 {
            let is_bone = joint % 2 == 0;
            for &position in if is_bone { &bone } else { &ball }.as_flattened() {
                primitive.indices.push(primitive.positions.len() as u32);
                primitive.positions.push(position);
                primitive.normals.push(if is_bone { Vec3::ZERO } else { position });
                primitive.colors.push(if is_bone { BONE_COLOR } else { JOINT_COLOR });
                primitive.influences.push(Influence { joint, weight: 1.0 });
            }
        }
        primitive
    }

    /// The bone's and then the ball's matrix for each joint. They are fitted to the pose, as bones may stretch.
    pub fn matrices(&self, place: impl Fn(usize) -> Affine3A, height: f32) -> impl Iterator<Item = Affine3A> {
        self.joints.iter().flat_map(move |joint| {
            let tip = Vec3::from(place(joint.node).translation);
            let parent = place(joint.parent.unwrap_or(joint.node));
            let base = Vec3::from(parent.translation);
            let length = tip.distance(base);
            let width = (length * 0.14).min(height * 0.02);
            // Turning from the parent's own axes keeps the twist of the limb visible.
            let roll = orientation(&parent);
            let aim = Quat::from_rotation_arc(Vec3::Y, (roll.inverse() * (tip - base)).normalize_or(Vec3::Y));
            let radius = (width * 0.6).max(height * 0.003).min(height * 0.01);
            [
                Affine3A::from_scale_rotation_translation(vec3(width, length, width), roll * aim, base),
                Affine3A::from_scale_rotation_translation(Vec3::splat(radius), Quat::IDENTITY, tip),
            ]
        })
    }
}

/// The joints of the skins; failing that, what the clips move; failing that, every node.
fn choose_joints(rig: &Rig) -> Vec<bool> {
    let nodes = &rig.skeleton.nodes;
    let mut is_joint = vec![false; nodes.len()];
    rig.skins.iter().flat_map(|skin| &skin.joints).for_each(|&node| is_joint[node] = true);
    if !is_joint.contains(&true) {
        rig.clips.iter().flat_map(|clip| &clip.channels).for_each(|channel| is_joint[channel.node] = true);
        for (index, node) in nodes.iter().enumerate() {
            is_joint[index] |= node.parent.is_some_and(|parent| is_joint[parent]);
        }
    }
    if !is_joint.contains(&true) {
        is_joint.fill(true);
    }

    // A root between the feet is no part of the body, and a bone from it would look like a third leg.
    let rest = PlainPose::rest(&rig.skeleton).model_from_nodes(&rig.skeleton);
    let heights = || rest.iter().map(|matrix| matrix.translation.y);
    let (bottom, top) = (heights().fold(0.0, f32::min), heights().fold(0.0, f32::max));
    if nodes.len() > 8 && -bottom < 0.1 * top {
        for (is_joint, matrix) in is_joint.iter_mut().zip(&rest) {
            *is_joint &= matrix.translation.length() > 0.01 * top;
        }
    }
    is_joint
}

/// From the origin to +Y, and widest near its base.
fn bone_triangles() -> Vec<[Vec3; 3]> {
    let place = |corner: Vec3| corner.with_y(if corner.y == 0.0 { 0.18 } else { corner.y.max(0.0) });
    octahedron().map(|triangle| triangle.map(place)).collect()
}

fn ball_triangles() -> Vec<[Vec3; 3]> {
    let split = |[a, b, c]: [Vec3; 3]| {
        let [ab, bc, ca] = [a + b, b + c, c + a].map(Vec3::normalize);
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
    };
    octahedron().flat_map(split).collect()
}

fn octahedron() -> impl Iterator<Item = [Vec3; 3]> {
    let edges = [[Vec3::Z, Vec3::X], [Vec3::X, Vec3::NEG_Z], [Vec3::NEG_Z, Vec3::NEG_X], [Vec3::NEG_X, Vec3::Z]];
    edges.into_iter().flat_map(|[a, b]| [[a, b, Vec3::Y], [b, a, Vec3::NEG_Y]])
}
