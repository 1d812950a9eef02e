//! The built-in player, written out as a machine to start from.

use super::resolved::Plan;
use crate::controller::ClipId;
use crate::player::Source;
use crate::setup::{Edit, Key, Start, Timing, Value, curve_value};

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
        let (is_blended, still) = (roles.walk != roles.run, if tuning.fade_root_motion { "root" } else { "none" });
        set(&["params", "walk_to_run"], 0.0.into());
        if is_blended {
            set(&["blends", blend, "by"], "walk_to_run".into());
            set(&["blends", blend, "follow"], false.into());
            [(roles.walk, 0.0), (roles.run, 1.0)]
                .into_iter()
                .for_each(|(clip, at)| set(&["blends", blend, "at", name(clip)], at.into()));
        }
        let states = [
            ("Idle", Some(Source::Clip(roles.idle))),
            ("Walk", Some(Source::Clip(roles.walk))),
            ("Move", Some(self.move_source())),
            ("Stop", roles.run_stop.map(Source::Clip)),
            ("Jump", roles.jump.map(Source::Clip)),
        ];
        let source = |state: &str| states.iter().find(|(name, _)| *name == state).and_then(|(_, source)| *source);
        for (state, source) in states.into_iter().filter_map(|(state, source)| Some((state, source?))) {
            let mut set_in_state = |key: &[&str], value: Value| set(&[&["states", state], key].concat(), value);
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
            match state {
                "Idle" | "Walk" => {
                    set_in_state(&["motion"], if state == "Idle" { still } else { "none" }.into());
                    set_in_state(&["on_enter", "walk_to_run"], 0.into());
                }
                "Jump" => set_in_state(&["motion"], "keep".into()),
                _ => set_in_state(&["group"], "moving".into()),
            }
            if state == "Move" {
                set_in_state(&["turn"], "input".into());
                if (tuning.walk_speed, tuning.run_speed) != (1.0, 1.0) {
                    set_in_state(
                        &["speed"],
                        format!("lerp({}, {}, walk_to_run)", tuning.walk_speed, tuning.run_speed).into(),
                    );
                }
                set_in_state(
                    &["each_tick", "walk_to_run"],
                    format!("approach(walk_to_run, Shift, {} * dt)", tuning.walk_to_run_rate).into(),
                );
            }
        }
        let (stops, lands) = (
            format!("not moving and walk_to_run > {}", tuning.stop_threshold),
            format!("time >= {} and moving", tuning.jump_exit_time),
        );
        let jumps = ["Idle", "Walk", "Move", "Stop"].map(|from| (from, "Jump", "pressed(Space)"));
        let others = [
            ("Idle", "Move", "moving"),
            ("Idle", "Walk", "T"),
            ("Walk", "Move", "moving"),
            ("Walk", "Idle", "not T"),
            ("Move", "Stop", &stops),
            ("Move", "Idle", "not moving"),
            ("Stop", "Move", if tuning.stop_interruptible { "moving" } else { "" }),
            ("Stop", "Idle", "time >= 1"),
            ("Jump", "Move", &lands),
            ("Jump", "Idle", "time >= 1"),
        ];
        let mut links: Vec<_> = jumps.into_iter().chain(others).filter(|(.., when)| !when.is_empty()).collect();
        links.sort_by_key(|(from, ..)| states.iter().position(|(state, _)| state == from));
        for (from, to, when) in links {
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
                .for_each(|(name, _, value)| set(&["transitions", from, to, name], value));
        }
        edits
    }
}
