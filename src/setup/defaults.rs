//! What a setting is where the setup leaves it out, in words.

use super::{Key, Settings};

pub(crate) fn default_text(key: &Key) -> String {
    let Settings { rate, fade, player, min_event_weight, checks, .. } = Settings::default();
    match key.parts()[..] {
        ["rate"] => rate.to_string(),
        ["fade", "duration"] => fade.duration.to_string(),
        ["fade", "curve"] => format!("{:?}", fade.curve.name()),
        ["fade", "interrupt"] => format!("{:?}", fade.interrupt.name()),
        ["fade", "half_life"] => fade.half_life.to_string(),
        ["transitions", _, _, "start"] => "0".to_owned(),
        ["transitions", ..] => "as [fade]".to_owned(),
        ["player", "walk_to_run_rate"] => player.walk_to_run_rate.to_string(),
        ["player", "walk_speed"] => player.walk_speed.to_string(),
        ["player", "run_speed"] => player.run_speed.to_string(),
        ["player", "rotate_speed"] => player.rotate_speed.to_string(),
        ["player", "stop_threshold"] => player.stop_threshold.to_string(),
        ["player", "stop_interruptible"] => player.stop_interruptible.to_string(),
        ["player", "blend_sync"] => player.blend_sync.to_string(),
        ["events", "min_weight"] => min_event_weight.to_string(),
        ["checks", "pop"] => checks.pop.to_string(),
        ["checks", "foot_slide"] => checks.foot_slide.to_string(),
        ["checks", "jolt"] => checks.jolt.to_string(),
        ["checks", "loop_seam"] => checks.loop_seam.to_string(),
        ["checks", "ignored_input"] => checks.ignored_input.to_string(),
        ["character", "clip_start"] => "\"first-key\"".to_owned(),
        ["character", "hide"] => "[]".to_owned(),
        ["roles" | "character", _] | ["clips", _, "phase" | "ground_speed"] => "guessed".to_owned(),
        _ => "default".to_owned(),
    }
}
