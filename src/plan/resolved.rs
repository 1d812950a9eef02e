use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::OnceLock;

use parking_lot::RwLock;

use super::binding::Bindings;
use super::cuts::{self, Cut};
use super::names::ClipNames;
use super::own_machine;
use super::rules::Rules;
use crate::character::FootLock;
use crate::character::motion::{Legs, Repair, turned};
use crate::character::motion::{MatchTable, phase_shift};
use crate::character::motion::{Travel, Turning};
use crate::character::{Character, Ground, MeasuredClip, Models, Placement, SpeedSource, Usage};
use crate::controller::{Clip, ClipId, Source};
use crate::error::Result;
use crate::machine::Machine;
use crate::player::Roles;
use crate::rig::Event;
use crate::setup::{Edit, Key, Role, Settings, Setup, list_value};

/// A character under a setup, with every name resolved and every guess made: all that a run needs.
#[derive(Debug)]
pub(crate) struct Plan {
    pub character: Arc<Character>,
    pub setup: Setup,
    /// The character's clips, as the controller plays them. The last one is `Rest`, which stands in for missing roles.
    pub clips: Arc<[Clip]>,
    /// With stand-ins for what is missing.
    pub roles: Roles,
    /// It runs in place of the built-in player. The roles then only guide what is measured.
    pub machine: Option<Arc<Machine>>,
    pub(super) bindings: Bindings,
    names: ClipNames,
    pub(super) rules: Rules,
    pub(super) match_tables: RwLock<HashMap<(Source, Source), Arc<MatchTable>>>,
    legs: OnceLock<Legs>,
}

impl Plan {
    pub fn new(models: Arc<Models>, setup: Setup) -> Result<Arc<Self>> {
        super::bones::check(&models, &setup)?;
        let models = models.under(&setup.settings().humanoid)?;
        let (body, settings) = (&*models.body, setup.settings());
        let (mut cuts, names) = cuts::all(&body.rig, &setup)?;
        cuts.push(Cut { name: "Rest".to_owned(), ..Cut::default() });

        let spans: Vec<_> = cuts.iter().map(|cut| &cut.spans[..]).collect();
        let find = |key: &str, names: &[String]| -> Result<Vec<usize>> {
            names
                .iter()
                .map(|name| models.find_node(name).map_err(|cause| setup.error(&Key::new(&["character", key]), cause)))
                .collect()
        };
        let foot_nodes = settings.feet.as_ref().map_or(Ok(models.guessed_feet.clone()), |names| find("feet", names))?;
        let (hidden, (feet, motions)) = (find("hide", &settings.hidden)?, models.measure(&foot_nodes, &spans));
        let bindings = Bindings::new(&names, &motions, &setup)?;
        let roles = bindings.with_stand_ins(ClipId(names.all().len() as u16));
        let has_states = !settings.machine.states.is_empty();
        let rules = if has_states { Rules::default() } else { Rules::new(&names, &roles, &setup)? };
        let (walk, run) = (&*motions[roles.walk.index()], &*motions[roles.run.index()]);
        let scale = settings.scale.unwrap_or_else(|| Placement::guess_scale(body));
        let facing = settings.facing.unwrap_or_else(|| Placement::guess_facing([&**walk, &**run].into_iter()));
        let placement = Placement::new(body, scale, facing);
        let set_phase = |id: ClipId| settings.clips.get(&cuts[id.index()].name).and_then(|clip| clip.phase);
        let run_phase = set_phase(roles.run).unwrap_or_else(|| match set_phase(roles.walk) {
            // The user has lined them up by shifting the walk.
            Some(_) => 0.0,
            None => phase_shift(&walk.track, &run.track, placement.forward()),
        });

        let legs = LazyCell::new(|| Legs::find(body, &feet, placement.forward()));
        let (mut clips, mut facts) = (Vec::new(), Vec::new());
        for (index, (cut, motion)) in cuts.into_iter().zip(motions).enumerate() {
            let (id, own) = (ClipId(index as u16), settings.clips.get(&cut.name).cloned().unwrap_or_default());
            let own = crate::setup::ClipSettings { looping: own.looping.or(cut.looping), ..own };
            let is_guessed_to_play_once =
                !has_states && own.looping.is_none() && !bindings.has(id) && motion.ends.are_far_apart;
            let looping = own.looping.unwrap_or(
                has_states || (!is_guessed_to_play_once && ![roles.run_stop, roles.jump].contains(&Some(id))),
            );
            let usage = match looping {
                _ if has_states && roles.run_stop == Some(id) => Usage::RunStop,
                true if motion.track.is_gait || [roles.walk, roles.run].contains(&id) => Usage::Gait,
                true => Usage::Loop,
                false if roles.run_stop == Some(id) => Usage::RunStop,
                false => Usage::Once,
            };
            let Ground { travel, speed, source } = Ground::of(body, &motion, &placement, usage, own.ground_speed);
            let unturns = (has_states && !own.bake_turn).then(|| Turning::find(body, &feet, &motion)).flatten();
            let (travel, turn) = unturns.as_ref().map_or((travel.clone(), Travel::default()), |turning| {
                (turning.straighten(&travel), turning.yaw.clone())
            });
            let motion = if (own.close_seam || own.plant_feet || unturns.is_some()) && motion.length > 0.0 {
                let plants_on = own.plant_feet.then(|| travel.map(|offset| turned(offset, facing) / scale));
                motion.repaired(body, &feet, &legs, Repair { closes_seam: own.close_seam, plants_on, looping, unturns })
            } else {
                motion
            };
            let flights = if roles.jump == Some(id) { motion.track.flights() } else { Vec::new() };
            let phase_shift = if id == roles.run { run_phase } else { own.phase.unwrap_or(0.0) };
            let playback = own.speed.unwrap_or(1.0);
            let clip = Clip {
                looping,
                speed: playback,
                phase_shift,
                travel: travel.clone(),
                flights,
                turn,
                ..Clip::new(&cut.name, motion.length)
            };
            clips
                .push(cut.events.iter().fold(clip, |clip, event| clip.with_event(event.time - cut.start, &event.name)));
            let Cut { start, events, .. } = cut;
            facts.push(MeasuredClip {
                motion,
                start,
                events,
                looping,
                is_guessed_to_play_once,
                travel,
                ground_speed: speed,
                speed_source: source,
                partner: [[roles.walk, roles.run], [roles.run, roles.walk]]
                    .into_iter()
                    .find(|pair| pair[0] == id && pair[1] != id && settings.player.blend_sync && !has_states)
                    .map(|pair| pair[1].index()),
            });
        }
        let machine = own_machine::compile(&models, &setup, &names, &clips, &mut facts)?;
        let lock = settings.foot_lock.enabled.then(|| {
            Arc::new(FootLock { tuning: settings.foot_lock, legs: legs.clone(), height: body.height * scale as f32 })
        });
        let character = Arc::new(Character {
            lock,
            body: models.body.clone(),
            models,
            clips: facts,
            placement,
            feet,
            hidden,
            fit: None,
            idle: bindings.clip(Role::Idle).map(ClipId::index),
        });
        let plan = Self {
            character,
            setup,
            clips: clips.into(),
            roles,
            machine,
            bindings,
            names,
            rules,
            match_tables: RwLock::default(),
            legs: OnceLock::new(),
        };
        plan.prepare_match_tables();
        Ok(Arc::new(plan))
    }

    /// The same character under an edited setup.
    pub fn edited(&self, edits: &[Edit]) -> Result<Arc<Self>> {
        Self::new(self.character.models.clone(), self.setup.edited(edits)?)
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

    /// The clip that a game means by a name, which its engine may have given a prefix or other punctuation.
    pub fn find_game_clip(&self, name: &str) -> Option<ClipId> {
        self.names.find_loosely(name).map(|index| ClipId(index as u16))
    }

    /// What a setup may call a clip or the blend: its roles, its name in the model, and that name.
    pub fn names_of(&self, name: &str) -> Vec<String> {
        let own = self.find_game_clip(name).into_iter().flat_map(|id| {
            Role::ALL
                .into_iter()
                .filter(move |role| self.bound(*role) == Some(id))
                .map(|role| role.name())
                .chain([self.clip(id).name()])
        });
        own.chain((name == "Move").then_some("move")).chain([name]).map(str::to_owned).collect()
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
