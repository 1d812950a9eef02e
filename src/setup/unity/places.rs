//! Where each state is drawn. Unity gives every sub-state machine a page of its own, and we draw a layer as one.

use glam::DVec2;

use super::graph::Layer;

/// One of Unity's boxes, with room for a group's outline around it.
const BOX: DVec2 = DVec2::new(280.0, 130.0);
/// How many times as wide as high the pages should come out together.
const SHAPE: f64 = 2.5;

/// Each page keeps its shape, and they are set in rows. `None` unless every state has a place.
pub(super) fn of(layer: &Layer) -> Option<Vec<DVec2>> {
    let mut places: Vec<DVec2> = layer.states.iter().map(|state| state.place).collect::<Option<_>>()?;
    let mut pages = vec![Vec::new(); layer.machines.len()];
    layer.states.iter().enumerate().for_each(|(index, state)| pages[state.machine].push(index));
    pages.retain(|page| !page.is_empty());
    let bounds = |page: &Vec<usize>| {
        let [low, high] = [DVec2::min, DVec2::max].map(|pick| page.iter().map(|state| places[*state]).reduce(pick));
        low.zip(high).map(|(low, high)| (low, high - low + BOX))
    };
    let bounds: Vec<(DVec2, DVec2)> = pages.iter().map(bounds).collect::<Option<_>>()?;
    let width = (SHAPE * bounds.iter().map(|(_, size)| size.element_product()).sum::<f64>()).sqrt();
    let (mut corner, mut bottom) = (DVec2::ZERO, 0.0f64);
    for (page, (low, size)) in pages.iter().zip(bounds) {
        if corner.x >= width {
            corner = DVec2::new(0.0, bottom);
        }
        page.iter().for_each(|state| places[*state] = (places[*state] - low + corner).round());
        (corner.x, bottom) = (corner.x + size.x, bottom.max(corner.y + size.y));
    }
    Some(places)
}
