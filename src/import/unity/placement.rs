//! A clip's Root Transform settings, which turn and move it as a whole: Based Upon, and the two offsets.

use glam::{Quat, Vec3};

use super::Yaml;
use super::avatar::{Avatar, Body};
use crate::error::Result;
use crate::import::humanoid::Placed;
use crate::import::limits;
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Channel, Clip, Interpolation, Property, Skeleton};

/// What starts at the height of the character's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Height {
    #[default]
    Original,
    Centre,
    Feet,
}

/// The default is Unity's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Placement {
    /// If not, the body starts facing ahead.
    keeps_heading: bool,
    /// If not, the body starts over the origin.
    keeps_place: bool,
    height: Height,
    /// The root is turned to the right by these degrees and raised by this level, so the pose goes the other way.
    degrees: f32,
    level: f32,
}

impl Placement {
    pub(super) const AS_AUTHORED: Self =
        Self { keeps_heading: true, keeps_place: true, height: Height::Original, degrees: 0.0, level: 0.0 };

    /// A `.meta` and a `.anim` spell the same fields differently.
    pub(super) fn read(fields: &Yaml, spell: fn(&str) -> String) -> Result<Self> {
        let flag = |name: &str| fields.flag(&spell(name));
        Ok(Self {
            keeps_heading: flag("KeepOriginalOrientation"),
            keeps_place: flag("KeepOriginalPositionXZ"),
            height: match fields[&spell("KeepOriginalPositionY")].text() {
                "0" if flag("HeightFromFeet") => Height::Feet,
                "0" => Height::Centre,
                _ => Height::Original,
            },
            degrees: fields.number(&spell("OrientationOffsetY"), 0.0)? as f32,
            level: fields.number(&spell("Level"), 0.0)? as f32,
        })
    }

    pub(super) fn apply(self, clip: &mut Clip, skeleton: &Skeleton, root: &Root) -> Result<()> {
        if self == Self::AS_AUTHORED || clip.channels.is_empty() {
            return Ok(());
        }
        let placed = Placed::of(skeleton, &PlainPose::sample(skeleton, clip, clip.start));
        let (carrier, Body { centre, turn }, sole, size) = match *root {
            Root::Human(avatar) => (avatar.carrier, avatar.body(&placed), avatar.lowest_sole(&placed), avatar.size),
            Root::Node(node) => {
                let rest = Placed::of(skeleton, &PlainPose::rest(skeleton)).rotations[node];
                (
                    node,
                    Body { centre: placed.at(node), turn: placed.rotations[node] * rest.inverse() },
                    placed.at(node).y,
                    1.0,
                )
            }
        };
        let heading = if self.keeps_heading { 0.0 } else { 2.0 * libm::atan2f(turn.y, turn.w) };
        let half = (self.degrees.to_radians() - heading) / 2.0;
        let turn = Quat::from_xyzw(0.0, libm::sinf(half), 0.0, libm::cosf(half));
        let height = match self.height {
            Height::Original => 0.0,
            Height::Centre => centre.y,
            Height::Feet => sole,
        };
        let origin = if self.keeps_place { Vec3::ZERO } else { centre }.with_y(height + self.level * size);
        move_whole(clip, skeleton, carrier, &placed, turn, turn * -origin)
    }
}

/// What tells where a clip's body is.
pub(super) enum Root<'a> {
    Human(&'a Avatar<'a>),
    /// A Generic rig's Root node.
    Node(usize),
}

/// Moves the topmost nodes that move, and the body. The nodes above them stay, so that two clips blend about the body.
/// The clip's keys are linear.
fn move_whole(
    clip: &mut Clip,
    skeleton: &Skeleton,
    carrier: usize,
    placed: &Placed,
    turn: Quat,
    shift: Vec3,
) -> Result<()> {
    let mut moves = vec![false; skeleton.nodes.len()];
    let moving =
        clip.channels.iter().filter(|channel| channel.times.len() > 1 && channel.property != Property::MorphWeights);
    moving.map(|channel| channel.node).chain([carrier]).for_each(|node| moves[node] = true);
    for node in
        (0..moves.len()).filter(|node| moves[*node] && !skeleton.ancestry(*node).skip(1).any(|above| moves[above]))
    {
        let (moved, rest) = (placed.in_parent(skeleton, node, turn, shift), skeleton.nodes[node].rest);
        for property in [Property::Translation, Property::Rotation] {
            let known = clip.channels.iter().position(|channel| (channel.node, channel.property) == (node, property));
            let index = known.unwrap_or_else(|| {
                let values = match property {
                    Property::Translation => rest.translation.to_array().into(),
                    _ => rest.rotation.to_array().into(),
                };
                let (interpolation, times) = (Interpolation::Linear, [clip.start as f32].into());
                clip.channels.push(Channel { node, property, interpolation, times, values });
                clip.channels.len() - 1
            });
            let channel = &mut clip.channels[index];
            let keys = channel.values.chunks(channel.width());
            channel.values = match property {
                Property::Translation => {
                    keys.flat_map(|key| moved.translation(Vec3::from_slice(key)).to_array()).collect()
                }
                _ => keys.flat_map(|key| moved.rotation(Quat::from_slice(key)).to_array()).collect(),
            };
            limits::check_numbers(&channel.values, channel.width(), "key")
                .map_err(|error| error.at(&skeleton.nodes[node].name))?;
        }
    }
    Ok(())
}
