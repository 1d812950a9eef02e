//! The 3D view.

mod figures;
mod ground;
mod hud;
mod joint_path;
mod overlays;

use std::sync::Arc;

use eframe::egui::{Sense, Ui};
use glam::{Quat, Vec3};

use crate::session::{Level, Task};
use crate::sim::{Character, Plan};
use crate::viewer::render::{self, Camera, Drawable, Scene};
use crate::viewer::state::Cx;
use crate::viewer::widgets::described;
pub(crate) use joint_path::JointPath;

const DEGREES_PER_POINT: f32 = 0.4;

pub(crate) struct StageState {
    /// In degrees.
    yaw: f32,
    pitch: f32,
    /// In heights of the character.
    distance: f32,
    model: Option<(Arc<Character>, Model)>,
}

enum Model {
    Building(Task<Drawable>),
    Ready(Arc<Drawable>),
    Failed,
}

impl Default for StageState {
    fn default() -> Self {
        // From the front and to one side, where a stride reads best.
        Self { yaw: 130.0, pitch: 13.0, distance: 2.5, model: None }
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
        matches!(self.model, None | Some((_, Model::Building(_))))
    }

    /// What the open character's meshes could not show.
    pub fn warnings(&self) -> &[String] {
        match &self.model {
            Some((_, Model::Ready(drawable))) => drawable.warnings(),
            _ => &[],
        }
    }
}

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    let (id, rect) = ui.allocate_space(ui.available_size());
    let response = described(ui, rect, id, Sense::DRAG, || "3D view".to_owned());
    let stage = &mut cx.view.stage;
    stage.yaw = (stage.yaw - response.drag_delta().x * DEGREES_PER_POINT + 180.0).rem_euclid(360.0) - 180.0;
    stage.pitch = (stage.pitch + response.drag_delta().y * DEGREES_PER_POINT).clamp(-5.0, 88.0);
    if response.hovered() {
        // With Shift, the run key, egui turns the wheel sideways.
        let zoom = ui.input(|input| {
            input.zoom_delta() * ((input.smooth_scroll_delta().x + input.smooth_scroll_delta().y) / 400.0).exp()
        });
        stage.distance = (stage.distance / zoom).clamp(0.5, 20.0);
    }

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 0.0, cx.palette.stage.sky);
    if let Some(drawable) = drawable(cx).filter(|_| cx.session.take.replay.has_models()) {
        let (plan, stage) = (cx.session.take.plan(), &cx.view.stage);
        let (height, width) = (plan.height() as f32, width_in_heights(plan));
        let right = Quat::from_rotation_y(stage.yaw.to_radians()) * Vec3::NEG_X;
        let posed = figures::pose(cx, right * height * width);
        // The camera steps back for a narrow view, a row of figures, and an animal that is longer than it is tall.
        let [from, to] = posed.row;
        let distance = stage.distance * height * (width * (1.0 + 0.7 * (to - from)) / rect.aspect_ratio()).max(1.0);
        let target = posed.position + (right * width * (from + to) / 2.0 + Vec3::Y * 0.48) * height;
        let camera = Camera { target, yaw: stage.yaw, pitch: stage.pitch, distance };
        let (marks, joints) = (ground::marks(cx, posed.position), posed.figures[0].world_from_node.clone());
        let scene = Scene {
            drawable,
            camera,
            height,
            figures: posed.figures,
            hidden: plan.hidden.clone(),
            marks,
            stage: cx.palette.stage,
        };
        render::paint(&painter, rect, scene);
        overlays::paint(&painter, &camera, cx, &joints);
    }
    hud::show(ui, cx, rect);
}

fn width_in_heights(plan: &Plan) -> f32 {
    let body = &plan.character.body;
    let joints = body.matrices().into_iter().zip(&body.shapes).filter(|(_, shapes)| **shapes);
    let reach = joints.map(|(joint, _)| joint.translation.x.hypot(joint.translation.z)).fold(0.0, f32::max);
    (2.0 * reach / body.height).clamp(1.0, 3.0)
}

/// The character's meshes, once another thread has prepared them.
fn drawable(cx: &mut Cx) -> Option<Arc<Drawable>> {
    let character = &cx.session.take.plan().character;
    cx.view.stage.model.take_if(|(known, _)| !Arc::ptr_eq(known, character));
    let (_, model) = cx.view.stage.model.get_or_insert_with(|| {
        let own = character.clone();
        (character.clone(), Model::Building(Task::spawn(&cx.session.waker, move || Drawable::new(&own.body.rig))))
    });
    match model {
        Model::Ready(drawable) => return Some(drawable.clone()),
        Model::Failed => {}
        Model::Building(task) => match task.poll()? {
            Ok(built) => {
                *model = Model::Ready(Arc::new(built));
                return drawable(cx);
            }
            Err(error) => {
                *model = Model::Failed;
                cx.send(move |session| {
                    session.notices.add(Level::Error, format!("cannot draw the character: {error}"))
                });
            }
        },
    }
    None
}
