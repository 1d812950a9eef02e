//! A character ready to be posed: its measured clips, and how captured joints fit its nodes.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::motion::{Body, Examined, Feet, Travel};
use super::{EngineRules, Models, Placement, Smoothing, SpeedSource};
use crate::rig::pose::{Part, Pose, orientation};
use crate::rig::{Event, Skeleton, Transform};

/// A clip as it will be played: cut or joined, with its way over the ground.
#[derive(Clone, Debug)]
pub(crate) struct MeasuredClip {
    pub motion: Arc<Examined>,
    /// Where the clip begins on its file's time axis, in seconds.
    pub start: f64,
    /// With times on that axis.
    pub events: Vec<Event>,
    pub looping: bool,
    /// Whether it does not loop only because it ends far from where it began.
    pub is_guessed_to_play_once: bool,
    /// In the character's space.
    pub travel: Travel,
    /// In metres a second: the mean, or for an in-place run-stop the speed it starts at.
    pub ground_speed: f64,
    pub speed_source: SpeedSource,
    /// The index of the clip that it is blended with in step.
    pub partner: Option<usize>,
}

/// Models that have been stood on the ground, with their feet found and their clips measured.
#[derive(Clone, Debug)]
pub(crate) struct Character {
    pub models: Arc<Models>,
    /// The same as `models.body`.
    pub body: Arc<Body>,
    /// The last clip is the rest pose.
    pub clips: Vec<MeasuredClip>,
    pub placement: Placement,
    pub feet: Arc<Feet>,
    /// The nodes whose meshes are not drawn.
    pub hidden: Vec<usize>,
    /// For a game that sends poses: which of its joints drives each node.
    pub fit: Option<Fit>,
    /// For a game that sent its own clips: how it mixes them.
    pub engine: Option<Arc<EngineRules>>,
    /// The index of the clip that it stands in.
    pub idle: Option<usize>,
    pub smoothing: Smoothing,
}

impl Character {
    /// In metres.
    pub fn height(&self) -> f64 {
        f64::from(self.body.height) * self.placement.scale
    }

    /// The part of a pose that it takes to place the soles.
    pub fn legs_part(&self) -> Part {
        Part::placing(&self.body.rig.skeleton, self.feet.points.iter().map(|point| point.node))
    }

    pub fn node_name(&self, node: usize) -> &str {
        &self.body.rig.skeleton.nodes[node].name
    }

    pub fn foot_names(&self) -> Vec<&str> {
        self.feet.feet.iter().map(|foot| self.node_name(foot.node)).collect()
    }
}

impl MeasuredClip {
    /// Each foot's name with the seconds for which it is planted, on the file's axis. A contact across a loop's seam is two.
    pub fn contacts<'a>(&'a self, character: &'a Character) -> impl Iterator<Item = (&'a str, [f64; 2])> {
        let track = &self.motion.track;
        let time = move |step: usize| self.start + self.motion.length * step as f64 / track.steps as f64;
        character.foot_names().into_iter().zip(&track.feet).flat_map(move |(name, foot)| {
            let runs = foot
                .planted
                .chunk_by(|a, b| a == b)
                .scan(0, |end, run| Some((run[0], std::mem::replace(end, *end + run.len()), *end)));
            runs.filter(|(is_planted, ..)| *is_planted).map(move |(_, from, to)| (name, [time(from), time(to)]))
        })
    }
}

/// Which joint of a captured pose drives each node.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    /// For each node, its joint and `joint_from_node`: the model's scale, and the turn to the engine's own axes.
    /// Without that, the node is the joint itself, and keeps the scale that its clips give it.
    pub drivers: Vec<Option<(usize, Option<Mat3A>)>>,
}

/// A joint's position and rotation in a captured pose, which has seven numbers for each joint.
#[inline]
pub(crate) fn joint_transform(pose: &[f32], joint: usize) -> (Vec3, Quat) {
    (Vec3::from_slice(&pose[7 * joint..]), Quat::from_slice(&pose[7 * joint + 3..]))
}

impl Fit {
    /// Puts each driven node where its joint is. The others keep their local transforms.
    pub fn apply(
        &self,
        skeleton: &Skeleton,
        character_from_model: Affine3A,
        captured: &[f32],
        pose: &mut Pose,
        character_from_node: &mut Vec<Affine3A>,
    ) {
        character_from_node.clear();
        for (index, (node, driver)) in skeleton.nodes.iter().zip(&self.drivers).enumerate() {
            let parent = node.parent.map_or(character_from_model, |parent| character_from_node[parent]);
            let driven = driver.and_then(|(joint, joint_from_node)| {
                let (at, turn) = joint_transform(captured, joint);
                let (scale, rotation, translation) = match joint_from_node {
                    Some(joint_from_node) => {
                        let matrix3 = Mat3A::from_quat(turn) * joint_from_node;
                        (parent.inverse() * Affine3A { matrix3, translation: at.into() })
                            .to_scale_rotation_translation()
                    }
                    None => {
                        let rotation = orientation(&parent).inverse() * turn;
                        (pose.local(index).scale, rotation, parent.inverse().transform_point3(at))
                    }
                };
                let local = Transform { translation, rotation: rotation.normalize(), scale };
                (local.translation.is_finite() && local.rotation.is_finite() && scale.is_finite()).then_some(local)
            });
            driven.inspect(|local| pose.set_local(index, *local));
            character_from_node.push(parent * driven.unwrap_or_else(|| pose.local(index)).to_affine());
        }
    }
}
