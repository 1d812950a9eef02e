//! What-if: changes to the setup and the input, their undo, and the baseline that they are held against.

use std::mem::replace;
use std::sync::Arc;

use super::history::{Past, Step};
use super::{Level, Mode, Replay, Session, Take, Trial};
use crate::analysis::Finding;
use crate::character::Models;
use crate::error::Result;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Setup};
use crate::sim::Input;
use crate::trace::Marker;

/// A plan under a game's setup, and the transitions that had to go from it.
fn plan_like(models: Arc<Models>, setup: &Setup) -> Result<(Arc<Plan>, Vec<Key>)> {
    let without = |keys: &[Key]| {
        Plan::new(models.clone(), setup.edited(&keys.iter().cloned().map(Edit::reset).collect::<Vec<_>>())?)
    };
    if let Ok(plan) = without(&[]) {
        return Ok((plan, Vec::new()));
    }
    let mut dropped: Vec<Key> =
        setup.settings().transitions.keys().map(|(from, to)| Key::new(&["transitions", from, to])).collect();
    for key in dropped.clone() {
        let others: Vec<Key> = dropped.iter().filter(|other| **other != key).cloned().collect();
        if without(&others).is_ok() {
            dropped = others;
        }
    }
    Ok((without(&dropped)?, dropped))
}

impl Session {
    /// Says why not, if the take cannot be driven on.
    pub(super) fn require_plan(&mut self) -> bool {
        if self.origin().plan().is_none() {
            let why = match self.origin().game() {
                Some(_) => {
                    "This is your game's own run, which takes no input here. File > New take drives the built-in player."
                }
                None => "Without the models that it was made with, it can only be looked at.",
            };
            self.notices.add(Level::Info, why);
        }
        self.origin().plan().is_some()
    }

    /// The take's origin under changed settings. A failure is a notice.
    fn edited(&mut self, edits: &[Edit]) -> Option<Origin> {
        let Some(setup) = self.origin().setup() else { return self.require_plan().then(|| self.origin().clone()) };
        self.notices.report(setup.edited(edits).and_then(|setup| self.take.replay.origin.with_setup(setup)))
    }

    /// Replays the take under changed settings. The first edit to a rewound take pins how it was, unless a log is
    /// the baseline.
    pub fn edit(&mut self, edits: &[Edit]) {
        let only_hides = edits.iter().all(|edit| edit.key.parts() == ["character", "hide"]);
        let old = self.apply(edits);
        if self.origin().game().is_some() {
            return self.pin_the_game();
        }
        let pins = !self.playhead.is_live() && !only_hides && self.log.is_none();
        self.baseline = self.baseline.take().or(old.filter(|_| pins));
    }

    /// Shows a game's remix, or its own run again.
    pub fn set_remixed(&mut self, is_remixed: bool) {
        let game = self.origin().game().map(|game| game.remixed(is_remixed));
        if let Some(game) = game.and_then(|game| self.notices.report(game)) {
            self.swap_origin(Origin::Captured(game));
            self.baseline = None;
            self.pin_the_game();
        }
    }

    /// A remix is held against the game's own run, unless something else is pinned.
    pub(super) fn pin_the_game(&mut self) {
        if let Some(game) = self.origin().game().filter(|game| game.is_remixed && self.baseline.is_none()) {
            self.baseline = game.remixed(false).ok().map(|run| Replay::new(Origin::Captured(run), &self.take.input));
        }
    }

    /// Makes one step of undo and pins nothing. Returns the replay that it replaced.
    pub fn apply(&mut self, edits: &[Edit]) -> Option<Replay> {
        self.apply_as(edits.iter().map(|edit| edit.key.to_string()).collect::<Vec<_>>().join(", "), edits)
    }

    pub(super) fn apply_as(&mut self, label: String, edits: &[Edit]) -> Option<Replay> {
        let text = |origin: &Origin| origin.setup().map(Setup::text);
        let origin = self.edited(edits).filter(|origin| text(origin) != text(self.origin()))?;
        let (past, old) = self.swap_origin(origin)?;
        self.history.push(label, past);
        Some(old)
    }

    pub fn pin_baseline(&mut self) {
        if self.origin().setup().is_some() || self.require_plan() {
            self.baseline = Some(Replay::new(self.origin().clone(), &self.take.input));
            self.trial = None;
        }
    }

    pub fn unpin_baseline(&mut self) {
        (self.baseline, self.trial) = (None, None);
    }

    /// Makes the baseline's settings the take's again.
    pub fn back_to_baseline(&mut self) {
        let baseline = self.baseline.take_if(|baseline| baseline.origin.setup().is_some());
        if let Some((past, _)) = baseline.and_then(|baseline| self.swap_origin(baseline.origin)) {
            self.history.push("back to the baseline", past);
        }
        self.trial = None;
    }

    /// Applies a finding's cure. The take as it was becomes the baseline.
    pub fn try_cure(&mut self, finding: &Finding) {
        let Some(cure) = &finding.cure else { return };
        match self.apply(&cure.edits) {
            Some(old) => self.baseline = Some(old),
            // The setup has it already, from an earlier run of the game.
            None if self.origin().game().is_some_and(|game| !game.is_remixed) => self.set_remixed(true),
            None => return,
        }
        self.trial = self.baseline.as_ref().map(|baseline| Trial {
            before: finding.clone(),
            cure: cure.label.clone(),
            unchanged: baseline.origin.unchanged_remix().map(|remix| Replay::new(remix, &self.take.input)),
        });
    }

    /// Drops the input after the playhead, and drives on from there.
    pub fn take_over(&mut self) {
        if let Some(rate) = self.origin().plan().map(|plan| plan.rate()).filter(|_| !self.is_at_end()) {
            self.pause();
            let (mut input, mut markers) = (self.take.input.clone(), self.take.markers.clone());
            input.cut(self.tick() + 1, rate);
            markers.retain(|marker| marker.time < input.end);
            let past = self.swap_input(input, markers);
            self.history.push("take over", past);
            self.notices.add(Level::Info, "Driving on from here. Undo brings back what came after.");
        }
        self.go_live();
    }

    pub fn new_take(&mut self) {
        if let Some(game) = self.origin().game() {
            let plan =
                game.models.clone().map_or_else(Models::bundled, Ok).and_then(|models| plan_like(models, &game.setup));
            if let Some((plan, dropped)) = self.notices.report(plan) {
                self.notices
                    .warn(dropped.iter().map(|key| format!("{key} names what only the game plays, so it is left out")));
                self.replace_take("new take", self.take.of_another_run(Origin::Simulated(plan)));
                self.go_live();
            }
            return;
        }
        if !self.require_plan() {
            return;
        }
        self.replace_take("new take", self.take.with(self.origin().clone(), Input::default()));
        self.go_live();
    }

    /// Makes a take of another input, under edited settings, and pauses it at `time`.
    pub fn load_case(&mut self, label: &str, input: Input, edits: &[Edit], time: f64) {
        if let Some(origin) = self.edited(edits) {
            self.replace_take(label, self.take.with(origin, input));
            self.seek(time);
            let edits: Vec<String> = edits.iter().map(ToString::to_string).collect();
            let text = format!("This case sets {}. Undo brings back your take and settings.", edits.join(", "));
            self.notices.add(Level::Info, text);
        }
    }

    pub fn add_marker(&mut self) {
        let (time, mut markers) = (self.trace().time(self.tick()), self.take.markers.clone());
        let mut names = (1..).map(|number| format!("Marker {number}"));
        let name = names.find(|name| markers.iter().all(|marker| marker.name != *name)).unwrap_or_default();
        markers.insert(markers.partition_point(|marker| marker.time <= time), Marker { time, name });
        self.set_markers("add a marker", markers);
    }

    pub fn set_markers(&mut self, label: &str, markers: Vec<Marker>) {
        // Cure all is no longer the step that an undo takes back.
        self.cured = None;
        self.history.push(label, Past::Markers(replace(&mut self.take.markers, markers)));
    }

    pub fn undo(&mut self) {
        let step = self.history.undo.pop().and_then(|step| self.restore(step, "Undone"));
        self.history.redo.extend(step);
    }

    pub fn redo(&mut self) {
        let step = self.history.redo.pop().and_then(|step| self.restore(step, "Redone"));
        self.history.undo.extend(step);
    }

    /// Returns the step that reverses this one.
    fn restore(&mut self, Step { label, past }: Step, verb: &str) -> Option<Step> {
        self.history.end_gesture();
        let past = match past {
            Past::Setup(setup) => {
                let origin = self.notices.report(self.origin().with_setup(*setup))?;
                let (past, _) = self.swap_origin(origin)?;
                past
            }
            Past::Input(input, markers) => {
                self.pause();
                self.swap_input(input, markers)
            }
            Past::Named(setup, part, names) => self.swap_name(*setup, part, names)?,
            Past::Markers(markers) => Past::Markers(std::mem::replace(&mut self.take.markers, markers)),
            Past::Take(take) => {
                self.pause();
                self.swap_take(*take)
            }
        };
        self.notices.add(Level::Info, format!("{verb}: {label}"));
        Some(Step { label, past })
    }

    pub(super) fn replace_take(&mut self, label: &str, take: Take) {
        self.pause();
        self.select(None);
        let past = self.swap_take(take);
        self.history.push(label, past);
    }

    /// Also hands back the replay that it replaces. Fails, saying why, if the take would be too long at the new rate.
    pub(super) fn swap_origin(&mut self, origin: Origin) -> Option<(Past, Replay)> {
        self.notices.report(origin.check_length(&self.take.input))?;
        self.stop_recording();
        let past = Past::Setup(Box::new(self.origin().setup()?.clone()));
        let old = self.take.replay.redo(origin, &self.take.input);
        // The list of warnings follows the setup.
        let (before, now) = (old.origin.surprises(), self.origin().surprises());
        self.notices.dismiss(|notice| before.contains(&notice.text) && !now.contains(&notice.text));
        self.notices.list(now.into_iter().filter(|warning| !before.contains(warning)));
        // What was tried is no longer what is set.
        self.trial = None;
        self.revise();
        Some((past, old))
    }

    pub(super) fn swap_input(&mut self, input: Input, markers: Vec<Marker>) -> Past {
        self.stop_recording();
        let past = Past::Input(replace(&mut self.take.input, input), replace(&mut self.take.markers, markers));
        let replays = [Some(&mut self.take.replay), self.baseline.as_mut()].into_iter().flatten();
        for replay in replays.filter(|replay| replay.origin.plan().is_some()) {
            *replay = Replay::new(replay.origin.clone(), &self.take.input);
        }
        self.trial = None;
        self.revise();
        past
    }

    pub(super) fn swap_take(&mut self, take: Take) -> Past {
        self.stop_recording();
        self.unpin_baseline();
        self.playhead.mode = Mode::Paused;
        self.take_number += 1;
        self.keep_visits_markers();
        let past = Past::Take(Box::new(replace(&mut self.take, take)));
        self.revise();
        past
    }

    fn revise(&mut self) {
        self.revision += 1;
        self.cured = None;
        self.clamp_playhead();
    }
}
