//! Sampling as the glTF specification words it, one channel at a time. The fast path is checked against this.

use glam::{Affine3A, DQuat, Quat, Vec3};

use crate::rig::{Channel, Clip, Interpolation, Property, Skeleton, Transform};

/// Writes the channel's value at `time` into `out`, which holds [`Channel::width`] numbers.
pub(crate) fn sample_channel(channel: &Channel, time: f64, out: &mut [f32]) {
    let width = out.len();
    let cubic = channel.interpolation == Interpolation::CubicSpline;
    let group = |index: usize| &channel.values[index * width..][..width];
    let value = |key: usize| group(if cubic { key * 3 + 1 } else { key });
    let is_rotation = channel.property == Property::Rotation;

    // Keys are f32, so a time typed as 0.1 must count as having reached the key stored for 0.1.
    let next = channel.times.partition_point(|&key| key <= time as f32);
    if next == 0 || next == channel.times.len() || channel.interpolation == Interpolation::Step {
        out.copy_from_slice(value(next.saturating_sub(1)));
    } else {
        let (from, to) = (value(next - 1), value(next));
        let start = f64::from(channel.times[next - 1]);
        let span = f64::from(channel.times[next]) - start;
        let t = ((time - start) / span).clamp(0.0, 1.0);
        if cubic {
            let (leaving, arriving) = (group(next * 3 - 1), group(next * 3));
            let ease = t * t * (3.0 - 2.0 * t);
            let factors = [1.0 - ease, span * t * (t - 1.0) * (t - 1.0), ease, span * t * t * (t - 1.0)];
            for (i, out) in out.iter_mut().enumerate() {
                let terms = [from[i], leaving[i], to[i], arriving[i]];
                *out = terms.iter().zip(factors).map(|(&term, factor)| f64::from(term) * factor).sum::<f64>() as f32;
            }
        } else if is_rotation {
            slerp(Quat::from_slice(from), Quat::from_slice(to), t).write_to_slice(out);
        } else {
            for (out, (&from, &to)) in out.iter_mut().zip(from.iter().zip(to)) {
                *out = (f64::from(from) * (1.0 - t) + f64::from(to) * t) as f32;
            }
        }
    }
    if cubic && is_rotation {
        let unit = glam::Vec4::from_slice(out).try_normalize().unwrap_or(glam::Vec4::W);
        unit.write_to_slice(out);
    }
}

fn slerp(from: Quat, to: Quat, t: f64) -> Quat {
    let (from, to): (DQuat, DQuat) = (from.as_dquat().normalize(), to.as_dquat().normalize());
    from.slerp(to, t).as_quat()
}

/// A pose as one transform a node.
#[derive(Clone, Debug)]
pub(crate) struct PlainPose {
    pub locals: Vec<Transform>,
    pub morphs: Vec<f32>,
}

impl PlainPose {
    pub fn rest(skeleton: &Skeleton) -> Self {
        Self { locals: skeleton.nodes.iter().map(|node| node.rest).collect(), morphs: skeleton.rest_morphs.clone() }
    }

    /// The clip as authored, at `time` on the file's axis.
    pub fn sample(skeleton: &Skeleton, clip: &Clip, time: f64) -> Self {
        let mut pose = Self::rest(skeleton);
        for channel in &clip.channels {
            if channel.property == Property::MorphWeights {
                sample_channel(channel, time, &mut pose.morphs[skeleton.nodes[channel.node].morphs.clone()]);
            } else {
                apply_channel(channel, time, &mut pose.locals[channel.node]);
            }
        }
        pose
    }

    #[cfg(any(test, feature = "bench"))]
    pub fn blend(&mut self, other: &Self, weight: f32) {
        for (a, b) in self.locals.iter_mut().zip(&other.locals) {
            a.translation = a.translation.lerp(b.translation, weight);
            a.rotation = a.rotation.lerp(b.rotation, weight);
            a.scale = a.scale.lerp(b.scale, weight);
        }
    }

    pub fn model_from_nodes(&self, skeleton: &Skeleton) -> Vec<Affine3A> {
        let mut model_from_node: Vec<Affine3A> = Vec::with_capacity(self.locals.len());
        for (node, local) in skeleton.nodes.iter().zip(&self.locals) {
            let local = local.to_affine();
            model_from_node.push(node.parent.map_or(local, |parent| model_from_node[parent] * local));
        }
        model_from_node
    }
}

/// Sets the part of `transform` that the channel animates. Morph weights are no part of it.
pub(crate) fn apply_channel(channel: &Channel, time: f64, transform: &mut Transform) {
    let mut value = [0.0; 4];
    let mut sample = |width: usize| {
        sample_channel(channel, time, &mut value[..width]);
        value
    };
    match channel.property {
        Property::Translation => transform.translation = Vec3::from_slice(&sample(3)),
        Property::Rotation => transform.rotation = Quat::from_array(sample(4)),
        Property::Scale => transform.scale = Vec3::from_slice(&sample(3)),
        Property::MorphWeights => {}
    }
}
