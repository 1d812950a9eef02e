//! The pose of all layers: each goes over those below it, on the nodes of its mask.

use super::mixing::Mixing;
use crate::character::Character;
use crate::rig::pose::{Part, Pose, blend_masked};
use crate::trace::{Overlay, Slot, Trace};

pub(super) struct Layering<'a> {
    character: &'a Character,
    trace: &'a Trace,
    pub base: Mixing<'a>,
    upper: Vec<Upper<'a>>,
}

/// A layer above the base.
struct Upper<'a> {
    index: usize,
    overlay: &'a Overlay,
    mixing: Mixing<'a>,
    /// Room for its pose, if its mask has any of the part that is wanted.
    pose: Option<Pose>,
    /// That of the pose in that room.
    weight: f32,
    /// A bit for each layer whose mask has all of its own, and which replaces what is below it.
    covered_by: u64,
}

/// A layer past the 64th has none, and so covers no other.
fn bit_of(layer: usize) -> u64 {
    1u64.unbounded_shl(layer as u32)
}

impl<'a> Layering<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace, part: Part) -> Self {
        let overlays = trace
            .legend
            .layers
            .iter()
            .enumerate()
            .filter_map(|(index, layer)| Some((index, layer.overlay.as_deref()?)));
        let overlays = overlays.filter(|_| character.engine.is_none());
        let upper = overlays.clone().map(|(index, overlay)| {
            let masked = (0..overlay.nodes.len()).filter(|node| overlay.nodes[*node] && part.has_node(*node));
            let mixing = Mixing::new(character, trace, index, part.among(masked.clone()));
            let pose = masked.clone().next().map(|_| mixing.blank());
            let covers = |above: &Overlay| !above.is_additive && masked.clone().all(|node| above.nodes[node]);
            let covering = overlays.clone().filter(|(above, own)| *above > index && pose.is_some() && covers(own));
            let covered_by = covering.fold(0, |bits, (above, _)| bits | bit_of(above));
            Upper { index, overlay, mixing, pose, weight: 0.0, covered_by }
        });
        Self { character, trace, base: Mixing::new(character, trace, 0, part), upper: upper.collect() }
    }

    /// `mix` gives one layer's pose. The layers' weights are those at the end of the tick before `weighed`.
    #[inline]
    pub fn stack(&mut self, weighed: usize, pose: &mut Pose, mix: impl Fn(&mut Mixing<'a>, &mut Pose) -> f32) {
        mix(&mut self.base, pose);
        // From the top down, since a layer that is wholly covered need not be mixed.
        let mut at_full_weight = 0;
        for Upper { index, mixing, pose: own, weight, covered_by, .. } in self.upper.iter_mut().rev() {
            let given = self.trace.frame_before(weighed).layer(*index).weight() as f32;
            let shown = own.as_mut().filter(|_| given > 0.0 && *covered_by & at_full_weight == 0);
            *weight = shown.map_or(0.0, |own| given * mix(mixing, own));
            at_full_weight |= if *weight == 1.0 { bit_of(*index) } else { 0 };
        }
        for Upper { overlay, pose: own, weight, .. } in &mut self.upper {
            let Some(own) = own.as_mut().filter(|_| *weight != 0.0) else { continue };
            if overlay.is_additive {
                own.add_onto(pose);
            }
            blend_masked(&self.character.body.rig.skeleton, pose, own, *weight, &overlay.nodes);
        }
    }

    pub fn mixing(&self, layer: usize) -> Option<&Mixing<'a>> {
        if layer == 0 {
            Some(&self.base)
        } else {
            self.upper.iter().find(|own| own.index == layer).map(|own| &own.mixing)
        }
    }

    /// The node that a tick's switch puts at full weight at once, on the lowest layer where one does.
    pub fn popped_to(&self, tick: usize) -> Option<Slot<'a>> {
        self.base.popped_to(tick).or_else(|| self.upper.iter().find_map(|layer| layer.mixing.popped_to(tick)))
    }
}
