//! From a game's reports to a trace.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::layer_report::Named;
use super::names::Names;
use super::report::{About, Placing, Report};
use super::slot_table::{self, Play, SlotTable};
use super::switches::{Moment, Watcher};
use crate::character::motion::wrap_degrees;
use crate::error::{Error, Result};
use crate::player::Keys;
use crate::sim::{MAX_TICKS, legend_with_keys};
use crate::trace::{Change, Chunks, Clock, Event, Ground, Head, Layout, Numbers, Trace};

const MOST_LAYERS: usize = 32;

const MOST_EVENTS_A_FRAME: usize = 256;

/// The reasons for a change, by their indices in the legend.
const REASONS: [&str; 3] = ["the game changed state", "the game started another clip", "the game set the clip's time"];
pub(super) const TIME_WAS_SET: u16 = 2;

#[derive(Debug, Default)]
pub(crate) struct Builder {
    names: Names,
    head: Head,
    params: Vec<f64>,
    layers: Vec<SlotTable>,
    watchers: Vec<Watcher>,
    numbers: Numbers,
    /// Whether the last frame had lost its pose.
    was_lost: bool,
}

impl Builder {
    /// With the trace, which has no frame yet.
    pub fn new(about: &About) -> (Self, Trace) {
        let (mut legend, mut builder) = (legend_with_keys(Keys::BUILT_IN), Self::default());
        builder.names.knows_held_poses = about.is_our_own();
        (legend.times_are_seconds, legend.lacks_root, legend.has_snapshots) = (true, true, true);
        legend.has_root_motion = about.has_root_motion;
        (legend.joints, legend.reasons) = (about.joints.clone(), REASONS.map(str::to_owned).into());
        let head = Head { layout: legend.add_layout(Layout::default()), ..Head::default() };
        (builder, Trace::new(Arc::new(legend), Clock::Stamped(Chunks::default()), head, Numbers::default()))
    }

    /// Adds a frame, whose time must not be before the last one's. A failure adds none.
    pub fn push(&mut self, trace: &mut Trace, report: &Report) -> Result<()> {
        let (tick, names, legend) = (trace.len(), &mut self.names, &mut trace.legend);
        let field = |name: &'static str| move |cause: String| Error::new(cause).at(format_args!("`{name}`"));
        let limits = [
            ("frames", tick + 1, MAX_TICKS),
            ("layers", report.layers.as_ref().map_or(0, Vec::len), MOST_LAYERS),
            ("events in a frame", report.events.len(), MOST_EVENTS_A_FRAME),
        ];
        if let Some((what, _, most)) = limits.into_iter().find(|(_, count, most)| count > most) {
            return Err(Error::new(format!("there are more {what} than the limit of {most}")));
        }
        let keys = report.keys.as_ref().map(|keys| names.key_set(legend, keys)).transpose().map_err(field("keys"))?;
        let params = report.params.iter().map(|(name, value)| Ok((names.param(legend, name)?, *value)));
        let params: Vec<_> = params.collect::<Result<_, _>>().map_err(field("params"))?;
        let events = report.events.iter().map(|(name, clip)| {
            Ok((names.event(legend, name)?, clip.as_ref().map(|clip| names.clip(legend, clip)).transpose()?))
        });
        let events: Vec<_> = events.collect::<Result<_, _>>().map_err(field("events"))?;
        let layers = report.layers.iter().flatten().enumerate();
        let layers = layers.map(|(index, layer)| Named::new(names, legend, index, layer, self.layers.get(index)));
        let layers: Vec<_> = layers.collect::<Result<_, _>>().map_err(field("layers"))?;

        let step = tick.checked_sub(1).map_or(0.0, |last| report.time - trace.time(last));
        self.move_root(trace, report, step);
        self.head.keys = keys.unwrap_or(self.head.keys);
        self.params.resize(trace.legend.params.len(), f64::NAN);
        params.into_iter().for_each(|(index, value)| self.params[index] = value);
        if report.layers.is_some() {
            self.take_layers(trace, layers, step);
        }
        for (name, clip) in events {
            let plays_it = |(slot, play): (usize, &Play)| {
                let leaf = trace.legend.node(play.node).leaves.iter().position(|(leaf, _)| Some(*leaf) == clip)?;
                Some((slot as u8, (play.weight * play.shares.as_ref().map_or(1.0, |shares| shares[leaf])) as f32))
            };
            let (port, weight) = self.layers.iter().flat_map(SlotTable::plays).find_map(plays_it).unwrap_or((0, 1.0));
            trace.events.push((tick, Event { name, clip, index: 0, port, fired: true, weight }));
        }
        self.head.layout = slot_table::describe(&mut trace.legend, &self.params, &self.layers, &mut self.numbers);
        trace.push_at(report.time, &self.head, &self.numbers);
        // A frame without a pose holds the last. Those before the first hold that one.
        if let Some(pose) = report.pose.as_ref().map(|pose| self.in_own_space(pose)).or(trace.poses.last().cloned()) {
            (trace.poses.len()..=tick).for_each(|_| trace.poses.push(pose.clone()));
        }
        let below_root = |height: f64| (height - f64::from(self.head.y)) as f32;
        let told = report.ground.map(|(ground, height)| Ground { height: height.map(below_root), ..ground });
        if let Some(ground) = told.or(trace.grounds.last().copied()) {
            (trace.grounds.len()..tick).for_each(|_| trace.grounds.push(Ground::default()));
            trace.grounds.push(ground);
        }
        Ok(())
    }

    fn take_layers(&mut self, trace: &mut Trace, layers: Vec<Named>, step: f64) {
        self.layers.resize_with(layers.len(), SlotTable::default);
        self.watchers.resize_with(layers.len(), Watcher::default);
        for (index, named) in layers.into_iter().enumerate() {
            let (table, tick) = (&mut self.layers[index], trace.len());
            let (from, to) = (std::mem::replace(&mut table.state, named.state), named.state);
            (table.weight, table.told) = (named.weight, named.told);
            let changed_state = from != to && tick > 0;
            let (watcher, has_plays) = (&mut self.watchers[index], named.plays.is_some());
            let switch = named.plays.and_then(|plays| {
                let current = match named.placing {
                    Placing::Free => {
                        table.fill(plays.into_iter().flatten());
                        table.plays().find(|(_, play)| Some(play.id) == named.told).map(|(slot, _)| slot)
                    }
                    Placing::Ports { current } => {
                        table.fill_ports(plays, current);
                        current
                    }
                };
                watcher.watch(table, trace, Moment { step, changed_state, current, duration: named.duration })
            });
            if changed_state || switch.is_some() {
                let (reason, from) =
                    (named.reason.unwrap_or((!changed_state).into()), if tick == 0 { to } else { from });
                trace.push_change(tick, Change { layer: index as u16, from, to, reason, values: [0.0; 2], switch });
            }
            if has_plays {
                watcher.follow_fade(table, trace, step);
            }
            if let Some(arrow) = from.zip(to).filter(|arrow| changed_state && !trace.legend.arrows.contains(arrow)) {
                Arc::make_mut(&mut trace.legend).arrows.push(arrow);
            }
        }
    }

    fn move_root(&mut self, trace: &mut Trace, report: &Report, step: f64) {
        let head = &mut self.head;
        let before = DVec3::new(head.x, 0.0, head.z);
        // Nothing is measured to or from a pose that stands in for a lost one.
        let was_lost = std::mem::replace(&mut self.was_lost, report.has_lost_its_pose);
        head.teleport = report.teleport || report.has_lost_its_pose || was_lost;
        head.camera_yaw = report.yaw.map_or(head.camera_yaw, |yaw| yaw as f32);
        if let Some((at, turn)) = report.root {
            // The part of the turn that is about the vertical, so that a lean changes no heading.
            head.heading = wrap_degrees(2.0 * libm::atan2(turn.y, turn.w).to_degrees());
            (head.x, head.y, head.z) = (at.x, at.y as f32, at.z);
            if trace.legend.lacks_root {
                Arc::make_mut(&mut trace.legend).lacks_root = false;
                head.teleport |= trace.len() > 0;
            }
        }
        if step > 0.0 && !head.teleport {
            head.ground_speed = (DVec3::new(head.x, 0.0, head.z).distance(before) / step).min(1e9) as f32;
        }
    }

    /// In the character's space, single precision is enough however far from the origin the game has gone.
    fn in_own_space(&self, world: &[f64]) -> Arc<[f32]> {
        let Head { x, y, z, heading, .. } = self.head;
        let (root, unturn) = (DVec3::new(x, y.into(), z), DQuat::from_rotation_y(-heading.to_radians()));
        let mut own = Vec::with_capacity(world.len());
        for joint in world.chunks_exact(7) {
            own.extend((unturn * (DVec3::from_slice(joint) - root)).as_vec3().to_array());
            own.extend((unturn * DQuat::from_slice(&joint[3..])).as_quat().to_array());
        }
        own.into()
    }
}
