//! What a clip's feet say about its gait: braking, phase and footsteps.

use glam::DVec2;

use super::track::CONTACT_HEIGHT;
use super::{Body, Feet, Motion, Track, Travel, on_ground};
use crate::rig::Event;

/// The planted foot's speed is averaged over this many seconds either way.
const BRAKING_SMOOTHING: f64 = 0.08;
/// A walk and a run this close in phase are left as their animator made them.
const PHASE_TOLERANCE: f64 = 0.08;
/// A lift shorter than this many seconds is no new step.
const MIN_SWING: f64 = 0.08;

/// An in-place run-stop's travel along `forward`, and the speed it starts at.
/// It follows the planted foot's smoothed speed down to 0.
pub(crate) fn braking_curve(body: &Body, track: &Track, forward: DVec2) -> (Travel, f64) {
    let support_speed = |step: usize| {
        let low = track.feet.iter().filter(|foot| foot.clearance[step] <= CONTACT_HEIGHT * body.height);
        let lowest = low.min_by(|a, b| a.clearance[step].total_cmp(&b.clearance[step]))?;
        Some((-lowest.velocity[step].dot(forward)).max(0.0))
    };
    let measured: Vec<Option<f64>> = (0..track.steps).map(support_speed).collect();
    // In flight the speed is that of the next contact.
    let mut speeds = vec![0.0; track.steps];
    let mut next = 0.0;
    for (speed, measured) in speeds.iter_mut().zip(&measured).rev() {
        next = measured.unwrap_or(next);
        *speed = next;
    }
    let reach = (BRAKING_SMOOTHING / track.step_seconds).round().min(track.steps as f64) as usize;
    let mut smoothed: Vec<f64> = (0..track.steps)
        .map(|step| {
            let window = &speeds[step.saturating_sub(reach)..(step + reach + 1).min(track.steps)];
            let to_the_end = (track.steps - 1 - step) as f64 / (2 * reach).max(1) as f64;
            window.iter().sum::<f64>() / window.len() as f64 * to_the_end.min(1.0)
        })
        .collect();
    // A stop never speeds up.
    for step in (1..track.steps).rev() {
        smoothed[step - 1] = smoothed[step - 1].max(smoothed[step]);
    }
    let Some(&initial) = smoothed.first().filter(|speed| **speed > 0.0) else { return (Travel::default(), 0.0) };
    let mut distance = 0.0;
    let knots = smoothed.iter().enumerate().map(|(step, speed)| {
        distance += speed * track.step_seconds;
        ((step + 1) as f64 / track.steps as f64, forward * distance)
    });
    (Travel::through([(0.0, DVec2::ZERO)].into_iter().chain(knots)), initial)
}

/// The shift, from 0 to 1, that puts `run` on the same foot as `walk`.
pub(crate) fn phase_shift(walk: &Track, run: &Track, forward: DVec2) -> f64 {
    const STEPS: usize = 100;
    let strides = |track: &Track| -> Vec<Vec<f64>> {
        let stride = |foot: usize| {
            let reach = |step: usize| on_ground(track.foot_centre(foot, step as f64 / STEPS as f64)).dot(forward);
            let mean = (0..STEPS).map(reach).sum::<f64>() / STEPS as f64;
            (0..STEPS).map(|step| reach(step) - mean).collect()
        };
        (0..track.feet.len()).map(stride).collect()
    };
    let (walk, run) = (strides(walk), strides(run));
    let agreement = |shift: usize| -> f64 {
        let feet = walk.iter().zip(&run);
        feet.flat_map(|(walk, run)| (0..STEPS).map(move |step| walk[step] * run[(step + shift) % STEPS])).sum()
    };
    let best = (0..STEPS).rev().max_by(|&a, &b| agreement(a).total_cmp(&agreement(b))).unwrap_or(0);
    let shift = best as f64 / STEPS as f64;
    if shift.min(1.0 - shift) <= PHASE_TOLERANCE { 0.0 } else { shift }
}

/// Each touch-down, as (phase, foot), in order.
fn footsteps(track: &Track, looping: bool) -> Vec<(f64, usize)> {
    let swing = ((MIN_SWING / track.step_seconds).ceil() as usize).clamp(1, track.steps.max(2) / 2);
    let mut steps = Vec::new();
    for step in 0..track.steps {
        for (index, foot) in track.feet.iter().enumerate() {
            let was_planted = |back: usize| match step.checked_sub(back) {
                Some(earlier) => foot.planted[earlier],
                None => foot.planted[if looping { step + track.steps - back } else { 0 }],
            };
            if foot.planted[step] && !(1..=swing).any(was_planted) {
                steps.push((step as f64 / track.steps as f64, index));
            }
        }
    }
    steps
}

/// `step_left` and `step_right` where the side tells the feet apart, else after the joint, else by number.
pub(super) fn step_names(joints: &[&str]) -> Vec<String> {
    let words = || joints.iter().map(|joint| in_words(joint));
    let side = |words: String| ["left", "right"].into_iter().find(|side| words.starts_with(side)).map(str::to_owned);
    let whole = |words: String| (!words.contains('`')).then(|| words.replace(' ', "_"));
    let options: [Option<Vec<String>>; 2] = [words().map(side).collect(), words().map(whole).collect()];
    let distinct = |names: &Vec<String>| names.iter().enumerate().all(|(index, name)| !names[..index].contains(name));
    let names = options.into_iter().flatten().find(distinct);
    let names = names.unwrap_or_else(|| (1..=joints.len()).map(|number| number.to_string()).collect());
    names.iter().map(|name| format!("step_{name}")).collect()
}

impl Motion {
    /// An event at each touch-down, named `step_left` and so on, on a time axis that begins at `start`.
    pub fn footstep_events(&self, body: &Body, feet: &Feet, start: f64, looping: bool) -> Vec<Event> {
        let names: Vec<&str> = feet.feet.iter().map(|foot| body.rig.skeleton.nodes[foot.node].name.as_str()).collect();
        let names = step_names(&names);
        let event = |(phase, foot): (f64, usize)| {
            // Rounded up, to read well in a setup file and yet stay within the clip.
            let time =
                (((start + phase * self.length) * 1000.0 - 1e-6).ceil() / 1000.0).clamp(start, start + self.length);
            Event { time: time + 0.0, name: names[foot].clone() }
        };
        footsteps(&self.track, looping).into_iter().map(event).collect()
    }
}

/// A joint's name as people say it: "left hand" for `hand.L` or `mixamorig:LeftHand`.
pub(super) fn in_words(name: &str) -> String {
    let all = crate::text::words(name.rsplit([':', '|']).next().unwrap_or(name));
    let (mut side, mut words) = (None, Vec::new());
    for word in all.iter().map(String::as_str) {
        match word {
            "l" | "left" => side = Some("left"),
            "r" | "right" => side = Some("right"),
            // Rigging tools' prefixes.
            "def" | "mixamorig" | "b" => {}
            _ => words.push(word),
        }
    }
    // Some exporters put `b_` before every joint, and its index after.
    if name.starts_with("b_") && words.last().is_some_and(|last| last.chars().all(|digit| digit.is_ascii_digit())) {
        words.pop();
    }
    if !words.iter().any(|word| word.chars().any(char::is_alphabetic)) {
        return format!("joint `{name}`");
    }
    if let [_, "upper" | "lower"] = words[..] {
        words.reverse();
    }
    side.into_iter().chain(words).collect::<Vec<_>>().join(" ")
}
