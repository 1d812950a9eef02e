//! Takes the driving keys and the shortcuts out of the input before any widget sees them.

use std::collections::HashSet;

use eframe::egui::{Context, Event, Key, Modifiers, Plugin, RawInput};

use super::actions::{self, Action};
use super::view::StageArea;
use crate::player::Keys;

pub(super) enum Stroke {
    /// The driving keys that are held from now on.
    Drive(Keys),
    Shortcut(&'static Action),
}

#[derive(Default)]
pub(super) struct Keyboard {
    /// Driving keys, by position.
    down: HashSet<Key>,
    /// The keys of shortcuts that are held, so that auto-repeat can be told from a press.
    repeating: HashSet<Key>,
    /// Some systems report Shift as a modifier alone.
    shift: bool,
    held: Keys,
    /// Whether the user is moving between widgets with Tab. Enter then presses the focused one.
    tabbing: bool,
    strokes: Vec<Stroke>,
    /// The keys beyond WASD, Shift, T and Space that drive now.
    claimed: Keys,
    stage: StageArea,
    /// The claimed keys that are down, and a gamepad's buttons.
    further: Keys,
    pad: Keys,
}

fn driving_key(position: Key) -> Option<Keys> {
    Some(match position {
        Key::W | Key::ArrowUp => Keys::W,
        Key::A | Key::ArrowLeft => Keys::A,
        Key::S | Key::ArrowDown => Keys::S,
        Key::D | Key::ArrowRight => Keys::D,
        Key::ShiftLeft | Key::ShiftRight => Keys::SHIFT,
        Key::T => Keys::T,
        Key::Space => Keys::SPACE,
        _ => return None,
    })
}

/// The key that a machine knows by this position.
pub(super) fn further_key(position: Key) -> Option<Keys> {
    Keys::named(position.name()).or_else(|| Keys::named(&format!("Digit{}", position.name())))
}

fn is_chord(modifiers: Modifiers) -> bool {
    modifiers.ctrl || modifiers.command || modifiers.alt
}

impl Keyboard {
    pub fn take_strokes(&mut self) -> Vec<Stroke> {
        std::mem::take(&mut self.strokes)
    }

    /// Says what a live machine reads, which it then has in place of any shortcut.
    pub fn prepare(&mut self, claimed: Keys, pad: Keys, stage: StageArea) {
        (self.claimed, self.pad, self.stage) = (claimed, pad, stage);
        self.report_keys();
    }

    fn release_all(&mut self) {
        self.down.clear();
        self.repeating.clear();
        (self.shift, self.further) = (false, Keys::NONE);
    }

    fn report_keys(&mut self) {
        let shift = if self.shift { Keys::SHIFT } else { Keys::NONE };
        let held = self
            .down
            .iter()
            .filter_map(|key| driving_key(*key))
            .fold(shift | self.further | self.pad, |held, key| held | key);
        if std::mem::replace(&mut self.held, held) != held {
            self.strokes.push(Stroke::Drive(held));
        }
    }

    /// Returns whether the event is used up.
    fn read(&mut self, ctx: &Context, event: &Event) -> bool {
        match *event {
            Event::WindowFocused(false) => self.release_all(),
            Event::PointerButton { pos, button, pressed, .. } => {
                self.tabbing = false;
                let key = Keys::named(&format!("Mouse{}", button as usize + 1))
                    .filter(|key| self.claimed.contains(*key) || !pressed)
                    .unwrap_or_default();
                self.further = if pressed && self.stage.takes_a_click(ctx, pos) {
                    self.further | key
                } else {
                    self.further.without(key)
                };
            }
            Event::ModifiersChanged(modifiers) => {
                self.shift = modifiers.shift && (self.shift || !is_chord(modifiers));
                // With both Shifts down, Windows reports only one of them going up.
                self.down.retain(|key| modifiers.shift || driving_key(*key) != Some(Keys::SHIFT));
            }
            Event::Key { key, physical_key, pressed: false, .. } => {
                self.down.remove(&physical_key.unwrap_or(key));
                self.further = self.further.without(further_key(physical_key.unwrap_or(key)).unwrap_or_default());
                self.repeating.remove(&physical_key.unwrap_or(key));
            }
            Event::Key { key, physical_key, modifiers, .. } => {
                return self.press(key, physical_key.unwrap_or(key), modifiers);
            }
            _ => {}
        }
        false
    }

    fn press(&mut self, key: Key, position: Key, modifiers: Modifiers) -> bool {
        // The S of Ctrl+S goes on repeating if Ctrl is let go first.
        if driving_key(position).is_some() && !is_chord(modifiers) {
            if !self.repeating.contains(&position) {
                self.down.insert(position);
            }
            return true;
        }
        if let Some(key) = further_key(position).filter(|key| self.claimed.contains(*key) && !is_chord(modifiers)) {
            if !self.repeating.contains(&position) {
                self.further = self.further | key;
            }
            return true;
        }
        self.tabbing = key == Key::Tab || (self.tabbing && key != Key::Escape);
        if self.tabbing && key == Key::Enter {
            return false;
        }
        // A shortcut goes by what the key says. With Shift, or in another script, that may be no shortcut.
        let action = actions::for_key(key, modifiers).or_else(|| actions::for_key(position, modifiers));
        let Some(action) = action else { return false };
        if self.repeating.insert(position) || action.repeats {
            self.strokes.push(Stroke::Shortcut(action));
        }
        // Escape closes menus too.
        key != Key::Escape
    }
}

impl Plugin for Keyboard {
    fn debug_name(&self) -> &'static str {
        "keyboard"
    }

    fn input_hook(&mut self, ctx: &Context, input: &mut RawInput) {
        if ctx.text_edit_focused() {
            self.release_all();
            return self.report_keys();
        }
        input.events.retain(|event| {
            let used = self.read(ctx, event);
            self.report_keys();
            !used
        });
    }
}
