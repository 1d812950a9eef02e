//! A game's switches, played again under the user's fades and along the game's own path.
//!
//! While no setting touches a switch, the remix plays the game's weights as they came, faults and all. From a switch
//! that one does touch, it fades by itself until both it and the game have finished.

mod fades;
mod playbacks;

use std::sync::Arc;

use fades::Recovered;
use playbacks::{Playback, Playbacks};

use super::Game;
use super::builder::TIME_WAS_SET;
use super::names::HELD;
use super::slot_table::{self, Play, SlotTable};
use crate::trace::{Change, Fade, Interrupt, Legend, Node, NodeId, Numbers, SLACK, Slot, Switch, TimeJump, Trace};

/// A clip that is set to another time is switched from, if it has at least this weight.
const SHOWN_WEIGHT: f64 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Remixer {
    playbacks: Playbacks,
    /// The fade that the remix is making by itself.
    own: Option<OwnFade>,
    /// The game's last switch.
    game: Option<GameFade>,
    layers: Vec<SlotTable>,
    numbers: Numbers,
    /// The game's legend that the remix's was last brought up to, with its nodes' places in the remix's.
    taken: (Arc<Legend>, Vec<NodeId>),
}

#[derive(Debug)]
struct OwnFade {
    fade: Fade,
    elapsed: f64,
    /// With their shares as weights.
    outgoing: Vec<Playback>,
}

#[derive(Debug)]
struct GameFade {
    /// The playbacks that it fades out.
    leaving: Vec<u64>,
    /// The tick after its last.
    end: usize,
}

impl OwnFade {
    fn weight(&self) -> f64 {
        if self.fade.is_inertial() {
            return 1.0;
        }
        if self.elapsed >= self.fade.duration - SLACK {
            1.0
        } else {
            self.fade.curve.weight(self.elapsed / self.fade.duration)
        }
    }
}

impl Remixer {
    /// Adds the frames that `reported` has and `remix` lacks. Until the last, it waits for a fade's end to know its length.
    pub fn catch_up(&mut self, game: &Game, reported: &Trace, is_last: bool, remix: &mut Trace) {
        self.take_names(reported, remix);
        (remix.original_poses, remix.grounds) = (reported.poses.clone(), reported.grounds.clone());
        let open = reported.transition_at(reported.len()).filter(|last| last.tick + last.ticks >= reported.len());
        for tick in remix.len()..open.filter(|_| !is_last).map_or(reported.len(), |open| open.tick) {
            self.play(game, reported, tick, remix);
        }
    }

    /// The two legends share all but their nodes and layouts, which each adds to in its own order.
    fn take_names(&mut self, reported: &Trace, remix: &mut Trace) {
        if Arc::ptr_eq(&self.taken.0, &reported.legend) {
            return;
        }
        if remix.len() == 0 {
            *remix = reported.emptied();
            // Its fades may keep several nodes playing, which no two-port mixer's do.
            Arc::make_mut(&mut remix.legend).has_snapshots = true;
            self.taken.1 = (0..reported.legend.nodes.len()).map(NodeId::new).collect();
        } else {
            let legend = Arc::make_mut(&mut remix.legend);
            legend.take_names(&reported.legend);
            legend.has_snapshots = true;
            let new = reported.legend.nodes[self.taken.1.len()..].iter();
            self.taken.1.extend(new.map(|node| legend.add_node(node.clone())));
        }
        self.taken.0 = reported.legend.clone();
    }

    fn play(&mut self, game: &Game, reported: &Trace, tick: usize, remix: &mut Trace) {
        let (frame, step) = (reported.frame(tick), if tick == 0 { 0.0 } else { reported.clock.step(tick) });
        let own_node = |node: NodeId| self.taken.1[node.index()];
        let mut changes: Vec<Change> =
            reported.changes.range(reported.changes_in(tick..tick + 1)).map(|change| change.1).collect();
        for switch in changes.iter_mut().filter_map(|change| change.switch.as_mut()) {
            (switch.from, switch.to) = (switch.from.map(own_node), own_node(switch.to));
        }
        let recovered = recover(reported, tick).map(|recovered| (recovered, [self.mix(), self.incoming()]));
        self.playbacks.follow(game, reported, tick, &self.taken.1);
        if let Some(own) = &mut self.own {
            own.elapsed += step;
        }
        if let Some((recovered, before)) = recovered {
            let switch = self.switch(game, reported, &recovered, before, remix);
            let state = frame.base().state();
            if let Some(switch) = switch {
                if changes.first().is_none_or(|change| change.layer != 0) {
                    changes.insert(
                        0,
                        Change {
                            layer: 0,
                            from: state,
                            to: state,
                            reason: TIME_WAS_SET,
                            values: [0.0; 2],
                            switch: None,
                        },
                    );
                }
                changes[0].switch = Some(switch);
            }
        }
        if let Some(own) = &mut self.own {
            own.outgoing.iter_mut().for_each(|playback| self.playbacks.carry_on(playback, step));
        }
        self.own.take_if(|own| own.weight() >= 1.0 && self.game.as_ref().is_none_or(|game| tick >= game.end));

        let mut plays: Vec<Play> = self.mix().into_iter().map(|playback| playback.play).collect();
        self.layers.resize_with(frame.layers().count(), SlotTable::default);
        for (index, (table, layer)) in self.layers.iter_mut().zip(frame.layers()).enumerate() {
            (table.state, table.weight) = (layer.state(), layer.weight());
            if index == 0 {
                table.fill(plays.drain(..));
                let current = self.playbacks.at(layer.current().index);
                let slot =
                    table.plays().find(|(_, play)| current.as_ref().is_some_and(|current| current.play.is(play)));
                table.current = slot.map_or(table.current, |(slot, _)| slot);
            } else {
                table.slots = layer
                    .slots()
                    .map(|slot| Some(Play::like(layer, slot, self.taken.1[slot.node?.index()], 0)))
                    .collect();
                table.current = layer.current().index;
            }
        }
        let params: Vec<f64> = (0..reported.legend.params.len()).map(|index| frame.param(index)).collect();
        let mut head = *frame.head;
        head.heading += game.setup.settings().turn;
        head.layout = slot_table::describe(&mut remix.legend, &params, &self.layers, &mut self.numbers);
        remix.push_at(reported.time(tick), &head, &self.numbers);
        changes.into_iter().for_each(|change| remix.push_change(tick, change));
        reported.events_in(tick..tick + 1).for_each(|event| remix.events.push(*event));
    }

    /// The playbacks that the game's last switch brought in, with their shares as weights.
    fn incoming(&self) -> Vec<Playback> {
        let is_leaving =
            |playback: &Playback| self.game.as_ref().is_some_and(|game| game.leaving.contains(&playback.play.id));
        playbacks::shares(self.playbacks.all().filter(|playback| !is_leaving(playback)).collect())
    }

    /// What the remix plays now.
    fn mix(&self) -> Vec<Playback> {
        let Some(own) = &self.own else { return self.playbacks.all().collect() };
        let (weight, mut mix) = (own.weight(), Vec::<Playback>::new());
        let parts = own.outgoing.iter().map(|playback| (playback.clone(), 1.0 - weight)).filter(|_| weight < 1.0);
        for (mut playback, part) in parts.chain(self.incoming().into_iter().map(|playback| (playback, weight))) {
            playback.play.weight *= part;
            match mix.iter_mut().find(|known| known.play.is(&playback.play)) {
                Some(known) => known.play.weight += playback.play.weight,
                None => mix.push(playback),
            }
        }
        mix
    }

    /// `sounding` and `incoming` are as they were on the frame before. Returns the switch, if the remix makes it by itself.
    fn switch(
        &mut self,
        game: &Game,
        reported: &Trace,
        recovered: &Recovered,
        [sounding, incoming]: [Vec<Playback>; 2],
        remix: &mut Trace,
    ) -> Option<Switch> {
        let (tick, step) = (recovered.tick, reported.clock.step(recovered.tick));
        let is_fading = match &self.own {
            Some(own) => !own.fade.is_inertial() && own.elapsed - step < own.fade.duration - SLACK,
            None => recovered.switch.interrupted_at.is_some(),
        };
        let wanted = fades::wanted(game, reported, recovered, is_fading);
        if recovered.is_restart && !wanted.is_changed {
            return None;
        }
        let was_current = self.playbacks.at(reported.frame_before(tick).base().current().index);
        let from = was_current.as_ref().or(incoming.first()).map(|playback| playback.play.node);
        let target = self.playbacks.at(recovered.slot)?;
        let stays = |playback: &Playback| {
            recovered
                .lasting
                .iter()
                .chain([&recovered.slot])
                .any(|slot| self.playbacks.at(*slot).is_some_and(|own| own.play.is(&playback.play)))
        };
        let leaving = self.playbacks.all().filter(|playback| self.playbacks.was_playing(playback) && !stays(playback));
        self.game =
            Some(GameFade { leaving: leaving.map(|playback| playback.play.id).collect(), end: tick + recovered.ticks });
        if !wanted.is_changed && self.own.is_none() {
            return None;
        }
        if let Some(start) = wanted.start {
            self.playbacks.start_at(recovered.slot, start, step);
        }
        let reached = sounding.iter().filter(|playback| incoming.iter().any(|own| own.play.is(&playback.play)));
        let interrupted_at = is_fading.then(|| reached.map(|playback| playback.play.weight).sum::<f64>().min(1.0));
        let is_held = |playback: &Playback| remix.legend.node(playback.play.node).is_held();
        let outgoing = match wanted.fade.interrupt {
            _ if wanted.fade.is_inertial() => Vec::new(),
            _ if !is_fading => playbacks::shares(sounding),
            Interrupt::Restart => incoming,
            _ if wanted.keeps_mixing && !sounding.iter().any(is_held) => playbacks::shares(sounding),
            interrupt => vec![self.playbacks.held(held_node(remix, interrupt))],
        };
        self.own = Some(OwnFade { fade: wanted.fade, elapsed: step, outgoing });
        Some(Switch {
            from,
            to: target.play.node,
            fade: wanted.fade,
            frames_seen: None,
            interrupted_at,
            is_on_the_spot: false,
            states: None,
        })
    }
}

/// The base layer's switch on a tick. A clip that is set to another time is a hard cut to itself.
fn recover(reported: &Trace, tick: usize) -> Option<Recovered> {
    if let Some(one) = reported.transitions_in(tick..tick + 1).next() {
        let end = tick + one.ticks.max(1);
        let has_ended = end < reported.len() && reported.transitions_in(tick + 1..end + 1).next().is_none();
        let lasts = |slot: &Slot| {
            has_ended && (tick..=end).all(|tick| reported.frame(tick).base().slot(slot.index).weight != 0.0)
        };
        let lasting = reported.frame(tick).base().slots().filter(lasts).map(|slot| slot.index).collect();
        return Some(Recovered {
            tick,
            slot: one.port,
            ticks: one.ticks,
            switch: one.switch,
            is_restart: false,
            lasting,
        });
    }
    let slot = reported.frame(tick).base().current();
    let jump =
        reported.time_jump([tick.checked_sub(1)?, tick], 0, slot.index).filter(|_| slot.weight >= SHOWN_WEIGHT)?;
    let fade = Fade { duration: 0.0, start: slot.time, ..Fade::default() };
    let interrupted_at = reported.fading_at(tick).map(|_| slot.weight);
    let switch = Switch {
        from: slot.node,
        to: slot.node?,
        fade,
        frames_seen: None,
        interrupted_at,
        is_on_the_spot: false,
        states: None,
    };
    (jump != TimeJump::Wrap).then_some(Recovered {
        tick,
        slot: slot.index,
        ticks: 0,
        switch,
        is_restart: true,
        lasting: Vec::new(),
    })
}

fn held_node(remix: &mut Trace, interrupt: Interrupt) -> NodeId {
    let (name, kind) = HELD[usize::from(interrupt != Interrupt::Freeze)];
    match remix.legend.nodes.iter().position(|node| node.kind == kind) {
        Some(index) => NodeId::new(index),
        None => Arc::make_mut(&mut remix.legend).add_node(Node { name: name.to_owned(), kind, leaves: Vec::new() }),
    }
}
