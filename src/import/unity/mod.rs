//! Unity's text assets: their YAML, a model's `.meta`, and `.anim` clips.

mod anim;
mod asset;
mod meta;
mod yaml;

pub(crate) use anim::{Anim, node_at};
pub(crate) use asset::{Asset, Object, Reference};
pub(crate) use meta::{ClipFlags, Meta, Split};
pub(crate) use yaml::Yaml;
