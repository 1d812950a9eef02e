//! Times the adapter on the game's thread, at 60 frames a second, for 60 joints and a mesh of 50,000 vertices.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::thread;
use std::time::{Duration, Instant};

use bevy_animation::prelude::*;
use bevy_animation::{
    AnimatedBy, AnimationPlugin, AnimationTargetId, advance_animations, animate_targets, animated_field,
};
use bevy_app::{App, Last, PostUpdate, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin, Assets, RenderAssetUsages};
use bevy_ecs::prelude::*;
use bevy_math::{Mat4, Quat, Vec3};
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology, VertexAttributeValues};
use bevy_time::TimePlugin;
use bevy_transform::prelude::*;
use fadescope_bevy::fadescope::{Fadescope, FadescopePlugin, FadescopeSystems};

const JOINTS: usize = 60;
const VERTICES: usize = 50_000;
const CLIPS: usize = 8;
const FRAMES: usize = 1200;
const FRAMES_BETWEEN_SWITCHES: usize = 30;
const FRAME: Duration = Duration::from_micros(16_667);

#[derive(Resource)]
struct Stopwatch {
    started: Instant,
    total: Duration,
}

fn start(mut watch: ResMut<Stopwatch>) {
    watch.started = Instant::now();
}

fn stop(mut watch: ResMut<Stopwatch>) {
    let elapsed = watch.started.elapsed();
    watch.total += elapsed;
}

fn name(joint: usize) -> Name {
    Name::new(format!("joint {joint}"))
}

/// Two seconds at 30 keys a second, with three curves for every joint.
fn clip() -> AnimationClip {
    let times = || (0..=60).map(|key| key as f32 / 30.0);
    let vectors = || AnimatableKeyframeCurve::new(times().map(|time| (time, Vec3::splat(1.0 + time / 99.0)))).unwrap();
    let mut clip = AnimationClip::default();
    for target in (0..JOINTS).map(|joint| AnimationTargetId::from_name(&name(joint))) {
        let turns = AnimatableKeyframeCurve::new(times().map(|time| (time, Quat::from_rotation_x(time)))).unwrap();
        clip.add_curve_to_target(target, AnimatableCurve::new(animated_field!(Transform::rotation), turns));
        clip.add_curve_to_target(target, AnimatableCurve::new(animated_field!(Transform::translation), vectors()));
        clip.add_curve_to_target(target, AnimatableCurve::new(animated_field!(Transform::scale), vectors()));
    }
    clip
}

fn mesh() -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::X; VERTICES])
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; VERTICES])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![[0.5; 2]; VERTICES])
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(vec![[1; 4]; VERTICES]))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[0.25; 4]; VERTICES])
        .with_inserted_indices(Indices::U32(vec![0; 6 * VERTICES]))
}

/// Returns the character, which is its own player, and its clips' nodes.
fn spawn(world: &mut World) -> (Entity, Vec<AnimationNodeIndex>) {
    let clips: Vec<_> = (0..CLIPS).map(|_| world.resource_mut::<Assets<_>>().add(clip())).collect();
    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let graph = AnimationGraphHandle(world.resource_mut::<Assets<_>>().add(graph));
    let character =
        world.spawn((Transform::IDENTITY, AnimationPlayer::default(), AnimationTransitions::new(), graph)).id();
    let mut joints = Vec::new();
    for joint in 0..JOINTS {
        let parent = if joint == 0 { character } else { joints[(joint - 1) / 2] };
        let target = (AnimationTargetId::from_name(&name(joint)), AnimatedBy(character));
        joints.push(world.spawn((name(joint), target, Transform::IDENTITY, ChildOf(parent))).id());
    }
    let inverse_bindposes =
        world.resource_mut::<Assets<SkinnedMeshInverseBindposes>>().add(vec![Mat4::IDENTITY; JOINTS]);
    let mesh = Mesh3d(world.resource_mut::<Assets<_>>().add(mesh()));
    world.spawn((mesh, SkinnedMesh { inverse_bindposes, joints }, ChildOf(character)));
    (character, nodes)
}

fn main() -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    let reader = thread::spawn(move || io::copy(&mut listener.accept()?.0, &mut io::sink()));

    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin::default(), TransformPlugin));
    app.add_plugins((AnimationPlugin, FadescopePlugin))
        .init_asset::<Mesh>()
        .init_asset::<SkinnedMeshInverseBindposes>();
    let around = || (start.before(FadescopeSystems), stop.after(FadescopeSystems));
    app.add_systems(PostUpdate, around().after(advance_animations).before(animate_targets)).add_systems(Last, around());
    app.insert_resource(Stopwatch { started: Instant::now(), total: Duration::ZERO });
    let (character, nodes) = spawn(app.world_mut());
    (0..3).for_each(|_| app.update());
    app.world_mut().entity_mut(character).insert(Fadescope::new("Hero").enabled(true).address(address));

    let mut players = app.world_mut().query::<(&mut AnimationTransitions, &mut AnimationPlayer)>();
    let mut costs = Vec::new();
    for frame in 0..FRAMES {
        let started = Instant::now();
        if frame % FRAMES_BETWEEN_SWITCHES == 0 {
            let (mut transitions, mut player) = players.single_mut(app.world_mut()).unwrap();
            transitions.play(&mut player, nodes[frame / FRAMES_BETWEEN_SWITCHES % CLIPS], FRAME * 20).repeat();
        }
        app.world_mut().resource_mut::<Stopwatch>().total = Duration::ZERO;
        app.update();
        costs.push(app.world().resource::<Stopwatch>().total);
        thread::sleep(FRAME.saturating_sub(started.elapsed()));
    }
    drop(app);

    let first = costs.remove(0);
    costs.sort();
    let [median, slow, worst] = [50, 99, 100].map(|percent| costs[(costs.len() - 1) * percent / 100]);
    println!("first frame {first:.2?}; then median {median:.0?}, 99th percentile {slow:.2?}, worst {worst:.2?}");
    println!("{} bytes sent", reader.join().unwrap()?);
    Ok(())
}
