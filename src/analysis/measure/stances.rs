//! Where the soles are, over a stretch of ticks.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::ground;
use crate::character::Character;
use crate::character::motion::turned;
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::trace::Trace;

/// Stance `n` is at the start of tick `n`, and so at the end of the tick before.
pub(super) struct Stances<'a> {
    character: &'a Character,
    trace: &'a Trace,
    pub poser: Poser<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
    known: Range<usize>,
    /// In the character's space, but with the height over the ground's plane through the root.
    points: Vec<Vec3A>,
    /// For each foot, the height of its lowest point in each stance.
    lows: Vec<Vec<f32>>,
}

impl<'a> Stances<'a> {
    /// It has room for some ticks, and may go on past them.
    pub fn new(character: &'a Character, trace: &'a Trace, ticks: Range<usize>) -> Self {
        let (poser, matrices) = (Poser::of_legs(character, trace), character.body.matrices());
        let (pose, known) = (poser.blank(), ticks.start..ticks.start);
        let points = Vec::with_capacity(ticks.len() * character.feet.points.len());
        let lows = character.feet.feet.iter().map(|_| Vec::with_capacity(ticks.len())).collect();
        Self { character, trace, poser, pose, matrices, known, points, lows }
    }

    /// Poses the legs for the stances before `end` that are not yet known.
    pub fn reach(&mut self, end: usize) {
        while self.known.end < end && !self.lows.is_empty() {
            let mut matrices = std::mem::take(&mut self.matrices);
            self.poser.before(self.known.end, &mut self.pose);
            self.poser.place(&self.pose, Affine3A::IDENTITY, &mut matrices);
            self.push(&matrices);
            self.matrices = matrices;
        }
    }

    /// Takes a stance from a pose that was placed for another measure, if it is the next.
    pub fn offer(&mut self, stance: usize, character_from_node: &[Affine3A]) {
        if stance == self.known.end {
            self.push(character_from_node);
        }
    }

    fn push(&mut self, character_from_node: &[Affine3A]) {
        let (feet, scale) = (&self.character.feet, self.character.placement.scale as f32);
        let (tick, first) = (self.known.end.saturating_sub(1), self.points.len());
        self.points.extend(feet.points.iter().map(|point| point.position_aligned(character_from_node, scale)));
        let (points, slope) = (&mut self.points[first..], ground::slope(self.trace, tick));
        if slope != Vec2::ZERO {
            let slope = turned(slope.as_dvec2(), -self.trace.frame(tick).heading).as_vec2();
            points.iter_mut().for_each(|at| at.y -= slope.dot(at.xz()));
        }
        for (foot, lows) in feet.feet.iter().zip(&mut self.lows) {
            lows.push(points[foot.points.clone()].iter().fold(Vec3A::MAX, |low, at| at.min(low)).y);
        }
        self.known.end += 1;
    }

    pub fn points(&self, stance: usize) -> &[Vec3A] {
        let width = self.character.feet.points.len();
        &self.points[(stance - self.known.start) * width..][..width]
    }

    pub fn centre(&self, stance: usize, sole: &Range<usize>) -> Vec3 {
        (self.points(stance)[sole.clone()].iter().sum::<Vec3A>() / sole.len() as f32).into()
    }

    /// From the start of the first of some ticks to the end of the last.
    pub fn lows(&self, ticks: &Range<usize>, foot: usize) -> &[f32] {
        &self.lows[foot][ticks.start - self.known.start..=ticks.end - self.known.start]
    }
}
