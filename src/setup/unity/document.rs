//! The setup that a controller becomes, as a TOML document that a person can read, and notes on what it leaves out.

use std::collections::HashSet;

use toml_edit::{Array, DocumentMut, Item, Table, Value};

use crate::setup::Key;
use crate::text::six_decimals;

const COMMENT_WIDTH: usize = 118;
const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];

/// Tables under their dotted headers, in the order that they are printed.
#[derive(Default)]
pub(super) struct Tables(Vec<(Key, Table)>);

impl Tables {
    pub fn add(&mut self, header: &[&str]) -> &mut Table {
        let (_, table) = self.0.push_mut((Key::new(header), Table::new()));
        table
    }

    pub fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    pub fn write_into(self, document: &mut DocumentMut) {
        for (position, (header, mut table)) in (1..).zip(self.0) {
            // Without a position, every layer's transitions from `any` would be printed together.
            table.set_position(Some(position));
            let place = header.parts().into_iter().fold(document.as_item_mut(), |parent, name| {
                let mut unprinted = Table::new();
                unprinted.set_implicit(true);
                parent[name].or_insert(unprinted.into())
            });
            *place = table.into();
        }
    }
}

/// Sets a flag that is off by default, and so is written only when it is on.
pub(super) fn set_flag(table: &mut Table, key: &str, is_on: bool) {
    if is_on {
        table[key] = true.into();
    }
}

/// A value with a comment at the end of its line.
pub(super) fn remarked(value: impl Into<Value>, remark: &str) -> Item {
    value.into().decorated(" ", format!("  # {}", remark.replace(char::is_control, " "))).into()
}

/// Comment lines, wrapped with a hanging indent.
pub(super) fn comment(text: &str) -> String {
    let (mut lines, mut line) = (String::new(), "#".to_owned());
    for word in text.split(|letter: char| letter.is_whitespace() || letter.is_control()) {
        if line.len() + word.len() > COMMENT_WIDTH && line.len() > 3 {
            lines += &(std::mem::replace(&mut line, "#  ".to_owned()) + "\n");
        }
        line = format!("{line} {word}");
    }
    lines + &line + "\n"
}

/// A list with each item on a line.
pub(super) fn tall_list(items: impl Iterator<Item = String>) -> Array {
    let mut list = Array::new();
    items.for_each(|item| list.push_formatted(Value::from(item).decorated("\n    ", "")));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    list
}

/// A list, or its only item with no brackets.
pub(super) fn one_or_list(items: impl Iterator<Item = Value>) -> Value {
    let mut items: Vec<Value> = items.collect();
    if items.len() == 1 { items.remove(0) } else { Value::from_iter(items) }
}

/// Unity's numbers have seven digits, of which the last is noise. Adding 0 turns -0 into 0.
pub(super) fn rounded(value: f64) -> f64 {
    six_decimals(value) + 0.0
}

/// A rounded number, with no `.0` if it is whole.
pub(super) fn number(value: f64) -> Value {
    let value = rounded(value);
    if value as i64 as f64 == value { Value::from(value as i64) } else { Value::from(value) }
}

/// A param as an expression names it.
pub(super) fn word(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.contains(&name);
    if is_plain { name.to_owned() } else { format!("'{name}'") }
}

/// Hands out names, each once.
#[derive(Default)]
pub(super) struct Names {
    pub taken: HashSet<String>,
}

impl Names {
    /// The first wanted name that is free, else the last one with a number.
    pub fn take(&mut self, wanted: &[&str]) -> String {
        let numbered = (2..).map(|number| format!("{} {number}", wanted[wanted.len() - 1]));
        let free = wanted.iter().map(|name| (*name).to_owned()).chain(numbered).find(|name| !self.taken.contains(name));
        self.taken.extend(free.clone());
        free.unwrap_or_default()
    }
}

/// What is not carried over, with the states that it concerns.
#[derive(Debug, Default)]
pub(super) struct Notes(Vec<Note>);

#[derive(Debug)]
struct Note {
    sentence: String,
    subjects: Vec<String>,
}

impl Notes {
    /// Subjects with the same sentence share a warning.
    pub fn add(&mut self, sentence: &str, subject: String) {
        match self.0.iter_mut().find(|note| note.sentence == sentence) {
            Some(note) if note.subjects.contains(&subject) => {}
            Some(note) => note.subjects.push(subject),
            None => self.0.push(Note { sentence: sentence.to_owned(), subjects: vec![subject] }),
        }
    }

    pub fn about(&mut self, kind: &str, name: &str, sentence: &str) {
        self.add(sentence, format!("{kind} `{name}`"));
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.iter().map(|Note { sentence, subjects }| format!("{sentence}: {}", subjects.join(", "))).collect()
    }
}
