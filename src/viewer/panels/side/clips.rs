//! The character, its roles, and the list of clips with previews.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Align2, CollapsingHeader, DragValue, ScrollArea, TextEdit, Ui, vec2};
use eframe::egui::{Label, RichText};

use super::clip_editor;
use crate::controller::ClipId;
use crate::files::file_name;
use crate::import::BoneMap;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Limits, Role, Value, list_value};
use crate::sim::Request;
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{BODY, DIGITS, SMALL};
use crate::viewer::view::ClipsState;
use crate::viewer::widgets::form::{Form, labelled, number_field};
use crate::viewer::widgets::prose;
use crate::viewer::widgets::text_field;
use crate::viewer::widgets::{ends, fitted, heading, list_row, note, paint, picker, reset_button};

const ROW_HEIGHT: f32 = 18.0;
/// The list's share of the height below the roles. The rest shows that there is more to scroll to.
const LIST_SHARE: f32 = 0.66;
const MOST_MESHES: usize = 500;
const NO_CLIP: &str = "(none)";

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    if plan.machine.is_none() {
        roles(ui, cx, plan);
        ui.add_space(6.0);
    }
    let search = |ui: &mut Ui, cx: &mut PanelContext| {
        let field = TextEdit::singleline(&mut cx.view.clips.search).hint_text("Search").desired_width(120.0);
        text_field(ui, field)
            .accessible_name("Search clips")
            .on_hover_text("Show only the clips with this in their name");
    };
    ends(ui, cx, search, |ui, _| ui.strong("Click a clip to play it"));
    list(ui, cx, plan);
    preview_options(ui, cx, plan);
    if let Some(id) = cx.view.clips.chosen.as_ref().and_then(|name| plan.find_clip(name).ok()) {
        for (message, advice) in plan.flaws(id).iter().map(|one| plan.explain_flaw(id, one)) {
            ui.add(
                Label::new(RichText::new(prose(&format!("{message} {advice}"))).small().color(cx.palette.warning))
                    .wrap(),
            );
        }
        clip_editor::show(ui, cx, plan, id);
    }
    character(ui, cx, plan);
}

fn roles(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    ui.strong("Roles");
    for role in Role::ALL {
        let current = plan.bound(role).map_or(NO_CLIP, |id| plan.clip(id).name());
        Form::new(ui, cx, &["roles"]).row(role.name(), &plan.explain_role(role), |ui, (name, tip)| {
            let options = [NO_CLIP].into_iter().chain(plan.clip_ids().map(|id| plan.clip(id).name()));
            let chosen = picker(ui, name, tip, current, options)?;
            Some(chosen.checked_sub(1).map_or("", |index| plan.clips[index].name()).into())
        });
    }
    let mut missing: Vec<&str> = Role::ALL.into_iter().filter_map(|role| plan.missing(role)).collect();
    missing.dedup();
    missing.into_iter().for_each(|text| drop(note(ui, text)));
}

fn list(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    let (palette, wanted) = (cx.palette, cx.view.clips.search.to_lowercase());
    let mut found: Vec<ClipId> =
        plan.clip_ids().filter(|id| plan.clip(*id).name.to_lowercase().contains(&wanted)).collect();
    found.sort_by_key(|id| Role::ALL.iter().position(|role| plan.bound(*role) == Some(*id)).unwrap_or(usize::MAX));
    if found.is_empty() {
        note(
            ui,
            if wanted.is_empty() { "There are no clips. Use File > Add clips." } else { "No clip has that name." },
        );
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = (ui.available_height() * LIST_SHARE).max(ROW_HEIGHT * 8.5);
        let area = ScrollArea::vertical()
            .id_salt("clips")
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink([false, true]);
        area.show_rows(ui, ROW_HEIGHT, found.len(), |ui, rows| {
            for &id in &found[rows] {
                let clip = plan.clip(id);
                let is_chosen = cx.view.clips.chosen.as_deref() == Some(clip.name());
                let row = list_row(ui, ROW_HEIGHT, is_chosen, || format!("Play {}", clip.name()));
                let (inner, painter) = (row.rect.shrink2(vec2(8.0, 0.0)), ui.painter());
                let length = format!("{:5.2} s", plan.character.clips[id.index()].motion.length);
                let used = paint::text_in(painter, inner, Align2::RIGHT_CENTER, &length, DIGITS, palette.weak);
                let role = Role::ALL.into_iter().find(|role| plan.bound(*role) == Some(id)).map_or("", Role::name);
                let rest = inner.with_max_x(used.left() - 4.0);
                let used = paint::text_in(painter, rest, Align2::RIGHT_CENTER, role, SMALL, palette.accent);
                let flaws = plan.flaws(id);
                let health = if flaws.is_empty() { String::new() } else { crate::text::count(flaws.len(), "flaw") };
                let used = paint::text_in(
                    painter,
                    rest.with_max_x(used.left() - 4.0),
                    Align2::RIGHT_CENTER,
                    &health,
                    SMALL,
                    palette.warning,
                );
                paint::text_in(
                    painter,
                    rest.with_max_x(used.left() - 4.0),
                    Align2::LEFT_CENTER,
                    clip.name(),
                    BODY,
                    palette.text,
                );
                let explain = |ui: &mut Ui| {
                    ui.label(format!("{}: {}", clip.name(), plan.explain_speed(id)));
                    flaws.iter().for_each(|one| drop(ui.label(prose(&plan.explain_flaw(id, one).0))));
                };
                if row.on_hover_ui(explain).clicked() {
                    let ClipsState { speed, fade, refresh, .. } = cx.view.clips;
                    let request = Request { clip: clip.name.clone(), speed, fade, refresh };
                    cx.view.clips.chosen = Some(clip.name.clone());
                    cx.send(|session| session.preview(request));
                }
            }
        });
    });
}

fn preview_options(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    let (state, default_fade) = (&mut cx.view.clips, plan.settings().fade.duration);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let options = [
            ("speed", &mut state.speed, 1.0, Limits::PLAYBACK),
            ("fade", &mut state.fade, default_fade, Limits::DURATION),
        ];
        for (name, option, default, limits) in options {
            let mut value = option.unwrap_or(default);
            ui.weak(name);
            let field = DragValue::new(&mut value).range(limits.min..=limits.max).speed(0.01).fixed_decimals(2);
            let field = ui.add(field.suffix(limits.unit)).accessible_name(format!("Preview {name}"));
            if field.on_hover_text(format!("The next preview's {name}. Untouched, it is the setup's.")).changed() {
                *option = Some(value);
            }
        }
        ui.checkbox(&mut state.refresh, "refresh").on_hover_text("Start again even if the clip is playing already");
        if reset_button(ui, state.speed.or(state.fade).is_some(), "the preview", "Use the setup's speed and fade") {
            (state.speed, state.fade) = (None, None);
        }
    });
}

/// Packs put every weapon in the character's hands at once.
fn meshes(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    let rig = &plan.character.body.rig;
    if rig.meshes.len() < 2 {
        return;
    }
    let shown = rig.meshes.iter().filter(|mesh| !plan.character.hidden.contains(&mesh.node)).count();
    CollapsingHeader::new(format!("Meshes: {shown} of {} shown", rig.meshes.len())).id_salt("meshes").show_unindented(
        ui,
        |ui| {
            for mesh in rig.meshes.iter().take(MOST_MESHES) {
                let (name, mut is_shown) =
                    (&rig.skeleton.nodes[mesh.node].name, !plan.character.hidden.contains(&mesh.node));
                let tip = "Whether to draw this mesh. Nothing that is measured changes.\n\ncharacter.hide";
                if ui
                    .checkbox(&mut is_shown, fitted(ui, name, ui.available_width() - 24.0))
                    .on_hover_text(tip)
                    .changed()
                {
                    let others = plan.character.hidden.iter().copied().filter(|node| *node != mesh.node);
                    let names: Vec<_> = others
                        .chain((!is_shown).then_some(mesh.node))
                        .map(|node| plan.character.models.name_of_node(node))
                        .collect();
                    cx.edit([Edit {
                        key: Key::new(&["character", "hide"]),
                        value: (!names.is_empty()).then(|| list_value(names)),
                    }]);
                }
            }
        },
    );
}

fn character(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    heading(ui, "Character");
    let (scale, mut form) = (plan.character.placement.scale, Form::new(ui, cx, &["character"]));
    // The slider's ends must not move with the value that it sets.
    let usual = 3.0 / f64::from(plan.character.body.height);
    form.row("scale", &plan.explain_scale(), |ui, names| {
        number_field(ui, names, scale, Limits::SCALE, usual / 30.0..=usual).map(Value::from)
    });
    form.explained("facing", plan.character.placement.facing.into(), Some(&plan.explain_facing()));
    form.row("feet", &format!("{}. Choose a joint to add or remove it.", plan.explain_feet()), |ui, (name, tip)| {
        let (nodes, mut feet) = (&plan.character.body.rig.skeleton.nodes, plan.character.foot_names());
        let current = if feet.is_empty() { NO_CLIP.to_owned() } else { feet.join(", ") };
        let chosen = nodes[picker(ui, name, tip, &current, nodes.iter().map(|node| node.name.as_str()))?].name.as_str();
        match feet.contains(&chosen) {
            true => feet.retain(|foot| *foot != chosen),
            false => feet.push(chosen),
        }
        Some(list_value(feet))
    });
    form.setting("clip_start");
    meshes(ui, cx, plan);
    plan.character.models.bone_maps.iter().enumerate().for_each(|(index, map)| bones(ui, index, map));
    let warnings: Vec<String> = plan.warnings().into_iter().chain(cx.view.stage.warnings().iter().cloned()).collect();
    if !warnings.is_empty() {
        let title = format!("{} about the files", crate::text::count(warnings.len(), "warning"));
        CollapsingHeader::new(title).id_salt("warnings").show_unindented(ui, |ui| {
            for warning in warnings {
                let shorten = |text: String, path: &PathBuf| text.replace(&*path.to_string_lossy(), &file_name(path));
                note(ui, plan.character.models.paths().iter().fold(warning, shorten));
            }
        });
    }
}

fn bones(ui: &mut Ui, index: usize, map: &BoneMap) {
    let files: Vec<String> = map.files.iter().map(|file| file_name(file)).collect();
    let title = fitted(ui, &format!("Retargeted from {}", files.join(", ")), ui.available_width() - 24.0);
    CollapsingHeader::new(title).id_salt(("bones", index)).show_unindented(ui, |ui| {
        note(ui, "To change a bone's joints, name them under [humanoid] in the setup.");
        for (bone, joints) in &map.bones {
            let text = joints.each_ref().map(|joint| joint.as_deref().unwrap_or("none")).join(" → ");
            labelled(ui, bone, "A humanoid's bone", |ui| ui.add(Label::new(RichText::new(text).small()).truncate()));
        }
    });
}
