//! What a state plays: a clip, as overridden, or a blend tree from this file or another.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::graph::{Child, Motion, Playback, Tree, TreeKind};
use super::project::Project;
use super::read::{name_of, param_name};
use crate::error::{Error, Result};
use crate::files::extension;
use crate::import::unity::{Asset, Object, Reference, Yaml};

const MAX_DEPTH: usize = 16;

pub(super) struct Motions<'a> {
    controller: &'a Asset,
    project: &'a Project,
    overrides: HashMap<Reference, Reference>,
    /// By GUID.
    others: HashMap<String, Rc<Asset>>,
    trees: Vec<Tree>,
    known: HashMap<Reference, usize>,
}

impl<'a> Motions<'a> {
    pub fn new(controller: &'a Asset, project: &'a Project, overrides: HashMap<Reference, Reference>) -> Self {
        Self { controller, project, overrides, others: HashMap::new(), trees: Vec::new(), known: HashMap::new() }
    }

    /// The trees, and the other files that hold some.
    pub fn finish(self) -> (Vec<Tree>, Vec<PathBuf>) {
        (self.trees, self.others.values().map(|asset| asset.path.clone()).collect())
    }

    pub fn read(&mut self, reference: &Yaml) -> Result<Option<Motion>> {
        self.within(reference, "", 0)
    }

    /// `guid` is that of the file that holds the reference, or empty for the controller.
    fn within(&mut self, reference: &Yaml, guid: &str, depth: usize) -> Result<Option<Motion>> {
        let Some(mut reference) = Reference::of(reference) else { return Ok(None) };
        if reference.guid.is_empty() {
            reference.guid = guid.to_owned();
        }
        if let Some(tree) = self.known.get(&reference) {
            return Ok(Some(Motion::Tree(*tree)));
        }
        let other = self.other_asset(&reference.guid)?;
        let asset = if reference.guid.is_empty() { Some(self.controller) } else { other.as_deref() };
        match asset.map(|asset| (asset, asset.objects.get(&reference.id))) {
            Some((asset, Some(object))) if object.kind == "BlendTree" => {
                let tree = self.tree(object, &reference.guid, depth);
                // A circle would name the same few lines over and over.
                let here = |error: Error| {
                    if depth == 0 { error.at(format_args!("the tree at line {}", object.line)) } else { error }
                };
                self.trees.push(tree.map_err(|error| here(error).in_file(&asset.path))?);
                self.known.insert(reference, self.trees.len() - 1);
                Ok(Some(Motion::Tree(self.trees.len() - 1)))
            }
            Some((_, None)) if reference.guid.is_empty() => Err(Error::new(format!(
                "there is no motion {}: the file is damaged or cut short; restore it, or save it again in Unity",
                reference.id
            ))),
            _ => Ok(Some(Motion::Clip(self.overrides.get(&reference).cloned().unwrap_or(reference)))),
        }
    }

    fn other_asset(&mut self, guid: &str) -> Result<Option<Rc<Asset>>> {
        let may_hold_trees =
            |path: &&std::path::Path| ["asset", "controller"].contains(&extension(path).as_str()) && path.exists();
        if let Some(path) = self.project.file(guid).filter(may_hold_trees).filter(|_| !self.others.contains_key(guid)) {
            self.others.insert(guid.to_owned(), Rc::new(Asset::read(path)?));
        }
        Ok(self.others.get(guid).cloned())
    }

    fn tree(&mut self, Object { fields, .. }: &Object, guid: &str, depth: usize) -> Result<Tree> {
        if depth == MAX_DEPTH {
            return Err(Error::new(format!("blend trees hold each other, or are nested over {MAX_DEPTH} deep")));
        }
        let (kind, dimensions) = match fields["m_BlendType"].text() {
            "0" => (TreeKind::Line, 1),
            "1" => (TreeKind::SimpleDirectional, 2),
            "2" => (TreeKind::FreeformDirectional, 2),
            "3" => (TreeKind::FreeformCartesian, 2),
            "4" => (TreeKind::Direct, 0),
            _ => return Err(Error::new("this kind of blend tree is unknown").at("m_BlendType")),
        };
        let mut children = Vec::new();
        for child in fields["m_Childs"].items() {
            let at = match dimensions {
                2 => vec![child["m_Position"].number("x", 0.0)?, child["m_Position"].number("y", 0.0)?],
                1 => vec![child.number("m_Threshold", 0.0)?],
                _ => Vec::new(),
            };
            let (speed, cycle_offset) = (child.number("m_TimeScale", 1.0)?, child.number("m_CycleOffset", 0.0)?);
            let playback = Playback { speed, mirror: child.flag("m_Mirror"), cycle_offset };
            children.push(Child { motion: self.within(&child["m_Motion"], guid, depth + 1)?, at, playback });
        }
        let params = ["m_BlendParameter", "m_BlendParameterY"][..dimensions].iter().map(|key| param_name(fields, key));
        let direct = fields["m_Childs"].items().iter().filter(|_| kind == TreeKind::Direct);
        let params = params.chain(direct.map(|child| param_name(child, "m_DirectBlendParameter"))).collect();
        let normalizes = fields.flag("m_NormalizedBlendValues");
        Ok(Tree { name: name_of(fields, "m_Name"), kind, params, normalizes, children })
    }
}
