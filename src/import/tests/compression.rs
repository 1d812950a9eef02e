use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use serde_json::Value;

use super::*;

const KHR: &str = "KHR_meshopt_compression";

/// Points the accessor at packed bytes, with a fallback buffer that has no data, as gltfpack does.
fn pack(file: &mut TestGltf, accessor: usize, extension: &str, packed: &[u8], stride: usize, mut packing: Value) {
    let count = file.json["accessors"][accessor]["count"].as_u64().unwrap() as usize;
    let view = file.view(packed);
    let fallback = file.add("buffers", json!({"byteLength": count * stride}));
    packing.as_object_mut().unwrap().extend(file.json["bufferViews"][view].as_object().unwrap().clone());
    (packing["count"], packing["byteStride"]) = (count.into(), stride.into());
    file.json["bufferViews"][view] = json!({"buffer": fallback, "byteLength": count * stride, "byteStride": stride, "extensions": {extension: packing}});
    file.json["accessors"][accessor]["bufferView"] = view.into();
    file.json["extensionsRequired"] = json!([extension]);
}

fn pack_vertices<T>(file: &mut TestGltf, accessor: usize, extension: &str, filter: &str, vertices: &[T]) {
    let packed = meshopt::encode_vertex_buffer(vertices).unwrap();
    pack(file, accessor, extension, &packed, size_of::<T>(), json!({"mode": "ATTRIBUTES", "filter": filter}));
}

/// A triangle and a clip that between them use every filter.
pub(super) fn meshopt_file(extension: &str, index_mode: &str) -> TestGltf {
    let mut file = triangle();
    let positions = meshopt::encode_filter_exp(&TRIANGLE, 15, meshopt::EncodeExpMode::Separate);
    pack_vertices(&mut file, 0, extension, "EXPONENTIAL", &positions);

    let normals = file.normalized("VEC3", I8, &[0.0; 9]);
    let octahedral = meshopt::encode_filter_oct::<i8>(&[[0.0, 0.0, -1.0, 0.0]; 3], 8);
    pack_vertices(&mut file, normals, extension, "OCTAHEDRAL", &octahedral);
    let colors = file.normalized("VEC4", U16, &[0.0; 12]);
    let luma_chroma = meshopt::encode_filter_color::<u16>(&[[1.0, 0.5, 0.0, 1.0]; 3], 16);
    pack_vertices(&mut file, colors, extension, "COLOR", &luma_chroma);
    file.primitive(0)["attributes"] = json!({"POSITION": 0, "NORMAL": normals, "COLOR_0": colors});

    let indices = file.accessor("SCALAR", U16, &[0.0; 3]);
    let encode = if index_mode == "TRIANGLES" { meshopt::encode_index_buffer } else { meshopt::encode_index_sequence };
    pack(&mut file, indices, extension, &encode(&[0, 1, 2], 3).unwrap(), 2, json!({"mode": index_mode}));
    file.primitive(0)["indices"] = indices.into();

    let (clip, times) = (file.clip("Turn"), file.floats("SCALAR", &[0.0, 1.0]));
    let rotations = file.normalized("VEC4", I16, &[0.0; 8]);
    let quaternions = meshopt::encode_filter_quat(turns(&[0.0, 90.0]).as_chunks().0, 16);
    pack_vertices(&mut file, rotations, extension, "QUATERNION", &quaternions);
    file.channel(clip, 0, "rotation", times, rotations);
    file
}

#[test]
fn meshopt_is_decoded_in_each_mode_and_filter() {
    for (extension, index_mode) in [("EXT_meshopt_compression", "TRIANGLES"), (KHR, "INDICES")] {
        let rig = meshopt_file(extension, index_mode).rig();
        let primitive = &rig.meshes[0].primitives[0];
        assert_eq!(primitive.indices, [0, 1, 2]);
        assert_near(&primitive.normals, &[[0.0, 0.0, -1.0]; 3]);
        assert_near(&[primitive.colors[0].truncate()], &[[1.0, 0.5, 0.0]]);
        assert_near(&vertices(&rig, &sample(&rig, 0, 1.0)), &[[0.0; 3], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]]);
    }
}

#[test]
fn meshopt_takes_the_widest_stride() {
    let mut file = triangle();
    let wide = TRIANGLE.map(|corner| std::array::from_fn::<f32, 64, _>(|part| corner[part % 3]));
    pack_vertices(&mut file, 0, KHR, "NONE", &wide);
    assert_near(&rest_vertices(&file.rig()), &TRIANGLE);
}

#[test]
fn bad_meshopt_parameters_never_reach_the_decoder() {
    for (field, value, words) in [
        ("byteStride", json!(6), "no mode `ATTRIBUTES`"),
        ("byteStride", json!(0), "no mode `ATTRIBUTES`"),
        ("mode", json!("TRIANGLES"), "no mode `TRIANGLES`"),
        ("filter", json!("QUATERNION"), "no filter `QUATERNION`"),
        ("count", json!(1u64 << 40), "does not fit"),
        ("byteLength", json!(5), "damaged"),
    ] {
        let mut file = meshopt_file(KHR, "TRIANGLES");
        file.json["bufferViews"][1]["extensions"][KHR][field] = value;
        assert_refused(&file, &["buffer view 1", words]);
    }
}

/// A triangle whose vertices all follow joint 1, at z = 2.
pub(super) fn draco_file() -> TestGltf {
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>();
    let mut mesh = draco_core::Mesh::new();
    for (kind, width, data_type, bytes) in [
        (GeometryAttributeType::Position, 3, DataType::Float32, floats(TRIANGLE.as_flattened())),
        (GeometryAttributeType::Generic, 4, DataType::Uint8, [1, 0, 0, 0].repeat(3)),
        (GeometryAttributeType::Generic, 4, DataType::Float32, floats(&[1.0, 0.0, 0.0, 0.0].repeat(3))),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data_type, false, 3);
        attribute.buffer_mut().write(0, &bytes);
        mesh.add_attribute(attribute);
    }
    mesh.add_face([0, 1, 2].map(draco_core::PointIndex));
    let (mut encoder, mut options, mut packed) = (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    options.set_attribute_quantization(0, 14);
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut packed).unwrap();

    let mut file = TestGltf::new();
    let view = file.view(packed.data());
    for (shape, component) in [("VEC3", F32), ("VEC4", U8), ("VEC4", F32)] {
        file.add("accessors", json!({"type": shape, "componentType": component, "count": 3}));
    }
    let attributes = json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2});
    let extensions = json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": attributes}});
    file.add("meshes", json!({"primitives": [{"attributes": attributes, "extensions": extensions}]}));
    let body = file.add("nodes", json!({"mesh": 0}));
    let joints = [file.node("A", None, [0.0; 3]), file.node("B", None, [0.0, 0.0, 2.0])];
    file.skin(body, &joints);
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file
}

#[test]
fn draco_is_decoded_with_its_skin() {
    let mut file = draco_file();
    let rig = file.rig();
    let positions = rest_vertices(&rig);
    let mut corners: Vec<Vec3> = rig.meshes[0].primitives[0].indices.iter().map(|&i| positions[i as usize]).collect();
    let first = corners.iter().position(|corner| corner.x + corner.y < 0.5).unwrap();
    corners.rotate_left(first);
    assert_near(&corners, &TRIANGLE.map(|[x, y, _]| [x, y, 2.0]));

    file.json["bufferViews"][0]["byteLength"] = 20.into();
    assert_refused(&file, &["mesh 0, primitive 0, buffer view 0", "Draco"]);
}
