//! A Unity controller, opened as it is.

use super::*;
use crate::import::tests::mutation::{SplitMix, damage_text, rounds};
use crate::setup::unity::fixture::{TestProject, controller};

const HERO: &str = "Logic/Hero.controller";

fn state(session: &Session) -> String {
    let trace = session.trace();
    trace.legend.state_name(trace.frame(session.tick()).base().state()).to_owned()
}

#[test]
fn a_controller_is_driven_reloaded_and_never_written() {
    let project = TestProject::new();
    let mut session = opened(&[project.path(HERO)], Folders::default());
    assert!(session.said(Level::Warning, "Space for `Jump`") && session.said(Level::Warning, "script is not run"));
    session.hold(Keys::W, 1.0);
    assert_eq!(state(&session), "Move");
    session.hold(Keys::SPACE, 0.2);
    assert_eq!(state(&session), "Flip");

    let changed = controller().replace("m_DefaultInt: 2", "m_DefaultInt: 0");
    project.write(HERO, &changed);
    let watched = session.watched_files();
    assert!(["Hero.fbx.meta", "Top.mask"].iter().all(|name| watched.iter().any(|file| file.ends_with(name))));
    session.reload(watched.into_iter().filter(|file| file.ends_with(HERO)).collect());
    session.settle();
    assert_eq!(state(&session), "Idle (Air)");

    session.save_setup(&project.path(HERO));
    assert!(session.said(Level::Error, "never written"));
    assert_eq!(std::fs::read_to_string(project.path(HERO)).unwrap(), changed);
}

#[test]
fn a_guessed_ground_is_left_after_the_jump_is_taken() {
    let (project, jump) = (TestProject::new(), "{m_ConditionMode: 1, m_ConditionEvent: Jump, m_EventTreshold: 0}");
    let from_the_ground = controller()
        .replace("- {m_Name: Jump,", "- {m_Name: isGround, m_Type: 4}\n  - {m_Name: Jump,")
        .replace(jump, &format!("{jump}, {}", jump.replace("Jump", "isGround")));
    project.write(HERO, from_the_ground);
    let mut session = opened(&[project.path(HERO)], Folders::default());
    session.hold(Keys::SPACE, 0.2);
    assert_eq!(state(&session), "Flip");
}

#[test]
fn a_damaged_controller_is_refused_or_runs() {
    let (project, whole, mut ran) = (TestProject::new(), controller(), 0);
    for seed in 0..rounds() {
        project.write(HERO, damage_text(&whole, &mut SplitMix(seed)));
        let sources = Sources { files: vec![project.path(HERO)], ..Sources::default() };
        match sources.open(&|_| {}) {
            Ok(opened) => {
                let mut session = Session::new(sources, opened, Folders::default(), Arc::new(|| {}));
                session.hold(Keys::W | Keys::SPACE, 0.3);
                ran += usize::from(session.trace().len() > 10);
            }
            Err(error) => assert!(error.to_string().contains("Hero.controller: "), "seed {seed}: {error}"),
        }
    }
    assert!(ran > 0);
}

#[test]
fn a_character_that_cannot_play_says_why() {
    let project = TestProject::new();
    project.write(HERO, controller().replace("dead0000000000000000000000000000", crate::setup::unity::fixture::MODEL));
    std::fs::remove_file(project.path("Art/Hero.fbx")).unwrap();
    let session = opened(&[project.path(HERO)], Folders::default());
    assert!(session.said(Level::Error, "none of its clips can play, since its .meta is in the project"));
}
