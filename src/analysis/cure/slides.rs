//! Cures for a foot that slides.

use std::iter::once;

use glam::DVec2;

use super::switches::{PairFade, is_hard_cut};
use crate::analysis::Cure;
use crate::analysis::measure::{Candidate, slides_within};
use crate::controller::{Fade, Mixer, NodeStart};
use crate::plan::Plan;
use crate::player::{Controls, Outgoing};
use crate::setup::Start;
use crate::sim::{FrameWriter, Root, Tick};
use crate::trace::{Change, Footing, Frame, NodeKind, Slot, Switch, Trace, Transition};

/// A cure must leave at most this share of the slide.
const CURED_SHARE: f64 = 0.7;
/// The shorter fade that is tried, in seconds.
const SHORT_FADE: f64 = 0.1;
/// How long a cure is rehearsed for, in seconds. Longer fades get none.
pub(crate) const REHEARSAL_SECONDS: f64 = 0.8;

pub(super) fn find(plan: &Plan, trace: &Trace, slide: &Candidate, foot: usize) -> Option<Cure> {
    if let Some(transition) = trace.fading_at(slide.tick) {
        return better_fade(plan, trace, &transition, foot, slide.value);
    }
    let node = trace.frame(slide.tick).base().current().definition()?;
    (node.kind == NodeKind::Unsynced)
        .then(|| Cure::setting("Keep walk and run in step", &["player", "blend_sync"], true))
}

/// Rehearses a matched start and a shorter fade, since either can also make a slide worse.
fn better_fade(plan: &Plan, trace: &Trace, transition: &Transition, foot: usize, slide: f64) -> Option<Cure> {
    let (tick, switch) = (transition.tick, &transition.switch);
    let next = trace.transitions_in(tick + 1..trace.clock.after(tick, REHEARSAL_SECONDS) + 1).next();
    let end = next.map_or(trace.clock.after(tick, REHEARSAL_SECONDS), |next| next.tick).min(trace.len());
    // A rehearsal knows nothing of what came before it.
    let has_a_past = plan.character.smoothing.is_on()
        || plan.settings().player.fade_root_motion
        || trace.legend.longest_inertia > 0.0;
    if has_a_past
        || switch.interrupted_at.is_some()
        || end <= tick
        || trace.frame(end - 1).base().current().weight < 1.0
    {
        return None;
    }
    let worst = |slides: &[f64]| slides.iter().copied().fold(0.0, f64::max);
    let now = slides_within(&plan.character, trace, tick..end);
    let helps = |fade: Fade| {
        let rehearsal = rehearse(plan, trace, transition, fade, end - tick);
        let slides = rehearsal.map(|rehearsal| slides_within(&plan.character, &rehearsal, 0..end - tick));
        // What the foot slid outside these ticks stays.
        let left = |slides: &[f64]| slides[foot] + (slide - now[foot]).max(0.0);
        slides.is_some_and(|slides| left(&slides) <= CURED_SHARE * slide && worst(&slides) <= worst(&now))
    };
    let (name, pair) = (trace.legend.node_name(Some(switch.to)), PairFade::of(plan, trace, transition)?);
    let (from, to) = plan.sources_of(switch)?;
    let matched = (pair.timing.start != Start::Match && plan.may_match(to)).then(|| {
        let [old, new] = [trace.frame_before(tick), trace.frame(tick)].map(|frame| frame.base().current());
        let second_share = |slot: Slot| slot.leaves().nth(1).map_or(0.0, |leaf| leaf.share);
        let outgoing = Outgoing { source: from, time: old.time, share: second_share(old) };
        plan.matched_start(outgoing, to, second_share(new).into())
    });
    let shorter = Some(SHORT_FADE)
        .filter(|&short| short < switch.fade.duration && !is_hard_cut(plan, short) && pair.setup_chose_duration());
    let options = [
        matched.map(|_| (matched, None)),
        shorter.map(|_| (None, shorter)),
        matched.and(shorter).map(|_| (matched, shorter)),
    ];
    let (start, duration) = options.into_iter().flatten().find(|(start, duration)| {
        let fade = switch.fade;
        helps(Fade { start: start.unwrap_or(fade.start), duration: duration.unwrap_or(fade.duration), ..fade })
    })?;
    let label = match (start, duration) {
        (Some(_), Some(seconds)) => format!("Start {name} where its feet match, in {seconds} s"),
        (Some(_), None) => format!("Start {name} where its feet match"),
        (None, _) => format!("Shorten {} to {SHORT_FADE} s", trace.legend.switch_name(&transition.switch)),
    };
    let edits = [start.map(|_| pair.set("start", "match")), duration.map(|seconds| pair.set("duration", seconds))];
    Some(Cure { label, edits: edits.into_iter().flatten().collect() })
}

/// Plays one transition again with another fade, without replaying the take up to it.
///
/// Tick 0 of the result is the transition's, and it goes straight ahead. The real trace must have `ticks` frames from
/// there. `None` from a blend that is out of sync, which no new node can take up.
fn rehearse(plan: &Plan, trace: &Trace, transition: &Transition, fade: Fade, ticks: usize) -> Option<Trace> {
    let (before, (_, change)) = (trace.frame_before(transition.tick), trace.changes[transition.index]);
    let outgoing = before.base().current();
    if outgoing.definition()?.kind == NodeKind::Unsynced {
        return None;
    }
    let play = |mixer: &mut Mixer, slot: Slot, fade: Fade| {
        let leaves: Vec<_> = slot.leaves().map(|leaf| (leaf.clip, leaf.share.into())).collect();
        let synced = slot.definition()?.kind == NodeKind::Synced;
        mixer.play(&NodeStart { node: slot.node?, leaves: &leaves, synced, speed: slot.speed }, fade)
    };
    let root = |real: Frame, position| Root { position, ground_speed: real.ground_speed.into(), ..Root::default() };
    let (mut mixer, mut position) = (Mixer::new(plan.clips.clone(), 1.0 / plan.rate()), DVec2::ZERO);
    play(&mut mixer, outgoing, Fade { start: outgoing.time, ..fade });
    let (controls, layers) = (&Controls::default(), once((before.base().state()?, &mixer)));
    let initial = Tick { root: root(before, position), controls, params: &[], layers, is_reshaped: true };
    let (mut writer, mut rehearsal) = FrameWriter::begin(trace.legend.clone(), plan.rate(), initial);

    let Switch { fade, .. } = play(&mut mixer, trace.frame(transition.tick).base().current(), fade)?;
    rehearsal.push_change(0, Change { switch: Some(Switch { fade, ..transition.switch }), ..change });
    for real in trace.frames(transition.tick..transition.tick + ticks) {
        let current = real.base().current();
        mixer.steer(current.speed, current.leaves().map(|leaf| leaf.share.into()));
        mixer.step();
        position += match real.base().footing() {
            Footing::Steered | Footing::Carried => mixer.root_motion,
            _ => DVec2::Y * f64::from(real.ground_speed) / plan.rate(),
        };
        let (root, layers) = (root(real, position), once((real.base().state()?, &mixer)));
        writer.push(&mut rehearsal, Tick { root, controls, params: &[], layers, is_reshaped: true });
    }
    Some(rehearsal)
}
