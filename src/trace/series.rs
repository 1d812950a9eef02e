use super::layout::Placed;
use super::{Frame, Head, Legend};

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

/// Where frames of one layout have a series.
#[derive(Clone, Copy)]
enum Place {
    Number(usize),
    Same(f32),
}

impl Series {
    /// Appends the value of each of some frames. It is [`Self::of`], with a layout looked at once for a run of frames.
    pub(super) fn read(self, legend: &Legend, heads: &[Head], numbers: &[f64], out: &mut Vec<f32>) {
        let place = |layout: &Placed| match self {
            Self::Weight { layer, slot } => {
                let layer = layout.layers.get(layer);
                layer
                    .and_then(|layer| Some(layer.start + layer.slots.get(slot)?.1))
                    .map_or(Place::Same(0.0), Place::Number)
            }
            Self::Param(index) if index < layout.params => Place::Number(index),
            Self::State(layer) => Place::Same(
                layout.layers.get(layer).and_then(|layer| layer.state).map_or(f32::NAN, |state| state.index() as f32),
            ),
            _ => Place::Same(f32::NAN),
        };
        match self {
            Self::GroundSpeed => out.extend(heads.iter().map(|head| head.ground_speed)),
            Self::Keys => out.extend(heads.iter().map(|head| f32::from(head.keys))),
            _ => {
                heads.chunk_by(|a, b| a.layout == b.layout).for_each(|run| match place(legend.layout(run[0].layout)) {
                    Place::Number(index) => {
                        out.extend(run.iter().map(|head| numbers[head.start as usize + index] as f32))
                    }
                    Place::Same(value) => out.resize(out.len() + run.len(), value),
                })
            }
        }
    }

    /// NaN where the frame has no such number.
    #[inline]
    pub fn of(self, frame: Frame) -> f64 {
        match self {
            Self::Weight { layer, slot } => frame.layer(layer).slot(slot).weight,
            Self::Param(index) => frame.param(index),
            Self::GroundSpeed => frame.ground_speed.into(),
            Self::State(layer) => frame.layer(layer).state().map_or(f64::NAN, |state| state.index() as f64),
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
