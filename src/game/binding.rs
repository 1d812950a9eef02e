//! A game's clips and joints, found in the user's models.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::About;
use super::axes::Matched;
use super::{skeleton, standing};
use crate::character::{Character, Models, Placement};
use crate::error::Result;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Setup};
use crate::trace::{Legend, Trace};

/// A floor within this share of the height from the root is at the root.
const FLOOR_AT_ROOT: f32 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub plan: Arc<Plan>,
    /// The plan's, as the game stands it.
    pub character: Arc<Character>,
}

/// The legend with what the plan knows of each clip.
pub(super) fn bound(legend: &Legend, plan: &Plan) -> Legend {
    let mut legend = legend.clone();
    for entry in &mut legend.clips {
        if let Some(id) = plan.find_game_clip(&entry.name) {
            let clip = plan.clip(id);
            (entry.measured, entry.duration) = (Some(id.index()), Some(clip.duration));
            // A machine's states decide which clips loop, and its own trace was read with those.
            if legend.has_snapshots {
                entry.looping = clip.looping;
            }
        }
    }
    legend
}

/// The inner error says why the models are not this game's character.
pub(super) fn bind(
    about: &About,
    trace: &Trace,
    models: &Arc<Models>,
    setup: &Setup,
) -> Result<Result<Binding, String>> {
    let plans = plans(about, trace, models, setup)?;
    let Some(first) = trace.poses.get(0).filter(|_| !about.joints.is_empty()) else {
        let has_a_clip = trace.legend.clips.iter().any(|clip| plans[0].find_game_clip(&clip.name).is_some());
        let binding = Binding { character: plans[0].character.clone(), plan: plans[0].clone() };
        return Ok(has_a_clip.then_some(binding).ok_or("it has none of the clips that the game plays".to_owned()));
    };
    let body = &models.body;
    let matched = match Matched::new(body, &about.joints, skeleton::hidden_twins(&about.joints, trace)) {
        Ok(matched) => matched,
        Err(cause) => return Ok(Err(cause)),
    };
    let scale = matched.scale(first).map_or(plans[0].character.placement.scale as f32, rounded_scale);
    let stand = |plan: Arc<Plan>| {
        let trace = trace.clone().with_legend(Arc::new(bound(&trace.legend, &plan)));
        (standing::find(&plan.character, &trace, &matched, scale), plan)
    };
    let miss = |standing: &Option<standing::Standing>| standing.as_ref().map_or(0.0, |standing| standing.miss);
    let best = plans.into_iter().map(stand).min_by(|a, b| miss(&a.0).total_cmp(&miss(&b.0)));
    let Some((standing, plan)) = best else { return Ok(Err("it has no clips".to_owned())) };

    let mut candidates = Vec::new();
    if let Some(rest) = &about.rest {
        candidates.extend([&matched.rest, &matched.bind_pose(body)].map(|nodes| matched.turns_by_pose(nodes, rest)));
    }
    let [same_axes, turned_axes] = matched.turns_by_bones(first);
    candidates.push(same_axes);
    candidates
        .extend(standing.iter().map(|found| matched.turns_by_pose(&found.witness.1, &trace.poses[found.witness.0])));
    candidates.push(turned_axes);
    let fit = match matched.fit(&candidates, scale, trace) {
        Ok(fit) => fit,
        Err(cause) => return Ok(Err(cause)),
    };

    let (yaw, offset) = standing.map(|standing| (standing.yaw, standing.offset)).unwrap_or_else(|| {
        let stance = body.matrices();
        let own = matched.pairs.iter().map(|pair| stance[pair.0].translation.y).fold(f32::INFINITY, f32::min);
        (0.0, Vec3::Y * (skeleton::lowest(trace, matched.pairs.iter().map(|pair| pair.1)) - own * scale))
    });
    let facts = [("scale", scale), ("facing", -yaw)];
    let plan = plan.edited(&facts.map(|(key, value)| Edit::set(Key::new(&["character", key]), f64::from(value))))?;
    let mut character = Arc::unwrap_or_clone(plan.character.clone());
    let turn = Quat::from_rotation_y(yaw.to_radians());

    character.placement = Placement {
        character_from_model: Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, offset),
        floor: floor_of(offset.y + body.floor * scale, body.height * scale),
        ..character.placement
    };
    character.fit = Some(fit);
    Ok(Ok(Binding { plan, character: Arc::new(character) }))
}

/// The height of the ground, for a character of some height whose lowest point is so far above the root.
pub(super) fn floor_of(lowest: f32, height: f32) -> f32 {
    if lowest.abs() > FLOOR_AT_ROOT * height { lowest } else { 0.0 }
}

/// The transitions are between the game's names, which a plan does not know.
pub(super) fn without_machinery(setup: &Setup) -> Result<Setup> {
    setup.edited(&["transitions", "states", "layers", "blends", "params"].map(|table| Edit::reset(Key::new(&[table]))))
}

/// One plan for each place where the game's clips may begin, the likelier first.
fn plans(about: &About, trace: &Trace, models: &Arc<Models>, setup: &Setup) -> Result<Vec<Arc<Plan>>> {
    let plain = without_machinery(setup)?;
    // Our mixer moves a clip's turn from the pose to the heading. What a game does with it is not known.
    let new_plan = if trace.legend.has_snapshots { Plan::for_a_game } else { Plan::new };
    let key = Key::new(&["character", "clip_start"]);
    if setup.has(&key) || models.body.rig.clips.iter().all(|clip| clip.start == 0.0) {
        return Ok(vec![new_plan(models.clone(), plain)?]);
    }
    let starts = if about.is_our_own() { ["first-key", "zero"] } else { ["zero", "first-key"] };
    let plan = |start: &&str| new_plan(models.clone(), plain.edited(&[Edit::set(key.clone(), *start)])?);
    starts[..if trace.has_poses() && trace.has_clips() { 2 } else { 1 }].iter().map(plan).collect()
}

/// Rounding in the game's numbers must not make a model a thousandth too large.
fn rounded_scale(scale: f32) -> f32 {
    let round = libm::exp10f(libm::log10f(scale).round());
    if (scale / round - 1.0).abs() < 0.005 { round } else { scale }.clamp(1e-6, 1e6)
}
