use std::fmt;

/// A setting's dotted name, such as `transitions.move.run_stop.duration`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(pub Vec<String>);

impl Key {
    pub fn new(parts: &[&str]) -> Self {
        Self(parts.iter().map(|part| (*part).to_owned()).collect())
    }

    /// Reads a name as TOML writes it. A clip's name may also go without the quotes that a shell eats.
    pub fn parse(text: &str) -> Self {
        let mut parts: Vec<String> = match toml_edit::Key::parse(text) {
            Ok(keys) => keys.iter().map(|key| key.get().to_owned()).collect(),
            Err(_) => text.split('.').map(|part| part.trim().to_owned()).collect(),
        };
        let first = usize::from(parts[0] == "checks");
        if parts.len() > first + 3 && parts[first] == "clips" {
            let name = parts.drain(first + 1..parts.len() - 1).collect::<Vec<_>>().join(".");
            parts.insert(first + 1, name);
        }
        Self(parts)
    }

    /// The key of `KEY=VALUE`, and the value's text. A name in quotes may hold `=`.
    pub fn of_assignment(text: &str) -> Option<(Self, &str)> {
        let mut splits = text.match_indices('=').map(|(at, _)| (text[..at].trim(), text[at + 1..].trim()));
        let first = splits.clone().next();
        let is_quoted = first.is_some_and(|(key, _)| key.contains(['"', '\'']));
        let (key, value) = splits.find(|(key, _)| is_quoted && toml_edit::Key::parse(key).is_ok()).or(first)?;
        Some((Self::parse(key), value))
    }

    pub fn child(&self, part: &str) -> Self {
        Self(self.0.iter().cloned().chain([part.to_owned()]).collect())
    }

    pub fn parts(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self.0.iter().map(|part| toml_edit::Key::new(part).display_repr().into()).collect();
        f.write_str(&parts.join("."))
    }
}
