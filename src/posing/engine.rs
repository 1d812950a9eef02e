//! The pose of all layers as a game's own engine mixes it: track by track, from the clips that have each.

use glam::Quat;

use crate::character::{Character, EngineRules, Tracks};
use crate::rig::Transform;
use crate::rig::pose::Pose;
use crate::trace::{Frame, Leaf, Overlay, Seat, Slot};

/// Godot's threshold for a joint that no clip moves.
const NO_WEIGHT: f32 = 1e-5;

pub(super) struct EngineMixing<'a> {
    character: &'a Character,
    rules: &'a EngineRules,
    /// Those of the pose's part.
    nodes: Vec<usize>,
    playing: Vec<PlayingClip<'a>>,
    sampled: Pose,
    /// For each node, the mix so far and one layer's own.
    mixed: Vec<Mix>,
    of_layer: Vec<Mix>,
}

/// One clip that plays, or a held pose.
#[derive(Clone, Copy)]
struct PlayingClip<'a> {
    layer: usize,
    slot: Slot<'a>,
    leaf: Option<Leaf<'a>>,
    /// Within its layer.
    weight: f32,
    seat: Seat,
}

/// A node's transform, with the weight that has gone into its translation, its rotation and its scale.
#[derive(Clone, Copy)]
struct Mix {
    local: Transform,
    weights: [f32; 3],
}

impl Mix {
    /// Moves each track toward another transform's by its own share.
    fn blend(&mut self, other: Transform, [translation, rotation, scale]: [f32; 3]) {
        let local = &mut self.local;
        local.translation = local.translation.lerp(other.translation, translation);
        local.rotation = slerp(local.rotation, other.rotation, rotation);
        local.scale = local.scale.lerp(other.scale, scale);
    }

    /// Adds a share of the difference from `rest` to `other`, which is nothing on a track that its clip lacks.
    fn add(&mut self, [rest, other]: [Transform; 2], weight: f32, premultiplies: bool) {
        if other == rest {
            return;
        }
        let (local, turn) = (&mut self.local, slerp(Quat::IDENTITY, rest.rotation.inverse() * other.rotation, weight));
        local.translation += (other.translation - rest.translation) * weight;
        local.rotation = if premultiplies { turn * local.rotation } else { local.rotation * turn }.normalize();
        local.scale += (other.scale - rest.scale) * weight;
    }
}

fn slerp(from: Quat, to: Quat, share: f32) -> Quat {
    match share {
        0.0 => from,
        1.0 => to,
        _ => from.slerp(to, share).normalize(),
    }
}

fn overlay(frame: Frame<'_>, layer: usize) -> Option<&Overlay> {
    frame.legend.layers[layer].overlay.as_deref()
}

impl<'a> EngineMixing<'a> {
    /// `blank` says which part of a pose is wanted.
    pub fn new(character: &'a Character, rules: &'a EngineRules, blank: Pose) -> Self {
        let all = &character.body.rig.skeleton.nodes;
        let nodes = (0..all.len()).filter(|node| blank.part.has_node(*node)).collect();
        let mixed: Vec<Mix> = all.iter().map(|node| Mix { local: node.rest, weights: [0.0; 3] }).collect();
        Self { character, rules, nodes, playing: Vec::new(), sampled: blank, of_layer: mixed.clone(), mixed }
    }

    /// Takes in what plays on the first so many layers of a frame. `at` may move each slot to another time.
    pub fn gather(&mut self, frame: Frame<'a>, layers: usize, at: impl Fn(Slot<'a>) -> Slot<'a>) {
        self.playing.clear();
        for (index, layer) in frame.layers().enumerate().take(layers).filter(|(_, layer)| layer.weight() != 0.0) {
            for slot in layer.slots().filter(|slot| slot.weight != 0.0).map(&at) {
                let (weight, seat) = (slot.weight as f32, layer.seat(slot.index).unwrap_or_default());
                let clip = PlayingClip { layer: index, slot, leaf: None, weight, seat };
                let leaves = slot.leaves().filter(|leaf| leaf.share != 0.0);
                self.playing.extend(slot.is_held().then_some(clip));
                self.playing.extend(leaves.map(|leaf| PlayingClip {
                    leaf: Some(leaf),
                    weight: weight * leaf.share,
                    ..clip
                }));
            }
        }
        let is_from_rest = self.rules.rule.is_from_rest;
        self.playing.sort_by_key(|clip| (if is_from_rest { 0 } else { clip.layer }, clip.seat.order));
    }

    /// Mixes what it has gathered. `held` writes the pose that a slot of a layer holds.
    pub fn mix(
        &mut self,
        frame: Frame,
        drawn: Option<&[f32]>,
        mut held: impl FnMut(usize, Slot, &mut Pose),
        pose: &mut Pose,
    ) {
        let (body, playing) = (&*self.character.body, std::mem::take(&mut self.playing));
        let character = self.character;
        let mut sample = |clip: &PlayingClip, pose: &mut Pose| match clip.leaf {
            Some(leaf) => leaf.measured(character).motion.sample(body, leaf.phase(), pose),
            None => held(clip.layer, clip.slot, pose),
        };
        for &node in &self.nodes {
            self.mixed[node] = Mix { local: self.rest(node), weights: [0.0; 3] };
        }
        if self.rules.rule.is_from_rest {
            self.apply_in_turn(frame, &playing, &mut sample);
        } else {
            playing.chunk_by(|a, b| a.layer == b.layer).for_each(|layer| self.lay_over(frame, layer, &mut sample));
        }
        // A mixer that has not begun to play leaves the whole pose alone.
        let is_idle = frame.layers().all(|layer| layer.slots().all(|slot| slot.node.is_none()));
        for &node in &self.nodes {
            let mut mix = self.mixed[node];
            let is_left = mix.weights.map(|weight| is_idle || (self.rules.rule.normalizes && weight.abs() < NO_WEIGHT));
            if let Some(drawn) = drawn.filter(|_| is_left.contains(&true)) {
                mix.blend(self.rules.drawn_local(&body.rig.skeleton, drawn, node), is_left.map(f32::from));
            }
            pose.set_local(node, mix.local);
        }
        drawn.inspect(|drawn| self.carry(drawn, pose));
        self.playing = playing;
    }

    /// Puts the nodes above the bones where the game drew them.
    pub fn carry(&self, drawn: &[f32], pose: &mut Pose) {
        for &node in &self.rules.carriers {
            pose.set_local(node, self.rules.drawn_local(&self.character.body.rig.skeleton, drawn, node));
        }
    }

    fn rest(&self, node: usize) -> Transform {
        self.character.body.rig.skeleton.nodes[node].rest
    }

    /// A held pose has every track, and a clip that has not come has none.
    fn tracks(&self, clip: &PlayingClip, node: usize) -> Tracks {
        let of_clip = |leaf: Leaf| Some(self.rules.keyed.get(leaf.entry.measured?)?[node]);
        clip.leaf.map_or([true; 3], |leaf| of_clip(leaf).unwrap_or_default())
    }

    /// Blends one layer's clips pairwise, and puts them over the layers below.
    fn lay_over(&mut self, frame: Frame, playing: &[PlayingClip], sample: &mut impl FnMut(&PlayingClip, &mut Pose)) {
        let (layer, nodes) = (playing[0].layer, std::mem::take(&mut self.nodes));
        let (overlay, layer_weight) = (overlay(frame, layer), frame.layer(layer).weight() as f32);
        let masked = || nodes.iter().copied().filter(|node| overlay.is_none_or(|overlay| overlay.nodes[*node]));
        masked().for_each(|node| self.of_layer[node].weights = [0.0; 3]);
        for clip in playing.iter().filter(|clip| clip.weight > 0.0) {
            sample(clip, &mut self.sampled);
            for node in masked() {
                let (local, tracks) = (self.sampled.local(node), self.tracks(clip, node));
                if let Some(overlay) = overlay.filter(|overlay| overlay.is_additive) {
                    let rest = self.rest(node);
                    self.mixed[node].add([rest, local], clip.weight * layer_weight, overlay.premultiplies);
                    continue;
                }
                let mix = &mut self.of_layer[node];
                let shares = [0, 1, 2].map(|track| {
                    mix.weights[track] += if tracks[track] { clip.weight } else { 0.0 };
                    if tracks[track] { clip.weight / mix.weights[track] } else { 0.0 }
                });
                mix.blend(local, shares);
            }
        }
        for node in masked() {
            let (own, below) = (self.of_layer[node], &mut self.mixed[node]);
            let covers = [0, 1, 2].map(|track| {
                let is_alone = self.rules.rule.normalizes && below.weights[track] == 0.0 && own.weights[track] > 0.0;
                below.weights[track] += own.weights[track];
                if is_alone { 1.0 } else { own.weights[track].min(1.0) * layer_weight }
            });
            below.blend(own.local, covers);
        }
        self.nodes = nodes;
    }

    /// Applies each clip's difference from the rest pose, by the weight that the layers above leave it on each node.
    fn apply_in_turn(
        &mut self,
        frame: Frame,
        playing: &[PlayingClip],
        sample: &mut impl FnMut(&PlayingClip, &mut Pose),
    ) {
        let is_spared = |clip: &PlayingClip, layer: usize| clip.layer >= layer || clip.seat.spared_by >> layer & 1 == 1;
        let replaces = |layer: usize| overlay(frame, layer).is_none_or(|overlay| !overlay.is_additive);
        let share_taken = |layer: usize| {
            // A layer within one branch of a fade takes all its weight from that branch.
            let spared = playing.iter().filter(|clip| clip.layer == 0 && is_spared(clip, layer));
            let branch = 1.0 - spared.map(|clip| clip.weight).sum::<f32>();
            frame.layer(layer).weight() as f32 / branch.max(NO_WEIGHT)
        };
        let takers =
            (1..frame.layers().count()).filter(|layer| replaces(*layer) && frame.layer(*layer).weight() != 0.0);
        let takers: Vec<(usize, f32)> = takers.map(|layer| (layer, share_taken(layer))).collect();
        let is_on = |layer: usize, node: usize| overlay(frame, layer).is_none_or(|overlay| overlay.nodes[node]);
        let weight_on = |this: &Self, clip: &PlayingClip, node: usize| {
            if !is_on(clip.layer, node) || !this.tracks(clip, node).contains(&true) {
                return 0.0;
            }
            let taken = takers.iter().filter(|(layer, _)| is_on(*layer, node) && !is_spared(clip, *layer));
            clip.weight * frame.layer(clip.layer).weight() as f32 * taken.map(|(_, share)| 1.0 - share).product::<f32>()
        };
        let nodes = std::mem::take(&mut self.nodes);
        for &node in &nodes {
            let sum = || playing.iter().map(|clip| weight_on(self, clip, node)).sum();
            self.mixed[node].weights = [if self.rules.rule.normalizes { sum() } else { 1.0 }; 3];
        }
        for clip in playing {
            sample(clip, &mut self.sampled);
            for &node in &nodes {
                let (weight, sum, rest) = (weight_on(self, clip, node), self.mixed[node].weights[0], self.rest(node));
                if weight != 0.0 && sum.abs() >= NO_WEIGHT {
                    self.mixed[node].add([rest, self.sampled.local(node)], weight / sum, false);
                }
            }
        }
        self.nodes = nodes;
    }
}
