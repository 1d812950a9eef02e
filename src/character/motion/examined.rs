//! A motion, with what is worked out about it only when asked for.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::health::frame_times;
use super::repair::Keys;
use super::{Body, Feet, FlawKind, Health, Legs, Motion, Repair, Turning};

#[derive(Debug)]
pub(crate) struct Examined {
    motion: Motion,
    health: OnceLock<Health>,
    turning: OnceLock<Option<Turning>>,
    /// The last few repairs, since a search tries each again and again.
    repairs: Mutex<Vec<(Repair, Arc<Self>)>>,
}

impl Examined {
    pub fn new(motion: Motion) -> Self {
        Self { motion, health: OnceLock::new(), turning: OnceLock::new(), repairs: Mutex::default() }
    }

    /// `feet` must be the feet that the motion was measured with.
    pub fn health(&self, body: &Body, feet: &Feet) -> &Health {
        self.health.get_or_init(|| Health::examine(body, feet, &self.motion))
    }

    /// `None` unless the clip turns the body's root.
    pub fn turning(&self, body: &Body, feet: &Feet) -> Option<&Turning> {
        self.turning.get_or_init(|| Turning::find(body, feet, &self.motion)).as_ref()
    }

    /// The part of a loop that is left without a held frame at either end. `None` for a clip with root motion,
    /// whose travel would still pause.
    pub fn unheld_phases(&self, body: &Body, feet: &Feet) -> Option<[f64; 2]> {
        if self.travel.is_some() {
            return None;
        }
        let held = self.health(body, feet).flaws.iter().find(|flaw| flaw.kind == FlawKind::HeldFrame)?;
        Some(if held.phase == 0.0 { [frame_times(body, self)[1] / self.length, 1.0] } else { [0.0, held.phase] })
    }

    pub fn repaired(&self, body: &Body, feet: &Feet, legs: &Legs, repair: Repair) -> Arc<Self> {
        let repairs = &mut *self.repairs.lock();
        if let Some((_, known)) = repairs.iter().find(|(known, _)| *known == repair) {
            return known.clone();
        }
        let is_mended = repair.looping && (repair.closes_seam || repair.plants_on.is_some());
        let unheld = is_mended.then(|| self.unheld_phases(body, feet)).flatten();
        let closed = (repair.closes_seam || repair.unturns.is_some() || unheld.is_some()).then(|| {
            let mut keys = Keys::of(body, self);
            repair.unturns.iter().for_each(|turning| keys.take_out(body, turning));
            unheld.into_iter().for_each(|phases| keys.stretch(phases));
            if repair.closes_seam {
                keys.close_seam();
            }
            self.with_keys(body, feet, keys.into_clip(body))
        });
        let motion = match (closed, &repair.plants_on) {
            (Some(closed), None) => closed,
            (closed, ground) => {
                let motion = closed.as_ref().unwrap_or(self);
                let mut keys = Keys::of(body, motion);
                ground.iter().for_each(|ground| keys.plant_feet(body, (feet, legs), motion, ground, repair.looping));
                self.with_keys(body, feet, keys.into_clip(body))
            }
        };
        let repaired = Arc::new(Self::new(motion));
        repairs.truncate(3);
        repairs.insert(0, (repair, repaired.clone()));
        repaired
    }
}

impl Deref for Examined {
    type Target = Motion;

    fn deref(&self) -> &Motion {
        &self.motion
    }
}
