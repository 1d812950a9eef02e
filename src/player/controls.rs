//! What a game tells the player on each tick.

use super::Keys;
use crate::controller::ClipId;
/// One tick's input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// The held keys.
    pub keys: Keys,
    /// In degrees; at 0 the camera looks along +Z.
    pub camera_yaw: f64,
    /// A clip to play, in place of this tick's update.
    pub preview: Option<Preview>,
}

impl From<Keys> for Controls {
    fn from(keys: Keys) -> Self {
        Self { keys, ..Self::default() }
    }
}

/// A request to play any clip by hand.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// The clip.
    pub clip: ClipId,
    /// The playback rate, if not the clip's own.
    pub speed: Option<f64>,
    /// The fade's seconds, if not the transition's own.
    pub fade: Option<f64>,
    /// Whether to start again if the clip is playing already.
    pub refresh: bool,
}

impl Preview {
    /// Plays `clip` as the setup says.
    pub fn new(clip: ClipId) -> Self {
        Self { clip, speed: None, fade: None, refresh: false }
    }
}
