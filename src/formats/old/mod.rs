//! Reading the recordings of earlier versions. Nothing writes them.
//!
//! | version | holds |
//! |---|---|
//! | 1 | a take of the built-in player, with its trace as rows in that player's terms |
//! | 2 | a game's run: one line of what the user added, and then a capture |
//! | 3 | a machine's take, laid out as version 1 but with no trace |

mod rows;

use std::sync::Arc;

pub(super) use rows::PlayerRows;
use serde::Deserialize;

use super::recording::ModelEntry;
use super::recording::columns::millionths;
use crate::error::Result;
use crate::plan::Plan;
use crate::setup::{Edit, Key};
use crate::trace::Frame;

/// The player of version 1 left each root's turn in the pose. This pins that, unless the setup says otherwise.
pub(super) fn with_turns_baked(plan: Arc<Plan>) -> Result<Arc<Plan>> {
    let turning = plan.clip_ids().map(|id| plan.clip(id)).filter(|clip| !clip.turn.is_still());
    let keys = turning.map(|clip| Key::new(&["clips", clip.name(), "bake_turn"]));
    let edits: Vec<Edit> = keys.filter(|key| !plan.setup.has(key)).map(|key| Edit::set(key, true)).collect();
    if edits.is_empty() { Ok(plan) } else { plan.edited(&edits) }
}

/// The first line of version 2.
#[derive(Deserialize)]
pub(super) struct GameHeader {
    pub setup: String,
    #[serde(default)]
    pub remix: bool,
    pub from: Option<f64>,
    /// Each marker's time and name.
    pub markers: Vec<(f64, String)>,
    pub models: Vec<ModelEntry>,
}

/// In place of a stretch of trace, version 3 has its last frame's place, heading and params, and each layer's time, in
/// millionths.
pub(super) fn is_summary_of(stretch: &str, frame: Frame) -> bool {
    let params = (0..frame.legend.params.len()).map(|param| frame.param(param));
    let times = frame.layers().map(|layer| layer.current().time);
    let summary = [frame.x, frame.z, frame.heading].into_iter().chain(params).chain(times).map(millionths);
    serde_json::from_str::<Vec<i64>>(stretch).is_ok_and(|stored| stored.into_iter().eq(summary))
}
