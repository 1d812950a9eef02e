//! A long list of numbers, which a game may send as base64.

use std::marker::PhantomData;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

/// In the game's unit. Products of larger numbers would overflow single precision.
const LARGEST: f32 = 1e9;

#[derive(Debug, Default)]
pub(super) struct List<T>(pub Vec<T>);

pub(super) trait Number: Copy {
    const EXPECTED: &str;
    fn of_bytes(bytes: [u8; 4]) -> f64;
    fn new(number: f64) -> Option<Self>;
    fn to_bytes(self) -> [u8; 4];
}

impl Number for f32 {
    const EXPECTED: &str = "a finite number, within a thousand million";

    fn of_bytes(bytes: [u8; 4]) -> f64 {
        Self::from_le_bytes(bytes).into()
    }

    fn new(number: f64) -> Option<Self> {
        Some(number as Self).filter(|number| number.abs() <= LARGEST)
    }

    fn to_bytes(self) -> [u8; 4] {
        self.to_le_bytes()
    }
}

impl Number for u32 {
    const EXPECTED: &str = "an index, which is a whole number from 0";

    fn of_bytes(bytes: [u8; 4]) -> f64 {
        i32::from_le_bytes(bytes).into()
    }

    fn new(number: f64) -> Option<Self> {
        Some(number as Self).filter(|index| f64::from(*index) == number)
    }

    fn to_bytes(self) -> [u8; 4] {
        self.to_le_bytes()
    }
}

struct ListVisitor<T>(PhantomData<T>);

fn checked<T: Number, E: Error>((place, number): (usize, f64)) -> Result<T, E> {
    T::new(number).ok_or_else(|| E::custom(format!("number {place} is {number}; expected {}", T::EXPECTED)))
}

impl<'de, T: Number> Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a list of numbers, or a base64 string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<List<T>, E> {
        let bytes = STANDARD.decode(text).map_err(|error| E::custom(format!("this is not base64: {error}")))?;
        let (numbers, []) = bytes.as_chunks() else { return Err(E::custom("its bytes are not four to a number")) };
        numbers.iter().map(|bytes| T::of_bytes(*bytes)).enumerate().map(checked).collect::<Result<_, E>>().map(List)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<List<T>, A::Error> {
        let mut list = Vec::new();
        while let Some(number) = items.next_element()? {
            list.push(checked((list.len(), number))?);
        }
        Ok(List(list))
    }
}

impl<'de, T: Number> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListVisitor(PhantomData))
    }
}

impl<T: Number> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = self.0.iter().flat_map(|number| number.to_bytes()).collect();
        serializer.serialize_str(&STANDARD.encode(bytes))
    }
}

pub(super) fn items<T>(list: Option<List<T>>) -> Vec<T> {
    list.map_or(Vec::new(), |list| list.0)
}
