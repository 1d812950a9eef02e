//! A program that uses every public item as it was released. It must go on compiling, with the same results.

use std::fmt::Debug;
use std::hash::Hash;

use fadescope::controller::{
    Clip, ClipId, Controller, Curve, Fade, Interrupt, PassedEvent, Play, Port, Source, Switch,
};
use fadescope::player::{Cause, Change, Controls, Keys, Player, Preview, Roles, State, Transitions, Tuning};

fn clips() -> Vec<Clip> {
    let walk = Clip::new("Walk", 1.0).with_ground_speed(1.0).with_event(0.5, "step");
    vec![Clip::new("Idle", 2.0), walk, Clip::new("Run", 0.5).with_ground_speed(4.0), Clip::new("Stop", 0.5).once()]
}

#[test]
fn types_keep_their_traits() {
    fn plain<T: Copy + Debug + PartialEq + Send + Sync>() {}
    fn key<T: Eq + Hash>() {}
    fn shared<T: Debug + Send + Sync>() {}
    plain::<(Curve, Fade, Interrupt, PassedEvent, Play, Port, Switch)>();
    plain::<(Cause, Change, Controls, Keys, Preview, Roles, State, Tuning)>();
    key::<(ClipId, Source)>();
    shared::<(Controller, Player, Clip)>();
    assert!(ClipId(0) < ClipId(1) && (Curve::default(), Interrupt::default()) == (Curve::Linear, Interrupt::Restart));
    let keys = Keys::NONE | Keys::W | Keys::A | Keys::S | Keys::D | Keys::SHIFT | Keys::T | Keys::SPACE;
    assert!(keys.contains(Keys::T) && keys.to_string() == "W A S D Shift T Space" && Keys::default() == Keys::NONE);
    let curves = [Curve::Smoothstep, Curve::EaseIn, Curve::EaseOut, Curve::Bezier([0.0, 0.0, 1.0, 1.0])];
    assert_eq!(curves.map(|curve| curve.weight(0.5)), [0.5, 0.25, 0.75, 0.5]);
}

#[test]
fn a_controller_is_driven_by_hand() {
    let mut controller = Controller::new(clips(), 10.0);
    let blend = Source::Blend { clips: [ClipId(1), ClipId(2)], synced: false };
    assert_eq!((controller.port(1).source, controller.play(Play::new(Source::Clip(ClipId(0))))), (Source::Empty, None));
    let mut play = Play::new(blend);
    (play.speed, play.share, play.refresh) = (1.0, 0.0, true);
    (play.fade.duration, play.fade.curve, play.fade.half_life, play.fade.start) = (1.0, Curve::Linear, 0.1, 0.25);
    let Switch { from, entry, fade, interrupted_at, .. } = controller.play(play).unwrap();
    assert_eq!((from, entry.time, fade.duration, interrupted_at), (Source::Clip(ClipId(0)), 0.25, 1.0, None));

    controller.set_share(0.25);
    controller.set_speed(2.5);
    controller.set_min_event_weight(0.5);
    controller.step();
    let port = controller.port(controller.current_port());
    assert_eq!((port.source, port.time, port.second_time, port.share, port.speed), (blend, 0.5, 0.75, 0.25, 2.5));
    assert_eq!(port.layers(&clips()).collect::<Vec<_>>(), [(ClipId(1), 0.5, 0.75), (ClipId(2), 0.75, 0.25)]);
    assert!(
        (controller.root_motion()[1] - 0.04375).abs() < 1e-12
            && controller.weight(1) == 0.1
            && controller.speed() == 2.5
    );
    let [event @ PassedEvent { clip, port: 1, fired: false, weight, .. }] = controller.events() else { panic!() };
    assert_eq!((event.name(&clips()), controller.clip(*clip).name(), *weight), ("step", "Walk", 0.075));
    assert_eq!([1, 3].map(|id| controller.clip(ClipId(id)).phase(1.25)), [0.25, 1.0]);

    for (interrupt, held) in [(Interrupt::Freeze, Source::Frozen), (Interrupt::Extrapolate, Source::Extrapolated)] {
        play.fade.interrupt = interrupt;
        controller.play(play);
        assert_eq!(controller.port(1 - controller.current_port()).source, held);
    }
    assert_eq!(controller.pooled_nodes(), 2);
}

struct Cuts;

impl Transitions for Cuts {
    fn fade(&self, _: &Port, _: Source, _: f64) -> Fade {
        let mut fade = Fade::default();
        fade.duration = 0.0;
        fade
    }
}

#[test]
fn a_player_runs_stops_jumps_and_previews() {
    let (mut roles, mut tuning) = (Roles::new(ClipId(0), ClipId(1), ClipId(2)), Tuning::default());
    (roles.run_stop, roles.jump) = (Some(ClipId(3)), Some(ClipId(3)));
    assert_eq!([roles.idle, roles.walk, roles.run], [0, 1, 2].map(ClipId));
    (tuning.walk_to_run_rate, tuning.walk_speed, tuning.run_speed, tuning.rotate_speed) = (10.0, 1.0, 1.0, 10.0);
    (tuning.stop_threshold, tuning.stop_interruptible, tuning.blend_sync) = (0.5, false, true);
    let mut player = Player::new(Controller::new(clips(), 10.0), roles, tuning);
    let mut controls = Controls::from(Keys::W | Keys::SHIFT);
    controls.camera_yaw = 90.0;
    let Change { from, to, cause, switch, .. } = player.tick(&controls, &Cuts).unwrap();
    assert_eq!((from, to, cause, switch.is_some()), (State::Idle, State::Move, Cause::Moving, true));
    player.tick(&controls, &Fade::default());
    assert_eq!((player.walk_to_run(), player.heading(), player.controller().current_port()), (1.0, 90.0, 1));
    assert!((player.ground_speed() - 4.0).abs() < 1e-9 && (player.position()[0] - 0.4).abs() < 1e-9);

    controls.keys = Keys::NONE;
    let cause = player.tick(&controls, &Cuts).unwrap().cause;
    assert_eq!((cause, player.state()), (Cause::Released { walk_to_run: 1.0, threshold: 0.5 }, State::Stop));
    assert_eq!(cause.to_string(), "keys released, walk_to_run 1.00 > 0.50");
    assert_eq!(
        (player.tick(&Keys::SPACE.into(), &Cuts).unwrap().cause, player.state()),
        (Cause::SpacePressed, State::Jump)
    );
    assert_eq!((0..9).find_map(|_| player.tick(&controls, &Cuts)).unwrap().cause, Cause::ClipEnded);
    assert_eq!(
        [Keys::T, Keys::NONE].map(|keys| player.tick(&keys.into(), &Cuts).unwrap().cause),
        [Cause::THeld, Cause::TReleased]
    );
    let mut preview = Preview::new(ClipId(0));
    (preview.clip, preview.speed, preview.fade, preview.refresh) = (ClipId(2), Some(2.0), Some(0.5), true);
    controls.preview = Some(preview);
    assert_eq!((player.tick(&controls, &Cuts).unwrap().cause, player.state()), (Cause::Requested, State::Preview));
    assert_eq!(player.state().name(), "Preview");
}
