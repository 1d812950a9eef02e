use std::sync::Arc;

use super::{Action, Entry, Input, Request};
use crate::controller::Controller;
use crate::plan::Plan;
use crate::player::{Change, Controls, Keys, Player, Preview};

/// A player working through an input. The input may grow between steps.
#[derive(Debug)]
pub(crate) struct Run {
    pub plan: Arc<Plan>,
    pub player: Player,
    /// What the last tick read.
    pub controls: Controls,
    /// What the input says is held now. A tap is in `controls` alone.
    pub held: Keys,
    /// How many ticks have run.
    pub ticks: usize,
    next_entry: usize,
}

impl Run {
    pub fn new(plan: Arc<Plan>) -> Self {
        let mut controller = Controller::new(plan.clips.clone(), plan.rate());
        controller.set_min_event_weight(plan.settings().min_event_weight);
        let player = Player::new(controller, plan.roles, plan.settings().player);
        Self { plan, player, controls: Controls::default(), held: Keys::NONE, ticks: 0, next_entry: 0 }
    }

    /// A run that has played the first `ticks` of the input.
    pub fn after(plan: Arc<Plan>, input: &Input, ticks: usize) -> Self {
        let mut run = Self::new(plan);
        while run.ticks < ticks {
            run.step(input);
        }
        run
    }

    /// The one step that the commands, the tests and the viewer all call.
    #[inline]
    pub fn step(&mut self, input: &Input) -> Option<Change> {
        let (mut pressed, before) = (Keys::NONE, self.held);
        self.controls.preview = None;
        let rate = self.plan.rate();
        // The same test as `first_tick_at`, without its rounding up.
        let is_due = |entry: &&Entry| (entry.time - crate::trace::SLACK) * rate <= self.ticks as f64;
        while let Some(entry) = input.entries.get(self.next_entry).filter(is_due) {
            self.next_entry += 1;
            match &entry.action {
                Action::Keys(keys) => (self.held, pressed) = (*keys, pressed | keys.without(before)),
                Action::Stick(_) | Action::Set(_) | Action::Goto(_) | Action::Restart => {}
                Action::Yaw(degrees) => self.controls.camera_yaw = *degrees,
                // A clip that an edit has since removed is skipped.
                Action::Play(request) => {
                    let Request { speed, fade, refresh, .. } = **request;
                    let preview = self.plan.find_clip(&request.clip).map(|clip| Preview { clip, speed, fade, refresh });
                    self.controls.preview = preview.ok().or(self.controls.preview);
                }
            }
        }
        self.controls.keys = Keys::from_bits((self.held | pressed).all_bits());
        self.ticks += 1;
        self.player.tick(&self.controls, &*self.plan)
    }
}
