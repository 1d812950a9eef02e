//! Finding a clip by what the user calls it.

use std::collections::HashMap;

use crate::text::{folded, suggestion};

#[derive(Debug, Default)]
pub(crate) struct ClipNames {
    names: Vec<String>,
    exact: HashMap<String, usize>,
    /// In lower case, with and without a prefix such as `Armature|`. `None` where that fits several clips.
    loose: HashMap<String, Option<usize>>,
}

impl ClipNames {
    /// A name that comes again is left out.
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for name in names {
            let index = all.names.len();
            if *all.exact.entry(name.to_owned()).or_insert(index) == index {
                all.names.push(name.to_owned());
                for spelling in [name, name.rsplit('|').next().unwrap_or(name)] {
                    all.loose.entry(folded(spelling)).or_insert(Some(index)).take_if(|other| *other != index);
                }
            }
        }
        all
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    pub fn exact(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    /// By its name, by `#index`, or by a name that differs only in case or lacks its `Armature|`.
    pub fn find(&self, wanted: &str) -> Result<usize, String> {
        let by_index = || wanted.strip_prefix('#')?.parse().ok().filter(|index| *index < self.names.len());
        let loose = || *self.loose.get(&folded(wanted))?;
        self.exact(wanted).or_else(by_index).or_else(loose).ok_or_else(|| self.no_such_clip(wanted))
    }

    /// By its words alone, whatever stands before a `|`, `/`, `@` or `:`, if only one clip has those.
    pub fn find_loosely(&self, wanted: &str) -> Option<usize> {
        let spelling =
            |name: &str| crate::text::words(name.rsplit(['|', '/', '@', ':']).next().unwrap_or(name)).concat();
        self.exact(wanted).or_else(|| *self.loose.get(&folded(wanted))?).or_else(|| {
            let wanted = Some(spelling(wanted)).filter(|words| !words.is_empty())?;
            // Godot's importer takes this suffix off.
            let with_suffix = format!("{wanted}loop");
            [wanted, with_suffix].into_iter().find_map(|wanted| {
                let mut alike = (0..self.names.len()).filter(|index| spelling(&self.names[*index]) == wanted);
                alike.next().filter(|_| alike.next().is_none())
            })
        })
    }

    pub fn no_such_clip(&self, wanted: &str) -> String {
        format!("there is no clip named `{wanted}`{}", suggestion(wanted, self.names.iter().map(String::as_str)))
    }
}
