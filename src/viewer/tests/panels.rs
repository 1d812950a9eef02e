use super::*;
use crate::character::Models;

#[test]
fn a_setting_is_typed_shown_against_the_baseline_and_reset() {
    let mut window = Window::playing("0.5 T; 2 end", 35.0 / 60.0);
    window.expect("port 1 weight 0.400");
    window.type_in("fade.duration", "0.5");
    window.expect("port 1 weight 0.200");
    window.expect("fade.duration: 0.25 → 0.5");
    window.click("Reset fade.duration");
    window.expect("port 1 weight 0.400");
}

#[test]
fn a_bad_file_is_an_error_in_the_window_and_the_character_stays() {
    let mut window = Window::new();
    let path = window.write("hero.glb", &Models::bundled_files().main[..3000]);
    window.open(path);
    window.expect("hero.glb: ");
    window.expect("Port 0, current: Idle");
    window.click("Dismiss");
    assert!(!window.shows("Error"));
}

#[test]
fn a_dropped_file_opens() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl eframe::egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let mut window = Window::new();
    window
        .harness
        .input_mut()
        .dropped_files
        .push(std::sync::Arc::new(Dropped(crate::testing::conformance("rig.gltf"))));
    window.settle();
    assert_eq!(window.session().plan().character.models.name(), "rig.gltf");
    assert!(window.session().playhead.is_moving());
}

#[test]
fn a_clip_is_previewed_and_given_a_role_from_a_search() {
    let mut window = Window::new();
    window.click("Clips");
    window.click("Play Wave");
    window.expect("State Preview, active");
    window.click("roles.idle");
    window.type_in("Search", "wa");
    assert_eq!(window.session().plan().settings().roles.values().collect::<Vec<_>>(), ["Walk"]);
}

#[test]
fn events_are_placed_added_and_named_and_a_clip_is_cut() {
    let mut window = Window::with(&[], vec2(1440.0, 1000.0));
    window.click("Clips");
    window.click("Play Walk");
    let events = |window: &Window| window.session().plan().character.clips[1].events.clone();
    let authored = events(&window);
    window.click("Place footsteps");
    assert!(events(&window).len() == 2 && window.session().take.has_unsaved_settings());
    assert!(events(&window).iter().zip(&authored).all(|(a, b)| a.name == b.name && (a.time - b.time).abs() < 0.05));
    window.click("Add event");
    window.type_in("Event name", "dust");
    let strip = window.harness.get_by_label("Event strip").rect().shrink(8.0);
    let dust = events(&window).into_iter().find(|event| event.name == "dust").unwrap();
    let at = |phase: f64| strip.lerp_inside(vec2(phase as f32, 0.2));
    window.drag(at(dust.time), at(0.95), PointerButton::Primary, Modifiers::NONE);
    assert_eq!((events(&window)[2].name.as_str(), events(&window)[2].time), ("dust", 0.95));

    window.click("Make a new clip from it");
    window.frames(20);
    window.type_in("Cut to", "0.5");
    window.click("Cut");
    window.expect("Play Walk 2");
    let plan = window.session().plan();
    assert_eq!(plan.clip(plan.find_clip("Walk 2").unwrap()).duration, 0.5);
}

#[test]
fn try_it_cures_the_example_of_a_pop() {
    let mut window = Window::new();
    window.click("Help");
    window.click("An interrupted fade pops");
    window.settle();
    window.expect("was interrupted at weight");
    let tracks = window.harness.get_by_label("Tracks").rect();
    window.click("Try it");
    window.settle();
    window.expect("Pop: 1 · 24 cm, now 0");
    assert_eq!(window.harness.get_by_label("Tracks").rect(), tracks);
    window.expect("24 cm → 0.1 cm");
    window.expect("interrupt: ");
    assert!(!window.shows(" s: "), "no other finding takes the cured one's card");
    window.chord(Key::Z);
    assert!(!window.shows("Tried: "));
}

#[test]
fn the_wheel_zooms_with_shift_held() {
    let mut window = Window::new();
    let before = window.harness.state().view.stage.distance();
    window.harness.hover_at(window.harness.get_by_label("3D view").rect().center());
    let (unit, phase) = (eframe::egui::MouseWheelUnit::Line, eframe::egui::TouchPhase::Move);
    window.harness.event(Event::MouseWheel {
        unit,
        phase,
        source: eframe::egui::MouseWheelSource::Unknown,
        delta: vec2(0.0, 3.0),
        modifiers: Modifiers::SHIFT,
    });
    window.frames(30);
    assert!(window.harness.state().view.stage.distance() < 0.9 * before);
}

#[test]
fn the_smallest_window_keeps_the_keys_clear_and_the_character_large() {
    let window = Window::with(&[], vec2(1024.0, 640.0));
    let [keys, back, view] = ["No keys held", "Back", "3D view"].map(|label| window.harness.get_by_label(label).rect());
    assert!(!keys.intersects(back) && view.width() > 1024.0 - view.right(), "{keys:?} {back:?} {view:?}");
}

#[test]
fn a_release_with_no_run_stop_names_no_threshold() {
    let mut window = Window::playing("0 W Shift; 2 -; 3 end", 2.1);
    window.harness.state_mut().session.edit(&[crate::setup::Edit::set(crate::setup::Key::parse("roles.run_stop"), "")]);
    window.frames(2);
    window.expect("Move → Idle: keys released, with no run_stop clip");
}

#[test]
fn a_sweep_shows_a_heat_map_whose_cell_loads_its_case() {
    let mut window = Window::with(&[], vec2(1440.0, 1000.0));
    window.key(Key::P);
    window.click("Sweep");
    window.click("Sweep the player's transitions");
    while window.shows("Sweep progress") {
        std::thread::sleep(std::time::Duration::from_millis(10));
        window.frames(1);
    }
    window.frames(20);
    window.harness.query_all_by_label_contains("Phase 0.00, fade 0.10 s").next().unwrap().click();
    window.settle();
    let fade = window.session().trace().transition_at(window.session().tick()).unwrap();
    assert_eq!(fade.switch.fade.duration, 0.1);
    window.click("Apply all suggestions");
    assert!(window.session().plan().setup.text().contains("match"));
}

#[test]
fn the_setup_is_saved_and_a_change_on_disk_comes_back() {
    let mut window = Window::playing("0.5 T; 2 end", 1.0);
    let path = window.folder.path().join("mine.toml");
    window.type_in("fade.duration", "0.5");
    window.chord(Key::S);
    window.type_in("Path", &path.to_string_lossy());
    window.expect("Saved");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("0.5", "0.75")).unwrap();
    for _ in 0..2000 {
        if window.shows("Reloaded mine.toml") {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
        window.frames(1);
    }
    assert_eq!((window.session().plan().settings().fade.duration, window.session().tick()), (0.75, 60));
}

#[test]
fn a_window_far_too_small_still_draws() {
    let mut window = Window::playing("0.2 T; 0.3 -; 0.5 W Shift; 2.5 -; 5 end", 2.6);
    window.click("Fades");
    window.click("Move → RunStop at 2.50 s");
    for size in [vec2(500.0, 400.0), vec2(320.0, 200.0), vec2(40.0, 30.0), vec2(1280.0, 720.0)] {
        window.harness.set_size(size);
        window.frames(3);
        window.drag(Pos2::ZERO + size * 0.9, Pos2::ZERO + size * 0.8, PointerButton::Primary, Modifiers::NONE);
    }
    window.expect("Cause: keys released");
}

#[test]
fn every_tab_fits_the_smallest_window_with_or_without_the_models() {
    let mut window = Window::playing("0.2 T; 0.3 -; 0.5 W Shift; 2.5 -; 5 end", 2.6);
    let model = window.write("hero.glb", Models::bundled_files().main);
    let recording = window.folder.path().join("take.fade");
    window.open(model.clone());
    window.harness.state_mut().session.export(&recording, false);
    for _ in 0..2 {
        let mut window = Window::with(std::slice::from_ref(&recording), vec2(1280.0, 720.0));
        window.harness.state_mut().session.seek(2.6);
        window.settle();
        let tracks = window.harness.get_by_label("Tracks").rect();
        for tab in ["Clips", "Settings", "Fades", "Findings", "Sweep"] {
            window.click(tab);
            window.expect("Port 0, current: RunStop at weight 0.47");
            assert_eq!(window.harness.get_by_label("Tracks").rect(), tracks, "{tab} pushes the panels aside");
        }
        window.key(Key::F1);
        window.expect("Select a range");
        let _ = std::fs::remove_file(&model);
    }
}

#[test]
fn cure_all_clears_the_take_and_is_one_step_of_undo() {
    let mut window = Window::playing("0.2 W Shift; 2.35 -; 4.5 T; 4.6 -; 5 end", 1.0);
    let faults = |window: &Window| window.session().take.replay.findings.groups.faults();
    let before = faults(&window);
    window.click_starting("Findings");
    window.click("Cure all");
    window.settle();
    assert!(before > 1 && faults(&window) == 0 && window.session().baseline.is_some());
    window.chord(Key::Z);
    window.settle();
    assert_eq!(faults(&window), before);
}

#[test]
fn the_card_of_a_slide_follows_it_as_the_take_grows() {
    let mut window = Window::playing("0.5 W Shift; 2.85 -; 2.98 end", 2.9);
    window.click_starting("Findings");
    let vetted = |window: &mut Window| {
        window.settle();
        while window.shows("Trying its cure") {
            window.frames(1);
        }
    };
    vetted(&mut window);
    window.expect("slides 15 cm");
    window.key(Key::End);
    while window.session().end_time() < 4.5 {
        window.frames(1);
    }
    window.key(Key::P);
    vetted(&mut window);
    window.expect("slides 16 cm");
    window.expect("where its feet match");
}

#[test]
fn a_long_take_is_not_played_again_for_a_card_until_it_is_paused() {
    let mut window = Window::playing("1400 W Shift; 1402.35 -; 1405 end", 1405.0);
    window.settle();
    window.key(Key::End);
    window.click_starting("Findings");
    window.expect("Pause, to try its cure");
    window.key(Key::P);
    while window.shows("Trying its cure") {
        window.frames(1);
    }
    window.expect("Try it");
}

#[test]
fn a_long_warning_is_folded_until_it_is_asked_for() {
    let mut window = Window::new();
    window.harness.state_mut().session.notices.warn(["Short.".to_owned(), "It goes on and on. ".repeat(30)]);
    window.frames(2);
    let height = |window: &Window| window.harness.get_by_label_contains("It goes on").rect().height();
    let folded = height(&window);
    window.click("Read all");
    assert!(height(&window) > 2.0 * folded && !window.shows("Read all"));
}

#[test]
fn the_tour_opens_with_the_faults_that_check_finds_on_it() {
    let mut window = Window::new();
    window.click_starting("Findings");
    window.key(Key::P);
    let driven = window.session().end_time();
    window.click("Open the tour");
    window.settle();
    let (origin, found) = (window.session().origin(), &window.session().take.replay.findings.groups);
    let trace = origin.play(&crate::analysis::tour(origin.plan().unwrap())).0;
    let checked: crate::analysis::Groups = crate::analysis::findings(origin, &trace).iter().collect();
    assert!(found.faults() >= 3 && found.faults() == checked.faults());
    window.chord(Key::Z);
    assert_eq!(window.session().end_time(), driven);
}
