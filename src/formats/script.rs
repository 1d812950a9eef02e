//! Input scripts (`.keys`), read as people type them.

use std::fmt::Write;
use std::path::Path;

use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::player::Keys;
use crate::setup::Limits;
use crate::sim::{Action, Entry, Input, Request};
use crate::text::{self, suggestion};

const SIZE_LIMIT: u64 = 256 << 20;
/// With no `end` line, the run goes on for this many seconds after the last one.
const TAIL: f64 = 2.0;
const ALIASES: [(&str, Keys); 11] = [
    ("up", Keys::W),
    ("left", Keys::A),
    ("down", Keys::S),
    ("right", Keys::D),
    ("lshift", Keys::SHIFT),
    ("rshift", Keys::SHIFT),
    ("leftshift", Keys::SHIFT),
    ("rightshift", Keys::SHIFT),
    ("-", Keys::NONE),
    ("–", Keys::NONE),
    ("none", Keys::NONE),
];

impl Input {
    /// Reads a script, checking its clip names and its length against the plan.
    pub fn read_script(path: &Path, plan: &Plan) -> Result<Self> {
        Self::parse_script(&text::read_text(path, SIZE_LIMIT)?, plan).map_err(|error| error.in_file(path))
    }

    pub fn parse_script(text: &str, plan: &Plan) -> Result<Self> {
        let (mut input, mut last, mut ended) = (Self::default(), None::<f64>, false);
        for (index, line) in text.lines().enumerate() {
            let at_line = |cause: String| Error::new(cause).at_line(index + 1);
            let Some((time, mut action)) = parse_line(line).map_err(at_line)? else { continue };
            if ended {
                return Err(at_line("this line comes after `end`".to_owned()));
            }
            if let Some(last) = last.replace(time).filter(|last| time < *last) {
                return Err(at_line(format!("time goes backward, from {last} s to {time} s")));
            }
            if let Some(Action::Play(request)) = &mut action {
                request.clip = plan.clip(plan.find_clip(&request.clip).map_err(at_line)?).name.clone();
            }
            ended = action.is_none();
            input.end = if ended { time } else { time + TAIL };
            input.check_length(plan.rate()).map_err(at_line)?;
            input.entries.extend(action.map(|action| Entry { time, action }));
        }
        last.map(|_| input).ok_or_else(|| Error::new("the script is empty; write lines such as `0.5 W Shift`"))
    }

    /// The input as a script that gives the same run.
    pub fn to_script(&self) -> String {
        let mut script = String::new();
        for entry in &self.entries {
            let _ = writeln!(script, "{} {}", entry.time, entry.action);
        }
        let last = self.entries.last().map_or(0.0, |entry| entry.time);
        script + &format!("{} end\n", self.end.max(last))
    }
}

/// It prints as in a script.
impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Keys(Keys::NONE) => f.write_str("-"),
            Self::Keys(keys) => write!(f, "{keys}"),
            Self::Yaw(degrees) => write!(f, "yaw {degrees}"),
            Self::Play(request) => {
                let plain =
                    !request.clip.is_empty() && request.clip.chars().all(|c| c.is_alphanumeric() || "_.-|".contains(c));
                let escaped =
                    request.clip.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
                if plain {
                    write!(f, "play {}", request.clip)?
                } else {
                    write!(f, "play \"{escaped}\"")?
                }
                request.speed.iter().try_for_each(|speed| write!(f, " speed={speed}"))?;
                request.fade.iter().try_for_each(|fade| write!(f, " fade={fade}"))?;
                f.write_str(if request.refresh { " refresh" } else { "" })
            }
        }
    }
}

impl std::str::FromStr for Action {
    type Err = String;

    /// Reads what follows the time on a script's line.
    fn from_str(text: &str) -> Result<Self, String> {
        action(&words(text)?)
    }
}

/// A line's time and action; no action is `end`.
fn parse_line(line: &str) -> Result<Option<(f64, Option<Action>)>, String> {
    let words = words(line)?;
    let Some((time, rest)) = words.split_first() else { return Ok(None) };
    let time = number(time.trim_end_matches(':'), &["s"]).filter(|time| *time >= 0.0);
    let time = time.ok_or_else(|| format!("expected a time in seconds, 0 or more, found `{}`", shown(&words[0])))?;
    match rest {
        [word] if word.eq_ignore_ascii_case("end") => Ok(Some((time, None))),
        _ => Ok(Some((time, Some(action(rest)?)))),
    }
}

fn action(words: &[String]) -> Result<Action, String> {
    let first = words.first().ok_or("nothing follows the time; write `-` for no keys")?;
    match (first.to_lowercase().as_str(), &words[1..]) {
        ("yaw", [degrees]) if let Some(degrees) = number(degrees, &["°", "deg"]).filter(|yaw| yaw.abs() <= 1e9) => {
            Ok(Action::Yaw(degrees))
        }
        ("yaw", _) => Err("`yaw` takes one number, in degrees, on a line of its own".to_owned()),
        ("play", [clip, options @ ..]) => request(clip, options).map(|request| Action::Play(Box::new(request))),
        ("play", _) => Err("`play` takes a clip's name".to_owned()),
        ("end", _) => Err("`end` stands alone after its time".to_owned()),
        _ => parse_keys(&words.join(" ")).map(Action::Keys),
    }
}

/// Reads `W Shift`, `w+shift` or `-`.
pub(crate) fn parse_keys(text: &str) -> Result<Keys, String> {
    let words = text.split(|c: char| c.is_whitespace() || "+,|".contains(c)).filter(|word| !word.is_empty());
    words.into_iter().try_fold(Keys::NONE, |held, word| {
        let key = Keys::NAMED.iter().chain(&ALIASES).find(|(name, _)| name.eq_ignore_ascii_case(word));
        key.map(|key| held | key.1).ok_or_else(|| {
            let known = Keys::NAMED.iter().map(|key| key.0).chain(["yaw", "play", "end"]);
            match known.clone().any(|name| name.eq_ignore_ascii_case(word)) {
                true => format!("`{word}` needs a line of its own"),
                false => format!("unknown word `{}`{}", shown(word), suggestion(&shown(word), known)),
            }
        })
    })
}

/// The keys of a game, which may have others than the built-in player's. Those that it shares get their usual names.
pub(crate) fn key_names(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || "+,|".contains(c)).filter(|word| !word.is_empty());
    let names =
        |word: &str| parse_keys(word).map_or(vec![word.to_owned()], |keys| keys.names().map(str::to_owned).collect());
    words.flat_map(names).collect()
}

fn request(clip: &str, options: &[String]) -> Result<Request, String> {
    let mut request = Request { clip: clip.to_owned(), speed: None, fade: None, refresh: false };
    for option in options.join(" ").to_lowercase().replace(" =", "=").replace("= ", "=").split_whitespace() {
        let value = |text: &str, limits: Limits| {
            let value = number(text, &["s", "x", "×"]).ok_or("expected a number".to_owned());
            value.and_then(|value| limits.check(value)).map(Some).map_err(|cause| format!("`{option}`: {cause}"))
        };
        match option.split_once('=') {
            Some(("speed", text)) => request.speed = value(text, Limits::PLAYBACK)?,
            Some(("fade", text)) => request.fade = value(text, Limits::DURATION)?,
            None if option == "refresh" => request.refresh = true,
            _ => {
                return Err(format!(
                    "unknown word `{}`; `play` takes speed=, fade= and refresh, and a name with spaces goes in quotes",
                    shown(option)
                ));
            }
        }
    }
    Ok(request)
}

fn number(word: &str, units: &[&str]) -> Option<f64> {
    let word = word.to_lowercase().replace(',', ".").replace('−', "-");
    let bare = units.iter().find_map(|unit| word.strip_suffix(unit)).unwrap_or(&word);
    bare.parse().ok().filter(|number: &f64| number.is_finite())
}

fn shown(word: &str) -> String {
    word.chars().take(40).collect()
}

/// Splits at spaces, up to a comment. Quotes hold a word together.
fn words(line: &str) -> Result<Vec<String>, String> {
    let (mut words, mut letters) = (Vec::new(), line.chars().peekable());
    while let Some(first) = letters.next() {
        let closing = match first {
            '#' => break,
            _ if first.is_whitespace() || first == '\u{feff}' => continue,
            '"' | '\'' => first,
            '“' => '”',
            '‘' => '’',
            _ => {
                let rest = std::iter::from_fn(|| letters.next_if(|c| !c.is_whitespace() && *c != '#'));
                words.push([first].into_iter().chain(rest).collect());
                continue;
            }
        };
        let mut word = String::new();
        loop {
            match letters.next().ok_or("a quote is never closed")? {
                letter if letter == closing => break,
                '\\' if let Some(escaped) = letters.next_if(|c| "\\\"nr".contains(*c)) => word.push(match escaped {
                    'n' => '\n',
                    'r' => '\r',
                    other => other,
                }),
                letter => word.push(letter),
            }
        }
        words.push(word);
    }
    Ok(words)
}
