//! Pairs the source's nodes with the character's, by name.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use crate::error::{Error, Result};
use crate::import::Model;
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::{Channel, Node, Property, Rig};

/// The dot product of two rotations that are 45° apart, which is halfway to another up axis.
const SAME_AXES: f32 = 0.924;

/// A one-to-one pairing of some of the nodes.
pub(super) struct Matches {
    /// For each node of the source.
    pub in_character: Vec<Option<usize>>,
    /// For each node of the character.
    pub in_source: Vec<Option<usize>>,
}

impl Matches {
    pub fn by_name(source: &Rig, character: &Rig) -> Self {
        let sides = [source, character];
        let [in_character, in_source] = sides.map(|rig| vec![None; rig.skeleton.nodes.len()]);
        let mut matches = Self { in_character, in_source };
        let spellings: [fn(&str) -> String; 3] = [str::to_owned, |name| without_prefix(name).to_owned(), loosely];
        let keys = spellings.map(|spell| {
            sides.map(|rig| rig.skeleton.nodes.iter().map(|node| spell(authored_name(node))).collect::<Vec<_>>())
        });
        for [source_keys, character_keys] in &keys {
            matches.pair_unique(source_keys, character_keys);
        }
        let [.., [source_keys, character_keys]] = &keys;
        matches.pair_repeated(source, source_keys, character, character_keys);
        matches
    }

    fn pair(&mut self, source_node: usize, character_node: usize) {
        self.in_character[source_node] = Some(character_node);
        self.in_source[character_node] = Some(source_node);
    }

    fn pair_unique(&mut self, source_keys: &[String], character_keys: &[String]) {
        let mut holders: HashMap<&str, [Vec<usize>; 2]> = HashMap::new();
        let sides = [(source_keys, &self.in_character), (character_keys, &self.in_source)];
        for (side, (keys, partners)) in sides.into_iter().enumerate() {
            for (node, key) in
                keys.iter().enumerate().filter(|&(node, key)| partners[node].is_none() && !key.is_empty())
            {
                holders.entry(key).or_default()[side].push(node);
            }
        }
        for [in_source, in_character] in holders.into_values() {
            if let (&[source_node], &[character_node]) = (&*in_source, &*in_character) {
                self.pair(source_node, character_node);
            }
        }
    }

    /// Repeated and missing names go by the parent, then by whether the node carries a mesh, then by order.
    fn pair_repeated(&mut self, source: &Rig, source_keys: &[String], character: &Rig, character_keys: &[String]) {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        enum Parent {
            Top,
            Node(usize),
            Any,
        }
        let descriptions = |parent: Option<Parent>, has_mesh: bool, key: &str| {
            let parents = parent.into_iter().chain((!key.is_empty()).then_some(Parent::Any));
            parents.flat_map(move |parent| [(parent, Some(has_mesh)), (parent, None)])
        };
        let [source_meshes, character_meshes] = [source, character].map(mesh_carriers);

        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, node) in character.skeleton.nodes.iter().enumerate() {
            let (key, parent) = (&character_keys[index], node.parent.map_or(Parent::Top, Parent::Node));
            for description in descriptions(Some(parent), character_meshes[index], key) {
                waiting.entry((key, description)).or_default().push_back(index);
            }
        }
        for (index, node) in source.skeleton.nodes.iter().enumerate() {
            if self.in_character[index].is_some() {
                continue;
            }
            let key = &source_keys[index];
            let parent = node.parent.map_or(Some(Parent::Top), |parent| self.in_character[parent].map(Parent::Node));
            let found = descriptions(parent, source_meshes[index], key).find_map(|description| {
                let queue = waiting.get_mut(&(key, description))?;
                std::iter::from_fn(|| queue.pop_front()).find(|&candidate| self.in_source[candidate].is_none())
            });
            if let Some(character_node) = found {
                self.pair(index, character_node);
            }
        }
    }

    /// Notes the joints that did not match, and refuses a skeleton that has too little in common.
    pub fn review(&self, source: &Rig, character: &Rig, character_path: &Path, oddities: &mut Oddities) -> Result<()> {
        let (of_source, of_character) = (Tally::of(source, &self.in_character), Tally::of(character, &self.in_source));
        // Either side may have many extra joints, for a face or a cape. A shared `root` or `Head` proves nothing.
        let is_mostly_apart = |tally: &Tally<'_>| tally.matched * 2 <= tally.unmatched.len();
        if is_mostly_apart(&of_source) && is_mostly_apart(&of_character) {
            let examples = |tally: &Tally<'_>| {
                let quoted: Vec<String> = tally.unmatched.iter().take(3).map(|name| format!("`{name}`")).collect();
                if quoted.is_empty() { "no others".to_owned() } else { quoted.join(", ") }
            };
            return Err(Error::new(format!(
                "its clips are for a different skeleton than that of {}: {} of {} joints match by name \
                 (it has {}; the character has {}); if both are humanoids, name their bones under \
                 [humanoid] in the setup; otherwise open this file alone",
                character_path.display(),
                of_source.matched,
                of_source.matched + of_source.unmatched.len(),
                examples(&of_source),
                examples(&of_character),
            )));
        }
        of_source.unmatched.iter().for_each(|name| oddities.note(Oddity::UnmatchedJoint, name));
        of_character.unmatched.iter().for_each(|name| oddities.note(Oddity::UndrivenJoint, name));
        Ok(())
    }

    /// A node above the joints may be part of the body, as a Biped's `Bip001` is, and rest in a frame of its clip. It turns
    /// in a clip or from the avatar's T-pose, and has the character's units and, going by its children, its axes.
    fn posed_armatures(&self, source: &Model, character: &Rig) -> Vec<bool> {
        let (rig, nodes) = (&source.rig, &source.rig.skeleton.nodes);
        let turns = |channel: &&Channel| {
            channel.property == Property::Rotation && channel.values.chunks(4).any(|key| key != &channel.values[..4])
        };
        let mut is_posed =
            flags(rig, rig.clips.iter().flat_map(|clip| &clip.channels).filter(turns).map(|channel| channel.node));
        for (index, node) in nodes.iter().enumerate() {
            let in_t_pose = source.declared.t_pose.as_ref().map_or(node.rest, |pose| pose.locals[index]);
            is_posed[index] |= !in_t_pose.to_affine().abs_diff_eq(node.rest.to_affine(), 1e-3);
            let Some(partner) = self.in_character[index].map(|partner| character.skeleton.nodes[partner].rest) else {
                continue;
            };
            is_posed[index] &= node.rest.scale.abs_diff_eq(partner.scale, 1e-3 * partner.scale.length());
            if let Some(parent) = node.parent {
                is_posed[parent] &= in_t_pose.rotation.dot(partner.rotation).abs() > SAME_AXES;
            }
        }
        is_posed
    }

    /// The nodes above the joints hold each file's own units and up axis, so keys on them must not cross over.
    pub fn release_differing_armatures(&mut self, source_model: &Model, character: &Rig) {
        let (source, is_pose) = (&source_model.rig, self.posed_armatures(source_model, character));
        let is_armature = armatures(character);
        let mut differs = vec![false; source.skeleton.nodes.len()];
        for (index, node) in source.skeleton.nodes.iter().enumerate() {
            differs[index] = node.parent.is_some_and(|parent| differs[parent]);
            let Some(partner) = self.in_character[index].filter(|&partner| is_armature[partner]) else { continue };
            let partner_rest = character.skeleton.nodes[partner].rest;
            differs[index] |= !is_pose[index] && !node.rest.to_affine().abs_diff_eq(partner_rest.to_affine(), 1e-5);
            if differs[index] {
                (self.in_character[index], self.in_source[partner]) = (None, None);
            }
        }
    }
}

struct Tally<'a> {
    matched: usize,
    unmatched: Vec<&'a str>,
}

impl<'a> Tally<'a> {
    fn of(rig: &'a Rig, partners: &[Option<usize>]) -> Self {
        let (is_armature, has_mesh) = (armatures(rig), mesh_carriers(rig));
        // With no skin to say which nodes are joints, any may be; a mesh counts once it is matched or animated.
        let mut is_joint = skin_joints(rig);
        if rig.skins.is_empty() {
            is_joint = has_mesh.iter().zip(partners).map(|(mesh, partner)| !mesh || partner.is_some()).collect();
        }
        rig.clips.iter().flat_map(|clip| &clip.channels).for_each(|channel| is_joint[channel.node] = true);

        let mut tally = Self { matched: 0, unmatched: Vec::new() };
        for (index, node) in rig.skeleton.nodes.iter().enumerate().filter(|&(i, _)| is_joint[i] && !is_armature[i]) {
            match partners[index] {
                Some(_) => tally.matched += 1,
                None => tally.unmatched.push(&node.name),
            }
        }
        tally
    }
}

fn flags(rig: &Rig, nodes: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut flags = vec![false; rig.skeleton.nodes.len()];
    nodes.for_each(|node| flags[node] = true);
    flags
}

fn mesh_carriers(rig: &Rig) -> Vec<bool> {
    flags(rig, rig.meshes.iter().map(|mesh| mesh.node))
}

fn skin_joints(rig: &Rig) -> Vec<bool> {
    flags(rig, rig.skins.iter().flat_map(|skin| &skin.joints).copied())
}

/// The nodes above all skin joints or, with no skin, the top nodes that only hold others.
fn armatures(rig: &Rig) -> Vec<bool> {
    let nodes = &rig.skeleton.nodes;
    if rig.skins.is_empty() {
        let has_mesh = mesh_carriers(rig);
        let parents = nodes.iter().filter_map(|node| node.parent);
        return flags(rig, parents.filter(|&parent| nodes[parent].parent.is_none() && !has_mesh[parent]));
    }
    let is_joint = skin_joints(rig);
    let mut is_armature = vec![false; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            is_armature[parent] |= is_armature[index] || is_joint[index];
        }
    }
    for (index, node) in nodes.iter().enumerate() {
        is_armature[index] &= !is_joint[index] && node.parent.is_none_or(|parent| is_armature[parent]);
    }
    is_armature
}

/// A node's name in its file. Empty where it was made up, since an index means nothing in another file.
fn authored_name(node: &Node) -> &str {
    if node.is_nameless() { "" } else { &node.name }
}

/// Takes off `Armature|`, any `namespace:`, and Mixamo's prefix however an exporter has mangled its colon.
fn without_prefix(name: &str) -> &str {
    let name = name.rsplit(['|', ':']).next().unwrap_or(name);
    let rest = match name.split_once("mixamorig") {
        Some((_, rest)) => rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '_'),
        None => name.strip_prefix("Armature_").unwrap_or(name),
    };
    if rest.is_empty() { name } else { rest }
}

/// Exporters turn `Arm.L` into `Arm_L` or `ArmL`.
pub(crate) fn loosely(name: &str) -> String {
    crate::text::words(without_prefix(name)).concat()
}
