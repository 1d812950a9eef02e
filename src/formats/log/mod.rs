//! A CSV log as a trace: its ports as they were logged, whoever wrote it.

mod blends;
mod exact;
mod ports;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DQuat, DVec3};
use ports::{PortReader, Ports};

use super::csv;
use super::script::key_names;
use super::table::{Column, Table, Values, Words, cell, parse_mix};
use crate::character::BUNDLED_NAME;
use crate::error::Result;
use crate::game::{About, Builder, ClipReport, Feed, LayerReport, Report};
use crate::plan::Plan;
use crate::trace::Trace;

/// Columns that are no params, though they hold numbers.
const OTHER_COLUMNS: [&str; 9] = ["tick", "frame", "current_port", "x", "y", "z", "heading", "yaw", "teleport"];

/// A column with more different words than this holds no states, but counters or messages.
const MOST_WORDS: usize = 256;
/// How many columns of text are kept as layers.
const MOST_TEXT_LAYERS: usize = 4;

pub(crate) struct Log<'a> {
    table: &'a Table,
    ports: Ports<'a>,
    /// The ticks a second, if our own two-port mixer wrote it. Its switches are then known exactly.
    exact_rate: Option<f64>,
}

/// The columns of a layer above the base.
struct UpperLayer<'a> {
    name: &'a str,
    states: Option<&'a Words>,
    weights: Option<&'a [f64]>,
    mixes: Option<&'a Words>,
}

/// What follows `prefix` in a column's name, as the header spells it.
fn label_after<'a>(column: &'a Column, prefix: &str) -> Option<&'a str> {
    let bare = column.name.strip_prefix(prefix)?;
    let label = column.label.get(prefix.len()..).filter(|_| column.label.to_lowercase().starts_with(prefix));
    Some(label.unwrap_or(bare))
}

impl<'a> Log<'a> {
    pub fn of(table: &'a Table) -> Self {
        let ports = Ports::of(table);
        let exact_rate = table.has_our_columns.then(|| exact::rate(table, &ports)).flatten();
        Self { table, ports, exact_rate }
    }

    /// Whether our own mixer wrote it.
    pub fn is_simulated(&self) -> bool {
        self.exact_rate.is_some()
    }

    /// Whether it says which clips play, with their weights and times.
    pub fn has_clips(&self) -> bool {
        !self.ports.is_empty()
    }

    /// Whether a plan has every clip that the log plays.
    pub fn is_played_by(&self, plan: &Arc<Plan>) -> bool {
        PortReader::new(self.table, &self.ports, Some(plan), false)
            .clips()
            .all(|clip| plan.find_game_clip(clip).is_some())
    }

    /// The plan gives the clips' lengths, and says what `Move` blends. A lap of any other clip counts as a second.
    pub fn feed(&self, name: &str, plan: Option<&Arc<Plan>>) -> Result<Arc<Feed>> {
        let is_bundled = |plan: &Arc<Plan>| plan.character.models.files.is_empty();
        let is_of_the_bundled_character = self.exact_rate.is_some()
            && plan.is_some_and(|plan| is_bundled(plan) && exact::has_the_same_laps(self.table, &self.ports, plan));
        let about = About {
            source: Some("fadescope CSV trace".to_owned()),
            character: is_of_the_bundled_character.then(|| BUNDLED_NAME.to_owned()),
            ..About::default()
        };
        let mut trace = self.snapshots(&about, plan, &self.params(), &self.upper_layers())?;
        if self.exact_rate.is_some() {
            exact::complete(&mut trace, self.table, plan);
        }
        Ok(Feed::closed(about, name, trace))
    }

    /// A trace to plot. What a run has no place for is kept too: a column of numbers as a param, and one of text as the
    /// states of a layer.
    pub fn trace_of_every_column(&self) -> Result<Trace> {
        let (mut params, mut layers) = (self.params(), self.upper_layers());
        let most_layers = layers.len() + MOST_TEXT_LAYERS;
        for Column { name, values, .. } in &self.table.columns {
            let is_read_already = ["tick", "frame", "keys", "state", "events"].contains(&name.as_str())
                || name.starts_with("param_")
                || params.iter().any(|(param, _)| param == name)
                || (self.table.has_our_columns && ["mix", "state_"].iter().any(|stem| name.starts_with(stem)));
            match values {
                _ if is_read_already || values.is_blank() => {}
                Values::Numbers(numbers) => params.push((name, numbers)),
                Values::Text(words) if words.distinct().count() <= MOST_WORDS && layers.len() < most_layers => {
                    layers.push(UpperLayer { name, states: Some(words), weights: None, mixes: None })
                }
                Values::Text(_) => {}
            }
        }
        self.snapshots(&About::default(), None, &params, &layers)
    }

    fn params(&self) -> Vec<(&'a str, &'a [f64])> {
        let named_params = || self.table.columns.iter().filter(|column| column.name.starts_with("param_"));
        let is_a_param = |column: &&Column| match column.name.as_str() {
            // The first CSV version has the player's one param under this name alone.
            "walk_to_run" if self.table.has_our_columns => named_params().next().is_none(),
            name if self.table.has_our_columns && csv::is_a_known_column(name) => false,
            name => !OTHER_COLUMNS.contains(&name) && !self.ports.has_column(name),
        };
        let param = |column: &'a Column| match &column.values {
            Values::Numbers(numbers) => Some((label_after(column, "param_").unwrap_or(&column.name), &numbers[..])),
            Values::Text(_) => None,
        };
        self.table.columns.iter().filter(is_a_param).filter_map(param).collect()
    }

    fn upper_layers(&self) -> Vec<UpperLayer<'a>> {
        let layer = |column: &'a Column| {
            let (name, stem) = (label_after(column, "weight_")?, column.name.strip_prefix("weight_")?);
            let [states, mixes] = ["state", "mix"].map(|part| self.table.words(&format!("{part}_{stem}")));
            Some(UpperLayer { name, states, weights: Some(self.table.numbers(&column.name)?), mixes })
        };
        self.table.columns.iter().filter(|_| self.table.has_our_columns).filter_map(layer).collect()
    }

    /// A frame for each row, with each switch as its weights show it.
    fn snapshots(
        &self,
        about: &About,
        plan: Option<&Arc<Plan>>,
        params: &[(&str, &[f64])],
        upper_layers: &[UpperLayer],
    ) -> Result<Trace> {
        let table = self.table;
        let (mut builder, mut trace) = Builder::new(about);
        let mut ports = PortReader::new(table, &self.ports, plan, self.exact_rate.is_some());
        let [x, z, heading, yaw, teleport] = ["x", "z", "heading", "yaw", "teleport"].map(|name| table.numbers(name));
        let y = table.numbers("root_y").or(table.numbers("y"));
        let [keys, states, events] = ["keys", "state", "events"].map(|name| table.words(name));
        let ticks = table.numbers("tick").filter(|_| self.table.has_our_columns);
        let mut root = [0.0; 4];
        for (row, &logged_time) in table.times.iter().enumerate() {
            for (value, column) in root.iter_mut().zip([x, y, z, heading]) {
                *value = cell(column, row).unwrap_or(*value);
            }
            let (clips, placing) = ports.read(row);
            let state = states.map(|states| states[row].to_owned());
            let base = LayerReport {
                state,
                weight: 1.0,
                clips: self.has_clips().then_some(clips),
                placing,
                ..LayerReport::default()
            };
            let events = events.iter().flat_map(|events| parse_events(&events[row]));
            let params =
                params.iter().filter_map(|&(name, numbers)| Some((name.to_owned(), cell(Some(numbers), row)?)));
            let report = Report {
                time: cell(ticks, row).zip(self.exact_rate).map_or(logged_time, |(tick, rate)| tick / rate),
                root: x.or(z).map(|_| (DVec3::from_slice(&root), DQuat::from_rotation_y(root[3].to_radians()))),
                pose: None,
                keys: keys.map(|keys| key_names(&keys[row])),
                yaw: cell(yaw, row),
                params: params.collect(),
                layers: Some([base].into_iter().chain(upper_layers.iter().map(|layer| layer.report(row))).collect()),
                events: events.collect(),
                teleport: cell(teleport, row).is_some_and(|flag| flag != 0.0),
                ..Report::default()
            };
            builder.push(&mut trace, &report).map_err(|error| error.at(format_args!("at {logged_time} s")))?;
        }
        let legend = Arc::make_mut(&mut trace.legend);
        legend.first_tick = cell(ticks, 0).map_or(0, |tick| tick as usize);
        if self.ports.are_in_laps() {
            legend.clips.iter_mut().for_each(|clip| clip.duration = Some(ports::lap_seconds(plan, &clip.name)));
        }
        Ok(trace)
    }
}

impl UpperLayer<'_> {
    /// A CSV has no times for these clips.
    fn report(&self, row: usize) -> LayerReport {
        let mix = self.mixes.iter().flat_map(|mixes| parse_mix(&mixes[row]));
        let clips = mix.map(|(name, weight)| ClipReport { name: name.to_owned(), weight, ..ClipReport::default() });
        LayerReport {
            name: Some(self.name.to_owned()),
            state: self.states.map(|states| states[row].to_owned()),
            weight: cell(self.weights, row).unwrap_or(1.0),
            clips: Some(clips.collect()),
            ..LayerReport::default()
        }
    }
}

/// Each event with its clip, from a cell such as `step@Walk|dust`. An exporter's `Armature|Walk` stays one name.
fn parse_events(cell: &str) -> Vec<(String, Option<String>)> {
    let mut events: Vec<(String, Option<String>)> = Vec::new();
    let all_name_clips = cell.split('|').next().is_some_and(|first| first.contains('@'));
    for part in cell.split('|').filter(|part| !part.is_empty()) {
        match (part.split_once('@'), events.last_mut()) {
            (Some((name, clip)), _) => events.push((name.to_owned(), Some(clip.to_owned()))),
            (None, Some((_, Some(clip)))) if all_name_clips => clip.extend(["|", part]),
            (None, _) => events.push((part.to_owned(), None)),
        }
    }
    events
}
