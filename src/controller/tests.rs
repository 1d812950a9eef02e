use super::*;
use crate::trace::{NodeId, Switch};

type Leaves = &'static [(ClipId, f64)];

const IDLE: Leaves = &[(ClipId(0), 1.0)];
const WALK: Leaves = &[(ClipId(1), 1.0)];
const RUN: Leaves = &[(ClipId(2), 1.0)];
const MOVE: Leaves = &[(ClipId(1), 0.5), (ClipId(2), 0.5)];

/// A node is numbered by its first clip.
fn play(mixer: &mut Mixer, leaves: Leaves, fade: Fade) -> Option<Switch> {
    let node = NodeId::new(leaves[0].0.index());
    mixer.play(&NodeStart { node, leaves, synced: true, speed: 1.0 }, fade)
}

fn playing(leaves: Leaves) -> Mixer {
    let walk = Clip::new("Walk", 1.0).with_ground_speed(1.0).with_event(0.0, "left").with_event(0.5, "right");
    let clips = [Clip::new("Idle", 2.0), walk, Clip::new("Run", 0.5).with_ground_speed(4.0)];
    let mut mixer = Mixer::new(clips.into(), 1.0 / 60.0);
    assert_eq!(play(&mut mixer, leaves, Fade::default()), None);
    mixer
}

fn step(mixer: &mut Mixer, ticks: usize) {
    (0..ticks).for_each(|_| mixer.step());
}

#[test]
fn a_quarter_second_takes_fifteen_ticks() {
    let mut mixer = playing(IDLE);
    let switch = play(&mut mixer, WALK, Fade::default()).unwrap();
    step(&mut mixer, 14);
    assert!(mixer.weight(1) < 1.0);
    step(&mut mixer, 1);
    assert_eq!((mixer.weight(0), mixer.weight(1)), (0.0, 1.0));
    assert_eq!((mixer.node(0), switch.from), (Some(NodeId::new(0)), Some(NodeId::new(0))));
}

#[test]
fn a_reused_node_has_nothing_left_of_its_last_use() {
    let mut mixer = playing(MOVE);
    mixer.steer(2.0, [0.3, 0.7]);
    for leaves in [IDLE, RUN] {
        step(&mut mixer, 20);
        play(&mut mixer, leaves, Fade::default());
    }
    assert_eq!(mixer.pooled_nodes(), 1);
    play(&mut mixer, MOVE, Fade::default());
    let node = mixer.ports[mixer.current].as_ref().unwrap();
    assert!(node.speed == 1.0 && node.leaves.iter().all(|leaf| (leaf.time, leaf.share) == (0.0, 0.5)));
}

#[test]
fn a_blend_lasts_the_weighted_mean_and_travels_across_loop_ends() {
    let mut mixer = playing(MOVE);
    let distance: f64 = (0..90).map(|_| (mixer.step(), mixer.root_motion.y).1).sum();
    assert!((mixer.time(0) - 2.0).abs() < 1e-9);
    assert!((distance - 3.0).abs() < 1e-9, "two laps of half of 1 m and half of 2 m");
}

#[test]
fn events_fire_once_a_lap_and_not_before_the_start() {
    let names = |leaves: Leaves, start: f64| {
        let (mut mixer, mut names) = (playing(IDLE), Vec::new());
        play(&mut mixer, leaves, Fade { start, ..Fade::default() });
        for _ in 0..59 {
            mixer.step();
            names.extend(mixer.events.iter().map(|event| event.name(&mixer.clips).to_owned()));
        }
        names
    };
    assert_eq!(names(WALK, 0.0), ["left", "right"]);
    assert_eq!(names(WALK, 0.25), ["right", "left"]);
    assert_eq!(names(&[(ClipId(1), 0.5), (ClipId(1), 0.5)], 0.0), ["left", "right"], "a clip blended with itself");
}

#[test]
fn a_held_node_keeps_the_last_root_velocity() {
    let mut mixer = playing(RUN);
    play(&mut mixer, WALK, Fade::default());
    step(&mut mixer, 5);
    let before = mixer.root_motion.y;
    play(&mut mixer, IDLE, Fade { interrupt: Interrupt::Freeze, ..Fade::default() });
    mixer.step();
    assert_eq!(mixer.ports[1].as_ref().unwrap().playing, Playing::Frozen);
    assert!((mixer.root_motion.y - before * 14.0 / 15.0).abs() < 1e-12);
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
    let mut mixer = Mixer::new(clips.into(), 0.1);
    play(&mut mixer, &[(ClipId(0), 0.25), (ClipId(1), 0.5), (ClipId(2), 0.25)], Fade::default());
    mixer.step();
    assert!(mixer.ports[0].as_ref().unwrap().leaves.iter().all(|leaf| leaf.time == 0.1), "their mean length is 1 s");
    assert!(
        (mixer.root_motion.y - 0.15).abs() < 1e-12,
        "a tenth of a quarter of 1 m, half of 2 m and a quarter of 1 m"
    );
}
