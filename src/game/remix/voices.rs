//! The plays of a game's base layer, followed for as long as the game has them and carried on after that.

use crate::game::lanes::Play;
use crate::trace::{NodeId, Slot, TimeJump, Trace};

/// One unbroken play of a clip. Its id is its own, and a clip that is set to another time is a new voice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Voice {
    pub play: Play,
    /// The seconds of its clip that it plays in a second.
    rate: f64,
    /// What a setting has added to the game's time.
    shift: f64,
}

#[derive(Debug, Default)]
pub(super) struct Voices {
    /// By the game's slots.
    slots: Vec<Option<Voice>>,
    next_id: u64,
    /// The first id that was given on this frame.
    first_new: u64,
}

/// The same voices, with weights that sum to 1.
pub(super) fn shares(mut voices: Vec<Voice>) -> Vec<Voice> {
    let (sum, count) = (voices.iter().map(|voice| voice.play.weight).sum::<f64>(), voices.len() as f64);
    for Voice { play, .. } in &mut voices {
        play.weight = if sum > 0.0 { play.weight / sum } else { 1.0 / count };
    }
    voices
}

impl Voices {
    pub fn play_of(slot: Slot, node: NodeId, id: u64) -> Play {
        Play { node, id, weight: slot.weight, time: slot.time, speed: slot.speed }
    }

    /// Moves on to the game's next frame. `nodes` has the remix's node for each of the game's.
    pub fn follow(&mut self, reported: &Trace, tick: usize, nodes: &[NodeId]) {
        self.first_new = self.next_id;
        let before = std::mem::take(&mut self.slots);
        for slot in reported.frame(tick).base().slots() {
            let voice = slot.node.map(|node| {
                let node = nodes[node.index()];
                let was_set = || matches!(reported.time_jump([tick - 1, tick], 0, slot.index), Some(TimeJump::Set(_)));
                let was = before.get(slot.index).copied().flatten().filter(|was| was.play.node == node && !was_set());
                let (id, shift) = was.map_or_else(|| (self.new_id(), 0.0), |was| (was.play.id, was.shift));
                let play = Play { time: slot.time + shift, ..Self::play_of(slot, node, id) };
                Voice { play, rate: reported.rate_of(tick, 0, slot.index), shift }
            });
            self.slots.push(voice);
        }
    }

    fn new_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn all(&self) -> impl Iterator<Item = Voice> {
        self.slots.iter().flatten().copied()
    }

    pub fn at(&self, slot: usize) -> Option<Voice> {
        self.slots.get(slot).copied().flatten()
    }

    pub fn was_playing(&self, voice: &Voice) -> bool {
        voice.play.id < self.first_new
    }

    /// Makes the voice in a slot one that began `step` ago, at so many seconds into its clip.
    pub fn start_at(&mut self, slot: usize, seconds: f64, step: f64) {
        let id = self.new_id();
        if let Some(Some(voice)) = self.slots.get_mut(slot) {
            let time = seconds + step * voice.rate;
            voice.shift += time - voice.play.time;
            (voice.play.time, voice.play.id) = (time, id);
        }
    }

    pub fn held(&mut self, node: NodeId) -> Voice {
        Voice { play: Play { node, id: self.new_id(), weight: 1.0, time: 0.0, speed: 1.0 }, rate: 0.0, shift: 0.0 }
    }

    /// Moves a voice on by a frame, and keeps its weight.
    pub fn carry_on(&self, voice: &mut Voice, step: f64) {
        match self.all().find(|own| own.play.is(&voice.play)) {
            Some(own) => *voice = Voice { play: Play { weight: voice.play.weight, ..own.play }, ..own },
            None => voice.play.time += step * voice.rate,
        }
    }
}
