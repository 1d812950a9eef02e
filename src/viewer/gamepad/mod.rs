//! The buttons and the left stick of whichever gamepad is in use.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;

#[cfg(target_os = "linux")]
pub(super) use linux::Gamepads;
#[cfg(not(target_os = "linux"))]
pub(super) use portable::Gamepads;

use crate::player::Keys;

/// A stick nearer to its centre than this is centred.
const DEAD_ZONE: f64 = 0.15;
/// The buttons' key names. `linux` and `portable` list their codes in this order.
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

/// The stick is rounded, so that its tremble does not fill the take.
fn interpret(pads: impl Iterator<Item = Reading>) -> (Keys, [f64; 2]) {
    pads.fold((Keys::NONE, [0.0; 2]), |(keys, stick), (buttons, [x, y])| {
        let down =
            BUTTONS.into_iter().zip(buttons).filter(|(_, is_down)| *is_down).filter_map(|(name, _)| Keys::named(name));
        let rounded = [x, y].map(|axis| (axis.clamp(-1.0, 1.0) * 50.0).round() / 50.0 + 0.0);
        (down.fold(keys, |all, key| all | key), if x.hypot(y) > DEAD_ZONE { rounded } else { stick })
    })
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
