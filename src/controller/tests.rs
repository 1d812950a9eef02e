use super::*;

const IDLE: Source = Source::Clip(ClipId(0));
const WALK: Source = Source::Clip(ClipId(1));
const RUN: Source = Source::Clip(ClipId(2));
const MOVE: Source = Source::Blend { clips: [ClipId(1), ClipId(2)], synced: true };

fn playing(source: Source) -> Controller {
    let walk = Clip::new("Walk", 1.0).with_ground_speed(1.0).with_event(0.0, "left").with_event(0.5, "right");
    let mut controller =
        Controller::new([Clip::new("Idle", 2.0), walk, Clip::new("Run", 0.5).with_ground_speed(4.0)], 60.0);
    assert_eq!(controller.play(Play::new(source)), None);
    controller
}

fn step(controller: &mut Controller, ticks: usize) {
    (0..ticks).for_each(|_| controller.step());
}

#[test]
fn a_quarter_second_takes_fifteen_ticks() {
    let mut controller = playing(IDLE);
    controller.play(Play::new(WALK));
    step(&mut controller, 14);
    assert!(controller.weight(1) < 1.0);
    step(&mut controller, 1);
    assert_eq!((controller.weight(0), controller.weight(1), controller.port(0).source), (0.0, 1.0, IDLE));
}

#[test]
fn the_same_clip_changes_nothing_unless_refreshed() {
    let mut controller = playing(WALK);
    step(&mut controller, 6);
    assert_eq!(controller.play(Play { speed: 3.0, ..Play::new(WALK) }), None);
    assert_eq!(controller.speed(), 1.0);
    assert!(controller.play(Play { refresh: true, ..Play::new(WALK) }).is_some());
    assert_eq!((controller.current_port(), controller.port(1).time), (1, 0.0));
}

#[test]
fn a_reused_node_has_nothing_left_of_its_last_use() {
    let mut controller = playing(MOVE);
    controller.set_share(0.7);
    controller.set_speed(2.0);
    for source in [IDLE, RUN] {
        step(&mut controller, 20);
        controller.play(Play::new(source));
    }
    assert_eq!(controller.pooled_nodes(), 1);
    assert_eq!(controller.play(Play::new(MOVE)).unwrap().entry, Port { source: MOVE, ..Port::EMPTY });
}

#[test]
fn a_blend_lasts_the_weighted_mean_and_travels_across_loop_ends() {
    let mut controller = playing(MOVE);
    controller.set_share(0.5);
    let distance: f64 = (0..90).map(|_| (controller.step(), controller.root_motion()[1]).1).sum();
    assert!((controller.port(0).time - 2.0).abs() < 1e-9);
    assert!((distance - 3.0).abs() < 1e-9, "two laps of half of 1 m and half of 2 m");
}

#[test]
fn events_fire_once_a_lap_and_not_before_the_start() {
    let names = |start: f64| {
        let mut controller = playing(IDLE);
        controller.play(Play { fade: Fade { start, ..Fade::default() }, ..Play::new(WALK) });
        let (mut names, clips) = (Vec::new(), [0, 1].map(|id| controller.clip(ClipId(id)).clone()));
        for _ in 0..59 {
            controller.step();
            names.extend(controller.events().iter().map(|event| event.name(&clips).to_owned()));
        }
        names
    };
    assert_eq!(names(0.0), ["left", "right"]);
    assert_eq!(names(0.25), ["right", "left"]);
}

#[test]
fn a_held_node_keeps_the_last_root_velocity() {
    let mut controller = playing(RUN);
    controller.play(Play::new(WALK));
    step(&mut controller, 5);
    let before = controller.root_motion()[1];
    controller.play(Play { fade: Fade { interrupt: Interrupt::Freeze, ..Fade::default() }, ..Play::new(IDLE) });
    controller.step();
    assert_eq!(controller.port(1).source, Source::Frozen);
    assert!((controller.root_motion()[1] - before * 14.0 / 15.0).abs() < 1e-12);
}

#[test]
fn each_named_curve_is_its_own_bezier() {
    for (_, curve) in Curve::NAMED {
        for progress in [0.0, 0.1, 0.5, 0.93, 1.0] {
            assert!((Curve::Bezier(curve.control_points()).weight(progress) - curve.weight(progress)).abs() < 1e-9);
        }
    }
    assert!((Curve::Bezier([0.25, 0.1, 0.25, 1.0]).weight(0.5) - 0.802403).abs() < 1e-5, "CSS `ease`");
}

#[test]
fn the_mixer_takes_any_number_of_leaves() {
    let clips =
        [(1.0, 1.0), (0.5, 4.0), (2.0, 0.5)].map(|(seconds, speed)| Clip::new("", seconds).with_ground_speed(speed));
    let mut mixer = mixer::Mixer::new(clips.into(), 0.1);
    let leaves = [(ClipId(0), 0.25), (ClipId(1), 0.5), (ClipId(2), 0.25)];
    mixer.play(&mixer::Start { leaves: &leaves, synced: true, speed: 1.0, time: 0.0 }, Fade::default());
    mixer.step();
    assert!(mixer.ports[0].as_ref().unwrap().leaves.iter().all(|leaf| leaf.time == 0.1), "their mean length is 1 s");
    assert!(
        (mixer.root_motion.y - 0.15).abs() < 1e-12,
        "a tenth of a quarter of 1 m, half of 2 m and a quarter of 1 m"
    );
}
