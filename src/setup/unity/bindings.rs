//! A controller has no input, so the usual params are bound to keys by their names.

use super::document::{rounded, word};
use super::graph::{Controller, Param, ParamKind, Test, TreeKind};
use crate::text::words;

/// How long the character counts as in the air after Space, in seconds.
const AIR_TIME: f64 = 0.6;
/// Words that say nothing of what a param is for.
const FILLERS: [&str; 10] = ["is", "in", "on", "has", "input", "axis", "trigger", "b", "f", "param"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Speed,
    Ahead,
    Sideways,
    Turn,
    Moving,
    Walking,
    Running,
    Grounded,
    Airborne,
    Key(&'static str),
}

#[rustfmt::skip]
const NUMBERS: [(Meaning, &[&str]); 4] = [
    (Meaning::Speed, &["speed", "velocity", "movespeed", "movingspeed", "movementspeed", "walkspeed", "runspeed", "groundspeed",
        "horizontalspeed", "speedpercent", "magnitude", "moveamount", "locomotion"]),
    (Meaning::Ahead, &["forward", "forwardspeed", "vertical", "v", "y", "z", "movey", "movez", "velocityz", "velz", "speedz"]),
    (Meaning::Sideways, &["horizontal", "h", "x", "movex", "velocityx", "velx", "speedx", "strafe", "right", "sideways"]),
    (Meaning::Turn, &["turn", "turnspeed", "direction", "angularspeed"]),
];

#[rustfmt::skip]
const SWITCHES: [(Meaning, &[&str]); 8] = [
    (Meaning::Moving, &["moving", "move"]),
    (Meaning::Walking, &["walking", "walk"]),
    (Meaning::Running, &["running", "run", "sprinting", "sprint"]),
    (Meaning::Grounded, &["grounded", "ground", "land", "landed"]),
    (Meaning::Airborne, &["airborne", "air", "falling", "freefall", "jumping"]),
    (Meaning::Key("Space"), &["jump"]),
    (Meaning::Key("C"), &["crouch", "crouching", "crouched"]),
    (Meaning::Key("Mouse1"), &["attack", "attacking", "shoot", "shooting", "fire"]),
];

pub(super) struct Binding {
    pub meaning: Meaning,
    pub expression: String,
    /// The keys, in words.
    pub keys: &'static str,
}

fn meaning_of(param: &Param, controller: &Controller) -> Option<Meaning> {
    let name: String = words(&param.name).into_iter().filter(|word| !FILLERS.contains(&word.as_str())).collect();
    let named = |table: &[(Meaning, &[&str])]| {
        table.iter().find(|(_, names)| names.contains(&name.as_str())).map(|(meaning, _)| *meaning)
    };
    let is_read = !thresholds(param, controller).is_empty();
    let planes = controller
        .trees
        .iter()
        .filter(|tree| tree.kind != TreeKind::Direct && tree.params.len() == 2 && tree.params[0] != tree.params[1]);
    let axis = planes.filter_map(|tree| tree.params.iter().position(|name| *name == param.name)).next();
    match param.kind {
        // One that nothing compares or blends by is a playback rate, or is for a script.
        ParamKind::Float => {
            named(&NUMBERS).or(axis.map(|axis| [Meaning::Sideways, Meaning::Ahead][axis])).filter(|_| is_read)
        }
        ParamKind::Bool => named(&SWITCHES),
        ParamKind::Trigger => named(&SWITCHES).filter(|meaning| matches!(meaning, Meaning::Key(_))),
        ParamKind::Int => None,
    }
}

/// Whether W would be bound to a param.
pub(super) fn is_for_walking(name: &str, controller: &Controller) -> bool {
    let meaning =
        controller.params.iter().find(|param| param.name == name).and_then(|param| meaning_of(param, controller));
    matches!(meaning, Some(Meaning::Speed | Meaning::Ahead | Meaning::Moving | Meaning::Walking | Meaning::Running))
}

/// Where its blends have a child, then what its conditions compare it with, each with whether it is a blend's.
fn thresholds(param: &Param, controller: &Controller) -> Vec<(f64, bool)> {
    let in_trees = controller.trees.iter().flat_map(|tree| {
        let axis = tree.params.iter().position(|name| *name == param.name);
        tree.children.iter().filter_map(move |child| Some((*child.at.get(axis?)?, true)))
    });
    let compared = controller.conditions().filter(|condition| condition.param == param.name);
    in_trees.chain(compared.map(|condition| (condition.threshold, false))).collect()
}

/// The values for a walk and for a run: those of its blend's children, or else past what it is compared with.
fn paces(param: &Param, controller: &Controller, meaning: Meaning) -> [f64; 2] {
    let all = thresholds(param, controller);
    let sizes = |of_blends: bool| {
        all.iter()
            .filter(move |(_, is_blends)| *is_blends == of_blends)
            .map(|(at, _)| at.abs())
            .filter(|size| *size > 0.0)
    };
    let (top, [lowest, highest]) =
        (sizes(true).reduce(f64::max), [f64::min, f64::max].map(|pick| sizes(false).reduce(pick)));
    let run = top.unwrap_or(1.0).max(highest.map_or(0.0, |highest| highest * 1.25));
    let slowest = sizes(true).filter(|size| *size >= 0.1 * run).reduce(f64::min).filter(|slowest| *slowest < run);
    let between = lowest.zip(highest).filter(|(low, high)| low < high).map(|(low, high)| low.midpoint(high));
    let walk = slowest.or(between).unwrap_or(if meaning == Meaning::Speed { run / 2.0 } else { run });
    [if lowest.is_some_and(|lowest| walk <= lowest) { run } else { walk }, run]
}

/// Whether walking and running exclude each other. Where no transition waits for the run's flag to drop, the walk's ends it.
fn walks_or_runs(controller: &Controller) -> bool {
    let running = controller.params.iter().find(|param| meaning_of(param, controller) == Some(Meaning::Running));
    running.is_some_and(|running| controller.conditions().all(|it| it.param != running.name || it.test != Test::IfNot))
}

pub(super) fn guess(param: &Param, controller: &Controller) -> Option<Binding> {
    let meaning = meaning_of(param, controller)?;
    let is_strafing = || controller.params.iter().any(|other| meaning_of(other, controller) == Some(Meaning::Sideways));
    let damped = |input: &str| {
        let pace = match paces(param, controller, meaning).map(rounded) {
            [walk, run] if walk != run => format!(" * if(Shift, {run}, {walk})"),
            [_, 1.0] => String::new(),
            [_, run] => format!(" * {run}"),
        };
        format!("damp({}, {input}{pace}, 0.1)", word(&param.name))
    };
    // A param hides a built-in name, and `h` and `v` are common ones.
    let is_hidden = |name: &str| controller.params.iter().any(|other| other.name == name);
    let unless_hidden = |name: &'static str, by_keys: &'static str| if is_hidden(name) { by_keys } else { name };
    let moving = unless_hidden("moving", "(W or A or S or D)");
    // A game leaves the ground after its jump has been asked for, so a fall must not win on that tick.
    let after_the_press =
        |test: &str| format!("if(pressed(Space), {}, since(Space) {test} {AIR_TIME})", word(&param.name));
    let (expression, keys) = match meaning {
        Meaning::Ahead if is_strafing() => (damped(unless_hidden("v", "(W - S)")), "W and S"),
        Meaning::Speed | Meaning::Ahead => (damped(moving), "WASD and Shift"),
        Meaning::Sideways | Meaning::Turn => (damped(unless_hidden("h", "(D - A)")), "A and D"),
        Meaning::Walking if walks_or_runs(controller) => (format!("{moving} and not Shift"), "WASD without Shift"),
        Meaning::Moving | Meaning::Walking => (moving.to_owned(), "WASD"),
        Meaning::Running => (format!("{moving} and Shift"), "WASD with Shift"),
        Meaning::Grounded => (after_the_press(">"), "Space (off for a while)"),
        Meaning::Airborne => (after_the_press("<="), "Space (on for a while)"),
        Meaning::Key(key) if param.kind == ParamKind::Trigger => (format!("pressed({key})"), key),
        Meaning::Key(key) => (key.to_owned(), key),
    };
    Some(Binding { meaning, expression, keys })
}
