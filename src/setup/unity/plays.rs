//! The `[clips]` and `[blends]` that the states play.

use std::collections::HashMap;

use toml_edit::{InlineTable, Table};

use super::document::{Names, Notes, Tables, number, one_or_list, rounded, set_flag, word};
use super::graph::{Motion, Playback, Tree, TreeKind};
use super::lengths::ASSUMED_FRAME_RATE;
use super::library::{ClipInfo, Library, Missing};
use crate::character::motion::Mirror;
use crate::import::unity::{ClipFlags, Reference};
use crate::rig::Event;
use crate::setup::Limits;
use crate::setup::document::list_value;

/// A tree that others share is written again for each way in which it is played.
const MOST_BLENDS: usize = 10_000;

struct BlendChild {
    name: String,
    at: Vec<f64>,
    /// Its place among the tree's children.
    index: usize,
}

pub(super) struct Plays<'a> {
    library: &'a Library,
    trees: &'a [Tree],
    looping_trees: Vec<bool>,
    can_mirror: bool,
    /// Clips and blends are played by the same key, so they share their names.
    names: Names,
    /// By a clip's reference and how it is varied, in words.
    clip_names: HashMap<(Option<Reference>, String), String>,
    blend_names: HashMap<(usize, String), String>,
    pub clips: Tables,
    pub blends: Tables,
}

impl<'a> Plays<'a> {
    pub fn new(library: &'a Library, trees: &'a [Tree]) -> Self {
        let names = Names { taken: library.names.iter().cloned().chain(["Rest".to_owned()]).collect() };
        let can_mirror = library.character().is_some_and(|character| Mirror::of(&character.rig).is_some());
        let (clip_names, blend_names, clips, blends) = Default::default();
        // A tree comes after those that it holds.
        let mut looping_trees = Vec::new();
        for tree in trees {
            looping_trees
                .push(tree.children.iter().all(|child| motion_loops(child.motion.as_ref(), library, &looping_trees)));
        }
        Self { library, trees, looping_trees, can_mirror, names, clip_names, blend_names, clips, blends }
    }

    /// A tree loops if all its clips do.
    pub fn loops(&self, motion: Option<&Motion>) -> bool {
        motion_loops(motion, self.library, &self.looping_trees)
    }

    /// What a state's `play` is set to.
    pub fn name(&mut self, motion: Option<&Motion>, playback: Playback, state: &str, notes: &mut Notes) -> String {
        match motion {
            Some(Motion::Clip(reference)) => {
                let flags = self.library.clips.get(reference).map(|found| found.flags).unwrap_or_default();
                if flags.loop_time && (flags.cycle_offset + playback.cycle_offset).fract() != 0.0 {
                    notes.about("state", state, "Cycle Offset is applied only within blend trees");
                }
                self.clip(Some(reference), Playback { cycle_offset: 0.0, ..playback }, 0, state, notes)
            }
            Some(Motion::Tree(tree)) => self.blend(*tree, playback, state, notes),
            None => String::new(),
        }
    }

    /// A blend names each child once, so one that comes again is a `copy`. No reference is a tree's empty field.
    fn clip(
        &mut self,
        reference: Option<&Reference>,
        playback: Playback,
        copy: usize,
        state: &str,
        notes: &mut Notes,
    ) -> String {
        let empty = Missing { reason: "a blend tree has an empty field".to_owned(), ..Missing::default() };
        let empty = ClipInfo {
            name: "None".to_owned(),
            flags: ClipFlags { loop_time: true, ..ClipFlags::default() },
            missing: Some(empty),
            ..ClipInfo::default()
        };
        let found = reference.and_then(|reference| self.library.clips.get(reference)).unwrap_or(&empty);
        let known = self.clip_names.get(&(reference.cloned(), String::new())).cloned();
        let base = known.unwrap_or_else(|| {
            let wanted = if found.name.is_empty() { format!("{state} clip") } else { found.name.clone() };
            let name = if found.missing.is_some() { self.names.take(&[&wanted]) } else { wanted };
            self.write_clip(&name, None, found, Playback { mirror: found.flags.mirror, ..Playback::PLAIN });
            self.clip_names.insert((reference.cloned(), String::new()), name.clone());
            name
        });
        if let Some(Missing { reason, .. }) = &found.missing {
            notes.add(
                &format!("a clip is missing and holds a pose, since {reason}"),
                format!("state `{state}` (`{base}`)"),
            );
        }
        if found.missing.is_some() && found.seconds.is_none() && reference.is_some() {
            let assumed = found
                .frames
                .map_or("to last 1 s".to_owned(), |_| format!("to have {ASSUMED_FRAME_RATE} frames a second"));
            notes.about("clip", &base, &format!("nothing tells a missing clip's length, so it is taken {assumed}"));
        }
        if !found.curves.is_empty() {
            notes.add(
                "a clip's curves do not drive their params",
                format!("state `{state}` ({})", found.curves.join(", ")),
            );
        }
        if found.is_humanoid && found.missing.is_none() && !self.can_mirror && (playback.mirror || found.flags.mirror) {
            notes.about("state", state, "nothing is mirrored, since no joints are named left and right");
        }
        // Unity mirrors only Humanoid clips, and offsets only loops.
        let cycle_offset = if found.flags.loop_time { playback.cycle_offset.rem_euclid(1.0) } else { 0.0 };
        let playback = Playback { mirror: playback.mirror && found.is_humanoid, cycle_offset, ..playback };
        let variation = in_words(playback, copy);
        if let Some(name) = self.clip_names.get(&(reference.cloned(), variation.clone())) {
            return name.clone();
        }
        let name = self.names.take(&[&format!("{base} ({variation})")]);
        self.write_clip(&name, Some(&base), found, playback);
        self.clip_names.insert((reference.cloned(), variation), name.clone());
        name
    }

    fn write_clip(&mut self, name: &str, source: Option<&str>, found: &ClipInfo, playback: Playback) {
        let (table, flags) = (self.clips.add(&["clips", name]), found.flags);
        match (source, &found.missing) {
            (Some(source), _) => table["source"] = source.into(),
            (None, Some(missing)) => {
                table["missing"] = true.into();
                let seconds = found.seconds.or(found.frames.map(|frames| frames / ASSUMED_FRAME_RATE));
                let duration = seconds.map(|duration| rounded(duration.min(Limits::CLIP_LENGTH.max)));
                if let Some(duration) = duration {
                    table["duration"] = number(duration).into();
                }
                let time = |share: f64| number(share * duration.unwrap_or(1.0));
                let event = |event: &Event| {
                    InlineTable::from_iter([("time", time(event.time)), ("name", (&event.name).into())])
                };
                if !missing.events.is_empty() {
                    table["events"] = list_value(missing.events.iter().map(event)).into();
                }
            }
            (None, None) => {}
        }
        table["loop"] = flags.loop_time.into();
        if playback.speed.abs() != 1.0 {
            table["speed"] = number(playback.speed.abs().clamp(Limits::PLAYBACK.min, Limits::PLAYBACK.max)).into();
        }
        let phase = (flags.cycle_offset + playback.cycle_offset).rem_euclid(1.0);
        if flags.loop_time && phase > 0.0 {
            table["phase"] = number(phase).into();
        }
        let is_there = found.missing.is_none();
        set_flag(table, "mirror", playback.mirror && found.is_humanoid && (self.can_mirror || !is_there));
        set_flag(table, "reverse", playback.speed < 0.0);
        set_flag(table, "close_seam", is_there && flags.loop_pose);
        set_flag(table, "bake_travel", is_there && flags.bakes_travel);
        set_flag(table, "bake_turn", is_there && flags.bakes_turn);
    }

    fn blend(&mut self, index: usize, playback: Playback, state: &str, notes: &mut Notes) -> String {
        let (tree, variation) = (&self.trees[index], in_words(playback, 0));
        if let Some(name) = self.blend_names.get(&(index, variation.clone())) {
            return name.clone();
        }
        if self.blend_names.len() >= MOST_BLENDS {
            notes.about("state", state, "there are too many blend trees, so the rest are left out");
            return String::new();
        }
        let is_direct = tree.kind == TreeKind::Direct;
        if is_direct && !tree.normalizes && tree.children.len() > 1 {
            notes.about("state", state, "a Direct tree's weights are divided by their sum where that is over 1");
        }
        let mut children: Vec<BlendChild> = Vec::new();
        for (index, child) in tree.children.iter().enumerate() {
            let at: Vec<f64> = child.at.iter().copied().map(rounded).collect();
            let is_free = |name: &String| !name.is_empty() && children.iter().all(|other| other.name != *name);
            let played = child.playback.within(playback);
            let name = match &child.motion {
                _ if !is_direct && children.iter().any(|other| other.at == at) => None,
                // Unity gives a child that is a tree no speed.
                Some(Motion::Tree(inner)) => Some(self.blend(*inner, playback, state, notes)).filter(is_free),
                Some(Motion::Clip(clip)) => {
                    (0..).map(|copy| self.clip(Some(clip), played, copy, state, notes)).find(is_free)
                }
                None => (0..).map(|copy| self.clip(None, played, copy, state, notes)).find(is_free),
            };
            match name {
                Some(name) => children.push(BlendChild { name, at, index }),
                None => {
                    notes.about("state", state, "a blend tree's child is left out, being empty or the same as another")
                }
            }
        }
        // One child is all there is to play.
        let name = if children.len() < if is_direct { 1 } else { 2 } {
            children.pop().map(|child| child.name).unwrap_or_default()
        } else {
            self.write_blend(tree, state, &children)
        };
        self.blend_names.insert((index, variation), name.clone());
        name
    }

    fn write_blend(&mut self, tree: &Tree, state: &str, children: &[BlendChild]) -> String {
        let wanted = if tree.name.replace(' ', "").ends_with("BlendTree") { state } else { &tree.name };
        let name = self.names.take(&[wanted, &format!("{wanted} blend")]);
        let table = self.blends.add(&["blends", &name]);
        let (key, mut values): (_, Table) = if tree.kind == TreeKind::Direct {
            set_flag(table, "normalize", tree.normalizes);
            ("weights", children.iter().map(|child| (&child.name, word(&tree.params[child.index]))).collect())
        } else {
            table["by"] = one_or_list(tree.params.iter().map(|param| word(param).into())).into();
            set_flag(table, "polar", tree.kind == TreeKind::FreeformDirectional);
            set_flag(table, "sectors", tree.kind == TreeKind::SimpleDirectional);
            let place = |child: &BlendChild| one_or_list(child.at.iter().copied().map(number));
            ("at", children.iter().map(|child| (&child.name, place(child))).collect())
        };
        values.set_dotted(true);
        table[key] = values.into();
        name
    }
}

fn motion_loops(motion: Option<&Motion>, library: &Library, looping_trees: &[bool]) -> bool {
    match motion {
        Some(Motion::Clip(clip)) => library.clips.get(clip).is_some_and(|found| found.flags.loop_time),
        Some(Motion::Tree(tree)) => looping_trees[*tree],
        None => true,
    }
}

/// Empty for a clip as it is.
fn in_words(playback: Playback, copy: usize) -> String {
    let words = [
        playback.mirror.then(|| "mirrored".to_owned()),
        (playback.speed < 0.0).then(|| "reversed".to_owned()),
        (playback.speed.abs() != 1.0).then(|| format!("{}×", rounded(playback.speed.abs()))),
        (playback.cycle_offset != 0.0).then(|| format!("from {}", rounded(playback.cycle_offset))),
        (copy > 0).then(|| format!("copy {copy}")),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
