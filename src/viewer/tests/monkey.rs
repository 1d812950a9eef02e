//! Pointing, clicking and pressing at random. The harness fails on a panic, a missing glyph or a nameless widget.

use proptest::prelude::*;

use super::*;
use crate::sim::simulate;
use crate::testing::seeded;

const KEYS: [Key; 16] = [
    Key::P,
    Key::W,
    Key::T,
    Key::Space,
    Key::M,
    Key::L,
    Key::F,
    Key::B,
    Key::R,
    Key::Enter,
    Key::Comma,
    Key::Period,
    Key::OpenBracket,
    Key::Home,
    Key::End,
    Key::Escape,
];
const TABS: [&str; 4] = ["Clips", "Settings", "Fades", "Findings"];

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(3) })]

    #[test]
    fn whatever_is_clicked_the_trace_stays_that_of_the_input(
        steps in prop::collection::vec((0..12, 0.0..1f32, 0.0..1f32, 0..KEYS.len()), 120),
    ) {
        let mut window = Window::playing("0.2 T; 0.3 -; 0.5 W Shift; 2.5 -; 5 end", 2.6);
        window.harness.ctx.all_styles_mut(|style| style.interaction.tooltip_delay = 0.0);
        for (action, x, y, choice) in steps {
            // Below the menus, which could write files; half the time in the side panel.
            let at = Pos2::new(x * if choice % 2 == 0 { 310.0 } else { 1280.0 }, 64.0 + y * 650.0);
            let aside = vec2(choice as f32 * 12.0 - 90.0, 0.0);
            match action {
                0..4 => window.drag(at, at, PointerButton::Primary, Modifiers::NONE),
                4 | 5 => window.drag(at, at + aside, PointerButton::Primary, Modifiers::NONE),
                6 => window.drag(at, at + aside, PointerButton::Primary, Modifiers::SHIFT),
                7 => window.harness.event(Event::Zoom(0.05 + x * x * 8.0)),
                8 => window.harness.query_all_by_label(TABS[choice % 4]).take(1).for_each(|tab| tab.click()),
                9 => window.chord(Key::Z),
                _ => window.key(KEYS[choice]),
            }
            window.frames(1);
        }
        let take = &window.session().take;
        let fresh = simulate(take.replay.origin.plan().unwrap(), &take.input);
        prop_assert!(take.replay.trace.rows().iter().eq(fresh.rows().iter()));
    }
}
