//! Tests on small files that are built here.

mod bone_maps;
mod bvh;
mod clips;
mod compression;
mod damage;
mod fbx;
mod files;
mod humanoids;
mod looks;
mod meshes;
mod muscles;
pub(crate) mod mutation;
mod retargeting;

use std::io::Cursor;

use glam::{Mat4, Quat, Vec3};
use serde_json::json;

use super::Model;
use super::test_gltf::*;
use crate::rig::Rig;
use crate::rig::pose::reference::PlainPose;
use crate::rig::pose::skin::for_each_vertex;

fn combine(models: &[Model]) -> crate::error::Result<(Rig, Vec<String>)> {
    super::combine(models, &Default::default()).map(|combined| (combined.rig, combined.warnings))
}

/// Node 0, with mesh 0.
fn triangle() -> TestGltf {
    let mut file = TestGltf::new();
    let node = file.node("Body", None, [0.0; 3]);
    file.mesh(node, &TRIANGLE);
    file
}

/// Nodes `Body`, `Hips` and `Spine`; a skinned, morphed, indexed mesh; and the clip `Run`.
fn character() -> TestGltf {
    let mut file = triangle();
    let hips = file.node("Hips", None, [0.0, 1.0, 0.0]);
    let spine = file.node("Spine", Some(hips), [0.0, 0.5, 0.0]);
    let skin = file.skin(0, &[hips, spine]);
    file.inverse_binds(skin, &[-1.0, -1.5].map(|y| Mat4::from_translation(Vec3::Y * y)));
    file.weights(0, &[&[(0, 1.0)], &[(0, 0.5), (1, 0.5)], &[(1, 1.0)]]);
    file.morph_target(0, &[[0.0, 0.0, 1.0]; 3]);
    file.primitive(0)["indices"] = file.accessor("SCALAR", U16, &[0.0, 1.0, 2.0]).into();
    let clip = file.clip("Run");
    file.keys(clip, hips, "translation", &[0.0, 1.0], &[0.0, 1.0, 0.0, 0.0, 1.0, 2.0]);
    file.keys(clip, spine, "rotation", &[0.0, 1.0], &turns(&[0.0, 90.0]));
    file.keys(clip, 0, "weights", &[0.0, 1.0], &[0.0, 1.0]);
    file.event(clip, 0.5, "step");
    file
}

/// Rotation keys about +Z, from degrees.
fn turns(degrees: &[f32]) -> Vec<f32> {
    degrees.iter().flat_map(|angle| Quat::from_rotation_z(angle.to_radians()).to_array()).collect()
}

fn encoded_image(format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::new(2, 2).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Gives mesh 0 a material that shows the image.
fn paint(file: &mut TestGltf, image: serde_json::Value) {
    let image = file.add("images", image);
    let texture = file.add("textures", json!({"source": image}));
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}});
    file.primitive(0)["material"] = file.add("materials", material).into();
}

fn vertices(rig: &Rig, pose: &PlainPose) -> Vec<Vec3> {
    let mut vertices = Vec::new();
    for_each_vertex(rig, &pose.model_from_nodes(&rig.skeleton), &pose.morphs, |position, _| vertices.push(position));
    vertices
}

fn rest_vertices(rig: &Rig) -> Vec<Vec3> {
    vertices(rig, &PlainPose::rest(&rig.skeleton))
}

fn sample(rig: &Rig, clip: usize, time: f64) -> PlainPose {
    PlainPose::sample(&rig.skeleton, &rig.clips[clip], time)
}

fn clip_names(rig: &Rig) -> Vec<&str> {
    rig.clips.iter().map(|clip| clip.name.as_str()).collect()
}

#[track_caller]
fn assert_near(found: &[Vec3], expected: &[[f32; 3]]) {
    let near = found.iter().zip(expected).all(|(found, &expected)| found.abs_diff_eq(expected.into(), 1e-3));
    assert!(near && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}

/// Exactly one warning has all the parts.
#[track_caller]
fn assert_warns(warnings: &[String], parts: &[&str]) {
    let matching = warnings.iter().filter(|warning| parts.iter().all(|part| warning.contains(part)));
    assert_eq!(matching.count(), 1, "{parts:?} in {warnings:#?}");
}

fn load(file: &TestGltf) -> Model {
    file.load("test.glb").unwrap()
}

#[track_caller]
fn assert_refused(file: &TestGltf, parts: &[&str]) {
    let error = file.load("bad.glb").map(drop).expect_err("it should be refused").to_string();
    assert!(error.starts_with("bad.glb: "), "{error}");
    assert_says(&error, parts);
}
