//! The baseline on the tracks: which of its series goes with the take's, and the controls and strips of a log.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Checkbox, DragValue, Label, PopupCloseBehavior, RichText, ScrollArea, Ui};

use crate::session::Session;
use crate::trace::{Legend, Series, Trace};
use crate::viewer::context::PanelContext;
use crate::viewer::view::MOST_PARAMS;

/// How many strips a log gets for its keys and its columns of text.
const MOST_STRIPS: usize = 4;
const GROUND_SPEED: &str = "ground_speed";

/// The baseline's layer that has the name of one of the take's. The base layers always go together.
pub(super) fn layer_like(take: &Legend, layer: usize, baseline: &Legend) -> Option<usize> {
    let is_namesake = |index: &usize| take.layers.get(layer).is_some_and(|it| it.name == baseline.layers[*index].name);
    if layer == 0 { Some(0) } else { (1..baseline.layers.len()).find(is_namesake) }
}

/// The baseline's weights of a port. A log that names no clips has them as a param.
pub(super) fn weight_like(take: &Legend, layer: usize, slot: usize, baseline: &Trace) -> Option<Series> {
    let layer = layer_like(take, layer, &baseline.legend)?;
    match layer > 0 || baseline.has_clips() {
        true => Some(Series::Weight { layer, slot }),
        false => param(baseline, &format!("port{slot}_weight")),
    }
}

/// A log's own column of speeds has the last word over the speed of its root.
pub(super) fn ground_speed(baseline: &Trace) -> Option<Series> {
    param(baseline, GROUND_SPEED).or((!baseline.legend.lacks_root).then_some(Series::GroundSpeed))
}

pub(super) fn param(trace: &Trace, name: &str) -> Option<Series> {
    trace.legend.find_param(name).map(Series::Param)
}

/// The params that only the baseline has, but for those that are drawn on the track of weights or of speed.
pub(super) fn further_params(session: &Session) -> impl Iterator<Item = &str> {
    let names = session.baseline_trace().into_iter().flat_map(|baseline| &baseline.legend.params);
    names.map(|param| param.name.as_str()).filter(|name| {
        session.trace().legend.find_param(name).is_none()
            && !["port0_weight", "port1_weight", GROUND_SPEED].contains(name)
    })
}

/// The keys and the states of a log, which are shown as bars.
pub(super) fn strips(log: &Trace) -> Vec<Series> {
    let has_states = |layer: &usize| log.legend.states.iter().any(|state| state.layer == *layer);
    let states = (0..log.legend.layers.len()).filter(has_states).map(Series::State);
    (log.legend.key_sets.len() > 1).then_some(Series::Keys).into_iter().chain(states).take(MOST_STRIPS).collect()
}

/// The name of one of a log's [`strips`], and what it reads on a tick.
pub(super) fn strip_text(log: &Trace, strip: Series, tick: Option<usize>) -> (&str, String) {
    let frame = tick.map(|tick| log.frame(tick));
    let (name, text) = match strip {
        Series::State(layer) => (
            if layer == 0 { "state" } else { &log.legend.layers[layer].name },
            frame.map(|frame| frame.layer(layer).state_name().to_owned()),
        ),
        _ => ("keys", frame.map(|frame| log.legend.keys_text(frame.keys))),
    };
    (name, text.unwrap_or_default())
}

/// A checkbox for each param of the take and of the baseline.
pub(crate) fn choose_params(ui: &mut Ui, cx: &mut PanelContext) {
    let session = cx.session;
    let names = session.trace().legend.params.iter().map(|param| param.name.as_str()).chain(further_params(session));
    ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
        for name in names {
            let mut is_shown = cx.view.is_plotted(name);
            let has_room = is_shown || cx.view.plotted_params.len() < MOST_PARAMS;
            if ui.add_enabled(has_room, Checkbox::new(&mut is_shown, name)).on_hover_text("Give it a track").changed() {
                cx.view.set_plotted(name, is_shown);
            }
        }
    });
}

pub(super) fn log_controls(ui: &mut Ui, cx: &mut PanelContext) {
    let Some(log) = &cx.session.log else { return };
    ui.horizontal(|ui| {
        ui.scope(|ui| {
            ui.set_max_width(200.0);
            ui.add(Label::new(RichText::new(log.name()).strong()).truncate());
        });
        ui.weak(if cx.session.shown_log().is_some() { "(dashed)   offset" } else { "(Unpin to see it)   offset" });
        let mut offset = log.offset();
        let field = DragValue::new(&mut offset).speed(cx.view.axis.seconds_per_point()).fixed_decimals(3).suffix(" s");
        let field =
            ui.add(field.range(-1e10..=1e10)).accessible_name("Offset").on_hover_text("Added to the file's times");
        let aligned =
            ui.button("Start at the playhead").on_hover_text("Set the offset so that it begins there").clicked();
        if aligned {
            offset = cx.session.playhead.time - log.logged_time(0);
            cx.view.axis.start = cx.session.playhead.time - 0.1 * cx.view.axis.span;
        }
        if field.changed() || aligned {
            cx.send(move |session| session.log.iter_mut().for_each(|log| log.set_offset(offset)));
        }
        let menu = MenuButton::new("Columns")
            .config(MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside));
        let (button, _) = menu.ui(ui, |ui| choose_params(ui, cx));
        button.on_hover_text("Choose the columns to plot");
        if log.trace.has_clips()
            && ui.button("Judge it").on_hover_text("Open it as the game's own run, with findings").clicked()
        {
            cx.send(Session::judge_log);
        }
        let replay = ui.add_enabled(log.has_keys, Button::new("Replay its keys"));
        let replay =
            replay.on_hover_text("Play its input here, as a new take").on_disabled_hover_text("It has no keys column");
        if replay.clicked() {
            cx.send(Session::replay_log);
        }
        if ui.button("Close").on_hover_text("Remove the trace from the plots").clicked() {
            cx.send(|session| session.log = None);
        }
    });
}
