//! Every setting, declared once. The reader, `--set`, the viewer's forms and the check of the manual all use this.

use toml_edit::Value;

use super::Severity;
use super::machine_table::MACHINE_SETTINGS;
use super::setting::{Control, Setting, other, rule};
use super::settings::{ClipSettings, ClipStart, Settings, Start};
use super::values::{self, Outcome, choice, flag, number, text, texts};
use super::{Key, Limits, Role, curve_value};
use crate::trace::{Blend, Curve, Interrupt};

/// A setting that is a field of [`Settings`]. Its default is that field's.
macro_rules! field {
    ($key:literal, $($field:ident).+, $limits:ident, $usual:expr, $help:literal) => {
        Setting { key: $key, help: $help, control: Control::Number(Limits::$limits, $usual),
            read: |all, _, value| number(value, Limits::$limits).map(|number| all.$($field).+ = number),
            value: Ok(|all| all.$($field).+.into()) }
    };
    ($key:literal, $($field:ident).+, $choices:expr, $help:literal) => {
        Setting { key: $key, help: $help, control: Control::Choice(|| $choices.map(|(name, _)| name).into()),
            read: |all, _, value| choice(value, &$choices).map(|choice| all.$($field).+ = choice),
            value: Ok(|all| $choices[all.$($field).+ as usize].0.into()) }
    };
    ($key:literal, $($field:ident).+, $help:literal) => {
        Setting { key: $key, help: $help, control: Control::Flag,
            read: |all, _, value| flag(value).map(|flag| all.$($field).+ = flag),
            value: Ok(|all| all.$($field).+.into()) }
    };
}

/// A number that is left to a guess, or to a wider setting, unless it is given.
macro_rules! optional {
    ($key:literal, |$all:ident, $parts:pat_param| $field:expr, $limits:ident, $usual:expr, $default:literal, $help:literal) => {
        Setting {
            key: $key,
            help: $help,
            control: Control::Number(Limits::$limits, $usual),
            read: |$all, $parts, value| number(value, Limits::$limits).map(|number| $field = Some(number)),
            value: Err($default),
        }
    };
}

/// A limit for one transition or one clip.
macro_rules! local_limit {
    ($key:literal, $limits:ident) => {
        other($key, "as [checks]", "The limit here alone.", |all, parts, value| {
            let place = parts[2..].iter().map(|part| (*part).to_owned()).collect();
            number(value, Limits::$limits).map(|limit| all.own_checks.extend([(place, limit)]))
        })
    };
}

fn switchable_checks(value: &super::Value) -> Result<Vec<String>, String> {
    let names = texts(value)?;
    match names.iter().find(|name| !super::Checks::SWITCHABLE.contains(&name.as_str())) {
        Some(name) => Err(format!("`{name}` is no check; the checks are {}", super::Checks::SWITCHABLE.join(", "))),
        None => Ok(names),
    }
}

fn clip<'a>(all: &'a mut Settings, parts: &[&str]) -> &'a mut ClipSettings {
    all.clips.entry(parts[1].to_owned()).or_default()
}

const fn role(key: &'static str) -> Setting {
    other(key, "guessed", "The clip that plays this part.", |all, parts, value| {
        text(value).map(|name| all.roles.extend(Role::named(parts[1]).zip(Some(name))))
    })
}

const fn bone(key: &'static str) -> Setting {
    other(
        key,
        "guessed",
        "The joint that is this bone, by its name in each file that needs telling.",
        |all, parts, value| texts(value).map(|names| all.humanoid.extend([(parts[1].to_owned(), names)])),
    )
}

/// A clip's setting that is off unless it is given.
macro_rules! clip_flag {
    ($key:literal, $field:ident, $help:literal) => {
        Setting {
            key: $key,
            help: $help,
            control: Control::Flag,
            read: |all, parts, value| flag(value).map(|flag| clip(all, parts).$field = flag),
            value: Err("false"),
        }
    };
}

#[rustfmt::skip]
static GENERAL: &[Setting] = &[
    other("version", "1", "The format's version.", |_, _, value| values::version(value)),
    other("models", "the bundled character", "The character, and files that bring clips.",
        |all, _, value| texts(value).map(|paths| all.models = paths)),
    field!("rate", rate, RATE, 10.0..=240.0, "Ticks in a second."),

    optional!("character.scale", |all, _| all.scale, SCALE, 0.01..=2.0, "guessed", "From the model's units to metres."),
    optional!("character.facing", |all, _| all.facing, ANGLE, -180.0..=180.0, "guessed", "Where the model looks."),
    field!("character.turn", turn, ANGLE, -180.0..=180.0, "How far a remix turns a game's model to its left, about its root."),
    other("character.feet", "guessed", "The joints that it stands on.",
        |all, _, value| texts(value).map(|names| all.feet = Some(names))),
    other("character.hide", "[]", "The meshes that are not drawn. Nothing that is measured changes.",
        |all, _, value| texts(value).map(|names| all.hidden = names)),
    field!("character.clip_start", clip_start, ClipStart::NAMED, "Where each clip begins.\nfirst-key: at its first \
        key.\nzero: at 0 s, holding its first pose until that key, as glTF and some engines do."),
    role("roles.idle"), role("roles.walk"), role("roles.run"), role("roles.run_stop"), role("roles.jump"),
    bone("humanoid.hips"), bone("humanoid.chest"), bone("humanoid.head"),
    bone("humanoid.left_shoulder"), bone("humanoid.left_upper_arm"), bone("humanoid.left_lower_arm"),
    bone("humanoid.left_hand"), bone("humanoid.left_upper_leg"), bone("humanoid.left_lower_leg"),
    bone("humanoid.left_foot"), bone("humanoid.left_toes"),
    bone("humanoid.right_shoulder"), bone("humanoid.right_upper_arm"), bone("humanoid.right_lower_arm"),
    bone("humanoid.right_hand"), bone("humanoid.right_upper_leg"), bone("humanoid.right_lower_leg"),
    bone("humanoid.right_foot"), bone("humanoid.right_toes"),

    field!("fade.blend", fade.blend, Blend::NAMED, "How the pose gets to the new node.\ncrossfade: both play, and their \
        weights cross.\ninertial: it switches at once, and the difference from the last pose dies away."),
    field!("fade.duration", fade.duration, DURATION, 0.0..=1.0,
        "How long the fade takes. One tick or less is a hard cut."),
    Setting { key: "fade.curve", control: Control::Choice(|| Curve::NAMED.map(|(name, _)| name).into()),
        help: "How the new node's weight follows the fade's progress. Drag a handle below for a curve of your own.",
        read: |all, _, value| values::curve(value).map(|curve| all.fade.curve = curve),
        value: Ok(|all| curve_value(all.fade.curve)) },
    field!("fade.interrupt", fade.interrupt, Interrupt::NAMED, "What fades out when a switch comes in mid-fade.\n\
        restart: the node that was fading in, which pops.\nfreeze: the last pose, held still.\n\
        extrapolate: the last pose, moving on and slowing down."),
    field!("fade.half_life", fade.half_life, DURATION, 0.0..=0.5,
        "The time in which an extrapolated pose loses half its speed."),
    // A transition also takes every key of `[fade]`.
    other("transitions.*.*.start", "0",
        "Where the new clip starts: at a time, where its feet match the outgoing pose best, or at its phase.",
        |all, parts, value| match value.is_str() {
            true => choice(value, &[("match", Start::Match), ("phase", Start::Carry)]),
            false => number(value, Limits::DURATION).map(Start::Seconds),
        }.map(|start| rule(all, parts).start = Some(start))),

    field!("player.walk_to_run_rate", player.walk_to_run_rate, PER_SECOND, 0.0..=5.0,
        "How fast Shift takes the blend from walk to run, and back."),
    field!("player.walk_speed", player.walk_speed, PLAYBACK, 0.25..=2.0, "The blend's playback rate at a walk."),
    field!("player.run_speed", player.run_speed, PLAYBACK, 0.25..=2.0, "The blend's playback rate at a run."),
    field!("player.rotate_speed", player.rotate_speed, PER_SECOND, 0.0..=20.0,
        "How fast the character turns to where the keys point."),
    field!("player.stop_threshold", player.stop_threshold, FRACTION, 0.0..=1.0,
        "Letting go above this walk_to_run plays the run-stop."),
    field!("player.stop_interruptible", player.stop_interruptible, "Whether moving again cuts the run-stop short."),
    field!("player.blend_sync", player.blend_sync,
        "Whether walk and run share one normalized time. Without it their feet drift apart."),
    field!("player.fade_root_motion", player.fade_root_motion,
        "Whether the root's speed follows the fade into Idle and Jump. Without it, Idle halts at once."),
    field!("player.jump_speed_in_air", player.jump_speed_in_air,
        "Whether a jump travels only from take-off to landing. Without it, it travels with its feet down too."),
    field!("player.jump_exit_time", player.jump_exit_time, FRACTION, 0.0..=1.0,
        "The share of the jump after which a held direction leaves it."),

    field!("smoother.enabled", smoother.enabled, "Whether the smoother hides every pop, after the mixer."),
    field!("smoother.duration", smoother.duration, DURATION, 0.05..=0.6, "The time over which a pop is hidden."),

    field!("foot_lock.enabled", foot_lock.enabled, "Whether a planted foot stays where it came down, by two-bone IK."),
    field!("foot_lock.step", foot_lock.step, DISTANCE, 0.02..=0.5,
        "In a stand, a foot that is held further than this from its animated place steps there."),
    field!("foot_lock.release", foot_lock.release, DURATION, 0.04..=0.5, "The time in which a foot rejoins the animation."),

    field!("events.min_weight", min_event_weight, FRACTION, 0.0..=1.0,
        "An event fires only if its clip's weight is above this."),

    optional!("clips.*.speed", |all, parts| clip(all, parts).speed, PLAYBACK, 0.25..=2.0, "1",
        "Its playback rate when it plays alone."),
    Setting { key: "clips.*.loop", help: "Whether it starts again, or holds its last pose.", control: Control::Flag,
        read: |all, parts, value| flag(value).map(|flag| clip(all, parts).looping = Some(flag)), value: Err("guessed") },
    optional!("clips.*.phase", |all, parts| clip(all, parts).phase, FRACTION, 0.0..=1.0, "guessed",
        "Shifts it within the blend, to put walk and run on the same foot."),
    optional!("clips.*.ground_speed", |all, parts| clip(all, parts).ground_speed, SPEED, 0.0..=8.0, "guessed",
        "How fast this in-place clip carries the character."),
    Setting {
        key: "clips.*.close_seam", control: Control::Flag, value: Err("false"),
        help: "Whether the gap between its last pose and its first is spread over the clip.",
        read: |all, parts, value| flag(value).map(|flag| clip(all, parts).close_seam = flag),
    },
    Setting {
        key: "clips.*.plant_feet", control: Control::Flag, value: Err("false"),
        help: "Whether the drift is taken out of its own contacts.",
        read: |all, parts, value| flag(value).map(|flag| clip(all, parts).plant_feet = flag),
    },
    clip_flag!("clips.*.mirror", mirror, "Whether its left and right change places."),
    clip_flag!("clips.*.reverse", reverse, "Whether it plays from its end to its start."),
    clip_flag!("clips.*.bake_travel", bake_travel, "Whether its travel stays in the pose, and does not move the root."),
    clip_flag!("clips.*.bake_turn", bake_turn, "Whether its turn stays in the pose, and does not turn the character."),
    other("clips.*.missing", "false", "Whether it is a name with no keys, which holds a pose.",
        |all, parts, value| flag(value).map(|flag| clip(all, parts).missing = flag)),
    other("clips.*.duration", "1", "How long a missing clip lasts, in seconds.",
        |all, parts, value| number(value, Limits::CLIP_LENGTH).map(|length| clip(all, parts).duration = Some(length))),
    other("clips.*.events", "the model's", "Its events, in place of the model's.",
        |all, parts, value| values::events(value).map(|events| clip(all, parts).events = Some(events))),
    other("clips.*.source", "none", "The clips that it is cut or joined from.", |all, parts, value| {
        let names = Some(texts(value)?).filter(|names| !names.is_empty()).ok_or("it names no clip".to_owned());
        names.map(|names| clip(all, parts).source = names)
    }),
    other("clips.*.range", "all of it", "The part to keep, in seconds.",
        |all, parts, value| values::range(value).map(|range| clip(all, parts).range = Some(range))),

    field!("checks.pop", checks.pop, DISTANCE, 0.0..=0.2, "A jump of the pose is a fault above this."),
    field!("checks.foot_slide", checks.foot_slide, DISTANCE, 0.0..=0.4, "A planted foot's slide is a fault above this."),
    field!("checks.jolt", checks.jolt, SPEED, 0.0..=10.0, "A sudden change of velocity is noted above this."),
    field!("checks.loop_seam", checks.loop_seam, DISTANCE, 0.0..=0.2, "A gap where a clip loops is a fault above this."),
    field!("checks.ignored_input", checks.ignored_input, DURATION, 0.0..=2.0, "A key's wait is noted above this."),
    field!("checks.trigger", checks.trigger, DURATION, 0.0..=2.0, "A trigger's wait is noted above this."),
    field!("checks.weights", checks.weights, FRACTION, 0.0..=0.2, "A game's weights are a fault when they miss 1 by more than this."),
    field!("checks.clip", checks.clip, Severity::NAMED, "Whether a flaw within a clip, which only its animator can mend, fails `check`."),
    other("checks.off", "none", "The checks that are not made, so that what only they need may be missing.",
        |all, _, value| switchable_checks(value).map(|names| all.checks_off = names)),
    local_limit!("checks.transitions.*.*.pop", DISTANCE),
    local_limit!("checks.transitions.*.*.foot_slide", DISTANCE),
    local_limit!("checks.transitions.*.*.jolt", SPEED),
    local_limit!("checks.clips.*.pop", DISTANCE),
    local_limit!("checks.clips.*.foot_slide", DISTANCE),
    local_limit!("checks.clips.*.loop_seam", DISTANCE),
    local_limit!("checks.clips.*.clip", DISTANCE),
];

impl Setting {
    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        GENERAL.iter().chain(MACHINE_SETTINGS)
    }

    /// A transition's key that `[fade]` has too is found there.
    pub fn of(parts: &[&str]) -> Option<&'static Self> {
        let name = parts.last()?;
        let fits = |setting: &&Self| {
            setting.may_be_in(parts)
                && (setting.key.ends_with(name) || setting.key.ends_with('*'))
                && setting.parts().count() == parts.len()
                && setting.is_under(parts)
        };
        Self::all()
            .find(fits)
            .or_else(|| if let ["transitions", _, _, name] = parts { Self::of(&["fade", name]) } else { None })
    }

    /// The settings directly within a table.
    pub fn within(table: &[&str]) -> impl Iterator<Item = &'static Self> {
        Self::all().filter(move |setting| {
            setting.may_be_in(table) && setting.is_under(table) && setting.parts().count() == table.len() + 1
        })
    }

    pub(super) fn parts(&self) -> std::str::Split<'static, char> {
        self.key.split('.')
    }

    /// A quick test that rules out most, since the viewer asks for each of its rows on each frame.
    fn may_be_in(&self, table: &[&str]) -> bool {
        table.first().map_or_else(|| !self.key.contains('.'), |first| self.key.starts_with(first))
    }

    pub(super) fn is_under(&self, table: &[&str]) -> bool {
        self.parts().zip(table).all(|(declared, part)| declared == "*" || declared == *part)
    }

    pub fn name(&self) -> &'static str {
        self.parts().next_back().unwrap_or_default()
    }

    /// `None` if it takes a guess or a model to know.
    pub fn value(&self, settings: &Settings) -> Option<Value> {
        self.value.ok().map(|value| value(settings))
    }

    /// Stores a value that was written under these parts of a key.
    pub(super) fn apply(&self, settings: &mut Settings, parts: &[&str], value: &Value) -> Outcome {
        if parts[0] != "transitions" || !self.key.starts_with("fade.") {
            return (self.read)(settings, parts, value);
        }
        let mut alone = Settings::default();
        (self.read)(&mut alone, parts, value)?;
        rule(settings, parts).take(self.name(), &alone.fade);
        Ok(())
    }
}

/// What a setting is where the setup leaves it out, in words.
pub(crate) fn default_text(key: &Key) -> String {
    match Setting::of(&key.parts()) {
        Some(setting) if key.0[0] == "transitions" && setting.key.starts_with("fade.") => "as [fade]".to_owned(),
        Some(setting) => setting.value.map_or_else(str::to_owned, |value| {
            value(&Settings::default()).to_string().trim_end_matches(".0").to_owned()
        }),
        None => "default".to_owned(),
    }
}
