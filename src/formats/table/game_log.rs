//! A CSV log that says which clips played, as a game's own run.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{Table, Values, Words};
use crate::error::{Error, Result};
use crate::formats::script::key_names;
use crate::game::{About, Builder, ClipReport, Feed, LayerReport, Report};
use crate::plan::Plan;
use crate::trace::ClipId;

/// Columns that are no params, though they hold numbers.
const OTHER_COLUMNS: [&str; 9] = ["tick", "frame", "current_port", "x", "y", "z", "heading", "yaw", "teleport"];

/// The columns `STEM_weight`, `STEM_time` or `STEM_seconds`, and `STEM_node` unless the stem is the clip's name.
struct Port<'a> {
    stem: &'a str,
    names: Option<&'a Words>,
    weights: &'a [f64],
    times: &'a [f64],
    /// `portN_time` is in laps, as in our own CSV. Any other time is in seconds.
    is_in_laps: bool,
}

pub(crate) struct GameLog<'a> {
    table: &'a Table,
    ports: Vec<Port<'a>>,
}

impl Table {
    fn numbers(&self, name: &str) -> Option<&[f64]> {
        if let Values::Numbers(numbers) = self.column(name)? { Some(numbers) } else { None }
    }

    fn words(&self, name: &str) -> Option<&Words> {
        if let Values::Text(words) = self.column(name)? { Some(words) } else { None }
    }
}

impl<'a> GameLog<'a> {
    /// `None` unless it has clips with their weights and times.
    pub fn of(table: &'a Table) -> Option<Self> {
        let port = |name: &'a str| {
            let stem = name.strip_suffix("_weight")?;
            let is_port =
                stem.strip_prefix("port").is_some_and(|rest| rest.trim_start_matches('_').parse::<u8>().is_ok());
            let column = |part: &str| format!("{stem}_{part}");
            let names =
                ["node", "clip", "name"].into_iter().find_map(|part| table.words(&column(part))).or(table.words(stem));
            let filled =
                |part: &str| table.numbers(&column(part)).filter(|times| times.iter().any(|time| !time.is_nan()));
            let (seconds, weights) = (filled("seconds"), table.numbers(name)?);
            let port = Port {
                stem,
                names,
                weights,
                times: seconds.or(filled("time"))?,
                is_in_laps: is_port && seconds.is_none(),
            };
            (names.is_some() || !is_port).then_some(port)
        };
        let ports: Vec<Port> = table.columns.iter().filter_map(|column| port(&column.name)).collect();
        (!ports.is_empty()).then_some(Self { table, ports })
    }

    /// Whether a plan has every clip that the log plays.
    pub fn is_played_by(&self, plan: &Plan) -> bool {
        let is_known =
            |name: &str| ["", "Move", "Frozen", "Extrapolated"].contains(&name) || plan.find_game_clip(name).is_some();
        self.ports.iter().all(|port| port.names.map_or(is_known(port.stem), |names| names.distinct().all(is_known)))
    }

    /// The plan gives the clips' lengths, and says what `Move` blends. A lap of any other clip counts as a second.
    pub fn feed(&self, name: &str, plan: Option<&Plan>) -> Result<Arc<Feed>> {
        let (table, about) = (self.table, About { source: Some("fadescope CSV trace".to_owned()), ..About::default() });
        let (mut builder, mut trace) = Builder::new(&about);
        let is_of_port = |name: &str| {
            self.ports.iter().any(|port| name.strip_prefix(port.stem).is_some_and(|part| part.starts_with('_')))
        };
        let params = table
            .columns
            .iter()
            .filter(|column| !OTHER_COLUMNS.contains(&column.name.as_str()) && !is_of_port(&column.name));
        let params: Vec<(&str, &[f64])> =
            params.filter_map(|column| Some((column.name.as_str(), table.numbers(&column.name)?))).collect();
        let [x, y, z, heading, yaw, teleport, share] =
            ["x", "y", "z", "heading", "yaw", "teleport", "walk_to_run"].map(|name| table.numbers(name));
        let [keys, states, events] = ["keys", "state", "events"].map(|name| table.words(name));
        let (mut root, mut ids) = ([0.0; 4], vec![0usize; self.ports.len()]);
        for (row, &time) in table.times.iter().enumerate() {
            let at = |column: Option<&[f64]>| column.map(|numbers| numbers[row]).filter(|number| number.abs() <= 1e9);
            root.iter_mut().zip([x, y, z, heading]).for_each(|(value, column)| *value = at(column).unwrap_or(*value));
            let mut clips = Vec::new();
            for (index, port) in self.ports.iter().enumerate() {
                // A port that is given its own clip again has a new play of it.
                ids[index] += usize::from(port.is_in_laps && row > 0 && port.weights[row - 1] == 0.0);
                if let Some((weight, time)) =
                    at(Some(port.weights)).zip(at(Some(port.times)).or(port.names.map(|_| 0.0)))
                {
                    let name = port.names.map_or(port.stem, |names| &names[row]);
                    let clip = ClipReport {
                        name: name.to_owned(),
                        id: format!("{index}.{}", ids[index]),
                        weight,
                        time,
                        speed: None,
                    };
                    clips.extend(leaves(clip, port.is_in_laps, at(share).unwrap_or(0.0), plan));
                }
            }
            let event = |event: &str| {
                event
                    .rsplit_once('@')
                    .map_or((event.to_owned(), None), |(name, clip)| (name.to_owned(), Some(clip.to_owned())))
            };
            let report = Report {
                time,
                root: (x.is_some() || z.is_some())
                    .then(|| (DVec3::from_slice(&root), DQuat::from_rotation_y(root[3].to_radians()))),
                pose: None,
                keys: keys.map(|keys| key_names(&keys[row])),
                yaw: at(yaw),
                params: params
                    .iter()
                    .filter_map(|(name, numbers)| {
                        Some((name.trim_start_matches("param_").to_owned(), at(Some(numbers))?))
                    })
                    .collect(),
                layers: Some(vec![LayerReport {
                    name: None,
                    state: states.map(|states| states[row].to_owned()),
                    weight: 1.0,
                    clips: Some(clips),
                }]),
                events: events
                    .iter()
                    .flat_map(|events| events[row].split('|'))
                    .filter(|event| !event.is_empty())
                    .map(event)
                    .collect(),
                teleport: at(teleport).is_some_and(|flag| flag != 0.0),
            };
            builder.push(&mut trace, &report).map_err(|error: Error| error.at(format_args!("at {time} s")))?;
        }
        Ok(Feed::closed(about, name, trace))
    }
}

/// A port's clip with its time in seconds, or the two clips of `Move`.
fn leaves(port: ClipReport, is_in_laps: bool, share: f64, plan: Option<&Plan>) -> Vec<ClipReport> {
    let Some(plan) = plan.filter(|_| is_in_laps && !port.name.is_empty()) else {
        return Vec::from_iter((!port.name.is_empty()).then_some(port));
    };
    let blended = |(id, share): (ClipId, f64)| {
        let clip = plan.clip(id);
        ClipReport {
            name: clip.name.clone(),
            weight: port.weight * share,
            time: (port.time + clip.shift()) * clip.duration,
            ..port.clone()
        }
    };
    match plan.find_game_clip(&port.name) {
        Some(id) => vec![ClipReport { time: port.time * plan.clip(id).duration, ..port }],
        None if port.name == "Move" && plan.roles.walk == plan.roles.run => vec![blended((plan.roles.run, 1.0))],
        None if port.name == "Move" => [(plan.roles.walk, 1.0 - share), (plan.roles.run, share)].map(blended).into(),
        None => vec![port],
    }
}
