//! Naming the two ends of a transition.

use std::fmt::{self, Write};
use std::sync::Arc;

use crate::character::motion::MatchTable;
use crate::controller::ClipId;
use crate::plan::Plan;
use crate::player::Source;
use crate::setup::Role;

/// One end of a transition, by a name that outlasts edits to the setup.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    /// The walk/run blend.
    Move,
    Clip(String),
    /// A machine's state.
    State(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pair {
    pub from: End,
    pub to: End,
}

impl End {
    pub fn name(&self) -> &str {
        if let Self::Clip(name) | Self::State(name) = self { name } else { "Move" }
    }

    fn of(plan: &Plan, source: Source) -> Self {
        if let Source::Clip(id) = source { Self::Clip(plan.clip(id).name.clone()) } else { Self::Move }
    }

    fn source(&self, plan: &Plan) -> Option<Source> {
        match self {
            Self::Move => Some(plan.move_source()),
            Self::Clip(name) => clip_named(plan, name),
            Self::State(name) => {
                let machine = plan.machine.as_ref()?;
                let [clip] = machine.nodes[machine.states[machine.find_state(name).ok()?].node].leaves[..] else {
                    return None;
                };
                Some(Source::Clip(machine.originals[clip.index()]))
            }
        }
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.name(),
            if matches!(self, Self::Clip(name) if name == "Move") { " (the clip)" } else { "" }
        )
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} → {}", self.from, self.to)
    }
}

fn clip_named(plan: &Plan, name: &str) -> Option<Source> {
    plan.clips.iter().position(|clip| clip.name == name).map(|index| Source::Clip(ClipId(index as u16)))
}

/// A node by its name or its role's. A clip named `Move` leaves `move` to the blend.
fn source(plan: &Plan, name: &str) -> Result<Source, String> {
    match clip_named(plan, name).or_else(|| plan.bound(Role::named(name)?).map(Source::Clip)) {
        Some(clip) => Ok(clip),
        None if name.eq_ignore_ascii_case("move") => Ok(plan.move_source()),
        None => plan.find_clip(name).map(Source::Clip),
    }
}

impl Pair {
    /// From names as a user types them, roles included.
    pub fn named(plan: &Plan, from: &str, to: &str) -> Result<Self, String> {
        if let Some(machine) = &plan.machine {
            let end = |name: &str| machine.find_state(name).map(|_| End::State(name.to_owned()));
            return Ok(Self { from: end(from)?, to: end(to)? });
        }
        Ok(Self::of(plan, source(plan, from)?, source(plan, to)?))
    }

    fn of(plan: &Plan, from: Source, to: Source) -> Self {
        Self { from: End::of(plan, from), to: End::of(plan, to) }
    }

    pub(super) fn sources(&self, plan: &Plan) -> Option<(Source, Source)> {
        self.from.source(plan).zip(self.to.source(plan))
    }
}

/// The player's transitions, the run-stop first, or each of a machine's that some input takes.
pub(crate) fn pairs(plan: &Arc<Plan>) -> Vec<Pair> {
    if let Some((machine, mut explored)) = plan.machine.as_ref().zip(crate::analysis::explore(plan)) {
        let end = |state: usize| End::State(machine.states[state].name.clone());
        explored.ways.sort_by_key(|way| way.link);
        explored.ways.dedup_by_key(|way| way.link);
        let mut pairs: Vec<Pair> = explored
            .ways
            .iter()
            .map(|way| Pair { from: end(way.source), to: end(machine.links[way.link].target) })
            .collect();
        pairs.dedup();
        return pairs;
    }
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
    let (from, to) = pair.sources(plan).filter(|_| !plan.character.feet.feet.is_empty())?;
    let table = plan.match_table(from, to);
    let rows = table.rows.iter().enumerate().map(|(index, starts)| {
        let share = index as f64 / (table.rows.len() - 1).max(1) as f64;
        (share, starts.iter().map(|start| start * plan.node_duration(to, share)).collect())
    });
    Some(rows.collect())
}

/// The match table as CSV under a comment, for porting to an engine.
pub(crate) fn match_table_text(plan: &Plan, pair: &Pair) -> Option<String> {
    // A machine matches the heaviest clips, so a blend has a table for each of its clips.
    if let (Some(machine), End::State(from), End::State(to)) = (&plan.machine, &pair.from, &pair.to) {
        let clips = |state: &str| {
            Some(
                machine.nodes[machine.states[machine.find_state(state).ok()?].node]
                    .leaves
                    .iter()
                    .map(|clip| End::Clip(machine.clips[clip.index()].name.clone())),
            )
        };
        let (sources, targets) = (clips(from)?, clips(to)?);
        return sources
            .flat_map(|from| targets.clone().map(move |to| match_table_text(plan, &Pair { from: from.clone(), to })))
            .collect();
    }
    let columns = match_table_seconds(plan, pair)?;
    let Pair { from, to } = pair;
    let by_share = if columns.len() > 1 { " (rows) and walk_to_run (columns)" } else { "" };
    let mut text = format!("# {pair}: start {to} at these seconds, by the nearest phase of {from}{by_share}\nphase");
    for (share, _) in &columns {
        if columns.len() > 1 { write!(text, ", {share:.3}") } else { write!(text, ", start") }.ok()?;
    }
    for entry in 0..columns.first().map(|(_, starts)| starts.len())? {
        write!(text, "\n{:.3}", MatchTable::phase(entry)).ok()?;
        columns.iter().try_for_each(|(_, starts)| write!(text, ", {:.3}", starts[entry])).ok()?;
    }
    Some(text + "\n")
}
