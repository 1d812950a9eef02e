//! Where a transition ends, once Entry and Exit have been followed to a state.

use super::graph::{Condition, Layer, Target, Transition};

/// Every way through nested machines is a transition of its own, and they multiply.
pub(super) const MOST_STEPS: usize = 1000;

pub(super) struct Route<'a> {
    /// The conditions of the transitions after the first.
    pub conditions: Vec<&'a Condition>,
    /// An index into the layer's states.
    pub state: usize,
}

#[derive(Default)]
pub(super) struct Routes<'a> {
    /// In the order that Unity tries them.
    pub found: Vec<Route<'a>>,
    pub steps: usize,
    conditions: Vec<&'a Condition>,
    /// The entries and exits on the way here.
    passed: Vec<Door>,
}

/// A way into or out of the machine at an index.
#[derive(PartialEq)]
enum Door {
    Entry(usize),
    Exit(usize),
}

impl<'a> Routes<'a> {
    /// From within the machine at `from`.
    pub fn to(layer: &'a Layer, from: usize, target: Option<Target>) -> Self {
        let mut routes = Self::default();
        routes.follow(layer, from, target);
        routes
    }

    fn follow(&mut self, layer: &'a Layer, from: usize, target: Option<Target>) {
        self.steps += 1;
        match target.filter(|_| self.steps <= MOST_STEPS) {
            Some(Target::State(id)) => {
                let state = layer.states.iter().position(|state| state.id == id);
                self.found.extend(state.map(|state| Route { conditions: self.conditions.clone(), state }));
            }
            Some(Target::Machine(id)) => {
                layer
                    .machines
                    .iter()
                    .position(|machine| machine.id == id)
                    .into_iter()
                    .for_each(|machine| self.enter(layer, machine));
            }
            Some(Target::Exit) if !self.passed.contains(&Door::Exit(from)) => {
                self.passed.push(Door::Exit(from));
                let (exits, parent) = (&layer.machines[from].exits, layer.machines[from].parent.unwrap_or(0));
                if !self.try_each(layer, parent, exits) {
                    self.enter(layer, parent);
                }
                self.passed.pop();
            }
            _ => {}
        }
    }

    fn enter(&mut self, layer: &'a Layer, index: usize) {
        if self.passed.contains(&Door::Entry(index)) {
            return;
        }
        self.passed.push(Door::Entry(index));
        if !self.try_each(layer, index, &layer.machines[index].entries) {
            self.follow(layer, index, layer.machines[index].default.or(layer.machines[0].default));
        }
        self.passed.pop();
    }

    /// Follows each transition, and returns whether one of them is always taken.
    fn try_each(&mut self, layer: &'a Layer, from: usize, transitions: &'a [Transition]) -> bool {
        transitions.iter().filter(|transition| !transition.is_off).any(|transition| {
            let (conditions, found) = (self.conditions.len(), self.found.len());
            self.conditions.extend(&transition.conditions);
            self.follow(layer, from, transition.target);
            self.conditions.truncate(conditions);
            transition.conditions.is_empty() && self.found.len() > found
        })
    }
}
