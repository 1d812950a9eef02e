//! How long a clip lasts whose file cannot be read. Its `.meta` counts frames, at a rate that only that file knows.

use std::collections::HashMap;
use std::path::Path;

use super::graph::{Controller, Motion, Transition};
use super::library::ClipInfo;
use super::project::Project;
use crate::import::unity::Reference;

/// Mixamo's, and the usual one.
pub(super) const ASSUMED_FRAME_RATE: f64 = 30.0;
const FRAME_RATES: [f64; 7] = [30.0, 60.0, 24.0, 25.0, 48.0, 50.0, 120.0];
/// Unity makes a new transition this many seconds long, and ends it at the end of its source's clip.
const NEW_FADE: f64 = 0.25;

/// Gives each missing clip the length that a transition implies, or else the frame rate of a clip in its folder.
pub(super) fn infer(clips: &mut HashMap<Reference, ClipInfo>, controller: &Controller, project: &Project) {
    for state in controller.states() {
        let Some(Motion::Clip(reference)) = &state.motion else { continue };
        let Some(ClipInfo { frames, seconds: seconds @ None, .. }) = clips.get_mut(reference) else { continue };
        *seconds = state.transitions.iter().find_map(|transition| implied_length(transition, *frames));
    }
    let folder = |reference: &Reference| project.file(&reference.guid).and_then(Path::parent);
    let rate_of = |reference| {
        let clip = clips.get(reference)?;
        Some((folder(reference)?, usual_rate(clip.frames? / clip.seconds?)?))
    };
    let rates: Vec<(&Path, f64)> = controller.clips().filter_map(rate_of).collect();
    for (reference, clip) in clips.iter_mut().filter(|(_, clip)| clip.seconds.is_none()) {
        let rate = rates.iter().find(|(other, _)| Some(*other) == folder(reference));
        clip.seconds = clip.frames.zip(rate).map(|(frames, (_, rate))| frames / rate);
    }
}

fn usual_rate(rate: f64) -> Option<f64> {
    FRAME_RATES.into_iter().find(|usual| (rate / usual - 1.0).abs() < 1e-4)
}

/// `None` if the transition looks edited, or made for another clip.
fn implied_length(transition: &Transition, frames: Option<f64>) -> Option<f64> {
    let exit = transition.written_exit_time;
    // A state with no clip yet gets 0.75.
    let is_untouched = transition.is_fixed && transition.duration == NEW_FADE && exit != 0.75;
    let seconds = (is_untouched && (0.0..1.0).contains(&exit)).then(|| NEW_FADE / (1.0 - exit))?;
    if let Some(frames) = frames {
        return usual_rate(frames / seconds).map(|rate| frames / rate);
    }
    let is_whole = |number: f64| (number - number.round()).abs() < 2e-3;
    let looks_typed = is_whole(exit * 100.0);
    (!looks_typed && is_whole(seconds * 60.0)).then(|| (seconds * 60.0).round() / 60.0)
}
