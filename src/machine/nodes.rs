//! What states play: each clip or blend as a flat list of leaves.

use super::blend::{Blend, Child};
use super::definition::Node;
use crate::controller::{Clip, ClipId};

const DEEPEST: usize = 16;
/// How many children a blend may have, counting those of each blend within it each time that it is named.
const MOST_MENTIONS: usize = 512;

pub(super) struct Nodes<'a> {
    blends: &'a [Blend],
    pub nodes: Vec<Node>,
    pub clips: Vec<Clip>,
    pub originals: Vec<ClipId>,
}

impl<'a> Nodes<'a> {
    /// It starts with a node for each of the character's clips.
    pub fn new(blends: &'a [Blend], clips: &[Clip]) -> Self {
        let originals: Vec<ClipId> = (0..clips.len() as u16).map(ClipId).collect();
        let node = |(clip, id): (&Clip, &ClipId)| Node {
            name: clip.name.clone(),
            blend: None,
            leaves: vec![*id],
            loops: clip.looping,
        };
        Self { blends, nodes: clips.iter().zip(&originals).map(node).collect(), clips: clips.to_vec(), originals }
    }

    /// The clips under a blend, in the order of first mention.
    pub fn clips_of(&self, blend: usize) -> Result<Vec<ClipId>, String> {
        let mut clips = Vec::new();
        self.gather(&mut vec![blend], &mut clips, &mut 0).map(|()| clips)
    }

    fn gather(&self, path: &mut Vec<usize>, clips: &mut Vec<ClipId>, mentions: &mut usize) -> Result<(), String> {
        for child in &self.blends[path[path.len() - 1]].children {
            *mentions += 1;
            match child.plays {
                _ if *mentions > MOST_MENTIONS => {
                    return Err(format!("with the blends within it, it has over {MOST_MENTIONS} children"));
                }
                Child::Clip(clip) => clips.extend((!clips.contains(&clip)).then_some(clip)),
                Child::Blend(inner) if path.contains(&inner) => {
                    let circle: Vec<&str> =
                        path.iter().chain([&inner]).map(|blend| self.blends[*blend].name.as_str()).collect();
                    return Err(format!("it is circular: {}", circle.join(" → ")));
                }
                Child::Blend(_) if path.len() == DEEPEST => {
                    return Err(format!("blends are nested over {DEEPEST} deep"));
                }
                Child::Blend(inner) => {
                    path.push(inner);
                    self.gather(path, clips, mentions)?;
                    path.pop();
                }
            }
        }
        Ok(())
    }

    /// The node that plays something, which is added if it is new.
    pub fn playing(&mut self, what: Child, looping: Option<bool>) -> Result<usize, String> {
        let (name, blend, clips) = match what {
            Child::Clip(clip) => (self.clips[clip.index()].name.clone(), None, vec![clip]),
            Child::Blend(blend) => (self.blends[blend].name.clone(), Some(blend), self.clips_of(blend)?),
        };
        let leaves: Vec<ClipId> =
            clips.into_iter().map(|clip| self.variant(clip, looping, blend.is_some())).collect::<Result<_, _>>()?;
        Ok(self.nodes.iter().position(|node| (node.blend, &node.leaves) == (blend, &leaves)).unwrap_or_else(|| {
            self.nodes.push(Node {
                name,
                blend,
                loops: leaves.iter().all(|leaf| self.clips[leaf.index()].looping),
                leaves,
            });
            self.nodes.len() - 1
        }))
    }

    /// In a blend, a clip's speed divides its duration.
    fn variant(&mut self, original: ClipId, looping: Option<bool>, is_blended: bool) -> Result<ClipId, String> {
        let clip = &self.clips[original.index()];
        let (looping, duration) =
            (looping.unwrap_or(clip.looping), clip.duration / if is_blended { clip.speed } else { 1.0 });
        let known = self
            .clips
            .iter()
            .zip(&self.originals)
            .position(|(clip, of)| (*of, clip.looping, clip.duration) == (original, looping, duration));
        let index = known.unwrap_or_else(|| {
            self.clips.push(Clip { looping, duration, ..self.clips[original.index()].clone() });
            self.originals.push(original);
            self.clips.len() - 1
        });
        u16::try_from(index).map(ClipId).map_err(|_| "there are over 65,000 clips".to_owned())
    }
}
