//! What the window calls each setting.

use super::Setting;

/// The keys whose last word is not plain enough.
const LABELS: &[(&str, &str)] = &[
    ("rate", "Tick rate"),
    ("character.clip_start", "Clips start at"),
    ("roles.run_stop", "Run-stop"),
    ("fade.interrupt", "If interrupted"),
    ("fade.half_life", "Half-life"),
    ("transitions.*.*.start", "Starts at"),
    ("transitions.*.*.to_self", "Can restart itself"),
    ("player.walk_to_run_rate", "Walk-to-run rate"),
    ("player.walk_speed", "Walk playback"),
    ("player.run_speed", "Run playback"),
    ("player.rotate_speed", "Turning rate"),
    ("player.stop_threshold", "Run-stop above"),
    ("player.stop_interruptible", "Keys cut the stop"),
    ("player.blend_sync", "Blend in step"),
    ("player.jump_speed_in_air", "Travel in air only"),
    ("smoother.enabled", "Hide pops"),
    ("smoother.duration", "Hide them over"),
    ("foot_lock.enabled", "Lock the feet"),
    ("foot_lock.step", "Step beyond"),
    ("foot_lock.release", "Release time"),
    ("events.min_weight", "Events fire above"),
    ("checks.trigger", "Waiting trigger"),
    ("checks.weights", "Sum of weights"),
    ("checks.clip", "Flaws in clips"),
    ("params.*.trigger", "Raised by"),
    ("params.*.keep", "Waits for"),
    ("blends.*.follow", "Follows in a fade"),
    ("states.*.play", "Plays"),
    ("states.*.turn", "Turns toward"),
    ("states.*.motion", "Moves by"),
];

impl Setting {
    pub fn label(&self) -> String {
        let listed = LABELS.iter().find(|(key, _)| *key == self.key).map(|(_, label)| (*label).to_owned());
        listed.unwrap_or_else(|| {
            let (first, rest) = self.name().split_at(1);
            first.to_uppercase() + &rest.replace('_', " ")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_label_is_a_settings_and_the_rest_are_spelt_from_their_keys() {
        assert!(LABELS.iter().all(|(key, _)| Setting::all().any(|setting| setting.key == *key)));
        let label = |parts: &[&str]| Setting::of(parts).unwrap().label();
        assert_eq!(label(&["player", "walk_to_run_rate"]), "Walk-to-run rate");
        assert_eq!(label(&["clips", "Run", "ground_speed"]), "Ground speed");
        assert_eq!(label(&["transitions", "Idle", "Run", "half_life"]), "Half-life");
    }
}
