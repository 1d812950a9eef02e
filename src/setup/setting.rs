//! What is declared of each setting.

use std::ops::RangeInclusive;

use toml_edit::Value;

use super::Limits;
use super::settings::{Rule, Settings};
use super::values::Outcome;

/// How the viewer edits a setting.
pub(crate) enum Control {
    /// With the values that a slider covers.
    Number(Limits, RangeInclusive<f64>),
    Flag,
    Choice(fn() -> Vec<&'static str>),
    /// Text that may name params and states.
    Expression,
    /// By a widget of its own, or not at all.
    Other,
}

pub(crate) struct Setting {
    /// Dotted, with `*` for a name of the user's.
    pub key: &'static str,
    pub help: &'static str,
    pub control: Control,
    /// Is given the parts of the key as it was written.
    pub(super) read: fn(&mut Settings, &[&str], &Value) -> Outcome,
    /// The value in force, or in words where it comes from, when that is not the setup alone.
    pub(super) value: Result<fn(&Settings) -> Value, &'static str>,
}

pub(super) const fn other(
    key: &'static str,
    default: &'static str,
    help: &'static str,
    read: fn(&mut Settings, &[&str], &Value) -> Outcome,
) -> Setting {
    Setting { key, help, control: Control::Other, read, value: Err(default) }
}

pub(super) const fn of_expression(
    key: &'static str,
    default: &'static str,
    help: &'static str,
    read: fn(&mut Settings, &[&str], &Value) -> Outcome,
) -> Setting {
    Setting { control: Control::Expression, ..other(key, default, help, read) }
}

pub(super) fn rule<'a>(all: &'a mut Settings, parts: &[&str]) -> &'a mut Rule {
    all.transitions.entry((parts[1].to_owned(), parts[2].to_owned())).or_default()
}
