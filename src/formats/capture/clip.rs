//! A clip's line.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Header;
use super::lists::List;
use crate::error::{Error, Result};
use crate::rig::{Channel, Clip, Interpolation, Property, unit_rotation};
use crate::text::quoted;

const PATHS: [(&str, Property); 3] =
    [("position", Property::Translation), ("rotation", Property::Rotation), ("scale", Property::Scale)];
/// In seconds.
const LONGEST: f64 = 86_400.0;
/// A line is written with about so many numbers, which keeps it within the limit.
const NUMBERS_A_LINE: usize = 1 << 18;

#[derive(Debug, Deserialize, Serialize)]
#[serde(expecting = "an object with a `name`, a `duration` and `tracks`")]
pub(super) struct ClipLine {
    pub name: String,
    duration: Option<f64>,
    #[serde(rename = "loop")]
    looping: Option<bool>,
    #[serde(skip_serializing)]
    additive: Option<bool>,
    tracks: Option<Vec<Track>>,
    pub more: Option<bool>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(expecting = "an object with a `joint`, a `path`, `times` and `values`")]
struct Track {
    joint: f64,
    path: String,
    times: List<f32>,
    values: List<f32>,
    step: Option<bool>,
}

impl ClipLine {
    pub fn numbers(&self) -> usize {
        self.tracks.iter().flatten().map(|track| 8 + track.times.0.len() + track.values.0.len()).sum()
    }

    /// Takes in the next line for the same clip.
    pub fn extend(&mut self, next: Self) {
        self.tracks.get_or_insert_default().extend(next.tracks.into_iter().flatten());
        (self.duration, self.more) = (self.duration.or(next.duration), next.more);
        (self.looping, self.additive) = (self.looping.or(next.looping), self.additive.or(next.additive));
    }

    pub fn into_clip(self, header: &Header) -> Result<Clip> {
        let Self { name, duration, looping, additive, tracks, .. } = self;
        let in_clip = |error: Error| error.at(format_args!("the clip {}", quoted(&name)));
        let no_length = || Error::new(format!("expected seconds from 0 to {LONGEST}")).at("`duration`");
        let end =
            duration.filter(|seconds| (0.0..=LONGEST).contains(seconds)).ok_or_else(no_length).map_err(in_clip)?;
        let mut channels = Vec::new();
        for (index, track) in tracks.into_iter().flatten().enumerate().filter(|(_, track)| !track.times.0.is_empty()) {
            let channel = track.into_channel(header, additive == Some(true));
            channels.push(channel.map_err(|error| in_clip(error.at(format_args!("`tracks[{index}]`"))))?);
        }
        // Of two tracks for one thing, engines apply the later.
        channels.reverse();
        channels.sort_by_key(|channel| (channel.node, channel.property));
        channels.dedup_by_key(|channel| (channel.node, channel.property));
        match name.is_empty() {
            true => Err(Error::new("it is empty").at("`clip.name`")),
            false => Ok(Clip {
                name,
                end,
                channels,
                looping: Some(looping == Some(true)),
                is_as_played: true,
                ..Clip::default()
            }),
        }
    }

    /// The lines for a clip that is in fadescope's space.
    pub fn all_of(clip: &Clip) -> Vec<Self> {
        let (name, duration, looping) = (&clip.name, Some(clip.end), clip.looping);
        let blank = || Self { name: name.clone(), duration, looping, additive: None, tracks: None, more: None };
        let (mut lines, mut line) = (Vec::new(), blank());
        for channel in &clip.channels {
            if line.numbers() + channel.values.len() > NUMBERS_A_LINE {
                lines.push(Self { more: Some(true), ..std::mem::replace(&mut line, blank()) });
            }
            line.tracks.get_or_insert_default().push(Track {
                joint: channel.node as f64,
                path: PATHS[channel.property as usize].0.to_owned(),
                times: List(channel.times.to_vec()),
                values: List(channel.values.to_vec()),
                step: Some(channel.interpolation == Interpolation::Step),
            });
        }
        lines.push(line);
        lines
    }
}

impl Track {
    fn into_channel(self, header: &Header, is_additive: bool) -> Result<Channel> {
        let Self { joint, path, times: List(times), values: List(mut values), step } = self;
        let (joint, space) = (header.joint(joint).map_err(|error| error.at("`joint`"))?, header.space);
        let unknown = || Error::new(format!("expected `position`, `rotation` or `scale`, found {}", quoted(&path)));
        let (_, property) = PATHS.into_iter().find(|(name, _)| *name == path).ok_or_else(|| unknown().at("`path`"))?;
        let width = if property == Property::Rotation { 4 } else { 3 };
        if values.len() != width * times.len() {
            let cause = format!("it has {} numbers, and {} keys need {width} each", values.len(), times.len());
            return Err(Error::new(cause).at("`values`"));
        }
        if !times.is_sorted() {
            return Err(Error::new("they go back").at("`times`"));
        }
        let base = is_additive.then(|| header.about.locals[joint]);
        for (index, key) in values.chunks_exact_mut(width).enumerate() {
            let no_rotation = || Error::new(format!("key {index} is no rotation")).at("`values`");
            let vector = Vec3::from_slice(key);
            match property {
                Property::Rotation => {
                    let turn = unit_rotation(Quat::from_slice(key).to_array()).ok_or_else(no_rotation)?;
                    (base.map_or(Quat::IDENTITY, |base| base.rotation) * space.rotation(turn)).write_to_slice(key);
                }
                Property::Translation => {
                    (base.map_or(Vec3::ZERO, |base| base.translation) + space.point(vector)).write_to_slice(key);
                }
                _ => (base.map_or(Vec3::ZERO, |base| base.scale) + space.scale(vector)).write_to_slice(key),
            }
        }
        let interpolation = if step == Some(true) { Interpolation::Step } else { Interpolation::Linear };
        Ok(Channel { node: joint, property, interpolation, times: times.into(), values: values.into() })
    }
}
