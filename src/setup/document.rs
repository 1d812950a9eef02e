//! Reading and editing a TOML document by dotted keys, keeping the user's comments and order.

use toml_edit::{Array, InlineTable, Item, Table, TableLike, Value};

use super::Key;
use crate::controller::Curve;
use crate::rig::Event;

pub(super) struct Entry {
    pub key: Key,
    /// `None` for a table with nothing in it.
    pub value: Option<Value>,
    /// The byte at which the key stands, in a document that was just parsed.
    pub offset: Option<usize>,
}

/// Every value and every empty table, however the tables were written.
pub(super) fn entries(table: &dyn TableLike, prefix: &Key) -> Vec<Entry> {
    let of = |(name, item): (&str, &Item)| {
        let (key, offset) = (prefix.child(name), table.key(name).and_then(|key| key.span()).map(|span| span.start));
        match item.as_table_like() {
            Some(inner) if inner.is_empty() => vec![Entry { key, value: None, offset }],
            Some(inner) => entries(inner, &key),
            None => vec![Entry { key, value: item.clone().into_value().ok(), offset }],
        }
    };
    table.iter().flat_map(of).collect()
}

pub(super) fn set(table: &mut dyn TableLike, path: &[String], mut value: Value) {
    let Some((name, rest)) = path.split_first() else { return };
    if rest.is_empty() {
        match table.get_mut(name) {
            Some(Item::Value(old)) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            _ => drop(table.insert(name, Item::Value(value))),
        }
        return;
    }
    if !table.get(name).is_some_and(Item::is_table_like) {
        let mut new = Table::new();
        new.set_implicit(true);
        new.set_dotted(table.is_dotted());
        table.insert(name, Item::Table(new));
    }
    if let Some(inner) = table.get_mut(name).and_then(Item::as_table_like_mut) {
        set(inner, rest, value);
    }
}

/// Removes a value or a table, and the tables that this empties but for the `kept` outermost.
/// Returns the comment lines that stood above the value, which are the user's.
pub(super) fn remove(table: &mut dyn TableLike, path: &[String], kept: usize) -> String {
    let Some((name, rest)) = path.split_first() else { return String::new() };
    if !rest.is_empty() {
        let Some(inner) = table.get_mut(name).and_then(Item::as_table_like_mut) else { return String::new() };
        let mut comments = remove(inner, rest, kept.saturating_sub(1));
        if inner.is_empty() && kept == 0 {
            comments.insert_str(0, &remove(table, &path[..1], 0));
        } else if let Some(emptied) = table.get_mut(name).and_then(Item::as_table_mut).filter(|inner| inner.is_empty())
        {
            emptied.set_implicit(false);
            emptied.set_dotted(false);
        }
        return comments;
    }
    let comment = |text: Option<&toml_edit::RawString>| {
        let text = text.and_then(|raw| raw.as_str()).map(str::trim).filter(|text| text.contains('#'));
        text.map_or(String::new(), |text| format!("{text}\n"))
    };
    let mut comments = comment(table.key(name).and_then(|key| key.leaf_decor().prefix()));
    match table.remove(name) {
        Some(Item::Table(old)) => comments += &(comment(old.decor().prefix()) + &comment(old.decor().suffix())),
        Some(Item::Value(old)) => comments += &comment(old.decor().suffix()),
        _ => {}
    }
    comments
}

/// Gives a value or a table another name, in the same place and with its comments. Returns false if that is taken.
pub(super) fn rename(table: &mut dyn TableLike, path: &[String], new: &str) -> bool {
    let Some((name, rest)) = path.split_first() else { return true };
    if !rest.is_empty() {
        return table.get_mut(name).and_then(Item::as_table_like_mut).is_none_or(|inner| rename(inner, rest, new));
    }
    if table.contains_key(new) {
        return false;
    }
    let names = table.iter().map(|(other, _)| other).skip_while(|other| other != name);
    let moved: Vec<toml_edit::Key> = names.filter_map(|other| table.key(other).cloned()).collect();
    for old in moved {
        let item = table.remove(old.get()).unwrap_or_default();
        let renamed = toml_edit::Key::new(new)
            .with_leaf_decor(old.leaf_decor().clone())
            .with_dotted_decor(old.dotted_decor().clone());
        table.entry_format(if old.get() == name { &renamed } else { &old }).or_insert(item);
    }
    true
}

/// A value on one line, with no comments.
pub(crate) fn plain_text(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match value {
        Value::Array(array) => format!("[{}]", list(array.iter().map(plain_text).collect())),
        Value::InlineTable(table) => {
            format!(
                "{{ {} }}",
                list(table.iter().map(|(key, value)| format!("{key} = {}", plain_text(value))).collect())
            )
        }
        Value::String(text) => Value::from(text.value()).to_string(),
        Value::Float(number) => Value::from(*number.value()).to_string(),
        other => other.clone().decorated("", "").to_string(),
    }
}

pub(crate) fn list_value<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::Array(items.into_iter().collect::<Array>())
}

pub(crate) fn curve_value(curve: Curve) -> Value {
    match curve {
        Curve::Bezier(points) => list_value(points),
        named => named.name().into(),
    }
}

pub(crate) fn events_value(events: &[Event]) -> Value {
    let table =
        |event: &Event| InlineTable::from_iter([("time", Value::from(event.time)), ("name", (&event.name).into())]);
    list_value(events.iter().map(table))
}
