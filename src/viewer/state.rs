//! What the window keeps besides the session, and what a panel is handed.

use serde::{Deserialize, Serialize};

use super::actions::Action;
use super::dialogs::Dialogs;
use super::panels::{self, JointPath, Tab, TimeAxis};
use super::theme::Palette;
use crate::session::Session;
use crate::setup::Edit;
use crate::trace::Transition;

/// What is remembered from one launch to the next.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Preferences {
    pub skeleton: bool,
    pub path: bool,
    pub footprints: bool,
    pub ghost: bool,
    /// Whether the ghost stands beside the character.
    pub side_by_side: bool,
    pub onion_skins: bool,
    pub recent: Vec<Vec<std::path::PathBuf>>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            skeleton: false,
            path: true,
            footprints: true,
            ghost: true,
            side_by_side: false,
            onion_skins: true,
            recent: Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct View {
    pub preferences: Preferences,
    pub axis: TimeAxis,
    pub tab: Tab,
    /// When the fade under inspection begins. A time outlasts a replay, where an index would not.
    pub inspected_at: Option<f64>,
    /// The port whose pose is shown alone.
    pub solo_port: Option<usize>,
    pub joint: JointPath,
    pub show_help: bool,
    pub dialogs: Dialogs,
    pub stage: panels::StageState,
    pub clips: panels::ClipsState,
    pub findings: panels::FindingsState,
    pub sweep: panels::SweepState,
    /// The take that the choices above were made in.
    pub take_number: u64,
}

impl View {
    /// Forgets what was chosen in another take.
    pub fn follow_take(&mut self, session: &Session) {
        if std::mem::replace(&mut self.take_number, session.take_number) != session.take_number {
            (self.inspected_at, self.solo_port, self.findings) = Default::default();
        }
    }

    pub fn inspected(&self, session: &Session) -> Option<Transition> {
        let (trace, tick) = (session.trace(), session.trace().tick_at(self.inspected_at?));
        // An edit may have moved it a little.
        let reach = (0.5 * trace.legend.rate) as usize;
        trace.transitions_in(tick.saturating_sub(reach)..tick + reach + 1).min_by_key(|fade| fade.tick.abs_diff(tick))
    }

    /// Zooms to a fade, and pauses in its middle.
    pub fn inspect(&mut self, session: &mut Session, fade: Transition) {
        let [from, to] = [fade.tick, fade.tick + fade.ticks].map(|tick| session.trace().time(tick));
        (self.inspected_at, self.tab) = (Some(from), Tab::Fades);
        let margin = (to - from).max(0.3);
        self.axis.fit([from - margin, to + 2.0 * margin]);
        session.seek(session.trace().time(fade.tick + fade.ticks.saturating_sub(1) / 2));
    }
}

pub(super) type Command = Box<dyn FnOnce(&mut Session, &mut View)>;

/// What a panel draws from, and where its commands go.
pub(super) struct Cx<'a> {
    pub session: &'a Session,
    pub view: &'a mut View,
    pub palette: &'static Palette,
    pub commands: &'a mut Vec<Command>,
}

impl Cx<'_> {
    pub fn send(&mut self, command: impl FnOnce(&mut Session) + 'static) {
        self.commands.push(Box::new(|session, _| command(session)));
    }

    pub fn act(&mut self, action: &Action) {
        self.commands.push(Box::new(action.run));
    }

    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let edits: Vec<Edit> = edits.into_iter().collect();
        self.send(move |session| session.edit(&edits));
    }

    pub fn inspect(&mut self, fade: Transition) {
        self.commands.push(Box::new(move |session, view| view.inspect(session, fade)));
    }
}
