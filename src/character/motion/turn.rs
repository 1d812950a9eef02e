//! Finding how far a clip turns the body's root.

use glam::{Affine3A, DVec2, Vec3};

use super::{Body, Feet, Motion, Travel, root, turned, wrap_degrees};
use crate::rig::pose::orientation;

/// A root that ends this many degrees further round has turned. Hips swing, so they need more.
const ROOT_TURNED: f64 = 5.0;
const HIPS_TURNED: f64 = 25.0;
const KNOTS: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Turning {
    pub node: usize,
    /// The yaw by phase, in degrees, as each offset's X.
    pub yaw: Travel,
}

impl Turning {
    pub fn find(body: &Body, feet: &Feet, motion: &Motion) -> Option<Self> {
        if f64::from(motion.ends.turn.abs()) <= ROOT_TURNED {
            return None;
        }
        let chain: Vec<usize> = (0..body.shapes.len()).filter(|node| root::carries_all(body, feet, *node)).collect();
        let (mut pose, mut matrices) = (body.rest_pose(), body.matrices());
        let sample = |knot: usize| {
            motion.sample(body, knot as f64 / KNOTS as f64, &mut pose);
            body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut matrices);
            chain.iter().map(|node| orientation(&matrices[*node])).collect::<Vec<_>>()
        };
        let samples: Vec<_> = (0..=KNOTS).map(sample).collect();
        chain.iter().enumerate().find_map(|(place, &node)| {
            let turns = samples.iter().map(|sample| sample[place] * samples[0][place].inverse());
            // A node that falls over has no heading.
            turns.clone().all(|turn| (turn * Vec3::Y).y > 0.7).then_some(())?;
            let yaws =
                turns.map(|turn| 2.0 * libm::atan2(turn.y.into(), turn.w.into()).to_degrees()).scan(0.0, |sum, yaw| {
                    *sum += wrap_degrees(yaw - *sum);
                    Some(*sum)
                });
            let yaw = Travel::through(yaws.enumerate().map(|(knot, yaw)| (knot as f64 / KNOTS as f64, DVec2::X * yaw)));
            let least = if place + 1 == chain.len() { HIPS_TURNED } else { ROOT_TURNED };
            (wrap_degrees(yaw.per_lap().x).abs() > least).then_some(Self { node, yaw })
        })
    }

    /// A clip's travel with each step in the space of a character that turns with it.
    pub fn straighten(&self, travel: &Travel) -> Travel {
        let phase = |knot: f64| knot / KNOTS as f64;
        let knots = (1..=KNOTS).map(|knot| knot as f64).scan(DVec2::ZERO, |sum, knot| {
            *sum += turned(
                travel.at(phase(knot), false) - travel.at(phase(knot - 1.0), false),
                -self.yaw.at(phase(knot - 0.5), false).x,
            );
            Some((phase(knot), *sum))
        });
        if travel.is_still() {
            Travel::default()
        } else {
            Travel::through([(0.0, DVec2::ZERO)].into_iter().chain(knots))
        }
    }
}
