//! Ways into the `gltf` crate's JSON types, and the extensions that it leaves as plain JSON.

use std::collections::BTreeMap;

pub(super) use gltf::json::accessor::Type as Shape;
use gltf::json::validation::USize64;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Error, Result};

/// Follows an index from the file.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Error::new(format!("{kind} {index} does not exist; the file has {}", list.len())))
}

/// A count or an offset, which is 0 where it is left out.
pub(super) fn size(number: impl Into<Option<USize64>>) -> usize {
    number.into().map_or(0, |number| usize::try_from(number.0).unwrap_or(usize::MAX))
}

/// The first of these extensions that an object has.
pub(super) fn extension<T: DeserializeOwned>(others: Option<&Map<String, Value>>, names: &[&str]) -> Result<Option<T>> {
    let found = names.iter().find_map(|name| others?.get_key_value(*name));
    found.map(|(name, value)| T::deserialize(value).map_err(|error| Error::new(error).at(name))).transpose()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: usize,
    pub attributes: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}
