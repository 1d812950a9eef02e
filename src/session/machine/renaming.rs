//! Renaming a part of a machine, in the setup's tables and expressions and in the take's input.

use crate::error::{Error, Result};
use crate::machine::{Expression, Machine, Term, spelt};
use crate::plan::Plan;
use crate::session::Session;
use crate::session::history::Past;
use crate::setup::{Part, Setup};
use crate::sim::Action;

/// What else a name stands for, such that the part would hide it or be hidden.
fn other_meaning(plan: &Plan, machine: &Machine, part: Part, name: &str) -> Option<&'static str> {
    let reads_it = |text: &Expression| (0..text.terms.len()).any(|term| text.text_of(term).trim_matches('\'') == name);
    match part {
        Part::State if ["any", "Preview"].contains(&name) => Some("a word of fadescope's own"),
        Part::State if machine.states.iter().any(|state| state.group.as_deref() == Some(name)) => Some("a group"),
        Part::Param if machine.expressions().any(reads_it) => Some("a built-in name that the machine reads"),
        Part::Blend if plan.find_clip(name).is_ok() => Some("a clip"),
        Part::Layer if name == machine.layers[0].name => Some("the first layer"),
        _ => None,
    }
}

/// An expression's text with the new name, if it has the old one.
fn respelt(machine: &Machine, expression: &Expression, part: Part, [old, new]: [&str; 2]) -> Option<String> {
    let mut text = expression.text.clone();
    // From the last, so that the places of the others hold.
    for (term, span) in expression.terms.iter().zip(&expression.spans).rev() {
        match (part, *term) {
            (Part::Param, Term::Param(param)) if machine.params[param].name == old => {
                text.replace_range(span.clone(), &spelt(new))
            }
            (Part::State, Term::In { state, .. }) if machine.states[state].name == old => {
                text.replace_range(span.clone(), &format!("in({})", spelt(new)))
            }
            _ => {}
        }
    }
    (text != expression.text).then_some(text)
}

impl Session {
    /// The setup with a part renamed, or why it cannot have that name.
    pub fn renamed_setup(&self, part: Part, names @ [_, new]: [&str; 2]) -> Result<Setup> {
        let (plan, machine) =
            self.origin().plan().zip(self.machine()).ok_or_else(|| Error::new("there is no machine"))?;
        if new.is_empty() || new.contains('\'') {
            return Err(Error::new("a name has at least one letter, and no apostrophe"));
        }
        if plan.setup.has(&part.key(new)) {
            return Err(Error::new(format!("there is a {} named `{new}` already", part.noun())));
        }
        if let Some(other) = other_meaning(plan, machine, part, new) {
            return Err(Error::new(format!("`{new}` is {other}")));
        }
        let respell = |text: &str| respelt(machine, machine.expressions().find(|one| one.text == text)?, part, names);
        plan.setup.renamed(part, names, &respell)
    }

    /// Returns whether it has the new name now.
    pub fn rename(&mut self, part: Part, names: [&str; 2]) -> bool {
        let setup = self.notices.report(self.renamed_setup(part, names));
        let past = setup.and_then(|setup| self.swap_name(setup, part, names.map(str::to_owned)));
        past.map(|past| self.history.push(format!("rename {}", names[0]), past)).is_some()
    }

    /// Takes on a setup in which a part has the new name, and gives it that name in the input too.
    pub(in crate::session) fn swap_name(&mut self, setup: Setup, part: Part, [old, new]: [String; 2]) -> Option<Past> {
        let origin = self.notices.report(self.origin().with_setup(setup))?;
        let old_setup = Box::new(self.origin().setup()?.clone());
        self.stop_recording();
        let mentions = self.take.input.entries.iter_mut().filter_map(|entry| match (part, &mut entry.action) {
            (Part::Param, Action::Set(set)) => Some(&mut set.param),
            (Part::State, Action::Goto(goto)) => Some(&mut goto.state),
            _ => None,
        });
        // The pinned settings would not know the input's new name.
        if mentions.filter(|name| **name == old).map(|name| name.clone_from(&new)).count() > 0 {
            self.unpin_baseline();
        }
        self.swap_origin(origin)?;
        Some(Past::Named(old_setup, part, [new, old]))
    }
}
