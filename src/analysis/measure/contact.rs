//! Whether each foot is planted on a tick, and how far it slips in it. Our own mixer's clips say which feet are.

use glam::{Affine3A, DVec2, Vec3};

use super::drawn_feet::{DrawnFeet, ground_step};
use crate::character::Character;
use crate::character::motion::{CONTACT_HEIGHT, Track, on_ground, turned};

use crate::posing::ContactWeight;
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::trace::{Change, Footing, Frame, Leaf, Slot, StateId, Trace};

/// A foot is planted when clips of at least this much weight have it so.
const PLANTED_WEIGHT: f32 = 0.5;
/// A foot whose planted weight is within this of the firmest foot's stands as firmly.
const AS_FIRM: f32 = 0.05;
/// Two clips whose contacts are within this share of a lap take the same step.
const IN_STEP: f64 = 0.15;

/// One foot on one tick, in the character's own space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Touch {
    pub planted: bool,
    /// The middle of the sole.
    pub centre: Vec3,
    /// Its step over the ground, beyond what its clips slide it.
    pub slip: DVec2,
    /// What the character's turning adds to that.
    pub swept: DVec2,
}

pub(super) struct Soles<'a> {
    character: &'a Character,
    trace: &'a Trace,
    poser: Poser<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
    contacts: Vec<ContactWeight>,
    before: Vec<Vec3>,
    now: Vec<Vec3>,
    /// The tick whose sole points are in `now`.
    posed: Option<usize>,
    /// The last tick that was seen to show one clip alone.
    alone_on: Option<usize>,
    /// For a game's frames.
    drawn: Option<DrawnFeet<'a>>,
}

/// The one clip that a frame shows, if there is just one.
#[inline]
fn only_clip(frame: Frame<'_>) -> Option<Leaf<'_>> {
    let current = frame.base().current();
    let mut leaves = (current.weight >= 1.0).then(|| current.leaves())?.filter(|leaf| leaf.share > 0.0);
    let first = leaves.next()?;
    leaves.all(|other| (other.clip, other.laps()) == (first.clip, first.laps())).then_some(first)
}

/// How far a tick's turning carries a point of the character.
fn swept(trace: &Trace, tick: usize, point: Vec3) -> DVec2 {
    let turn = trace.frame(tick).heading - trace.frame_before(tick).heading;
    if turn == 0.0 { DVec2::ZERO } else { on_ground(point) - turned(on_ground(point), -turn) }
}

impl<'a> Soles<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let (poser, matrices) = (Poser::of_legs(character, trace), character.body.matrices());
        let (contacts, before, now) = Default::default();
        Self {
            character,
            trace,
            pose: poser.blank(),
            poser,
            matrices,
            contacts,
            before,
            now,
            posed: None,
            alone_on: None,
            drawn: trace.legend.has_snapshots.then(|| DrawnFeet::new(character, trace)),
        }
    }

    fn track(&self, leaf: &Leaf) -> &'a Track {
        &leaf.measured(self.character).motion.track
    }

    /// Fills one touch for each foot. Asking in order of ticks is fastest.
    pub fn read(&mut self, tick: usize, touches: &mut [Touch]) {
        match &mut self.drawn {
            Some(drawn) => drawn.read(tick, touches),
            None => self.read_by_clips(tick, touches),
        }
    }

    /// The clip that a tick plays alone, with nothing else moving its feet or its root.
    fn plays_as_authored(&mut self, tick: usize) -> Option<Leaf<'a>> {
        let (trace, frame) = (self.trace, self.trace.frame(tick));
        if self.poser.is_locked() {
            return None;
        }
        let leaf = only_clip(frame)?;
        let was_alone =
            self.alone_on.replace(tick) == Some(tick.wrapping_sub(1)) || only_clip(trace.frame_before(tick)).is_some();
        let is_carried = !matches!(frame.base().footing(), Footing::Coasting | Footing::Unknown) && frame.y == 0.0;
        (was_alone && is_carried && trace.inertia_at(tick.saturating_sub(1)).or(trace.inertia_at(tick)).is_none())
            .then_some(leaf)
    }

    fn read_by_clips(&mut self, tick: usize, touches: &mut [Touch]) {
        let character = self.character;
        // A clip on its own does just what it does when played alone, so its track says all and no pose is needed.
        if let Some(leaf) = self.plays_as_authored(tick) {
            for (foot, touch) in touches.iter_mut().enumerate() {
                *touch = Touch { planted: leaf.is_planted(character, foot), ..Touch::default() };
                if touch.planted {
                    let centre = self.track(&leaf).foot_centre(foot, leaf.phase());
                    touch.centre = character.placement.character_from_model.transform_point3(centre);
                    touch.swept = swept(self.trace, tick, touch.centre);
                }
            }
            return;
        }
        let switch = self.trace.last_switch(tick);
        let mut contacts = std::mem::take(&mut self.contacts);
        ContactWeight::count(character, self.trace, tick, &mut contacts);
        // While another foot stands more firmly, this one carries no weight: it is lifting off or coming down.
        let needed = contacts.iter().map(|contact| contact.planted - AS_FIRM).fold(PLANTED_WEIGHT, f32::max);
        let mut posed = false;
        for (foot, touch) in touches.iter_mut().enumerate() {
            *touch = Touch::default();
            let contact = contacts[foot];
            if contact.planted < needed {
                continue;
            }
            if !std::mem::replace(&mut posed, true) {
                self.pose_tick(tick);
            }
            let points = character.feet.feet[foot].points.clone();
            let heights = points.clone().map(|point| (point, self.before[point].y + self.now[point].y));
            let Some((lowest, _)) =
                heights.reduce(|lowest @ (_, least), next @ (_, height)| if height < least { next } else { lowest })
            else {
                continue;
            };
            let clearance =
                self.now[lowest].y - character.placement.floor - contact.ground * character.placement.scale as f32;
            touch.planted = clearance <= CONTACT_HEIGHT * character.height() as f32;
            touch.centre = self.now[points.clone()].iter().sum::<Vec3>() / points.len() as f32;
            let slips = self.slips(tick, switch, foot, lowest);
            [touch.slip, touch.swept] = slips.map(|slip| if slip.is_finite() { slip } else { DVec2::ZERO });
        }
        self.contacts = contacts;
    }

    /// Puts the sole points at the tick's start and end in `before` and `now`. A pop comes before the start.
    fn pose_tick(&mut self, tick: usize) {
        if self.posed.is_none_or(|posed| posed + 1 != tick) || self.poser.popped_to(tick).is_some() {
            // A held foot does not pop with the rest.
            if self.poser.is_locked() {
                self.poser.before(tick, &mut self.pose)
            } else {
                self.poser.after_switch(tick, &mut self.pose)
            }
            self.place_points();
        }
        std::mem::swap(&mut self.before, &mut self.now);
        self.poser.output(tick, &mut self.pose);
        self.place_points();
        self.posed = Some(tick);
    }

    fn place_points(&mut self) {
        self.poser.place(&self.pose, Affine3A::IDENTITY, &mut self.matrices);
        let scale = self.character.placement.scale as f32;
        self.now.clear();
        self.now.extend(self.character.feet.points.iter().map(|point| point.position(&self.matrices, scale)));
    }

    /// A touch's `slip` and `swept`.
    fn slips(&self, tick: usize, switch: Option<&(usize, Change)>, foot: usize, point: usize) -> [DVec2; 2] {
        let (before, frame) = (self.trace.frame_before(tick), self.trace.frame(tick));
        if switch.is_some_and(|(_, change)| change.switch.is_some_and(|switch| switch.is_on_the_spot)) {
            return [DVec2::ZERO; 2];
        }
        let seen =
            on_ground(self.now[point] - self.before[point]) + turned(ground_step(self.trace, tick), -frame.heading);
        let mut slip = seen;

        let stays_put =
            |state: Option<StateId>| state.is_some_and(|state| frame.legend.state(state).footing == Footing::Still);
        for slot in frame.base().slots().filter(|slot| slot.weight != 0.0) {
            let is_current = slot.index == frame.base().current().index;
            let entry = switch.filter(|(since, _)| *since == tick && is_current).and_then(|(_, change)| change.switch);
            let on_the_spot = stays_put(frame.base().state())
                && (is_current || switch.is_none_or(|(_, change)| stays_put(change.from)));
            let start = entry.map_or(before.base().slot(slot.index), |switch| slot.rewound(switch.fade.start));
            slip -= self.authored_slip([start, slot], on_the_spot, foot, point) * slot.weight;
        }
        let swept = swept(self.trace, tick, self.before[point]);
        if !self.poser.is_locked() {
            return [slip, swept];
        }
        // IK may hold still a foot that its clip slides, or that a turn would sweep along.
        let over_the_ground = seen + swept;
        let least =
            |least: DVec2, next: DVec2| if next.length_squared() < least.length_squared() { next } else { least };
        let slip = least(least(slip, seen), over_the_ground);
        [slip, swept.clamp_length_max((over_the_ground - slip).length())]
    }

    /// Whether a blend's clips take the same step with a foot. A run's step is longer and ends sooner, and what
    /// the mix drags between the two, as its shares change too, is then the gait's own doing.
    fn is_in_step(&self, slot: Slot, foot: usize) -> bool {
        let mut laps = slot.leaves().map(|leaf| leaf.laps() - self.track(&leaf).feet[foot].mid_stance);
        laps.next().zip(laps.next()).is_some_and(|(a, b)| (a - b - (a - b).round()).abs() <= IN_STEP)
    }

    /// How far a node's clips slide a point themselves in one tick, where they have its foot planted.
    fn authored_slip(&self, [start, end]: [Slot; 2], on_the_spot: bool, foot: usize, point: usize) -> DVec2 {
        let in_step = self.is_in_step(end, foot);
        let slips = start.leaves().zip(end.leaves()).map(|(from, to)| {
            let (old_share, share) = (from.share, to.share);
            if !in_step && !from.is_planted(self.character, foot) && !to.is_planted(self.character, foot) {
                return DVec2::ZERO;
            }
            let (clip, track) = (to.measured(self.character), self.track(&to));
            let [was, is] = [from, to].map(|leaf| track.point(point, leaf.phase()));
            let moved = is * share - was * if in_step { old_share } else { share };
            // A time that has just wrapped began its step in the lap before.
            let lap = f64::from(clip.looping && from.laps() < 0.0);
            let travel = clip.travel.at(to.laps() + lap, clip.looping)
                - clip.travel.at((from.laps() + lap).max(0.0), clip.looping);
            let slip = on_ground(self.character.placement.character_from_model.transform_vector3(moved));
            if on_the_spot { slip } else { slip + travel * f64::from(share) }
        });
        slips.sum()
    }
}
