//! All that an expression can read.

use crate::player::Keys;
use crate::trace::SLACK;

/// What `since` gives before a key's first press.
const NEVER: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Variable {
    Moving,
    Horizontal,
    Vertical,
    Dt,
    Time,
    Seconds,
    Fading,
    Heading,
    CameraYaw,
    Height,
    Grounded,
}

impl Variable {
    pub const NAMED: [(&str, Self); 11] = [
        ("moving", Self::Moving),
        ("h", Self::Horizontal),
        ("v", Self::Vertical),
        ("dt", Self::Dt),
        ("time", Self::Time),
        ("seconds", Self::Seconds),
        ("fading", Self::Fading),
        ("heading", Self::Heading),
        ("camera_yaw", Self::CameraYaw),
        ("height", Self::Height),
        ("grounded", Self::Grounded),
    ];
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    pub params: Vec<f64>,
    pub tick: usize,
    pub dt: f64,
    /// The keys held on this tick, and on the one before.
    pub keys: [Keys; 2],
    /// The tick of each key's last press.
    presses: Vec<(Keys, usize)>,
    pub axes: [f64; 2],
    pub moving: bool,
    pub heading: f64,
    pub camera_yaw: f64,
    pub height: f64,
    pub layers: Vec<Progress>,
}

/// How far a state has got.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub state: Option<usize>,
    /// Its node's normalized time, after its last advance and before it.
    pub time: f64,
    pub earlier: f64,
    pub ticks: usize,
    pub loops: bool,
    pub is_fading: bool,
    /// A bit for each event that an expression names: those that the last advance passed, and all so far.
    pub events: u64,
    pub events_so_far: u64,
}

impl Facts {
    pub fn new(params: Vec<f64>, dt: f64, layers: usize) -> Self {
        Self { params, dt, layers: vec![Progress::default(); layers], ..Self::default() }
    }

    #[inline]
    pub fn hold(&mut self, keys: Keys) {
        let pressed = keys.without(self.keys[0]);
        self.keys = [keys, self.keys[0]];
        if pressed != Keys::NONE {
            self.presses.retain(|(key, _)| !pressed.contains(*key));
            self.presses.extend(pressed.each().map(|key| (key, self.tick)));
        }
    }

    pub fn since(&self, key: Keys) -> f64 {
        let press = self.presses.iter().find(|(pressed, _)| *pressed == key);
        press.map_or(NEVER, |(_, tick)| (self.tick - tick) as f64 * self.dt)
    }

    #[inline]
    pub fn read(&self, variable: Variable, progress: &Progress) -> f64 {
        match variable {
            Variable::Moving => self.moving.into(),
            Variable::Horizontal => self.axes[0],
            Variable::Vertical => self.axes[1],
            Variable::Dt => self.dt,
            Variable::Time => progress.time,
            Variable::Seconds => progress.ticks as f64 * self.dt,
            Variable::Fading => progress.is_fading.into(),
            Variable::Heading => self.heading,
            Variable::CameraYaw => self.camera_yaw,
            Variable::Height => self.height,
            Variable::Grounded => (self.height <= 0.0).into(),
        }
    }
}

impl Progress {
    pub fn passed(&self, mark: f64) -> bool {
        let laps = if self.loops && mark < 1.0 { (self.time + SLACK - mark).floor().max(0.0) } else { 0.0 };
        self.earlier < mark + laps - SLACK && mark + laps <= self.time + SLACK
    }
}
