//! The plays of a game's base layer, followed for as long as the game has them and carried on after that.

use crate::game::Game;
use crate::game::slot_table::Play;
use crate::trace::{NodeId, TimeJump, Trace};

/// One unbroken play of a clip. Its id is its own, and a clip that is set to another time is a new playback.
#[derive(Clone, Debug)]
pub(super) struct Playback {
    pub play: Play,
    /// The seconds of its clip that it plays in a second.
    rate: f64,
    /// What a setting has added to the game's time.
    shift: f64,
}

#[derive(Debug, Default)]
pub(super) struct Playbacks {
    /// By the game's slots.
    slots: Vec<Option<Playback>>,
    next_id: u64,
    /// The first id that was given on this frame.
    first_new: u64,
}

/// The same playbacks, with weights that sum to 1.
pub(super) fn shares(mut playbacks: Vec<Playback>) -> Vec<Playback> {
    let (sum, count) = (playbacks.iter().map(|playback| playback.play.weight).sum::<f64>(), playbacks.len() as f64);
    for Playback { play, .. } in &mut playbacks {
        play.weight = if sum > 0.0 { play.weight / sum } else { 1.0 / count };
    }
    playbacks
}

impl Playbacks {
    /// Moves on to the game's next frame. `nodes` has the remix's node for each of the game's.
    pub fn follow(&mut self, game: &Game, reported: &Trace, tick: usize, nodes: &[NodeId]) {
        self.first_new = self.next_id;
        let before = std::mem::take(&mut self.slots);
        let base = reported.frame(tick).base();
        let is_silent = base.slots().all(|slot| slot.weight == 0.0);
        for slot in base.slots() {
            // A port keeps the node that has faded out of it.
            let plays = slot.weight != 0.0 || slot.index == base.current().index || is_silent;
            let playback = slot.node.filter(|_| plays).map(|node| {
                let node = nodes[node.index()];
                let was_set = || matches!(reported.time_jump([tick - 1, tick], 0, slot.index), Some(TimeJump::Set(_)));
                // Without a switch, another node in the same slot is a blend that has gained a clip.
                let goes_on = |was: &&Playback| was.play.node == node || reported.switch_on(0, tick).is_none();
                let was = before.get(slot.index).and_then(Option::as_ref).filter(|was| goes_on(was) && !was_set());
                let (id, shift) = was.map_or_else(|| (self.new_id(), 0.0), |was| (was.play.id, was.shift));
                let (haste, rate) = (game.haste(slot), reported.rate_of(tick, 0, slot.index));
                let shift = shift + if was.is_some() { (haste - 1.0) * rate * reported.clock.step(tick) } else { 0.0 };
                let play =
                    Play { time: slot.time + shift, speed: slot.speed * haste, ..Play::like(base, slot, node, id) };
                Playback { play, rate: rate * haste, shift }
            });
            self.slots.push(playback);
        }
    }

    fn new_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn all(&self) -> impl Iterator<Item = Playback> {
        self.slots.iter().flatten().cloned()
    }

    pub fn at(&self, slot: usize) -> Option<Playback> {
        self.slots.get(slot).cloned().flatten()
    }

    pub fn was_playing(&self, playback: &Playback) -> bool {
        playback.play.id < self.first_new
    }

    /// Makes the playback in a slot one that began `step` ago, at so many seconds into its clip.
    pub fn start_at(&mut self, slot: usize, seconds: f64, step: f64) {
        let id = self.new_id();
        if let Some(Some(playback)) = self.slots.get_mut(slot) {
            let time = seconds + step * playback.rate;
            playback.shift += time - playback.play.time;
            (playback.play.time, playback.play.id) = (time, id);
        }
    }

    pub fn held(&mut self, node: NodeId) -> Playback {
        Playback { play: Play::bare(node, self.new_id(), 1.0), rate: 0.0, shift: 0.0 }
    }

    /// Moves a playback on by a frame, and keeps its weight.
    pub fn carry_on(&self, playback: &mut Playback, step: f64) {
        match self.slots.iter().flatten().find(|own| own.play.is(&playback.play)).cloned() {
            Some(own) => *playback = Playback { play: Play { weight: playback.play.weight, ..own.play }, ..own },
            None => playback.play.time += step * playback.rate,
        }
    }
}
