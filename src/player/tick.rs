//! One tick: each state says which comes next, and that one is entered.

use glam::DVec2;

use super::body::Update;
use super::{Cause, Change, Controls, Player, Preview, State, Transitions, idle, jump, locomotion, preview};
use crate::controller::Fade;

impl Player {
    /// Runs one tick: the axes, the state, the controller, then the move over the ground. A switch gets `fade`.
    pub fn tick(&mut self, controls: &Controls, fade: &Fade) -> Option<Change> {
        self.tick_with(controls, None, fade)
    }

    /// A preview takes the place of the state's update.
    pub(crate) fn tick_with(
        &mut self,
        controls: &Controls,
        preview: Option<Preview>,
        transitions: &dyn Transitions,
    ) -> Option<Change> {
        let space_pressed = self.axes.update(controls.keys, self.controller.mixer.dt);
        let (state, jump) = (self.state, self.roles.jump);
        let mut update = Update { player: self, controls, transitions };
        let change = match (preview, jump) {
            (Some(request), _) => preview::enter(&mut update, request),
            (None, Some(clip)) if space_pressed && state != State::Jump => jump::enter(&mut update, clip),
            _ => match state {
                State::Idle => idle::next(&update),
                State::Move => locomotion::next_after_move(&mut update),
                State::Stop => locomotion::next_after_stop(&update),
                State::Jump => jump::next(&update),
                State::Preview => preview::next(&update),
            }
            .and_then(|(next, cause)| enter(&mut update, next, cause)),
        };
        self.move_on();
        change
    }

    /// Steps the controller, and moves over the ground.
    #[inline]
    fn move_on(&mut self) {
        let mut scripted = match self.state {
            State::Idle | State::Preview => Some(DVec2::ZERO),
            State::Move | State::Stop => None,
            State::Jump => Some(jump::step(self)),
        };
        let mixer = &mut self.controller.mixer;
        if let Some(step) = scripted.take_if(|_| self.tuning.fade_root_motion)
            && let Some(node) = &mut mixer.ports[mixer.current]
        {
            node.script(self.facing.to_character(step));
        }
        mixer.step();
        self.ground_step = scripted.unwrap_or(self.facing.to_world(mixer.root_motion));
        self.position += self.ground_step;
        self.facing.turn_to(mixer.turned(self.facing.degrees()));
    }
}

/// Jump and Preview bring a clip with them, and are entered before any state is asked.
fn enter(update: &mut Update, state: State, cause: Cause) -> Option<Change> {
    match state {
        State::Move => locomotion::enter_move(update, cause),
        State::Stop => locomotion::enter_stop(update, cause),
        _ => idle::enter(update, cause),
    }
}
