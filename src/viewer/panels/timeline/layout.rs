//! Which tracks are shown, and where. One that never changes folds away, and leaves its room to the weights.

use eframe::egui::Rect;

use super::baseline;
use super::lane::VALUE_AXIS_WIDTH;
use crate::session::Session;
use crate::trace::{Series, Trace};
use crate::viewer::context::PanelContext;

/// For each track's name and its value at the playhead.
const GUTTER: f32 = 124.0;
const GAP: f32 = 2.0;
/// Room below the ruler's numbers for the playhead's handle.
const HANDLE: f32 = 4.0;
const STRIP: f32 = 15.0;
const LOG_CONTROLS: f32 = 36.0;
/// How many of the small plots' heights the weights get, where there is room.
const WEIGHTS_SHARE: f32 = 3.6;
/// The other plots shrink before the weights get less than this.
const LEAST_WEIGHTS: f32 = 86.0;
/// A small plot needs this for the two ends of its scale.
const READABLE_PLOT: f32 = 22.0;
/// At most so many params have a track before the user chooses.
const FIRST_PARAMS: usize = 3;
/// A log with no weights to plot gets a track for so many of its params, until the user chooses.
const FIRST_LOGGED_PARAMS: usize = 2;

/// Where each track is. Names and values go to the left of them, from `left` on.
pub(super) struct Layout {
    pub left: f32,
    /// All that is on the time axis.
    pub all: Rect,
    pub ruler: Rect,
    /// Lines below the ruler's numbers. Each has no height until there is something for it.
    pub markers: Rect,
    pub selection: Rect,
    pub keys: Option<Rect>,
    pub states: Option<Rect>,
    pub weights: Rect,
    /// With their names.
    pub params: Vec<(String, Rect)>,
    pub speed: Option<Rect>,
    pub joint: Option<Rect>,
    /// The keys and the states of a log that is the baseline.
    pub log_strips: Vec<(Series, Rect)>,
    /// Where the character has feet.
    pub contacts: Option<Rect>,
    pub events: Option<Rect>,
    pub findings: Rect,
    /// One for each of the game's other characters.
    pub characters: Vec<Rect>,
    pub overview: Rect,
}

/// The room that other characters, and a log's controls and strips, need so that they do not squeeze the plots.
pub(crate) fn height_of_other_runs(session: &Session) -> f32 {
    let log = session
        .log
        .as_ref()
        .map_or(0.0, |log| LOG_CONTROLS + baseline::strips(&log.trace).len() as f32 * (STRIP + GAP));
    log + session.others.characters.len() as f32 * (STRIP + GAP)
}

/// The params that have a track: those that the user chose, or else the first that change, as far as there is room.
fn plotted_params(session: &Session, chosen: Option<&[String]>, room: usize) -> Vec<String> {
    let traces = || [session.trace()].into_iter().chain(session.baseline_trace());
    if let Some(chosen) = chosen {
        let is_known = |name: &&String| traces().any(|trace| trace.legend.find_param(name).is_some());
        return chosen.iter().filter(is_known).cloned().collect();
    }
    let legend = &session.trace().legend;
    let changes = |name: &&str| traces().any(|trace| baseline::param(trace, name).is_some_and(|it| trace.varies(it)));
    let lacks_weights = |log: &Trace| baseline::weight_like(legend, 0, 0, log).is_none();
    let logged = if session.baseline_trace().is_some_and(lacks_weights) { FIRST_LOGGED_PARAMS } else { 0 };
    let logged: Vec<&str> = baseline::further_params(session).take(logged).collect();
    let changing = legend.params.iter().map(|param| param.name.as_str()).filter(changes);
    changing.take(room.saturating_sub(logged.len()).clamp(1, FIRST_PARAMS)).chain(logged).map(str::to_owned).collect()
}

impl Layout {
    pub fn new(whole: Rect, cx: &PanelContext) -> Self {
        let (session, trace) = (cx.session, cx.session.trace());
        let speed_changes = trace.varies(Series::GroundSpeed)
            || session
                .baseline_trace()
                .is_some_and(|other| baseline::ground_speed(other).is_some_and(|speed| other.varies(speed)));
        let log_strips = session.shown_log().map_or(Vec::new(), |log| baseline::strips(&log.trace));
        let lines = [!session.take.markers.is_empty(), session.playhead.range.is_some()];
        let strips @ [has_keys, has_states, has_feet, has_events] = [
            trace.varies(Series::Keys) || trace.frame(0).held_keys().next().is_some(),
            trace.legend.states.iter().any(|state| state.layer == cx.view.layer),
            session.origin().character().is_some_and(|character| !character.feet.feet.is_empty()),
            trace.events.len() > 0,
        ];
        let plots @ [has_speed, has_joint] = [speed_changes, cx.view.joint.name.is_some()];
        let count = |shown: &[bool]| shown.iter().filter(|is_shown| **is_shown).count();
        // The ruler, the findings and the overview are always there.
        let spare = whole.height()
            - HANDLE
            - (3 + count(&lines) + count(&strips) + log_strips.len() + session.others.characters.len()) as f32
                * (STRIP + GAP);
        let other_plots = count(&plots);
        let room = (((spare - LEAST_WEIGHTS) / (READABLE_PLOT + GAP)) as usize).saturating_sub(other_plots);
        let params = plotted_params(session, cx.view.params.as_deref(), room);
        let small_plots = (other_plots + params.len()) as f32;
        let spare = spare - small_plots * GAP;
        let most = (spare - LEAST_WEIGHTS.min(spare / 2.0 + READABLE_PLOT)) / small_plots.max(1.0);
        let small = (spare / (small_plots + WEIGHTS_SHARE)).max(READABLE_PLOT).min(most).max(1.0);

        let first_x = whole.left() + GUTTER + VALUE_AXIS_WIDTH;
        let (area, mut top) = (whole.with_min_x(first_x).with_max_x(whole.right().max(first_x + 1.0)), whole.top());
        let mut next = |height: f32| {
            top += height + GAP;
            area.with_min_y(top - height - GAP).with_max_y(top - GAP)
        };
        let ruler = next(STRIP + HANDLE);
        let [markers, selection] = lines.map(|is_shown| next(if is_shown { STRIP } else { -GAP }));
        let [keys, states] = [has_keys, has_states].map(|is_shown| is_shown.then(|| next(STRIP)));
        let log_strips = log_strips.into_iter().map(|strip| (strip, next(STRIP))).collect();
        let weights = next((spare - small * small_plots).max(1.0));
        let params = params.into_iter().map(|param| (param, next(small))).collect();
        let [speed, joint] = [has_speed, has_joint].map(|is_shown| is_shown.then(|| next(small)));
        let [contacts, events] = [has_feet, has_events].map(|is_shown| is_shown.then(|| next(STRIP)));
        let findings = next(STRIP);
        let characters: Vec<Rect> = session.others.characters.iter().map(|_| next(STRIP)).collect();
        let overview = next(STRIP);
        let (left, all) = (whole.left(), ruler.union(*characters.last().unwrap_or(&findings)));
        Self {
            left,
            all,
            ruler,
            markers,
            selection,
            log_strips,
            keys,
            states,
            weights,
            params,
            speed,
            joint,
            contacts,
            events,
            findings,
            characters,
            overview,
        }
    }

    /// Every track below the ruler.
    pub fn wells(&self) -> impl Iterator<Item = Rect> {
        let optional = [self.keys, self.states, self.speed, self.joint, self.contacts, self.events];
        let listed = self.log_strips.iter().map(|(_, rect)| *rect).chain(self.params.iter().map(|(_, rect)| *rect));
        [self.weights, self.findings]
            .into_iter()
            .chain(optional.into_iter().flatten())
            .chain(listed)
            .chain(self.characters.iter().copied())
    }

    /// A strip has no value axis, and so more room for its value.
    pub fn gutter(&self, track: Rect, has_value_axis: bool) -> Rect {
        track.with_min_x(self.left).with_max_x(track.left() - if has_value_axis { VALUE_AXIS_WIDTH - 6.0 } else { 8.0 })
    }
}
