//! The accessors, buffer views and animations, which are nearly all of an animated file's JSON.
//!
//! They go straight into the `gltf` crate's types, as leniently as [`super::tidy`] reads the rest, and so are parsed once.

use std::borrow::Cow;

use gltf::json::accessor::Type;
use gltf::json::animation::{self, Interpolation, Property};
use gltf::json::validation::Checked::{self, Invalid, Valid};
use gltf::json::{Accessor, Animation, Index, buffer};
use serde::Deserialize;
use serde::de::{Deserializer, Error, IntoDeserializer};
use serde_json::value::RawValue;

use super::tidy::{SPARSE, VIEW_EXTENSIONS, integer, parsed};

#[derive(Default)]
pub(super) struct Lists {
    pub accessors: Vec<Accessor>,
    pub views: Vec<buffer::View>,
    pub animations: Vec<Animation>,
}

#[derive(Clone, Copy)]
pub(super) enum Item {
    Accessor,
    View,
    Animation,
}

impl Lists {
    pub fn read<'de, D: Deserializer<'de>>(&mut self, item: Item, json: D) -> Result<(), D::Error> {
        match item {
            Item::Accessor => self.accessors.push(AccessorFields::deserialize(json)?.build()?),
            Item::View => self.views.push(ViewFields::deserialize(json)?.build()?),
            Item::Animation => self.animations.push(AnimationFields::deserialize(json)?.build()),
        }
        Ok(())
    }
}

/// An integer up to `MOST`, which may be written as `5126.0`.
struct Whole<const MOST: u64>(u64);
type Size = Whole<{ u64::MAX }>;
type Small = Whole<{ u32::MAX as u64 }>;

impl<'de, const MOST: u64> Deserialize<'de> for Whole<MOST> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        integer(<&RawValue>::deserialize(json)?.get(), MOST).map(Self)
    }
}

impl Small {
    fn index<T>(self) -> Index<T> {
        Index::new(self.0 as u32)
    }
}

/// Old VRM exporters write -1 for none.
fn index_or_none<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Small>, D::Error> {
    let text = Option::<&RawValue>::deserialize(json)?.map(RawValue::get).filter(|text| *text != "-1");
    text.map(|text| integer(text, u32::MAX.into()).map(Whole)).transpose()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct AccessorFields<'a> {
    #[serde(default, deserialize_with = "index_or_none")]
    buffer_view: Option<Small>,
    byte_offset: Option<Size>,
    component_type: Small,
    count: Size,
    r#type: Checked<Type>,
    normalized: Option<bool>,
    #[serde(borrow)]
    sparse: Option<&'a RawValue>,
}

impl AccessorFields<'_> {
    fn build<E: Error>(self) -> Result<Accessor, E> {
        Ok(Accessor {
            buffer_view: self.buffer_view.map(Small::index),
            byte_offset: self.byte_offset.map(|offset| offset.0.into()),
            component_type: Checked::deserialize(IntoDeserializer::<E>::into_deserializer(self.component_type.0))?,
            count: self.count.0.into(),
            type_: self.r#type,
            normalized: self.normalized == Some(true),
            sparse: parsed::<_, E>(self.sparse, SPARSE, "sparse")?,
            extensions: None,
            extras: None,
            min: None,
            max: None,
            name: None,
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct ViewFields<'a> {
    buffer: Small,
    byte_offset: Option<Size>,
    byte_length: Size,
    byte_stride: Option<Size>,
    #[serde(borrow)]
    extensions: Option<&'a RawValue>,
}

impl ViewFields<'_> {
    fn build<E: Error>(self) -> Result<buffer::View, E> {
        Ok(buffer::View {
            buffer: self.buffer.index(),
            byte_offset: self.byte_offset.map(|offset| offset.0.into()),
            byte_length: self.byte_length.0.into(),
            byte_stride: self.byte_stride.map(|stride| buffer::Stride(stride.0.try_into().unwrap_or(usize::MAX))),
            extensions: parsed::<_, E>(self.extensions, VIEW_EXTENSIONS, "extensions")?,
            extras: None,
            name: None,
            target: None,
        })
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct AnimationFields {
    name: Option<String>,
    extras: Option<Box<RawValue>>,
    channels: Option<Vec<ChannelFields>>,
    samplers: Option<Vec<SamplerFields>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct ChannelFields {
    sampler: Small,
    #[serde(deserialize_with = "target")]
    target: (Small, Checked<Property>),
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct SamplerFields {
    input: Small,
    output: Small,
    interpolation: Option<Checked<Interpolation>>,
}

impl AnimationFields {
    fn build(self) -> Animation {
        let channel = |ChannelFields { sampler, target: (node, path) }| {
            let target = animation::Target { node: node.index(), path, extensions: None, extras: None };
            animation::Channel { sampler: sampler.index(), target, extensions: None, extras: None }
        };
        let sampler = |SamplerFields { input, output, interpolation }| animation::Sampler {
            input: input.index(),
            output: output.index(),
            interpolation: interpolation.unwrap_or_default(),
            extensions: None,
            extras: None,
        };
        let channels = self.channels.unwrap_or_default().into_iter().map(channel).collect();
        let samplers = self.samplers.unwrap_or_default().into_iter().map(sampler).collect();
        Animation { name: self.name, extras: self.extras, channels, samplers, extensions: None }
    }
}

/// `KHR_animation_pointer` names a node's property as `/nodes/3/rotation`. Any other target is invalid.
fn target<'de, D: Deserializer<'de>>(json: D) -> Result<(Small, Checked<Property>), D::Error> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object")]
    struct Fields<'a> {
        #[serde(default, deserialize_with = "index_or_none")]
        node: Option<Small>,
        #[serde(borrow)]
        path: Cow<'a, str>,
        extensions: Option<serde_json::Value>,
    }
    let property = |path: &str| match path {
        "translation" => Some(Property::Translation),
        "rotation" => Some(Property::Rotation),
        "scale" => Some(Property::Scale),
        "weights" => Some(Property::MorphTargetWeights),
        _ => None,
    };
    let Fields { node, path, extensions } = Fields::deserialize(json)?;
    let pointed = || {
        let pointer = extensions.as_ref()?["KHR_animation_pointer"]["pointer"].as_str()?;
        let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
        Some((Whole(node.parse::<u32>().ok()?.into()), property(path)?))
    };
    Ok(node.zip(property(&path)).or_else(pointed).map_or((Whole(0), Invalid), |(node, path)| (node, Valid(path))))
}
