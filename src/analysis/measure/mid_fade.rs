//! What can go wrong in the course of a blend: a weight that leaps, a rotation that flips, and a sum that misses 1.

use std::ops::Range;

use super::jump_causes::may_show_the_rest_pose;
use super::{Candidate, Evidence, JumpCause};
use crate::analysis::{Kind, SETTLE_SECONDS, Subject};
use crate::character::Character;
use crate::game::is_rebuildable;
use crate::posing::Poser;
use crate::trace::{Frame, SLACK, Slot, Trace};

/// A joint has flipped if it turns by this many degrees more than any of its clips turns it.
const FLIP: f32 = 12.0;
/// A weight has leapt if it rises by this much more than on the ticks beside, and by half as much again.
const LEAP: f64 = 0.1;

fn degrees(agreement: f32) -> f32 {
    2.0 * libm::acosf(agreement.min(1.0)).to_degrees()
}

fn is_mixed(frame: Frame) -> bool {
    let layer = frame.base();
    let parts = |slot: Slot| usize::from(slot.is_held()) + slot.leaves().filter(|leaf| leaf.share > 0.0).count();
    layer.slots().filter(|slot| slot.weight > 0.0).map(parts).sum::<usize>() > 1
}

/// The ticks of a simulated take on which its mixer may have made the pose jump. A switch that pops is not among them.
pub(super) fn suspects(character: &Character, trace: &Trace, ticks: Range<usize>) -> Vec<(usize, JumpCause)> {
    let mut poser = Poser::unlocked(character, trace);
    let mut found: Vec<_> = leaps(trace, ticks.clone()).filter(|(tick, _)| poser.popped_to(*tick).is_none()).collect();
    let (mut before, mut now, mut posed) = (poser.blank(), poser.blank(), None);
    let quiet = libm::cosf((FLIP / 2.0).to_radians());
    let mut last_turn = 0.0;
    for tick in (ticks.start.max(1)..ticks.end)
        .filter(|tick| is_mixed(trace.frame(*tick)) && !trace.frame(*tick).teleport && is_mixed(trace.frame(tick - 1)))
    {
        std::mem::swap(&mut before, &mut now);
        if posed.replace(tick) != Some(tick - 1) {
            poser.output(tick - 1, &mut before);
            last_turn = 0.0;
        }
        poser.output(tick, &mut now);
        let turn = Some(now.least_agreement(&before)).filter(|least| *least < quiet).map_or(0.0, degrees);
        // A running leg turns as fast for many ticks, and those need no closer look.
        let is_sudden = turn > (std::mem::replace(&mut last_turn, turn) + FLIP / 2.0).min(4.0 * FLIP);
        if is_sudden && poser.popped_to(tick).is_none() && found.iter().all(|(known, _)| *known != tick) {
            found.extend(flip(character, trace, [tick - 1, tick]).map(|flip| (tick, flip)));
        }
    }
    found
}

fn leaps(trace: &Trace, ticks: Range<usize>) -> impl Iterator<Item = (usize, JumpCause)> {
    let fades = trace.transition_at(ticks.start.saturating_sub(1)).filter(|fade| fade.tick < ticks.start).into_iter();
    fades.chain(trace.transitions_in(ticks.clone())).filter(|fade| !fade.switch.fade.is_inertial()).filter_map(
        move |fade| {
            let weight = |step: usize| match step {
                0 => 0.0,
                _ => fade.switch.fade.curve.weight(step as f64 * trace.clock.mean_step() / fade.switch.fade.duration),
            };
            let rise = |step: usize| weight(step + 1) - weight(step);
            let step = (0..fade.ticks.min(256)).max_by(|a, b| rise(*a).total_cmp(&rise(*b)))?;
            let beside = rise(step + 1).max(step.checked_sub(1).map_or(0.0, rise));
            let has_leapt = rise(step) > (beside + LEAP).max(1.5 * beside) && ticks.contains(&(fade.tick + step));
            has_leapt.then(|| (fade.tick + step, JumpCause::Haste([weight(step), weight(step + 1)])))
        },
    )
}

/// The joint that the mix turns much further between two ticks than its clips and their weights do.
pub(super) fn flip(character: &Character, trace: &Trace, ticks: [usize; 2]) -> Option<JumpCause> {
    let frames = ticks.map(|tick| trace.frame(tick));
    if !frames.iter().all(|frame| is_mixed(*frame) && is_rebuildable(*frame)) {
        return None;
    }
    let (body, mut poser) = (&character.body, Poser::new(character, trace));
    let [mut before, mut now] = [poser.blank(), poser.blank()];
    let (mut clip_agreements, mut turnover) = (vec![1.0f32; body.shapes.len()], 0.0);
    for slot in frames[1].base().slots().filter(|slot| slot.weight > 0.0) {
        let was = frames[0].base().slot(slot.index);
        let had = if was.node == slot.node { was.weight } else { 0.0 };
        turnover += (slot.weight - had).max(0.0);
        for (from, to) in was.leaves().zip(slot.leaves()).filter(|_| had > 0.0) {
            turnover += f64::from((to.share - from.share).max(0.0));
            to.measured(character).motion.sample(body, from.phase(), &mut before);
            to.measured(character).motion.sample(body, to.phase(), &mut now);
            clip_agreements.iter_mut().zip(now.agreement(&before)).for_each(|(least, one)| *least = least.min(one));
        }
    }
    poser.rebuilt(ticks[0], &mut before);
    poser.rebuilt(ticks[1], &mut now);
    // Two poses are at most 180° apart, and a blend of their quaternions is a little faster than even in its middle.
    let explained = FLIP + 230.0 * turnover as f32;
    let turns = now
        .agreement(&before)
        .zip(clip_agreements)
        .enumerate()
        .filter(|(node, (mixed, _))| body.shapes[*node] && degrees(*mixed) > explained);
    let odd = turns.map(|(node, (mixed, in_clips))| (node, degrees(mixed), degrees(mixed) - degrees(in_clips)));
    odd.filter(|(.., excess)| *excess > explained)
        .max_by(|(.., a), (.., b)| a.total_cmp(b))
        .map(|(node, degrees, _)| JumpCause::Flip { node, degrees })
}

/// Each unbroken stretch in which the base layer's weights do not sum to 1, followed for as long as a report may wait.
pub(super) fn wrong_sums(Subject { trace, character, .. }: Subject, limit: f64, ticks: Range<usize>) -> Vec<Candidate> {
    let sum =
        |tick: usize| trace.frame(tick).base().slots().map(|slot| slot.weight).reduce(|a, b| a + b).unwrap_or(1.0);
    let kind = |tick: usize| match sum(tick) - 1.0 {
        miss if miss.abs() <= limit + 100.0 * SLACK => None,
        miss => Some(if miss < 0.0 { Kind::Weights } else { Kind::Overweight }),
    };
    let stretch = |first: usize| {
        let miss_kind = kind(first).filter(|miss_kind| first == 0 || kind(first - 1) != Some(*miss_kind))?;
        let ticks = (first..trace.len().min(trace.clock.after(first, SETTLE_SECONDS) + 1))
            .take_while(|tick| kind(*tick) == Some(miss_kind));
        let (worst, end) = ticks.fold((first, first), |(worst, _), tick| {
            (if (sum(tick) - 1.0).abs() > (sum(worst) - 1.0).abs() + SLACK { tick } else { worst }, tick + 1)
        });
        (sum(worst) > 1.0 || may_show_the_rest_pose(character, trace, worst)).then(|| Candidate {
            ticks: first..end,
            ..Candidate::new(miss_kind, worst, (sum(worst) - 1.0).abs(), Evidence::Sum(sum(worst)))
        })
    };
    ticks.filter_map(stretch).collect()
}
