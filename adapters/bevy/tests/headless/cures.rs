//! The smoother in Bevy itself, and `cure`'s advice followed in a small game.

use bevy_math::FloatExt;
use fadescope_bevy::smoother::Smoother;

use super::*;

/// Walk has two nodes.
const CLIPS: [&str; 4] = ["Idle", "Walk", "Run", "Walk"];
const IDLE: usize = 0;
const WALK: usize = 1;
const RUN: usize = 2;
/// The options for both `cure` and `check`, and those for `cure` alone.
const POPS_ALONE: [&[&str]; 2] = [&["--set", "character.feet=[]"], &[]];
const VALUES: [&[&str]; 2] = [POPS_ALONE[0], &["--values-only"]];
const ALL: [&[&str]; 2] = [&[], &[]];

/// A game that switches clips on given frames, and moves at each clip's speed.
#[derive(Clone)]
struct Script {
    switches: &'static [(usize, usize)],
    fade: f32,
    speeds: [f32; 3],
    frames: usize,
    /// The degrees by which the model faces to the left of its path.
    askew: f32,
}

const WALKS: Script = Script { switches: &[(0, WALK)], fade: 0.25, speeds: [0.0, 1.2, 3.6], frames: 200, askew: 0.0 };
const TAPS: Script = Script { switches: &[(0, WALK), (65, IDLE), (69, WALK), (130, IDLE), (135, RUN)], ..WALKS };
const STOPS: Script =
    Script { switches: &[(0, IDLE), (30, WALK), (105, IDLE), (170, WALK), (230, IDLE)], frames: 300, ..WALKS };

/// What `cure` said, and the file that it wrote for the smoother.
#[derive(Default)]
struct Advice {
    changes: Vec<Value>,
    cures: String,
    /// To load in place of the mannequin.
    model: Option<PathBuf>,
}

impl Advice {
    fn says(&self, words: &str) -> bool {
        self.changes.iter().any(|change| change["how"].as_str().unwrap().contains(words))
    }

    /// The change that sets one of the keys, and its value.
    fn setting(&self, keys: &[String]) -> Option<(&str, &Value)> {
        let of =
            |key| self.changes.iter().rev().find_map(|one| Some((one["how"].as_str()?, one["settings"].get(key)?)));
        keys.iter().find_map(of)
    }

    /// The number in the advice itself, between `call` and its bracket.
    fn argument(how: &str, call: &str) -> Option<f32> {
        how.split_once(call)?.1.split_once(')')?.0.parse().ok()
    }
}

/// A fade as the advice "by hand" describes it.
struct ByHand {
    starts: Vec<(AnimationNodeIndex, f32)>,
    to: AnimationNodeIndex,
    p: f32,
    seconds: f32,
    is_eased: bool,
}

impl ByHand {
    fn step(&mut self, player: &mut AnimationPlayer) {
        self.p = (self.p + STEP.as_secs_f32() / self.seconds).min(1.0);
        let (p, to) = (self.p, self.to);
        let p = if self.is_eased { p * p * (3.0 - 2.0 * p) } else { p };
        for &(node, start) in &self.starts {
            if p == 1.0 && node != to {
                player.stop(node);
            } else if let Some(active) = player.animation_mut(node) {
                active.set_weight(start.lerp(if node == to { 1.0 } else { 0.0 }, p));
            }
        }
    }
}

/// Returns the capture, and the joints' `Transform`s on each frame.
fn play(name: &str, script: &Script, advice: &Advice, smoother: Option<Smoother>) -> (PathBuf, Vec<Vec<Transform>>) {
    let mut game = Mannequin::spawn_from(advice.model.clone().unwrap_or(MANNEQUIN.into()), name, Transform::IDENTITY);
    let (graph, mut nodes) = AnimationGraph::from_clips(CLIPS.map(|name| game.clip(name)));
    let world = game.app.world_mut();
    let model = world.get::<Children>(game.character).unwrap()[0];
    let turn = advice.setting(&["character.turn".into()]).map(|(how, _)| Advice::argument(how, "to_radians(").unwrap());
    for degrees in [script.askew].into_iter().chain(turn) {
        world.get_mut::<Transform>(model).unwrap().rotate_y(f32::to_radians(degrees));
    }
    game.start(graph);
    if let Some(smoother) = smoother.or(advice.says("Smoother::new").then(|| Smoother::new(&advice.cures).unwrap())) {
        game.app.world_mut().entity_mut(game.character).insert(smoother);
    }
    let (mut clip, mut by_hand, mut poses) = (script.switches[0].1, None::<ByHand>, Vec::new());
    for frame in 0..script.frames {
        if let Some(&(_, next)) = script.switches.iter().find(|(at, _)| *at == frame) {
            let (from, to) = (CLIPS[clip], CLIPS[next]);
            let of_fade =
                |key: &str| advice.setting(&[format!("transitions.{from}.{to}.{key}"), format!("fade.{key}")]);
            let mut seconds = of_fade("duration").map_or(script.fade, |(how, value)| {
                Advice::argument(how, "from_secs_f32(").unwrap_or(number(value) as f32)
            });
            if frame == 0 || of_fade("blend").is_some_and(|(how, _)| how.contains("Duration::ZERO")) {
                seconds = 0.0;
            }
            if from == to && advice.says("add Walk to the graph a second time") {
                nodes.swap(WALK, 3);
            }
            let node = nodes[next];
            if advice.says("Remove the `AnimationTransitions`") {
                let mut player = game.player();
                let mut starts: Vec<_> = player.playing_animations().map(|(node, one)| (*node, one.weight())).collect();
                starts.extend((!player.is_playing_animation(node)).then_some((node, 0.0)));
                player.play(node).repeat();
                let is_eased = advice.says("`p = p * p * (3.0 - 2.0 * p)`");
                by_hand = Some(ByHand { starts, to: node, p: 0.0, seconds, is_eased });
            } else {
                let mut transitions: AnimationTransitions =
                    game.app.world().get(game.player).cloned().unwrap_or_default();
                transitions.play(&mut game.player(), node, Duration::from_secs_f32(seconds)).repeat();
                game.app.world_mut().entity_mut(game.player).insert(transitions);
            }
            if let Some((how, _)) = advice.setting(&[format!("clips.{to}.speed")]) {
                game.player().animation_mut(node).unwrap().set_speed(Advice::argument(how, "set_speed(").unwrap());
            }
            if let Some((_, start)) = of_fade("start").filter(|(how, _)| how.contains("`set_seek_time`")) {
                game.player().animation_mut(node).unwrap().set_seek_time(number(start) as f32);
            }
            clip = next;
        }
        by_hand.iter_mut().for_each(|fade| fade.step(&mut game.player()));
        game.walk(1, script.speeds[clip]);
        let world = game.app.world_mut();
        let mut joints: Vec<_> = world.query_filtered::<(&Name, &Transform), With<AnimatedBy>>().iter(world).collect();
        joints.sort_by_key(|(name, _)| name.as_str());
        poses.push(joints.into_iter().map(|(_, place)| *place).collect());
    }
    read(&game.path, game.frames);
    (game.path, poses)
}

fn report(command: &str, path: &Path, options: &[&str]) -> Value {
    let output = fadescope().arg(command).arg(path).arg("--json").args(options).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    parse(&String::from_utf8_lossy(&output.stdout))
}

/// In metres.
fn worst(findings: &Value, kind: &str) -> f64 {
    items(&findings["findings"])
        .iter()
        .filter(|one| one["kind"] == kind)
        .map(|one| number(&one["value"]))
        .fold(0.0, f64::max)
}

fn cure(path: &Path, options: &[&str]) -> (Value, Advice) {
    let file = path.with_extension("json");
    let runtime = ["--runtime", file.to_str().unwrap()];
    let said =
        report("cure", path, &[options, if options.contains(&"--values-only") { &[] } else { &runtime }].concat());
    let cures = std::fs::read_to_string(file).unwrap_or_default();
    (said.clone(), Advice { changes: items(&said["changes"]).to_vec(), cures, model: None })
}

/// Asserts that the advice has `words` in it, and that the worst of each kind of fault is then as predicted.
#[track_caller]
fn follow(name: &str, script: &Script, words: &str, [options, wishes]: [&[&str]; 2]) {
    let (said, advice) = cure(&play(name, script, &Advice::default(), None).0, &[options, wishes].concat());
    assert!(advice.says(words), "{said:#}");
    let found = report("check", &play(name, script, &advice, None).0, options);
    let gains = ["pop", "foot_slide"].map(|kind| {
        let [was, predicted] = ["before", "after"].map(|side| said[side][kind]["worst"].as_f64().unwrap_or(0.0));
        let real = worst(&found, kind);
        println!("{name}, {kind}: {was} m, predicted {predicted}, really {real}");
        assert!((real - predicted).abs() <= (0.2 * predicted).max(0.01), "{:#}", said["changes"]);
        was - real
    });
    assert!(gains.iter().any(|gain| *gain > 0.03));
}

#[test]
fn a_fade_in_place_of_a_cut_is_as_predicted() {
    let script = Script { switches: &[(0, WALK), (65, IDLE)], fade: 0.0, ..WALKS };
    follow("cut", &script, "For Walk → Idle: `transitions.play(", VALUES);
}

#[test]
fn a_fade_to_a_second_node_is_as_predicted() {
    let script = Script { switches: &[(0, WALK), (65, WALK), (130, WALK)], fade: 0.0, ..WALKS };
    follow("restart", &script, "a second time", VALUES);
}

#[test]
fn fades_by_hand_are_as_predicted() {
    let script = Script { switches: &[(0, WALK), (65, IDLE), (68, WALK), (135, IDLE)], fade: 0.0, ..WALKS };
    follow("by-hand", &script, "by hand", VALUES);
}

#[test]
fn a_playback_rate_is_as_predicted() {
    follow("rate", &Script { speeds: [0.0, 1.5, 0.0], ..WALKS }, "set_speed(1.2", [&[], VALUES[1]]);
}

#[test]
fn a_turn_of_the_model_is_as_predicted() {
    for askew in [35.0, -150.0] {
        follow("turn", &Script { askew, ..WALKS }, "rotate_y(", [&[], VALUES[1]]);
    }
}

/// Only a finding's card in the viewer offers some advice, so its words are taken from the source, between two marks.
fn words(from: &str, to: &str) -> &'static str {
    let source = include_str!("../../../../src/analysis/engines/bevy.rs");
    let rest = &source[source.find(from).unwrap()..];
    &rest[..rest.find(to).unwrap()]
}

/// Asserts that a game which follows `how` has the poses of the remix under a setting for Idle → Walk.
#[track_caller]
fn assert_like_the_remix(name: &str, value: Value, how: &str) {
    let places = |path: &Path| -> Vec<f64> {
        let lines = std::fs::read_to_string(path).unwrap();
        let poses = lines.lines().filter_map(|line| parse(line)["pose"].as_array().cloned());
        poses.flatten().enumerate().filter(|(at, _)| at % 7 < 3).map(|(_, value)| number(&value)).collect()
    };
    let script = Script { switches: &[(0, IDLE), (60, WALK)], ..WALKS };
    let plain = play(name, &script, &Advice::default(), None).0;
    let remix = plain.with_extension("remix.capture");
    let key = format!("transitions.Idle.Walk.{name}");
    let options = ["--set", &format!("{key}={value}"), "--force", "-o"];
    assert!(fadescope().arg("record").arg(&plain).args(options).arg(&remix).status().unwrap().success());
    let (plain, remix) = (places(&plain), places(&remix));
    let cures = json!({ "fadescope_cures": 1, "duration": 0.25, "lock": null }).to_string();
    let advice = Advice { changes: vec![json!({ "how": how, "settings": { key: value } })], cures, model: None };
    let [was, real] = [plain, places(&play(name, &script, &advice, None).0)].map(|own| {
        assert_eq!(own.len(), remix.len());
        own.iter().zip(&remix).map(|(own, other)| (own - other).abs()).fold(0.0, f64::max)
    });
    assert!(was > 0.03 && real < 0.01, "{was} m became {real}");
}

#[test]
fn an_ease_gives_the_poses_of_the_remix() {
    assert_like_the_remix("curve", json!("smoothstep"), words("const BY_HAND", "Step::MatchStart"));
}

#[test]
fn a_start_gives_the_poses_of_the_remix() {
    assert_like_the_remix("start", json!(0.4), words("Step::MatchStart", "Step::Interrupt"));
}

#[test]
fn an_inertial_blend_gives_the_poses_of_the_remix() {
    let how = [words("Step::Inertial", "Step::Smoother"), words("const USE", "const BY_HAND")].concat();
    assert_like_the_remix("blend", json!("inertial"), &how);
}

#[test]
fn interrupted_transitions_pop_and_the_smoother_is_as_predicted() {
    follow("taps", &TAPS, "Smoother::new", POPS_ALONE);
}

#[test]
fn the_smoother_holds_feet_as_predicted() {
    follow("stops", &STOPS, "Smoother::new", ALL);
}

/// The mannequin, with the left arm's last key in Walk taken from the middle of the lap.
fn with_a_seam() -> Vec<u8> {
    let mut bytes = std::fs::read(MANNEQUIN).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let gltf: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
    let index = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let walk = items(&gltf["animations"]).iter().find(|clip| clip["name"] == "Walk").unwrap();
    let is_the_arm = |channel: &&Value| gltf["nodes"][index(&channel["target"]["node"])]["name"] == "upper_arm.L";
    let sampler = &items(&walk["channels"]).iter().find(is_the_arm).unwrap()["sampler"];
    let keys = &gltf["accessors"][index(&walk["samplers"][index(sampler)]["output"])];
    let start = 28 + length + index(&gltf["bufferViews"][index(&keys["bufferView"])]["byteOffset"]);
    let [middle, last] =
        [index(&keys["count"]) / 2, index(&keys["count"]) - 1].map(|key| start + index(&keys["byteOffset"]) + 16 * key);
    bytes.copy_within(middle..middle + 16, last);
    bytes
}

#[test]
fn a_repaired_model_is_as_predicted() {
    let model = scratch("models").with_extension("glb");
    let repaired = model.with_file_name("repaired.glb");
    std::fs::write(&model, with_a_seam()).unwrap();
    let capture =
        |model: &Path| play("seam", &WALKS, &Advice { model: Some(model.into()), ..Advice::default() }, None).0;
    let (said, advice) = cure(&capture(&model), VALUES[1]);
    assert!(advice.says("Give it with `--set` to `fadescope cure MODEL.glb --clips OUT.glb`"), "{said:#}");
    assert!(advice.setting(&["clips.Walk.close_seam".into()]).is_some());
    report("cure", &model, &["--set", "clips.Walk.close_seam=true", "--clips", repaired.to_str().unwrap()]);
    let [was, predicted] = ["before", "after"].map(|side| number(&said[side]["loop_seam"]["worst"]));
    let real = worst(&report("check", &capture(&repaired), &[]), "loop_seam");
    assert!(was > 0.05 && (real - predicted).abs() <= 0.01, "{was} m, predicted {predicted}, really {real}");
}

#[test]
fn with_no_cures_the_smoother_hides_pops_and_ends_on_bevys_own_pose() {
    let script = Script { fade: 0.0, ..TAPS };
    let [before, after] = [None, Some(Smoother::default())].map(|smoother| {
        let (path, poses) = play("no-cures", &script, &Advice::default(), smoother);
        (worst(&report("check", &path, &[]), "pop"), poses.last().cloned())
    });
    assert!(before.0 > 0.2 && after.0 < 0.03, "{} m became {}", before.0, after.0);
    assert_eq!(before.1, after.1);
}

#[test]
fn the_smoother_changes_nothing_in_steady_play() {
    let (_, advice) = cure(&play("steady", &STOPS, &Advice::default(), None).0, &["--set", "foot_lock.enabled=true"]);
    assert!(parse(&advice.cures)["lock"].is_object());
    for switches in [&[(0, IDLE)], &[(0, WALK)], &[(0, RUN)]] {
        let [plain, smoothed] = [None, Some(Smoother::new(&advice.cures).unwrap())]
            .map(|smoother| play("steady", &Script { switches, ..WALKS }, &Advice::default(), smoother).1);
        assert!(plain == smoothed, "{switches:?}");
    }
}

#[test]
fn a_joint_that_no_clip_writes_any_more_gains_no_offset() {
    let mut game = Game::new();
    game.app.world_mut().entity_mut(game.character).insert(Smoother::default());
    for (clip, frames) in [(0, 30), (1, 3)] {
        game.fade_to(clip, 0);
        game.run(frames);
    }
    let hand = game.hand;
    assert!(game.place(hand).translation.x < -0.5);
    game.player().stop_all();
    game.run(30);
    assert_eq!(game.place(hand).translation.x, 1.0);
}

#[test]
fn cures_that_are_wrong_are_refused() {
    let lock = r#"{"chain": [{"name": "hips", "parent": 0}], "legs": []}"#;
    for (text, words) in [
        ("{".to_owned(), "no JSON"),
        (r#"{"fadescope_cures": 2}"#.to_owned(), "version 1"),
        (format!(r#"{{"fadescope_cures": 1, "duration": 0.25, "lock": {lock}}}"#), "a wrong one"),
    ] {
        assert!(Smoother::new(&text).err().unwrap().contains(words));
    }
}
