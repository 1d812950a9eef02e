//! How a blend shares its weight among its children.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::expression::Expression;
use crate::trace::{ClipId, SLACK};

pub(super) const MOST_CHILDREN: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Child {
    Clip(ClipId),
    Blend(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    pub name: String,
    /// The one or two expressions that give its point.
    pub by: Vec<Expression>,
    pub children: Vec<PlacedChild>,
    /// Whether its shares go on following those expressions while it fades out.
    pub follows: bool,
    /// Each point's length and angle, if it blends by those.
    pub polar: Option<Vec<Polar>>,
}

#[derive(Clone, Debug)]
pub(crate) struct PlacedChild {
    /// As the setup writes it.
    pub name: String,
    pub plays: Child,
    /// In one dimension, y is 0.
    pub point: DVec2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Polar {
    length: f64,
    angle: f64,
}

impl Polar {
    pub fn of(point: DVec2) -> Self {
        Self { length: point.length(), angle: libm::atan2(point.y, point.x) }
    }

    fn is_zero(self) -> bool {
        self.length <= SLACK
    }

    fn angle_to(self, other: Self) -> f64 {
        let turn = other.angle - self.angle;
        let turn = if turn > PI {
            turn - TAU
        } else if turn < -PI {
            turn + TAU
        } else {
            turn
        };
        if self.is_zero() || other.is_zero() {
            0.0
        } else if turn.abs() >= PI - SLACK {
            PI
        } else {
            turn
        }
    }

    /// The ways from here to the blend's point and to another child, in Johansen's polar space.
    fn ways(self, point: Self, other: Self) -> [DVec2; 2] {
        let angles = match [point, other].map(|to| self.angle_to(to)) {
            _ if self.is_zero() => [0.0, point.angle_to(other).abs()],
            [to_point, _] if other.is_zero() => [to_point.abs(); 2],
            [to_point, PI] => [2.0 * to_point.abs(), TAU],
            angles => angles.map(|angle| 2.0 * angle),
        };
        let outward = |to: Self| 2.0 * (to.length - self.length) / (self.length + other.length);
        [DVec2::new(outward(point), angles[0]), DVec2::new(outward(other), angles[1])]
    }
}

impl Blend {
    /// Hands `take` each child that has a share at a point, by its place among the children.
    pub fn share_out(&self, point: DVec2, mut take: impl FnMut(usize, f64)) {
        if self.by.len() == 1 {
            return self.between_neighbours(point.x, take);
        }
        let (mut bands, count) = ([0.0; MOST_CHILDREN], self.children.len());
        let polar = self.polar.as_ref().map(|points| (points, Polar::of(point)));
        for (index, band) in bands[..count].iter_mut().enumerate() {
            let (here, mut others) = (self.children[index].point, (0..count).filter(|other| *other != index));
            let least = others.try_fold(1.0f64, |least, other| {
                let [to_point, to_other] = match polar {
                    Some((points, point)) => points[index].ways(point, points[other]),
                    None => [point - here, self.children[other].point - here],
                };
                Some(least.min(1.0 - to_point.dot(to_other) / to_other.length_squared())).filter(|least| *least > 0.0)
            });
            *band = least.unwrap_or(0.0);
        }
        let sum: f64 = bands[..count].iter().sum();
        if sum <= 0.0 {
            let distance = |index: &usize| self.children[*index].point.distance_squared(point);
            return take((0..count).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0), 1.0);
        }
        (0..count).filter(|index| bands[*index] > 0.0).for_each(|index| take(index, bands[index] / sum));
    }

    fn between_neighbours(&self, value: f64, mut take: impl FnMut(usize, f64)) {
        let places = self.children.iter().map(|child| child.point.x).enumerate();
        let below = places.clone().filter(|(_, x)| *x <= value).max_by(|(_, a), (_, b)| a.total_cmp(b));
        match (below, places.filter(|(_, x)| *x > value).min_by(|(_, a), (_, b)| a.total_cmp(b))) {
            (Some((low, from)), Some((high, to))) => {
                let share = (value - from) / (to - from);
                take(low, 1.0 - share);
                take(high, share);
            }
            (low, high) => take(low.or(high).map_or(0, |(end, _)| end), 1.0),
        }
    }
}
