//! YAML as a tree of strings. No scalar is given a type, since a GUID can look like a number.

use saphyr_parser::{Event, Parser};

use crate::error::{Error, Result};
use crate::text::quoted;

const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) enum Yaml {
    #[default]
    Absent,
    Text(String),
    List(Vec<Self>),
    /// Unity repeats keys, so these are pairs.
    Map(Vec<(String, Self)>),
}

impl Yaml {
    /// One document, which begins on `first_line` of its file.
    pub fn parse(text: &str, first_line: usize) -> Result<Self> {
        // Unity closes a quoted string that ends in a line break at the margin, which YAML forbids.
        let text = text.replace("\n'\n", &format!("\n{:80}'\n", ""));
        let mut open: Vec<Vec<Self>> = vec![Vec::new()];
        for event in Parser::new_from_str(&text) {
            let damaged = |cause: &str, line: usize| {
                Error::new(format!("it is damaged or cut short ({cause}); restore it, or save it again in Unity"))
                    .at_line(first_line + line.saturating_sub(1))
            };
            let (event, span) = event.map_err(|error| damaged(error.info(), error.marker().line()))?;
            let finished = match event {
                Event::Scalar(text, ..) => Self::Text(text.into_owned()),
                Event::Alias(_) => Self::Absent,
                Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > MAX_DEPTH => {
                    return Err(damaged("it is nested too deeply", span.start.line()));
                }
                Event::SequenceStart(..) | Event::MappingStart(..) => {
                    open.push(Vec::new());
                    continue;
                }
                Event::SequenceEnd => Self::List(open.pop().unwrap_or_default()),
                Event::MappingEnd => {
                    let mut items = open.pop().unwrap_or_default().into_iter();
                    Self::Map(std::iter::from_fn(|| Some((items.next()?.text().to_owned(), items.next()?))).collect())
                }
                _ => continue,
            };
            if let Some(items) = open.last_mut() {
                items.push(finished);
            }
        }
        Ok(open.into_iter().flatten().next().unwrap_or_default())
    }

    /// Empty for anything but a scalar.
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn pairs(&self) -> &[(String, Self)] {
        if let Self::Map(pairs) = self { pairs } else { &[] }
    }

    /// A dictionary, which Unity writes as a list of `first` and `second`, each under `data` in old files.
    pub fn entries(&self) -> impl Iterator<Item = (&Self, &Self)> {
        let entries = self.items().iter().chain(self.pairs().iter().map(|(_, value)| value));
        entries.map(|entry| (&entry["first"], &entry["second"]))
    }

    pub fn has(&self, key: &str) -> bool {
        !matches!(self[key], Self::Absent)
    }

    pub fn flag(&self, key: &str) -> bool {
        self[key].text() == "1"
    }

    /// A finite number, or `default` where the key is left out.
    pub fn number(&self, key: &str, default: f64) -> Result<f64> {
        if !self.has(key) {
            return Ok(default);
        }
        let text = self[key].text();
        let number = text.parse().ok().filter(|number: &f64| number.abs() < 1e15);
        number.ok_or_else(|| Error::new(format!("{} is not a usable number", quoted(text))).at(key))
    }
}

impl std::ops::Index<&str> for Yaml {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.pairs().iter().find(|(name, _)| name == key).map_or(&Self::Absent, |(_, value)| value)
    }
}
