//! What version 2 adds to a frame. In version 1, a game may use these names as it likes.

use glam::{DVec3, Vec2, Vec3};
use serde::Deserialize;
use serde_json::Value;

use super::space::Space;
use crate::error::{Error, Result};
use crate::game::{ClipReport, FRAMES_DROPPED, LeafReport, NAN_IN, Report, SwitchReport};
use crate::trace::{Ground, Seat};

/// A floor whose normal points up by less than this is a wall.
const STEEPEST: f32 = 0.1;
/// In the game's unit, or in seconds.
const LARGEST: f64 = 1e9;

#[derive(Deserialize)]
pub(super) struct Told {
    layers: Option<Vec<ToldLayer>>,
    ground: Option<ToldGround>,
    dropped: Option<f64>,
    nan: Option<String>,
}

#[derive(Deserialize)]
struct ToldLayer {
    current: Option<Value>,
    switch: Option<SwitchReport>,
    clips: Option<Vec<ToldClip>>,
}

#[derive(Deserialize)]
struct ToldClip {
    node: Option<String>,
    held: Option<bool>,
    order: Option<f64>,
    spared_by: Option<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `grounded`")]
struct ToldGround {
    grounded: Option<bool>,
    height: Option<f64>,
    normal: Option<[f64; 3]>,
    velocity: Option<[f64; 3]>,
}

impl Told {
    /// `report` is the same line, read as version 1.
    pub fn add_to(self, report: &mut Report, space: Space) -> Result<()> {
        let mut listed = 0;
        for (index, (told, layer)) in
            self.layers.into_iter().flatten().zip(report.layers.iter_mut().flatten()).enumerate()
        {
            if told.switch.as_ref().and_then(|switch| switch.duration).is_some_and(|seconds| seconds.abs() > LARGEST) {
                return Err(Error::new("it is too large").at(format_args!("`layers[{index}].switch.duration`")));
            }
            (layer.current, layer.switch) = (told.current.map(|id| id.to_string()), told.switch);
            layer.clips = layer.clips.take().zip(told.clips).map(|(clips, told)| {
                listed += clips.len();
                by_node(clips, told, listed)
            });
        }
        report.ground =
            self.ground.map(|told| told.convert(space)).transpose().map_err(|error| error.at("`ground`"))?;
        report.has_lost_its_pose = self.nan.is_some();
        report.events.extend(self.nan.map(|joint| (format!("{NAN_IN}{joint}"), None)));
        report.events.extend(self.dropped.filter(|frames| *frames > 0.0).map(|_| (FRAMES_DROPPED.to_owned(), None)));
        Ok(())
    }
}

/// Makes one report of the clips that one node plays. With these, the frame has listed so many.
fn by_node(clips: Vec<ClipReport>, told: Vec<ToldClip>, listed: usize) -> Vec<ClipReport> {
    let first = listed - clips.len();
    let seated = clips.into_iter().zip(told).enumerate().map(|(place, (clip, told))| {
        let bits = told.spared_by.iter().flatten().map(|layer| 1u32.checked_shl(*layer as u32).unwrap_or(0));
        let order = told.order.unwrap_or((first + place) as f64) as u16;
        let seat = Seat { order, spared_by: bits.fold(0, |all, bit| all | bit) };
        let is_held = told.held == Some(true);
        (told.node.filter(|name| !name.is_empty() && !is_held), ClipReport { is_held, seat: Some(seat), ..clip })
    });
    let mut seated: Vec<_> = seated.collect();
    seated.sort_by_key(|(_, clip)| clip.seat.map(|seat| seat.order));
    let mut nodes: Vec<ClipReport> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for (node, clip) in seated {
        let Some(name) = node else {
            nodes.push(clip);
            continue;
        };
        let place = *places.entry((name.clone(), clip.id.clone())).or_insert(nodes.len());
        if place == nodes.len() {
            nodes.push(ClipReport { name, weight: 0.0, ..clip.clone() });
        }
        let node = &mut nodes[place];
        if node.leaves.iter().all(|leaf| leaf.share <= clip.weight) {
            (node.time, node.speed) = (clip.time, clip.speed);
        }
        node.weight += clip.weight;
        node.leaves.push(LeafReport { clip: clip.name, share: clip.weight, shift: 0.0, time: Some(clip.time) });
    }
    for ClipReport { weight, leaves, .. } in &mut nodes {
        let even = 1.0 / leaves.len() as f64;
        let share = |own: f64| if *weight == 0.0 { even } else { (own / *weight).clamp(-LARGEST, LARGEST) };
        leaves.iter_mut().for_each(|leaf| leaf.share = share(leaf.share));
    }
    nodes
}

impl ToldGround {
    fn convert(self, space: Space) -> Result<(Ground, Option<f64>)> {
        let Self { grounded, height, normal, velocity } = self;
        if height.iter().chain(normal.iter().chain(&velocity).flatten()).any(|number| number.abs() > LARGEST) {
            return Err(Error::new("a number is too large"));
        }
        let [normal, velocity] = [normal, velocity].map(|way| way.map(|way| space.point(DVec3::from(way).as_vec3())));
        let normal = normal.and_then(Vec3::try_normalize).filter(|normal| normal.y > STEEPEST).unwrap_or(Vec3::Y);
        let (slope, velocity) = (Vec2::new(normal.x, normal.z) / -normal.y, velocity.unwrap_or_default());
        Ok((Ground { is_grounded: grounded, height: None, slope, velocity }, height.map(|height| height * space.unit)))
    }
}
