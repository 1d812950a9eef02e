use super::Variation;

/// A stretch of one of the rig's clips, in seconds on the file's axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    /// One past the last stands for the rest pose, if it is held.
    pub clip: usize,
    pub start: f64,
    pub end: f64,
    pub variation: Variation,
    /// Whether its travel stays in the pose, and so moves the body away from the root.
    pub bakes_travel: bool,
}

impl Span {
    pub fn length(&self) -> f64 {
        self.end - self.start
    }

    pub fn reversed(self) -> Self {
        let variation = Variation { reversed: !self.variation.reversed, ..self.variation };
        Self { start: -self.end, end: -self.start, variation, ..self }
    }
}
