//! Weighing smoothness against response time.

use std::ops::RangeInclusive;

use super::choice::{Cell, FadeChoice};
use super::{Pair, match_table_seconds};
use crate::analysis::Kind;
use crate::plan::Plan;
use crate::setup::Checks;

/// A shorter fade looks like a cut, and a longer one feels late.
pub(super) const SUGGESTED_SECONDS: RangeInclusive<f64> = 0.1..=0.3;
/// Each of these costs 1: metres of slide or of pop, metres a second of jolt, and seconds of fade.
const SLIDE_UNIT: f64 = 0.02;
const POP_UNIT: f64 = 0.01;
const JOLT_UNIT: f64 = 2.0;
const FADE_UNIT: f64 = 0.2;
/// What each changed key costs, so that a setting stays unless changing it shows.
const CHANGE_COST: f64 = 0.4;
/// Differences below this many metres, or metres a second, are rounding.
const NOISE: f64 = 0.001;

pub(super) fn cost(choice: &FadeChoice, worst: &Cell, now: &FadeChoice) -> f64 {
    let changes = [choice.duration != now.duration, choice.matched != now.matched, choice.curve != now.curve];
    worst.foot_slide / SLIDE_UNIT
        + worst.pop / POP_UNIT
        + worst.jolt / JOLT_UNIT
        + choice.duration / FADE_UNIT
        + CHANGE_COST * changes.into_iter().filter(|changed| *changed).count() as f64
}

/// A pop hides slide and jolt by skipping the way between two poses, so being rid of one is always a gain.
pub(super) fn is_no_worse(after: &Cell, before: &Cell, pop_limit: f64) -> bool {
    let cures_pop = before.pop > pop_limit && after.pop <= pop_limit;
    let sizes = [(after.foot_slide, before.foot_slide), (after.jolt, before.jolt), (after.pop, before.pop)];
    cures_pop || sizes.iter().all(|(after, before)| *after <= before + NOISE)
}

pub(super) fn summary(chosen: &FadeChoice, now: &FadeChoice, before: &Cell, after: &Cell) -> String {
    let sizes = [
        (Kind::FootSlide, before.foot_slide, after.foot_slide),
        (Kind::Jolt, before.jolt, after.jolt),
        (Kind::Pop, before.pop, after.pop),
    ];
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
        before.pop > limits.pop || after.foot_slide <= limits.foot_slide.max(before.foot_slide + UNSEEN)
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
