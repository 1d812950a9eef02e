//! Which transitions a run takes. A tour that misses one has not checked it.

use std::collections::HashSet;

use super::{EVERYTHING, Lack, Survey};
use crate::machine::{Machine, State};
use crate::plan::Plan;
use crate::setup::Role;
use crate::text::count;
use crate::trace::{Change, StateId};

impl Survey<'_> {
    pub(super) fn count_transitions(&mut self) {
        let trace = self.run.trace;
        let changes = trace.changes.range(trace.changes_in(self.run.ticks.clone())).map(|(_, change)| change);
        match self.run.origin.plan() {
            Some(plan) if let Some(machine) = &plan.machine => self.count_a_machines(machine, changes.collect()),
            Some(plan) => {
                let taken: HashSet<_> = changes.filter_map(|change| change.from.zip(change.to)).collect();
                let can_be_taken = |(from, to): &&(StateId, StateId)| {
                    [from, to]
                        .map(|state| trace.legend.state(*state))
                        .iter()
                        .all(|state| !state.is_unreachable && state.name != "Preview")
                };
                let arrows: Vec<_> = trace.legend.arrows.iter().filter(can_be_taken).collect();
                self.coverage.transitions_taken = arrows.iter().filter(|arrow| taken.contains(arrow)).count();
                self.coverage.transitions = Some(arrows.len());
                self.coverage.has_previews = taken.iter().any(|(_, to)| trace.legend.state(*to).name == "Preview");
                self.look_at_the_roles(plan);
            }
            None => {
                let ends = changes.map(|change| {
                    change.switch.map_or((None, Err([change.from, change.to])), |switch| (switch.from, Ok(switch.to)))
                });
                self.coverage.transitions_taken = ends.collect::<HashSet<_>>().len();
            }
        }
    }

    fn must_take_all(&self) -> bool {
        self.run.is_the_tour && self.setup.settings().is_checked("tour")
    }

    /// With no walk and no run, the player's tour fades from its idle to a stand-in.
    fn look_at_the_roles(&mut self, plan: &Plan) {
        if self.must_take_all() && plan.roles.no_gait {
            let advice = "Give clips their roles, as with --set roles.walk=NAME; `fadescope inspect` lists them.";
            let reason = format!("no clip has the role {}", Role::Walk.name());
            self.fault(&Lack::new("roles", EVERYTHING, reason, advice), 0, "Moving is not checked", 1.0);
        }
    }

    fn count_a_machines(&mut self, machine: &Machine, changes: Vec<&Change>) {
        // A machine's reasons are its transitions.
        let taken: HashSet<usize> = changes.iter().map(|change| change.reason.into()).collect();
        let untaken: Vec<_> =
            machine.user_links().filter(|(index, _)| !taken.contains(index)).map(|(_, link)| link).collect();
        let all = machine.user_links().count();
        (self.coverage.transitions_taken, self.coverage.transitions) = (all - untaken.len(), Some(all));
        if !self.must_take_all() {
            return;
        }
        let entered = changes.iter().filter_map(|change| change.to.map(StateId::index));
        let reached: HashSet<usize> = entered.chain(machine.layers.iter().map(|layer| layer.first_state)).collect();
        let states = machine.user_states();
        let is_wanted = |state: &State| !(machine.is_switched_by_code() && machine.plays_nothing(state));
        let unreached: Vec<_> =
            states.iter().enumerate().filter(|(index, state)| !reached.contains(index) && is_wanted(state)).collect();
        let advice =
            "Write a script that gets there, with `set` or `goto`, and check that too; or set checks.off = [\"tour\"].";
        for (_, state) in &unreached {
            let what = format!("The tour misses {} of {}", unreached.len(), count(states.len(), "state"));
            let lack =
                Lack::new("states", EVERYTHING, format!("no input was found that reaches `{}`", state.name), advice);
            self.fault(&lack, 0, &what, unreached.len() as f64 / states.len() as f64);
        }
        for link in &untaken {
            let what = format!("The tour misses {} of {}", untaken.len(), count(all, "transition"));
            let reason = format!("no input was found that takes {}, which needs `{}`", link.table, link.when.text);
            self.fault(
                &Lack::new("transitions", EVERYTHING, reason, advice),
                0,
                &what,
                untaken.len() as f64 / all as f64,
            );
        }
    }
}
