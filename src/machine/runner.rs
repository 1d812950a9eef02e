//! One tick of a machine.

use std::sync::Arc;

use super::definition::{Assignment, Link, Machine, ParamKind, State};
use super::expression::Expression;
use super::facts::{Facts, Progress};
use super::ground::Ground;
use super::layer::{LayerRun, Matcher};
use super::why::{Outcome, Verdict};
use crate::controller::ClipId;
use crate::player::{Axes, Controls, Keys};
use crate::setup::{Driver, Key, Start, Timing};
use crate::trace::{SLACK, Switch};

/// What a script or the viewer tells a machine to do on a tick, beside its keys.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Order {
    Set {
        param: usize,
        value: f64,
    },
    Goto {
        state: usize,
        fade: Option<f64>,
    },
    Preview {
        clip: ClipId,
        speed: Option<f64>,
        fade: Option<f64>,
    },
    /// All is as it was before tick 0.
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Link(usize),
    Goto,
    Preview,
}

/// A layer's change of state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entered {
    pub layer: usize,
    pub from: usize,
    pub to: usize,
    pub cause: Cause,
    pub switch: Switch,
}

#[derive(Clone, Debug)]
pub(crate) struct Runner {
    pub facts: Facts,
    pub layers: Vec<LayerRun>,
    pub ground: Ground,
    /// The changes of state that the last tick made.
    pub entered: Vec<Entered>,
    pub has_restarted: bool,
    axes: Axes,
    /// The tick on which each param was last raised, if it is a trigger.
    raised: Vec<usize>,
    /// The guessed params that have been set, with their values.
    overruled: Vec<(usize, f64)>,
    /// A preview's playback rate, over its clip's.
    preview_speed: f64,
    /// Whether the built-in player leaves the base layer alone, in a state that it did not choose.
    is_player_waiting: bool,
    /// Whether each layer's exits that read params alone have all failed, with the params as they were then.
    /// A state may have hundreds, as from `any`.
    have_failed: Vec<bool>,
    failed_with: Vec<f64>,
    /// A table, with the fade that its switches have in place of the setup's. A sweep tries fades with it.
    pub trial: Option<Arc<(Key, Timing)>>,
}

impl Runner {
    pub fn new(machine: &Machine, matcher: &dyn Matcher) -> Self {
        let params: Vec<f64> = machine
            .params
            .iter()
            .map(|param| if let ParamKind::Number(number) = param.kind { number } else { 0.0 })
            .collect();
        let mut runner = Self {
            raised: vec![0; params.len()],
            overruled: Vec::new(),
            have_failed: vec![false; machine.layers.len()],
            failed_with: params.clone(),
            trial: None,
            facts: Facts::new(params, machine.dt, machine.layers.len()),
            layers: vec![LayerRun::new(machine); machine.layers.len()],
            ground: Ground::default(),
            entered: Vec::new(),
            has_restarted: false,
            axes: Axes::default(),
            preview_speed: 1.0,
            is_player_waiting: false,
        };
        // A guess starts as it is with no key held: on the ground, say.
        for (index, param) in machine.params.iter().enumerate().filter(|(_, param)| param.is_guessed) {
            if let ParamKind::Formula(guess) = &param.kind {
                runner.facts.params[index] = runner.value(guess, 0);
            }
        }
        let timing = Timing { fade: machine.fades.usual, start: Start::Seconds(0.0), laps: None };
        for (index, layer) in machine.layers.iter().enumerate() {
            runner.enter(
                machine,
                layer.first_state,
                machine.states[layer.first_state].node,
                timing,
                Cause::Goto,
                matcher,
            );
            runner.steer(machine, index);
        }
        runner.weigh_layers(machine);
        runner
    }

    #[inline]
    pub fn state(&self, layer: usize) -> usize {
        self.facts.layers[layer].state.unwrap_or(0)
    }

    /// An expression's value now, on a layer.
    pub fn value(&self, expression: &Expression, layer: usize) -> f64 {
        expression.value(&self.facts, &self.facts.layers[layer])
    }

    /// `verdicts` gets one for each transition out of each layer's state.
    #[inline]
    pub fn step(
        &mut self,
        machine: &Machine,
        controls: &Controls,
        orders: &[Order],
        matcher: &dyn Matcher,
        mut verdicts: Option<&mut Vec<Verdict>>,
    ) {
        self.entered.clear();
        self.has_restarted = orders.iter().any(|order| matches!(order, Order::Restart));
        if self.has_restarted {
            *self = Self { has_restarted: true, trial: self.trial.take(), ..Self::new(machine, matcher) };
            return;
        }
        let was_moving = self.facts.moving;
        self.read(controls);
        self.is_player_waiting = self.is_player_waiting && !self.wakes_the_player(was_moving);
        self.update_params(machine, orders);
        for layer in 0..self.layers.len() {
            let order = orders.iter().rfind(|order| match order {
                Order::Goto { state, .. } => machine.states[*state].layer == layer,
                Order::Preview { .. } => layer == 0,
                _ => false,
            });
            let link = order.is_none().then(|| self.first_true(machine, layer)).flatten();
            if let Some(verdicts) = &mut verdicts {
                self.judge(machine, layer, link, order.is_some(), verdicts);
            }
            self.go_on(machine, layer, order.copied(), link, matcher);
            self.steer(machine, layer);
        }
        for entered in &self.entered {
            if let Cause::Link(link) = entered.cause {
                machine.links[link].triggers.iter().for_each(|trigger| self.facts.params[*trigger] = 0.0);
            }
        }
        self.weigh_layers(machine);
        self.layers
            .iter_mut()
            .zip(&mut self.facts.layers)
            .for_each(|(layer, progress)| layer.advance(machine, progress));
        self.ground.move_on(machine, &machine.states[self.state(0)], &self.layers[0], &mut self.facts);
        self.facts.tick += 1;
    }

    fn read(&mut self, controls: &Controls) {
        self.axes.update(controls.keys, self.facts.dt);
        self.facts.hold(controls.keys);
        self.facts.camera_yaw = controls.camera_yaw;
        (self.facts.axes, self.facts.moving) = match controls.stick {
            [0.0, 0.0] => ([self.axes.horizontal, self.axes.vertical], controls.keys.moving()),
            stick => (stick, true),
        };
    }

    /// Whether its keys have changed, or a clip that plays once has ended.
    fn wakes_the_player(&self, was_moving: bool) -> bool {
        let ([now, before], base) = (self.facts.keys, &self.facts.layers[0]);
        now.changed(before).within(Keys::BUILT_IN) != Keys::NONE
            || self.facts.moving != was_moving
            || (!base.loops && base.time >= 1.0 - SLACK)
    }

    fn is_held_back(&self, link: &Link) -> bool {
        self.is_player_waiting && link.author.is_the_player()
    }

    fn update_params(&mut self, machine: &Machine, orders: &[Order]) {
        let tick = self.facts.tick;
        for order in orders {
            if let Order::Set { param, value } = *order {
                let is_trigger = matches!(machine.params[param].kind, ParamKind::Trigger { .. });
                if machine.params[param].is_guessed && !is_trigger {
                    self.overruled.retain(|(other, _)| *other != param);
                    self.overruled.push((param, value));
                    continue;
                }
                (self.facts.params[param], self.raised[param]) =
                    (if is_trigger { (value != 0.0).into() } else { value }, tick);
            }
        }
        for (index, param) in machine.params.iter().enumerate() {
            match &param.kind {
                ParamKind::Number(_) => {}
                ParamKind::Formula(formula) => {
                    self.facts.params[index] = match self.overruled.iter().find(|(param, _)| *param == index) {
                        Some((_, goal)) => formula.toward(*goal, &self.facts),
                        None => self.value(formula, 0),
                    };
                }
                ParamKind::Trigger { raise, keep } => {
                    if keep.is_some_and(|keep| (tick - self.raised[index]) as f64 * machine.dt >= keep - SLACK) {
                        self.facts.params[index] = 0.0;
                    }
                    if self.value(raise, 0) != 0.0 {
                        (self.facts.params[index], self.raised[index]) = (1.0, tick);
                    }
                }
            }
        }
    }

    fn first_true(&mut self, machine: &Machine, layer: usize) -> Option<usize> {
        let (state, progress) = (self.state(layer), &self.facts.layers[layer]);
        let holds = |link: usize, progress: &Progress| {
            let link = &machine.links[link];
            link.applies_in(state) && link.when.value(&self.facts, progress) != 0.0 && !self.is_held_back(link)
        };
        if !self.layers[layer].has_all_exits_open(machine, progress) || self.is_player_waiting {
            let mut open = self.layers[layer].open_links(machine, progress);
            return open.find(|(link, progress)| holds(*link, progress)).map(|(link, _)| link);
        }
        let State { exits, timely_exits, .. } = &machine.states[state];
        if exits.len() == timely_exits.len() {
            return exits.iter().copied().find(|link| holds(*link, progress));
        }
        let is_as_it_was = self.failed_with == self.facts.params;
        let open = if is_as_it_was && self.have_failed[layer] { timely_exits } else { exits };
        let first = open.iter().copied().find(|link| holds(*link, progress));
        if !is_as_it_was {
            self.failed_with.clone_from(&self.facts.params);
            self.have_failed.fill(false);
        }
        self.have_failed[layer] = first.is_none();
        first
    }

    #[cold]
    fn judge(
        &self,
        machine: &Machine,
        layer: usize,
        taken: Option<usize>,
        is_overruled: bool,
        verdicts: &mut Vec<Verdict>,
    ) {
        let (state, progress) = (self.state(layer), &self.facts.layers[layer]);
        let open: Vec<(usize, &Progress)> = self.layers[layer].open_links(machine, progress).collect();
        let locked = machine.states[state].exits.iter().filter(|link| open.iter().all(|(open, _)| open != *link));
        for (place, (link, progress)) in open.iter().copied().chain(locked.map(|link| (*link, progress))).enumerate() {
            let when = &machine.links[link].when;
            let outcome = match when.value(&self.facts, progress) != 0.0 {
                _ if taken == Some(link) => Outcome::Taken,
                _ if !machine.links[link].applies_in(state) => Outcome::AlreadyThere,
                false => Outcome::False,
                true if is_overruled || self.is_held_back(&machine.links[link]) => Outcome::Overruled,
                true if place >= open.len() => Outcome::Locked,
                true => Outcome::Beaten,
            };
            verdicts.push(Verdict { link, outcome, clauses: when.clauses(&self.facts, progress) });
        }
    }

    fn go_on(
        &mut self,
        machine: &Machine,
        layer: usize,
        order: Option<Order>,
        link: Option<usize>,
        matcher: &dyn Matcher,
    ) {
        let state = self.state(layer);
        let by_hand = |to: usize, duration: Option<f64>| {
            let mut timing = machine.fades.timing(state, to);
            (timing.fade.duration, timing.laps) =
                duration.map_or((timing.fade.duration, timing.laps), |duration| (duration, None));
            timing
        };
        match (order, link) {
            (Some(Order::Goto { state, fade }), _) => {
                self.enter(machine, state, machine.states[state].node, by_hand(state, fade), Cause::Goto, matcher)
            }
            (Some(Order::Preview { clip, speed, fade }), _) => {
                self.preview_speed = speed.map_or(1.0, |speed| speed / machine.clips[clip.index()].speed);
                self.enter(
                    machine,
                    machine.preview(),
                    clip.index(),
                    by_hand(machine.preview(), fade),
                    Cause::Preview,
                    matcher,
                );
            }
            (_, Some(index)) => {
                let link = &machine.links[index];
                self.enter(
                    machine,
                    link.target,
                    machine.states[link.target].node,
                    link.timing,
                    Cause::Link(index),
                    matcher,
                );
            }
            _ => {
                self.assign(&machine.states[state].each_tick, layer);
                if layer == 0 {
                    Ground::turn(machine, &machine.states[state], &mut self.facts);
                }
            }
        }
    }

    fn assign(&mut self, assignments: &[Assignment], layer: usize) {
        for Assignment { param, value } in assignments {
            self.facts.params[*param] = self.value(value, layer);
        }
    }

    #[cold]
    fn enter(
        &mut self,
        machine: &Machine,
        to: usize,
        node: usize,
        timing: Timing,
        cause: Cause,
        matcher: &dyn Matcher,
    ) {
        let (layer, left) = (machine.states[to].layer, self.facts.layers[machine.states[to].layer]);
        let link = if let Cause::Link(link) = cause { Some(link) } else { None };
        let table = || Some(machine.settings_of(link.map(|link| &machine.links[link]), left.state?, to).0);
        let trial = self.trial.as_deref().filter(|(tried, _)| table().as_ref() == Some(tried));
        let timing = trial.map_or(timing, |(_, timing)| *timing);
        self.have_failed[layer] = false;
        left.state.into_iter().for_each(|from| self.assign(&machine.states[from].on_exit, layer));
        self.assign(&machine.states[to].on_enter, layer);
        let mut progress = Progress { state: Some(to), ..Progress::default() };
        self.facts.layers[layer] = progress;
        let switch = self.layers[layer].play(machine, node, timing, (&self.facts, &mut progress), matcher);
        self.facts.layers[layer] = progress;
        self.layers[layer].came_by = link.map(|link| (link, left));
        if layer == 0 {
            self.ground.kept_step = self.ground.step;
            self.is_player_waiting =
                machine.driver == Driver::Player && (cause == Cause::Goto || !machine.states[to].has_a_part);
        }
        self.entered.extend(left.state.zip(switch).map(|(from, switch)| Entered { layer, from, to, cause, switch }));
    }

    fn steer(&mut self, machine: &Machine, layer: usize) {
        let state = &machine.states[self.state(layer)];
        let speed = match &state.speed {
            Some(speed) => self.value(speed, layer).clamp(0.0, 100.0),
            None if self.state(layer) == machine.preview() => self.preview_speed,
            None => 1.0,
        };
        let multiplied = |by: &Expression| (speed * self.value(by, layer)).clamp(-100.0, 100.0);
        let speed = state.multiplier.as_ref().map_or(speed, multiplied);
        self.layers[layer].steer(machine, speed, (&self.facts, &self.facts.layers[layer]));
    }

    fn weigh_layers(&mut self, machine: &Machine) {
        for (index, layer) in machine.layers.iter().enumerate() {
            if let Some(above) = &layer.above {
                self.layers[index].mixer.gain = self.value(&above.weight, index).clamp(0.0, 1.0);
            }
        }
    }
}
