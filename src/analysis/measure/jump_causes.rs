//! What two frames show that would make the pose jump between them.

use crate::character::Character;
use crate::game::RemixGap;
use crate::trace::{ClipId, Layer, Leaf, NodeId, Slot, TimeJump, Trace};

/// A weight that moves by less than this, beyond its pace, makes no jump worth the name.
const LEAP: f64 = 0.03;
/// A weight that moves by this much has leapt, even if it leaps again on the next frame.
const SURE_LEAP: f64 = 0.5;
/// A leap of this much changes the pose by more than a fast clip does in a frame.
const FAR_LEAP: f64 = 1.0 / 3.0;
/// A sum of the weights that moves by this much has leapt.
const SUM_LEAP: f64 = 0.1;
/// A clip with less weight than this shows too little for its time to matter.
const SHOWN: f64 = 0.05;
/// A new clip with this much weight has not faded in.
const FULL_WEIGHT: f64 = 0.95;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum JumpCause {
    /// The base layer's weights go from one sum to another, and one of them is under 1.
    Sum([f64; 2]),
    /// The weight of a whole layer leaps.
    LayerWeight(usize, [f64; 2]),
    Cut {
        layer: usize,
        from: Option<NodeId>,
        to: NodeId,
    },
    /// One clip's weight leaps, with whether a fade was running.
    Leap {
        layer: usize,
        node: NodeId,
        weights: [f64; 2],
        is_mid_fade: bool,
    },
    /// The weight within a blend leaps from one of its clips to another, by this share.
    Shares {
        node: NodeId,
        clips: [ClipId; 2],
        share: f64,
    },
    /// A simulated fade that goes this far in one tick.
    Haste([f64; 2]),
    /// No weight leaps, but a fade moves this share of a layer's pose in one frame, and so turns a sharp corner.
    Corner {
        layer: usize,
        share: f64,
    },
    /// The character's node that turns by so many degrees at once, as the shorter way between two clips changes side.
    Flip {
        node: usize,
        degrees: f32,
    },
    /// A clip that has ended goes back to its first frame, and stays there.
    FellBack(NodeId),
    /// A fade begins or ends on a layer above the base, as does anything that goes with its clips, such as a mask.
    LayerChange(usize),
    Time {
        layer: usize,
        slot: usize,
        node: NodeId,
        clip: ClipId,
        jump: TimeJump,
    },
}

impl JumpCause {
    pub(super) fn is_a_wrap(self) -> bool {
        matches!(self, Self::Time { jump: TimeJump::Wrap, .. })
    }

    pub(super) fn is_a_far_leap(self) -> bool {
        matches!(self, Self::Cut { .. }) || matches!(self, Self::Leap { weights: [was, is], .. } if is - was > FAR_LEAP)
    }

    /// For a wrap on this tick, its clip.
    pub(super) fn wrapped(self, trace: &Trace, tick: usize) -> Option<Leaf<'_>> {
        let Self::Time { layer, slot, jump: TimeJump::Wrap, .. } = self else { return None };
        trace.frame(tick).layer(layer).slot(slot).lead()
    }
}

fn sum(layer: Layer) -> f64 {
    layer.slots().map(|slot| slot.weight).sum()
}

/// A slot's part in the pose.
fn share(layer: Layer, slot: usize) -> f64 {
    layer.slot(slot).weight / sum(layer).max(1.0)
}

/// How much of the pose changes hands between two frames. What goes to a held pose stays as it was.
fn turnover(was: Layer, is: Layer) -> f64 {
    let slots = 0..was.slots().count().max(is.slots().count());
    let held = is.slots().filter(|slot| slot.is_held() && was.slot(slot.index).node.is_none());
    slots.map(|slot| (share(is, slot) - share(was, slot)).abs()).sum::<f64>() / 2.0
        - held.map(|slot| share(is, slot.index)).sum::<f64>()
}

/// The share of a layer's pose that changes hands within one blend.
struct Shift {
    node: NodeId,
    /// Those that lose and gain most.
    clips: [ClipId; 2],
    share: f64,
}

/// That of the blend in which it is largest. A game may reset the param of a blend that is fading out.
fn shift(was: Layer, is: Layer) -> Option<Shift> {
    let blends = is.slots().filter(|slot| slot.weight > 0.0 && slot.leaves().len() > 1);
    blends.filter_map(|slot| shift_within(was.slot(slot.index), slot)).max_by(|a, b| a.share.total_cmp(&b.share))
}

fn shifted(was: Layer, is: Layer) -> f64 {
    shift(was, is).map_or(0.0, |shift| shift.share)
}

fn shift_within(was: Slot, is: Slot) -> Option<Shift> {
    let share = |slot: Slot, clip: ClipId| {
        slot.leaves().filter(|leaf| leaf.clip == clip).map(|leaf| f64::from(leaf.share)).sum::<f64>()
    };
    let is_as_it_was = was.node == is.node && was.leaves().zip(is.leaves()).all(|(was, is)| was.share == is.share);
    if is_as_it_was || was.name() != is.name() {
        return None;
    }
    let gains = is.leaves().map(|leaf| (leaf.clip, share(is, leaf.clip) - share(was, leaf.clip)));
    let ((loser, _), (winner, gain)) =
        (gains.clone().min_by(|(_, a), (_, b)| a.total_cmp(b))?, gains.max_by(|(_, a), (_, b)| a.total_cmp(b))?);
    Some(Shift { node: is.node?, clips: [loser, winner], share: gain * is.weight })
}

/// Between the middle two of four ticks. The outer two show how fast things were changing anyway.
pub(super) fn between(character: &Character, trace: &Trace, ticks: [usize; 4]) -> Option<JumpCause> {
    let sums = [ticks[1], ticks[2]].map(|tick| sum(trace.frame(tick).base()));
    let both_have_clips = [ticks[1], ticks[2]].iter().all(|tick| trace.frame(*tick).base().slots().next().is_some());
    if both_have_clips && (sums[0].min(1.0) - sums[1].min(1.0)).abs() > SUM_LEAP {
        // Otherwise a held pose has the rest, and the weights say nothing of what the pose does.
        let lacking = if sums[0] < sums[1] { ticks[1] } else { ticks[2] };
        return may_show_the_rest_pose(Some(character), trace, lacking).then_some(JumpCause::Sum(sums));
    }
    let layers = 0..trace.legend.layers.len();
    layers.clone().find_map(|layer| of_weights(trace, ticks, layer)).or_else(|| {
        // A mixer of our own sets a time only at a switch, and its seams are known from its clips.
        let layers = layers.filter(|_| trace.legend.has_snapshots);
        // A clip that was set explains more than one that wraps on the same frame.
        layers
            .flat_map(|layer| of_times(trace, [ticks[1], ticks[2], ticks[3]], layer))
            .min_by_key(|jump| jump.is_a_wrap())
    })
}

fn of_weights(trace: &Trace, ticks: [usize; 4], index: usize) -> Option<JumpCause> {
    let (was, is) = (trace.frame(ticks[1]).layer(index), trace.frame(ticks[2]).layer(index));
    let pace = |step: usize| {
        trace.clock.between(ticks[1], ticks[2]) / trace.clock.between(ticks[step], ticks[step + 1]).max(1e-6)
    };
    let stands_out = |step: fn(Layer, Layer) -> f64| {
        let now = step(was, is);
        if now <= LEAP {
            return false;
        }
        let layer = |tick: usize| trace.frame(tick).layer(index);
        let sides = [step(layer(ticks[0]), was) * pace(0), step(is, layer(ticks[3])) * pace(2)];
        let (slower, faster) = (sides[0].min(sides[1]), sides[0].max(sides[1]));
        now > FULL_WEIGHT || now > SURE_LEAP.max(3.0 * slower) || now > (faster + LEAP).max(1.5 * faster)
    };

    if index > 0 && stands_out(|a, b| (b.weight() - a.weight()).abs()) {
        return Some(JumpCause::LayerWeight(index, [was.weight(), is.weight()]));
    }
    // What a layer begins with, as its own weight fades in, is no cut.
    if index > 0 && was.weight().min(is.weight()) < SHOWN {
        return None;
    }
    if !stands_out(turnover) {
        let Shift { node, clips, share } = stands_out(shifted).then(|| shift(was, is))??;
        return Some(JumpCause::Shares { node, clips, share });
    }
    let heaviest = |layer: Layer| layer.slots().max_by(|a, b| a.weight.total_cmp(&b.weight)).and_then(|slot| slot.node);
    let new: f64 = is
        .slots()
        .filter(|slot| !slot.is_held() && was.slot(slot.index).node.is_none())
        .map(|slot| share(is, slot.index))
        .sum();
    let is_cut = match trace.legend.has_snapshots {
        true => new >= FULL_WEIGHT || turnover(was, is) >= FULL_WEIGHT,
        false => trace.switch_on(index, ticks[2]).is_some() && is.current().weight >= 1.0,
    };
    if is_cut {
        return Some(JumpCause::Cut { layer: index, from: heaviest(was), to: heaviest(is)? });
    }
    let rise = |slot: usize| is.slot(slot).weight - was.slot(slot).weight;
    let slot = is.slots().max_by(|a, b| rise(a.index).total_cmp(&rise(b.index)))?;
    let weights = [was.slot(slot.index).weight, slot.weight];
    // A mixer of our own leaps only as its fade's curve does.
    if index == 0 && !trace.legend.has_snapshots {
        return Some(JumpCause::Haste(weights));
    }
    let is_mid_fade = trace.legend.has_snapshots
        && trace
            .transitions_on(index, 0..ticks[1] + 1)
            .next_back()
            .is_some_and(|fade| fade.tick + fade.ticks > ticks[1])
        && was.slots().filter(|slot| slot.weight > 0.0).count() > 1;
    Some(JumpCause::Leap { layer: index, node: slot.node?, weights, is_mid_fade })
}

/// The quickest of the fades that run between two ticks: of a layer's ports, of a blend's clips, or of a whole layer.
pub(super) fn corner(trace: &Trace, ticks: [usize; 2]) -> Option<JumpCause> {
    let of_layer = |layer: usize| {
        let [was, is] = ticks.map(|tick| trace.frame(tick).layer(layer));
        let within = turnover(was, is).max(shifted(was, is));
        let shown = if layer == 0 { 1.0 } else { was.weight().min(is.weight()) };
        (layer, (within * shown).max((is.weight() - was.weight()).abs()))
    };
    let (layer, share) = (0..trace.legend.layers.len()).map(of_layer).max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    (share > LEAP).then_some(JumpCause::Corner { layer, share })
}

/// The upper layer on which a clip comes or goes between two ticks, however little weight it has.
pub(super) fn layer_change(trace: &Trace, ticks: [usize; 2]) -> Option<JumpCause> {
    let playing = |tick: usize, index: usize| {
        let layer = trace.frame(tick).layer(index);
        layer.slots().filter(move |slot| slot.weight * layer.weight() > 0.0).map(|slot| slot.node)
    };
    (1..trace.legend.layers.len())
        .find(|layer| !playing(ticks[0], *layer).eq(playing(ticks[1], *layer)))
        .map(JumpCause::LayerChange)
}

/// Between the first two of three ticks.
fn of_times(trace: &Trace, ticks: [usize; 3], index: usize) -> impl Iterator<Item = JumpCause> {
    let [was, is, later] = ticks.map(|tick| trace.frame(tick).layer(index));
    let is_shown =
        move |slot: usize| (index == 0 || is.weight() >= SHOWN) && share(was, slot).min(share(is, slot)) >= SHOWN;
    is.slots().filter(move |slot| is_shown(slot.index)).filter_map(move |slot| {
        let (node, jump) = (slot.node?, trace.time_jump([ticks[0], ticks[1]], index, slot.index)?);
        let has_stopped =
            slot.time == 0.0 && later.slot(slot.index).node == slot.node && later.slot(slot.index).time == 0.0;
        Some(if has_stopped {
            JumpCause::FellBack(node)
        } else {
            JumpCause::Time { layer: index, slot: slot.index, node, clip: slot.lead()?.clip, jump }
        })
    })
}

/// Whether what the base layer's weights lack of 1 on a tick may go to the rest pose. Not where the poses say otherwise,
/// as when the game fades from a held pose that it does not report.
pub(super) fn may_show_the_rest_pose(character: Option<&Character>, trace: &Trace, tick: usize) -> bool {
    let Some(character) = character else { return true };
    if let Some(engine) = &character.engine {
        return !engine.rule.normalizes;
    }
    let Some(mut gap) = RemixGap::new(character, trace).filter(|_| trace.legend.layers.len() == 1) else { return true };
    let is_whole = |tick: &usize| trace.frame(*tick).base().slots().map(|slot| slot.weight).sum::<f64>() > 0.99;
    let whole = (0..tick).rev().take(64).find(is_whole);
    let [usual, now] = [whole, Some(tick)].map(|tick| tick.and_then(|tick| gap.furthest(tick)).map(|off| off.metres));
    now.zip(usual).is_none_or(|(now, usual)| now <= 2.0 * usual + 0.01 * character.height())
}
