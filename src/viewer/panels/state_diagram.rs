//! Painting states, their groups and the arrows between them, wherever a layout has put them.

use eframe::egui::{Align, Align2, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, StrokeKind, Ui, vec2};

use crate::viewer::theme::{BODY, Palette, SMALL};
use crate::viewer::widgets::{described, paint};

pub(super) struct StateDiagram<'a> {
    pub states: Vec<StateBox<'a>>,
    pub groups: Vec<GroupBox<'a>>,
    pub arrows: Vec<Arrow>,
    /// The active state, and the one that is being edited, as indices into `states`.
    pub active: Option<usize>,
    pub chosen: Option<usize>,
}

pub(super) struct StateBox<'a> {
    pub name: &'a str,
    pub group: Option<&'a str>,
    pub rect: Rect,
    /// Whether it is never active: it cannot be reached, or it stands for all states.
    pub is_dimmed: bool,
}

pub(super) struct GroupBox<'a> {
    pub name: &'a str,
    pub rect: Rect,
    /// Where along its top the name is written.
    pub name_align: Align,
}

pub(super) struct Arrow {
    /// Two points or more, from its source to its tip.
    pub lane: Vec<Pos2>,
    pub emphasis: Emphasis,
}

/// A later one is painted over an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Emphasis {
    Usual,
    /// The arrow leaves the active state, or the one that is being edited.
    WayOut,
    /// The arrow made the last change.
    Taken,
    /// The arrow is hovered, or being edited.
    Chosen,
}

impl StateDiagram<'_> {
    /// Returns each state's response.
    pub fn paint(mut self, ui: &Ui, painter: &Painter, palette: &Palette, sense: Sense) -> Vec<Response> {
        let active_group = self.active.and_then(|active| self.states[active].group);
        for group in &self.groups {
            let outline = if active_group == Some(group.name) { palette.accent } else { palette.faint };
            painter.rect_stroke(group.rect, 8.0, Stroke::new(1.0, outline), StrokeKind::Inside);
        }
        self.arrows.sort_by_key(|arrow| arrow.emphasis);
        self.arrows.iter().for_each(|arrow| arrow.paint(painter, palette));
        for GroupBox { name, rect, name_align } in &self.groups {
            let label = paint::one_line(painter, name, SMALL, palette.weak, rect.width() - 12.0);
            let place =
                Align2([*name_align, Align::TOP]).align_size_within_rect(label.size(), rect.shrink2(vec2(7.0, 1.0)));
            painter.rect_filled(place, 2.0, palette.well);
            painter.galley(place.min, label, palette.weak);
        }
        let state = |(index, &StateBox { name, rect, is_dimmed, .. }): (usize, &StateBox)| {
            let is_active = self.active == Some(index);
            let (fill, edge, text) = match (is_active, is_dimmed) {
                (true, _) => (palette.tint(palette.accent, 0.3), palette.accent, palette.text),
                (false, true) => (palette.well, palette.faint, palette.weak),
                (false, false) => (palette.raised, palette.raised, palette.text),
            };
            let edge = if self.chosen == Some(index) { palette.warning } else { edge };
            painter.rect(rect, 11.0, fill, Stroke::new(1.3, edge), StrokeKind::Inside);
            paint::text_in(painter, rect.shrink2(vec2(5.0, 0.0)), Align2::CENTER_CENTER, name, BODY, text);
            let label = || format!("State {name}{}", if is_active { ", active" } else { "" });
            described(ui, rect, ui.scope_id().with((index, name)), sense, label)
        };
        self.states.iter().enumerate().map(state).collect()
    }
}

impl Arrow {
    fn paint(&self, painter: &Painter, palette: &Palette) {
        let stroke = match self.emphasis {
            Emphasis::Usual => Stroke::new(1.0, palette.faint.lerp_to_gamma(palette.weak, 0.3)),
            Emphasis::WayOut => Stroke::new(1.3, palette.weak.lerp_to_gamma(palette.text, 0.5)),
            Emphasis::Taken => Stroke::new(2.0, palette.accent),
            Emphasis::Chosen => Stroke::new(2.0, palette.warning),
        };
        let [shaft @ .., tip] = &self.lane[..] else { return };
        if shaft.len() > 1 {
            painter.add(Shape::line(shaft.to_vec(), stroke));
        }
        shaft.last().into_iter().for_each(|bend| paint::arrow(painter, *bend, *tip, stroke));
    }
}
