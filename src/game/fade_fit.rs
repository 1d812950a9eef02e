//! The fade of a switch that is known only by its weights, fitted as its frames come.

use super::slot_table::{Play, SlotTable};
use crate::trace::{Curve, Switch};

/// A weight this near to 1 has arrived. Games print four or five decimals.
const ARRIVED: f64 = 1e-4;
/// No fade is followed for longer than this many seconds.
const LONGEST: f64 = 4.0;
/// A fade is fitted to at most about this many of its frames.
const SAMPLES: usize = 16;

#[derive(Debug)]
pub(super) struct FadeFit {
    /// The switch's place among the trace's changes.
    pub change: usize,
    /// What the switch fades out. All other weight came in with it.
    leaving: Vec<Play>,
    /// The new play's weight before the switch, which is above 0 if it was on its way out.
    head_start: f64,
    /// The seconds that the game says it takes.
    told_duration: Option<f64>,
    elapsed: f64,
    /// The seconds since the switch, and the incoming weight then.
    samples: Vec<[f64; 2]>,
    frames: u32,
}

impl FadeFit {
    pub fn new(change: usize, leaving: Vec<Play>, head_start: f64, told_duration: Option<f64>) -> Self {
        Self { change, leaving, head_start, told_duration, elapsed: 0.0, samples: Vec::new(), frames: 0 }
    }

    /// Takes in a frame, the switch's own first. Returns whether the fade may go on.
    pub fn follow(&mut self, table: &SlotTable, step: f64) -> bool {
        let incoming = table.plays().filter(|(_, play)| !self.leaving.iter().any(|old| old.is(play)));
        let weight: f64 = incoming.map(|(_, play)| play.weight).sum();
        let has_risen = self.samples.last().is_none_or(|[_, last]| weight > *last);
        self.elapsed += step;
        if (step > 0.0 && !has_risen) || self.samples.first().is_some_and(|[first, _]| self.elapsed - first > LONGEST) {
            return false;
        }
        self.frames += 1;
        let has_arrived = weight >= 1.0 - ARRIVED;
        self.samples.extend((has_risen && !has_arrived).then_some([self.elapsed, weight]));
        !has_arrived
    }

    /// Gives the switch the duration and the curve that its frames so far show.
    pub fn describe(&self, switch: &mut Switch) {
        let (duration, curve) = match self.samples[..] {
            [[elapsed, weight]] if weight > self.head_start => {
                ((elapsed / (weight - self.head_start)).min(LONGEST), Curve::Linear)
            }
            [] | [_] => (0.0, Curve::Linear),
            _ => best_curve(&self.samples),
        };
        // A fade that the weights never show is a cut, whatever it was given.
        let duration = self.told_duration.filter(|told| *told > 0.0 && !self.samples.is_empty()).unwrap_or(duration);
        // Someone typed the duration, so it has few digits.
        (switch.fade.duration, switch.fade.curve) = ((duration * 1000.0).round() / 1000.0, curve);
        switch.frames_seen = Some(if self.samples.is_empty() { 0 } else { self.frames });
    }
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
