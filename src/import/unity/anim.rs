//! A `.anim` file's curves. They name joints by path, or a Humanoid's muscles, so they become a clip only on a character.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3, Vec4};

use super::asset::REMEDY;
use super::avatar::{Avatar, Body};
use super::curve::{Curve, parts_of};
use super::description::{position_from_unity, rotation_from_unity};
use super::muscles::is_muscle;
use super::placement::{Placement, Root};
use super::{Asset, ClipFlags, Object, Reference, Yaml, meta};
use crate::error::{Error, Result};
use crate::import::humanoid::BoneNames;
use crate::import::limits::{self, Budget};
use crate::import::oddities::{Oddities, Oddity};
use crate::import::{Model, baking, names};
use crate::rig::{Channel, Clip, Event, Interpolation, Property, Skeleton, Transform, unit_rotation};

/// How the names begin of a Humanoid clip's curves that are not played: its IK goals, root motion node, eyes and jaw.
const UNPLAYED: [&str; 12] = [
    "LeftFootT",
    "LeftFootQ",
    "RightFootT",
    "RightFootQ",
    "LeftHandT",
    "LeftHandQ",
    "RightHandT",
    "RightHandQ",
    "Motion",
    "Left Eye",
    "Right Eye",
    "Jaw ",
];
const ANIMATOR_CLASS: &str = "95";
/// By `m_RotationOrder`. Unity names the first turn first, and glam the outermost.
const EULER_ORDERS: [EulerRot; 6] =
    [EulerRot::ZYX, EulerRot::YZX, EulerRot::XZY, EulerRot::ZXY, EulerRot::YXZ, EulerRot::XYZ];

/// The curve of one property of one transform.
#[derive(Clone, Debug)]
struct Track {
    path: String,
    property: Property,
    euler_order: Option<EulerRot>,
    curve: Curve,
}

#[derive(Clone, Debug)]
pub(crate) struct Anim {
    pub name: String,
    pub duration: f64,
    pub flags: ClipFlags,
    pub events: Vec<Event>,
    /// Why it cannot be played, if so.
    pub obstacle: Option<&'static str>,
    /// Whether it also animates something other than transforms and muscles.
    pub has_other_curves: bool,
    tracks: Vec<Track>,
    /// By name, with the body's `RootT.x` to `RootQ.w`. Empty unless it is a Humanoid clip.
    muscles: HashMap<String, Curve>,
    placement: Placement,
    /// The time of its Additive Reference Pose, and whether that is a pose of another clip.
    reference: Option<(f64, bool)>,
}

impl Anim {
    pub(in crate::import) fn in_asset(asset: &Asset) -> Result<Self> {
        let missing = || Error::new(format!("there is no animation clip in it; if it is cut short, {REMEDY}"));
        Self::of(asset.first("AnimationClip").ok_or_else(missing)?)
    }

    pub fn of(clip: &Object) -> Result<Self> {
        let (fields, mut tracks) = (&clip.fields, Vec::new());
        for (list, property) in [
            ("m_PositionCurves", Property::Translation),
            ("m_RotationCurves", Property::Rotation),
            ("m_EulerCurves", Property::Rotation),
            ("m_ScaleCurves", Property::Scale),
        ] {
            for entry in fields[list].items() {
                let path = names::printable(entry["path"].text().rsplit('/').next().unwrap_or_default());
                let curve =
                    Curve::read(&entry["curve"]).map_err(|error| error.at(format_args!("{list} of `{path}`")))?;
                let order = entry["curve"].number("m_RotationOrder", 4.0)? as usize;
                let euler_order = (list == "m_EulerCurves").then(|| EULER_ORDERS[order.min(5)]);
                let path = entry["path"].text().to_owned();
                tracks.extend(curve.map(|curve| Track { path, property, euler_order, curve }));
            }
        }
        let (mut muscles, mut has_other_curves) = (HashMap::new(), !fields["m_PPtrCurves"].items().is_empty());
        let (floats, mut has_motion_node) = (fields["m_FloatCurves"].items(), false);
        let of_animator = |entry: &Yaml| entry["classID"].text() == ANIMATOR_CLASS;
        let is_humanoid = floats.iter().any(|entry| of_animator(entry) && is_muscle(entry["attribute"].text()));
        for entry in floats {
            let (name, is_human) = (entry["attribute"].text(), is_humanoid && of_animator(entry));
            if is_human && (is_muscle(name) || name.starts_with("RootT.") || name.starts_with("RootQ.")) {
                let curve = Curve::read(&entry["curve"])
                    .map_err(|error| error.at(format_args!("curve `{}`", names::printable(name))))?;
                muscles.extend(curve.map(|curve| (name.to_owned(), curve)));
            } else {
                has_other_curves |= !is_human || !UNPLAYED.iter().any(|start| name.starts_with(start));
                has_motion_node |= is_human && name.starts_with("MotionT.");
            }
        }
        let (settings, spell) = (&fields["m_AnimationClipSettings"], |name: &str| format!("m_{name}"));
        let curves = tracks.iter().map(|track| &track.curve).chain(muscles.values());
        let last_key = curves.fold(0.0, |last, curve| curve.end().max(last));
        let duration = settings.number("m_StopTime", last_key)?;
        if !(0.0..=limits::KEY_SECONDS.into()).contains(&duration) {
            return Err(Error::new(format!("{duration} s is not a clip's length")).at("m_StopTime"));
        }
        let obstacle = match () {
            () if !fields["m_CompressedRotationCurves"].items().is_empty() => Some("its rotations are compressed"),
            () if tracks.is_empty() && muscles.is_empty() => Some("it moves no transform"),
            () => None,
        };
        let reference_time = settings.number("m_AdditiveReferencePoseTime", 0.0)?.clamp(0.0, duration);
        let is_of_another =
            Reference::of(&settings["m_AdditiveReferencePoseClip"]).is_some_and(|clip| !clip.guid.is_empty());
        Ok(Self {
            reference: settings.flag("m_HasAdditiveReferencePose").then_some((reference_time, is_of_another)),
            name: names::given(Some(fields["m_Name"].text())).unwrap_or_else(|| "Clip".to_owned()),
            duration,
            flags: ClipFlags::read(settings, spell)?,
            placement: if has_motion_node { Placement::AS_AUTHORED } else { Placement::read(settings, spell)? },
            events: meta::events(&fields["m_Events"], duration)?,
            obstacle,
            has_other_curves,
            tracks,
            muscles,
        })
    }

    pub fn is_humanoid(&self) -> bool {
        !self.muscles.is_empty()
    }

    /// Whether at least half of its curves lead to a joint. A few fit any rig that has a `Root`.
    pub fn mostly_fits(&self, skeleton: &Skeleton) -> bool {
        self.is_humanoid()
            || 2 * self.tracks.iter().filter_map(|track| node_at(skeleton, &track.path)).count() >= self.tracks.len()
    }

    /// Refuses a character that it cannot play on. Returns the character's avatar, if the clip needs one.
    pub(in crate::import) fn fit<'a>(&self, character: &'a Model, told: &BoneNames) -> Result<Option<Avatar<'a>>> {
        if let Some(obstacle) = self.obstacle {
            return Err(Error::new(format!("{obstacle}; open the FBX file that it came from instead")));
        }
        let model = character.files.path.display();
        if self.is_humanoid() {
            let cause = || {
                format!(
                    "it is a Humanoid clip, and {model} has no spine, head, hands and feet on a human's limbs; if it is a humanoid, name its bones under [humanoid] in the setup"
                )
            };
            let description = character.meta.as_ref().map(|meta| &meta.avatar);
            return Avatar::of(&character.rig, &character.declared, description, told)
                .map(Some)
                .ok_or_else(|| Error::new(cause()));
        }
        if self.tracks.iter().any(|track| node_at(&character.rig.skeleton, &track.path).is_some()) {
            return Ok(None);
        }
        Err(Error::new(format!("none of its paths leads to a joint of {model}; open it with the model that it is for")))
    }

    pub(in crate::import) fn on(
        &self,
        character: &Model,
        avatar: Option<&Avatar>,
        budget: &mut Budget,
        oddities: &mut Oddities,
    ) -> Result<Clip> {
        let skeleton = &character.rig.skeleton;
        let mut channels = avatar.map_or(Ok(Vec::new()), |avatar| self.muscle_channels(skeleton, avatar, budget))?;
        // Unity scales every position, where the rig scales its top nodes.
        let unit = character.metres_per_unit;
        let to_unity = character
            .meta
            .as_ref()
            .map_or(unit, |meta| meta.scale_factor as f32 * if meta.converts_units { unit } else { 1.0 });
        for track in &self.tracks {
            let Some(node) = node_at(skeleton, &track.path) else {
                oddities
                    .note(Oddity::UnmatchedJoint, &names::given(Some(&track.path)).unwrap_or("the root".to_owned()));
                continue;
            };
            if avatar.is_some_and(|avatar| avatar.drives(node)) {
                continue;
            }
            let scale = if skeleton.nodes[node].parent.is_none() { unit } else { 1.0 };
            let (times, mut values, mut last) = (track.curve.sample_times(budget)?, Vec::new(), Quat::IDENTITY);
            for value in times.iter().map(|time| track.curve.at(*time)) {
                match track.property {
                    Property::Translation => {
                        values.extend((position_from_unity(value.truncate()) * scale / to_unity).to_array());
                    }
                    Property::Rotation => {
                        let turn = rotation_from_unity(track.rotation(value));
                        last = if last.dot(turn) < 0.0 { -turn } else { turn };
                        values.extend(last.to_array());
                    }
                    _ => values.extend((value.truncate() * scale).to_array()),
                }
            }
            limits::check_numbers(&values, values.len() / times.len(), "key")
                .map_err(|error| error.at(&skeleton.nodes[node].name))?;
            let (property, interpolation) = (track.property, Interpolation::Linear);
            channels.retain(|other| (other.node, other.property) != (node, property));
            channels.push(Channel { node, property, interpolation, times: times.into(), values: values.into() });
        }
        if self.has_other_curves {
            oddities.note(Oddity::OtherCurves, &self.name);
        }
        let (name, events, looping) = (self.name.clone(), self.events.clone(), Some(self.flags.loop_time));
        let mut clip = Clip { name, start: 0.0, end: self.duration, channels, events, looping, ..Clip::default() };
        match self.reference {
            Some((_, true)) => oddities.note(Oddity::ReferenceInOtherClip, &self.name),
            own => clip.additive_reference = own.map(|(time, _)| time),
        }
        if let Some(avatar) = avatar {
            self.placement.apply(&mut clip, skeleton, &Root::Human(avatar))?;
        }
        Ok(clip)
    }

    fn muscle_channels(&self, skeleton: &Skeleton, avatar: &Avatar, budget: &mut Budget) -> Result<Vec<Channel>> {
        let parts = parts_of(self.duration);
        budget.spend(parts, skeleton.nodes.len() * size_of::<Transform>())?;
        let times: Arc<[f32]> = (0..=parts).map(|part| (self.duration * part as f64 / parts as f64) as f32).collect();
        let pose = |time: &f32| {
            let value = |name: &str| self.muscles.get(name).map(|curve| curve.at(*time).x);
            let number = |name: &str| value(name).unwrap_or(0.0);
            // A clip for a masked layer may not say where the body is, which then stands.
            let centre = Vec3::new(number("RootT.x"), value("RootT.y").unwrap_or(1.0), number("RootT.z"));
            let turn =
                unit_rotation(["RootQ.x", "RootQ.y", "RootQ.z", "RootQ.w"].map(number)).unwrap_or(Quat::IDENTITY);
            avatar.pose(number, Body { centre: position_from_unity(centre), turn: rotation_from_unity(turn) })
        };
        baking::channels(skeleton, &times, &times.iter().map(pose).collect::<Vec<_>>())
    }
}

/// A path starts at the Animator's object, which may be any node, or above them all.
pub(crate) fn node_at(skeleton: &Skeleton, path: &str) -> Option<usize> {
    (0..skeleton.nodes.len()).find(|&node| {
        let mut above = skeleton.ancestry(node).map(|node| skeleton.nodes[node].name.as_str());
        path.rsplit('/').all(|part| above.next() == Some(part))
    })
}

impl Track {
    fn rotation(&self, value: Vec4) -> Quat {
        let Some(order) = self.euler_order else { return unit_rotation(value.to_array()).unwrap_or(Quat::IDENTITY) };
        let [x, y, z, _] = value.to_array().map(f32::to_radians);
        let [a, b, c] = match order {
            EulerRot::ZYX => [z, y, x],
            EulerRot::YZX => [y, z, x],
            EulerRot::XZY => [x, z, y],
            EulerRot::ZXY => [z, x, y],
            EulerRot::YXZ => [y, x, z],
            _ => [x, y, z],
        };
        Quat::from_euler(order, a, b, c)
    }
}
