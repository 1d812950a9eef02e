//! What the tests of several modules start from.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::character::Models;
use crate::import::test_gltf::TestGltf;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::player::Keys;
use crate::setup::Setup;
use crate::sim::{Action, Input, Request, Row, simulate};
use crate::trace::Trace;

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
    let keys = prop::collection::vec(prop::sample::select(&Keys::NAMED[..]), 0..3)
        .prop_map(|named| Action::Keys(named.into_iter().fold(Keys::NONE, |held, key| held | key.1)));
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

/// A trace that the built-in player wrote, in that player's own terms.
impl Trace {
    pub fn row(&self, tick: usize) -> Row {
        Row::of_frame(self.frame(tick))
    }

    pub fn rows(&self) -> Vec<Row> {
        self.frames(0..self.len()).map(Row::of_frame).collect()
    }
}

impl Origin {
    pub fn simulated(plan: &Arc<Plan>) -> Self {
        Self::Simulated(plan.clone())
    }
}
