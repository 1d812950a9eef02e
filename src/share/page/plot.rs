//! A reel's weights as an SVG that stretches to any width. Its text is HTML, which does not stretch.

use std::fmt::Write;

use crate::plotting::SLOTS_ON_DARK;
use crate::share::{Moment, Reel};
use crate::text::xml_text;

pub(super) fn draw(moment: &Moment, reel: &Reel) -> String {
    let ([from, to], top) = (moment.span, reel.heaviest());
    let (x, y) = (|time: f64| 100.0 * (time - from) / (to - from), |weight: f64| 100.0 * (1.0 - weight / top));
    let (mut shapes, color) = (String::new(), |port: usize| port % SLOTS_ON_DARK.len());
    if let Some([first, last]) = reel.mark.as_ref().map(|mark| mark.span.map(x)) {
        let _ = write!(shapes, r#"<path class="mark" d="M{first:.2} -8H{last:.2}V108H{first:.2}Z"/>"#);
    }
    for weights in &reel.weights {
        let points: String =
            weights.points.iter().map(|[time, weight]| format!("{:.2},{:.1} ", x(*time), y(*weight))).collect();
        let dashes = if weights.is_of_a_blend { r#" stroke-dasharray="4 3""# } else { "" };
        let _ = write!(shapes, r#"<polyline class="port{}" points="{points}"{dashes}/>"#, color(weights.color));
    }
    let name = |(name, port)| format!(r#"<span class="port{}">{}</span>"#, color(port), xml_text(name));
    let names: Vec<String> = reel.legend().into_iter().map(name).collect();
    let legend = if names.is_empty() { "The run names no clips.".to_owned() } else { names.join(" ") };
    format!(
        r#"<div class="plot"><div class="values"><span>{}</span><span>0</span></div>
<svg viewBox="0 -8 100 116" preserveAspectRatio="none" role="img" aria-label="Weights">{shapes}<path class="playhead" d="M0 -8V108"/></svg>
<div class="times"><span>{from:.2} s</span><span>weights</span><span>{to:.2} s</span></div><div class="legend">{legend}</div></div>"#,
        (top * 10.0).round() / 10.0
    )
}
