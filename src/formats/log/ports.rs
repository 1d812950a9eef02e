//! The columns that say which clips play, read row by row.

use std::collections::HashMap;
use std::sync::Arc;

use super::blends::Blends;
use crate::formats::table::cell;
use crate::formats::table::{Column, Table, Words};
use crate::game::{ClipReport, Placing};
use crate::plan::Plan;

/// The columns `STEM_weight`, `STEM_time` or `STEM_seconds`, and `STEM_node` unless the stem is the clip's name.
pub(super) struct Port<'a> {
    stem: &'a str,
    /// The stem as the header spells it.
    label: &'a str,
    /// N, for the stem `portN`.
    number: Option<u8>,
    names: Option<&'a Words>,
    pub weights: &'a [f64],
    pub times: &'a [f64],
    /// `portN_time` is in laps, as in our own CSV. Any other time is in seconds.
    pub is_in_laps: bool,
}

pub(super) struct Ports<'a> {
    /// Numbered ports are at their numbers, and any other clips follow.
    pub columns: Vec<Option<Port<'a>>>,
    are_numbered: bool,
    current: Option<&'a [f64]>,
    /// The current port's playback rate.
    speeds: Option<&'a [f64]>,
}

impl<'a> Port<'a> {
    fn of(table: &'a Table, weights: &'a Column) -> Option<Self> {
        let stem = weights.name.strip_suffix("_weight")?;
        let number = stem.strip_prefix("port").and_then(|rest| rest.trim_start_matches('_').parse().ok());
        let column = |part: &str| format!("{stem}_{part}");
        let names =
            ["node", "clip", "name"].into_iter().find_map(|part| table.words(&column(part))).or(table.words(stem));
        let [seconds, laps] = ["seconds", "time"].map(|part| table.numbers(&column(part)));
        let seconds = seconds.filter(|times| times.iter().any(|time| !time.is_nan()));
        // A port that was never used has no time, and no name either.
        let is_unused = names.is_some_and(Words::is_blank);
        let times = seconds.or(laps.filter(|times| is_unused || times.iter().any(|time| !time.is_nan())))?;
        let label = weights.label.rsplit_once(['_', ' ', '.']).filter(|(_, end)| end.eq_ignore_ascii_case("weight"));
        (names.is_some() || number.is_none()).then_some(Self {
            stem,
            label: label.map_or(stem, |(label, _)| label.trim_start_matches('\'').trim()),
            number,
            names,
            weights: table.numbers(&weights.name)?,
            times,
            is_in_laps: number.is_some() && seconds.is_none() && !is_unused,
        })
    }

    /// Empty for an empty port.
    pub fn node(&self, row: usize) -> &'a str {
        self.names.map_or(self.label, |names| &names[row])
    }

    pub fn weight(&self, row: usize) -> f64 {
        cell(Some(self.weights), row).unwrap_or(0.0)
    }

    pub fn distinct_nodes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let named = self.names.into_iter().flat_map(Words::distinct);
        named.chain(self.names.is_none().then_some(self.label)).filter(|name| !name.is_empty())
    }
}

impl<'a> Ports<'a> {
    pub fn of(table: &'a Table) -> Self {
        let mut found: Vec<Port> = table.columns.iter().filter_map(|column| Port::of(table, column)).collect();
        found.retain(|port| port.number.is_some() || !(table.has_our_columns && port.stem.starts_with("param_")));
        found.sort_by_key(|port| (port.number.is_none(), port.number));
        let (are_numbered, mut columns) = (found.first().is_some_and(|port| port.number.is_some()), Vec::new());
        for port in found {
            columns.resize_with(columns.len().max(port.number.map_or(0, usize::from)), || None);
            columns.push(Some(port));
        }
        let speeds = table.numbers("speed").filter(|_| table.has_our_columns);
        Self { columns, are_numbered, current: table.numbers("current_port").filter(|_| are_numbered), speeds }
    }

    pub fn all(&self) -> impl Iterator<Item = &Port<'a>> + Clone {
        self.columns.iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.all().all(|port| port.distinct_nodes().next().is_none())
    }

    pub fn are_in_laps(&self) -> bool {
        self.all().any(|port| port.is_in_laps)
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.all().any(|port| name.strip_prefix(port.stem).is_some_and(|part| part.starts_with('_')))
    }

    pub fn current(&self, row: usize) -> Option<usize> {
        cell(self.current, row).map(|port| port as usize).filter(|port| *port < self.columns.len())
    }

    pub fn speed(&self, row: usize) -> Option<f64> {
        cell(self.speeds, row)
    }
}

/// How long a clip's lap is taken to be.
pub(super) fn lap_seconds(plan: Option<&Arc<Plan>>, clip: &str) -> f64 {
    plan.and_then(|plan| Some(plan.clip(plan.find_game_clip(clip)?).duration)).filter(|lap| *lap > 0.0).unwrap_or(1.0)
}

pub(super) struct PortReader<'a> {
    ports: &'a Ports<'a>,
    blends: Blends<'a>,
    /// The seconds of each node's lap, which is its first clip's.
    laps: HashMap<&'a str, f64>,
    /// Whether a port that becomes current always has a new play, as in our own mixer.
    always_restarts: bool,
    /// What each port held on the row before.
    last: Vec<ClipReport>,
    plays_begun: usize,
}

impl<'a> PortReader<'a> {
    pub fn new(table: &'a Table, ports: &'a Ports<'a>, plan: Option<&'a Arc<Plan>>, always_restarts: bool) -> Self {
        let blends = Blends::new(table, ports, plan);
        let nodes = ports.all().flat_map(Port::distinct_nodes);
        let laps = nodes.map(|node| (node, lap_seconds(plan, blends.clips_of(node).next().unwrap_or(node)))).collect();
        Self { ports, blends, laps, always_restarts, last: Vec::new(), plays_begun: 0 }
    }

    /// Every clip that any port plays.
    pub fn clips(&self) -> impl Iterator<Item = &str> {
        self.laps.keys().flat_map(|node| self.blends.clips_of(node))
    }

    /// The rows must be read in order.
    pub fn read(&mut self, row: usize) -> (Vec<ClipReport>, Placing) {
        let (ports, current) = (self.ports, self.ports.current(row));
        let mut clips = vec![ClipReport::default(); ports.columns.len()];
        for (index, port) in ports.columns.iter().enumerate().filter_map(|(index, port)| Some((index, port.as_ref()?)))
        {
            let (node, time) = (port.node(row), cell(Some(port.times), row).or(port.names.map(|_| 0.0)));
            let Some((time, lap)) = time.zip(self.laps.get(node)) else { continue };
            let (weight, time) = (port.weight(row), if port.is_in_laps { time * lap } else { time });
            let last = self.last.get(index).filter(|last| last.name == node);
            let is_entered = current == Some(index) && row > 0 && ports.current(row - 1) != current;
            let speed = ports.speed(row).filter(|_| current == Some(index)).or(last.and_then(|last| last.speed));
            let goes_on = |last: &&ClipReport| !is_entered || (!self.always_restarts && last.time <= time);
            // Some mixers keep the new clip in port 0, and move the old one along.
            let moved_here = || {
                let mut others =
                    self.last.iter().zip(&ports.columns).filter(|_| !self.always_restarts && port.number.is_some());
                let has_left = |other: &Option<Port>| other.as_ref().is_some_and(|other| other.node(row) != node);
                others
                    .find(|(last, other)| last.name == node && last.weight != 0.0 && has_left(other))
                    .map(|(last, _)| last)
            };
            let id = last.filter(goes_on).or_else(moved_here).map(|last| last.id.clone()).unwrap_or_else(|| {
                self.plays_begun += 1;
                self.plays_begun.to_string()
            });
            clips[index] = ClipReport { name: node.to_owned(), id, weight, time, speed, ..ClipReport::default() };
        }
        self.blends.share_out(row, current, &self.last, &mut clips);
        self.last.clone_from(&clips);
        if ports.are_numbered {
            return (clips, Placing::Ports { current });
        }
        clips.retain(|clip| !clip.name.is_empty());
        (clips, Placing::Free)
    }
}
