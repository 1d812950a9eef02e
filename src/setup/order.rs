//! Keeping the user's order of keys. `toml_edit` writes `a.x`, `b.x`, `a.y` as `a.x`, `a.y`, `b.x`.

use std::collections::HashMap;

use toml_edit::{Document, Item, Table};

use super::Key;

/// The place of each `key = value` statement in the text that a setup was read from.
#[derive(Debug, Default)]
pub(super) struct Order(HashMap<Key, usize>);

struct Statement {
    key: Key,
    /// Tells apart the headers that statements stand under.
    section: usize,
    /// The byte after its value.
    end: usize,
}

impl Order {
    pub fn of(table: &Table) -> Self {
        Self(statements(table).into_iter().map(|statement| (statement.key, statement.end)).collect())
    }

    /// Sorts the statements under each header, with the comments above them. A new one stays behind its neighbour.
    pub fn restore(&self, text: &str) -> Option<String> {
        let statements = statements(Document::parse(text).ok()?.as_table());
        let line_end =
            |statement: &Statement| text[statement.end..].find('\n').map_or(text.len(), |at| statement.end + at + 1);
        let (mut sorted, mut copied) = (String::with_capacity(text.len()), 0);
        for section in statements.chunk_by(|a, b| a.section == b.section) {
            // The first brings the header along, and so stays first.
            let mut place = 0;
            let mut pieces: Vec<(usize, &str)> = Vec::new();
            for statement in section {
                place = self.0.get(&statement.key).copied().unwrap_or(place);
                let start = std::mem::replace(&mut copied, line_end(statement));
                pieces.push((place, &text[start..copied]));
            }
            pieces[1..].sort_by_key(|(place, _)| *place);
            sorted.extend(pieces.into_iter().map(|(_, piece)| piece));
        }
        Some(sorted + &text[copied..])
    }
}

fn statements(table: &Table) -> Vec<Statement> {
    let mut found = Vec::new();
    collect(table, &Key::default(), 0, &mut 0, &mut found);
    found.sort_by_key(|statement| statement.end);
    found
}

fn collect(table: &Table, prefix: &Key, section: usize, sections: &mut usize, found: &mut Vec<Statement>) {
    for (name, item) in table {
        let key = prefix.child(name);
        let inner: Vec<&Table> = match item {
            Item::Table(inner) => vec![inner],
            Item::ArrayOfTables(list) => list.iter().collect(),
            _ => {
                found.extend(item.span().map(|span| Statement { key, section, end: span.end }));
                continue;
            }
        };
        for inner in inner {
            *sections += 1;
            collect(inner, &key, if inner.is_dotted() { section } else { *sections }, sections, found);
        }
    }
}
