//! Collects what is odd about a file, and words each kind as one warning.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Oddity {
    UnnamedClip,
    RepeatedClipName,
    LateStart,
    HeldPose,
    EmptyClip,
    FlippedRotation,
    FlippedCubicRotation,
    ZeroRotationKey,
    IgnoredChannel,
    MorphKeysWithoutTargets,
    RepeatedChannel,
    UnreadableEvents,
    EventOutsideClip,
    RepeatedNodeName,
    ShearedNode,
    ZeroRotation,
    UnevenWeights,
    UnweightedVertices,
    NoSkinWeights,
    NotTriangles,
    BrokenShading,
    MissingTexture,
    UnreadableTexture,
    IgnoredExtension,
    UnmatchedJoint,
    UndrivenJoint,
    ReparentedJoint,
    OtherProportions,
    OtherMorphTargets,
    ClipNameTaken,
}

impl Oddity {
    /// What is odd, what it is odd about, and what follows. They join as "`what` 3 `nouns` (names); `outcome`".
    #[rustfmt::skip]
    fn wording(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::UnnamedClip => ("a name was made up for", "clip",
                "name the actions before export, so that roles can be guessed"),
            Self::RepeatedClipName => ("a repeated name was numbered for", "clip",
                "give each action its own name before export"),
            Self::LateStart => ("the first key is not at 0 s in", "clip",
                "playback here starts at the first key, but an engine that starts at 0 will hitch at each lap"),
            Self::HeldPose => ("there is only one pose in", "clip",
                "it is held, and timed as if it lasted 1 s"),
            Self::EmptyClip => ("no node is animated in", "clip",
                "the rest pose is shown"),
            Self::FlippedRotation => ("rotation keys flip sign in", "clip",
                "that is harmless here, but an engine that does not take the shorter arc will show a twitch"),
            Self::FlippedCubicRotation => ("cubic rotation keys flip sign in", "clip",
                "joints will spin the long way round, so export with sampled or linear keys"),
            Self::ZeroRotationKey => ("rotation keys are all zeros in", "clip",
                "they are read as no rotation, so bake the action and export it again"),
            Self::IgnoredChannel => ("something other than a node's transform or morph weights is animated in", "clip",
                "those channels are ignored"),
            Self::MorphKeysWithoutTargets => ("morph weights are keyed, but there are no morph targets, on", "node",
                "export the mesh with its shape keys to see them"),
            Self::RepeatedChannel => ("the same property is keyed twice in", "clip",
                "the last channel is used"),
            Self::UnreadableEvents => ("some events cannot be read in", "clip",
                r#"write the extras as {"events": [{"time": 0.21, "name": "skid"}]}"#),
            Self::EventOutsideClip => ("events lie outside the keys in", "clip",
                "they were moved to the nearer end, so check that their times are seconds, not frames"),
            Self::RepeatedNodeName => ("several nodes share each of", "name",
                "rename them if you need to tell them apart in reports"),
            Self::ShearedNode => ("the transform is sheared on", "node",
                "the shear is dropped, so apply the scale of the parents before export"),
            Self::ZeroRotation => ("the rotation is all zeros on", "node",
                "it is read as no rotation"),
            Self::UnevenWeights => ("skin weights do not sum to 1 in", "mesh",
                "they were scaled to do so, as Normalize All does in Blender"),
            Self::UnweightedVertices => ("some vertices have no skin weight in", "mesh",
                "they follow their first joint until you paint them"),
            Self::NoSkinWeights => ("there is a skin but no skin weights in", "mesh",
                "those parts follow their node rigidly, so export with skinning on"),
            Self::NotTriangles => ("there are points or lines in", "mesh",
                "only triangles are drawn"),
            Self::BrokenShading => ("normals, colours or texture coordinates are not finite in", "mesh",
                "those are left out, which affects looks only"),
            Self::MissingTexture => ("no local file was found for", "texture",
                "plain colour is drawn instead, so put the images beside the model or export as .glb"),
            Self::UnreadableTexture => ("there is no readable PNG, JPEG or WebP image for", "texture",
                "plain colour is drawn instead, so export without KTX2, at most 16384 pixels a side"),
            Self::IgnoredExtension => ("the file uses", "unsupported extension",
                "clips play as keyed, but the model may look different"),
            Self::UnmatchedJoint => ("the character has no match for", "joint",
                "rename them if the character has them under other names"),
            Self::UndrivenJoint => ("these clips have no match for the character's", "joint",
                "those keep their rest pose"),
            Self::ReparentedJoint => ("the parent is not the same as in the character for", "joint",
                "poses may look wrong there, so retarget the clips before export"),
            Self::OtherProportions => ("the rest position is not the same as in the character for", "joint",
                "the character may stretch or twist there, so retarget the clips before export"),
            Self::OtherMorphTargets => ("the number of morph targets is not the same as in the character for", "node",
                "those morph keys are left out"),
            Self::ClipNameTaken => ("another file has the same name for", "clip",
                "the new names are the ones shown here"),
        }
    }

    /// The user has to go through unmatched joints one by one; elsewhere a few examples do.
    fn names_shown(self) -> usize {
        if matches!(self, Self::UnmatchedJoint | Self::UndrivenJoint) { 40 } else { 4 }
    }
}

#[derive(Default)]
struct Subjects {
    first: Vec<String>,
    all: HashSet<String>,
}

#[derive(Default)]
pub(super) struct Oddities(BTreeMap<Oddity, Subjects>);

impl Oddities {
    pub fn note(&mut self, oddity: Oddity, subject: &str) {
        let subjects = self.0.entry(oddity).or_default();
        if !subjects.all.contains(subject) {
            subjects.all.insert(subject.to_owned());
            if subjects.first.len() < oddity.names_shown() {
                subjects.first.push(format!("`{subject}`"));
            }
        }
    }

    pub fn into_warnings(self, path: &Path) -> Vec<String> {
        let warning = |(oddity, Subjects { first, all }): (Oddity, Subjects)| {
            let (what, noun, outcome) = oddity.wording();
            let counted = match (all.len(), noun) {
                (number @ 2.., "mesh") => format!("{number} meshes"),
                (number, _) => crate::text::count(number, noun),
            };
            let more = match all.len() - first.len() {
                0 => String::new(),
                hidden => format!(" and {hidden} more"),
            };
            format!("{}: {what} {counted} ({}{more}); {outcome}", path.display(), first.join(", "))
        };
        self.0.into_iter().map(warning).collect()
    }
}
