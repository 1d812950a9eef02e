use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::{Journal, orphans};
use crate::formats::export::owned::OwnedTake;
use crate::open::{Opened, Sources};
use crate::testing::bundled;
use crate::trace::Marker;

/// As a frame does that comes when the journal is due.
fn sync(journal: &mut Journal, take: &OwnedTake, revision: u64) {
    journal.last_attempt = None;
    journal.sync(take.take(), revision).unwrap();
    assert_eq!(journal.due_in(), None);
}

fn open(path: &Path) -> Opened {
    Sources { files: vec![path.to_owned()], ..Sources::default() }.open(&|_| {}).unwrap()
}

fn file_count(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_take_is_offered_back_only_once_its_journal_is_let_go() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(folder.path()).unwrap();
    assert_eq!((orphans(folder.path()), file_count(folder.path())), (Vec::new(), 2));
    let plan = bundled("fade.duration = 0.1");
    sync(&mut journal, &OwnedTake::play(plan.clone(), "0.5 W; 1 end"), 0);
    let mut take = OwnedTake::play(plan, "0.5 W; 1.5 yaw 20; 2 -; 3 end");
    take.markers.push(Marker { time: 2.0, name: "stop".to_owned() });
    sync(&mut journal, &take, 0);
    assert_eq!(orphans(folder.path()), []);

    drop(journal);
    let [orphan] = &orphans(folder.path())[..] else { panic!("expected one orphan") };
    assert_eq!((orphan.seconds, orphan.character.as_str()), (3.0, "mannequin.glb"));
    let opened = open(&orphan.path);
    assert_eq!(
        (opened.input.clone(), opened.markers.clone(), opened.warnings.clone()),
        (Some(take.input), take.markers, Vec::new())
    );
    assert_eq!(opened.plan().settings(), take.plan.settings());
}

#[test]
fn a_new_revision_replaces_the_take_and_stays_claimed() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(folder.path()).unwrap();
    sync(&mut journal, &OwnedTake::play(bundled(""), "0.5 W; 1 A; 2 end"), 0);
    sync(&mut journal, &OwnedTake::play(bundled("rate = 30"), "0.5 T; 1 end"), 1);
    let take = OwnedTake::play(bundled("rate = 30"), "0.5 T; 1 -; 1.5 end");
    sync(&mut journal, &take, 1);
    assert_eq!((orphans(folder.path()), file_count(folder.path())), (Vec::new(), 2));
    let opened = open(&journal.path);
    assert_eq!((opened.input.clone(), opened.plan().rate()), (Some(take.input), 30.0));

    journal.discard();
    assert_eq!(file_count(folder.path()), 0);
}

#[test]
fn an_edit_soon_after_a_write_waits_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(folder.path()).unwrap();
    sync(&mut journal, &OwnedTake::play(bundled(""), "0.5 W"), 0);
    // No time has passed since a moment in the future, however slow the machine.
    journal.last_attempt = Some(Instant::now() + Duration::from_secs(3600));
    journal.sync(OwnedTake::play(bundled("rate = 30"), "0.5 W").take(), 1).unwrap();
    assert_eq!((open(&journal.path).plan().rate(), journal.due_in()), (60.0, Some(super::INTERVAL)));
}

#[test]
fn a_failed_rewrite_keeps_the_old_take_and_is_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(folder.path()).unwrap();
    sync(&mut journal, &OwnedTake::play(bundled(""), "0.5 W"), 0);
    let (obstacle, take) = (journal.path.with_extension(super::DRAFT), OwnedTake::play(bundled("rate = 30"), "0.5 W"));
    fs::create_dir(&obstacle).unwrap();
    journal.last_attempt = None;
    assert!(journal.sync(take.take(), 1).unwrap_err().to_string().contains("cannot write the journal"));
    assert_eq!(open(&journal.path).plan().rate(), 60.0);
    fs::remove_dir(&obstacle).unwrap();
    sync(&mut journal, &take, 1);
    assert_eq!(open(&journal.path).plan().rate(), 30.0);
}

#[test]
fn orphans_come_newest_first_and_empty_ones_are_deleted() {
    let folder = tempfile::tempdir().unwrap();
    drop(Journal::create(folder.path()).unwrap());
    for (script, age) in [("0 W; 1 end", 20), ("0 W; 2 end", 10), ("0 W; 3 end", 30), ("0 yaw 5; 9 end", 0)] {
        let mut journal = Journal::create(folder.path()).unwrap();
        sync(&mut journal, &OwnedTake::play(bundled(""), script), 0);
        let file = fs::File::options().write(true).open(&journal.path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    fs::write(folder.path().join("take-newer.fade"), "{\"format\":\"fadescope recording\",\"version\":9}\n").unwrap();
    assert_eq!(orphans(folder.path()).iter().map(|orphan| orphan.seconds).collect::<Vec<_>>(), [2.0, 1.0, 3.0]);
    assert_eq!(file_count(folder.path()), 4);
    assert_eq!(orphans(&folder.path().join("absent")), []);
}

#[test]
fn the_lock_that_a_crash_leaves_hides_no_take_and_is_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(folder.path()).unwrap();
    sync(&mut journal, &OwnedTake::play(bundled(""), "0.5 W; 1 end"), 0);
    fs::write(journal.close().with_extension("lock"), "").unwrap();
    assert_eq!((orphans(folder.path()).len(), file_count(folder.path())), (1, 1));
}

#[test]
fn a_reader_of_the_journal_stops_no_rewrite() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal::create(folder.path()).unwrap();
    sync(&mut journal, &OwnedTake::play(bundled(""), "0.5 W; 1 A; 2 end"), 0);
    let _reader = fs::File::open(&journal.path).unwrap();
    sync(&mut journal, &OwnedTake::play(bundled("rate = 30"), "0.5 W"), 1);
    assert_eq!(open(&journal.path).plan().rate(), 30.0);
}
