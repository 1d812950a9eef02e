//! From a TOML document's entries to [`Settings`].

use toml_edit::Value;

use super::values::Outcome;
use super::{Key, Setting, Settings};
use crate::text::suggestion;

/// The names that a table may hold, or `None` where they are the user's own. A value holds none.
fn names_in(table: &[&str]) -> Option<Vec<&'static str>> {
    let mut names: Vec<_> = Setting::all()
        .filter(|setting| setting.is_under(table))
        .filter_map(|setting| setting.parts().nth(table.len()))
        .collect();
    if let ["transitions", _, _] = table {
        names.extend(Setting::within(&["fade"]).map(Setting::name));
    }
    names.sort_unstable();
    names.dedup();
    (!names.contains(&"*")).then_some(names)
}

fn check_names(parts: &[&str]) -> Outcome {
    for (depth, name) in parts.iter().enumerate() {
        let Some(known) = names_in(&parts[..depth]).filter(|known| !known.contains(name)) else { continue };
        if known.is_empty() {
            return Err(format!("`{}` is a value, not a table", Key::new(&parts[..depth])));
        }
        let home = names_in(&[])
            .unwrap_or_default()
            .into_iter()
            .find(|table| names_in(&[table]).is_some_and(|names| names.contains(name)));
        return Err(match home {
            Some(table) => format!("unknown key `{name}`; did you mean `{table}.{name}`?"),
            None if depth > 0 && names_in(&[]).is_some_and(|top| top.contains(name)) => {
                format!("unknown key `{name}`; it belongs at the top of the file, before any table")
            }
            None => format!("unknown key `{name}`{}", suggestion(name, known.iter().copied())),
        });
    }
    Ok(())
}

/// Applies one entry. A table with nothing in it has no value.
pub(super) fn apply(settings: &mut Settings, key: &Key, value: Option<&Value>) -> Outcome {
    let parts = key.parts();
    if let Some((setting, value)) = Setting::of(&parts).zip(value) {
        return setting.apply(settings, &parts, value);
    }
    check_names(&parts)?;
    match value {
        Some(_) if parts[0] == "transitions" => Err("write it as `transitions.FROM.TO.KEY`".to_owned()),
        Some(_) => Err("this is a table, not a value".to_owned()),
        None if Setting::of(&parts).is_some() && !matches!(parts[..], ["states", _, "motion"]) => {
            Err("this is a value, not a table".to_owned())
        }
        None => {
            settings.machine.declare(&parts);
            Ok(())
        }
    }
}
