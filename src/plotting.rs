//! What the window's tracks and the exported plots have in common: colours, and the marks on an axis.

/// A colour for each slot of a mixer, as `0xRRGGBB`. Colour-blind users can tell the first two, the ports', apart.
pub(crate) const SLOTS_ON_DARK: [u32; 6] = [0x4a9eee, 0xf0962d, 0xb892f0, 0x8fd16a, 0xe88fc4, 0x66d3d9];
pub(crate) const SLOTS_ON_LIGHT: [u32; 6] = [0x1b6cc2, 0xc96a00, 0x7a4fc4, 0x4a8a1f, 0xb83f88, 0x0d8790];

/// The next 1, 2 or 5 times a power of ten.
pub(crate) fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|round| *round >= value).unwrap_or(10.0 * power)
}

/// Round ends for an axis that covers these values, and at least 0 to 1. NaN is no value.
pub(crate) fn round_range([low, high]: [f64; 2]) -> [f64; 2] {
    [if low < 0.0 { -round_up(-low.min(-0.1)) } else { 0.0 }, round_up(high.max(1.0))]
}

/// Round times from `start` to `end` that are at least `least` seconds apart, each with its label.
pub(crate) fn time_marks([start, end]: [f64; 2], least: f64) -> impl Iterator<Item = (f64, String)> {
    let on_a_clock = [15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 7200.0];
    let step = on_a_clock.into_iter().find(|step| least > 10.0 && *step >= least).unwrap_or(round_up(least));
    let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    let marks = (start / step - 1e-9).ceil() as i64..=(end / step + 1e-9).floor() as i64;
    marks.map(move |mark| (mark as f64 * step, time_label(mark as f64 * step, decimals)))
}

/// "2.5 s", or "12:30" once there are many minutes.
pub(crate) fn time_label(seconds: f64, decimals: usize) -> String {
    let whole = seconds.round() as u64;
    match whole {
        _ if decimals > 0 || seconds < 120.0 => format!("{seconds:.decimals$} s"),
        ..3600 => format!("{}:{:02}", whole / 60, whole % 60),
        _ => format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60),
    }
}
