//! The one way from a frame to seconds and back.

use super::Chunks;

/// The slack in comparisons of times and weights, so that 15 steps of 1/60 make a quarter of a second.
pub(crate) const SLACK: f64 = 1e-6;
/// What a stamped clock's frames are taken to last until it has two.
const FIRST_GUESS: f64 = 1.0 / 60.0;

#[derive(Clone, Debug)]
pub(crate) enum Clock {
    /// So many frames a second, from time 0.
    Fixed(f64),
    /// Each frame's time in seconds. Steps may be uneven or 0, and never go back.
    Stamped(Chunks<f64>),
}

impl Clock {
    /// Gives the next frame its time, unless the clock is fixed.
    pub fn stamp(&mut self, time: f64) {
        if let Self::Stamped(times) = self {
            times.push(time);
        }
    }

    /// Past the last stamp, frames go on at the mean step.
    #[inline]
    pub fn time(&self, frame: usize) -> f64 {
        match self {
            Self::Fixed(rate) => frame as f64 / rate,
            Self::Stamped(times) => self.stamp_of(times, frame),
        }
    }

    #[inline(never)]
    fn stamp_of(&self, times: &Chunks<f64>, frame: usize) -> f64 {
        times.get(frame).copied().unwrap_or_else(|| {
            times.last().map_or(0.0, |last| last + (frame + 1 - times.len()) as f64 * self.mean_step())
        })
    }

    /// The first frame whose time has reached `seconds`. It may be past the last.
    pub fn first_at(&self, seconds: f64) -> usize {
        match self {
            Self::Fixed(rate) => ((seconds - SLACK) * rate).ceil() as usize,
            Self::Stamped(times) => times.partition_point(|time| *time < seconds - SLACK),
        }
    }

    /// [`Self::first_at`] so many seconds from a frame. Most steps are even, so a guess saves the search.
    fn first_from(&self, frame: usize, seconds: f64) -> usize {
        let (time, guess) =
            (self.time(frame) + seconds, frame.saturating_add_signed((seconds / self.step(frame)) as isize));
        let Self::Stamped(times) = self else { return self.first_at(time) };
        let is_first = |near: &usize| times[*near] >= time - SLACK && times[near - 1] < time - SLACK;
        (guess.max(2) - 1..times.len()).take(3).find(is_first).unwrap_or_else(|| self.first_at(time))
    }

    pub fn nearest(&self, seconds: f64) -> usize {
        match (self, self.first_at(seconds)) {
            (Self::Fixed(rate), _) => (seconds * rate).round() as usize,
            (_, after @ 1..) if seconds - self.time(after - 1) < self.time(after) - seconds => after - 1,
            (_, after) => after,
        }
    }

    /// The last frame within so many seconds after `frame`.
    pub fn after(&self, frame: usize, seconds: f64) -> usize {
        match self {
            Self::Fixed(rate) => frame + (seconds * rate + SLACK) as usize,
            Self::Stamped(_) => self.first_from(frame, seconds + 2.0 * SLACK).saturating_sub(1).max(frame),
        }
    }

    /// The first frame within so many seconds before `frame`.
    pub fn before(&self, frame: usize, seconds: f64) -> usize {
        match self {
            Self::Fixed(rate) => frame.saturating_sub((seconds * rate + SLACK) as usize),
            Self::Stamped(_) => self.first_from(frame, -seconds).min(frame),
        }
    }

    /// The first and last frames within so many seconds of one.
    pub fn window(&self, frame: usize, seconds: f64) -> [usize; 2] {
        /// No window holds more frames than this either way, however close a game's stamps are.
        const MOST_FRAMES: usize = 512;
        [
            self.before(frame, seconds).max(frame.saturating_sub(MOST_FRAMES)),
            self.after(frame, seconds).min(frame + MOST_FRAMES),
        ]
    }

    /// How many frames a fade of so many seconds takes, if its first step leads up to `frame`.
    pub fn frames_to_reach(&self, frame: usize, seconds: f64) -> usize {
        match self {
            Self::Fixed(rate) => (seconds * rate * (1.0 - SLACK)).ceil() as usize,
            Self::Stamped(_) if seconds == 0.0 => 0,
            Self::Stamped(_) => self.first_at(self.time(frame) - self.step(frame) + seconds).saturating_sub(frame) + 1,
        }
    }

    /// How many whole frames of the usual length so many seconds hold.
    pub fn frames_in(&self, seconds: f64) -> usize {
        (seconds / self.mean_step() + SLACK) as usize
    }

    /// The seconds from one frame to a later one.
    #[inline]
    pub fn between(&self, from: usize, to: usize) -> f64 {
        match self {
            Self::Fixed(rate) => (to - from) as i64 as f64 / rate,
            Self::Stamped(_) => self.time(to) - self.time(from),
        }
    }

    /// The seconds that led up to a frame.
    #[inline]
    pub fn step(&self, frame: usize) -> f64 {
        frame.checked_sub(1).map_or_else(|| self.mean_step(), |before| self.between(before, frame))
    }

    /// Turns a change over one frame's step into a change a second. It is 0 for a step of no time.
    pub fn per_second(&self, frame: usize) -> f64 {
        match self {
            Self::Fixed(rate) => *rate,
            Self::Stamped(_) => Some(1.0 / self.step(frame)).filter(|rate| rate.is_finite()).unwrap_or(0.0),
        }
    }

    /// In seconds, and above 0.
    pub fn mean_step(&self) -> f64 {
        match self {
            Self::Fixed(rate) => 1.0 / rate,
            Self::Stamped(times) => {
                let mean = times.last().map(|last| (last - times[0]) / (times.len() - 1) as f64);
                mean.filter(|mean| *mean > SLACK).unwrap_or(FIRST_GUESS)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Chunks, Clock};

    #[test]
    fn a_window_holds_the_frames_within_its_seconds_however_uneven_the_steps() {
        let steps = [1, 1, 1, 1, 1, 0, 0, 1, 7, 1, 2, 1, 1, 1, 30].into_iter().cycle().take(90);
        let times: Vec<i32> = steps.scan(0, |time, step| Some(std::mem::replace(time, *time + step))).collect();
        let mut clock = Clock::Stamped(Chunks::default());
        times.iter().for_each(|time| clock.stamp(f64::from(*time) / 60.0));
        for (frame, span) in (0..times.len()).flat_map(|frame| [0, 1, 3, 12].map(|span| (frame, span))) {
            let is_near = |time: &i32| (time - times[frame]).abs() <= span;
            let ends = [times.iter().position(is_near), times.iter().rposition(is_near)];
            assert_eq!(clock.window(frame, f64::from(span) / 60.0).map(Some), ends, "{frame}, {span}");
        }
    }
}
