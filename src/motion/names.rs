//! Joints' names as people say them.

/// "left hand" for `hand.L` or `mixamorig:LeftHand`.
pub(crate) fn in_words(name: &str) -> String {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in name.rsplit([':', '|']).next().unwrap_or(name).chars() {
        if last.is_lowercase() && (letter.is_uppercase() || letter.is_numeric()) {
            spaced.push(' ');
        }
        spaced.extend(if letter.is_alphanumeric() { letter } else { ' ' }.to_lowercase());
        last = letter;
    }
    let (mut side, mut words) = (None, Vec::new());
    for word in spaced.split_whitespace() {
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
    side.into_iter().chain(words).collect::<Vec<_>>().join(" ")
}
