//! Jumps that the frames show no reason for, and that the clips do not make.

use std::cell::OnceCell;

use glam::Vec3;

use super::{MOST, Meter, Suspect};
use crate::analysis::measure::course::{Course, Quiet, REACH};
use crate::analysis::measure::joints::beyond;
use crate::analysis::measure::skin::Source;

/// A jump for no reason must be this many metres: animators snap joints too.
const UNEXPLAINED: f32 = 0.02;

impl Meter<'_> {
    /// Whether a suspect jumps with no reason in the frames, and not as its clips do. A small glitch in a fast move
    /// stands out only from what the clips say, and is then added to the suspects.
    pub(super) fn finds_glitches(&mut self, index: usize, ticks: [usize; 4], quiet: &Quiet) -> bool {
        // With nothing after the mixer, what is drawn is what the clips say.
        if !self.trace.has_poses() && !ticks.iter().any(|tick| self.skin.poser.is_smoothed(*tick)) {
            return false;
        }
        let points = self.unlike_their_clips(index);
        if points.is_empty() {
            return false;
        }
        self.skin.pose_clips(index, REACH);
        let (skin, seconds) = (&self.skin, self.samples[index].seconds);
        let course = |source: Source, point: usize| skin.course(source, index, Some(point));
        let stray = |point: usize| course(Source::Drawn, point).less(&course(Source::Clips, point));
        let stands_alone = |own: &Course, any: &dyn Fn(usize) -> Course, of_body: &OnceCell<f32>| {
            let largest = || (0..skin.len()).map(|point| any(point).usual(quiet)).fold(0.0, f32::max);
            (own.miss() * seconds > UNEXPLAINED && own.stands_out(quiet))
                && own.stands_alone(quiet, *of_body.get_or_init(largest))
        };
        let (of_body, of_strays) = (OnceCell::new(), OnceCell::new());
        // A game that sends its clips leaves no doubt of what they do, however fast the rest of the body is.
        let has_own_clips = self.character.engine.is_some() && self.trace.has_poses();
        let is_a_glitch = |Suspect { point, course: drawn, .. }: &Suspect| {
            (has_own_clips && drawn.miss() > self.far(index) && drawn.stands_out(quiet))
                || stands_alone(drawn, &|point| course(Source::Drawn, point), &of_body)
                || stands_alone(&drawn.less(&skin.course(Source::Clips, index, *point)), &stray, &of_strays)
        };
        let suspects = points.iter().filter_map(|point| self.suspect_point(index, *point));
        let glitches: Vec<Suspect> = suspects.filter(is_a_glitch).collect();
        // What the clips do on the same frame is no part of a glitch, however much larger.
        self.suspects.retain(|suspect| suspect.point.is_some_and(|point| points.contains(&point)));
        self.suspects.extend(&glitches);
        self.suspects.sort_by_key(|suspect| suspect.point);
        self.suspects.dedup_by_key(|suspect| suspect.point);
        let worst = glitches.iter().max_by(|a, b| a.course.miss().total_cmp(&b.course.miss()));
        worst.is_some_and(|glitch| !self.is_in_an_unmixed_layer(ticks, glitch))
    }

    /// The points that may be glitches, and whose clips do not have most of their jump.
    fn unlike_their_clips(&mut self, index: usize) -> Vec<usize> {
        // Posing the clips costs too much to look for the smoother's smallest kinks.
        let least = if self.trace.has_poses() { self.least() } else { self.least().max(UNEXPLAINED) };
        if !self.skin.is_out_of_line(index, least) {
            return Vec::new();
        }
        self.skin.pose_clips(index, 1);
        let (may_stray, mut points) = (self.skin.may_stray(index, UNEXPLAINED), Vec::new());
        let miss = |source: Source, point: usize| self.skin.course_within(1, source, index, Some(point)).miss();
        self.skin.out_of_line(index, least, None).for_each(|point| {
            let may_stand_out = may_stray(point) || self.suspects.iter().any(|suspect| suspect.point == Some(point));
            points.extend(
                (may_stand_out && miss(Source::Clips, point) < MOST * miss(Source::Drawn, point)).then_some(point),
            );
        });
        points
    }

    /// A layer whose mask is not known is not in the rebuilt pose, so its clip is looked at alone.
    pub(super) fn is_in_an_unmixed_layer(&mut self, ticks: [usize; 4], suspect: &Suspect) -> bool {
        let (trace, Some(point)) = (self.trace, suspect.point) else { return false };
        let mut unmixed = (1..trace.legend.layers.len()).filter(|layer| trace.legend.layers[*layer].overlay.is_none());
        unmixed.any(|layer| {
            let leaves = ticks.map(|tick| trace.frame(tick).layer(layer).current().lead());
            let [Some(a), Some(b), Some(c), Some(d)] = leaves else { return false };
            [a, b, c].iter().all(|leaf| leaf.clip == d.clip) && d.entry.measured.is_some() && {
                let at = [a, b, c, d].map(|leaf| Vec3::from(self.skin.of_clip(&leaf)[point]));
                let velocity =
                    |step: usize| (at[step + 1] - at[step]) / trace.clock.between(ticks[step], ticks[step + 1]) as f32;
                beyond(velocity(1), [velocity(0), velocity(2)]).length() >= MOST * suspect.course.miss()
            }
        })
    }
}
