//! Each guess and its reason, in words that an animator can act on.

use super::Plan;
use super::binding::Reason;
use super::fades::{ROLE_NAMES, role_source};
use crate::character::SpeedSource;
use crate::character::motion::{Flaw, FlawKind};
use crate::controller::ClipId;
use crate::player::Source;
use crate::setup::{Key, Role};

/// Every switch that keys can bring about.
#[rustfmt::skip]
const MADE_BY_KEYS: [(&str, &str); 14] = [
    ("idle", "walk"), ("walk", "idle"), ("idle", "move"), ("walk", "move"), ("move", "idle"), ("move", "run_stop"),
    ("run_stop", "idle"), ("run_stop", "move"), ("idle", "jump"), ("walk", "jump"), ("move", "jump"),
    ("run_stop", "jump"), ("jump", "idle"), ("jump", "move"),
];

impl Plan {
    pub fn explain_scale(&self) -> String {
        let (scale, authored, height) =
            (self.character.placement.scale, self.character.body.height, self.character.height());
        match self.settings().scale {
            Some(_) => format!("{scale}, from the setup: {height:.2} m tall"),
            None if scale == 1.0 => format!("1: it is {height:.2} m tall, which is plausible"),
            None => format!("{scale}, guessed: it is {authored:.2} units tall, so this makes it {height:.2} m"),
        }
    }

    pub fn explain_facing(&self) -> String {
        let facing = self.character.placement.facing;
        let travels =
            [self.roles.walk, self.roles.run].iter().any(|id| self.character.clips[id.index()].ground_speed > 0.0);
        match self.settings().facing {
            Some(_) => format!("{facing}°, from the setup"),
            None if self.character.models.declared_facing().is_some() => format!("{facing}°, as its VRM bones say"),
            None if travels => format!("{facing}°, guessed from the way that it walks"),
            None => "0°: no walk shows the way, so +Z is assumed; set character.facing if it moves backward".to_owned(),
        }
    }

    pub fn explain_feet(&self) -> String {
        match (self.character.foot_names().join(", "), &self.settings().feet) {
            (names, _) if names.is_empty() => "none: set character.feet to measure slides and ground speeds".to_owned(),
            (names, Some(_)) => format!("{names}, from the setup"),
            (names, None) => format!("{names}, guessed: it stands on them"),
        }
    }

    pub fn explain_role(&self, role: Role) -> String {
        let Some(id) = self.bound(role) else {
            return format!("{} Bind one with roles.{}.", self.missing(role).unwrap_or_default(), role.name());
        };
        let origin = match self.bindings.reason(role) {
            Some(Reason::State) => "guessed from its state",
            Some(Reason::Name) => "guessed from its name",
            Some(Reason::Motion) => "guessed from its steps",
            _ => "from the setup",
        };
        let shift = match self.clip(id).phase_shift {
            0.0 => String::new(),
            shift => {
                format!("; shifted by {shift} of normalized time in the blend, to put walk and run on the same foot")
            }
        };
        format!("{}, {origin}{shift}", self.clip(id).name)
    }

    pub fn explain_speed(&self, id: ClipId) -> String {
        let (clip, facts) = (self.clip(id), &self.character.clips[id.index()]);
        let speed = match self.roles.run_stop == Some(id) && !clip.looping {
            true if facts.speed_source == SpeedSource::RootMotion => {
                format!("stops in {:.2} m", clip.travel.per_lap().length())
            }
            true => format!("brakes from {:.2} m/s in {:.2} m", facts.ground_speed, clip.travel.per_lap().length()),
            false => format!("{:.2} m/s", facts.ground_speed),
        };
        match (facts.speed_source, facts.motion.root()) {
            (SpeedSource::RootMotion, Some(node)) => {
                format!("{speed}, by root motion on {}", self.character.body.rig.skeleton.nodes[node].name)
            }
            (SpeedSource::Setup, _) => {
                let feet = facts
                    .feet_speed(&self.character)
                    .map_or(String::new(), |speed| format!("; its feet go at {speed:.2} m/s"));
                format!("in place; {speed}, from the setup{feet}")
            }
            (SpeedSource::PlantedFeet, _) => format!("in place; {speed}, going by its planted feet"),
            _ if facts.motion.length == 0.0 => "a held pose".to_owned(),
            _ if facts.is_guessed_to_play_once => "in place; ends far from its first pose, so it plays once".to_owned(),
            _ => "in place".to_owned(),
        }
    }

    /// What is wrong within a clip. Feet that slide by less than the limit are not.
    pub fn flaws(&self, id: ClipId) -> Vec<Flaw> {
        let is_a_slide = |one: &Flaw| matches!(one.kind, FlawKind::Skating | FlawKind::WrongSpeed);
        let flaws = self.character.clips[id.index()].flaws(&self.character);
        flaws.filter(|one| !is_a_slide(one) || one.size > self.settings().checks.foot_slide).collect()
    }

    /// A flaw as a sentence, and what to do about it.
    pub fn explain_flaw(&self, id: ClipId, flaw: &Flaw) -> (String, String) {
        self.character.clips[id.index()].describe(&self.character, self.clip(id).name(), flaw)
    }

    /// The models' oddities, then what will surprise the user about this setup.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.surprises();
        for id in self.clip_ids() {
            let (name, source) = (self.clip(id).name(), self.character.clips[id.index()].speed_source);
            let has_speed =
                self.settings().clips.get(name).is_some_and(|clip| clip.ground_speed.is_some_and(|speed| speed > 0.0));
            if source == SpeedSource::RootMotion && has_speed {
                warnings.push(format!("`{name}` has root motion, so its ground_speed setting is not used"));
            }
            if source == SpeedSource::Nothing
                && self.machine.is_none()
                && [self.roles.walk, self.roles.run].contains(&id)
            {
                warnings.push(match self.clip(id).looping {
                    true => format!(
                        "`{name}` is in place and its feet show no speed, so it stays put; set its ground_speed"
                    ),
                    false => format!("`{name}` is in place and does not loop, so it stays put; set its loop to true"),
                });
            }
        }
        warnings.extend_from_slice(&self.character.models.warnings);
        warnings
    }

    /// What the setup or the clips ask for, and a run will not do.
    pub fn surprises(&self) -> Vec<String> {
        if let Some(machine) = &self.machine {
            let dead = self
                .settings()
                .machine
                .transitions
                .iter()
                .filter(|(_, table)| table.when.is_none() && table.to.is_some());
            let dead = dead.map(|([from, to], _)| {
                format!("{}: it has no `when`, so it is never taken", Key::new(&["transitions", from, to]))
            });
            return machine.warnings().into_iter().chain(dead).chain(self.missing_clips()).collect();
        }
        let unplayed = self.settings().transitions.keys().filter_map(|(from, to)| {
            Some(format!("{}: {}", Key::new(&["transitions", from, to]), self.why_never_played(from, to)?))
        });
        unplayed.chain(self.missing_clips()).collect()
    }

    fn missing_clips(&self) -> Option<String> {
        let missing = self.settings().clips.iter().filter(|(_, clip)| clip.missing);
        let names: Vec<String> = missing.map(|(name, _)| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| {
            format!("missing clips hold a pose, so only their weights and times can be judged: {}", names.join(", "))
        })
    }

    /// For a `[transitions]` table between roles that no keys lead to. One that names another clip is for previews.
    pub fn why_never_played(&self, from: &str, to: &str) -> Option<String> {
        if self.machine.is_some() {
            return None;
        }
        let role = |name: &str| role_source(name, &self.roles, self.settings().player.blend_sync);
        let nodes = |name: &str| -> Vec<Source> {
            let clip = self.find_clip(name).ok().filter(|id| self.clip(*id).name == name).map(Source::Clip);
            let any = ROLE_NAMES.into_iter().filter(|_| name == "any").filter_map(role);
            clip.into_iter().chain(role(name)).chain(any).collect()
        };
        if let Some(missing) = [from, to].into_iter().find(|name| nodes(name).is_empty()) {
            return Some(format!("no clip has the role {missing}, so this changes nothing"));
        }
        let is_for_previews = |node: &Source| matches!(node, Source::Clip(id) if !self.bindings.has(*id));
        let is_made = |from: &str, to: &str| {
            let (sources, targets) = (nodes(from), nodes(to));
            let is = |nodes: &[Source], name| role(name).is_some_and(|node| nodes.contains(&node));
            MADE_BY_KEYS.iter().any(|(from, to)| is(&sources, from) && is(&targets, to))
        };
        if is_made(from, to) || [from, to].iter().any(|name| *name != "any" && nodes(name).iter().any(is_for_previews))
        {
            return None;
        }
        let is_gait = |name: &str| {
            name != "any" && nodes(name).iter().any(|node| [role("walk"), role("run")].contains(&Some(*node)))
        };
        let [source, target] = [from, to].map(|name| if is_gait(name) { "move" } else { name });
        let meant = match (source, target) {
            ("move", "move") => "; walk and run blend within `move`, at player.walk_to_run_rate".to_owned(),
            _ if is_made(source, target) => {
                format!("; walk and run play as `move`, so did you mean `{}`?", Key::new(&[source, target]))
            }
            _ => String::new(),
        };
        Some(format!("the player never makes this pair, only previews do{meant}"))
    }
}
