//! One clip's settings, and new clips cut or joined from it.

use std::sync::Arc;

use eframe::egui::{CollapsingHeader, DragValue, TextEdit, Ui};

use super::event_strip;
use crate::character::SpeedSource;
use crate::controller::ClipId;
use crate::plan::Plan;
use crate::setup::{Edit, Key, list_value};
use crate::viewer::context::PanelContext;
use crate::viewer::view::ClipEditorState;
use crate::viewer::widgets::form::{Form, labelled};
use crate::viewer::widgets::text_field;
use crate::viewer::widgets::{ends, note, picker, title};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>, id: ClipId) {
    let (clip, facts) = (plan.clip(id), &plan.character.clips[id.index()]);
    let whole = [facts.start, facts.start + facts.motion.length];
    if cx.view.clips.editor.clip != clip.name {
        let mut names = (2..).map(|number| format!("{} {number}", clip.name));
        let new_name = names.find(|name| plan.clips.iter().all(|clip| clip.name != *name)).unwrap_or_default();
        cx.view.clips.editor = ClipEditorState { clip: clip.name.clone(), event: None, new_name, range: whole };
    }
    ui.add_space(6.0);
    let remove = |ui: &mut Ui, cx: &mut PanelContext| {
        let is_made = plan.settings().clips.get(&clip.name).is_some_and(|settings| !settings.source.is_empty());
        if is_made && ui.button("Delete").on_hover_text("Remove this cut or joined clip from the setup").clicked() {
            cx.edit([Edit::reset(Key::new(&["clips", &clip.name]))]);
        }
    };
    ends(ui, cx, remove, |ui, _| title(ui, &clip.name));
    note(ui, plan.explain_speed(id));
    event_strip::show(ui, cx, plan, id);

    let mut form = Form::new(ui, cx, &["clips", &clip.name]);
    form.showing("loop", clip.looping);
    form.showing("speed", clip.speed);
    if facts.speed_source != SpeedSource::RootMotion {
        form.showing("ground_speed", facts.ground_speed);
    }
    if [plan.roles.walk, plan.roles.run].contains(&id) {
        form.showing("phase", clip.phase_shift);
    }
    let settings = plan.settings().clips.get(&clip.name);
    if clip.looping {
        form.showing("close_seam", settings.is_some_and(|settings| settings.close_seam));
    }
    form.showing("plant_feet", settings.is_some_and(|settings| settings.plant_feet));
    CollapsingHeader::new("Make a new clip from it").show_unindented(ui, |ui| new_clip(ui, cx, plan, id, whole));
}

fn new_clip(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>, id: ClipId, whole: [f64; 2]) {
    let state = &mut cx.view.clips.editor;
    let source = plan.clip(id).name();
    labelled(ui, "Name", "The new clip's name", |ui| {
        text_field(ui, TextEdit::singleline(&mut state.new_name).desired_width(f32::INFINITY))
            .accessible_name("New clip's name")
    });
    let name = state.new_name.trim().to_owned();
    if name.is_empty() || plan.clips.iter().any(|clip| clip.name == name) {
        note(ui, "Give it a name that no clip has.");
        return;
    }
    let table = Key::new(&["clips", &name]);
    let cut = labelled(ui, "Cut a range", "In seconds, on this clip's own axis", |ui| {
        for (end, label) in state.range.iter_mut().zip(["Cut from", "Cut to"]) {
            let field = DragValue::new(end).range(whole[0]..=whole[1]).speed(0.005).min_decimals(2).max_decimals(3);
            ui.add(field.suffix(" s")).accessible_name(label).on_hover_text(label);
        }
        ui.button("Cut").on_hover_text("Make a clip of that range").clicked()
    });
    let range = Edit::set(table.child("range"), list_value(state.range));
    let next = labelled(ui, "Or join", "Make a clip of this one followed by another", |ui| {
        picker(ui, "Join with", "The clip that follows", "followed by…", plan.clip_ids().map(|id| plan.clip(id).name()))
    });
    match next {
        Some(next) => cx.edit([Edit::set(table.child("source"), list_value([source, plan.clips[next].name()]))]),
        None if cut => cx.edit([Edit::set(table.child("source"), source), range]),
        None => return,
    }
    cx.view.clips.chosen = Some(name);
}
