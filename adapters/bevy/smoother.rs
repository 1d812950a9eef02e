//! Hides a Bevy character's pops, and keeps its planted feet still. It runs after the animation, and needs no trigger.
//! Licensed under MIT or Apache-2.0, as you choose.
//!
//! It needs fadescope's `src/runtime` folder beside it, and the `serde_json` crate.
//!
//! ```ignore
//! mod smoother;
//! app.add_plugins(smoother::SmootherPlugin);
//! commands.entity(character).insert(smoother::Smoother::new(include_str!("cures.json"))?);
//! ```

#![allow(dead_code, unused_imports, reason = "a game uses only a part of the runtime")]

#[path = "runtime/mod.rs"]
mod runtime;

use std::collections::HashMap;
use std::io::Write as _;

use bevy::animation::graph::{AnimationGraph, AnimationGraphHandle, AnimationNodeType};
use bevy::animation::{AnimatedBy, AnimationClip, AnimationPlayer, VariableCurve, advance_animations, animate_targets};
use bevy::app::{AnimationSystems, App, Plugin, PostUpdate};
use bevy::asset::{AssetId, Assets};
use bevy::ecs::prelude::*;
// The runtime takes Bevy's own version.
use bevy::math as glam;
use bevy::math::{Affine3A, Quat, Vec3};
use bevy::mesh::morph::MorphWeights;
use bevy::time::Time;
use bevy::transform::TransformSystems;
use bevy::transform::components::Transform;
use runtime::{Ankle, Cures, Frame, Leg, Legs, Link, Lock, Play, SolePoint};
use serde_json::Value;

/// A clip has a seam if any curve ends further than this from its start.
const SEAM: f32 = 0.005;

/// Smooths every entity that has a [`Smoother`].
pub struct SmootherPlugin;

/// Changes the joints' `Transform`s, in `PostUpdate`. Your own IK goes after it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SmootherSystems;

impl Plugin for SmootherPlugin {
    fn build(&self, app: &mut App) {
        // An observer of a clip's event may change the player later in the frame, so plays are read as they apply.
        let read_plays = read_plays.after(advance_animations).before(animate_targets);
        let smooth = smooth.in_set(SmootherSystems).after(AnimationSystems).before(TransformSystems::Propagate);
        app.add_systems(PostUpdate, (read_plays, smooth));
    }
}

/// Smooths one character. Put it on the entity that the game moves; the skeleton and the `AnimationPlayer` may appear
/// below it later. The default hides pops alone.
#[derive(Component, Default)]
pub struct Smoother {
    /// Whether the character stands on something. Without it, that is told from how it moves.
    pub is_grounded: Option<bool>,
    /// The velocity of a platform under the character, in the world.
    pub ground_velocity: Vec3,
    cures: Cures,
    /// The names of the lock's joints.
    chain: Vec<String>,
    rig: Option<Rig>,
}

impl Smoother {
    /// Takes the text of the file that `fadescope cure --runtime` writes.
    pub fn new(cures: &str) -> Result<Self, String> {
        let file: Value = serde_json::from_str(cures).map_err(|error| format!("the cures are no JSON: {error}"))?;
        if file["fadescope_cures"] != 1 {
            return Err("the cures are not what `fadescope cure --runtime` writes, in version 1".into());
        }
        let name = |link: &Value| Some(link["name"].as_str()?.to_owned());
        let read = || {
            let (chain, lock) = match &file["lock"] {
                Value::Null => (Vec::new(), None),
                lock => (list(&lock["chain"], name)?, Some(read_lock(lock)?)),
            };
            Some(Self { cures: Cures { duration: number(&file["duration"])?, lock }, chain, ..Self::default() })
        };
        read().ok_or_else(|| "the cures lack a value, or have a wrong one; write them again".into())
    }
}

fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

fn list<T>(value: &Value, read: impl FnMut(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(read).collect()
}

fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    list(value, number)?.try_into().ok()
}

/// Joints are numbered by their places in the chain.
fn read_lock(lock: &Value) -> Option<Lock> {
    let under = |end: usize, value: &Value| value.as_u64().map(|index| index as usize).filter(|index| *index < end);
    let mut chain = Vec::new();
    for (joint, link) in lock["chain"].as_array()?.iter().enumerate() {
        chain.push(Link {
            joint,
            parent: if link["parent"].is_null() { None } else { Some(under(joint, &link["parent"])?) },
        });
    }
    let (joint, vector) =
        (|value: &Value| under(chain.len(), value), |value: &Value| numbers(value).map(Vec3::from_array));
    let point = |point: &Value| {
        Some(SolePoint { joint: joint(&point["joint"])?, at: vector(&point["at"])?, lift: number(&point["lift"])? })
    };
    let legs = list(&lock["legs"], |leg| {
        let ankles = [("joined", Ankle::Joined), ("loose", Ankle::Loose), ("stiff", Ankle::Stiff)];
        Some(Leg {
            hip: joint(&leg["hip"])?,
            knee: joint(&leg["knee"])?,
            foot: joint(&leg["foot"])?,
            ankle: ankles.into_iter().find(|(name, _)| leg["ankle"] == *name)?.1,
            end: vector(&leg["end"])?,
            hinge: vector(&leg["hinge"])?,
            sole: list(&leg["sole"], point).filter(|sole| !sole.is_empty())?,
        })
    })?;
    let character_from_base = Affine3A::from_cols_array(&numbers(&lock["character_from_base"])?);
    let [height, step, release] = ["height", "step", "release"].map(|key| number(&lock[key]));
    Some(Lock { legs: Legs { character_from_base, chain, legs }, height: height?, step: step?, release: release? })
}

/// All that belongs to one spawning of the character's scene.
struct Rig {
    runtime: runtime::Smoother,
    player: Entity,
    /// The lock's chain comes first.
    joints: Vec<Entity>,
    plays: Vec<Play>,
    laps: HashMap<AssetId<AnimationClip>, f32>,
    pose: Values<runtime::Transform>,
    morphs: Values<f32>,
}

/// What the animation gave, and what was drawn for it.
struct Values<T> {
    given: Vec<T>,
    drawn: Vec<T>,
}

/// Bevy writes only what a playing clip has a curve for, so a value that is still the drawn one was not given anew.
fn take<T: PartialEq + Copy>(now: T, given: &mut T, drawn: &mut T) {
    if now != *drawn {
        *given = now;
    }
    *drawn = *given;
}

type Nodes<'w, 's> = Query<'w, 's, (Option<&'static Name>, Option<&'static AnimatedBy>), With<Transform>>;
type Players<'w, 's> = Query<'w, 's, (&'static AnimationPlayer, &'static AnimationGraphHandle)>;

impl Rig {
    fn find(
        smoother: &Smoother,
        character: Entity,
        children: &Query<&Children>,
        nodes: &Nodes,
        players: &Players,
    ) -> Option<Self> {
        let below = |top: Entity| children.iter_descendants_depth_first(top);
        let player = std::iter::once(character).chain(below(character)).find(|&entity| players.contains(entity))?;
        // The capture's names and the loader's may differ in all but letters and digits.
        let plain = |name: &str| name.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
        let (mut cures, mut joints) = (smoother.cures.clone(), Vec::new());
        for (name, link) in smoother.chain.iter().zip(smoother.cures.lock.iter().flat_map(|lock| &lock.legs.chain)) {
            let is_it = |entity: &Entity| matches!(nodes.get(*entity), Ok((Some(own), _)) if plain(own) == plain(name));
            let Some(joint) = below(link.parent.map_or(character, |parent| joints[parent])).find(is_it) else {
                let _ =
                    writeln!(std::io::stderr(), "fadescope: the character has no joint `{name}`, so no foot is held");
                cures.lock = None;
                break;
            };
            joints.push(joint);
        }
        for entity in below(character) {
            if matches!(nodes.get(entity), Ok((_, Some(by))) if by.0 == player) && !joints.contains(&entity) {
                joints.push(entity);
            }
        }
        let blank = vec![runtime::Transform::IDENTITY; joints.len()];
        Some(Self {
            runtime: runtime::Smoother::new(&cures),
            player,
            joints,
            plays: Vec::new(),
            laps: HashMap::new(),
            pose: Values { given: blank.clone(), drawn: blank },
            morphs: Values { given: Vec::new(), drawn: Vec::new() },
        })
    }

    fn read_plays(&mut self, player: &AnimationPlayer, graph: &AnimationGraph, clips: &Assets<AnimationClip>) {
        for index in graph.nodes() {
            let node = &graph[index];
            // A node with another mask shows in another way, so it counts as another play.
            let play =
                Play { id: node.mask.rotate_left(24) ^ index.index() as u64, weight: node.weight, ..Play::default() };
            let AnimationNodeType::Clip(handle) = &node.node_type else {
                self.plays.push(play);
                continue;
            };
            let Some((active, clip)) = player.animation(index).zip(clips.get(handle)) else { continue };
            let lap = *self.laps.entry(handle.id()).or_insert_with(|| lap_of(clip));
            let share = active.weight() / total_weight(player).max(f32::MIN_POSITIVE);
            self.plays.push(Play { time: active.seek_time(), lap, weight: node.weight * share, ..play });
        }
    }
}

/// Bevy divides by it.
fn total_weight(player: &AnimationPlayer) -> f32 {
    player.playing_animations().map(|(_, active)| active.weight()).sum()
}

fn lap_of(clip: &AnimationClip) -> f32 {
    let has_seam = |VariableCurve(curve): &VariableCurve| {
        let [first, last] = [0.0, clip.duration()].map(|time| curve.sample_clamped(time));
        let moved = first.downcast_ref::<Vec3>().zip(last.downcast_ref()).map(|(first, last)| first.distance(*last));
        let turned = first.downcast_ref::<Quat>().zip(last.downcast_ref::<Quat>());
        moved.or(turned.map(|(&first, &last)| (first - last).length().min((first + last).length()))) > Some(SEAM)
    };
    if clip.curves().values().flatten().any(has_seam) { 0.0 } else { clip.duration() }
}

fn read_plays(
    mut smoothers: Query<(Entity, &mut Smoother)>,
    (children, nodes, players): (Query<&Children>, Nodes, Players),
    (graphs, clips): (Res<Assets<AnimationGraph>>, Res<Assets<AnimationClip>>),
) {
    for (character, mut smoother) in &mut smoothers {
        let is_whole =
            |rig: &Rig| players.contains(rig.player) && rig.joints.iter().all(|&joint| nodes.contains(joint));
        if !smoother.rig.as_ref().is_some_and(is_whole) {
            smoother.rig = Rig::find(&smoother, character, &children, &nodes, &players);
        }
        let Some(rig) = &mut smoother.rig else { continue };
        rig.plays.clear();
        if let Ok((player, graph)) = players.get(rig.player)
            && let Some(graph) = graphs.get(graph)
        {
            rig.read_plays(player, graph, &clips);
        }
    }
}

fn smooth(
    mut smoothers: Query<&mut Smoother>,
    mut places: Query<&mut Transform>,
    mut faces: Query<&mut MorphWeights>,
    parents: Query<&ChildOf>,
    time: Res<Time>,
) {
    for smoother in &mut smoothers {
        let Smoother { rig: Some(rig), is_grounded, ground_velocity, .. } = smoother.into_inner() else { continue };
        let Rig { runtime, joints, plays, pose, morphs, .. } = rig;
        for ((&joint, given), drawn) in joints.iter().zip(&mut pose.given).zip(&mut pose.drawn) {
            let Ok(now) = places.get(joint) else { continue };
            take(now.translation, &mut given.translation, &mut drawn.translation);
            take(now.rotation, &mut given.rotation, &mut drawn.rotation);
            take(now.scale, &mut given.scale, &mut drawn.scale);
        }
        let weights = || joints.iter().filter_map(|&joint| faces.get(joint).ok()).flat_map(MorphWeights::weights);
        morphs.given.resize(weights().count(), 0.0);
        morphs.drawn.resize(morphs.given.len(), 0.0);
        for ((&now, given), drawn) in weights().zip(&mut morphs.given).zip(&mut morphs.drawn) {
            take(now, given, drawn);
        }

        // `GlobalTransform`s are a frame old here.
        let above = joints.iter().take(1).flat_map(|&top| parents.iter_ancestors(top));
        let above = above.filter_map(|entity| places.get(entity).ok());
        let base = above.fold(Affine3A::IDENTITY, |below, place| place.compute_affine() * below);
        let frame = Frame {
            seconds: time.delta_secs(),
            plays,
            blend: None,
            base_axes: base.matrix3,
            base_origin: base.translation.as_dvec3(),
            ground_velocity: *ground_velocity,
            is_grounded: *is_grounded,
        };
        runtime.update(&frame, &mut pose.drawn, &mut morphs.drawn);

        let mut drawn_weights = morphs.drawn.iter();
        for (&joint, &runtime::Transform { translation, rotation, scale }) in joints.iter().zip(&pose.drawn) {
            if let Ok(mut place) = places.get_mut(joint) {
                place.set_if_neq(Transform { translation, rotation, scale });
            }
            if let Ok(mut face) = faces.get_mut(joint) {
                face.weights_mut().iter_mut().zip(&mut drawn_weights).for_each(|(own, drawn)| *own = *drawn);
            }
        }
    }
}
