//! Machines on the bundled character, judged by their frames.

use std::sync::Arc;

use glam::Vec3;
use proptest::prelude::*;

use super::{Action, Input, Simulation, simulate};
use crate::character::Models;
use crate::import::test_gltf::TestGltf;
use crate::machine::Outcome;
use crate::plan::Plan;
use crate::posing::Poser;
use crate::setup::Setup;
use crate::testing::{any_input, any_setup, built, bundled, play, seeded};
use crate::trace::Trace;

fn try_plan(setup: &str) -> crate::error::Result<Arc<Plan>> {
    static MODELS: std::sync::LazyLock<Arc<Models>> = std::sync::LazyLock::new(|| Models::bundled().unwrap());
    Plan::new(MODELS.clone(), Setup::parse(setup, None)?)
}

/// Each change, as `tick:state`.
pub(super) fn changes(setup: &str, script: &str) -> String {
    let trace = play(&bundled(setup), script);
    let all = trace.changes.range(0..trace.changes.len());
    all.map(|(tick, change)| format!("{tick}:{}", trace.legend.state_name(change.to))).collect::<Vec<_>>().join(" ")
}

fn place(plan: &Plan, trace: &Trace, tick: usize, node: &str) -> Vec3 {
    let mut poser = Poser::new(&plan.character, trace);
    let (mut pose, mut matrices) = (poser.blank(), plan.character.body.matrices());
    poser.output(tick, &mut pose);
    poser.place(&pose, trace.frame(tick).world_from_character(), &mut matrices);
    matrices[plan.character.models.find_node(node).unwrap()].translation.into()
}

#[test]
fn expressions_have_their_values() {
    for (text, value) in [
        ("1 + 2 * 3 - -4 / 2", 9.0),
        ("not 1 < 0 and !0 || 0", 1.0),
        ("0.1 + 0.2 == 0.3", 1.0),
        ("0.1 + 0.2 > 0.3", 0.0),
        ("1 / 0 + 1e308 * 10", 0.0),
        ("min(3, 2, 5) + max(1, 2) + abs(-1) + clamp(7, 0, 2)", 7.0),
        ("lerp(1, 2, 3) + hypot(3, 4) + if(0, 1, 2)", 11.0),
        ("atan2(1, 1)", 45.0),
        ("approach(0, 5, 2) + damp(0, 8, dt) + damp(1, 3, 0)", 9.0),
        ("'two words' + time", 5.0),
        ("since(Q) + W + pressed(W) + in(Idle) + grounded + camera_yaw", 1e9 + 34.0),
    ] {
        let plan = bundled(&format!("[params]\n'two words' = 2\ntime = 3\nx = \"{text}\"\n[states.Idle]"));
        assert_eq!(play(&plan, "0 W; 0 yaw 30; 1 end").frame(0).param(2), value, "{text}");
    }
}

#[test]
fn a_mistake_names_its_key_and_the_nearest_name() {
    for (setup, message) in [
        ("[states.Idel]", "line 1, states.Idel: there is no blend or clip named `Idel`; did you mean `Idle`?"),
        (
            "[states.Idle]\n[transitions.Idle.Idle]\nwhen = 'movin'",
            "line 3, transitions.Idle.Idle.when: there is no param or key named `movin`; did you mean `moving`?",
        ),
        ("[states.Idle]\nspeed = '1 < 2 < 3'", "do not chain"),
        ("[states.Idle]\nspeed = 'time = 1'", "expected `==`, which compares at letter 6"),
        (&format!("[states.Idle]\nspeed = '{}1'", "(".repeat(99)), "nested over 32 deep"),
        ("[states.A]\n[blends.A]\nby = 1\nat.B = 0\n[blends.B]\nby = 1\nat.A = 0", "circular: A → B → A"),
        ("[states.A]\n[blends.A]\nby = 1\nat = { Walk = 0, Run = 0 }", "blends.A.at.Run: `Walk` is at the same point"),
        ("[states.Idle]\n[layers.Arms]", "layers.Arms: it has no state"),
        ("[states.Idle]\n[states.Wave]\nlayer = 'A'\n[layers.A]\n[transitions.Idle.Wave]", "different layers"),
        ("[states.Idle]\n[transitions.Idle.Idel]", "did you mean `Idle`?"),
        ("[states.Idle]\n[transitions.Any.Idle]\nwhen = 1", "did you mean `any`"),
        ("[states.Idle]\nspeed = 'Idle'", "did you mean `in(Idle)`?"),
        ("[params]\nx = 1", "no [states]"),
    ] {
        let error = try_plan(setup).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn what_can_never_happen_is_a_warning() {
    let plan = bundled(
        "[states.Idle]\n[states.Walk]\n[states.Run]\n[states.Wave]\n[transitions.Idle]\nWalk.when = 'moving'\nRun.when = 'Shift and moving'",
    );
    let [lost, hidden] = &plan.surprises()[..] else { panic!("{:?}", plan.surprises()) };
    assert!(lost.starts_with("states.Wave") && hidden.starts_with("transitions.Idle.Run"));
}

#[test]
fn a_condition_hides_only_those_that_imply_it() {
    for (first, second, is_hidden) in [
        ("h > 0.1", "h > 0.5 and E", true),
        ("h > 0.5", "h > 0.1", false),
        ("h > 1", "h >= 1", false),
        ("E or Q", "E", true),
        ("E", "E or Q", false),
        ("true", "E", true),
    ] {
        let plan = bundled(&format!(
            "[states.Idle]\n[states.Walk]\n[states.Run]\n[transitions.Idle]\nWalk.when = '{first}'\nRun.when = '{second}'"
        ));
        assert_eq!(plan.surprises().len(), usize::from(is_hidden), "{first}, {second}");
    }
}

#[test]
fn a_transition_starts_from_a_group_or_a_list_and_waits_for_an_event() {
    let states = "params.left = 0\n[states]\nWalk = { group = 'G', on_exit.left = 'time' }\nRun.group = 'G'\nIdle = {}\n[transitions]\n";
    let setup = format!(
        "{states}G.Idle.when = 'pressed(Q)'\nback.Run = {{ from = ['Idle', 'Walk'], when = 'E', start = 'phase' }}"
    );
    assert_eq!(changes(&setup, "0.5 E; 1 Q; 2 E; 3 end"), "30:Run 60:Idle 120:Run");
    let frame = play(&bundled(&setup), "0.5 E; 1 end");
    assert!(
        (frame.frame(30).param(0) - 0.5).abs() < 1e-9
            && (frame.changes[0].1.switch.unwrap().fade.start - 0.5).abs() < 1e-9
    );
    // The left foot lands at 0.85 s, and the right at 0.35 s.
    assert_eq!(
        changes(&format!("{states}Walk.Idle.when = 'after(step_right) and event(step_left)'"), "2 end"),
        "51:Idle"
    );
}

#[test]
fn a_fade_is_interrupted_only_by_whom_it_names() {
    let setup = |whose: &str| {
        format!(
            "[states]\nIdle = {{}}\nWalk = {{}}\nRun = {{}}\nWave = {{}}\n[transitions]\nIdle.Walk = {{ when = 'W', duration_laps = 0.25, interruptible = {whose} }}\nIdle.Wave.when = 'E'\nWalk.Run.when = 'E'"
        )
    };
    for (whose, then) in [
        ("true", "30:Run"),
        ("false", "60:Run"),
        ("'source'", "30:Wave"),
        ("'source', ordered = true", "60:Run"),
        ("'source-then-destination'", "30:Wave"),
        ("'destination-then-source'", "30:Run"),
    ] {
        assert_eq!(changes(&setup(whose), "0 W; 0.5 E; 2 end"), format!("0:Walk {then}"), "{whose}");
    }
}

#[test]
fn an_ordered_transition_from_any_gives_way_only_to_earlier_ones() {
    let setup = |ordered: bool| {
        format!(
            "[states]\nIdle = {{}}\nWalk = {{}}\nRun = {{}}\nWave = {{}}\n[transitions]\nany.Wave.when = 'Q'\n\
            any.Walk = {{ when = 'pressed(W)', duration = 1, ordered = {ordered} }}\nany.Run.when = 'E'"
        )
    };
    assert_eq!(changes(&setup(false), "0 W; 0.5 E; 2 end"), "0:Walk 30:Run");
    assert_eq!(changes(&setup(true), "0 W; 0.5 E; 2 end"), "0:Walk 60:Run");
    assert_eq!(changes(&setup(true), "0 W; 0.5 Q; 2 end"), "0:Walk 30:Wave");
}

#[test]
fn a_jump_by_code_rises_and_lands() {
    let setup = "[states]\nIdle = {}\nJump.motion = { up = '3 - 10 * seconds', right = 1 }\n[transitions]\nIdle.Jump.when = 'pressed(Space)'\nJump.Idle.when = 'grounded'";
    let trace = play(&bundled(setup), "0 Space; 1 end");
    assert!(
        (trace.frame(17).y - 0.425).abs() < 1e-3 && trace.frame(59).y == 0.0 && (trace.frame(59).x + 0.6).abs() < 0.02
    );
}

#[test]
fn a_layer_moves_its_mask_alone_and_an_additive_one_starts_from_nothing() {
    let hands = |layer: &str, tick: usize| {
        let plan = bundled(&format!("[states]\nIdle = {{}}\nWave.layer = 'Arm'\n[layers.Arm]\n{layer}"));
        ["hand.L", "hand.R"].map(|hand| place(&plan, &play(&plan, "2 end"), tick, hand))
    };
    let ([left, right], waving) = (hands("weight = 0", 10), hands("mask = ['shoulder.R']", 10));
    assert!(waving[0] == left && waving[1].y > right.y + 0.5);
    assert!(hands("mask = ['chest', '-neck', '-shoulder.R']", 10)[1].distance(right) < 0.1);
    assert!(hands("additive = true", 119)[1].distance(hands("weight = 0", 119)[1]) < 1e-4);
    assert!(hands("additive = true", 10)[1].distance(right) > 0.02);
}

#[test]
fn a_layer_that_is_interrupted_does_not_jump_if_it_holds_its_pose() {
    for fade in ["interrupt = 'freeze'", "interrupt = 'extrapolate'", "blend = 'inertial'"] {
        let plan = bundled(&format!(
            "fade.{fade}\n[states]\nIdle = {{}}\nDown = {{ layer = 'Arm', play = '' }}\nWave.layer = 'Arm'\n[layers.Arm]\n[transitions]\nDown.Wave.when = 'E'\nWave.Down.when = 'not E'"
        ));
        let trace = play(&plan, "0.1 E; 0.25 -; 0.3 E; 0.4 -; 1 end");
        let path: Vec<Vec3> = (0..60).map(|tick| place(&plan, &trace, tick, "hand.R")).collect();
        let longest = path.windows(2).map(|two| two[0].distance(two[1])).fold(0.0, f32::max);
        assert!((0.03..0.2).contains(&longest), "{fade}: {longest}");
    }
}

#[test]
fn a_clip_that_turns_its_root_turns_the_character_and_not_the_pose_as_well() {
    let mut gltf = TestGltf::new();
    let root = gltf.node("root", None, [0.0, 1.0, 0.0]);
    let nose = gltf.node("nose", Some(root), [0.0, 0.0, 0.5]);
    [root, nose]
        .into_iter()
        .for_each(|node| _ = gltf.mesh(node, &[[0.0, -1.0, 0.0], [0.1, 0.0, 0.0], [0.0, 0.8, 0.0]]));
    let (clip, half) = (gltf.clip("Turn"), 0.5f32.sqrt());
    gltf.keys(clip, root, "rotation", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, half, 0.0, half]);
    let plan = built(&gltf, "character.facing = 0\n[states.Turn]");
    let trace = play(&plan, "2 end");
    assert!((trace.frame(89).heading - 135.0).abs() < 0.1, "{}", trace.frame(89).heading);
    assert!(
        (place(&plan, &trace, 89, "nose") - place(&plan, &trace, 89, "root"))
            .distance(Vec3::new(half, 0.0, -half) / 2.0)
            < 0.01
    );
}

#[test]
fn any_tick_says_which_term_held_a_transition_back() {
    let plan =
        bundled("[states.Idle]\n[states.Run]\n[transitions.Idle.Run]\nwhen = 'moving and not (E or seconds < 10)'");
    let input = Input::parse_script("0 W\n12 end", &plan).unwrap();
    let simulation = Simulation::replay(&plan, &input).1;
    let verdict = |tick: usize| simulation.explain(&input, tick..tick + 1, |_| {}).unwrap().remove(0);
    let blamed: Vec<_> = verdict(540)
        .clauses
        .into_iter()
        .filter(|clause| clause.holds_back)
        .map(|clause| (clause.text, clause.values))
        .collect();
    assert_eq!(blamed, [("not seconds < 10".to_owned(), vec![("seconds".to_owned(), 9.0)])]);
    assert_eq!([599, 600].map(|tick| verdict(tick).outcome), [Outcome::False, Outcome::Taken]);
}

#[test]
fn unkeyed_joints_stay_as_they_were_left() {
    let fades = ["duration = 0", "duration = 0.5", "duration = 2\ninterrupt = 'freeze'"];
    for (fade, keeps) in fades.into_iter().flat_map(|fade| [(fade, true), (fade, false)]) {
        let empty = format!("{{ play = '', motion = 'none', keep_unkeyed = {keeps} }}");
        let plan = bundled(&format!("states = {{ Run.motion = 'none', A = {empty}, B = {empty} }}\n[fade]\n{fade}"));
        let trace = play(&plan, "0.3 goto A; 1.5 goto B; 2 goto A; 5 end");
        // The run last had weight just before the cut, at the fade's end, or when that was interrupted.
        let last = [17, 47, 89][fades.iter().position(|other| *other == fade).unwrap()];
        let running = bundled("states.Run.motion = 'none'");
        let wanted = place(&running, &play(&running, "2 end"), last, "head");
        assert_eq!(place(&plan, &trace, 299, "head").distance(wanted) < 1e-4, keeps, "{fade}");
    }
}

/// The shares of a blend's clips on the first tick, in hundredths.
fn shares(blend: &str) -> Vec<i32> {
    let trace = play(&bundled(&format!("[states.A]\n[blends.A]\n{blend}")), "1 end");
    trace.frame(0).base().current().leaves().map(|leaf| (leaf.share * 100.0).round() as i32).collect()
}

#[test]
fn sectors_blend_two_directions_and_the_middle() {
    let cross = "sectors = true\nat = { Walk = [0, 1], Run = [2, 0], Jump = [0, -1], Wave = [-1, 0] }";
    let with_middle = cross.replace(" }", ", Idle = [0, 0] }");
    for (point, wanted) in [
        ("0, 0", [0, 0, 0, 0, 100]),
        ("0, 0.5", [50, 0, 0, 0, 50]),
        ("0.5, 0.25", [25, 25, 0, 0, 50]),
        ("-3, -1", [0, 0, 25, 75, 0]),
    ] {
        assert_eq!(shares(&format!("by = [{point}]\n{with_middle}")), wanted, "{point}");
    }
    assert_eq!(shares(&format!("by = [0, 0.6]\n{cross}")), [70, 10, 10, 10]);
    assert_eq!(
        shares("by = [0, 1]\nsectors = true\nat = { Walk = [0, 1], Run = [0, -1], Idle = [0, 0] }"),
        [100, 0, 0]
    );
}

#[test]
fn weights_leave_what_they_lack_to_the_rest_pose() {
    assert_eq!(shares("weights = { Walk = 0.2, Run = '0.1 * 3', Wave = -1 }"), [20, 30, 0, 50]);
    assert_eq!(shares("weights = { Walk = 1, Run = 3 }"), [25, 75, 0]);
    assert_eq!(shares("normalize = true\nweights = { Walk = 0.2, Run = 0.3 }"), [40, 60, 0]);
    assert_eq!(shares("normalize = true\nweights = { Walk = 0 }"), [0, 100]);
}

#[test]
fn a_negative_multiplier_retraces_the_way_and_its_events() {
    let clip = "clips.Walk.events = [{ time = 0.1, name = 'a' }, { time = 0.5, name = 'b' }]";
    let plan = bundled(&format!("{clip}\nstates.Walk = {{ speed = 2, multiplier = 'if(T, -1, 1)' }}"));
    let trace = play(&plan, "0 T; 1 -; 2 end");
    assert!(trace.frame(59).world_from_character().translation.z < -1.0);
    for tick in 0..59 {
        let [out, back] = [tick, 118 - tick].map(|tick| place(&plan, &trace, tick, "hips"));
        assert!(out.distance(back) < 1e-3, "tick {tick}");
        assert!((0.0..=1.0).contains(&trace.frame(tick).base().current().phase()));
    }
    let names: Vec<_> = trace.events.iter().map(|(_, event)| trace.legend.event_label(event)).collect();
    assert!(names.len() >= 6 && names[0].starts_with('b') && names.iter().eq(names.iter().rev()), "{names:?}");
}

/// Plays an input under the built-in player and under the machine that it writes out, and compares every frame.
fn assert_plays_as_the_player(setup: &str, input: impl Fn(&Arc<Plan>) -> Input) {
    let player = bundled(setup);
    let (machine, input) = (player.edited(&player.player_as_machine()).unwrap(), input(&player));
    assert!(machine.machine.is_some() && machine.surprises().is_empty(), "{:?}", machine.surprises());
    let [written_out, built_in] = [&machine, &player].map(|plan| simulate(plan, &input));
    assert_eq!(written_out.len(), built_in.len());
    for tick in 0..built_in.len() {
        let [a, b] = [&written_out, &built_in].map(|trace| trace.row(tick));
        // The machine has a state for the walk on the spot, which the player counts as Idle.
        let names: Vec<String> = a.names.iter().map(|name| name.replace("Walk on port", "Idle on port")).collect();
        assert_eq!((names, a.numbers.len()), (b.names, b.numbers.len()), "tick {tick} of {setup}");
        let is_same = a.numbers.iter().zip(&b.numbers).all(|(a, b)| (a - b).abs() < 1e-6 * a.abs().max(1.0));
        assert!(is_same, "tick {tick} of {setup}\n{:?}\n{:?}", a.numbers, b.numbers);
    }
    let events = |trace: &Trace| -> Vec<_> {
        trace.events.iter().map(|(tick, event)| (*tick, event.fired, trace.legend.event_label(event))).collect()
    };
    assert_eq!(events(&written_out), events(&built_in), "{setup}");
}

#[test]
fn the_player_written_out_as_a_machine_plays_the_same_tour() {
    for setup in [
        "",
        "player = { stop_interruptible = true, run_speed = 1.2, jump_exit_time = 0.7 }",
        "transitions.move.run_stop = { duration = 0.1, start = 0.2 }\ntransitions.any.idle.curve = 'ease-out'",
        "rate = 30\nfade = { duration = 0.4, interrupt = 'freeze' }\nevents.min_weight = 0.5",
        "fade.blend = 'inertial'",
        "fade.duration = 0",
        "roles = { run_stop = '', jump = '' }",
        "transitions.idle.walk.start = 'match'",
    ] {
        assert_plays_as_the_player(setup, crate::analysis::tour);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_player_written_out_as_a_machine_plays_any_keys_the_same(setup in any_setup(), mut input in any_input(0.5)) {
        // A machine's blends are always in step and match by their heaviest clip, and it leaves a preview for its first state.
        let setup = setup.replace("blend_sync = false", "blend_sync = true").replace("'match'", "0.1");
        input.entries.retain(|entry| !matches!(entry.action, Action::Play(_)));
        assert_plays_as_the_player(&setup, |_| input.clone());
    }
}

#[test]
fn a_damaged_machine_is_refused_at_its_place_or_runs() {
    const WHOLE: &str = "[params]\npace = 'damp(pace, moving * (1 + Shift), 0.1)'\nhits = 0\n\
        jump = { trigger = 'pressed(Space)', keep = 0.2 }\n\
        [blends.Gait]\nby = 'pace * 1.0'\nat = { Idle = 0, Walk = 1, Run = 2 }\n\
        [blends.Strafe]\nby = ['h * 1.0', 'v + 0.0']\nat = { Idle = [0, 0], Gait = [0, 1], Wave = [1, 0] }\n\
        [layers.Arms]\nweight = '1 - pace / 4'\n\
        [states.Strafe]\nturn = 'input'\nspeed = '1.0 + hits / 10'\n\
        [states.Jump]\non_enter = { hits = 'hits + 1' }\nmotion = { up = '3.0 - 10 * seconds', forward = 'pace * 2' }\n\
        [states.Wave]\nlayer = 'Arms'\nspeed = 'damp(pace, hits, 1)'\n\
        [transitions.any.Jump]\nwhen = 'jump or passed(0.5)'\nto_self = true\nduration = 0.15\n\
        [transitions.Jump.Strafe]\nwhen = 'grounded and seconds > 0.1'\n";
    const WORDS: [&str; 17] =
        ["", "(", ")", "'", "not ", "1e300*", "/0", "-", ",", "é", "Gait", "Strafe", "0", "time", "in(", " or ", "\""];
    let runs_soundly = |plan: &Arc<Plan>| {
        let trace = play(plan, "0 W Shift; 0.3 Space; 1 end");
        (0..60).all(|tick| {
            trace.row(tick).numbers.iter().all(|number| !number.is_nan()) && trace.frame(tick).x.is_finite()
        })
    };
    assert!(runs_soundly(&try_plan(WHOLE).unwrap()));
    let (mut ran, mut refused) = (0, 0);
    for at in 0..WHOLE.len() - 2 {
        for word in WORDS.iter().skip(at % 3).step_by(3) {
            let text = [&WHOLE[..at], word, &WHOLE[at + at % 2..]].concat();
            match try_plan(&text) {
                _ if text == WHOLE => {}
                Ok(plan) => {
                    assert!(runs_soundly(&plan), "{text}");
                    ran += 1;
                }
                Err(error) => {
                    assert!(error.to_string().starts_with("line "), "{error}\n{text}");
                    refused += 1;
                }
            }
        }
    }
    assert!(ran > 100 && refused > 1000, "{ran} ran, and {refused} were refused");
}
