//! Weighing smoothness against response time.

use std::ops::RangeInclusive;

use super::choice::{Cell, FadeChoice};
use super::{Pair, match_table_seconds};
use crate::analysis::Kind;
use crate::analysis::comparison::is_harm;
use crate::analysis::search::badness;
use crate::plan::Plan;
use crate::setup::Checks;

/// A shorter fade looks like a cut, and a longer one feels late.
pub(super) const SUGGESTED_SECONDS: RangeInclusive<f64> = 0.1..=0.3;
/// A fade of so many seconds counts 1, as it feels late.
const FADE_UNIT: f64 = 0.5;
/// What each changed key counts, so that a setting stays unless changing it shows.
const CHANGE_COST: f64 = 0.16;

pub(super) fn cost(choice: &FadeChoice, worst: &Cell, now: &FadeChoice) -> f64 {
    let changes = [choice.duration != now.duration, choice.matched != now.matched, choice.curve != now.curve];
    worst.sizes().into_iter().map(|(kind, size)| badness(kind, size)).sum::<f64>()
        + choice.duration / FADE_UNIT
        + CHANGE_COST * changes.into_iter().filter(|changed| *changed).count() as f64
}

pub(super) fn is_no_worse(after: &Cell, before: &Cell) -> bool {
    let mut sizes = before.sizes().into_iter().zip(after.sizes());
    !sizes.any(|((kind, was), (_, now))| is_harm(kind, [was, now], before.pop - after.pop))
}

pub(super) fn summary(chosen: &FadeChoice, now: &FadeChoice, before: &Cell, after: &Cell) -> String {
    let sizes =
        Vec::from_iter(before.sizes().into_iter().zip(after.sizes()).map(|((kind, was), (_, now))| (kind, was, now)));
    let sizes = sizes.iter().filter(|(kind, before, after)| kind.format(before.max(*after)) != kind.format(0.0)).map(
        |&(kind, before, after)| {
            let (label, before, after) = (kind.label().to_lowercase(), kind.format(before), kind.format(after));
            if before == after { format!("{label} {before}") } else { format!("{label} {before} → {after}") }
        },
    );
    let sizes = sizes.collect::<Vec<_>>().join(", ");
    let sizes = if sizes.is_empty() { "no slide, jolt or pop".to_owned() } else { format!("worst {sizes}") };
    let start = if chosen.matched { ", starting where the feet match" } else { "" };
    let verb = if chosen == now { "Keep the" } else { "Use a" };
    format!("{verb} {} s {} fade{start}: {sizes}.", chosen.duration, chosen.curve.name())
}

/// A slide may grow by this many metres from one phase, and be the same to the eye.
const UNSEEN: f64 = 0.02;

/// The worst phase may gain much while a plain one loses, and a player meets them all.
pub(super) fn harms_no_phase(after: &[Cell], before: &[Cell], limits: &Checks) -> bool {
    let is_fine = |(after, before): (&Cell, &Cell)| {
        let allowed = limits.foot_slide.max(before.foot_slide + UNSEEN);
        !is_harm(Kind::FootSlide, [allowed, after.foot_slide], before.pop - after.pop)
    };
    after.iter().zip(before).all(is_fine)
}

/// What the summary's figures do not say.
pub(super) fn caveats(plan: &Plan, pair: &Pair, plays_once: bool, chosen: &FadeChoice, after: &Cell) -> Vec<String> {
    let starts = match_table_seconds(plan, pair)
        .filter(|_| chosen.matched && plays_once)
        .into_iter()
        .flatten()
        .flat_map(|(_, starts)| starts);
    let skips = starts
        .reduce(f64::max)
        .filter(|latest| *latest > 0.05)
        .map(|latest| format!("That skips up to the first {latest:.2} s of {}.", pair.to));
    let slides = (after.foot_slide > plan.settings().checks.foot_slide)
        .then(|| "No fade will do for the slide; `fadescope cure` tries a foot lock and more.".to_owned());
    skips.into_iter().chain(slides).collect()
}
