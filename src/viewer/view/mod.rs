//! What the window keeps besides the session.

mod asking;
mod axis;
mod joint_path;
mod machine;
mod stage;
mod tabs;

pub(super) use asking::{Dialogs, Purpose, Step};
pub(super) use axis::TimeAxis;
pub(super) use joint_path::JointPath;
pub(super) use machine::{Chosen, Insight, MachineState};
use serde::{Deserialize, Serialize};
pub(super) use stage::{Model, StageArea, StageState};
pub(super) use tabs::{ClipEditorState, ClipsState, FindingsState, Measure, Miss, Running, SweepState, Tab};

use crate::game::Game;
use crate::session::Session;
use crate::trace::Transition;

/// More tracks than this would leave none of them readable.
pub(super) const MOST_PARAMS: usize = 5;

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
    /// The name of the engine that cures are explained for.
    pub engine: String,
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
            engine: String::new(),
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
    /// The layer that the graph, the states and the weights show.
    pub layer: usize,
    /// The names of the params that have a track, once the user has chosen.
    pub params: Option<Vec<String>>,
    /// The params that had a track on the last frame, chosen or not.
    pub plotted_params: Vec<String>,
    /// The log that was last brought into view.
    pub log_number: u64,
    /// How many files had been opened to be compared, on the last frame.
    pub files_compared: u64,
    pub joint: JointPath,
    pub show_help: bool,
    pub dialogs: Dialogs,
    pub stage: StageState,
    pub clips: ClipsState,
    pub findings: FindingsState,
    pub sweep: SweepState,
    pub miss: Miss,
    pub machine: MachineState,
    /// The take that the choices above were made in.
    pub take_number: u64,
}

impl View {
    /// Forgets what was chosen in another take.
    pub fn follow_take(&mut self, session: &Session) {
        if std::mem::replace(&mut self.take_number, session.take_number) != session.take_number {
            (self.inspected_at, self.solo_port, self.findings, self.layer, self.params, self.miss) = Default::default();
            self.machine = MachineState::default();
            if session.machine().is_some() && self.tab == Tab::Settings {
                self.tab = Tab::States;
            }
            if let Some(game) = session.origin().game() {
                self.follow_game(session, game);
            }
        }
        // A log that has just been opened is brought into view, wherever its clock starts.
        if std::mem::replace(&mut self.log_number, session.log_number) != session.log_number {
            session.log.iter().for_each(|log| self.axis.fit_with_margin(log.span()));
            self.params = None;
        }
        if std::mem::replace(&mut self.files_compared, session.others.files_compared) != self.files_compared {
            self.tab = Tab::Compare;
        } else if session.others.compared.is_none() && self.tab == Tab::Compare {
            self.tab = Tab::Findings;
        }
        if session.machine().is_none() && self.tab == Tab::States {
            self.tab = Tab::Settings;
        }
        self.layer = self.layer.min(session.trace().legend.layers.len().saturating_sub(1));
    }

    /// What someone opens a game's run for is its faults. One that is over is shown whole, if that is not much.
    fn follow_game(&mut self, session: &Session, game: &Game) {
        if matches!(self.tab, Tab::Settings | Tab::Sweep) {
            self.tab = Tab::Findings;
        }
        let [from, to] = session.extent();
        if !game.feed.is_open() {
            self.axis.fit_with_margin([from, to.min(from + 20.0)]);
        }
    }

    pub fn is_plotted(&self, param: &str) -> bool {
        self.plotted_params.iter().any(|plotted| plotted == param)
    }

    pub fn set_plotted(&mut self, param: &str, is_plotted: bool) {
        self.plotted_params.retain(|other| other != param);
        self.plotted_params.extend(is_plotted.then(|| param.to_owned()));
        self.params = Some(self.plotted_params.clone());
    }

    pub fn inspected(&self, session: &Session) -> Option<Transition> {
        let (trace, tick) = (session.trace(), session.trace().tick_at(self.inspected_at?));
        // An edit may have moved it a little.
        let reach = trace.clock.frames_in(0.5);
        trace
            .shown_transitions(tick.saturating_sub(reach)..tick + reach + 1)
            .min_by_key(|fade| (fade.tick.abs_diff(tick), fade.layer != self.layer))
    }

    /// Zooms to a fade, and pauses in its middle.
    pub fn inspect(&mut self, session: &mut Session, fade: Transition) {
        let [from, to] = [fade.tick, fade.tick + fade.ticks].map(|tick| session.trace().time(tick));
        (self.inspected_at, self.tab) = (Some(from), Tab::Fades);
        self.layer = fade.layer;
        let margin = (to - from).max(0.3);
        self.axis.fit([from - margin, to + 2.0 * margin]);
        session.seek(session.trace().time(fade.tick + fade.ticks.saturating_sub(1) / 2));
    }
}
