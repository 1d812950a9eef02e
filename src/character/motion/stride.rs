//! Which way an in-place clip walks, and how fast.

use glam::DVec2;

use super::track::{FootTrack, STILL_SPEED};
use super::{Body, CONTACT_HEIGHT, Track};

/// Stiff legs graze the floor both ways, so another axis must beat glTF's forward by this factor.
const FORWARD_BIAS: f64 = 1.3;

/// In a gait, planted feet carry the body for at least this share of the way that it goes. A run flies for the rest.
const CARRIED_SHARE: f64 = 0.2;
/// Each foot of a gait is drawn back by at least this share of the height.
const SHORTEST_STEP: f64 = 0.05;
/// No step is shorter than this share of the longest, as one of a falling body's flailing legs is.
const LIMP: f64 = 0.4;
/// At least this share of the planted feet's way is straight back. In a spin it is not.
const STRAIGHT_SHARE: f64 = 0.85;
/// For at most this share of a lap, feet are on the floor and none pushes. A lunge and its return last longer.
const DRAGGED_SHARE: f64 = 0.3;
/// Feet further below the floor than this share of the height are treading water.
const DEEPEST: f32 = 0.05;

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
    /// The ground velocity that would hold a foot still, for each moment at which one is low.
    fn low_velocities(&self, body: &Body) -> impl Iterator<Item = DVec2> {
        let samples = self.feet.iter().flat_map(|foot| foot.clearance.iter().zip(&foot.velocity));
        samples.filter(|(clearance, _)| **clearance <= CONTACT_HEIGHT * body.height).map(|(_, velocity)| -*velocity)
    }

    /// The axis along which the low feet of an in-place clip push the body most often.
    pub(super) fn stride_direction(&self, body: &Body) -> DVec2 {
        let votes = |direction: &DVec2| {
            let pushes = self.low_velocities(body).filter(|&velocity| pushes_along(body, velocity, *direction));
            let along: f64 = pushes.map(|velocity| velocity.normalize().dot(*direction)).sum();
            along * if *direction == DVec2::Y { FORWARD_BIAS } else { 1.0 }
        };
        let axes = [DVec2::X, DVec2::NEG_X, DVec2::NEG_Y, DVec2::Y];
        axes.into_iter().max_by(|a, b| votes(a).total_cmp(&votes(b))).unwrap_or(DVec2::Y)
    }

    /// Whether planted feet carry the body at `velocity`, in steps of about one length.
    pub(super) fn takes_steps(&self, body: &Body, velocity: DVec2) -> bool {
        let (direction, height) = (velocity.normalize_or_zero(), f64::from(body.height));
        let way_of = |foot: &FootTrack, speed: &dyn Fn(DVec2) -> f64| {
            let planted = foot.velocity.iter().zip(&foot.planted).filter(|(_, is_planted)| **is_planted);
            planted.map(|(velocity, _)| speed(*velocity) * self.step_seconds).sum::<f64>()
        };
        let steps: Vec<f64> =
            self.feet.iter().map(|foot| way_of(foot, &|foot_velocity| -foot_velocity.dot(direction))).collect();
        let (drawn_back, longest) = (steps.iter().sum::<f64>(), steps.iter().copied().fold(0.0, f64::max));
        let stepping = steps.iter().filter(|step| **step >= (SHORTEST_STEP * height).max(LIMP * longest)).count();
        let drags = |step: &usize| {
            let is_down = |foot: &&FootTrack| {
                foot.ground + foot.clearance[*step] <= body.floor.max(foot.ground) + CONTACT_HEIGHT * body.height
            };
            let mut low = self.feet.iter().filter(is_down).peekable();
            low.peek().is_some() && low.all(|foot| !foot.planted[*step])
        };
        2 * stepping > self.feet.len()
            && drawn_back >= CARRIED_SHARE * velocity.length() * self.step_seconds * self.steps as f64
            && drawn_back >= STRAIGHT_SHARE * self.feet.iter().map(|foot| way_of(foot, &DVec2::length)).sum::<f64>()
            && (0..self.steps).filter(drags).count() as f64 <= DRAGGED_SHARE * self.steps as f64
            && self.feet.iter().all(|foot| foot.ground >= body.floor - DEEPEST * body.height)
    }

    /// The median of the low feet's velocities, which is what makes their summed slide least.
    pub(super) fn least_slide_velocity(&self, body: &Body, direction: DVec2) -> DVec2 {
        let is_still = |velocity: &DVec2| velocity.length() <= STILL_SPEED * f64::from(body.height);
        let mut low: Vec<DVec2> = self.low_velocities(body).collect();
        let (whole, ever_stands) = (median(&low), low.iter().filter(|v| is_still(v)).count() * 20 > low.len());
        low.retain(|&velocity| pushes_along(body, velocity, direction));
        let pushing = median(&low);
        // Stiff legs graze the floor as long in the swing as in the push, and the two cancel out.
        let cancels = !ever_stands && whole.dot(pushing) < 0.4 * pushing.length_squared();
        Some(if cancels { pushing } else { whole }).filter(|velocity| !is_still(velocity)).unwrap_or_default()
    }
}
