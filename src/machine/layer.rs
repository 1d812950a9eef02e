//! One layer as it runs: its mixer, and which transitions can be tried.

use super::blend::Child;
use super::definition::Machine;
use super::facts::{Facts, Progress};
use crate::controller::{ClipId, Fade, Mixer, NodeStart};
use crate::setup::{Interruptible, Timing};
use crate::trace::{NodeId, SLACK, Switch};

/// Knows where one of the character's clips fits another's feet.
pub(crate) trait Matcher {
    fn matched_phase(&self, from: ClipId, phase: f64, to: ClipId) -> f64;
}

#[derive(Clone, Debug)]
pub(crate) struct LayerRun {
    pub mixer: Mixer,
    /// The link that led to its state, with the state that it left.
    pub(super) came_by: Option<(usize, Progress)>,
    /// The seconds for which its last fade runs, if that is an inertial blend.
    inertia: f64,
    /// Room for a new node's leaves.
    leaves: Vec<(ClipId, f64)>,
}

impl Machine {
    /// Hands `take` each share of a node's leaves. A clip that is named twice comes twice.
    fn share_out(
        &self,
        node: usize,
        blend: usize,
        weight: f64,
        at @ (facts, progress): (&Facts, &Progress),
        take: &mut impl FnMut(usize, f64),
    ) {
        let blend = &self.blends[blend];
        blend.share_out(
            |expression| expression.value(facts, progress),
            |child, share| match blend.children[child].plays {
                Child::Blend(inner) => self.share_out(node, inner, weight * share, at, take),
                Child::Clip(clip) => take(
                    self.nodes[node].leaves.iter().position(|leaf| self.originals[leaf.index()] == clip).unwrap_or(0),
                    weight * share,
                ),
            },
        );
    }

    fn lap_seconds(&self, leaves: impl Iterator<Item = (ClipId, f64)>) -> f64 {
        leaves.map(|(clip, share)| share * self.clips[clip.index()].duration).sum()
    }
}

impl LayerRun {
    pub(super) fn new(machine: &Machine) -> Self {
        let mut mixer = Mixer::new(machine.clips.clone(), machine.dt);
        mixer.min_event_weight = machine.min_event_weight;
        Self { mixer, came_by: None, inertia: 0.0, leaves: Vec::new() }
    }

    /// The machine's node on a port, if it plays one.
    pub fn node(&self, port: usize) -> Option<usize> {
        self.mixer.node(port).map(NodeId::index)
    }

    /// The clips of a port, with their shares.
    pub fn leaves<'a>(&'a self, machine: &'a Machine, port: usize) -> impl Iterator<Item = (ClipId, f64)> + Clone {
        let clips = self.node(port).map_or(&[][..], |node| &machine.nodes[node].leaves).iter().copied();
        clips.zip(self.mixer.ports[port].iter().flat_map(|node| &node.leaves).map(|leaf| leaf.share))
    }

    /// How long a lap of the current node takes at its speed now.
    pub fn lap_seconds(&self, machine: &Machine) -> f64 {
        let speed = self.mixer.speed();
        machine.lap_seconds(self.leaves(machine, self.mixer.current)) / if speed > 0.0 { speed } else { 1.0 }
    }

    /// Whether [`Self::open_links`] are just its state's exits.
    pub(super) fn has_all_exits_open(&self, machine: &Machine, progress: &Progress) -> bool {
        let running = self.came_by.as_ref().filter(|_| progress.is_fading).map(|(link, _)| &machine.links[*link]);
        running.is_none_or(|link| {
            link.interruptible == Interruptible::Destination && !(link.ordered && link.sources.is_none())
        })
    }

    /// The links that can be tried now, in order, each with the state whose time it reads.
    pub(super) fn open_links<'a>(
        &'a self,
        machine: &'a Machine,
        progress: &'a Progress,
    ) -> impl Iterator<Item = (usize, &'a Progress)> {
        let exits = move |of: &'a Progress| {
            of.state.map_or(&[][..], |state| &machine.states[state].exits).iter().map(move |link| (*link, of))
        };
        let running = self.came_by.as_ref().filter(|_| progress.is_fading);
        let whose = running.map_or(Interruptible::Destination, |(link, _)| machine.links[*link].interruptible);
        let is_any = move |(link, _): &(usize, _)| machine.links[*link].sources.is_none();
        let first = exits(progress).filter(move |link| whose == Interruptible::Destination || is_any(link));
        let later = running
            .filter(|_| !matches!(whose, Interruptible::Destination | Interruptible::No))
            .into_iter()
            .flat_map(move |(taken, left)| {
                let of_source = exits(left)
                    .take_while(move |(link, _)| link != taken || !machine.links[*taken].ordered)
                    .filter(move |(link, _)| link != taken);
                let of_destination = |wanted: Interruptible| exits(progress).filter(move |_| whose == wanted);
                of_destination(Interruptible::DestinationThenSource)
                    .chain(of_source)
                    .chain(of_destination(Interruptible::SourceThenDestination))
                    .filter(move |link| !is_any(link))
            });
        // Those from `any` are tried first, so all that follows an ordered one of them must wait.
        let last = running.map(|(link, _)| *link).filter(|link| machine.links[*link].ordered);
        let last = last.filter(|link| machine.links[*link].sources.is_none());
        first.chain(later).take_while(move |(link, _)| Some(*link) != last)
    }

    /// Plays a new node, whose state `progress` names already. The layer's first is no switch.
    pub(super) fn play(
        &mut self,
        machine: &Machine,
        node: usize,
        timing: Timing,
        (facts, progress): (&Facts, &mut Progress),
        matcher: &dyn Matcher,
    ) -> Option<Switch> {
        let (definition, old_port) = (&machine.nodes[node], self.mixer.current);
        let duration = timing.laps.map_or(timing.fade.duration, |laps| (laps * self.lap_seconds(machine)).min(60.0));
        progress.is_fading = self.node(old_port).is_some() && duration > machine.dt + SLACK;
        let mut leaves = std::mem::take(&mut self.leaves);
        leaves.clear();
        leaves.extend(definition.leaves.iter().map(|clip| (*clip, f64::from(definition.blend.is_none()))));
        if let Some(blend) = definition.blend {
            machine.share_out(node, blend, 1.0, (facts, progress), &mut |leaf, share| {
                let (_, sum) = &mut leaves[leaf];
                *sum += share;
            });
        }
        let carried = || match self.node(old_port) {
            Some(old) if machine.nodes[old].loops => self.mixer.time(old_port).rem_euclid(1.0),
            _ => self.mixer.time(old_port).clamp(0.0, 1.0),
        };
        let matched = || self.matched_start(machine, &leaves, matcher).unwrap_or(0.0);
        let start = timing.start_time(machine.lap_seconds(leaves.iter().copied()), carried, matched);

        let switch = self.mixer.play(
            &NodeStart { node: NodeId::new(node), leaves: &leaves, synced: true, speed: 1.0 },
            Fade { start, duration, ..timing.fade },
        );
        self.leaves = leaves;
        self.inertia = switch.filter(|switch| switch.fade.is_inertial()).map_or(0.0, |switch| switch.fade.duration);
        *progress = Progress { time: start, earlier: start, loops: definition.loops, ..*progress };
        switch
    }

    /// The match goes by the heaviest clip on each side.
    fn matched_start(&self, machine: &Machine, leaves: &[(ClipId, f64)], matcher: &dyn Matcher) -> Option<f64> {
        let heaviest = |leaves: &[(ClipId, f64)]| {
            let (clip, _) = *leaves.iter().rev().max_by(|(_, a), (_, b)| a.total_cmp(b))?;
            Some((clip, if leaves.len() > 1 { machine.clips[clip.index()].shift() } else { 0.0 }))
        };
        let ((from, shift), (to, new_shift)) =
            (heaviest(&self.leaves(machine, self.mixer.current).collect::<Vec<_>>())?, heaviest(leaves)?);
        let phase = machine.clips[from.index()].phase(self.mixer.time(self.mixer.current) + shift);
        Some(
            (matcher.matched_phase(machine.originals[from.index()], phase, machine.originals[to.index()]) - new_shift)
                .rem_euclid(1.0),
        )
    }

    /// Works out the current node's speed and shares, and the outgoing node's shares if they follow.
    #[inline]
    pub(super) fn steer(&mut self, machine: &Machine, speed: f64, at: (&Facts, &Progress)) {
        for port in 0..2 {
            let is_current = port == self.mixer.current;
            let Some((index, node)) = self.node(port).zip(self.mixer.ports[port].as_mut()) else { continue };
            let definition = &machine.nodes[index];
            if is_current {
                node.speed = speed
                    * if definition.blend.is_none() { machine.clips[definition.leaves[0].index()].speed } else { 1.0 };
            }
            if let Some(blend) = definition.blend.filter(|blend| is_current || machine.blends[*blend].follows) {
                node.leaves.iter_mut().for_each(|leaf| leaf.share = 0.0);
                machine.share_out(index, blend, 1.0, at, &mut |leaf, share| node.leaves[leaf].share += share);
            }
        }
    }

    #[inline]
    pub(super) fn advance(&mut self, machine: &Machine, progress: &mut Progress) {
        self.mixer.step();
        let current = self.mixer.current;
        self.note(machine, current, progress);
        progress.is_fading = self.mixer.is_fading() || (progress.ticks as f64 * machine.dt) < self.inertia - SLACK;
        if let Some((link, mut left)) = self.came_by.take().filter(|_| progress.is_fading) {
            if self.node(1 - current).is_some() {
                self.note(machine, 1 - current, &mut left);
            }
            self.came_by = Some((link, left));
        }
    }

    #[inline]
    fn note(&self, machine: &Machine, port: usize, progress: &mut Progress) {
        let events = self.mixer.events.iter().filter(|event| usize::from(event.port) == port);
        progress.events =
            events.fold(0, |bits, event| bits | machine.event_bits[event.clip.index()][event.index as usize]);
        progress.events_so_far |= progress.events;
        (progress.earlier, progress.time, progress.ticks) = (progress.time, self.mixer.time(port), progress.ticks + 1);
    }
}
