use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proptest::prelude::*;
use tempfile::TempDir;

use super::log::input_of_table;
use super::{Opened, Sources};
use crate::formats::export::owned::OwnedTake;
use crate::formats::export::save;
use crate::formats::table::Table;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::sim::simulate;
use crate::testing::{any_input, any_setup, bundled, conformance, seeded};
use crate::trace::{Marker, Trace};

fn open(files: &[&Path], assignments: &[&str]) -> Result<Opened, String> {
    let files = files.iter().map(PathBuf::from).collect();
    let assignments = assignments.iter().map(|&text| text.to_owned()).collect();
    Sources { files, assignments, input: None, remix: false }.open(&|_| {}).map_err(|error| error.to_string())
}

impl Opened {
    pub(crate) fn plan(&self) -> &Arc<Plan> {
        self.origin.plan().unwrap()
    }
}

fn replays(opened: &Opened, trace: &Trace) -> bool {
    let again = simulate(opened.plan(), opened.input.as_ref().unwrap());
    again.rows().iter().eq(trace.rows().iter())
        && again.changes.iter().eq(trace.changes.iter())
        && again.events.iter().eq(trace.events.iter())
}

/// A run-stop on a model in a folder of its own, recorded beside that folder.
struct Recorded {
    folder: TempDir,
    model: PathBuf,
    path: PathBuf,
    take: OwnedTake,
}

impl Recorded {
    fn new(assignments: &[&str], embed: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (model, path) = (folder.path().join("models/rig.gltf"), folder.path().join("take.fade"));
        fs::create_dir(model.parent().unwrap()).unwrap();
        fs::copy(conformance("rig.gltf"), &model).unwrap();
        let mut take =
            OwnedTake::play(open(&[&model], assignments).unwrap().plan().clone(), "0.1 W Shift; 1 -; 2.5 end");
        take.markers.push(Marker { time: 1.0, name: "let go".to_owned() });
        save(take.take(), 0..take.trace.len(), &path, embed).unwrap();
        Self { folder, model, path, take }
    }
}

fn edit(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old));
    fs::write(path, text.replace(old, new)).unwrap();
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn saving_then_opening_gives_the_same_trace(setup in any_setup(), input in any_input(0.6), embed: bool) {
        let (take, folder) = (OwnedTake::new(bundled(&setup), input), tempfile::tempdir().unwrap());
        let path = folder.path().join("take.fade");
        save(take.take(), 0..take.trace.len(), &path, embed).unwrap();
        let opened = open(&[&path], &[]).unwrap();
        prop_assert!(opened.warnings.is_empty() && opened.stored.is_none(), "{:?}", opened.warnings);
        prop_assert!(replays(&opened, &take.trace));
        prop_assert_eq!(opened.plan().settings(), take.plan.settings());
    }
}

#[test]
fn a_model_is_found_beside_the_recording_too() {
    let recorded = Recorded::new(&[], false);
    fs::rename(&recorded.model, recorded.folder.path().join("rig.gltf")).unwrap();
    let opened = open(&[&recorded.path], &[]).unwrap();
    assert!(opened.warnings.is_empty() && replays(&opened, &recorded.take.trace));
    assert_eq!((opened.markers, opened.recording, opened.range), (recorded.take.markers, Some(recorded.path), None));
}

#[test]
fn an_embedded_model_needs_no_file_even_when_saved_again() {
    let recorded = Recorded::new(&[], true);
    fs::remove_file(&recorded.model).unwrap();
    let opened = open(&[&recorded.path], &[]).unwrap();
    let again = OwnedTake::new(opened.plan().clone(), opened.input.unwrap());
    save(again.take(), 0..again.trace.len(), &recorded.path, false).unwrap();
    let opened = open(&[&recorded.path], &[]).unwrap();
    assert!(opened.warnings.is_empty() && replays(&opened, &recorded.take.trace));
}

#[test]
fn with_the_model_gone_the_stored_run_opens_and_nothing_pretends_to_replay() {
    let recorded = Recorded::new(&["rate=30"], false);
    let moved = recorded.folder.path().join("renamed.gltf");
    fs::rename(&recorded.model, &moved).unwrap();
    let opened = open(&[&recorded.path], &[]).unwrap();
    assert!(opened.warnings[0].contains("rig.gltf: cannot read it"), "{:?}", opened.warnings);
    let Origin::Stored(stored) = opened.origin else { panic!("it has a plan") };
    assert_eq!((stored.len(), stored.time(30)), (75, 1.0));
    assert_eq!(stored.legend.switch_name(&stored.transition_at(30).unwrap().switch), "Move → RunStop");
    assert!(open(&[&recorded.path], &["fade.duration=0"]).unwrap_err().contains("its models cannot be used"));

    let opened = open(&[&recorded.path, &moved], &[]).unwrap();
    assert!(opened.warnings.is_empty() && replays(&opened, &recorded.take.trace));
}

#[test]
fn a_changed_model_is_named_and_guessed_afresh() {
    let recorded = Recorded::new(&[], false);
    edit(&recorded.model, "\"Walk\"", "\"Walking\"");
    let opened = open(&[&recorded.path], &[]).unwrap();
    assert!(opened.warnings[0].contains("rig.gltf changed since it was recorded"), "{:?}", opened.warnings);
    assert_eq!(opened.plan().clip(opened.plan().roles.walk).name(), "Walking");
    assert!(opened.stored.is_some_and(|stored| stored.len() == 150));
}

#[test]
fn a_model_that_no_longer_fits_the_setup_leaves_the_stored_run() {
    let recorded = Recorded::new(&["roles.walk=Walk"], false);
    edit(&recorded.model, "\"Walk\"", "\"Stroll\"");
    let opened = open(&[&recorded.path], &[]).unwrap();
    assert!(opened.warnings[0].contains("no clip named `Walk`") && opened.origin.plan().is_none());
}

#[test]
fn a_recording_that_replays_differently_says_so() {
    for (old, new) in [("W Shift", "W"), ("scale = 1.0", "scale = 2.0")] {
        let recorded = Recorded::new(&[], false);
        edit(&recorded.path, old, new);
        let opened = open(&[&recorded.path], &[]).unwrap();
        assert!(opened.warnings[0].contains("the replay differs") && opened.stored.is_some());
    }
}

#[test]
fn a_setting_or_a_setup_overrides_the_recordings() {
    let recorded = Recorded::new(&["player.run_speed=2"], false);
    let fresh = |assignments| {
        OwnedTake::new(open(&[&recorded.model], assignments).unwrap().plan().clone(), recorded.take.input.clone())
    };
    let opened = open(&[&recorded.path], &["fade.duration=0.1"]).unwrap();
    assert!(opened.warnings.is_empty() && replays(&opened, &fresh(&["player.run_speed=2", "fade.duration=0.1"]).trace));
    let setup = recorded.folder.path().join("other.toml");
    fs::write(&setup, "rate = 50").unwrap();
    let opened = open(&[&recorded.path, &setup], &[]).unwrap();
    assert!(opened.warnings.is_empty() && replays(&opened, &fresh(&["rate=50"]).trace));
}

#[test]
fn a_log_replays_on_the_ticks_it_was_made_on_however_its_times_are_rounded() {
    let take = OwnedTake::play(bundled(""), "0.01 W; 0.11 W Shift; 0.51 Space; 0.52 D; 1.21 -; 2 end");
    for decimals in [2, 3, 6] {
        let row = |tick| format!("{:.decimals$},{}\n", take.trace.time(tick), take.trace.row(tick).keys);
        let log = "time,keys\n".to_owned() + &(0..120).map(row).collect::<String>();
        let input = input_of_table(&Table::parse(&log).unwrap()).unwrap();
        assert!(simulate(&take.plan, &input).rows().iter().eq(take.trace.rows().iter()), "{decimals}");
    }
}

#[test]
fn an_uneven_log_keeps_its_times_and_a_bad_one_names_the_cause() {
    let script = |log: &str| input_of_table(&Table::parse(log).unwrap()).map(|input| input.to_script());
    let log = "time,keys,yaw\n0,,0\n0.125,w+shift,\n0.5,W Shift,90\n0.75,,90\n";
    assert_eq!(script(log).unwrap(), "0.125 W Shift\n0.5 yaw 90\n0.75 -\n1 end\n");
    assert!(script("time,x\n0,1\n").unwrap_err().contains("no `keys` column"));
    assert!(
        script("time,keys\n0,W\n0.5,Shfit\n").unwrap_err().contains("at 0.5 s, column `keys`: unknown word `Shfit`")
    );
}

#[test]
fn a_death_plays_once_but_in_a_recording_where_it_looped() {
    let mut gltf = crate::import::test_gltf::TestGltf::new();
    let node = gltf.node("hips", None, [0.0, 1.0, 0.0]);
    gltf.mesh(node, &crate::import::test_gltf::TRIANGLE);
    let death = gltf.clip("Death");
    gltf.keys(death, node, "translation", &[0.0, 1.0], &[0.0, 1.0, 0.0, 0.0, 0.2, 0.0]);
    let folder = tempfile::tempdir().unwrap();
    let [model, path] = ["hero.glb", "take.fade"].map(|name| folder.path().join(name));
    fs::write(&model, gltf.to_glb()).unwrap();
    for (assignments, loops) in [(&[][..], false), (&["clips.Death.loop=true"], true)] {
        let take = OwnedTake::play(open(&[&model], assignments).unwrap().plan().clone(), "0 play Death; 3 end");
        save(take.take(), 0..take.trace.len(), &path, false).unwrap();
        // Recordings from before this guess say nothing of a clip that loops.
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("loop = true", "")).unwrap();
        let opened = open(&[&path], &[]).unwrap();
        assert!(opened.plan().clips[0].looping == loops && opened.warnings.is_empty() && replays(&opened, &take.trace));
    }
}
