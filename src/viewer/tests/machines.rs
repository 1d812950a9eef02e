use egui_kittest::kittest::NodeT;

use super::*;

const MACHINE: &str = "# Ours\n[params]\npace = 0\nattack = { trigger = 'pressed(R) or pressed(Mouse1)' }\n[blends.Gait]\nby = 'pace'\nat = { Walk = 0, Run = 1 }\n\
    [states.Idle]\n[states.Wave]\n[transitions.Idle.Wave]\nwhen = 'attack and pace > 0.5' # not yet\n";

fn with_machine() -> (Window, PathBuf) {
    let mut window = Window::with(&[], vec2(1440.0, 1000.0));
    let path = window.write("hero.toml", MACHINE);
    window.open(path.clone());
    wait_for(&mut window, "State Wave");
    (window, path)
}

#[track_caller]
pub(super) fn wait_for(window: &mut Window, text: &str) {
    for _ in 0..2000 {
        if window.shows(text) {
            return window.frames(2);
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
        window.frames(1);
    }
    window.expect(text);
}

/// In the diagram, this is before its pan and zoom.
pub(super) fn centre(window: &Window, label: &str) -> Pos2 {
    let bounds =
        window.harness.query_all_by_label_contains(label).next().unwrap().accesskit_node().bounding_box().unwrap();
    Pos2::new((bounds.x0 + bounds.x1) as f32 / 2.0, (bounds.y0 + bounds.y1) as f32 / 2.0)
}

pub(super) fn in_the_diagram(window: &Window, label: &str) -> Pos2 {
    window.harness.ctx.memory(|memory| *memory.to_global.values().next().unwrap()) * centre(window, label)
}

#[test]
fn a_project_offers_its_characters() {
    let project = crate::setup::unity::fixture::TestProject::new();
    project.write("Rival.controller", crate::setup::unity::fixture::controller());
    project.write("Rival.controller.meta", "guid: 5\n");
    let mut window = Window::with(&[project.path("")], vec2(1440.0, 1000.0));
    wait_for(&mut window, "Rival.controller Assets");
    window.click_starting("Rival.controller Assets");
    window.settle();
    assert!(window.session().setup_path().unwrap().ends_with("Rival.controller"));
    assert!(!window.shows("Which character?"));
}

#[test]
fn a_double_click_fades_to_a_state_and_is_recorded() {
    let (mut window, _) = with_machine();
    let pos = in_the_diagram(&window, "State Wave");
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    for event in [Event::PointerMoved(pos), button(true), button(false), button(true), button(false)] {
        window.harness.event(event);
        window.frames(1);
    }
    window.frames(3);
    window.expect("State Wave, active");
    assert!(window.session().take.input.to_script().contains("goto Wave"));
}

#[test]
fn a_shortcuts_key_and_a_slider_drive_it_and_it_says_why_not() {
    let (mut window, _) = with_machine();
    window.key(Key::R);
    assert!(window.session().disk.recorder.is_none());
    window.expect("● attack");
    window.expect("○ pace > 0.5");
    window.type_in("Set pace", "1");
    window.frames(3);
    window.expect("State Wave, active");
    assert!(window.session().take.input.to_script().contains("set pace=1"));
}

#[test]
fn a_state_and_a_transition_are_added_typed_saved_and_undone() {
    let (mut window, path) = with_machine();
    window.key(Key::P);
    window.click("New state");
    window.harness.event(Event::Text("Jump".to_owned()));
    window.frames(2);
    window.key(Key::Enter);
    wait_for(&mut window, "State Jump");
    let [from, to] = ["State Idle", "State Jump"].map(|label| in_the_diagram(&window, label));
    window.drag(from, to, PointerButton::Primary, Modifiers::NONE);
    window.type_in("transitions.Idle.Jump.when", "movin");
    window.expect("did you mean “moving”?");
    window.type_in("transitions.Idle.Jump.when", "not moving");
    window.settle();
    assert_eq!(window.session().frame().base().state_name(), "Jump");
    window.click("Done");
    let run = centre(&window, "Run in Gait");
    window.drag(run, run - vec2(60.0, 0.0), PointerButton::Primary, Modifiers::NONE);
    window.chord(Key::S);
    let saved = std::fs::read_to_string(path).unwrap();
    assert!(
        ["# Ours", "# not yet", "when = \"not moving\"", "Run = 0.7"].iter().all(|text| saved.contains(text)),
        "{saved}"
    );
    (0..4).for_each(|_| window.chord(Key::Z));
    assert_eq!(window.session().machine().unwrap().user_states().len(), 2);
}

#[test]
fn a_broken_file_leaves_the_last_good_machine_running() {
    let (mut window, _) = with_machine();
    window.write("hero.toml", MACHINE.replace("pace > 0.5", "pace >"));
    wait_for(&mut window, "transitions.Idle.Wave.when: the expression ends");
    assert!(window.session().playhead.is_live() && window.session().machine().is_some());
}

#[test]
fn the_player_becomes_a_machine_that_a_state_can_be_taken_from() {
    let mut window = Window::playing("0.2 W Shift; 2 -; 3 end", 2.5);
    window.click("Edit");
    window.harness.query_all_by_label("Edit this player").last().unwrap().click();
    wait_for(&mut window, "out of Stop");
    window.harness.state_mut().session.remove(crate::setup::Part::State, "Stop");
    wait_for(&mut window, "out of Idle");
}

#[test]
fn a_boolean_has_a_checkbox() {
    let mut window = Window::with(&[], vec2(1440.0, 1000.0));
    let machine = "params.armed = false\n[states.Idle]\n[states.Walk]\n[transitions.Idle.Walk]\nwhen = 'armed'\n";
    window.open(window.write("hero.toml", machine));
    wait_for(&mut window, "State Walk");
    window.click("Set armed");
    window.expect("State Walk, active");
    assert!(window.session().take.input.to_script().contains("set armed=1"));
}

#[test]
fn a_finding_on_an_upper_layer_shows_that_layer() {
    let mut window = Window::with(&[], vec2(1440.0, 1000.0));
    let machine = "[layers.Arms]\n[states.Idle]\n[states.Rest]\nlayer = 'Arms'\nplay = 'Idle'\n\
        [states.Run]\nlayer = 'Arms'\n[transitions.Rest.Run]\nwhen = 'time > 0.2'\nduration = 0\n";
    window.open(window.write("hero.toml", machine));
    wait_for(&mut window, "State Idle");
    window.frames(60);
    window.key(Key::P);
    window.click("Findings");
    window.settle();
    window.click_starting("Pop of");
    assert_eq!(window.harness.state().view.layer, 1);
}

#[test]
fn a_click_that_arrives_and_ends_within_one_frame_is_read() {
    let (mut window, _) = with_machine();
    window.harness.state_mut().session.go_live();
    window.frames(3);
    let (pos, modifiers) = (centre(&window, "3D view"), Modifiers::NONE);
    let press = |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
    window.harness.input_mut().events.extend([Event::PointerMoved(pos), press(true), press(false)]);
    window.frames(6);
    let trace = window.session().trace();
    assert_eq!(trace.frames(0..trace.len()).filter(|frame| frame.held_keys().eq(["Mouse1"])).count(), 1);
}

#[test]
fn a_machines_recording_shows_its_states_without_its_model() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("machine.fade");
    std::fs::write(&path, include_str!("../../../tests/samples/v4/machine.fade")).unwrap();
    let mut window = Window::with(&[path], vec2(1440.0, 1000.0));
    window.harness.state_mut().session.seek(1.0);
    window.settle();
    assert!(window.session().machine().is_none());
    window.expect("State Second wave, active");
    window.expect("Port 1, current: Wave");
}

#[test]
fn a_quick_drag_from_any_adds_a_transition_and_moves_no_box() {
    let (mut window, _) = with_machine();
    window.key(Key::P);
    let places = |window: &Window| ["State any", "State Idle", "State Wave"].map(|label| in_the_diagram(window, label));
    let before @ [from, _, to] = places(&window);
    let press = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    // In a slow frame, the pointer has left the box by the time that the press is read.
    let (pressed, released) = ([Event::PointerMoved(from), press(from, true)], [press(to, false)]);
    window.harness.input_mut().events.extend(pressed.into_iter().chain([Event::PointerMoved(from + vec2(0.0, 30.0))]));
    window.frames(2);
    window.harness.input_mut().events.extend([Event::PointerMoved(to)].into_iter().chain(released));
    window.frames(6);
    assert!(window.session().plan().setup.has(&crate::setup::Key::parse("transitions.any.Wave.when")));
    assert_eq!(places(&window), before);
}

#[test]
fn warnings_are_one_chip_whose_list_follows_the_setup_and_names_a_font_to_install() {
    let mut window = Window::new();
    window.harness.ctx.set_missing_glyph_policy(eframe::egui::MissingGlyphPolicy::Tofu);
    window.open(window.write("hero.toml", "[states.Idle]\n[states.Wave]\n[clips.Gone]\nmissing = true\n"));
    wait_for(&mut window, "2 warnings");
    assert!(!window.shows("never reached"));
    window.harness.state_mut().session.add_transition("Idle", "Wave");
    wait_for(&mut window, "1 warning");
    window.harness.state_mut().session.rename(crate::setup::Part::State, ["Wave", "挥手"]);
    wait_for(&mut window, "2 warnings");
    window.click("2 warnings");
    assert!(window.shows("fonts-noto-cjk") && window.shows("missing clips") && !window.shows("never reached"));
    window.click("Dismiss these");
    assert!(!window.shows("warning"));
}
