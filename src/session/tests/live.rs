use proptest::prelude::*;

use super::*;
use crate::player::State;
use crate::session::Mode;
use crate::sim::simulate;
use crate::testing::seeded;

fn keys_read(session: &Session) -> Vec<String> {
    let mut keys: Vec<String> = session.trace().rows().iter().map(|row| row.keys.to_string()).collect();
    keys.dedup();
    keys
}

#[test]
fn two_taps_within_one_frame_are_both_read() {
    let mut session = fresh();
    [Keys::T, Keys::NONE, Keys::T, Keys::NONE].into_iter().for_each(|keys| session.set_keys(keys));
    session.advance(0.2);
    assert_eq!(keys_read(&session), ["", "T", "", "T", ""]);
}

#[test]
fn rolling_from_one_key_to_another_within_a_frame_is_no_stop() {
    let mut session = fresh();
    session.hold(Keys::W, 0.5);
    [Keys::NONE, Keys::D].into_iter().for_each(|keys| session.set_keys(keys));
    session.advance(0.1);
    assert_eq!(keys_read(&session), ["", "W", "D"]);
}

#[test]
fn a_tap_just_before_a_pause_is_kept() {
    let mut session = fresh();
    [Keys::SPACE, Keys::NONE].into_iter().for_each(|keys| session.set_keys(keys));
    session.toggle_pause();
    assert_eq!((session.row().state, session.playhead.mode), (State::Jump, Mode::Paused));
}

#[test]
fn a_frame_catches_up_half_a_second_at_most_and_slow_motion_scales_it() {
    let mut session = fresh();
    session.advance(30.0);
    assert_eq!(session.tick(), 30);
    session.playhead.speed = 0.05;
    session.advance(0.5);
    assert_eq!((session.tick(), session.tick_remaining()), (32, 0.5));
    session.pause();
    assert_eq!((session.tick(), session.tick_remaining()), (32, 0.0));
}

#[test]
fn paused_keys_write_nothing_but_a_step_at_the_end_reads_them() {
    let mut session = fresh();
    session.hold(Keys::NONE, 0.5);
    session.seek(0.1);
    session.hold(Keys::W, 0.5);
    session.step_forward();
    assert_eq!((session.tick(), session.trace().len(), session.take.input.entries.len()), (7, 31, 0));
    session.seek(9.0);
    session.step_forward();
    assert_eq!((session.tick(), session.row().keys, session.row().state), (31, Keys::W, State::Move));
}

#[test]
fn time_waits_after_a_quiet_minute_until_a_driving_key() {
    let mut session = fresh();
    session.hold(Keys::NONE, 70.0);
    assert_eq!(session.playhead.mode, Mode::Waiting);
    assert!((60.0..60.2).contains(&session.end_time()));
    session.hold(Keys::T, 0.2);
    assert_eq!((session.playhead.mode, session.row().keys), (Mode::Live, Keys::T));
}

#[test]
fn the_camera_steers_and_is_written_only_while_moving() {
    let mut session = fresh();
    session.live.camera_yaw = 90.0;
    session.hold(Keys::NONE, 0.5);
    assert!(session.take.input.entries.is_empty());
    session.hold(Keys::W, 3.0);
    assert!((session.frame().heading - 90.0).abs() < 0.01 && session.frame().x > 2.0);
}

#[test]
fn jumps_go_from_switch_to_switch_and_a_loop_stays_in_its_range() {
    let mut session = fresh();
    session.run_and_stop();
    let names = [false, false, true].map(|forward| {
        let fade = session.jump(forward).unwrap();
        assert_eq!(session.tick(), fade.tick);
        session.trace().legend.switch_name(&fade.switch)
    });
    assert_eq!(names, ["RunStop → Idle", "Move → RunStop", "RunStop → Idle"]);
    session.select(Some([2.5, 2.0]));
    session.toggle_loop();
    for _ in 0..20 {
        session.advance(0.13);
        assert!((120..=150).contains(&session.tick()));
    }
    assert_eq!((session.playhead.mode, session.trace().len()), (Mode::Replaying, 241));
}

#[test]
fn replaying_pauses_at_the_end() {
    let mut session = fresh();
    session.hold(Keys::T, 0.5);
    session.seek(0.0);
    session.toggle_pause();
    session.hold(Keys::W, 1.0);
    assert_eq!((session.playhead.mode, session.tick(), session.trace().len()), (Mode::Paused, 30, 31));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn whatever_is_done_live_the_trace_is_that_of_the_input(steps in prop::collection::vec((0..12usize, 0.0..0.2f64), 1..60)) {
        let mut session = fresh();
        for (action, seconds) in steps {
            match action {
                0..7 => session.set_keys(session.live.held.changed(Keys::BUILT_IN.each().nth(action).unwrap())),
                7 => session.edit(&set("rate", (20.0 + seconds * 500.0).round())),
                8 => session.live.camera_yaw = seconds * 900.0,
                9 => { session.seek(session.end_time() - seconds); session.take_over(); }
                10 => { session.undo(); session.go_live(); }
                _ => session.pin_baseline(),
            }
            session.advance(seconds.max(TICK / 3.0));
            session.history.end_gesture();
        }
        for replay in [Some(&session.take.replay), session.baseline.as_ref()].into_iter().flatten() {
            prop_assert_eq!(replay.trace.rows(), simulate(replay.origin.plan().unwrap(), &session.take.input).rows());
        }
    }
}
