//! Collects what is odd about some files, and words each kind as one warning.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::text::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Oddity {
    UnnamedClip,
    RepeatedClipName,
    LateStart,
    EmptyClip,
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
    SplitWithoutTake,
    SplitOfOnlyTake,
    VerticesOnTheirNode,
    InBetweenShapes,
    OtherCurves,
    ReferenceInOtherClip,
    OtherFrameCount,
    DeclaredBoneMissing,
    Humanoid,
    BonesByShape,
    OddLimb,
    LimbWithoutSkin,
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
                "an engine that starts at 0 will hitch at each loop; character.clip_start = \"zero\" shows that"),
            Self::EmptyClip => ("no node is animated in", "clip",
                "the rest pose is shown"),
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
                "plain colour is drawn instead, so export without KTX2 or TGA, at most 16384 pixels a side"),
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
            Self::SplitWithoutTake => ("the .meta names a take that the file lacks for", "clip",
                "those are left out, so choose their Source Take again in Unity"),
            Self::SplitOfOnlyTake => ("the .meta names another take than the file's only one for", "clip",
                "they are cut from that one"),
            Self::VerticesOnTheirNode => ("some vertices have no skin weight in", "mesh",
                "they follow the mesh's node until you paint them"),
            Self::InBetweenShapes => ("blend shapes have in-betweens in", "mesh",
                "only each one's last shape is used"),
            Self::OtherCurves => ("something other than transforms and muscles is animated in", "clip",
                "those curves are ignored"),
            Self::ReferenceInOtherClip => ("the additive reference pose is in another file for", "clip",
                "an additive layer takes the clip's own first pose instead"),
            Self::OtherFrameCount => ("the number of frames is not the one that the file gives in", "clip",
                "every line is played"),
            Self::DeclaredBoneMissing => ("the VRM's map names a node that the file lacks for", "bone",
                "those are looked for by name, so export the avatar again"),
            Self::BonesByShape => ("retargeting is doubtful, since the bones were guessed from the shape of", "skeleton",
                "check the map in `fadescope inspect`, and name the limbs under [humanoid]"),
            Self::OddLimb => ("retargeting is doubtful, since a limb is out of order or of proportion at", "joint",
                "check the map in `fadescope inspect`, and change it under [humanoid]"),
            Self::LimbWithoutSkin => ("retargeting is doubtful, since no skin follows the character's", "joint",
                "name the joints that have the skin weights under [humanoid]"),
            Self::Humanoid => ("the skeleton is not the character's in", "clip",
                "they were retargeted as a humanoid's; `fadescope inspect` shows the map, and [humanoid] changes it"),
        }
    }

    /// The user has to go through unmatched joints one by one; elsewhere a few examples do.
    fn names_shown(self) -> usize {
        if matches!(self, Self::UnmatchedJoint | Self::UndrivenJoint) { 40 } else { 4 }
    }
}

#[derive(Clone, Debug, Default)]
struct Subjects {
    files: Vec<PathBuf>,
    /// In the order that they were noted.
    names: Vec<String>,
    known: HashSet<String>,
}

impl Subjects {
    fn add(&mut self, file: &Path, name: &str) {
        if self.files.last().is_none_or(|last| last != file) {
            self.files.push(file.to_owned());
        }
        if !self.known.contains(name) {
            self.known.insert(name.to_owned());
            self.names.push(name.to_owned());
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Oddities {
    /// The file that notes are about.
    file: PathBuf,
    kinds: BTreeMap<Oddity, Subjects>,
}

impl Oddities {
    pub fn of(file: &Path) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    pub fn note(&mut self, oddity: Oddity, subject: &str) {
        self.kinds.entry(oddity).or_default().add(&self.file, subject);
    }

    /// Takes in another file's. A folder of clips from one exporter is odd in the same few ways.
    pub fn include(&mut self, other: &Self) {
        for (oddity, subjects) in &other.kinds {
            subjects.names.iter().for_each(|name| self.kinds.entry(*oddity).or_default().add(&other.file, name));
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let warning = |(oddity, Subjects { files, names, .. }): (&Oddity, &Subjects)| {
            let (what, noun, outcome) = oddity.wording();
            let counted = match (names.len(), noun) {
                (number @ 2.., "mesh") => format!("{number} meshes"),
                (number, _) => count(number, noun),
            };
            let shown: Vec<String> = names.iter().take(oddity.names_shown()).map(|name| format!("`{name}`")).collect();
            let more = match names.len() - shown.len() {
                0 => String::new(),
                hidden => format!(" and {hidden} more"),
            };
            let others =
                if files.len() > 1 { format!(" and {}", count(files.len() - 1, "more file")) } else { String::new() };
            format!("{}{others}: {what} {counted} ({}{more}); {outcome}", files[0].display(), shown.join(", "))
        };
        self.kinds.iter().map(warning).collect()
    }
}
