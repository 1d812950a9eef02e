//! A capture's first line.

use serde::Deserialize;
use serde_json::{Value, json};

use super::mistakes::{self, is_half_written, wrong_count};
use super::space::Space;
use crate::error::{Error, Result};
use crate::game::About;
use crate::text::{quoted, six_decimals};
use crate::trace::Joint;

const FORMAT: &str = "fadescope capture";
const VERSION: u32 = 1;
const MOST_JOINTS: usize = 4096;

#[derive(Debug)]
pub(crate) struct Header {
    pub about: About,
    pub(super) space: Space,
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

impl Header {
    pub fn parse(line: &[u8]) -> Result<Self> {
        check_stamp(line)?;
        let Fields { source, character, handed, up, unit, joints, rest, model } = mistakes::parse(line)?;
        let unit = Some(unit.unwrap_or(1.0)).filter(|unit| (1e-9..=1e9).contains(unit));
        let space = Space {
            is_left_handed: is_second(handed, ["right", "left"]).map_err(|error| error.at("`handed`"))?,
            is_z_up: is_second(up, ["y", "z"]).map_err(|error| error.at("`up`"))?,
            unit: unit.ok_or_else(|| Error::new("expected the metres in one unit, such as 0.01").at("`unit`"))?,
        };
        let joints = tree(joints.unwrap_or_default())?;
        let mut header = Self { about: About { source, character, model, joints, rest: None }, space };
        if let Some(mut rest) = rest.filter(|rest| !rest.is_empty()) {
            header.convert(&mut rest).map_err(|error| error.at("`rest`"))?;
            header.about.rest = Some(rest.into_iter().map(|number| number as f32).collect());
        }
        Ok(header)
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
    let mut header = plain_header(about, name);
    if let Some(about) = about.filter(|about| !about.joints.is_empty()) {
        header["joints"] = about.joints.iter().map(|one| joint(&one.name, one.parent)).collect();
        if let Some(rest) = &about.rest {
            header["rest"] = rest.iter().map(|number| six_decimals(f64::from(*number))).collect();
        }
    }
    header
}

/// A header with no joints. Without `about`, fadescope is the source.
pub(super) fn plain_header(about: Option<&About>, name: &str) -> Value {
    let own = concat!("fadescope ", env!("CARGO_PKG_VERSION"));
    let source = about.map_or(Some(own), |about| about.source.as_deref());
    json!({ "format": FORMAT, "version": VERSION, "source": source, "character": name })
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

fn check_stamp(line: &[u8]) -> Result<()> {
    let foreign =
        || Error::new(format!(r#"this is not a capture, which begins {{"format":"{FORMAT}","version":{VERSION}}}"#));
    if is_half_written(line) {
        return Err(Error::new("the header ends early; it is one JSON object on one line"));
    }
    let stamp: Stamp = if line.starts_with(b"{") { mistakes::parse(line)? } else { return Err(foreign()) };
    match (stamp.format.as_deref(), stamp.version) {
        (Some(FORMAT), Some(version)) if version == f64::from(VERSION) => Ok(()),
        (Some(FORMAT), Some(newer)) if newer > f64::from(VERSION) => Err(Error::new(format!(
            "this capture is of version {newer}, for a newer fadescope; this one reads version {VERSION}"
        ))),
        (Some(FORMAT), _) => Err(Error::new(format!("expected {VERSION}")).at("`version`")),
        _ => Err(foreign()),
    }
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
