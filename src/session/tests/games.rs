//! A game's run in the session: as it connects, and from its files.

use std::io::Write;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::{folders, opened, set};
use crate::analysis::Kind;
use crate::analysis::diff::by_transition::Standing;
use crate::link::{Listener, Options, parse_address};
use crate::session::{Folders, Level, Mode, Session};
use crate::testing::TestGame;

fn popping() -> TestGame {
    let mut game = TestGame::walking(60.0);
    game.fade_to("Run", 0.0).run(0.5).pose().lines[0]["character"] = "mannequin.glb".into();
    game
}

impl Session {
    pub(crate) fn listen_anywhere(&mut self) {
        let options = Options { address: parse_address("0").unwrap(), origins: Vec::new() };
        self.listen_with(Listener::start(options, Self::keeping(&self.disk.folders)).unwrap());
    }

    pub(crate) fn connect(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.link.listener.as_ref().unwrap().address).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    #[track_caller]
    pub(crate) fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !is_done(self) {
            assert!(began.elapsed() < Duration::from_secs(120));
            std::thread::sleep(Duration::from_millis(1));
            self.advance(0.0);
        }
    }
}

#[test]
fn a_game_is_followed_through_a_rewind_and_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let (mut session, text) = (opened(&[], folders(folder.path())), popping().text());
    session.listen_anywhere();
    let (start, rest) = text.split_at(text.match_indices('\n').nth(20).unwrap().0 + 1);
    let mut first = session.connect(start);
    session.until(|session| session.origin().game().is_some() && session.tick() == 19);
    assert_eq!(session.playhead.mode, Mode::Live);
    session.seek_tick(5);
    session.add_marker();
    first.write_all(rest.as_bytes()).unwrap();
    session.until(|session| session.trace().len() == 60 && session.take.replay.findings.groups.tally(Kind::Pop).0 == 1);
    assert_eq!(session.tick(), 5);

    session.go_live();
    let second = session.connect(start);
    session.until(|session| session.link.visits.len() == 2);
    assert_eq!(session.shown_visit(), Some(0), "another character does not take the view");
    drop(first);
    session.until(|session| session.shown_visit() == Some(1) && session.trace().len() == 20);
    drop(second);
    session.until(|session| session.playhead.mode == Mode::Waiting);
    session.show_visit(0);
    assert_eq!((session.trace().len(), session.take.markers.len()), (60, 1));
    session.close().unwrap();
    assert_eq!(std::fs::read_dir(folder.path().join("journals")).unwrap().count(), 2);
}

#[test]
fn a_changed_fade_remixes_with_the_game_as_the_baseline_and_a_recording_keeps_it_all() {
    let folder = tempfile::tempdir().unwrap();
    let [capture, saved] = ["game.capture", "game.fade"].map(|name| folder.path().join(name));
    std::fs::write(&capture, popping().text()).unwrap();
    let mut session = opened(&[capture], Folders::default());
    let pops = |session: &mut Session| {
        session.settle();
        [Some(&session.take.replay), session.baseline.as_ref()]
            .map(|replay| Some(replay?.findings.groups.tally(Kind::Pop).0))
    };
    assert_eq!(pops(&mut session), [Some(1), None]);
    session.add_marker();
    session.edit(&set("fade.duration", 0.2));
    assert_eq!(pops(&mut session), [Some(0), Some(1)]);
    session.export(&saved, false);
    session.undo();
    assert!(!session.origin().game().unwrap().is_remixed);

    let mut again = opened(&[saved], Folders::default());
    assert_eq!(pops(&mut again), [Some(0), Some(1)]);
    assert_eq!((&again.take.markers, again.start_time()), (&session.take.markers, session.start_time()));
    again.set_remixed(false);
    assert_eq!(pops(&mut again), [Some(1), None]);
    let poses = |session: &Session| session.trace().poses.iter().flat_map(|pose| pose.to_vec()).collect::<Vec<f32>>();
    assert!(
        poses(&again).iter().zip(poses(&session)).all(|(a, b)| (a - b).abs() < 1e-5)
            && poses(&again).len() == poses(&session).len()
    );
}

#[test]
fn steps_go_through_frames_of_no_time_and_a_bad_line_keeps_those_before() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), TestGame::walking(10.0));
    (0..3).for_each(|_| _ = game.step(0.0));
    let path = folder.path().join("game.capture");
    std::fs::write(&path, game.run(0.2).text() + "oops\n").unwrap();
    let mut session = opened(&[path], Folders::default());
    assert!(session.said(Level::Error, "line 12"));
    let mut walk = |step: fn(&mut Session)| (0..9).map(|_| (step(&mut session), session.tick()).1).collect::<Vec<_>>();
    assert_eq!(walk(Session::step_forward), [1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert_eq!(walk(Session::step_back), [8, 7, 6, 5, 4, 3, 2, 1, 0]);
    session.edit(&set("fade.duration", 0.2));
    assert!(session.said(Level::Error, "open the game's model"));
}

#[test]
fn a_new_take_after_a_game_keeps_the_transitions_that_it_can() {
    let (mut session, text) = (opened(&[], Folders::default()), popping().text());
    session.listen_anywhere();
    let _game = session.connect(&text);
    session.until(|session| session.trace().len() == 60);
    session.edit(&[set("transitions.Walk.Run.duration", 0.4), set("transitions.Roll.Run.duration", 0.3)].concat());
    session.new_take();
    let kept: Vec<_> = session.plan().settings().transitions.keys().map(|pair| pair.0.as_str()).collect();
    assert_eq!(kept, ["Walk"]);
    assert!(session.said(Level::Warning, "transitions.Roll.Run"));
}

#[test]
fn quitting_on_a_game_keeps_unsaved_settings() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = opened(&[], folders(folder.path()));
    session.listen_anywhere();
    drop(session.connect(&popping().text()));
    session.until(|session| session.trace().len() == 60);
    session.edit(&set("fade.duration", 0.4));
    session.close().unwrap();
    drop(session);
    let mut next = opened(&[], folders(folder.path()));
    next.open(vec![next.disk.recent_takes.offered.clone().unwrap().path]);
    next.settle();
    assert_eq!(next.plan().settings().fade.duration, 0.4);
}

#[test]
fn undo_brings_no_markers_from_another_visit() {
    let mut session = opened(&[], Folders::default());
    session.listen_anywhere();
    let _games = [(); 2].map(|()| session.connect(&popping().text()));
    session.until(|session| session.link.visits.len() == 2 && session.trace().len() == 60);
    session.show_visit(1);
    session.add_marker();
    session.show_visit(0);
    session.history.end_gesture();
    session.add_marker();
    session.show_visit(1);
    assert_eq!((session.take.markers.len(), session.history.next_undo()), (1, Some("show the game")));
}

#[test]
fn a_remix_takes_a_start_and_a_duration_in_laps() {
    let mut session = opened(&[], Folders::default());
    session.listen_anywhere();
    let _game = session.connect(&popping().text());
    session.until(|session| session.trace().len() == 60);
    session.edit(
        &[set("transitions.Walk.Run.start_phase", 0.5), set("transitions.Walk.Run.duration_laps", 0.25)].concat(),
    );
    let fade = session.trace().transitions_in(0..60).next_back().unwrap();
    let layer = session.trace().frame(fade.tick).base();
    let walk = layer.outgoing().leaves().next().unwrap().entry.duration.unwrap();
    assert!((layer.current().phase() - 0.5).abs() < 0.05 && (fade.switch.fade.duration - walk / 4.0).abs() < 0.02);
}

#[test]
fn cures_that_were_kept_leave_the_next_run_as_it_is_until_they_are_tried() {
    let (mut session, text) = (opened(&[], Folders::default()), popping().text());
    session.listen_anywhere();
    drop(session.connect(&text));
    session.until(|session| session.trace().len() == 60 && session.take.replay.findings.groups.tally(Kind::Pop).0 == 1);
    let pop = session.take.replay.findings.groups.worst_first()[0].worst().clone();
    session.try_cure(&pop);
    session.edit(&set("clips.Walk.plant_feet", true));
    let is_repaired =
        |session: &Session| session.origin().character().unwrap().clips.iter().any(|clip| clip.motion.mended.is_some());
    assert!(is_repaired(&session));

    session.seek(0.2);
    let _restarted = session.connect(&text);
    session.until(|session| session.link.visits.len() == 2 && !session.link.visits[0].is_open());
    session.go_live();
    session.until(|session| session.shown_visit() == Some(1) && session.trace().len() == 60);
    assert!(!is_repaired(&session) && !session.origin().game().unwrap().is_remixed);
    session.try_cure(&pop);
    assert!(is_repaired(&session) && session.trial.is_some());
}

#[test]
fn a_tried_cure_gets_no_credit_for_what_the_remix_never_had() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), TestGame::walking(60.0));
    game.fade_to("Run", 0.0).run(1.5).pose().glitch(100, 0.12).lines[0]["character"] = "mannequin.glb".into();
    let path = folder.path().join("game.capture");
    std::fs::write(&path, game.text()).unwrap();
    let mut session = opened(&[path], Folders::default());
    session.settle();
    let pops = session.take.replay.findings.within(0..120, usize::MAX).filter(|finding| finding.kind == Kind::Pop);
    let [cut, glitch]: [_; 2] = pops.cloned().collect::<Vec<_>>().try_into().unwrap();
    assert_eq!((cut.tick, glitch.tick), (30, 100));
    session.try_cure(&cut);
    session.settle();
    let trial = session.trial.as_ref().unwrap();
    let better = trial.effects(session.baseline.as_ref().unwrap(), &session.take.replay).unwrap().better;
    let pops: Vec<_> = better.iter().filter(|shift| shift.kind == Kind::Pop).map(|shift| &shift.subject).collect();
    assert_eq!(pops, ["Walk → Run"]);
    assert!((trial.size_uncured() - cut.value).abs() < 0.05 * cut.value);
}

#[test]
fn quitting_keeps_a_games_take_and_so_does_restoring_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = opened(&[], folders(folder.path()));
    session.listen_anywhere();
    drop(session.connect(&popping().text()));
    session.until(|session| session.trace().len() == 60);
    session.close().unwrap();
    drop(session);
    for _ in 0..2 {
        // A process that another test starts holds the file's lock for a moment.
        let launches = std::iter::repeat_with(|| opened(&[], folders(folder.path())));
        let mut next = launches.take(1000).find(|next| !next.disk.recent_takes.takes.is_empty()).unwrap();
        assert_eq!((next.disk.recent_takes.takes.len(), &next.disk.recent_takes.offered), (1, &None));
        next.open(vec![next.disk.recent_takes.takes[0].path.clone()]);
        next.settle();
        assert_eq!(next.trace().len(), 60);
        next.close().unwrap();
    }
}

#[test]
fn many_leftovers_are_one_offer_and_a_list_within_the_budget() {
    let (folder, text) = (tempfile::tempdir().unwrap(), popping().text());
    for number in 0..30 {
        let path = folder.path().join(format!("game-{number}.capture"));
        std::fs::write(&path, &text).unwrap();
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + Duration::from_secs(number)).unwrap();
    }
    let find = || crate::session::disk::RecentTakes::find(folder.path(), 20 * text.len() as u64);
    let (first, second) = (find(), find());
    assert!(first.offered.unwrap().path.ends_with("game-29.kept.capture") && second.offered.is_none());
    assert!(second.takes.last().unwrap().path.ends_with("game-10.kept.capture"));
    assert_eq!((second.takes.len(), std::fs::read_dir(folder.path()).unwrap().count()), (20, 20));
}

/// It walks for a while longer, and then fades to a run.
fn game(name: &str, wait: f64, fade: f64) -> String {
    let mut game = TestGame::walking(60.0);
    game.run(wait).fade_to("Run", fade).run(1.0).pose().lines[0]["character"] = name.into();
    game.text()
}

fn standing(session: &Session) -> Option<Standing> {
    let table = session.others.compared.as_ref()?.table.as_ref()?;
    table.rows.iter().find(|row| row.name == "Walk → Run").map(|row| row.standing)
}

fn name_of_a(session: &Session) -> Option<&str> {
    session.others.compared.as_ref().map(|compared| compared.name.as_str())
}

/// Plays a whole run, which then is the take.
fn play(session: &mut Session, text: &str) {
    let index = session.link.visits.len();
    drop(session.connect(text));
    session.until(|session| session.shown_visit() == Some(index) && !session.origin().is_being_sent());
    session.advance(0.0);
    session.until(|session| !session.is_busy());
}

#[test]
fn a_restart_is_compared_with_the_run_before_unless_one_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = opened(&[], folders(folder.path()));
    session.listen_anywhere();
    play(&mut session, &game("Hero", 0.0, 0.0));
    assert_eq!(name_of_a(&session), None);
    play(&mut session, &game("Hero", 1.0, 0.25));
    assert_eq!((name_of_a(&session), standing(&session)), (Some("1. Hero"), Some(Standing::Better)));
    play(&mut session, &game("Hero", 0.0, 0.0));
    assert_eq!((name_of_a(&session), standing(&session)), (Some("2. Hero"), Some(Standing::Worse)));
    session.others.compared.as_mut().unwrap().is_kept = true;
    play(&mut session, &game("Hero", 2.0, 0.25));
    assert_eq!((name_of_a(&session), standing(&session)), (Some("2. Hero"), Some(Standing::Same)));
}

#[test]
fn a_row_plays_both_runs_from_their_switches() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("a.capture", game("Hero", 0.0, 0.0)), ("b.capture", game("Hero", 1.0, 0.25))].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let mut session = opened(&[], folders(folder.path()));
    session.open_together(files.to_vec());
    session.until(|session| standing(session) == Some(Standing::Better));
    session.play_both("Walk → Run");
    session.advance(0.0);
    let switch = |trace: &crate::trace::Trace| trace.time(trace.transition_at(trace.len() - 1).unwrap().tick);
    let ([from, to], at) = (session.playhead.range.unwrap(), switch(session.trace()));
    assert!(session.playhead.looping && from < at && at + 0.25 < to);
    assert!((switch(session.baseline_trace().unwrap()) - at).abs() < 1e-9);
    assert!(
        (switch(&session.others.compared.as_ref().unwrap().replay.trace) + 1.0 - at).abs() < 0.01,
        "frames are uneven"
    );
    session.select(None);
    session.advance(0.0);
    assert!(session.baseline_trace().is_none());
}

#[test]
fn a_character_that_spawns_later_is_put_on_the_takes_clock() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = opened(&[], folders(folder.path()));
    session.listen_anywhere();
    let hero = session.connect(&game("Hero", 2.0, 0.25));
    session.until(|session| session.trace().len() == 210);
    let enemy = session.connect(&game("Enemy", 0.0, 0.0));
    // Its clock is set at the first look, and this game sends its frames all at once.
    let crate::link::News::Joined(guest, feed) = session.link.listener.as_ref().unwrap().news.recv().unwrap() else {
        panic!()
    };
    while feed.trace().len() < 90 {
        std::thread::yield_now();
    }
    session.welcome(guest, feed);
    session.advance(0.0);
    assert_eq!(session.other_characters(), [("Enemy".to_owned(), false)]);

    session.show_character("Enemy", true);
    session.until(|session| session.others.characters.iter().any(|one| one.replay.findings.groups.faults() > 0));
    let (enemys, offset) = (&session.others.characters[0].replay.trace, session.others.characters[0].offset);
    assert!(offset > 1.9 && (enemys.time(89) + offset - session.end_time()).abs() < 1e-6);
    session.show_visit(1);
    session.advance(0.0);
    let [other] = &session.others.characters[..] else { panic!() };
    assert!(other.name == "Hero" && other.offset == -offset && session.others.compared.is_none());
    drop((hero, enemy));
}
