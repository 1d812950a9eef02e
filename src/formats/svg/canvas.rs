//! SVG shapes, in pixels.

use crate::text::xml_text;
use std::fmt::Write;
use std::ops::Range;

/// No font is embedded, so labels are fitted by the width of a wide one's average letter.
const LETTER_WIDTH: f64 = 6.8;

#[derive(Default)]
pub(super) struct Canvas {
    shapes: String,
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Canvas {
    pub fn rect(&mut self, x: Range<f64>, y: Range<f64>, fill: &str) {
        let (width, height) = (x.end - x.start, y.end - y.start);
        let (x, y) = (x.start, y.start);
        let _ = writeln!(
            self.shapes,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{fill}"/>"#
        );
    }

    /// `style` is attributes.
    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>, style: &str) {
        let points: Vec<String> = points.into_iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        let _ = writeln!(self.shapes, r#"<polyline fill="none" {style} points="{}"/>"#, points.join(" "));
    }

    pub fn diamond(&mut self, [x, y]: [f64; 2], fill: &str, outline: &str) {
        let _ =
            writeln!(self.shapes, r#"<path d="M{x:.1} {y:.1}m0-4l4 4-4 4-4-4z" fill="{fill}" stroke="{outline}"/>"#);
    }

    /// `y` is the middle of the letters.
    pub fn text(&mut self, [x, y]: [f64; 2], anchor: Anchor, fill: &str, text: &str) {
        let (anchor, y, text) = (["start", "middle", "end"][anchor as usize], y + 4.0, xml_text(text));
        let _ =
            writeln!(self.shapes, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{fill}">{text}</text>"#);
    }

    /// Text from the start of `x`, shortened to stay within it, or left out if next to nothing fits.
    pub fn label(&mut self, x: Range<f64>, y: f64, fill: &str, text: &str) {
        let room = ((x.end - x.start) / LETTER_WIDTH) as usize;
        if room >= text.chars().count().min(4) {
            self.text([x.start, y], Anchor::Start, fill, &crate::text::shortened(text, room));
        }
    }

    pub fn finish(self, [width, height]: [f64; 2], title: &str) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" data-generator=\"fadescope\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"11\" \
             stroke-linejoin=\"round\">\n<title>{}</title>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
            xml_text(title),
            self.shapes
        )
    }
}

pub(super) fn width_of(text: &str) -> f64 {
    text.chars().count() as f64 * LETTER_WIDTH
}
