//! Gamepads on Windows and macOS.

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
