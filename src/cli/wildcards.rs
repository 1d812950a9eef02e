//! `*` and `?` in arguments, which cmd and PowerShell leave to the program.

use std::ffi::OsString;

use glob::{MatchOptions, Pattern};

/// The files that an argument matches, in order, or else the argument itself.
pub(super) fn expand(argument: OsString) -> Vec<OsString> {
    let matches = |text: &str| {
        // Windows allows brackets in names, and has no meaning for them.
        let pattern = Pattern::escape(text).replace("[*]", "*").replace("[?]", "?");
        let options = MatchOptions { case_sensitive: false, require_literal_leading_dot: true, ..MatchOptions::new() };
        Some(glob::glob_with(&pattern, options).ok()?.flatten().map(OsString::from).collect::<Vec<_>>())
    };
    let found = argument.to_str().filter(|text| text.contains(['*', '?'])).and_then(matches);
    found.filter(|found| !found.is_empty()).unwrap_or(vec![argument])
}

#[cfg(test)]
mod tests {
    #[test]
    fn stars_and_question_marks_match_files_and_all_else_is_as_typed() {
        let folder = tempfile::Builder::new().prefix("my game [old]").tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).into_os_string();
        for name in ["b.KEYS", "a1.keys", "a[1].keys", "._a1.keys", "a.toml"] {
            std::fs::write(path(name), "").unwrap();
        }
        let expand = |name| super::expand(path(name));
        assert_eq!(expand("*.keys"), ["a1.keys", "a[1].keys", "b.KEYS"].map(path));
        assert_eq!(expand("?.toml"), [path("a.toml")]);
        assert_eq!(expand("a[1]*"), [path("a[1].keys")]);
        for as_typed in ["a[1].keys", "*.glb", "speed=2**x"] {
            assert_eq!(expand(as_typed), [path(as_typed)]);
        }
    }
}
