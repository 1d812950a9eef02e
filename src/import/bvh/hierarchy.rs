//! The `HIERARCHY`: the joints, and which numbers of a frame each one has.

use glam::Vec3;

use crate::error::{Error, Result};
use crate::import::{limits, names};
use crate::rig::{Node, Skeleton, Transform};
use crate::text::quoted;

/// The node that is put above the file's roots, where other formats have an armature.
pub(super) const TOP: usize = 0;
pub(super) const CUT_SHORT: &str = "the file is cut short; export or copy it again";
/// Three each for position, rotation and scale.
const MOST_COLUMNS: usize = 9;

/// What one number of a frame is, with its axis.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Position(usize),
    Rotation(usize),
    Scale(usize),
}

/// A node with a `CHANNELS` line.
pub(super) struct Joint {
    pub node: usize,
    pub columns: Vec<Column>,
}

/// The words of a text, in order.
pub(super) struct Words<'a> {
    pub rest: &'a str,
    /// The line of the last word, from 1.
    pub line: usize,
}

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).at_line(self.line)
    }

    /// A brace is a word of its own, and a colon ends one.
    pub fn word(&mut self) -> Result<&'a str> {
        let start = self.rest.trim_start();
        if start.is_empty() {
            return Err(self.error(CUT_SHORT));
        }
        self.line += self.rest[..self.rest.len() - start.len()].matches('\n').count();
        let end = start.find(|letter: char| letter.is_whitespace() || "{}:".contains(letter)).unwrap_or(start.len());
        let (word, rest) = start.split_at(end.max(1));
        self.rest = rest;
        Ok(word)
    }

    pub fn expect(&mut self, wanted: &[&str]) -> Result<()> {
        wanted.iter().try_for_each(|wanted| match self.word()? {
            word if word.eq_ignore_ascii_case(wanted) => Ok(()),
            word => Err(self.error(format!("expected `{wanted}`, found {}", quoted(word)))),
        })
    }

    pub fn number(&mut self) -> Result<f32> {
        let word = self.word()?;
        number(word).map_err(|error| error.at_line(self.line))
    }

    pub fn count(&mut self) -> Result<usize> {
        let word = self.word()?;
        word.parse().map_err(|_| self.error(format!("expected a whole number, found {}", quoted(word))))
    }

    /// A name runs to the end of its line, since 3ds Max's have spaces.
    fn name(&mut self) -> &'a str {
        let (name, rest) = self.rest.split_at(self.rest.find(['\n', '{']).unwrap_or(self.rest.len()));
        self.rest = rest;
        name.trim()
    }
}

pub(super) fn number(word: &str) -> Result<f32> {
    match word.parse::<f32>() {
        Ok(number) if limits::is_usable(number) => Ok(number),
        Ok(number) => Err(limits::unusable(number)),
        Err(_) => Err(Error::new(format!("expected a number, found {}", quoted(word)))),
    }
}

/// Reads up to and including the word `MOTION`.
pub(super) fn read(words: &mut Words) -> Result<(Skeleton, Vec<Joint>)> {
    words.expect(&["HIERARCHY"])?;
    let node = |name, file_index, parent| Node { name, file_index, parent, rest: Transform::IDENTITY, morphs: 0..0 };
    let (mut nodes, mut joints) = (vec![node("Armature".to_owned(), TOP, None)], Vec::<Joint>::new());
    // How far each node can be from the origin.
    let mut reaches = vec![0.0];
    let mut open = TOP;
    loop {
        let word = words.word()?;
        match (word.to_ascii_uppercase().as_str(), nodes[open].parent) {
            (kind @ "ROOT", None) | (kind @ ("JOINT" | "END"), Some(_)) => {
                let written = words.name();
                let name = if kind == "END" { format!("{}_end", nodes[open].name) } else { written.to_owned() };
                let index = nodes.len();
                limits::check(index + 1, limits::NODES, "joints").map_err(|error| error.at_line(words.line))?;
                words.expect(&["{", "OFFSET"])?;
                let offset = Vec3::new(words.number()?, words.number()?, words.number()?);
                reaches.push(reaches[open] + offset.length());
                limits::check_field(&reaches[index..], "OFFSET with its parents'")
                    .map_err(|error| error.at_line(words.line))?;
                let name = names::given(Some(&name)).unwrap_or_else(|| Node::name_by_index(index));
                nodes.push(node(name, index, Some(open)));
                (nodes[index].rest.translation, open) = (offset, index);
            }
            ("CHANNELS", Some(_)) if joints.last().is_none_or(|last| last.node < open) => {
                joints.push(Joint { node: open, columns: columns(words)? });
            }
            ("}", Some(parent)) => open = parent,
            ("MOTION", None) if nodes.len() > 1 => return Ok((Skeleton { nodes, rest_morphs: Vec::new() }, joints)),
            (_, parent) => {
                let wanted = match parent {
                    Some(_) => "`JOINT`, `End Site` or `}`",
                    None if nodes.len() > 1 => "`ROOT` or `MOTION`",
                    None => "`ROOT`",
                };
                return Err(words.error(format!("expected {wanted}, found {}", quoted(word))));
            }
        }
    }
}

fn columns(words: &mut Words) -> Result<Vec<Column>> {
    let count = words.count()?;
    limits::check(count, MOST_COLUMNS, "channels").map_err(|error| error.at_line(words.line))?;
    let mut column = || {
        let word = words.word()?;
        let lowercase = word.to_ascii_lowercase();
        let axis = ['x', 'y', 'z'].iter().position(|axis| lowercase.starts_with(*axis));
        match (axis, lowercase.get(1..)) {
            (Some(axis), Some("position")) => Ok(Column::Position(axis)),
            (Some(axis), Some("rotation")) => Ok(Column::Rotation(axis)),
            (Some(axis), Some("scale")) => Ok(Column::Scale(axis)),
            _ => Err(words.error(format!("expected a channel such as `Zrotation`, found {}", quoted(word)))),
        }
    };
    (0..count).map(|_| column()).collect()
}
