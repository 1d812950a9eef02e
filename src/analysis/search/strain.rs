//! What a cure must not buy a clean report with: frantic steps, a held lunge, legs in the floor, or feet that hover.

use glam::{Affine3A, Vec3, Vec3A, Vec3Swizzles};

use crate::character::Character;
use crate::posing::Poser;
use crate::trace::Trace;
use std::ops::Range;

// These are shares of the character's height.
/// A foot has come down below the first, and is up again above the second.
const DOWN: f32 = 0.02;
const UP: f32 = 0.04;
/// Feet that stand this far apart make a lunge.
const LUNGE: f32 = 0.4;
/// A leg this far under the floor is seen to be.
const SUNK: f32 = 0.025;

/// Two landings for each foot within this many seconds are frantic, at a height of 1.8 m. Smaller characters step faster.
const FRANTIC: f64 = 0.4;
/// A lunge counts once it has been held for this many seconds.
const HELD: f64 = 0.3;
/// A cure may add this share of the steps or of the time to a strain, and take this share from the time on its feet.
const ALLOWED: f64 = 0.05;
const HOVERING: f64 = 0.2;

/// Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strain {
    seconds: f64,
    steps: usize,
    frantic_steps: usize,
    lunging: f64,
    sunk: f64,
    on_its_feet: f64,
}

impl Strain {
    pub fn of(character: &Character, trace: &Trace, ticks: Range<usize>) -> Self {
        let mut strain = Self::default();
        let (mut poser, mut matrices) = (Poser::of_legs(character, trace), character.body.matrices());
        let (mut pose, feet, height) = (poser.blank(), &character.feet, character.height() as f32);
        let (scale, floor) = (character.placement.scale as f32, character.placement.floor);
        let knees: Vec<usize> =
            feet.feet.iter().filter_map(|foot| character.body.rig.skeleton.nodes[foot.node].parent).collect();
        // Where each foot stands, if it is down.
        let (mut stances, mut landings) = (vec![None::<Vec3>; feet.feet.len()], Vec::new());
        let mut ankles = vec![Vec3A::ZERO; feet.feet.len()];
        let (first, mut lunge) = (ticks.start, 0.0);
        for tick in ticks.filter(|_| !feet.feet.is_empty()) {
            let (seconds, time) = (trace.clock.step(tick), trace.time(tick));
            poser.output(tick, &mut pose);
            poser.place(&pose, Affine3A::from_translation(Vec3::NEG_Y * floor), &mut matrices);
            let mut deepest = knees.iter().map(|knee| matrices[*knee].translation.y).fold(0.0, f32::min);
            let world = trace.frame(tick).world_from_character();
            let way = world.translation - trace.frame_before(tick).world_from_character().translation;
            for ((foot, stance), ankle) in feet.feet.iter().zip(&mut stances).zip(&mut ankles) {
                let at = world.transform_point3a(matrices[foot.node].translation);
                // A swinging foot that brushes the floor has not landed.
                let overtakes = (at - std::mem::replace(ankle, at) - way).xz().dot(way.xz()) > 0.0;
                let sole = feet.points[foot.points.clone()].iter().map(|point| point.position(&matrices, scale));
                let lowest = sole.min_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or_default();
                let is_down =
                    if stance.is_some() { lowest.y < UP * height } else { lowest.y < DOWN * height && !overtakes };
                if is_down && stance.is_none() && tick > first {
                    landings.push(time);
                    let since =
                        landings.iter().nth_back(2 * feet.feet.len() - 1).map_or(f64::INFINITY, |first| time - first);
                    strain.steps += 1;
                    strain.frantic_steps += usize::from(since < FRANTIC * (character.height() / 1.8).sqrt());
                }
                (*stance, deepest) = (is_down.then_some(lowest), deepest.min(lowest.y));
            }
            let is_lunge = matches!(stances[..], [Some(a), Some(b)] if a.xz().distance(b.xz()) > LUNGE * height);
            lunge = if is_lunge { lunge + seconds } else { 0.0 };
            let share = |is_so: bool| f64::from(u8::from(is_so)) * seconds;
            strain.seconds += seconds;
            strain.lunging += share(lunge > HELD);
            strain.sunk += share(deepest < -SUNK * height);
            strain.on_its_feet += share(stances.iter().any(Option::is_some));
        }
        strain
    }

    pub fn and(self, other: &Self) -> Self {
        Self {
            seconds: self.seconds + other.seconds,
            steps: self.steps + other.steps,
            frantic_steps: self.frantic_steps + other.frantic_steps,
            lunging: self.lunging + other.lunging,
            sunk: self.sunk + other.sunk,
            on_its_feet: self.on_its_feet + other.on_its_feet,
        }
    }

    /// The ways in which it is worse than it was.
    pub fn harms(&self, was: &Self) -> impl Iterator<Item = String> {
        let seconds = |what: &str, was: f64, now: f64| format!("{what}, {was:.1} → {now:.1} s");
        let has_grown = |was: f64, now: f64| now > 1.25 * was + (ALLOWED * ALLOWED * self.seconds).max(ALLOWED);
        let is_frantic = self.frantic_steps > was.frantic_steps + (ALLOWED * self.steps as f64) as usize;
        [
            is_frantic.then(|| format!("frantic steps, {} → {}", was.frantic_steps, self.frantic_steps)),
            has_grown(was.lunging, self.lunging).then(|| seconds("a held lunge", was.lunging, self.lunging)),
            has_grown(was.sunk, self.sunk).then(|| seconds("a leg under the floor", was.sunk, self.sunk)),
            (self.on_its_feet < (1.0 - HOVERING) * was.on_its_feet)
                .then(|| seconds("time on its feet", was.on_its_feet, self.on_its_feet)),
        ]
        .into_iter()
        .flatten()
    }
}
