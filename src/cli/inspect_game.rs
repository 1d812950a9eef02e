//! `inspect` for a game's run: what it has, what that buys, and the switches in it.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value, json};

use super::common::{print, print_json};
use crate::error::Result;
use crate::game::{Follower, Game};
use crate::text::{count, six_decimals};
use crate::trace::{Trace, Transition};

/// How many switches the text lists.
const LISTED: usize = 20;

/// `model` is what `inspect` says of the model alone, if one fits.
pub(super) fn print_all(game: &Arc<Game>, model: Option<Value>, is_json: bool) -> Result<()> {
    let (_, follower) = Follower::new(game);
    let trace = follower.reported();
    if !is_json {
        return print(|out| report(game, trace, out));
    }
    let character =
        game.character.as_ref().map(|found| json!({ "height": found.height(), "feet": found.foot_names() }));
    let clips: Value = trace.legend.clips.iter().map(|clip| json!({ "name": clip.name })).collect();
    let mut all = model.unwrap_or(json!({ "clips": clips, "roles": {}, "character": character }));
    all["warnings"] = game.warnings().into();
    all["capture"] = as_json(game, trace);
    print_json(&all)
}

fn names(trace: &Trace) -> [(&'static str, Vec<&str>); 6] {
    let legend = &trace.legend;
    [
        ("joints", legend.joints.iter().map(|joint| &*joint.name).collect()),
        ("layers", legend.layers.iter().map(|layer| &*layer.name).collect()),
        ("states", legend.states.iter().map(|state| &*state.name).collect()),
        ("clips", legend.clips.iter().map(|clip| &*clip.name).collect()),
        ("params", legend.params.iter().map(|param| &*param.name).collect()),
        ("events", legend.event_names.iter().map(String::as_str).collect()),
    ]
}

fn speed(trace: &Trace, one: &Transition) -> f64 {
    let has_next = trace.frame(one.tick + 1).base().slot(one.port).node == Some(one.switch.to);
    (trace.rate_of((one.tick + usize::from(has_next)).min(trace.len() - 1), 0, one.port) * 1000.0).round() / 1000.0
}

fn start(trace: &Trace, one: &Transition) -> f64 {
    let time = trace.frame(one.tick).base().slot(one.port).time - speed(trace, one) * trace.clock.step(one.tick);
    (time.max(0.0) * 1000.0).round() / 1000.0
}

fn as_json(game: &Game, trace: &Trace) -> Value {
    let switch = |one: Transition| {
        json!({
            "tick": one.tick,
            "time": trace.time(one.tick),
            "from": trace.legend.node_name(one.switch.from),
            "to": trace.legend.node_name(Some(one.switch.to)),
            "start": start(trace, &one),
            "speed": speed(trace, &one),
            "fade": one.switch.fade.duration,
            "curve": one.switch.fade.curve.name(),
            "name": trace.legend.named_switch(&trace.changes[one.index].1).map(|named| &named.name),
            "interrupted_at": one.switch.interrupted_at.map(six_decimals),
        })
    };
    let miss = game.miss(trace);
    let mut all = json!({ "source": game.feed.about.source,
        "character": game.feed.name,
        "frames": trace.len(),
        "start": trace.time(0),
        "end": trace.time(trace.len() - 1),
        "has_poses": trace.has_poses(),
        "has_root": !trace.legend.lacks_root,
        "has_mesh": game.character.as_ref().is_some_and(|character| character.body.has_mesh()),
        "remix_miss": miss.map(|miss| six_decimals(miss.metres)),
        "remix_within_2_cm": miss.map(|miss| six_decimals(miss.share_near())),
    });
    names(trace).into_iter().for_each(|(what, names)| all[what] = names.into());
    all["switches"] = trace.transitions_in(0..trace.len()).map(switch).collect();
    all
}

fn report(game: &Game, trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    let plain = |text: &str| text.replace(char::is_control, " ");
    let source = game.feed.about.source.as_deref().map_or(String::new(), |source| format!(", from {}", plain(source)));
    let (start, end, rate) = (trace.time(0), trace.time(trace.len() - 1), 1.0 / trace.clock.mean_step());
    writeln!(
        out,
        "{}{source}: {}, {start:.3} to {end:.3} s, about {rate:.0} a second\n",
        game.feed.name,
        count(trace.len(), "frame")
    )?;
    for (what, names) in names(trace) {
        writeln!(out, "  {what:8}  {}", if names.is_empty() { "none".to_owned() } else { plain(&names.join(", ")) })?;
    }
    let feet =
        game.character.as_ref().map(|character| character.foot_names().join(", ")).filter(|feet| !feet.is_empty());
    writeln!(out, "  {:8}  {}", "feet", feet.as_deref().unwrap_or("none were found"))?;
    writeln!(out, "  {:8}  {}", "poses", game.poses_in_words())?;
    let remix = game
        .why_no_remix()
        .map(|cause| format!("Not possible, since {cause}."))
        .or(game.miss(trace).map(|miss| miss.in_words(trace)));
    writeln!(out, "  {:8}  {}", "remix", remix.as_deref().unwrap_or("Possible, with no poses to hold it against."))?;

    let switches = trace.transitions_in(0..trace.len());
    for (index, one) in switches.enumerate().take(LISTED + 1) {
        let (fade, name) = (one.switch.fade, plain(&trace.legend.switch_name(&one.switch)));
        let how = if fade.duration == 0.0 {
            "a hard cut".to_owned()
        } else {
            format!("{} s {}", fade.duration, fade.curve.name())
        };
        let interrupts =
            one.switch.interrupted_at.map_or(String::new(), |weight| format!("; interrupts a fade at {weight:.2}"));
        match index {
            LISTED => writeln!(out, "             and more; --json lists them")?,
            _ => {
                let (heading, time) = (if index == 0 { "\nSwitches\n" } else { "" }, trace.time(one.tick));
                let (from, speed) = (self::start(trace, &one), speed(trace, &one));
                writeln!(out, "{heading}  {time:7.2} s  {name}: {how}, from {from} s at speed {speed}{interrupts}")?;
            }
        }
    }
    let warnings = game.warnings();
    if !warnings.is_empty() {
        writeln!(out, "\nWarnings")?;
    }
    warnings.iter().try_for_each(|warning| writeln!(out, "  - {warning}"))
}
