//! The trace itself: its frames in order, and the changes and events among them.

use std::any::Any;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::change::Switch;

use super::store::Store;

use super::{Change, Chunks, Clock, Event, Frame, Ground, Head, Legend, Numbers, Pyramid, Series, Transition, pyramid};

/// Posing a tick looks its changes up many times, so they are indexed by stretches of this many ticks.
const INDEXED: usize = 8;
/// No jump is taken to last longer.
const JUMP_SECONDS: f64 = 0.9;

/// Every frame of a run; a frame's index is its tick. A copy is cheap, so another thread can read it while the run goes on.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    pub legend: Arc<Legend>,
    pub clock: Clock,
    /// With their ticks, at most one a tick for each layer.
    pub changes: Chunks<(usize, Change)>,
    /// For every [`INDEXED`]th tick up to the last change, how many changes come before it.
    changes_before: Chunks<u32>,
    /// With their ticks, those that the weight filter dropped included.
    pub events: Chunks<(usize, Event)>,
    /// For frames that carry one: seven numbers for each of the legend's joints, a position and a rotation in the
    /// character's own space. It is empty in a trace whose poses are worked out from its clips.
    pub poses: Chunks<Arc<[f32]>>,
    /// In a remix, the poses that the game drew.
    pub original_poses: Chunks<Arc<[f32]>>,
    /// One for each frame, or none if the source never says.
    pub grounds: Chunks<Ground>,
    frames: Store,
    /// How things stood before tick 0.
    initial: (Head, Numbers),
    /// Made when a series is first plotted. They are shared by the copies of one trace, as the memo is.
    pyramids: Arc<Mutex<HashMap<Series, Pyramid>>>,
    /// What a reader has worked out from these frames under this legend.
    memo: Arc<OnceLock<Box<dyn Any + Send + Sync>>>,
}

impl Trace {
    pub fn new(legend: Arc<Legend>, clock: Clock, head: Head, numbers: Numbers) -> Self {
        let (changes, events, poses, frames, pyramids, memo) = Default::default();
        Self {
            legend,
            clock,
            changes,
            changes_before: Chunks::default(),
            events,
            poses,
            original_poses: Chunks::default(),
            grounds: Chunks::default(),
            frames,
            initial: (head, numbers),
            pyramids,
            memo,
        }
    }

    /// The same trace before its first frame.
    pub fn emptied(&self) -> Self {
        let clock =
            if let Clock::Fixed(_) = self.clock { self.clock.clone() } else { Clock::Stamped(Chunks::default()) };
        Self::new(self.legend.clone(), clock, self.initial.0, self.initial.1.clone())
    }

    /// Adds a frame. Its changes, events, pose and any stamp go in their own lists.
    #[inline]
    pub fn push(&mut self, head: &Head, numbers: &Numbers) {
        self.frames.push(head, &numbers.0);
    }

    pub fn push_change(&mut self, tick: usize, change: Change) {
        self.allow_for_inertia(change.switch);
        while self.changes_before.len() <= tick / INDEXED {
            self.changes_before.push(self.changes.len() as u32);
        }
        self.changes.push((tick, change));
    }

    /// Corrects a switch that is in the trace, as more of its fade is seen.
    pub fn revise_switch(&mut self, index: usize, revise: impl FnOnce(&mut Option<Switch>)) {
        let (_, change) = self.changes.get_mut(index);
        revise(&mut change.switch);
        let switch = change.switch;
        self.allow_for_inertia(switch);
    }

    fn allow_for_inertia(&mut self, switch: Option<Switch>) {
        let inertial = switch.map(|switch| switch.fade).filter(|fade| fade.is_inertial());
        if let Some(fade) = inertial.filter(|fade| fade.duration > self.legend.longest_inertia) {
            Arc::make_mut(&mut self.legend).longest_inertia = fade.duration;
        }
    }

    /// Adds a frame at its own time. A run that was joined midway has no frame before its first but that one.
    pub fn push_at(&mut self, time: f64, head: &Head, numbers: &Numbers) {
        if self.len() == 0 {
            self.initial = (*head, numbers.clone());
        }
        self.clock.stamp(time);
        self.push(head, numbers);
    }

    /// The same frames, with names that are bound to another character.
    pub fn with_legend(self, legend: Arc<Legend>) -> Self {
        Self { legend, memo: Arc::default(), ..self }
    }

    /// A place for the one reader that keeps what it works out, so that the trace need not know it.
    pub fn memo<T: Any + Default + Send + Sync>(&self) -> &T {
        self.memo.get_or_init(|| Box::new(T::default())).downcast_ref().expect("a trace has one kind of memo")
    }

    pub fn has_poses(&self) -> bool {
        self.poses.len() > 0
    }

    /// What the game drew on a tick, in its own run or in the one that was remixed.
    pub fn drawn(&self, tick: usize) -> Option<&[f32]> {
        self.poses.get(tick).or(self.original_poses.get(tick)).map(|pose| &**pose)
    }

    /// Whether the base layer has ever said which clips play.
    pub fn has_clips(&self) -> bool {
        self.legend.layers.first().is_some_and(|base| base.slots > 0)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.frames.len()
    }

    #[inline]
    pub fn time(&self, tick: usize) -> f64 {
        self.clock.time(tick)
    }

    /// The tick nearest to a time, within the trace.
    pub fn tick_at(&self, seconds: f64) -> usize {
        self.clock.nearest(seconds).min(self.len().saturating_sub(1))
    }

    /// The frame of a tick, or the last one if there is no such tick yet.
    #[inline]
    pub fn frame(&self, tick: usize) -> Frame<'_> {
        self.frame_before(self.len().min(tick.saturating_add(1)))
    }

    #[inline]
    pub fn frame_before(&self, tick: usize) -> Frame<'_> {
        let (head, numbers) =
            tick.checked_sub(1).map_or((&self.initial.0, &self.initial.1.0[..]), |tick| self.frames.get(tick));
        Frame { head, legend: &self.legend, numbers }
    }

    pub fn frames(&self, ticks: Range<usize>) -> impl DoubleEndedIterator<Item = Frame<'_>> + Clone {
        (ticks.start..ticks.end.min(self.len())).map(|tick| self.frame(tick))
    }

    /// The root's height, with jumps left out: the higher of its lowest just before and just after, so that slopes stay in.
    pub fn ground_height(&self, tick: usize) -> f32 {
        let lowest =
            |ticks: Range<usize>| self.frames(ticks).take(1024).map(|frame| frame.y).fold(self.frame(tick).y, f32::min);
        let (from, to) = (self.clock.before(tick, JUMP_SECONDS), self.clock.after(tick, JUMP_SECONDS));
        // At the live end there is no telling yet, and a jump is the likelier.
        if to >= self.len() { lowest(from..tick) } else { lowest(from..tick).max(lowest(tick..to)) }
    }

    pub fn values(&self, series: Series, ticks: Range<usize>) -> Vec<f32> {
        let mut values = Vec::with_capacity(ticks.len());
        self.frames.chunks(ticks, |heads, numbers| series.read(&self.legend, heads, numbers, &mut values));
        values
    }

    /// The series that are always plotted grow along with it, since reading the frames is most of the work.
    fn grow(&self, pyramids: &mut HashMap<Series, Pyramid>, series: Series, from: usize) {
        let [first, second] = [0, 1].map(|slot| Series::Weight { layer: 0, slot });
        let usual = [first, second, Series::Param(0), Series::GroundSpeed, Series::State(0), Series::Keys]
            .into_iter()
            .filter(|other| *other != series);
        let level = usual.chain([series]).filter(|one| pyramids.get(one).map_or(0, Pyramid::len) == from);
        let (mut growing, mut values): (Vec<_>, _) = (level.map(|one| (one, Vec::new())).collect(), Vec::new());
        self.frames.chunks(from..self.len(), |heads, numbers| {
            for (one, stretches) in &mut growing {
                values.clear();
                one.read(&self.legend, heads, numbers, &mut values);
                stretches.extend(Pyramid::stretches(&values));
            }
        });
        growing.into_iter().for_each(|(one, stretches)| pyramids.entry(one).or_default().grow_by(stretches));
    }

    /// The lowest and the highest value of a series in some ticks, `size` at a time. Both are NaN where it has none.
    pub fn extremes(&self, series: Series, ticks: Range<usize>, size: usize) -> Vec<[f32; 2]> {
        let (ticks, size) = (ticks.start..ticks.end.min(self.len()), size.max(1));
        // Narrow stretches are read as they are, so that a close look at a long take builds nothing.
        if size < Pyramid::NARROWEST {
            return self.values(series, ticks).chunks(size).map(pyramid::extremes).collect();
        }
        let mut pyramids = self.pyramids.lock();
        let grown = pyramids.get(&series).map_or(0, Pyramid::len);
        if grown + Pyramid::NARROWEST <= self.len() {
            self.grow(&mut pyramids, series, grown);
        }
        let pyramid = pyramids.entry(series).or_default();
        let over =
            |start: usize| pyramid.over(start..ticks.end.min(start + size), |tick| series.of(self.frame(tick)) as f32);
        let ready = pyramid.ready(ticks.start, size);
        let mut extremes = ready[..ready.len().min(ticks.len() / size)].to_vec();
        extremes.extend((ticks.start + extremes.len() * size..ticks.end).step_by(size).map(over));
        extremes
    }

    /// Whether a series has more than one value in the whole trace.
    pub fn varies(&self, series: Series) -> bool {
        self.extremes(series, 0..self.len(), self.len()).iter().any(|[low, high]| low < high)
    }

    /// The places in `changes` of those within some ticks.
    #[inline]
    pub fn changes_in(&self, ticks: Range<usize>) -> Range<usize> {
        self.first_change_from(ticks.start)..self.first_change_from(ticks.end)
    }

    #[inline]
    fn first_change_from(&self, tick: usize) -> usize {
        let near = self.changes_before.get(tick / INDEXED).map_or(self.changes.len(), |count| *count as usize);
        (near..self.changes.len()).find(|index| self.changes[*index].0 >= tick).unwrap_or(self.changes.len())
    }

    pub fn events_in(&self, ticks: Range<usize>) -> impl ExactSizeIterator<Item = &(usize, Event)> + Clone {
        let first_at = |tick: usize| self.events.partition_point(|event| event.0 < tick);
        self.events.range(first_at(ticks.start)..first_at(ticks.end))
    }

    /// The transition that a change made, if it made one.
    pub fn transition(&self, index: usize) -> Option<Transition> {
        let &(tick, change) = self.changes.get(index)?;
        let (switch, layer) = (change.switch?, usize::from(change.layer));
        let mut later = self.changes.range(index + 1..self.changes.len()).filter(|next| next.1.layer == change.layer);
        let next = later.find_map(|(tick, next)| Some((*tick, next.switch?)));
        let (port, end) = (self.frame(tick).layer(layer).current().index, next.map_or(self.len(), |next| next.0));
        let planned = switch
            .frames_seen
            .map_or_else(|| self.clock.frames_to_reach(tick, switch.fade.duration), |frames| frames as usize);
        Some(Transition {
            index,
            tick,
            layer,
            switch,
            port,
            ticks: planned.min(end - tick),
            cut_short_at: next.and_then(|next| next.1.interrupted_at),
        })
    }

    /// Those of one layer.
    pub fn transitions_on(&self, layer: usize, ticks: Range<usize>) -> impl DoubleEndedIterator<Item = Transition> {
        let own = self.changes_in(ticks).filter(move |index| usize::from(self.changes[*index].1.layer) == layer);
        own.filter_map(|index| self.transition(index))
    }

    /// Those of the base layer.
    pub fn transitions_in(&self, ticks: Range<usize>) -> impl DoubleEndedIterator<Item = Transition> {
        self.transitions_on(0, ticks)
    }

    /// Those of every layer that poses show.
    pub fn shown_transitions(&self, ticks: Range<usize>) -> impl DoubleEndedIterator<Item = Transition> {
        let is_shown = |layer: u16| layer == 0 || self.legend.layers[usize::from(layer)].overlay.is_some();
        self.changes_in(ticks)
            .filter(move |index| is_shown(self.changes[*index].1.layer))
            .filter_map(|index| self.transition(index))
    }

    /// The base layer's last transition on or before a tick.
    pub fn transition_at(&self, tick: usize) -> Option<Transition> {
        self.transitions_in(0..tick + 1).next_back()
    }

    /// The place in `changes` of a layer's last switch before that place.
    pub fn switch_before(&self, layer: usize, change: usize) -> Option<usize> {
        (0..change)
            .rfind(|&index| usize::from(self.changes[index].1.layer) == layer && self.changes[index].1.switch.is_some())
    }

    /// The switch that a layer makes on a tick.
    pub fn switch_on(&self, layer: usize, tick: usize) -> Option<Switch> {
        self.changes
            .range(self.changes_in(tick..tick + 1))
            .find(|change| usize::from(change.1.layer) == layer)?
            .1
            .switch
    }

    /// The last change up to a tick that switched the base layer's node, with its tick.
    pub fn last_switch(&self, tick: usize) -> Option<&(usize, Change)> {
        self.switch_before(0, self.changes_in(0..tick + 1).end).map(|index| &self.changes[index])
    }

    /// The inertial blend that still runs at the end of a tick: its place in `changes`, and the seconds it has run.
    #[inline]
    pub fn inertia_at(&self, tick: usize) -> Option<(usize, f64)> {
        if self.legend.longest_inertia == 0.0 {
            return None;
        }
        for index in (0..self.first_change_from(tick + 1)).rev() {
            let (since, change) = &self.changes[index];
            let elapsed = self.clock.step(*since) + self.clock.between(*since, tick);
            if let Some(switch) = change.switch.as_ref().filter(|switch| switch.fade.is_inertial()) {
                return (elapsed < switch.fade.duration).then_some((index, elapsed));
            }
            if self.clock.between(*since, tick) > self.legend.longest_inertia {
                break;
            }
        }
        None
    }

    /// The share of an inertial blend's difference that is left at the end of a tick.
    pub fn inertia_left(&self, tick: usize) -> f64 {
        self.inertia_at(tick)
            .and_then(|(index, elapsed)| Some(self.changes[index].1.switch?.fade.left_after(elapsed)))
            .unwrap_or(0.0)
    }

    /// The transition that another one cut short, and the weight that it had reached.
    pub fn interrupted_by(&self, transition: &Transition) -> Option<(Transition, f64)> {
        let weight = transition.switch.interrupted_at?;
        Some((self.transitions_on(transition.layer, 0..transition.tick).next_back()?, weight))
    }

    /// The base layer's transition that is still fading on a tick.
    pub fn fading_at(&self, tick: usize) -> Option<Transition> {
        self.transition_at(tick).filter(|fade| tick < fade.tick + fade.ticks)
    }

    /// The slot that a transition fades out.
    pub fn outgoing_port(&self, transition: &Transition) -> usize {
        let before = self.frame_before(transition.tick).layer(transition.layer).current().index;
        if before == transition.port { usize::from(before == 0) } else { before }
    }

    /// Why a transition happened, as a phrase.
    pub fn reason(&self, transition: &Transition) -> String {
        self.legend.reason(&self.changes[transition.index].1)
    }
}
