use super::*;

#[test]
fn nodes_come_parents_first_and_always_have_names() {
    let mut file = TestGltf::new();
    file.json["nodes"] = json!([{"name": "Hand"}, {"children": [0]}, {"name": "Hand", "children": [1]}]);
    let (rig, warnings) = load(&file).into_parts();
    let nodes: Vec<_> = rig.skeleton.nodes.iter().map(|node| (&*node.name, node.file_index, node.parent)).collect();
    assert_eq!(nodes, [("Hand", 2, None), ("Node 1", 1, Some(0)), ("Hand", 0, Some(1))]);
    assert_warns(&warnings, &["share", "`Hand`"]);
}

#[test]
fn scaled_turned_and_mirrored_nodes_stay_as_authored() {
    let (z_up, backwards) = (Quat::from_rotation_x(-90f32.to_radians()), Quat::from_rotation_y(180f32.to_radians()));
    let scales = [[0.01; 3], [100.0; 3], [1.0, -1.0, 1.0], [-1.0; 3], [0.0; 3], [0.0, 2.0, 1.0], [0.0, 2.0, 0.0]];
    for (scale, rotation) in scales.into_iter().flat_map(|scale| [(scale, z_up), (scale, backwards)]) {
        let matrix = Mat4::from_scale_rotation_translation(scale.into(), rotation, Vec3::X);
        let as_parts = json!({"mesh": 0, "scale": scale, "rotation": rotation.to_array(), "translation": [1, 0, 0]});
        for node in [as_parts, json!({"mesh": 0, "matrix": matrix.to_cols_array()})] {
            let mut file = triangle();
            file.json["nodes"][0] = node;
            let (rig, warnings) = load(&file).into_parts();
            assert_near(&rest_vertices(&rig), &TRIANGLE.map(|corner| matrix.transform_point3(corner.into()).into()));
            assert_eq!(warnings, [""; 0]);
        }
    }
}

#[test]
fn shear_and_a_zero_rotation_are_warnings() {
    let mut file = triangle();
    file.json["nodes"][0]["rotation"] = json!([0, 0, 0, 0]);
    file.add("nodes", json!({"name": "Leaning", "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}));
    let (rig, warnings) = load(&file).into_parts();
    assert_near(&rest_vertices(&rig), &TRIANGLE);
    assert_warns(&warnings, &["sheared", "`Leaning`"]);
    assert_warns(&warnings, &["all zeros", "`Body`"]);
}

#[test]
fn only_the_default_scene_is_shown() {
    let mut file = triangle();
    file.add("nodes", json!({"mesh": 0}));
    file.add("nodes", json!({"children": [1]}));
    file.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [2]}]);
    let shown = |rig: Rig| rig.meshes.iter().map(|mesh| rig.skeleton.nodes[mesh.node].file_index).collect::<Vec<_>>();
    assert_eq!(shown(file.rig()), [0]);
    file.json["scene"] = 1.into();
    assert_eq!(shown(file.rig()), [1]);
}

#[test]
fn a_file_with_no_mesh_is_a_skeleton() {
    let mut file = character();
    file.json["nodes"][0] = json!({});
    let (rig, warnings) = combine(&[load(&file)]).unwrap();
    assert_eq!((rig.meshes.len(), rig.skeleton.nodes.len(), rig.clips.len()), (0, 3, 1));
    assert_warns(&warnings, &["test.glb: ", "no mesh"]);
}

#[test]
fn strips_and_fans_become_lists_and_lines_are_left_out() {
    let mut file = triangle();
    file.attribute(0, "POSITION", "VEC3", &[0.0; 12]);
    for (mode, expected) in [(4, [0, 1, 2].as_slice()), (5, &[0, 1, 2, 1, 3, 2]), (6, &[1, 2, 0, 2, 3, 0])] {
        file.primitive(0)["mode"] = mode.into();
        assert_eq!(file.rig().meshes[0].primitives[0].indices, expected);
    }
    file.primitive(0)["mode"] = 1.into();
    assert!(file.rig().meshes.is_empty());
    assert_warns(&load(&file).warnings(), &["points or lines"]);
}

#[test]
fn morph_weights_come_from_the_mesh_the_node_or_a_clip() {
    let mut file = triangle();
    file.morph_target(0, &[[0.0, 0.0, 1.0]; 3]);
    file.morph_target(0, &[[0.0, 0.0, 10.0]; 3]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file.add("nodes", json!({"mesh": 0, "weights": [0, 1]}));
    let (clip, times) = (file.clip("Smile"), file.floats("SCALAR", &[0.0, 1.0]));
    let values = file.normalized("SCALAR", U8, &[0.0, 0.0, 255.0, 51.0]);
    file.channel(clip, 1, "weights", times, values);
    let rig = file.rig();
    let depths = |vertices: Vec<Vec3>| [vertices[0].z, vertices[3].z];
    assert_eq!(depths(rest_vertices(&rig)), [0.5, 10.0]);
    assert_eq!(depths(vertices(&rig, &sample(&rig, 0, 0.5))), [0.5, 1.5]);
    assert_eq!(rig.meshes[0].primitives.as_ptr(), rig.meshes[1].primitives.as_ptr());
}

#[test]
fn sparse_accessors_work_with_or_without_a_view() {
    let mut file = triangle();
    let (indices, values) = (file.view(&[2, 0]), file.view([0f32, 0.0, 5.0].map(f32::to_le_bytes).as_flattened()));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U16}, "values": {"bufferView": values}});
    file.json["accessors"][0]["sparse"] = sparse;
    assert_near(&rest_vertices(&file.rig()), &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 5.0]]);
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_near(&rest_vertices(&file.rig()), &[[0.0; 3], [0.0; 3], [0.0, 0.0, 5.0]]);
    file.binary[36] = 3;
    assert_refused(&file, &["accessor 0, sparse data", "index 3 is out of range"]);
}

#[test]
fn quantized_and_padded_positions_are_read() {
    let mut file = triangle();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let padded = file.accessor("VEC4", I8, &[-128.0, 0.0, 0.0, 9.0, 127.0, 0.0, 0.0, 9.0, 0.0, 127.0, 0.0, 9.0]);
    file.json["accessors"][padded]["type"] = "VEC3".into();
    file.json["bufferViews"][padded]["byteStride"] = 4.into();
    file.primitive(0)["attributes"]["POSITION"] = padded.into();
    assert_near(&rest_vertices(&file.rig()), &[[-128.0, 0.0, 0.0], [127.0, 0.0, 0.0], [0.0, 127.0, 0.0]]);
    file.json["accessors"][padded]["normalized"] = true.into();
    assert_near(&rest_vertices(&file.rig()), &[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
}

/// Three vertices at the origin, skinned with no inverse bind matrices to joints at x = 0, 1, 2 and so on.
fn skinned(joints: u16, weights: &[&[(u16, f32)]]) -> TestGltf {
    let mut file = TestGltf::new();
    let body = file.node("Body", None, [0.0, 7.0, 0.0]);
    let mesh = file.mesh(body, &[[0.0; 3]; 3]);
    let joints: Vec<_> = (0..joints).map(|x| file.node(&format!("Joint {x}"), None, [x.into(), 0.0, 0.0])).collect();
    file.skin(body, &joints);
    file.weights(mesh, weights);
    file
}

#[test]
fn a_skin_may_have_300_joints_and_a_vertex_eight_weights() {
    let eight: Vec<_> = (0..8).map(|joint| (joint, 0.125)).collect();
    let rig = skinned(300, &[&[(299, 1.0)], &eight, &[(256, 1.0)]]).rig();
    assert_near(&rest_vertices(&rig), &[[299.0, 0.0, 0.0], [3.5, 0.0, 0.0], [256.0, 0.0, 0.0]]);
}

#[test]
fn one_mesh_may_be_used_with_several_skins() {
    let mut file = skinned(3, &[&[(0, 1.0)], &[(1, 1.0)], &[(1, 1.0)]]);
    let twin = file.add("nodes", json!({"mesh": 0}));
    file.skin(twin, &[3, 1]);
    assert_eq!(rest_vertices(&file.rig()).iter().map(|vertex| vertex.x).collect::<Vec<_>>(), [0., 1., 1., 2., 0., 0.]);
    file.json["skins"][1]["joints"] = json!([3]);
    assert_refused(&file, &["node 4", "uses joint 1, but skin 1 has 1"]);
}

#[test]
fn weights_are_made_to_sum_to_one() {
    let model = load(&skinned(3, &[&[(0, 0.1), (2, 0.3)], &[(1, 0.0)], &[(2, 1.0), (65535, 0.0), (1, -0.1)]]));
    assert_near(&rest_vertices(&model.rig), &[[1.5, 0.0, 0.0], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    assert_warns(&model.warnings(), &["do not sum to 1 in 1 mesh"]);
    assert_warns(&model.warnings(), &["no skin weight in"]);
}

#[test]
fn a_skinned_node_with_no_weights_is_rigid() {
    let model = load(&skinned(1, &[]));
    assert_near(&rest_vertices(&model.rig), &[[0.0, 7.0, 0.0]; 3]);
    assert_warns(&model.warnings(), &["a skin but no skin weights"]);
}
