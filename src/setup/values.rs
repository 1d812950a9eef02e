//! Reading one TOML value as a number, a name, a curve and so on, and the limits of each kind of number.

use toml_edit::Value;

use crate::rig::Event;
use crate::text::suggestion;
use crate::trace::Curve;

pub(super) const VERSION: i64 = 1;

/// The error is a cause, for the caller to place.
pub(super) type Outcome<T = ()> = Result<T, String>;

pub(super) fn version(value: &Value) -> Outcome {
    match value.as_integer() {
        Some(VERSION) => Ok(()),
        Some(newer) if newer > VERSION => {
            Err(format!("this setup is of version {newer}, from a newer fadescope; this one reads version {VERSION}"))
        }
        _ => Err(expected(&VERSION.to_string(), value)),
    }
}

pub(super) fn expected(what: &str, value: &Value) -> String {
    let found: String = super::plain_text(value).chars().take(60).collect();
    let is_quoted_value = value.as_str().is_some_and(|text| text.parse::<Value>().is_ok_and(|bare| !bare.is_str()));
    format!("expected {what}, found {found}{}", if is_quoted_value { "; leave off the quotes" } else { "" })
}

pub(super) fn number(value: &Value, limits: Limits) -> Outcome<f64> {
    let number = value.as_float().or(value.as_integer().map(|integer| integer as f64));
    limits.check(number.ok_or_else(|| expected("a number such as 0.5", value))?)
}

fn numbers<const N: usize>(value: &Value, limits: [Limits; N], what: &str) -> Outcome<[f64; N]> {
    let array = value.as_array().filter(|array| array.len() == N).ok_or_else(|| expected(what, value))?;
    let mut numbers = [0.0; N];
    for (index, item) in array.iter().enumerate() {
        numbers[index] = number(item, limits[index])?;
    }
    Ok(numbers)
}

pub(super) fn flag(value: &Value) -> Outcome<bool> {
    value.as_bool().ok_or_else(|| expected("true or false", value))
}

pub(super) fn text(value: &Value) -> Outcome<String> {
    value.as_str().map(str::to_owned).ok_or_else(|| expected("a name in quotes", value))
}

/// A list of names, or one on its own.
pub(super) fn texts(value: &Value) -> Outcome<Vec<String>> {
    value.as_array().map_or_else(|| Ok(vec![text(value)?]), |array| array.iter().map(text).collect())
}

pub(super) fn choice<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Outcome<T> {
    let word = text(value)?;
    let normal = word.trim().to_lowercase().replace('_', "-");
    let found = choices.iter().find(|(name, _)| *name == normal).map(|(_, choice)| *choice);
    let names = || choices.iter().map(|(name, _)| *name);
    found.ok_or_else(|| {
        format!(
            "unknown value `{word}`{} It can be {}.",
            suggestion(&word, names()),
            names().collect::<Vec<_>>().join(", ")
        )
    })
}

pub(super) fn curve(value: &Value) -> Outcome<Curve> {
    if value.is_str() {
        return choice(value, &Curve::NAMED);
    }
    let limits = [Limits::FRACTION, Limits::BEZIER_Y, Limits::FRACTION, Limits::BEZIER_Y];
    numbers(value, limits, "a curve's name or [x1, y1, x2, y2]").map(Curve::Bezier)
}

pub(super) fn events(value: &Value) -> Outcome<Vec<Event>> {
    const SHAPE: &str = "a list such as [{ time = 0.2, name = \"skid\" }]";
    let event = |item: &Value| {
        let table = item.as_inline_table().ok_or_else(|| expected(SHAPE, item))?;
        if let Some((name, _)) = table.iter().find(|(name, _)| !["time", "name"].contains(name)) {
            return Err(format!("unknown key `{name}`{}", suggestion(name, ["time", "name"])));
        }
        let field = |name: &str| table.get(name).ok_or_else(|| format!("an event has no `{name}`"));
        let name = Some(text(field("name")?)?).filter(|name| !name.is_empty()).ok_or("an event's name is empty")?;
        Ok(Event { time: number(field("time")?, Limits::CLIP_TIME)?, name })
    };
    let array = value.as_array().ok_or_else(|| expected(SHAPE, value))?;
    let mut events = array.iter().map(event).collect::<Outcome<Vec<_>>>()?;
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok(events)
}

pub(super) fn range(value: &Value) -> Outcome<[f64; 2]> {
    match numbers(value, [Limits::CLIP_TIME; 2], "[start, end] in seconds")? {
        [start, end] if start > end => Err(format!("it ends at {end} s, before it starts at {start} s")),
        range => Ok(range),
    }
}

/// The range and unit of a number in a setup. The parser and the viewer's controls both read them here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    pub min: f64,
    pub max: f64,
    /// With a leading space, or empty.
    pub unit: &'static str,
}

impl Limits {
    pub const RATE: Self = Self::new(1.0, 1000.0, " Hz");
    pub const PLAYBACK: Self = Self::new(0.01, 100.0, "×");
    pub const DURATION: Self = Self::new(0.0, 60.0, " s");
    pub const FRACTION: Self = Self::new(0.0, 1.0, "");
    pub const PER_SECOND: Self = Self::new(0.0, 1000.0, " /s");
    pub const SCALE: Self = Self::new(1e-6, 1e6, "×");
    pub const ANGLE: Self = Self::new(-360.0, 360.0, "°");
    pub const SPEED: Self = Self::new(0.0, 1000.0, " m/s");
    pub const DISTANCE: Self = Self::new(0.0, 1000.0, " m");
    pub const CLIP_TIME: Self = Self::new(-1e6, 1e6, " s");
    pub const ANY: Self = Self::new(-1e12, 1e12, "");
    pub const LAPS: Self = Self::new(0.0, 100.0, "");
    pub const CLIP_LENGTH: Self = Self::new(0.0, 1e5, " s");
    pub const BEZIER_Y: Self = Self::new(-100.0, 100.0, "");

    const fn new(min: f64, max: f64, unit: &'static str) -> Self {
        Self { min, max, unit }
    }

    pub fn check(self, value: f64) -> Result<f64, String> {
        if (self.min..=self.max).contains(&value) {
            // Adding 0 turns -0 into 0.
            Ok(value + 0.0)
        } else {
            Err(format!("{value} is out of range; it must be from {} to {}{}", self.min, self.max, self.unit))
        }
    }
}
