use crate::character::Character;
use crate::character::motion::Flaw;
use crate::origin::Origin;
use crate::setup::Settings;
use crate::trace::ClipId;
use crate::trace::Trace;
use crate::trace::{Frame, Leaf};
use std::ops::Range;
/// How much trace must follow a range for its report to be final.
pub(crate) const SETTLE_SECONDS: f64 = 4.0;

/// All that measuring and explaining may read. It does not say what made the frames.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub trace: &'a Trace,
    /// Without one, only what needs no pose is found.
    pub character: Option<&'a Character>,
    pub settings: &'a Settings,
}

impl<'a> Subject<'a> {
    pub fn new(origin: &'a Origin, trace: &'a Trace) -> Option<Self> {
        Some(Self {
            trace,
            character: origin.character().map(|character| &**character),
            settings: origin.setup()?.settings(),
        })
    }

    /// A clip's flaw in words, and what to do about it.
    pub(super) fn describe(&self, clip: ClipId, flaw: &Flaw) -> Option<(String, String)> {
        let (character, entry) = (self.character?, self.trace.legend.clip(clip));
        Some(character.clips[entry.measured?].describe(character, &entry.name, flaw))
    }

    /// Whether a clip that is only a name shapes the pose in some ticks, which then says nothing of the user's game.
    pub(super) fn shows_a_missing_clip(&self, ticks: &Range<usize>) -> bool {
        let is_missing =
            |leaf: Leaf| leaf.share > 0.0 && self.settings.clips.get(&leaf.entry.name).is_some_and(|clip| clip.missing);
        let shows = |frame: Frame| {
            frame
                .layers()
                .filter(|layer| layer.weight() > 0.0)
                .flat_map(|layer| layer.slots())
                .any(|slot| slot.weight > 0.0 && slot.leaves().any(is_missing))
        };
        let fade = || self.trace.fading_at(ticks.start).map_or(ticks.start, |fade| fade.tick);
        self.settings.clips.values().any(|clip| clip.missing)
            && self.trace.frames(fade().saturating_sub(1)..ticks.end).any(shows)
    }
}
