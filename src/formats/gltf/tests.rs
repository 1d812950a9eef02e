use super::character::file_of;
use crate::character::Models;
use crate::import::test_fbx::{meta, text};
use crate::import::{ModelFiles, from_files};

#[test]
fn an_fbx_character_comes_back_from_gltf_with_its_meshes_clips_and_events() {
    let open = |name: &str, main: &[u8], meta: Option<String>| {
        let resources = meta.iter().map(|meta| ("hero.fbx.meta".to_owned(), meta.as_bytes().into())).collect();
        Models::new(vec![from_files(ModelFiles { path: name.into(), main: main.into(), resources }).unwrap()]).unwrap()
    };
    for meta in [None, Some(meta("0", "All"))] {
        let fbx = open("hero.fbx", text("All").as_bytes(), meta);
        let glb = open("hero.glb", &file_of(&fbx, true).unwrap().into_glb().unwrap(), None);
        let (before, after) = (&fbx.body.rig, &glb.body.rig);
        assert_eq!((before.meshes.len(), before.clips.len()), (after.meshes.len(), after.clips.len()));
        for (old, new) in before.meshes.iter().zip(&after.meshes) {
            assert_eq!((old.node, old.skin.is_some()), (new.node, new.skin.is_some()));
            assert_eq!(old.primitives[0].positions, new.primitives[0].positions);
            assert_eq!(old.primitives[0].morph_targets.len(), new.primitives[0].morph_targets.len());
        }
        for (index, (old, new)) in before.clips.iter().zip(&after.clips).enumerate() {
            assert_eq!((&old.name, 0.0), (&new.name, new.start));
            assert!((old.end - old.start - new.end).abs() < 1e-6, "{}", old.name);
            assert!(
                old.events.iter().map(|event| event.time - old.start).eq(new.events.iter().map(|event| event.time))
            );
            for time in [0.0, 0.3, 1.0].map(|phase| phase * new.end) {
                let (mut was, mut is) = (fbx.body.rest_pose(), glb.body.rest_pose());
                fbx.body.sample(index, old.start + time, &mut was);
                glb.body.sample(index, time, &mut is);
                for node in 0..before.skeleton.nodes.len() {
                    assert!(was.local(node).to_affine().abs_diff_eq(is.local(node).to_affine(), 1e-4), "{}", old.name);
                }
                assert!(was.morphs.iter().zip(&is.morphs).all(|(was, is)| (was - is).abs() < 1e-5));
            }
        }
    }
}
