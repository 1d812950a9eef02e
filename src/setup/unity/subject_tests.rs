//! Prefabs, folders of clips and whole projects.

use super::fixture::{CONTROLLER, MODEL, TestProject};
use super::tests::{assert_has, translated};
use crate::import::tests::mutation::{SplitMix, damage_text, rounds};
use crate::open::Sources;
use crate::setup::Role;

/// Writes a file with its `.meta`, and returns a reference to it.
fn add(project: &TestProject, name: &str, text: &str) -> String {
    let guid = format!("{:032x}", twox_hash::XxHash64::oneshot(0, name.as_bytes()));
    project.write(name, text);
    project.write(&format!("{name}.meta"), format!("guid: {guid}\n"));
    format!("{{fileID: 1, guid: {guid},\n        type: 3}}")
}

fn prefab(has_the_controller: bool, root_motion: u8, more: &str) -> String {
    let controller = if has_the_controller { format!("1, guid: {CONTROLLER}") } else { "0".to_owned() };
    format!(
        "%YAML 1.1\n--- !u!95 &5\nAnimator:\n  m_Avatar: {{fileID: 9, guid: {MODEL}}}\n  m_Controller: {{fileID: {controller}}}\n  \
         m_ApplyRootMotion: {root_motion}\n--- !u!137 &6\nSkinnedMeshRenderer:\n  m_Mesh: {{fileID: 4, guid: {MODEL}}}\n\
         --- !u!143 &7\nCharacterController:\n  m_Height: 2\n{more}"
    )
}

fn script(reference: &str) -> String {
    format!("--- !u!114 &8\nMonoBehaviour:\n  m_Script: {reference}\n")
}

/// An instance of another prefab, with one change to its Animator.
fn variant(source: &str, property: &str, value: &str, reference: &str) -> String {
    format!(
        "%YAML 1.1\n--- !u!1001 &77\nPrefabInstance:\n  m_Modification:\n    m_Modifications:\n    - target: {{fileID: 5}}\n      \
         propertyPath: {property}\n      value: {value}\n      objectReference: {reference}\n  m_SourcePrefab: {source}\n"
    )
}

fn anim(name: &str, path: &str) -> String {
    let keys = "[{time: 0, value: {x: 0, y: 0, z: 0}}, {time: 1, value: {x: 9, y: 0, z: 0}}]";
    format!(
        "%YAML 1.1\n--- !u!74 &7400000\nAnimationClip:\n  m_Name: {name}\n  m_EulerCurves: [{{curve: {{m_Curve: {keys}}}, path: {path}}}]\n  \
         m_AnimationClipSettings: {{m_StopTime: 1, m_LoopTime: 1}}\n  m_Events: []\n"
    )
}

fn project() -> TestProject {
    let project = TestProject::new();
    project.write("Art.meta", "guid: f\n");
    project
}

#[test]
fn a_prefab_opens_its_controller_and_a_variant_its_own() {
    let project = project();
    let base = add(&project, "Knight.prefab", &prefab(true, 1, ""));
    assert_has(
        &translated(&project, "Knight.prefab").unwrap().text,
        &["Hero.fbx: Knight.prefab has it", "[states.Flip]"],
    );
    let tired = std::fs::read_to_string(project.path("Tired.overrideController")).unwrap();
    let tired = add(&project, "Tired.overrideController", &tired);
    add(&project, "Tired.prefab", &variant(&base, "m_Controller", "", &tired));
    assert_has(&translated(&project, "Tired.prefab").unwrap().text, &["[states.Idle]\nplay = \"Stride\""]);

    let own = add(&project, "Loop.prefab", "");
    project.write("Loop.prefab", variant(&own, "m_Controller", "", &tired));
    assert_has(&translated(&project, "Loop.prefab").unwrap_err().to_string(), &["Loop.prefab: it has no Animator"]);
}

#[test]
fn root_motion_is_dropped_unless_it_is_applied_or_a_script_takes_it() {
    let project = project();
    let stays_put = |text: &str| {
        add(&project, "Knight.prefab", text);
        translated(&project, "Knight.prefab").unwrap().text.contains("motion = \"none\"\nturn = \"never\"")
    };
    let mover = add(&project, "Mover.cs", "public class Mover : ModelBase<Mover>, IOwner {}");
    assert!(!stays_put(&prefab(true, 1, "")) && stays_put(&prefab(true, 0, &script(&mover))));
    let base = add(&project, "Base.prefab", &prefab(true, 1, ""));
    assert!(stays_put(&variant(&base, "m_ApplyRootMotion", "0", "{fileID: 0}")));
    add(&project, "ModelBase.cs", "class ModelBase<T> : MonoBehaviour { void OnAnimatorMove() {} }");
    assert!(!stays_put(&prefab(true, 0, &script(&mover))));
}

#[test]
fn a_project_opens_its_player_and_offers_the_rest() {
    let project = project();
    assert_has(&translated(&project, "..").unwrap().text, &["its one character is Assets/Logic/Hero.controller"]);
    add(&project, "Boss.prefab", &prefab(true, 1, ""));
    add(&project, "Button.prefab", "%YAML 1.1\n--- !u!95 &5\nAnimator:\n  m_Avatar: {fileID: 0}\n");
    add(&project, "Demos/Player.prefab", &prefab(true, 1, ""));
    add(&project, "Player.prefab", &prefab(false, 1, ""));
    let walk = add(&project, "Clips/Walk.anim", &anim("Walk", "Hips/Spine"));
    add(&project, "Clips/Unused.anim", &anim("Unused", "Hips/Spine"));
    let slash = add(&project, "Slash.anim", &anim("Slash", "Hips/Spine"));
    let skill = add(&project, "Skill.asset", &format!("clip: {slash}"));
    add(&project, "Config.asset", &format!("walk: {walk}\nskills: [{skill}]"));
    for folder in ["..", ""] {
        let made = translated(&project, folder).unwrap();
        assert!(made.choices.iter().map(|path| crate::files::file_name(path)).eq(["Player.prefab", "Boss.prefab"]));
        assert_has(&made.text, &["clips of Config.asset", "Clips/Walk.anim", "[clips.Slash]"]);
        assert!(!made.text.contains("Unused") && !made.text.contains("[states"));
    }
}

#[test]
fn a_folder_of_clips_finds_its_body() {
    let project = project();
    add(&project, "Clips/Walk.anim", &anim("Walk", "Hips/Spine"));
    add(&project, "Clips/Blink.anim", &anim("Blink", "Face/Lid"));
    let opened = Sources { files: vec![project.path("Clips")], ..Sources::default() }.open(&|_| {}).unwrap();
    let plan = opened.origin.plan().unwrap();
    assert_eq!(
        (plan.character.models.name(), plan.clip(plan.bound(Role::Walk).unwrap()).name()),
        ("Hero.fbx".into(), "Walk")
    );
    assert_has(
        &opened.warnings.concat(),
        &["left out, since it is for another skeleton than the character's: Blink.anim"],
    );

    std::fs::remove_file(project.path("Art/Hero.fbx")).unwrap();
    assert_has(
        &translated(&project, "Clips").unwrap_err().to_string(),
        &["Clips: none of its clips can play, since no model"],
    );
}

#[test]
fn a_damaged_prefab_is_refused_or_opens() {
    let project = project();
    let base = add(&project, "Base.prefab", &prefab(true, 0, ""));
    let whole = variant(&base, "m_ApplyRootMotion", "0", "{fileID: 0}") + &prefab(true, 1, "");
    for seed in 0..rounds() {
        project.write("Knight.prefab", damage_text(&whole, &mut SplitMix(seed)));
        match translated(&project, "Knight.prefab") {
            Ok(made) => assert_has(&made.text, &["Knight.prefab", "Hero.fbx"]),
            Err(error) => assert_has(&error.to_string(), &["Knight.prefab: "]),
        }
    }
}
