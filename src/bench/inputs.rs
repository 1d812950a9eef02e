//! The input that is measured. It is the same on every run.

use crate::plan::Plan;
use crate::player::Keys;
use crate::setup::{Edit, Key, Role};
use crate::sim::{Action, Input};

pub(super) const MINUTE: f64 = 60.0;
pub(super) const HOUR: f64 = 3600.0;
const TICK: f64 = 1.0 / 60.0;

/// Knuth's linear congruential generator.
#[derive(Default)]
pub(super) struct Dice(u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }
}

/// Other keys every 0.05 to 1 s. During a third of the moves, the camera turns on every tick.
pub(super) fn busy(seconds: f64) -> Input {
    let run = Keys::W | Keys::SHIFT;
    let choices =
        [run, run, run, run | Keys::A, run | Keys::D, Keys::W, Keys::S, Keys::T, Keys::SPACE, Keys::NONE, Keys::NONE];
    let (mut input, mut dice) = (Input { end: seconds, ..Input::default() }, Dice::default());
    let (mut tick, mut yaw) = (0, 0.0);
    while (tick as f64) * TICK < seconds {
        let (keys, until) = (choices[dice.below(choices.len())], tick + 3 + dice.below(58));
        input.push(tick as f64 * TICK, Action::Keys(keys));
        if keys.moving() && dice.below(3) == 0 {
            for turning in tick..until {
                yaw = (yaw + 1.5) % 360.0;
                input.push(turning as f64 * TICK, Action::Yaw(yaw));
            }
        }
        tick = until;
    }
    input.entries.retain(|entry| entry.time < seconds);
    input
}

/// T goes down or up ten times a second, so each fade of the default length is cut short by the next.
pub(super) fn mashing(seconds: f64) -> Input {
    let mut input = Input { end: seconds, ..Input::default() };
    for (step, keys) in (0..(seconds * 10.0) as usize).zip([Keys::T, Keys::NONE].into_iter().cycle()) {
        input.push(step as f64 / 10.0, Action::Keys(keys));
    }
    input
}

/// Ten busy seconds, and then no key.
pub(super) fn standing(seconds: f64) -> Input {
    let mut input = Input { end: seconds, ..busy(10.0) };
    input.push(10.0, Action::Keys(Keys::NONE));
    input
}

/// Inertial blends, the foot lock, the root's two settings, and both repairs of each clip that has a role.
pub(super) fn every_cure(plan: &Plan) -> Vec<Edit> {
    let clips = Role::ALL.into_iter().filter_map(|role| plan.bound(role)).map(|clip| plan.clip(clip).name());
    let repairs = clips.flat_map(|clip| ["close_seam", "plant_feet"].map(|repair| Key::new(&["clips", clip, repair])));
    let switches = [["foot_lock", "enabled"], ["player", "fade_root_motion"], ["player", "jump_speed_in_air"]];
    let turned_on = repairs.chain(switches.map(|key| Key::new(&key))).map(|key| Edit::set(key, true));
    turned_on.chain([Edit::set(Key::new(&["fade", "blend"]), "inertial")]).collect()
}
