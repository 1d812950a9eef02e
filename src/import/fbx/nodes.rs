//! The node tree, in metres with Y up.

use glam::{Affine3A, DMat3, DQuat, DVec3, Quat};
use ufbx::{CoordinateAxis, Scene};

use super::scene::{rotation, vector};
use crate::error::{Error, Result};
use crate::import::limits::{self, check_field};
use crate::import::names;
use crate::import::oddities::Oddities;
use crate::rig::{Node, Skeleton, Transform, unit_rotation};

/// A change of axes and units. A negative scale changes the handedness.
#[derive(Clone, Copy)]
pub(super) struct Space {
    turn: DQuat,
    pub scale: f64,
}

impl Space {
    const SAME: Self = Self { turn: DQuat::IDENTITY, scale: 1.0 };

    fn of(scene: &Scene) -> Result<Self> {
        let axis = |axis: CoordinateAxis| match axis {
            CoordinateAxis::PositiveX => DVec3::X,
            CoordinateAxis::NegativeX => DVec3::NEG_X,
            CoordinateAxis::PositiveY => DVec3::Y,
            CoordinateAxis::NegativeY => DVec3::NEG_Y,
            CoordinateAxis::PositiveZ => DVec3::Z,
            CoordinateAxis::NegativeZ => DVec3::NEG_Z,
            CoordinateAxis::Unknown => DVec3::ZERO,
        };
        let (axes, unit) = (&scene.settings.axes, scene.settings.unit_meters);
        if !(1e-9..=1e9).contains(&unit) {
            return Err(Error::new(format!("{unit} m is not a usable unit")).at("UnitScaleFactor"));
        }
        let basis = DMat3::from_cols(axis(axes.right), axis(axes.up), axis(axes.front)).transpose();
        Ok(match basis.determinant() {
            0.0 => Self { scale: unit, ..Self::SAME },
            sign => Self { turn: DQuat::from_mat3(&(basis * sign)), scale: unit * sign },
        })
    }

    pub fn translation(self, translation: ufbx::Vec3) -> [f32; 3] {
        (self.turn * vector(translation) * self.scale).as_vec3().to_array()
    }

    pub fn rotation(self, turn: ufbx::Quat) -> Quat {
        let numbers = (self.turn * rotation(turn)).as_quat();
        if numbers.is_finite() { unit_rotation(numbers.to_array()).unwrap_or(Quat::IDENTITY) } else { numbers }
    }

    pub fn scale(self, scale: ufbx::Vec3) -> [f32; 3] {
        (vector(scale) * self.scale).as_vec3().to_array()
    }
}

pub(super) struct Tree {
    pub skeleton: Skeleton,
    pub model_from_file: Space,
    /// By ufbx's `typed_id`. The file's implicit root has none.
    nodes: Vec<Option<usize>>,
}

impl Tree {
    pub fn node(&self, typed_id: u32) -> Option<usize> {
        *self.nodes.get(typed_id as usize)?
    }

    /// What takes the node's own values to the rig's. The top nodes bear the change of axes and units.
    pub fn space(&self, node: usize) -> Space {
        if self.skeleton.nodes[node].parent.is_none() { self.model_from_file } else { Space::SAME }
    }
}

/// A mesh's blend channels, in the order of its node's morph weights.
pub(super) fn blend_channels(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::BlendChannel> {
    node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers).flat_map(|deformer| &deformer.channels)
}

pub(super) fn read(scene: &Scene, oddities: &mut Oddities) -> Result<Tree> {
    // The file's own nodes in its order, then those that ufbx made to carry a scale.
    let mut in_file_order: Vec<&ufbx::Node> = (&scene.nodes).into_iter().filter(|node| !node.is_root).collect();
    in_file_order.sort_by_key(|node| (node.is_scale_helper, node.element.element_id));
    let (mut children, mut pending) = (vec![Vec::new(); scene.nodes.len()], Vec::new());
    for (file_index, &node) in in_file_order.iter().enumerate().rev() {
        match node.parent.as_ref().filter(|parent| !parent.is_root) {
            Some(parent) => children[parent.element.typed_id as usize].push((file_index, node)),
            None => pending.push((file_index, node)),
        }
    }

    let (skeleton, nodes) = (Skeleton::default(), vec![None; scene.nodes.len()]);
    let (mut tree, mut placed) = (Tree { skeleton, nodes, model_from_file: Space::of(scene)? }, Vec::<Affine3A>::new());
    while let Some((file_index, source)) = pending.pop() {
        let here = |error: Error| error.at(names::place("node", file_index, Some(&source.element.name)));
        let parent = source.parent.as_ref().and_then(|parent| tree.node(parent.element.typed_id));
        let name = match parent.filter(|_| source.is_scale_helper) {
            Some(parent) => format!("{} scale", tree.skeleton.nodes[parent].name),
            None => names::given(Some(&source.element.name)).unwrap_or_else(|| Node::name_by_index(file_index)),
        };
        let (space, local) =
            (if parent.is_none() { tree.model_from_file } else { Space::SAME }, source.local_transform);
        let rest = Transform {
            translation: space.translation(local.translation).into(),
            rotation: space.rotation(local.rotation),
            scale: space.scale(local.scale).into(),
        };
        check_field(&rest.to_affine().to_cols_array(), "transform").map_err(here)?;
        placed.push(parent.map_or(Affine3A::IDENTITY, |parent| placed[parent]) * rest.to_affine());
        check_field(&placed[placed.len() - 1].to_cols_array(), "transform with its parents'").map_err(here)?;

        let rest_morphs = &mut tree.skeleton.rest_morphs;
        let first_morph = rest_morphs.len();
        rest_morphs.extend(blend_channels(source).take(limits::MORPH_WEIGHTS + 1).map(|channel| channel.weight as f32));
        limits::check(rest_morphs.len(), limits::MORPH_WEIGHTS, "morph weights").map_err(here)?;
        check_field(&rest_morphs[first_morph..], "blend shape weights").map_err(here)?;
        let morphs = first_morph..rest_morphs.len();
        tree.nodes[source.element.typed_id as usize] = Some(tree.skeleton.nodes.len());
        tree.skeleton.nodes.push(Node { name, file_index, parent, rest, morphs });
        pending.append(&mut children[source.element.typed_id as usize]);
    }
    names::note_repeated_nodes(&tree.skeleton, oddities);
    Ok(tree)
}
