//! Numbers with six decimals. The standard formatter would take most of an export's time.

use std::io::Write;

#[inline]
pub(super) fn digits(line: &mut Vec<u8>, mut value: u32) {
    let first = line.len();
    line.push(b'0' + (value % 10) as u8);
    while value >= 10 {
        value /= 10;
        line.push(b'0' + (value % 10) as u8);
    }
    line[first..].reverse();
}

#[inline]
pub(super) fn fixed(line: &mut Vec<u8>, value: f64) {
    if value.abs() >= 1e9 {
        let _ = write!(line, "{value:.6}");
        return;
    }
    let millionths = (value.abs() * 1e6 + 0.5) as i64;
    if value < 0.0 && millionths > 0 {
        line.push(b'-');
    }
    digits(line, (millionths / 1_000_000) as u32);
    let fraction = (millionths % 1_000_000) as u32;
    let digit = |place: u32| b'0' + (fraction / place % 10) as u8;
    line.extend_from_slice(&[b'.', digit(100_000), digit(10_000), digit(1000), digit(100), digit(10), digit(1)]);
}

/// Without the zeros at its end. What is not finite is written as 0, since JSON has no word for it.
pub(super) fn short(line: &mut Vec<u8>, value: f64) {
    fixed(line, if value.is_finite() { value } else { 0.0 });
    while line.pop_if(|last| *last == b'0').is_some() {}
    line.pop_if(|last| *last == b'.');
}
