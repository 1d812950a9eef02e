//! Gamepads as Linux's input devices.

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
const SONY: u16 = 0x054c;
const NINTENDO: u16 = 0x057e;

#[derive(Default)]
pub(in crate::viewer) struct Gamepads {
    pads: Vec<Device>,
    search: Option<(Instant, Task<Vec<Device>>)>,
}

/// Sony's and Nintendo's drivers name a button by its place. The others name it by its letter on an Xbox pad, and
/// Linux's code for X, the left button, is also its code for north.
fn codes(vendor: u16) -> [Code; 16] {
    CODES.map(|code| match code {
        _ if [SONY, NINTENDO].contains(&vendor) => code,
        Code::BTN_NORTH => Code::BTN_WEST,
        Code::BTN_WEST => Code::BTN_NORTH,
        _ => code,
    })
}

fn read(pad: &Device) -> Option<Reading> {
    let (keys, axes) = (pad.get_key_state().ok()?, pad.get_abs_state().ok()?);
    let axis = |code: Axis| {
        let axis = axes[usize::from(code.0)];
        let [value, least, most] = [axis.value, axis.minimum, axis.maximum].map(f64::from);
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
    let mut buttons = codes(pad.input_id().vendor()).map(|code| keys.contains(code));
    as_axes.into_iter().for_each(|(button, code, sign)| buttons[button] |= axis(code) * sign > 0.5);
    Some((buttons, [axis(Axis::ABS_X), -axis(Axis::ABS_Y)]))
}

impl Gamepads {
    pub fn read(&mut self, waker: &Waker) -> (Keys, [f64; 2]) {
        self.pads.extend(self.search.iter().filter_map(|(_, search)| search.poll()?.ok()).flatten());
        if self.pads.is_empty() && self.search.as_ref().is_none_or(|(began, _)| began.elapsed() > LOOK_EVERY) {
            let is_a_pad = |device: &Device| device.supported_keys().is_some_and(|keys| keys.contains(Code::BTN_SOUTH));
            self.search = Some((
                Instant::now(),
                Task::spawn(waker, move || evdev::enumerate().map(|(_, device)| device).filter(is_a_pad).collect()),
            ));
        }
        let mut readings = Vec::new();
        self.pads.retain(|pad| read(pad).map(|reading| readings.push(reading)).is_some());
        interpret(readings.into_iter())
    }
}

#[cfg(test)]
mod tests {
    use super::{codes, interpret};
    use crate::player::Keys;

    #[test]
    fn the_left_button_is_west_and_the_top_one_north_on_every_make() {
        // Each vendor, with the codes that its driver sends for the left button and for the top one.
        for (vendor, left, top) in [(0x045e, 0x133, 0x134), (0x054c, 0x134, 0x133), (0x057e, 0x134, 0x133)] {
            let key = |sent| interpret([(codes(vendor).map(|code| code.0 == sent), [0.0; 2])].into_iter()).0;
            assert_eq!([left, top].map(|sent| Some(key(sent))), ["PadWest", "PadNorth"].map(Keys::named));
        }
    }
}
