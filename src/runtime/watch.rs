//! Whether the mixer did anything that may make the pose jump. Poses alone cannot say: a kick looks the same.

use super::glam::{DVec3, Mat3A, Vec3};

/// A weight that is smaller than this, or moves by less, shows too little to matter.
const UNSEEN: f32 = 0.02;
/// A fade that would be over in fewer seconds than this, at the pace of its first step, is taken for a leap.
const SHORTEST_FADE: f32 = 0.09;
/// A fade of fewer seconds than this jolts the pose.
const QUICK_FADE: f32 = 0.22;
/// An eased fade's second step is three times its first.
const EASING: f32 = 3.2;
/// A time may miss its course by so many frames, as when its rate changes or its clip ends.
const PLAY_IN_TIME: f32 = 2.5;

/// One clip that plays, or any other number that steers the mix from 0 to 1, such as a layer's weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Play {
    /// The same from frame to frame, and unlike the others'.
    pub id: u64,
    /// The seconds into its clip.
    pub time: f32,
    /// The seconds of a lap, if the clip loops with no seam. Otherwise 0.
    pub lap: f32,
    /// Its part in the pose.
    pub weight: f32,
}

/// What the game did in one frame, apart from the pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame<'a> {
    /// The time by which the mixer was stepped. It is 0 in a pause.
    pub seconds: f32,
    /// All that has any weight.
    pub plays: &'a [Play],
    /// The length of an inertial blend that the game asks for on this frame, in seconds.
    pub blend: Option<f32>,
    /// The axes of the *base* in the world, with their scale. [`Legs`](super::Legs) says which node that is.
    pub base_axes: Mat3A,
    /// The base's origin in the world, whose +Y is up.
    pub base_origin: DVec3,
    /// The velocity of a platform under the character, in the world.
    pub ground_velocity: Vec3,
    /// Where the game does not say, a character whose climb changes is taken to be in the air.
    pub is_grounded: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    pub is_cut: bool,
    /// Whether a weight moved at the pace of a quick fade.
    pub is_quick: bool,
    /// Whether any weight moved, or there was a cut.
    pub is_changing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Followed {
    play: Play,
    /// How fast its time and its weight last moved.
    rate: f32,
    pace: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Watch {
    followed: Vec<Followed>,
    /// Whether the last frame left a fade unfinished.
    was_fading: bool,
}

impl Watch {
    pub fn update(&mut self, plays: &[Play], seconds: f32) -> Seen {
        for play in plays {
            if self.followed.iter().all(|known| known.play.id != play.id) {
                self.followed.push(Followed { play: Play { weight: 0.0, ..*play }, ..Followed::default() });
            }
        }
        let (mut seen, mut is_fading) = (Seen::default(), false);
        for known in &mut self.followed {
            let was = known.play;
            known.play = plays.iter().find(|play| play.id == was.id).copied().unwrap_or(Play { weight: 0.0, ..was });
            if seconds > 0.0 {
                let step = known.play.weight - was.weight;
                seen.is_quick |=
                    step.abs() > seconds / QUICK_FADE && (is_midway(was.weight) || is_midway(known.play.weight));
                seen.is_cut |= known.has_leapt(was.weight, seconds, self.was_fading) | known.was_set(was, seconds);
                seen.is_changing |= step.abs() > UNSEEN * seconds;
                is_fading |= step.abs() > seconds && is_midway(known.play.weight);
            }
        }
        self.followed.retain(|known| known.play.weight != 0.0);
        if seconds > 0.0 {
            self.was_fading = is_fading;
        }
        Seen { is_changing: seen.is_changing || seen.is_cut, ..seen }
    }
}

fn is_midway(weight: f32) -> bool {
    weight > UNSEEN && weight < 1.0 - UNSEEN
}

impl Followed {
    /// A weight may set off while no other is fading, speed up as an eased fade does, and slow down.
    fn has_leapt(&mut self, was: f32, seconds: f32, was_fading: bool) -> bool {
        let step = self.play.weight - was;
        let due = std::mem::replace(&mut self.pace, step / seconds) * seconds;
        let most = match if step * due < 0.0 && !is_midway(was) { 0.0 } else { due } {
            0.0 if was_fading => 0.0,
            0.0 => seconds / SHORTEST_FADE,
            _ if step * due < 0.0 => 0.0,
            _ => (EASING * due.abs()).min(2.0 * seconds / SHORTEST_FADE),
        };
        step.abs() > most.max(UNSEEN)
    }

    fn was_set(&mut self, was: Play, seconds: f32) -> bool {
        let (due, lap) = (self.rate * seconds, self.play.lap);
        let mut step = self.play.time - was.time;
        if lap > 0.0 {
            step -= lap * (step / lap).round();
        }
        let is_off_course = (step - due).abs() > PLAY_IN_TIME * due.abs().max(seconds);
        self.rate = step / seconds;
        is_off_course && was.weight.min(self.play.weight) > UNSEEN
    }
}
