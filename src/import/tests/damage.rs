use super::*;
use crate::import::limits;

fn error_of(bytes: &[u8]) -> String {
    load_bytes("bad.glb", bytes).map(drop).unwrap_err().to_string()
}

#[test]
fn a_file_cut_short_anywhere_says_so() {
    for whole in [character().to_glb(), character().to_gltf(None).into_bytes()] {
        for length in 4..whole.len() {
            assert_says(&error_of(&whole[..length]), &["bad.glb: ", "cut short"]);
        }
    }
}

#[test]
fn other_kinds_of_file_are_told_apart() {
    let old_glb = [b"glTF".as_slice(), &[1, 0, 0, 0], &[0; 12]].concat();
    for (bytes, words) in [
        (b"Kaydara FBX Binary  \0\x1a\0".as_slice(), ["header", "cut short"]),
        (b"; FBX 7.4.0 project file", ["line 1", "cut short"]),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", ["Git LFS pointer", "git lfs pull"]),
        (b"PK\x03\x04", ["ZIP", "unpack"]),
        (b"", ["empty", "again"]),
        (b"<!DOCTYPE html>", ["no kind of file that fadescope reads", "extension"]),
        (b"\x1f\x8b\x08\0", ["gzip", "unpack"]),
        (b"PMX \0\0\0\x40", ["MMD", "export"]),
        (b"{\"version\": 1}\n{\"t\": 0}\n", ["not glTF", "`asset`"]),
        (br#"{"name": "package"}"#, ["not glTF", "`asset`"]),
        (br#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, ["version 1.0", "glTF 2.0"]),
        (&old_glb, ["version 1", "glTF 2.0"]),
    ] {
        assert_says(&error_of(bytes), &words);
    }
}

#[test]
fn a_wrong_value_is_named_with_its_place() {
    for (pointer, value, words) in [
        ("/nodes/1/children/0", json!(99), ["node 1 `Hips`, children", "node 99 does not exist"]),
        ("/nodes/0/mesh", json!(9), ["node 0 `Body`", "mesh 9 does not exist"]),
        ("/nodes/0/skin", json!(9), ["node 0 `Body`", "skin 9 does not exist"]),
        ("/nodes/1/translation/0", json!(null), ["nodes[1].translation[0]", "null"]),
        ("/nodes/1/translation/0", json!(1e30), ["node 1 `Hips`, translation", "over the limit"]),
        ("/skins/0/joints/1", json!(99), ["skin 0, joints", "node 99"]),
        ("/skins/0/joints", json!([0, 1, 2]), ["skin 0, inverse bind matrices", "2 for 3 joints"]),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), ["mesh 0, primitive 0, POSITION", "accessor 99"]),
        ("/animations/0/channels/1/target/node", json!(99), ["animation 0 `Run`, channel 1", "node 99"]),
        ("/animations/0/channels/1/sampler", json!(99), ["rotation of `Spine`", "sampler 99"]),
        ("/animations/0/samplers/0/output", json!(0), ["translation of `Hips`", "3 values, but 2 keys need 2"]),
        ("/accessors/0/count", json!(4_000_000_000u64), ["accessor 0", "count of 4000000000"]),
        ("/accessors/0/count", json!(u64::MAX), ["accessor 0", "buffer view has 36"]),
        ("/accessors/0/count", json!(-1), ["accessors[0].count", "-1"]),
        ("/accessors/0/count", json!(2), ["JOINTS_0", "3 entries for 2 vertices"]),
        ("/accessors/0/type", json!("VEC2"), ["accessor 0", "VEC3 is needed"]),
        ("/accessors/0/componentType", json!(7), ["accessor 0", "not a component type"]),
        ("/accessors/0/bufferView", json!(99), ["accessor 0", "buffer view 99"]),
        ("/accessors/0/bufferView", json!([[]]), ["accessors[0].bufferView", "expected a whole number"]),
        ("/accessors/0/bufferView", json!(1u64 << 32), ["accessors[0].bufferView", "found 4294967296"]),
        ("/accessors/0/count", json!(2.5), ["accessors[0].count", "found 2.5"]),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), ["buffer view 0, buffer 0", "cut short"]),
    ] {
        let mut file = character();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(&file, &words);
    }
}

#[test]
fn a_vertex_index_out_of_range_is_refused() {
    for index in [3.0, 4e9] {
        let mut file = triangle();
        file.primitive(0)["indices"] = file.accessor("SCALAR", U32, &[0.0, 1.0, index]).into();
        assert_refused(&file, &["mesh 0, primitive 0, indices", "out of range; there are 3 vertices"]);
    }
}

#[test]
fn cycles_and_second_parents_are_refused() {
    for (nodes, words) in [
        (json!([{"children": [0]}]), "node 0: it is its own ancestor"),
        (json!([{}, {"name": "A", "children": [2, 0]}, {"name": "A", "children": [1]}]), "`A`: it is its own ancestor"),
        (json!([{"children": [1]}, {"children": [2]}, {"children": [1]}]), "node 1: it is a child of both"),
    ] {
        let mut file = TestGltf::new();
        file.json["nodes"] = nodes;
        assert_refused(&file, &[words]);
    }
}

#[test]
fn nan_is_refused_wherever_it_would_move_something() {
    let whole = character();
    for (accessor, place) in [
        ("/meshes/0/primitives/0/attributes/POSITION", "POSITION, vertex 0"),
        ("/meshes/0/primitives/0/attributes/WEIGHTS_0", "WEIGHTS_0, vertex 0"),
        ("/meshes/0/primitives/0/targets/0/POSITION", "morph target 0, vertex 0"),
        ("/skins/0/inverseBindMatrices", "inverse bind matrices, joint 0"),
        ("/animations/0/samplers/0/input", "translation of `Hips`, times, key 0"),
        ("/animations/0/samplers/1/output", "rotation of `Spine`, key 0"),
    ] {
        let number = |pointer: &str| whole.json.pointer(pointer).unwrap().as_u64().unwrap() as usize;
        let view = number(&format!("/accessors/{}/bufferView", number(accessor)));
        let mut file = whole.clone();
        file.binary[number(&format!("/bufferViews/{view}/byteOffset"))..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
        assert_refused(&file, &[place, "NaN is not a finite number"]);
    }
    let in_json = br#"{"asset": {"version": "2.0"}, "nodes": [{"scale": [1, NaN, 1]}]}"#;
    assert_says(&error_of(in_json), &["nodes[0].scale[1]", "NaN is not a finite number"]);
}

#[test]
fn key_times_may_repeat_but_not_go_back() {
    let with_times = |times: &[f32]| {
        let mut file = triangle();
        let clip = file.clip("Run");
        file.keys(clip, 0, "scale", times, &vec![1.0; times.len() * 3]);
        file
    };
    assert_eq!(with_times(&[-1.0, 0.5, 0.5]).rig().clips[0].start, -1.0);
    assert_refused(&with_times(&[0.0, 1.0, 0.5]), &["animation 0 `Run`", "key 2", "0.5 s comes after 1 s"]);
    assert_refused(&with_times(&[0.0, 1e9]), &["over the limit"]);
    assert_refused(&with_times(&[]), &["no keys"]);
}

#[test]
fn a_huge_accessor_with_no_data_is_refused() {
    let mut file = triangle();
    file.json["accessors"][0] = json!({"type": "VEC3", "componentType": F32, "count": 1u64 << 31});
    assert_refused(&file, &["accessor 0", "unpacks to over"]);
}

#[test]
fn shared_data_counts_each_time_it_is_used() {
    let mut file = triangle();
    file.json["accessors"][0] = json!({"type": "VEC3", "componentType": F32, "count": 300_000});
    file.json["nodes"] = vec![json!({"mesh": 0}); 1000].into();
    assert_refused(&file, &["node ", "limit"]);

    let clip = file.clip("Run");
    let times = file.add("accessors", json!({"type": "SCALAR", "componentType": F32, "count": 300_000}));
    for node in 0..1000 {
        file.channel(clip, node, "translation", times, 0);
    }
    assert_refused(&file, &["animation 0 `Run`", "limit"]);
}

#[test]
fn there_are_limits_on_nodes_and_clips() {
    let with = |lists: &[(&str, usize)]| {
        let lists = lists.iter().map(|(name, count)| format!(r#","{name}":[{}{{}}]"#, "{},".repeat(count - 1)));
        error_of(format!(r#"{{"asset":{{"version":"2.0"}}{}}}"#, lists.collect::<String>()).as_bytes())
    };
    assert_says(&with(&[("nodes", limits::NODES + 1)]), &["nodes", "limit of 100000"]);
    assert_says(&with(&[("animations", limits::CLIPS + 1)]), &["animations", "limit of 60000"]);
    assert_says(&with(&[("nodes", 10_000), ("animations", 10_000)]), &["clips times nodes"]);
}

#[test]
fn depth_does_not_use_the_stack() {
    let chain: String = (1..limits::NODES).map(|child| format!(r#"{{"children":[{child}]}},"#)).collect();
    let extras = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let json = format!(
        r#"{{"asset":{{"version":"2.0"}},"nodes":[{chain}{{}}],"animations":[{{"extras":{{"events":{extras}}}}}]}}"#
    );
    let model = load_bytes("deep.gltf", json.as_bytes()).unwrap();
    let (rig, _) = combine(&[model.clone(), model]).unwrap();
    assert_eq!(rig.skeleton.ancestry(limits::NODES - 1).count(), limits::NODES);
}
