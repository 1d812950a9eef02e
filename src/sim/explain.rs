//! Each guess and its reason, in words that an animator can act on.

use super::{Plan, SpeedSource};
use crate::controller::ClipId;
use crate::setup::Role;

impl Plan {
    pub fn foot_names(&self) -> Vec<&str> {
        self.feet.feet.iter().map(|foot| self.character.body.rig.skeleton.nodes[foot.node].name.as_str()).collect()
    }

    pub fn explain_scale(&self) -> String {
        let (scale, authored, height) = (self.placement.scale, self.character.body.height, self.height());
        match self.settings().scale {
            Some(_) => format!("{scale}, from the setup: {height:.2} m tall"),
            None if scale == 1.0 => format!("1: it is {height:.2} m tall, which is plausible"),
            None => format!("{scale}, guessed: it is {authored:.2} units tall, so this makes it {height:.2} m"),
        }
    }

    pub fn explain_facing(&self) -> String {
        let facing = self.placement.facing;
        let travels = [self.roles.walk, self.roles.run].iter().any(|id| self.facts[id.index()].ground_speed > 0.0);
        match self.settings().facing {
            Some(_) => format!("{facing}°, from the setup"),
            None if travels => format!("{facing}°, guessed from the way that it walks"),
            None => "0°: no walk shows the way, so +Z is assumed; set character.facing if it moves backward".to_owned(),
        }
    }

    pub fn explain_feet(&self) -> String {
        match (self.foot_names().join(", "), &self.settings().feet) {
            (names, _) if names.is_empty() => "none: set character.feet to measure slides and ground speeds".to_owned(),
            (names, Some(_)) => format!("{names}, from the setup"),
            (names, None) => format!("{names}, guessed: it stands on them"),
        }
    }

    pub fn explain_role(&self, role: Role) -> String {
        let Some(id) = self.bound(role) else {
            return format!("{} Bind one with roles.{}.", self.missing(role).unwrap_or_default(), role.name());
        };
        let origin = if self.settings().roles.contains_key(&role) { "from the setup" } else { "guessed from its name" };
        let shift = match self.clip(id).phase_shift {
            0.0 => String::new(),
            shift => format!("; shifted by {shift} of a lap in the blend, to put walk and run on the same foot"),
        };
        format!("{}, {origin}{shift}", self.clip(id).name)
    }

    pub fn explain_speed(&self, id: ClipId) -> String {
        let (clip, facts) = (self.clip(id), &self.facts[id.index()]);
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
            (SpeedSource::Setup, _) => format!("in place; {speed}, from the setup"),
            (SpeedSource::PlantedFeet, _) => format!("in place; {speed}, going by its planted feet"),
            _ if facts.motion.length == 0.0 => "a held pose".to_owned(),
            _ => "in place".to_owned(),
        }
    }

    /// The models' oddities, then what will surprise the user about this setup.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.character.warnings.clone();
        for id in self.clip_ids() {
            let (name, source) = (self.clip(id).name(), self.facts[id.index()].speed_source);
            let has_speed =
                self.settings().clips.get(name).is_some_and(|clip| clip.ground_speed.is_some_and(|speed| speed > 0.0));
            if source == SpeedSource::RootMotion && has_speed {
                warnings.push(format!("`{name}` has root motion, so its ground_speed setting is not used"));
            }
            if source == SpeedSource::Nothing && [self.roles.walk, self.roles.run].contains(&id) {
                warnings.push(format!(
                    "`{name}` is in place and its feet show no speed, so it stays put; set its ground_speed"
                ));
            }
        }
        warnings
    }
}
