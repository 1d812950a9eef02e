//! What the names in a header mean.

pub(super) const TEXT_COLUMNS: [&str; 5] = ["keys", "state", "port0_node", "port1_node", "events"];
pub(super) const NUMBER_COLUMNS: [&str; 12] = [
    "tick",
    "current_port",
    "port0_weight",
    "port0_time",
    "port1_weight",
    "port1_time",
    "walk_to_run",
    "speed",
    "x",
    "z",
    "heading",
    "yaw",
];

/// Best first: a log may have both the game's time and a wall clock. The empty stem is a bare unit.
const TIME_STEMS: [&str; 14] = [
    "time",
    "timetime",
    "gametime",
    "simtime",
    "fixedtime",
    "elapsedtime",
    "timeelapsed",
    "elapsed",
    "seconds",
    "t",
    "timestamp",
    "realtime",
    "realtimesincestartup",
    "",
];

/// Lower case with `_` between words. Our own columns are known in any spelling, as `WalkToRun` or `Port 0 Time`.
pub(super) fn normalise(name: &str) -> String {
    let letters = letters_of(name);
    let is_spelling_of = |known: &&str| {
        // Only our own unit is dropped: `x (cm)` must not pass for `x`.
        let units: &[&str] = match *known {
            "x" | "z" => &["", "m"],
            "heading" | "yaw" => &["", "deg", "degrees"],
            _ => &[""],
        };
        letters.strip_prefix(&known.replace('_', "")).is_some_and(|unit| units.contains(&unit))
    };
    if let Some(known) = TEXT_COLUMNS.into_iter().chain(NUMBER_COLUMNS).find(is_spelling_of) {
        return known.to_owned();
    }
    let name = crate::text::folded(name);
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

#[derive(Clone, Copy)]
pub(super) struct TimeColumn {
    pub index: usize,
    /// None when the file does not say.
    pub units_per_second: Option<f64>,
}

pub(super) fn time_column(names: &[String]) -> Option<TimeColumn> {
    let names: Vec<String> = names.iter().map(|name| letters_of(name)).collect();
    TIME_STEMS.iter().find_map(|stem| {
        names.iter().enumerate().find_map(|(index, name)| {
            let units_per_second = match name.strip_prefix(stem)? {
                "" if *stem == "seconds" => Some(1.0),
                "" if !stem.is_empty() => None,
                unit => Some(units_per_second(unit.strip_prefix("in").unwrap_or(unit))?),
            };
            Some(TimeColumn { index, units_per_second })
        })
    })
}

pub(super) fn units_per_second(unit: &str) -> Option<f64> {
    match letters_of(unit).as_str() {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1.0),
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => Some(1e3),
        // The micro sign and the Greek letter look alike.
        "us" | "\u{b5}s" | "\u{3bc}s" | "usec" | "micros" | "microseconds" => Some(1e6),
        "ns" | "nsec" | "nanos" | "nanoseconds" => Some(1e9),
        _ => None,
    }
}

fn letters_of(name: &str) -> String {
    crate::text::words(name).concat()
}
