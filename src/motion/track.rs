//! Where a clip's feet are, and when they are planted.

use std::ops::Range;

use glam::{Affine3A, DVec2, Vec3};

use super::{Body, Feet, Motion, on_ground};
use crate::pose::local_to_model;

/// A foot within this share of the character's height from the ground can be planted.
pub(crate) const CONTACT_HEIGHT: f32 = 0.012;
/// A foot that never comes within this share of the height is not walking on the ground.
const AIRBORNE_HEIGHT: f32 = 0.1;
/// Slower than this, in heights a second, counts as standing still.
const STILL_SPEED: f64 = 0.1;
/// Stiff legs graze the floor both ways, so another axis must beat glTF's forward by this factor.
const FORWARD_BIAS: f64 = 1.3;
const SAMPLE_RATE: f64 = 60.0;

/// The sole points at evenly spaced phases, both ends included, with root motion taken out.
#[derive(Debug, Default)]
pub(crate) struct Track {
    /// The number of intervals between samples.
    pub steps: usize,
    pub step_seconds: f64,
    pub feet: Vec<FootTrack>,
    point_count: usize,
    positions: Vec<Vec3>,
    /// The ground velocity at which the planted feet slide least; 0 for a clip with root motion.
    pub implied_velocity: DVec2,
}

/// One foot, with an entry for each interval of the track.
#[derive(Debug)]
pub(crate) struct FootTrack {
    points: Range<usize>,
    /// The height of the ground as this clip has it.
    pub ground: f32,
    /// The height of the lowest point above that.
    pub clearance: Vec<f32>,
    /// The lowest point's velocity against the character.
    pub velocity: Vec<DVec2>,
    pub planted: Vec<bool>,
}

fn median(vectors: &[DVec2]) -> DVec2 {
    DVec2::from_array([0, 1].map(|axis| {
        let mut values: Vec<f64> = vectors.iter().map(|vector| vector[axis]).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    }))
}

fn pushes_along(body: &Body, velocity: DVec2, direction: DVec2) -> bool {
    velocity.dot(direction) > 0.0 && velocity.length() > STILL_SPEED * f64::from(body.height)
}

impl Track {
    pub(super) fn measure(body: &Body, feet: &Feet, motion: &Motion) -> Self {
        if feet.feet.is_empty() {
            return Self::default();
        }
        let steps = ((motion.length * SAMPLE_RATE).ceil() as usize).clamp(96, 2048);
        let (mut pose, mut matrices) = (body.rest_pose(), body.matrices());
        let mut positions = Vec::with_capacity((steps + 1) * feet.points.len());
        for step in 0..=steps {
            motion.sample(body, step as f64 / steps as f64, &mut pose);
            local_to_model(&body.rig.skeleton, &pose, Affine3A::IDENTITY, &mut matrices);
            let points = feet.points.iter().map(|point| point.position(&matrices, 1.0));
            positions.extend(points.map(|position| if position.is_finite() { position } else { Vec3::ZERO }));
        }
        let step_seconds = motion.duration() / steps as f64;
        let mut track = Self { steps, step_seconds, point_count: feet.points.len(), positions, ..Self::default() };
        track.feet = feet.feet.iter().map(|foot| track.follow(body, foot.points.clone())).collect();
        let stride = motion.travel.is_none().then(|| track.stride_direction(body));
        track.implied_velocity = stride.map_or(DVec2::ZERO, |direction| track.least_slide_velocity(body, direction));
        track.decide_contacts(body, motion, stride);
        track
    }

    fn follow(&self, body: &Body, points: Range<usize>) -> FootTrack {
        let (heights, velocity): (Vec<f32>, Vec<DVec2>) = (0..self.steps)
            .map(|step| {
                let height = |point: usize| (self.sample(step, point).y + self.sample(step + 1, point).y) / 2.0;
                let lowest = points.clone().min_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(points.start);
                let moved = self.sample(step + 1, lowest) - self.sample(step, lowest);
                (height(lowest), on_ground(moved) / self.step_seconds)
            })
            .unzip();
        let lowest = heights.iter().copied().fold(f32::INFINITY, f32::min);
        // Clips hover a little, or dip a toe through the floor.
        let ground = if lowest > body.floor + AIRBORNE_HEIGHT * body.height {
            body.floor
        } else {
            body.floor.clamp(lowest, lowest + 2.0 * CONTACT_HEIGHT * body.height)
        };
        let clearance = heights.iter().map(|height| height - ground).collect();
        FootTrack { points, ground, clearance, velocity, planted: Vec::new() }
    }

    /// The ground velocity that would hold a foot still, for each moment at which one is low.
    fn low_velocities(&self, body: &Body) -> impl Iterator<Item = DVec2> {
        let samples = self.feet.iter().flat_map(|foot| foot.clearance.iter().zip(&foot.velocity));
        samples.filter(|sample| *sample.0 <= CONTACT_HEIGHT * body.height).map(|sample| -*sample.1)
    }

    /// The axis along which the low feet of an in-place clip push the body most often.
    fn stride_direction(&self, body: &Body) -> DVec2 {
        let votes = |direction: &DVec2| {
            let pushes = self.low_velocities(body).filter(|&velocity| pushes_along(body, velocity, *direction));
            let along: f64 = pushes.map(|velocity| velocity.normalize().dot(*direction)).sum();
            along * if *direction == DVec2::Y { FORWARD_BIAS } else { 1.0 }
        };
        let axes = [DVec2::X, DVec2::NEG_X, DVec2::NEG_Y, DVec2::Y];
        axes.into_iter().max_by(|a, b| votes(a).total_cmp(&votes(b))).unwrap_or(DVec2::Y)
    }

    /// The median of the low feet's velocities, which is what makes their summed slide least.
    fn least_slide_velocity(&self, body: &Body, direction: DVec2) -> DVec2 {
        let is_still = |velocity: &DVec2| velocity.length() <= STILL_SPEED * f64::from(body.height);
        let mut low: Vec<DVec2> = self.low_velocities(body).collect();
        let (whole, ever_stands) = (median(&low), low.iter().filter(|v| is_still(v)).count() * 20 > low.len());
        low.retain(|&velocity| pushes_along(body, velocity, direction));
        let pushing = median(&low);
        // Stiff legs graze the floor as long in the swing as in the push, and the two cancel out.
        let cancels = !ever_stands && whole.dot(pushing) < 0.4 * pushing.length_squared();
        Some(if cancels { pushing } else { whole }).filter(|velocity| !is_still(velocity)).unwrap_or_default()
    }

    /// A foot is planted while it is low and moves with the ground, give or take half the ground's speed.
    /// In-place clips seldom keep one speed, so there any low foot that pushes along the `stride` is planted too.
    fn decide_contacts(&mut self, body: &Body, motion: &Motion, stride: Option<DVec2>) {
        let ground_velocity = |step: usize| match &motion.travel {
            Some(travel) => {
                let offset = |step: usize| travel.at(step as f64 / self.steps as f64, false);
                (offset(step + 1) - offset(step)) / self.step_seconds
            }
            None => self.implied_velocity,
        };
        let ground: Vec<DVec2> = (0..self.steps).map(ground_velocity).collect();
        for foot in &mut self.feet {
            let planted = |step: usize| {
                let slack = 0.5 * ground[step].length() + 2.0 * STILL_SPEED * f64::from(body.height);
                let pushes = stride.is_some_and(|direction| foot.velocity[step].dot(direction) < 0.0);
                foot.clearance[step] <= CONTACT_HEIGHT * body.height
                    && (pushes || (foot.velocity[step] + ground[step]).length() <= slack)
            };
            let last = self.steps - 1;
            let bridged = |step: usize| planted(step) || (planted(step.max(1) - 1) && planted((step + 1).min(last)));
            foot.planted = (0..self.steps).map(bridged).collect();
        }
    }

    fn sample(&self, step: usize, point: usize) -> Vec3 {
        self.positions[step * self.point_count + point]
    }

    /// The interval that holds `phase`.
    pub fn step_at(&self, phase: f64) -> usize {
        ((phase * self.steps as f64) as usize).min(self.steps - 1)
    }

    pub fn point(&self, point: usize, phase: f64) -> Vec3 {
        let step = self.step_at(phase);
        self.sample(step, point).lerp(self.sample(step + 1, point), (phase * self.steps as f64 - step as f64) as f32)
    }

    pub fn foot_centre(&self, foot: usize, phase: f64) -> Vec3 {
        let points = self.feet[foot].points.clone();
        points.clone().map(|point| self.point(point, phase)).sum::<Vec3>() / points.len() as f32
    }
}
