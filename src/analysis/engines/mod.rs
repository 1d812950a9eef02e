//! How to make a change in the user's engine: the field that does it there, in its units, or what to write.

mod clips;
mod fades;
mod techniques;

use super::Cure;
use crate::origin::Origin;
use crate::setup::Edit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Engine {
    #[default]
    Unity,
    Unreal,
    Godot,
    ThreeJs,
    Bevy,
}

/// A note for each engine, in the order of [`Engine::ALL`].
type Notes = [String; 5];

/// Makes [`Notes`] of five format strings.
macro_rules! notes {
    ($($text:literal),+ $(,)?) => { [$(format!($text)),+] };
}
use crate::text::quoted;
use crate::trace::Change;
use notes;

impl Engine {
    pub const ALL: [Self; 5] = [Self::Unity, Self::Unreal, Self::Godot, Self::ThreeJs, Self::Bevy];

    /// The name that is typed on the command line.
    pub fn name(self) -> &'static str {
        ["unity", "unreal", "godot", "threejs", "bevy"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Unity", "Unreal", "Godot", "three.js", "Bevy"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|engine| [engine.name(), engine.label()].iter().any(|spelling| spelling.eq_ignore_ascii_case(name)))
    }

    /// The engine that a game says it runs in, or that a controller came from.
    pub fn of(origin: &Origin) -> Option<Self> {
        let said = origin.game().and_then(|game| Self::named(game.feed.about.source.as_ref()?.split(' ').next()?));
        said.or_else(|| origin.setup()?.translation.as_ref().map(|_| Self::Unity))
    }

    /// A line for each of the cure's settings.
    pub fn how(self, origin: &Origin, cure: &Cure) -> String {
        let line = |edit: &Edit| {
            let (plan, value) = (origin.clips_plan()?, edit.value.as_ref()?);
            if let Some(line) = in_the_games_words(origin, edit).filter(|_| Self::of(origin) == Some(self)) {
                return Some(line);
            }
            let notes = match edit.key.parts()[..] {
                ["fade", name] => fades::notes(plan, origin.setup()?, None, name, value),
                ["transitions", from, to, name] => fades::notes(plan, origin.setup()?, Some([from, to]), name, value),
                ["clips", clip, name] => clips::notes(plan, clip, name, value),
                [_, name] => techniques::notes(plan, name, value),
                _ => None,
            };
            notes.map(|notes| notes[self as usize].clone())
        };
        let lines = cure.edits.iter().map(|edit| {
            line(edit).unwrap_or_else(|| format!("There is no field for {edit}; it is a rule of your own code."))
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// Where a game has named the setting that holds a fade's length, the line that changes it.
fn in_the_games_words(origin: &Origin, edit: &Edit) -> Option<String> {
    let ["transitions", from, to, "duration"] = edit.key.parts()[..] else { return None };
    let (trace, seconds) = (origin.game()?.feed.trace().clone(), edit.value.as_ref()?.as_float()?);
    let is_the_pair = |change: &&Change| change.switch.is_some_and(|one| trace.legend.switch_ends(&one) == [from, to]);
    let mut changes = trace.changes.range(0..trace.changes.len()).map(|(_, change)| change).filter(is_the_pair);
    let named = changes.find_map(|change| trace.legend.named_switch(change).filter(|one| !one.setting.is_empty()))?;
    Some(format!("For {from} → {to}, set {} of {} to {seconds} s.", quoted(&named.setting), quoted(&named.name)))
}
