//! The transition or the clip that a finding belongs to, and the limit that holds there.

use std::fmt;

use super::Kind;
use super::explain::{self, SlideCause};
use super::measure::{Candidate, Evidence, Judder, JumpCause, Stuck};
use crate::origin::Origin;
use crate::setup::{Key, Settings};
use crate::text::suggestion;
use crate::trace::{Trace, Transition};

pub(super) enum Scope<'a> {
    Transition(&'a str, &'a str),
    /// One clip, or a blend or a state by its name.
    Clip(&'a str),
}

impl<'a> Scope<'a> {
    pub fn of(trace: &'a Trace, candidate: &Candidate) -> Self {
        let legend = &*trace.legend;
        let between = |fade: &Transition| {
            let [from, to] = legend.switch_ends(&fade.switch);
            Self::Transition(from, to)
        };
        let playing = || Self::Clip(trace.frame(candidate.tick).base().current().name());
        let switching =
            || trace.transitions_in(candidate.tick..candidate.tick + 1).next().or(trace.fading_at(candidate.tick));
        match &candidate.evidence {
            Evidence::Switch(fade) | Evidence::CutOff(fade, ..) | Evidence::Sunk(fade) => between(fade),
            Evidence::Slide(drift) => match SlideCause::of(trace, candidate, drift).fade() {
                Some(fade) => between(&fade),
                None if legend.has_snapshots => Self::Clip(explain::playing(trace, candidate.tick)),
                None => switching().as_ref().map_or_else(playing, between),
            },
            Evidence::Judder(Judder { node, .. }) => Self::Clip(legend.node_name(*node)),
            Evidence::Stuck(Stuck::Swept(param, _)) => Self::Clip(&legend.params[*param].name),
            Evidence::Stuck(Stuck::AtItsStart(node, _) | Stuck::AtItsEnd { node, .. } | Stuck::Reentered(node)) => {
                Self::Clip(&legend.node(*node).name)
            }
            Evidence::Seam(clip) | Evidence::Flaw(clip, _) => Self::Clip(&legend.clip(*clip).name),
            Evidence::Jump(Some(JumpCause::Cut { from: Some(from), to, .. })) if from != to => {
                Self::Transition(&legend.node(*from).name, &legend.node(*to).name)
            }
            Evidence::Jump(Some(JumpCause::Time { clip, .. })) if candidate.kind == Kind::LoopSeam => {
                Self::Clip(&legend.clip(*clip).name)
            }
            Evidence::Jump(Some(JumpCause::LayerWeight(layer, _))) => Self::Clip(&legend.layers[*layer].name),
            Evidence::Jump(Some(JumpCause::Shares { node, .. })) => Self::Clip(&legend.node(*node).name),
            Evidence::Flicker([entered, _]) | Evidence::Flapping(entered, _) => {
                Self::Clip(legend.state_name(entered.to))
            }
            Evidence::Wait { .. } => playing(),
            Evidence::Trigger(param, _) => Self::Clip(&legend.params[*param].name),
            _ => switching().as_ref().map_or_else(playing, between),
        }
    }

    /// `None` for a kind that has none.
    pub fn limit(&self, origin: &Origin, settings: &Settings, kind: Kind) -> Option<f64> {
        let usual = match kind {
            _ if settings.own_checks.is_empty() => return None,
            Kind::Pop => settings.checks.pop,
            Kind::FootSlide => settings.checks.foot_slide,
            Kind::LoopSeam => settings.checks.loop_seam,
            Kind::Jolt => settings.checks.jolt,
            Kind::Clip | Kind::FaultyClip => 0.0,
            _ => return None,
        };
        Some(self.own_limit(origin, settings, kind).unwrap_or(usual))
    }

    /// Whether the user has said how large a finding may be here, and so what counts as seen.
    pub fn has_own_limit(&self, origin: &Origin, kind: Kind) -> bool {
        origin.setup().is_some_and(|setup| {
            setup.has(&Key::new(&["checks", kind.name()])) || self.own_limit(origin, setup.settings(), kind).is_some()
        })
    }

    fn own_limit(&self, origin: &Origin, settings: &Settings, kind: Kind) -> Option<f64> {
        if settings.own_checks.is_empty() {
            return None;
        }
        let names = |name: &str| [vec!["any".to_owned()], origin.names_of(name)].concat();
        let places: Vec<Vec<String>> = match *self {
            Self::Clip(name) => names(name).into_iter().map(|name| vec![name]).collect(),
            Self::Transition(from, to) => {
                names(from).iter().flat_map(|from| names(to).into_iter().map(|to| vec![from.clone(), to])).collect()
            }
        };
        let mut own = places
            .into_iter()
            .filter_map(|place| settings.own_checks.get(&[place, vec![kind.name().to_owned()]].concat()));
        own.next_back().copied()
    }
}

impl fmt::Display for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Transition(from, to) => write!(f, "{from} → {to}"),
            Self::Clip(name) => f.write_str(name),
        }
    }
}

/// A warning for each limit whose transition or clip has a name that the run does not know.
pub(crate) fn unknown_limits(origin: &Origin, trace: &Trace) -> Vec<String> {
    let own =
        trace.legend.clips.iter().map(|clip| &*clip.name).chain(trace.legend.nodes.iter().map(|node| &*node.name));
    let own = own.chain(trace.legend.states.iter().filter(|_| trace.legend.is_a_machine).map(|state| &*state.name));
    let known: Vec<String> = own.chain(origin.plan().map(|_| "Move")).flat_map(|name| origin.names_of(name)).collect();
    let warn = |key: &Vec<String>| {
        let unknown = key[..key.len() - 1].iter().find(|name| *name != "any" && !known.contains(name))?;
        let table = ["checks", if key.len() == 3 { "transitions" } else { "clips" }].map(str::to_owned);
        let hint = suggestion(unknown, known.iter().map(String::as_str));
        Some(format!(
            "{} changes nothing, since there is no clip or role named `{unknown}`{hint}",
            Key([&table[..], key].concat())
        ))
    };
    origin.setup().into_iter().flat_map(|setup| setup.settings().own_checks.keys()).filter_map(warn).collect()
}
