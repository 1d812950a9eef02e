//! The 3D view.

mod earlier_run;
mod figures;
mod ground;
mod hud;

mod overlays;

use glam::{Vec3A, Vec3Swizzles};
use std::sync::Arc;

use eframe::egui::{Sense, Ui};
use glam::{Quat, Vec3};

use crate::character::Models;
use crate::character::motion::Body;
use crate::session::{Level, Task};
use crate::viewer::context::PanelContext;
use crate::viewer::render::{self, Camera, Drawable, Scene};
use crate::viewer::view::Model;
use crate::viewer::view::StageArea;
use crate::viewer::widgets::described;

const DEGREES_PER_POINT: f32 = 0.4;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let (id, rect) = ui.allocate_space(ui.available_size());
    let response = described(ui, rect, id, Sense::DRAG, || "3D view".to_owned());
    let stage = &mut cx.view.stage;
    stage.area =
        StageArea { rect: Some(rect), covered_at: ui.ctx().pointer_hover_pos().filter(|_| !response.hovered()) };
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
    let is_waiting = cx.session.is_waiting_for_a_game() && cx.session.take.input.entries.is_empty();
    if let Some(character) = cx.session.origin().character().filter(|_| !is_waiting)
        && let Some(drawable) = drawable(cx, &character.models)
    {
        let stage = &cx.view.stage;
        let (height, width) = (character.height() as f32, width_in_heights(&character.body));
        let right = Quat::from_rotation_y(stage.yaw.to_radians()) * Vec3::NEG_X;
        let mut posed = figures::pose(cx, character, right * height * width);
        let ground = cx.session.trace().ground_height(cx.session.tick()) + character.placement.floor;
        // The camera steps back for a narrow view, a row of figures, and an animal that is longer than it is tall.
        let [from, to] = posed.row;
        let distance = stage.distance * height * (width * (1.0 + 0.7 * (to - from)) / rect.aspect_ratio()).max(1.0);
        let target = posed.position.with_y(ground) + (right * width * (from + to) / 2.0 + Vec3::Y * 0.48) * height;
        let camera = Camera { target, yaw: stage.yaw, pitch: stage.pitch, distance };
        let (marks, joints) = (ground::marks(cx, height, posed.position), posed.figures[0].world_from_node.clone());
        // The renderer's ground is at 0.
        let nodes = posed.figures.iter_mut().flat_map(|figure| &mut figure.world_from_node);
        nodes.for_each(|world_from_node| world_from_node.translation.y -= ground);
        let scene = Scene {
            drawable,
            camera: Camera { target: target - Vec3::Y * ground, ..camera },
            height,
            figures: posed.figures,
            hidden: character.hidden.clone(),
            marks,
            stage: cx.palette.stage,
        };
        render::paint(&painter, rect, scene);
        overlays::paint(&painter, &camera, cx, &character.body, &joints);
    }
    if cx.session.origin().character().is_none() {
        cx.view.stage.model = None;
    }
    hud::show(ui, cx, rect);
}

fn width_in_heights(body: &Body) -> f32 {
    let joints = body.matrices().into_iter().zip(&body.shapes).filter(|(_, shapes)| **shapes);
    let middle =
        joints.clone().map(|(joint, _)| joint.translation).sum::<Vec3A>() / joints.clone().count().max(1) as f32;
    // A game that sends no root has its skeleton anywhere in the world.
    let middle = if middle.xz().length() > body.height { middle } else { Vec3A::ZERO };
    let reach = joints.map(|(joint, _)| (joint.translation - middle).xz().length()).fold(0.0, f32::max);
    (2.0 * reach / body.height).clamp(1.0, 3.0)
}

/// The character's meshes, once another thread has prepared them.
fn drawable(cx: &mut PanelContext, models: &Arc<Models>) -> Option<Arc<Drawable>> {
    cx.view.stage.model.take_if(|(known, _)| !Arc::ptr_eq(known, models));
    let (_, model) = cx.view.stage.model.get_or_insert_with(|| {
        let task_models = models.clone();
        (models.clone(), Model::Building(Task::spawn(&cx.session.waker, move || Drawable::new(&task_models.body.rig))))
    });
    match model {
        Model::Ready(drawable) => return Some(drawable.clone()),
        Model::Failed => {}
        Model::Building(task) => match task.poll()? {
            Ok(built) => {
                *model = Model::Ready(Arc::new(built));
                return drawable(cx, models);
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
