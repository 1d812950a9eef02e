//! How to make a change in the user's engine: the field that does it there, in its units, or what to write.

mod bevy;
mod godot;
mod step;
mod three;
mod unity;
mod unreal;

use super::Cure;
use crate::origin::Origin;
use crate::setup::Edit;
use crate::text::quoted;
use crate::trace::Change;
use step::Step;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Engine {
    #[default]
    Unity,
    Unreal,
    Godot,
    ThreeJs,
    Bevy,
}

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

    /// A line for each of the cure's settings, and no line twice.
    pub fn how(self, origin: &Origin, cure: &Cure) -> String {
        let text = |edit: &Edit| {
            // The other engines' advice knows the settings that their adapters name.
            let has_fields = Self::of(origin) == Some(self) && self == Self::Unreal;
            let named = in_the_games_words(origin, edit).filter(|_| has_fields);
            named.or_else(|| Some(self.words(&Step::of(origin, edit)?)))
        };
        let mut lines: Vec<String> = Vec::new();
        for edit in &cure.edits {
            let text =
                text(edit).unwrap_or_else(|| format!("There is no field for {edit}; it is a rule of your own code."));
            for line in text.lines() {
                if !lines.iter().any(|said| said == line) {
                    lines.push(line.to_owned());
                }
            }
        }
        lines.join("\n")
    }

    fn words(self, step: &Step) -> String {
        match self {
            Self::Unity => unity::how(step),
            Self::Unreal => unreal::how(step),
            Self::Godot => godot::how(step),
            Self::ThreeJs => three::how(step),
            Self::Bevy => bevy::how(step),
        }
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
