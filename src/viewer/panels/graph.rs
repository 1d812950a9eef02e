//! The node graph at the playhead: clips, nodes, the mixer's two ports and the output.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, lerp, pos2, vec2};

use crate::controller::{Port, Source};
use crate::trace::{Legend, Row};
use crate::viewer::state::Cx;
use crate::viewer::theme::{BODY, DIGITS, Palette, SMALL};
use crate::viewer::widgets::{described, ends, paint};

/// Where the columns begin and end, as shares of the width.
const CLIPS: [f32; 2] = [0.0, 0.19];
const NODES: [f32; 2] = [0.295, 0.575];
const MIXER: [f32; 2] = [0.68, 0.875];

struct Graph<'a> {
    ui: &'a Ui,
    painter: &'a Painter,
    palette: &'a Palette,
    legend: &'a Legend,
    row: &'a Row,
    area: Rect,
}

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    let row = cx.session.row();
    let pool = |ui: &mut Ui, _: &mut ()| {
        let tip = "Released nodes that wait to be used again, so that steady play allocates nothing";
        ui.monospace(format!("pool: {} free", row.pooled_nodes)).on_hover_text(tip);
    };
    ends(ui, &mut (), pool, |ui, _| ui.strong("Graph"));
    let (_, well) = ui.allocate_space(ui.available_size());
    let painter = &ui.painter_at(well);
    painter.rect_filled(well, 4.0, cx.palette.well);
    let area = Rect::from_center_size(well.center(), vec2(well.width() - 16.0, (well.height() - 12.0).min(210.0)));
    let graph = Graph { ui, painter, palette: cx.palette, legend: &cx.session.trace().legend, row, area };
    graph.mixer();
    (0..2).for_each(|port| graph.port(port));
}

impl Graph<'_> {
    fn rect(&self, [from, to]: [f32; 2], y: f32, height: f32) -> Rect {
        let x = |share| lerp(self.area.x_range(), share);
        Rect::from_x_y_ranges(x(from)..=x(to), y - height / 2.0..=y + height / 2.0)
    }

    fn port_y(&self, port: usize) -> f32 {
        lerp(self.area.y_range(), [0.25, 0.75][port])
    }

    fn mixer(&self) {
        let (palette, middle) = (self.palette, self.area.center().y);
        let rect = self.rect(MIXER, middle, self.area.height() / 2.0 + 44.0);
        self.painter.rect(rect, 5.0, palette.raised, Stroke::new(1.0, palette.faint), StrokeKind::Inside);
        self.painter.text(rect.center(), Align2::CENTER_CENTER, "Mixer", BODY, palette.text);
        let output = self.rect([0.905, 1.0], middle, 24.0);
        paint::arrow(self.painter, rect.right_center(), output.left_center(), Stroke::new(2.5, palette.weak));
        self.painter.rect_filled(output, 5.0, palette.raised);
        self.painter.text(output.center(), Align2::CENTER_CENTER, "Out", BODY, palette.text);
        let row = self.row;
        described(self.ui, output, self.ui.scope_id().with("output"), Sense::hover(), || "Output".into()).on_hover_ui(
            |ui| {
                ui.label("The blended pose, and the root motion that moves the character.");
                let place = format!("x {:.3} m, z {:.3} m, heading {:.1}°", row.x, row.z, row.heading);
                ui.monospace(format!("{place}\nground speed {:.3} m/s", row.ground_speed));
            },
        );
    }

    fn port(&self, index: usize) {
        let (port, weight, y) = (&self.row.ports[index], self.row.weight(index), self.port_y(index));
        let (color, is_current) = (self.palette.ports[index], index == usize::from(self.row.current_port));
        let (socket, rect) = (self.rect(MIXER, y, 36.0).shrink2(vec2(10.0, 2.0)), self.rect(NODES, y, 48.0));
        let role = if is_current { "current" } else { "previous" };
        self.painter.text(socket.left_top(), Align2::LEFT_TOP, format!("port {index}"), BODY, color);
        let role_color = if is_current { self.palette.text } else { self.palette.weak };
        self.painter.text(socket.left_bottom(), Align2::LEFT_BOTTOM, role, SMALL, role_color);
        let inlet = socket.left_center() - vec2(10.0, 0.0);

        let name = self.legend.node_name(port.source);
        if port.source == Source::Empty {
            self.painter.rect_stroke(rect, 5.0, Stroke::new(1.0, self.palette.faint), StrokeKind::Inside);
            self.painter.text(rect.center(), Align2::CENTER_CENTER, "no node yet", SMALL, self.palette.weak);
        } else {
            self.edge(rect.right_center(), inlet, weight, color);
            let mut painter = self.painter.clone();
            painter.set_opacity(if weight == 0.0 && !is_current { 0.45 } else { 1.0 });
            let dimmed = Graph { painter: &painter, ..*self };
            dimmed.node(rect, port, color);
            dimmed.children(index, rect, color);
        }
        self.painter.circle(inlet, 4.5, if is_current { color } else { self.palette.well }, Stroke::new(1.5, color));
        let label =
            || format!("Port {index}, {role}: {} at weight {weight:.2}", if name.is_empty() { "empty" } else { name });
        let node = described(self.ui, rect.union(socket), self.ui.scope_id().with(index), Sense::hover(), label);
        node.on_hover_ui_at_pointer(|ui| self.details(ui, port, weight));
    }

    fn details(&self, ui: &mut Ui, port: &Port, weight: f64) {
        ui.strong(self.legend.node_name(port.source));
        ui.label(match port.source {
            Source::Empty => return drop(ui.label("The first switch connects a node here.")),
            Source::Clip(_) => "A single node: it plays one clip.",
            Source::Blend { synced: true, .. } => "A blend node: its clips share one normalized time.",
            Source::Blend { .. } => "A blend node whose clips each keep their own time.",
            Source::Frozen => "The output at the interruption, held still.",
            Source::Extrapolated => "The output at the interruption, moving on and slowing down.",
        });
        let mut lines = format!("weight {weight:.6}\ntime   {:.6} laps\nspeed  {:.3}×", port.time, port.speed);
        for (id, time, share) in port.layers(&self.legend.clips) {
            let clip = &self.legend.clips[id.index()];
            let (seconds, length) = (clip.phase(time) * clip.duration, clip.duration);
            lines += &format!("\n{}: {seconds:.3} s of {length:.3} s, share {share:.3}", clip.name());
        }
        ui.monospace(lines);
        if weight == 0.0 {
            ui.weak("Faded out. It keeps running until the next switch releases it.");
        }
    }

    fn node(&self, rect: Rect, port: &Port, color: Color32) {
        self.painter.rect(rect, 5.0, self.palette.tint(color, 0.16), Stroke::new(1.3, color), StrokeKind::Inside);
        let inner = rect.shrink2(vec2(7.0, 4.0));
        paint::text_in(
            self.painter,
            inner,
            Align2::LEFT_TOP,
            self.legend.node_name(port.source),
            BODY,
            self.palette.text,
        );
        let Some((id, ..)) = port.layers(&self.legend.clips).next() else {
            self.painter.text(inner.left_bottom(), Align2::LEFT_BOTTOM, "a held pose", SMALL, self.palette.weak);
            return;
        };
        let phase = self.legend.clips[id.index()].phase(port.time);
        self.progress(Rect::from_center_size(inner.center() + vec2(0.0, 2.0), vec2(inner.width(), 4.0)), phase, color);
        let weak = self.palette.weak;
        self.painter.text(inner.left_bottom(), Align2::LEFT_BOTTOM, format!("{:3.0}%", phase * 100.0), DIGITS, weak);
        self.painter.text(inner.right_bottom(), Align2::RIGHT_BOTTOM, format!("{:.2}×", port.speed), DIGITS, weak);
    }

    fn children(&self, index: usize, node: Rect, color: Color32) {
        let port = &self.row.ports[index];
        let is_blend = matches!(port.source, Source::Blend { .. });
        for (layer, (id, time, share)) in port.layers(&self.legend.clips).enumerate() {
            let offset = if is_blend { [-19.0, 19.0][layer] } else { 0.0 };
            let (rect, clip) = (self.rect(CLIPS, node.center().y + offset, 28.0), &self.legend.clips[id.index()]);
            self.edge(
                rect.right_center(),
                node.left_center() + vec2(0.0, offset * 0.7),
                share.into(),
                self.palette.weak,
            );
            self.painter.rect_filled(rect, 4.0, self.palette.raised);
            let inner = rect.shrink2(vec2(6.0, 4.0));
            paint::text_in(self.painter, inner, Align2::LEFT_TOP, clip.name(), SMALL, self.palette.text);
            self.progress(inner.with_min_y(inner.bottom() - 3.0), clip.phase(time), color);
            let label = || format!("Clip {} on port {index} at share {share:.2}", clip.name());
            described(self.ui, rect, self.ui.scope_id().with((index, layer)), Sense::hover(), label).on_hover_ui(
                |ui| {
                    let ending = if clip.looping { "loops" } else { "holds its last pose" };
                    ui.label(format!("{}: {:.3} s, {ending}", clip.name(), clip.duration));
                },
            );
        }
    }

    fn progress(&self, bar: Rect, phase: f64, color: Color32) {
        self.painter.rect_filled(bar, 0.0, self.palette.faint);
        self.painter.rect_filled(bar.with_max_x(lerp(bar.x_range(), phase as f32)), 0.0, color);
    }

    fn edge(&self, from: Pos2, to: Pos2, weight: f64, color: Color32) {
        let (width, pull) = (1.0 + 5.0 * weight as f32, vec2((to.x - from.x) / 2.0, 0.0));
        let stroke = Stroke::new(width, if weight > 0.0 { color } else { self.palette.faint });
        let points = [from, from + pull, to - pull, to];
        self.painter.add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke));
        let at = pos2((from.x + to.x) / 2.0 - 1.0, from.y.min(to.y) - 4.0);
        self.painter.text(at, Align2::CENTER_BOTTOM, format!("{weight:.2}"), DIGITS, self.palette.text);
    }
}
