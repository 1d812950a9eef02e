//! The node tree: checked to be one, and put in order with parents first.

use glam::{Affine3A, Quat, Vec3};
use gltf::json::{self, Root};

use super::schema::item;
use crate::error::{Error, Result};
use crate::import::limits::{self, check_field};
use crate::import::names;
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::{Node, Skeleton, Transform, decompose, unit_rotation};

pub(super) struct Tree {
    pub skeleton: Skeleton,
    node_of_file_index: Vec<usize>,
}

impl Tree {
    pub fn node(&self, file_index: usize) -> Result<usize> {
        item(&self.node_of_file_index, file_index, "node").copied()
    }
}

pub(super) fn place(document: &Root, file_index: usize) -> String {
    names::place("node", file_index, document.nodes[file_index].name.as_deref())
}

pub(super) fn morph_count(mesh: &json::Mesh) -> usize {
    mesh.primitives.iter().map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0)
}

pub(super) fn read(document: &Root, oddities: &mut Oddities) -> Result<Tree> {
    let parents = find_parents(document)?;
    let morph_counts: Vec<usize> = document.meshes.iter().map(morph_count).collect();
    let mut tree = Tree { skeleton: Skeleton::default(), node_of_file_index: vec![0; parents.len()] };
    let mut model_from_node: Vec<Affine3A> = Vec::with_capacity(parents.len());

    for file_index in depth_first_order(document, &parents)? {
        let here = |error: Error| error.at(place(document, file_index));
        let source = &document.nodes[file_index];
        let name = names::given(source.name.as_deref()).unwrap_or_else(|| Node::name_by_index(file_index));
        let parent = parents[file_index].map(|parent| tree.node_of_file_index[parent]);
        let rest = rest_transform(source, &name, oddities).map_err(here)?;

        let placed = parent.map_or(Affine3A::IDENTITY, |parent| model_from_node[parent]) * rest.to_affine();
        check_field(&placed.to_cols_array(), "transform with its parents'").map_err(here)?;
        model_from_node.push(placed);

        let rest_morphs = &mut tree.skeleton.rest_morphs;
        let first_morph = rest_morphs.len();
        if let Some(mesh) = source.mesh.map(|mesh| mesh.value()) {
            let count = *item(&morph_counts, mesh, "mesh").map_err(here)?;
            limits::check(first_morph + count, limits::MORPH_WEIGHTS, "morph weights").map_err(here)?;
            rest_morphs.extend(
                source.weights.as_ref().or(document.meshes[mesh].weights.as_ref()).into_iter().flatten().take(count),
            );
            rest_morphs.resize(first_morph + count, 0.0);
            check_field(&rest_morphs[first_morph..], "weights").map_err(here)?;
        }
        let morphs = first_morph..rest_morphs.len();
        tree.node_of_file_index[file_index] = tree.skeleton.nodes.len();
        tree.skeleton.nodes.push(Node { name, file_index, parent, rest, morphs });
    }

    names::note_repeated_nodes(&tree.skeleton, oddities);
    Ok(tree)
}

fn children(node: &json::Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}

fn find_parents(document: &Root) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (parent, node) in document.nodes.iter().enumerate() {
        for child in children(node) {
            item(&parents, child, "node").map_err(|error| error.at("children").at(place(document, parent)))?;
            if let Some(other) = parents[child].replace(parent).filter(|&other| other != parent) {
                let cause =
                    format!("it is a child of both node {other} and node {parent}, which makes a cycle or a join");
                return Err(Error::new(cause).at(place(document, child)));
            }
        }
    }
    Ok(parents)
}

fn depth_first_order(document: &Root, parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let mut order = Vec::with_capacity(parents.len());
    let mut reached = vec![false; parents.len()];
    let mut pending: Vec<usize> = (0..parents.len()).rev().filter(|&node| parents[node].is_none()).collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            order.push(node);
            pending.extend(children(&document.nodes[node]).rev());
        }
    }
    let Some(unreached) = reached.iter().position(|&reached| !reached) else { return Ok(order) };
    // That node may only hang below the cycle; enough steps up are sure to end inside it.
    let inside = (0..parents.len()).fold(unreached, |node, _| parents[node].unwrap_or(node));
    Err(Error::new("it is its own ancestor: the nodes form a cycle").at(place(document, inside)))
}

fn rest_transform(node: &json::Node, name: &str, oddities: &mut Oddities) -> Result<Transform> {
    let has_parts = node.translation.is_some() || node.rotation.is_some() || node.scale.is_some();
    // Some exporters write an identity matrix beside the parts.
    if let Some(matrix) = node.matrix.filter(|matrix| !has_parts || *matrix != glam::Mat4::IDENTITY.to_cols_array()) {
        check_field(&matrix, "matrix")?;
        let matrix = glam::Mat4::from_cols_array(&matrix);
        let transform = decompose(matrix.as_dmat4());
        let tolerance = 1e-3 * transform.scale.abs().max_element();
        if !transform.to_affine().abs_diff_eq(Affine3A::from_mat4(matrix), tolerance) {
            oddities.note(Oddity::ShearedNode, name);
        }
        return Ok(transform);
    }
    let translation = node.translation.unwrap_or_default();
    let rotation = node.rotation.unwrap_or_default().0;
    let scale = node.scale.unwrap_or([1.0; 3]);
    check_field(&translation, "translation")?;
    check_field(&rotation, "rotation")?;
    check_field(&scale, "scale")?;
    let rotation = unit_rotation(rotation).unwrap_or_else(|| {
        oddities.note(Oddity::ZeroRotation, name);
        Quat::IDENTITY
    });
    Ok(Transform { translation: Vec3::from(translation), rotation, scale: Vec3::from(scale) })
}
