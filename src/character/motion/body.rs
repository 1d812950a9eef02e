//! A rig as it stands: its height, its floor, its surface and the landmarks on it.

use std::sync::OnceLock;

use glam::{Affine3A, Vec3, Vec3A};

use super::{Feet, Span, Variation};
use crate::rig::pose::reference::PlainPose;
use crate::rig::pose::{Hierarchy, Pose, Sampler, skin};
use crate::rig::{Clip, Rig};
use std::collections::HashSet;

/// A floor within this share of the height from y = 0 is where its author meant it to be.
const FLOOR_TOLERANCE: f32 = 0.05;
/// How many clips are tried when the rest pose does not stand.
const STANCES_TRIED: usize = 3;

/// A rig, with what is measured on its stance: the rest pose, or a clip's first where the rest pose does not stand.
#[derive(Debug)]
pub(crate) struct Body {
    pub rig: Rig,
    pub hierarchy: Hierarchy,
    /// The height of the meshes, or of the nodes where there is no mesh. Above 0.
    pub height: f32,
    /// The lowest point.
    pub floor: f32,
    /// Whether a node shapes the character, as against a camera, a light or an IK handle.
    pub shapes: Vec<bool>,
    /// Whether most of the character hangs from a node.
    carries_body: Vec<bool>,
    /// Each node's matrix in the stance.
    pub(super) stance: Vec<Affine3A>,
    pub rest_pose: Pose,
    /// Each vertex in the stance, with the node that moves it most; each node's origin where there is no mesh.
    pub(super) surface: Vec<(Vec3, usize)>,
    has_mesh: bool,
    /// Whether a node carries a mesh that no skin bends.
    pub(super) is_rigid: Vec<bool>,
    samplers: Vec<OnceLock<Sampler>>,
    /// For each clip and for the rest pose, by the bits of a [`Variation`].
    variants: Vec<OnceLock<Box<[OnceLock<Variant>; 8]>>>,
    landmarks: OnceLock<Landmarks>,
    sparse_landmarks: OnceLock<Landmarks>,
}

type Variant = (Clip, Sampler);

/// For each node, the one that its surface counts as. A quantizer hangs a mesh from a nameless node that no clip moves.
fn carriers(rig: &Rig) -> Vec<usize> {
    let moved: HashSet<usize> = rig.clips.iter().flat_map(|clip| &clip.channels).map(|channel| channel.node).collect();
    let mut carriers: Vec<usize> = (0..rig.skeleton.nodes.len()).collect();
    for index in rig.meshes.iter().map(|mesh| mesh.node).filter(|node| !moved.contains(node)) {
        let node = &rig.skeleton.nodes[index];
        carriers[index] = node.parent.filter(|_| node.is_nameless()).unwrap_or(index);
    }
    carriers
}

impl Body {
    /// Some exporters save whatever frame was showing as the rest pose, a mid-air one too.
    pub fn new(rig: Rig) -> Self {
        let rest = PlainPose::rest(&rig.skeleton);
        let mut body = Self::standing_in(rig, &rest);
        let (rest_feet, rest_floor, tolerance) = (Feet::guess(&body), body.floor, FLOOR_TOLERANCE * body.height);
        if body.rig.clips.is_empty() || (!rest_feet.is_empty() && rest_floor.abs() <= tolerance) {
            return body;
        }
        let idle_rank =
            |name: &str| ["idle", "stand"].iter().any(|word| name.to_lowercase().contains(word)).then_some(name.len());
        let mut clips: Vec<_> =
            body.rig.clips.iter().enumerate().map(|(index, clip)| (idle_rank(&clip.name), index)).collect();
        clips.sort_by_key(|(rank, _)| rank.unwrap_or(usize::MAX));
        for (rank, index) in clips.into_iter().take(STANCES_TRIED) {
            let clip = &body.rig.clips[index];
            let pose = PlainPose::sample(&body.rig.skeleton, clip, clip.start);
            body = Self::standing_in(body.rig, &pose);
            let (feet, is_idle) = (Feet::guess(&body), rank.is_some());
            // The origin may be anywhere, as at the waist for a capsule. An idle on the rest pose's floor shows that.
            if is_idle && !rest_feet.is_empty() && (body.floor - rest_floor).abs() <= tolerance {
                break;
            }
            // A crawl or a crouch may be nearer to y = 0 by chance, so only the same feet on y = 0 itself count.
            let stands_better = is_idle || (feet == rest_feet && body.floor.abs() <= tolerance);
            if !feet.is_empty() && (rest_feet.is_empty() || stands_better) {
                return body;
            }
        }
        Self::standing_in(body.rig, &rest)
    }

    fn standing_in(rig: Rig, pose: &PlainPose) -> Self {
        let nodes = &rig.skeleton.nodes;
        let stance = pose.model_from_nodes(&rig.skeleton);
        let mut surface = Vec::new();
        let carriers = carriers(&rig);
        skin::for_each_vertex(&rig, &stance, &pose.morphs, |at, node| surface.push((at, carriers[node])));
        let mut is_rigid = vec![false; nodes.len()];
        rig.meshes.iter().filter(|mesh| mesh.skin.is_none()).for_each(|mesh| is_rigid[carriers[mesh.node]] = true);
        let has_mesh = !surface.is_empty();
        if !has_mesh {
            surface = stance.iter().enumerate().map(|(node, matrix)| (matrix.translation.into(), node)).collect();
        }
        surface.retain(|(position, _)| position.is_finite());

        let mut bounds = None;
        let mut subtree_counts = vec![0usize; nodes.len()];
        for &(position, node) in &surface {
            skin::Bounds::include(&mut bounds, position);
            subtree_counts[node] = 1;
        }
        let total: usize = subtree_counts.iter().sum();
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                subtree_counts[parent] += subtree_counts[index];
            }
        }
        let size = bounds.map_or(Vec3::ZERO, |bounds| bounds.max - bounds.min);
        Self {
            height: [size.y, size.max_element()].into_iter().find(|size| size.is_normal()).unwrap_or(1.0),
            floor: bounds.map_or(0.0, |bounds| bounds.min.y),
            shapes: subtree_counts.iter().map(|&count| count > 0).collect(),
            carries_body: subtree_counts.iter().map(|&count| count * 2 > total).collect(),
            stance,
            hierarchy: Hierarchy::new(&rig.skeleton),
            rest_pose: Pose::rest(&rig.skeleton),
            surface,
            has_mesh,
            is_rigid,
            landmarks: OnceLock::new(),
            sparse_landmarks: OnceLock::new(),
            samplers: rig.clips.iter().map(|_| OnceLock::new()).collect(),
            variants: (0..=rig.clips.len()).map(|_| OnceLock::new()).collect(),
            rig,
        }
    }

    pub fn rest_pose(&self) -> Pose {
        self.rest_pose.clone()
    }

    /// A buffer for [`Hierarchy::place`].
    pub fn matrices(&self) -> Vec<Affine3A> {
        self.stance.clone()
    }

    pub fn has_mesh(&self) -> bool {
        self.has_mesh
    }

    /// Enough of the skin to say how far any of it moves.
    pub fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::outermost(&self.stance, &self.surface))
    }

    /// Fewer points of the skin: enough to say whether any moves oddly.
    pub fn sparse_landmarks(&self) -> &Landmarks {
        self.sparse_landmarks.get_or_init(|| Landmarks::sparse(&self.stance, &self.surface))
    }

    /// Whether a node is the body's root or above it.
    pub fn carries_body(&self, node: usize) -> bool {
        self.carries_body[node]
    }

    /// The lowest node that most of the character hangs from.
    pub fn hips(&self) -> Option<usize> {
        self.carries_body.iter().rposition(|carries| *carries)
    }

    fn variant(&self, span: &Span) -> Option<&Variant> {
        let Variation { mirrored, reversed, held } = span.variation;
        let bits = usize::from(mirrored) | usize::from(reversed) << 1 | usize::from(held) << 2;
        let make = || {
            let clip = span.variation.of(&self.rig, self.rig.clips.get(span.clip).unwrap_or(&Clip::default()));
            let sampler = Sampler::new(&self.rig.skeleton, &clip);
            (clip, sampler)
        };
        (bits > 0).then(|| self.variants[span.clip].get_or_init(Box::default)[bits].get_or_init(make))
    }

    /// The keys that a span plays.
    pub fn clip_of(&self, span: &Span) -> &Clip {
        self.variant(span).map_or_else(|| &self.rig.clips[span.clip], |(clip, _)| clip)
    }

    pub fn sample_span(&self, span: &Span, time: f64, pose: &mut Pose) {
        match self.variant(span) {
            Some((_, sampler)) => sampler.sample(&self.rig.skeleton, time, pose),
            None => self.sample(span.clip, time, pose),
        }
    }

    /// One of the rig's clips as authored, at `time` on the file's axis.
    pub fn sample(&self, clip: usize, time: f64, pose: &mut Pose) {
        let skeleton = &self.rig.skeleton;
        self.samplers[clip].get_or_init(|| Sampler::new(skeleton, &self.rig.clips[clip])).sample(skeleton, time, pose);
    }
}

/// A node that is within this share of the body's size from its own axis shows no twist.
const THIN: f32 = 0.02;

/// A few points of the skin that stand for all of it.
#[derive(Debug, Default)]
pub(crate) struct Landmarks {
    /// A node, and a place in that node's space. They are in order of their nodes.
    pub points: Vec<(usize, Vec3A)>,
}

impl Landmarks {
    /// The furthest vertices of each node, in fourteen directions. With no mesh, each node's origin.
    pub(super) fn outermost(stance: &[Affine3A], surface: &[(Vec3, usize)]) -> Self {
        let corners = (0..8).map(|bits: i32| Vec3::from_array([0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5)));
        let directions: Vec<Vec3> = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(corners).collect();
        Self::choose(stance, surface, |vertices| {
            directions.iter().map(|way| furthest(vertices, |vertex| vertex.dot(*way))).collect()
        })
    }

    /// Two vertices for each node, for what looks at every frame: its tip, and the vertex that a twist about that moves most.
    /// A thin node, such as a finger, has its tip alone.
    pub(super) fn sparse(stance: &[Affine3A], surface: &[(Vec3, usize)]) -> Self {
        let [low, high] =
            [Vec3::min, Vec3::max].map(|most| surface.iter().map(|(at, _)| *at).reduce(most).unwrap_or_default());
        let thin = THIN * (high - low).max_element();
        Self::choose(stance, surface, |vertices| {
            let tip = furthest(vertices, Vec3::length_squared);
            let side = furthest(vertices, |vertex| vertex.cross(tip).length_squared());
            if side.reject_from(tip).length() < thin { vec![tip] } else { vec![tip, side] }
        })
    }

    /// `pick` is given one node's vertices, about its origin and along the model's axes.
    fn choose(stance: &[Affine3A], surface: &[(Vec3, usize)], pick: impl Fn(&[Vec3]) -> Vec<Vec3>) -> Self {
        let mut by_node = vec![Vec::new(); stance.len()];
        surface.iter().for_each(|&(at, node)| by_node[node].push(at - Vec3::from(stance[node].translation)));
        let mut points = Vec::new();
        for (node, vertices) in by_node.iter().enumerate().filter(|(_, vertices)| !vertices.is_empty()) {
            let (node_from_model, first) = (stance[node].matrix3.inverse(), points.len());
            for vertex in pick(vertices) {
                let landmark = (
                    node,
                    Some(node_from_model * Vec3A::from(vertex)).filter(|local| local.is_finite()).unwrap_or_default(),
                );
                points.extend((!points[first..].contains(&landmark)).then_some(landmark));
            }
        }
        Self { points }
    }

    pub fn place(&self, space_from_node: &[Affine3A]) -> Vec<Vec3> {
        self.placed(space_from_node).map(Vec3::from).collect()
    }

    #[inline]
    pub fn placed(&self, space_from_node: &[Affine3A]) -> impl Iterator<Item = Vec3A> {
        self.points.iter().map(|(node, local)| space_from_node[*node].transform_point3a(*local))
    }

    pub fn node(&self, landmark: usize) -> usize {
        self.points.get(landmark).map_or(0, |(node, _)| *node)
    }
}

fn furthest(vertices: &[Vec3], reach: impl Fn(Vec3) -> f32) -> Vec3 {
    vertices.iter().copied().max_by(|a, b| reach(*a).total_cmp(&reach(*b))).unwrap_or_default()
}
