//! The player's state diagram, with the last change and its reason.

use eframe::egui::{Align2, Label, Painter, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use crate::player::State;
use crate::setup::Role;
use crate::text::shortened;
use crate::viewer::state::Cx;
use crate::viewer::theme::{BODY, SMALL};
use crate::viewer::widgets::{described, paint};

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    let (session, palette) = (cx.session, cx.palette);
    let (trace, active) = (session.trace(), session.row().state);
    let last = trace.changes_in(0..session.tick() + 1).next_back().map(|index| trace.changes[index]);
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.strong("Player");
        let text = last.map_or("No change yet: hold T or W.".to_owned(), |(_, change)| {
            let name = match change.switch {
                Some(switch) if change.from == change.to => shortened(&trace.transition_name(&switch), 34),
                _ => format!("{} → {}", change.from.name(), change.to.name()),
            };
            format!("{name}: {}", trace.legend.reason(change.cause))
        });
        let time = last.map_or(0.0, |(tick, _)| trace.time(tick));
        ui.add(Label::new(RichText::new(text).small()).wrap())
            .on_hover_text(format!("The last change, at {time:.3} s"));
    });
    let (_, well) = ui.allocate_space(ui.available_size());
    let painter = &ui.painter_at(well);
    painter.rect_filled(well, 4.0, palette.well);
    let area = Rect::from_center_size(well.center(), vec2(well.width() - 16.0, (well.height() - 10.0).min(150.0)));
    let rect = |state: State| place(area, state);

    let parent = rect(State::Move).union(rect(State::Stop)).expand2(vec2(12.0, 6.0)).with_min_y(area.top());
    let outline = if matches!(active, State::Move | State::Stop) { palette.accent } else { palette.faint };
    painter.rect_stroke(parent, 8.0, Stroke::new(1.0, outline), StrokeKind::Inside);
    painter.text(parent.center_top() + vec2(0.0, 2.0), Align2::CENTER_TOP, "moving", SMALL, palette.weak);

    use State::{Idle, Jump, Move, Preview, Stop};
    let taken = last.map(|(_, change)| (change.from, change.to)).filter(|(from, to)| from != to);
    let resumes = session.take.plan().settings().player.stop_interruptible.then_some((Stop, Move));
    let usual = [(Idle, Move), (Move, Idle), (Move, Stop), (Stop, Idle), (Move, Jump), (Jump, Move), (Stop, Jump)];
    let usual = usual.into_iter().chain([(Idle, Jump), (Jump, Idle), (Preview, Idle)]).chain(resumes);
    for (from, to) in usual.filter(|edge| Some(*edge) != taken) {
        connect(painter, rect(from), rect(to), Stroke::new(1.0, palette.faint.lerp_to_gamma(palette.weak, 0.3)));
    }
    taken.into_iter().for_each(|(from, to)| connect(painter, rect(from), rect(to), Stroke::new(2.0, palette.accent)));

    for state in State::ALL {
        let role = [(Stop, Role::RunStop), (Jump, Role::Jump)].into_iter().find(|pair| pair.0 == state);
        let missing = role.and_then(|(_, role)| session.take.plan().missing(role));
        let (fill, edge, text) = match (state == active, missing) {
            (true, _) => (palette.tint(palette.accent, 0.3), palette.accent, palette.text),
            (false, None) => (palette.raised, palette.raised, palette.text),
            (false, Some(_)) => (palette.well, palette.faint, palette.weak),
        };
        painter.rect(rect(state), 11.0, fill, Stroke::new(1.3, edge), StrokeKind::Inside);
        painter.text(rect(state).center(), Align2::CENTER_CENTER, state.name(), BODY, text);
        let label = || format!("State {}{}", state.name(), if state == active { ", active" } else { "" });
        let node = described(ui, rect(state), ui.scope_id().with(state.name()), Sense::hover(), label);
        node.on_hover_text(missing.unwrap_or(rule(state)));
    }
}

fn place(area: Rect, state: State) -> Rect {
    let size = vec2(68.0, 22.0);
    let inner = Rect::from_min_max(area.min + vec2(40.0, 29.0), area.max - vec2(40.0, 17.0));
    let (x, y) = match state {
        State::Idle => (0.0, 0.5),
        State::Move => (0.5, 0.0),
        State::Stop => (0.5, 1.0),
        State::Jump => (1.0, 0.5),
        State::Preview => return Rect::from_center_size([inner.left(), area.top() + 13.0].into(), size),
    };
    Rect::from_center_size(inner.lerp_inside(vec2(x, y)), size)
}

/// An arrow from one box's edge to another's, a little to one side so that the arrow back has room.
fn connect(painter: &Painter, from: Rect, to: Rect, stroke: Stroke) {
    let along = (to.center() - from.center()).normalized();
    let to_edge = ((from.size() / 2.0 + Vec2::splat(2.0)) / along.abs()).min_elem() * along;
    let aside = along.rot90() * 3.5;
    paint::arrow(painter, from.center() + to_edge + aside, to.center() - to_edge + aside, stroke);
}

fn rule(state: State) -> &'static str {
    match state {
        State::Idle => "Plays idle, or walk on the spot while T is held. A direction goes to Move.",
        State::Move => "Plays the walk/run blend. Letting go above stop_threshold goes to Stop, and below it to Idle.",
        State::Stop => "Plays the run-stop to its end, then goes to Idle.",
        State::Jump => "Space comes here from any other state. It plays the jump to its end.",
        State::Preview => "Plays a clip chosen under Clips, from any state. A direction or T leaves it.",
    }
}
