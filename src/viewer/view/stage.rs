//! The camera, and the meshes that it looks at.

use std::sync::Arc;

use crate::character::Models;
use crate::session::Task;
use crate::viewer::render::Drawable;
use eframe::egui::{Context, Order, Pos2, Rect};

pub(crate) struct StageState {
    /// In degrees.
    pub yaw: f32,
    pub area: StageArea,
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
        Self { area: StageArea::default(), yaw: 130.0, pitch: 13.0, distance: 2.5, model: None }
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

/// Where the 3D view was on the last frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct StageArea {
    pub rect: Option<Rect>,
    /// Where the pointer was, if it was over something else.
    pub covered_at: Option<Pos2>,
}

impl StageArea {
    /// By the click's own place, since the pointer may arrive, press and let go within one frame.
    pub fn takes_a_click(&self, ctx: &Context, at: Pos2) -> bool {
        self.rect.is_some_and(|rect| rect.contains(at))
            && self.covered_at != Some(at)
            && ctx.layer_id_at(at).is_none_or(|layer| layer.order == Order::Background)
    }
}
