//! A clip's own flaws, each on the first tick that shows it.

use std::collections::HashMap;
use std::ops::Range;

use glam::Affine3A;

use super::{Candidate, Evidence};
use crate::analysis::Kind;
use crate::character::Character;
use crate::character::motion::{Flaw, FlawKind};
use crate::posing::Poser;
use crate::setup::{Checks, Severity};
use crate::trace::{ClipId, Footing, Leaf, Slot, Trace};

/// A flaw shows where its clip has at least this weight.
const SHOWN_WEIGHT: f64 = 0.5;
/// Two gaits are blended while each has at least this share.
const BLENDED: f32 = 0.15;

/// The clips that a tick plays, each with its slot.
fn playing(trace: &Trace, tick: usize) -> impl Iterator<Item = (Slot<'_>, Leaf<'_>)> {
    trace
        .frame(tick)
        .base()
        .slots()
        .filter(|slot| slot.weight >= SHOWN_WEIGHT)
        .flat_map(|slot| slot.leaves().map(move |leaf| (slot, leaf)))
}

fn shows(trace: &Trace, tick: usize, (slot, leaf): (Slot, Leaf), flaw: &Flaw) -> bool {
    let passes = || {
        let earlier = trace.frame_before(tick).base().slot(slot.index);
        let from =
            earlier.leaves().find(|was| was.clip == leaf.clip && earlier.node == slot.node).map(|was| was.phase());
        // A flaw at an end is met as the lap turns, or as the clip stops.
        let (to, at) = (leaf.phase(), flaw.phase.max(1e-9));
        from.is_some_and(|from| if from <= to { from < at && at <= to } else { from < at || at <= to })
    };
    let is_shown = slot.weight * f64::from(leaf.share) >= SHOWN_WEIGHT;
    match flaw.kind {
        FlawKind::Strides { .. } => (BLENDED..=1.0 - BLENDED).contains(&leaf.share),
        // Only the built-in player moves the root by a clip's speed.
        FlawKind::WrongSpeed => is_shown && trace.frame(tick).base().footing() == Footing::Steered && passes(),
        FlawKind::StrayEnd { .. } if !leaf.entry.looping && flaw.phase == 0.0 => is_shown,
        _ => is_shown && passes(),
    }
}

pub(crate) fn kind_of(flaw: FlawKind, limits: &Checks) -> Kind {
    match (flaw, limits.clip) {
        (FlawKind::Skating | FlawKind::WrongSpeed, _) => Kind::FootSlide,
        (_, Severity::Fault) => Kind::FaultyClip,
        (_, Severity::Note) => Kind::Clip,
    }
}

pub(super) fn find(character: &Character, trace: &Trace, limits: Checks, ticks: Range<usize>) -> Vec<Candidate> {
    let (mut waiting, mut found) = (HashMap::<ClipId, Vec<Flaw>>::new(), Vec::new());
    let (mut layout, mut has_any) = (None, false);
    for tick in ticks.clone() {
        // Most clips are sound, and a layout says which are there.
        if layout.replace(trace.frame(tick).layout) != Some(trace.frame(tick).layout) {
            has_any = false;
            for leaf in
                trace.frame(tick).base().slots().flat_map(Slot::leaves).filter(|leaf| leaf.entry.measured.is_some())
            {
                let matters =
                    |flaw: &Flaw| kind_of(flaw.kind, &limits) != Kind::FootSlide || flaw.size > limits.foot_slide;
                has_any |= !waiting
                    .entry(leaf.clip)
                    .or_insert_with(|| leaf.measured(character).flaws(character).filter(matters).collect())
                    .is_empty();
            }
        }
        for (slot, leaf) in playing(trace, tick).take(if has_any { usize::MAX } else { 0 }) {
            let met = waiting
                .get_mut(&leaf.clip)
                .into_iter()
                .flat_map(|flaws| flaws.extract_if(.., |flaw| shows(trace, tick, (slot, leaf), flaw)));
            let is_first = |flaw: &Flaw| {
                !(0..ticks.start).any(|tick| {
                    playing(trace, tick)
                        .any(|other @ (_, other_leaf)| other_leaf.clip == leaf.clip && shows(trace, tick, other, flaw))
                })
            };
            found.extend(met.filter(is_first).map(|flaw| candidate(character, trace, tick, leaf.clip, flaw, &limits)));
        }
    }
    found
}

fn candidate(
    character: &Character,
    trace: &Trace,
    tick: usize,
    clip: ClipId,
    flaw: Flaw,
    limits: &Checks,
) -> Candidate {
    let (mut poser, mut matrices) = (Poser::new(character, trace), character.body.matrices());
    let mut pose = poser.blank();
    poser.output(tick, &mut pose);
    poser.place(&pose, Affine3A::IDENTITY, &mut matrices);
    let at = trace.frame(tick).world_from_character().transform_point3(matrices[flaw.node].translation.into());
    Candidate {
        joint: Some(character.node_name(flaw.node).to_owned()),
        place: Some([at; 2]),
        ..Candidate::new(kind_of(flaw.kind, limits), tick, flaw.size, Evidence::Flaw(clip, flaw))
    }
}
