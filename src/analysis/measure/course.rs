//! Whether one point jumps on a frame, from its velocities on the frames around it.

use glam::Vec3;

use super::joints::beyond;

/// How many frames a course has on either side of its own.
pub(super) const REACH: isize = 7;
/// The frames whose changes of velocity show what is usual. The nearest are left out, since a pop disturbs them.
pub(super) const AROUND: [isize; 10] = [-6, -5, -4, -3, -2, 3, 4, 5, 6, 7];
/// The usual is the third largest of those, so that one other pop nearby hides nothing.
pub(super) const RANK: usize = 2;
/// How many times the point's usual change a jump must be.
pub(super) const STANDS_OUT: f32 = 2.5;
/// Where the frames show no reason for one, it must be this many times, and stand out from the whole body's too.
pub(super) const STANDS_ALONE: f32 = 5.0;

/// Which of [`AROUND`] count.
pub(super) type Quiet = [bool; AROUND.len()];

/// A point's velocity on each frame within [`REACH`], where that is known. All sizes are in metres a second.
#[derive(Clone, Copy)]
pub(super) struct Course([Option<Vec3>; 2 * REACH as usize + 1]);

impl Course {
    /// Nothing is known beyond `reach`.
    #[inline]
    pub fn new(reach: isize, velocity: impl Fn(isize) -> Option<Vec3>) -> Self {
        let mut course = Self([None; _]);
        (-reach..=reach).for_each(|offset| course.0[(offset + REACH) as usize] = velocity(offset));
        course
    }

    pub fn at(&self, offset: isize) -> Option<Vec3> {
        self.0[(offset + REACH) as usize]
    }

    pub fn less(&self, other: &Self) -> Self {
        Self::new(REACH, |offset| Some(self.at(offset)? - other.at(offset)?))
    }

    /// Its level part, and its upright part.
    pub fn parts(&self) -> [Self; 2] {
        [Vec3::ONE - Vec3::Y, Vec3::Y].map(|axes| Self::new(REACH, |offset| Some(self.at(offset)? * axes)))
    }

    /// The velocities before and after. Beside a teleport, the one on the other side has to stand for both.
    pub fn sides(&self) -> Option<[Vec3; 2]> {
        let [before, after] = [self.at(-1), self.at(1)];
        Some([before.or(after)?, after.or(before)?])
    }

    /// How far its velocity is from any between those before and after. A lasting change is within that range.
    pub fn miss(&self) -> f32 {
        self.at(0).zip(self.sides()).map_or(0.0, |(now, sides)| beyond(now, sides).length())
    }

    /// How far it is from the nearer of the two, so that of two jumps in a row neither is measured from the other.
    pub fn size(&self) -> f32 {
        self.at(0).zip(self.sides()).map_or(0.0, |(now, [before, after])| now.distance(before).min(now.distance(after)))
    }

    /// The change of velocity that leads up to a frame.
    pub fn change(&self, offset: isize) -> Option<f32> {
        Some(self.at(offset)?.distance(self.at(offset - 1)?))
    }

    /// The change that is usual on the frames around.
    pub fn usual(&self, quiet: &Quiet) -> f32 {
        let (mut largest, mut known) = ([0.0f32; RANK + 1], 0);
        for mut change in AROUND.iter().zip(quiet).filter_map(|(offset, quiet)| self.change(*offset).filter(|_| *quiet))
        {
            largest.iter_mut().for_each(|place| (*place, change) = (place.max(change), place.min(change)));
            known += 1;
        }
        // Near an end of the run there are fewer to go by.
        if known <= RANK { f32::INFINITY } else { largest[RANK.min(known / 4)] }
    }

    pub fn stands_out(&self, quiet: &Quiet) -> bool {
        self.miss() >= STANDS_OUT * self.usual(quiet)
    }

    /// Whether it is a jump even with no reason for one. `of_body` is the largest usual change of any point.
    pub fn stands_alone(&self, quiet: &Quiet, of_body: f32) -> bool {
        let least = (STANDS_ALONE * self.usual(quiet)).max(STANDS_OUT * of_body);
        self.miss() >= least || self.comes_straight_back().is_some_and(|back| back >= STANDS_ALONE * self.usual(quiet))
    }

    /// For a point that is out of place for one frame alone, as in no move that can be seen: how sharply it turns.
    fn comes_straight_back(&self) -> Option<f32> {
        let turn = |offset: isize| Some(self.at(offset)? - self.at(offset - 1)?);
        let (back, sides) = (turn(1)?, [turn(0)?, turn(2)?]);
        sides.iter().all(|side| side.dot(back) < -0.25 * back.length_squared()).then(|| back.length())
    }
}
