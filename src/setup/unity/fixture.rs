//! A small Unity project for tests.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::import::test_fbx;

pub(crate) const MODEL: &str = "12345678901234567890123456789e12";
pub(crate) const CONTROLLER: &str = "c0000000000000000000000000000000";
const MASK: &str = "a0000000000000000000000000000000";

pub(crate) fn clip(id: u32) -> String {
    format!("{{fileID: {id}, guid: {MODEL},\n    type: 3}}")
}

fn object(id: u32, kind: &str, fields: &str) -> String {
    format!("--- !u!1 &{id}\n{kind}:\n{}", fields.split("; ").map(|field| format!("  {field}\n")).collect::<String>())
}

fn list(ids: &[u32], field: &str) -> String {
    let item = |id: &u32| {
        if field.is_empty() { format!("{{fileID: {id}}}") } else { format!("{{{field}: {{fileID: {id}}}}}") }
    };
    format!("[{}]", ids.iter().map(item).collect::<Vec<_>>().join(", "))
}

fn state(id: u32, name: &str, motion: &str, transitions: &[u32], more: &str) -> String {
    object(
        id,
        "AnimatorState",
        &format!("m_Name: {name}; m_Transitions: {}; {more}; m_Motion: {motion}", list(transitions, "")),
    )
}

fn machine(id: u32, name: &str, states: &[u32], more: &str) -> String {
    let (children, first) = (list(states, "m_State"), states[0]);
    object(
        id,
        "AnimatorStateMachine",
        &format!("m_Name: {name}; m_ChildStates: {children}; {more}; m_DefaultState: {{fileID: {first}}}"),
    )
}

/// Each condition is its mode, its param and its threshold.
fn transition(id: u32, conditions: &[(u8, &str, f32)], more: &str) -> String {
    let condition = |(mode, param, at): &(u8, &str, f32)| {
        format!("{{m_ConditionMode: {mode}, m_ConditionEvent: {param}, m_EventTreshold: {at}}}")
    };
    let conditions = conditions.iter().map(condition).collect::<Vec<_>>().join(", ");
    object(id, "AnimatorStateTransition", &format!("m_Conditions: [{conditions}]; {more}; m_CanTransitionToSelf: 0"))
}

/// `Idle` goes to the tree in `Move` on `Speed`. `Jump` leads from anywhere into `Air`, whose Entry picks `Flip` by `Style`
/// or else a second `Idle`, and whose Exit leads to `Move`. The layer `Arms` is masked, additive and at 0.
pub(crate) fn controller() -> String {
    let (start, stride, none) = (clip(7400000), clip(7400002), "{fileID: 0}");
    let fixed = "m_HasFixedDuration: 1; m_TransitionDuration: 0.1";
    let air = "m_ChildStateMachines: [{m_StateMachine: {fileID: 3}}]; m_AnyStateTransitions: [{fileID: 32}]; \
        m_StateMachineTransitions: [{first: {fileID: 3}, second: [{fileID: 35}]}]";
    let child =
        |motion: &str, at: u8, speed: f32| format!("- m_Motion: {motion};   m_Threshold: {at};   m_TimeScale: {speed}");
    [
        "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n".to_owned(),
        object(1, "AnimatorController", &format!(
            "m_AnimatorParameters:; - {{m_Name: Speed, m_Type: 1}}; - {{m_Name: Jump, m_Type: 9}}; \
             - {{m_Name: Air Style, m_Type: 3, m_DefaultInt: 2}}; m_AnimatorLayers:; \
             - {{m_Name: Base Layer, m_StateMachine: {{fileID: 2}}, m_DefaultWeight: 0.4, m_SyncedLayerIndex: -1}}; \
             - {{m_Name: Arms, m_StateMachine: {{fileID: 4}}, m_BlendingMode: 1, m_Mask: {{fileID: 31900000, guid: {MASK}}}}}"
        )),
        machine(2, "Base Layer", &[10, 11], air),
        machine(3, "Air", &[12, 13], "m_EntryTransitions: [{fileID: 33}]"),
        machine(4, "Arms", &[14], "m_EntryTransitions: []"),
        state(10, "Idle", &start, &[30], "m_StateMachineBehaviours: [{fileID: 99}]"),
        state(11, "Move", "{fileID: 20}", &[31], "m_Speed: 1"),
        state(12, "Idle", "{fileID: 7400000, guid: dead0000000000000000000000000000}", &[34], "m_Speed: 2"),
        state(13, "Flip", &start, &[34], "m_Speed: -1"),
        state(14, "Empty", none, &[], "m_Speed: 1"),
        state(15, "Left over", none, &[], "m_Speed: 1"),
        object(20, "BlendTree", &format!(
            "m_Name: Blend Tree; m_Childs:; {}; {}; m_BlendParameter: Speed; m_BlendType: 0",
            child(&stride.replace("\n", "\n  "), 2, 1.0), child(&stride.replace("\n", "\n  "), 5, 2.0)
        )),
        transition(30, &[(3, "Speed", 0.1)], &format!("m_DstState: {{fileID: 11}}; {fixed}; m_TransitionOffset: 0.5")),
        transition(31, &[(4, "Speed", 0.1)], &format!("m_DstState: {{fileID: 10}}; {fixed}; m_InterruptionSource: 1; m_OrderedInterruption: 1")),
        transition(32, &[(1, "Jump", 0.0)], &format!("m_DstStateMachine: {{fileID: 3}}; {fixed}")),
        transition(33, &[(6, "Air Style", 2.0)], "m_DstState: {fileID: 13}"),
        transition(34, &[], "m_IsExit: 1; m_HasExitTime: 1; m_ExitTime: 0.9; m_TransitionDuration: 0.2"),
        transition(35, &[], "m_DstState: {fileID: 11}"),
    ]
    .concat()
}

pub(crate) struct TestProject(TempDir);

impl TestProject {
    pub fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("Art/Hero.fbx", test_fbx::text("All"));
        project.write("Art/Hero.fbx.meta", test_fbx::meta(MODEL, "All"));
        let elements = "m_Elements: [{m_Path: Hips, m_Weight: 0}, {m_Path: Hips/Spine, m_Weight: 1}]";
        project.write("Logic/Top.mask", format!("%YAML 1.1\n{}", object(31900000, "AvatarMask", elements)));
        project.write("Logic/Top.mask.meta", format!("fileFormatVersion: 2\nguid: {MASK}\n"));
        project.write("Logic/Hero.controller", controller());
        project.write("Logic/Hero.controller.meta", format!("fileFormatVersion: 2\nguid: {CONTROLLER}\n"));
        let swap = format!(
            "m_Controller: {{fileID: 1, guid: {CONTROLLER}}}; m_Clips: [{{m_OriginalClip: {}, m_OverrideClip: {}}}]",
            clip(7400000),
            clip(7400002)
        );
        project.write(
            "Tired.overrideController",
            format!("%YAML 1.1\n{}", object(1, "AnimatorOverrideController", &swap)),
        );
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("Assets").join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap_or(Path::new("."))).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }
}
