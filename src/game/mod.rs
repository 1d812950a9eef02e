//! A run from the user's own game: its frames as they were reported, a character to show them on, and its remix.

mod assets;
mod axes;
mod binding;
mod builder;
mod fade_fit;
mod feed;
mod follower;
mod gap;
mod geometry;
mod layer_report;
mod lost;
mod names;
mod own_character;
mod remix;
mod report;
mod run;
mod skeleton;
mod slot_table;
mod standing;
mod switches;
#[cfg(test)]
mod tests;

pub(crate) use assets::{Asset, Assets, Surface, Tree, TreeLayer, TreeNode};
pub(crate) use builder::Builder;
pub(crate) use feed::Feed;
pub(crate) use follower::Follower;
#[cfg(feature = "viewer")]
pub(crate) use gap::Miss;
pub(crate) use gap::RemixGap;
pub(crate) use geometry::best_yaw;
pub(crate) use lost::follows_lost_frames;
pub(crate) use names::is_a_held_pose;
pub(crate) use report::{
    About, ClipReport, FRAMES_DROPPED, LayerReport, LeafReport, NAN_IN, Placing, Report, SwitchReport,
};
pub(crate) use run::Game;
pub(crate) use standing::is_rebuildable;
