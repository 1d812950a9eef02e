//! The character that a game sent, with nothing to find or to match.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::binding::{Binding, floor_of, without_machinery};
use super::skeleton::{Arrangement, feet};
use super::{About, Assets, Surface};
use crate::character::{EngineRules, Fit, Models, Placement};
use crate::error::Result;
use crate::plan::Plan;
use crate::rig::{AlphaMode, Channel, Clip, Material, Mesh, Primitive, Rig, Skin};
use crate::setup::{Edit, Key, Setup, list_value};
use crate::trace::Overlay;

/// For a surface with no colour of its own.
const GREY: Vec3 = Vec3::splat(0.6);
/// These say how to make a clip from a model's, and the game has sent it ready made.
const CLIP_MAKING: [&str; 7] = ["source", "range", "loop", "mirror", "reverse", "missing", "duration"];

/// `lender` is a model that may have the textures.
pub(super) fn models(about: &About, assets: &Assets, lender: Option<&Models>) -> Arc<Models> {
    let arrangement = Arrangement::of(&about.joints, &vec![false; about.joints.len()]);
    let node_of = |joint: usize| arrangement.places[joint];
    let clip = |clip: &Arc<Clip>| {
        let channels = clip.channels.iter().map(|channel| Channel { node: node_of(channel.node), ..channel.clone() });
        Clip { channels: channels.collect(), ..Clip::clone(clip) }
    };
    let mut rig = Rig {
        skeleton: arrangement.skeleton(&about.joints, |joint| about.locals[joint]),
        clips: assets.clips.iter().map(clip).collect(),
        textures: lender.map_or(Vec::new(), |lender| lender.body.rig.textures.clone()),
        ..Rig::default()
    };
    for (index, surface) in assets.surfaces.iter().enumerate() {
        let joints: Vec<usize> = surface.skin.joints.iter().map(|joint| node_of(*joint)).collect();
        let primitives = [Primitive { material: Some(index), ..surface.primitive.clone() }].into();
        rig.meshes.push(Mesh { node: joints[0], skin: Some(index), primitives });
        rig.skins.push(Skin { joints, joint_from_mesh: surface.skin.joint_from_mesh.clone() });
        rig.materials.push(material(surface, lender));
    }
    Models::of_a_game(rig, about.own_unit.map_or(1.0, f32::recip))
}

fn material(surface: &Surface, lender: Option<&Models>) -> Material {
    let materials = lender.filter(|_| !surface.primitive.uvs.is_empty()).map(|lender| &lender.body.rig.materials);
    let lent = materials.and_then(|materials| {
        let named = materials.iter().find(|material| Some(&material.name) == surface.material.as_ref());
        named.filter(|material| material.texture.is_some())
    });
    let (name, base_color) = (surface.material.clone().unwrap_or_default(), surface.color.unwrap_or(GREY).extend(1.0));
    let plain = Material { name, base_color, texture: None, alpha: AlphaMode::Opaque, double_sided: true };
    lent.map_or(plain, |lent| Material { double_sided: true, ..lent.clone() })
}

pub(super) fn bind(about: &About, models: &Arc<Models>, has_poses: bool, setup: &Setup) -> Result<Binding> {
    let plan = Plan::for_a_game(models.clone(), fitting(setup, models)?)?;
    let mut character = Arc::unwrap_or_clone(plan.character.clone());
    let (body, rules) = (&models.body, EngineRules::new(&models.body.rig, about.mix_rule));
    let floor = floor_of(body.floor, body.height);
    character.placement = Placement { character_from_model: Affine3A::IDENTITY, floor, ..character.placement };
    let nodes = body.rig.skeleton.nodes.iter().enumerate();
    let drivers = nodes.map(|(index, node)| rules.is_plain(index).then_some((node.file_index, None)));
    character.fit = has_poses.then(|| Fit { drivers: drivers.collect() });
    character.engine = Some(Arc::new(rules));
    Ok(Binding { plan, character: Arc::new(character) })
}

/// The setup without what speaks of a model's file, or of clips that the game has not sent.
fn fitting(setup: &Setup, models: &Models) -> Result<Setup> {
    let (settings, reset) = (setup.settings(), |parts: &[&str]| Edit::reset(Key::new(parts)));
    let is_sent = |name: &str| models.body.rig.clips.iter().any(|clip| clip.name == name);
    let mut edits = vec![
        reset(&["humanoid"]),
        reset(&["character", "hide"]),
        reset(&["character", "clip_start"]),
        Edit::set(Key::new(&["character", "scale"]), 1.0),
        Edit::set(Key::new(&["character", "facing"]), 0.0),
        Edit::set(Key::new(&["character", "feet"]), list_value(feet(models, setup))),
    ];
    let roles = settings.roles.iter().filter(|(_, clip)| !clip.is_empty() && !is_sent(clip));
    edits.extend(roles.map(|(role, _)| reset(&["roles", role.name()])));
    for name in settings.clips.keys() {
        match is_sent(name) {
            true => edits.extend(CLIP_MAKING.map(|key| reset(&["clips", name, key]))),
            false => edits.push(reset(&["clips", name])),
        }
    }
    without_machinery(setup)?.edited(&edits)
}

/// How one of the game's layers goes over those below it. One that the tree leaves out replaces them everywhere.
pub(super) fn overlay(assets: &Assets, models: &Models, layer: usize) -> Overlay {
    let (given, nodes) = (assets.tree.layers.get(layer).cloned().unwrap_or_default(), &models.body.rig.skeleton.nodes);
    let mut is_moved = vec![given.mask.is_none(); nodes.len()];
    given.mask.iter().flatten().for_each(|joint| is_moved[*joint] = true);
    Overlay {
        nodes: nodes.iter().map(|node| is_moved[node.file_index]).collect(),
        is_additive: given.additive == Some(true),
        premultiplies: given.premultiply == Some(true),
    }
}
