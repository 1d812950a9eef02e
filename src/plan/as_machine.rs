//! The built-in player, written out as a machine to start from.

use super::resolved::Plan;
use crate::controller::ClipId;
use crate::machine::{PlayerPart, PlayerRules};
use crate::player::Source;
use crate::setup::{Edit, Key, Moving, Start, Timing, Value, curve_value};

impl Plan {
    /// The edits that make the setup a machine that plays as the player does.
    pub fn player_as_machine(&self) -> Vec<Edit> {
        let (roles, tuning, mut edits) =
            (self.roles, self.settings().player, vec![Edit::reset(Key::new(&["transitions"]))]);
        let mut set = |key: &[&str], value: Value| edits.push(Edit::set(Key::new(key), value));
        let name = |clip: ClipId| if self.clip_ids().any(|known| known == clip) { self.clip(clip).name() } else { "" };
        // A blend hides a clip of its name.
        let blend = ["Move", "Locomotion", "Walk and run"]
            .into_iter()
            .find(|name| self.find_clip(name).is_err())
            .unwrap_or("Move blend");
        let (is_blended, rules) = (roles.walk != roles.run, PlayerRules { tuning, pace: "walk_to_run" });
        set(&["params", "walk_to_run"], 0.0.into());
        if is_blended {
            set(&["blends", blend, "by"], "walk_to_run".into());
            set(&["blends", blend, "follow"], false.into());
            [(roles.walk, 0.0), (roles.run, 1.0)]
                .into_iter()
                .for_each(|(clip, at)| set(&["blends", blend, "at", name(clip)], at.into()));
        }
        let source = |part: PlayerPart| match part {
            PlayerPart::Idle => Some(Source::Clip(roles.idle)),
            PlayerPart::Walk => Some(Source::Clip(roles.walk)),
            PlayerPart::Move => Some(self.move_source()),
            PlayerPart::Stop => roles.run_stop.map(Source::Clip),
            PlayerPart::Jump => roles.jump.map(Source::Clip),
        };
        for (part, source) in PlayerPart::ALL.into_iter().filter_map(|part| Some((part, source(part)?))) {
            let mut set_in_state = |key: &[&str], value: Value| set(&[&["states", part.name()], key].concat(), value);
            set_in_state(
                &["play"],
                match source {
                    Source::Clip(clip) => name(clip),
                    _ if is_blended => blend,
                    _ => name(roles.walk),
                }
                .into(),
            );
            if matches!(source, Source::Clip(clip) if !self.clip(clip).looping) {
                set_in_state(&["loop"], false.into());
            }
            let (motion, _) = Moving::NAMED[rules.motion(part) as usize];
            match part {
                PlayerPart::Idle | PlayerPart::Walk => {
                    set_in_state(&["motion"], motion.into());
                    set_in_state(&["on_enter", rules.pace], 0.into());
                }
                PlayerPart::Jump => set_in_state(&["motion"], motion.into()),
                PlayerPart::Move | PlayerPart::Stop => set_in_state(&["group"], "moving".into()),
            }
            if part == PlayerPart::Move {
                set_in_state(&["turn"], "input".into());
                rules.move_speed().into_iter().for_each(|speed| set_in_state(&["speed"], speed.into()));
                set_in_state(&["each_tick", rules.pace], rules.next_pace().into());
            }
        }
        for (from, to, when) in rules.links() {
            let Some(Timing { fade, start, .. }) = source(from).zip(source(to)).map(|(from, to)| self.timing(from, to))
            else {
                continue;
            };
            let usual = self.settings().fade;
            let keys = [
                ("when", true, when.into()),
                ("duration", fade.duration != usual.duration, fade.duration.into()),
                ("curve", fade.curve != usual.curve, curve_value(fade.curve)),
                ("interrupt", fade.interrupt != usual.interrupt, fade.interrupt.name().into()),
                ("half_life", fade.half_life != usual.half_life, fade.half_life.into()),
                ("blend", fade.blend != usual.blend, fade.blend.name().into()),
                (
                    "start",
                    start != Start::Seconds(0.0),
                    match start {
                        Start::Seconds(seconds) => seconds.into(),
                        Start::Match => "match".into(),
                        _ => "phase".into(),
                    },
                ),
            ];
            keys.into_iter()
                .filter(|(_, differs, _)| *differs)
                .for_each(|(name, _, value)| set(&["transitions", from.name(), to.name(), name], value));
        }
        edits
    }
}
