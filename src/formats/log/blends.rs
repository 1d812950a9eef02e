//! The clips within each of a log's nodes. A port names only its node, so they come from the column `mix`, which has
//! each clip's weight over all ports, or for the player's `Move` from its roles and `walk_to_run`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::ports::{Port, Ports};
use crate::formats::table::cell;
use crate::formats::table::{Table, Words, parse_mix};
use crate::game::{ClipReport, LeafReport, is_a_held_pose};
use crate::plan::Plan;
use crate::sim::{Input, simulate};
use crate::trace::ClipId;

/// Under this weight, six decimals say too little of a port's shares.
const FAINT: f64 = 1e-5;

pub(super) struct Blends<'a> {
    /// Each node that is not just the clip of its name, with its clips and their shifts.
    leaves: HashMap<&'a str, Vec<(&'a str, f64)>>,
    mixes: Option<&'a Words>,
    walk_to_run: Option<&'a [f64]>,
}

impl<'a> Blends<'a> {
    pub fn new(table: &'a Table, ports: &Ports<'a>, plan: Option<&'a Arc<Plan>>) -> Self {
        let mixes = table.words("mix");
        let mut clips = mixes.map(|mixes| clips_by_mix(ports, mixes, table.times.len())).unwrap_or_default();
        let is_move = |node: &&str| node.eq_ignore_ascii_case("Move");
        for (plan, node) in plan
            .into_iter()
            .flat_map(|plan| ports.all().flat_map(Port::distinct_nodes).filter(is_move).map(move |node| (plan, node)))
        {
            let mut gaits = vec![plan.clip(plan.roles.walk).name(), plan.clip(plan.roles.run).name()];
            gaits.dedup();
            let named = plan.find_game_clip(node).map(|clip| plan.clip(clip).name());
            if clips.get(node).into_iter().flatten().chain(&named).all(|clip| gaits.contains(clip)) {
                clips.insert(node, gaits);
            }
        }
        // A machine's own order of leaves, which tells which two take the same step.
        let planned = plan.map(|plan| (plan, simulate(plan, &Input::default()).legend));
        let mut shifts = HashMap::new();
        for (plan, legend, node) in
            planned.iter().flat_map(|(plan, legend)| legend.nodes.iter().map(move |node| (plan, legend, node)))
        {
            let name =
                |(clip, _): &(ClipId, f64)| Some(plan.clip(plan.find_game_clip(&legend.clip(*clip).name)?).name());
            let leaves: Vec<&str> = node.leaves.iter().filter_map(name).collect();
            let are_distinct = leaves.iter().collect::<BTreeSet<_>>().len() == leaves.len();
            if let Some(seen) = clips
                .get_mut(node.name.as_str())
                .filter(|seen| are_distinct && seen.iter().all(|clip| leaves.contains(clip)))
            {
                shifts.insert(node.name.as_str(), node.leaves.iter().map(|(_, shift)| *shift).collect::<Vec<_>>());
                *seen = leaves;
            }
        }
        clips.retain(|node, clips| clips[..] != [*node] && !clips.is_empty());
        let shift =
            |clip: &str| plan.and_then(|plan| Some(plan.clip(plan.find_game_clip(clip)?).shift())).unwrap_or(0.0);
        let with_shifts =
            |node: &str, clips: Vec<&'a str>| match shifts.get(node).filter(|all| all.len() == clips.len()) {
                Some(shifts) => clips.into_iter().zip(shifts.iter().copied()).collect(),
                None => clips.iter().map(|clip| (*clip, if clips.len() > 1 { shift(clip) } else { 0.0 })).collect(),
            };
        let leaves = clips.into_iter().map(|(node, clips)| (node, with_shifts(node, clips))).collect();
        Self { leaves, mixes, walk_to_run: table.numbers("walk_to_run") }
    }

    pub fn clips_of<'s>(&'s self, node: &'s str) -> impl Iterator<Item = &'s str> {
        let leaves = self.leaves.get(node);
        let itself = (leaves.is_none() && !is_a_held_pose(node)).then_some(node);
        leaves.into_iter().flatten().map(|(clip, _)| *clip).chain(itself)
    }

    /// Gives each blend among a row's ports its leaves. `last` is the row before.
    pub fn share_out(&self, row: usize, current: Option<usize>, last: &[ClipReport], ports: &mut [ClipReport]) {
        for index in 0..ports.len() {
            let Some(leaves) = self.leaves.get(ports[index].name.as_str()) else { continue };
            let last = last.get(index).filter(|last| last.id == ports[index].id);
            let kept = last.map(|last| last.leaves.iter().map(|leaf| leaf.share).collect::<Vec<_>>());
            let by_mix = self.mixes.and_then(|mixes| self.shares_by_mix(&mixes[row], ports, index));
            // A blend that is fading out keeps the shares that it had.
            let kept = kept.filter(|_| self.mixes.is_some() || current.is_some_and(|current| current != index));
            let shares = by_mix.or(kept).unwrap_or_else(|| {
                let run =
                    if leaves.len() == 2 { cell(self.walk_to_run, row).unwrap_or(0.0).clamp(0.0, 1.0) } else { 0.0 };
                [1.0 - run, run].into_iter().chain(std::iter::repeat(0.0)).take(leaves.len()).collect()
            });
            let leaf = |(&(clip, shift), share): (&(&str, f64), f64)| LeafReport {
                clip: clip.to_owned(),
                share,
                shift,
                time: None,
            };
            ports[index].leaves = leaves.iter().zip(shares).map(leaf).collect();
        }
    }

    /// A clip that several ports play is divided among them by the weight that each has left for it.
    fn shares_by_mix(&self, mix: &str, ports: &[ClipReport], index: usize) -> Option<Vec<f64>> {
        let mix: BTreeMap<&str, f64> = parse_mix(mix).collect();
        let weight_of = |clip: &str| mix.get(clip).copied().unwrap_or(0.0);
        let players = |clip: &'_ str| -> Vec<&ClipReport> {
            ports
                .iter()
                .filter(|port| port.weight != 0.0 && self.clips_of(&port.name).any(|played| played == clip))
                .collect()
        };
        let left_over = |port: &ClipReport| {
            let alone = self.clips_of(&port.name).filter(|clip| players(clip).len() == 1);
            (port.weight - alone.map(weight_of).sum::<f64>()).max(0.0)
        };
        let port = Some(&ports[index]).filter(|port| port.weight > FAINT)?;
        let part = |clip: &str| match &players(clip)[..] {
            [_] => weight_of(clip),
            all => weight_of(clip) * left_over(port) / all.iter().map(|port| left_over(port)).sum::<f64>().max(FAINT),
        };
        let parts: Vec<f64> = self.clips_of(&port.name).map(part).collect();
        let sum = Some(parts.iter().sum::<f64>()).filter(|sum| *sum > 0.0)?;
        // A mix leaves out the clips that are too faint to print, so it may lack a little.
        let whole = if (sum / port.weight - 1.0).abs() < 1e-4 { port.weight } else { sum };
        Some(parts.iter().map(|part| part / whole).collect())
    }
}

/// The clips that each node is seen to play.
fn clips_by_mix<'a>(ports: &Ports<'a>, mixes: &'a Words, rows: usize) -> HashMap<&'a str, Vec<&'a str>> {
    let mut known: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    let playing = |row: usize| {
        let weighted = ports.all().filter(move |port| port.weight(row) != 0.0);
        weighted.map(move |port| port.node(row)).filter(|node| !node.is_empty() && !is_a_held_pose(node))
    };
    let (alone, mixed): (Vec<usize>, Vec<usize>) = (0..rows).partition(|row| playing(*row).count() == 1);
    // A node that plays alone has all that is in the mix. In a fade, a clip that neither is known to have goes to its
    // namesake, or else to the node that is not a clip itself, or else to the one that has the fewest so far.
    for row in alone.into_iter().chain(mixed) {
        let mix: Vec<&str> = parse_mix(&mixes[row]).map(|(clip, _)| clip).collect();
        for node in playing(row).filter(|node| mix.contains(node)) {
            known.entry(node).or_insert_with(|| BTreeSet::from([node]));
        }
        for &clip in &mix {
            if playing(row).all(|node| known.get(node).is_none_or(|clips| !clips.contains(clip))) {
                let owner =
                    playing(row).min_by_key(|node| (mix.contains(node), known.get(node).map_or(0, BTreeSet::len)));
                owner.into_iter().for_each(|node| _ = known.entry(node).or_default().insert(clip));
            }
        }
        // A node that only ever fades in from a blend of the same clips has those.
        for node in playing(row) {
            known.entry(node).or_insert_with(|| mix.iter().copied().collect());
        }
    }
    known.into_iter().map(|(node, clips)| (node, clips.into_iter().collect())).collect()
}
