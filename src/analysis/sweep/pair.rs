//! Naming the two ends of a transition.

use std::fmt::{self, Write};

use crate::controller::Source;
use crate::motion::MatchTable;
use crate::setup::Role;
use crate::sim::Plan;
use crate::trace::Legend;

/// Two nodes by name: any clip, or `Move` for the walk/run blend.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pair {
    pub from: String,
    pub to: String,
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} → {}", self.from, self.to)
    }
}

/// A node by its own name or its role's.
fn source(plan: &Plan, name: &str) -> Result<Source, String> {
    let exact =
        plan.clips.iter().position(|clip| clip.name == name).map(|index| crate::controller::ClipId(index as u16));
    match exact.or_else(|| plan.bound(Role::named(name)?)) {
        _ if name == "Move" => Ok(plan.move_source()),
        Some(clip) => Ok(Source::Clip(clip)),
        None if name == "move" => Ok(plan.move_source()),
        None => plan.find_clip(name).map(Source::Clip),
    }
}

impl Pair {
    /// From names as a user types them, roles included.
    pub fn named(plan: &Plan, from: &str, to: &str) -> Result<Self, String> {
        Ok(Self::of(plan, source(plan, from)?, source(plan, to)?))
    }

    fn of(plan: &Plan, from: Source, to: Source) -> Self {
        let legend = Legend::of(plan);
        Self { from: legend.node_name(from).to_owned(), to: legend.node_name(to).to_owned() }
    }

    pub(super) fn sources(&self, plan: &Plan) -> Option<(Source, Source)> {
        source(plan, &self.from).ok().zip(source(plan, &self.to).ok())
    }
}

/// The player's own transitions, the run-stop first.
pub(crate) fn pairs(plan: &Plan) -> Vec<Pair> {
    let (roles, tuning, moving) = (plan.roles, plan.settings().player, Some(plan.move_source()));
    let stop = roles.run_stop.filter(|_| tuning.walk_to_run_rate > 0.0 && tuning.stop_threshold < 1.0);
    let [idle, walk, stop, jump] =
        [Some(roles.idle), Some(roles.walk), stop, roles.jump].map(|clip| clip.map(Source::Clip));
    let ends = [
        (moving, stop),
        (stop, idle),
        (stop, moving.filter(|_| tuning.stop_interruptible)),
        (idle, moving),
        (moving, idle),
        (idle, walk),
        (walk, idle),
        (idle, jump),
        (jump, idle),
        (moving, jump),
        (jump, moving),
    ];
    let mut pairs = Vec::new();
    for (from, to) in ends.into_iter().filter_map(|(from, to)| from.zip(to)) {
        let pair = Pair::of(plan, from, to);
        if from != to && !pairs.contains(&pair) {
            pairs.push(pair);
        }
    }
    pairs
}

/// What `start = "match"` reads, in seconds: for each `walk_to_run`, the start for each phase.
/// `None` with no feet to match.
pub(crate) fn match_table_seconds(plan: &Plan, pair: &Pair) -> Option<Vec<(f64, Vec<f64>)>> {
    let (from, to) = pair.sources(plan).filter(|_| !plan.feet.feet.is_empty())?;
    let table = plan.match_table(from, to);
    let rows = table.rows.iter().enumerate().map(|(index, starts)| {
        let share = index as f64 / (table.rows.len() - 1).max(1) as f64;
        (share, starts.iter().map(|start| start * plan.node_duration(to, share)).collect())
    });
    Some(rows.collect())
}

/// That table as CSV under a comment, for porting to an engine.
pub(crate) fn match_table_text(plan: &Plan, pair: &Pair) -> Option<String> {
    let columns = match_table_seconds(plan, pair)?;
    let Pair { from, to } = pair;
    let by_share = if columns.len() > 1 { " (rows) and walk_to_run (columns)" } else { "" };
    let mut text = format!("# {pair}: start {to} at these seconds, by the nearest phase of {from}{by_share}\nphase");
    for (share, _) in &columns {
        if columns.len() > 1 { write!(text, ", {share:.3}") } else { write!(text, ", start") }.ok()?;
    }
    for entry in 0..columns.first()?.1.len() {
        write!(text, "\n{:.3}", MatchTable::phase(entry)).ok()?;
        columns.iter().try_for_each(|(_, starts)| write!(text, ", {:.3}", starts[entry])).ok()?;
    }
    Some(text + "\n")
}
