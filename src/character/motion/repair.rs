//! Mending a clip's keys: closing its seam, dropping a held frame, and planting its feet.

use glam::{Affine3A, DVec2, Vec3};

use super::{Body, Feet, Legs, Motion, Travel, Turning};
use crate::rig::pose::{Difference, Pose, key_times, swell};
use crate::rig::{Channel, Clip, Interpolation, Node, Property};
use crate::runtime::Nudge;

/// A mended clip has keys at least this many times a second, up to so many.
const RATE: f64 = 60.0;
const MOST_KEYS: f64 = 4000.0;
/// The seconds over which a change of velocity is spread.
const EASING: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Repair {
    pub closes_seam: bool,
    /// How the ground passes under the feet that are to be planted, in the model's space.
    pub plants_on: Option<Travel>,
    pub looping: bool,
    /// The turn to take out, for a machine to give to the character.
    pub unturns: Option<Turning>,
}

/// A clip as a table of whole poses.
pub(super) struct Keys {
    /// In seconds from its start.
    times: Vec<f64>,
    poses: Vec<Pose>,
}

impl Keys {
    pub fn of(body: &Body, motion: &Motion) -> Self {
        let (mut authored, mut elapsed) = (Vec::new(), 0.0);
        for span in &motion.spans {
            let keys = key_times(&body.clip_of(span).channels)
                .into_iter()
                .filter(|time| (span.start..span.end).contains(time));
            authored.extend(keys.map(|time| elapsed + time - span.start));
            elapsed += span.length();
        }
        let (mut times, rate) = (vec![0.0], RATE.min(MOST_KEYS / motion.length));
        authored.retain(|time| *time < motion.length - 0.1 / rate);
        for key in authored.into_iter().chain([motion.length]) {
            let last = times[times.len() - 1];
            let parts = if key == motion.length || key - last > 0.1 / rate {
                ((key - last) * rate - 0.01).ceil() as usize
            } else {
                0
            };
            times.extend((1..=parts).map(|part| last + (key - last) * part as f64 / parts as f64));
        }
        let pose = |time: &f64| {
            let mut pose = body.rest_pose();
            motion.sample(body, time / motion.duration(), &mut pose);
            pose
        };
        Self { poses: times.iter().map(pose).collect(), times }
    }

    fn length(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    pub fn take_out(&mut self, body: &Body, turning: &Turning) {
        let (skeleton, mut matrices, length) = (&body.rig.skeleton, body.matrices(), self.length());
        for (pose, time) in self.poses.iter_mut().zip(&self.times) {
            body.hierarchy.place(pose, Affine3A::IDENTITY, &mut matrices);
            let parent = skeleton.nodes[turning.node].parent.map_or(Affine3A::IDENTITY, |parent| matrices[parent]);
            let back = Affine3A::from_rotation_y(-turning.yaw.at(time / length, false).x.to_radians() as f32);
            let (change, mut local) = (parent.inverse() * back * parent, pose.local(turning.node));
            (local.translation, local.rotation) =
                (change.transform_point3(local.translation), crate::rig::pose::orientation(&change) * local.rotation);
            pose.set_local(turning.node, local);
        }
    }

    /// Keeps only the keys between two phases, and stretches them over the whole length.
    pub fn stretch(&mut self, phases: [f64; 2]) {
        let (length, [from, to]) = (self.length(), phases.map(|phase| phase * self.length()));
        let nearest = |time: f64| self.times.partition_point(|key| *key < time - 0.1 / RATE).min(self.times.len() - 1);
        let kept = nearest(from)..=nearest(to);
        let (start, end) = (self.times[*kept.start()], self.times[*kept.end()]);
        self.times = self.times[kept.clone()].iter().map(|time| (time - start) / (end - start) * length).collect();
        self.poses = self.poses.drain(kept).collect();
    }

    pub fn close_seam(&mut self) {
        let (last, length) = (self.poses.len() - 1, self.length());
        if last < 2 {
            return;
        }
        let between = |poses: &[Pose], from: usize, to: usize| Difference::between(&poses[from], &poses[to]);
        let gap = between(&self.poses, last, 0);
        self.poses.iter_mut().zip(&self.times).for_each(|(pose, time)| pose.add([(&gap, (time / length) as f32)]));
        let (leaving, arriving) = (between(&self.poses, 0, 1), between(&self.poses, last - 1, last));
        let (first_step, last_step, span) = (self.times[1], length - self.times[last - 1], EASING.min(length / 2.0));
        for (pose, time) in self.poses.iter_mut().zip(&self.times) {
            // Each end gives up half of what their velocities differ by.
            let share = (swell(*time, span) + swell(length - time, span)) / 2.0;
            pose.add([(&arriving, (share / last_step) as f32), (&leaving, (-share / first_step) as f32)]);
        }
    }

    pub fn plant_feet(
        &mut self,
        body: &Body,
        (feet, legs): (&Feet, &Legs),
        motion: &Motion,
        ground: &Travel,
        looping: bool,
    ) {
        let Some((to_bend, _)) = legs.to_bend(body, feet, Affine3A::IDENTITY) else { return };
        let with_a_knee = (0..legs.legs.len()).filter(|foot| legs.legs[*foot].is_some());
        let shifts: Vec<_> = with_a_knee.map(|foot| shifts(motion, foot, ground, looping)).collect();
        let (mut locals, mut placed) = (Vec::new(), Vec::new());
        for (pose, time) in self.poses.iter_mut().zip(&self.times) {
            let (phase, track) = (time / motion.duration(), &motion.track);
            let step = track.step_at(phase);
            pose.unpack(body.shapes.len(), &mut locals);
            to_bend.place(&locals, &mut placed);
            for (leg, shifts) in to_bend.legs.iter().zip(&shifts) {
                let shift = shifts[step].lerp(shifts[step + 1], phase * track.steps as f64 - step as f64).as_vec2();
                let shift = leg.within_reach(&placed, Vec3::new(shift.x, 0.0, shift.y));
                leg.reach(&placed, Nudge { shift, yaw: 0.0 }, &mut locals);
            }
            *pose = Pose::of_locals(&locals, &pose.morphs);
        }
    }

    pub fn into_clip(self, body: &Body) -> Clip {
        clip_of(body, &self.times, &self.poses, None)
    }
}

/// A clip with a key for each pose, of all that differs from `unlike`: as many other poses, or the rest pose.
pub(crate) fn clip_of(body: &Body, times: &[f64], poses: &[Pose], unlike: Option<&[Pose]>) -> Clip {
    let keys: std::sync::Arc<[f32]> = times.iter().map(|time| *time as f32).collect();
    let mut channels = Vec::new();
    for (node, Node { morphs, .. }) in body.rig.skeleton.nodes.iter().enumerate() {
        for property in [Property::Translation, Property::Rotation, Property::Scale, Property::MorphWeights] {
            let write = |pose: &Pose, values: &mut Vec<f32>| match property {
                Property::Translation => values.extend(pose.local(node).translation.to_array()),
                Property::Rotation => {
                    let (now, before) = (
                        pose.rotation(node).normalize(),
                        values.last_chunk().map(|last| glam::Quat::from_array(*last)),
                    );
                    values
                        .extend(if before.is_some_and(|before| before.dot(now) < 0.0) { -now } else { now }.to_array());
                }
                Property::Scale => values.extend(pose.local(node).scale.to_array()),
                Property::MorphWeights => values.extend(&pose.morphs[morphs.clone()]),
            };
            let (mut rest, mut values) = (Vec::new(), Vec::new());
            unlike.unwrap_or(std::slice::from_ref(&body.rest_pose)).iter().for_each(|pose| write(pose, &mut rest));
            poses.iter().for_each(|pose| write(pose, &mut values));
            if differs(&values, &rest) {
                // Exporters leave noise on joints that never move. Without it, they cost nothing to play.
                let first = values[..values.len() / poses.len()].to_vec();
                if !differs(&values, &first) {
                    values = first.repeat(poses.len());
                }
                channels.push(Channel {
                    node,
                    property,
                    interpolation: Interpolation::Linear,
                    times: keys.clone(),
                    values: values.into(),
                });
            }
        }
    }
    Clip { end: times.last().copied().unwrap_or(0.0), channels, ..Clip::default() }
}

/// Whether any number is more than rounding from its like in `from`, which repeats if it is shorter.
fn differs(values: &[f32], from: &[f32]) -> bool {
    values.iter().zip(from.iter().cycle()).any(|(value, from)| (value - from).abs() > 1e-6 * from.abs().max(1.0))
}

/// What to add to a foot at each sample of the track so that it stands still in each contact.
fn shifts(motion: &Motion, foot: usize, ground: &Travel, looping: bool) -> Vec<DVec2> {
    let (steps, seconds, foot_track) = (motion.track.steps, motion.track.step_seconds, &motion.track.feet[foot]);
    let passed = |step: usize| ground.at(step as f64 / steps as f64, false);
    let slip =
        |step: usize| foot_track.velocity[step % steps] * seconds + passed(step % steps + 1) - passed(step % steps);
    // A loop is taken three times, so that the middle lap has whole contacts on both sides.
    let laps = if looping && foot_track.planted.contains(&false) { 3 } else { 1 };
    let (mut shifts, mut first, mut landed) = (vec![DVec2::ZERO; laps * steps + 1], 0, None::<usize>);
    for run in foot_track.planted.repeat(laps).chunk_by(|a, b| a == b) {
        let (from, to) = (first, first + run.len());
        first = to;
        if !run[0] {
            continue;
        }
        (from..to).for_each(|step| shifts[step + 1] = shifts[step] - slip(step));
        let unclosed = if looping && laps == 1 { shifts[to] } else { DVec2::ZERO };
        let mean = shifts[from..=to].iter().sum::<DVec2>() / (run.len() + 1) as f64;
        (from..=to).for_each(|step| shifts[step] -= mean + unclosed * (step as f64 / steps as f64 - 0.5));
        let Some(left) = landed.replace(to) else {
            let start = shifts[from];
            shifts[..from].fill(start);
            continue;
        };
        let (air, [start, end]) = ((from - left) as f64, [shifts[left], shifts[from]]);
        for (shift, since) in shifts[left + 1..from].iter_mut().zip(1..) {
            let (since, span) = (f64::from(since), air.min(EASING / seconds));
            let done = since / air;
            *shift = start.lerp(end, done * done * (3.0 - 2.0 * done)) - slip(left - 1) * swell(since, span)
                + slip(from) * swell(air - since, span);
        }
    }
    if let Some((last, rest)) = landed.and_then(|landed| shifts[landed..].split_first_mut()) {
        rest.fill(*last);
    }
    shifts[laps / 2 * steps..][..=steps].to_vec()
}
