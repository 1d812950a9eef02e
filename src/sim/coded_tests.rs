//! Machines whose states a game's code switches.

use std::collections::HashSet;

use proptest::prelude::*;

use super::machine_tests::changes;
use super::{Action, simulate};
use crate::analysis::tour;
use crate::testing::{any_input, bundled, play, seeded};

/// The states' names give the roles. The first plays nothing, and the tree has an idle of its own.
const CODED: &str = "driver = 'player'
    params = { Blend = 0, moving = 0, hit = { trigger = false } }
    blends.Tree = { by = 'Blend', at = { Idle = 0, Walk = 2, Run = 6 } }
    [states]
    None.play = ''
    Stand.play = 'Idle'
    Locomotion.play = 'Tree'
    RunEnd.play = 'RunStop'
    JumpStart.play = 'Jump'
    Greet = { play = 'Wave', loop = false }
    Dance.play = 'Wave'
    ";

#[test]
fn the_player_drives_states_by_their_names() {
    assert_eq!(
        changes(CODED, "0.5 T; 1 -; 1.5 W; 2 -; 2.5 W Shift; 4 -; 7 Space; 7.1 -; 7.2 end").replace("Walk", "T"),
        format!("30:T 60:Stand 90:Locomotion 120:Stand 150:Locomotion 240:RunEnd {}:Stand 420:JumpStart", {
            let built_in = play(&bundled(""), "2.5 W Shift; 4 -; 7 end");
            built_in.changes[2].0
        })
    );
    assert_eq!(bundled(CODED).surprises(), [""; 0]);
    assert_eq!(changes(&CODED.replace("'player'", "'code'"), "0.5 W; 1 end"), "");
}

#[test]
fn a_state_that_was_gone_to_stays_until_the_keys_change_or_it_ends() {
    assert_eq!(changes(CODED, "1 goto Locomotion; 2 T; 2.01 -; 3 end"), "60:Locomotion 120:Stand");
    assert_eq!(changes(CODED, "0 W; 1 goto Dance; 9 W Shift; 10 end"), "0:Locomotion 60:Dance 540:Locomotion");
    let plan = bundled(CODED);
    let end = 60 + (plan.clip(plan.find_clip("Wave").unwrap()).duration * 60.0).round() as usize;
    assert_eq!(changes(CODED, "0 W; 1 goto Greet; 9 end"), format!("0:Locomotion 60:Greet {end}:Locomotion"));
}

#[test]
fn only_a_trigger_takes_a_state_from_the_player() {
    let own = "[transitions]
        Locomotion.RunEnd = { when = 'Blend < 1', duration = 0.5 }
        any.Dance.when = 'Blend < 1'
        any.Greet.when = 'hit'
        Greet.Dance.when = 'seconds >= 0.5'";
    let (setup, script) = (format!("{CODED}{own}"), "0 W Shift; 1 -; 1.5 set hit=1; 3 end");
    assert_eq!(changes(&setup, script), "0:Locomotion 60:RunEnd 90:Greet 120:Dance");
    assert_eq!(play(&bundled(&setup), script).transition_at(60).unwrap().switch.fade.duration, 0.5);
}

#[test]
fn the_tour_takes_every_pair_of_states() {
    for driver in ["player", "code"] {
        let plan = bundled(&CODED.replace("player", driver));
        let trace = simulate(&plan, &tour(&plan));
        let changes = trace.changes.range(0..trace.changes.len());
        let taken: HashSet<_> =
            changes.map(|(_, change)| [change.from, change.to].map(|state| trace.legend.state_name(state))).collect();
        let states = ["Stand", "Locomotion", "RunEnd", "JumpStart", "Greet", "Dance"];
        for pair in states.into_iter().flat_map(|from| states.map(|to| [from, to])) {
            assert!(pair[0] == pair[1] || taken.contains(&pair), "{driver}: {pair:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn states_under_the_player_move_as_it_does(mut input in any_input(1.5)) {
        input.entries.retain(|entry| !matches!(entry.action, Action::Play(_)));
        let built_in = simulate(&bundled(""), &input);
        for setup in [CODED, "driver = 'player'\nstates = { Run = {}, Walk = {}, Wave = {} }"] {
            let coded = simulate(&bundled(setup), &input);
            for tick in 0..built_in.len() {
                let [a, b] = [&coded, &built_in].map(|trace| trace.frame(tick).world_from_character());
                prop_assert!(a.abs_diff_eq(b, 1e-4), "tick {tick}: {a} {b}");
            }
        }
    }
}
