//! The controller and the player in a game's own loop, with no viewer: run, let go, and print what to sample.

use fadescope::controller::{Clip, ClipId, Controller, Curve, Fade};
use fadescope::player::{Controls, Keys, Player, Roles, Tuning};

fn main() {
    let clips = [
        Clip::new("Idle", 2.0),
        Clip::new("Walk", 1.0).with_ground_speed(1.2),
        Clip::new("Run", 0.7).with_ground_speed(3.6),
        Clip::new("RunStop", 0.8).once().with_event(0.2, "skid"),
    ];
    let mut roles = Roles::new(ClipId(0), ClipId(1), ClipId(2));
    roles.run_stop = Some(ClipId(3));
    let mut fade = Fade::default();
    fade.curve = Curve::Smoothstep;
    let mut player = Player::new(Controller::new(clips.clone(), 60.0), roles, Tuning::default());

    for tick in 0..120 {
        let keys = if tick < 50 { Keys::W | Keys::SHIFT } else { Keys::NONE };
        let mut controls = Controls::from(keys);
        controls.camera_yaw = 90.0;
        if let Some(change) = player.tick(&controls, &fade) {
            println!("{tick:3}  {} → {}: {}", change.from.name(), change.to.name(), change.cause);
        }
        let controller = player.controller();
        for event in controller.events().iter().filter(|event| event.fired) {
            println!("{tick:3}  event {}", event.name(&clips));
        }
        // A game would stand its character here on every tick, or move its own body by the root motion.
        if tick == 55 {
            let ([x, z], heading, [_, ahead]) = (player.position(), player.heading(), controller.root_motion());
            println!(
                "{tick:3}  stand at x {x:.2}, z {z:.2}, heading {heading:.0}°; the clips moved {ahead:.3} m ahead"
            );
        }
        // It would also sample and blend these on every tick.
        for port in (0..2).filter(|_| tick == 55) {
            for (id, time, share) in controller.port(port).layers(&clips) {
                let (clip, weight) = (controller.clip(id), controller.weight(port) * f64::from(share));
                println!(
                    "{tick:3}  sample {} at {:.2} of its length, weight {weight:.2}",
                    clip.name(),
                    clip.phase(time)
                );
            }
        }
    }
}
