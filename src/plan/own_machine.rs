//! Giving the user's machine the character's clips and joints.

use std::sync::Arc;

use super::names::ClipNames;
use crate::character::{MeasuredClip, Models};
use crate::controller::{Clip, ClipId};
use crate::error::Result;
use crate::machine::{Machine, Resources};
use crate::setup::Setup;

/// A clip that the machine only ever plays once is no longer judged as a loop.
pub(super) fn compile(
    models: &Models,
    setup: &Setup,
    names: &ClipNames,
    clips: &[Clip],
    facts: &mut [MeasuredClip],
) -> Result<Option<Arc<Machine>>> {
    let skeleton = &models.body.rig.skeleton;
    let find_clip = |name: &str| names.find(name).map(|index| ClipId(index as u16));
    let find_branch = |name: &str| {
        let top = models.find_node(name)?;
        Ok((0..skeleton.nodes.len()).map(|node| skeleton.ancestry(node).any(|above| above == top)).collect())
    };
    let resources = Resources { clips, find_clip: &find_clip, find_branch: &find_branch, nodes: skeleton.nodes.len() };
    let Some(machine) = Machine::compile(setup, resources)? else { return Ok(None) };
    let mut played: Vec<ClipId> =
        machine.own_states().iter().flat_map(|state| machine.nodes[state.node].leaves.clone()).collect();
    played.sort_by_key(|clip| machine.clips[clip.index()].looping);
    for clip in played {
        facts[machine.originals[clip.index()].index()].looping = machine.clips[clip.index()].looping;
    }
    Ok(Some(Arc::new(machine)))
}
