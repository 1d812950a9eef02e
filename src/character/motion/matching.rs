//! Match tables: for each phase and share of an outgoing node, the time at which to start the next.

use glam::Vec3;

use super::Track;

const PHASES: usize = 64;
const SHARES: usize = 9;
const CANDIDATES: usize = 96;
/// A difference in velocity counts as the distance that it makes in this many seconds.
const VELOCITY_HORIZON: f32 = 0.06;

/// Each foot's position, and its velocity as a distance.
#[derive(Clone, Debug, Default)]
pub(crate) struct FootState(Vec<Vec3>);

impl FootState {
    pub fn of(track: &Track, phase: f64) -> Self {
        let features = (0..track.feet.len()).flat_map(|foot| {
            let half = 1.0 / track.steps as f64;
            let (before, after) = ((phase - half).max(0.0), (phase + half).min(1.0));
            let seconds = (after - before) * track.steps as f64 * track.step_seconds;
            let velocity = (track.foot_centre(foot, after) - track.foot_centre(foot, before)) / seconds as f32;
            [track.foot_centre(foot, phase), velocity * VELOCITY_HORIZON]
        });
        Self(features.collect())
    }

    pub fn mix(mut self, other: &Self, share: f32) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a = a.lerp(*b, share));
        self
    }

    fn distance_squared(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a.distance_squared(*b)).sum()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatchTable {
    /// One row for each share, or a single row where the shares play no part.
    pub rows: Vec<Vec<f64>>,
}

impl MatchTable {
    /// `from` and `to` give a node's feet by phase and share. Starts range from 0 to `latest`.
    pub fn new(
        from: impl Fn(f64, f32) -> FootState,
        to: impl Fn(f64, f32) -> FootState,
        by_share: bool,
        latest: f64,
    ) -> Self {
        let row = |index: usize| {
            let share = index as f32 / (SHARES - 1) as f32;
            let starts = (0..CANDIDATES).map(|candidate| latest * candidate as f64 / CANDIDATES as f64);
            let candidates: Vec<(f64, FootState)> = starts.map(|start| (start, to(start, share))).collect();
            let nearest = |step: usize| {
                let feet = from(Self::phase(step), share);
                let costs = candidates.iter().map(|(start, other)| (*start, feet.distance_squared(other)));
                costs.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0.0, |(start, _)| start)
            };
            (0..=PHASES).map(nearest).collect()
        };
        Self { rows: (0..if by_share { SHARES } else { 1 }).map(row).collect() }
    }

    /// The phase that a row's entry stands for.
    pub fn phase(entry: usize) -> f64 {
        entry as f64 / PHASES as f64
    }

    /// The new node's normalized start time.
    pub fn start(&self, phase: f64, share: f64) -> f64 {
        let nearest = |value: f64, last: usize| ((value * last as f64 + 0.5) as usize).min(last);
        self.rows[nearest(share, self.rows.len() - 1)][nearest(phase, PHASES)]
    }
}
