use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::binding::Bindings;
use super::clips::{ClipPlanner, RootTurns};
use super::fades::player_rules;
use super::guesses::Guesses;
use super::names::ClipNames;
use crate::character::Smoothing;
use crate::character::motion::{Legs, MatchTable};
use crate::character::{Character, MeasuredClip, Models, SpeedSource};
use crate::controller::{Clip, ClipId};
use crate::error::Result;
use crate::machine::{Machine, Resources};
use crate::player::{Keys, Roles, Source};
use crate::rig::Event;
use crate::setup::{Edit, FadeRules, Key, Role, Settings, Setup, list_value};

/// A character under a setup, with every name resolved and every guess made: all that a run needs.
#[derive(Debug)]
pub(crate) struct Plan {
    pub character: Arc<Character>,
    pub setup: Setup,
    /// The character's clips, as the controller plays them. The last one is `Rest`, which stands in for missing roles.
    pub clips: Arc<[Clip]>,
    /// The clip for each role, with stand-ins for what is missing.
    pub roles: Roles,
    /// The user's machine, which runs in place of the built-in player. The roles then guide what is measured, and
    /// give the player its states if it is the machine's driver.
    pub machine: Option<Arc<Machine>>,
    pub(super) bindings: Bindings,
    names: ClipNames,
    pub(super) rules: FadeRules<Source>,
    pub(super) match_tables: RwLock<HashMap<(Source, Source), Arc<MatchTable>>>,
    legs: OnceLock<Legs>,
    root_turns: RootTurns,
}

impl Plan {
    pub fn new(models: Arc<Models>, setup: Setup) -> Result<Arc<Self>> {
        Self::build(models, setup, RootTurns::Applied)
    }

    /// A plan to pose a game's frames with. A root's turn stays in the pose, since the game gives the heading.
    pub fn for_a_game(models: Arc<Models>, setup: Setup) -> Result<Arc<Self>> {
        Self::build(models, setup, RootTurns::Baked)
    }

    fn build(models: Arc<Models>, setup: Setup, root_turns: RootTurns) -> Result<Arc<Self>> {
        let guesses = Guesses::new(models, &setup)?;
        let planner = ClipPlanner::new(&guesses, setup.settings(), root_turns);
        let (clips, mut measured): (Vec<_>, Vec<_>) =
            (0..guesses.cuts.len()).map(|index| planner.clip(ClipId(index as u16))).unzip();
        let smoothing = Smoothing { pops: setup.settings().smoother, feet: setup.settings().foot_lock };
        let Guesses { models, names, feet, hidden, bindings, roles, placement, .. } = guesses;

        let rules = player_rules(&names, &roles, &setup)?;
        let machine = compile_machine(&models, &setup, &names, &clips, roles)?;
        machine.iter().for_each(|machine| note_looping(machine, &mut measured));

        let (body, idle) = (models.body.clone(), bindings.clip(Role::Idle).map(ClipId::index));
        let (fit, engine) = (None, None);
        let character =
            Character { smoothing, body, models, clips: measured, placement, feet, hidden, fit, engine, idle };
        let plan = Self {
            character: Arc::new(character),
            setup,
            clips: clips.into(),
            roles,
            machine: machine.map(Arc::new),
            bindings,
            names,
            rules,
            match_tables: RwLock::default(),
            legs: OnceLock::new(),
            root_turns,
        };
        plan.prepare_match_tables();
        Ok(Arc::new(plan))
    }

    /// The same character under an edited setup.
    pub fn edited(&self, edits: &[Edit]) -> Result<Arc<Self>> {
        Self::build(self.character.models.clone(), self.setup.edited(edits)?, self.root_turns)
    }

    /// Whether two plans of one character have made the same guesses, or been told the same.
    pub fn plays_like(&self, other: &Self) -> bool {
        (&self.clips, self.roles, self.character.placement, &self.character.feet)
            == (&other.clips, other.roles, other.character.placement, &other.character.feet)
    }

    pub fn settings(&self) -> &Settings {
        self.setup.settings()
    }

    pub fn legs(&self) -> &Legs {
        let Character { body, feet, placement, .. } = &*self.character;
        self.legs.get_or_init(|| Legs::find(body, feet, placement.forward()))
    }

    /// The feet that IK cannot move, in a sentence.
    pub fn unsolved_legs(&self) -> Option<String> {
        let names = self.character.foot_names().into_iter().zip(&self.legs().legs).filter(|(_, leg)| leg.is_none());
        let names: Vec<String> = names.map(|(name, _)| format!("`{name}`")).collect();
        (!names.is_empty())
            .then(|| format!("IK leaves {} alone, since there is no hip and knee above to bend", names.join(" and ")))
    }

    /// Whether a matched start may be suggested for a node. It would skip a jump's anticipation.
    pub fn may_match(&self, to: Source) -> bool {
        self.roles.jump.map(Source::Clip) != Some(to)
    }

    /// The keys that its driver reads. A run passes over any others.
    #[inline]
    pub fn known_keys(&self) -> Keys {
        if self.machine.is_some() { Keys::ALL } else { Keys::BUILT_IN }
    }

    pub fn rate(&self) -> f64 {
        self.settings().rate
    }

    /// The clips that a user can name: all but `Rest`.
    pub fn clip_ids(&self) -> impl Iterator<Item = ClipId> + use<> {
        (0..self.clips.len() as u16 - 1).map(ClipId)
    }

    pub fn clip(&self, id: ClipId) -> &Clip {
        &self.clips[id.index()]
    }

    pub fn find_clip(&self, name: &str) -> Result<ClipId, String> {
        self.names.find(name).map(|index| ClipId(index as u16))
    }

    /// The clip that a game means by a name, which its engine may have given a prefix or other punctuation that the model's file lacks.
    pub fn find_game_clip(&self, name: &str) -> Option<ClipId> {
        let is_exact = self.character.models.is_from_a_game();
        if is_exact { self.names.exact(name) } else { self.names.find_loosely(name) }.map(|index| ClipId(index as u16))
    }

    /// What a setup may call a clip or the blend: its roles, its name in the model, and that name.
    pub fn names_of(&self, name: &str) -> Vec<String> {
        let aliases = self.find_game_clip(name).into_iter().flat_map(|id| {
            Role::ALL
                .into_iter()
                .filter(move |role| self.bound(*role) == Some(id))
                .map(|role| role.name())
                .chain([self.clip(id).name()])
        });
        aliases.chain((name == "Move").then_some("move")).chain([name]).map(str::to_owned).collect()
    }

    /// The clip that is bound to a role, with no stand-in.
    pub fn bound(&self, role: Role) -> Option<ClipId> {
        self.bindings.clip(role)
    }

    /// What the Move state plays.
    pub fn move_source(&self) -> Source {
        self.roles.move_source(self.settings().player.blend_sync)
    }

    /// An event for each touch-down in a clip, on its own time axis: ready for `clips.NAME.events`.
    pub fn footsteps(&self, id: ClipId) -> Vec<Event> {
        let facts = &self.character.clips[id.index()];
        facts.motion.footstep_events(&self.character.body, &self.character.feet, facts.start, self.clip(id).looping)
    }

    /// What a missing role turns off, in a sentence.
    pub fn missing(&self, role: Role) -> Option<&'static str> {
        self.bound(role).is_none().then(|| role.when_missing(self.roles.no_gait))
    }

    /// The setup with every guess written in, so that it gives the same run whatever later versions would guess.
    pub fn resolved_setup(&self) -> Result<Setup> {
        let mut edits = vec![
            Edit::set(Key::new(&["character", "scale"]), self.character.placement.scale),
            Edit::set(Key::new(&["character", "facing"]), self.character.placement.facing),
            Edit::set(
                Key::new(&["character", "feet"]),
                list_value(self.character.feet.feet.iter().map(|foot| self.character.models.name_of_node(foot.node))),
            ),
        ];
        for role in Role::ALL {
            edits.push(Edit::set(
                Key::new(&["roles", role.name()]),
                self.bound(role).map_or("", |id| self.clip(id).name()),
            ));
        }
        for id in self.clip_ids() {
            let (clip, facts) = (self.clip(id), &self.character.clips[id.index()]);
            let has_role = self.bindings.has(id);
            if facts.speed_source == SpeedSource::PlantedFeet
                || (has_role && facts.speed_source == SpeedSource::Nothing)
            {
                edits.push(Edit::set(Key::new(&["clips", &clip.name, "ground_speed"]), facts.ground_speed));
            }
            if facts.is_guessed_to_play_once {
                edits.push(Edit::set(Key::new(&["clips", &clip.name, "loop"]), false));
            }
            if id == self.roles.run {
                edits.push(Edit::set(Key::new(&["clips", &clip.name, "phase"]), clip.phase_shift));
            }
        }
        self.setup.edited(&edits)
    }
}

/// Gives the user's machine the character's clips and joints. `None` for a setup with no states.
fn compile_machine(
    models: &Models,
    setup: &Setup,
    names: &ClipNames,
    clips: &[Clip],
    roles: Roles,
) -> Result<Option<Machine>> {
    let skeleton = &models.body.rig.skeleton;
    let find_clip = |name: &str| names.find(name).map(|index| ClipId(index as u16));
    let find_branch = |name: &str| {
        let top = models.find_node(name)?;
        Ok((0..skeleton.nodes.len()).map(|node| skeleton.ancestry(node).any(|above| above == top)).collect())
    };
    let resources =
        Resources { clips, find_clip: &find_clip, find_branch: &find_branch, nodes: skeleton.nodes.len(), roles };
    Machine::compile(setup, resources)
}

/// A clip that the machine only ever plays once is no longer judged as a loop.
fn note_looping(machine: &Machine, measured: &mut [MeasuredClip]) {
    let mut played: Vec<ClipId> =
        machine.user_states().iter().flat_map(|state| machine.nodes[state.node].leaves.clone()).collect();
    played.sort_by_key(|clip| machine.clips[clip.index()].looping);
    for clip in played {
        measured[machine.originals[clip.index()].index()].looping = machine.clips[clip.index()].looping;
    }
}
