use eframe::egui::pos2;

use super::*;

const RUN_AND_STOP: &str = "0.5 W Shift; 2.5 -; 5 end";

impl Window {
    /// A point on the weight plot.
    fn at(&self, seconds: f64) -> Pos2 {
        pos2(self.harness.state().view.axis.x(seconds), self.harness.get_by_label("Tracks").rect().center().y)
    }
}

#[test]
fn dragging_scrubs_and_every_panel_shows_that_tick() {
    let mut window = Window::playing(RUN_AND_STOP, 5.0);
    window.drag(window.at(4.0), window.at(2.6), PointerButton::Primary, Modifiers::NONE);
    for text in ["tick 156 ", "State Stop, active", "Port 0, current: RunStop at weight 0.47", "No keys held"] {
        window.expect(text);
    }
    window.key(Key::OpenBracket);
    window.key(Key::Comma);
    for text in ["tick 149 ", "State Move, active", "Held: W Shift"] {
        window.expect(text);
    }
    window.key(Key::Enter);
    window.expect("Live");
    assert!(window.session().end_time() < 3.0);
    window.chord(Key::Z);
    assert_eq!(window.session().trace().len(), 300);
}

#[test]
fn hovering_reads_out_exact_values() {
    let mut window = Window::playing(RUN_AND_STOP, 5.0);
    window.harness.hover_at(window.at(2.6));
    window.frames(3);
    window.expect("0.466667  RunStop at 0.073");
}

#[test]
fn shift_drag_selects_and_f_fits_and_l_loops() {
    let mut window = Window::playing(RUN_AND_STOP, 5.0);
    window.drag(window.at(2.0), window.at(3.0), PointerButton::Primary, Modifiers::SHIFT);
    assert_eq!(window.session().selected_ticks(), Some(120..181));
    window.key(Key::F);
    assert!((window.harness.state().view.axis.span - 1.06).abs() < 1e-9);
    window.key(Key::L);
    window.frames(100);
    assert!(window.session().playhead.is_moving() && (120..181).contains(&window.session().tick()));
}

#[test]
fn zoom_keeps_the_time_under_the_pointer_and_right_drag_pans() {
    let mut window = Window::playing(RUN_AND_STOP, 2.0);
    let (at, span) = (window.at(3.0), window.harness.state().view.axis.span);
    window.harness.hover_at(at);
    window.harness.event(Event::Zoom(2.0));
    window.frames(2);
    assert!(window.at(3.0).distance(at) < 0.01 && (window.harness.state().view.axis.span - span / 2.0).abs() < 1e-6);
    window.drag(at, at + vec2(100.0, 0.0), PointerButton::Secondary, Modifiers::NONE);
    assert!((window.at(3.0).x - at.x - 100.0).abs() < 0.01 && window.session().tick() == 120);
}

#[test]
fn a_fade_is_inspected_and_dragged_longer_for_its_pair_alone() {
    let mut window = Window::playing(RUN_AND_STOP, 5.0);
    window.click("Fades");
    window.click("Move → RunStop at 2.50 s");
    window.expect("Planned 0.250 s; ran 0.250 s, 15 ticks.");
    let handle = window.harness.get_by_label("End of the fade").rect().center();
    window.drag(handle, window.at(2.5 - 1.0 / 60.0 + 0.4), PointerButton::Primary, Modifiers::NONE);
    window.expect("transitions.move.run_stop.duration: as [fade] → 0.4");
    assert_eq!(window.session().plan().settings().fade.duration, 0.25);
    window.chord(Key::Z);
    assert!(!window.session().take.has_unsaved_settings());
}

#[test]
fn the_pointer_can_rest_on_every_handle_and_track() {
    let mut window = Window::playing(RUN_AND_STOP, 2.6);
    window.key(Key::M);
    window.click("Fades");
    window.click("Move → RunStop at 2.50 s");
    let tips = [
        ("End of the fade", "Drag to change the duration"),
        ("Curve handle 1", "Drag to shape the curve"),
        ("Marker 1", "rename it"),
        ("Overview", "The whole take."),
        ("Port 0, current", "A single node"),
        ("State Stop", "Plays the run-stop"),
        ("Output", "blended pose"),
    ];
    for (label, tip) in tips {
        let place = window.harness.query_all_by_label_contains(label).last().unwrap().rect().center();
        window.harness.hover_at(place);
        window.frames(60);
        window.expect(tip);
        window.harness.remove_cursor();
        window.frames(2);
    }
}

#[test]
fn another_take_has_no_fade_under_inspection() {
    let mut window = Window::playing(RUN_AND_STOP, 2.6);
    window.click("Fades");
    window.click("Move → RunStop at 2.50 s");
    window.click("Help");
    window.click("A key waits for the run-stop");
    window.settle();
    window.expect("W is ignored for");
    assert!(!window.shows("End of the fade"));
}

#[test]
fn a_marker_is_dropped_and_named() {
    let mut window = Window::playing(RUN_AND_STOP, 2.0);
    window.key(Key::M);
    window.click("Marker 1");
    window.type_in("Marker name", "wrong foot");
    window.expect("wrong foot");
    assert_eq!(window.session().take.markers[0].time, 2.0);
}

#[test]
fn a_log_gets_tracks_an_offset_and_a_replay() {
    let mut window = Window::playing(RUN_AND_STOP, 1.0);
    let path = window
        .write("game.csv", "time;keys;state;lean;floor\n100;;Idle;0;ice\n100,5;T;Roll;0,25;mud\n102;;Idle;1;ice\n");
    window.open(path);
    window.click("Start at the playhead");
    window.harness.state_mut().session.seek(1.6);
    window.frames(2);
    window.expect("lean 0.250");
    window.expect("state Roll");
    window.expect("floor mud");
    window.click("Replay its keys");
    window.settle();
    let trace = window.session().trace();
    assert!(trace.transitions_in(0..trace.len()).any(|fade| trace.legend.switch_name(&fade.switch) == "Idle → Walk"));
}

#[test]
fn a_tap_of_one_tick_is_labelled_and_the_key_held_around_it_is_too() {
    let window = Window::playing("0.5 T; 0.51 -; 1 W; 2 W Space; 2.01 W; 4 end", 0.0);
    let tracks = window.harness.get_by_label("Tracks").rect();
    let labels = window.harness.output().shapes.iter().filter_map(|one| match &one.shape {
        eframe::egui::Shape::Text(text)
            if tracks.contains(text.pos) && ["T", "W", "Space"].contains(&text.galley.text()) =>
        {
            Some((text.galley.text(), text.visual_bounding_rect()))
        }
        _ => None,
    });
    let (names, rects): (Vec<_>, Vec<_>) = labels.unzip();
    assert_eq!(names, ["T", "W", "Space", "W"]);
    assert!(rects.windows(2).all(|two| two[0].right() < two[1].left()));
}
