use std::sync::Arc;

use super::Fit;
use super::FootLock;
use super::{Models, Placement, SpeedSource};
use crate::character::motion::{Body, Examined, Feet, Travel};
use crate::rig::Event;
use crate::rig::pose::Part;

/// A clip as it will be played: cut or joined, with its way over the ground.
#[derive(Clone, Debug)]
pub(crate) struct MeasuredClip {
    pub motion: Arc<Examined>,
    /// Where the clip's own time axis begins, in seconds.
    pub start: f64,
    /// With times on that axis.
    pub events: Vec<Event>,
    pub looping: bool,
    /// Whether it does not loop only because it ends far from where it began.
    pub is_guessed_to_play_once: bool,
    /// In the character's space.
    pub travel: Travel,
    /// In metres a second: the mean, or for an in-place run-stop the speed it starts at.
    pub ground_speed: f64,
    pub speed_source: SpeedSource,
    /// The clip that it is blended with in step, by its place among the character's.
    pub partner: Option<usize>,
}

/// Models that have been stood on the ground, with their feet found and their clips measured.
#[derive(Clone, Debug)]
pub(crate) struct Character {
    pub models: Arc<Models>,
    /// The models' own.
    pub body: Arc<Body>,
    /// The last one is the rest pose.
    pub clips: Vec<MeasuredClip>,
    pub placement: Placement,
    pub feet: Arc<Feet>,
    /// The nodes whose meshes are not drawn.
    pub hidden: Vec<usize>,
    /// How it takes the poses of frames that carry one.
    pub fit: Option<Fit>,
    /// The clip that it stands in, by its place among them.
    pub idle: Option<usize>,
    pub lock: Option<Arc<FootLock>>,
}

impl Character {
    /// In metres.
    pub fn height(&self) -> f64 {
        f64::from(self.body.height) * self.placement.scale
    }

    /// What it takes to place the soles, and to lock them.
    pub fn legs_part(&self) -> Part {
        let joints =
            self.lock.iter().flat_map(|lock| lock.legs.legs.iter().flatten()).flat_map(|leg| [leg.knee, leg.foot]);
        let mut nodes: Vec<usize> = self.feet.points.iter().map(|point| point.node).chain(joints).collect();
        nodes.dedup();
        Part::placing(&self.body.rig.skeleton, nodes.into_iter())
    }

    pub fn node_name(&self, node: usize) -> &str {
        &self.body.rig.skeleton.nodes[node].name
    }

    pub fn foot_names(&self) -> Vec<&str> {
        self.feet.feet.iter().map(|foot| self.node_name(foot.node)).collect()
    }
}

impl MeasuredClip {
    /// Each foot's name with the seconds for which it is planted, on the clip's own axis. A contact across a loop's seam is two.
    pub fn contacts<'a>(&'a self, character: &'a Character) -> impl Iterator<Item = (&'a str, [f64; 2])> {
        let track = &self.motion.track;
        let time = move |step: usize| self.start + self.motion.length * step as f64 / track.steps as f64;
        character.foot_names().into_iter().zip(&track.feet).flat_map(move |(name, foot)| {
            let runs = foot
                .planted
                .chunk_by(|a, b| a == b)
                .scan(0, |end, run| Some((run[0], std::mem::replace(end, *end + run.len()), *end)));
            runs.filter(|run| run.0).map(move |(_, from, to)| (name, [time(from), time(to)]))
        })
    }
}
