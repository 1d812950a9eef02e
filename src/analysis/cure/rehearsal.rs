//! Playing one transition again with another fade, without replaying the take up to it.

use glam::DVec2;

use crate::controller::{Controller, Fade, Play, Port, Source};
use crate::plan::Plan;
use crate::player::{Change, State};
use crate::sim::{FrameWriter, PlayerSetup, Row, change_of};
use crate::trace::{Trace, Transition};

/// A trace whose tick 0 is the transition's, going straight ahead. The real one must have `ticks` frames from there.
/// `None` from a blend that is out of sync, which no new node can take up.
pub(super) fn rehearse(plan: &Plan, trace: &Trace, transition: &Transition, fade: Fade, ticks: usize) -> Option<Trace> {
    let (before, change) = (&Row::of_frame(trace.frame_before(transition.tick)), change_of(trace, transition.index));
    let outgoing = &before.ports[usize::from(before.current_port)];
    if matches!(outgoing.source, Source::Blend { synced: false, .. }) {
        return None;
    }
    let play = |port: &Port, fade: Fade| Play {
        source: port.source,
        speed: port.speed.into(),
        share: port.share.into(),
        refresh: true,
        fade,
    };
    let mut controller = Controller::new(plan.clips.clone(), plan.rate());
    controller.play(play(outgoing, Fade { start: outgoing.time, ..fade }));
    let row = |controller: &Controller, real: &Row, at: DVec2| Row {
        ports: [controller.port(0), controller.port(1)],
        current_port: controller.current_port() as u8,
        current_weight: controller.weight(controller.current_port()),
        x: at.x,
        z: at.y,
        heading: 0.0,
        ..*real
    };
    let mut position = DVec2::ZERO;
    let (mut writer, mut rehearsal) =
        FrameWriter::begin_like(trace, &PlayerSetup::of(plan), &row(&controller, before, position));
    let switch = controller.play(play(&change.switch?.entry, fade));
    let mut change = Some(Change { switch, ..change });
    for real in trace.frames(transition.tick..transition.tick + ticks).map(Row::of_frame) {
        controller.set_share(real.ports[usize::from(real.current_port)].share.into());
        controller.set_speed(real.speed);
        controller.step();
        position += match real.state {
            State::Move | State::Stop => DVec2::from(controller.root_motion()),
            _ => DVec2::Y * f64::from(real.ground_speed) / plan.rate(),
        };
        writer.push(&mut rehearsal, &row(&controller, &real, position), change.take(), &[]);
    }
    Some(rehearsal)
}
