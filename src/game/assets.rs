//! What a game sends once, as against on each frame: its clips, its meshes and its tree.

use std::sync::Arc;

use glam::Vec3;

use crate::rig::{Clip, Primitive, Skin};

/// All is in fadescope's space, and where a rig would name a node, it names one of the capture's joints.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assets {
    /// An additive clip's keys are its differences put on the rest pose.
    pub clips: Vec<Arc<Clip>>,
    pub surfaces: Vec<Arc<Surface>>,
    pub tree: Tree,
    /// How many clips and surfaces have come, those that were replaced included.
    pub revision: usize,
}

#[derive(Debug)]
pub(crate) enum Asset {
    Clip(Arc<Clip>),
    Surface(Arc<Surface>),
    Tree(Tree),
}

/// Each vertex has its influences, even in a rigid one.
#[derive(Debug)]
pub(crate) struct Surface {
    pub id: String,
    pub primitive: Primitive,
    pub skin: Skin,
    pub material: Option<String>,
    /// Linear RGB.
    pub color: Option<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    pub layers: Vec<TreeLayer>,
    pub nodes: Vec<TreeNode>,
}

#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub(crate) struct TreeLayer {
    /// The joints that it moves, unless it moves all.
    pub mask: Option<Vec<usize>>,
    pub additive: Option<bool>,
    pub premultiply: Option<bool>,
}

#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub(crate) struct TreeNode {
    pub name: String,
    /// In the engine's word.
    pub kind: Option<String>,
    /// The params that it blends by.
    pub by: Option<Vec<String>>,
}

impl Assets {
    /// A clip or a surface replaces one of the same name.
    pub fn add(&mut self, asset: Asset) {
        self.revision += usize::from(!matches!(asset, Asset::Tree(_)));
        match asset {
            Asset::Clip(clip) => put(&mut self.clips, clip, |clip| &clip.name),
            Asset::Surface(surface) => put(&mut self.surfaces, surface, |surface| &surface.id),
            Asset::Tree(tree) => self.tree = tree,
        }
    }

    pub fn has_a_character(&self) -> bool {
        self.revision > 0
    }
}

fn put<T>(list: &mut Vec<Arc<T>>, item: Arc<T>, name: impl Fn(&T) -> &str) {
    match list.iter_mut().find(|known| name(known) == name(&item)) {
        Some(known) => *known = item,
        None => list.push(item),
    }
}

impl TreeNode {
    /// Such as "BlendSpace1D by speed".
    pub fn in_words(&self) -> Option<String> {
        let by = self.by.as_ref().filter(|params| !params.is_empty());
        Some(self.kind.clone()? + &by.map_or(String::new(), |params| format!(" by {}", params.join(", "))))
    }
}
