//! Jolts in a game's run: lasting changes of velocity.

use super::Meter;
use crate::analysis::Kind;
use crate::analysis::measure::course::{REACH, STANDS_ALONE, STANDS_OUT};
use crate::analysis::measure::skin::Source;
use crate::analysis::measure::{Candidate, Evidence};

impl Meter<'_> {
    /// A lasting change of velocity at a switch, or anywhere in a run that tells of none.
    pub(super) fn jolt(&self, index: usize) -> Option<Candidate> {
        let [before, sample] = self.samples.get(index.checked_sub(1)?..)?.first_chunk()?;
        let switch = self.trace.transitions_in(before.tick + 1..sample.tick + 1).next();
        if (switch.is_none() && self.trace.has_clips()) || self.is_hitch(index) {
            return None;
        }
        let (limit, quiet) = (self.limits.jolt as f32, self.quiet(index));
        let within = |reach: isize, point: Option<usize>| {
            let course = self.skin.course_within(reach, Source::Drawn, index, point);
            // The root takes off and lands at once, as it should.
            if point.is_some() { course } else { course.parts()[0] }
        };
        let (course, change) = (|point| within(REACH, point), |point| within(1, point).change(0));
        let joints = (0..self.skin.len()).map(Some);
        let changes = joints.clone().chain([None]).filter_map(|point| Some((point, change(point)?)));
        let (point, change) = changes
            .filter(|(point, change)| *change > limit && *change >= STANDS_OUT * course(*point).usual(&quiet))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let of_body = || joints.map(|point| course(point).usual(&quiet)).fold(0.0, f32::max);
        let is_first = course(point).change(-1).is_none_or(|earlier| earlier <= limit);
        if switch.is_none() && (change < STANDS_ALONE * of_body() || !is_first) {
            return None;
        }
        let evidence = switch.map_or(Evidence::Jump(None), Evidence::Switch);
        self.placed(Candidate::new(Kind::Jolt, sample.tick, change.into(), evidence), index, point)
    }
}
