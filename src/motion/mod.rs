//! What is measured once for each clip, so that the step needs no pose maths: travel, feet, contacts and matches.
//!
//! All of it is in the model's own space and units, with limits that are shares of its height.
//! So a change of `scale` or `facing` measures nothing again.

mod feet;
mod gait;
mod matching;
mod root;
mod track;
mod travel;

use std::sync::OnceLock;

use glam::{Affine3A, DVec2, Vec3};

use crate::pose::{self, Pose, Sampler, skin};
use crate::rig::Rig;
pub(crate) use feet::Feet;
pub(crate) use gait::{braking_curve, footsteps, phase_shift};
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

/// A rig, with what is measured on its rest pose.
#[derive(Debug)]
pub(crate) struct Body {
    pub rig: Rig,
    /// Of the meshes, or of the nodes where there is no mesh. Above 0.
    pub height: f32,
    /// The lowest point.
    pub floor: f32,
    /// Whether a node shapes the character, as against a camera, a light or an IK handle.
    pub shapes: Vec<bool>,
    /// Whether most of the character hangs from a node.
    carries_body: Vec<bool>,
    rest: Vec<Affine3A>,
    rest_pose: Pose,
    /// Each vertex at rest, with the node that moves it most; each node's origin where there is no mesh.
    surface: Vec<(Vec3, usize)>,
    has_mesh: bool,
    samplers: Vec<OnceLock<Sampler>>,
}

impl Body {
    pub fn new(rig: Rig) -> Self {
        let nodes = &rig.skeleton.nodes;
        let rest = pose::reference::PlainPose::rest(&rig.skeleton).model_from_nodes(&rig.skeleton);
        let mut surface = Vec::new();
        skin::for_each_vertex(&rig, &rest, &rig.skeleton.rest_morphs, |at, node| surface.push((at, node)));
        let has_mesh = !surface.is_empty();
        if !has_mesh {
            surface = rest.iter().enumerate().map(|(node, matrix)| (matrix.translation.into(), node)).collect();
        }
        surface.retain(|(position, _)| position.is_finite());

        let mut bounds = None;
        let mut own = vec![0usize; nodes.len()];
        for &(position, node) in &surface {
            skin::Bounds::include(&mut bounds, position);
            own[node] = 1;
        }
        let total: usize = own.iter().sum();
        let mut below = own;
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                below[parent] += below[index];
            }
        }
        let size = bounds.map_or(Vec3::ZERO, |bounds| bounds.max - bounds.min);
        Self {
            height: [size.y, size.max_element()].into_iter().find(|size| size.is_normal()).unwrap_or(1.0),
            floor: bounds.map_or(0.0, |bounds| bounds.min.y),
            shapes: below.iter().map(|&count| count > 0).collect(),
            carries_body: below.iter().map(|&count| count * 2 > total).collect(),
            rest,
            rest_pose: Pose::rest(&rig.skeleton),
            surface,
            has_mesh,
            samplers: rig.clips.iter().map(|_| OnceLock::new()).collect(),
            rig,
        }
    }

    pub fn rest_pose(&self) -> Pose {
        self.rest_pose.clone()
    }

    /// A buffer for [`pose::local_to_model`].
    pub fn matrices(&self) -> Vec<Affine3A> {
        self.rest.clone()
    }

    pub fn has_mesh(&self) -> bool {
        self.has_mesh
    }

    /// Whether a node is the body's root or above it.
    pub fn carries_body(&self, node: usize) -> bool {
        self.carries_body[node]
    }

    /// One of the rig's clips as authored, at `time` on the file's axis.
    pub fn sample(&self, clip: usize, time: f64, pose: &mut Pose) {
        let skeleton = &self.rig.skeleton;
        self.samplers[clip].get_or_init(|| Sampler::new(skeleton, &self.rig.clips[clip])).sample(skeleton, time, pose);
    }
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
}

impl Motion {
    pub fn measure(body: &Body, feet: &Feet, spans: Vec<Span>) -> Self {
        let roots: Vec<_> = spans.iter().map(|span| RootMotion::find(body, span)).collect();
        let length = spans.iter().map(Span::length).sum();
        let travel = root::joined_travel(&spans, &roots);
        let mut motion = Self { spans, roots, length, travel, track: Track::default() };
        motion.track = Track::measure(body, feet, &motion);
        motion
    }

    /// The length that playback uses: a held pose is timed as if it lasted 1 s.
    pub fn duration(&self) -> f64 {
        if self.length > 0.0 { self.length } else { 1.0 }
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

    /// The pose at `phase`, from 0 to 1.
    pub fn sample(&self, body: &Body, phase: f64, pose: &mut Pose) {
        let Some((part, time)) = self.locate(phase * self.length) else { return pose.copy_from(&body.rest_pose) };
        body.sample(self.spans[part].clip, time, pose);
        if let Some(root) = &self.roots[part] {
            pose.translate(root.node, -root.local_offset(time));
        }
    }
}
