//! A game's run under a setup, with whatever character can show it.

use std::sync::Arc;

use super::binding::{self, Binding};
use super::{Assets, Feed, own_character, skeleton};
use crate::character::{BUNDLED_NAME, Character, Models};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::setup::{Edit, Key, Setup};
use crate::text::quoted;
use crate::trace::Legend;

const SETTLED_FRAMES: usize = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Game {
    pub feed: Arc<Feed>,
    /// As far as they had come when it was made.
    pub assets: Arc<Assets>,
    pub setup: Setup,
    /// The user's, whether they fit or not.
    pub models: Option<Arc<Models>>,
    /// Of the models that the run is shown on. Without one, it has its own skeleton or no figure at all.
    pub plan: Option<Arc<Plan>>,
    pub character: Option<Arc<Character>>,
    /// Whether the take is the remix, as against the game's own frames.
    pub is_remixed: bool,
    /// A setup may hold fades for the built-in player. Only a change from this one asks for a remix.
    /// `None` if one was asked for outright.
    opened_with: Option<Arc<Setup>>,
    /// How many frames it was made from.
    frames_seen: usize,
    /// Why `models` are not shown.
    pub misfit: Option<String>,
}

/// The edits that turn each repair of a clip off.
fn no_repairs(setup: &Setup) -> Vec<Edit> {
    let repairs = setup
        .settings()
        .clips
        .iter()
        .flat_map(|(name, clip)| [(name, "close_seam", clip.close_seam), (name, "plant_feet", clip.plant_feet)]);
    repairs.filter(|repair| repair.2).map(|(name, repair, _)| Edit::reset(Key::new(&["clips", name, repair]))).collect()
}

impl Game {
    /// The game's own run, whatever fades the setup has.
    pub fn new(feed: Arc<Feed>, models: Option<Arc<Models>>, setup: Setup) -> Result<Arc<Self>> {
        let opened_with = Some(Arc::new(setup.clone()));
        Self::bound(feed, models, setup, opened_with)
    }

    fn bound(
        feed: Arc<Feed>,
        mut models: Option<Arc<Models>>,
        setup: Setup,
        opened_with: Option<Arc<Setup>>,
    ) -> Result<Arc<Self>> {
        let is_fade = |(key, _): &(Key, _)| Self::needs_a_remix(key);
        let is_remixed = opened_with.as_ref().is_none_or(|first| first.differences(&setup).iter().any(is_fade));
        // The game played its clips as they are, so its own run is held against those.
        let (trace, played) =
            (feed.trace().clone(), if is_remixed { setup.clone() } else { setup.edited(&no_repairs(&setup))? });
        let (assets, mut binding, mut misfit) = (feed.assets(), None, None);
        // Unless the game sent both its clips and its mesh, a model that fits has more to show.
        if let Some(models) = models.as_ref().filter(|_| assets.clips.is_empty() || assets.surfaces.is_empty()) {
            match binding::bind(&feed.about, &trace, models, &played)? {
                Ok(bound) => binding = Some(bound),
                Err(cause) => misfit = Some(format!("{} is not shown, since {cause}", models.name())),
            }
        }
        if binding.is_none() && assets.has_a_character() {
            let own = feed.own_models(&assets, models.as_ref());
            binding = Some(own_character::bind(&feed.about, &own, trace.has_poses(), &played)?);
        }
        if binding.is_none() && feed.about.character.as_deref() == Some(BUNDLED_NAME) {
            let bundled = Models::bundled()?;
            binding = binding::bind(&feed.about, &trace, &bundled, &played).ok().and_then(Result::ok);
            models = models.or(binding.as_ref().map(|_| bundled));
        }
        let (plan, character) = match binding {
            Some(Binding { plan, character }) => (Some(plan), Some(character)),
            None => (None, skeleton::character(&feed.about, &trace, &setup)?.map(Arc::new)),
        };
        Self { feed, assets, setup, models, plan, character, is_remixed, opened_with, frames_seen: trace.len(), misfit }
            .checked()
    }

    /// The same run under other settings: remixed, if they change what a mixer does.
    pub fn with(&self, models: Option<Arc<Models>>, setup: Setup) -> Result<Arc<Self>> {
        Self::bound(self.feed.clone(), models, setup, self.opened_with.clone())
    }

    /// Whether the run is shown on the character that the game sent.
    pub fn is_complete(&self) -> bool {
        self.character.as_ref().is_some_and(|character| character.engine.is_some())
    }

    /// The game's legend, with what is known of its clips and its tree.
    pub(super) fn bound_legend(&self, legend: &Arc<Legend>) -> Arc<Legend> {
        let Some(plan) = &self.plan else { return legend.clone() };
        let mut legend = binding::bound(legend, plan);
        let notes = self.assets.tree.nodes.iter().filter_map(|node| Some((node.name.clone(), node.in_words()?)));
        legend.node_notes = notes.collect();
        let first = usize::from(self.assets.tree.layers.first().is_none_or(|base| base.mask.is_none()));
        for (index, layer) in legend.layers.iter_mut().enumerate().skip(first).filter(|_| self.is_complete()) {
            layer.overlay = Some(Arc::new(own_character::overlay(&self.assets, &plan.character.models, index)));
        }
        Arc::new(legend)
    }

    /// Whether a setting shows only in a remix.
    pub fn needs_a_remix(key: &Key) -> bool {
        matches!(
            key.parts()[..],
            ["fade" | "transitions" | "smoother" | "foot_lock", ..]
                | ["character", "turn"]
                | ["clips", _, "close_seam" | "plant_feet" | "speed"]
        )
    }

    /// The remix under this setup, or the game's own run.
    pub fn remixed(&self, is_remixed: bool) -> Result<Arc<Self>> {
        let opened_with = (!is_remixed).then(|| Arc::new(self.setup.clone()));
        if no_repairs(&self.setup).is_empty() {
            return Self { is_remixed, opened_with, ..self.clone() }.checked();
        }
        Self::bound(self.feed.clone(), self.models.clone(), self.setup.clone(), opened_with)
    }

    /// The remix with none of the setup's fades and cures.
    pub fn unchanged_remix(&self) -> Result<Arc<Self>> {
        let keys = self.setup.differences(&Setup::default()).into_iter().map(|(key, _)| key);
        let resets: Vec<Edit> = keys.filter(Self::needs_a_remix).map(Edit::reset).collect();
        Self::bound(self.feed.clone(), self.models.clone(), self.setup.edited(&resets)?, None)
    }

    fn checked(mut self) -> Result<Arc<Self>> {
        // The game's own run is judged as it was, even where its poses are rebuilt.
        let remixed = self.plan.as_ref().filter(|_| self.is_remixed);
        let smoothing = remixed.map(|plan| plan.character.smoothing).unwrap_or_default();
        if let Some(character) = self.character.as_mut().filter(|character| character.smoothing != smoothing) {
            Arc::make_mut(character).smoothing = smoothing;
        }
        match self.why_no_remix().filter(|_| self.is_remixed) {
            Some(cause) => Err(Error::new(format!("its fades cannot be changed, since {cause}"))),
            None => Ok(Arc::new(self)),
        }
    }

    pub fn why_no_remix(&self) -> Option<String> {
        if !self.feed.trace().has_clips() {
            return Some("the game does not say which clips play; send `layers` with `clips`".to_owned());
        }
        match &self.plan {
            None => {
                Some(self.misfit.clone().unwrap_or("a remix needs the clips; open the game's model with it".to_owned()))
            }
            Some(plan) if plan.clip_ids().next().is_none() => {
                let cause = if self.is_complete() {
                    "the game has sent no clips; open them"
                } else {
                    "the model has no clips; open their files too"
                };
                Some(cause.to_owned())
            }
            Some(_) => None,
        }
    }

    /// Whether the poses that are shown come from the clips, as against the game.
    pub fn is_rebuilt(&self) -> bool {
        self.character.as_ref().is_some_and(|character| self.is_remixed || character.fit.is_none())
    }

    /// Whether the bundled character is posed in place of one that was not given or not found.
    pub fn has_a_stand_in(&self) -> bool {
        let about = &self.feed.about;
        let is_asked_for = about.character.as_deref() == Some(BUNDLED_NAME) && about.model.is_none();
        let is_bundled = self.plan.as_ref().is_some_and(|plan| plan.character.models.files.is_empty());
        is_bundled && !self.is_complete() && !is_asked_for && !self.feed.trace().has_poses()
    }

    /// Where the poses that are shown come from.
    pub fn poses_in_words(&self) -> String {
        let model = self.plan.as_ref().map(|plan| plan.character.models.name());
        match (model, &self.character) {
            (Some(model), _) if self.is_remixed => format!("Remixed from the clips of {model}."),
            (Some(model), _) if self.is_rebuilt() => {
                format!("Rebuilt from the clips of {model}, since the run has none.")
            }
            (Some(_), _) if self.is_complete() && self.assets.surfaces.is_empty() => {
                "The game's own, as a skeleton, since it sent no mesh.".to_owned()
            }
            (Some(_), _) if self.is_complete() => "The game's own, on the mesh that it sent.".to_owned(),
            (Some(model), _) => format!("The game's own, on {model}."),
            (None, Some(_)) => "The game's own, as a skeleton. Open its model to see the mesh.".to_owned(),
            (None, None) => "The run has none. Open its model to rebuild them from the clips.".to_owned(),
        }
    }

    /// Whether more has come since it was made than its character can show.
    pub fn is_outgrown(&self) -> bool {
        let has_poses = self.feed.trace().has_poses() && !self.feed.about.joints.is_empty();
        // What is guessed of a skeleton or a fit is guessed again from more frames.
        let is_guessed_early = !self.is_complete() && self.frames_seen < SETTLED_FRAMES;
        !Arc::ptr_eq(&self.assets, &self.feed.assets())
            || (has_poses && is_guessed_early && self.feed.trace().len() > 4 * self.frames_seen.max(16))
            || (has_poses && self.character.as_ref().is_none_or(|character| character.fit.is_none()))
    }

    /// What the user gave, and will not see.
    pub fn warnings(&self) -> Vec<String> {
        let (legend, mut warnings) = (self.feed.trace().legend.clone(), Vec::from_iter(self.misfit.clone()));
        let Some(plan) = &self.plan else { return warnings };
        if self.has_a_stand_in() {
            let name = &self.feed.name;
            warnings
                .push(format!("{name}: its poses are rebuilt on the bundled character; open its own model with it"));
        }
        let missing: Vec<_> = legend.clips.iter().filter(|clip| plan.find_game_clip(&clip.name).is_none()).collect();
        // A game that is running may be about to send it.
        if let [first, others @ ..] = &missing[..]
            && !(self.is_complete() && self.feed.is_open())
        {
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            let effect = if self.is_rebuilt() { "the rest pose stands in" } else { "a remix would play the rest pose" };
            let (name, clip) = (plan.character.models.name(), quoted(&first.name));
            warnings.push(match self.is_complete() {
                true => format!("{}: the game did not send the clip {clip}{more}, so {effect}", self.feed.name),
                false => format!("{name} lacks the clip {clip}{more}, so {effect}; open the clips' files too"),
            });
        }
        if self.is_complete() && !self.feed.is_open() {
            let unknown = self.setup.settings().clips.keys().filter(|name| plan.find_game_clip(name).is_none());
            let unknown = unknown.map(|name| Key::new(&["clips", name]));
            warnings.extend(unknown.map(|key| format!("{key} changes nothing, since the game sent no such clip")));
        }
        if self.is_remixed && !self.feed.is_open() {
            let states = legend.states.iter().map(|state| state.name.clone());
            let known: Vec<String> =
                legend.nodes.iter().flat_map(|node| self.names_of(&node.name)).chain(states).collect();
            for (from, to) in self.setup.settings().transitions.keys() {
                let unknown = [from, to].into_iter().find(|name| *name != "any" && !known.contains(name));
                warnings.extend(unknown.map(|name| {
                    let hint = crate::text::suggestion(name, known.iter().map(String::as_str));
                    let key = Key::new(&["transitions", from, to]);
                    format!("{key} changes nothing, since the game plays no clip or state named `{name}`{hint}")
                }));
            }
        }
        warnings
    }

    /// What a setup may call one of the game's clips, the most particular last.
    pub(super) fn names_of(&self, clip: &str) -> Vec<String> {
        self.plan.as_ref().map_or(vec![clip.to_owned()], |plan| plan.names_of(clip))
    }
}
