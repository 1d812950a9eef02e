//! A sweep's grids: phase across, fade length down. A cell loads its case.

use eframe::egui::{Align2, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use crate::analysis::sweep::{Grid, Outcome};
use crate::plan::Plan;
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{DIGITS, SMALL};
use crate::viewer::view::Measure;
use crate::viewer::widgets::{described, note};

const ROW_HEIGHT: f32 = 14.0;
const LABELS: f32 = 44.0;
const WORST: f32 = 56.0;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, outcome: &Outcome, measure: Measure) {
    let Some(plan) = cx.session.origin().plan() else { return };
    let checks = plan.settings().checks;
    let limit = [checks.foot_slide, checks.jolt, checks.pop][measure as usize];
    let cells = outcome.grids.iter().flat_map(|grid| grid.cells.iter().flatten());
    // One scale for all of a pair's grids, on which nothing within the limit is fully red.
    let reddest = cells.map(|cell| measure.of(cell)).fold((2.0 * limit).max(1e-6), f64::max);
    for (index, grid) in outcome.grids.iter().enumerate() {
        note(ui, if grid.matched { "Starting where the feet match" } else { "Starting at a fixed time" });
        ui.push_id(index, |ui| map(ui, cx, plan, grid, measure, reddest));
    }
}

fn map(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, grid: &Grid, measure: Measure, reddest: f64) {
    let (palette, kind) = (cx.palette, measure.kind());
    let (id, whole) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT * (grid.durations.len() + 1) as f32));
    let area = Rect::from_min_max(whole.min + vec2(LABELS, 0.0), whole.max - vec2(WORST, ROW_HEIGHT));
    let (painter, size) = (ui.painter(), vec2(area.width() / grid.phases.len().max(1) as f32, ROW_HEIGHT));
    for (row, (duration, cells)) in grid.durations.iter().zip(&grid.cells).enumerate() {
        let y = area.top() + (row as f32 + 0.5) * ROW_HEIGHT;
        painter.text(pos2(whole.left(), y), Align2::LEFT_CENTER, format!("{duration:.2} s"), DIGITS, palette.weak);
        let worst = kind.format(cells.iter().map(|cell| measure.of(cell)).fold(0.0, f64::max));
        painter.text(pos2(whole.right(), y), Align2::RIGHT_CENTER, worst, DIGITS, palette.text);
        for (column, (phase, cell)) in grid.phases.iter().zip(cells).enumerate() {
            let rect = Rect::from_min_size(area.min + size * vec2(column as f32, row as f32), size);
            painter.rect_filled(
                rect.shrink(0.5),
                0.0,
                palette.tint(palette.finding, (measure.of(cell) / reddest) as f32),
            );
            let label = || format!("Phase {phase:.2}, fade {duration:.2} s: {}", kind.format(measure.of(cell)));
            let response = described(ui, rect, id.with((row, column)), Sense::CLICK, label);
            if response.hovered() {
                painter.rect_stroke(rect, 0.0, Stroke::new(1.0, palette.text), StrokeKind::Inside);
            }
            if response
                .on_hover_ui(|ui| drop(ui.label(label() + "\nClick to load it; Undo brings your take back.")))
                .clicked()
            {
                let case = grid.case(plan, row, column);
                cx.view.axis.fit([case.switch_time - 0.8, case.switch_time + 1.8]);
                let time = case.switch_time + duration;
                cx.send(move |session| session.load_case("load a sweep's case", case.input, &case.edits, time));
            }
        }
    }
    let axis = area.with_max_y(whole.bottom());
    for (align, text) in
        [(Align2::LEFT_BOTTOM, "0"), (Align2::CENTER_BOTTOM, "phase at the switch"), (Align2::RIGHT_BOTTOM, "1")]
    {
        painter.text(align.pos_in_rect(&axis), align, text, SMALL, palette.weak);
    }
    painter.text(whole.left_bottom(), Align2::LEFT_BOTTOM, "fade", SMALL, palette.weak);
    painter.text(whole.right_bottom(), Align2::RIGHT_BOTTOM, "worst", SMALL, palette.weak);
}
