//! Why the pose jumps or changes its velocity, at a switch or between two frames, and why weights miss 1.

use crate::analysis::measure::{Candidate, JumpCause};
use crate::analysis::{Cause, Kind};
use crate::controller::Interrupt;
use crate::text::count;
use crate::trace::{NodeId, TimeJump, Trace, Transition};

pub(super) fn reason(trace: &Trace, candidate: &Candidate, jump_cause: Option<JumpCause>) -> (Cause, String) {
    let legend = &trace.legend;
    let name = |node: NodeId| legend.node(node).name.as_str();
    let on = |layer: usize| if layer == 0 { String::new() } else { format!(" on {}", legend.layers[layer].name) };
    let Some(jump_cause) = jump_cause.filter(|_| candidate.joint.is_some()) else {
        return match (&candidate.joint, trace.has_clips()) {
            (None, _) => (Cause::Root, "the game moves its root, and marks no `teleport`".to_owned()),
            (_, true) => {
                (Cause::Unknown, "no clip or weight explains it, so look at IK, physics and scripts".to_owned())
            }
            (_, false) => (Cause::Unknown, "send `layers` with `clips` to learn why".to_owned()),
        };
    };
    match jump_cause {
        JumpCause::Sum([from, to]) => {
            (Cause::Weights, format!("the sum of the weights goes from {from:.2} to {to:.2}"))
        }
        JumpCause::LayerWeight(layer, [from, to]) => (
            Cause::Weights,
            format!("the weight of {} goes from {from:.2} to {to:.2} in a frame", legend.layers[layer].name),
        ),
        JumpCause::Cut { layer, from, to } if from == Some(to) => {
            (Cause::Restart, format!("{} is started again{} while it plays", name(to), on(layer)))
        }
        JumpCause::Cut { layer, to, .. }
            if let Some(switch) = trace.transitions_on(layer, candidate.tick..candidate.tick + 1).next()
                && let Some((earlier, _)) = trace.interrupted_by(&switch).filter(|_| switch.switch.to != to) =>
        {
            let fade = legend.switch_name(&earlier.switch);
            (
                Cause::Interrupt,
                format!("{fade} was interrupted: {} takes all the weight at once{}", name(to), on(layer)),
            )
        }
        JumpCause::Cut { layer, from, to } => {
            (Cause::Cut, format!("{} → {} is a hard cut{}", from.map_or("nothing", name), name(to), on(layer)))
        }
        JumpCause::Leap { layer, node, weights: [from, to], is_mid_fade } => {
            let leap = format!("{}'s weight goes from {from:.2} to {to:.2} in a frame{}", name(node), on(layer));
            match trace.transitions_on(layer, 0..candidate.tick).next_back().filter(|_| is_mid_fade) {
                Some(earlier) => {
                    (Cause::Interrupt, format!("{} was interrupted: {leap}", legend.switch_name(&earlier.switch)))
                }
                None => (Cause::Cut, leap),
            }
        }
        JumpCause::Shares { node, clips, share } => {
            let [from, to] = clips.map(|clip| &legend.clip(clip).name);
            (
                Cause::Cut,
                format!("the blend {} moves {share:.2} of its weight from {from} to {to} in a frame", name(node)),
            )
        }
        JumpCause::FellBack(node) => {
            (Cause::Restart, format!("{} goes back to its first frame, and stays there", name(node)))
        }
        JumpCause::LayerChange(layer) => {
            (Cause::Weights, format!("a clip comes or goes{} on that very frame, as may the layer's mask", on(layer)))
        }
        JumpCause::Haste([from, to]) => {
            let fade = trace.transition_at(candidate.tick).map(|fade| fade.switch);
            let (name, seconds) =
                fade.map_or_else(Default::default, |fade| (legend.switch_name(&fade), fade.fade.duration));
            (Cause::Fade, format!("the {seconds} s of {name} take its weight from {from:.2} to {to:.2} in one tick"))
        }
        JumpCause::Corner { layer, share } => {
            let fade = trace.transitions_on(layer, 0..candidate.tick + 1).next_back();
            let fade = match fade.filter(|fade| fade.tick + fade.ticks >= candidate.tick) {
                Some(fade) => format!("{}{}", legend.switch_name(&fade.switch), on(layer)),
                None if layer > 0 => format!("the fade of {}", legend.layers[layer].name),
                None => format!("the blend {}", trace.frame(candidate.tick).base().current().name()),
            };
            (
                Cause::Fade,
                format!("{fade} is too quick for poses so far apart: it moves {share:.2} of the weight in a frame"),
            )
        }
        JumpCause::Flip { degrees, .. } => {
            let layer = trace.frame(candidate.tick).base();
            let pair = match layer.outgoing() {
                outgoing if outgoing.weight > 0.0 => format!("{} and {}", outgoing.name(), layer.current().name()),
                _ => format!("the clips of {}", layer.current().name()),
            };
            (
                Cause::Fade,
                format!(
                    "{pair} pass 180° apart at that joint, so the blend flips it by {degrees:.0}° to the other side"
                ),
            )
        }
        JumpCause::Time { layer, clip, jump: TimeJump::Set([from, to]), .. } => {
            let set = format!("{}'s time is set from {from:.2} s to {to:.2} s{}", legend.clip(clip).name, on(layer));
            let switch = trace.transitions_on(layer, candidate.tick..candidate.tick + 1).next();
            match switch.and_then(|switch| trace.interrupted_by(&switch)) {
                Some((earlier, _)) => {
                    (Cause::Interrupt, format!("{} was interrupted: {set}", legend.switch_name(&earlier.switch)))
                }
                None => (Cause::Restart, format!("{set} while it plays")),
            }
        }
        JumpCause::Time { node, .. } if candidate.kind == Kind::Pop => (
            Cause::Root,
            format!("the game leaves the root motion of {} in the pose, so it snaps back at each loop", name(node)),
        ),
        JumpCause::Time { clip, .. } => {
            (Cause::Seam, format!("{} does not end in its first pose", legend.clip(clip).name))
        }
    }
}

pub(super) fn sum(trace: &Trace, candidate: &Candidate, sum: f64) -> (Cause, String) {
    let playing = trace.frame(candidate.tick).base().slots().filter(|slot| slot.weight != 0.0);
    let parts: Vec<String> = playing.take(4).map(|slot| format!("{} {:.2}", slot.name(), slot.weight)).collect();
    let parts = if parts.is_empty() { "no clip has any".to_owned() } else { parts.join(", ") };
    let start = format!(
        "The weights miss 1 for {}, and sum to {sum:.2} at worst ({parts})",
        count(candidate.ticks.len(), "frame")
    );
    let switch = trace.transition_at(candidate.ticks.start);
    match switch.and_then(|switch| trace.interrupted_by(&switch)).filter(|_| sum > 1.0) {
        Some((earlier, _)) => (
            Cause::Interrupt,
            format!("{start}, because {} was interrupted.", trace.legend.switch_name(&earlier.switch)),
        ),
        None if sum > 1.0 => (Cause::Weights, format!("{start}; most mixers divide by the sum.")),
        None => (
            Cause::Weights,
            format!(
                "{start}, so {} shows through.",
                if trace.has_poses() && !trace.legend.clips.iter().any(|clip| clip.measured.is_some()) {
                    "the bind pose, or a held one,"
                } else {
                    "the bind pose"
                }
            ),
        ),
    }
}

pub(super) fn pop(trace: &Trace, transition: &Transition) -> (Cause, String) {
    let name = |transition: &Transition| trace.legend.switch_name(&transition.switch);
    match trace.interrupted_by(transition).filter(|_| transition.switch.fade.duration > 0.0) {
        Some((earlier, weight)) => {
            (Cause::Interrupt, format!("{} was interrupted at weight {weight:.2}", name(&earlier)))
        }
        None => (Cause::Cut, format!("{} is a hard cut", name(transition))),
    }
}

pub(super) fn jolt(trace: &Trace, Transition { switch, tick, .. }: &Transition, is_of_root: bool) -> (Cause, String) {
    let (name, fade) = (trace.legend.switch_name(switch), switch.fade);
    if is_of_root {
        (Cause::Root, format!("{name} changes its ground speed at once"))
    } else if fade.duration == 0.0 {
        (Cause::Cut, format!("{name} is a hard cut"))
    } else if switch.interrupted_at.is_some() && fade.interrupt != Interrupt::Extrapolate {
        (Cause::Interrupt, format!("{name} drops the motion of the fade that it interrupts"))
    } else if fade.starts_abruptly(trace.clock.step(*tick)) {
        (Cause::Fade, format!("the {} fade {name} starts at full speed", fade.curve.name()))
    } else {
        (Cause::Fade, format!("{name} has only {} s to join two poses far apart", fade.duration))
    }
}

pub(super) fn interruption(trace: &Trace, transition: &Transition) -> Option<String> {
    let (earlier, weight) = trace.interrupted_by(transition)?;
    let [old, new] = [&earlier, transition].map(|one| trace.legend.switch_name(&one.switch));
    Some(format!("{old} is interrupted at weight {weight:.2} by {new} ({}).", trace.reason(transition)))
}
