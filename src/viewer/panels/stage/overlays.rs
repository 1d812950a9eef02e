//! What is drawn over the 3D picture: the skeleton, a joint's trail and the findings at the playhead.

use eframe::egui::{Align2, Painter, Pos2, Rect, Stroke, vec2};
use glam::{Affine3A, Vec3};

use crate::analysis::Kind;
use crate::character::motion::Body;
use crate::viewer::context::PanelContext;
use crate::viewer::render::Camera;
use crate::viewer::theme::BODY;
use crate::viewer::widgets::paint;

const TRAIL_SECONDS: f64 = 0.6;
/// A pop is over in one tick, so its mark stays this much longer.
const LINGER_SECONDS: f64 = 0.5;
/// No finding that still shows began longer ago than this.
const LOOK_BACK_SECONDS: f64 = 3.0;
const MOST_LABELS: usize = 3;

type Project<'a> = &'a dyn Fn(Vec3) -> Option<Pos2>;

pub(super) fn paint(
    painter: &Painter,
    camera: &Camera,
    cx: &mut PanelContext,
    body: &Body,
    world_from_node: &[Affine3A],
) {
    let project = |point: Vec3| camera.project(painter.clip_rect(), point);
    if cx.view.preferences.skeleton {
        skeleton(painter, &project, cx, body, world_from_node);
    }
    trail(painter, &project, cx);
    findings(painter, &project, cx);
}

fn skeleton(painter: &Painter, project: Project, cx: &PanelContext, body: &Body, world_from_node: &[Affine3A]) {
    let at = |node: usize| project(world_from_node[node].translation.into());
    let is_joint = |node: usize| body.shapes[node] || body.rig.skins.iter().any(|skin| skin.joints.contains(&node));
    // Nodes above the hips sit on the ground, and a bone up from there would be no part of the body.
    let is_above_body = |node: usize| body.carries_body(node) && world_from_node[node].translation.y.abs() < 1e-3;
    let (outline, color) = (cx.palette.well.gamma_multiply(0.7), cx.palette.accent);
    for (index, node) in body.rig.skeleton.nodes.iter().enumerate().filter(|(index, _)| is_joint(*index)) {
        let Some(parent) = node.parent.filter(|parent| !is_above_body(*parent)) else { continue };
        if let Some((from, to)) = at(parent).zip(at(index)) {
            painter.line_segment([from, to], Stroke::new(3.5, outline));
            painter.line_segment([from, to], Stroke::new(1.5, color));
            painter.circle(to, 2.2, color, Stroke::new(1.0, outline));
        }
    }
}

fn trail(painter: &Painter, project: Project, cx: &mut PanelContext) {
    let (tick, reach) = (cx.session.tick(), cx.session.trace().clock.frames_in(TRAIL_SECONDS));
    let places = cx.view.joint.follow(cx.session, tick.saturating_sub(reach)..tick + reach + 1);
    let points: Vec<_> = places.into_iter().filter_map(|(tick, place)| Some((tick, project(place)?))).collect();
    painter
        .line(points.iter().map(|(_, point)| *point).collect(), Stroke::new(1.2, cx.palette.text.gamma_multiply(0.7)));
    for (point_tick, point) in points {
        painter.circle_filled(point, if point_tick == tick { 4.0 } else { 1.6 }, cx.palette.text);
    }
}

fn findings(painter: &Painter, project: Project, cx: &PanelContext) {
    let (tick, ticks) = (cx.session.tick(), |seconds: f64| cx.session.trace().clock.frames_in(seconds));
    let near = cx.session.take.replay.findings.within(tick.saturating_sub(ticks(LOOK_BACK_SECONDS))..tick + 1, 64);
    let shown = near.filter(|finding| finding.is_fault() && tick < finding.ticks.end + ticks(LINGER_SECONDS));
    let (red, mut taken) = (cx.palette.finding, vec![super::hud::keys_area(painter.clip_rect())]);
    for (finding, [from, to]) in shown.filter_map(|finding| Some((finding, finding.place?))).take(MOST_LABELS) {
        let Some((from, to)) = project(from).zip(project(to)) else { continue };
        painter.circle_stroke(from, 4.0, Stroke::new(1.5, red));
        if from.distance(to) > 8.0 {
            paint::arrow(painter, from, to, Stroke::new(2.0, red));
        }
        let text = format!("{} {}", finding.kind.label(), finding.kind.format(finding.value));
        let galley = painter.layout_no_wrap(text, BODY, red);
        let (marked, size) = (Rect::from_two_pos(from, to), galley.size() + vec2(6.0, 6.0));
        let below = Align2::CENTER_TOP.anchor_size(marked.center_bottom() + vec2(0.0, 16.0), size);
        let right = Align2::LEFT_CENTER.anchor_size(marked.right_center() + vec2(30.0, 0.0), size);
        let left = Align2::RIGHT_BOTTOM.anchor_size(marked.left_top() - vec2(10.0, 6.0), size);
        let is_free = |rect: &Rect| {
            painter.clip_rect().contains_rect(*rect) && !taken.iter().any(|other| other.intersects(*rect))
        };
        // Beside a mark on the ground, the label would cover the feet.
        let places = if finding.kind == Kind::FootSlide { [below, left, right] } else { [right, left, below] };
        if let Some(rect) = places.into_iter().find(is_free) {
            painter.rect_filled(rect, 3.0, cx.palette.well.gamma_multiply(0.85));
            painter.galley(rect.shrink(3.0).min, galley, red);
            taken.push(rect);
        }
    }
}
