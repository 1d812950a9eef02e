//! Input scripts (`.keys`), read as people type them: `w+shift`, `Up` for W, `0,5` and `0.5s` are all understood.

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
            action.iter_mut().try_for_each(|action| action.resolve(plan)).map_err(at_line)?;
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

impl Action {
    /// Checks what it names against a plan, and gives a clip its own spelling.
    pub(crate) fn resolve(&mut self, plan: &Plan) -> Result<(), String> {
        let needs_states = |what: String| format!("`{what}` is for a machine, and the setup has no [states]");
        match (self, &plan.machine) {
            (Self::Play(request), _) => request.clip = plan.clip(plan.find_clip(&request.clip)?).name.clone(),
            (Self::Set(set), Some(machine)) => _ = machine.find_param(&set.param)?,
            (Self::Goto(goto), Some(machine)) => _ = machine.find_state(&goto.state)?,
            (Self::Yaw(_), _) | (_, Some(_)) => {}
            (Self::Keys(keys), None) => {
                _ = parse_keys(&keys.to_string())
                    .map_err(|cause| format!("{cause} Other keys are for a machine, and the setup has no [states]."))?
            }
            (other, None) => return Err(needs_states(other.to_string())),
        }
        Ok(())
    }
}

/// A name as a script has it, in quotes if it needs them.
fn quoted(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.-|".contains(c));
    let escaped = name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    if is_plain { escaped } else { format!("\"{escaped}\"") }
}

/// An action prints as in a script.
impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Keys(Keys::NONE) => f.write_str("-"),
            Self::Keys(keys) => write!(f, "{keys}"),
            Self::Yaw(degrees) => write!(f, "yaw {degrees}"),
            Self::Stick(stick) => write!(f, "stick {} {}", stick[0], stick[1]),
            Self::Set(set) => write!(f, "set {}={}", quoted(&set.param), set.value),
            Self::Goto(goto) => {
                write!(f, "goto {}", quoted(&goto.state))?;
                goto.fade.iter().try_for_each(|fade| write!(f, " fade={fade}"))
            }
            Self::Restart => f.write_str("restart"),
            Self::Play(request) => {
                write!(f, "play {}", quoted(&request.clip))?;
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
        ("stick", [x, y])
            if let [Some(x), Some(y)] = [x, y].map(|axis| number(axis, &[]).filter(|axis| axis.abs() <= 1.0)) =>
        {
            Ok(Action::Stick(Box::new([x, y])))
        }
        ("stick", _) => Err("`stick` takes X and Y, each from -1 to 1".to_owned()),
        ("set", words) => assignment(words)
            .map(|(param, value)| Action::set(param, value))
            .ok_or("`set` takes NAME=VALUE, with a number, true or false".to_owned()),
        ("goto", [state, options @ ..])
            if let Ok(Request { fade, speed: None, refresh: false, .. }) = request(state, options) =>
        {
            Ok(Action::goto(state, fade))
        }
        ("goto", _) => {
            Err("`goto` takes a state's name, in quotes if it has spaces, and perhaps fade=SECONDS from 0 to 60"
                .to_owned())
        }
        ("restart", []) => Ok(Action::Restart),
        _ => keys_among(&words.join(" "), Keys::ALL).map(Action::Keys),
    }
}

/// Reads the built-in player's keys: `W Shift`, `w+shift` or `-`.
pub(crate) fn parse_keys(text: &str) -> Result<Keys, String> {
    keys_among(text, Keys::BUILT_IN)
}

fn assignment(words: &[String]) -> Option<(String, f64)> {
    let line = words.concat();
    let (name, value) = line.rsplit_once('=').filter(|(name, _)| words[0].starts_with(name) && !name.is_empty())?;
    let truth = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(value));
    Some((name.to_owned(), truth.map(|truth| truth as f64).or(number(value, &[]))?))
}

fn keys_among(text: &str, known: Keys) -> Result<Keys, String> {
    let words = text.split(|c: char| c.is_whitespace() || "+,|".contains(c)).filter(|word| !word.is_empty());
    words.into_iter().try_fold(Keys::NONE, |held, word| {
        let key = known.with_names().chain(ALIASES).find(|(name, _)| name.eq_ignore_ascii_case(word));
        key.map(|(_, key)| held | key).ok_or_else(|| {
            let known = known.names().chain(["yaw", "play", "end", "set", "goto", "stick"]);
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
