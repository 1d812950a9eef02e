//! The camera, and the meshes that it looks at.

use std::sync::Arc;

use crate::character::Models;
use crate::session::Task;
use crate::viewer::render::Drawable;
pub(crate) struct StageState {
    /// In degrees.
    pub yaw: f32,
    pub is_hovered: bool,
    pub pitch: f32,
    /// In heights of the character.
    pub distance: f32,
    pub model: Option<(Arc<Models>, Model)>,
}

pub(crate) enum Model {
    Building(Task<Drawable>),
    Ready(Arc<Drawable>),
    Failed,
}

impl Default for StageState {
    fn default() -> Self {
        // From the front and to one side, where a stride reads best.
        Self { is_hovered: false, yaw: 130.0, pitch: 13.0, distance: 2.5, model: None }
    }
}

impl StageState {
    pub fn yaw(&self) -> f64 {
        self.yaw.into()
    }

    #[cfg(test)]
    pub fn distance(&self) -> f32 {
        self.distance
    }

    pub fn is_preparing(&self) -> bool {
        matches!(self.model, Some((_, Model::Building(_))))
    }

    /// What the open character's meshes could not show.
    pub fn warnings(&self) -> &[String] {
        match &self.model {
            Some((_, Model::Ready(drawable))) => drawable.warnings(),
            _ => &[],
        }
    }
}
