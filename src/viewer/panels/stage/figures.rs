//! The poses that the 3D view shows: the character, the baseline's ghost and a fade's onion skins.

use eframe::egui::Color32;
use glam::{Affine3A, Vec3};

use super::earlier_run;
use crate::character::Character;
use crate::posing::Poser;
use crate::rig::pose::{Pose, blend};
use crate::trace::{Footing, Trace, Transition};
use crate::viewer::context::PanelContext;
use crate::viewer::render::{Figure, Look};

const ONION_SKINS: usize = 5;
/// From the first onion skin to the last, across the view, in the character's widths.
const ONION_SPREAD: f32 = 1.7;
/// How far a ghost that is side by side stands from the character, in the same unit.
const GHOST_GAP: f32 = 0.75;

pub(super) struct Posed {
    /// The character itself comes first.
    pub figures: Vec<Figure>,
    /// The character's place on the ground.
    pub position: Vec3,
    /// How far the other figures reach to the left and the right of it, in its widths.
    pub row: [f32; 2],
}

/// `across` points to the right of the view, and is as long as the character is wide.
pub(super) fn pose(cx: &PanelContext, character: &Character, across: Vec3) -> Posed {
    let (session, replay) = (cx.session, &cx.session.take.replay);
    let (tick, remaining) = (session.tick(), session.tick_remaining());
    let mut builder = FigureBuilder::new(character, &replay.trace);
    let place = world_from_character(&replay.trace, tick, remaining);
    let solo = cx.view.solo_port.filter(|&port| builder.poser.port(tick, port, &mut builder.pose));
    let mut figures = vec![match solo {
        Some(port) => builder.figure(place, Look::Tinted(cx.palette.port(port))),
        None => builder.output(tick, remaining).figure(place, Look::Solid),
    }];

    let fade = cx.view.inspected(session).filter(|_| cx.view.preferences.onion_skins && !session.playhead.is_live());
    let mut row = [0.0f32; 2];
    let mut aside = |place: Affine3A, widths: f32, centre: Affine3A| {
        let moved = Affine3A::from_translation(across * widths) * place;
        let reach = Vec3::from(moved.translation - centre.translation).dot(across) / across.length_squared();
        row = [row[0].min(reach), row[1].max(reach)];
        moved
    };
    if let Some(fade) = fade.filter(|fade| is_near(&replay.trace, fade, tick)) {
        let skins = onion_skins(cx, &fade);
        let place_at = |tick: usize| replay.trace.frame(tick).world_from_character();
        let ((first, _), (last, _)) = (skins[0], skins[skins.len() - 1]);
        // Poses that stand behind each other are mud, so they are fanned out by whatever their own travel lacks.
        let travel =
            Vec3::from(place_at(last).translation - place_at(first).translation).dot(across) / across.length_squared();
        let spread = (ONION_SPREAD - travel.abs()).max(0.0) * if travel < -0.2 { -1.0 } else { 1.0 };
        let progress = |tick: usize| (tick.clamp(first, last) - first) as f32 / (last - first).max(1) as f32;
        for &(skin_tick, color) in &skins {
            let place = aside(place_at(skin_tick), spread * (progress(skin_tick) - progress(tick)), place);
            figures.push(builder.output(skin_tick, 0.0).figure(place, Look::Ghost(color)));
        }
    }
    let (has_ghost, is_aligned) = (cx.view.preferences.ghost && solo.is_none(), session.others.aligned().is_some());
    let posed = |character: &Character, trace: &Trace, tick: usize, remaining: f32| {
        let place = world_from_character(trace, tick, remaining);
        (place, FigureBuilder::new(character, trace).output(tick, remaining).figure(place, Look::Solid))
    };
    if let Some((ghost_place, mut ghost)) = has_ghost.then(|| earlier_run::pose(session, character, posed)).flatten() {
        ghost.look = Look::Ghost(cx.palette.ghost.gamma_multiply(0.4));
        if cx.view.preferences.side_by_side {
            let beside = aside(Affine3A { translation: place.translation, ..ghost_place }, -GHOST_GAP, place);
            ghost
                .world_from_node
                .iter_mut()
                .for_each(|node| node.translation += beside.translation - ghost_place.translation);
            ghost.look = Look::Tinted(cx.palette.ghost);
        }
        figures.push(ghost);
    }
    let baseline = session.baseline.as_ref().filter(|_| has_ghost && !is_aligned);
    if let Some((baseline, character)) = baseline.and_then(|baseline| Some((baseline, baseline.origin.character()?))) {
        let is_same_run = replay.trace.legend.has_snapshots;
        let ghost_tick = if is_same_run { tick } else { baseline.trace.tick_at(replay.trace.time(tick)) };
        let ghost_place = world_from_character(&baseline.trace, ghost_tick, remaining);
        let (place, look) = match cx.view.preferences.side_by_side {
            true => (
                aside(Affine3A { translation: place.translation, ..ghost_place }, -GHOST_GAP, place),
                Look::Tinted(cx.palette.ghost),
            ),
            false => (
                Affine3A::from_translation(ghost_offset(&replay.trace, &baseline.trace, tick)) * ghost_place,
                Look::Ghost(cx.palette.ghost.gamma_multiply(0.4)),
            ),
        };
        figures.push(FigureBuilder::new(character, &baseline.trace).output(ghost_tick, remaining).figure(place, look));
    }
    let nodes = &figures[0].world_from_node;
    let position = match replay.trace.legend.lacks_root && replay.trace.has_poses() {
        true => character.body.hips().map_or(place.translation, |hips| nodes[hips].translation),
        false => place.translation,
    };
    Posed { figures, position: position.into(), row }
}

/// The camera keeps the skins in view, so they go once the playhead has left their fade well behind.
fn is_near(trace: &Trace, fade: &Transition, tick: usize) -> bool {
    let margin = trace.clock.frames_in(0.5);
    (fade.tick.saturating_sub(margin)..fade.tick + fade.ticks + margin).contains(&tick)
}

fn onion_skins(cx: &PanelContext, fade: &Transition) -> Vec<(usize, Color32)> {
    let [old, new] = [cx.session.trace().outgoing_port(fade), fade.port].map(|port| cx.palette.port(port));
    let skin = |step: usize| {
        let tick = (fade.tick + fade.ticks.max(1) * step / (ONION_SKINS - 1)).saturating_sub(1);
        let color = old.lerp_to_gamma(new, step as f32 / (ONION_SKINS - 1) as f32);
        (tick, color.gamma_multiply(0.55))
    };
    let mut skins: Vec<_> = (0..ONION_SKINS).map(skin).collect();
    skins.dedup_by_key(|(tick, _)| *tick);
    skins
}

/// Differences add up over a take until the ghost is out of sight, so it starts each move where the character does.
fn ghost_offset(trace: &Trace, baseline: &Trace, tick: usize) -> Vec3 {
    let changes = trace.changes.range(trace.changes_in(0..tick + 1));
    let Some(&(start, _)) = changes
        .rev()
        .take(64)
        .find(|(_, change)| change.to.is_some_and(|state| trace.legend.state(state).footing == Footing::Steered))
    else {
        return Vec3::ZERO;
    };
    let (current, pinned) = (trace.frame_before(start), baseline.frame_before(baseline.tick_at(trace.time(start))));
    Vec3::new((current.x - pinned.x) as f32, 0.0, (current.z - pinned.z) as f32)
}

fn world_from_character(trace: &Trace, tick: usize, remaining: f32) -> Affine3A {
    let remaining = if trace.frame(tick).teleport { 0.0 } else { remaining };
    let [(turn, position), (last_turn, last_position)] =
        [trace.frame(tick), trace.frame_before(tick)].map(|frame| frame.turn_and_position());
    Affine3A::from_rotation_translation(turn.lerp(last_turn, remaining), position.lerp(last_position, remaining))
}

struct FigureBuilder<'a> {
    character: &'a Character,
    poser: Poser<'a>,
    pose: Pose,
}

impl<'a> FigureBuilder<'a> {
    fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let poser = Poser::new(character, trace);
        Self { character, pose: poser.blank(), poser }
    }

    /// Part of the way through a tick, the pose comes from just after its switch, so a pop stays a pop.
    fn output(&mut self, tick: usize, remaining: f32) -> &mut Self {
        let earlier = (remaining > 0.0).then(|| {
            let mut earlier = self.poser.blank();
            self.poser.after_switch(tick, &mut earlier);
            earlier
        });
        self.poser.output(tick, &mut self.pose);
        earlier.into_iter().for_each(|earlier| blend(&mut self.pose, &earlier, remaining));
        self
    }

    fn figure(&self, world_from_character: Affine3A, look: Look) -> Figure {
        let mut world_from_node = self.character.body.matrices();
        self.poser.place(&self.pose, world_from_character, &mut world_from_node);
        Figure { world_from_node, morphs: self.pose.morphs.clone(), look }
    }
}
