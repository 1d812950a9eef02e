use glam::DVec2;

/// How far a clip has carried the character over the ground, as (x, z), by phase. Empty for a clip that stays put.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    /// Rising from 0 to 1.
    phases: Vec<f64>,
    offsets: Vec<DVec2>,
}

impl Travel {
    /// Joins (phase, offset) knots, which run from phase 0 to 1, with straight lines.
    pub fn through(knots: impl IntoIterator<Item = (f64, DVec2)>) -> Self {
        let mut knots: Vec<_> = knots.into_iter().collect();
        knots.dedup_by(|later, earlier| later.0 <= earlier.0);
        let (phases, offsets) = knots.into_iter().unzip();
        Self { phases, offsets }
    }

    pub fn steady(per_lap: DVec2) -> Self {
        if per_lap == DVec2::ZERO { Self::default() } else { Self::through([(0.0, DVec2::ZERO), (1.0, per_lap)]) }
    }

    pub fn is_still(&self) -> bool {
        self.phases.len() < 2
    }

    pub fn per_lap(&self) -> DVec2 {
        self.offsets.last().copied().unwrap_or_default()
    }

    pub fn map(&self, change: impl Fn(DVec2) -> DVec2) -> Self {
        Self { phases: self.phases.clone(), offsets: self.offsets.iter().copied().map(change).collect() }
    }

    /// The offset at a normalized time, which may be past 1.
    #[inline(always)]
    pub fn at(&self, time: f64, looping: bool) -> DVec2 {
        if self.is_still() {
            return DVec2::ZERO;
        }
        // Times are never negative, and this is far cheaper than `floor` without SSE4.
        let laps = if looping { (time as i64) as f64 } else { 0.0 };
        let phase = (time - laps).min(1.0);
        let next = self.knot_after(phase);
        let fraction = (phase - self.phases[next - 1]) / (self.phases[next] - self.phases[next - 1]);
        self.per_lap() * laps + self.offsets[next - 1].lerp(self.offsets[next], fraction)
    }

    #[inline(always)]
    fn knot_after(&self, phase: f64) -> usize {
        let last = self.phases.len() - 1;
        if last == 1 {
            return 1;
        }
        // Most clips are keyed evenly, so the first guess is right.
        let guess = ((phase * f64::from(last as u32)) as u32 as usize + 1).min(last);
        if self.phases[guess - 1] <= phase && phase <= self.phases[guess] {
            guess
        } else {
            self.phases.partition_point(|&knot| knot <= phase).clamp(1, last)
        }
    }
}
