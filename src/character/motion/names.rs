//! Joints' names as people say them.

/// "left hand" for `hand.L` or `mixamorig:LeftHand`.
pub(crate) fn in_words(name: &str) -> String {
    let all = crate::text::words(name.rsplit([':', '|']).next().unwrap_or(name));
    let (mut side, mut words) = (None, Vec::new());
    for word in all.iter().map(String::as_str) {
        match word {
            "l" | "left" => side = Some("left"),
            "r" | "right" => side = Some("right"),
            // Rigging tools' prefixes.
            "def" | "mixamorig" | "b" => {}
            _ => words.push(word),
        }
    }
    // Some exporters put `b_` before every joint, and its index after.
    if name.starts_with("b_") && words.last().is_some_and(|last| last.chars().all(|digit| digit.is_ascii_digit())) {
        words.pop();
    }
    if !words.iter().any(|word| word.chars().any(char::is_alphabetic)) {
        return format!("joint `{name}`");
    }
    if let [_, "upper" | "lower"] = words[..] {
        words.reverse();
    }
    side.into_iter().chain(words).collect::<Vec<_>>().join(" ")
}
