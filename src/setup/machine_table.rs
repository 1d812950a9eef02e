//! The settings of a machine, declared as the others are.

use super::Limits;
use super::machine::{
    BlendSettings, Driver, Interruptible, LayerSettings, Moving, ParamSettings, StateSettings, TransitionSettings,
    Turn, axes, constant, entry, expression, point,
};
use super::setting::{Control, Setting, of_expression, other, rule};
use super::settings::{Settings, Start};
use super::values::{choice, flag, number, text, texts};

fn param<'a>(all: &'a mut Settings, parts: &[&str]) -> &'a mut ParamSettings {
    entry(&mut all.machine.params, parts[1].to_owned())
}

fn blend<'a>(all: &'a mut Settings, parts: &[&str]) -> &'a mut BlendSettings {
    entry(&mut all.machine.blends, parts[1].to_owned())
}

fn layer<'a>(all: &'a mut Settings, parts: &[&str]) -> &'a mut LayerSettings {
    entry(&mut all.machine.layers, parts[1].to_owned())
}

fn state<'a>(all: &'a mut Settings, parts: &[&str]) -> &'a mut StateSettings {
    entry(&mut all.machine.states, parts[1].to_owned())
}

fn transition<'a>(all: &'a mut Settings, parts: &[&str]) -> &'a mut TransitionSettings {
    entry(&mut all.machine.transitions, [parts[1].to_owned(), parts[2].to_owned()])
}

/// A setting that is one field of a table that the user names.
macro_rules! named {
    ($key:literal, $table:ident.$field:ident, $read:expr, $control:expr, $default:literal, $help:literal) => {
        Setting {
            control: $control,
            ..other($key, $default, $help, |all, parts, value| {
                $read(value).map(|read| $table(all, parts).$field = read.into())
            })
        }
    };
}

macro_rules! assignments {
    ($key:literal, $field:ident, $help:literal) => {
        of_expression($key, "none", $help, |all, parts, value| {
            expression(value).map(|text| state(all, parts).$field.push((parts[3].to_owned(), text)))
        })
    };
}

const fn velocity(key: &'static str) -> Setting {
    of_expression(key, "0", "In metres a second, for a game that moves the character by code.", |all, parts, value| {
        let axis = ["forward", "right", "up"].iter().position(|name| *name == parts[3]).unwrap_or(0);
        expression(value).map(|text| state(all, parts).velocity[axis] = Some(text))
    })
}

#[rustfmt::skip]
pub(super) static MACHINE_SETTINGS: &[Setting] = &[
    Setting {
        key: "driver",
        help: "What switches a machine's states.\ntransitions: those alone.\ncode: your code too, so the tour takes every pair.\n\
            player: the built-in player stands in for that code.",
        control: Control::Choice(|| Driver::NAMED.map(|(name, _)| name).into()),
        read: |all, _, value| choice(value, &Driver::NAMED).map(|driver| all.machine.driver = driver),
        value: Ok(|all| Driver::NAMED[all.machine.driver as usize].0.into()),
    },
    of_expression("params.*", "none", "A number, or an expression that is worked out on every tick.", |all, parts, value| match value.as_str() {
        Some(formula) => {
            param(all, parts).formula = Some(formula.to_owned());
            Ok(())
        }
        None => {
            param(all, parts).is_flag = value.is_bool();
            constant(value).map(|number| param(all, parts).number = Some(number))
        }
    }),
    named!("params.*.trigger", param.trigger, expression, Control::Expression, "none", "It is raised while this is true, until a transition uses it."),
    named!("params.*.guess", param.guess, expression, Control::Expression, "none", "It stands in for your game's code, until a `set` line or the tour takes over."),
    named!("params.*.keep", param.keep, |value| number(value, Limits::DURATION), Control::Number(Limits::DURATION, 0.0..=1.0), "for ever",
        "How long it waits to be used."),

    named!("blends.*.by", blend.by, |value| axes(value, expression), Control::Expression, "none", "One expression, or two for a 2D blend."),
    other("blends.*.at.*", "none", "Where a clip or another blend has all the weight.",
        |all, parts, value| axes(value, constant).map(|point| blend(all, parts).at.push((parts[3].to_owned(), point)))),
    named!("blends.*.polar", blend.polar, flag, Control::Flag, "false", "Whether it blends by direction and speed."),
    named!("blends.*.sectors", blend.sectors, flag, Control::Flag, "false", "Whether it blends the two nearest directions, and the middle."),
    of_expression("blends.*.weights.*", "none", "An expression for a clip's or another blend's weight, in place of `by` and `at`.",
        |all, parts, value| expression(value).map(|text| blend(all, parts).weights.push((parts[3].to_owned(), text)))),
    named!("blends.*.normalize", blend.normalize, flag, Control::Flag, "false", "Whether weights that sum to less than 1 are raised to that."),
    named!("blends.*.follow", blend.follow, flag, Control::Flag, "true", "Whether its shares go on changing while it fades out."),

    named!("layers.*.weight", layer.weight, expression, Control::Expression, "1", "How much it replaces what is below, from 0 to 1."),
    named!("layers.*.mask", layer.mask, texts, Control::Other, "all", "The joints that it moves, each with all below it. -name takes a branch out."),
    named!("layers.*.additive", layer.additive, flag, Control::Flag, "false", "Whether it adds how far its clips are from their first poses."),

    named!("states.*.play", state.play, text, Control::Other, "its name", "The blend or the clip that it plays."),
    named!("states.*.layer", state.layer, text, Control::Other, "the base", "The layer that it belongs to."),
    named!("states.*.speed", state.speed, expression, Control::Expression, "1", "An expression for the playback rate."),
    named!("states.*.multiplier", state.multiplier, expression, Control::Expression, "1", "An expression that multiplies its speed. Below 0, it plays backward."),
    named!("states.*.loop", state.looping, flag, Control::Flag, "as its clips", "Whether its clips start again, or hold their last poses."),
    named!("states.*.keep_unkeyed", state.keeps_unkeyed, flag, Control::Flag, "false",
        "Whether joints that its clips have no keys for stay as they were, and do not go to rest."),
    named!("states.*.turn", state.turn, |value| choice(value, &Turn::NAMED), Control::Choice(|| Turn::NAMED.map(|(name, _)| name).into()), "none",
        "input: toward where the keys point.\ncamera: toward where the camera looks.\nnever: not even by its clips."),
    named!("states.*.motion", state.motion, |value| choice(value, &Moving::NAMED), Control::Choice(|| Moving::NAMED.map(|(name, _)| name).into()), "root",
        "root: by its clips' travel.\nnone: it stands still.\nkeep: it repeats the step that it came in with."),
    velocity("states.*.motion.forward"),
    velocity("states.*.motion.right"),
    velocity("states.*.motion.up"),
    assignments!("states.*.on_enter.*", on_enter, "What a param becomes when the state is entered."),
    assignments!("states.*.each_tick.*", each_tick, "What a param becomes on each tick that the state goes on."),
    assignments!("states.*.on_exit.*", on_exit, "What a param becomes when the state is left."),
    named!("states.*.group", state.group, text, Control::Other, "none", "The parent that it is drawn within, and that a transition can start from."),
    named!("states.*.place", state.place, point, Control::Other, "laid out", "Where it is drawn among the others, with y downward."),

    named!("transitions.*.*.when", transition.when, expression, Control::Expression, "never", "It is taken when this is true."),
    named!("transitions.*.*.from", transition.from, texts, Control::Other, "the first name", "The states or groups that it starts from."),
    named!("transitions.*.*.to", transition.to, text, Control::Other, "the last name", "The state that it leads to."),
    named!("transitions.*.*.priority", transition.priority, |value| number(value, Limits::ANY), Control::Number(Limits::ANY, -5.0..=5.0), "0",
        "The higher is tried first."),
    named!("transitions.*.*.to_self", transition.to_self, flag, Control::Flag, "false", "Whether one from `any` starts its own target again."),
    named!("transitions.*.*.interruptible", transition.interruptible, |value: &toml_edit::Value| match value.as_bool() {
        Some(flag) => Ok(if flag { Interruptible::Destination } else { Interruptible::No }),
        None => choice(value, &Interruptible::NAMED),
    }, Control::Flag, "true", "Whether the new state's transitions are tried while the fade runs."),
    named!("transitions.*.*.ordered", transition.ordered, flag, Control::Flag, "false",
        "Whether, of its source's or of those from `any`, only the transitions before this one can interrupt it."),
    other("transitions.*.*.start_phase", "0", "Where the new node starts, in normalized time.", |all, parts, value| {
        transition(all, parts);
        number(value, Limits::LAPS).map(|laps| rule(all, parts).start = Some(Start::Phase(laps)))
    }),
    other("transitions.*.*.duration_laps", "none", "How long the fade takes, in normalized time of the node that it leaves.", |all, parts, value| {
        transition(all, parts);
        number(value, Limits::LAPS).map(|laps| rule(all, parts).laps = Some(laps))
    }),
];
