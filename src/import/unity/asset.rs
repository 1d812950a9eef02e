//! A file of Unity's objects, and the references among them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Yaml;
use crate::error::{Error, Result};
use crate::import::resources::{read_regular_file, refuse_lfs_pointer};
use crate::text;

const FILE_BYTES: usize = 256 << 20;
const HEADER: &str = "--- !u!";
pub(super) const REMEDY: &str = "restore it, or save it again in Unity";

/// For each kind of object, a field that Unity writes late in it.
const LATE_FIELDS: [(&str, &str); 8] = [
    ("AnimatorController", "m_AnimatorLayers"),
    ("AnimatorOverrideController", "m_Clips"),
    ("AnimatorStateMachine", "m_DefaultState"),
    ("AnimatorState", "m_Motion"),
    ("AnimatorStateTransition", "m_CanTransitionToSelf"),
    ("AnimatorTransition", "m_IsExit"),
    ("BlendTree", "m_BlendType"),
    ("AnimationClip", "m_Events"),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    pub id: i64,
    /// Empty within the same file.
    pub guid: String,
}

impl Reference {
    /// `None` for a reference to nothing.
    pub fn of(yaml: &Yaml) -> Option<Self> {
        let id = yaml["fileID"].text().parse().ok().filter(|id| *id != 0)?;
        Some(Self { id, guid: yaml["guid"].text().to_ascii_lowercase() })
    }
}

#[derive(Debug)]
pub(crate) struct Object {
    /// Such as `AnimatorState`.
    pub kind: String,
    pub line: usize,
    pub fields: Yaml,
}

#[derive(Debug)]
pub(crate) struct Asset {
    pub path: PathBuf,
    pub objects: BTreeMap<i64, Object>,
}

impl Asset {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &read_regular_file(path, FILE_BYTES)?)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let objects = decode(bytes).and_then(|text| objects(&text)).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), objects })
    }

    pub fn first(&self, kind: &str) -> Option<&Object> {
        self.objects.values().find(|object| object.kind == kind)
    }
}

fn decode(bytes: &[u8]) -> Result<String> {
    refuse_lfs_pointer(bytes)?;
    // A binary asset begins with big-endian sizes, so with zeros.
    if bytes.starts_with(&[0, 0]) {
        return Err(Error::new(
            "this asset is serialized as binary; in Unity, set Edit > Project Settings > Editor > \
             Asset Serialization to Force Text",
        ));
    }
    if bytes.len() > FILE_BYTES {
        return Err(Error::new(format!("it is over the limit of {} MiB", FILE_BYTES >> 20)));
    }
    let text = text::decode(bytes)?;
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return Err(Error::new("it holds a merge conflict; resolve that first").at_line(line + 1));
    }
    match text.trim_start() {
        "" => Err(Error::new(format!("the file is empty; {REMEDY}"))),
        start if start.starts_with("%YAML") || start.starts_with(HEADER) => Ok(text),
        _ => Err(Error::new(format!("this is not one of Unity's text assets; {REMEDY}"))),
    }
}

fn objects(text: &str) -> Result<BTreeMap<i64, Object>> {
    let (mut starts, mut offset) = (Vec::new(), 0);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if line.starts_with(HEADER) {
            starts.push((offset, index + 1));
        }
        offset += line.len();
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    starts.iter().zip(ends).map(|(&(start, line), end)| object(&text[start..end], line)).collect()
}

fn object(text: &str, line: usize) -> Result<(i64, Object)> {
    let cut_short = |what: &str| Error::new(format!("it is damaged or cut short ({what}); {REMEDY}")).at_line(line);
    let (header, body) = text.split_once('\n').unwrap_or((text, ""));
    let id = header.split_whitespace().find_map(|word| word.strip_prefix('&')?.parse().ok());
    let id = id.ok_or_else(|| cut_short("an object has no ID"))?;
    let first = if let Yaml::Map(pairs) = Yaml::parse(body, line + 1)? { pairs.into_iter().next() } else { None };
    let (kind, fields) = first.ok_or_else(|| cut_short("an object is empty"))?;
    if ["State", "StateMachine", "Transition"].contains(&kind.as_str()) {
        let cause = "this asset is from Unity 4; open the project in Unity 5 or later, change the asset and save it";
        return Err(Error::new(cause).at_line(line));
    }
    match LATE_FIELDS.iter().find(|(late_kind, field)| *late_kind == kind && !fields.has(field)) {
        Some((_, field)) => Err(cut_short(&format!("this {kind} has no {field}"))),
        None => Ok((id, Object { kind, line, fields })),
    }
}
