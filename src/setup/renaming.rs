//! Giving a part of a machine another name, wherever the setup names it.

use super::{Control, Edit, Key, Part, Setting, Setup, Value, document, list_value};
use crate::error::{Error, Result};

impl Part {
    /// The tables whose keys are its names.
    fn tables(self) -> &'static [&'static str] {
        match self {
            Self::State => &["states", "transitions", "transitions.*"],
            Self::Param => &["params", "states.*.on_enter", "states.*.each_tick", "states.*.on_exit"],
            Self::Blend => &[
                "blends",
                "blends.*.at",
                "blends.*.weights",
                "checks.clips",
                "checks.transitions",
                "checks.transitions.*",
            ],
            Self::Layer => &["layers"],
        }
    }

    /// The settings whose values are its names.
    fn settings(self) -> &'static [&'static str] {
        match self {
            Self::State => &["transitions.*.*.from", "transitions.*.*.to"],
            Self::Param => &[],
            Self::Blend => &["states.*.play"],
            Self::Layer => &["states.*.layer"],
        }
    }
}

/// A text or a list of them, changed. `None` if that changes nothing.
fn changed(value: &Value, change: &dyn Fn(&str) -> Option<String>) -> Option<Value> {
    let Some(list) = value.as_array() else { return change(value.as_str()?).map(Value::from) };
    let items = list.iter().map(|item| changed(item, change).unwrap_or_else(|| item.clone()));
    list.iter().any(|item| changed(item, change).is_some()).then(|| list_value(items))
}

impl Setup {
    /// `respell` gives an expression's text with the new name, if it has the old one.
    pub fn renamed(&self, part: Part, [old, new]: [&str; 2], respell: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let edit = |entry: document::Entry| {
            let (setting, value) = (Setting::of(&entry.key.parts())?, entry.value?);
            let value = match setting.control {
                Control::Expression => changed(&value, respell),
                _ if part.settings().contains(&setting.key) => {
                    changed(&value, &|name| (name == old).then(|| new.into()))
                }
                _ => None,
            };
            Some(Edit::set(entry.key, value?))
        };
        let mut edits: Vec<Edit> = self.entries().into_iter().filter_map(edit).collect();
        // A state with no `play` plays what has its name.
        if self.settings.machine.states.iter().any(|(name, state)| name == old && state.play.is_none()) {
            let play = Part::State.key(old).child("play");
            edits.extend(match part {
                Part::State => Some(Edit::set(play, old)),
                Part::Blend => Some(Edit::set(play, new)),
                Part::Param | Part::Layer => None,
            });
        }
        let mut setup = self.edited(&edits)?;
        for table in part.tables() {
            let pattern: Vec<&str> = table.split('.').chain([old]).collect();
            let is_named = |key: &Key| {
                key.0.get(pattern.len() - 1).is_some_and(|name| name == old)
                    && key.0.iter().zip(&pattern).all(|(part, wanted)| *wanted == "*" || part == wanted)
            };
            let keys = setup.entries().into_iter().map(|entry| entry.key).filter(is_named);
            let mut keys: Vec<Key> = keys.map(|key| Key(key.0[..pattern.len()].to_vec())).collect();
            keys.dedup();
            for key in keys {
                if !document::rename(setup.document.as_table_mut(), &key.0, new) {
                    let taken = Key(key.0[..pattern.len() - 1].to_vec()).child(new);
                    return Err(Error::new(format!("the setup has `{taken}` already")));
                }
            }
        }
        setup.checked()
    }
}
