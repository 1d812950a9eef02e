//! Finding a clip by what the user calls it.

use std::collections::HashMap;

use crate::text::suggestion;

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
                    all.loose
                        .entry(spelling.to_ascii_lowercase())
                        .or_insert(Some(index))
                        .take_if(|other| *other != index);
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
        let loose = || *self.loose.get(&wanted.to_ascii_lowercase())?;
        self.exact(wanted).or_else(by_index).or_else(loose).ok_or_else(|| self.no_such_clip(wanted))
    }

    pub fn no_such_clip(&self, wanted: &str) -> String {
        format!("there is no clip named `{wanted}`{}", suggestion(wanted, self.names.iter().map(String::as_str)))
    }
}
