//! One number of many frames, packed as text.
//!
//! Each value is rounded to a whole number of steps, and stored as how far it is from a straight line through the two
//! before it. A 0 is followed by how many there are in a row, and those at the end are left off. Each of these numbers
//! is doubled, or if negative made odd (0, -1, 1, -2 become 0, 1, 2, 3), and written five bits to a base64 digit, the
//! lowest first. A digit's sixth bit says that another follows.

use serde::{Deserialize, Serialize};

/// The steps in 1, for a column that holds indices and for one that holds six decimals.
pub(super) const WHOLE: f64 = 1.0;
pub(super) const MILLIONTHS: f64 = 1e6;
/// From here on, millionths are finer than a double.
const LARGEST_PACKED: f64 = 4e9;
const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const MORE: u64 = 32;
const MISFIT: &str = "a column does not fit its ticks";

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "a column: packed text, or a list of numbers")]
pub(super) enum Column {
    Packed(String),
    /// For values that are too large to pack, or unknown.
    Plain(Vec<Option<f64>>),
}

impl Column {
    pub fn of(values: impl Iterator<Item = f64> + Clone, steps: f64) -> Self {
        if !values.clone().all(|value| value.abs() < LARGEST_PACKED) {
            return Self::Plain(values.map(|value| value.is_finite().then_some(value)).collect());
        }
        let (mut text, mut predictor, mut zeros) = (String::new(), Predictor::default(), 0);
        for value in values.map(|value| (value * steps).round() as i64) {
            let miss = value.wrapping_sub(predictor.guess());
            predictor.learn(value);
            if miss == 0 {
                zeros += 1;
                continue;
            }
            if zeros > 0 {
                [0, std::mem::take(&mut zeros)].into_iter().for_each(|number| spell(number, &mut text));
            }
            spell(miss, &mut text);
        }
        Self::Packed(text)
    }

    /// An unknown value is NaN.
    pub fn values(&self, count: usize, steps: f64) -> Result<Vec<f64>, String> {
        match self {
            Self::Packed(text) => {
                Ok(unpack(&read(text)?, count)?.into_iter().map(|value| value as f64 / steps).collect())
            }
            Self::Plain(values) if values.len() == count => {
                Ok(values.iter().map(|value| value.unwrap_or(f64::NAN)).collect())
            }
            Self::Plain(_) => Err(MISFIT.to_owned()),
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

fn spell(number: i64, text: &mut String) {
    let mut bits = (number << 1 ^ number >> 63) as u64;
    while bits >= MORE {
        text.push(DIGITS[(bits % MORE + MORE) as usize].into());
        bits /= MORE;
    }
    text.push(DIGITS[bits as usize].into());
}

fn read(text: &str) -> Result<Vec<i64>, String> {
    let (mut numbers, mut bits, mut shift) = (Vec::with_capacity(text.len()), 0, 0);
    for letter in text.bytes() {
        let digit = u64::from(match letter {
            b'A'..=b'Z' => letter - b'A',
            b'a'..=b'z' => letter - b'a' + 26,
            b'0'..=b'9' => letter - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return Err("a column has a letter that is no digit".to_owned()),
        });
        bits |= (digit % MORE).checked_shl(shift).ok_or("a column has a number that is too long")?;
        shift += MORE.ilog2();
        if digit < MORE {
            numbers.push((bits >> 1) as i64 ^ -((bits & 1) as i64));
            (bits, shift) = (0, 0);
        }
    }
    if shift == 0 { Ok(numbers) } else { Err("a column ends within a number".to_owned()) }
}

/// The values, from their misses and the counts of their zeros.
pub(in crate::formats) fn unpack(packed: &[i64], count: usize) -> Result<Vec<i64>, String> {
    let (mut values, mut packed) = (Vec::with_capacity(count), packed.iter());
    while let Some(&miss) = packed.next() {
        let times = if miss == 0 { packed.next().and_then(|&times| usize::try_from(times).ok()) } else { Some(1) };
        let times = times.filter(|times| *times <= count - values.len()).ok_or(MISFIT)?;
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

pub(in crate::formats) fn millionths(value: f64) -> i64 {
    (value * MILLIONTHS).round() as i64
}
