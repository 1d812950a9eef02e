//! A layer's report with its names looked up. That can fail, and so comes before anything is changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::names::Names;
use super::report::{ClipReport, LayerReport, Placing};
use super::slot_table::{Play, SlotTable};
use crate::trace::{LayerEntry, Legend, NodeKind, StateId};

const MOST_CLIPS: usize = 128;

pub(super) struct Named {
    pub state: Option<StateId>,
    pub weight: f64,
    /// `None` if the report leaves the clips out. Only a port can be empty.
    pub plays: Option<Vec<Option<Play>>>,
    pub placing: Placing,
    /// The id of the play that the game calls current.
    pub told: Option<u64>,
    /// For a switch on this frame: its reason, and the seconds that its fade was given.
    pub reason: Option<u16>,
    pub duration: Option<f64>,
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Named {
    /// `table` is the layer as it stood on the frame before.
    pub fn new(
        names: &mut Names,
        legend: &mut Arc<Legend>,
        index: usize,
        layer: &LayerReport,
        table: Option<&SlotTable>,
    ) -> Result<Self, String> {
        if index == legend.layers.len() {
            let unnamed = || if index == 0 { "Base".to_owned() } else { format!("Layer {index}") };
            let name = layer.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(unnamed);
            Arc::make_mut(legend).layers.push(LayerEntry { name, ..LayerEntry::default() });
        }
        let state_name = layer.state.as_deref().filter(|name| !name.is_empty());
        let state = state_name.map(|name| names.state(legend, index, name)).transpose()?;
        let told = layer.current.as_ref().map(hash_of).or(table.and_then(|table| table.told));
        let reason = layer.switch.as_ref().map(|switch| names.switch(legend, switch)).transpose()?.flatten();
        let duration = layer.switch.as_ref().and_then(|switch| switch.duration);
        let mut named =
            Self { state, weight: layer.weight, plays: None, placing: layer.placing, told, reason, duration };
        let Some(clips) = &layer.clips else { return Ok(named) };

        // Games list clips that do not play. Only a frame on which none does keeps those that did.
        let is_silent = clips.iter().all(|clip| clip.weight == 0.0);
        let played = |id: u64| table.is_some_and(|table| table.plays().any(|(_, old)| old.id == id));
        let (mut plays, mut count) = (Vec::new(), 0);
        for clip in clips {
            // Where the game says which play is current, its ids alone tell plays apart.
            let id =
                if told.is_some() && !clip.id.is_empty() { hash_of(&clip.id) } else { hash_of((&clip.id, &clip.name)) };
            let is_a_port = matches!(layer.placing, Placing::Ports { .. });
            if is_a_port || clip.weight != 0.0 || told == Some(id) || (is_silent && played(id)) {
                count += clip.leaves.len().max(1);
                if count > MOST_CLIPS {
                    return Err(format!("more clips play at once than the limit of {MOST_CLIPS}"));
                }
                plays.push((!is_a_port || !clip.name.is_empty()).then(|| play(names, legend, clip, id)).transpose()?);
            }
        }
        // An upper layer may fade to a state that plays nothing.
        let is_empty = |id: &u64| index > 0 && plays.iter().flatten().all(|play| play.id != *id);
        if let Some(id) = layer.current.as_ref().map(hash_of).filter(is_empty) {
            let node = names.bare_node(legend, state_name.unwrap_or("nothing"), NodeKind::Synced)?;
            plays.push(Some(Play::bare(node, id, (1.0 - clips.iter().map(|clip| clip.weight).sum::<f64>()).max(0.0))));
        }
        named.plays = Some(plays);
        Ok(named)
    }
}

fn play(names: &mut Names, legend: &mut Arc<Legend>, clip: &ClipReport, id: u64) -> Result<Play, String> {
    let ClipReport { weight, time, seat, .. } = *clip;
    let like = |node| Play { time, speed: clip.speed.unwrap_or(1.0), seat, ..Play::bare(node, id, weight) };
    if clip.leaves.iter().all(|leaf| leaf.time.is_none()) {
        let shares = (clip.leaves.len() > 1).then(|| clip.leaves.iter().map(|leaf| leaf.share).collect());
        return Ok(Play { shares, ..like(names.node(legend, clip)?) });
    }
    let (node, places) = names.blend(legend, &clip.name, &clip.leaves)?;
    let count = legend.node(node).leaves.len();
    let (mut shares, mut leads) = (vec![0.0; count], vec![0.0; count]);
    for (place, leaf) in places.into_iter().zip(&clip.leaves) {
        (shares[place], leads[place]) = (leaf.share, leaf.time.unwrap_or(time) - time);
    }
    let [shares, leads] = [shares, leads].map(|numbers| (count > 1).then(|| numbers.into()));
    Ok(Play { shares, leads, ..like(node) })
}
