//! The pose of all layers as a game's own engine mixes it: track by track, from the clips that have each.

use crate::character::{Character, EngineRules, Tracks};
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
    /// One layer's own mix.
    of_layer: Pose,
    /// For each node and track, the weight that has gone into the whole mix, and into that layer's.
    weights: Vec<[f32; 3]>,
    layer_weights: Vec<[f32; 3]>,
    /// Room for the shares of each node's tracks, and for each clip's weight on each node.
    shares: Vec<[f32; 3]>,
    clip_weights: Vec<f32>,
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

/// Writes a clip's pose.
type Sample<'a> = dyn FnMut(&PlayingClip, &mut Pose) + 'a;

fn overlay(frame: Frame<'_>, layer: usize) -> Option<&Overlay> {
    frame.legend.layers[layer].overlay.as_deref()
}

impl<'a> EngineMixing<'a> {
    /// `blank` says which part of a pose is wanted.
    pub fn new(character: &'a Character, rules: &'a EngineRules, blank: Pose) -> Self {
        let count = character.body.rig.skeleton.nodes.len();
        let (nodes, zeros) = ((0..count).filter(|node| blank.part.has_node(*node)).collect(), vec![[0.0; 3]; count]);
        Self {
            character,
            rules,
            nodes,
            playing: Vec::new(),
            sampled: blank.clone(),
            of_layer: blank,
            weights: zeros.clone(),
            layer_weights: zeros.clone(),
            shares: zeros,
            clip_weights: Vec::new(),
        }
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
        pose.copy_from(&body.rest_pose);
        self.weights.fill([0.0; 3]);
        if self.rules.rule.is_from_rest {
            self.apply_in_turn(frame, &playing, &mut sample, pose);
        } else {
            let layers = playing.chunk_by(|a, b| a.layer == b.layer);
            layers.for_each(|layer| self.lay_over(frame, layer, &mut sample, pose));
        }
        // A mixer that has not begun to play leaves the whole pose alone.
        let is_idle = frame.layers().all(|layer| layer.slots().all(|slot| slot.node.is_none()));
        if let Some(drawn) = drawn.filter(|_| is_idle || self.rules.rule.normalizes) {
            self.shares.fill([0.0; 3]);
            for &node in &self.nodes {
                self.shares[node] = self.weights[node].map(|weight| f32::from(is_idle || weight.abs() < NO_WEIGHT));
                if self.shares[node] != [0.0; 3] {
                    self.sampled.set_local(node, self.rules.drawn_local(&body.rig.skeleton, drawn, node));
                }
            }
            pose.move_toward(&self.sampled, &self.shares);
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

    /// Tells which of a node's tracks a clip has. A held pose has all, and a clip that has not come has none.
    fn tracks(&self, clip: &PlayingClip) -> impl Fn(usize) -> Tracks + use<'a> {
        let (rules, is_held) = (self.rules, clip.leaf.is_none());
        let keyed = clip.leaf.and_then(|leaf| rules.keyed.get(leaf.entry.measured?));
        move |node| keyed.map_or([is_held; 3], |keyed| keyed[node])
    }

    /// Blends one layer's clips pairwise, and puts them over the layers below, which `pose` has.
    fn lay_over(&mut self, frame: Frame, playing: &[PlayingClip], sample: &mut Sample, pose: &mut Pose) {
        let (layer, rest) = (playing[0].layer, &self.character.body.rest_pose);
        let (overlay, layer_weight) = (overlay(frame, layer), frame.layer(layer).weight() as f32);
        let masked = || self.nodes.iter().copied().filter(|node| overlay.is_none_or(|overlay| overlay.nodes[*node]));
        self.layer_weights.fill([0.0; 3]);
        self.shares.fill([0.0; 3]);
        for clip in playing.iter().filter(|clip| clip.weight > 0.0) {
            sample(clip, &mut self.sampled);
            if let Some(overlay) = overlay.filter(|overlay| overlay.is_additive) {
                self.clip_weights.clear();
                self.clip_weights
                    .extend(overlay.nodes.iter().map(|is_on| f32::from(*is_on) * clip.weight * layer_weight));
                pose.add_shares([rest, &self.sampled], &self.clip_weights, overlay.premultiplies);
                continue;
            }
            let tracks = self.tracks(clip);
            for node in masked() {
                let (sums, tracks) = (&mut self.layer_weights[node], tracks(node));
                self.shares[node] = [0, 1, 2].map(|track| {
                    sums[track] += if tracks[track] { clip.weight } else { 0.0 };
                    if tracks[track] { clip.weight / sums[track] } else { 0.0 }
                });
            }
            self.of_layer.move_toward(&self.sampled, &self.shares);
        }
        for node in masked() {
            let (own, below) = (self.layer_weights[node], &mut self.weights[node]);
            self.shares[node] = [0, 1, 2].map(|track| {
                let is_alone = self.rules.rule.normalizes && below[track] == 0.0 && own[track] > 0.0;
                below[track] += own[track];
                if is_alone { 1.0 } else { own[track].min(1.0) * layer_weight }
            });
        }
        pose.move_toward(&self.of_layer, &self.shares);
    }

    /// Applies each clip's difference from the rest pose, by the weight that the layers above leave it on each node.
    fn apply_in_turn(&mut self, frame: Frame, playing: &[PlayingClip], sample: &mut Sample, pose: &mut Pose) {
        self.weigh(frame, playing);
        for (clip, weights) in playing.iter().zip(self.clip_weights.chunks_mut(self.weights.len().max(1))) {
            if self.rules.rule.normalizes {
                let sums = weights.iter_mut().zip(&self.weights);
                sums.for_each(|(weight, [sum, ..])| *weight = if sum.abs() < NO_WEIGHT { 0.0 } else { *weight / sum });
            }
            sample(clip, &mut self.sampled);
            pose.add_shares([&self.character.body.rest_pose, &self.sampled], weights, false);
        }
    }

    /// Works out each clip's weight on each node, and their sums.
    fn weigh(&mut self, frame: Frame, playing: &[PlayingClip]) {
        let is_spared = |clip: &PlayingClip, layer: usize| clip.layer >= layer || clip.seat.spared_by >> layer & 1 == 1;
        let replaces = |layer: usize| overlay(frame, layer).is_none_or(|overlay| !overlay.is_additive);
        let share_taken = |layer: usize| {
            // A layer within one branch of a fade, or within another layer, takes all its weight from that branch.
            let branch = (0..layer).map(|below| {
                let spared = playing.iter().filter(|clip| clip.layer == below && is_spared(clip, layer));
                let is_a_branch = replaces(below) && playing.iter().any(|clip| clip.layer == below);
                let left = 1.0 - spared.map(|clip| clip.weight).sum::<f32>();
                if is_a_branch { left * frame.layer(below).weight() as f32 } else { 0.0 }
            });
            frame.layer(layer).weight() as f32 / branch.fold(NO_WEIGHT, f32::max)
        };
        let takers =
            (1..frame.layers().count()).filter(|layer| replaces(*layer) && frame.layer(*layer).weight() != 0.0);
        let takers: Vec<(usize, f32)> = takers.map(|layer| (layer, share_taken(layer))).collect();
        let mask = |layer: usize| {
            let overlay = overlay(frame, layer);
            move |node: usize| overlay.is_none_or(|overlay| overlay.nodes[node])
        };
        self.clip_weights.clear();
        for clip in playing {
            let (tracks, is_on, first) = (self.tracks(clip), mask(clip.layer), self.clip_weights.len());
            let weight = clip.weight * frame.layer(clip.layer).weight() as f32;
            let on = |node: usize| if is_on(node) && tracks(node).contains(&true) { weight } else { 0.0 };
            self.clip_weights.extend((0..self.weights.len()).map(on));
            let weights = &mut self.clip_weights[first..];
            for &(layer, share) in takers.iter().filter(|(layer, _)| !is_spared(clip, *layer)) {
                let (is_on, left) = (mask(layer), 1.0 - share);
                weights.iter_mut().enumerate().filter(|(node, _)| is_on(*node)).for_each(|(_, weight)| *weight *= left);
            }
            self.weights.iter_mut().zip(weights).for_each(|(sum, weight)| *sum = [sum[0] + *weight; 3]);
        }
    }
}
