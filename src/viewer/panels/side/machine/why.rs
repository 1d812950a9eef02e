//! Each transition that the playhead's tick could have taken, with the terms that decided it.

use eframe::egui::{Label, RichText, Sense, Ui};

use crate::machine::{Machine, Outcome, Verdict};
use crate::viewer::context::PanelContext;
use crate::viewer::view::{Chosen, Insight};
use crate::viewer::widgets::{card, ends, note, title};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, insight: &Insight) {
    let (tick, before) = (cx.session.tick(), cx.session.trace().frame_before(cx.session.tick()));
    // The layer that is shown comes first.
    for layer in [cx.view.layer]
        .into_iter()
        .chain((0..machine.layers.len()).filter(|layer| *layer != cx.view.layer))
        .collect::<Vec<_>>()
    {
        title(ui, &format!("Why not: out of {}, on tick {tick}", before.layer(layer).state_name()));
        let mut verdicts: Vec<&Verdict> = insight
            .verdicts
            .iter()
            .filter(|verdict| machine.states[machine.links[verdict.link].target].layer == layer)
            .collect();
        verdicts.sort_by_key(|verdict| distance(verdict));
        if verdicts.is_empty() {
            note(ui, "No transition leaves it. Drag from it in the diagram to add one.");
        }
        verdicts.into_iter().for_each(|verdict| card(ui, cx, |ui, cx| judged(ui, cx, machine, verdict)));
    }
}

/// How far a transition was from being taken. Of those held back, the one with the largest share of true terms is nearest.
fn distance(verdict: &Verdict) -> (u8, usize) {
    let unmet = verdict.clauses.iter().filter(|clause| !clause.is_met).count();
    match verdict.outcome {
        Outcome::Taken => (0, 0),
        Outcome::Beaten | Outcome::Locked | Outcome::Overruled => (1, 0),
        Outcome::False if is_a_near_miss(verdict) => (2, 100 * unmet / verdict.clauses.len()),
        Outcome::False => (3, 100 * unmet / verdict.clauses.len().max(1)),
        Outcome::AlreadyThere => (4, 0),
    }
}

/// Whether one term alone held it back, while others were true.
fn is_a_near_miss(verdict: &Verdict) -> bool {
    verdict.clauses.iter().filter(|clause| clause.holds_back).count() == 1
        && verdict.clauses.iter().any(|clause| clause.is_met)
}

fn judged(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, verdict: &Verdict) {
    let (palette, link) = (cx.palette, &machine.links[verdict.link]);
    let (outcome, color) = match verdict.outcome {
        Outcome::Taken => ("taken", palette.accent),
        Outcome::False if is_a_near_miss(verdict) => ("one term short", palette.warning),
        Outcome::False => ("held back", palette.weak),
        Outcome::Beaten => ("true, but another came first", palette.warning),
        Outcome::Locked => ("true, but the fade is locked", palette.warning),
        Outcome::AlreadyThere => ("there already", palette.weak),
        Outcome::Overruled => ("true, but overruled by hand", palette.warning),
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 16.0;
    let name = Label::new(machine.link_name(link)).truncate().sense(Sense::CLICK);
    let name =
        ends(ui, &mut (), |ui, ()| drop(ui.label(RichText::new(outcome).small().color(color))), |ui, ()| ui.add(name));
    if name.on_hover_text(format!("{}\nClick to edit it.", link.when.text)).clicked() {
        cx.view.machine.chosen = Some(Chosen::Link(link.table.clone()));
    }
    // With an `or` in it, the terms alone do not say how they are joined.
    if link.when.terms.iter().any(|term| matches!(term, crate::machine::Term::Apply(crate::machine::Operator::Or, _))) {
        note(ui, &link.when.text);
    }
    for clause in &verdict.clauses {
        let color = match (clause.holds_back, clause.is_met) {
            (true, _) => palette.finding,
            (_, true) => palette.accent,
            _ => palette.weak,
        };
        let number = |value: f64| format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').to_owned();
        let values = clause.values.iter().map(|(name, value)| {
            if clause.text == *name { number(*value) } else { format!("{name} = {}", number(*value)) }
        });
        let (values, mark) = (values.collect::<Vec<_>>().join(", "), if clause.is_met { "●" } else { "○" });
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(format!("{mark} {}", clause.text)).small().color(color));
            ui.label(RichText::new(values).small().weak());
        });
    }
}
