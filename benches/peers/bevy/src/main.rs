//! `bevy-peer MODEL WALK RUN` prints the microseconds of a tick, and a checksum of the pose.

mod model;

use std::error::Error;
use std::time::{Duration, Instant};

use bevy_animation::AnimationPlugin;
use bevy_animation::prelude::*;
use bevy_app::{App, PostUpdate, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_time::Time;
use bevy_transform::prelude::*;

use model::Model;

/// As in `src/bench/pose.rs`.
const WEIGHT: f32 = 0.5;
const TICK: f64 = 1.0 / 60.0;
const CHECKED_TICK: usize = 10;

/// They share the schedule's fixed cost, as in a game. The time is for one of them.
const CHARACTERS: usize = 16;
const TICKS_A_RUN: usize = 2;

/// Only the schedule that holds animation and transform propagation runs.
fn tick(app: &mut App) {
    let world = app.world_mut();
    world.resource_mut::<Time>().advance_by(Duration::from_secs_f64(TICK));
    world.run_schedule(PostUpdate);
    world.clear_trackers();
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, walk, run] = &arguments[..] else { return Err("usage: bevy-peer MODEL WALK RUN".into()) };
    let model = Model::read(path.as_ref())?;

    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TransformPlugin, AnimationPlugin));
    app.init_resource::<Time>();
    let world = app.world_mut();
    let clips = [model.clip(walk)?, model.clip(run)?].map(|clip| world.resource_mut::<Assets<_>>().add(clip));
    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let graph = world.resource_mut::<Assets<_>>().add(graph);
    let mut joints = Vec::new();
    for _ in 0..CHARACTERS {
        let mut player = AnimationPlayer::default();
        player.play(nodes[0]).repeat().set_weight(1.0 - WEIGHT);
        player.play(nodes[1]).repeat().set_weight(WEIGHT);
        let root = world.spawn((player, AnimationGraphHandle(graph.clone()), Transform::IDENTITY)).id();
        joints = model.spawn(world, root);
    }
    // No time passes while the assets' events get through.
    (0..3).for_each(|_| app.update());

    (0..CHECKED_TICK).for_each(|_| tick(&mut app));
    let places = joints.iter().filter_map(|&joint| app.world().get::<GlobalTransform>(joint));
    let checksum: f32 = places.map(|place| place.translation().length()).sum();

    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < Duration::from_secs(1) {
        let run = Instant::now();
        (0..TICKS_A_RUN).for_each(|_| tick(&mut app));
        best = best.min(run.elapsed());
    }
    println!("{:.3} {checksum:.4}", best.as_secs_f64() * 1e6 / (TICKS_A_RUN * CHARACTERS) as f64);
    Ok(())
}
