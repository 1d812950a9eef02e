//! A `.anim` file's curves. They name joints by path, so they become a clip only on a character.

use glam::{EulerRot, Quat, Vec3, Vec4};

use super::asset::REMEDY;
use super::{Asset, ClipFlags, Object, Yaml, meta};
use crate::error::{Error, Result};
use crate::import::limits::{self, Budget};
use crate::import::oddities::{Oddities, Oddity};
use crate::import::{Model, names};
use crate::rig::{Channel, Clip, Event, Interpolation, Property, Skeleton, unit_rotation};

const KEYS_PER_SECOND: f64 = 60.0;
const ANIMATOR_CLASS: &str = "95";
/// By `m_RotationOrder`. Unity names the first turn first, and glam the outermost.
const EULER_ORDERS: [EulerRot; 6] =
    [EulerRot::ZYX, EulerRot::YZX, EulerRot::XZY, EulerRot::ZXY, EulerRot::YXZ, EulerRot::XYZ];

#[derive(Clone, Copy, Debug)]
struct Key {
    time: f64,
    value: Vec4,
    /// An infinite slope makes a step.
    in_slope: Vec4,
    out_slope: Vec4,
}

#[derive(Clone, Debug)]
struct Curve {
    path: String,
    property: Property,
    euler_order: Option<EulerRot>,
    keys: Vec<Key>,
}

#[derive(Clone, Debug)]
pub(crate) struct Anim {
    pub name: String,
    pub duration: f64,
    pub flags: ClipFlags,
    pub events: Vec<Event>,
    /// Why it cannot be played, if so.
    pub obstacle: Option<&'static str>,
    /// Whether it also animates something other than transforms.
    pub has_other_curves: bool,
    curves: Vec<Curve>,
}

impl Anim {
    pub(in crate::import) fn in_asset(asset: &Asset) -> Result<Self> {
        let missing = || Error::new(format!("there is no animation clip in it; if it is cut short, {REMEDY}"));
        Self::of(asset.first("AnimationClip").ok_or_else(missing)?)
    }

    pub fn of(clip: &Object) -> Result<Self> {
        let (fields, mut curves) = (&clip.fields, Vec::new());
        for (list, property) in [
            ("m_PositionCurves", Property::Translation),
            ("m_RotationCurves", Property::Rotation),
            ("m_EulerCurves", Property::Rotation),
            ("m_ScaleCurves", Property::Scale),
        ] {
            for entry in fields[list].items() {
                let path = names::printable(entry["path"].text().rsplit('/').next().unwrap_or_default());
                let keys = keys(&entry["curve"]).map_err(|error| error.at(format_args!("{list} of `{path}`")))?;
                let order = entry["curve"].number("m_RotationOrder", 4.0)? as usize;
                let euler_order = (list == "m_EulerCurves").then(|| EULER_ORDERS[order.min(5)]);
                let path = entry["path"].text().to_owned();
                curves.extend((!keys.is_empty()).then_some(Curve { path, property, euler_order, keys }));
            }
        }
        let (settings, others) = (&fields["m_AnimationClipSettings"], fields["m_FloatCurves"].items());
        let last_key = curves.iter().filter_map(|curve| curve.keys.last()).fold(0.0, |last, key| key.time.max(last));
        let duration = settings.number("m_StopTime", last_key)?;
        if !(0.0..=limits::KEY_SECONDS.into()).contains(&duration) {
            return Err(Error::new(format!("{duration} s is not a clip's length")).at("m_StopTime"));
        }
        let is_muscle = |curve: &Yaml| {
            let name = curve["attribute"].text();
            curve["classID"].text() == ANIMATOR_CLASS
                && ["Front-Back", "Down-Up", "Stretch", "In-Out"].iter().any(|muscle| name.contains(muscle))
        };
        let obstacle = match () {
            () if others.iter().any(is_muscle) => Some("it holds Humanoid muscle curves, which only Unity can play"),
            () if !fields["m_CompressedRotationCurves"].items().is_empty() => Some("its rotations are compressed"),
            () if curves.is_empty() => Some("it moves no transform"),
            () => None,
        };
        Ok(Self {
            name: names::given(Some(fields["m_Name"].text())).unwrap_or_else(|| "Clip".to_owned()),
            duration,
            flags: ClipFlags::read(settings, |name| format!("m_{name}"))?,
            events: meta::events(&fields["m_Events"], duration)?,
            obstacle,
            has_other_curves: !others.is_empty() || !fields["m_PPtrCurves"].items().is_empty(),
            curves,
        })
    }

    /// Refuses a character that has none of its joints.
    pub(in crate::import) fn check_fits(&self, character: &Model) -> Result<()> {
        if let Some(obstacle) = self.obstacle {
            return Err(Error::new(format!("{obstacle}; open the FBX file that it came from instead")));
        }
        if self.curves.iter().any(|curve| node_at(&character.rig.skeleton, &curve.path).is_some()) {
            return Ok(());
        }
        let model = character.files.path.display();
        Err(Error::new(format!("none of its paths leads to a joint of {model}; open it with the model that it is for")))
    }

    pub(in crate::import) fn on(
        &self,
        character: &Model,
        budget: &mut Budget,
        oddities: &mut Oddities,
    ) -> Result<Clip> {
        self.check_fits(character)?;
        let (skeleton, mut channels) = (&character.rig.skeleton, Vec::<Channel>::new());
        // Unity scales every position, where the rig scales its top nodes.
        let unit = character.metres_per_unit;
        let to_unity = character
            .meta
            .as_ref()
            .map_or(unit, |meta| meta.scale_factor as f32 * if meta.converts_units { unit } else { 1.0 });
        for curve in &self.curves {
            let Some(node) = node_at(skeleton, &curve.path) else {
                oddities
                    .note(Oddity::UnmatchedJoint, &names::given(Some(&curve.path)).unwrap_or("the root".to_owned()));
                continue;
            };
            let scale = if skeleton.nodes[node].parent.is_none() { unit } else { 1.0 };
            let (times, mut values, mut last) = (curve.sample_times(budget)?, Vec::new(), Quat::IDENTITY);
            for value in times.iter().map(|time| curve.at(f64::from(*time))) {
                // Unity's space is the model's with X mirrored.
                match curve.property {
                    Property::Translation => {
                        values.extend((value.truncate() * Vec3::new(-1.0, 1.0, 1.0) * scale / to_unity).to_array());
                    }
                    Property::Rotation => {
                        let turn = curve.rotation(value);
                        let turn = Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w);
                        last = if last.dot(turn) < 0.0 { -turn } else { turn };
                        values.extend(last.to_array());
                    }
                    _ => values.extend((value.truncate() * scale).to_array()),
                }
            }
            limits::check_numbers(&values, values.len() / times.len(), "key")
                .map_err(|error| error.at(&skeleton.nodes[node].name))?;
            let (property, interpolation) = (curve.property, Interpolation::Linear);
            channels.retain(|other| (other.node, other.property) != (node, property));
            channels.push(Channel { node, property, interpolation, times: times.into(), values: values.into() });
        }
        if self.has_other_curves {
            oddities.note(Oddity::OtherCurves, &self.name);
        }
        let (name, events, looping) = (self.name.clone(), self.events.clone(), Some(self.flags.loop_time));
        Ok(Clip { name, start: 0.0, end: self.duration, channels, events, looping, ..Clip::default() })
    }
}

/// A path starts at the Animator's object, which may be any node, or above them all.
pub(crate) fn node_at(skeleton: &Skeleton, path: &str) -> Option<usize> {
    (0..skeleton.nodes.len()).find(|&node| {
        let mut above = skeleton.ancestry(node).map(|node| skeleton.nodes[node].name.as_str());
        path.rsplit('/').all(|part| above.next() == Some(part))
    })
}

fn keys(curve: &Yaml) -> Result<Vec<Key>> {
    let key = |key: &Yaml| {
        let parts = ["x", "y", "z", "w"];
        let [x, y, z, w] = parts.map(|part| key["value"].number(part, 0.0).map(|number| number as f32));
        let slope = |name: &str| Vec4::from(parts.map(|part| key[name][part].text().parse().unwrap_or(0.0)));
        let value = Vec4::new(x?, y?, z?, w?);
        Ok(Key { time: key.number("time", 0.0)?, value, in_slope: slope("inSlope"), out_slope: slope("outSlope") })
    };
    let keys = curve["m_Curve"].items().iter().map(key).collect::<Result<Vec<_>>>()?;
    let is_usable = keys.is_sorted_by(|a, b| a.time <= b.time)
        && keys.iter().all(|key| key.time.abs() <= limits::KEY_SECONDS.into());
    if is_usable { Ok(keys) } else { Err(Error::new("the times of its keys are out of order or out of range")) }
}

impl Curve {
    fn sample_times(&self, budget: &mut Budget) -> Result<Vec<f32>> {
        let mut times = vec![self.keys[0].time as f32];
        for pair in self.keys.windows(2) {
            let (from, span) = (pair[0].time, pair[1].time - pair[0].time);
            let is_flat = pair[0].value == pair[1].value && [pair[0].out_slope, pair[1].in_slope] == [Vec4::ZERO; 2];
            let parts = if is_flat { 1 } else { (span * KEYS_PER_SECOND - 0.01).ceil().max(1.0) as usize };
            budget.spend(parts, size_of::<[f32; 5]>())?;
            times.extend((1..=parts).map(|part| (from + span * part as f64 / parts as f64) as f32));
        }
        Ok(times)
    }

    /// A cubic Hermite curve.
    fn at(&self, time: f64) -> Vec4 {
        let next = self.keys.partition_point(|key| key.time as f32 <= time as f32);
        let (from, Some(to)) = (self.keys[next.saturating_sub(1)], self.keys.get(next).filter(|_| next > 0)) else {
            return self.keys[next.saturating_sub(1)].value;
        };
        let span = (to.time - from.time) as f32;
        let t = (time - from.time) as f32 / span;
        let bends = (from.out_slope * (t - 1.0) + to.in_slope * t) * span * t * (t - 1.0);
        let curved = from.value.lerp(to.value, t * t * (3.0 - 2.0 * t)) + bends;
        Vec4::select(bends.is_finite_mask(), curved, from.value)
    }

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
