//! The models, and what is measured on them: all that posing needs.

mod fit;
mod flaws;
mod ground;
mod lock;
mod measured;
mod models;
pub(crate) mod motion;
mod placement;

pub(crate) use ground::{Ground, SpeedSource, Usage};
pub(crate) use lock::{FootLock, Footfall, Holds, LET_GO, LockTuning, Moment};
pub(crate) use measured::{Character, MeasuredClip};
pub(crate) use models::{BUNDLED_NAME, Models};
pub(crate) use placement::Placement;

pub(crate) use fit::{Fit, joint_transform};
