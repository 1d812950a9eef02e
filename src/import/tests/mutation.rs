//! Seeded damage. Whatever still loads must keep every promise of a rig.

use std::collections::HashSet;

use serde_json::Value;

use super::compression::{draco_file, meshopt_file};
use super::*;
use crate::rig::{Clip, Interpolation, Mesh, Property};

/// For each sample file. `FADESCOPE_MUTATIONS` sets another number, for a longer search.
pub(crate) fn rounds() -> u64 {
    std::env::var("FADESCOPE_MUTATIONS").map_or(600, |rounds| rounds.parse().unwrap())
}

pub(crate) struct SplitMix(pub u64);

impl SplitMix {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

fn samples() -> Vec<TestGltf> {
    let mut rich = character();
    rich.json["scenes"] = json!([{"nodes": [0, 3]}]);
    let matrix = Mat4::from_rotation_x(1.0).to_cols_array();
    rich.add("nodes", json!({"name": "Armature", "children": [1], "matrix": matrix}));
    rich.json["nodes"][1]["scale"] = json!([1, 1, 1]);
    rich.json["nodes"][2]["rotation"] = json!([0, 0, 0, 1]);
    rich.keys(0, 3, "scale", &[0.0, 0.5], &[1.0; 18])["interpolation"] = "CUBICSPLINE".into();
    rich.attribute(0, "TEXCOORD_0", "VEC2", &[0.5; 6]);
    rich.primitive(0)["mode"] = 5.into();
    rich.json["bufferViews"][0]["byteStride"] = 12.into();
    let indices = json!({"bufferView": rich.view(&[1]), "componentType": U8});
    rich.json["accessors"][0]["sparse"] = json!({"count": 1, "indices": indices, "values": {"bufferView": 0}});

    let mut painted = triangle();
    for format in [image::ImageFormat::Png, image::ImageFormat::Jpeg, image::ImageFormat::WebP] {
        let view = painted.view(&encoded_image(format));
        paint(&mut painted, json!({"bufferView": view}));
    }
    let [ext, khr] = [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")];
    vec![rich, painted, draco_file(), meshopt_file(ext.0, ext.1), meshopt_file(khr.0, khr.1)]
}

fn list_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), field)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().for_each(|(key, child)| list_pointers(child, format!("{pointer}/{key}"), pointers));
    pointers.push(pointer);
}

fn damage_json(file: &mut TestGltf, random: &mut SplitMix) {
    let mut pointers = Vec::new();
    list_pointers(&file.json, String::new(), &mut pointers);
    let elsewhere = file.json.pointer(&random.pick(&pointers)).unwrap().clone();
    let extremes = json!([null, [], {}, "", -1, 1e-30, 1e14, 1e39, 255, 65536, u32::MAX, u64::MAX, I8, U16, "VEC4"]);
    *file.json.pointer_mut(&random.pick(&pointers)).unwrap() = match random.below(3) {
        0 => random.below(14).into(),
        1 => random.pick(extremes.as_array().unwrap()),
        _ => elsewhere,
    };
}

pub(super) fn damage_bytes(bytes: &mut [u8], random: &mut SplitMix) {
    let at = random.below(bytes.len() - 3);
    match random.below(3) {
        0 => bytes[at] ^= 1 << random.below(8),
        1 => bytes[at] = random.below(256) as u8,
        _ => {
            let number = random.pick(&[0.0, -1.0, 1e-40, 1e14, f32::MAX, f32::INFINITY, f32::from_bits(u32::MAX)]);
            bytes[at / 4 * 4..][..4].copy_from_slice(&number.to_le_bytes());
        }
    }
}

fn search(damaged: impl Fn(TestGltf, &mut SplitMix) -> Vec<u8>) {
    for (index, sample) in samples().iter().enumerate() {
        let whole = load(sample);
        let mut loaded = 0;
        for seed in 0..rounds() {
            let bytes = damaged(sample.clone(), &mut SplitMix(seed));
            let outcome = std::panic::catch_unwind(|| {
                let model = load_bytes("damaged.glb", &bytes).ok()?;
                check_rig(&model.rig);
                for models in [[whole.clone(), model.clone()], [model, whole.clone()]] {
                    combine(&models).iter().for_each(|(rig, _)| check_rig(rig));
                }
                Some(())
            });
            loaded += outcome.unwrap_or_else(|_| panic!("sample {index}, seed {seed}")).iter().count();
        }
        assert!(loaded > 0, "no damaged copy of sample {index} got as far as a rig");
    }
}

#[test]
fn damaged_json_never_panics() {
    search(|mut file, random| {
        (0..=random.below(2)).for_each(|_| damage_json(&mut file, random));
        file.to_glb()
    });
}

#[test]
fn damaged_data_never_panics() {
    search(|mut file, random| {
        (0..=random.below(3)).for_each(|_| damage_bytes(&mut file.binary, random));
        file.to_glb()
    });
}

#[test]
fn damaged_containers_never_panic() {
    search(|file, random| {
        let mut bytes = file.to_glb();
        let reach = random.pick(&[24, bytes.len()]);
        damage_bytes(&mut bytes[..reach], random);
        bytes
    });
}

fn check_rig(rig: &Rig) {
    check_parts(rig);
    for clip in &rig.clips {
        let mut times = clip.channels.iter().flat_map(|channel| channel.times.iter());
        assert!(times.all(|&time| (clip.start..=clip.end).contains(&time.into())));
    }
}

/// All but that no key lies outside its clip, which holds for glTF alone.
pub(super) fn check_parts(rig: &Rig) {
    for (index, node) in rig.skeleton.nodes.iter().enumerate() {
        assert!(!node.name.is_empty() && node.parent.is_none_or(|parent| parent < index));
        assert!(node.rest.rotation.is_normalized() && node.rest.to_affine().is_finite());
    }
    assert_eq!(clip_names(rig).into_iter().collect::<HashSet<_>>().len(), rig.clips.len());
    assert!(rig.materials.iter().all(|material| material.texture.is_none_or(|texture| texture < rig.textures.len())));
    rig.meshes.iter().for_each(|mesh| check_mesh(rig, mesh));
    assert!(rest_vertices(rig).iter().all(|vertex| !vertex.is_nan()));
    for (index, clip) in rig.clips.iter().enumerate() {
        check_clip(rig, clip);
        for time in [clip.start, clip.start.midpoint(clip.end), clip.end + 1.0] {
            vertices(rig, &sample(rig, index, time));
        }
    }
}

fn check_mesh(rig: &Rig, mesh: &Mesh) {
    for primitive in mesh.primitives.iter() {
        let count = primitive.positions.len();
        assert!(primitive.indices.len() % 3 == 0 && primitive.indices.iter().all(|&index| (index as usize) < count));
        assert!(
            [primitive.normals.len(), primitive.uvs.len(), primitive.colors.len()]
                .iter()
                .all(|n| [0, count].contains(n))
        );
        assert!([0, rig.skeleton.nodes[mesh.node].morphs.len()].contains(&primitive.morph_targets.len()));
        assert!(primitive.material.is_none_or(|material| material < rig.materials.len()));
        assert!(primitive.positions.iter().chain(&primitive.normals).all(|vector| vector.is_finite()));
        for influences in (0..count).map(|vertex| primitive.influences_of(vertex)).filter(|all| !all.is_empty()) {
            assert!((influences.iter().map(|influence| influence.weight).sum::<f32>() - 1.0).abs() < 1e-4);
        }
    }
}

fn check_clip(rig: &Rig, clip: &Clip) {
    let inside = |time: f64| (clip.start..=clip.end).contains(&time);
    assert!(!clip.name.is_empty() && clip.events.iter().all(|event| inside(event.time)));
    let mut targets = HashSet::new();
    for channel in &clip.channels {
        assert!(targets.insert((channel.node, channel.property as u8)));
        assert!(channel.times.is_sorted());
        assert!(channel.values.iter().all(|value| value.is_finite()));
        let width = match channel.property {
            Property::Rotation => 4,
            Property::MorphWeights => rig.skeleton.nodes[channel.node].morphs.len(),
            _ => 3,
        };
        assert!(width > 0 && channel.width() == width);
        if channel.property == Property::Rotation && channel.interpolation != Interpolation::CubicSpline {
            assert!(channel.values.chunks(4).all(|key| Quat::from_slice(key).is_normalized()));
        }
    }
}

/// Changes, drops, repeats or cuts short one line, or gives one of its numbers an extreme value.
pub(crate) fn damage_text(text: &str, random: &mut SplitMix) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let (at, other) = (random.below(lines.len()), random.pick(&lines));
    let numbers: Vec<&str> = lines[at].split(|c: char| !c.is_ascii_digit()).filter(|word| !word.is_empty()).collect();
    match random.below(8) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, other),
        2 => lines[at] = other,
        3 => lines.truncate(at + 1),
        _ if numbers.is_empty() => lines[at] = lines[at].chars().take(random.below(20)).collect(),
        _ => {
            let extreme =
                random.pick(&["0", "1", "2", "-1", "7", "21", "1e14", "1e39", "NaN", "1e-30", "99999999999", ""]);
            lines[at] = lines[at].replacen(random.pick(&numbers), extreme, 1);
        }
    }
    lines.join("\n") + "\n"
}
