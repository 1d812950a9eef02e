//! BVH motion capture to a [`Rig`] with one clip and no mesh.

mod hierarchy;
mod motion;
mod stance;
mod start;
mod survey;

use std::path::Path;

use hierarchy::TOP;

use super::humanoid::Humanoid;
use super::limits::{self, Budget};
use super::names;
use super::oddities::Oddities;
use super::resources::refuse_lfs_pointer;
use crate::error::Result;
use crate::rig::Rig;
use crate::text;

pub(super) fn is_bvh(file: &[u8]) -> bool {
    let start = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_start();
    start.get(..9).is_some_and(|word| word.eq_ignore_ascii_case(b"HIERARCHY"))
}

pub(super) fn read(path: &Path, bytes: &[u8], oddities: &mut Oddities) -> Result<Rig> {
    limits::check(bytes.len(), limits::FILE_BYTES, "bytes")?;
    refuse_lfs_pointer(bytes)?;
    let text = text::decode(bytes)?;
    let mut words = hierarchy::Words::of(&text);
    let (skeleton, joints) = hierarchy::read(&mut words)?;
    names::note_repeated_nodes(&skeleton, oddities);
    let name = names::for_only_clip(path);
    let clip = motion::read(words, &skeleton, &joints, name, &mut Budget::new(bytes.len()), oddities)?;
    let mut rig = Rig { skeleton, clips: vec![clip], ..Rig::default() };
    if let Some(human) = Humanoid::in_any_pose(&rig) {
        let root = rig.skeleton.ancestry(human.hips).take_while(|node| *node != TOP).last().unwrap_or(human.hips);
        start::turn_y_up(&mut rig, &human, root);
        start::move_to_the_origin(&mut rig, &human, root);
        stance::stand(&mut rig, &human, root);
    }
    Ok(rig)
}
