//! How much of a run could be checked. What could not is a fault, since it may hide any other.

mod snapshots;
mod transitions;

use std::ops::Range;

use super::{Cause, Finding, Kind};
use crate::origin::Origin;
use crate::setup::Setup;
use crate::text::quoted;
use crate::trace::{ClipId, Frame, Trace};

const POSES: &[Kind] = &[Kind::Pop, Kind::FootSlide, Kind::LoopSeam];
const SLIDES: &[Kind] = &[Kind::FootSlide];
const EVERYTHING: &[Kind] = &[Kind::Pop, Kind::FootSlide, Kind::LoopSeam, Kind::Weights];

/// A run as it was asked for.
#[derive(Clone)]
pub(crate) struct Checked<'a> {
    pub origin: &'a Origin,
    pub trace: &'a Trace,
    /// The ticks that count.
    pub ticks: Range<usize>,
    /// Whether its input was made to take every transition.
    pub is_the_tour: bool,
    /// Whether its file ends in the middle of a line.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Coverage {
    pub seconds: f64,
    /// The seconds in which each could have been found.
    pub seconds_for_pops: f64,
    pub seconds_for_slides: f64,
    /// How many different transitions the run takes.
    pub transitions_taken: usize,
    /// How many there are. A game does not say.
    pub transitions: Option<usize>,
    /// Whether the built-in player also fades to a preview, which is none of its transitions.
    pub has_previews: bool,
    /// All of the kind [`Kind::Unmeasured`].
    pub faults: Vec<Finding>,
    /// The kinds of fault that may be there unseen, in some part of the run or because their check is off.
    pub hidden: Vec<Kind>,
}

/// Something that a run lacks.
struct Lack {
    /// Its name among accepted faults.
    subject: String,
    hides: &'static [Kind],
    /// What follows "because".
    reason: String,
    advice: String,
}

impl Lack {
    fn new(subject: &str, hides: &'static [Kind], reason: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { subject: subject.to_owned(), hides, reason: reason.into(), advice: advice.into() }
    }
}

struct Survey<'a> {
    run: &'a Checked<'a>,
    setup: &'a Setup,
    /// For each tick that counts, whether a pop, and whether a slide, would go unseen.
    is_blind: Vec<[bool; 2]>,
    coverage: Coverage,
}

impl<'a> Checked<'a> {
    pub fn whole(origin: &'a Origin, trace: &'a Trace) -> Self {
        Self { origin, trace, ticks: 0..trace.len(), is_the_tour: false, is_cut_short: false }
    }

    pub fn coverage(&self) -> Coverage {
        let Some(setup) = self.origin.setup().filter(|_| !self.ticks.is_empty()) else { return Coverage::default() };
        let seconds = self.seconds_of(self.ticks.clone());
        let hidden = EVERYTHING.iter().copied().filter(|kind| !setup.settings().is_checked(kind.name())).collect();
        let coverage = Coverage { seconds, hidden, ..Coverage::default() };
        let mut survey = Survey { run: self, setup, is_blind: vec![[false; 2]; self.ticks.len()], coverage };
        survey.look_at_the_character();
        survey.look_at_snapshots();
        survey.count_transitions();
        if self.is_cut_short {
            let (reason, advice) =
                ("its file ends in the middle of a line", "Let the game close the file before it is checked.");
            survey.fault(
                &Lack::new("the file's end", EVERYTHING, reason, advice),
                self.ticks.end - 1,
                "The rest of the run is not measured",
                0.0,
            );
        }
        let seen = |check: usize, kind: Kind| {
            let ticks = self.ticks.clone().zip(&survey.is_blind).filter(|(_, is_blind)| is_blind[check]);
            let unseen = if setup.settings().is_checked(kind.name()) {
                self.seconds_of(ticks.map(|(tick, _)| tick))
            } else {
                seconds
            };
            (seconds - unseen).max(0.0)
        };
        Coverage {
            seconds_for_pops: seen(0, Kind::Pop),
            seconds_for_slides: seen(1, Kind::FootSlide),
            ..survey.coverage
        }
    }

    fn seconds_of(&self, ticks: impl Iterator<Item = usize>) -> f64 {
        ticks.map(|tick| self.trace.clock.step(tick)).sum::<f64>() + 0.0
    }
}

impl Survey<'_> {
    /// Notes the ticks on which a lack hides something, and makes it a fault if there are any.
    fn lacks(&mut self, lack: Lack, is_lacking: impl Fn(usize) -> bool) {
        let ticks: Vec<usize> = self.run.ticks.clone().filter(|tick| is_lacking(*tick)).collect();
        self.lacks_on(lack, &ticks, 0.0);
    }

    /// Up to the share `tolerated` of the run, it only lowers the coverage.
    fn lacks_on(&mut self, lack: Lack, ticks: &[usize], tolerated: f64) {
        for tick in ticks {
            let [pops, slides] = &mut self.is_blind[tick - self.run.ticks.start];
            (*pops, *slides) =
                (*pops || lack.hides.contains(&Kind::Pop), *slides || lack.hides.contains(&Kind::FootSlide));
        }
        let (seconds, whole) = (self.run.seconds_of(ticks.iter().copied()), self.coverage.seconds);
        let Some(&first) = ticks.first().filter(|_| seconds >= tolerated * whole) else { return };
        let what = if lack.hides == SLIDES { "Foot slides" } else { "Pops and foot slides" };
        let part = if ticks.len() + 1 >= self.run.ticks.len() {
            format!("all {whole:.1} s")
        } else {
            format!("{seconds:.2} of {whole:.1} s")
        };
        self.fault(&lack, first, &format!("{what} are not measured in {part}"), (seconds / whole).clamp(0.0, 1.0));
    }

    fn fault(&mut self, lack: &Lack, tick: usize, what: &str, share: f64) {
        if lack.hides.iter().all(|kind| !self.setup.settings().is_checked(kind.name())) {
            return;
        }
        self.coverage.hidden.extend(lack.hides);
        self.coverage.faults.push(Finding {
            kind: Kind::Unmeasured,
            cause: Cause::Missing,
            tick,
            ticks: tick..tick + 1,
            value: share,
            joint: None,
            message: format!("{what}, because {}.", lack.reason),
            subject: lack.subject.clone(),
            cure: None,
            advice: Some(lack.advice.clone()),
            flaw: None,
            place: None,
            is_beyond_the_remix: false,
            salience: share,
            is_slight: false,
            habit: None,
        });
    }

    fn look_at_the_character(&mut self) {
        let (&Checked { origin, trace, .. }, always) = (self.run, |_| true);
        let Some(character) = origin.character() else {
            let reason = origin.why_no_character().unwrap_or("the run has no poses, and no model is open".to_owned());
            return self.lacks(
                Lack::new("poses", POSES, reason, "Send `pose`, or open the game's model with the run."),
                always,
            );
        };
        if origin.has_a_stand_in() {
            let reason = "the bundled character stands in for the run's own";
            return self.lacks(Lack::new("the model", POSES, reason, "Open the character's model with it."), always);
        }
        if character.feet.feet.is_empty() && self.setup.declares_no_feet() {
            self.is_blind.iter_mut().for_each(|[_, slides]| *slides = true);
        } else if character.feet.feet.is_empty() {
            let advice = "Name their joints in character.feet, or set it to [] if there are none.";
            self.lacks(Lack::new("feet", SLIDES, "no feet were found", advice), always);
        }
        if trace.legend.lacks_root && !self.setup.declares_no_feet() {
            let advice = "Send `root`, or write the columns `x`, `z` and `heading`.";
            self.lacks(Lack::new("the root", SLIDES, "the run does not say where the character is", advice), always);
        }
        if !trace.has_poses() {
            self.look_at_the_clips();
        }
    }

    /// Where poses come from clips, each clip must be there, and each layer must be mixed in.
    fn look_at_the_clips(&mut self) {
        let (trace, settings) = (self.run.trace, self.setup.settings());
        let is_mixed_in = |layer: usize| layer == 0 || trace.legend.layers[layer].overlay.is_some();
        let clips = trace
            .legend
            .clips
            .iter()
            .map(|clip| clip.measured.is_none() || settings.clips.get(&clip.name).is_some_and(|clip| clip.missing));
        let is_missing: Vec<bool> = clips.collect();
        let missing_on = |tick: usize| {
            let frame = trace.frame(tick);
            (0..trace.legend.layers.len())
                .filter(|layer| is_mixed_in(*layer))
                .flat_map(|layer| shown_clips(frame, layer))
                .find(|clip| is_missing[clip.index()])
        };
        if let Some(first) = is_missing.contains(&true).then(|| self.run.ticks.clone().find_map(missing_on)).flatten() {
            let reason =
                format!("a clip plays that no open model has, such as {}", quoted(&trace.legend.clip(first).name));
            self.lacks(Lack::new("clips", POSES, reason, "Open the clips' files too."), |tick| {
                missing_on(tick).is_some()
            });
        }
        for (index, layer) in trace.legend.layers.iter().enumerate().filter(|(index, _)| !is_mixed_in(*index)) {
            let reason = format!("the poses that are rebuilt from clips leave out the layer {}", quoted(&layer.name));
            let lack = Lack::new(
                &format!("layer {}", layer.name),
                POSES,
                reason,
                "Check a recording that has poses (.fade or .capture).",
            );
            self.lacks(lack, |tick| shown_clips(trace.frame(tick), index).next().is_some());
        }
        let lack =
            Lack::new("poses", POSES, "frames have neither a pose nor clips", "Send `pose`, or `layers` with `clips`.");
        if trace.legend.has_snapshots {
            self.lacks(lack, |tick| trace.frame(tick).base().slots().next().is_none());
        }
    }
}

/// The clips that shape a layer's pose on a frame.
fn shown_clips(frame: Frame<'_>, layer: usize) -> impl Iterator<Item = ClipId> {
    let layer = frame.layer(layer);
    let slots = layer.slots().filter(move |slot| layer.weight() > 0.0 && slot.weight > 0.0);
    slots.flat_map(|slot| slot.leaves()).filter(|leaf| leaf.share > 0.0).map(|leaf| leaf.clip)
}

/// Such as "Measured 9.0 of 9.0 s for pops and 0.0 s for foot slides. Took 4 of 10 transitions."
impl std::fmt::Display for Coverage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [whole, pops, slides] =
            [self.seconds, self.seconds_for_pops, self.seconds_for_slides].map(|seconds| format!("{seconds:.1}"));
        match pops == slides {
            true => write!(f, "Measured {pops} of {whole} s.")?,
            false => write!(f, "Measured {pops} of {whole} s for pops, and {slides} s for foot slides.")?,
        }
        match self.transitions {
            Some(all) if self.has_previews => write!(
                f,
                " Took {} of {}, besides previews.",
                self.transitions_taken,
                crate::text::count(all, "transition")
            ),
            Some(all) => write!(f, " Took {} of {}.", self.transitions_taken, crate::text::count(all, "transition")),
            None => write!(f, " Took {}.", crate::text::count(self.transitions_taken, "different transition")),
        }
    }
}
