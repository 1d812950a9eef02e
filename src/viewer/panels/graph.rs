//! The node graph at the playhead: clips, nodes, the mixer's ports and the output.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, lerp, pos2, vec2};

use crate::machine::Machine;
use crate::trace::{Frame, Layer, LayerEntry, NodeKind, Slot};
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{BODY, DIGITS, Palette, SMALL};
use crate::viewer::widgets::fitted;
use crate::viewer::widgets::{described, ends, paint, picker};

/// Where the columns begin and end, as shares of the width.
const CLIPS: [f32; 2] = [0.0, 0.21];
const NODES: [f32; 2] = [0.315, 0.58];
const MIXER: [f32; 2] = [0.68, 0.875];

/// The least and the most height for a port.
const ROW_HEIGHTS: [f32; 2] = [52.0, 105.0];

/// More layers than this are chosen from a list.
const MOST_STACKED: usize = 3;

struct Graph<'a> {
    ui: &'a Ui,
    painter: &'a Painter,
    palette: &'a Palette,
    frame: Frame<'a>,
    layer: Layer<'a>,
    machine: Option<&'a Machine>,
    /// The height that each port has.
    row_height: f32,
    area: Rect,
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let (frame, chosen) = (cx.session.frame(), &mut cx.view.layer);
    let layer = frame.layer(*chosen);
    let remark = |ui: &mut Ui, _: &mut ()| match layer.slots().map(|slot| slot.weight).sum::<f64>() {
        _ if !frame.legend.times_are_seconds => {
            let tip = "Released nodes that wait to be used again, so that steady play allocates nothing";
            ui.monospace(format!("pool: {} free", frame.pooled_nodes)).on_hover_text(tip);
        }
        sum => _ = ui.monospace(format!("sum {sum:.2}")).on_hover_text("What this layer's weights add up to"),
    };
    ends(ui, &mut (), remark, |ui, _| {
        ui.strong("Graph");
        if frame.legend.layers.len() > MOST_STACKED {
            let names = frame.legend.layers.iter().map(|layer| layer.name.as_str());
            let current = format!("{} × {:.2}", names.clone().nth(*chosen).unwrap_or_default(), layer.weight());
            *chosen = picker(ui, "Layer", "The layer that the graph, the states and the weights show", &current, names)
                .unwrap_or(*chosen);
        }
    });
    if (2..=MOST_STACKED).contains(&frame.legend.layers.len()) {
        stack(ui, frame, chosen);
    }
    let (_, well) = ui.allocate_space(ui.available_size());
    let painter = &ui.painter_at(well);
    painter.rect_filled(well, 4.0, cx.palette.well);
    let mut slots: Vec<Slot> = layer.slots().filter(|slot| slot.node.is_some() || slot.index < 2).collect();
    if slots.is_empty() {
        painter.text(well.center(), Align2::CENTER_CENTER, "No clips or weights were sent.", SMALL, cx.palette.weak);
        return;
    }
    // Where not all fit, the heaviest are drawn.
    slots.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let left_out = slots.split_off(slots.len().min((((well.height() - 12.0) / ROW_HEIGHTS[0]) as usize).max(2)));
    slots.sort_by_key(|slot| slot.index);
    let rows = slots.len().max(2) as f32;
    let area = Rect::from_center_size(
        well.center(),
        vec2(well.width() - 16.0, (well.height() - 12.0).min(rows * ROW_HEIGHTS[1])),
    );
    let graph = Graph {
        ui,
        painter,
        palette: cx.palette,
        frame,
        layer,
        machine: cx.session.machine(),
        row_height: area.height() / rows,
        area,
    };
    graph.mixer(slots.len());
    for (row, slot) in slots.into_iter().enumerate() {
        graph.port(slot, area.top() + (row as f32 + 0.5) * graph.row_height);
    }
    if !left_out.is_empty() {
        painter.text(
            area.right_bottom(),
            Align2::RIGHT_BOTTOM,
            format!("+{} more", left_out.len()),
            SMALL,
            cx.palette.weak,
        );
    }
}

/// The layers from the base up, each with its state and its weight. The graph is of the chosen one.
fn stack(ui: &mut Ui, frame: Frame, chosen: &mut usize) {
    let width = (ui.available_width() - 4.0) / frame.legend.layers.len() as f32 - 22.0;
    ui.horizontal(|ui| {
        for (index, (entry, layer)) in frame.legend.layers.iter().zip(frame.layers()).enumerate() {
            let text = if index == 0 {
                format!("{}: {}", entry.name, layer.state_name())
            } else {
                format!("{} × {:.2}: {}", entry.name, layer.weight(), layer.state_name())
            };
            ui.selectable_value(chosen, index, fitted(ui, &text, width))
                .on_hover_text(format!("{text}{}\nShow this layer's graph, states and weights", reach(entry)));
        }
    });
}

/// How a layer goes over those below it, as a line of a tooltip.
fn reach(layer: &LayerEntry) -> String {
    layer.overlay.as_ref().filter(|overlay| !overlay.nodes.is_empty()).map_or(String::new(), |overlay| {
        let (verb, moved) = (
            if overlay.is_additive { "adds to" } else { "replaces" },
            overlay.nodes.iter().filter(|is_moved| **is_moved),
        );
        format!("\nIt {verb} {} of {} joints.", moved.count(), overlay.nodes.len())
    })
}

impl Graph<'_> {
    fn rect(&self, [from, to]: [f32; 2], y: f32, height: f32) -> Rect {
        let x = |share| lerp(self.area.x_range(), share);
        Rect::from_x_y_ranges(x(from)..=x(to), y - height / 2.0..=y + height / 2.0)
    }

    fn mixer(&self, ports: usize) {
        let (palette, middle) = (self.palette, self.area.center().y);
        let rect = self.rect(MIXER, middle, self.area.height() - self.row_height + 44.0);
        self.painter.rect(rect, 5.0, palette.raised, Stroke::new(1.0, palette.faint), StrokeKind::Inside);
        if ports <= 2 {
            self.painter.text(rect.center(), Align2::CENTER_CENTER, "Mixer", BODY, palette.text);
        }
        let output = self.rect([0.905, 1.0], middle, 24.0);
        paint::arrow(self.painter, rect.right_center(), output.left_center(), Stroke::new(2.5, palette.weak));
        self.painter.rect_filled(output, 5.0, palette.raised);
        self.painter.text(output.center(), Align2::CENTER_CENTER, "Out", BODY, palette.text);
        let frame = self.frame;
        described(self.ui, output, self.ui.scope_id().with("output"), Sense::hover(), || "Output".into()).on_hover_ui(
            |ui| {
                ui.label("The blended pose, and the root motion that moves the character.");
                let place = format!("x {:.3} m, z {:.3} m, heading {:.1}°", frame.x, frame.z, frame.heading);
                ui.monospace(format!("{place}\nground speed {:.3} m/s", frame.ground_speed));
            },
        );
    }

    fn port(&self, port: Slot, y: f32) {
        let (index, weight) = (port.index, port.weight);
        let (color, is_current) = (self.palette.port(index), index == self.layer.current().index);
        let (socket, rect) = (self.rect(MIXER, y, 36.0).shrink2(vec2(10.0, 2.0)), self.rect(NODES, y, 48.0));
        let role = if is_current {
            "current"
        } else if index == self.layer.outgoing().index {
            "previous"
        } else {
            ""
        };
        self.painter.text(socket.left_top(), Align2::LEFT_TOP, format!("port {index}"), BODY, color);
        let role_color = if is_current { self.palette.text } else { self.palette.weak };
        self.painter.text(socket.left_bottom(), Align2::LEFT_BOTTOM, role, SMALL, role_color);
        let inlet = socket.left_center() - vec2(10.0, 0.0);

        let name = port.name();
        if port.node.is_none() {
            self.painter.rect_stroke(rect, 5.0, Stroke::new(1.0, self.palette.faint), StrokeKind::Inside);
            self.painter.text(rect.center(), Align2::CENTER_CENTER, "no node", SMALL, self.palette.weak);
        } else {
            self.edge(rect.right_center(), inlet, weight, color);
            let mut painter = self.painter.clone();
            painter.set_opacity(if weight == 0.0 && !is_current { 0.45 } else { 1.0 });
            let dimmed = Graph { painter: &painter, ..*self };
            dimmed.node(rect, port, color);
            dimmed.children(port, rect, color);
        }
        self.painter.circle(inlet, 4.5, if is_current { color } else { self.palette.well }, Stroke::new(1.5, color));
        let label =
            || format!("Port {index}, {role}: {} at weight {weight:.2}", if name.is_empty() { "empty" } else { name });
        let node = described(self.ui, rect.union(socket), self.ui.scope_id().with(index), Sense::hover(), label);
        node.on_hover_ui_at_pointer(|ui| self.details(ui, port));
    }

    fn details(&self, ui: &mut Ui, port: Slot) {
        ui.strong(port.name());
        ui.label(match port.definition().map(|node| (node.kind, node.leaves.len())) {
            None => return drop(ui.label("A switch connects a node here.")),
            Some((NodeKind::Frozen, _)) => "The output at the interruption, held still.",
            Some((NodeKind::Extrapolated, _)) => "The output at the interruption, moving on and slowing down.",
            Some((NodeKind::Drawn, _)) => "What the game drew before the switch, held still.",
            _ if let Some(note) = self.frame.legend.node_notes.get(port.name()) => note.as_str(),
            Some((_, 0)) => "It plays nothing: the rest pose, or the layers below.",
            Some((_, 1)) => "A single node: it plays one clip.",
            Some((NodeKind::Synced, _)) => "A blend node: its clips share one normalized time.",
            Some((NodeKind::Unsynced, _)) => "A blend node whose clips each keep their own time.",
        });
        let unit = if self.frame.legend.times_are_seconds { "s" } else { "normalized" };
        let mut lines = format!("weight {:.6}\ntime   {:.6} {unit}\nspeed  {:.3}×", port.weight, port.time, port.speed);
        for leaf in port.leaves().filter(|leaf| leaf.share != 0.0 || !port.has_own_seconds()) {
            let length = leaf.entry.duration.map_or(String::new(), |length| format!(" of {length:.3} s"));
            lines += &format!("\n{}: {:.3} s{length}, share {:.3}", leaf.entry.name, leaf.seconds(), leaf.share);
        }
        ui.monospace(lines);
        if port.weight == 0.0 {
            ui.weak("Faded out. It keeps running until it is released.");
        }
    }

    fn node(&self, rect: Rect, port: Slot, color: Color32) {
        self.painter.rect(rect, 5.0, self.palette.tint(color, 0.16), Stroke::new(1.3, color), StrokeKind::Inside);
        let inner = rect.shrink2(vec2(7.0, 4.0));
        paint::text_in(self.painter, inner, Align2::LEFT_TOP, port.name(), BODY, self.palette.text);
        let Some(leaf) = port.lead() else {
            self.painter.text(
                inner.left_bottom(),
                Align2::LEFT_BOTTOM,
                if port.is_held() { "a held pose" } else { "no clip" },
                SMALL,
                self.palette.weak,
            );
            return;
        };
        let phase = port.phase();
        self.progress(Rect::from_center_size(inner.center() + vec2(0.0, 2.0), vec2(inner.width(), 4.0)), phase, color);
        let weak = self.palette.weak;
        let progress = leaf.entry.duration.map_or(format!("{:.2} s", port.time), |_| format!("{:3.0}%", phase * 100.0));
        self.painter.text(inner.left_bottom(), Align2::LEFT_BOTTOM, progress, DIGITS, weak);
        self.painter.text(inner.right_bottom(), Align2::RIGHT_BOTTOM, format!("{:.2}×", port.speed), DIGITS, weak);
    }

    fn children(&self, port: Slot, node: Rect, color: Color32) {
        let (index, mut leaves) = (port.index, port.leaves().enumerate().collect::<Vec<_>>());
        leaves.retain(|(_, leaf)| leaf.share != 0.0 || !port.has_own_seconds());
        leaves.sort_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
        leaves.truncate(((self.row_height / 31.0) as usize).max(2));
        leaves.sort_by_key(|(place, _)| *place);
        let pitch = (self.row_height / leaves.len() as f32).min(38.0);
        for (row, &(layer, leaf)) in leaves.iter().enumerate() {
            let (offset, clip, share) =
                (pitch * (row as f32 - (leaves.len() - 1) as f32 / 2.0), leaf.entry, leaf.share);
            let rect = self.rect(CLIPS, node.center().y + offset, (pitch - 2.0).min(28.0));
            self.edge(
                rect.right_center(),
                node.left_center() + vec2(0.0, offset * 0.7),
                share.into(),
                self.palette.weak,
            );
            self.painter.rect_filled(rect, 4.0, self.palette.raised);
            let inner = rect.shrink2(vec2(4.0, 3.0));
            let within =
                self.machine.zip(port.node).and_then(|(machine, node)| machine.inner_blend(node.index(), leaf.clip));
            let name = within.map_or(clip.name.clone(), |blend| format!("{blend} › {}", clip.name));
            paint::text_in(self.painter, inner, Align2::LEFT_TOP, &name, SMALL, self.palette.text);
            self.progress(inner.with_min_y(inner.bottom() - 3.0), leaf.phase(), color);
            let label = || format!("Clip {} on port {index} at share {share:.2}", clip.name);
            described(self.ui, rect, self.ui.scope_id().with((index, layer)), Sense::hover(), label).on_hover_ui(
                |ui| {
                    let ending = if clip.looping { "loops" } else { "holds its last pose" };
                    ui.label(
                        clip.duration
                            .map_or(clip.name.clone(), |length| format!("{}: {length:.3} s, {ending}", clip.name)),
                    );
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
