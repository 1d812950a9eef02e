//! What games really print in place of JSON, named as such.

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::text::{NOT_UTF8, quoted};

const COMMAS: &str = "its numbers have decimal commas; print them with a point, whatever the player's language \
    (in C#, with CultureInfo.InvariantCulture)";
const NOT_FINITE: [&str; 5] = ["nan", "inf", "∞", "1.#", "undefined"];

pub(super) fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    serde_json::from_slice(line).map_err(|error| {
        let cause = Error::new(cause(line, &error));
        // Keeping track of the field is slow, so it is left until there is something to say.
        let again = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(line));
        let field = again.err().map(|error| error.path().to_string().trim_end_matches(['?', '.']).to_owned());
        field.filter(|field| !field.is_empty()).into_iter().fold(cause, |error, field| error.at(quoted(&field)))
    })
}

/// Whether a line is the start of an object and no more.
pub(super) fn is_half_written(line: &[u8]) -> bool {
    line.starts_with(b"{") && serde_json::from_slice::<serde_json::Value>(line).is_err_and(|error| error.is_eof())
}

fn cause(line: &[u8], error: &serde_json::Error) -> String {
    let is_edge = |byte: &u8| b",:[]{} ".contains(byte);
    let at = error.column().saturating_sub(1).min(line.len());
    let start = line[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
    let word = String::from_utf8_lossy(line[start..].split(is_edge).next().unwrap_or_default());
    let text = error.to_string();
    let plain: String = text.rsplit_once(" at line ").map_or(&*text, |parts| parts.0).chars().take(120).collect();
    let has_comma_after_a_name = line.split(|byte| *byte == b':').skip(1).any(|value| {
        let value = value.trim_ascii_start();
        let digits = value.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'-').count();
        digits > 0 && matches!(value[digits..], [b',', b'0'..=b'9', ..])
    });
    let is_decimals = start > 0 && line[start - 1] == b',' && matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if str::from_utf8(line).is_err() || line.contains(&0) {
        NOT_UTF8.to_owned()
    } else if NOT_FINITE.iter().any(|name| word.to_lowercase().trim_start_matches(['-', '+', '"']).starts_with(name)) {
        format!(
            "{} is not a finite number; the game has lost this value, as by a division by 0, and must not send it",
            quoted(&word)
        )
    } else if plain.starts_with("invalid type: null, expected f64") {
        "`null` is not a number; JavaScript prints NaN and Infinity so, and the game must not send them".to_owned()
    } else if error.is_syntax() && (has_comma_after_a_name || is_decimals) {
        COMMAS.to_owned()
    } else if ["True", "False", "None"].contains(&&*word) {
        format!("{} is not JSON; write true, false and null in lower case", quoted(&word))
    } else if error.is_eof() {
        "the line ends early; each frame is one JSON object on one line".to_owned()
    } else if error.is_syntax() {
        format!("this is not JSON near {} (byte {}): {plain}", quoted(&word), error.column())
    } else {
        plain.replace("f64", "a number").replace("a sequence", "a list").replace("struct ", "an object for the ")
    }
}

/// For a list of numbers that is not of the length it must be.
pub(super) fn wrong_count(numbers: &[f64], wanted: usize, each: &str) -> Error {
    match numbers.len() > wanted && numbers.iter().all(|number| number.fract() == 0.0) && numbers.len() <= 2 * wanted {
        true => Error::new(format!("it has {} numbers where {wanted} belong; perhaps {COMMAS}", numbers.len())),
        false => Error::new(format!(
            "it has {} numbers where {wanted} belong: a position and a rotation x y z w{each}",
            numbers.len()
        )),
    }
}
