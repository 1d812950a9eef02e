//! Nodes and clips from glTF, with the curve types that bevy_gltf chooses. That crate would bring in the renderer.

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;

use bevy_animation::gltf_curves::SteppedKeyframeCurve;
use bevy_animation::prelude::*;
use bevy_animation::{AnimatedBy, AnimationTargetId, animated_field};
use bevy_curve::{ConstantCurve, Interval, UnevenSampleAutoCurve};
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;
use gltf::animation::Interpolation;
use gltf::animation::util::ReadOutputs;
use gltf::buffer::Source;
use gltf::{Gltf, Node};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Model {
    gltf: Gltf,
    buffers: Vec<Vec<u8>>,
}

fn target_id(node: &Node) -> AnimationTargetId {
    AnimationTargetId::from_name(&Name::new(node.index().to_string()))
}

/// A macro, since the bounds on a curve's values would be longer than its body.
macro_rules! curve {
    ($field:ident, $interpolation:expr, $times:expr, $values:expr) => {{
        let (property, keys): (_, Vec<_>) = (animated_field!(Transform::$field), $times.zip($values).collect());
        match $interpolation {
            _ if keys.len() == 1 => {
                VariableCurve::new(AnimatableCurve::new(property, ConstantCurve::new(Interval::EVERYWHERE, keys[0].1)))
            }
            Interpolation::Linear => {
                VariableCurve::new(AnimatableCurve::new(property, UnevenSampleAutoCurve::new(keys)?))
            }
            Interpolation::Step => VariableCurve::new(AnimatableCurve::new(property, SteppedKeyframeCurve::new(keys)?)),
            Interpolation::CubicSpline => return Err("this peer reads no cubic keys".into()),
        }
    }};
}

impl Model {
    pub fn read(path: &Path) -> Result<Self> {
        let gltf = Gltf::from_slice(&std::fs::read(path)?)?;
        let buffers = gltf.buffers().map(|buffer| match buffer.source() {
            Source::Bin => Ok(gltf.blob.clone().unwrap_or_default()),
            Source::Uri(name) => std::fs::read(path.with_file_name(name)),
        });
        Ok(Self { buffers: buffers.collect::<std::io::Result<_>>()?, gltf })
    }

    pub fn clip(&self, name: &str) -> Result<AnimationClip> {
        let animation = self.gltf.animations().find(|animation| animation.name() == Some(name));
        let mut clip = AnimationClip::default();
        for channel in animation.ok_or_else(|| format!("there is no clip named {name}"))?.channels() {
            let reader = channel.reader(|buffer| Some(&self.buffers[buffer.index()]));
            let (times, kind) = (reader.read_inputs().ok_or("no times")?, channel.sampler().interpolation());
            let curve = match reader.read_outputs().ok_or("no values")? {
                ReadOutputs::Translations(values) => curve!(translation, kind, times, values.map(Vec3::from)),
                ReadOutputs::Rotations(values) => {
                    curve!(rotation, kind, times, values.into_f32().map(Quat::from_array))
                }
                ReadOutputs::Scales(values) => curve!(scale, kind, times, values.map(Vec3::from)),
                ReadOutputs::MorphTargetWeights(_) => continue,
            };
            clip.add_variable_curve_to_target(target_id(&channel.target().node()), curve);
        }
        Ok(clip)
    }

    /// Spawns the scene's nodes under the entity that has the player, and returns the joints.
    pub fn spawn(&self, world: &mut World, player: Entity) -> Vec<Entity> {
        let in_skins: HashSet<_> = self.gltf.skins().flat_map(|skin| skin.joints()).map(|node| node.index()).collect();
        let tops = self.gltf.scenes().take(1).flat_map(|scene| scene.nodes());
        let (mut waiting, mut joints): (Vec<_>, _) = (tops.map(|node| (node, player)).collect(), Vec::new());
        while let Some((node, parent)) = waiting.pop() {
            let (translation, rotation, scale) = node.transform().decomposed();
            let rest = Transform {
                translation: translation.into(),
                rotation: Quat::from_array(rotation),
                scale: scale.into(),
            };
            let entity = world.spawn((rest, target_id(&node), AnimatedBy(player), ChildOf(parent))).id();
            joints.extend(in_skins.contains(&node.index()).then_some(entity));
            waiting.extend(node.children().map(|child| (child, entity)));
        }
        joints
    }
}
