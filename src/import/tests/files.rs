use std::path::Path;

use super::*;
use crate::error::Result;
use crate::import::{from_files, read};

/// Writes the files into a new folder, which is gone by the time the first of them has been read.
fn read_from_folder(files: &[(&str, &[u8])]) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    read(&folder.path().join(files[0].0))
}

#[test]
fn the_format_is_told_by_content() {
    let file = triangle();
    let text = file.to_gltf(None);
    let with_bom = format!("\u{feff}\r\n{text}");
    let utf16: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let extra_chunk = [file.to_glb().as_slice(), b"\0\0\0\0MORE"].concat();
    for bytes in [&file.to_glb(), text.as_bytes(), with_bom.as_bytes(), &utf16, &extra_chunk] {
        assert_near(&rest_vertices(&read_from_folder(&[("hero.vrm", bytes)]).unwrap().rig), &TRIANGLE);
    }
}

#[test]
fn outside_files_are_found_under_awkward_names_and_carried_along() {
    for (uri, name) in [
        ("my%20hero.bin", "my hero.bin"),
        ("my hero.bin", "my hero.bin"),
        ("100%.bin", "100%.bin"),
        ("100%25.bin", "100%.bin"),
        ("a%20b.bin", "a%20b.bin"),
        ("%FF.bin", "%FF.bin"),
        ("%E8%B5%B0/走.bin", "走/走.bin"),
        ("data\\hero.bin", "data/hero.bin"),
        ("../hero.bin", "../hero.bin"),
        ("C:\\Users\\me\\hero.bin", "hero.bin"),
        ("file:///home/me/hero.bin", "hero.bin"),
    ] {
        let mut file = triangle();
        paint(&mut file, json!({"uri": "skin.png"}));
        let (json, image) = (file.to_gltf(Some(uri)), encoded_image(image::ImageFormat::Png));
        let buffer = format!("模型/{name}");
        let files = [("模型/100% hero.gltf", json.as_bytes()), (&buffer, &file.binary), ("模型/skin.png", &image)];
        let carried = read_from_folder(&files).unwrap().files;
        assert!(carried.resources.len() == 2 && carried.resources.contains_key(name), "{uri}");
        let rig = from_files(carried).unwrap().rig;
        assert_near(&rest_vertices(&rig), &TRIANGLE);
        assert_eq!(rig.textures.len(), 1);
    }
}

#[test]
fn carried_files_never_fall_back_on_the_disk() {
    let (folder, file) = (tempfile::tempdir().unwrap(), triangle());
    std::fs::write(folder.path().join("a.gltf"), file.to_gltf(Some("a.bin"))).unwrap();
    std::fs::write(folder.path().join("a.bin"), &file.binary).unwrap();
    let mut files = read(&folder.path().join("a.gltf")).unwrap().files;
    files.resources.clear();
    assert_says(&from_files(files).unwrap_err().to_string(), &["buffer 0 `a.bin`", "no such file"]);
}

#[test]
fn a_file_that_is_not_an_image_is_not_carried() {
    let mut file = triangle();
    paint(&mut file, json!({"uri": "notes.txt"}));
    let model = read_from_folder(&[("a.glb", &file.to_glb()), ("notes.txt", b"private")]).unwrap();
    assert!(model.files.resources.is_empty());
}

#[test]
fn a_buffer_that_cannot_be_had_is_explained() {
    for (uri, words) in [
        ("gone.bin", "buffer 0 `gone.bin`: no such file"),
        ("short.bin", "cut short"),
        ("pointer.bin", "git lfs pull"),
        ("folder", "not a regular file"),
        ("scheme://a.bin", "only local files"),
        ("data:application/octet-stream;base64,@@@@", "base64"),
    ] {
        let json = triangle().to_gltf(Some(uri));
        let pointer = b"version https://git-lfs.github.com/spec/v1\n";
        let files = [("a.gltf", json.as_bytes()), ("short.bin", b"abc"), ("pointer.bin", pointer), ("folder/a", b"")];
        assert_says(&read_from_folder(&files).unwrap_err().to_string(), &["a.gltf: ", words]);
    }
    assert_says(&read(Path::new("no such.glb")).unwrap_err().to_string(), &["no such.glb: ", "no such file"]);
}

#[cfg(unix)]
#[test]
fn only_regular_files_are_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    let _socket = std::os::unix::net::UnixListener::bind(&path).unwrap();
    assert_says(&read(&path).unwrap_err().to_string(), &["not a regular file"]);
}

fn respell_integers(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Number(number) => *value = number.as_f64().into(),
        serde_json::Value::Array(items) => items.iter_mut().for_each(respell_integers),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(respell_integers),
        _ => {}
    }
}

#[test]
fn integers_may_be_written_with_a_point() {
    use super::compression::{draco_file, meshopt_file};
    for mut file in [character(), draco_file(), meshopt_file("EXT_meshopt_compression", "TRIANGLES")] {
        let expected = format!("{:?}", file.rig());
        respell_integers(&mut file.json);
        assert!(file.json.to_string().contains("5126.0"));
        assert_eq!(format!("{:?}", file.rig()), expected);
    }
}

#[test]
fn an_index_of_minus_one_is_none() {
    let mut file = character();
    let expected = format!("{:?}", file.rig());
    file.primitive(0)["targets"][0]["NORMAL"] = (-1).into();
    file.primitive(0)["targets"][0]["TANGENT"] = (-1).into();
    file.primitive(0)["attributes"]["COLOR_0"] = (-1).into();
    file.primitive(0)["material"] = (-1).into();
    file.json["nodes"][1]["mesh"] = (-1).into();
    assert_eq!(format!("{:?}", file.rig()), expected);
}

#[test]
fn what_a_rig_does_not_need_may_be_missing_or_malformed() {
    let mut file = character();
    let expected = rest_vertices(&file.rig());
    file.json["scenes"] = json!([{"nodes": [0, 1]}, {}]);
    file.json["cameras"] = json!([{"type": 3, "perspective": {}}]);
    file.json["materials"] = json!([{"emissiveFactor": [1, 1, 1, 1], "normalTexture": {}, "alphaMode": null}]);
    file.json["accessors"][0]["name"] = 7.into();
    file.json["skins"][0]["skeleton"] = "Hips".into();
    file.json["extensionsRequired"] = json!(["GODOT_single_root", "KHR_physics_rigid_bodies", "MSFT_lod", "OMI_seat"]);
    file.primitive(0)["mode"] = json!(null);
    file.add("meshes", json!({}));
    file.add("animations", json!({}));
    assert_eq!(rest_vertices(&file.rig()), expected);
}
