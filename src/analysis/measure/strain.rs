//! What a cure must not buy a clean report with: sharper moves, or feet that hover.

use glam::Vec3;

use crate::character::Character;
use crate::character::motion::{CONTACT_HEIGHT, SolePoint};
use crate::posing::Poser;
use crate::trace::Trace;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strain {
    /// The largest change of any joint's velocity in the world from one tick to the next, a switch's pop aside.
    pub sharpest: f64,
    /// The share of the time that each foot is on the floor, and that any is.
    pub grounded: f64,
    pub supported: f64,
}

impl Strain {
    pub fn of(character: &Character, trace: &Trace) -> Self {
        let (mut poser, mut matrices, body) =
            (Poser::new(character, trace), character.body.matrices(), &character.body);
        let (mut pose, mut motion) = (poser.blank(), vec![(Vec3::ZERO, Vec3::ZERO); matrices.len()]);
        let (mut sharpest, mut down, mut supported, mut calm_from) = (0.0f32, 0, 0, 2);
        let (scale, low) = (
            character.placement.scale as f32,
            character.placement.floor + 2.0 * CONTACT_HEIGHT * character.height() as f32,
        );
        for tick in (0..trace.len()).filter(|tick| trace.clock.step(*tick) > 0.0) {
            let (frame, rate) = (trace.frame(tick), trace.clock.per_second(tick) as f32);
            poser.output(tick, &mut pose);
            poser.place(&pose, frame.world_from_character(), &mut matrices);
            if frame.teleport || poser.popped_to(tick).is_some() {
                calm_from = tick + 2;
            }
            for ((place, velocity), matrix) in
                motion.iter_mut().zip(&matrices).zip(&body.shapes).filter_map(|(joint, shapes)| shapes.then_some(joint))
            {
                let now = (Vec3::from(matrix.translation) - *place) * rate;
                sharpest = sharpest.max(if tick >= calm_from { now.distance_squared(*velocity) } else { 0.0 });
                (*place, *velocity) = (matrix.translation.into(), now);
            }
            let is_down =
                |points: &[SolePoint]| points.iter().any(|point| point.position(&matrices, scale).y - frame.y <= low);
            let feet =
                character.feet.feet.iter().filter(|foot| is_down(&character.feet.points[foot.points.clone()])).count();
            (down, supported) = (down + feet, supported + feet.min(1));
        }
        Self {
            sharpest: sharpest.sqrt().into(),
            supported: supported as f64 / trace.len().max(1) as f64,
            grounded: down as f64 / (trace.len() * character.feet.feet.len()).max(1) as f64,
        }
    }
}
