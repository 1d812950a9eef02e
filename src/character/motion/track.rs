//! Where a clip's feet are, and when they are planted.

use std::ops::Range;

use glam::{Affine3A, DVec2, Vec3, Vec3A};

use super::{Body, Feet, Motion, heading_of, on_ground, turned};

/// A foot within this share of the character's height from the ground can be planted.
pub(crate) const CONTACT_HEIGHT: f32 = 0.012;
/// A foot that never comes within this share of the height is not walking on the ground.
const AIRBORNE_HEIGHT: f32 = 0.1;
/// Outside a gait, feet that stay above this share of the height are in the air.
const HOVER_HEIGHT: f32 = 0.03;
/// Slower than this, in heights a second, counts as standing still.
pub(super) const STILL_SPEED: f64 = 0.1;
const SAMPLE_RATE: f64 = 60.0;
/// Stepped animation holds no pose for longer than this many seconds.
const LONGEST_HOLD: f64 = 0.26;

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
    /// Whether the feet take steps, lap after lap.
    pub is_gait: bool,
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
    /// The phase in the middle of its contact.
    pub mid_stance: f64,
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
            body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut matrices);
            let points = feet.points.iter().map(|point| point.position(&matrices, 1.0));
            positions.extend(points.map(|position| if position.is_finite() { position } else { Vec3::ZERO }));
        }
        let step_seconds = motion.duration() / steps as f64;
        let mut track = Self { steps, step_seconds, point_count: feet.points.len(), positions, ..Self::default() };
        let evened = track.without_holds(body);
        track.feet =
            feet.feet.iter().map(|foot| evened.as_ref().unwrap_or(&track).follow(body, foot.points.clone())).collect();
        let stride = motion.travel.is_none().then(|| track.stride_direction(body));
        track.implied_velocity = stride.map_or(DVec2::ZERO, |direction| track.least_slide_velocity(body, direction));
        track.decide_contacts(body, motion, stride);
        let velocity =
            motion.travel.as_ref().map_or(track.implied_velocity, |travel| travel.per_lap() / motion.duration());
        track.is_gait = !motion.ends.are_far_apart && track.takes_steps(body, velocity);
        for foot in
            track.feet.iter_mut().filter(|foot| !track.is_gait && foot.ground > body.floor + HOVER_HEIGHT * body.height)
        {
            foot.planted.fill(false);
        }
        track
    }

    /// For a clip that jumps from pose to pose, by `STEP` keys or baked on twos, the same feet moving evenly.
    fn without_holds(&self, body: &Body) -> Option<Self> {
        let points = 0..self.point_count;
        let is_held = |step: usize| {
            points
                .clone()
                .all(|point| self.sample(step, point).distance(self.sample(step + 1, point)) < 1e-6 * body.height)
        };
        let held: Vec<bool> = (0..self.steps).map(is_held).collect();
        let begins_hold = |step: &usize| held[*step] && !held[step - 1];
        let keys: Vec<usize> = [0].into_iter().chain((1..self.steps).filter(begins_hold)).chain([self.steps]).collect();
        let is_brisk =
            |[from, to]: &[usize; 2]| (to - from) as f64 * self.step_seconds <= LONGEST_HOLD + self.step_seconds;
        if keys.len() < 4 || !keys.array_windows().all(is_brisk) {
            return None;
        }
        let mut positions = self.positions.clone();
        for &[from, to] in keys.array_windows() {
            for (step, point) in (from..to).flat_map(|step| points.clone().map(move |point| (step, point))) {
                let share = (step - from) as f32 / (to - from) as f32;
                positions[step * self.point_count + point] =
                    self.sample(from, point).lerp(self.sample(to, point), share);
            }
        }
        Some(Self { positions, feet: Vec::new(), ..*self })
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
        FootTrack { points, ground, clearance, velocity, planted: Vec::new(), mid_stance: 0.0 }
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
            let on_circle = |step: usize| turned(DVec2::Y, 360.0 * (step as f64 + 0.5) / self.steps as f64);
            foot.mid_stance =
                heading_of((0..self.steps).filter(|&step| foot.planted[step]).map(on_circle).sum()) / 360.0;
        }
    }

    fn sample(&self, step: usize, point: usize) -> Vec3 {
        self.positions[step * self.point_count + point]
    }

    /// The interval that holds `phase`.
    #[inline]
    pub fn step_at(&self, phase: f64) -> usize {
        // Ticks often fall right on a boundary, and a log's rounding must not put them on its other side.
        ((phase * f64::from(self.steps as u32) + 1e-3) as u32 as usize).min(self.steps - 1)
    }

    /// Gives each sole point's place at a phase.
    #[inline]
    pub fn points_at(&self, phase: f64) -> impl Fn(usize) -> Vec3A {
        let step = self.step_at(phase);
        let fraction = (phase * f64::from(self.steps as u32) - f64::from(step as u32)) as f32;
        let (from, to) = self.positions[step * self.point_count..].split_at(self.point_count);
        move |point| Vec3A::from(from[point]).lerp(to[point].into(), fraction)
    }

    pub fn point(&self, point: usize, phase: f64) -> Vec3 {
        self.points_at(phase)(point).into()
    }

    pub fn foot_centre(&self, foot: usize, phase: f64) -> Vec3 {
        let points = self.feet[foot].points.clone();
        let step = self.step_at(phase);
        let fraction = (phase * self.steps as f64 - step as f64) as f32;
        let [from, to] = [step, step + 1].map(|step| &self.positions[step * self.point_count..][points.clone()]);
        from.iter().zip(to).map(|(from, to)| from.lerp(*to, fraction)).sum::<Vec3>() / points.len() as f32
    }

    /// The stretches of phase in which no foot is planted. One that reaches an end of the clip goes on past it.
    pub fn flights(&self) -> Vec<[f64; 2]> {
        let is_aloft = |step: usize| self.feet.iter().all(|foot| !foot.planted[step]);
        let phase = |step: usize| step as f64 / self.steps as f64;
        let flight = |from: usize| {
            let to = (from..self.steps).find(|step| !is_aloft(*step)).map_or(f64::INFINITY, phase);
            [if from == 0 { f64::NEG_INFINITY } else { phase(from) }, to]
        };
        if self.feet.is_empty() {
            return vec![flight(0)];
        }
        (0..self.steps).filter(|step| is_aloft(*step) && (*step == 0 || !is_aloft(step - 1))).map(flight).collect()
    }
}
