//! Where the lock has lately put the points of one sole. Only the lowest is asked for, so only that one is worked out.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::rules::Moment;

/// The sole on one tick.
#[derive(Clone, Debug, Default)]
struct Print {
    /// Where the animation had the points.
    animated: Vec<Vec3A>,
    /// What takes them to where they were put, on the ground as it lies under the character now.
    turn: Vec2,
    origin: Vec2,
    seconds: f32,
}

impl Print {
    fn place(&self, point: usize) -> Vec2 {
        self.origin + self.turn.rotate(self.animated[point].xz())
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sole {
    now: Print,
    last: Print,
    before_last: Print,
}

impl Sole {
    pub fn at_rest(animated: Vec<Vec3A>) -> Self {
        let now = Print { animated, turn: Vec2::X, origin: Vec2::ZERO, seconds: 1.0 };
        Self { last: now.clone(), before_last: Print::default(), now }
    }

    pub fn is_empty(&self) -> bool {
        self.now.animated.is_empty()
    }

    /// Begins a tick. What lies on the ground goes back as the character goes on.
    pub fn advance(&mut self, animated: impl Iterator<Item = Vec3A>, moment: &Moment) {
        std::mem::swap(&mut self.before_last, &mut self.last);
        std::mem::swap(&mut self.last, &mut self.now);
        self.now.animated.clear();
        self.now.animated.extend(animated);
        self.now.seconds = moment.seconds;
        let back = turning(-moment.turn);
        for print in [&mut self.last, &mut self.before_last] {
            (print.turn, print.origin) = (back.rotate(print.turn), back.rotate(print.origin) - moment.step);
        }
    }

    /// The point that is lowest over this tick and the last, and where the animation has it now.
    pub fn lowest(&self) -> (usize, Vec3A) {
        let heights = self.now.animated.iter().zip(&self.last.animated).map(|(now, last)| now.y + last.y).enumerate();
        let lowest =
            heights.reduce(|lowest @ (_, least), next @ (_, height)| if height < least { next } else { lowest });
        let point = lowest.map_or(0, |(point, _)| point);
        (point, self.now.animated[point])
    }

    /// Where a point was put on the last tick, and its velocity against the ground.
    pub fn last_put(&self, point: usize) -> (Vec2, Vec2) {
        let at = self.last.place(point);
        (at, (at - self.before_last.place(point)) / self.last.seconds)
    }

    /// Ends a tick, with the sole turned about the leg's end and then shifted.
    pub fn put(&mut self, turn: Vec2, end: Vec2, shift: Vec2) {
        (self.now.turn, self.now.origin) = (turn, shift + end - turn.rotate(end));
    }
}

/// What rotates an (x, z) about +Y by some radians.
#[inline]
pub(super) fn turning(yaw: f32) -> Vec2 {
    if yaw == 0.0 { Vec2::X } else { Vec2::from_angle(-yaw) }
}
