//! How a blend shares its weight among its children.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::expression::Expression;
use crate::trace::{ClipId, SLACK};

pub(super) const MOST_CHILDREN: usize = 64;
/// It keeps a sum of weights finite.
const HEAVIEST: f64 = 1e12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Child {
    Clip(ClipId),
    Blend(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    pub name: String,
    /// The one or two expressions that give its point. One that goes by weights has none.
    pub by: Vec<Expression>,
    pub children: Vec<PlacedChild>,
    /// Whether its shares go on following those expressions while it fades out.
    pub follows: bool,
    pub sharing: Sharing,
}

#[derive(Clone, Debug)]
pub(crate) enum Sharing {
    /// Along a line.
    Neighbours,
    /// Gradient bands, with each point's length and angle if they are polar.
    Bands(Option<Vec<Polar>>),
    /// The nearest direction on each side of the point, and the middle.
    Sectors,
    /// An expression for each child but the last, which has what they lack of 1.
    Weights { each: Vec<Expression>, normalizes: bool },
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
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.by.iter().chain(if let Sharing::Weights { each, .. } = &self.sharing { &each[..] } else { &[] })
    }

    /// Hands `take` each child that has a share, by its place among the children.
    pub fn share_out(&self, value: impl Fn(&Expression) -> f64, mut take: impl FnMut(usize, f64)) {
        let Sharing::Weights { each, normalizes } = &self.sharing else {
            return self.share_out_at([0, 1].map(|axis| self.by.get(axis).map_or(0.0, &value)).into(), take);
        };
        let weights = || each.iter().map(|weight| value(weight).clamp(0.0, HEAVIEST));
        let sum: f64 = weights().sum();
        let whole = if *normalizes && sum > SLACK { sum } else { sum.max(1.0) };
        weights().chain([whole - sum]).enumerate().for_each(|(child, weight)| take(child, weight / whole));
    }

    /// The same at a point, for a blend that has one.
    pub fn share_out_at(&self, point: DVec2, take: impl FnMut(usize, f64)) {
        match &self.sharing {
            Sharing::Neighbours => self.between_neighbours(point.x, take),
            Sharing::Bands(polar) => self.by_bands(point, polar.as_deref(), take),
            Sharing::Sectors => self.by_sectors(point, take),
            Sharing::Weights { .. } => {}
        }
    }

    /// With no child in the middle, all have an equal part of the middle's share.
    fn by_sectors(&self, point: DVec2, mut take: impl FnMut(usize, f64)) {
        let places = self.children.iter().map(|child| child.point).enumerate();
        let nearest = |is_to_its_left: bool| {
            let side =
                places.clone().filter(|(_, at)| at.length() > SLACK && (at.perp_dot(point) > 0.0) == is_to_its_left);
            side.max_by(|(_, a), (_, b)| a.normalize().dot(point).total_cmp(&b.normalize().dot(point)))
        };
        let sides = match (nearest(true), nearest(false)) {
            (Some((first, a)), Some((second, b))) if a.perp_dot(b) > SLACK => {
                [(first, point.perp_dot(b) / a.perp_dot(b)), (second, a.perp_dot(point) / a.perp_dot(b))]
            }
            // In a gap of half a turn or more, only the way along a child counts.
            (a, b) => {
                [a, b].map(|side| side.map_or((0, 0.0), |(child, at)| (child, point.dot(at) / at.length_squared())))
            }
        }
        .map(|(child, weight)| (child, weight.clamp(0.0, HEAVIEST)));
        let sum: f64 = sides.iter().map(|(_, weight)| weight).sum();
        sides.into_iter().for_each(|(child, weight)| take(child, weight / sum.max(1.0)));
        let (left, count) = ((1.0 - sum).max(0.0), self.children.len());
        match places.clone().find(|(_, at)| at.length() <= SLACK) {
            Some((middle, _)) => take(middle, left),
            None => (0..count).for_each(|child| take(child, left / count as f64)),
        }
    }

    fn by_bands(&self, point: DVec2, polar: Option<&[Polar]>, mut take: impl FnMut(usize, f64)) {
        let (mut bands, count) = ([0.0; MOST_CHILDREN], self.children.len());
        let polar = polar.map(|points| (points, Polar::of(point)));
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
