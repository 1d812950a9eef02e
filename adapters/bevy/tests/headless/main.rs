//! Bevy's own animation systems, with no window. `FADESCOPE` holds the path of a fadescope binary.

mod cures;

use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::*;
use bevy_animation::prelude::*;
use bevy_animation::{AnimatedBy, AnimationPlugin, AnimationTargetId, animated_field};
use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin, AssetServer, Assets, Handle, RenderAssetUsages, UnapprovedPathMode};
use bevy_camera::visibility::Visibility;
use bevy_ecs::prelude::*;
use bevy_gltf::{Gltf, GltfPlugin};
use bevy_math::{Mat4, Quat, Vec3};
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{Indices, Mesh, Mesh3d, MeshPlugin, PrimitiveTopology};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use bevy_world_serialization::{WorldAssetRoot, WorldSerializationPlugin};
use fadescope_bevy::fadescope::{Fadescope, FadescopePlugin, Ground};
use fadescope_bevy::smoother::SmootherPlugin;
use serde_json::{Value, json};

const STEP: Duration = Duration::from_millis(20);
const MANNEQUIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../assets/mannequin.glb");
const PATIENCE: Duration = Duration::from_secs(60);
const NAMES: [&str; 3] = ["Left", "Right", "Slide"];
/// Where a frame's `pose` has the x of each joint.
const HIPS_X: usize = 14;
const HAND_X: usize = 21;

/// Hips with a hand above them. Left and Right hold both at a local x of -1 and 1; Slide moves both at 1 m/s for 1 s.
struct Game {
    app: App,
    character: Entity,
    player: Entity,
    hand: Entity,
    clips: [Handle<AnimationClip>; 3],
    nodes: Vec<AnimationNodeIndex>,
}

fn target(name: &'static str) -> AnimationTargetId {
    AnimationTargetId::from_name(&Name::new(name))
}

fn clip(from: f32, to: f32) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for (joint, y) in [("hips", 1.0), ("hand", 0.5)] {
        let keys =
            AnimatableKeyframeCurve::new([(0.0, Vec3::new(from, y, 0.0)), (1.0, Vec3::new(to, y, 0.0))]).unwrap();
        clip.add_curve_to_target(target(joint), AnimatableCurve::new(animated_field!(Transform::translation), keys));
    }
    clip
}

fn app() -> App {
    let mut app = App::new();
    let assets = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, TransformPlugin, WorldSerializationPlugin));
    app.add_plugins((MeshPlugin, GltfPlugin::default(), AnimationPlugin, FadescopePlugin, SmootherPlugin));
    app.init_asset::<SkinnedMeshInverseBindposes>().insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
    app.finish();
    app
}

impl Game {
    fn new() -> Self {
        let mut app = app();
        let world = app.world_mut();
        let clips = [clip(-1.0, -1.0), clip(1.0, 1.0), clip(0.0, 1.0)];
        let clips = clips.map(|clip| world.resource_mut::<Assets<_>>().add(clip));
        let (graph, nodes) = AnimationGraph::from_clips(clips.clone());
        let character = world.spawn(Transform::IDENTITY).id();
        let mut game = Self { app, character, player: character, hand: character, clips, nodes };
        game.spawn_scene();
        game.set_graph(graph);
        game
    }

    fn spawn_scene(&mut self) {
        let world = self.app.world_mut();
        let player = world.spawn((AnimationPlayer::default(), Transform::IDENTITY, ChildOf(self.character))).id();
        let mut joint = |name, y, parent| {
            let place = Transform::from_xyz(0.0, y, 0.0);
            world.spawn((Name::new(name), target(name), AnimatedBy(player), place, ChildOf(parent))).id()
        };
        let hips = joint("hips", 1.0, player);
        let hand = joint("hand", 0.5, hips);
        let inverses = [1.5, 1.0].map(|y| Mat4::from_translation(Vec3::NEG_Y * y)).to_vec();
        let inverse_bindposes = world.resource_mut::<Assets<SkinnedMeshInverseBindposes>>().add(inverses);
        world.spawn((SkinnedMesh { inverse_bindposes, joints: vec![hand, hips] }, ChildOf(player)));
        (self.player, self.hand) = (player, hand);
    }

    fn set_graph(&mut self, graph: AnimationGraph) {
        let world = self.app.world_mut();
        let graph = world.resource_mut::<Assets<_>>().add(graph);
        world.entity_mut(self.player).insert(AnimationGraphHandle(graph));
        // Bevy plays a graph only once its asset event has got through.
        self.run(3);
    }

    fn start(&mut self, scope: Fadescope) {
        let scope = scope.clip_names(NAMES.into_iter().zip(&self.clips));
        self.app.world_mut().entity_mut(self.character).insert(scope);
    }

    fn start_file(&mut self, name: &str) -> PathBuf {
        let path = scratch(name);
        self.start(Fadescope::new("Hero").enabled(true).file(&path));
        path
    }

    fn start_socket(&mut self, port: u16) {
        self.start(Fadescope::new("Hero").enabled(true).address((Ipv4Addr::LOCALHOST, port)));
    }

    fn stop(&mut self) {
        self.app.world_mut().entity_mut(self.character).remove::<Fadescope>();
    }

    fn add_mesh(&mut self, mesh: Mesh, rest: impl Bundle) {
        let world = self.app.world_mut();
        let mesh = world.resource_mut::<Assets<Mesh>>().add(mesh);
        world.spawn((Mesh3d(mesh), ChildOf(self.hand), rest));
    }

    fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.app.update());
    }

    fn scope(&mut self) -> Mut<'_, Fadescope> {
        self.app.world_mut().get_mut(self.character).unwrap()
    }

    fn place(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    fn player(&mut self) -> Mut<'_, AnimationPlayer> {
        self.app.world_mut().get_mut(self.player).unwrap()
    }

    fn fade_to(&mut self, clip: usize, frames: u32) {
        let node = self.nodes[clip];
        let mut transitions: AnimationTransitions = self.app.world().get(self.player).cloned().unwrap_or_default();
        transitions.play(&mut self.player(), node, STEP * frames).repeat();
        self.app.world_mut().entity_mut(self.player).insert(transitions);
    }
}

/// A path in an empty folder.
fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.split('/').next().unwrap());
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder.join(name).with_extension("capture")
}

fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn parse(line: &str) -> Value {
    serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))
}

fn is_frame(line: &Value) -> bool {
    line.get("time").is_some()
}

/// The header and the frames, once the file has so many.
fn read(path: &Path, count: usize) -> (Value, Vec<Value>) {
    let written = |text: &String| text.ends_with('\n') && text.matches("\n{\"time\"").count() >= count;
    let text = until(|| std::fs::read_to_string(path).ok().filter(written));
    let frames: Vec<_> = text.lines().map(parse).filter(is_frame).collect();
    assert_eq!(frames.len(), count);
    (parse(text.lines().next().unwrap()), frames)
}

/// The lines of one kind, such as `clip`, in a file that has been `read`.
fn parts(path: &Path, kind: &str) -> Vec<Value> {
    std::fs::read_to_string(path).unwrap().lines().filter_map(|line| parse(line).get(kind).cloned()).collect()
}

fn words(packed: &Value) -> Vec<u32> {
    let bytes = BASE64_STANDARD.decode(packed.as_str().unwrap_or_default()).unwrap();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn floats(packed: &Value) -> Vec<f32> {
    words(packed).into_iter().map(f32::from_bits).collect()
}

fn column(rows: &[Value], pointer: &str) -> Value {
    rows.iter().map(|row| row.pointer(pointer).cloned()).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-5, "{actual} is not {expected}");
}

/// The local x that a layer's weights and times call for.
fn mixed_x(layer: &Value) -> f64 {
    let x = |clip: &Value| match clip["name"].as_str().unwrap() {
        "Left" => -1.0,
        "Right" => 1.0,
        _ => number(&clip["time"]),
    };
    items(&layer["clips"]).iter().map(|clip| number(&clip["weight"]) * x(clip)).sum()
}

fn fadescope() -> Command {
    Command::new(std::env::var_os("FADESCOPE").expect("FADESCOPE must hold the path of a fadescope binary"))
}

/// How far from the captured poses fadescope's own mix of the captured clips is, in centimetres.
fn remix_gap(path: &Path) -> f64 {
    let output = fadescope().arg("inspect").arg(path).arg("--json").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    100.0 * number(&parse(&String::from_utf8_lossy(&output.stdout))["capture"]["remix_miss"])
}

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn fadescope_finds_a_cut_but_not_a_fade_or_a_teleport() {
    let path = scratch("link");
    let command = fadescope().args(["record", "--listen", "0", "-o"]).arg(&path).stderr(Stdio::piped()).spawn();
    let mut listener = Killed(command.unwrap());
    let mut messages = BufReader::new(listener.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let port = messages.next().unwrap().strip_prefix("Listening on 127.0.0.1:").unwrap().parse().unwrap();

    let mut game = Game::new();
    game.start_socket(port);
    game.fade_to(0, 0);
    game.run(20);
    game.fade_to(1, 50);
    game.run(70);
    game.place(game.character).translation.z = 30.0;
    game.scope().teleport();
    game.run(20);
    game.fade_to(0, 0);
    game.run(20);
    game.stop();
    assert!(until(|| listener.0.try_wait().unwrap()).success(), "{:?}", messages.collect::<Vec<_>>());

    let (header, frames) = read(&path, 130);
    assert_eq!(header["character"], "Hero");
    assert_eq!(frames[30]["layers"][0]["state"], "Right");
    let report = fadescope().arg("check").arg(&path).arg("--json").output().unwrap();
    let report = parse(&String::from_utf8_lossy(&report.stdout));
    let pops = items(&report["findings"]).iter().filter(|finding| finding["kind"] == "pop");
    assert_eq!(pops.map(|pop| json!([pop["tick"], pop["cause"]])).collect::<Vec<_>>(), [json!([110, "cut"])]);
}

#[test]
fn the_weights_explain_the_pose_through_interrupted_fades() {
    let mut game = Game::new();
    let path = game.start_file("fades");
    for clip in [0, 1, 2, 0, 2] {
        game.fade_to(clip, 20);
        game.run(8);
    }
    game.run(60);
    let (_, frames) = read(&path, 100);
    assert!(remix_gap(&path) < 0.1);
    assert_eq!(items(&frames[17]["layers"][0]["clips"]).len(), 3);
    for (index, frame) in frames.iter().enumerate() {
        assert_near(number(&frame["time"]), 0.02 * (index + 1) as f64);
        assert_near(mixed_x(&frame["layers"][0]), number(&frame["pose"][HIPS_X]));
    }
}

#[test]
fn the_weights_explain_the_pose_in_a_nested_graph() {
    let mut game = Game::new();
    let [left, right, slide] = game.clips.clone();
    let mut graph = AnimationGraph::new();
    let add = graph.add_additive_blend(1.0, graph.root);
    let outer = graph.add_blend(1.0, add);
    let (inner, silent) = (graph.add_blend(0.5, outer), graph.add_blend(9.0, outer));
    graph.add_clip(right.clone(), 1.0, silent);
    let nodes = [(left, 2.0, outer), (right.clone(), 3.0, inner), (right, 1.0, inner), (slide, 0.5, add)];
    let nodes = nodes.map(|(clip, weight, parent)| graph.add_clip(clip, weight, parent));
    game.set_graph(graph);
    for node in nodes {
        game.player().play(node).set_weight(0.25).set_speed(4.0);
    }
    let path = game.start_file("nested");
    game.run(20);
    let (_, frames) = read(&path, 20);
    for frame in &frames {
        assert_near(items(&frame["layers"]).iter().map(mixed_x).sum(), number(&frame["pose"][HIPS_X]));
    }
    let [base, additive] = items(&frames[19]["layers"]) else { panic!("there are not two layers") };
    assert_eq!(base["clips"][1]["weight"], 0.375);
    let blend = format!("node {}", inner.index());
    assert_eq!(column(items(&base["clips"]), "/node"), json!([null, blend, blend]));
    assert_eq!(column(items(&base["clips"]), "/id"), json!([1, 2, 2]));
    let finished = json!({"name": "Slide", "weight": 0.125, "time": 1, "speed": 0, "id": 3});
    assert_eq!(*additive, json!({"name": "additive", "clips": [finished]}));
    assert_eq!(parts(&path, "tree")[0]["layers"], json!([{}, {"mask": [2, 3], "additive": true, "premultiply": true}]));
    assert_eq!(column(&parts(&path, "clip"), "/additive"), json!([false, false, true]));
    assert!(remix_gap(&path) < 0.1);
}

#[test]
fn a_masked_clip_takes_no_weight_from_the_base_layer() {
    let mut game = Game::new();
    let mut graph = AnimationGraph::new();
    graph.add_target_to_mask_group(target("hips"), 0);
    let body = graph.add_clip(game.clips[0].clone(), 1.0, graph.root);
    let wave = graph.add_clip_with_mask(game.clips[1].clone(), 1, 3.0, graph.root);
    game.set_graph(graph);
    game.player().play(body);
    game.player().play(wave);
    let path = game.start_file("masked");
    game.run(1);
    let frame = &read(&path, 1).1[0];
    assert_near(mixed_x(&frame["layers"][0]), -1.0);
    assert_eq!(frame["layers"][1]["name"], "masked");
    assert_near(number(&frame["layers"][1]["weight"]) * mixed_x(&frame["layers"][1]), 0.75);
    assert_near(number(&frame["pose"][HAND_X]), -1.0 + 0.75 - 0.25);
    assert_eq!(parts(&path, "tree")[0]["layers"], json!([{}, {"mask": [3]}]));
}

#[test]
fn the_base_layer_leaves_alone_a_joint_that_it_is_masked_from() {
    let mut game = Game::new();
    let mut graph = AnimationGraph::new();
    graph.add_target_to_mask_group(target("hand"), 0);
    let body = graph.add_clip_with_mask(game.clips[2].clone(), 1, 1.0, graph.root);
    game.set_graph(graph);
    game.player().play(body);
    let path = game.start_file("unmoved");
    game.run(20);
    read(&path, 20);
    assert_eq!(parts(&path, "tree")[0]["layers"], json!([{"mask": [2]}, {"mask": [3]}]));
    assert!(remix_gap(&path) < 0.1);
}

#[test]
fn a_joint_that_only_one_clip_of_a_fade_moves_is_all_that_clips() {
    let mut game = Game::new();
    let mut clips = game.app.world_mut().resource_mut::<Assets<AnimationClip>>();
    clips.get_mut(&game.clips[0]).unwrap().curves_mut().remove(&target("hand"));
    let path = game.start_file("partial");
    game.fade_to(0, 0);
    game.run(5);
    game.fade_to(2, 20);
    game.run(30);
    read(&path, 35);
    assert!(remix_gap(&path) < 0.1);
}

#[test]
fn each_play_of_a_transition_is_a_switch_with_its_duration() {
    let mut game = Game::new();
    let path = scratch("switches");
    game.start(Fadescope::new("Hero").enabled(true).file(&path).node_names([("Lean", game.nodes[1])]));
    for (clip, frames) in [(0, 0), (1, 25), (1, 25), (0, 0)] {
        game.fade_to(clip, frames);
        game.run(2);
    }
    let (_, frames) = read(&path, 8);
    assert_eq!(column(&frames, "/layers/0/current"), json!([1, 1, 2, 2, 3, 3, 4, 4]));
    let names = json!([null, null, "Left -> Lean", null, "Lean -> Lean", null, "Lean -> Left", null]);
    assert_eq!(column(&frames, "/layers/0/switch/name"), names);
    assert_eq!(column(&frames, "/layers/0/switch/duration"), json!([null, null, 0.5, null, 0, null, 0, null]));
    let fading = items(&frames[2]["layers"][0]["clips"]);
    assert_eq!((column(fading, "/id"), column(fading, "/node")), (json!([1, 2]), json!([null, "Lean"])));
}

#[test]
fn a_clip_is_sent_once_when_it_first_plays_under_a_name_of_its_own() {
    let mut game = Game::new();
    let mut clips = game.app.world_mut().resource_mut::<Assets<AnimationClip>>();
    clips.get_mut(&game.clips[2]).unwrap().set_duration(600.0);
    let path = scratch("clips");
    let scope =
        Fadescope::new("Hero").enabled(true).file(&path).clip_names(game.clips.iter().map(|clip| ("Take", clip)));
    game.app.world_mut().entity_mut(game.character).insert(scope);
    for clip in [0, 2, 0] {
        game.fade_to(clip, 0);
        game.run(1);
    }
    read(&path, 3);
    let clips = parts(&path, "clip");
    assert_eq!(column(&clips, "/name"), json!(["Take", "Take (2)"]));
    assert_eq!(column(&clips, "/duration"), json!([1, 600]));
    let [still, slide] = [0, 1].map(|clip| &clips[clip]["tracks"][1]);
    assert_eq!((&still["joint"], &still["path"]), (&json!(3), &json!("position")));
    assert_eq!((floats(&still["times"]), floats(&still["values"])), (vec![0.0], vec![-1.0, 0.5, 0.0]));
    let (times, values) = (floats(&slide["times"]), floats(&slide["values"]));
    assert_eq!((times.len(), times[6], &values[18..21]), (7201, 0.5, &[0.5, 0.5, 0.0][..]));
}

fn strip(vertices: u32) -> Mesh {
    let positions: Vec<_> = (0..vertices).map(|vertex| [vertex as f32, 0.0, 1.0]).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_indices(Indices::U32((2..vertices).flat_map(|last| [last - 2, last - 1, last]).collect()))
}

#[test]
fn a_mesh_that_shows_is_sent_once_over_several_frames_and_lines() {
    let mut game = Game::new();
    let mut gone = strip(3);
    gone.take_gpu_data().unwrap();
    game.add_mesh(gone, ());
    game.add_mesh(strip(3), Visibility::Hidden);
    game.add_mesh(strip(40_000), Transform::from_xyz(0.0, 0.0, 2.0));
    let path = game.start_file("mesh");
    game.run(3);
    read(&path, 3);
    assert!(parts(&path, "mesh").is_empty());
    game.run(97);
    read(&path, 100);
    let lines = parts(&path, "mesh");
    assert_eq!((column(&lines, "/id"), column(&lines, "/more")), (json!([0, 0, 0]), json!([true, true, null])));
    assert_eq!((&lines[0]["joints"], &lines[0]["binds"][14]), (&json!([3]), &json!(2)));
    let positions = lines.iter().flat_map(|line| floats(&line["positions"]));
    assert!(positions.eq((0..40_000).flat_map(|vertex| [vertex as f32, 0.0, 1.0])));
    let indices = lines.iter().flat_map(|line| words(&line["indices"]));
    assert!(indices.eq((2..40_000).flat_map(|last| [last - 2, last - 1, last])));
    assert!(fadescope().arg("inspect").arg(&path).output().unwrap().status.success());

    let path = scratch("no-mesh");
    game.start(Fadescope::new("Hero").enabled(true).file(&path).mesh(false));
    game.run(100);
    read(&path, 100);
    assert!(parts(&path, "mesh").is_empty());
}

#[test]
fn the_ground_is_sent_as_far_as_it_is_known() {
    let mut game = Game::new();
    let path = game.start_file("ground");
    game.run(1);
    let lift = Ground { grounded: true, height: Some(0.5), normal: Some(Vec3::Y), velocity: Some(Vec3::X) };
    for ground in [lift, Ground { height: Some(f32::NAN), normal: Some(Vec3::ZERO), ..Ground::default() }] {
        game.scope().set_ground(ground);
        game.run(1);
    }
    let lift = json!({"grounded": true, "height": 0.5, "normal": [0, 1, 0], "velocity": [1, 0, 0]});
    assert_eq!(column(&read(&path, 3).1, "/ground"), json!([null, lift, {"grounded": false}]));
}

#[test]
fn an_earlier_capture_is_moved_aside() {
    let (mut game, path) = (Game::new(), scratch("run"));
    std::fs::write(&path, "second").unwrap();
    std::fs::write(path.with_file_name("run.1.capture"), "first").unwrap();
    game.start(Fadescope::new("Hero").enabled(true).file(&path));
    game.run(1);
    read(&path, 1);
    let earlier =
        ["run.1.capture", "run.2.capture"].map(|name| std::fs::read_to_string(path.with_file_name(name)).unwrap());
    assert_eq!(earlier, ["first", "second"]);
}

/// The bundled model as a game loads it.
struct Mannequin {
    app: App,
    gltf: Handle<Gltf>,
    character: Entity,
    player: Entity,
    path: PathBuf,
    frames: usize,
}

impl Mannequin {
    fn spawn(name: &str, place: Transform) -> Self {
        Self::spawn_from(MANNEQUIN.into(), name, place)
    }

    fn spawn_from(model: PathBuf, name: &str, place: Transform) -> Self {
        let (mut app, path) = (app(), scratch(name));
        let gltf: Handle<Gltf> = app.world().resource::<AssetServer>().load(model);
        let scene = until(|| {
            app.update();
            app.world().resource::<Assets<Gltf>>().get(&gltf).map(|gltf| gltf.scenes[0].clone())
        });
        let character = app.world_mut().spawn((WorldAssetRoot(scene), place)).id();
        let player = until(|| {
            app.update();
            app.world_mut().query_filtered::<Entity, With<AnimationPlayer>>().iter(app.world()).next()
        });
        // The clips travel, and here the game moves the character.
        let root = target("root");
        for (_, clip) in app.world_mut().resource_mut::<Assets<AnimationClip>>().iter_mut() {
            clip.curves_mut().remove(&root).expect("each clip moves the root");
        }
        Self { app, gltf, character, player, path, frames: 0 }
    }

    fn clip(&self, name: &str) -> Handle<AnimationClip> {
        self.app.world().resource::<Assets<Gltf>>().get(&self.gltf).unwrap().named_animations[name].clone()
    }

    fn start(&mut self, graph: AnimationGraph) {
        let graph = self.app.world_mut().resource_mut::<Assets<_>>().add(graph);
        self.app.world_mut().entity_mut(self.player).insert(AnimationGraphHandle(graph));
        // Bevy plays a graph only once its asset event has got through.
        (0..3).for_each(|_| self.app.update());
        let scope = Fadescope::new("Hero").enabled(true).file(&self.path);
        self.app.world_mut().entity_mut(self.character).insert(scope);
    }

    fn player(&mut self) -> Mut<'_, AnimationPlayer> {
        self.app.world_mut().get_mut(self.player).unwrap()
    }

    fn walk(&mut self, frames: usize, speed: f32) {
        for _ in 0..frames {
            let mut place = self.app.world_mut().get_mut::<Transform>(self.character).unwrap();
            let step = place.rotation * Vec3::Z * speed * STEP.as_secs_f32();
            place.translation += step;
            self.app.update();
        }
        self.frames += frames;
    }
}

#[test]
fn a_gltf_scene_is_complete_in_its_capture() {
    let mut game = Mannequin::spawn("mannequin", Transform::from_rotation(Quat::from_rotation_y(1.0)));
    let (graph, nodes) = AnimationGraph::from_clips(["Idle", "Walk", "Run", "Jump"].map(|name| game.clip(name)));
    game.start(graph);
    // The fade to Run is interrupted, and the last switch is a cut.
    for (clip, fade, frames, speed) in
        [(0, 0, 50, 0.0), (1, 15, 80, 1.3), (2, 20, 10, 2.5), (3, 8, 40, 2.5), (2, 10, 70, 3.5), (0, 0, 50, 0.0)]
    {
        let mut transitions: AnimationTransitions = game.app.world().get(game.player).cloned().unwrap_or_default();
        let mut player = game.player();
        let play = transitions.play(&mut player, nodes[clip], STEP * fade);
        if clip != 3 {
            play.repeat();
        }
        game.app.world_mut().entity_mut(game.player).insert(transitions);
        game.walk(frames, speed);
    }

    let (header, frames) = read(&game.path, game.frames);
    let clips = parts(&game.path, "clip");
    assert_eq!(column(&clips, "/name"), json!(["Idle", "Walk", "Run", "Jump"]));
    assert_eq!(column(&clips, "/loop"), json!([true, true, true, false]));
    let meshes = parts(&game.path, "mesh");
    assert_eq!(column(&meshes, "/material"), json!(["shell", "joints", "trim"]));
    assert_near(number(&meshes[0]["color"][0]), 0.72);
    assert_eq!(frames[50]["layers"][0]["switch"]["name"], "Idle -> Walk");

    // In the bind pose, each joint's matrix and its bind matrix leave a vertex where it is.
    let rest: Vec<_> = items(&header["rest"]).iter().map(|value| number(value) as f32).collect();
    let binds: Vec<_> = items(&meshes[0]["binds"]).iter().map(|value| number(value) as f32).collect();
    assert_eq!((items(&meshes[0]["joints"]).len(), binds.len()), (22, 22 * 16));
    for (joint, bind) in items(&meshes[0]["joints"]).iter().zip(binds.chunks(16)) {
        let place = &rest[7 * number(joint) as usize..];
        let world = Mat4::from_rotation_translation(Quat::from_slice(&place[3..]), Vec3::from_slice(place));
        assert!((world * Mat4::from_cols_slice(bind)).abs_diff_eq(Mat4::IDENTITY, 1e-4));
    }
    let lengths = ["influences", "weights"].map(|key| words(&meshes[0][key]).len() / 4);
    assert_eq!(lengths, [words(&meshes[0]["positions"]).len() / 3; 2]);
    assert!(remix_gap(&game.path) < 0.1);
}

#[test]
fn a_scaled_gltf_scene_remixes_through_a_blend_a_mask_and_an_add_node() {
    let mut game = Mannequin::spawn("layered", Transform::from_scale(Vec3::splat(1.5)));
    let mut graph = AnimationGraph::new();
    let mut targets = game.app.world_mut().query::<(&Name, &AnimationTargetId)>();
    let targets: Vec<_> = targets.iter(game.app.world()).map(|(name, &target)| (name.to_string(), target)).collect();
    for (_, target) in targets.iter().filter(|(name, _)| !name.contains("arm.")) {
        graph.add_target_to_mask_group(*target, 0);
    }
    let mut lean = AnimationClip::default();
    let keys = AnimatableKeyframeCurve::new([(0.0, Quat::IDENTITY), (2.0, Quat::from_rotation_z(0.6))]).unwrap();
    let (_, thigh) = targets.iter().find(|(name, _)| name == "thigh.L").unwrap();
    lean.add_curve_to_target(*thigh, AnimatableCurve::new(animated_field!(Transform::rotation), keys));
    let lean = game.app.world_mut().resource_mut::<Assets<_>>().add(lean);

    let add = graph.add_additive_blend(1.0, graph.root);
    let body = graph.add_blend(1.0, add);
    let gait = graph.add_blend(1.0, body);
    let [walk, run] = ["Walk", "Run"].map(|name| graph.add_clip(game.clip(name), 1.0, gait));
    let wave = graph.add_clip_with_mask(game.clip("Wave"), 1, 1.0, body);
    let lean = graph.add_clip(lean, 0.5, add);
    game.start(graph);
    for frame in 0..100 {
        let ramp = frame as f32 / 100.0;
        for (node, weight) in [(walk, 1.0 - ramp), (run, ramp), (wave, (4.0 * ramp - 1.0).max(0.0)), (lean, 1.0)] {
            game.player().play(node).repeat().set_weight(weight);
        }
        game.walk(1, 2.0);
    }

    let (_, frames) = read(&game.path, 100);
    let layers = items(&frames[50]["layers"]);
    assert_eq!(column(layers, "/name"), json!([null, "masked", "additive"]));
    assert_eq!((column(items(&layers[1]["clips"]), "/name"), &layers[1]["weight"]), (json!(["Wave"]), &json!(0.5)));
    assert_eq!(layers[0]["clips"][0]["id"], layers[0]["clips"][1]["id"]);
    assert!(remix_gap(&game.path) < 0.1);
}

#[test]
fn rest_is_the_bind_pose_and_frames_are_in_world_space() {
    let mut game = Game::new();
    let turn = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    *game.place(game.character) = Transform::from_xyz(5.0, 0.0, 0.0).with_rotation(turn).with_scale(Vec3::splat(2.0));
    game.place(game.hand).translation.z = 1.0;
    let path = game.start_file("rest");
    game.run(1);
    let (header, frames) = read(&path, 1);
    let joints = items(&header["joints"]);
    assert_eq!(column(joints, "/name"), json!(["Hero", "unnamed", "hips", "hand"]));
    assert_eq!(column(joints, "/parent"), json!([null, 0, 1, 2]));
    assert_eq!(joints[0]["local"], json!([0, 0, 0, 0, 0, 0, 1, 2, 2, 2]));
    assert_eq!(joints[3]["local"], json!([0, 0.5, 1, 0, 0, 0, 1, 1, 1, 1]));
    assert_eq!(header["rest"], json!([0.0, 0.0, 2.0, 3.0].map(|y| [0.0, y, 0.0, 0.0, 0.0, 0.0, 1.0]).concat()));
    let half = 0.5f64.sqrt();
    let sent = items(&frames[0]["root"]).iter().chain(&items(&frames[0]["pose"])[HAND_X..]);
    let expected = [5.0, 0.0, 0.0, 0.0, half, 0.0, half, 7.0, 3.0, 0.0, 0.0, half, 0.0, half];
    assert_eq!(sent.clone().count(), expected.len());
    sent.zip(expected).for_each(|(sent, expected)| assert_near(number(sent), expected));
}

#[test]
fn any_text_survives_and_nan_is_sent_as_its_joints_name() {
    let text = "a \"b\"\\\n\u{1}é😀";
    let mut game = Game::new();
    let path = game.start_file("text");
    game.scope().set_state(text);
    game.scope().set_param(text, 1.5);
    game.scope().event(text);
    game.run(1);
    game.scope().set_param(text, f32::NAN);
    game.place(game.hand).scale = Vec3::ZERO;
    game.run(1);
    game.place(game.hand).translation.x = f32::INFINITY;
    game.run(1);
    game.place(game.hand).translation.x = 0.0;
    game.run(1);
    let (_, frames) = read(&path, 4);
    assert_eq!(column(&frames, "/time"), json!([0.02, 0.04, 0.06, 0.08]));
    assert_eq!(column(&frames, "/events"), json!([[text], null, null, null]));
    assert_eq!(column(&frames, "/nan"), json!([null, null, "hand", null]));
    assert!(frames[2].get("pose").is_none() && frames.iter().all(|frame| frame.get("teleport").is_none()));
    assert_eq!(frames[2]["params"], json!({text: 1.5}));
    assert_eq!(frames[2]["layers"][0]["state"], text);
}

#[test]
fn it_waits_for_a_scene_and_follows_its_replacement() {
    let mut game = Game::new();
    game.app.world_mut().despawn(game.player);
    let path = game.start_file("respawn");
    for _ in 0..2 {
        game.run(2);
        game.spawn_scene();
        game.run(2);
        game.app.world_mut().despawn(game.player);
    }
    let marks: Value = read(&path, 4).1.iter().map(|frame| frame["teleport"].clone()).collect();
    assert_eq!(marks, json!([null, null, true, null]));
}

fn accept(listener: &TcpListener, game: &mut Game) -> TcpStream {
    listener.set_nonblocking(true).unwrap();
    let (socket, _) = until(|| {
        game.run(1);
        listener.accept().ok()
    });
    socket.set_nonblocking(false).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

fn lines(socket: TcpStream) -> impl Iterator<Item = Value> {
    BufReader::new(socket).lines().map(|line| parse(&line.unwrap()))
}

#[test]
fn it_connects_again_and_starts_with_the_header_the_clips_and_the_meshes() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let mut game = Game::new();
    game.add_mesh(strip(3), ());
    game.fade_to(0, 0);
    game.start_socket(listener.local_addr().unwrap().port());
    let [first, second] = [(); 2].map(|()| {
        let socket = accept(&listener, &mut game);
        game.run(1);
        lines(socket).take(5).partition::<Vec<_>, _>(is_frame)
    });
    assert_eq!(second.1[0]["format"], "fadescope capture");
    assert!(["clip", "mesh", "tree"].iter().all(|kind| second.1.iter().any(|line| line.get(kind).is_some())));
    assert!(second.1.iter().all(|line| first.1.contains(line)));
    assert!(number(&second.0[0]["time"]) > number(&first.0[0]["time"]));
}

#[test]
fn a_stalled_listener_costs_whole_frames_and_each_gap_is_counted() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let mut game = Game::new();
    game.start_socket(listener.local_addr().unwrap().port());
    let socket = accept(&listener, &mut game);
    // Long lines, to fill the system's buffers too.
    game.scope().set_state(&"x".repeat(4000));
    game.run(10_000);
    game.scope().set_state("reading");
    let reader = std::thread::spawn(|| {
        let mut frames = lines(socket).filter(is_frame).peekable();
        let stalled = std::iter::from_fn(|| frames.next_if(|frame| frame["layers"][0]["state"] != "reading"));
        let mut kept: Vec<_> = stalled.collect();
        kept.extend(frames.next());
        kept
    });
    until(|| {
        game.run(1);
        reader.is_finished().then_some(())
    });
    let frames = reader.join().unwrap();
    assert!(frames.iter().any(|frame| frame.get("dropped").is_some()));
    for pair in frames.windows(2) {
        let steps = (number(&pair[1]["time"]) - number(&pair[0]["time"])) / STEP.as_secs_f64();
        assert_near(pair[1]["dropped"].as_f64().unwrap_or(0.0), steps - 1.0);
        assert!(pair[1].get("teleport").is_none());
    }
}

#[test]
fn the_game_plays_on_when_the_file_cannot_be_written() {
    let mut game = Game::new();
    game.start_file("no/such/folder");
    game.fade_to(2, 0);
    game.run(25);
    assert_near(game.place(game.hand).translation.x.into(), 0.5);
}

/// The test script runs this with debug assertions and without.
#[test]
fn a_release_build_captures_only_when_asked() {
    let (mut game, unasked) = (Game::new(), scratch("unasked"));
    game.start(Fadescope::new("Hero").file(&unasked));
    game.run(1);
    let asked = game.start_file("asked");
    game.run(1);
    read(&asked, 1);
    if cfg!(debug_assertions) {
        read(&unasked, 1);
    } else {
        assert!(!unasked.exists());
    }
}
