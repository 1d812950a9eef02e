use super::*;
use crate::player::Keys;

fn key_event(key: Key, position: Key, pressed: bool, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: Some(position), pressed, repeat: false, modifiers }
}

#[test]
fn holding_t_crossfades_to_walk() {
    let mut window = Window::new();
    window.expect("Hold T to fade to Walk");
    window.expect("Port 1, previous: empty");
    window.key(Key::P);
    window.harness.key_down(Key::T);
    (0..6).for_each(|_| window.key(Key::Period));
    for text in ["Held: T", "Port 1, current: Walk at weight 0.40", "Port 0, previous: Idle at weight 0.60"] {
        window.expect(text);
    }
    window.expect("Idle → Walk: T is held");
    window.expect("port 1 weight 0.400");
}

#[test]
fn running_and_letting_go_plays_the_run_stop_and_settles_into_idle() {
    let mut window = Window::new();
    window.harness.key_down(Key::W);
    window.harness.key_down(Key::ShiftRight);
    window.frames(90);
    for text in ["Held: W Shift", "State Move, active", "Clip Run on port 1 at share 1.00"] {
        window.expect(text);
    }
    window.harness.key_up(Key::W);
    window.frames(20);
    for text in
        ["State Stop, active", "Port 0, current: RunStop", "Move → Stop: keys released, walk_to_run 1.00 > 0.40"]
    {
        window.expect(text);
    }
    window.frames(110);
    window.expect("State Idle, active");
    window.expect("Port 0, previous: RunStop at weight 0.00");
}

#[test]
fn a_bare_shift_counts_and_losing_focus_releases_every_key() {
    let mut window = Window::new();
    window.harness.event(Event::ModifiersChanged(Modifiers::SHIFT));
    window.frames(3);
    window.expect("Held: Shift");
    window.harness.key_down_modifiers(Modifiers::SHIFT, Key::ArrowLeft);
    window.harness.event(Event::WindowFocused(false));
    window.frames(4);
    window.expect("No keys held");
}

#[test]
fn keys_drive_by_position_and_never_with_ctrl() {
    let mut window = Window::new();
    window.harness.event(key_event(Key::D, Key::D, true, Modifiers::COMMAND));
    window.harness.event(key_event(Key::T, Key::T, true, Modifiers::ALT));
    window.harness.event(key_event(Key::Z, Key::W, true, Modifiers::NONE));
    window.frames(3);
    assert_eq!(window.session().row().keys, Keys::W);
}

#[test]
fn shift_does_not_change_a_shortcut() {
    let mut window = Window::playing("0.5 T; 1 -; 2 end", 2.0);
    window.harness.event(key_event(Key::OpenCurlyBracket, Key::OpenBracket, true, Modifiers::SHIFT));
    window.frames(2);
    window.expect("tick 60 ");
}

#[test]
fn space_and_arrows_leave_a_focused_widget_alone() {
    let mut window = Window::new();
    window.harness.get_by_label("player.blend_sync").focus();
    window.frames(2);
    window.key(Key::Space);
    window.expect("State Jump, active");
    window.harness.get_by_label("fade.duration slider").focus();
    window.frames(2);
    window.key(Key::ArrowRight);
    assert!(!window.session().take.has_unsaved_settings());
}

#[test]
fn a_text_field_gets_its_keys_and_the_character_none() {
    let mut window = Window::new();
    window.click("Clips");
    window.click("Search clips");
    window.harness.key_down(Key::W);
    window.harness.event(Event::Text("wav".into()));
    window.key(Key::P);
    assert!(window.session().playhead.is_moving() && window.shows("Play Wave") && !window.shows("Play Idle"));
    window.expect("No keys held");
}

#[test]
fn r_records_to_a_csv_file_and_shows_its_path() {
    let mut window = Window::new();
    window.key(Key::R);
    window.expect("Stop recording");
    window.harness.key_down(Key::T);
    window.frames(20);
    window.key(Key::R);
    window.expect("take-001.csv");
    let text = std::fs::read_to_string(window.folder.path().join("take-001.csv")).unwrap();
    assert!(text.contains(",T,Idle,1,Idle,0.600000,"), "{text}");
}

#[test]
fn a_paused_window_asks_for_no_frames() {
    let mut window = Window::playing("0.5 W Shift; 2 -; 4 end", 2.1);
    window.frames(60);
    assert_eq!(window.harness.run(), 1);
    window.key(Key::P);
    assert!(window.harness.try_run().is_err());
}
