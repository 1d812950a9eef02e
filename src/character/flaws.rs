//! Which of a clip's flaws matter as it is played, and what to say of each.

use std::ops::Range;

use super::motion::{Flaw, FlawKind, Foothold, Health};
use super::{Character, MeasuredClip, SpeedSource};
use crate::text::distance;

/// The depths at which feet count as below the floor, as shares of the height. A deeper clip has no floor in mind.
const SUNK: Range<f32> = 0.035..0.3;
/// A speed is wrong if it is off by this share of the feet's. A stance is never quite even.
const WRONG_SPEED: f64 = 0.2;

impl MeasuredClip {
    pub fn health<'a>(&'a self, character: &Character) -> &'a Health {
        self.motion.health(&character.body, &character.feet)
    }

    /// The speed of a gait's planted feet, in metres a second.
    pub fn feet_speed(&self, character: &Character) -> Option<f64> {
        self.health(character).pace.map(|pace| pace.speed * character.placement.scale)
    }

    /// The flaws that matter as this clip is played, with sizes in metres.
    pub fn flaws(&self, character: &Character) -> impl Iterator<Item = Flaw> + use<> {
        let (health, scale, body) = (self.health(character), character.placement.scale, &character.body);
        let needs_a_loop =
            |flaw: FlawKind| matches!(flaw, FlawKind::HeldFrame | FlawKind::FrameShort | FlawKind::Skating);
        let mut flaws: Vec<Flaw> =
            health.flaws.iter().copied().filter(|flaw| self.looping || !needs_a_loop(flaw.kind)).collect();
        let idle = character.idle.and_then(|idle| character.clips[idle].health(character).foothold);
        if let Some(Foothold { height, node, phase }) = health.foothold {
            let depth = idle.map_or(body.floor, |idle| idle.height.min(body.floor)) - height;
            let is_sunk = SUNK.contains(&(depth / body.height));
            flaws.extend(is_sunk.then_some(Flaw { kind: FlawKind::BelowFloor, phase, node, size: depth.into() }));
        }
        if let Some(pace) = health.pace.filter(|_| self.looping) {
            let (node, phase) = (pace.foot_node, pace.mid_contact);
            let off = (self.ground_speed / scale - pace.speed).abs();
            let is_given =
                matches!(self.speed_source, SpeedSource::RootMotion | SpeedSource::Setup) && self.ground_speed > 0.0;
            flaws.extend((is_given && off > WRONG_SPEED * pace.speed).then_some(Flaw {
                kind: FlawKind::WrongSpeed,
                phase,
                node,
                size: off * pace.contact,
            }));
            let other = self
                .partner
                .and_then(|other| character.clips[other].health(character).pace)
                .filter(|other| other.strides < pace.strides);
            flaws.extend(other.map(|other| Flaw {
                kind: FlawKind::Strides { strides: pace.strides, partner_strides: other.strides },
                phase,
                node,
                size: pace.reach,
            }));
        }
        flaws.into_iter().map(move |flaw| Flaw { size: flaw.size * scale, ..flaw })
    }

    /// Where a flaw is on the file's time axis: the seconds, and the frame if it is keyed by frames.
    pub fn locate(&self, character: &Character, flaw: &Flaw) -> (f64, Option<i64>) {
        let seconds = self.start + flaw.phase * self.motion.length;
        (seconds, self.health(character).frame_seconds.map(|frame| (seconds / frame).round() as i64))
    }

    /// What is wrong, as a sentence that names the clip, and what to do about it.
    pub fn describe(&self, character: &Character, name: &str, flaw: &Flaw) -> (String, String) {
        let size = distance(flaw.size);
        let ((seconds, frame), joint) = (self.locate(character, flaw), character.node_name(flaw.node));
        let at =
            format!("at {seconds:.2} s of {name}{}", frame.map_or(String::new(), |frame| format!(" (frame {frame})")));
        let frame = frame.map_or("that frame".to_owned(), |frame| format!("frame {frame}"));
        let (feet, ground) = (self.feet_speed(character).unwrap_or(0.0), self.ground_speed);
        match flaw.kind {
            FlawKind::Spike => (
                format!("`{joint}` jumps {size} and back {at}, because one key is out of line."),
                format!("Delete the keys on {frame} of that limb, or run the curve editor's Euler filter, and export again."),
            ),
            FlawKind::StrayEnd { is_bind_pose } => (
                format!("`{joint}` is {size} out of place {at}, because that frame is {}.", if is_bind_pose { "the bind pose" } else { "another pose" }),
                format!("Leave {frame} out of the exported range."),
            ),
            FlawKind::HeldFrame => (
                format!("The whole pose stands still for a frame {at}, at each loop, where `{joint}` should move {size}."),
                "Export one frame fewer: a loop's last frame repeats its first, but only once, and its first key is at 0 s.".to_owned(),
            ),
            FlawKind::FrameShort => (
                format!("`{joint}` skips {size} {at}, at each loop, because the clip is one frame short."),
                "Export one more frame: in glTF, a loop's last frame repeats its first.".to_owned(),
            ),
            FlawKind::BelowFloor => (
                format!("`{joint}` stands {size} below the floor {at}."),
                format!("Raise the clip's root or hips by {size}, or bake its root height as in the other clips."),
            ),
            FlawKind::Skating => (
                format!("`{joint}` slides {size} on the floor, furthest {at}, because the clip itself skates."),
                "Pin the feet with IK before baking, or keep the hips' sideways motion in the export.".to_owned(),
            ),
            FlawKind::WrongSpeed => (
                format!("`{joint}` slides {size} at each step, as {at}, because its feet go at {feet:.2} m/s and the ground at {ground:.2}."),
                match self.speed_source {
                    SpeedSource::RootMotion => format!("Scale the root's travel by {:.2} before export; a retargeted root often keeps its old size.", feet / ground),
                    _ => format!("Move the character at {feet:.2} m/s, or play the clip at {:.2}× to keep this speed.", ground / feet),
                },
            ),
            FlawKind::Strides { strides, partner_strides } => (
                format!("{name} takes {strides} strides a loop and is blended with a clip of {partner_strides}, so `{joint}` is up to {size} out of step."),
                format!("Export only {partner_strides} of its {strides} strides."),
            ),
        }
    }
}
