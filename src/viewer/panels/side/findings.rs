//! The findings, worst first, with their cures.

use eframe::egui::{Align2, Label, Rect, ScrollArea, Ui, lerp, vec2};
use eframe::egui::{Color32, FontId};

use super::cures;
use crate::analysis::{Finding, Group, Kind, Row, SETTLE_SECONDS};
use crate::session::Findings;
use crate::text::count;
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::panels::sharing;
use crate::viewer::theme::{BODY, DIGITS, SMALL};
use crate::viewer::widgets::{action_button, card, list_row, note, paint, prose};

const ROW_HEIGHT: f32 = 19.0;
/// Where the summary's columns begin and end, as shares of its width.
const COLUMNS: [f32; 4] = [0.01, 0.38, 0.69, 1.0];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let findings = &cx.session.take.replay.findings;
    if let Some(cured) = &cx.session.cured {
        return cures::prescription(ui, cx, cured);
    }
    if cx.session.origin().clips_plan().is_some() {
        cures::offer(ui, cx);
    }
    cx.session.trial.iter().for_each(|trial| cures::trial(ui, cx, trial));
    summary(ui, cx);
    let only = cx.view.findings.only.filter(|kind| findings.groups.tally(*kind).0 > 0);
    let mut listed = findings.groups.rows();
    listed.retain(|group| only.is_none_or(|only| only == group.worst().kind));
    let Some(worst) = listed.first().map(|group| group.worst()) else {
        note(
            ui,
            match cx.session.origin().game() {
                Some(_) => "Nothing found in the game's run so far.",
                None if cx.session.machine().is_some() => {
                    "Nothing found. Drive your machine; F1 lists the keys that it reads."
                }
                None => "Nothing found. Tap T quickly, or run with W and Shift and let go. The Help menu has examples.",
            },
        );
        if cx.session.would_cure_the_tour() {
            action_button(ui, cx, &actions::OPEN_TOUR, false);
        }
        return;
    };
    let same = |chosen: &Finding| {
        let near = findings.within(chosen.tick..chosen.tick + 1, usize::MAX);
        let unmeasured = || findings.groups.of(chosen).filter(|_| chosen.kind == Kind::Unmeasured).map(Group::worst);
        near.filter(|finding| finding.kind == chosen.kind)
            .max_by_key(|finding| finding.joint == chosen.joint)
            .or_else(unmeasured)
    };
    let picked = cx.view.findings.chosen.as_ref();
    let chosen = match cx.session.trial.as_ref().filter(|trial| picked.is_none_or(|picked| picked.is(&trial.before))) {
        // The playhead is at the finding that was tried, so the card tells what has become of that one.
        Some(trial) => trial.after(&cx.session.take.replay),
        None => picked.and_then(same).or(Some(worst)),
    };
    chosen.into_iter().for_each(|finding| details(ui, cx, finding));
    list(ui, cx, &listed, chosen);
}

/// How many there are of each kind and the worst, beside the baseline's.
fn summary(ui: &mut Ui, cx: &mut PanelContext) {
    let now = &cx.session.take.replay.findings;
    let before = cx
        .session
        .baseline
        .as_ref()
        .filter(|baseline| baseline.origin.setup().is_some())
        .map(|baseline| &baseline.findings);
    let sides: Vec<&Findings> = before.into_iter().chain([now]).collect();
    let kinds = Kind::ALL.into_iter().filter(|kind| sides.iter().any(|side| side.groups.tally(*kind).0 > 0));
    let (kinds, palette) = (kinds.collect::<Vec<_>>(), cx.palette);
    if kinds.is_empty() {
        return;
    }
    headline(ui, cx);
    let cell = |row: Rect, column: usize| {
        let [left, right] = [COLUMNS[column], COLUMNS[column + 1]].map(|share| lerp(row.x_range(), share));
        row.with_min_x(left).with_max_x(right)
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (_, head) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let titles = if before.is_some() { ["count · worst", "baseline", "now"] } else { ["", "count · worst", ""] };
        for (column, title) in titles.into_iter().enumerate() {
            paint::text_in(ui.painter(), cell(head, column), Align2::LEFT_CENTER, title, SMALL, palette.weak);
        }
        for kind in kinds {
            let figures = |side: &&Findings| match side.groups.tally(kind) {
                (count @ 1.., worst) => format!("{count} · {}", kind.format(worst)),
                _ => "0".to_owned(),
            };
            let (figures, is_only) =
                (sides.iter().map(figures).collect::<Vec<_>>(), cx.view.findings.only == Some(kind));
            let row = list_row(ui, ROW_HEIGHT, is_only, || format!("{}: {}", kind.label(), figures.join(", now ")));
            paint::text_in(ui.painter(), cell(row.rect, 0), Align2::LEFT_CENTER, kind.label(), BODY, color(cx, kind));
            for (side, text) in figures.iter().enumerate() {
                paint::text_in(ui.painter(), cell(row.rect, side + 1), Align2::LEFT_CENTER, text, SMALL, palette.text);
            }
            if row.on_hover_text("List only this kind, or all again").clicked() {
                cx.view.findings.only = (!is_only).then_some(kind);
            }
        }
    });
}

/// Such as "5 causes, 444 times". The tab's number is that of the causes.
fn headline(ui: &mut Ui, cx: &PanelContext) {
    let rows = cx.session.take.replay.findings.groups.rows();
    let (faults, notes): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.worst().is_fault());
    let times = count(faults.iter().map(|row| row.count()).sum(), "time");
    ui.horizontal(|ui| {
        ui.strong(if faults.is_empty() {
            "No faults".to_owned()
        } else {
            format!("{}, {times}", count(faults.len(), "cause"))
        })
        .on_hover_text("A cause is one thing to change, however often its fault shows. Each has a red row below.");
        if !notes.is_empty() {
            ui.weak(format!("and {}", count(notes.len(), "note")))
                .on_hover_text("A note is worth a look, but fails no check.");
        }
    });
}

fn color(cx: &PanelContext, kind: Kind) -> Color32 {
    let mut groups = cx.session.take.replay.findings.groups.worst_first().into_iter().map(Group::worst);
    if groups.any(|worst| worst.kind == kind && worst.is_fault()) { cx.palette.finding } else { cx.palette.text }
}

fn details(ui: &mut Ui, cx: &mut PanelContext, finding: &Finding) {
    card(ui, cx, |ui, cx| {
        // The list below stays still as one finding after another is chosen.
        ui.set_min_height(104.0);
        ui.add(
            Label::new(format!("At {:.2} s: {}", cx.session.trace().time(finding.tick), prose(&finding.message)))
                .wrap()
                .selectable(true),
        );
        let lacks_model =
            cx.session.origin().game().is_some_and(|game| game.plan.is_none() && cx.session.trace().has_clips());
        if lacks_model && finding.kind == Kind::Pop {
            note(ui, "Open the game's model to try a cure.");
        }
        let finding = &match cures::vetted(cx, finding) {
            Ok(finding) => finding,
            Err(meanwhile) => return drop(note(ui, meanwhile)),
        };
        finding
            .advice
            .iter()
            .filter(|_| !lacks_model || finding.kind != Kind::Pop)
            .for_each(|advice| drop(note(ui, prose(advice))));
        let Some(cure) = &finding.cure else { return sharing::buttons(ui, cx, finding) };
        note(ui, &cure.label);

        let tip = format!("Pin a baseline, and play the same input with\n{}", cure.settings());
        if ui.button("Try it").on_hover_text(tip).clicked() {
            go_to(cx, finding);
            let finding = finding.clone();
            cx.send(move |session| session.try_cure(&finding));
        }
        cures::in_an_engine(ui, cx, "offered", cure);
        sharing::buttons(ui, cx, finding);
    });
}

fn go_to(cx: &mut PanelContext, finding: &Finding) {
    let trace = cx.session.trace();
    // A slide is best seen when it is over, with both its footprints down.
    let tick = if finding.kind == Kind::FootSlide { finding.ticks.end.max(1) - 1 } else { finding.tick };
    let time = trace.time(tick);
    cx.view.findings.chosen = Some(finding.clone());
    let mut switches =
        trace.shown_transitions(trace.clock.before(finding.tick, SETTLE_SECONDS)..finding.tick + 1).rev();
    if let Some(switch) = switches.find(|one| trace.legend.switch_name(&one.switch) == finding.subject) {
        cx.view.layer = switch.layer;
    }
    cx.view.axis.focus(time);
    cx.send(move |session| session.seek_tick(tick));
}

/// A row for each thing to change. The chosen one's findings are listed under it.
fn list(ui: &mut Ui, cx: &mut PanelContext, headings: &[Row], chosen: Option<&Finding>) {
    // A row opens only once it is picked, or the first would push the others out of view.
    let open = chosen
        .filter(|_| cx.view.findings.chosen.is_some())
        .and_then(|chosen| cx.session.take.replay.findings.groups.of(chosen));
    let mut rows: Vec<(&Finding, Option<&Row>)> = Vec::new();
    for heading in headings {
        rows.push((heading.worst(), Some(heading)));
        let is_open = open.is_some_and(|open| heading.groups.iter().any(|group| std::ptr::eq(open, *group)));
        let members = heading.groups.iter().filter(|_| is_open && heading.count() > 1);
        rows.extend(members.flat_map(|group| &group.findings).map(|finding| (&**finding, None)));
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().id_salt("findings").auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
        for &(finding, heading) in &rows[shown] {
            let is_chosen = heading.is_none_or(|heading| heading.count() == 1 || open.is_none())
                && chosen.is_some_and(|chosen| chosen.is(finding));
            row(ui, cx, finding, heading, is_chosen);
        }
    });
}

/// A heading shows the worst of its findings.
fn row(ui: &mut Ui, cx: &mut PanelContext, finding: &Finding, heading: Option<&Row>, is_chosen: bool) {
    let (kind, time, palette) = (finding.kind, cx.session.trace().time(finding.tick), cx.palette);
    let (size, joint) = (kind.format(finding.value), finding.joint.as_deref().unwrap_or_default());
    let row = list_row(ui, ROW_HEIGHT, is_chosen, || match heading {
        Some(_) => format!("{} of {size} at {time:.2} s", kind.label()),
        None => format!("{size} at {time:.2} s"),
    });
    let (mut room, painter) = (row.rect.shrink2(vec2(2.0, 0.0)).with_max_x(row.rect.right() - 10.0), ui.painter());
    room.max.x = paint::text_in(painter, room, Align2::RIGHT_CENTER, &size, DIGITS, palette.text).left() - 4.0;
    let mut part = |text: &str, font: FontId, color: Color32, most: f32| {
        let area = room.with_max_x(room.right().min(room.left() + most));
        room.min.x = paint::text_in(painter, area, Align2::LEFT_CENTER, text, font, color).right() + 5.0;
    };
    match heading {
        Some(heading) => {
            let count = heading.count();
            part(
                kind.short_label(),
                BODY,
                if finding.is_fault() { palette.finding } else { palette.text },
                f32::INFINITY,
            );
            part(
                &heading.name(),
                SMALL,
                palette.text,
                if joint.is_empty() { f32::INFINITY } else { 0.42 * row.rect.width() },
            );
            if count > 1 {
                part(&format!("×{count}"), SMALL, palette.text, f32::INFINITY);
            }
        }
        None => {
            part(&format!("{time:9.2} s"), DIGITS, palette.weak, f32::INFINITY);
            part(&finding.subject, SMALL, palette.text, 0.4 * row.rect.width());
        }
    }
    part(joint, SMALL, palette.weak, f32::INFINITY);
    if row.on_hover_text(prose(&finding.message)).clicked() {
        go_to(cx, finding);
    }
}
