use proptest::prelude::*;

use super::Input;
use crate::import::test_gltf::TestGltf;
use crate::plan::Plan;
use crate::player::{Keys, Source, State};
use crate::setup::Setup;
use crate::testing::{any_input, built, bundled, play, seeded};
use crate::text;

fn plan_error(setup: &str) -> String {
    Plan::new(bundled("").character.models.clone(), Setup::parse(setup, None).unwrap()).unwrap_err().to_string()
}

#[test]
fn scripts_as_people_type_them_give_the_same_input() {
    let plan = bundled("");
    let clean =
        Input::parse_script("0.5 W Shift\n1 yaw 90\n1.5 play Wave speed=1.5 refresh\n2 -\n4 end", &plan).unwrap();
    let typed = "\u{feff}# go\r\n0,5\tw+SHIFT\r\n1s Yaw 90° # turn\r\n\r\n1.5 PLAY “wave” Speed = 1,5 refresh\r\n2 -";
    let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Input::parse_script(&text::decode(&utf16).unwrap(), &plan).unwrap(), clean);
}

#[test]
fn script_errors_name_the_line() {
    for (script, wanted) in [
        ("1 W\n0.5 -", "line 2: time goes backward"),
        ("1 end\n2 W", "line 2: this line comes after `end`"),
        ("1 Shfit", "line 1: unknown word `Shfit`; did you mean `Shift`?"),
        ("1 play Wav", "line 1: there is no clip named `Wav`; did you mean `Wave`?"),
        ("1 play Wave speed=0", "line 1: `speed=0`: 0 is out of range"),
        ("nan W", "line 1: expected a time"),
        ("1e12 end", "line 1: the take lasts"),
        ("# nothing", "the script is empty"),
    ] {
        let error = Input::parse_script(script, &bundled("")).unwrap_err().to_string();
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[test]
fn a_tap_between_two_ticks_is_held_for_one() {
    let trace = play(&bundled(""), "0.101 Space; 0.102 -; 0.2 end");
    let held: Vec<usize> = (0..trace.len()).filter(|&tick| trace.row(tick).keys == Keys::SPACE).collect();
    assert_eq!((held, trace.row(7).state), (vec![7], State::Jump));
}

#[test]
fn the_same_clip_changes_nothing_unless_refreshed() {
    let trace = play(&bundled(""), "0 play Wave; 0.5 play Wave speed=3; 1 play Wave refresh; 1.5 end");
    assert_eq!(trace.transitions_in(0..trace.len()).map(|fade| fade.tick).collect::<Vec<_>>(), [0, 60]);
    assert_eq!(trace.frame(59).base().current().speed, 1.0);
}

#[test]
fn each_key_comes_from_the_narrowest_table_that_has_it() {
    let plan = bundled(
        "fade.half_life = 3\n[transitions]\nany.run_stop = { duration = 1, curve = 'ease-in' }\n\
         move.run_stop.duration = 2\nidle.walk.duration = 4\nIdle.Walk.duration = 5",
    );
    let [idle, walk, stop] = ["Idle", "Walk", "RunStop"].map(|name| Source::Clip(plan.find_clip(name).unwrap()));
    let fade = plan.timing(plan.move_source(), stop).fade;
    assert_eq!((fade.duration, fade.curve.name(), fade.half_life), (2.0, "ease-in", 3.0));
    assert_eq!(
        [(idle, stop), (idle, walk), (walk, idle)].map(|(a, b)| plan.timing(a, b).fade.duration),
        [1.0, 5.0, 0.25]
    );
}

#[test]
fn unknown_names_and_circles_are_errors() {
    assert!(plan_error("roles.walk = 'Wlak'").contains("did you mean `Walk`?"));
    assert!(plan_error("transitions.move.runstop.duration = 1").contains("did you mean"));
    assert!(plan_error("clips.Rnu.speed = 2").contains("did you mean `Run`?"));
    assert!(plan_error("clips.A.source = 'B'\nclips.B.source = 'A'").contains("circular: A → B → A"));
    assert!(plan_error("clips.A = { source = 'Walk', range = [0, 9] }").contains("outside the clip"));
}

#[test]
fn cut_and_joined_clips_keep_their_events_and_travel() {
    let plan = bundled("clips.Half = { source = 'Walk', range = [0.5, 1] }\nclips.Long.source = ['Half', 'Walk']");
    let long = plan.find_clip("Long").unwrap();
    let times: Vec<f64> =
        plan.character.clips[long.index()].events.iter().map(|event| (event.time * 100.0).round()).collect();
    assert_eq!((plan.clip(long).duration, times), (1.5, vec![35.0, 85.0, 135.0]));
    assert!((plan.clip(long).travel.per_lap().y - 1.8).abs() < 0.01);
}

#[test]
fn missing_roles_never_stop_the_user() {
    let trace =
        play(&bundled("roles = { idle = '', run = '', run_stop = '', jump = '' }"), "0 W Shift; 2 Space; 3 end");
    assert_eq!((trace.row(120).state, trace.frame(120).base().current().name()), (State::Idle, "Rest"));
    assert_eq!(trace.events_in(0..120).count(), 4, "the walk serves as both, and its events fire once");
}

/// Two blocks that stand for feet, in centimetres, each sliding along +Z for half of a 1 s lap.
fn in_place_walker() -> TestGltf {
    let mut gltf = TestGltf::new();
    let hips = gltf.node("a", None, [0.0, 100.0, 0.0]);
    gltf.mesh(hips, &[[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [0.0, 70.0, 0.0]]);
    let clips = [gltf.clip("Walk"), gltf.clip("Run")];
    for (side, x) in [-10.0, 10.0].into_iter().enumerate() {
        let foot = gltf.node("b", Some(hips), [x, -100.0, 0.0]);
        gltf.mesh(foot, &[[0.0, 0.0, -5.0], [0.0, 0.0, 5.0], [0.0, 8.0, 0.0]]);
        for (index, clip) in clips.into_iter().enumerate() {
            let lap = [[x, -100.0, -30.0], [x, -100.0, 0.0], [x, -100.0, 30.0], [x, -70.0, 0.0]];
            let keys: Vec<f32> = (0..5).flat_map(|key| lap[(key + 2 * (side + index)) % 4]).collect();
            gltf.keys(clip, foot, "translation", &[0.0, 0.25, 0.5, 0.75, 1.0], &keys);
        }
    }
    gltf
}

#[test]
fn scale_facing_feet_speed_and_phase_are_guessed_without_names() {
    let plan = built(&in_place_walker(), "");
    assert_eq!(
        (plan.character.placement.scale, plan.character.placement.facing, plan.character.feet.feet.len()),
        (0.01, 180.0, 2)
    );
    assert_eq!((plan.character.clips[0].ground_speed, plan.clips[1].phase_shift), (1.2, 0.5));
    let trace = play(&plan, "0 W; 2 end");
    assert!((trace.frame(119).z - trace.frame(59).z - 1.2).abs() < 1e-6);
}

#[test]
fn resolving_the_guesses_changes_nothing() {
    let plan = built(&in_place_walker(), "");
    let setup = Setup::parse(&plan.resolved_setup().unwrap().text(), None).unwrap();
    assert_eq!(setup.settings().facing, Some(180.0));
    assert_eq!(Plan::new(plan.character.models.clone(), setup).unwrap().clips, plan.clips);
}

#[test]
fn a_matched_run_stop_starts_on_the_foot_that_is_down() {
    let plan = bundled("transitions.move.run_stop.start = 'match'");
    let start = |release: f64| {
        let trace = play(&plan, &format!("0 W Shift; {release} -; 3.5 end"));
        trace.transition(1).unwrap().switch.fade.start * plan.clip(plan.roles.run_stop.unwrap()).duration
    };
    let (one_foot, other_foot) = (start(2.0), start(2.35));
    assert!((0.2..0.5).contains(&(one_foot - other_foot).abs()), "about one step apart: {one_foot}, {other_foot}");
}

#[test]
fn clips_start_at_their_first_key_or_at_zero() {
    let mut gltf = TestGltf::new();
    let (node, clip) = (gltf.node("joint", None, [0.0; 3]), gltf.clip("Idle"));
    gltf.keys(clip, node, "scale", &[0.25, 1.0], &[1.0; 6]);
    let durations =
        ["first-key", "zero"].map(|start| built(&gltf, &format!("character.clip_start = '{start}'")).clips[0].duration);
    assert_eq!(durations, [0.75, 1.0]);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn an_exported_script_reads_back_the_same(input in any_input(0.3)) {
        prop_assert_eq!(Input::parse_script(&input.to_script(), &bundled("")).unwrap(), input);
    }
}
