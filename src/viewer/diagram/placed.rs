//! A drawing whose boxes have their places already, so that an edit moves none of them.

use std::collections::BTreeSet;

use eframe::egui::{Pos2, Rect, Vec2, vec2};

use super::{Drawing, HEIGHT, Outline};

/// The room that a new box leaves around itself, for arrows.
const GAP: Vec2 = vec2(36.0, 22.0);
/// The diagram's panel is wide and low, so a new box would rather go this many times further sideways than down.
const SIDEWAYS: f32 = 2.5;
/// The room between placed boxes, and the limits of what their places are multiplied by.
const LEAST_GAP: Vec2 = vec2(18.0, 10.0);
const LEAST_SCALE: f32 = 0.3;
const MOST_SCALE: f32 = 1.0;
/// How many ever wider bends an arrow tries before it goes straight through what is in its way.
const MOST_BENDS: usize = 12;

impl Drawing {
    /// This drawing after an edit. `None` if the outline is so different that it is better laid out afresh.
    pub fn edited(&self, outline: &Outline) -> Option<Self> {
        let (old, new) = (&self.outline.boxes, &outline.boxes);
        // A renamed state keeps its place in the order.
        let is_renamed = |place: usize| old.len() == new.len() && new.iter().all(|state| state.name != old[place].name);
        let was: Vec<Option<usize>> = (0..new.len())
            .map(|place| old.iter().position(|old| old.name == new[place].name).or(is_renamed(place).then_some(place)))
            .collect();
        let is_moved = |was: usize, now: &super::BoxName| (&old[was].group, old[was].place) != (&now.group, now.place);
        let is_regrouped = was.iter().zip(new).any(|(was, now)| was.is_some_and(|was| is_moved(was, now)));
        let unknown = new.iter().filter(|state| old.iter().all(|old| old.name != state.name)).count();
        if is_regrouped || unknown > 2 {
            return None;
        }
        let centres: Vec<Option<Pos2>> = was.iter().map(|was| Some(self.boxes[(*was)?].center())).collect();
        let taken = self.groups.iter().map(|(_, rect)| *rect);
        let taken = taken.chain(self.lanes.iter().flat_map(|lane| lane.windows(2).map(Rect::from_points)));
        let boxes = outline.boxes_at(&centres, taken.collect());
        let lane = |pair: &[usize; 2]| {
            let [from, to] = [was[pair[0]]?, was[pair[1]]?];
            let place = self.outline.pairs.iter().position(|old| [[from, to], [to, from]].contains(old))?;
            let mut lane = self.lanes[place].clone();
            if self.outline.pairs[place][0] != from {
                lane.reverse();
            }
            ([self.boxes[from], self.boxes[to]] == pair.map(|end| boxes[end])).then_some(lane)
        };
        let lanes = outline.pairs.iter().map(|pair| lane(pair).unwrap_or_else(|| around(*pair, &boxes))).collect();
        let groups = outline.groups_around(&boxes);
        Some(Self::new(outline.clone(), boxes, groups, lanes))
    }
}

impl Outline {
    /// The boxes are as the setup places them, with each axis as tight as their names allow.
    pub(super) fn at_its_places(self) -> Drawing {
        let placed: Vec<(Pos2, Vec2)> =
            self.boxes.iter().filter_map(|state| Some((state.place?, state.size()))).collect();
        let scale = tightest_scale(&placed);
        let mut taken: Vec<Rect> = Vec::new();
        let centre = |state: &super::BoxName| {
            let rect = Rect::from_center_size((state.place?.to_vec2() * scale).to_pos2(), state.size());
            // People stack states too.
            taken.iter().all(|other| !other.intersects(rect)).then(|| taken.push_mut(rect).center())
        };
        let centres: Vec<Option<Pos2>> = self.boxes.iter().map(centre).collect();
        let boxes = self.boxes_at(&centres, Vec::new());
        let (lanes, groups) =
            (self.pairs.iter().map(|pair| around(*pair, &boxes)).collect(), self.groups_around(&boxes));
        Drawing::new(self, boxes, groups, lanes)
    }

    /// A box with no centre goes to the free spot that is nearest the first box, clear of what is `taken`.
    fn boxes_at(&self, centres: &[Option<Pos2>], mut taken: Vec<Rect>) -> Vec<Rect> {
        let given = self.boxes.iter().zip(centres);
        let given: Vec<_> = given.map(|(state, at)| Some(Rect::from_center_size((*at)?, state.size()))).collect();
        taken.extend(given.iter().flatten());
        let home = centres.iter().flatten().next().copied().unwrap_or_default();
        let place = |(state, given): (&super::BoxName, Option<Rect>)| {
            given.unwrap_or_else(|| {
                let free = free_spot(state.size(), home, &taken);
                taken.push(free);
                free
            })
        };
        self.boxes.iter().zip(given).map(place).collect()
    }

    fn groups_around(&self, boxes: &[Rect]) -> Vec<(String, Rect)> {
        let names: BTreeSet<&String> = self.boxes.iter().filter_map(|state| state.group.as_ref()).collect();
        let around = |name: &String| {
            let members = self.boxes.iter().zip(boxes).filter(|(state, _)| state.group.as_ref() == Some(name));
            let all = members.fold(Rect::NOTHING, |all, (_, rect)| all.union(*rect));
            (name.clone(), all.expand2(vec2(12.0, 16.0)))
        };
        names.into_iter().map(around).collect()
    }
}

/// The least scale that leaves room between all boxes, each with its place and size, but for any that lie on another.
fn tightest_scale(boxes: &[(Pos2, Vec2)]) -> Vec2 {
    let pairs =
        boxes.iter().enumerate().flat_map(|(index, first)| boxes[..index].iter().map(move |other| (first, other)));
    let ways = pairs.map(|((a, a_size), (b, b_size))| ((*a - *b).abs(), (*a_size + *b_size) / 2.0 + LEAST_GAP));
    // Each pair is parted along one axis: that on which it is further apart, for the shape of a box.
    let needs = ways.map(|(apart, room)| room / apart).filter(|need| need.min_elem() < MOST_SCALE);
    let scale = needs.fold(Vec2::splat(LEAST_SCALE), |scale, need| match need.x < need.y {
        true => vec2(scale.x.max(need.x), scale.y),
        false => vec2(scale.x, scale.y.max(need.y)),
    });
    scale.max(Vec2::splat(scale.max_elem() / 2.0))
}

fn free_spot(size: Vec2, home: Pos2, taken: &[Rect]) -> Rect {
    // The spots that touch something taken, or are level with `home`, include the nearest free one or one close to it.
    let spots = taken.iter().flat_map(|rect| {
        let ring = rect.expand2(size / 2.0 + GAP + Vec2::splat(1.0));
        let level = [ring.left(), ring.right()].map(|x| Pos2::new(x, home.y));
        [ring.left_center(), ring.right_center(), ring.center_bottom()].into_iter().chain(level)
    });
    let distance = |at: &Pos2| ((*at - home) * vec2(1.0, SIDEWAYS)).length();
    let is_free = |at: &Pos2| taken.iter().all(|rect| !rect.expand2(GAP).intersects(Rect::from_center_size(*at, size)));
    let nearest = spots.filter(is_free).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    Rect::from_center_size(nearest.unwrap_or(home), size)
}

/// A lane between two boxes: straight, or with the least bend that takes it past the others.
fn around(pair: [usize; 2], boxes: &[Rect]) -> Vec<Pos2> {
    let [from, to] = pair.map(|end| boxes[end]);
    let edge = |rect: Rect, toward: Pos2| {
        let along = toward - rect.center();
        rect.center() + along * (rect.size() / 2.0 / along.abs()).min_elem().min(1.0)
    };
    let straight = vec![edge(from, to.center()), edge(to, from.center())];
    let aside = (to.center() - from.center()).normalized().rot90() * HEIGHT;
    let bent = (1..=MOST_BENDS).flat_map(|step| [step as f32, -(step as f32)]).map(|steps| {
        let [first, last] = [0.2, 0.8].map(|share| from.center().lerp(to.center(), share) + aside * steps);
        vec![edge(from, first), first, last, edge(to, last)]
    });
    let crosses = |lane: &[Pos2], rect: Rect| {
        lane.windows(2).filter(|two| Rect::from_points(two).intersects(rect)).any(|two| {
            let corners = [rect.left_top(), rect.right_top(), rect.left_bottom(), rect.right_bottom()];
            let sides = corners.map(|corner| (corner - two[0]).dot((two[1] - two[0]).rot90()) > 0.0);
            sides.contains(&true) && sides.contains(&false)
        })
    };
    let is_clear = |lane: &Vec<Pos2>| {
        let margin = |place: usize| if pair.contains(&place) { -1.0 } else { 5.0 };
        boxes.iter().enumerate().all(|(place, rect)| !crosses(lane, rect.expand(margin(place))))
    };
    [straight.clone()].into_iter().chain(bent).find(is_clear).unwrap_or(straight)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::bundled;

    #[test]
    fn placed_states_keep_their_order_and_stacked_ones_are_parted() {
        let text =
            "[states]\nIdle.place = [0, 0]\nWalk.place = [300, 0]\nRun.place = [300, 70]\nJump.place = [305, 72]";
        let drawing = Outline::of(bundled(text).machine.as_ref().unwrap(), 0).lay_out();
        let [idle, walk, run] = [0, 1, 2].map(|place| drawing.boxes[place].center());
        assert!(idle.y == walk.y && idle.x < walk.x && walk.x == run.x && walk.y < run.y && walk.x < 150.0);
        for (place, rect) in drawing.boxes.iter().enumerate() {
            assert!(drawing.boxes[..place].iter().all(|other| !other.intersects(*rect)));
        }
    }

    #[test]
    fn edits_move_no_box_and_new_boxes_and_arrows_keep_clear_of_the_old() {
        let mut text = "[states.Idle]\n".to_owned();
        let outline = |text: &str| Outline::of(bundled(text).machine.as_ref().unwrap(), 0);
        let mut drawing = outline(&text).lay_out();
        for state in 0..8 {
            text += &format!("[states.S{state}]\nplay = 'Walk'\n[transitions.Idle.S{state}]\nwhen = 'T'\n");
            let edited = drawing.edited(&outline(&text)).unwrap();
            assert!(drawing.boxes.iter().all(|rect| edited.boxes.contains(rect)));
            drawing = edited;
            for (place, rect) in drawing.boxes.iter().enumerate() {
                assert!(drawing.boxes[..place].iter().all(|other| !other.intersects(*rect)));
            }
            for two in drawing.lanes.iter().flat_map(|lane| lane.windows(2)) {
                let mut points = (0..=60).map(|step| two[0].lerp(two[1], step as f32 / 60.0));
                assert!(points.all(|point| drawing.boxes.iter().all(|rect| !rect.shrink(2.0).contains(point))));
            }
        }
        let renamed = drawing.edited(&outline(&text.replace("S3", "Renamed"))).unwrap();
        assert!(renamed.boxes.iter().map(Rect::center).eq(drawing.boxes.iter().map(Rect::center)));
    }
}
