//! Two runs by transition: each one's fade, pops and slides in A and in B.

use eframe::egui::{Align2, Color32, Rect, ScrollArea, Ui, lerp, vec2};

use crate::analysis::diff::by_transition::{Row, Standing};
use crate::files::file_name;
use crate::open::FileKind;
use crate::session::{Compared, Session};
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{BODY, DIGITS, SMALL};
use crate::viewer::widgets::{ends, list_row, note, paint, title};

const LINE: f32 = 15.0;
const PADDING: f32 = 4.0;
/// Where the run's letter and each column end, as shares of the width.
const EDGES: [f32; 6] = [0.0, 0.08, 0.24, 0.5, 0.75, 1.0];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, compared: &Compared) {
    let session = cx.session;
    ends(ui, cx, |ui, cx| buttons(ui, cx, compared), |ui, _| title(ui, &format!("A: {}", compared.name)));
    title(ui, &format!("B: {}", name_of_the_take(session)));
    let Some(table) = &compared.table else {
        let is_judged = session.origin().setup().is_some();
        return drop(note(
            ui,
            if is_judged { "Finding the faults of both…" } else { "B cannot be judged without its models." },
        ));
    };
    ui.colored_label(if table.is_worse() { cx.palette.finding } else { cx.palette.text }, table.summary());
    note(
        ui,
        match session.origin().is_being_sent() {
            true => "B is still playing, so what is gone may be yet to come.",
            false => "Choose a row to play both from its switch. A is the ghost, and dashed.",
        },
    );
    ui.spacing_mut().item_spacing.y = 0.0;
    let (_, head) = ui.allocate_space(vec2(ui.available_width(), LINE));
    for (column, (name, _)) in Row::COLUMNS.into_iter().enumerate() {
        paint::text_in(ui.painter(), cell(head, column + 1), Align2::RIGHT_CENTER, name, SMALL, cx.palette.weak);
    }
    ScrollArea::vertical().id_salt("compare").auto_shrink(false).show(ui, |ui| {
        for one in &table.rows {
            row(ui, cx, one, compared.aligned.as_ref().is_some_and(|aligned| aligned.name == one.name));
        }
    });
}

fn buttons(ui: &mut Ui, cx: &mut PanelContext, compared: &Compared) {
    if ui.button("Close").on_hover_text("Stop comparing").clicked() {
        cx.send(|session| session.others.compared = None);
    }
    let (mut is_kept, tip) =
        (compared.is_kept, "Keep it as A when the game starts again. Otherwise A is always the run before.");
    if cx.session.link.listener.is_some() && ui.checkbox(&mut is_kept, "Keep").on_hover_text(tip).changed() {
        cx.send(move |session| session.others.compared.iter_mut().for_each(|compared| compared.is_kept = is_kept));
    }
}

fn name_of_the_take(session: &Session) -> String {
    let visit = session.shown_visit().map(|shown| &session.link.visits[shown]);
    let file =
        || [FileKind::Capture, FileKind::Recording].into_iter().find_map(|kind| session.take.sources.one(kind).ok()?);
    let name = visit.map(|visit| format!("{}. {}", visit.guest.number, visit.name)).or_else(|| file().map(file_name));
    name.unwrap_or_else(|| session.origin().name()) + if session.origin().is_remixed() { ", remixed" } else { "" }
}

/// The scroll bar floats over the right end.
fn cell(line: Rect, column: usize) -> Rect {
    let [left, right] = [column, column + 1].map(|edge| lerp(line.left() + 2.0..=line.right() - 10.0, EDGES[edge]));
    line.with_min_x(left).with_max_x(right)
}

fn row(ui: &mut Ui, cx: &mut PanelContext, row: &Row, is_chosen: bool) {
    let (palette, others) = (cx.palette, row.other_faults().join(", "));
    let sides = || ["A", "B"].into_iter().zip(&row.sides).filter_map(|(letter, side)| Some((letter, side.as_ref()?)));
    let height = (1 + sides().count() + usize::from(!others.is_empty())) as f32 * LINE + 2.0 * PADDING;
    let response = list_row(ui, height, is_chosen, || {
        let sides: String = sides().map(|(letter, side)| format!("; {letter} {}", side.cells().join(", "))).collect();
        format!("{} is {}{sides}", row.name, row.standing.word())
    });
    if !ui.is_rect_visible(response.rect) {
        return;
    }
    let (painter, rect) = (ui.painter(), response.rect);
    let line = |index: usize| {
        Rect::from_min_size(rect.min + vec2(0.0, PADDING + LINE * index as f32), vec2(rect.width(), LINE))
    };
    let whole = |index: usize| cell(line(index), 0).union(cell(line(index), 4));
    let color: Color32 = match row.standing {
        standing if standing.is_worse() => palette.finding,
        Standing::Better => palette.accent,
        Standing::Same => palette.weak,
        _ => palette.text,
    };
    painter.hline(rect.x_range(), rect.top(), (1.0, palette.faint));
    let word = paint::text_in(painter, whole(0), Align2::RIGHT_CENTER, row.standing.word(), SMALL, color);
    paint::text_in(painter, whole(0).with_max_x(word.left() - 6.0), Align2::LEFT_CENTER, &row.name, BODY, palette.text);
    for (index, (letter, side)) in sides().enumerate() {
        paint::text_in(painter, cell(line(index + 1), 0), Align2::LEFT_CENTER, letter, SMALL, palette.weak);
        for (column, (text, (_, kind))) in side.cells().iter().zip(Row::COLUMNS).enumerate() {
            let color = if kind.is_some_and(|kind| side.has_fault(kind)) { palette.finding } else { palette.text };
            paint::text_in(painter, cell(line(index + 1), column + 1), Align2::RIGHT_CENTER, text, DIGITS, color);
        }
    }
    paint::text_in(painter, whole(1 + sides().count()), Align2::RIGHT_CENTER, &others, SMALL, palette.weak);
    let action = match &row.sides {
        [_, None] => "B never has it, so there is nothing to play.",
        [None, _] => "Play it. Only B has it.",
        _ => "Play both, with A as the ghost.",
    };
    if response.on_hover_text(format!("{}\n{action}", row.name)).clicked() && row.sides[1].is_some() {
        let name = row.name.clone();
        cx.commands.push(Box::new(move |session, view| {
            session.play_both(&name);
            session.playhead.range.into_iter().for_each(|range| view.axis.fit_with_margin(range));
        }));
    }
}
