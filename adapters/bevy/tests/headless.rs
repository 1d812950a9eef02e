//! Bevy's own animation systems, with no window. `FADESCOPE` holds the path of a fadescope binary.

use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use bevy_animation::prelude::*;
use bevy_animation::{AnimatedBy, AnimationPlugin, AnimationTargetId, animated_field};
use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_math::{Mat4, Quat, Vec3};
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use fadescope_bevy::fadescope::{Fadescope, FadescopePlugin};
use serde_json::{Value, json};

const STEP: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(60);
const NAMES: [&str; 3] = ["Left", "Right", "Slide"];
/// Where a frame's `pose` has the x of each joint.
const HIPS_X: usize = 0;
const HAND_X: usize = 7;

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

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin::default(), TransformPlugin));
        app.add_plugins((AnimationPlugin, FadescopePlugin)).init_asset::<SkinnedMeshInverseBindposes>();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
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

fn scratch(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("capture");
    let _ = std::fs::remove_file(&path);
    path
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

/// The header and the frames, once the file has so many.
fn read(path: &Path, frames: usize) -> (Value, Vec<Value>) {
    let text = until(|| std::fs::read_to_string(path).ok().filter(|text| text.matches('\n').count() > frames));
    let mut lines: Vec<_> = text.lines().map(parse).collect();
    assert_eq!(lines.len(), 1 + frames);
    (lines.remove(0), lines)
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
    assert_ne!(base["clips"][1]["id"], base["clips"][2]["id"]);
    let finished = json!({"name": "Slide", "weight": 0.125, "time": 1, "speed": 0});
    assert_eq!(*additive, json!({"name": "additive", "clips": [finished]}));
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
    assert_near(mixed_x(&frame["layers"][1]), 0.75);
    assert_near(number(&frame["pose"][HAND_X]), -1.0 + 0.75 - 0.25);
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
    assert_eq!(header["joints"], json!([{"name": "hips"}, {"name": "hand", "parent": 0}]));
    assert_eq!(header["rest"], json!([0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, 1.0]));
    let half = 0.5f64.sqrt();
    let sent = items(&frames[0]["root"]).iter().chain(&items(&frames[0]["pose"])[HAND_X..]);
    let expected = [5.0, 0.0, 0.0, 0.0, half, 0.0, half, 7.0, 3.0, 0.0, 0.0, half, 0.0, half];
    assert_eq!(sent.clone().count(), expected.len());
    sent.zip(expected).for_each(|(sent, expected)| assert_near(number(sent), expected));
}

#[test]
fn any_text_survives_and_nan_never_reaches_a_line() {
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
    let (_, frames) = read(&path, 3);
    let column = |name: &str| frames.iter().map(|frame| frame[name].clone()).collect::<Value>();
    assert_eq!(column("time"), json!([0.02, 0.04, 0.08]));
    assert_eq!(column("events"), json!([[text], null, null]));
    assert_eq!(column("teleport"), json!([null, null, true]));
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
fn it_connects_again_and_starts_with_the_header() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let mut game = Game::new();
    game.start_socket(listener.local_addr().unwrap().port());
    let [first, second] = [(); 2].map(|()| {
        let socket = accept(&listener, &mut game);
        game.run(1);
        lines(socket).take(2).collect::<Vec<_>>()
    });
    assert_eq!(second[0]["format"], "fadescope capture");
    assert_eq!(second[0], first[0]);
    assert!(number(&second[1]["time"]) > number(&first[1]["time"]));
}

#[test]
fn a_stalled_listener_costs_whole_frames_and_each_gap_is_marked() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let mut game = Game::new();
    game.start_socket(listener.local_addr().unwrap().port());
    let socket = accept(&listener, &mut game);
    // Long lines, to fill the system's buffers too.
    game.scope().set_state(&"x".repeat(20_000));
    game.run(2000);
    game.scope().set_state("reading");
    let reader = std::thread::spawn(|| {
        let mut frames = lines(socket).skip(1).peekable();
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
    assert!(frames.iter().any(|frame| frame["teleport"] == true));
    for pair in frames.windows(2) {
        assert_eq!(pair[1]["teleport"] == true, number(&pair[1]["time"]) - number(&pair[0]["time"]) > 0.03);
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
