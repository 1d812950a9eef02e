//! What a panel is handed.

use super::actions::Action;
use super::theme::Palette;
use super::view::{Tab, View};
use crate::session::Session;
use crate::setup::Edit;
use crate::trace::Transition;
pub(super) type Command = Box<dyn FnOnce(&mut Session, &mut View)>;

/// What a panel draws from, and where its commands go.
pub(super) struct PanelContext<'a> {
    pub session: &'a Session,
    pub view: &'a mut View,
    pub palette: &'static Palette,
    pub commands: &'a mut Vec<Command>,
}

impl PanelContext<'_> {
    pub fn send(&mut self, command: impl FnOnce(&mut Session) + 'static) {
        self.commands.push(Box::new(|session, _| command(session)));
    }

    pub fn act(&mut self, action: &Action) {
        self.commands.push(Box::new(action.run));
    }

    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let edits: Vec<Edit> = edits.into_iter().collect();
        // The States tab builds a machine, which is no what-if, so it pins no baseline.
        match self.view.tab {
            Tab::States => self.send(move |session| drop(session.apply(&edits))),
            _ => self.send(move |session| session.edit(&edits)),
        }
    }

    pub fn inspect(&mut self, fade: Transition) {
        self.commands.push(Box::new(move |session, view| view.inspect(session, fade)));
    }
}
