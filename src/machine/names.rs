//! Finding what a machine's settings name.

use std::cell::RefCell;

use crate::controller::{Clip, ClipId};
use crate::player::Roles;
use crate::setup::{MachineSettings, Named};
use crate::text::suggestion;

/// The state that plays a clip by hand. It comes after the user's states.
pub(super) const PREVIEW: &str = "Preview";

/// What the character gives a machine to work with.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    /// The character's clips. The last is the rest pose.
    pub clips: &'a [Clip],
    pub find_clip: &'a dyn Fn(&str) -> Result<ClipId, String>,
    /// For each node, whether it is the one named or below it.
    pub find_branch: &'a dyn Fn(&str) -> Result<Vec<bool>, String>,
    pub nodes: usize,
    pub roles: Roles,
}

impl Resources<'_> {
    pub(super) fn rest(&self) -> ClipId {
        ClipId(self.clips.len() as u16 - 1)
    }
}

pub(super) struct Names<'a> {
    pub settings: &'a MachineSettings,
    pub clips: &'a [Clip],
    /// The events that expressions have named so far, by their bits.
    pub events: RefCell<Vec<String>>,
}

pub(super) fn find<T>(list: &Named<T>, name: &str, what: &str) -> Result<usize, String> {
    position(list.iter().map(|(name, _)| name.as_str()), name, what)
}

pub(super) fn position<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
    what: &str,
) -> Result<usize, String> {
    let found = names.clone().position(|known| known == name);
    found.ok_or_else(|| format!("there is no {what} named `{name}`{}", suggestion(name, names)))
}

impl<'a> Names<'a> {
    pub fn params(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.settings.params.iter().map(|(name, _)| name.as_str())
    }

    pub fn state(&self, name: &str) -> Result<usize, String> {
        let states = &self.settings.states;
        find(states, name, "state").or_else(|cause| if name == PREVIEW { Ok(states.len()) } else { Err(cause) })
    }

    /// The index of a state's layer, where the base is 0.
    pub fn layer_of(&self, state: usize) -> usize {
        let name = self.settings.states.get(state).and_then(|(_, state)| state.layer.as_deref());
        name.and_then(|name| find(&self.settings.layers, name, "layer").ok()).map_or(0, |layer| layer + 1)
    }

    pub fn event(&self, name: &str) -> Result<u64, String> {
        let known = self.clips.iter().flat_map(|clip| &clip.events).map(|event| event.name.as_str());
        if !known.clone().any(|known| known == name) {
            return Err(format!("no clip has an event named `{name}`{}", suggestion(name, known)));
        }
        let named = &mut *self.events.borrow_mut();
        let place = named.iter().position(|known| known == name).unwrap_or_else(|| {
            named.push(name.to_owned());
            named.len() - 1
        });
        1u64.checked_shl(place as u32).ok_or_else(|| "the expressions name over 64 different events".to_owned())
    }
}
