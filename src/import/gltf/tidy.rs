//! One pass over a file's JSON that leaves what the `gltf` crate can parse.
//!
//! The crate refuses a whole file for one odd field, even in a camera, and wraps an index that is too large. So only
//! the fields that a rig needs are kept, with their integers respelled and the lists that it requires filled in.
//! The three long lists are not copied, but read on the way.

use std::borrow::Cow;
use std::fmt;

use Keep::{AsIs, Attributes, Index, List, Object, Or, Read, Size};
use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::lists::{Item, Lists};
use crate::import::limits::{CLIPS, NODES};

/// How a value is copied.
#[derive(Clone, Copy)]
pub(super) enum Keep {
    AsIs,
    /// An integer, which may be written as `5126.0` (glTF §2.7).
    Size,
    /// The same within 32 bits. Old VRM exporters write -1 for none.
    Index,
    /// With its longest length: three bytes of JSON can stand for hundreds in memory.
    List(&'static Keep, usize),
    Object(&'static [(&'static str, Keep)]),
    /// An index under any name.
    Attributes,
    /// Not copied, but added to its list.
    Read(Item),
    /// With the JSON that stands in for it when it is left out.
    Or(&'static Keep, &'static str),
}

const ANY: usize = usize::MAX;
const INDICES: Keep = List(&Index, ANY);
const NAME: (&str, Keep) = ("name", AsIs);

#[rustfmt::skip]
const ROOT: Keep = Object(&[
    ("asset", Or(&Object(&[("version", AsIs)]), r#"{"version":""}"#)),
    ("extensionsUsed", AsIs), ("extensionsRequired", AsIs), ("scene", Index),
    ("scenes", List(&Object(&[("nodes", Or(&INDICES, "[]"))]), NODES)),
    ("nodes", List(&Object(&[NAME, ("children", INDICES), ("mesh", Index), ("skin", Index),
        ("matrix", AsIs), ("translation", AsIs), ("rotation", AsIs), ("scale", AsIs), ("weights", AsIs)]), NODES)),
    ("meshes", List(&Object(&[NAME, ("weights", AsIs), ("primitives", Or(&List(&PRIMITIVE, ANY), "[]"))]), NODES)),
    ("skins", List(&Object(&[("joints", INDICES), ("inverseBindMatrices", Index)]), NODES)),
    ("animations", List(&Read(Item::Animation), CLIPS)),
    ("materials", List(&MATERIAL, NODES)),
    ("textures", List(&Object(&[("source", Index), ("sampler", Index),
        ("extensions", Object(&[("EXT_texture_webp", SOURCE), ("KHR_texture_basisu", SOURCE)]))]), NODES)),
    ("images", List(&Object(&[NAME, ("uri", AsIs), ("bufferView", Index)]), NODES)),
    ("samplers", List(&Object(&[("magFilter", Index), ("wrapS", Index), ("wrapT", Index)]), NODES)),
    ("accessors", List(&Read(Item::Accessor), ANY)),
    ("bufferViews", List(&Read(Item::View), ANY)),
    ("buffers", List(&Object(&[("uri", AsIs)]), NODES)),
    ("extensions", Object(&[("VRM", VRM), ("VRMC_vrm", VRM), ("VRMC_vrm_animation", VRM)])),
]);
const VRM: Keep = Object(&[("humanoid", Object(&[("humanBones", AsIs)]))]);
#[rustfmt::skip]
const PRIMITIVE: Keep = Object(&[("attributes", Attributes), ("indices", Index), ("material", Index), ("mode", Index),
    ("targets", List(&Object(&[("POSITION", Index), ("NORMAL", Index)]), ANY)),
    ("extensions", Object(&[
        ("KHR_draco_mesh_compression", Object(&[("bufferView", Index), ("attributes", Attributes)]))]))]);
#[rustfmt::skip]
const MATERIAL: Keep = Object(&[NAME, ("alphaMode", AsIs), ("alphaCutoff", AsIs), ("doubleSided", AsIs),
    ("pbrMetallicRoughness", Object(&[("baseColorFactor", AsIs), ("baseColorTexture", TEXTURE_USE)])),
    ("extensions", Object(&[("KHR_materials_pbrSpecularGlossiness",
        Object(&[("diffuseFactor", AsIs), ("diffuseTexture", TEXTURE_USE)]))]))]);
#[rustfmt::skip]
const TEXTURE_USE: Keep = Object(&[("index", Index), ("texCoord", Index), ("extensions", Object(&[
    ("KHR_texture_transform", Object(&[("offset", AsIs), ("rotation", AsIs), ("scale", AsIs), ("texCoord", Index)]))]))]);
const SOURCE: Keep = Object(&[("source", Index)]);
pub(super) const SPARSE: Keep = Object(&[("count", Size), ("indices", SPARSE_PART), ("values", SPARSE_PART)]);
pub(super) const VIEW_EXTENSIONS: Keep =
    Object(&[("EXT_meshopt_compression", MESHOPT), ("KHR_meshopt_compression", MESHOPT)]);
const SPARSE_PART: Keep = Object(&[("bufferView", Index), ("byteOffset", Size), ("componentType", Or(&Index, "0"))]);
#[rustfmt::skip]
const MESHOPT: Keep = Object(&[("buffer", Index), ("byteOffset", Size), ("byteLength", Size), ("byteStride", Size),
    ("count", Size), ("mode", AsIs), ("filter", AsIs)]);

pub(super) fn tidied<'de, D: Deserializer<'de>>(json: D) -> Result<(String, Lists), D::Error> {
    let (mut out, mut lists) = Default::default();
    Copier { keep: ROOT, out: &mut out, lists: &mut lists }.deserialize(json).map(|()| (out, lists))
}

/// A rare field of a long list's item, tidied and then parsed.
pub(super) fn parsed<T: DeserializeOwned, E: Error>(
    json: Option<&RawValue>,
    keep: Keep,
    field: &str,
) -> Result<Option<T>, E> {
    let parse = |json: &RawValue| {
        let mut out = String::new();
        Copier { keep, out: &mut out, lists: &mut Lists::default() }.deserialize(json)?;
        serde_json::from_str(&out)
    };
    json.map(parse).transpose().map_err(|error| E::custom(format_args!("{field}: {}", without_position(&error))))
}

pub(super) fn without_position(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}

/// Appends one value to `out`, or nothing if it stands for one that is left out.
struct Copier<'a> {
    keep: Keep,
    out: &'a mut String,
    lists: &'a mut Lists,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Copier<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        match self.keep {
            Or(&keep, _) => return Copier { keep, ..self }.deserialize(value),
            List(..) | Object(_) | Attributes => return value.deserialize_any(self),
            Read(item) => self.lists.read(item, value)?,
            AsIs | Size | Index => match (self.keep, <&RawValue>::deserialize(value)?.get()) {
                (_, "null") | (Index, "-1") => {}
                (AsIs, text) => self.out.push_str(text),
                (Size, text) => self.out.push_str(&integer(text, u64::MAX)?.to_string()),
                (_, text) => self.out.push_str(&integer(text, u32::MAX.into())?.to_string()),
            },
        }
        Ok(())
    }
}

pub(super) fn integer<E: Error>(text: &str, most: u64) -> Result<u64, E> {
    let spelled_otherwise = || text.parse::<f64>().ok().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    match text.parse::<u64>() {
        Ok(number) if number <= most => Ok(number),
        _ if let Some(number) = spelled_otherwise().filter(|number| *number <= most as f64) => Ok(number as u64),
        _ => Err(E::custom(format_args!("expected a whole number from 0 to {most}, found {text:.40}"))),
    }
}

impl<'de> Visitor<'de> for Copier<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self.keep, List(..)) { "a list" } else { "an object" })
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (List(&keep, limit), out) = (self.keep, self.out) else {
            return Err(A::Error::custom("expected an object, found a list"));
        };
        out.push('[');
        for count in 0.. {
            let start = out.len();
            match items.next_element_seed(Copier { keep, out, lists: self.lists })? {
                None => break,
                Some(()) if count == limit => {
                    return Err(A::Error::custom(format_args!("there are more than the limit of {limit}")));
                }
                Some(()) if matches!(keep, Read(_)) => {}
                Some(()) if out.len() == start => {
                    return Err(A::Error::custom(format_args!("item {count} is null or -1")));
                }
                Some(()) => out.push(','),
            }
        }
        close(out, ']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (out, mut written) = (self.out, 0u32);
        let fields = match self.keep {
            Object(fields) => fields,
            Attributes => &[],
            _ => return Err(A::Error::custom("expected a list, found an object")),
        };
        out.push('{');
        while let Some(FieldName(name)) = entries.next_key()? {
            let known = fields.iter().position(|(field, _)| *field == name);
            // The attributes that are read have names that need no escaping.
            let is_attribute = || fields.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            let Some(keep) =
                known.map(|field| fields[field]).map(|(_, keep)| keep).or_else(|| is_attribute().then_some(Index))
            else {
                entries.next_value::<IgnoredAny>()?;
                continue;
            };
            let start = out.len();
            out.extend(["\"", &name, "\":"]);
            entries.next_value_seed(Copier { keep, out, lists: self.lists })?;
            if out.ends_with(':') {
                out.truncate(start);
            } else {
                out.push(',');
                written |= known.map_or(0, |field| 1 << field);
            }
        }
        for (field, (name, keep)) in fields.iter().enumerate() {
            if let (Or(_, default), 0) = (keep, written & 1 << field) {
                out.extend(["\"", name, "\":", default, ","]);
            }
        }
        close(out, '}');
        Ok(())
    }
}

fn close(out: &mut String, bracket: char) {
    out.truncate(out.trim_end_matches(',').len());
    out.push(bracket);
}
