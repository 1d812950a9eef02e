//! Skins, and the weights that tie vertices to their joints.

use glam::{Affine3A, Mat4};
use gltf::json::{self, Root};

use super::data::Data;
use super::nodes::Tree;
use super::schema::Shape;
use crate::error::{Error, Result};
use crate::import::limits;
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::{Influence, Skin};

/// Four weights rounded to 8 bits can be off by this much.
const WEIGHT_SUM_SLACK: f32 = 0.01;

pub(super) fn read(document: &Root, tree: &Tree, data: &mut Data<'_>) -> Result<Vec<Skin>> {
    let skins = document.skins.iter().enumerate();
    skins.map(|(index, skin)| read_skin(skin, tree, data).map_err(|error| error.at(format!("skin {index}")))).collect()
}

fn read_skin(skin: &json::Skin, tree: &Tree, data: &mut Data<'_>) -> Result<Skin> {
    data.budget.spend(skin.joints.len(), size_of::<Affine3A>())?;
    let joints: Result<Vec<usize>> = skin.joints.iter().map(|&joint| tree.node(joint.value())).collect();
    let joints = joints.map_err(|error| error.at("joints"))?;
    let joint_from_mesh = match skin.inverse_bind_matrices {
        Some(accessor) => {
            read_matrices(accessor.value(), joints.len(), data).map_err(|error| error.at("inverse bind matrices"))?
        }
        None => vec![Affine3A::IDENTITY; joints.len()],
    };
    Ok(Skin { joints, joint_from_mesh })
}

fn read_matrices(accessor: usize, joints: usize, data: &mut Data<'_>) -> Result<Vec<Affine3A>> {
    let numbers = data.numbers(accessor, Shape::Mat4)?;
    let too_few = || Error::new(format!("there are {} for {joints} joints", numbers.len() / 16));
    let numbers = numbers.get(..joints * 16).ok_or_else(too_few)?;
    limits::check_numbers(numbers, 16, "joint")?;
    Ok(numbers.chunks(16).map(|matrix| Affine3A::from_mat4(Mat4::from_cols_slice(matrix))).collect())
}

/// One `JOINTS_n` and its `WEIGHTS_n`: four of each for every vertex.
pub(super) struct WeightSet {
    pub joints: std::sync::Arc<[f32]>,
    pub weights: std::sync::Arc<[f32]>,
}

/// Four influences a set for each vertex, summing to 1. Unused ones name joint 0, whatever the file had there.
pub(super) fn influences(sets: &[WeightSet], vertices: usize, mesh: &str, oddities: &mut Oddities) -> Vec<Influence> {
    if sets.is_empty() {
        return Vec::new();
    }
    let mut influences = Vec::with_capacity(vertices * sets.len() * 4);
    let (mut uneven, mut unweighted) = (false, false);
    for vertex in 0..vertices {
        let first = influences.len();
        for WeightSet { joints, weights } in sets {
            influences.extend((vertex * 4..vertex * 4 + 4).map(|slot| match weights[slot] {
                weight if weight > 0.0 => Influence { joint: joints[slot] as u32, weight },
                _ => Influence { joint: 0, weight: 0.0 },
            }));
        }
        let of_vertex = &mut influences[first..];
        let sum: f32 = of_vertex.iter().map(|influence| influence.weight).sum();
        if sum > 0.0 {
            uneven |= (sum - 1.0).abs() > WEIGHT_SUM_SLACK;
            of_vertex.iter_mut().for_each(|influence| influence.weight /= sum);
        } else {
            unweighted = true;
            of_vertex[0] = Influence { joint: sets[0].joints[vertex * 4] as u32, weight: 1.0 };
        }
    }
    if uneven {
        oddities.note(Oddity::UnevenWeights, mesh);
    }
    if unweighted {
        oddities.note(Oddity::UnweightedVertices, mesh);
    }
    influences
}
