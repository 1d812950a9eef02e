//! The shape of the code: a module imports only from those before it in `lib.rs`, and cycles among files stay small.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;

const LARGEST_CYCLE: usize = 3;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// What one file names, leaving out its tests.
#[derive(Default)]
struct File {
    children: Vec<String>,
    /// By the name that each brings in.
    imports: BTreeMap<String, Vec<String>>,
    /// Imports that are used here, as against passed on, and paths that are written out.
    paths: Vec<Vec<String>>,
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.map(|list| list.tokens.to_string()).any(|tokens| tokens == "test" || tokens.starts_with("all (test"))
}

impl File {
    fn import(&mut self, tree: &syn::UseTree, mut path: Vec<String>) {
        let (name, known_as) = match tree {
            syn::UseTree::Path(part) => {
                path.push(part.ident.to_string());
                return self.import(&part.tree, path);
            }
            syn::UseTree::Group(group) => return group.items.iter().for_each(|item| self.import(item, path.clone())),
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(name) => (&name.ident, &name.ident),
            syn::UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.extend((name != "self").then(|| name.to_string()));
        self.imports.insert(if known_as == "self" { path[path.len() - 1].clone() } else { known_as.to_string() }, path);
    }
}

impl Visit<'_> for File {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.children.extend((!is_for_tests(&module.attrs)).then(|| module.ident.to_string()));
    }

    fn visit_item_use(&mut self, import: &syn::ItemUse) {
        if !is_for_tests(&import.attrs) {
            let known: BTreeSet<String> = self.imports.keys().cloned().collect();
            self.import(&import.tree, Vec::new());
            let new = self.imports.iter().filter(|(name, _)| !known.contains(*name));
            self.paths
                .extend(new.filter(|_| matches!(import.vis, syn::Visibility::Inherited)).map(|(_, path)| path.clone()));
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

fn read(module: Module, files: &mut BTreeMap<Module, File>) {
    let stem = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module.join("/"));
    let text = [stem.with_extension("rs"), stem.join("mod.rs"), stem.join("lib.rs")]
        .iter()
        .find_map(|path| std::fs::read_to_string(path).ok());
    let mut file = File::default();
    file.visit_file(&syn::parse_file(&text.unwrap()).unwrap());
    file.children.iter().for_each(|child| read([&module[..], std::slice::from_ref(child)].concat(), files));
    files.insert(module, file);
}

/// The file that defines what a path names, through any re-exports. One from outside the crate counts as its own.
fn resolve(files: &BTreeMap<Module, File>, from: &Module, path: &[String]) -> Module {
    let Some((first, rest)) = path.split_first() else { return from.clone() };
    match first.as_str() {
        "crate" => resolve(files, &Vec::new(), rest),
        "super" => resolve(files, &from[..from.len() - 1].to_vec(), rest),
        _ if files[from].children.contains(first) => resolve(files, &[&from[..], &path[..1]].concat(), rest),
        _ => match files[from].imports.get(first) {
            Some(import) if import[0] != *first => resolve(files, from, &[import, rest].concat()),
            _ => from.clone(),
        },
    }
}

/// For each file, the others that it imports from.
fn graph() -> (Vec<String>, BTreeMap<Module, BTreeSet<Module>>) {
    let mut files = BTreeMap::new();
    read(Vec::new(), &mut files);
    let imports = |(module, file): (&Module, &File)| {
        let others = file.paths.iter().map(|path| resolve(&files, module, path)).filter(|other| other != module);
        (module.clone(), others.collect())
    };
    (files[&Vec::new()].children.clone(), files.iter().map(imports).collect())
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let (order, graph) = graph();
    let rank = |module: &Module| order.iter().position(|name| Some(name) == module.first());
    let pairs = graph.iter().flat_map(|(module, others)| others.iter().map(move |other| (module, other)));
    assert!(
        pairs.clone().filter(|(module, other)| rank(other) < rank(module)).count() > 500,
        "imports are not being found"
    );
    let upward: Vec<_> = pairs.filter(|(module, other)| !module.is_empty() && rank(other) > rank(module)).collect();
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn no_cycle_spans_more_than_three_files() {
    let (_, graph) = graph();
    let reach = |start: &Module| {
        let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(module) = open.pop() {
            open.extend(graph[module].iter().filter(|other| reached.insert((*other).clone())));
        }
        (start.clone(), reached)
    };
    let reached: BTreeMap<_, _> = graph.keys().map(reach).collect();
    let cycle = |module: &Module| {
        reached[module]
            .iter()
            .filter(|other| reached[*other].contains(module))
            .map(|other| other.join("/"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let cycles: BTreeSet<String> =
        graph.keys().map(cycle).filter(|cycle| cycle.split(' ').count() > LARGEST_CYCLE).collect();
    assert!(cycles.is_empty(), "{cycles:#?}");
}
