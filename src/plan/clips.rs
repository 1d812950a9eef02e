//! Each clip as it will be played: whether it loops, how it travels and turns, and what is repaired in it.

use std::cell::OnceCell;
use std::sync::Arc;

use super::guesses::Guesses;
use crate::character::motion::{Examined, Legs, Repair, Travel, turned};
use crate::character::{Ground, MeasuredClip, Usage};
use crate::controller::{Clip, ClipId};
use crate::player::Roles;
use crate::setup::Settings;

/// What becomes of the turn of a clip's root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RootTurns {
    /// It is taken out of the pose and turns the character, unless the clip has `bake_turn`.
    Applied,
    /// It stays in the pose, since the headings come from a game.
    Baked,
}

pub(super) struct ClipPlanner<'a> {
    guesses: &'a Guesses,
    settings: &'a Settings,
    root_turns: RootTurns,
    /// Whether a machine plays the clips. Its states say which of them loop and which are blended.
    has_states: bool,
    /// Found only for a repair.
    legs: OnceCell<Legs>,
}

struct Looping {
    loops: bool,
    is_guessed_to_play_once: bool,
}

impl<'a> ClipPlanner<'a> {
    pub fn new(guesses: &'a Guesses, settings: &'a Settings, root_turns: RootTurns) -> Self {
        Self { guesses, settings, root_turns, has_states: !settings.machine.states.is_empty(), legs: OnceCell::new() }
    }

    /// A clip as the mixer needs it, and as posing and measuring do.
    pub fn clip(&self, id: ClipId) -> (Clip, MeasuredClip) {
        let Guesses { models, feet, roles, placement, .. } = self.guesses;
        let (cut, motion) = (&self.guesses.cuts[id.index()], &self.guesses.motions[id.index()]);
        let given = self.settings.clips.get(&cut.name).cloned().unwrap_or_default();
        let Looping { loops: looping, is_guessed_to_play_once } = self.looping(id, given.looping.or(cut.looping));
        let ground = Ground::of(&models.body, motion, placement, self.usage(id, looping), given.ground_speed);

        let is_turned = self.root_turns == RootTurns::Applied && !given.bake_turn;
        let turning = is_turned.then(|| motion.turning(&models.body, feet)).flatten();
        let turn = turning.map_or(Travel::default(), |turning| turning.yaw.clone());
        let travel = turning.map_or(ground.travel.clone(), |turning| turning.straighten(&ground.travel));
        let plants_on =
            given.plant_feet.then(|| travel.map(|offset| turned(offset, placement.facing) / placement.scale));
        let repair = Repair { closes_seam: given.close_seam, plants_on, looping, unturns: turning.cloned() };
        let motion = self.repaired(motion, repair);

        let clip = Clip {
            looping,
            speed: given.speed.unwrap_or(1.0),
            phase_shift: if id == roles.run { self.guesses.run_phase } else { given.phase.unwrap_or(0.0) },
            travel: travel.clone(),
            flights: if roles.jump == Some(id) { motion.track.flights() } else { Vec::new() },
            turn,
            ..Clip::new(&cut.name, motion.length)
        };
        let measured = MeasuredClip {
            motion,
            start: cut.start,
            events: cut.events.clone(),
            looping,
            is_guessed_to_play_once,
            travel,
            ground_speed: ground.speed,
            speed_source: ground.source,
            partner: self.partner(id).map(ClipId::index),
        };
        (cut.events.iter().fold(clip, |clip, event| clip.with_event(event.time - cut.start, &event.name)), measured)
    }

    /// `given` is what the setup or the clip's file says.
    fn looping(&self, id: ClipId, given: Option<bool>) -> Looping {
        let Guesses { bindings, motions, roles, .. } = self.guesses;
        if given.is_some() || self.has_states {
            return Looping { loops: given.unwrap_or(true), is_guessed_to_play_once: false };
        }
        let is_guessed_to_play_once = !bindings.has(id) && motions[id.index()].ends.are_far_apart;
        let loops = !is_guessed_to_play_once && ![roles.run_stop, roles.jump].contains(&Some(id));
        Looping { loops, is_guessed_to_play_once }
    }

    fn usage(&self, id: ClipId, looping: bool) -> Usage {
        let Guesses { motions, roles, .. } = self.guesses;
        match looping {
            _ if roles.run_stop == Some(id) && (self.has_states || !looping) => Usage::RunStop,
            true if motions[id.index()].track.is_gait || [roles.walk, roles.run].contains(&id) => Usage::Gait,
            true => Usage::Loop,
            false => Usage::Once,
        }
    }

    /// The clip that the built-in player blends this one with, in step.
    fn partner(&self, id: ClipId) -> Option<ClipId> {
        let Roles { walk, run, .. } = self.guesses.roles;
        let is_in_step = self.settings.player.blend_sync && !self.has_states && walk != run;
        (is_in_step && [walk, run].contains(&id)).then_some(if id == walk { run } else { walk })
    }

    fn repaired(&self, motion: &Arc<Examined>, repair: Repair) -> Arc<Examined> {
        let is_wanted = repair.closes_seam || repair.plants_on.is_some() || repair.unturns.is_some();
        if is_wanted && motion.length > 0.0 {
            motion.repaired(&self.guesses.models.body, &self.guesses.feet, self.legs(), repair)
        } else {
            motion.clone()
        }
    }

    fn legs(&self) -> &Legs {
        let Guesses { models, feet, placement, .. } = self.guesses;
        self.legs.get_or_init(|| Legs::find(&models.body, feet, placement.forward()))
    }
}
