//! Animations, as clips with their events.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Quat;
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{Animation, Root, animation};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::data::Data;
use super::nodes::Tree;
use super::schema::{Shape, item};
use crate::error::{Error, Result};
use crate::import::oddities::{Oddities, Oddity};
use crate::import::{limits, names};
use crate::rig::{Channel, Clip, Event, Interpolation, Property, unit_rotation};

pub(super) fn read(
    document: &Root,
    tree: &Tree,
    file_stem: &str,
    data: &mut Data<'_>,
    oddities: &mut Oddities,
) -> Result<Vec<Clip>> {
    limits::check_clip_count(document.animations.len(), document.nodes.len())?;
    let names = match document.animations.len() {
        // A VRM Animation is known by its file. Exporters give the clip inside a stock name, or none.
        1 if super::vrm::is_animation(document) => vec![file_stem.to_owned()],
        _ => clip_names(&document.animations, file_stem, oddities),
    };
    let mut reader = Reader { tree, data, oddities, keys: 0, rotations: vec![None; document.accessors.len()] };
    let clip = |(index, (animation, name)): (usize, (&Animation, String))| {
        let here = |error: Error| error.at(names::place("animation", index, animation.name.as_deref()));
        reader.clip(animation, name).map_err(here)
    };
    document.animations.iter().zip(names).enumerate().map(clip).collect()
}

/// Step or linear rotation keys, of unit length and each on the same side as the one before.
#[derive(Clone)]
struct Rotations {
    values: Arc<[f32]>,
    had_zeros: bool,
}

impl Rotations {
    fn tidy(numbers: &[f32]) -> Self {
        let mut values = Arc::<[f32]>::from(numbers);
        let mut had_zeros = false;
        let mut previous: Option<Quat> = None;
        for key in Arc::make_mut(&mut values).as_chunks_mut().0 {
            let unit = unit_rotation(*key);
            had_zeros |= unit.is_none();
            let mut rotation = unit.unwrap_or(Quat::IDENTITY);
            if previous.is_some_and(|previous| previous.dot(rotation) < 0.0) {
                rotation = -rotation;
            }
            (*key, previous) = (rotation.to_array(), Some(rotation));
        }
        Self { values, had_zeros }
    }
}

struct Reader<'a, 'data> {
    tree: &'a Tree,
    data: &'a mut Data<'data>,
    oddities: &'a mut Oddities,
    keys: usize,
    /// By accessor.
    rotations: Vec<Option<Rotations>>,
}

impl Reader<'_, '_> {
    fn clip(&mut self, animation: &Animation, name: String) -> Result<Clip> {
        let mut channels: Vec<Channel> = Vec::with_capacity(animation.channels.len());
        let mut slots = HashMap::with_capacity(animation.channels.len());
        for (index, source) in animation.channels.iter().enumerate() {
            let channel = self.channel(animation, source, &name);
            let Some(channel) = channel.map_err(|error| error.at(format_args!("channel {index}")))? else { continue };
            let slot = *slots.entry((channel.node, channel.property as u8)).or_insert(channels.len());
            if slot == channels.len() {
                channels.push(channel);
            } else {
                self.oddities.note(Oddity::RepeatedChannel, &name);
                channels[slot] = channel;
            }
        }

        let ends = || channels.iter().flat_map(|channel| [channel.times[0], channel.times[channel.times.len() - 1]]);
        let [start, end] = [f32::min, f32::max].map(|pick| ends().reduce(pick).map_or(0.0, f64::from));
        if channels.is_empty() {
            self.oddities.note(Oddity::EmptyClip, &name);
        } else if start < end && start.abs() > 1e-4 {
            self.oddities.note(Oddity::LateStart, &name);
        }
        let events = read_events(animation.extras.as_deref(), &name, start..=end, self.oddities);
        Ok(Clip { name, start, end, channels, events, ..Clip::default() })
    }

    /// None for a channel that has nothing to move.
    fn channel(&mut self, animation: &Animation, source: &animation::Channel, clip: &str) -> Result<Option<Channel>> {
        let Some((file_index, property)) = target(&source.target) else {
            self.oddities.note(Oddity::IgnoredChannel, clip);
            return Ok(None);
        };
        let node = self.tree.node(file_index)?;
        let target = &self.tree.skeleton.nodes[node];
        let (shape, width, label) = match property {
            Property::Translation => (Shape::Vec3, 3, "translation"),
            Property::Rotation => (Shape::Vec4, 4, "rotation"),
            Property::Scale => (Shape::Vec3, 3, "scale"),
            Property::MorphWeights => (Shape::Scalar, target.morphs.len(), "morph weights"),
        };
        if width == 0 {
            self.oddities.note(Oddity::MorphKeysWithoutTargets, &target.name);
            return Ok(None);
        }
        let here = |error: Error| error.at(format_args!("{label} of `{}`", target.name));
        let sampler = item(&animation.samplers, source.sampler.value(), "sampler").map_err(here)?;
        let (interpolation, numbers_per_key) = match sampler.interpolation {
            Valid(animation::Interpolation::Step) => (Interpolation::Step, width),
            Valid(animation::Interpolation::Linear) => (Interpolation::Linear, width),
            Valid(animation::Interpolation::CubicSpline) => (Interpolation::CubicSpline, width * 3),
            Invalid => return Err(here(Error::new("its interpolation is not STEP, LINEAR or CUBICSPLINE"))),
        };
        let times = self.times(sampler.input.value()).map_err(|error| here(error.at("times")))?;
        let mut values = self.values(sampler.output.value(), shape, times.len(), numbers_per_key).map_err(here)?;
        if property == Property::Rotation {
            values = self.rotation_keys(sampler.output.value(), values, interpolation, clip);
        }
        Ok(Some(Channel { node, property, interpolation, times, values }))
    }

    fn times(&mut self, accessor: usize) -> Result<Arc<[f32]>> {
        let times = self.data.numbers(accessor, Shape::Scalar)?;
        self.keys += times.len();
        limits::check(self.keys, limits::KEYS, "keys")?;
        limits::check_numbers(&times, 1, "key")?;
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            let cause = format!("the times are out of order: {} s comes after {} s", times[key + 1], times[key]);
            return Err(Error::new(cause).at(format_args!("key {}", key + 1)));
        }
        let (first, last) = times.first().zip(times.last()).ok_or_else(|| Error::new("there are no keys"))?;
        match [*first, *last].into_iter().find(|time| time.abs() > limits::KEY_SECONDS) {
            Some(time) => Err(Error::new(format!("a key at {time} s is over the limit of {} s", limits::KEY_SECONDS))),
            None => Ok(times),
        }
    }

    fn values(&mut self, accessor: usize, shape: Shape, keys: usize, numbers_per_key: usize) -> Result<Arc<[f32]>> {
        let values = self.data.numbers(accessor, shape)?;
        let needed = keys.saturating_mul(numbers_per_key);
        if values.len() != needed {
            let [found, needed] = [values.len(), needed].map(|numbers| numbers / shape.multiplicity());
            return Err(Error::new(format!("accessor {accessor} has {found} values, but {keys} keys need {needed}")));
        }
        limits::check_numbers(&values, numbers_per_key, "key")?;
        Ok(values)
    }

    fn rotation_keys(&mut self, accessor: usize, raw: Arc<[f32]>, kind: Interpolation, clip: &str) -> Arc<[f32]> {
        if kind == Interpolation::CubicSpline {
            // Signs shape a cubic curve, so they stay as authored and the fault stays visible.
            let keys = raw.chunks(12).map(|key| Quat::from_slice(&key[4..]));
            if keys.clone().zip(keys.skip(1)).any(|(from, to)| from.dot(to) < -0.5) {
                self.oddities.note(Oddity::FlippedCubicRotation, clip);
            }
            return raw;
        }
        let rotations = self.rotations[accessor].get_or_insert_with(|| Rotations::tidy(&raw));
        if rotations.had_zeros {
            self.oddities.note(Oddity::ZeroRotationKey, clip);
        }
        rotations.values.clone()
    }
}

/// The node's index in the file, and its property.
fn target(target: &animation::Target) -> Option<(usize, Property)> {
    let property = match target.path {
        Valid(animation::Property::Translation) => Property::Translation,
        Valid(animation::Property::Rotation) => Property::Rotation,
        Valid(animation::Property::Scale) => Property::Scale,
        Valid(animation::Property::MorphTargetWeights) => Property::MorphWeights,
        Invalid => return None,
    };
    Some((target.node.value(), property))
}

fn clip_names(animations: &[Animation], file_stem: &str, oddities: &mut Oddities) -> Vec<String> {
    let name_of = |(index, animation): (usize, &Animation)| match names::given(animation.name.as_deref()) {
        // Blender turns Mixamo's name into `Armature|mixamo.com|Layer0`.
        Some(name) if name.split('|').any(|part| part.starts_with("mixamo.com")) => file_stem.to_owned(),
        Some(name) => name,
        None => {
            let name = if animations.len() == 1 { file_stem.to_owned() } else { format!("Clip {index}") };
            oddities.note(Oddity::UnnamedClip, &name);
            name
        }
    };
    let mut names: Vec<String> = animations.iter().enumerate().map(name_of).collect();
    for renamed in names::number_repeats(&mut names.iter_mut().collect::<Vec<_>>()) {
        oddities.note(Oddity::RepeatedClipName, &names[renamed]);
    }
    names
}

/// A time typed as 0.833 still counts as the clip's last key.
const EVENT_SLACK_SECONDS: f64 = 1e-3;

#[derive(Deserialize)]
struct Extras<'a> {
    #[serde(borrow)]
    events: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct EventEntry {
    time: f64,
    name: String,
}

/// The events in an animation's `extras`.
fn read_events(
    extras: Option<&RawValue>,
    clip: &str,
    range: RangeInclusive<f64>,
    oddities: &mut Oddities,
) -> Vec<Event> {
    let extras = extras.map(RawValue::get).filter(|json| json.starts_with('{'));
    let Some(Ok(Extras { events: Some(list) })) = extras.map(serde_json::from_str) else { return Vec::new() };
    // A custom property in Blender is easiest to type as text, and is then exported as a string.
    let text: Option<String> = serde_json::from_str(list.get()).ok();
    let Ok(entries) = serde_json::from_str::<Vec<&RawValue>>(text.as_deref().unwrap_or(list.get())) else {
        oddities.note(Oddity::UnreadableEvents, clip);
        return Vec::new();
    };

    let mut events = Vec::new();
    for entry in entries {
        let entry = serde_json::from_str::<EventEntry>(entry.get()).ok();
        let Some((written, name)) = entry.and_then(|entry| Some((entry.time, names::given(Some(&entry.name))?))) else {
            oddities.note(Oddity::UnreadableEvents, clip);
            continue;
        };
        let time = written.clamp(*range.start(), *range.end());
        if (time - written).abs() > EVENT_SLACK_SECONDS {
            oddities.note(Oddity::EventOutsideClip, clip);
        }
        events.push(Event { time, name });
    }
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    events
}
