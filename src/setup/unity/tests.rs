use super::fixture::{TestProject, controller};
use super::{Translation, translate};
use crate::error::Result;

const HERO: &str = "Logic/Hero.controller";

pub(super) fn translated(project: &TestProject, name: &str) -> Result<Translation> {
    translate(&project.path(name), &[], &project.path("setup.toml"))
}

#[track_caller]
pub(super) fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[test]
fn a_controller_becomes_a_machine() {
    let Translation { text, warnings, .. } = translated(&TestProject::new(), HERO).unwrap();
    assert_has(
        &text,
        &[
            "models = [\n    \"Art/Hero.fbx\",\n]",
            "Speed = { guess = \"damp(Speed, moving * if(Shift, 5, 2), 0.1)\" }",
            "Jump = { trigger = false, guess = \"pressed(Space)\" }",
            "\"Air Style\" = 2\n\"Arms weight\" = 0",
            "[layers.Arms]\nweight = \"'Arms weight'\"\nadditive = true\nmask = [\"Spine\"]",
            "[states.\"Idle (Air)\"]\nplay = \"Idle (Air) clip\"\ngroup = \"Air\"\nspeed = 2",
            "[transitions.any.Flip]\nwhen = \"Jump and 'Air Style' == 2\"",
            "[transitions.any.\"Idle (Air)\"]\nwhen = \"Jump\"",
            "[transitions.Idle.Move]\nwhen = \"Speed > 0.1\"\nduration = 0.1\nstart_phase = 0.5\ninterruptible = false",
            "interruptible = \"source\"\nordered = true",
            "[transitions.Flip.Move]\nwhen = \"time >= 0.9\"\nduration_laps = 0.2",
            "[blends.Move]\nby = \"Speed\"\nat.Stride = 2\nat.\"Stride (2×)\" = 5",
            "[clips.Start]\nloop = false\nbake_travel = true",
            "[clips.Stride]\nloop = true\nclose_seam = true",
            "[clips.\"Start (reversed)\"]\nsource = \"Start\"\nloop = false\nreverse = true",
            "[clips.\"Idle (Air) clip\"]\nmissing = true",
        ],
    );
    assert!(!text.contains("Left over"));
    assert_eq!(warnings.len(), 3, "{warnings:?}");
    assert_has(&warnings.concat(), &["script is not run: state `Idle`", "has its GUID: state `Idle (Air)`"]);
}

#[test]
fn entry_adds_no_way_that_its_transition_rules_out() {
    let project = TestProject::new();
    let ways_in = |test: u8| {
        let jump = "{m_ConditionMode: 1, m_ConditionEvent: Jump, m_EventTreshold: 0}";
        let style = format!("{{m_ConditionMode: {test}, m_ConditionEvent: Air Style, m_EventTreshold: 2}}");
        project.write(HERO, controller().replace(jump, &style));
        let text = translated(&project, HERO).unwrap().text;
        assert!(!text.contains("2 and 'Air Style'"), "{text}");
        ["any.Flip]", "any.\"Idle (Air)\"]"].map(|table| text.contains(table))
    };
    let (equals, differs) = (6, 7);
    assert_eq!([ways_in(equals), ways_in(differs)], [[true, false], [false, true]]);
}

#[test]
fn an_override_controller_swaps_clips() {
    let project = TestProject::new();
    let Translation { text, assets, .. } = translated(&project, "Tired.overrideController").unwrap();
    assert_has(&text, &["[states.Idle]\nplay = \"Stride\""]);
    assert!(assets[0].ends_with(HERO));
}

#[test]
fn a_clip_whose_file_is_gone_or_is_a_pointer_keeps_what_its_meta_knows() {
    let project = TestProject::new();
    let stride =
        "[clips.Stride]\nmissing = true\nduration = 1\nevents = [{ time = 0.25, name = \"Step\" }]\nloop = true";
    project.write("Art/Hero.fbx", "version https://git-lfs.github.com/spec/v1\n");
    let Translation { text, warnings, .. } = translated(&project, HERO).unwrap();
    assert_has(&text, &[stride]);
    assert_has(&warnings.concat(), &["git lfs pull", "state `Move` (`Stride`)", "mask is left out"]);
    std::fs::remove_file(project.path("Art/Hero.fbx")).unwrap();
    assert_has(&translated(&project, HERO).unwrap().text, &[stride, "no model was found"]);
}

#[test]
fn a_prefab_names_the_character() {
    let (project, guid) = (TestProject::new(), "b0000000000000000000000000000000");
    project.write("Other.fbx", crate::import::test_fbx::text("Pose"));
    project.write("Other.fbx.meta", format!("guid: {guid}\n"));
    let animator = format!("m_Avatar: {{fileID: 9, guid: {guid}}}\n  m_Controller: {{fileID: 1, guid: c{:031}}}", 0);
    project.write("Player.prefab", format!("%YAML 1.1\n--- !u!95 &1\nAnimator:\n  {animator}\n"));
    assert_has(
        &translated(&project, HERO).unwrap().text,
        &["models = [\n    \"Other.fbx\",\n    \"Art/Hero.fbx\",\n]"],
    );
}

#[test]
fn what_cannot_be_read_is_told_with_its_remedy() {
    let (project, whole) = (TestProject::new(), controller());
    let error = |bytes: &[u8]| {
        project.write(HERO, bytes);
        translated(&project, HERO).unwrap_err().to_string()
    };
    assert_has(&error(&[0, 0, 0, 0, 0, 0, 9, 1, 0, 0, 0, 22]), &["Hero.controller: ", "binary", "Force Text"]);
    assert_has(&error(b"version https://git-lfs.github.com/spec/v1\n"), &["Git LFS pointer", "git lfs pull"]);
    assert_has(&error(whole.replace("AnimatorState:", "State:").as_bytes()), &["line ", "Unity 4", "Unity 5 or later"]);
    assert_has(&error(whole.replace("  m_Motion: {fileID: 20}", "<<<<<<< HEAD").as_bytes()), &["merge conflict"]);
    assert_has(
        &error(whole.replace("m_ExitTime: 0.9", "m_ExitTime: 0,9").as_bytes()),
        &["state `Idle`", "m_ExitTime", "`0,9`"],
    );
    for length in (10..whole.len() - 4).step_by(37) {
        project.write(HERO, &whole[..length]);
        let told = translated(&project, HERO).map_or_else(|error| error.to_string(), |made| made.warnings.concat());
        assert_has(&told, &["Hero.controller: ", "cut short", "save it again"]);
    }
}

/// The fixture with changes to its controller, as a setup.
fn changed(changes: &[(&str, &str)]) -> Translation {
    let project = TestProject::new();
    project.write(HERO, changes.iter().fold(controller(), |text, (old, new)| text.replace(old, new)));
    translated(&project, HERO).unwrap()
}

#[test]
fn the_driver_goes_by_how_far_transitions_reach() {
    assert!(!changed(&[]).text.contains("driver"));
    let no_jump = ("m_AnyStateTransitions: [{fileID: 32}]", "m_AnyStateTransitions: []");
    assert_has(&changed(&[no_jump]).text, &["reach 2 of the 4", "\ndriver = \"code\""]);
    assert_has(&changed(&[no_jump, ("Speed,", "Blend,"), (": Speed", ": Blend")]).text, &["\ndriver = \"player\""]);
    let no_way_out = ("m_Transitions: [{fileID: 30}]", "m_Transitions: []");
    assert_has(&changed(&[no_jump, no_way_out]).text, &["reach 1 of the 4", "\ndriver = \"player\"", "[layers.Arms]"]);
}

#[test]
fn trees_and_multipliers_keep_their_kind() {
    let weighed = [
        ("m_BlendType: 0", "m_BlendType: 4\n  m_NormalizedBlendValues: 1"),
        ("m_Threshold: 2", "m_DirectBlendParameter: Speed"),
        ("m_Threshold: 5", "m_DirectBlendParameter: Air Style"),
    ];
    let weights = "normalize = true\nweights.Stride = \"Speed\"\nweights.\"Stride (2×)\" = \"'Air Style'\"";
    assert_has(&changed(&weighed).text, &[weights]);
    let directional = [("m_BlendType: 0", "m_BlendType: 1"), ("m_Threshold: 5", "m_Position: {x: 0, y: 1}")];
    assert_has(&changed(&directional).text, &["sectors = true"]);
    let multiplied = ("m_Speed: 2", "m_Speed: 2\n  m_SpeedParameterActive: 1\n  m_SpeedParameter: Speed");
    assert_has(&changed(&[multiplied]).text, &["speed = 2\nmultiplier = \"Speed\""]);
}

#[test]
fn write_defaults_off_keeps_joints_on_the_base_layer() {
    let Translation { text, warnings, .. } = changed(&[("m_Speed: 1\n", "m_WriteDefaultValues: 0\n")]);
    assert_has(&text, &["[states.Move]\nplay = \"Move\"\nkeep_unkeyed = true"]);
    assert_has(&warnings.concat(), &["Write Defaults is taken to be on, above the base layer: state `Empty`"]);
}

#[test]
fn walking_gives_way_to_running_unless_a_transition_waits_for_the_run_to_end() {
    let flags = (
        "- {m_Name: Jump,",
        "- {m_Name: isWalking, m_Type: 4}\n  - {m_Name: isRunning, m_Type: 4}\n  - {m_Name: Jump,",
    );
    assert_has(&changed(&[flags]).text, &["isWalking = { guess = \"moving and not Shift\" }"]);
    let slows = ("m_ConditionMode: 4, m_ConditionEvent: Speed", "m_ConditionMode: 2, m_ConditionEvent: isRunning");
    assert_has(&changed(&[flags, slows]).text, &["isWalking = { guess = \"moving\" }"]);
}

#[test]
fn a_missing_clip_is_as_long_as_its_untouched_transition_implies() {
    let duration_with = |exit: &str| {
        let fade = format!("m_ExitTime: {exit}\n  m_HasFixedDuration: 1\n  m_TransitionDuration: 0.25");
        let text = changed(&[("m_ExitTime: 0.9\n  m_TransitionDuration: 0.2", &fade)]).text;
        text.split_once("missing = true\nduration = ").and_then(|(_, rest)| rest.lines().next().map(str::to_owned))
    };
    assert_eq!(["0.8660714", "0.9", "0.8123457"].map(duration_with), [Some("1.866667".to_owned()), None, None]);
}

#[test]
fn states_keep_their_places_and_pages_do_not_overlap() {
    let at = |id: u32, x: i32, y: i32| {
        (
            format!("{{m_State: {{fileID: {id}}}}}"),
            format!("{{m_State: {{fileID: {id}}}, m_Position: {{x: {x}, y: {y}}}}}"),
        )
    };
    let places = [at(10, -100, 50), at(11, 200, 20), at(12, 0, 0), at(13, 0, 70)];
    let text = changed(&places.each_ref().map(|(old, new)| (old.as_str(), new.as_str()))).text;
    let written: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("place = ")).collect();
    assert_eq!(written, ["[0, 30]", "[300, 0]", "[580, 0]", "[580, 70]"]);
}
