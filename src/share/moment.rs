//! The seconds around a finding, posed and plotted: as they were, and with its cure.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3Swizzles};

use crate::analysis::{Finding, Kind, SAME_FAULT_SECONDS, analyse};
use crate::character::Character;
use crate::origin::Origin;
use crate::posing::Poser;
use crate::sim::Input;
use crate::trace::{NodeId, Trace};

/// A moment is shown at this share of its speed.
pub(crate) const SLOWED: f64 = 0.25;
/// The seconds that are shown before a finding, at most of it, and after it.
const LEAD_IN: f64 = 0.4;
const LONGEST: f64 = 1.1;
const LEAD_OUT: f64 = 0.4;
/// About so many frames at most are kept of a game that draws faster.
const MOST_FRAMES: usize = 120;
/// A clip of a blend is plotted if its weight reaches this.
const PLOTTED_SHARE: f64 = 0.25;

/// A finding with all that its moment is made from, for another thread.
pub(crate) struct Sighting {
    pub origin: Origin,
    pub input: Input,
    pub trace: Trace,
    pub finding: Finding,
}

pub(crate) struct Moment {
    /// Its first and last second.
    pub span: [f64; 2],
    /// The second to stop on: a pop as it happens, and a slide once it is over.
    pub climax: f64,
    /// As it was and, where a cure can be shown, with that.
    pub reels: Vec<Reel>,
    /// In degrees, as the 3D view's camera has it. The fault goes across this view.
    pub yaw: f32,
    /// The radius around a shot's `centre` that holds the character and the mark, in metres.
    pub reach: f32,
}

pub(crate) struct Reel {
    /// Such as "Before: pop of 24 cm".
    pub caption: String,
    pub character: Option<Arc<Character>>,
    /// Each frame's second. It is never empty.
    pub times: Vec<f64>,
    /// One for each frame, or none without a character.
    pub shots: Vec<Shot>,
    pub weights: Vec<Weights>,
    pub mark: Option<Mark>,
}

/// A pose, in a space whose ground is at 0 and whose origin is under the character at the finding.
pub(crate) struct Shot {
    pub world_from_node: Vec<Affine3A>,
    pub morphs: Vec<f32>,
    pub centre: Vec3,
}

/// One node's stay in one port, or one clip's part in that node's blend.
pub(crate) struct Weights {
    pub name: String,
    /// The port whose colour it has. A clip of a blend borrows one of the later ports'.
    pub color: usize,
    pub is_of_a_blend: bool,
    /// Seconds and weights.
    pub points: Vec<[f64; 2]>,
}

pub(crate) struct Mark {
    pub span: [f64; 2],
    /// From and to, in the shots' space.
    pub place: Option<[Vec3; 2]>,
}

impl Moment {
    pub fn new(origin: &Origin, input: &Input, trace: &Trace, finding: &Finding) -> Self {
        let [first, last] = seconds_of(trace, finding);
        let last = last.min(first + LONGEST).max(trace.time(finding.tick));
        let span = [
            (first.max(last - LONGEST) - LEAD_IN).max(trace.time(0)),
            (last + LEAD_OUT).min(trace.time(trace.len() - 1)),
        ];
        let span = [span[0], span[1].max(span[0] + 0.01)];
        let mut reels = vec![Reel::new(origin, trace, finding, Some(finding), span)];
        if let Some(cured) = cured(origin, input, finding) {
            let trace = cured.trace(input);
            let left = same_fault(&cured, &trace, finding, [first, last]);
            let mut after = Reel::new(&cured, &trace, finding, left.as_ref(), span);
            after.caption.insert_str(0, if origin.game().is_some() { "After, remixed: " } else { "After: " });
            reels[0].caption.insert_str(0, "Before: ");
            reels.push(after);
        } else {
            reels[0].caption[..1].make_ascii_uppercase();
        }
        let climax =
            if matches!(finding.kind, Kind::FootSlide | Kind::TurnSlide) { last } else { trace.time(finding.tick) };
        let reach = reels.iter().map(|reel| reel.reach(climax)).fold(0.0, f32::max);
        Self { span, climax, yaw: yaw(trace, finding), reach, reels }
    }
}

fn seconds_of(trace: &Trace, finding: &Finding) -> [f64; 2] {
    [finding.ticks.start, finding.ticks.end.saturating_sub(1).max(finding.tick)].map(|tick| trace.time(tick))
}

/// The source under a finding's cure. A remix that lacks the game's fault even with no cure would show nothing of it.
fn cured(origin: &Origin, input: &Input, finding: &Finding) -> Option<Origin> {
    let cure = finding.cure.as_ref().filter(|_| !finding.is_beyond_the_remix)?;
    if let Some(remix) = origin.unchanged_remix() {
        let trace = remix.trace(input);
        same_fault(&remix, &trace, finding, seconds_of(&trace, finding))?;
    }
    let cured = origin.with_setup(origin.setup()?.edited(&cure.edits).ok()?).ok()?;
    cured.game().map_or(Some(cured.clone()), |game| game.remixed(true).ok().map(Origin::Captured))
}

/// The worst finding of the same kind in the same seconds of another playing.
fn same_fault(origin: &Origin, trace: &Trace, like: &Finding, [first, last]: [f64; 2]) -> Option<Finding> {
    let near =
        analyse(origin, trace, trace.tick_at(first - SAME_FAULT_SECONDS)..trace.tick_at(last + SAME_FAULT_SECONDS) + 1)
            .findings;
    near.into_iter().filter(|finding| finding.kind == like.kind).min_by(Finding::worst_first)
}

/// From the side that the fault is on, or from the front if it goes sideways.
fn yaw(trace: &Trace, finding: &Finding) -> f32 {
    let frame = trace.frame(finding.tick);
    let character_from_world = frame.world_from_character().inverse();
    let [from, to] =
        finding.place.map_or([Vec3::ZERO; 2], |place| place.map(|at| character_from_world.transform_point3(at)));
    let turn = if (to - from).x.abs() > (to - from).z.abs() { 160.0 } else { 110.0 };
    frame.heading as f32 + if from.x > 0.0 { -turn } else { turn }
}

impl Reel {
    /// `shown` is what there is of `finding` in this playing.
    fn new(origin: &Origin, trace: &Trace, finding: &Finding, shown: Option<&Finding>, span: [f64; 2]) -> Self {
        let [first, last] = span.map(|time| trace.tick_at(time));
        let (step, focus) = ((last - first) / MOST_FRAMES + 1, shown.map_or(first, |shown| shown.tick));
        let ticks: Vec<usize> =
            (first..=last).filter(|tick| (tick - first) % step == 0 || tick.abs_diff(focus) <= 1).collect();
        let character = origin.character().cloned();
        let (_, root) = trace.frame(focus).turn_and_position();
        let floor = character.as_ref().map_or(0.0, |character| character.placement.floor);
        let origin_at = |tick: usize| root.with_y(trace.ground_height(tick) + floor);
        let mark = shown.map(|shown| Mark {
            span: seconds_of(trace, shown),
            place: shown
                .place
                .map(|[from, to]| [from - origin_at(shown.ticks.start), to - origin_at(shown.ticks.end.max(1) - 1)]),
        });
        let kind = finding.kind.label().to_lowercase();
        Self {
            caption: shown
                .map_or(format!("no {kind}"), |shown| format!("{kind} of {}", shown.kind.format(shown.value))),
            times: ticks.iter().map(|tick| trace.time(*tick)).collect(),
            shots: character.iter().flat_map(|character| shots(character, trace, &ticks, origin_at)).collect(),
            weights: weights(trace, layer_of(trace, finding, last), &ticks),
            mark,
            character,
        }
    }

    /// The frame that shows at a second.
    pub fn frame_at(&self, time: f64) -> usize {
        self.times.partition_point(|own| *own <= time + 1e-6).saturating_sub(1)
    }

    /// Each name among its weights with its colour, once.
    pub fn legend(&self) -> Vec<(&str, usize)> {
        let mut names: Vec<_> = self.weights.iter().map(|weights| (weights.name.as_str(), weights.color)).collect();
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(*name));
        names
    }

    /// The top of the weights' axis, since a game's may be over 1.
    pub fn heaviest(&self) -> f64 {
        self.weights.iter().flat_map(|weights| &weights.points).map(|[_, weight]| *weight).fold(1.0, f64::max)
    }

    fn reach(&self, climax: f64) -> f32 {
        let Some(character) = &self.character else { return 0.0 };
        let of_shot = |shot: &Shot| {
            let joints = shot.world_from_node.iter().zip(&character.body.shapes).filter(|(_, shapes)| **shapes);
            joints.map(|(joint, _)| Vec3::from(joint.translation).xz().distance(shot.centre.xz())).fold(0.0, f32::max)
        };
        let height = character.height() as f32;
        let marked = self
            .mark
            .iter()
            .filter_map(|mark| mark.place)
            .flatten()
            .map(|at| at.distance(self.shots[self.frame_at(climax)].centre));
        (1.15 * self.shots.iter().map(of_shot).chain(marked).fold(0.0, f32::max)).clamp(0.66 * height, 2.0 * height)
    }
}

fn shots(character: &Character, trace: &Trace, ticks: &[usize], origin_at: impl Fn(usize) -> Vec3) -> Vec<Shot> {
    let mut poser = Poser::new(character, trace);
    let mut pose = poser.blank();
    let shot = |&tick: &usize| {
        let place = Affine3A::from_translation(-origin_at(tick)) * trace.frame(tick).world_from_character();
        let mut world_from_node = character.body.matrices();
        poser.output(tick, &mut pose);
        poser.place(&pose, place, &mut world_from_node);
        let middle = Vec3::Y * (character.placement.floor + 0.47 * character.height() as f32);
        // A game that sends no root has its skeleton anywhere in the world.
        let hips = character.body.hips().filter(|_| trace.legend.lacks_root && trace.has_poses());
        let centre =
            hips.map_or(Vec3::from(place.translation) + middle, |hips| world_from_node[hips].translation.into());
        Shot { world_from_node, morphs: pose.morphs.clone(), centre }
    };
    ticks.iter().map(shot).collect()
}

/// The layer of the transition that a finding is in, or else the base.
fn layer_of(trace: &Trace, finding: &Finding, last: usize) -> usize {
    let mut near = trace.shown_transitions(trace.clock.before(last, 4.0)..last + 1).rev();
    near.find(|one| trace.legend.switch_name(&one.switch) == finding.subject).map_or(0, |one| one.layer)
}

fn weights(trace: &Trace, layer: usize, ticks: &[usize]) -> Vec<Weights> {
    let mut all = Vec::new();
    for port in 0..trace.legend.layers.get(layer).map_or(0, |entry| entry.slots) {
        let slot = |tick: usize| trace.frame(tick).layer(layer).slot(port);
        let node = |tick: &usize| -> Option<NodeId> { slot(*tick).node };
        for stay in
            ticks.chunk_by(|a, b| node(a) == node(b)).filter(|stay| stay.iter().any(|tick| slot(*tick).weight > 0.0))
        {
            // A game stops reporting a clip once it has no weight, so the curve goes on to 0.
            let [before, after] =
                [stay[0].saturating_sub(1), stay[stay.len() - 1] + 1].map(|tick| node(&tick).is_none().then_some(tick));
            let stay_and_ends = before.iter().chain(stay).chain(&after);
            let points = stay_and_ends.map(|tick| [trace.time(*tick), slot(*tick).weight]).collect();
            all.push(Weights { name: slot(stay[0]).name().to_owned(), color: port, is_of_a_blend: false, points });
            let leaves = slot(stay[0]).leaves();
            for (index, leaf) in leaves.clone().enumerate().filter(|_| leaves.len() > 1) {
                let weight = |tick: usize| {
                    slot(tick).weight * slot(tick).leaves().nth(index).map_or(0.0, |leaf| f64::from(leaf.share))
                };
                if stay.iter().any(|tick| weight(*tick) >= PLOTTED_SHARE) {
                    let points = stay.iter().map(|tick| [trace.time(*tick), weight(*tick)]).collect();
                    let color = 2 + all.iter().filter(|other: &&Weights| other.is_of_a_blend).count() % 4;
                    all.push(Weights { name: leaf.entry.name.clone(), color, is_of_a_blend: true, points });
                }
            }
        }
    }
    all.sort_by(|a, b| a.points[0][0].total_cmp(&b.points[0][0]));
    all
}
