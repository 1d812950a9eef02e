//! FBX files, their `.meta` files, and `.anim` clips on them.

use super::mutation::{SplitMix, check_parts, damage_bytes, damage_text, rounds};
use super::*;
use crate::error::Result;
use crate::import::test_fbx::{binary, meta, text};
use crate::import::{ModelFiles, folders, from_files, read};

pub(super) fn load_with(name: &str, main: &[u8], beside: &[(&str, &[u8])]) -> Result<Model> {
    let resources = beside.iter().map(|(name, bytes)| ((*name).to_owned(), (*bytes).into())).collect();
    from_files(ModelFiles { path: name.into(), main: main.into(), resources })
}

fn error_of(bytes: &[u8]) -> String {
    load_with("bad.fbx", bytes, &[]).map(drop).unwrap_err().to_string()
}

fn origin(rig: &Rig, pose: &PlainPose, name: &str) -> Vec3 {
    let node = rig.skeleton.nodes.iter().position(|node| node.name == name).unwrap();
    pose.model_from_nodes(&rig.skeleton)[node].translation.into()
}

#[test]
fn text_and_binary_give_the_same_poses_in_metres_with_y_up() {
    for bytes in [text("Run").into_bytes(), binary(&text("Run"))] {
        let rig = load_with("hero.fbx", &bytes, &[]).unwrap().rig;
        let nodes: Vec<_> = rig.skeleton.nodes.iter().map(|node| (node.name.as_str(), node.file_index)).collect();
        assert_eq!(nodes, [("Hips", 1), ("Spine", 0), ("Body", 2), ("Sword", 3)]);
        assert_eq!((clip_names(&rig), rig.clips[1].end), (vec!["Take 001", "Run"], 2.0));
        let pose = sample(&rig, 1, 2.0);
        assert_near(&["Hips", "Spine"].map(|name| origin(&rig, &pose, name)), &[[0.0, 1.0, 1.0], [0.0, 1.1, 0.9]]);
        let mut all = vertices(&rig, &pose);
        all.sort_by(|a, b| (a.x + 0.01 * a.y).total_cmp(&(b.x + 0.01 * b.y)));
        let sword = [[-1.5, 0.0, 0.0], [-1.5, 1.5, 0.0], [-1.0, 0.0, 0.0], [-1.0, 1.5, 0.0]];
        assert_near(&all, &[sword, [[0.0, 0.0, 1.0], [0.0, 1.5, 1.0], [0.5, 1.5, 1.0], [0.7, 0.0, 1.0]]].concat());
    }
}

#[test]
fn a_mixamo_clip_is_named_for_its_file_and_its_empty_take_is_left_behind() {
    let file = |name| load_with(name, text("mixamo.com").as_bytes(), &[]).unwrap();
    let (rig, _) = combine(&[file("Idle.fbx"), file("Y Bot@Fast Run.fbx")]).unwrap();
    assert_eq!(clip_names(&rig), ["Take 001", "Idle", "Fast Run"]);
}

#[test]
fn a_meta_gives_ranges_names_loops_and_events() {
    let load = |meta: String| load_with("hero.fbx", text("All").as_bytes(), &[("hero.fbx.meta", meta.as_bytes())]);
    let model = load(meta("0", "All")).unwrap();
    let clips: Vec<_> =
        model.rig.clips.iter().map(|clip| (clip.name.as_str(), clip.start, clip.end, clip.looping)).collect();
    assert_eq!(clips, [("Start", 0.0, 0.5, Some(false)), ("Stride", 1.0, 2.0, Some(true))]);
    assert_eq!(model.rig.clips[1].events, [crate::rig::Event { time: 1.25, name: "Step".to_owned() }]);
    assert!(model.files.resources.contains_key("hero.fbx.meta"));
    let renamed = load(meta("0", "Gone").replace("lastFrame: 15", "lastFrame: 900")).unwrap();
    assert_eq!(clip_names(&renamed.rig), ["Stride"]);
    assert_warns(&renamed.warnings(), &["take that the file lacks", "`Start`"]);
    assert_warns(&renamed.warnings(), &["the file's only one", "`Stride`"]);
    let error = load(meta("0", "All").replace("lastFrame: 15", "lastFrame: x")).map(drop).unwrap_err();
    assert_says(&error.to_string(), &["hero.fbx.meta: clip `Start`, lastFrame", "`x`"]);
}

#[test]
fn textures_are_found_inside_the_file_or_near_it() {
    let (png, file) = (encoded_image(image::ImageFormat::Png), text("Run"));
    let base64 = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, &png);
    let video = format!("Video: 29, \"Video::\", \"Clip\" {{\nContent: , \"{base64}\"\n}}\nTexture: 28");
    let embedded = file.replace("Texture: 28", &video).replace("C: \"OO\", 27", "C: \"OO\", 29, 28\nC: \"OO\", 27");
    for model in [
        load_with("a.fbx", embedded.as_bytes(), &[]),
        load_with("a.fbx", file.as_bytes(), &[("Textures/skin.png", &png)]),
    ] {
        let rig = model.unwrap().rig;
        assert_eq!((rig.materials[0].texture, &*rig.textures[0].encoded), (Some(0), &*png));
    }
    assert_warns(&load_with("a.fbx", file.as_bytes(), &[]).unwrap().warnings(), &["no local file", "`skin.png`"]);
}

#[test]
fn a_folder_opens_as_its_models() {
    let folder = tempfile::tempdir().unwrap();
    let expand = || folders::expand(&[folder.path().to_owned()]);
    assert_says(&expand().unwrap_err().to_string(), &["folder with no FBX"]);
    std::fs::create_dir(folder.path().join("Clips")).unwrap();
    for name in ["Clips/Walk.fbx", "Hero.FBX", "._Hero.fbx", "notes.txt"] {
        std::fs::write(folder.path().join(name), text("mixamo.com")).unwrap();
    }
    let models: Vec<Model> = expand().unwrap().iter().map(|path| read(path).unwrap()).collect();
    assert_eq!(clip_names(&combine(&models).unwrap().0), ["Take 001", "Hero", "Walk"]);
}

#[test]
fn what_cannot_be_read_is_told_with_its_remedy() {
    let (text, mut old) = (text("Run"), binary(&text("Run")));
    for length in (30..old.len() - 13).step_by(97) {
        assert_says(&error_of(&old[..length]), &["bad.fbx: ", "cut short", "again"]);
    }
    for length in (30..text.len() - 2).step_by(53) {
        assert_says(&error_of(&text.as_bytes()[..length]), &["bad.fbx: line ", "cut short", "again"]);
    }
    old[23..27].copy_from_slice(&2000u32.to_le_bytes());
    assert_says(&error_of(&old), &["version 2000", "FBX Converter"]);
    assert_says(&error_of(b"version https://git-lfs.github.com/spec/v1\n"), &["Git LFS pointer", "git lfs pull"]);
}

/// As Unity would write the take: in metres, with X mirrored, and Z up turned to Y up on the top node.
const ANIM: &str = "%YAML 1.1
--- !u!74 &7400000
AnimationClip:
  m_Name: Lunge
  m_PositionCurves:
  - curve:
      m_Curve:
      - {time: 0, value: {x: 0, y: 1, z: 0}, outSlope: {x: 0, y: 0, z: Infinity}}
      - {time: 1, value: {x: -2, y: 1, z: 1}}
    path: Hips
  - curve:
      m_Curve:
      - {time: 0, value: {x: 0.5, y: 0, z: 0}}
    path: Hips/Spine
  m_EulerCurves:
  - curve:
      m_Curve:
      - {time: 0, value: {x: -90, y: 90, z: 0}}
      m_RotationOrder: 4
    path: Hips
  m_AnimationClipSettings:
    m_StopTime: 1
    m_LoopTime: 1
  m_Events:
  - {time: 0.5, functionName: Hit}
";

#[test]
fn an_anim_plays_on_its_model() {
    let hero = load_with("hero.fbx", text("Run").as_bytes(), &[]).unwrap();
    let on_hero = |anim: &str| combine(&[load_with("Lunge.anim", anim.as_bytes(), &[]).unwrap(), hero.clone()]);
    let (rig, _) = on_hero(ANIM).unwrap();
    assert_eq!((rig.clips[2].name.as_str(), rig.clips[2].looping, rig.clips[2].events.len()), ("Lunge", Some(true), 1));
    let pose = sample(&rig, 2, 0.5);
    // A quarter turn about Unity's Y takes its X to -Z.
    assert_near(&["Hips", "Spine"].map(|name| origin(&rig, &pose, name)), &[[1.0, 1.0, 0.0], [1.0, 1.0, -0.5]]);
    assert_says(
        &on_hero(&ANIM.replace("path: Hips", "path: Tail")).unwrap_err().to_string(),
        &["Lunge.anim: ", "none of its paths"],
    );
}

#[test]
fn damaged_files_never_panic() {
    let (text, meta) = (text("All"), meta("0", "All"));
    let (bytes, whole) = (binary(&text), load_with("a.fbx", text.as_bytes(), &[]).unwrap());
    let mut loaded = [0; 4];
    for (kind, seed) in (0..4).flat_map(|kind| (0..rounds()).map(move |seed| (kind, seed))) {
        let (random, mut bytes) = (&mut SplitMix(seed), bytes.clone());
        damage_bytes(&mut bytes, random);
        let [text, meta, anim] =
            [text.as_str(), meta.as_str(), ANIM].map(|text| damage_text(text, random).into_bytes());
        let outcome = std::panic::catch_unwind(|| {
            let model = match kind {
                0 => load_with("a.fbx", &bytes, &[]),
                1 => load_with("a.fbx", &text, &[]),
                2 => load_with("a.fbx", &whole.files.main, &[("a.fbx.meta", &meta)]),
                _ => load_with("a.anim", &anim, &[]),
            };
            let model = model.ok()?;
            check_parts(&model.rig);
            combine(&[whole.clone(), model]).iter().for_each(|(rig, _)| check_parts(rig));
            Some(())
        });
        loaded[kind] += outcome.unwrap_or_else(|_| panic!("kind {kind}, seed {seed}")).iter().count();
    }
    assert!(loaded.iter().all(|count| *count > 0), "{loaded:?}");
}
