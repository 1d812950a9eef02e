//! The smoother along a trace. Each tick follows from the last, so its poses are worked out in stretches and kept.
//!
//! The smoother forgets, so a seek runs it up to a stretch from some way before, and not from the take's start.

use std::sync::Arc;

use super::caches::{Caches, Kept, STRETCH, SharedStretch, Stretch};
use super::stream::Stream;
use crate::character::Character;
use crate::rig::pose::{Pose, PoseList};
use crate::runtime::Smoother;
use crate::trace::Trace;

/// In stretches. Shorter run-ups may agree with each other and still be wrong: what the lock has learnt of the ground
/// lasts until it learns more.
const RUN_UP: usize = 16;
/// So many ticks of a stretch are worked out at a time, since to let go of its lock waits for each write to memory.
const AT_A_TIME: usize = STRETCH / 2;
/// The stretches that were least lately asked for go, beyond this size.
const KEPT_BYTES: usize = 12 << 20;
/// However large a pose is, so many are kept, since findings go over two blocks of ticks several times.
const FEWEST_KEPT: usize = 48;

pub(super) struct Smoothed<'a> {
    character: &'a Character,
    /// The trace's length.
    ticks: usize,
    kept: Arc<Kept>,
    stream: Stream<'a>,
    /// The one that was last asked for.
    stretch: Option<(usize, SharedStretch)>,
}

impl<'a> Smoothed<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let kept = trace.memo::<Caches>().smoothed(character);
        Self { character, ticks: trace.len(), stream: Stream::new(character, trace, kept.base), kept, stretch: None }
    }

    /// The pose that is drawn at the end of a tick.
    pub fn pose(&mut self, tick: usize, pose: &mut Pose) {
        let number = tick / STRETCH;
        let known = self.stretch.take().filter(|(known, _)| *known == number).map(|(_, stretch)| stretch);
        let shared = known.or_else(|| self.kept.get(number)).unwrap_or_else(|| {
            let (smoother, rest) = (self.arriving_at(number), &self.character.body.rest_pose);
            let most = KEPT_BYTES / ((STRETCH + 8) * rest.size_in_bytes().max(1));
            let stretch = Stretch { poses: PoseList::with_room(rest, STRETCH), smoother };
            self.kept.begin(number, stretch, most.max(FEWEST_KEPT))
        });
        {
            let stretch = &mut *shared.lock();
            self.extend(number, stretch, (tick + 1).next_multiple_of(AT_A_TIME).min(self.ticks));
            stretch.poses.copy_to(tick % STRETCH, pose);
        }
        self.stretch = Some((number, shared));
    }

    fn extend(&mut self, number: usize, stretch: &mut Stretch, until: usize) {
        for tick in number * STRETCH + stretch.poses.len()..until {
            let (frame, joints, morphs) = self.stream.at(Some(tick));
            stretch.smoother.update(&frame, joints, morphs);
            stretch.poses.push(joints, morphs);
        }
    }

    /// The smoother as it is before a stretch's first tick.
    fn arriving_at(&mut self, number: usize) -> Smoother {
        let first = number.saturating_sub(RUN_UP);
        let (mut smoother, from) =
            match (first..number).rev().find_map(|earlier| Some((earlier, self.kept.get(earlier)?))) {
                Some((earlier, shared)) => {
                    let stretch = &mut *shared.lock();
                    self.extend(earlier, stretch, (earlier + 1) * STRETCH);
                    (stretch.smoother.clone(), (earlier + 1) * STRETCH)
                }
                None => {
                    let mut smoother = Smoother::new(&self.kept.cures);
                    let (frame, joints, morphs) = self.stream.at((first * STRETCH).checked_sub(1));
                    smoother.update(&frame, joints, morphs);
                    (smoother, first * STRETCH)
                }
            };
        for tick in from..number * STRETCH {
            let (frame, joints, morphs) = self.stream.at(Some(tick));
            smoother.update(&frame, joints, morphs);
        }
        smoother
    }
}
