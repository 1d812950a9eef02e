//! Handing findings on, and comparing two runs.

use eframe::egui::OutputCommand;
use eframe::egui_wgpu::RendererOptions;
use egui_kittest::kittest::Queryable;
use egui_kittest::wgpu::{create_render_state, default_wgpu_setup};

use super::Window;
use crate::testing::TestGame;
use crate::viewer::picture::Gpu;
use crate::viewer::theme::Palette;

fn at_a_pop() -> Window {
    let mut window = Window::playing("0.5 T;0.6 -;2 end", 1.0);
    window.click("Findings");
    window.click_starting("Pop of");
    window.settle();
    window
}

fn choose(window: &mut Window, menus: &[&str], name: &str) -> std::path::PathBuf {
    menus.iter().for_each(|item| window.click_starting(item));
    let path = window.folder.path().join(name);
    window.type_in("Path", &path.to_string_lossy());
    window.settle();
    path
}

#[test]
fn a_finding_is_copied_and_the_take_shared_as_a_page() {
    let mut window = at_a_pop();
    window.harness.get_by_label("Copy").click();
    window.frames(1);
    let commands = &window.harness.output().platform_output.commands;
    assert!(
        commands.iter().any(|it| matches!(it, OutputCommand::CopyText(text) if text.contains("| Walk |"))),
        "{commands:?}"
    );
    window.click("Fades");
    let page = choose(&mut window, &["File", "Share", "Page of findings"], "page.html");
    assert!(std::fs::read_to_string(page).unwrap().contains("After: no pop"));
    window.expect("Saved ");
}

#[test]
#[ignore = "needs a GPU driver"]
fn a_findings_picture_loops_slowly_and_marks_only_the_before() {
    let mut window = at_a_pop();
    Gpu::keep(&window.harness.ctx, &create_render_state(default_wgpu_setup(), RendererOptions::PREDICTABLE));
    let path = choose(&mut window, &["Share this finding"], "pop.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(std::fs::File::open(path).unwrap()).unwrap();
    let (red, width) = (Palette::of(&window.harness.ctx).finding.to_array(), usize::from(decoder.width()));
    let (mut hundredths, mut marks) = (0, [0, 0]);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        hundredths += frame.delay;
        let stage = frame.buffer.as_chunks::<4>().0.iter().enumerate().skip(120 * width).take(260 * width);
        stage.filter(|(_, pixel)| **pixel == red).for_each(|(at, _)| marks[2 * (at % width) / width] += 1);
    }
    assert!(decoder.repeat() == gif::Repeat::Infinite && (350..550).contains(&hundredths), "{hundredths}");
    assert!(marks[0] > 20 && marks[1] == 0, "{marks:?}");
}

#[test]
fn two_captures_are_compared_and_another_character_gets_a_track() {
    let mut window = Window::new();
    for (file, name, wait, fade) in [("a", "Hero", 0.0, 0.25), ("b", "Hero", 1.0, 0.0), ("c", "Enemy", 0.0, 0.25)] {
        let mut game = TestGame::walking(60.0);
        game.run(wait).fade_to("Run", fade).run(1.0).pose().lines[0]["character"] = name.into();
        window.write(&format!("{file}.capture"), game.text());
    }
    window.open(window.folder.path().join("b.capture"));
    choose(&mut window, &["File", "Compare with"], "a.capture");
    window.expect("B is worse");
    window.click_starting("Walk → Run is worse; A 1, 250 ms, none");
    assert!(window.session().playhead.looping && window.session().others.aligned().is_some());
    window.expect("Side by side");

    choose(&mut window, &["View", "Other characters", "From a file"], "c.capture");
    window.expect("Enemy plays Run");
    window.write("hero.toml", "");
    choose(&mut window, &["File", "Compare with"], "hero.toml");
    window.expect("this is not a run");
    window.click("Close");
    assert!(!window.shows("B is worse"));
}
