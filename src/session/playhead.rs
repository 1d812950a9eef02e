//! Which moment of the take is shown.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// At the end of the take, which grows.
    Live,
    /// Live, but nothing has happened for so long that time waits for a key, or the game has gone.
    Waiting,
    Paused,
    /// Moving through ticks that have run already.
    Replaying,
}

#[derive(Clone, Debug)]
pub(crate) struct Playhead {
    /// In seconds. While paused it is a tick's time.
    pub time: f64,
    /// Which of the frames at that time is meant, since a game that is paused sends many.
    pub repeat: usize,
    pub mode: Mode,
    /// Take time for each second of wall time.
    pub speed: f64,
    /// The selection's first and last moment.
    pub range: Option<[f64; 2]>,
    pub looping: bool,
}

impl Default for Playhead {
    fn default() -> Self {
        Self { time: 0.0, repeat: 0, mode: Mode::Live, speed: 1.0, range: None, looping: false }
    }
}

impl Playhead {
    pub fn is_moving(&self) -> bool {
        matches!(self.mode, Mode::Live | Mode::Replaying)
    }

    pub fn is_live(&self) -> bool {
        matches!(self.mode, Mode::Live | Mode::Waiting)
    }
}
