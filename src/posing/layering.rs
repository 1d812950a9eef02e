//! The pose of all layers: each goes over those below it, on the nodes of its mask.

use super::mixing::Mixing;
use crate::character::Character;
use crate::rig::pose::{Part, Pose, blend_masked};
use crate::trace::{Overlay, Slot, Trace};

pub(super) struct Layering<'a> {
    character: &'a Character,
    trace: &'a Trace,
    pub base: Mixing<'a>,
    /// Each with its index, and room for its pose if its mask has any of the part that is wanted.
    upper: Vec<(usize, &'a Overlay, Mixing<'a>, Option<Pose>)>,
}

impl<'a> Layering<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace, part: Part) -> Self {
        let overlays = trace
            .legend
            .layers
            .iter()
            .enumerate()
            .filter_map(|(index, layer)| Some((index, layer.overlay.as_deref()?)));
        let upper = overlays.filter(|_| character.engine.is_none()).map(|(index, overlay)| {
            let mut masked =
                (0..overlay.nodes.len()).filter(|node| overlay.nodes[*node] && part.has_node(*node)).peekable();
            let shows = masked.peek().is_some();
            let mixing = Mixing::new(character, trace, index, part.among(masked));
            let room = shows.then(|| mixing.blank());
            (index, overlay, mixing, room)
        });
        Self { character, trace, base: Mixing::new(character, trace, 0, part), upper: upper.collect() }
    }

    /// `mix` gives one layer's pose. The layers' weights are those at the end of the tick before `weighed`.
    #[inline]
    pub fn stack(&mut self, weighed: usize, pose: &mut Pose, mix: impl Fn(&mut Mixing<'a>, &mut Pose) -> f32) {
        mix(&mut self.base, pose);
        for (index, overlay, mixing, own) in &mut self.upper {
            let Some(own) = own else { continue };
            let weight = self.trace.frame_before(weighed).layer(*index).weight() as f32;
            let weight = if weight > 0.0 { weight * mix(mixing, own) } else { 0.0 };
            if weight == 0.0 {
                continue;
            }
            if overlay.is_additive {
                own.add_onto(pose);
            }
            blend_masked(&self.character.body.rig.skeleton, pose, own, weight, &overlay.nodes);
        }
    }

    pub fn mixing(&self, layer: usize) -> Option<&Mixing<'a>> {
        if layer == 0 { Some(&self.base) } else { self.upper.iter().find(|own| own.0 == layer).map(|own| &own.2) }
    }

    /// The node that a tick's switch puts at full weight at once, on the lowest layer where one does.
    pub fn popped_to(&self, tick: usize) -> Option<Slot<'a>> {
        self.base.popped_to(tick).or_else(|| self.upper.iter().find_map(|layer| layer.2.popped_to(tick)))
    }
}
