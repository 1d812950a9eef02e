//! Cures for a game's own run, which a remix can try.

use super::switches::fade_for_a_cut;
use crate::analysis::measure::{Candidate, Evidence, JumpCause};
use crate::analysis::{Cause, Cure, Kind};
use crate::game::{Game, is_rebuildable};
use crate::trace::{Curve, Interrupt, NodeId, Trace};

pub(super) fn find(game: &Game, trace: &Trace, candidate: &Candidate, cause: Cause) -> Option<Cure> {
    let frames = [trace.frame_before(candidate.tick), trace.frame(candidate.tick)];
    game.plan.as_ref().filter(|_| frames.into_iter().all(is_rebuildable))?;
    let name = |node: NodeId| trace.legend.node(node).name.as_str();
    let fade = |from: NodeId, to: NodeId| {
        let seconds = fade_for_a_cut(trace);
        let label = format!("Fade {} → {} over {seconds} s", name(from), name(to));
        Cure::setting(label, &["transitions", name(from), name(to), "duration"], seconds)
    };
    let switch = trace.transitions_in(candidate.tick..candidate.tick + 1).next().map(|one| one.switch);
    match (&candidate.evidence, candidate.kind, cause) {
        (_, Kind::Pop, Cause::Interrupt) if switch?.fade.interrupt == Interrupt::Restart => {
            Some(super::techniques::extrapolate())
        }
        (Evidence::Jump(_), Kind::Pop, Cause::Cut) => Some(fade(switch?.from?, switch?.to)),
        (
            Evidence::Jump(Some(JumpCause::Cut { layer: 0, to: node, .. } | JumpCause::Time { layer: 0, node, .. })),
            _,
            Cause::Restart,
        ) => (frames[1].base().current().node == Some(*node)).then(|| fade(*node, *node)),
        (Evidence::Switch(one), Kind::Jolt, Cause::Fade)
            if one.switch.fade.starts_abruptly(trace.clock.step(one.tick)) =>
        {
            let key = ["transitions", name(one.switch.from?), name(one.switch.to), "curve"];
            Some(Cure::setting(
                format!("Ease into {}", trace.legend.switch_name(&one.switch)),
                &key,
                Curve::Smoothstep.name(),
            ))
        }
        _ => None,
    }
}
