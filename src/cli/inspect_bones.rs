//! What `inspect` says of a file that was retargeted as a humanoid.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::files::file_name;
use crate::import::BoneMap;

fn files(map: &BoneMap) -> Vec<String> {
    map.files.iter().map(|file| file_name(file)).collect()
}

pub(super) fn as_json(map: &BoneMap) -> Value {
    let bones = map.bones.iter().map(|(bone, [from, to])| (bone.clone(), json!({ "from": from, "to": to })));
    json!({ "files": files(map), "scale": map.scale, "bones": bones.collect::<Map<_, _>>() })
}

pub(super) fn report(map: &BoneMap, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nRetargeted from {}, at {:.3} times the size", files(map).join(", "), map.scale)?;
    let rows = map
        .bones
        .iter()
        .map(|(bone, joints)| (bone, joints.each_ref().map(|joint| joint.as_deref().unwrap_or("none"))));
    let width = rows.clone().map(|(_, [from, _])| from.chars().count()).max().unwrap_or(0);
    rows.into_iter().try_for_each(|(bone, [from, to])| writeln!(out, "  {bone:15}  {from:width$} → {to}"))
}
