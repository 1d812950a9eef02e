//! What the tests of several modules start from.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::character::Models;
use crate::import::test_gltf::TestGltf;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::player::{Keys, State};
use crate::setup::Setup;
use crate::sim::{Action, Input, Request, keys_of, player_state, simulate};
use crate::trace::{Frame, Head, Trace};

mod game;

pub(crate) use game::{Played, TestGame};

static BUNDLED: LazyLock<Arc<Models>> = LazyLock::new(|| Models::bundled().unwrap());

pub fn conformance(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(name)
}

/// The bundled character under a setup's text.
pub fn bundled(setup: &str) -> Arc<Plan> {
    Plan::new(BUNDLED.clone(), Setup::parse(setup, None).unwrap()).unwrap()
}

pub fn built(gltf: &TestGltf, setup: &str) -> Arc<Plan> {
    let character = Models::new(vec![gltf.load("test.glb").unwrap()]).unwrap();
    Plan::new(character, Setup::parse(setup, None).unwrap()).unwrap()
}

/// Plays a script whose lines may also end in `;`.
pub fn play(plan: &Arc<Plan>, script: &str) -> Trace {
    simulate(plan, &Input::parse_script(&script.replace(';', "\n"), plan).unwrap())
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() }
}

/// Key mashing, camera turns and previews for the bundled character, up to `gap` seconds apart.
pub fn any_input(gap: f64) -> impl Strategy<Value = Input> {
    let keys = prop::collection::vec(prop::sample::select(Keys::BUILT_IN.each().collect::<Vec<_>>()), 0..3)
        .prop_map(|keys| Action::Keys(keys.into_iter().fold(Keys::NONE, |held, key| held | key)));
    let clip = prop::sample::select(&["Idle", "Walk", "Run", "RunStop", "Wave"][..]);
    let play = (clip, prop::option::of(0.01..5.0), any::<bool>()).prop_map(|(clip, speed, refresh)| {
        Action::Play(Box::new(Request { clip: clip.into(), speed, fade: None, refresh }))
    });
    let action = prop_oneof![8 => keys, 1 => (-400.0..400.0).prop_map(Action::Yaw), 1 => play];
    prop::collection::vec((0.0..gap, action), 1..40).prop_map(|steps| {
        let mut input = Input::default();
        for (wait, action) in steps {
            input.end += wait;
            input.push(input.end, action);
        }
        input.end += 0.5;
        input
    })
}

/// The text of a setup for the bundled character.
pub fn any_setup() -> impl Strategy<Value = String> {
    let pick = |options: &'static [&'static str]| prop::sample::select(options);
    let curve = pick(&["'linear'", "'smoothstep'", "'ease-in'", "'ease-out'", "[0.9, -2, 0.1, 3]"]);
    let fade = (0.0..0.6, curve, pick(&["restart", "freeze", "extrapolate"]), 0.0..0.3);
    let player = (0.0..5.0, 0.01..3.0, 0.0..1.0, any::<bool>(), any::<bool>());
    (pick(&["7", "30", "60", "144.5"]), fade, player, pick(&["0", "0.2", "'match'"])).prop_map(
        |(rate, fade, player, start)| {
            let ((duration, curve, interrupt, half_life), (ramp, speed, threshold, interruptible, sync)) =
                (fade, player);
            format!(
                "rate = {rate}\ntransitions.any.run_stop.start = {start}\n\
             [fade]\nduration = {duration:?}\ncurve = {curve}\ninterrupt = '{interrupt}'\nhalf_life = {half_life:?}\n\
             [player]\nwalk_to_run_rate = {ramp:?}\nrun_speed = {speed:?}\nstop_threshold = {threshold:?}\n\
             stop_interruptible = {interruptible}\nblend_sync = {sync}\n"
            )
        },
    )
}

/// All that a frame holds, by names and not by a legend's numbers, so that frames of two traces can be compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub keys: Keys,
    /// The base layer's state, if the built-in player wrote the frame.
    pub state: State,
    /// The weight of the base layer's current slot.
    pub current_weight: f64,
    /// Each layer's state and current slot, and each slot's node.
    pub names: Vec<String>,
    pub numbers: Vec<f64>,
}

impl Snapshot {
    pub fn of(frame: Frame) -> Self {
        let Head { x, y, z, heading, ground_speed, camera_yaw, pooled_nodes, teleport, .. } = *frame;
        let mut numbers = vec![x, y.into(), z, heading, ground_speed.into(), camera_yaw.into()];
        numbers.extend([f64::from(pooled_nodes), f64::from(teleport)]);
        numbers.extend((0..frame.legend.params.len()).map(|param| frame.param(param)).filter(|value| !value.is_nan()));
        let mut names = Vec::new();
        for layer in frame.layers() {
            names.push(format!("{} on port {}", layer.state_name(), layer.current().index));
            numbers.push(layer.weight());
            for slot in layer.slots() {
                names.push(slot.name().to_owned());
                numbers.extend([slot.weight, slot.time, slot.speed]);
                numbers.extend(slot.leaves().flat_map(|leaf| [leaf.share.into(), leaf.time]));
            }
        }
        let (state, current_weight) = (player_state(frame.base().state()), frame.base().current().weight);
        Self { keys: keys_of(frame), state, current_weight, names, numbers }
    }
}

impl Trace {
    pub fn row(&self, tick: usize) -> Snapshot {
        Snapshot::of(self.frame(tick))
    }

    pub fn rows(&self) -> Vec<Snapshot> {
        self.frames(0..self.len()).map(Snapshot::of).collect()
    }
}

impl Origin {
    pub fn simulated(plan: &Arc<Plan>) -> Self {
        Self::Simulated(plan.clone())
    }
}
