use super::*;

const JOINTS: [(&str, Option<usize>, [f32; 3]); 5] = [
    ("Hips", None, [0.0, 1.0, 0.0]),
    ("Spine", Some(0), [0.0, 0.3, 0.05]),
    ("Head", Some(1), [0.0, 0.4, 0.0]),
    ("Leg.L", Some(0), [0.1, -0.1, 0.0]),
    ("Foot.L", Some(3), [0.0, -0.8, 0.1]),
];

/// One way of exporting the same figure. Node 0 is the armature, and `JOINTS` follow.
#[derive(Clone, Copy)]
struct Export {
    prefix: &'static str,
    /// The armature's scale, rotation and position, which the joints make up for.
    unit: f32,
    up: Quat,
    origin: Vec3,
    /// How every joint's own axes are turned.
    axes: Quat,
}

const PLAIN: Export = Export { prefix: "", unit: 1.0, up: Quat::IDENTITY, origin: Vec3::ZERO, axes: Quat::IDENTITY };

fn centimetres_z_up() -> Export {
    Export { unit: 0.01, up: Quat::from_rotation_x(90f32.to_radians()), ..PLAIN }
}

impl Export {
    fn hips_at(self, position: [f32; 3]) -> [f32; 3] {
        (self.up.inverse() * (Vec3::from(position) - self.origin) / self.unit).into()
    }

    fn turned(self, joint: usize, turn: Quat) -> [f32; 4] {
        (if joint == 0 { self.up } else { self.axes }.inverse() * turn * self.axes).to_array()
    }

    fn skeleton(self) -> TestGltf {
        let mut file = TestGltf::new();
        file.node("Armature", None, self.origin.into());
        file.json["nodes"][0]["scale"] = vec![self.unit; 3].into();
        file.json["nodes"][0]["rotation"] = json!(self.up.to_array());
        for (joint, (name, parent, offset)) in JOINTS.into_iter().enumerate() {
            let inner = (self.axes.inverse() * Vec3::from(offset) / self.unit).into();
            let translation = if parent.is_some() { inner } else { self.hips_at(offset) };
            let node = file.node(&format!("{}{name}", self.prefix), Some(parent.map_or(0, |it| it + 1)), translation);
            file.json["nodes"][node]["rotation"] = json!(self.turned(joint, Quat::IDENTITY));
        }
        file
    }

    fn character(self) -> TestGltf {
        let mut file = self.skeleton();
        let body = file.node("Body", Some(0), [0.0; 3]);
        let mesh = file.mesh(body, &TRIANGLE);
        file.skin(body, &[1, 2, 3, 4, 5]);
        file.weights(mesh, &[&[(0, 1.0)], &[(2, 1.0)], &[(4, 1.0)]]);
        file
    }

    /// A clip with no mesh or skin. As from Blender, the armature is keyed too.
    fn walk(self) -> TestGltf {
        let mut file = self.skeleton();
        let (clip, times) = (file.clip("Walk"), [0.0, 1.0]);
        file.keys(clip, 0, "scale", &times, &[self.unit; 6]);
        file.keys(clip, 0, "rotation", &times, &self.up.to_array().repeat(2));
        let path = [[0.0, 1.0, 0.0], [0.0, 0.9, 2.0]].map(|position| self.hips_at(position));
        file.keys(clip, 1, "translation", &times, path.as_flattened());
        for (joint, turn) in
            [(0, Quat::from_rotation_y(0.5)), (1, Quat::from_rotation_z(0.4)), (3, Quat::from_rotation_x(1.0))]
        {
            let keys = [Quat::IDENTITY, turn].map(|turn| self.turned(joint, turn));
            file.keys(clip, joint + 1, "rotation", &times, keys.as_flattened());
        }
        file.event(clip, 0.5, "step");
        file
    }
}

fn retarget(character: &TestGltf, source: &TestGltf) -> (Rig, Vec<String>) {
    combine(&[character.load("hero.glb").unwrap(), source.load("walk.glb").unwrap()]).unwrap()
}

/// Where the nodes with file indices 1 to 5 are, partway through the last clip.
fn joint_positions(rig: &Rig) -> [[f32; 3]; 5] {
    let matrices = sample(rig, rig.clips.len() - 1, 0.7).model_from_nodes(&rig.skeleton);
    let node = |file_index| rig.skeleton.nodes.iter().position(|node| node.file_index == file_index).unwrap();
    [1, 2, 3, 4, 5].map(|file_index| matrices[node(file_index)].translation.into())
}

#[track_caller]
fn assert_plays_as_in_its_own_file(character: &TestGltf, source: &TestGltf) -> Vec<String> {
    let (rig, warnings) = retarget(character, source);
    assert_near(&joint_positions(&rig).map(Vec3::from), &joint_positions(&source.rig()));
    warnings
}

#[test]
fn prefixes_are_ignored_on_either_side() {
    let prefixes = ["", "mixamorig:", "mixamorig1:", "mixamorig_", "mixamorig", "Armature|", "Armature|mixamorig:"];
    for (target, source) in prefixes.into_iter().flat_map(|target| prefixes.map(|source| (target, source))) {
        let (character, source) =
            (Export { prefix: target, ..PLAIN }.character(), Export { prefix: source, ..PLAIN }.walk());
        assert_eq!(assert_plays_as_in_its_own_file(&character, &source), [""; 0]);
    }
}

#[test]
fn units_up_axes_origins_and_joint_axes_are_converted() {
    let other_axes = Export { axes: Quat::from_rotation_z(90f32.to_radians()), ..centimetres_z_up() };
    let exports = [PLAIN, centimetres_z_up(), Export { unit: 100.0, origin: Vec3::Y, ..PLAIN }, other_axes];
    for (target, source) in exports.into_iter().flat_map(|target| exports.map(|source| (target, source))) {
        assert_eq!(assert_plays_as_in_its_own_file(&target.character(), &source.walk()), [""; 0]);
    }
}

#[test]
fn cubic_tangents_are_converted_too() {
    let mut source = Export { origin: Vec3::Y, ..centimetres_z_up() }.walk();
    let keys = [0.0, 10.0, 0.0, 0.0, 0.0, 0.0, 50.0, 0.0, 0.0, 0.0, 0.0, 80.0, 0.0, 200.0, 10.0, 0.0, 0.0, 0.0];
    source.keys(0, 1, "translation", &[0.0, 1.0], &keys)["interpolation"] = "CUBICSPLINE".into();
    assert_plays_as_in_its_own_file(&PLAIN.character(), &source);
}

#[test]
fn clips_follow_a_character_that_was_resized_turned_and_moved() {
    let mut character = PLAIN.character();
    character.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    character.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
    character.json["nodes"][0]["translation"] = json!([5, 0, 0]);
    let expected = joint_positions(&PLAIN.walk().rig()).map(|[x, y, z]| [5.0 - 2.0 * x, 2.0 * y, -2.0 * z]);
    assert_near(&joint_positions(&retarget(&character, &PLAIN.walk()).0).map(Vec3::from), &expected);
}

#[test]
fn travel_on_a_node_that_the_character_lacks_is_kept() {
    let mut source = centimetres_z_up().walk();
    source.json["nodes"][0]["name"] = "Rig".into();
    source.keys(0, 0, "translation", &[0.0, 1.0], &[0.0, 0.0, 0.0, 3.0, 0.0, 0.0]);
    assert_plays_as_in_its_own_file(&PLAIN.character(), &source);
}

#[test]
fn a_joint_with_no_keys_holds_the_rotation_of_the_clips_own_file() {
    let mut source = PLAIN.skeleton();
    source.json["nodes"][4]["rotation"] = turns(&[60.0]).into();
    let clip = source.clip("Kick");
    source.keys(clip, 2, "rotation", &[0.0, 1.0], &turns(&[0.0, 30.0]));
    assert_plays_as_in_its_own_file(&PLAIN.character(), &source);
    assert_eq!(retarget(&PLAIN.character(), &source).0.clips[0].channels.len(), 2);
}

#[test]
fn repeated_and_missing_names_go_by_their_parents() {
    for name in ["Bone", ""] {
        let (mut character, mut source) = (PLAIN.character(), PLAIN.walk());
        for file in [&mut character, &mut source] {
            file.json["nodes"][3]["name"] = name.into();
            file.json["nodes"][5]["name"] = name.into();
        }
        character.json["nodes"][6]["name"] = "Hips".into();
        character.json["nodes"][0]["children"] = json!([6, 1]);
        source.json["nodes"][1]["children"] = json!([4, 2]);
        source.json["nodes"][4]["name"] = "leg_l".into();
        source.keys(0, 5, "translation", &[0.0], &[0.0, -0.5, 0.0]);
        assert_plays_as_in_its_own_file(&character, &source);
    }
}

#[test]
fn joints_that_do_not_match_are_listed() {
    let mut source = PLAIN.walk();
    source.json["nodes"][3]["name"] = "Skull".into();
    source.json["nodes"][5]["translation"] = json!([0, -0.4, 0]);
    let tail = source.node("Tail", Some(1), [0.0; 3]);
    source.keys(0, tail, "rotation", &[0.0, 4.0], &turns(&[0.0, 30.0]));
    let (rig, warnings) = retarget(&PLAIN.character(), &source);
    assert_warns(&warnings, &["walk.glb: ", "the character has no match for 2 joints (`Skull`, `Tail`)"]);
    assert_warns(&warnings, &["the character's 1 joint (`Head`)"]);
    assert_warns(&warnings, &["rest position", "(`Foot.L`)"]);
    assert_eq!((rig.clips[0].end, rig.clips[0].events.len()), (4.0, 1));
}

#[test]
fn a_different_skeleton_is_an_error() {
    let mut fox = Export { prefix: "b_", ..PLAIN }.walk();
    fox.json["nodes"][3]["name"] = "Head".into();
    let models = [PLAIN.character().load("hero.glb").unwrap(), fox.load("fox.glb").unwrap()];
    let words = ["fox.glb: ", "different skeleton", "hero.glb", "1 of 5 joints", "`b_Hips`"];
    assert_says(&combine(&models).unwrap_err().to_string(), &words);
}

#[test]
fn the_characters_clips_come_first_and_names_stay_unique() {
    let mut hero = PLAIN.character();
    hero.clip("Walk");
    let walk = PLAIN.walk();
    let files =
        [(&walk, "a.glb"), (&hero, "hero.glb"), (&walk, "b/a.glb"), (&walk, "Walk.glb"), (&triangle(), "prop.glb")];
    let (rig, warnings) = combine(&files.map(|(file, name)| file.load(name).unwrap())).unwrap();
    assert_eq!(clip_names(&rig), ["Walk", "Walk (a)", "Walk (a) (2)", "Walk (2)"]);
    assert_warns(&warnings, &["a.glb and 2 more files: ", "same name", "`Walk (a) (2)`"]);
    assert_warns(&warnings, &["prop.glb: ", "no clips"]);
    assert!(warnings.iter().all(|warning| !warning.contains("no mesh")));
    assert!(combine(&[]).is_err());
}

#[test]
fn morph_keys_cross_over_where_the_counts_agree() {
    let (rig, _) = retarget(&character(), &character());
    assert_eq!(sample(&rig, 1, 0.5).morphs, [0.5]);

    let mut richer = character();
    richer.morph_target(0, &TRIANGLE);
    richer.json["animations"] = json!([]);
    let (rig, warnings) = retarget(&richer, &character());
    assert_eq!(sample(&rig, 0, 0.5).morphs, [0.0; 2]);
    assert_warns(&warnings, &["number of morph targets", "`Body`"]);
}

#[test]
fn a_node_above_the_joints_may_rest_in_a_frame_of_its_clip() {
    let biped = |degrees: f32, height: f32| {
        let mut file = TestGltf::new();
        let top = file.node("Bip001", None, [0.0, height, 0.0]);
        file.json["nodes"][top]["rotation"] = json!(turns(&[degrees]));
        let pelvis = file.node("Pelvis", Some(top), [0.0; 3]);
        file.node("Spine", Some(pelvis), [0.0, 0.5, 0.0]);
        file
    };
    let (mut character, mut source) = (biped(0.0, 1.0), biped(30.0, 0.8));
    let body = character.node("Body", None, [0.0; 3]);
    character.mesh(body, &TRIANGLE);
    let clip = source.clip("Run");
    source.keys(clip, 0, "rotation", &[0.0, 1.0], &turns(&[30.0, 90.0]));
    source.keys(clip, 0, "translation", &[0.0, 1.0], &[0.0, 0.8, 0.0, 3.0, 0.8, 0.0]);
    let (rig, _) = combine(&[load(&character), load(&source)]).unwrap();
    let spine = sample(&rig, 0, 1.0).model_from_nodes(&rig.skeleton)[2].translation;
    assert_near(&[spine.into()], &[[2.5, 0.8, 0.0]]);
}
