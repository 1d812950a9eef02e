//! Works out from the two rest poses how each matched node's keys convert to the character's units and axes.

use glam::{Affine3A, Mat4, Quat, Vec3};

use super::matching::Matches;
use crate::import::oddities::{Oddities, Oddity};
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Skeleton, Transform, decompose};

/// Bones that point within about 10° of each other agree.
const SAME_DIRECTION: f32 = 0.985;
/// A joint's scale that differs by more than this factor is a change of units, not a pose.
const UNIT_CHANGE: f32 = 2.0;

/// From a node's local transform in the source to that in the character.
#[derive(Clone, Copy)]
pub(super) struct Conversion {
    /// The character's node.
    pub node: usize,
    /// Turns the source's parent axes into the character's.
    pub before: Quat,
    /// Turns the character's node's axes into the source's.
    pub after: Quat,
    pub offset: Vec3,
    pub length_factor: f32,
    pub scale_factor: f32,
}

impl Conversion {
    pub fn direction(&self, vector: Vec3) -> Vec3 {
        self.before * vector * self.length_factor
    }

    pub fn rotation(&self, rotation: Quat) -> Quat {
        self.before * rotation * self.after
    }
}

pub(super) struct Fit {
    /// For each node of the source.
    pub conversions: Vec<Option<Conversion>>,
    /// For each node of the source, the rest transform of the unmatched nodes directly above it.
    pub gaps: Vec<Affine3A>,
    /// False for a file that has only names and keys, with every joint at the origin.
    pub has_rest_pose: bool,
}

/// One skeleton at rest, seen as its matched nodes with gaps between them.
struct Side<'a> {
    skeleton: &'a Skeleton,
    /// The nearest matched ancestor.
    anchors: Vec<Option<usize>>,
    gaps: Vec<Affine3A>,
    model_from_node: Vec<Affine3A>,
}

impl<'a> Side<'a> {
    fn new(skeleton: &'a Skeleton, partners: &[Option<usize>]) -> Self {
        let (mut anchors, mut gaps) = (Vec::new(), Vec::<Affine3A>::new());
        for node in &skeleton.nodes {
            let (anchor, gap) = match node.parent {
                Some(parent) if partners[parent].is_none() => {
                    (anchors[parent], gaps[parent] * skeleton.nodes[parent].rest.to_affine())
                }
                parent => (parent, Affine3A::IDENTITY),
            };
            anchors.push(anchor);
            gaps.push(gap);
        }
        Self { skeleton, anchors, gaps, model_from_node: PlainPose::rest(skeleton).model_from_nodes(skeleton) }
    }

    fn rest(&self, node: usize) -> Transform {
        self.skeleton.nodes[node].rest
    }

    /// From the anchor to the node, in the anchor's space.
    fn bone(&self, node: usize) -> Vec3 {
        self.gaps[node].transform_point3(self.rest(node).translation)
    }

    fn bone_in_model(&self, node: usize) -> Vec3 {
        self.anchors[node]
            .map_or(Affine3A::IDENTITY, |anchor| self.model_from_node[anchor])
            .transform_vector3(self.bone(node))
    }

    fn rotation_in_model(&self, node: Option<usize>) -> Quat {
        node.map_or(Quat::IDENTITY, |node| parts(self.model_from_node[node]).rotation)
    }
}

pub(super) fn parts(affine: Affine3A) -> Transform {
    decompose(Mat4::from(affine).as_dmat4())
}

/// How many times larger `to` is than `from`, or 1 where either is nothing.
fn ratio(to: Vec3, from: Vec3) -> f32 {
    Some(to.length() / from.length()).filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
}

fn snap_to_one(factor: f32) -> f32 {
    if (factor - 1.0).abs() < 1e-3 { 1.0 } else { factor }
}

fn snap_to_identity(rotation: Quat) -> Quat {
    if rotation.xyz().length() < 1e-5 { Quat::IDENTITY } else { rotation.normalize() }
}

/// A matched node, as its index on each side.
#[derive(Clone, Copy)]
struct Pair {
    in_source: usize,
    in_character: usize,
}

struct Sides<'a> {
    source: Side<'a>,
    character: Side<'a>,
}

impl Fit {
    pub fn measure(source: &Skeleton, character: &Skeleton, matches: &Matches, oddities: &mut Oddities) -> Self {
        let sides = Sides {
            source: Side::new(source, &matches.in_character),
            character: Side::new(character, &matches.in_source),
        };
        let partners = matches.in_character.iter().enumerate();
        let pairs: Vec<Pair> = partners
            .filter_map(|(in_source, &in_character)| Some(Pair { in_source, in_character: in_character? }))
            .collect();
        let has_same_anchor = |pair: &Pair| {
            sides.source.anchors[pair.in_source].and_then(|anchor| matches.in_character[anchor])
                == sides.character.anchors[pair.in_character]
        };
        for pair in pairs.iter().filter(|pair| !has_same_anchor(pair)) {
            oddities.note(Oddity::ReparentedJoint, &source.nodes[pair.in_source].name);
        }
        let bones = sides.bones(pairs.iter().copied().filter(has_same_anchor));
        let axes_differ = sides.axes_differ(&bones);

        // Character units for each source unit, in the space of each matched node, before any change of size.
        let mut units = vec![1.0; source.nodes.len()];
        for &pair in &pairs {
            units[pair.in_source] = sides.anchor_unit(pair, &units) * sides.gap_ratio(pair) / sides.scale_factor(pair);
        }
        let size = sides.size_ratio(&bones, &units);

        let mut conversions = vec![None; source.nodes.len()];
        for &pair in &pairs {
            conversions[pair.in_source] =
                Some(sides.conversion(pair, size * sides.anchor_unit(pair, &units), axes_differ));
        }
        for &Pair { in_source, in_character } in &bones {
            let Some(conversion) = conversions[in_source] else { continue };
            let origin = conversion.direction(sides.source.rest(in_source).translation) + conversion.offset;
            if origin.distance(sides.character.rest(in_character).translation)
                > 0.2 * sides.character.rest(in_character).translation.length()
            {
                oddities.note(Oddity::OtherProportions, &source.nodes[in_source].name);
            }
        }
        Self { conversions, gaps: sides.source.gaps, has_rest_pose: !bones.is_empty() }
    }
}

impl Sides<'_> {
    /// The pairs that lie some way from their anchor on both sides. Shorter offsets are only rounding noise.
    fn bones(&self, pairs: impl Iterator<Item = Pair>) -> Vec<Pair> {
        let lengths = |pair: &Pair| {
            glam::Vec2::new(
                self.source.bone_in_model(pair.in_source).length(),
                self.character.bone_in_model(pair.in_character).length(),
            )
        };
        let mut bones: Vec<Pair> = pairs.filter(|pair| self.source.anchors[pair.in_source].is_some()).collect();
        let longest = bones.iter().map(lengths).fold(glam::Vec2::ZERO, glam::Vec2::max);
        bones.retain(|pair| lengths(pair).cmpgt(longest * 1e-3).all());
        bones
    }

    /// Whether the two stand in the same pose with differently turned joints, as they do from two exporters.
    fn axes_differ(&self, bones: &[Pair]) -> bool {
        let disagreeing = |bone: fn(&Side<'_>, usize) -> Vec3| {
            let direction = |side, node| bone(side, node).normalize_or_zero();
            let agreement = |pair: &Pair| {
                direction(&self.source, pair.in_source).dot(direction(&self.character, pair.in_character))
            };
            bones.iter().filter(|pair| agreement(pair) < SAME_DIRECTION).count()
        };
        let locally = disagreeing(|side, node| side.bone(node));
        locally * 4 > bones.len() && disagreeing(|side, node| side.bone_in_model(node)) * 4 <= locally
    }

    fn anchor_unit(&self, pair: Pair, units: &[f32]) -> f32 {
        self.source.anchors[pair.in_source].map_or(1.0, |anchor| units[anchor])
    }

    fn gap_ratio(&self, pair: Pair) -> f32 {
        ratio(parts(self.source.gaps[pair.in_source]).scale, parts(self.character.gaps[pair.in_character]).scale)
    }

    fn scale_factor(&self, pair: Pair) -> f32 {
        let factor = ratio(self.character.rest(pair.in_character).scale, self.source.rest(pair.in_source).scale);
        if factor.max(factor.recip()) >= UNIT_CHANGE { factor } else { 1.0 }
    }

    /// The character's size over the source's. The median ignores the odd joint that was saved in a pose.
    fn size_ratio(&self, bones: &[Pair], units: &[f32]) -> f32 {
        let bone_ratio = |&pair: &Pair| {
            ratio(
                self.character.bone(pair.in_character),
                self.source.bone(pair.in_source) * self.anchor_unit(pair, units),
            )
        };
        let mut ratios: Vec<f32> = bones.iter().map(bone_ratio).collect();
        ratios.sort_by(f32::total_cmp);
        ratios.get(ratios.len() / 2).copied().unwrap_or(1.0)
    }

    fn conversion(&self, pair: Pair, anchor_factor: f32, axes_differ: bool) -> Conversion {
        let Self { source, character } = self;
        let (source_rest, character_rest) = (source.rest(pair.in_source), character.rest(pair.in_character));
        let (source_gap, character_gap) =
            (parts(source.gaps[pair.in_source]), parts(character.gaps[pair.in_character]));
        let (mut anchor_turn, mut after) = (Quat::IDENTITY, Quat::IDENTITY);
        if axes_differ {
            let turn = |in_source, in_character| {
                character.rotation_in_model(in_character).inverse() * source.rotation_in_model(in_source)
            };
            anchor_turn = turn(source.anchors[pair.in_source], character.anchors[pair.in_character]);
            after = turn(Some(pair.in_source), Some(pair.in_character)).inverse();
        }

        // A gap that differs is either a convention, which the node's own rest transform makes up for, or the way
        // that the user has turned and placed the character, which clips should follow. The rest poses tell which.
        let across_gaps = character_gap.rotation.inverse() * anchor_turn * source_gap.rotation;
        let likeness = |turn: Quat| (turn * source_rest.rotation * after).dot(character_rest.rotation).abs();
        let is_convention = axes_differ || likeness(across_gaps) > likeness(Quat::IDENTITY);
        let mut conversion = Conversion {
            node: pair.in_character,
            before: if is_convention { snap_to_identity(across_gaps) } else { Quat::IDENTITY },
            after: snap_to_identity(after),
            offset: Vec3::ZERO,
            length_factor: snap_to_one(anchor_factor * self.gap_ratio(pair)),
            scale_factor: self.scale_factor(pair),
        };
        let origin = anchor_turn * source_gap.translation * anchor_factor;
        let offset = character.gaps[pair.in_character].inverse().transform_point3(origin);
        let miss = character_rest.translation - conversion.direction(source_rest.translation);
        if miss.distance(offset) < 0.99 * miss.length() {
            conversion.offset = offset;
        }
        conversion
    }
}
