//! The pose of all layers: each goes over those below it, on the nodes of its mask.

use super::mixing::Mixing;
use crate::character::Character;
use crate::rig::pose::{Part, Pose, blend};
use crate::trace::{Overlay, Slot, Trace};

pub(super) struct Layering<'a> {
    character: &'a Character,
    trace: &'a Trace,
    pub base: Mixing<'a>,
    /// Each with its index, and room for its pose and for the blended one.
    upper: Vec<(usize, &'a Overlay, Mixing<'a>, [Pose; 2])>,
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
            let mixing = Mixing::new(character, trace, index, part);
            let room = [mixing.blank(), mixing.blank()];
            (index, overlay, mixing, room)
        });
        Self { character, trace, base: Mixing::new(character, trace, 0, part), upper: upper.collect() }
    }

    /// `mix` gives one layer's pose. The layers' weights are those at the end of the tick before `weighed`.
    #[inline]
    pub fn stack(&mut self, weighed: usize, pose: &mut Pose, mix: impl Fn(&mut Mixing<'a>, &mut Pose) -> f32) {
        mix(&mut self.base, pose);
        for (index, overlay, mixing, [own, blended]) in &mut self.upper {
            let weight = self.trace.frame_before(weighed).layer(*index).weight() as f32;
            let weight = if weight > 0.0 { weight * mix(mixing, own) } else { 0.0 };
            if weight == 0.0 {
                continue;
            }
            if overlay.is_additive {
                own.add_onto(pose, overlay.nodes.len());
            }
            blended.copy_from(pose);
            blend(blended, own, weight);
            for (index, node) in
                self.character.body.rig.skeleton.nodes.iter().enumerate().filter(|node| overlay.nodes[node.0])
            {
                pose.set_local(index, blended.local(index));
                pose.morphs[node.morphs.clone()].copy_from_slice(&blended.morphs[node.morphs.clone()]);
            }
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
