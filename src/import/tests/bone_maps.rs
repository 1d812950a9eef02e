//! Which joint is which: what a file declares, then names and skin weights, and shape last.

use super::*;
use crate::import::humanoid::{BoneNames, Humanoid, Part, Placed};
use crate::import::test_human::{Human, RIGS, TALL};

const NAMELESS: Human = Human { names: RIGS[6], ..TALL };
const VRM_LIMBS: [&str; 7] = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"];

fn found(model: &Model) -> Humanoid {
    Humanoid::find(&model.rig, &model.declared, &BoneNames::new()).unwrap()
}

fn name_of(model: &Model, side: usize, part: Part) -> &str {
    found(model).part(side, part).map_or("", |node| &model.rig.skeleton.nodes[node].name)
}

fn with_step(character: &Model) -> (Rig, Vec<String>) {
    combine(&[character.clone(), load(&TALL.stepping(TALL.skeleton()))]).unwrap()
}

/// Each bone with its node. The first of the skeleton's sides is called `sides[0]`.
fn vrm_bones(sides: [&str; 2]) -> Vec<(String, usize)> {
    let limbs = (0..2).flat_map(|side| (0..7).map(move |limb| (side, limb)));
    let limbs = limbs.map(|(side, limb)| (format!("{}{}", sides[side], VRM_LIMBS[limb]), Human::node(limb + 3, side)));
    [("hips".to_owned(), 1), ("head".to_owned(), 3)].into_iter().chain(limbs).collect()
}

fn vrm_1_map() -> serde_json::Value {
    let bones = vrm_bones(["left", "right"]).into_iter().map(|(bone, node)| (bone, json!({"node": node})));
    json!({"humanoid": {"humanBones": bones.collect::<serde_json::Map<_, _>>()}})
}

/// An MMD skeleton with twist joints, IK handles and two sets of legs. `spell` joins a side's index and a bone.
fn mmd(spell: fn(usize, &str) -> String, skinned_legs: &str) -> TestGltf {
    let mut file = TestGltf::new();
    let top = file.node("全ての親", None, [0.0; 3]);
    let centre = file.node("センター", Some(top), [0.0, 0.6, 0.0]);
    let [upper, lower] = ["上半身", "下半身"].map(|name| file.node(name, Some(centre), [0.0, 0.4, 0.0]));
    let neck = file.node("首", Some(upper), [0.0, 0.4, 0.0]);
    let mut skinned = vec![file.node("頭", Some(neck), [0.0, 0.1, 0.0])];
    for (side, x) in [1.0, -1.0].into_iter().enumerate() {
        let mut chain = |top: usize, bones: &[(&str, [f32; 3])], mark: &str| {
            let add = |parent, (bone, at): &(&str, [f32; 3])| {
                file.node(&spell(side, &format!("{bone}{mark}")), Some(parent), *at)
            };
            bones.iter().fold(top, add)
        };
        let half = [0.1 * x, -0.08, 0.0];
        let arm = [
            ("肩", [0.05 * x, 0.35, 0.0]),
            ("腕", half),
            ("腕捩", half),
            ("ひじ", half),
            ("手捩", half),
            ("手首", half),
        ];
        skinned.push(chain(upper, &arm, ""));
        chain(top, &[("足ＩＫ", [0.1 * x, 0.1, 0.0]), ("つま先ＩＫ", [0.0, -0.1, 0.1])], "");
        let leg = [("足", [0.1 * x, -0.1, 0.0]), ("ひざ", [0.0, -0.4, 0.0]), ("足首", [0.0, -0.4, 0.0])];
        for mark in ["", "D"] {
            let ankle = chain(lower, &leg, mark);
            skinned.extend((mark == skinned_legs).then_some(ankle));
        }
    }
    let body = file.node("Body", None, [0.0; 3]);
    file.mesh(body, &[[0.0; 3]; 6]);
    file.skin(body, &(0..body).collect::<Vec<_>>());
    let weights: Vec<[(u16, f32); 1]> = skinned.iter().cycle().take(6).map(|node| [(*node as u16, 1.0)]).collect();
    file.weights(0, &weights.iter().map(|vertex| &vertex[..]).collect::<Vec<_>>());
    file
}

fn side_first(side: usize, bone: &str) -> String {
    format!("{}{bone}", ["左", "右"][side])
}

#[test]
fn an_mmd_rig_is_driven_by_the_joints_that_have_the_skin() {
    let side_last: fn(usize, &str) -> String = |side, bone| format!("{bone}.{}", ["L", "R"][side]);
    for (spell, mark) in [(side_first as fn(usize, &str) -> String, "D"), (side_first, ""), (side_last, "D")] {
        let model = load(&mmd(spell, mark));
        let legs = ["足", "ひざ", "足首"].map(|bone| format!("{bone}{mark}"));
        for (part, bone) in Part::ALL.into_iter().zip(["肩", "腕", "ひじ", "手首", &legs[0], &legs[1], &legs[2]])
        {
            assert_eq!([0, 1].map(|side| name_of(&model, side, part)), [0, 1].map(|side| spell(side, bone)));
        }
        let (rig, warnings) = with_step(&model);
        assert!(!warnings.concat().contains("doubtful"), "{warnings:?}");
        let placed = Placed::of(&rig.skeleton, &sample(&rig, 0, 0.5));
        let at = |bone| placed.at(rig.skeleton.nodes.iter().position(|node| node.name == spell(1, bone)).unwrap());
        assert!(at("足首D").y > 0.2 && at("足首D").distance(at("足首")) < 1e-4);
    }
}

#[test]
fn a_rig_may_name_its_joints_in_place_of_its_bones() {
    for limbs in
        [["%Shoulder", "%Elbow", "%Wrist", "%Hip", "%Knee"], ["arm_%", "elbow_%", "wrist_%", "leg_%", "knee_%"]]
    {
        let mut names = RIGS[5];
        names.0[3..8].copy_from_slice(&limbs);
        let human = found(&load(&Human { names, ..TALL }.skeleton()));
        assert!(!human.is_by_shape && human.part(0, Part::Shoulder).is_none());
        assert_eq!(Part::LIMBS.map(|part| human.limb(1, part)), [3, 4, 6, 7].map(|joint| Human::node(joint, 1)));
    }
}

#[test]
fn a_vrm_is_believed_over_its_names_and_its_shape() {
    let mut old = TALL.character();
    let bones = vrm_bones(["right", "left"]).into_iter().map(|(bone, node)| json!({"bone": bone, "node": node}));
    let odd = [json!({"bone": "jaw", "node": -1}), json!({"bone": "neck", "node": 99})];
    old.json["extensions"] = json!({"VRM": {"humanoid": {"humanBones": bones.chain(odd).collect::<Vec<_>>()}}});
    old.json["extensionsUsed"] = json!(["VRM"]);
    let model = load(&old);
    assert_eq!((name_of(&model, 0, Part::Hand), model.facing), ("mixamorig:RightHand", Some(180.0)));
    assert_eq!(model.warnings().len(), 1);
    assert_warns(&model.warnings(), &["names a node that the file lacks", "`neck`"]);

    let mut new = NAMELESS.character();
    new.json["extensions"] = json!({"VRMC_vrm": vrm_1_map()});
    let model = load(&new);
    assert_eq!((name_of(&model, 0, Part::Hand), model.facing, found(&model).is_by_shape), ("f1", Some(0.0), false));
}

#[test]
fn a_vrm_animation_is_named_after_its_file() {
    let mut file = NAMELESS.stepping(NAMELESS.skeleton());
    file.json["extensions"] = json!({"VRMC_vrm_animation": vrm_1_map()});
    let (rig, warnings) = combine(&[load(&TALL.character()), file.load("Idle.vrma").unwrap()]).unwrap();
    assert_eq!(clip_names(&rig), ["Idle"]);
    assert!(!warnings.concat().contains("shape"), "{warnings:?}");
}

#[test]
fn a_doubtful_map_is_told() {
    assert_warns(&with_step(&load(&NAMELESS.character())).1, &["doubtful", "shape", "`test.glb`"]);
    let stilts = Human { thigh: 0.1, shin: 0.8, ..TALL };
    assert_warns(&with_step(&load(&stilts.character())).1, &["doubtful", "proportion", "`mixamorig:LeftUpLeg`"]);
    let models = [load(&mmd(side_first, "D")), load(&TALL.stepping(TALL.skeleton()))];
    let told = [("left_upper_leg".to_owned(), vec!["左足".to_owned()])].into();
    assert_warns(&crate::import::combine(&models, &told).unwrap().warnings, &["doubtful", "no skin", "`左足`"]);
}
