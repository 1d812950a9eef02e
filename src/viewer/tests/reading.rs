//! What the window gives to read: the count of findings, and the manual.

use super::*;

#[test]
fn the_findings_are_counted_by_cause_and_by_time() {
    let mut window = Window::playing("1 T; 1.1 -; 3 T; 3.1 -; 5 T; 5.1 -; 6 end", 0.0);
    window.click("Findings");
    window.expect("1 cause, 3 times");
}

#[test]
fn help_opens_the_manual_and_its_links_lead_to_other_pages() {
    let mut window = Window::new();
    // The manual quotes Chinese names, and a test has none of the system's fonts.
    window.harness.ctx.set_missing_glyph_policy(eframe::egui::MissingGlyphPolicy::Tofu);
    window.click("Help");
    window.click("Manual");
    window.expect("1. Load clips");
    window.click("role");
    assert!(window.shows("Roles") && !window.shows("1. Load clips"));
    window.click("Guide");
    window.expect("1. Load clips");
}
