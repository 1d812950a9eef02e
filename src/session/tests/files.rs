use std::fs;

use tempfile::{TempDir, tempdir};

use super::*;
use crate::character::Models;
use crate::trace::Series;

/// A folder with `hero.glb` and a setup that names it, and a session that has run and stopped.
fn hero() -> (TempDir, Session) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("hero.glb"), Models::bundled_files().main).unwrap();
    fs::write(folder.path().join("hero.toml"), "# Mine\nmodels = ['hero.glb']\n[fade]\nduration = 0.2 # snappy\n")
        .unwrap();
    let mut session = opened(&[folder.path().join("hero.toml")], folders(folder.path()));
    session.run_and_stop();
    session.pause();
    (folder, session)
}

#[test]
fn a_bad_file_is_an_error_and_the_take_stays() {
    let (folder, mut session) = hero();
    let before = session.trace().rows();
    fs::write(folder.path().join("cut.glb"), &Models::bundled_files().main[..5000]).unwrap();
    fs::write(folder.path().join("text.glb"), "hello").unwrap();
    fs::write(folder.path().join("bad.keys"), "1 Q").unwrap();
    for name in ["missing.glb", "cut.glb", "text.glb", "bad.keys", "missing.csv", "missing.fade"] {
        session.open(vec![folder.path().join(name)]);
        session.settle();
        assert!(session.said(Level::Error, name), "{:?}", session.notices);
        assert_eq!((session.plan().character.models.name().as_str(), &session.trace().rows()), ("hero.glb", &before));
    }
}

#[test]
fn opening_a_character_keeps_the_input_and_can_be_undone() {
    let (_folder, mut session) = hero();
    session.open(vec![crate::testing::conformance("rig.gltf")]);
    session.settle();
    assert_eq!((session.plan().character.models.name().as_str(), session.trace().len()), ("rig.gltf", 241));
    assert_eq!(session.disk.recent_files.len(), 2);
    session.undo();
    assert_eq!(session.plan().character.models.name(), "hero.glb");
}

#[test]
fn a_file_of_clips_alone_adds_them_to_the_open_character() {
    let (folder, mut session) = hero();
    let (mut gltf, mut nodes) = (crate::import::test_gltf::TestGltf::new(), Vec::new());
    for node in &session.plan().character.body.rig.skeleton.nodes {
        nodes.push(gltf.node(&node.name, node.parent.map(|parent| nodes[parent]), node.rest.translation.into()));
    }
    let clip = gltf.clip("Nod");
    gltf.keys(clip, nodes[5], "rotation", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8]);
    fs::write(folder.path().join("nod.glb"), gltf.to_glb()).unwrap();
    session.open(vec![folder.path().join("nod.glb")]);
    session.settle();
    assert!(session.said(Level::Info, "Added 1 clip") && session.plan().find_clip("Nod").is_ok());
    assert_eq!((session.plan().settings().fade.duration, session.trace().len()), (0.2, 241));
}

#[test]
fn saving_the_setup_keeps_its_comments_and_is_not_reloaded() {
    let (folder, mut session) = hero();
    let path = folder.path().join("hero.toml");
    session.edit(&set("fade.duration", 0.1));
    assert!(session.take.has_unsaved_settings());
    session.save_setup(&path);
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("# Mine") && text.contains("duration = 0.1 # snappy"), "{text}");
    let revision = session.revision;
    session.reload(session.watched_files().into_iter().filter(|file| file.ends_with("hero.toml")).collect());
    session.settle();
    assert!(!session.take.has_unsaved_settings() && session.revision == revision);
}

#[test]
fn a_changed_file_is_reloaded_and_a_half_written_one_is_not() {
    let (folder, mut session) = hero();
    let rewrite = |session: &mut Session, name: &str, content: &[u8]| {
        fs::write(folder.path().join(name), content).unwrap();
        session.reload(session.watched_files().into_iter().filter(|file| file.ends_with(name)).collect());
        session.settle();
        assert_eq!(session.trace().len(), 241);
        (session.plan().settings().fade.duration, session.said(Level::Error, name))
    };
    let model = Models::bundled_files().main;
    assert_eq!(rewrite(&mut session, "hero.toml", b""), (0.2, true));
    assert_eq!(rewrite(&mut session, "hero.toml", b"models = ['hero.glb']\nfade.duration = 0.5"), (0.5, false));
    assert_eq!(rewrite(&mut session, "hero.toml", b"models = ['hero.g"), (0.5, true));
    assert_eq!(rewrite(&mut session, "hero.glb", &model[..model.len() / 2]), (0.5, true));
    assert_eq!(rewrite(&mut session, "hero.glb", &model), (0.5, false));
    assert!(session.said(Level::Info, "Reloaded hero.glb"));
}

#[test]
fn record_saves_its_range_and_an_edit_stops_it_first() {
    let (folder, mut session) = hero();
    session.toggle_recording();
    session.hold(Keys::T, 0.5);
    session.edit(&set("fade.duration", 0.5));
    assert!(session.disk.recorder.is_none() && session.said(Level::Info, "take-001.csv"));
    let text = fs::read_to_string(folder.path().join("take-001.csv")).unwrap();
    let ticks: Vec<&str> = text.lines().skip(1).filter_map(|line| line.split(',').next()).collect();
    assert_eq!((ticks.len(), ticks[0]), (30, "241"));
    session.toggle_recording();
    assert!(session.disk.recorder.unwrap().path().ends_with("take-002.csv"));
}

#[test]
fn a_failed_write_is_a_message_and_the_take_stays() {
    let (folder, mut session) = hero();
    let nowhere = folder.path().join("hero.glb/folder");
    session.export(&nowhere.join("take.fade"), false);
    session.save_setup(&nowhere.join("setup.toml"));
    session.disk.folders.recordings = nowhere;
    session.toggle_recording();
    assert!(["take.fade", "setup.toml", "take-001.csv"].iter().all(|name| session.said(Level::Error, name)));
    assert_eq!(session.trace().len(), 241);
}

#[test]
fn a_recording_opens_as_it_was_and_without_its_models_can_be_looked_at() {
    let (folder, mut session) = hero();
    let path = folder.path().join("take.fade");
    session.add_marker();
    session.export(&path, false);
    let copy = opened(std::slice::from_ref(&path), Folders::default());
    assert_eq!((copy.trace().rows(), &copy.take.markers), (session.trace().rows(), &session.take.markers));

    fs::remove_file(folder.path().join("hero.glb")).unwrap();
    let mut copy = opened(&[path], Folders::default());
    copy.edit(&set("fade.duration", 0.5));
    copy.seek(99.0);
    copy.step_forward();
    copy.take_over();
    copy.hold(Keys::W, 0.5);
    assert!(copy.origin().plan().is_none() && copy.said(Level::Warning, "hero.glb"));
    assert_eq!(copy.trace().len(), 241);
    assert!((copy.trace().row(125).current_weight - session.trace().row(125).current_weight).abs() < 1e-6);
}

#[test]
fn after_a_clean_exit_only_unsaved_settings_are_offered_back() {
    let (folder, mut session) = hero();
    session.close().unwrap();
    let mut session = opened(&[folder.path().join("hero.toml")], folders(folder.path()));
    assert!(session.disk.recent_takes.offered.is_none() && session.disk.recent_takes.takes.len() == 1);
    session.hold(Keys::NONE, 0.5);
    session.edit(&set("fade.duration", 0.7));
    session.close().unwrap();

    let mut next = opened(&[], folders(folder.path()));
    let orphan = next.disk.recent_takes.offered.clone().unwrap().path;
    next.open(vec![orphan.clone()]);
    next.settle();
    assert_eq!((next.trace().rows(), next.plan().settings().fade.duration), (session.trace().rows(), 0.7));
    assert!(next.disk.recent_takes.offered.is_none() && orphan.exists());
    assert!(next.setup_path().unwrap().ends_with("hero.toml") && next.take.has_unsaved_settings());
    assert_eq!(next.plan().setup.text(), "# Mine\nmodels = ['hero.glb']\n[fade]\nduration = 0.7 # snappy\n");
    // It is still unsaved, so another exit does not lose it.
    next.close().unwrap();
    assert!(opened(&[], folders(folder.path())).disk.recent_takes.offered.is_some());
}

#[test]
fn a_log_is_the_baseline_and_its_keys_can_be_replayed() {
    let (folder, mut session) = hero();
    let path = folder.path().join("game.csv");
    fs::write(&path, "time,keys,lean\n0,,0\n0.52,T,1\n0.9,,\n1.5,,3\n").unwrap();
    session.open(vec![path]);
    session.settle();
    assert!(session.baseline_trace().unwrap().legend.find_param("lean").is_some() && session.trace().len() == 241);
    session.replay_log();
    session.settle();
    assert_eq!([31, 32, 54].map(|tick| session.trace().row(tick).keys), [Keys::NONE, Keys::T, Keys::NONE]);

    // Settings are tuned against the log, and a pin only hides it.
    session.pause();
    session.edit(&set("fade.duration", 0.4));
    assert!(session.shown_log().is_some());
    session.pin_baseline();
    assert!(session.shown_log().is_none() && session.baseline_trace().unwrap().has_clips());
    session.unpin_baseline();
    assert_eq!(session.baseline_trace().unwrap().len(), 4);
}

#[test]
fn a_log_with_clips_is_the_baseline_of_a_driven_take_until_it_is_judged() {
    let (folder, mut session) = hero();
    let path = folder.path().join("game.csv");
    session.export(&path, false);
    session.open(vec![path]);
    session.settle();
    let weights = |trace: &crate::trace::Trace| trace.values(Series::Weight { layer: 0, slot: 1 }, 0..trace.len());
    let [logged, driven] = [session.baseline_trace().unwrap(), session.trace()].map(weights);
    assert!(logged.len() == driven.len() && logged.iter().zip(driven).all(|(a, b)| (a - b).abs() < 1e-5));
    session.judge_log();
    session.settle();
    assert!(session.origin().game().is_some() && session.log.is_none());
}

#[test]
fn a_log_keeps_a_spike_of_one_row_at_any_zoom() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("game.csv");
    let lines: String = (0..5000).map(|row| format!("{row},{}\n", u8::from(row == 3001))).collect();
    fs::write(&path, format!("time,lean\n{lines}")).unwrap();
    let session = opened(&[path], Folders::default());
    let extremes = |ticks| session.baseline_trace().unwrap().extremes(Series::Param(0), ticks, 5000);
    assert_eq!([0..5000, 17..3002, 3001..4999].map(extremes), [[[0.0, 1.0]]; 3]);
    assert_eq!([0..3001, 3002..5000].map(extremes), [[[0.0, 0.0]]; 2]);
}

#[test]
fn a_log_can_be_scrubbed_beyond_the_take_and_warns_once() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("game.csv");
    fs::write(&path, "time,state,lean\n0,Idle,NaN\n1,Roll,1\n2.5,Roll,2\n4,Idle,3\n").unwrap();
    let mut session = opened(&[path], Folders::default());
    assert_eq!(session.notices.all.len(), 1);
    session.seek(3.0);
    let times = [Session::pause, Session::step_back, Session::step_forward, Session::step_forward].map(|step| {
        step(&mut session);
        session.playhead.time
    });
    assert_eq!((times, session.trace().len()), ([2.5, 1.0, 2.5, 4.0], 1));
}

#[test]
fn a_saved_example_machine_opens_again() {
    let (folder, mut session) = (tempfile::tempdir().unwrap(), fresh());
    session.open_machine_example(&crate::session::examples::MACHINE_EXAMPLES[0]);
    session.save_setup(&folder.path().join("strafe.toml"));
    let again = opened(&[folder.path().join("strafe.toml")], Folders::default());
    assert!(again.plan().machine.is_some() && again.plan().plays_like(session.plan()));

    let other = tempfile::tempdir().unwrap();
    std::fs::write(other.path().join("moves.glb"), "the user's").unwrap();
    session.save_setup(&other.path().join("strafe.toml"));
    assert!(session.said(Level::Error, "choose another folder"));
    assert_eq!(std::fs::read_to_string(other.path().join("moves.glb")).unwrap(), "the user's");
}

#[test]
fn an_edit_made_while_clips_load_is_kept() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let mut session = opened(&[assets.join("mannequin.glb")], Folders::default());
    session.add_clips(vec![assets.join("moves.glb")]);
    session.edit(&set("fade.duration", 0.4));
    session.settle();
    assert_eq!((session.origin().model_paths().len(), session.plan().settings().fade.duration), (2, 0.4));
}

#[test]
fn many_warnings_wait_their_turn_and_hide_no_error() {
    let mut session = fresh();
    session.notices.add(Level::Error, "broken");
    session.notices.warn((0..9).map(|number| number.to_string()));
    session.notices.list(["listed".to_owned()]);
    let (shown, waiting) = session.notices.shown();
    assert_eq!(
        (shown.iter().map(|notice| notice.text.as_str()).collect::<Vec<_>>(), waiting),
        (vec!["7", "8", "broken"], 7)
    );
}
