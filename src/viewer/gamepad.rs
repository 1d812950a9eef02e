//! The buttons and the left stick of whichever gamepad is in use.

use crate::player::Keys;

/// A stick nearer to its centre than this is centred.
const DEAD_ZONE: f64 = 0.15;
/// In the order of each system's own list.
const BUTTONS: [&str; 16] = [
    "PadSouth",
    "PadEast",
    "PadNorth",
    "PadWest",
    "PadL1",
    "PadR1",
    "PadL2",
    "PadR2",
    "PadL3",
    "PadR3",
    "PadSelect",
    "PadStart",
    "PadUp",
    "PadDown",
    "PadLeft",
    "PadRight",
];

/// Which buttons are down, and the stick's X and Y from -1 to 1, with Y away from the player.
type Reading = ([bool; BUTTONS.len()], [f64; 2]);

pub(super) use system::Gamepads;

/// The stick is rounded, so that its tremble does not fill the take.
fn interpret(pads: impl Iterator<Item = Reading>) -> (Keys, [f64; 2]) {
    pads.fold((Keys::NONE, [0.0; 2]), |(keys, stick), (buttons, [x, y])| {
        let down =
            BUTTONS.into_iter().zip(buttons).filter(|button| button.1).filter_map(|button| Keys::named(button.0));
        let own = [x, y].map(|axis| (axis.clamp(-1.0, 1.0) * 50.0).round() / 50.0 + 0.0);
        (down.fold(keys, |all, key| all | key), if x.hypot(y) > DEAD_ZONE { own } else { stick })
    })
}

#[cfg(target_os = "linux")]
mod system {
    use std::time::{Duration, Instant};

    use evdev::{AbsoluteAxisCode as Axis, Device, KeyCode as Code};

    use super::{Keys, Reading, interpret};
    use crate::session::{Task, Waker};

    const CODES: [Code; 16] = [
        Code::BTN_SOUTH,
        Code::BTN_EAST,
        Code::BTN_NORTH,
        Code::BTN_WEST,
        Code::BTN_TL,
        Code::BTN_TR,
        Code::BTN_TL2,
        Code::BTN_TR2,
        Code::BTN_THUMBL,
        Code::BTN_THUMBR,
        Code::BTN_SELECT,
        Code::BTN_START,
        Code::BTN_DPAD_UP,
        Code::BTN_DPAD_DOWN,
        Code::BTN_DPAD_LEFT,
        Code::BTN_DPAD_RIGHT,
    ];
    const LOOK_EVERY: Duration = Duration::from_secs(2);

    #[derive(Default)]
    pub(in crate::viewer) struct Gamepads {
        pads: Vec<Device>,
        search: Option<(Instant, Task<Vec<Device>>)>,
    }

    fn read(pad: &Device) -> Option<Reading> {
        let (keys, axes) = (pad.get_key_state().ok()?, pad.get_abs_state().ok()?);
        let axis = |code: Axis| {
            let own = axes[usize::from(code.0)];
            let [value, least, most] = [own.value, own.minimum, own.maximum].map(f64::from);
            if most > least { 2.0 * (value - least) / (most - least) - 1.0 } else { 0.0 }
        };
        // Many pads report their triggers and their cross as axes.
        let as_axes = [
            (6, Axis::ABS_Z, 1.0),
            (7, Axis::ABS_RZ, 1.0),
            (12, Axis::ABS_HAT0Y, -1.0),
            (13, Axis::ABS_HAT0Y, 1.0),
            (14, Axis::ABS_HAT0X, -1.0),
            (15, Axis::ABS_HAT0X, 1.0),
        ];
        let mut buttons = CODES.map(|code| keys.contains(code));
        as_axes.into_iter().for_each(|(button, code, sign)| buttons[button] |= axis(code) * sign > 0.5);
        Some((buttons, [axis(Axis::ABS_X), -axis(Axis::ABS_Y)]))
    }

    impl Gamepads {
        pub fn read(&mut self, waker: &Waker) -> (Keys, [f64; 2]) {
            self.pads.extend(self.search.iter().filter_map(|search| search.1.poll()?.ok()).flatten());
            if self.pads.is_empty() && self.search.as_ref().is_none_or(|search| search.0.elapsed() > LOOK_EVERY) {
                let is_a_pad =
                    |device: &Device| device.supported_keys().is_some_and(|keys| keys.contains(Code::BTN_SOUTH));
                self.search = Some((
                    Instant::now(),
                    Task::spawn(waker, move || evdev::enumerate().map(|found| found.1).filter(is_a_pad).collect()),
                ));
            }
            let mut readings = Vec::new();
            self.pads.retain(|pad| read(pad).map(|reading| readings.push(reading)).is_some());
            interpret(readings.into_iter())
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use gilrs::{Axis, Button, Gilrs};

    use super::{Keys, interpret};
    use crate::session::Waker;

    const CODES: [Button; 16] = [
        Button::South,
        Button::East,
        Button::North,
        Button::West,
        Button::LeftTrigger,
        Button::RightTrigger,
        Button::LeftTrigger2,
        Button::RightTrigger2,
        Button::LeftThumb,
        Button::RightThumb,
        Button::Select,
        Button::Start,
        Button::DPadUp,
        Button::DPadDown,
        Button::DPadLeft,
        Button::DPadRight,
    ];

    #[derive(Default)]
    pub(in crate::viewer) struct Gamepads(Option<Option<Gilrs>>);

    impl Gamepads {
        pub fn read(&mut self, _: &Waker) -> (Keys, [f64; 2]) {
            let Some(all) = self.0.get_or_insert_with(|| Gilrs::new().ok()) else { return Default::default() };
            while all.next_event().is_some() {}
            interpret(all.gamepads().map(|(_, pad)| {
                (
                    CODES.map(|code| pad.is_pressed(code)),
                    [Axis::LeftStickX, Axis::LeftStickY].map(|axis| pad.value(axis).into()),
                )
            }))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::interpret;

    #[test]
    fn every_button_is_a_key_and_a_resting_stick_hides_no_other() {
        let (keys, stick) = interpret([([true; 16], [0.503, -2.0]), ([false; 16], [0.05, 0.05])].into_iter());
        assert_eq!((keys.each().count(), stick), (16, [0.5, -1.0]));
    }
}
