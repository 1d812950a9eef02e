//! What to draw in one frame.

use std::sync::Arc;

use eframe::egui::Color32;
use glam::{Affine3A, Vec2, Vec3};

use super::{Camera, Drawable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Look {
    /// In the model's own materials.
    Solid,
    /// Opaque and lit, in one colour.
    Tinted(Color32),
    /// See-through by the colour's alpha, and without a shadow. An opaque figure in the same place hides it.
    Ghost(Color32),
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    /// One matrix for each node of the rig, with scale, facing and position applied.
    pub world_from_node: Vec<Affine3A>,
    /// The weight of each of the rig's morph targets.
    pub morphs: Vec<f32>,
    pub look: Look,
}

/// A flat mark on the ground. Points are (x, z), and all sizes are in metres.
#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Line {
        points: Vec<Vec2>,
        width: f32,
        color: Color32,
    },
    Footprint {
        /// The middle of the sole.
        at: Vec2,
        /// Degrees: 0 is +Z and 90 is +X.
        heading: f32,
        length: f32,
        color: Color32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stage {
    pub sky: Color32,
    pub ground: Color32,
    /// The lines a metre apart. The finer ones are fainter.
    pub grid: Color32,
}

#[derive(Clone)]
pub(crate) struct Scene {
    pub drawable: Arc<Drawable>,
    pub camera: Camera,
    /// Of the character. It sizes the shadow and the fade of the grid.
    pub height: f32,
    pub figures: Vec<Figure>,
    /// The nodes whose meshes are left out.
    pub hidden: Vec<usize>,
    /// Later ones cover earlier ones.
    pub marks: Vec<Mark>,
    pub stage: Stage,
}

impl Scene {
    /// Where stage space has its origin in the world.
    pub(super) fn origin(&self) -> Vec3 {
        self.camera.target.with_y(0.0)
    }

    /// How far from the origin the ground has faded into the sky.
    pub(super) fn ground_radius(&self) -> f32 {
        (self.height * 8.0).max(self.camera.distance * 2.5)
    }
}
