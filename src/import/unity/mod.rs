//! Unity's text assets: their YAML, a model's `.meta`, and `.anim` clips of transforms or of muscles.

mod anim;
mod asset;
mod avatar;
mod curve;
mod description;
mod meta;
mod muscles;
mod placement;
mod yaml;

pub(crate) use anim::{Anim, node_at};
pub(crate) use asset::{Asset, Object, Reference};
pub(super) use avatar::Avatar;
pub(super) use meta::placed_clips;
pub(crate) use meta::{ClipFlags, Meta, Split};
pub(crate) use yaml::Yaml;
