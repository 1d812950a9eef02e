//! Takes, baked to linear keys, which folds in pivots, pre-rotations, Euler curves and layers.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Quat;
use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3, Scene};

use super::nodes::{Tree, blend_channels};
use super::scene::{allocator, explain};
use crate::error::{Error, Result};
use crate::import::limits::{self, Budget};
use crate::import::names;
use crate::rig::{Channel, Clip, Interpolation, Property};

/// Sparse curves are sampled at least this often, and on every frame. ufbx keeps keys that come at 19.5 Hz or more.
const LEAST_RATE: f64 = 60.0;
const MOST_SAMPLES_BETWEEN_KEYS: usize = 1024;

/// Returns the takes in the file's order, under the file's names.
pub(super) fn read(scene: &Scene, tree: &Tree, budget: &mut Budget) -> Result<Vec<Clip>> {
    limits::check_clip_count(scene.anim_stacks.len(), scene.nodes.len())?;
    let mut reader = Reader { scene, tree, budget, keys: 0, channels: Vec::new(), last_times: Arc::default() };
    let take = |(index, stack): (usize, &AnimStack)| {
        reader.take(stack).map_err(|error| error.at(names::place("take", index, Some(&stack.element.name))))
    };
    (&scene.anim_stacks).into_iter().enumerate().map(take).collect()
}

struct Reader<'a> {
    scene: &'a Scene,
    tree: &'a Tree,
    budget: &'a mut Budget,
    keys: usize,
    channels: Vec<Channel>,
    /// Most channels have the same times, and so share them.
    last_times: Arc<[f32]>,
}

impl Reader<'_> {
    fn take(&mut self, stack: &AnimStack) -> Result<Clip> {
        let frame_rate = Some(self.scene.settings.frames_per_second).filter(|rate| (1.0..=1000.0).contains(rate));
        let options = BakeOpts {
            temp_allocator: allocator(self.budget),
            result_allocator: allocator(self.budget),
            resample_rate: frame_rate.map_or(LEAST_RATE, |rate| rate * (LEAST_RATE / rate - 0.01).ceil()),
            max_keyframe_segments: MOST_SAMPLES_BETWEEN_KEYS,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(self.scene, &stack.anim, options).map_err(|error| explain(&error))?;
        for keys in &baked.nodes {
            let Some(node) = self.tree.node(keys.typed_id) else { continue };
            let (space, mut last) = (self.tree.space(node), Quat::IDENTITY);
            let moves = keys.translation_keys.iter().map(|key| (key.time, space.translation(key.value)));
            let turns = keys.rotation_keys.iter().map(|key| {
                let turn = space.rotation(key.value);
                last = if last.dot(turn) < 0.0 { -turn } else { turn };
                (key.time, last.to_array())
            });
            self.add(node, Property::Translation, moves)?;
            self.add(node, Property::Rotation, turns)?;
            self.add(node, Property::Scale, keys.scale_keys.iter().map(|key| (key.time, space.scale(key.value))))?;
        }
        self.add_morphs(&baked)?;

        let channels = std::mem::take(&mut self.channels);
        let [start, end] = match [[stack.time_begin, stack.time_end], [baked.key_time_min, baked.key_time_max]] {
            _ if channels.is_empty() => [0.0; 2],
            [[start, end], _] if start < end => [start, end],
            [_, [first, last]] if first <= last => [first, last],
            _ => [0.0; 2],
        };
        check_time(start).and(check_time(end))?;
        Ok(Clip { name: stack.element.name.to_string(), start, end, channels, ..Clip::default() })
    }

    fn add<V: AsRef<[f32]>>(
        &mut self,
        node: usize,
        property: Property,
        keys: impl Iterator<Item = (f64, V)>,
    ) -> Result<()> {
        let name = &self.tree.skeleton.nodes[node].name;
        let here = |error: Error| error.at(format_args!("{} of `{name}`", format!("{property:?}").to_lowercase()));
        let (mut times, mut values) = (Vec::new(), Vec::new());
        for (time, value) in keys {
            self.budget.spend(value.as_ref().len() + 1, size_of::<f32>()).and(check_time(time)).map_err(here)?;
            times.push(time as f32);
            values.extend_from_slice(value.as_ref());
        }
        let Some(width) = values.len().checked_div(times.len()) else { return Ok(()) };
        self.keys += times.len();
        limits::check(self.keys, limits::KEYS, "keys")?;
        limits::check_numbers(&values, width, "key").map_err(here)?;
        if !times.is_sorted() {
            return Err(here(Error::new("the times are out of order")));
        }
        if values[width..] == values[..values.len() - width] {
            times.truncate(1);
            values.truncate(width);
        } else if *self.last_times != *times {
            self.last_times = times.as_slice().into();
        }
        let times = if times.len() == 1 { times.into() } else { self.last_times.clone() };
        self.channels.push(Channel {
            node,
            property,
            interpolation: Interpolation::Linear,
            times,
            values: values.into(),
        });
        Ok(())
    }

    /// FBX keys each blend shape by itself, and a rig all of a node's together.
    fn add_morphs(&mut self, baked: &BakedAnim) -> Result<()> {
        let mut percents: HashMap<u32, &[BakedVec3]> = HashMap::new();
        for element in &baked.elements {
            let keyed = element.props.iter().find(|prop| &*prop.name == "DeformPercent" && !prop.keys.is_empty());
            percents.extend(keyed.map(|prop| (element.element_id, &*prop.keys)));
        }
        for source in (&self.scene.nodes).into_iter().filter(|_| !percents.is_empty()) {
            let Some(node) = self.tree.node(source.element.typed_id) else { continue };
            let curves: Vec<_> =
                blend_channels(source).map(|shape| (shape.weight, percents.get(&shape.element.element_id))).collect();
            let mut times: Vec<f64> =
                curves.iter().filter_map(|(_, keys)| *keys).flat_map(|keys| *keys).map(|key| key.time).collect();
            times.sort_by(f64::total_cmp);
            times.dedup();
            let weights = |time: f64| -> Vec<f32> {
                curves
                    .iter()
                    .map(|(rest, keys)| keys.map_or(*rest, |keys| value_at(keys, time) / 100.0) as f32)
                    .collect()
            };
            self.add(node, Property::MorphWeights, times.into_iter().map(|time| (time, weights(time))))?;
        }
        Ok(())
    }
}

fn value_at(keys: &[BakedVec3], time: f64) -> f64 {
    let next = keys.partition_point(|key| key.time <= time);
    let from = &keys[next.saturating_sub(1)];
    match keys.get(next).filter(|_| next > 0) {
        Some(to) => from.value.x + (to.value.x - from.value.x) * (time - from.time) / (to.time - from.time),
        None => from.value.x,
    }
}

pub(super) fn check_time(time: f64) -> Result<()> {
    if time.abs() <= limits::KEY_SECONDS.into() {
        return Ok(());
    }
    Err(Error::new(format!("a time of {time} s is over the limit of {} s", limits::KEY_SECONDS)))
}
