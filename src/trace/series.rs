use super::Frame;

/// One number of every frame, to plot against time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Series {
    Weight {
        layer: usize,
        slot: usize,
    },
    Param(usize),
    GroundSpeed,
    /// The index of a layer's state. Over a stretch, the highest is the latest to be declared or met, and so the rarest.
    State(usize),
    /// The index of the set of held keys, which is 0 for none.
    Keys,
}

impl Series {
    /// NaN where the frame has no such number.
    #[inline]
    pub fn of(self, frame: Frame) -> f64 {
        match self {
            Self::Weight { layer, slot } => frame.layer(layer).slot(slot).weight,
            Self::Param(index) => frame.param(index),
            Self::GroundSpeed => frame.ground_speed.into(),
            Self::State(layer) => frame.layer(layer).state().map_or(f64::NAN, |state| state.0.into()),
            Self::Keys => frame.keys.into(),
        }
    }
}

#[cfg(feature = "bench")]
impl super::Legend {
    /// Every series that its frames have.
    pub fn series(&self) -> impl Iterator<Item = Series> {
        let weights = self.slots().map(|(layer, slot)| Series::Weight { layer, slot });
        let others = (0..self.params.len()).map(Series::Param).chain((0..self.layers.len()).map(Series::State));
        weights.chain(others).chain([Series::GroundSpeed, Series::Keys])
    }
}
