//! Which model some clips animate. Neither they nor a controller say.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::animators::Animators;
use super::project::{Project, by_nearness, has_its_own_avatar, is_humanoid};
use crate::files::{extension, file_name};
use crate::import::{self, Model};
use crate::rig::Rig;

/// How many files are read in each place where a character may be found.
const MOST_TRIED: usize = 12;

/// Where to look for a character.
pub(super) struct Search<'a> {
    pub project: &'a Project,
    /// What was opened.
    pub near: &'a Path,
    /// The models that its prefab or its folder has.
    pub named: &'a [PathBuf],
    /// What that prefab or folder is called.
    pub named_by: String,
}

impl Search<'_> {
    /// Returns the model, and why it was chosen. `sources` are the files that its clips come from.
    pub fn find(&self, sources: &[Model]) -> Option<(Model, String)> {
        if sources.is_empty() {
            let named = self.named.iter().take(MOST_TRIED).filter_map(|path| import::read(path).ok());
            return named
                .map(|model| (model, format!("{} has it", self.named_by)))
                .find(|(model, _)| has_a_body(&model.rig));
        }
        let (mut tried, mut best_so_far) = (HashSet::new(), None::<((bool, usize), Model, String)>);
        let of_sources =
            || sources.iter().filter(|source| source.anim.is_none()).map(|source| source.files.path.clone());
        let places: [(&dyn Fn() -> Vec<PathBuf>, String); 5] = [
            (&|| self.named.iter().take(MOST_TRIED).cloned().collect(), format!("{} has it", self.named_by)),
            (&|| self.avatars(sources), "the clips use its avatar".to_owned()),
            (&|| of_sources().collect(), "it has some of the clips".to_owned()),
            (&|| self.animated(), "it is the nearest with an Animator that the clips fit".to_owned()),
            (&|| self.neighbours(sources), "it is the nearest model that the clips fit".to_owned()),
        ];
        for (paths, reason) in places {
            for path in paths().into_iter().filter(|path| tried.insert(path.clone())) {
                let known = sources.iter().find(|source| source.files.path == path).cloned();
                let Some(model) = known.or_else(|| import::read(&path).ok()) else { continue };
                let fits = |source: &&Model| {
                    let is_for_it = source.anim.as_ref().is_none_or(|anim| anim.mostly_fits(&model.rig.skeleton));
                    source.files.path == path || (is_for_it && import::check_fit(source, &model).is_ok())
                };
                let fitting = sources.iter().filter(fits).count();
                let (has_a_body, fits_most) = (has_a_body(&model.rig), 2 * fitting >= sources.len());
                if has_a_body && fits_most {
                    return Some((model, self.with_what_is_missing(reason)));
                }
                // A skeleton is better than a face or a sword that hangs in the air.
                let merits = (model.rig.meshes.is_empty() || has_a_body, fitting);
                // Another character may fit a few clips by chance.
                let is_theirs = self.named.contains(&path) || sources.iter().any(|source| source.files.path == path);
                if (fits_most || (fitting > 0 && is_theirs))
                    && best_so_far.as_ref().is_none_or(|(best, ..)| merits > *best)
                {
                    best_so_far = Some((merits, model, "no model with a whole body fits most of the clips".to_owned()));
                }
            }
        }
        best_so_far.map(|(_, model, reason)| (model, self.with_what_is_missing(reason)))
    }

    fn with_what_is_missing(&self, reason: String) -> String {
        match self.what_is_missing() {
            Some(missing) => format!("{missing}, and {reason}"),
            None => reason,
        }
    }

    pub fn what_is_missing(&self) -> Option<String> {
        self.named
            .first()
            .filter(|model| !model.exists())
            .map(|model| format!("{} is not in the project", file_name(model)))
    }

    fn avatars(&self, sources: &[Model]) -> Vec<PathBuf> {
        let guids = sources.iter().filter_map(|source| Some(&source.meta.as_ref()?.avatar_source));
        let files = super::animators::each_once(guids.filter_map(|guid| self.project.file(guid)).map(Path::to_owned));
        files.into_iter().take(MOST_TRIED).collect()
    }

    fn animated(&self) -> Vec<PathBuf> {
        let models = Animators::all(self.project).into_iter().filter_map(|animator| animator.models.into_iter().next());
        self.nearest(super::animators::each_once(models), |_| true)
    }

    /// Those with an avatar of their own come first, since the rest are mostly props and clips.
    fn neighbours(&self, sources: &[Model]) -> Vec<PathBuf> {
        let is_other = |path: &&PathBuf| sources.iter().all(|source| source.files.path != **path);
        let models: Vec<PathBuf> =
            self.project.files().filter(|path| extension(path) == "fbx").filter(is_other).cloned().collect();
        let is_a_person = |path: &Path| is_humanoid(path) && has_its_own_avatar(path);
        let kinds: [&dyn Fn(&Path) -> bool; 3] = [&is_a_person, &has_its_own_avatar, &|_| true];
        kinds.into_iter().flat_map(|is_wanted| self.nearest(models.clone(), is_wanted)).collect()
    }

    fn nearest(&self, mut models: Vec<PathBuf>, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        by_nearness(&mut models, self.near);
        models.into_iter().filter(|model| model.is_file() && is_wanted(model)).take(MOST_TRIED).collect()
    }
}

/// Whether its meshes hang on joints all over its skeleton, as those of a face, a hand or a sword do not.
fn has_a_body(rig: &Rig) -> bool {
    let nodes = &rig.skeleton.nodes;
    let mut carries = vec![false; nodes.len()];
    for mesh in &rig.meshes {
        let Some(skin) = mesh.skin.map(|skin| &rig.skins[skin]) else {
            carries[mesh.node] = true;
            continue;
        };
        let influences = mesh.primitives.iter().flat_map(|primitive| &primitive.influences);
        influences.filter(|it| it.weight > 0.0).for_each(|it| carries[skin.joints[it.joint as usize]] = true);
    }
    let mut world: Vec<glam::Affine3A> = Vec::new();
    for node in nodes {
        world.push(node.parent.map_or(glam::Affine3A::IDENTITY, |parent| world[parent]) * node.rest.to_affine());
    }
    // A top node is often far from the body, and a bare end may be a target for IK.
    let is_a_joint = |node: usize| nodes[node].parent.is_some() && nodes.iter().any(|child| child.parent == Some(node));
    let span = |is_counted: &dyn Fn(usize) -> bool| {
        let places = (0..nodes.len()).filter(|node| is_counted(*node)).map(|node| world[node].translation);
        let [low, high] = [glam::Vec3A::min, glam::Vec3A::max].map(|pick| places.clone().reduce(pick));
        low.zip(high).map_or(0.0, |(low, high)| low.distance(high))
    };
    !rig.meshes.is_empty() && 2.0 * span(&|node| carries[node] && nodes[node].parent.is_some()) >= span(&is_a_joint)
}

#[cfg(test)]
mod tests {
    use super::has_a_body;
    use crate::character::Models;

    #[test]
    fn a_mesh_on_the_head_or_in_a_hand_is_no_body() {
        let models = Models::bundled().unwrap();
        let mut rig = models.body.rig.clone();
        assert!(has_a_body(&rig));
        let head = models.find_node("head").unwrap();
        rig.skins.iter_mut().for_each(|skin| skin.joints.fill(head));
        assert!(!has_a_body(&rig));
        rig.meshes.iter_mut().for_each(|mesh| (mesh.skin, mesh.node) = (None, head));
        assert!(!has_a_body(&rig));
    }
}
