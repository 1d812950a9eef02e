//! The fade of a switch that is known only by its weights.

use std::ops::Range;

use super::{Curve, Fade, Layer, Trace};

/// A weight this near to 1 has arrived. Games print four or five decimals.
const ARRIVED: f64 = 1e-4;
/// No fade is followed for longer than this many seconds.
const LONGEST: f64 = 4.0;
/// A fade is fitted to at most about this many of its frames.
const SAMPLES: usize = 16;

/// The weight of all that came in with a switch: every slot but those that `before` played, and the `target`.
fn incoming_weight(before: Layer, target: usize, now: Layer) -> f64 {
    let is_new = |index: usize| index == target || before.slot(index).node != now.slot(index).node;
    now.slots().filter(|slot| is_new(slot.index)).map(|slot| slot.weight).sum()
}

/// Sets the duration and the curve of the switch on the first of `ticks`, and returns how many frames it fades for.
pub(super) fn fit_fade(trace: &Trace, layer: usize, ticks: Range<usize>, fade: &mut Fade) -> usize {
    let (before, first) = (trace.frame_before(ticks.start).layer(layer), trace.frame(ticks.start).layer(layer));
    let (target, began) = (first.current().index, trace.time(ticks.start) - trace.clock.step(ticks.start));
    let (mut samples, mut frames) = (Vec::<[f64; 2]>::new(), 0);
    for tick in ticks.start..ticks.end.min(trace.clock.after(ticks.start, LONGEST) + 1) {
        let weight = incoming_weight(before, target, trace.frame(tick).layer(layer));
        if trace.clock.step(tick) > 0.0 && samples.last().is_some_and(|last| weight <= last[1]) {
            break;
        }
        frames += 1;
        if weight >= 1.0 - ARRIVED {
            break;
        }
        if samples.last().is_none_or(|last| weight > last[1]) {
            samples.push([trace.time(tick) - began, weight]);
        }
    }
    (fade.duration, fade.curve) = match samples[..] {
        [] => (0.0, Curve::Linear),
        [[elapsed, weight]] => {
            let had = Some(before.slot(target)).filter(|slot| slot.node == first.current().node);
            let rise = weight - had.map_or(0.0, |slot| slot.weight);
            (if rise > 0.0 { (elapsed / rise).min(LONGEST) } else { 0.0 }, Curve::Linear)
        }
        _ => best_curve(&samples),
    };
    // Someone typed the duration, so it has few digits.
    fade.duration = (fade.duration * 1000.0).round() / 1000.0;
    if samples.is_empty() { 0 } else { frames }
}

/// The named curve along which the weights advance most evenly, and the duration that this gives.
fn best_curve(samples: &[[f64; 2]]) -> (f64, Curve) {
    let samples = samples.iter().step_by(samples.len().div_ceil(SAMPLES));
    let fit = |curve: Curve| {
        let points = samples.clone().map(move |[elapsed, weight]| [*elapsed, progress_at(curve, *weight)]);
        let count = points.len() as f64;
        let mean = points.clone().fold([0.0; 2], |sum, [t, p]| [sum[0] + t / count, sum[1] + p / count]);
        let sums = points.map(|[t, p]| [t - mean[0], p - mean[1]]);
        let [tt, tp, pp] = sums.fold([0.0; 3], |sum, [t, p]| [sum[0] + t * t, sum[1] + t * p, sum[2] + p * p]);
        // A curve has to earn its place against a straight line, which any two points fit.
        let handicap = if curve == Curve::Linear { 0.0 } else { 1e-4 };
        (1.0 - tp * tp / (tt * pp) + handicap, tt / tp, curve)
    };
    let fits = Curve::NAMED.into_iter().map(|(_, curve)| fit(curve)).filter(|fit| fit.0.is_finite() && fit.1 > 0.0);
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or((0.0, Curve::Linear), |fit| (fit.1.min(600.0), fit.2))
}

/// The inverse of a named curve.
fn progress_at(curve: Curve, weight: f64) -> f64 {
    let weight = weight.clamp(0.0, 1.0);
    match curve {
        Curve::Smoothstep => 0.5 - libm::sin(libm::asin(1.0 - 2.0 * weight) / 3.0),
        Curve::EaseIn => weight.sqrt(),
        Curve::EaseOut => 1.0 - (1.0 - weight).sqrt(),
        _ => weight,
    }
}
