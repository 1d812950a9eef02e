//! Playing one transition again with another fade, without replaying the take up to it.

use glam::DVec2;

use crate::controller::{Controller, Fade, Play, Port, Source};
use crate::player::{Change, State};
use crate::sim::Plan;
use crate::trace::{Row, Trace, Transition};

/// A trace whose tick 0 is the transition's, going straight ahead. The real one must have `ticks` rows from there.
/// `None` from a blend that is out of sync, which no new node can take up.
pub(super) fn rehearse(plan: &Plan, trace: &Trace, transition: &Transition, fade: Fade, ticks: usize) -> Option<Trace> {
    let before = trace.row_before(transition.tick);
    let outgoing = before.current();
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
    let mut rehearsal = Trace::new(trace.legend.clone(), row(&controller, before, position));
    let switch = controller.play(play(&transition.switch.entry, fade));
    let mut change = Some(Change { switch, ..trace.changes[transition.index].1 });
    for real in trace.rows.range(transition.tick..transition.tick + ticks) {
        controller.set_share(real.current().share.into());
        controller.set_speed(real.speed);
        controller.step();
        position += match real.state {
            State::Move | State::Stop => DVec2::from(controller.root_motion()),
            _ => DVec2::Y * f64::from(real.ground_speed) / plan.rate(),
        };
        rehearsal.push(row(&controller, real, position), change.take(), &[]);
    }
    Some(rehearsal)
}
