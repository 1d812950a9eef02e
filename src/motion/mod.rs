//! What is measured once for each clip, so that the step needs no pose maths: travel, feet, contacts and matches.
//!
//! All of it is in the model's own space and units, with limits that are shares of its height.
//! So a change of `scale` or `facing` measures nothing again.

mod body;
mod ends;
mod feet;
mod gait;
mod limbs;
mod matching;
mod names;
mod root;
mod stride;
#[cfg(test)]
mod tests;
mod track;
mod travel;

use glam::{DVec2, Vec3};

use crate::pose::Pose;
use crate::rig::Event;
pub(crate) use body::Body;
use ends::Ends;
pub(crate) use feet::Feet;
pub(crate) use gait::{braking_curve, phase_shift};
pub(crate) use matching::{FootState, MatchTable};
use root::RootMotion;
pub(crate) use track::{CONTACT_HEIGHT, Track};
pub(crate) use travel::Travel;

/// A position's place on the ground plane, as (x, z).
pub(crate) fn on_ground(position: Vec3) -> DVec2 {
    DVec2::new(position.x.into(), position.z.into())
}

/// Turns a ground vector about +Y: 90 degrees takes +Z to +X.
pub(crate) fn turned(vector: DVec2, degrees: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    DVec2::new(vector.x * cos + vector.y * sin, vector.y * cos - vector.x * sin)
}

/// The heading of a ground vector, in degrees.
pub(crate) fn heading_of(vector: DVec2) -> f64 {
    libm::atan2(vector.x, vector.y).to_degrees()
}

/// A stretch of one of the rig's clips, in seconds on the file's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub clip: usize,
    pub start: f64,
    pub end: f64,
}

impl Span {
    pub fn length(&self) -> f64 {
        self.end - self.start
    }
}

/// Spans played one after another, with their travel taken out. With no spans it is the rest pose.
#[derive(Debug)]
pub(crate) struct Motion {
    pub spans: Vec<Span>,
    roots: Vec<Option<RootMotion>>,
    /// In seconds; 0 for a held pose.
    pub length: f64,
    /// The root motion, if the clip travels.
    pub travel: Option<Travel>,
    /// Where the feet are throughout.
    pub track: Track,
    pub ends: Ends,
}

impl Motion {
    pub fn measure(body: &Body, feet: &Feet, spans: Vec<Span>) -> Self {
        let roots: Vec<_> = spans.iter().map(|span| RootMotion::find(body, feet, span)).collect();
        let length = spans.iter().map(Span::length).sum();
        let travel = root::joined_travel(&spans, &roots);
        let mut motion = Self { spans, roots, length, travel, track: Track::default(), ends: Ends::default() };
        motion.ends = Ends::measure(body, feet, &motion);
        motion.track = Track::measure(body, feet, &motion);
        motion
    }

    /// The length that playback uses: a held pose is timed as if it lasted 1 s.
    pub fn duration(&self) -> f64 {
        if self.length > 0.0 { self.length } else { 1.0 }
    }

    /// The mean velocity of its root motion, or else the one that its feet imply.
    pub fn velocity(&self) -> DVec2 {
        self.travel.as_ref().map_or(self.track.implied_velocity, |travel| travel.per_lap() / self.duration())
    }

    /// The node whose travel is taken out.
    pub fn root(&self) -> Option<usize> {
        self.roots.iter().flatten().map(|root| root.node).next()
    }

    /// The span that plays so many seconds in, and the time on its file's axis.
    pub fn locate(&self, mut seconds: f64) -> Option<(usize, f64)> {
        for (index, span) in self.spans.iter().enumerate() {
            if seconds < span.length() || index + 1 == self.spans.len() {
                return Some((index, (span.start + seconds).clamp(span.start, span.end)));
            }
            seconds -= span.length();
        }
        None
    }

    /// An event at each touch-down, named `step_left` and so on, on a time axis that begins at `start`.
    pub fn footstep_events(&self, body: &Body, feet: &Feet, start: f64, looping: bool) -> Vec<Event> {
        let names: Vec<&str> = feet.feet.iter().map(|foot| body.rig.skeleton.nodes[foot.node].name.as_str()).collect();
        let names = gait::step_names(&names);
        let event = |(phase, foot): (f64, usize)| {
            // Rounded up, to read well in a setup file and yet stay within the clip.
            let time =
                (((start + phase * self.length) * 1000.0 - 1e-6).ceil() / 1000.0).clamp(start, start + self.length);
            Event { time: time + 0.0, name: names[foot].clone() }
        };
        gait::footsteps(&self.track, looping).into_iter().map(event).collect()
    }

    /// The pose at `phase`, from 0 to 1.
    pub fn sample(&self, body: &Body, phase: f64, pose: &mut Pose) {
        let Some((part, time)) = self.locate(phase * self.length) else { return pose.copy_from(&body.rest_pose) };
        body.sample(self.spans[part].clip, time, pose);
        if let Some(root) = &self.roots[part] {
            pose.translate(root.node, -root.local_offset(time));
        }
    }
}
