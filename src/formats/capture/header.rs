//! A capture's first line.

use glam::Vec3;
use serde::Deserialize;
use serde_json::{Value, json};

use super::lists::{List, items};
use super::mistakes::{self, is_half_written, wrong_count};
use super::space::Space;
use crate::character::MixRule;
use crate::error::{Error, Result};
use crate::game::About;
use crate::rig::{Transform, unit_rotation};
use crate::text::{quoted, six_decimals};
use crate::trace::Joint;

const FORMAT: &str = "fadescope capture";
const VERSION: u32 = 2;
const MIXINGS: [&str; 2] = ["pairwise", "from_rest"];
const MOST_JOINTS: usize = 4096;

#[derive(Debug)]
pub(crate) struct Header {
    pub about: About,
    pub(super) space: Space,
    pub(super) version: u32,
}

#[derive(Deserialize)]
struct Stamp {
    format: Option<String>,
    version: Option<f64>,
}

#[derive(Deserialize)]
struct Fields {
    source: Option<String>,
    character: Option<String>,
    handed: Option<String>,
    up: Option<String>,
    unit: Option<f64>,
    joints: Option<Vec<JointFields>>,
    rest: Option<Vec<f64>>,
    model: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `name`")]
struct JointFields {
    name: String,
    parent: Option<f64>,
}

/// What version 2 adds.
#[derive(Deserialize)]
struct MixFields {
    joints: Option<Vec<LocalFields>>,
    mixing: Option<String>,
    normalize: Option<bool>,
    root_motion: Option<bool>,
    own_unit: Option<f64>,
}

#[derive(Deserialize)]
struct LocalFields {
    local: Option<List<f32>>,
}

impl Header {
    pub fn parse(line: &[u8]) -> Result<Self> {
        let version = version(line)?;
        let Fields { source, character, handed, up, unit, joints, rest, model } = mistakes::parse(line)?;
        let space = Space {
            is_left_handed: is_second(handed, ["right", "left"]).map_err(|error| error.at("`handed`"))?,
            is_z_up: is_second(up, ["y", "z"]).map_err(|error| error.at("`up`"))?,
            unit: checked_unit(unit.unwrap_or(1.0)).map_err(|error| error.at("`unit`"))?,
        };
        let joints = tree(joints.unwrap_or_default())?;
        let mut about = About { source, character, model, joints, tells_its_tree: version > 1, ..About::default() };
        if version > 1 {
            let MixFields { joints, mixing, normalize, root_motion, own_unit } = mistakes::parse(line)?;
            let own_unit = checked_unit(own_unit.unwrap_or(space.unit)).map_err(|error| error.at("`own_unit`"))?;
            about.own_unit = Some(own_unit as f32).filter(|unit| *unit != 1.0);
            let is_from_rest = is_second(mixing, MIXINGS).map_err(|error| error.at("`mixing`"))?;
            about.mix_rule = MixRule { is_from_rest, normalizes: normalize == Some(true) };
            about.has_root_motion = root_motion == Some(true);
            about.locals = locals(joints.unwrap_or_default(), space)?;
        }
        let mut header = Self { about, space, version };
        if let Some(mut rest) = rest.filter(|rest| !rest.is_empty()) {
            header.convert(&mut rest).map_err(|error| error.at("`rest`"))?;
            header.about.rest = Some(rest.into_iter().map(|number| number as f32).collect());
        }
        Ok(header)
    }

    /// A joint's index, as a line gives it.
    pub(super) fn joint(&self, index: f64) -> Result<usize> {
        let count = self.about.joints.len();
        let unknown = || Error::new(format!("there is no joint {index}; the header lists {count}, counted from 0"));
        Some(index as usize).filter(|joint| *joint < count && *joint as f64 == index).ok_or_else(unknown)
    }

    /// Takes a transform for each joint into fadescope's space.
    pub(super) fn convert(&self, pose: &mut [f64]) -> Result<()> {
        let joints = &self.about.joints;
        if joints.is_empty() {
            return Err(Error::new("the header lists no `joints` for it"));
        }
        if pose.len() != 7 * joints.len() {
            return Err(wrong_count(
                pose,
                7 * joints.len(),
                &format!(" for each of the header's {} joints", joints.len()),
            ));
        }
        for (numbers, joint) in pose.chunks_exact_mut(7).zip(joints) {
            let failed = |cause| Error::new(cause).at(format_args!("joint {}", quoted(&joint.name)));
            let (at, turn) = self.space.transform(numbers).map_err(failed)?;
            at.write_to_slice(numbers);
            turn.write_to_slice(&mut numbers[3..]);
        }
        Ok(())
    }
}

/// The header for frames that are written with just the poses that they carry, if any. `name` is the character's.
pub(crate) fn reported_header(about: Option<&About>, name: &str) -> Value {
    let (mut header, is_told) = (plain_header(about, name), about.is_some_and(|about| about.tells_its_tree));
    if let Some(about) = about.filter(|about| !about.joints.is_empty()) {
        header["joints"] = about.joints.iter().map(|one| joint(&one.name, one.parent)).collect();
        if let Some(rest) = &about.rest {
            header["rest"] = rest.iter().map(|number| six_decimals(f64::from(*number))).collect();
        }
        for (index, Transform { translation, rotation, scale }) in about.locals.iter().enumerate() {
            let numbers = [&translation.to_array()[..], &rotation.to_array(), &scale.to_array()].concat();
            header["joints"][index]["local"] = json!(List(numbers));
        }
    }
    if let Some(MixRule { is_from_rest, normalizes }) = about.map(|about| about.mix_rule).filter(|_| is_told) {
        (header["mixing"], header["normalize"]) = (MIXINGS[usize::from(is_from_rest)].into(), normalizes.into());
        header["version"] = VERSION.into();
        if about.is_some_and(|about| about.has_root_motion) {
            header["root_motion"] = true.into();
        }
        if let Some(unit) = about.and_then(|about| about.own_unit) {
            header["own_unit"] = unit.into();
        }
    }
    header
}

/// A header with no joints, of the first version. Without `about`, fadescope is the source.
pub(super) fn plain_header(about: Option<&About>, name: &str) -> Value {
    let own = concat!("fadescope ", env!("CARGO_PKG_VERSION"));
    let source = about.map_or(Some(own), |about| about.source.as_deref());
    json!({ "format": FORMAT, "version": 1, "source": source, "character": name })
}

pub(super) fn joint(name: &str, parent: Option<usize>) -> Value {
    parent.map_or(json!({ "name": name }), |parent| json!({ "name": name, "parent": parent }))
}

/// A header that names no file, so that what came over a connection never opens one.
pub(crate) fn without_model(line: &[u8]) -> Vec<u8> {
    let mut fields: serde_json::Map<_, _> = serde_json::from_slice(line).unwrap_or_default();
    match fields.shift_remove("model") {
        Some(_) => serde_json::Value::Object(fields).to_string().into_bytes(),
        None => line.to_vec(),
    }
}

fn version(line: &[u8]) -> Result<u32> {
    let foreign = || {
        Error::new(format!(
            r#"this is not a game's recording, which begins {{"format":"{FORMAT}","version":{VERSION}}}"#
        ))
    };
    if is_half_written(line) {
        return Err(Error::new("the header ends early; it is one JSON object on one line"));
    }
    let stamp: Stamp = if line.starts_with(b"{") { mistakes::parse(line)? } else { return Err(foreign()) };
    match (stamp.format.as_deref(), stamp.version) {
        (Some(FORMAT), Some(version @ (1.0 | 2.0))) => Ok(version as u32),
        (Some(FORMAT), Some(newer)) if newer > f64::from(VERSION) => Err(Error::new(format!(
            "this recording is of version {newer}, for a newer fadescope; this one reads up to version {VERSION}"
        ))),
        (Some(FORMAT), _) => Err(Error::new(format!("expected 1 or {VERSION}")).at("`version`")),
        _ => Err(foreign()),
    }
}

fn checked_unit(unit: f64) -> Result<f64> {
    (1e-9..=1e9)
        .contains(&unit)
        .then_some(unit)
        .ok_or_else(|| Error::new("expected the metres in one unit, such as 0.01"))
}

fn is_second(word: Option<String>, [first, second]: [&str; 2]) -> Result<bool> {
    match word {
        Some(word) if word.eq_ignore_ascii_case(second) => Ok(true),
        Some(word) if !word.eq_ignore_ascii_case(first) => {
            Err(Error::new(format!("expected `{first}` or `{second}`, found {}", quoted(&word))))
        }
        _ => Ok(false),
    }
}

/// Either every joint has one, or none has.
fn locals(joints: Vec<LocalFields>, space: Space) -> Result<Vec<Transform>> {
    if joints.iter().all(|joint| joint.local.is_none()) {
        return Ok(Vec::new());
    }
    let local = |(index, LocalFields { local }): (usize, LocalFields)| {
        let wrong = |cause: &str| Error::new(cause).at(format_args!("`joints[{index}].local`"));
        let [x, y, z, qx, qy, qz, qw, sx, sy, sz] = items(local)[..] else {
            return Err(wrong("expected ten numbers for every joint: a position, a rotation x y z w and a scale"));
        };
        let rotation =
            unit_rotation([qx, qy, qz, qw]).ok_or_else(|| wrong("its fourth to seventh numbers are no rotation"))?;
        let (translation, scale) = (space.point(Vec3::new(x, y, z)), space.scale(Vec3::new(sx, sy, sz)));
        Ok(Transform { translation, rotation: space.rotation(rotation), scale })
    };
    joints.into_iter().enumerate().map(local).collect()
}

fn tree(fields: Vec<JointFields>) -> Result<Vec<Joint>> {
    let count = fields.len();
    if count > MOST_JOINTS {
        return Err(Error::new(format!("there are {count}, and the limit is {MOST_JOINTS}")).at("`joints`"));
    }
    let bad_parent = |index: usize, cause: String| Error::new(cause).at(format_args!("`joints[{index}].parent`"));
    let joint = |(index, JointFields { name, parent }): (usize, JointFields)| {
        // Most engines give a root the parent -1.
        let parent = parent.filter(|parent| *parent != -1.0);
        if let Some(wrong) = parent.filter(|parent| parent.fract() != 0.0 || !(0.0..count as f64).contains(parent)) {
            return Err(bad_parent(index, format!("there is no joint {wrong}; they count from 0 to {}", count - 1)));
        }
        let name = if name.is_empty() { format!("#{index}") } else { name.replace(char::is_control, " ") };
        Ok(Joint { name, parent: parent.map(|parent| parent as usize) })
    };
    let joints: Vec<Joint> = fields.into_iter().enumerate().map(joint).collect::<Result<_>>()?;
    let mut seen_from = vec![usize::MAX; count];
    for start in 0..count {
        for joint in std::iter::successors(Some(start), |joint| joints[*joint].parent) {
            match seen_from[joint] {
                usize::MAX => seen_from[joint] = start,
                earlier if earlier < start => break,
                _ => return Err(bad_parent(joint, format!("{} is its own ancestor", quoted(&joints[joint].name)))),
            }
        }
    }
    Ok(joints)
}
