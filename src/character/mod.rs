//! The models, and what is measured on them: all that posing needs.

mod engine;
mod flaws;
mod ground;

mod measured;
mod models;
pub(crate) mod motion;
mod smoothing;

pub(crate) use engine::{EngineRules, MixRule, Tracks};
pub(crate) use ground::{Ground, Placement, SpeedSource, Usage};
pub(crate) use measured::{Character, Fit, MeasuredClip, joint_transform};
pub(crate) use models::{BUNDLED_NAME, Models};
pub(crate) use smoothing::{LockTuning, SmootherTuning, Smoothing};
