//! From a TOML document's entries to [`Settings`].

use toml_edit::Value;

use super::settings::{ClipSettings, ClipStart, Rule, Settings, Start};
use super::{Key, Limits, Role, VERSION};
use crate::controller::{Curve, Interrupt};
use crate::rig::Event;
use crate::text::suggestion;

type Outcome<T = ()> = Result<T, String>;

/// The names that a table may hold, or `None` where they are the user's own.
fn names_in(table: &[&str]) -> Option<&'static [&'static str]> {
    Some(match table {
        [] => &[
            "version",
            "models",
            "rate",
            "character",
            "roles",
            "fade",
            "transitions",
            "player",
            "events",
            "clips",
            "checks",
        ],
        ["transitions"] | ["transitions", _] | ["clips"] => return None,
        ["character"] => &["scale", "facing", "feet", "hide", "clip_start"],
        ["roles"] => &["idle", "walk", "run", "run_stop", "jump"],
        ["fade"] => &["duration", "curve", "interrupt", "half_life"],
        ["transitions", _, _] => &["duration", "curve", "interrupt", "half_life", "start"],
        ["player"] => &[
            "walk_to_run_rate",
            "walk_speed",
            "run_speed",
            "rotate_speed",
            "stop_threshold",
            "stop_interruptible",
            "blend_sync",
        ],
        ["events"] => &["min_weight"],
        ["clips", _] => &["speed", "loop", "phase", "ground_speed", "events", "source", "range"],
        ["checks"] => &["pop", "foot_slide", "jolt", "loop_seam", "ignored_input"],
        _ => &[],
    })
}

fn check_names(parts: &[&str]) -> Outcome {
    for (depth, name) in parts.iter().enumerate() {
        let Some(known) = names_in(&parts[..depth]).filter(|known| !known.contains(name)) else { continue };
        if known.is_empty() {
            return Err(format!("`{}` is a value, not a table", Key::new(&parts[..depth])));
        }
        let tables = names_in(&[]).unwrap_or_default().iter();
        let home = tables.copied().find(|table| names_in(&[table]).is_some_and(|names| names.contains(name)));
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
    check_names(&parts)?;
    let is_table = names_in(&parts).is_none_or(|names| !names.is_empty());
    let value = match value {
        Some(value) if !is_table => value,
        Some(_) if parts[0] == "transitions" => return Err("write it as `transitions.FROM.TO.KEY`".to_owned()),
        Some(_) => return Err("this is a table, not a value".to_owned()),
        None if is_table => return Ok(()),
        None => return Err("this is a value, not a table".to_owned()),
    };
    let (player, checks) = (&mut settings.player, &mut settings.checks);
    match parts[..] {
        ["version"] => version(value)?,
        ["models"] => settings.models = texts(value)?,
        ["rate"] => settings.rate = number(value, Limits::RATE)?,
        ["character", "scale"] => settings.scale = Some(number(value, Limits::SCALE)?),
        ["character", "facing"] => settings.facing = Some(number(value, Limits::ANGLE)?),
        ["character", "feet"] => settings.feet = Some(texts(value)?),
        ["character", "hide"] => settings.hidden = texts(value)?,
        ["character", "clip_start"] => settings.clip_start = choice(value, &ClipStart::NAMED)?,
        ["roles", name] => settings.roles.extend(Role::named(name).zip(Some(text(value)?))),
        ["fade", name] => {
            let mut rule = Rule::default();
            transition(&mut rule, name, value)?;
            rule.apply(&mut settings.fade);
        }
        ["transitions", from, to, name] => {
            transition(settings.transitions.entry((from.to_owned(), to.to_owned())).or_default(), name, value)?;
        }
        ["player", "walk_to_run_rate"] => player.walk_to_run_rate = number(value, Limits::PER_SECOND)?,
        ["player", "walk_speed"] => player.walk_speed = number(value, Limits::PLAYBACK)?,
        ["player", "run_speed"] => player.run_speed = number(value, Limits::PLAYBACK)?,
        ["player", "rotate_speed"] => player.rotate_speed = number(value, Limits::PER_SECOND)?,
        ["player", "stop_threshold"] => player.stop_threshold = number(value, Limits::FRACTION)?,
        ["player", "stop_interruptible"] => player.stop_interruptible = flag(value)?,
        ["player", "blend_sync"] => player.blend_sync = flag(value)?,
        ["events", "min_weight"] => settings.min_event_weight = number(value, Limits::FRACTION)?,
        ["clips", clip_name, name] => clip(settings.clips.entry(clip_name.to_owned()).or_default(), name, value)?,
        ["checks", "pop"] => checks.pop = number(value, Limits::DISTANCE)?,
        ["checks", "foot_slide"] => checks.foot_slide = number(value, Limits::DISTANCE)?,
        ["checks", "jolt"] => checks.jolt = number(value, Limits::SPEED)?,
        ["checks", "loop_seam"] => checks.loop_seam = number(value, Limits::DISTANCE)?,
        ["checks", "ignored_input"] => checks.ignored_input = number(value, Limits::DURATION)?,
        _ => return Err("unknown key".to_owned()),
    }
    Ok(())
}

pub(super) fn version(value: &Value) -> Outcome {
    match value.as_integer() {
        Some(VERSION) => Ok(()),
        Some(newer) if newer > VERSION => {
            Err(format!("this setup is of version {newer}, from a newer fadescope; this one reads version {VERSION}"))
        }
        _ => Err(expected(&VERSION.to_string(), value)),
    }
}

fn transition(rule: &mut Rule, name: &str, value: &Value) -> Outcome {
    match name {
        "duration" => rule.duration = Some(number(value, Limits::DURATION)?),
        "curve" => rule.curve = Some(curve(value)?),
        "interrupt" => rule.interrupt = Some(choice(value, &Interrupt::NAMED)?),
        "half_life" => rule.half_life = Some(number(value, Limits::DURATION)?),
        _ if value.is_str() => rule.start = Some(choice(value, &[("match", Start::Match)])?),
        _ => rule.start = Some(Start::Seconds(number(value, Limits::DURATION)?)),
    }
    Ok(())
}

fn clip(clip: &mut ClipSettings, name: &str, value: &Value) -> Outcome {
    match name {
        "speed" => clip.speed = Some(number(value, Limits::PLAYBACK)?),
        "loop" => clip.looping = Some(flag(value)?),
        "phase" => clip.phase = Some(number(value, Limits::FRACTION)?),
        "ground_speed" => clip.ground_speed = Some(number(value, Limits::SPEED)?),
        "events" => clip.events = Some(events(value)?),
        "source" => clip.source = Some(texts(value)?).filter(|names| !names.is_empty()).ok_or("it names no clip")?,
        _ => match numbers(value, [Limits::CLIP_TIME; 2], "[start, end] in seconds")? {
            [start, end] if start > end => return Err(format!("it ends at {end} s, before it starts at {start} s")),
            range => clip.range = Some(range),
        },
    }
    Ok(())
}

fn expected(what: &str, value: &Value) -> String {
    let found: String = super::plain_text(value).chars().take(60).collect();
    let is_quoted_value = value.as_str().is_some_and(|text| text.parse::<Value>().is_ok_and(|bare| !bare.is_str()));
    format!("expected {what}, found {found}{}", if is_quoted_value { "; leave off the quotes" } else { "" })
}

fn number(value: &Value, limits: Limits) -> Outcome<f64> {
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

fn flag(value: &Value) -> Outcome<bool> {
    value.as_bool().ok_or_else(|| expected("true or false", value))
}

fn text(value: &Value) -> Outcome<String> {
    value.as_str().map(str::to_owned).ok_or_else(|| expected("a name in quotes", value))
}

/// A list of names, or one on its own.
fn texts(value: &Value) -> Outcome<Vec<String>> {
    value.as_array().map_or_else(|| Ok(vec![text(value)?]), |array| array.iter().map(text).collect())
}

fn choice<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Outcome<T> {
    let word = text(value)?;
    let normal = word.trim().to_lowercase().replace('_', "-");
    let found = choices.iter().find(|(name, _)| *name == normal).map(|choice| choice.1);
    let names = || choices.iter().map(|choice| choice.0);
    found.ok_or_else(|| {
        format!(
            "unknown value `{word}`{} It can be {}.",
            suggestion(&word, names()),
            names().collect::<Vec<_>>().join(", ")
        )
    })
}

fn curve(value: &Value) -> Outcome<Curve> {
    if value.is_str() {
        return choice(value, &Curve::NAMED);
    }
    let limits = [Limits::FRACTION, Limits::BEZIER_Y, Limits::FRACTION, Limits::BEZIER_Y];
    numbers(value, limits, "a curve's name or [x1, y1, x2, y2]").map(Curve::Bezier)
}

fn events(value: &Value) -> Outcome<Vec<Event>> {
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
