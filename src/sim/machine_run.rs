//! The user's machine working through an input.

use std::sync::Arc;

use super::input::{Action, Input};
use crate::controller::PassedEvent;
use crate::machine::{Given, Machine, Order, Runner, Verdict};
use crate::plan::Plan;
use crate::player::Keys;
use crate::trace::SLACK;

#[derive(Clone, Debug)]
pub(crate) struct MachineRun {
    pub plan: Arc<Plan>,
    pub machine: Arc<Machine>,
    pub runner: Runner,
    /// What the last tick read.
    pub given: Given,
    /// What the input says is held now. A tap is in `given` alone.
    pub held: Keys,
    pub ticks: usize,
    next_entry: usize,
}

impl MachineRun {
    /// `None` under the built-in player.
    pub fn new(plan: &Arc<Plan>) -> Option<Self> {
        let machine = plan.machine.clone()?;
        let runner = Runner::new(machine.clone(), &**plan);
        Some(Self {
            plan: plan.clone(),
            machine,
            runner,
            given: Given::default(),
            held: Keys::NONE,
            ticks: 0,
            next_entry: 0,
        })
    }

    /// A line that names what an edit has since removed is skipped.
    #[inline]
    pub fn step(&mut self, input: &Input, verdicts: Option<&mut Vec<Verdict>>) {
        let (mut pressed, before, rate) = (Keys::NONE, self.held, self.plan.rate());
        self.given.orders.clear();
        while let Some(entry) =
            input.entries.get(self.next_entry).filter(|entry| (entry.time - SLACK) * rate <= self.ticks as f64)
        {
            self.next_entry += 1;
            let orders = &mut self.given.orders;
            match &entry.action {
                Action::Keys(keys) => (self.held, pressed) = (*keys, pressed | keys.without(before)),
                Action::Yaw(degrees) => self.given.camera_yaw = *degrees,
                Action::Stick(stick) => self.given.stick = **stick,
                Action::Play(own) => orders.extend(self.plan.find_clip(&own.clip).map(|clip| Order::Preview {
                    clip,
                    speed: own.speed,
                    fade: own.fade,
                })),
                Action::Set(set) => {
                    orders.extend(self.machine.find_param(&set.0).map(|param| Order::Set(param, set.1)))
                }
                Action::Goto(goto) => {
                    orders.extend(self.machine.find_state(&goto.0).map(|state| Order::Goto { state, fade: goto.1 }))
                }
                Action::Restart => orders.push(Order::Restart),
            }
        }
        self.given.keys = self.held | pressed;
        self.ticks += 1;
        self.runner.step(&self.machine, &self.given, &*self.plan, verdicts);
    }

    /// Those that the last tick passed, from the base layer up.
    pub fn events(&self) -> impl Iterator<Item = &PassedEvent> {
        self.runner.layers.iter().flat_map(|layer| &layer.mixer.events)
    }
}
