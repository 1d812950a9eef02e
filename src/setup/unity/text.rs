//! Writing TOML that a person can read.

use std::collections::HashSet;
use std::fmt::Display;

use toml_edit::Value;

use crate::setup::Key;
use crate::text::six_decimals;

const WIDTH: usize = 118;
const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];

#[derive(Default)]
pub(super) struct Text(pub String);

impl Text {
    pub fn table(&mut self, parts: &[&str]) {
        self.0 += &format!("\n[{}]\n", Key::new(parts));
    }

    pub fn set(&mut self, key: &str, value: impl Display) {
        self.0 += &format!("{} = {value}\n", Key::new(&[key]));
    }

    pub fn flag(&mut self, key: &str, is_on: bool) {
        if is_on {
            self.set(key, true);
        }
    }

    /// After the last line.
    pub fn remark(&mut self, remark: &str) {
        self.0.pop();
        self.0 += &format!("  # {}\n", remark.replace(char::is_control, " "));
    }

    pub fn comment(&mut self, comment: &str) {
        let mut line = "#".to_owned();
        for word in comment.split(|letter: char| letter.is_whitespace() || letter.is_control()) {
            if line.len() + word.len() > WIDTH && line.len() > 3 {
                self.0 += &(std::mem::replace(&mut line, "#  ".to_owned()) + "\n");
            }
            line = format!("{line} {word}");
        }
        self.0 += &(line + "\n");
    }
}

pub(super) fn string(text: &str) -> String {
    Value::from(text).to_string()
}

/// Unity's numbers have seven digits, of which the last is noise.
pub(super) fn number(value: f64) -> String {
    (six_decimals(value) + 0.0).to_string()
}

/// A param as an expression names it.
pub(super) fn word(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.contains(&name);
    if is_plain { name.to_owned() } else { format!("'{name}'") }
}

/// The names that are taken.
#[derive(Default)]
pub(super) struct Names(pub HashSet<String>);

impl Names {
    /// The first that is free, else the last with a number.
    pub fn take(&mut self, wanted: &[&str]) -> String {
        let numbered = (2..).map(|number| format!("{} {number}", wanted[wanted.len() - 1]));
        let free = wanted.iter().map(|name| (*name).to_owned()).chain(numbered).find(|name| !self.0.contains(name));
        self.0.extend(free.clone());
        free.unwrap_or_default()
    }
}
