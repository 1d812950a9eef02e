//! Numbers as the page's script reads them.

use base64::Engine;
use serde_json::{Value, json};

pub(super) fn base64(bytes: impl AsRef<[u8]>) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub(super) fn floats(numbers: impl IntoIterator<Item = f32>) -> String {
    base64(numbers.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<u8>>())
}

/// Rows of equal length, with each number as 16 bits between the least and the greatest of its column.
pub(super) fn table(rows: &[Vec<f32>]) -> Value {
    let range = |column: usize| {
        let numbers = rows.iter().map(|row| row[column]).filter(|number| number.is_finite());
        let (low, high) = numbers
            .fold(None, |range: Option<(f32, f32)>, number| {
                Some(range.map_or((number, number), |(low, high)| (low.min(number), high.max(number))))
            })
            .unwrap_or_default();
        [low, (high - low) / f32::from(u16::MAX)]
    };
    let ranges: Vec<[f32; 2]> = (0..rows.first().map_or(0, Vec::len)).map(range).collect();
    let steps = rows
        .iter()
        .flat_map(|row| row.iter().zip(&ranges))
        .map(|(number, [low, step])| ((number - low) / step).round() as u16);
    json!({ "steps": base64(steps.flat_map(u16::to_le_bytes).collect::<Vec<u8>>()), "ranges": floats(ranges.into_flattened()) })
}
