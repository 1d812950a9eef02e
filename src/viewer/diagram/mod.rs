//! Where a machine's states, groups and arrows go. `dagre` puts the states in rows, and finds each arrow a lane.

mod placed;

use std::collections::{BTreeSet, HashMap};

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};

use crate::machine::Machine;

const HEIGHT: f32 = 24.0;
/// The name of the box that stands for every state.
pub(crate) const ANY: &str = "any";

/// What there is to draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub layer: usize,
    /// The last is [`ANY`].
    pub boxes: Vec<BoxName>,
    /// Pairs of boxes that an arrow joins, either way.
    pairs: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BoxName {
    pub name: String,
    pub group: Option<String>,
    /// Where the setup puts it, in any unit.
    place: Option<Pos2>,
}

/// One of a machine's links, from one of its sources.
#[derive(Clone, Copy)]
pub(crate) struct LinkArrow {
    pub link: usize,
    /// The boxes that it leads from and to.
    pub ends: [usize; 2],
}

#[derive(Debug)]
pub(crate) struct Drawing {
    pub outline: Outline,
    pub boxes: Vec<Rect>,
    pub groups: Vec<(String, Rect)>,
    /// For each pair, from its first box to its second.
    lanes: Vec<Vec<Pos2>>,
    pub bounds: Rect,
}

impl BoxName {
    fn size(&self) -> Vec2 {
        let letters = self.name.chars().count().max(self.group.as_ref().map_or(0, |group| group.chars().count()));
        vec2((letters as f32 * 7.0 + 22.0).clamp(56.0, 170.0), HEIGHT)
    }
}

impl Outline {
    pub fn of(machine: &Machine, layer: usize) -> Self {
        let states = machine.user_states().iter().filter(|state| state.layer == layer);
        let names = states.map(|state| BoxName {
            name: state.name.clone(),
            group: state.group.clone(),
            place: state.place.map(|[x, y]| pos2(x as f32, y as f32)),
        });
        let boxes = names.chain([BoxName { name: ANY.to_owned(), group: None, place: None }]).collect();
        let mut outline = Self { layer, boxes, pairs: Vec::new() };
        let mut pairs: Vec<[usize; 2]> =
            outline.arrows(machine).into_iter().map(|arrow| arrow.ends).filter(|[a, b]| a != b).collect();
        // Each arrow is laid from the box that is nearer to the first state, which keeps the rows few.
        let (mut order, mut next) = (vec![outline.boxes.len() - 1, 0], 1);
        while let Some(&reached) = order.get(next) {
            for other in pairs.iter().filter(|pair| pair.contains(&reached)).flatten() {
                if !order.contains(other) {
                    order.push(*other);
                }
            }
            next += 1;
        }
        let nearness = |end: &usize| (order.iter().position(|other| other == end).unwrap_or(usize::MAX), *end);
        pairs.iter_mut().for_each(|pair| pair.sort_by_key(nearness));
        pairs.sort_unstable();
        pairs.dedup();
        outline.pairs = pairs;
        outline
    }

    /// Each of the machine's links on this layer, once for each source.
    pub fn arrows(&self, machine: &Machine) -> Vec<LinkArrow> {
        let places: HashMap<&str, usize> =
            self.boxes.iter().enumerate().map(|(place, state)| (state.name.as_str(), place)).collect();
        let place = |state: &usize| places.get(machine.states[*state].name.as_str()).copied();
        let arrows = machine.user_links().filter_map(|(index, link)| {
            let (target, any) = (place(&link.target)?, vec![self.boxes.len() - 1]);
            let sources = link.sources.as_ref().map_or(any, |all| all.iter().filter_map(place).collect());
            Some(sources.into_iter().map(move |source| LinkArrow { link: index, ends: [source, target] }))
        });
        arrows.flatten().collect()
    }

    /// Whether the setup says where its states go.
    pub fn is_placed(&self) -> bool {
        self.boxes.iter().any(|state| state.place.is_some())
    }

    pub fn lay_out(self) -> Drawing {
        if self.is_placed() {
            return self.at_its_places();
        }
        let mut graph = Graph::<NodeLabel, EdgeLabel>::with_options(GraphOptions {
            directed: true,
            multigraph: true,
            compound: true,
        });
        let (key, group_key) = (|place: usize| format!("state {place}"), |group: &str| format!("group {group}"));
        for (place, state) in self.boxes.iter().enumerate() {
            let size = state.size();
            let label = NodeLabel { width: size.x.into(), height: size.y.into(), ..NodeLabel::default() };
            graph.set_node(key(place), Some(label));
            if let Some(group) = &state.group {
                graph.set_node(group_key(group), Some(NodeLabel::default()));
                graph.set_parent(&key(place), Some(&group_key(group)));
            }
        }
        for [from, to] in &self.pairs {
            graph.set_edge(key(*from), key(*to), Some(EdgeLabel::default()), None);
        }
        dagre::layout(
            &mut graph,
            Some(LayoutOptions { nodesep: 16.0, edgesep: 12.0, ranksep: 32.0, ..LayoutOptions::default() }),
        );
        let rect = |key: &str| {
            graph.node(key).and_then(|node| {
                Some(Rect::from_center_size(
                    pos2(node.x? as f32, node.y? as f32),
                    vec2(node.width as f32, node.height as f32),
                ))
            })
        };
        let boxes: Vec<Rect> = (0..self.boxes.len()).map(|place| rect(&key(place)).unwrap_or(Rect::ZERO)).collect();
        let names: BTreeSet<&String> = self.boxes.iter().filter_map(|state| state.group.as_ref()).collect();
        let groups: Vec<_> =
            names.into_iter().filter_map(|name| Some((name.clone(), rect(&group_key(name))?))).collect();
        let lane = |[from, to]: &[usize; 2]| {
            let points = graph.edge(&key(*from), &key(*to), None).map_or(&[][..], |edge| &edge.points);
            let inner: Vec<Pos2> = points
                .iter()
                .skip(1)
                .take(points.len().saturating_sub(2))
                .map(|point| pos2(point.x as f32, point.y as f32))
                .collect();
            between_rows([boxes[*from], boxes[*to]], &inner, &boxes)
        };
        let lanes: Vec<Vec<Pos2>> = self.pairs.iter().map(lane).collect();
        Drawing::new(self, boxes, groups, lanes)
    }
}

/// A lane that leaves and meets its boxes at their tops or bottoms, and slants only between rows, so it crosses none.
fn between_rows(ends: [Rect; 2], inner: &[Pos2], boxes: &[Rect]) -> Vec<Pos2> {
    let half = vec2(0.0, (HEIGHT / 2.0).copysign(ends[1].center().y - ends[0].center().y));
    let is_in_a_row = |point: &Pos2| boxes.iter().any(|rect| (rect.center().y - point.y).abs() < 1.0);
    let port = |rect: Rect, toward: Pos2, side: Vec2| {
        let (reach, away) = (rect.width() / 2.0 - 10.0, toward.x - rect.center().x);
        rect.center() + side + vec2(reach * away / (away.abs() + reach), 0.0)
    };
    let middle = inner
        .iter()
        .flat_map(|point| if is_in_a_row(point) { vec![*point - half, *point + half] } else { vec![*point] });
    let [first, last] =
        [inner.first().copied().unwrap_or(ends[1].center()), inner.last().copied().unwrap_or(ends[0].center())];
    [port(ends[0], first, half)].into_iter().chain(middle).chain([port(ends[1], last, -half)]).collect()
}

impl Drawing {
    fn new(outline: Outline, boxes: Vec<Rect>, groups: Vec<(String, Rect)>, lanes: Vec<Vec<Pos2>>) -> Self {
        let all = boxes
            .iter()
            .copied()
            .chain(groups.iter().map(|(_, rect)| *rect))
            .chain(lanes.iter().map(|lane| Rect::from_points(lane)));
        Self { bounds: all.fold(Rect::NOTHING, Rect::union), outline, boxes, groups, lanes }
    }

    /// An arrow's way from one box to another, a little to one side so that the arrow back has room.
    pub fn lane(&self, [from, to]: [usize; 2]) -> Option<Vec<Pos2>> {
        if from == to {
            let corner = self.boxes[from].right_center();
            return Some(
                [vec2(-2.0, -7.0), vec2(9.0, -7.0), vec2(9.0, 4.0), vec2(0.0, 4.0)]
                    .map(|offset| corner + offset)
                    .into(),
            );
        }
        let place = self.outline.pairs.iter().position(|pair| *pair == [from, to] || *pair == [to, from])?;
        let is_back = self.outline.pairs[place][0] != from;
        let (source, start) = (self.boxes[self.outline.pairs[place][0]], self.lanes[place][0]);
        let leaves_by_a_side = (start.y - source.center().y).abs() < HEIGHT / 2.0 - 0.5;
        let aside = if leaves_by_a_side { Vec2::Y } else { Vec2::X } * if is_back { 3.0 } else { -3.0 };
        let mut lane: Vec<Pos2> = self.lanes[place].iter().map(|point| *point + aside).collect();
        if is_back {
            lane.reverse();
        }
        Some(lane)
    }
}

#[cfg(test)]
mod tests {
    use super::{LinkArrow, Outline};
    use crate::machine::samples::large_machine;
    use crate::testing::bundled;

    #[test]
    fn no_box_or_group_covers_another_and_no_arrow_crosses_a_box() {
        let machine = bundled(&large_machine()).machine.clone().unwrap();
        let drawing = Outline::of(&machine, 0).lay_out();
        assert!(drawing.boxes.len() > 30 && drawing.groups.len() > 3);
        for (place, rect) in drawing.boxes.iter().enumerate() {
            assert!(drawing.boxes[..place].iter().all(|other| !other.intersects(*rect)));
            let group = drawing.outline.boxes[place].group.as_ref();
            assert!(drawing.groups.iter().all(|(name, around)| around.intersects(*rect) == (Some(name) == group)));
        }
        for LinkArrow { ends, .. } in drawing.outline.arrows(&machine) {
            let lane = drawing.lane(ends).unwrap();
            let mut points =
                lane.windows(2).flat_map(|two| (0..=40).map(|step| two[0].lerp(two[1], step as f32 / 40.0)));
            assert!(points.all(|point| drawing.boxes.iter().all(|rect| !rect.shrink(2.5).contains(point))), "{ends:?}");
        }
    }
}
