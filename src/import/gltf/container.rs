//! Takes the JSON and the binary chunk out of a file, and parses the JSON.

use std::sync::Arc;

use gltf::json::Root;
use serde::Deserialize;

use super::data::Bytes;
use super::tidy::{tidied, without_position};
use crate::error::{Error, Result};
use crate::import::limits;

use crate::text;

const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

pub(super) fn open(file: &Arc<[u8]>) -> Result<(Root, Option<Bytes>)> {
    limits::check(file.len(), limits::FILE_BYTES, "bytes")?;
    if file.starts_with(b"glTF") {
        let (json, binary) = split_glb(&Bytes::from(file.clone()))?;
        // Some exporters pad with zeros instead of spaces.
        let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        return Ok((parse(&json[..end]).map_err(|error| error.at("JSON chunk"))?, binary));
    }

    Ok((parse(file)?, None))
}

/// For a file that [`open`] has accepted.
pub(super) fn as_written(file: &Arc<[u8]>) -> Result<(serde_json::Value, Option<Bytes>)> {
    let file = Bytes::from(file.clone());
    let (json, binary) = if file.starts_with(b"glTF") { split_glb(&file)? } else { (file, None) };
    Ok((serde_json::from_str(text::decode(&json)?.trim_end_matches('\0')).map_err(|error| cause_of(&error))?, binary))
}

pub(in crate::import) fn may_be_gltf(file: &[u8]) -> bool {
    let start = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_start();
    // UTF-16 starts with a byte order mark, or with a zero.
    file.starts_with(b"glTF")
        || [&b"{"[..], b"\xff\xfe", b"\xfe\xff", b"\0{"].iter().any(|magic| start.starts_with(magic))
}

fn split_glb(file: &Bytes) -> Result<(Bytes, Option<Bytes>)> {
    let word = |at: usize| file.get(at..)?.first_chunk().map(|&bytes| u32::from_le_bytes(bytes) as usize);
    let cut_short = |place: &str, needed: usize| {
        let size = file.len();
        Error::new(format!("the file is cut short, at {size} bytes of {needed}; export or copy it again")).at(place)
    };
    let chunk = |at: usize, place: &str| {
        let (start, length) = (at + CHUNK_HEADER_BYTES, word(at).unwrap_or(0));
        file.slice(start, length).ok_or_else(|| cut_short(place, start.saturating_add(length)))
    };
    let chunk_is = |at: usize, kind: &[u8]| file.get(at + 4..at + CHUNK_HEADER_BYTES) == Some(kind);

    let (version, length) = word(4).zip(word(8)).ok_or_else(|| cut_short("GLB header", GLB_HEADER_BYTES))?;
    if version != 2 {
        return Err(wrong_version(&version.to_string()).at("GLB header"));
    }
    let json = chunk(GLB_HEADER_BYTES, "JSON chunk")?;
    if !chunk_is(GLB_HEADER_BYTES, b"JSON") {
        return Err(Error::new("the first chunk is not JSON").at("GLB header"));
    }
    let next = GLB_HEADER_BYTES + CHUNK_HEADER_BYTES + json.len();
    let binary = chunk_is(next, b"BIN\0").then(|| chunk(next, "binary chunk")).transpose()?;
    if binary.is_none() && length > file.len() {
        return Err(cut_short("binary chunk", length));
    }
    Ok((json, binary))
}

fn wrong_version(version: &str) -> Error {
    Error::new(format!("this is glTF version {version:.16}; export the model as glTF 2.0"))
}

fn parse(json: &[u8]) -> Result<Root> {
    let json = text::decode(json)?;
    if json.len() > limits::JSON_VALUES {
        let values = json.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
        limits::check(values, limits::JSON_VALUES, "JSON values")?;
    }
    let mut reader = serde_json::Deserializer::from_str(&json);
    let tidy = tidied(&mut reader).and_then(|tidy| reader.end().map(|()| tidy));
    let (tidy, lists) = tidy.map_err(|error| explain(&json, &error))?;
    let document: Root = serde_json::from_str(&tidy).map_err(|error| {
        // Its line and column would be those of the tidied text.
        let traced = serde_path_to_error::deserialize::<_, Root>(&mut serde_json::Deserializer::from_str(&tidy));
        traced.err().iter().fold(cause_of(&error), |error, traced| at_path(error, traced.path()))
    })?;
    check_version(Some(document.asset.version.as_str()).filter(|version| !version.is_empty()))?;
    Ok(Root { accessors: lists.accessors, buffer_views: lists.views, animations: lists.animations, ..document })
}

fn check_version(version: Option<&str>) -> Result<()> {
    match version {
        Some(version) if version.split('.').next() == Some("2") => Ok(()),
        Some(version) => Err(wrong_version(version)),
        None => Err(Error::new("this is JSON, but not glTF: it has no `asset`")),
    }
}

/// Tracking the path is slow, so it takes a second parse, of a file that is known to be bad.
fn explain(json: &str, error: &serde_json::Error) -> Error {
    #[derive(Deserialize)]
    struct Head {
        asset: Option<gltf::json::Asset>,
    }
    // What follows the first value is left unread, so that lines of JSON are not taken for a damaged glTF.
    if let Ok(Head { asset }) = Head::deserialize(&mut serde_json::Deserializer::from_str(json))
        && let Err(error) = check_version(asset.as_ref().map(|asset| asset.version.as_str()))
    {
        return error;
    }

    let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let position = format!("line {} column {}", error.line(), error.column());
    // A cut inside a skipped number is reported as a bad number.
    let stops_in_number = error.is_syntax() && rest.len() <= 1 && json.ends_with(['.', '-', '+', 'e', 'E']);
    let explained = if error.is_eof() || stops_in_number {
        Error::new("the file is cut short; export or copy it again")
    } else if let Some(word) = ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word)) {
        Error::new(format!("{word} is not a finite number"))
    } else {
        cause_of(error)
    };
    let (mut reader, mut track) = (serde_json::Deserializer::from_str(json), serde_path_to_error::Track::new());
    let traced = serde_path_to_error::Deserializer::new(&mut reader, &mut track);
    // Tidying copies a list of numbers whole, so it cannot tell which of them is bad JSON.
    if error.is_data() {
        drop(tidied(traced))
    } else {
        drop(serde_json::Value::deserialize(traced))
    }
    at_path(explained, &track.path()).at(position)
}

fn cause_of(error: &serde_json::Error) -> Error {
    Error::new(format!("{:.200}", without_position(error)))
}

fn at_path(error: Error, path: &serde_path_to_error::Path) -> Error {
    if path.iter().len() == 0 {
        error
    } else {
        error.at(crate::import::names::printable(path.to_string().trim_end_matches(".?")))
    }
}
