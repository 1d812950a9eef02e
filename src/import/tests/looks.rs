use glam::{Vec2, Vec4};
use image::ImageFormat;

use super::*;
use crate::rig::{AlphaMode, Wrap};

fn painted(image: &[u8]) -> TestGltf {
    let mut file = triangle();
    let view = file.view(image);
    paint(&mut file, json!({"name": "skin", "bufferView": view}));
    file
}

#[test]
fn normals_are_optional_and_broken_ones_are_dropped() {
    let mut file = triangle();
    let normals = |file: &TestGltf| file.rig().meshes[0].primitives[0].normals.clone();
    assert_eq!(normals(&file), []);
    file.attribute(0, "NORMAL", "VEC3", [[0.0, 0.0, 1.0]; 3].as_flattened());
    assert_eq!(normals(&file), [Vec3::Z; 3]);
    file.attribute(0, "NORMAL", "VEC3", &[f32::NAN; 9]);
    assert_eq!(normals(&file), []);
    assert_warns(&load(&file).warnings(), &["not finite", "looks only"]);
}

#[test]
fn vertex_colours_have_three_or_four_parts() {
    let mut file = triangle();
    file.attribute(0, "COLOR_0", "VEC3", &[0.5; 9]);
    assert_eq!(file.rig().meshes[0].primitives[0].colors, [Vec4::new(0.5, 0.5, 0.5, 1.0); 3]);
    file.primitive(0)["attributes"]["COLOR_0"] = file.normalized("VEC4", U8, &[51.0; 12]).into();
    assert_eq!(file.rig().meshes[0].primitives[0].colors, [Vec4::splat(0.2); 3]);
}

#[test]
fn materials_keep_colour_and_alpha() {
    let mut file = triangle();
    file.json["materials"] = json!([
        {"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true},
        {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 0.5]}},
        {"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 0, 1]}}},
    ]);
    let found: Vec<_> = file.rig().materials.iter().map(|it| (it.alpha, it.base_color, it.double_sided)).collect();
    let mask = (AlphaMode::Mask { cutoff: 0.25 }, Vec4::ONE, true);
    assert_eq!(found, [mask, (AlphaMode::Blend, Vec4::splat(0.5), false), (AlphaMode::Opaque, Vec4::W, false)]);
}

#[test]
fn png_jpeg_and_webp_stay_encoded() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let image = encoded_image(format);
        let mut file = painted(&image);
        if format == ImageFormat::WebP {
            file.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
        }
        file.json["textures"][0]["sampler"] = file.add("samplers", json!({"magFilter": 9728, "wrapT": 33071})).into();
        let rig = file.rig();
        let texture = &rig.textures[rig.materials[0].texture.unwrap()];
        assert_eq!((&*texture.encoded, texture.wrap, texture.nearest), (&*image, [Wrap::Repeat, Wrap::Clamp], true));
    }
}

#[test]
fn the_texture_transform_is_applied_to_its_own_set() {
    let mut file = painted(&encoded_image(ImageFormat::Png));
    file.attribute(0, "TEXCOORD_1", "VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
    let transform = json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": transform});
    let uvs: Vec<Vec2> = file.rig().meshes[0].primitives[0].uvs.iter().map(|uv| uv.round()).collect();
    assert_eq!(uvs, [Vec2::new(0.0, 1.0), Vec2::new(0.0, -1.0), Vec2::new(3.0, 1.0)]);
}

#[test]
fn an_unusable_texture_is_only_a_warning() {
    let mut ktx2 = painted(b"\xabKTX 20\xbb\r\n\x1a\n");
    ktx2.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    ktx2.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    let cut_short = painted(&encoded_image(ImageFormat::Png)[..12]);
    let mut missing = triangle();
    paint(&mut missing, json!({"uri": "my%20skin.png"}));
    for (file, words) in [(ktx2, "KTX2"), (cut_short, "`skin`"), (missing, "found for 1 texture (`my skin.png`)")] {
        let model = load(&file);
        assert_eq!((model.rig.materials[0].texture, model.rig.meshes.len()), (None, 1));
        assert_warns(&model.warnings(), &[words]);
    }
}

#[test]
fn a_required_extension_is_refused_unless_it_is_for_looks() {
    let mut file = triangle();
    file.json["extensionsRequired"] = json!(["KHR_materials_sheen"]);
    file.json["extensionsUsed"] = json!(["KHR_materials_sheen", "VRMC_springBone"]);
    assert_warns(&load(&file).warnings(), &["2 unsupported extensions (`KHR_materials_sheen`, `VRMC_springBone`)"]);
    file.json["extensionsRequired"] = json!(["ACME_curve_packing"]);
    assert_refused(&file, &["`ACME_curve_packing` is not supported"]);
}
