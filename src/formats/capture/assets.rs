//! The lines with no `time`, put together into whole clips and meshes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Header;
use super::clip::ClipLine;
use super::mesh::MeshLine;
use crate::error::{Error, Result};
use crate::game::{Asset, Assets, Tree, TreeLayer, TreeNode};
use crate::text::quoted;

const MOST_CLIPS: usize = 4096;
const MOST_MESHES: usize = 1024;
const MOST_VERTICES: usize = 2_000_000;
/// They take 512 MiB.
const MOST_NUMBERS: usize = 128 << 20;

#[derive(Debug, Deserialize)]
pub(crate) struct AssetLine {
    clip: Option<ClipLine>,
    mesh: Option<MeshLine>,
    tree: Option<TreeLine>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(expecting = "an object with `layers` and `nodes`")]
struct TreeLine {
    layers: Option<Vec<TreeLayer>>,
    nodes: Option<Vec<TreeNode>>,
}

impl AssetLine {
    pub(super) fn is_empty(&self) -> bool {
        self.clip.is_none() && self.mesh.is_none() && self.tree.is_none()
    }
}

/// What has come of one clip or mesh.
struct Gathered<Line> {
    /// Its lines so far, while it waits for more.
    open: Option<Line>,
    numbers: usize,
    vertices: usize,
}

#[derive(Default)]
pub(crate) struct Gatherer {
    clips: HashMap<String, Gathered<ClipLine>>,
    meshes: HashMap<String, Gathered<MeshLine>>,
}

impl Gatherer {
    /// Hands `add` whatever the line completes.
    pub fn take(&mut self, header: &Header, line: AssetLine, mut add: impl FnMut(Asset)) -> Result<()> {
        if header.about.locals.is_empty() && (line.clip.is_some() || line.mesh.is_some()) {
            return Err(Error::new("clips and meshes need `joints` in the header, each with its `local`"));
        }
        if let Some(clip) = line.clip {
            let (name, sizes) = (clip.name.clone(), [clip.numbers(), 0]);
            let whole =
                gather(&mut self.clips, name, clip, sizes, ClipLine::extend).take_if(|all| all.more != Some(true));
            self.check_limits()?;
            whole.map(|all| all.into_clip(header)).transpose()?.map(|clip| Asset::Clip(clip.into())).map(&mut add);
        }
        if let Some(mesh) = line.mesh {
            let (id, sizes) = (mesh.id(), [mesh.numbers(), mesh.vertices()]);
            let in_mesh = |error: Error| error.at(format_args!("the mesh {}", quoted(&id)));
            let open = gather(&mut self.meshes, id.clone(), mesh, sizes, MeshLine::extend);
            let whole = open.take_if(|all| all.more != Some(true));
            self.check_limits()?;
            let surface = whole.map(|all| all.into_surface(header)).transpose().map_err(in_mesh)?;
            surface.map(|surface| Asset::Surface(surface.into())).map(&mut add);
        }
        if let Some(TreeLine { layers, nodes }) = line.tree {
            let tree = Tree { layers: layers.unwrap_or_default(), nodes: nodes.unwrap_or_default() };
            for (index, layer) in tree.layers.iter().enumerate() {
                let unknown = layer.mask.iter().flatten().find_map(|joint| header.joint(*joint as f64).err());
                unknown.map_or(Ok(()), |error| Err(error.at(format_args!("`tree.layers[{index}].mask`"))))?;
            }
            add(Asset::Tree(tree));
        }
        Ok(())
    }

    /// About what all the numbers take.
    pub fn bytes(&self) -> usize {
        let clips = self.clips.values().map(|clip| clip.numbers);
        clips.chain(self.meshes.values().map(|mesh| mesh.numbers)).sum::<usize>() * size_of::<f32>()
    }

    fn check_limits(&self) -> Result<()> {
        let limits = [
            ("clips", self.clips.len(), MOST_CLIPS),
            ("meshes", self.meshes.len(), MOST_MESHES),
            ("vertices", self.meshes.values().map(|mesh| mesh.vertices).sum(), MOST_VERTICES),
            ("numbers in clips and meshes", self.bytes() / size_of::<f32>(), MOST_NUMBERS),
        ];
        let over = limits.into_iter().find(|(_, count, most)| count > most);
        over.map_or(Ok(()), |(what, _, most)| {
            Err(Error::new(format!("there are more {what} than the limit of {most}")))
        })
    }
}

/// Adds a line to those that wait under its name, or begins anew. `sizes` are its numbers and its vertices.
fn gather<Line>(
    all: &mut HashMap<String, Gathered<Line>>,
    name: String,
    line: Line,
    [numbers, vertices]: [usize; 2],
    extend: fn(&mut Line, Line),
) -> &mut Option<Line> {
    let known = all.entry(name).or_insert(Gathered { open: None, numbers: 0, vertices: 0 });
    match &mut known.open {
        Some(open) => {
            extend(open, line);
            (known.numbers, known.vertices) = (known.numbers + numbers, known.vertices + vertices);
        }
        None => *known = Gathered { open: Some(line), numbers, vertices },
    }
    &mut known.open
}

/// The lines that give `assets` back, under a header in fadescope's own space.
pub(crate) fn asset_lines(assets: &Assets) -> impl Iterator<Item = Value> {
    let Tree { layers, nodes } = assets.tree.clone();
    let has_a_tree = !layers.is_empty() || !nodes.is_empty();
    let tree = has_a_tree.then(|| json!({ "tree": TreeLine { layers: Some(layers), nodes: Some(nodes) } }));
    let clips = assets.clips.iter().flat_map(|clip| ClipLine::all_of(clip)).map(|line| json!({ "clip": line }));
    let meshes = assets.surfaces.iter().flat_map(|one| MeshLine::all_of(one)).map(|line| json!({ "mesh": line }));
    tree.into_iter().chain(clips).chain(meshes)
}
