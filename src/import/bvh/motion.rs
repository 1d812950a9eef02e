//! The `MOTION`: a line of numbers for each frame, as linear keys.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::hierarchy::{CUT_SHORT, Column, Joint, TOP, Words, number};
use crate::error::{Error, Result};
use crate::import::limits::{self, Budget};
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::{Channel, Clip, Interpolation, Node, Property, Skeleton};

/// Positions that stay within this share of a joint's offset from zero are meant to be added to it.
const RELATIVE_POSITION: f32 = 0.1;

pub(super) fn read(
    mut words: Words,
    skeleton: &Skeleton,
    joints: &[Joint],
    name: String,
    budget: &mut Budget,
    oddities: &mut Oddities,
) -> Result<Clip> {
    words.expect(&["Frames", ":"])?;
    let declared = words.count()?;
    words.expect(&["Frame", "Time", ":"])?;
    let frame_time = f64::from(words.number()?);
    let width: usize = joints.iter().map(|joint| joint.columns.len()).sum();
    let numbers = frames(&words, width, budget)?;
    let count = numbers.len().checked_div(width).unwrap_or(0);
    // Exporters disagree by one on how frames are counted.
    if width > 0 && count + 1 < declared {
        let last_line = words.line + words.rest.trim_end().matches('\n').count();
        return Err(Error::new(format!("it has {count} frames of {declared}, so {CUT_SHORT}")).at_line(last_line));
    }
    let seconds = count.saturating_sub(1) as f64 * frame_time;
    if count > 1 && frame_time <= 0.0 {
        return Err(words.error("the frame time must be above 0"));
    } else if seconds > limits::KEY_SECONDS.into() {
        return Err(words.error(format!("a length of {seconds} s is over the limit of {} s", limits::KEY_SECONDS)));
    }

    let times: Arc<[f32]> = (0..count).map(|frame| (frame as f64 * frame_time) as f32).collect();
    let (mut channels, mut first_column) = (Vec::new(), 0);
    for joint in joints.iter().filter(|_| count > 0) {
        let node = &skeleton.nodes[joint.node];
        let rows = numbers.chunks(width).map(|row| &row[first_column..][..joint.columns.len()]);
        for (property, values) in keys(node, &joint.columns, rows) {
            let here = |error: Error| error.at(format_args!("joint `{}`", node.name));
            limits::check((channels.len() + 1) * count, limits::KEYS, "keys").map_err(here)?;
            budget.spend(values.len(), size_of::<f32>()).map_err(here)?;
            let (times, values, interpolation) = (times.clone(), values.into(), Interpolation::Linear);
            channels.push(Channel { node: joint.node, property, interpolation, times, values });
        }
        first_column += joint.columns.len();
    }
    if channels.is_empty() {
        oddities.note(Oddity::EmptyClip, &name);
    } else if count != declared {
        oddities.note(Oddity::OtherFrameCount, &name);
    }
    Ok(Clip { name, end: times.last().map_or(0.0, |end| f64::from(*end)), channels, ..Clip::default() })
}

/// All the numbers, `width` for each frame.
fn frames(words: &Words, width: usize, budget: &mut Budget) -> Result<Vec<f32>> {
    let mut numbers = Vec::new();
    for (line, text) in (words.line..).zip(words.rest.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let (before, here) = (numbers.len(), |error: Error| error.at_line(line));
        let found = text.split_whitespace().count();
        if found != width {
            return Err(here(Error::new(format!(
                "this frame has {found} numbers, and the joints have {width} channels"
            ))));
        }
        budget.spend(width, size_of::<f32>()).map_err(here)?;
        for word in text.split_whitespace() {
            let column = numbers.len() - before + 1;
            numbers.push(number(word).map_err(|error| here(error.at(format_args!("number {column}"))))?);
        }
    }
    Ok(numbers)
}

/// The values of each property that a joint has columns for. `rows` has those columns, for each frame.
fn keys<'a>(node: &Node, columns: &[Column], rows: impl Iterator<Item = &'a [f32]>) -> Vec<(Property, Vec<f32>)> {
    let offset = node.rest.translation;
    let (mut positions, mut rotations, mut scales) = (Vec::new(), Vec::<Quat>::new(), Vec::new());
    for row in rows {
        let (mut position, mut rotation, mut scale) = (offset, Quat::IDENTITY, Vec3::ONE);
        for (column, &value) in columns.iter().zip(row) {
            match *column {
                Column::Position(axis) => position[axis] = value,
                Column::Rotation(axis) => rotation *= Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians()),
                Column::Scale(axis) => scale[axis] = value,
            }
        }
        let is_flipped = rotations.last().is_some_and(|last| last.dot(rotation) < 0.0);
        rotations.push(if is_flipped { -rotation.normalize() } else { rotation.normalize() });
        positions.push(position);
        scales.push(scale);
    }
    if node.parent != Some(TOP) && positions.iter().all(|at| at.length() < RELATIVE_POSITION * offset.length()) {
        positions.iter_mut().for_each(|position| *position += offset);
    }
    let has = |column: fn(usize) -> Column| (0..3).any(|axis| columns.contains(&column(axis)));
    let flat = |vectors: &[Vec3]| vectors.iter().flat_map(Vec3::to_array).collect::<Vec<f32>>();
    let all = [
        has(Column::Position).then(|| (Property::Translation, flat(&positions))),
        has(Column::Rotation).then(|| (Property::Rotation, rotations.iter().flat_map(|key| key.to_array()).collect())),
        has(Column::Scale).then(|| (Property::Scale, flat(&scales))),
    ];
    all.into_iter().flatten().collect()
}
