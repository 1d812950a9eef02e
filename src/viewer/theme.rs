//! Colours, named by role, and type sizes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eframe::egui::FallbackRequest;
use eframe::egui::{Color32, Context, FontDefinitions, FontFamily, FontId, Id, Stroke, Style, TextStyle, Theme, vec2};

use super::render::Stage;
use crate::plotting::{SLOTS_ON_DARK, SLOTS_ON_LIGHT};

pub(super) const SMALL: FontId = FontId::proportional(11.5);
pub(super) const BODY: FontId = FontId::proportional(13.0);
/// For numbers that change, so that nothing jitters.
pub(super) const DIGITS: FontId = FontId::monospace(11.0);

const MISSED_CJK: &str = "missed a CJK letter";

pub(super) struct Palette {
    /// The slots of a mixer, and nothing else.
    slots: [u32; 6],
    /// Faults, and nothing else.
    pub finding: Color32,
    /// What is active or chosen.
    pub accent: Color32,
    pub warning: Color32,
    pub text: Color32,
    pub weak: Color32,
    /// Grid lines and outlines.
    pub faint: Color32,
    pub panel: Color32,
    /// Behind plots and diagrams.
    pub well: Color32,
    /// Boxes and bars on a well.
    pub raised: Color32,
    pub ghost: Color32,
    pub stage: Stage,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub(super) const DARK: Palette = Palette {
    slots: SLOTS_ON_DARK,
    finding: rgb(0xf2545b),
    accent: rgb(0x52c49f),
    warning: rgb(0xe2d769),
    text: rgb(0xdde0e5),
    weak: rgb(0x979da8),
    faint: rgb(0x3a3f48),
    panel: rgb(0x202329),
    well: rgb(0x17191d),
    raised: rgb(0x2f343c),
    ghost: rgb(0xd9c8ff),
    stage: Stage { sky: rgb(0x262a31), ground: rgb(0x3a3f47), grid: rgb(0x5a616c) },
};

pub(super) const LIGHT: Palette = Palette {
    slots: SLOTS_ON_LIGHT,
    finding: rgb(0xcf222e),
    accent: rgb(0x11805f),
    warning: rgb(0x7d7000),
    text: rgb(0x16181c),
    weak: rgb(0x555b66),
    faint: rgb(0xccd0d7),
    panel: rgb(0xf1f2f4),
    well: rgb(0xffffff),
    raised: rgb(0xe0e3e8),
    ghost: rgb(0x7650c8),
    stage: Stage { sky: rgb(0xdfe3e9), ground: rgb(0xb9bec6), grid: rgb(0x8f96a1) },
};

impl Palette {
    pub fn of(ctx: &Context) -> &'static Self {
        if ctx.theme() == Theme::Dark { &DARK } else { &LIGHT }
    }

    pub fn port(&self, slot: usize) -> Color32 {
        rgb(self.slots[slot % self.slots.len()])
    }

    /// An opaque fill with a hint of `color`.
    pub fn tint(&self, color: Color32, amount: f32) -> Color32 {
        self.well.lerp_to_gamma(color, amount)
    }

    fn apply(&self, style: &mut Style) {
        style.text_styles.extend([(TextStyle::Small, SMALL), (TextStyle::Body, BODY), (TextStyle::Button, BODY)]);
        style.text_styles.extend([(TextStyle::Monospace, DIGITS), (TextStyle::Heading, FontId::proportional(16.0))]);
        style.drag_value_text_style = TextStyle::Monospace;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.tooltip_width = 380.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (self.panel, self.panel, self.well);
        (visuals.warn_fg_color, visuals.error_fg_color) = (self.warning, self.warning);
        (visuals.weak_text_color, visuals.hyperlink_color) = (Some(self.weak), self.accent);
        visuals.selection.bg_fill = self.tint(self.accent, 0.3);
        visuals.selection.stroke = Stroke::new(1.0, self.text);
        visuals.text_cursor.stroke.color = self.text;
        // A blinking cursor would repaint a window that is otherwise at rest.
        visuals.text_cursor.blink = false;
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (self.text, self.text);
        widgets.noninteractive.bg_stroke.color = self.faint;
        (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (self.faint, self.raised);
    }
}

pub(super) fn install(ctx: &Context) {
    ctx.style_mut_of(Theme::Dark, |style| DARK.apply(style));
    ctx.style_mut_of(Theme::Light, |style| LIGHT.apply(style));
    // The fixed-width font has the arrows and shapes that the other lacks.
    let mut fonts = FontDefinitions::default();
    let fixed = fonts.families.get(&FontFamily::Monospace).and_then(|names| names.first().cloned());
    fonts.families.entry(FontFamily::Proportional).or_default().extend(fixed);
    ctx.set_fonts(fonts);
    // This comes after the system's fonts, so it is asked only for the letters that they lack.
    let has_missed = Arc::new(AtomicBool::new(false));
    ctx.data_mut(|data| data.insert_temp(Id::unique(MISSED_CJK), has_missed.clone()));
    ctx.add_font_provider(Arc::new(move |request: &FallbackRequest| {
        has_missed.fetch_or(request.cluster.chars().any(is_cjk), Ordering::Relaxed);
        None
    }));
}

/// Kana, the common ideographs and Hangul.
fn is_cjk(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
}

/// Whether a new one has been drawn as a box since this was last asked.
pub(super) fn has_missed_a_cjk_letter(ctx: &Context) -> bool {
    let has_missed = ctx.data(|data| data.get_temp::<Arc<AtomicBool>>(Id::unique(MISSED_CJK)));
    has_missed.is_some_and(|has_missed| has_missed.swap(false, Ordering::Relaxed))
}
