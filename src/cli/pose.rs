use clap::Args;
use glam::Mat4;
use serde_json::json;

use super::common::{Files, Verdict, print_json, warn};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::rig::pose::reference::PlainPose;
use crate::rig::pose::skin;

/// Print each node's world matrix as JSON, at rest or in one clip as authored
#[derive(Args)]
#[command(after_help = "Example:\n  fadescope pose hero.glb --clip Walk --time 0.4")]
pub(super) struct Pose {
    #[command(flatten)]
    files: Files,
    /// The clip's name, or '#2' for its index
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// On the file's own time axis; the clip's start if left out
    #[arg(long, value_name = "SECONDS", requires = "clip", allow_negative_numbers = true)]
    time: Option<f64>,
}

impl Pose {
    pub fn run(self) -> Result<Verdict> {
        if self.time.is_some_and(|time| !time.is_finite()) {
            return Err(Error::new("expected a number of seconds").at("--time"));
        }
        let plan = self.files.plan()?;
        warn(&plan.character.models.warnings);
        let rig = &plan.character.body.rig;
        let pose = match &self.clip {
            Some(name) => as_authored(&plan, name, self.time).map_err(|cause| Error::new(cause).at("--clip"))?,
            None => PlainPose::rest(&rig.skeleton),
        };
        let matrices = pose.model_from_nodes(&rig.skeleton);
        let mut nodes: Vec<_> = rig.skeleton.nodes.iter().zip(&matrices).collect();
        nodes.sort_by_key(|(node, _)| node.file_index);
        let nodes = nodes.into_iter().map(|(node, matrix)| {
            json!({ "index": node.file_index, "name": node.name, "world": Mat4::from(*matrix).to_cols_array() })
        });
        let bounds = skin::bounds(rig, &matrices, &pose.morphs);
        let bounds = bounds.map(|bounds| json!({ "min": bounds.min.to_array(), "max": bounds.max.to_array() }));
        print_json(&json!({ "nodes": nodes.collect::<Vec<_>>(), "bounds": bounds })).map(|()| Verdict::Fine)
    }
}

fn as_authored(plan: &Plan, name: &str, time: Option<f64>) -> Result<PlainPose, String> {
    let (rig, facts) = (&plan.character.body.rig, &plan.character.clips[plan.find_clip(name)?.index()]);
    let place = facts.motion.locate(time.map_or(0.0, |time| time - facts.start));
    Ok(match place {
        Some((part, time)) => {
            PlainPose::sample(&rig.skeleton, plan.character.body.clip_of(&facts.motion.spans[part]), time)
        }
        None => PlainPose::rest(&rig.skeleton),
    })
}
