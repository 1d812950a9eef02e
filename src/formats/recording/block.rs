//! A stretch of the trace, as one line stores it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::changes::{StoredChange, StoredEvent};
use super::columns::{self, Cells};
use crate::sim::{FrameWriter, Row, change_of};
use crate::trace::Frame;
use crate::trace::Trace;

/// The most ticks in one line, and so the most that a cut loses.
pub(super) const MAX_TICKS: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Block {
    /// Each packed by [`pack`].
    columns: [Vec<i64>; columns::COUNT],
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<StoredChange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    events: Vec<StoredEvent>,
}

impl Block {
    pub fn of(trace: &Trace, ticks: Range<usize>) -> Self {
        let rows: Vec<Cells> =
            trace.frames(ticks.clone()).map(|frame| columns::of_row(&Row::of_frame(frame))).collect();
        Self {
            columns: std::array::from_fn(|column| pack(rows.iter().map(|cells| cells[column]))),
            changes: trace
                .changes_in(ticks.clone())
                .map(|index| StoredChange::of(trace.changes[index].0, change_of(trace, index)))
                .collect(),
            events: trace.events_in(ticks).map(StoredEvent::of).collect(),
        }
    }

    pub fn rows(&self, count: usize) -> Result<Vec<Cells>, String> {
        let mut rows = vec![[0; columns::COUNT]; count];
        for (column, packed) in self.columns.iter().enumerate() {
            rows.iter_mut().zip(unpack(packed, count)?).for_each(|(cells, value)| cells[column] = value);
        }
        Ok(rows)
    }

    pub fn append_to(&self, writer: &mut FrameWriter, trace: &mut Trace, count: usize) -> Result<(), String> {
        let clips = writer.clips.clone();
        let (mut changes, mut events) = (self.changes.iter().peekable(), self.events.iter().peekable());
        for cells in self.rows(count)? {
            let tick = trace.len();
            let change = changes.next_if(|change| change.0 == tick).map(|change| change.to_change(&clips));
            let passed = std::iter::from_fn(|| events.next_if(|event| event.0 == tick));
            let passed = passed.map(|event| event.to_event(&clips)).collect::<Result<Vec<_>, _>>()?;
            writer.push(trace, &columns::to_row(&cells, &clips)?, change.transpose()?, &passed);
        }
        match (changes.next(), events.next()) {
            (None, None) => Ok(()),
            _ => Err("a change or an event is not at one of its ticks, in order".to_owned()),
        }
    }
}

/// Expects a column to go on in a straight line, as times and weights do.
#[derive(Default)]
struct Predictor {
    last: Option<i64>,
    slope: i64,
}

impl Predictor {
    fn guess(&self) -> i64 {
        self.last.unwrap_or(0).wrapping_add(self.slope)
    }

    fn learn(&mut self, value: i64) {
        self.slope = self.last.replace(value).map_or(0, |last| value.wrapping_sub(last));
    }
}

/// How far each value is from its guess. A 0 is followed by how many there are, and those at the end are left off.
fn pack(values: impl Iterator<Item = i64>) -> Vec<i64> {
    let (mut packed, mut predictor, mut zeros) = (Vec::new(), Predictor::default(), 0);
    for value in values {
        let miss = value.wrapping_sub(predictor.guess());
        predictor.learn(value);
        if miss == 0 {
            zeros += 1;
            continue;
        }
        if zeros > 0 {
            packed.extend([0, std::mem::take(&mut zeros)]);
        }
        packed.push(miss);
    }
    packed
}

fn unpack(packed: &[i64], count: usize) -> Result<Vec<i64>, String> {
    let (mut values, mut packed) = (Vec::with_capacity(count), packed.iter());
    while let Some(&miss) = packed.next() {
        let times = if miss == 0 { packed.next().and_then(|&times| usize::try_from(times).ok()) } else { Some(1) };
        let times = times.filter(|times| *times <= count - values.len()).ok_or("a column does not fit its ticks")?;
        values.extend(std::iter::repeat_n(miss, times));
    }
    values.resize(count, 0);
    let mut predictor = Predictor::default();
    for value in &mut values {
        *value = value.wrapping_add(predictor.guess());
        predictor.learn(*value);
    }
    Ok(values)
}

/// What a machine's recording has in place of a block: the place, the heading, the params and each layer's time on its
/// last tick, in millionths.
pub(super) fn summary(frame: Frame) -> Vec<i64> {
    let (params, times) = (
        (0..frame.legend.params.len()).map(|param| frame.param(param)),
        frame.layers().map(|layer| layer.current().time),
    );
    [frame.x, frame.z, frame.heading]
        .into_iter()
        .chain(params)
        .chain(times)
        .map(|value| (value * 1e6).round() as i64)
        .collect()
}
