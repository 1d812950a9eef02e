//! The faults that a team has accepted, so that a gate fails only on what is new.

use std::collections::BTreeMap;
use std::path::Path;

use toml_edit::{DocumentMut, InlineTable, Item, Table, value};

use super::{Cause, Coverage, Group, Groups};
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::text::{self, quoted};

const FORMAT: &str = "fadescope accepted faults";
const VERSION: i64 = 1;
const SIZE_LIMIT: u64 = 16 << 20;
/// A fault has grown if it is this many times its accepted size. A model that is exported again moves a little.
const GROWN: f64 = 1.02;

/// For each run, each group's count and worst value, by the group's name.
#[derive(Debug, Default)]
pub(crate) struct Accepted(BTreeMap<String, BTreeMap<String, (usize, f64)>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    New,
    /// With the count and the worst value that were accepted.
    Grown(usize, f64),
    Accepted,
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Grown(..) => "grown",
            Self::Accepted => "accepted",
        }
    }
}

/// Such as `foot_slide (fade) in Idle → Move`.
pub(crate) fn name_of(group: &Group) -> String {
    let worst = group.worst();
    let cause = worst.flaw.map_or(worst.cause.name(), |flaw| flaw.kind.name().to_owned());
    format!("{} ({cause}){}{}", worst.kind.name(), if worst.subject.is_empty() { "" } else { " in " }, worst.subject)
}

/// Whether a group, by its name, is of a kind that a run could not show in full.
pub(crate) fn may_be_hidden(name: &str, coverage: &Coverage) -> bool {
    coverage.hidden.iter().any(|kind| name.split(' ').next() == Some(kind.name()))
}

impl Accepted {
    /// Replaces what was accepted of one run, but for the faults that could not be seen this time.
    pub fn accept(&mut self, run: &str, groups: &Groups, coverage: &Coverage) {
        let faults = groups.worst_first().into_iter().filter(|group| group.worst().is_fault());
        let entry = |group: &Group| (name_of(group), (group.count, (group.worst().value * 1000.0).ceil() / 1000.0));
        let (accepted, mut fresh) = (self.0.entry(run.to_owned()).or_default(), BTreeMap::<_, (usize, f64)>::new());
        accepted.retain(|name, _| may_be_hidden(name, coverage));
        for (name, (count, worst)) in faults.map(entry) {
            // Groups of one name may differ in their habits.
            let known = fresh.entry(name).or_insert((0, 0.0));
            *known = (count.max(known.0), worst.max(known.1));
        }
        accepted.extend(fresh);
    }

    pub fn runs(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn knows(&self, run: &str) -> bool {
        self.0.contains_key(run)
    }

    pub fn standing(&self, run: &str, group: &Group) -> Standing {
        let (name, accepted) = (name_of(group), self.0.get(run));
        // A slide in the same place is the same slide, whatever is now found to cause most of it.
        let under_another_cause = || {
            let (_, subject) = name.strip_prefix("foot_slide (")?.split_once(')')?;
            let mut causes = [Cause::Fade, Cause::Root, Cause::Clip, Cause::Unknown]
                .into_iter()
                .filter(|_| group.worst().flaw.is_none());
            causes.find_map(|cause| accepted?.get(&format!("foot_slide ({}){subject}", cause.name())))
        };
        match accepted.and_then(|all| all.get(&name)).or_else(under_another_cause) {
            None => Standing::New,
            Some(&(count, worst)) if group.count > count || group.worst().value > worst * GROWN => {
                Standing::Grown(count, worst)
            }
            Some(_) => Standing::Accepted,
        }
    }

    /// The names of the accepted faults that were not found in a run.
    pub fn not_found(&self, run: &str, groups: &Groups) -> Vec<String> {
        let present: Vec<String> = groups.worst_first().into_iter().map(name_of).collect();
        self.0.get(run).into_iter().flat_map(BTreeMap::keys).filter(|name| !present.contains(name)).cloned().collect()
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::read_text(path, SIZE_LIMIT)?).map_err(|error| error.in_file(path))
    }

    fn parse(text: &str) -> Result<Self> {
        let foreign = || Error::new("this is not a file of accepted faults; `fadescope check --accept FILE` makes one");
        let document: DocumentMut =
            text.parse().map_err(|error: toml_edit::TomlError| match text.contains(FORMAT) {
                true => {
                    let line = text.as_bytes()[..error.span().map_or(0, |span| span.start)]
                        .split(|byte| *byte == b'\n')
                        .count();
                    Error::new(format!("this is not valid TOML: {}", error.message().trim())).at_line(line)
                }
                false => foreign(),
            })?;
        match (document.get("format").and_then(Item::as_str), document.get("version").and_then(Item::as_integer)) {
            (Some(FORMAT), Some(VERSION)) => {}
            (Some(FORMAT), _) => {
                return Err(Error::new(format!("this fadescope reads version {VERSION}")).at("`version`"));
            }
            _ => return Err(foreign()),
        }
        let mut accepted = Self::default();
        for (run, faults) in document.get("runs").and_then(Item::as_table_like).into_iter().flat_map(|runs| runs.iter())
        {
            let bad = |name: &str| {
                Error::new("expected { count = 1, worst = 0.1 }").at(format_args!("{}, {}", quoted(run), quoted(name)))
            };
            let entry = |(name, fault): (&str, &Item)| {
                let count = fault.get("count").and_then(Item::as_integer).and_then(|count| usize::try_from(count).ok());
                let worst = fault
                    .get("worst")
                    .and_then(|worst| worst.as_float().or(worst.as_integer().map(|whole| whole as f64)));
                Ok((name.to_owned(), count.zip(worst.filter(|worst| *worst >= 0.0)).ok_or_else(|| bad(name))?))
            };
            accepted.0.insert(
                run.to_owned(),
                faults.as_table_like().ok_or_else(|| bad(run))?.iter().map(entry).collect::<Result<_>>()?,
            );
        }
        Ok(accepted)
    }

    /// A line for each fault, in a fixed order and with no times, so that a change reads well in a diff.
    pub fn write(&self, path: &Path) -> Result<()> {
        let (mut document, mut runs) = (DocumentMut::new(), Table::new());
        (document["format"], document["version"]) = (value(FORMAT), value(VERSION));
        runs.set_implicit(true);
        for (run, faults) in &self.0 {
            let line = |(name, (count, worst)): (&String, &(usize, f64))| {
                let fields: [(_, toml_edit::Value); 2] =
                    [("count", (*count as i64).into()), ("worst", (*worst).into())];
                (name.clone(), InlineTable::from_iter(fields))
            };
            runs[run] = Item::Table(faults.iter().map(line).collect());
        }
        document["runs"] = Item::Table(runs);
        let note =
            "# `fadescope check --baseline` fails on a fault that is not here, or has grown. Distances are in metres.";
        write_whole(path, |out| write!(out, "{note}\n{document}"))
    }
}
