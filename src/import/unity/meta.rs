//! A model's `.meta`: how Unity cuts its takes into clips, and which joints make its avatar.

use std::collections::HashMap;

use twox_hash::XxHash64;

use super::Yaml;
use super::asset::REMEDY;
use super::avatar::Avatar;
use super::description::Description;
use super::placement::{Placement, Root};
use crate::error::{Error, Result};
use crate::import::humanoid::{BoneNames, Declared};
use crate::import::names;
use crate::import::resources::refuse_lfs_pointer;
use crate::rig::{Clip, Event, Rig};
use crate::text;

const ANIMATION_CLIP_CLASS: &str = "74";
const HUMANOID: &str = "3";

/// The boxes of a clip's inspector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ClipFlags {
    pub loop_time: bool,
    pub loop_pose: bool,
    /// Bake Into Pose, for the position on the ground and for the rotation.
    pub bakes_travel: bool,
    pub bakes_turn: bool,
    pub mirror: bool,
    pub cycle_offset: f64,
}

impl ClipFlags {
    /// A `.meta` and a `.anim` spell the same fields differently.
    pub(super) fn read(fields: &Yaml, spell: fn(&str) -> String) -> Result<Self> {
        let flag = |name: &str| fields.flag(&spell(name));
        Ok(Self {
            loop_time: flag("LoopTime"),
            loop_pose: flag("LoopTime") && flag("LoopBlend"),
            bakes_travel: flag("LoopBlendPositionXZ"),
            bakes_turn: flag("LoopBlendOrientation"),
            mirror: flag("Mirror"),
            cycle_offset: fields.number(&spell("CycleOffset"), 0.0)?,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Split {
    pub name: String,
    pub take: String,
    /// The first and the last frame, at the FBX file's rate and on its time axis.
    pub frames: [f64; 2],
    /// The frame of its Additive Reference Pose, if it has one.
    pub reference_frame: Option<f64>,
    pub flags: ClipFlags,
    pub placement: Placement,
    /// With times from 0 to 1.
    pub events: Vec<Event>,
    /// The params that its curves drive.
    pub curves: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Meta {
    pub splits: Vec<Split>,
    /// Unity keeps the IDs of renamed and deleted clips too.
    clip_names: HashMap<i64, String>,
    pub is_humanoid: bool,
    pub avatar: Description,
    /// The name of a Generic rig's Root node, or empty.
    pub root_node: String,
    pub has_motion_node: bool,
    /// The GUID of the model whose avatar it uses, or empty.
    pub avatar_source: String,
    pub scale_factor: f64,
    pub converts_units: bool,
}

impl Meta {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        refuse_lfs_pointer(bytes)?;
        let document = Yaml::parse(&text::decode(bytes)?, 1)?;
        let importer = &document["ModelImporter"];
        if !document.has("guid") || (importer.has("animations") && !importer.has("meshes")) {
            return Err(Error::new(format!("it is damaged or cut short; {REMEDY}")));
        }
        let recycled = importer["fileIDToRecycleName"].pairs().iter().map(|(id, name)| (id.as_str(), name.text()));
        let recycled = recycled.filter(|(id, _)| id.len() == 7 && id.starts_with(ANIMATION_CLIP_CLASS));
        let table = importer["internalIDToNameTable"].entries();
        let table = table.map(|(first, name)| (first[ANIMATION_CLIP_CLASS].text(), name.text()));
        let clips = importer["animations"]["clipAnimations"].items();
        let in_splits = clips.iter().map(|clip| (clip["internalID"].text(), clip["name"].text()));
        // Of an ID that is listed twice, the last is right.
        let named =
            recycled.chain(table).chain(in_splits).filter_map(|(id, name)| Some((id.parse().ok()?, name.to_owned())));

        let split = |clip: &Yaml| {
            split(clip).map_err(|error| error.at(format_args!("clip {}", text::quoted(clip["name"].text()))))
        };
        let meshes = &importer["meshes"];
        Ok(Self {
            splits: clips.iter().map(split).collect::<Result<_>>()?,
            clip_names: named.collect(),
            is_humanoid: importer["animationType"].text() == HUMANOID,
            avatar: Description::read(&importer["humanDescription"])?,
            root_node: importer["humanDescription"]["rootMotionBoneName"].text().to_owned(),
            has_motion_node: !importer["animations"]["motionNodeName"].text().is_empty(),
            avatar_source: importer["lastHumanDescriptionAvatarSource"]["guid"].text().to_owned(),
            scale_factor: meshes.number("globalScale", 1.0)?,
            converts_units: meshes["useFileScale"].text() != "0",
        })
    }

    /// The name of the clip with this ID: as listed, else that of the split or the take whose name hashes to it.
    pub fn clip_name<'a>(&'a self, id: i64, takes: &'a [String]) -> Option<&'a str> {
        let hashes_to_id =
            |name: &&str| XxHash64::oneshot(0, format!("Type:AnimationClip->{name}0").as_bytes()) as i64 == id;
        let splits = self.splits.iter().flat_map(|split| [split.name.as_str(), split.take.as_str()]);
        let mut known = splits.chain(takes.iter().map(String::as_str)).chain(["mixamo.com", "Take 001"]);
        self.clip_names.get(&id).map(String::as_str).or_else(|| known.find(hashes_to_id))
    }
}

fn split(clip: &Yaml) -> Result<Split> {
    let frames = [clip.number("firstFrame", 0.0)?, clip.number("lastFrame", 0.0)?];
    if frames[1] < frames[0] {
        return Err(Error::new(format!("it ends at frame {}, before it starts at {}", frames[1], frames[0])));
    }
    let spell = |name: &str| name[..1].to_lowercase() + &name[1..];
    Ok(Split {
        name: clip["name"].text().to_owned(),
        take: clip["takeName"].text().to_owned(),
        frames,
        flags: ClipFlags::read(clip, spell)?,
        reference_frame: clip
            .flag("hasAdditiveReferencePose")
            .then(|| clip.number("additiveReferencePoseFrame", 0.0))
            .transpose()?,
        placement: Placement::read(clip, spell)?,
        events: events(&clip["events"], 1.0)?,
        curves: clip["curves"].items().iter().map(|curve| names::printable(curve["name"].text())).collect(),
    })
}

/// In order, from 0 to `end`, each named for the function that it calls.
pub(super) fn events(list: &Yaml, end: f64) -> Result<Vec<Event>> {
    let event = |event: &Yaml| {
        let name = names::given(Some(event["functionName"].text())).unwrap_or_else(|| "event".to_owned());
        Ok(Event { time: event.number("time", 0.0)?.clamp(0.0, end), name })
    };
    let mut events = list.items().iter().map(event).collect::<Result<Vec<_>>>()?;
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok(events)
}

/// The clips of an FBX file, placed as its `.meta` says.
pub(in crate::import) fn placed_clips(
    meta: &Meta,
    rig: &Rig,
    declared: &Declared,
    written_names: &[String],
) -> Result<Vec<Clip>> {
    let (mut clips, skeleton) = (rig.clips.clone(), &rig.skeleton);
    // A Root Motion Node takes the place of these settings.
    if meta.has_motion_node {
        return Ok(clips);
    }
    let avatar = meta.is_humanoid.then(|| Avatar::of(rig, declared, Some(&meta.avatar), &BoneNames::new())).flatten();
    let root_node = || skeleton.nodes.iter().position(|node| node.name == meta.root_node).filter(|_| !meta.is_humanoid);
    let Some(root) = avatar.as_ref().map(Root::Human).or_else(|| root_node().map(Root::Node)) else { return Ok(clips) };
    for (clip, name) in clips.iter_mut().zip(written_names) {
        let placement = meta.splits.iter().find(|split| split.name == *name).map(|split| split.placement);
        placement
            .unwrap_or_default()
            .apply(clip, skeleton, &root)
            .map_err(|error| error.at(format_args!("clip `{name}` of its .meta")))?;
    }
    Ok(clips)
}
