//! The window while the user's own game plays.

use eframe::egui::Key;

use super::Window;
use crate::testing::TestGame;

#[test]
fn a_game_connects_and_its_pop_is_explained_and_cured() {
    let (mut window, mut game) = (Window::new(), TestGame::walking(60.0));
    game.fade_to("Idle", 0.5).run(0.2).fade_to("Run", 0.4).run(0.6).pose().lines[0]["character"] =
        "mannequin.glb".into();
    window.harness.state_mut().session.listen_anywhere();
    window.frames(2);
    window.expect("Waiting for your game on 127.0.0.1:");
    let _game = window.session().connect(&game.text());
    window
        .harness
        .state_mut()
        .session
        .until(|session| session.origin().game().is_some() && session.trace().len() == 78);
    window.settle();
    window.key(Key::P);
    window.settle();
    window.click_starting("Pop of");
    window.expect("because Walk → Idle was interrupted");
    window.click("Try it");
    window.settle();
    window.expect("Tried: Hide pops with the smoother");
    window.expect("The game's own run.");
    window.click("Game");
    window.expect("Show the remix");
}

#[test]
fn every_tab_shows_whatever_a_capture_lacks() {
    for lacks in [&["layers"][..], &["pose"], &["root", "rest"], &["layers", "pose", "root", "joints", "rest"]] {
        let (mut window, mut game) = (Window::new(), TestGame::walking(30.0));
        game.fade_to("Run", 0.0).run(0.4).pose();
        lacks.iter().for_each(|field| _ = game.without(field));
        let path = window.write("game.capture", game.text());
        window.open(path);
        for tab in ["Settings", "Fades", "Findings", "Game"] {
            window.click(tab);
            [Key::CloseBracket, Key::Period, Key::End, Key::Enter, Key::Home, Key::L, Key::F]
                .into_iter()
                .for_each(|key| window.key(key));
        }
        window.expect("27 frames");
    }
}
