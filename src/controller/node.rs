//! The kinds of node. The mixer sees only [`Node`].

use glam::DVec2;

use super::playhead::Playhead;
use super::{Clip, ClipId, PassedEvent};

/// What a node plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// No node is connected.
    Empty,
    /// One clip.
    Clip(ClipId),
    /// Two clips, mixed by shares that sum to 1.
    Blend {
        /// The two clips. They may be the same, and its events then fire once.
        clips: [ClipId; 2],
        /// Whether they share one normalized time.
        synced: bool,
    },
    /// The mixer's output on the tick before the switch, still.
    Frozen,
    /// That output, moving on at its last velocity, which decays.
    Extrapolated,
}

impl Source {
    /// Whether it holds a pose instead of playing clips.
    pub(crate) fn is_held(self) -> bool {
        matches!(self, Self::Frozen | Self::Extrapolated)
    }
}

/// A node at one tick: all that is needed to work out its pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Port {
    /// What it plays.
    pub source: Source,
    /// Normalized, and never wrapped.
    pub time: f64,
    /// A blend's time for its second clip. It equals `time` while they are synced.
    pub second_time: f64,
    /// A blend's share for its second clip.
    pub share: f32,
    /// The playback rate.
    pub speed: f32,
}

impl Port {
    pub(crate) const EMPTY: Self = Self { source: Source::Empty, time: 0.0, second_time: 0.0, share: 0.0, speed: 1.0 };

    /// Each clip that it plays, with that clip's own normalized time and its share.
    /// [`Clip::phase`] turns the time into the place to sample.
    pub fn layers(&self, clips: &[Clip]) -> impl Iterator<Item = (ClipId, f64, f32)> + use<> {
        let layers = match self.source {
            Source::Clip(clip) => [Some((clip, self.time, 1.0)), None],
            Source::Blend { clips: [first, second], .. } => [
                Some((first, self.time + shift(clips, first), 1.0 - self.share)),
                Some((second, self.second_time + shift(clips, second), self.share)),
            ],
            _ => [None, None],
        };
        layers.into_iter().flatten()
    }
}

fn shift(clips: &[Clip], id: ClipId) -> f64 {
    let clip = &clips[id.index()];
    if clip.looping { clip.phase_shift } else { 0.0 }
}

pub(super) struct Start {
    pub source: Source,
    pub speed: f64,
    pub share: f64,
    pub time: f64,
    /// What the mixer put out on the tick before.
    pub root_motion: DVec2,
}

pub(super) struct Step<'a> {
    pub clips: &'a [Clip],
    pub dt: f64,
    pub port: usize,
    pub min_event_weight: f64,
    pub events: &'a mut Vec<PassedEvent>,
}

pub(super) trait Node: std::fmt::Debug + Send + Sync {
    /// Replaces everything that the node held. Returns false, changing nothing, if it is of the wrong kind.
    fn restart(&mut self, start: &Start, clips: &[Clip]) -> bool;
    /// Returns the tick's root motion, times `weight`.
    fn advance(&mut self, weight: f64, step: &mut Step) -> DVec2;
    fn describe(&self) -> Port;
    fn source(&self) -> Source;
    fn speed(&self) -> f64;
    fn set_speed(&mut self, speed: f64);
    fn set_share(&mut self, _share: f64) {}
}

/// A new node of the kind that plays `source`, yet to be started.
pub(super) fn blank(source: Source) -> Option<Box<dyn Node>> {
    Some(match source {
        Source::Empty => return None,
        Source::Clip(_) => Box::new(Single { playhead: Playhead::UNUSED, speed: 1.0 }),
        Source::Blend { .. } => {
            Box::new(Blend { playheads: [Playhead::UNUSED; 2], times: [0.0; 2], synced: true, share: 0.0, speed: 1.0 })
        }
        Source::Frozen | Source::Extrapolated => Box::new(Held { source, root_motion: DVec2::ZERO }),
    })
}

#[derive(Debug)]
struct Single {
    playhead: Playhead,
    speed: f64,
}

impl Node for Single {
    fn restart(&mut self, start: &Start, clips: &[Clip]) -> bool {
        let Source::Clip(id) = start.source else { return false };
        *self = Self { playhead: Playhead::new(id, &clips[id.index()], start.time), speed: start.speed };
        true
    }

    fn advance(&mut self, weight: f64, step: &mut Step) -> DVec2 {
        let duration = step.clips[self.playhead.clip.index()].duration;
        self.playhead.advance_to(self.playhead.time + step.dt * self.speed / duration, weight, step)
    }

    fn describe(&self) -> Port {
        Port { source: self.source(), time: self.playhead.time, speed: self.speed as f32, ..Port::EMPTY }
    }

    fn source(&self) -> Source {
        Source::Clip(self.playhead.clip)
    }

    fn speed(&self) -> f64 {
        self.speed
    }

    fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
    }
}

#[derive(Debug)]
struct Blend {
    playheads: [Playhead; 2],
    /// Before each clip's phase shift.
    times: [f64; 2],
    synced: bool,
    share: f64,
    speed: f64,
}

impl Node for Blend {
    fn restart(&mut self, start: &Start, clips: &[Clip]) -> bool {
        let Source::Blend { clips: ids, synced } = start.source else { return false };
        let playheads = ids.map(|id| Playhead::new(id, &clips[id.index()], start.time + shift(clips, id)));
        *self = Self { playheads, times: [start.time; 2], synced, share: start.share, speed: start.speed };
        true
    }

    fn advance(&mut self, weight: f64, step: &mut Step) -> DVec2 {
        let [first, second] = [self.playheads[0].clip, self.playheads[1].clip];
        let shares = if first == second { [1.0, 0.0] } else { [1.0 - self.share, self.share] };
        let mut durations = [step.clips[first.index()].duration, step.clips[second.index()].duration];
        if self.synced {
            durations = [shares[0] * durations[0] + shares[1] * durations[1]; 2];
        }
        let mut root_motion = DVec2::ZERO;
        for (layer, playhead) in self.playheads.iter_mut().enumerate() {
            self.times[layer] += step.dt * self.speed / durations[layer];
            let time = self.times[layer] + shift(step.clips, playhead.clip);
            root_motion += playhead.advance_to(time, weight * shares[layer], step);
        }
        root_motion
    }

    fn describe(&self) -> Port {
        let [time, second_time] = self.times;
        Port { source: self.source(), time, second_time, share: self.share as f32, speed: self.speed as f32 }
    }

    fn source(&self) -> Source {
        Source::Blend { clips: [self.playheads[0].clip, self.playheads[1].clip], synced: self.synced }
    }

    fn speed(&self) -> f64 {
        self.speed
    }

    fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
    }

    fn set_share(&mut self, share: f64) {
        self.share = share;
    }
}

/// A frozen or extrapolated pose. It holds no pose: that is worked out from the tick of the switch, when looked at.
#[derive(Debug)]
struct Held {
    source: Source,
    root_motion: DVec2,
}

impl Node for Held {
    fn restart(&mut self, start: &Start, _: &[Clip]) -> bool {
        let fits = start.source.is_held();
        if fits {
            *self = Self { source: start.source, root_motion: start.root_motion };
        }
        fits
    }

    fn advance(&mut self, weight: f64, _: &mut Step) -> DVec2 {
        self.root_motion * weight
    }

    fn describe(&self) -> Port {
        Port { source: self.source, ..Port::EMPTY }
    }

    fn source(&self) -> Source {
        self.source
    }

    fn speed(&self) -> f64 {
        1.0
    }

    fn set_speed(&mut self, _: f64) {}
}
