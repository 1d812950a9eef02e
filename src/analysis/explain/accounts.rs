//! Judder, stuck logic, stray joints and turns, in words and with what to do.

use crate::analysis::Cause;
use crate::analysis::measure::{Candidate, Evidence, Judder, Stray, Stuck};
use crate::text::quoted;
use crate::trace::{NodeId, Trace};

pub(crate) struct Account {
    pub cause: Cause,
    pub message: String,
    pub advice: String,
}

/// `None` for evidence that is explained elsewhere.
pub(crate) fn account(trace: &Trace, candidate: &Candidate) -> Option<Account> {
    let (legend, size) = (&trace.legend, candidate.kind.format(candidate.value));
    let (name, joint) =
        (|node: NodeId| &legend.node(node).name, quoted(candidate.joint.as_deref().unwrap_or_default()));
    let (cause, message, advice) = match candidate.evidence {
        Evidence::Judder(Judder { node: Some(node), rate, frame_rate, .. }) => (
            Cause::Rate,
            format!("{} is choppy, because it advances {rate:.0} times a second and is drawn {frame_rate:.0} times.", name(node)),
            "Advance the mixer on every frame that is drawn, and not in the fixed physics step.".to_owned(),
        ),
        Evidence::Judder(Judder { waits: true, rate, frame_rate, .. }) => (
            Cause::Rate,
            format!("The character judders by {size}, because its root moves {rate:.0} times a second and is drawn {frame_rate:.0} times."),
            "Interpolate the body between physics steps, or move it on every frame.".to_owned(),
        ),
        Evidence::Judder(Judder { rate, .. }) => (
            Cause::Root,
            format!("The character judders by {size}, because its root is corrected {rate:.0} times a second."),
            "Spread each correction over the frames until the next.".to_owned(),
        ),
        Evidence::Stuck(Stuck::AtItsStart(node, seconds)) => (
            Cause::Restart,
            format!("{} stands still at {seconds:.2} s for {size}, as a clip does that is started again on every frame.", name(node)),
            format!("Start {} only when it is not playing already.", name(node)),
        ),
        Evidence::Stuck(Stuck::Reentered(node)) => (
            Cause::Restart,
            format!("{} enters itself on every tick for {size}, and so never plays.", name(node)),
            "Keep the transition from leading to its own state (`to_self`), or use a trigger in place of a held key.".to_owned(),
        ),
        Evidence::Stuck(Stuck::AtItsEnd { layer, node }) => (
            Cause::Weights,
            format!("The last pose of {} holds the layer {} for {size} or more.", name(node), legend.layers[layer].name),
            format!("Unless that is meant, fade the layer out when {} ends, or give its state a way out.", name(node)),
        ),
        Evidence::Stuck(Stuck::Swept(param, [from, to])) => (
            Cause::Weights,
            format!("{} sweeps from {from:.1} to {to:.1} in {size}, through every clip between, as an angle does that wraps.", quoted(&legend.params[param].name)),
            "Smooth the direction as a vector, or along the shorter way round, and take its angle after.".to_owned(),
        ),
        Evidence::Stray(Stray::FromItsClips(ref topmost)) => (
            Cause::Unknown,
            format!("{joint} stays {size} from where its clips put it, from {} on.", quoted(topmost)),
            "Unless IK or a script is meant to do that, key the joint in every clip, and reset the pose before anything is added to it.".to_owned(),
        ),
        Evidence::Stray(Stray::Twisted) => (
            Cause::Unknown,
            format!("{joint} is turned by {size} on its parent, as when something is added to the last frame's pose."),
            "Reset the joint, or key it in every clip, before an additive layer or a script turns it.".to_owned(),
        ),
        Evidence::Stray(Stray::Late(ref parent)) => (
            Cause::Rate,
            format!("{joint} is up to {size} out of place, because it is a frame behind {}.", quoted(parent)),
            "Place it after the animation is applied, or attach it to the bone.".to_owned(),
        ),
        Evidence::Heading { is_at_once: true } => (
            Cause::Root,
            format!("The character's heading snaps by {size} in one frame."),
            "Turn it over a tenth of a second or more.".to_owned(),
        ),
        Evidence::Heading { .. } => (
            Cause::Root,
            format!("The character spins by {size}, the long way round."),
            "Ease the heading along the shorter way, with a function for angles, and not as a plain number.".to_owned(),
        ),
        Evidence::Sunk(fade) => (
            Cause::Fade,
            format!("{joint} goes {size} under the floor, because {} bends the legs later than it lowers the hips.", legend.switch_name(&fade.switch)),
            "Hold the feet on the floor with IK, or add a clip that goes from one pose to the other.".to_owned(),
        ),
        Evidence::Flapping(entered, times) => (
            Cause::Unknown,
            format!("{} flaps: it is entered {times} times in {size}, and left again each time for {}.", legend.state_name(entered.to), legend.state_name(entered.from)),
            "Give its condition a grace period, so that it must hold for a least time.".to_owned(),
        ),
        _ => return None,
    };
    Some(Account { cause, message, advice })
}
