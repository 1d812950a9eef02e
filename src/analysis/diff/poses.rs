//! Comparing where two runs put their joints, which no column shows.

use std::collections::HashMap;

use glam::{Affine3A, DQuat, DVec3};

use super::alignment::Alignment;
use super::outcome::{Gap, Outcome};
use crate::character::{Character, joint_transform};
use crate::posing::Poser;
use crate::rig::pose::{Pose, orientation};
use crate::trace::Trace;

/// A joint's turn counts as the way of a point this many metres from it.
const LEVER: f64 = 0.05;

/// A run's joints in the world: as a game drew them, or as a character's clips put them.
pub(crate) struct Poses<'a> {
    trace: &'a Trace,
    /// The tick of the table's first row.
    first_tick: usize,
    posing: Option<Posing<'a>>,
}

struct Posing<'a> {
    character: &'a Character,
    poser: Poser<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
}

impl<'a> Poses<'a> {
    /// `None` if the trace carries no poses, and there is no character to give it any.
    pub fn new(trace: &'a Trace, character: Option<&'a Character>, first_tick: usize) -> Option<Self> {
        let posing = character.filter(|_| !trace.has_poses()).map(|character| {
            let poser = Poser::new(character, trace);
            Posing { character, pose: poser.blank(), poser, matrices: character.body.matrices() }
        });
        (trace.has_poses() || posing.is_some()).then_some(Self { trace, first_tick, posing })
    }

    fn names(&self) -> Vec<&'a str> {
        match &self.posing {
            Some(posing) => (0..posing.matrices.len()).map(|node| posing.character.node_name(node)).collect(),
            None => self.trace.legend.joints.iter().map(|joint| joint.name.as_str()).collect(),
        }
    }

    fn on(&mut self, row: usize) -> Vec<(DVec3, DQuat)> {
        let (tick, frame) = (self.first_tick + row, self.trace.frame(self.first_tick + row));
        let (root, heading) =
            (DVec3::new(frame.x, frame.y.into(), frame.z), DQuat::from_rotation_y(frame.heading.to_radians()));
        let in_world =
            |(at, turn): (glam::Vec3, glam::Quat)| (root + heading * at.as_dvec3(), heading * turn.as_dquat());
        let Some(Posing { poser, pose, matrices, .. }) = &mut self.posing else {
            let pose = &self.trace.poses[tick];
            return (0..pose.len() / 7).map(|joint| in_world(joint_transform(pose, joint))).collect();
        };
        poser.output(tick, pose);
        poser.place(pose, Affine3A::IDENTITY, matrices);
        matrices.iter().map(|matrix| in_world((matrix.translation.into(), orientation(matrix)))).collect()
    }
}

/// `None` if no joint has the same name in both.
pub(super) fn compare(mut runs: [Poses; 2], alignment: &Alignment, tolerance: f64) -> Option<Outcome> {
    let [in_a, in_b] = runs.each_ref().map(|run| once_each(run.names()));
    let mut shared: Vec<([usize; 2], &str)> =
        in_a.iter().filter_map(|(name, a)| Some(([(*a)?, (*in_b.get(name)?)?], *name))).collect();
    shared.sort_unstable();
    shared.first()?;
    // Engines give a joint different axes, so turns are compared only between runs with the very same joints.
    let lever = if runs[0].names() == runs[1].names() { LEVER } else { 0.0 };
    let apart = |(a, a_turn): (DVec3, DQuat), (b, b_turn): (DVec3, DQuat)| {
        let between = a_turn.normalize().inverse() * b_turn.normalize();
        a.distance(b).max(2.0 * lever * between.xyz().length())
    };
    let mut outcome = Outcome::default();
    for probe in &alignment.probes {
        let [probed, other] = probe.side.put_first(runs.each_mut());
        let (pose, around): (_, Vec<_>) =
            (probed.on(probe.row), probe.against.clone().map(|row| other.on(row)).collect());
        let gap = |&(joints, name): &([usize; 2], _)| {
            let [joint, in_other] = probe.side.put_first(joints);
            // Between two frames, a joint may be as far from either as they are from each other.
            let unknown = apart(around[0][in_other], around[around.len() - 1][in_other]);
            let nearest = around.iter().map(|other| apart(pose[joint], other[in_other])).fold(f64::INFINITY, f64::min);
            ((nearest - unknown).max(0.0), name, [pose[joint].0, around[0][in_other].0])
        };
        let Some((size, name, places)) = shared.iter().map(gap).max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        if size > outcome.largest.map_or(1e-6, |largest| largest.size) {
            outcome.largest = Some(Gap { size, time: probe.time, values: None });
        }
        if size > tolerance {
            let shown = |at: DVec3| format!("`{name}` at ({:.4}, {:.4}, {:.4})", at.x, at.y, at.z);
            outcome.add_mismatch(probe.time, || probe.side.put_first(places).map(shown));
        }
    }
    Some(outcome)
}

/// Each name with its place, or with none if it comes twice.
fn once_each(names: Vec<&str>) -> HashMap<&str, Option<usize>> {
    let mut places = HashMap::new();
    for (place, name) in names.into_iter().enumerate() {
        places.entry(name).and_modify(|place| *place = None).or_insert(Some(place));
    }
    places
}
