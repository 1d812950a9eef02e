//! A row as whole numbers. Their order and meaning are part of the format.

use crate::controller::{Clip, ClipId, Port, Source};
use crate::player::{Keys, State};
use crate::sim::Row;

const ROW_CELLS: usize = 11;
const PORT_CELLS: usize = 7;
pub(super) const COUNT: usize = ROW_CELLS + 2 * PORT_CELLS;

pub(super) type Cells = [i64; COUNT];
pub(super) type PortCells = [i64; PORT_CELLS];
/// Its kind, then up to two clips.
pub(super) type SourceCells = [i64; 3];

pub(super) fn millionths(value: impl Into<f64>) -> i64 {
    (value.into() * 1e6).round() as i64
}

pub(super) fn number(millionths: i64) -> f64 {
    millionths as f64 / 1e6
}

pub(super) fn of_row(row: &Row) -> Cells {
    let whole = [row.keys.bits().into(), row.state as i64, row.current_port.into(), row.pooled_nodes.into()];
    let numbers = [row.current_weight, row.walk_to_run, row.speed, row.x, row.z, row.heading, row.ground_speed.into()];
    let parts = [&whole[..], &numbers.map(millionths), &of_port(&row.ports[0]), &of_port(&row.ports[1])];
    let mut cells = parts.into_iter().flatten();
    std::array::from_fn(|_| cells.next().copied().unwrap_or_default())
}

pub(super) fn to_row(cells: &Cells, clips: &[Clip]) -> Result<Row, String> {
    let [keys, state, current_port, pooled_nodes] = std::array::from_fn(|index| cells[index]);
    let [weight, walk_to_run, speed, x, z, heading, ground_speed] = std::array::from_fn(|at| number(cells[4 + at]));
    let port = |port: usize| to_port(std::array::from_fn(|at| cells[ROW_CELLS + port * PORT_CELLS + at]), clips);
    Ok(Row {
        ports: [port(0)?, port(1)?],
        current_weight: fraction(weight)?,
        walk_to_run: fraction(walk_to_run)?,
        speed,
        x,
        z,
        heading,
        ground_speed: ground_speed as f32,
        camera_yaw: 0.0,
        keys: Keys::from_bits(keys as u64),
        state: to_state(state)?,
        current_port: index(current_port, 2, "port")? as u8,
        pooled_nodes: index(pooled_nodes, 256, "count of nodes")? as u8,
    })
}

pub(super) fn of_port(port: &Port) -> PortCells {
    let [kind, first, second] = of_source(port.source);
    let second_time = if has_two_times(port.source) { port.second_time } else { 0.0 };
    [
        kind,
        first,
        second,
        millionths(port.time),
        millionths(second_time),
        millionths(port.share),
        millionths(port.speed),
    ]
}

pub(super) fn to_port(cells: PortCells, clips: &[Clip]) -> Result<Port, String> {
    let [kind, first, second, time, second_time, share, speed] = cells;
    let source = to_source([kind, first, second], clips)?;
    let second_time = if matches!(source, Source::Blend { synced: true, .. }) { time } else { second_time };
    let (share, speed) = (fraction(number(share))? as f32, number(speed) as f32);
    Ok(Port { source, time: number(time), second_time: number(second_time), share, speed })
}

fn has_two_times(source: Source) -> bool {
    matches!(source, Source::Blend { synced: false, .. })
}

pub(super) fn of_source(source: Source) -> SourceCells {
    match source {
        Source::Empty => [0, 0, 0],
        Source::Clip(id) => [1, id.0.into(), 0],
        Source::Blend { clips: [first, second], synced } => {
            [if synced { 2 } else { 3 }, first.0.into(), second.0.into()]
        }
        Source::Frozen => [4, 0, 0],
        Source::Extrapolated => [5, 0, 0],
    }
}

pub(super) fn to_source([kind, first, second]: SourceCells, clips: &[Clip]) -> Result<Source, String> {
    Ok(match kind {
        0 => Source::Empty,
        1 => Source::Clip(clip_id(first, clips)?),
        2 | 3 => Source::Blend { clips: [clip_id(first, clips)?, clip_id(second, clips)?], synced: kind == 2 },
        4 => Source::Frozen,
        5 => Source::Extrapolated,
        _ => return Err(format!("{kind} is not a kind of node")),
    })
}

pub(super) fn to_state(cell: i64) -> Result<State, String> {
    index(cell, State::ALL.len(), "state").map(|index| State::ALL[index])
}

pub(super) fn clip_id(cell: i64, clips: &[Clip]) -> Result<ClipId, String> {
    index(cell, clips.len().min(u16::MAX.into()), "clip").map(|index| ClipId(index as u16))
}

pub(super) fn index(cell: i64, count: usize, noun: &str) -> Result<usize, String> {
    usize::try_from(cell).ok().filter(|index| *index < count).ok_or_else(|| format!("{cell} is not a known {noun}"))
}

fn fraction(value: f64) -> Result<f64, String> {
    crate::setup::Limits::FRACTION.check(value)
}
