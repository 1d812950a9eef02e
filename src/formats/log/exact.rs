//! What more is known of a log that our own two-port mixer wrote, so that it is judged as its take was.

use std::sync::Arc;

use super::ports::Ports;
use crate::formats::table::Table;
use crate::formats::table::cell;
use crate::plan::Plan;
use crate::sim::{Input, simulate};
use crate::trace::{Blend, Footing, Legend, NodeId, SLACK, StateId, Switch, Trace};

/// How far off a sum or a difference of two cells can be.
const ROUNDING: f64 = 2.5e-6;
/// The legend's reasons, in the order of a game's.
const REASONS: [&str; 2] = ["the state changed", "another node began"];

/// The ticks a second, if the rows keep our mixer's rules: a row for each tick, two weights that sum to 1, and times
/// that are set only at a switch.
pub(super) fn rate(table: &Table, ports: &Ports) -> Option<f64> {
    let (ticks, times) = (table.numbers("tick")?, &table.times);
    let measured = Some(ticks.last()? / times.last()?).filter(|rate| rate.is_normal() && *rate > 0.0)?;
    let fits = |rate: &f64| ticks.iter().zip(times).all(|(tick, time)| (tick / rate - time).abs() <= ROUNDING);
    let rate = [measured.round(), (measured * 1000.0).round() / 1000.0, measured].into_iter().find(fits)?;
    let keeps_the_rules = |row: usize| {
        let is_switch = ports.current(row) != ports.current(row.saturating_sub(1));
        let is_restart = cell(table.numbers("teleport"), row).is_none_or(|flag| flag != 0.0);
        let runs_on = ports.all().all(|port| {
            row == 0 || port.node(row) != port.node(row - 1) || port.times[row].total_cmp(&port.times[row - 1]).is_ge()
        });
        ticks[row] == ticks[0] + row as f64
            && (ports.all().map(|port| port.weight(row)).sum::<f64>() - 1.0).abs() <= ROUNDING
            && ports.current(row).is_some()
            && (runs_on || is_switch || (is_restart && table.column("mix").is_some()))
    };
    let is_of_a_game = table.column("port0_seconds").is_some() || ports.columns.len() != 2;
    (!is_of_a_game && (0..times.len()).all(keeps_the_rules)).then_some(rate)
}

/// Whether the log's clips play at the pace of a plan's, which tells one character from another with the same names.
pub(super) fn has_the_same_laps(table: &Table, ports: &Ports, plan: &Plan) -> bool {
    let fits = |row: usize| {
        let port = ports.columns[ports.current(row).filter(|port| ports.current(row - 1) == Some(*port))?].as_ref()?;
        let clip = plan.find_game_clip(port.node(row)).filter(|_| port.node(row) == port.node(row - 1))?;
        let laps = port.times[row] - port.times[row - 1];
        let due = ports.speed(row)? * (table.times[row] - table.times[row - 1]) / plan.clip(clip).duration;
        (laps > 0.0).then(|| (laps - due).abs() <= 4.0 * ROUNDING + 1e-3 * due)
    };
    (1..table.times.len()).filter_map(fits).all(|fits| fits)
}

/// Gives a trace of snapshots what the take's own had: its states' footing, and how each switch was made.
pub(super) fn complete(trace: &mut Trace, table: &Table, plan: Option<&Arc<Plan>>) {
    let footings: Vec<Footing> = (0..trace.legend.states.len()).map(|state| seen_footing(trace, state)).collect();
    let legend = Arc::make_mut(&mut trace.legend);
    legend.has_snapshots = false;
    legend.reasons.iter_mut().zip(REASONS).for_each(|(reason, plain)| plain.clone_into(reason));
    legend.states.iter_mut().zip(footings).for_each(|(state, footing)| state.footing = footing);
    plan.into_iter().for_each(|plan| learn_from(legend, plan));
    for index in 0..trace.changes.len() {
        let (tick, change) = trace.changes[index];
        let Some(switch) = change.switch.filter(|_| change.layer == 0) else { continue };
        let states = change.from.zip(change.to).map(<[StateId; 2]>::from);
        let exact =
            (!trace.frame(tick).teleport).then(|| exact_switch(trace, table, plan, tick, Switch { states, ..switch }));
        trace.revise_switch(index, |switch| *switch = exact);
    }
}

/// A state stands still if the character never moves once it has faded in.
fn seen_footing(trace: &Trace, state: usize) -> Footing {
    let frames = trace.frames(0..trace.len()).filter(|frame| frame.base().state() == Some(StateId::new(state)));
    let is_still = frames.filter(|frame| frame.base().current().weight >= 1.0).map(|frame| frame.ground_speed == 0.0);
    if is_still.reduce(|a, b| a && b) == Some(true) { Footing::Still } else { Footing::Unknown }
}

/// Takes over what a plan says of its clips and, if it has the log's params, of its states.
fn learn_from(legend: &mut Legend, plan: &Arc<Plan>) {
    for entry in &mut legend.clips {
        entry.looping = plan.find_game_clip(&entry.name).is_none_or(|clip| plan.character.clips[clip.index()].looping);
    }
    let planned = simulate(plan, &Input::default()).legend;
    if planned.params.iter().map(|param| &param.name).eq(legend.params.iter().map(|param| &param.name)) {
        for state in &mut legend.states {
            let same = planned.states.iter().find(|same| (&same.name, same.layer) == (&state.name, state.layer));
            same.into_iter().for_each(|same| state.clone_from(same));
        }
        legend.params.iter_mut().zip(&planned.params).for_each(|(param, same)| param.help.clone_from(&same.help));
    }
}

fn exact_switch(trace: &Trace, table: &Table, plan: Option<&Arc<Plan>>, tick: usize, mut switch: Switch) -> Switch {
    let (legend, fade) = (&trace.legend, &mut switch.fade);
    let [was, is, next] =
        [trace.frame_before(tick), trace.frame(tick), trace.frame(tick + 1)].map(|frame| frame.base());
    switch.interrupted_at = Some(was.current().weight).filter(|weight| tick > 0 && *weight < 1.0 - SLACK);
    let (time, later) = (is.current().time, next.slot(is.current().index));
    let step = Some(later.time - time).filter(|step| later.node == is.current().node && *step > 0.0);
    let step = step.unwrap_or(trace.clock.step(tick) * is.current().speed);
    fade.start = if time < 1.5 * step { 0.0 } else { time - step };
    fade.half_life = cell(table.numbers("half_life"), tick).unwrap_or(fade.half_life).max(0.0);
    if let Some(seconds) = cell(table.numbers("inertial_blend"), tick).filter(|seconds| *seconds > 0.0) {
        (fade.blend, fade.duration, switch.frames_seen, switch.interrupted_at) = (Blend::Inertial, seconds, None, None);
    } else if is.current().weight < 1.0 {
        // Too few rows to fit a fade to must not make it a cut.
        fade.duration = fade.duration.max(trace.clock.mean_step());
    }
    let is_a_gait = |node: NodeId| {
        let clips = legend.node(node).leaves.iter().map(|(clip, _)| &legend.clip(*clip).name);
        let is_a_gait = |name: &String| {
            plan.and_then(|plan| Some(plan.character.clips[plan.find_game_clip(name)?.index()].motion.track.is_gait))
        };
        clips.filter_map(is_a_gait).any(|is_a_gait| is_a_gait)
    };
    let stands =
        |state: &StateId| legend.state(*state).footing == Footing::Still && legend.state(*state).name != "Preview";
    switch.is_on_the_spot = switch.states.is_some_and(|[from, to]| {
        [from, to].iter().all(stands) && (from == to || switch.from.into_iter().chain([switch.to]).any(is_a_gait))
    });
    // The player's transitions go by their nodes, and a machine's by their states.
    let is_the_players = matches!(&legend.params[..], [only] if only.name == "walk_to_run")
        && plan.is_none_or(|plan| plan.machine.is_none());
    Switch { states: switch.states.filter(|_| !is_the_players), ..switch }
}
