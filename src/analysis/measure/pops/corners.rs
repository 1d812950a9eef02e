//! Large jumps that the mix does make, with no leap in its weights: a fade is too quick, or a script leans the model.

use super::{MOST, Meter, SURELY, Suspect};
use crate::analysis::measure::course::Quiet;
use crate::analysis::measure::{JumpCause, jump_causes};

impl Meter<'_> {
    /// Makes the suspects those points that such a jump moves. Its cause is the fade, or none for a script.
    pub(super) fn within_the_mix(&mut self, index: usize, ticks: [usize; 4], quiet: &Quiet) -> Option<JumpCause> {
        self.suspects = self.far_out_of_line(index);
        if self.is_carried_off(index, ticks, quiet) { None } else { self.corner(index, ticks, quiet) }
    }

    /// A curve is four times as far out of line at half the frame rate, and is no more of a jump for that.
    pub(super) fn far(&self, index: usize) -> f32 {
        let seconds = self.samples[index].seconds;
        SURELY * (60.0 * seconds).max(1.0).powi(2) / seconds
    }

    fn far_out_of_line(&self, index: usize) -> Vec<Suspect> {
        if !self.skin.is_out_of_line(index, SURELY) {
            return Vec::new();
        }
        let points = self.skin.out_of_line(index, SURELY, None).filter_map(|point| self.suspect_point(index, point));
        points.filter(|suspect| suspect.course.miss() > self.far(index)).collect()
    }

    /// Whether a script's move of the whole model makes most of a suspect's jump. Only those suspects then stay.
    fn is_carried_off(&mut self, index: usize, ticks: [usize; 4], quiet: &Quiet) -> bool {
        let misses = (!self.suspects.is_empty()).then(|| self.skin.carried_misses(index, ticks)).flatten();
        let is_carried = |Suspect { point, course, .. }: &Suspect| {
            misses.as_ref().zip(*point).is_some_and(|(misses, point)| misses[point] >= MOST * course.miss())
                && course.stands_out(quiet)
        };
        let is_so = self.suspects.iter().any(is_carried);
        self.suspects.retain(|suspect| !is_so || is_carried(suspect));
        is_so
    }

    /// The fade that throws the suspects far out of line, beyond the clips' own jerk. The other suspects are dropped.
    fn corner(&mut self, index: usize, ticks: [usize; 4], quiet: &Quiet) -> Option<JumpCause> {
        let mut suspects = Some(std::mem::take(&mut self.suspects)).filter(|suspects| !suspects.is_empty())?;
        let corner = jump_causes::corner(self.trace, [ticks[1], ticks[2]])?;
        let (own, far) = (self.skin.own_misses(index), self.far(index));
        suspects.retain_mut(|suspect| {
            suspect.own_miss = own.as_ref().zip(suspect.point).map(|(own, point)| own[point]);
            if own.is_some() { suspect.size() > far } else { suspect.course.stands_out(quiet) }
        });
        self.suspects = suspects;
        (!self.suspects.is_empty()).then_some(corner)
    }
}
