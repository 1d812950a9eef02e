use std::io::{self, Write};

use clap::Args;
use serde_json::{Map, Value, json};

use super::common::{Files, Verdict, needs_models, print, print_json, unless_cut_short};
use super::inspect_game;
use crate::analysis::kind_of;
use crate::character::motion::Flaw;
use crate::error::Result;
use crate::files::file_name;
use crate::import::BoneMap;
use crate::plan::Plan;
use crate::setup::Role;
use crate::text::{count, six_decimals};
use crate::trace::ClipId;

/// Show the skeleton, the clips, each guess and its reason, and the warnings
#[derive(Args)]
#[command(after_help = "Example:\n  fadescope inspect hero.glb clips/*.glb")]
pub(super) struct Inspect {
    #[command(flatten)]
    files: Files,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<Verdict> {
        let opened = self.files.open(None)?;
        if let Some(game) = opened.origin.game() {
            inspect_game::print_all(game, game.plan.as_deref().map(as_json), self.json)?;
            return unless_cut_short(opened.failure, Verdict::Fine);
        }
        let plan = opened.origin.plan().ok_or_else(|| needs_models(&opened))?;
        if self.json {
            print_json(&as_json(plan))?
        } else {
            print(|out| report(plan, out))?
        }
        Ok(Verdict::Fine)
    }
}

fn as_json(plan: &Plan) -> Value {
    let clips = plan.clip_ids().map(|id| {
        let (clip, facts) = (plan.clip(id), &plan.character.clips[id.index()]);
        json!({
            "name": clip.name,
            "duration": facts.motion.length,
            "ground_speed": facts.ground_speed,
            "distance": clip.travel.per_lap().length(),
            "loop": clip.looping,
            "phase": clip.phase_shift,
            "feet_speed": facts.feet_speed(&plan.character),
            "contacts": facts.contacts(&plan.character).map(|(foot, [start, end])| json!({ "foot": foot, "start": six_decimals(start), "end": six_decimals(end) })).collect::<Value>(),
"flaws": plan.flaws(id).iter().map(|one| flaw(plan, id, one)).collect::<Value>(),
            "events": facts.events.iter().map(|event| json!({ "time": event.time, "name": event.name })).collect::<Value>(),
        })
    });
    let role = |role: Role| (role.name().to_owned(), json!(plan.bound(role).map(|id| plan.clip(id).name())));
    json!({
        "clips": clips.collect::<Value>(),
        "roles": Role::ALL.into_iter().map(role).collect::<Map<_, _>>(),
        "retargeted": plan.character.models.bone_maps.iter().map(bones_as_json).collect::<Value>(),
        "warnings": plan.warnings(),
        "character": {
            "height": plan.character.height(),
            "scale": plan.character.placement.scale,
            "facing": plan.character.placement.facing,
            "feet": plan.character.foot_names(),
        },
    })
}

fn flaw(plan: &Plan, id: ClipId, flaw: &Flaw) -> Value {
    let ((time, frame), (message, advice)) =
        (plan.character.clips[id.index()].locate(&plan.character, flaw), plan.explain_flaw(id, flaw));
    json!({
        "flaw": flaw.kind.name(),
        "kind": kind_of(flaw.kind, &plan.settings().checks).name(),
        "time": six_decimals(time),
        "frame": frame,
        "joint": plan.character.node_name(flaw.node),
        "value": six_decimals(flaw.size),
        "message": message,
        "advice": advice,
    })
}

fn report(plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
    let rig = &plan.character.body.rig;
    let triangles: usize = rig.meshes.iter().flat_map(|mesh| mesh.primitives.iter()).map(|p| p.indices.len() / 3).sum();
    let sizes = [(rig.skeleton.nodes.len(), "node"), (rig.skins.len(), "skin"), (triangles, "triangle")];
    writeln!(out, "{}: {}", plan.character.models.name(), sizes.map(|(number, noun)| count(number, noun)).join(", "))?;

    writeln!(out, "\nSkeleton")?;
    skeleton(plan, out)?;

    plan.character.models.bone_maps.iter().try_for_each(|map| report_bones(map, out))?;

    writeln!(out, "\nClips")?;
    let width = plan.clips.iter().map(|clip| clip.name.chars().count()).max().unwrap_or(0);
    for id in plan.clip_ids() {
        let (clip, facts) = (plan.clip(id), &plan.character.clips[id.index()]);
        let lap = if clip.looping { "loops" } else { "once " };
        let events =
            if facts.events.is_empty() { String::new() } else { format!("; {}", count(facts.events.len(), "event")) };
        writeln!(
            out,
            "  {:width$}  {:6.3} s  {lap}  {}{events}",
            clip.name,
            facts.motion.length,
            plan.explain_speed(id)
        )?;
    }

    let flaws: Vec<_> =
        plan.clip_ids().flat_map(|id| plan.flaws(id).into_iter().map(move |one| plan.explain_flaw(id, &one))).collect();
    writeln!(out, "\nHealth{}", if flaws.is_empty() { "\n  No clip has a flaw." } else { "" })?;
    flaws.iter().try_for_each(|(message, advice)| writeln!(out, "  - {message}\n    {advice}"))?;

    writeln!(out, "\nCharacter")?;
    for (key, text) in
        [("scale", plan.explain_scale()), ("facing", plan.explain_facing()), ("feet", plan.explain_feet())]
    {
        writeln!(out, "  {key:8}  {text}")?;
    }
    writeln!(out, "\nRoles")?;
    for role in Role::ALL {
        writeln!(out, "  {:8}  {}", role.name(), plan.explain_role(role))?;
    }
    let warnings = plan.warnings();
    if !warnings.is_empty() {
        writeln!(out, "\nWarnings")?;
    }
    warnings.iter().try_for_each(|warning| writeln!(out, "  - {warning}"))
}

/// A chain with no branches goes on one line.
fn skeleton(plan: &Plan, out: &mut dyn Write) -> io::Result<()> {
    let nodes = &plan.character.body.rig.skeleton.nodes;
    let (mut children, mut waiting) = (vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate().rev() {
        match node.parent {
            Some(parent) => children[parent].push(index),
            None => waiting.push((index, 1)),
        }
    }
    while let Some((mut node, depth)) = waiting.pop() {
        write!(out, "{}{}", "  ".repeat(depth.min(32)), nodes[node].name)?;
        while let [only] = children[node][..] {
            node = only;
            write!(out, " > {}", nodes[node].name)?;
        }
        writeln!(out)?;
        waiting.extend(children[node].iter().map(|&child| (child, depth + 1)));
    }
    Ok(())
}

fn retargeted_files(map: &BoneMap) -> Vec<String> {
    map.files.iter().map(|file| file_name(file)).collect()
}

/// The joints that were taken for each other, where a file was retargeted as a humanoid.
fn bones_as_json(map: &BoneMap) -> Value {
    let bones = map.bones.iter().map(|(bone, [from, to])| (bone.clone(), json!({ "from": from, "to": to })));
    json!({ "files": retargeted_files(map), "scale": map.scale, "bones": bones.collect::<Map<_, _>>() })
}

fn report_bones(map: &BoneMap, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nRetargeted from {}, at {:.3} times the size", retargeted_files(map).join(", "), map.scale)?;
    let rows = map
        .bones
        .iter()
        .map(|(bone, joints)| (bone, joints.each_ref().map(|joint| joint.as_deref().unwrap_or("none"))));
    let width = rows.clone().map(|(_, [from, _])| from.chars().count()).max().unwrap_or(0);
    rows.into_iter().try_for_each(|(bone, [from, to])| writeln!(out, "  {bone:15}  {from:width$} → {to}"))
}
