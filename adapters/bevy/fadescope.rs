//! Sends a Bevy character's animation to fadescope, the debugger for animation transitions.
//! Licensed under MIT or Apache-2.0, as you choose.
//!
//! ```ignore
//! mod fadescope;
//! app.add_plugins(fadescope::FadescopePlugin);
//! commands.entity(character).insert(fadescope::Fadescope::new("Hero"));
//! ```

#![allow(dead_code, reason = "a game uses only some of the settings")]

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write as _};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::thread;
use std::time::{Duration, Instant};

use bevy::animation::graph::{
    AnimationGraph, AnimationGraphHandle, AnimationMask, AnimationNodeIndex, AnimationNodeType,
};
use bevy::animation::transition::AnimationTransitions;
use bevy::animation::{AnimationClip, AnimationPlayer, AnimationTargetId, advance_animations, animate_targets};
use bevy::app::{App, Last, Plugin, PostUpdate};
use bevy::asset::{AssetId, Assets, Handle};
use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::math::{Affine3A, Quat, Vec3};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::time::Time;
use bevy::transform::components::{GlobalTransform, Transform};

const DEFAULT_PORT: u16 = 7420;
const QUEUE_FRAMES: usize = 512;
const RETRY: Duration = Duration::from_secs(1);
const EXIT_WAIT_MILLISECONDS: u32 = 250;

/// Captures every entity that has a [`Fadescope`].
pub struct FadescopePlugin;

impl Plugin for FadescopePlugin {
    fn build(&self, app: &mut App) {
        // An observer of a clip's event may change the player later in the frame, so weights are read as they apply.
        let read_players = read_players.after(advance_animations).before(animate_targets);
        app.init_resource::<Unwritten>().add_systems(PostUpdate, read_players).add_systems(Last, send_frames);
    }
}

/// Captures one character. Put it on the entity that the game moves; the skeleton and the `AnimationPlayer` may appear
/// below it later. Removing it ends the capture.
#[derive(Component)]
pub struct Fadescope {
    character: String,
    enabled: bool,
    destination: Destination,
    unit: f32,
    clip_names: HashMap<AssetId<AnimationClip>, String>,
    state: Option<String>,
    /// As JSON. Every frame carries all of them, since any frame may be a connection's first.
    params: BTreeMap<String, String>,
    events: Vec<String>,
    teleported: bool,
    time: Duration,
    layers: Option<String>,
    player: Option<Entity>,
    joints: Vec<Entity>,
    /// The header's list of joints.
    skeleton: String,
    queue: Option<SyncSender<Line>>,
    warned: HashSet<&'static str>,
}

#[derive(Clone)]
enum Destination {
    Socket(SocketAddr),
    File(PathBuf),
}

impl Fadescope {
    /// `character` is a label to show.
    pub fn new(character: impl Into<String>) -> Self {
        Self {
            character: character.into(),
            enabled: cfg!(debug_assertions),
            destination: Destination::Socket((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into()),
            unit: 1.0,
            clip_names: HashMap::new(),
            state: None,
            params: BTreeMap::new(),
            events: Vec::new(),
            teleported: false,
            time: Duration::ZERO,
            layers: None,
            player: None,
            joints: Vec::new(),
            skeleton: String::new(),
            queue: None,
            warned: HashSet::new(),
        }
    }

    /// By default it captures only in a build with debug assertions.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Where fadescope listens, if not at `127.0.0.1:7420`.
    pub fn address(self, address: impl Into<SocketAddr>) -> Self {
        Self { destination: Destination::Socket(address.into()), ..self }
    }

    /// Writes this file in place of the socket.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { destination: Destination::File(path.into()), ..self }
    }

    /// Metres in one unit of length, if not 1.
    pub fn unit(self, metres: f32) -> Self {
        Self { unit: if metres.is_finite() && metres > 0.0 { metres } else { self.unit }, ..self }
    }

    /// Bevy's clips have no names, so pass `&gltf.named_animations`. Others go by their asset path.
    pub fn clip_names<'a>(
        mut self,
        clips: impl IntoIterator<Item = (impl AsRef<str>, &'a Handle<AnimationClip>)>,
    ) -> Self {
        self.clip_names.extend(clips.into_iter().map(|(name, clip)| (clip.id(), name.as_ref().to_owned())));
        self
    }

    /// Says that the character was moved on purpose, so that this frame is not a pop.
    pub fn teleport(&mut self) {
        self.teleported = true;
    }

    /// Marks this frame with an event, such as a footstep.
    pub fn event(&mut self, name: &str) {
        if self.enabled {
            self.events.push(quoted(name));
        }
    }

    /// Names your state machine's state. Until then it is the main clip of the `AnimationTransitions`.
    pub fn set_state(&mut self, state: &str) {
        if self.enabled {
            self.state = Some(state.to_owned());
        }
    }

    /// Sets a value to plot. NaN and Infinity leave the last one.
    pub fn set_param(&mut self, name: &str, value: impl Into<f64>) {
        let value = value.into() as f32;
        if self.enabled && value.is_finite() {
            self.params.insert(quoted(name), value.to_string());
        }
    }

    /// Waits for the character's scene to spawn, and again if it is replaced.
    fn attach(&mut self, character: Entity, scene: &Scene, players: &Players) {
        self.player = self.player.filter(|&player| players.players.contains(player));
        let whole = self.queue.is_some() && self.joints.iter().all(|&joint| scene.locals.contains(joint));
        if whole && self.player.is_some() {
            return;
        }
        let family = scene.family(character);
        self.player = family.iter().copied().find(|&entity| players.players.contains(entity));
        let joints = scene.joints(&family);
        if joints.is_empty() || whole && joints == self.joints {
            return;
        }
        let skeleton = scene.skeleton(&joints);
        self.joints = joints;
        self.teleported |= self.queue.is_some();
        if skeleton == self.skeleton {
            return;
        }
        if self.queue.is_some() && matches!(self.destination, Destination::File(_)) {
            return self.stop("the skeleton changed, so the file ends here");
        }
        let rest = transforms(scene.bind_pose(&family, &self.joints)).unwrap_or_else(|| "null".into());
        let format = r#""format":"fadescope capture","version":1,"source":"Bevy""#;
        let (name, unit) = (quoted(&self.character), self.unit);
        let header = format!(r#"{{{format},"character":{name},"unit":{unit},"joints":{skeleton},"rest":{rest}}}"#);
        self.skeleton = skeleton;
        match start_writer(self.destination.clone(), header + "\n") {
            Ok(queue) => self.queue = Some(queue),
            Err(error) => self.stop(&format!("could not start a thread: {error}")),
        }
    }

    fn line(&self, root: &str, pose: &str) -> String {
        let mut line = format!(r#"{{"time":{},"root":{root},"pose":{pose}"#, self.time.as_secs_f64());
        if let Some(layers) = &self.layers {
            let _ = write!(line, r#","layers":{layers}"#);
        }
        if !self.params.is_empty() {
            let params: Vec<_> = self.params.iter().map(|(name, value)| format!("{name}:{value}")).collect();
            let _ = write!(line, r#","params":{{{}}}"#, params.join(","));
        }
        if !self.events.is_empty() {
            let _ = write!(line, r#","events":[{}]"#, self.events.join(","));
        }
        line + if self.teleported { ",\"teleport\":true}\n" } else { "}\n" }
    }

    /// Whether the frame was queued.
    fn send(&mut self, character: Entity, places: &Query<&GlobalTransform>, unwritten: &Unwritten) -> bool {
        let Some(queue) = &self.queue else { return false };
        let place = |&entity: &Entity| places.get(entity).ok().map(GlobalTransform::affine);
        let Some(pose) = self.joints.iter().map(place).collect::<Option<Vec<_>>>() else { return false };
        let root = place(&character).unwrap_or_default();
        let Some((root, pose)) = transforms([root]).zip(transforms(pose)) else {
            self.warn_once("a transform has NaN or Infinity in it; such frames are dropped");
            return false;
        };
        match queue.try_send(Line { text: self.line(&root, &pose), _unwritten: unwritten.0.clone() }) {
            Ok(()) => return true,
            Err(TrySendError::Full(_)) => self.warn_once("the queue is full; frames are dropped"),
            // The writer has said why.
            Err(TrySendError::Disconnected(_)) => self.enabled = false,
        }
        false
    }

    fn stop(&mut self, reason: &str) {
        warn(&format!("{}: {reason}", self.character));
        (self.enabled, self.queue) = (false, None);
    }

    fn warn_once(&mut self, message: &'static str) {
        if self.warned.insert(message) {
            warn(&format!("{}: {message}", self.character));
        }
    }
}

fn read_players(mut scopes: Query<(Entity, &mut Fadescope)>, scene: Scene, players: Players) {
    for (character, mut scope) in scopes.iter_mut().filter(|(_, scope)| scope.enabled) {
        scope.attach(character, &scene, &players);
        scope.layers = players.mix(&scope).map(|mix| mix.layers(&scope, &scene));
    }
}

fn send_frames(
    mut scopes: Query<(Entity, &mut Fadescope)>,
    places: Query<&GlobalTransform>,
    time: Option<Res<Time>>,
    unwritten: Res<Unwritten>,
) {
    for (character, mut scope) in scopes.iter_mut().filter(|(_, scope)| scope.enabled) {
        if scope.queue.is_none() {
            scope.events.clear();
            continue;
        }
        // A sum of steps, since a game that rolls back may set its clock back too.
        scope.time = scope.time.saturating_add(time.as_ref().map_or(Duration::ZERO, |time| time.delta()));
        // Motion across a missing frame would be taken for a pop.
        scope.teleported = !scope.send(character, &places, &unwritten);
        scope.events.clear();
    }
}

#[derive(SystemParam)]
struct Scene<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    locals: Query<'w, 's, &'static Transform>,
    names: Query<'w, 's, &'static Name>,
    targets: Query<'w, 's, &'static AnimationTargetId>,
    skins: Query<'w, 's, &'static SkinnedMesh>,
    bind_poses: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
}

impl Scene<'_, '_> {
    /// The character and all below it, parents first.
    fn family(&self, character: Entity) -> Vec<Entity> {
        std::iter::once(character).chain(self.children.iter_descendants_depth_first(character)).collect()
    }

    /// The joints of the skins, or with no skin, whatever clips can move.
    fn joints(&self, family: &[Entity]) -> Vec<Entity> {
        let skinned: HashSet<_> = self.skins_of(family).flat_map(|skin| &skin.joints).collect();
        let is_joint = |entity: &Entity| {
            if skinned.is_empty() { self.targets.contains(*entity) } else { skinned.contains(entity) }
        };
        family.iter().copied().filter(is_joint).collect()
    }

    fn skins_of(&self, family: &[Entity]) -> impl Iterator<Item = &SkinnedMesh> {
        family.iter().filter_map(|&entity| self.skins.get(entity).ok())
    }

    fn skeleton(&self, joints: &[Entity]) -> String {
        list(joints.iter().map(|&joint| {
            let name = quoted(self.names.get(joint).map_or("unnamed", Name::as_str));
            match self.parents.iter_ancestors(joint).find_map(|above| joints.iter().position(|&other| other == above)) {
                Some(parent) => format!(r#"{{"name":{name},"parent":{parent}}}"#),
                None => format!(r#"{{"name":{name}}}"#),
            }
        }))
    }

    /// Each joint's world transform in the bind pose, with the character at the origin and at its own scale.
    ///
    /// Exporters disagree on the space of inverse bind matrices, so those only place a joint against its parent. A
    /// joint whose parent is not in its skin is taken as it stands.
    fn bind_pose(&self, family: &[Entity], joints: &[Entity]) -> Vec<Affine3A> {
        let parent = |entity| self.parents.get(entity).ok().map(ChildOf::parent);
        let local = |entity| self.locals.get(entity).copied().unwrap_or_default();
        let mut bound = HashMap::new();
        for skin in self.skins_of(family) {
            let Some(inverses) = self.bind_poses.as_ref().and_then(|all| all.get(&skin.inverse_bindposes)) else {
                continue;
            };
            let inverses: HashMap<_, _> = skin.joints.iter().copied().zip(inverses.iter()).collect();
            for (&joint, own) in inverses.iter().filter(|(_, own)| own.determinant().is_normal()) {
                if let Some(&above) = parent(joint).and_then(|above| inverses.get(&above)) {
                    bound.entry(joint).or_insert(Affine3A::from_mat4(*above * own.inverse()));
                }
            }
        }
        let Some((&character, below)) = family.split_first() else { return Vec::new() };
        // On the frame of its spawning, `GlobalTransform` is not yet set.
        let scale: Vec3 = self.parents.iter_ancestors(character).chain([character]).map(|e| local(e).scale).product();
        let mut world = HashMap::from([(character, Affine3A::from_scale(scale))]);
        for &entity in below {
            let above = parent(entity).and_then(|above| world.get(&above)).copied().unwrap_or_default();
            world.insert(entity, above * bound.get(&entity).copied().unwrap_or_else(|| local(entity).compute_affine()));
        }
        joints.iter().map(|joint| world.get(joint).copied().unwrap_or_default()).collect()
    }
}

#[derive(SystemParam)]
struct Players<'w, 's> {
    players: Query<'w, 's, &'static AnimationPlayer>,
    handles: Query<'w, 's, &'static AnimationGraphHandle>,
    transitions: Query<'w, 's, &'static AnimationTransitions>,
    graphs: Option<Res<'w, Assets<AnimationGraph>>>,
    clips: Option<Res<'w, Assets<AnimationClip>>>,
}

impl Players<'_, '_> {
    fn mix(&self, scope: &Fadescope) -> Option<Mix<'_>> {
        let entity = scope.player?;
        Some(Mix {
            player: self.players.get(entity).ok()?,
            graph: self.graphs.as_ref()?.get(self.handles.get(entity).ok()?)?,
            clips: self.clips.as_ref()?,
            main: self.transitions.get(entity).ok().and_then(AnimationTransitions::get_main_animation),
        })
    }
}

/// A player's graph, which flattens to layers of clips.
struct Mix<'a> {
    player: &'a AnimationPlayer,
    graph: &'a AnimationGraph,
    clips: &'a Assets<AnimationClip>,
    main: Option<AnimationNodeIndex>,
}

/// How much of a node's output is one clip's.
struct Share {
    node: AnimationNodeIndex,
    weight: f32,
    additive: bool,
}

impl Mix<'_> {
    /// Masks give each joint its own weights. The base layer has those of the first joint that moves, and a clip that
    /// is masked from it has the weight of the first joint that it reaches.
    fn layers(&self, scope: &Fadescope, scene: &Scene) -> String {
        let playing: Vec<_> = self.player.playing_animations().filter_map(|(&node, _)| self.clip(node)).collect();
        let targets = scope.joints.iter().filter_map(|&joint| scene.targets.get(joint).ok());
        let moving = targets.filter(|&&target| playing.iter().any(|clip| clip.curves_for_target(target).is_some()));
        let mut masks = Vec::new();
        for mask in moving.map(|target| self.graph.mask_groups.get(target).copied().unwrap_or(0)) {
            if !masks.contains(&mask) {
                masks.push(mask);
            }
        }

        let mut layers: [BTreeMap<AnimationNodeIndex, f32>; 3] = Default::default();
        for (index, &mask) in masks.iter().enumerate() {
            let mut shares = self.output(self.graph.root, mask).map(|(_, shares)| shares).unwrap_or_default();
            shares.retain(|share| !layers.iter().any(|layer| layer.contains_key(&share.node)));
            for Share { node, weight, additive } in shares {
                *layers[if additive { 2 } else { index.min(1) }].entry(node).or_default() += weight;
            }
        }

        let state = scope.state.clone().or_else(|| self.name(self.main?, scope));
        let state = state.map(|state| format!(r#""state":{},"#, quoted(&state))).unwrap_or_default();
        let labels = [state.as_str(), r#""name":"masked","#, r#""name":"additive","#];
        let shown =
            labels.iter().zip(&layers).enumerate().filter(|(index, (_, layer))| *index == 0 || !layer.is_empty());
        list(shown.map(|(_, (label, layer))| {
            let clips = list(layer.iter().filter_map(|(&node, &weight)| self.play(node, weight, scope)));
            format!(r#"{{{label}"clips":{clips}}}"#)
        }))
    }

    /// A node's weight in its parent and what it is made of, unless nothing plays below it.
    fn output(&self, index: AnimationNodeIndex, mask: AnimationMask) -> Option<(f32, Vec<Share>)> {
        let node = self.graph.get(index).filter(|node| node.mask & mask == 0)?;
        if let AnimationNodeType::Clip(_) = node.node_type {
            let weight = self.clip(index).and(self.player.animation(index))?.weight();
            let whole = Share { node: index, weight: 1.0, additive: false };
            return (weight != 0.0).then(|| (weight * node.weight, vec![whole]));
        }
        let adds = matches!(node.node_type, AnimationNodeType::Add);
        let children = self.graph.graph.neighbors(index);
        let first = children.clone().min();
        let inputs: Vec<_> = children.filter_map(|child| Some((child, self.output(child, mask)?))).collect();
        let (count, total) = (inputs.len(), inputs.iter().map(|(_, (weight, _))| weight).sum::<f32>());
        let shares = inputs.into_iter().flat_map(|(child, (weight, shares))| {
            // A blend divides by the sum, and passes a lone input through even at weight 0.
            let factor = match count {
                _ if adds => weight,
                1 => 1.0,
                _ => weight / total,
            };
            let added = adds && Some(child) != first;
            shares.into_iter().map(move |share| Share {
                weight: share.weight * factor,
                additive: share.additive || added,
                ..share
            })
        });
        (count > 0).then(|| (node.weight, shares.collect()))
    }

    fn play(&self, node: AnimationNodeIndex, weight: f32, scope: &Fadescope) -> Option<String> {
        let (active, name) = (self.player.animation(node)?, quoted(&self.name(node, scope)?));
        let speed = if active.is_paused() || active.is_finished() { 0.0 } else { active.speed() };
        if ![weight, active.seek_time(), speed].iter().all(|value| value.is_finite()) {
            return None;
        }
        // A finished clip's time has run past its end.
        let time = active.seek_time().min(self.clip(node)?.duration()).max(0.0);
        let handle = self.handle(node);
        let shared = self.graph.nodes().any(|other| other != node && self.handle(other) == handle);
        let id = if shared { format!(r#","id":{}"#, node.index()) } else { String::new() };
        Some(format!(r#"{{"name":{name},"weight":{weight},"time":{time},"speed":{speed}{id}}}"#))
    }

    fn name(&self, node: AnimationNodeIndex, scope: &Fadescope) -> Option<String> {
        let handle = self.handle(node)?;
        let given = scope.clip_names.get(&handle.id()).cloned();
        let path = || handle.path().map(|path| path.to_string());
        Some(given.or_else(path).unwrap_or_else(|| format!("node {}", node.index())))
    }

    fn handle(&self, node: AnimationNodeIndex) -> Option<&Handle<AnimationClip>> {
        match &self.graph.get(node)?.node_type {
            AnimationNodeType::Clip(handle) => Some(handle),
            _ => None,
        }
    }

    fn clip(&self, node: AnimationNodeIndex) -> Option<&AnimationClip> {
        self.clips.get(self.handle(node)?)
    }
}

/// A JSON list with seven numbers for each, unless one of them is not finite.
fn transforms(places: impl IntoIterator<Item = Affine3A>) -> Option<String> {
    let mut text = String::from("[");
    for place in places {
        if !place.is_finite() {
            return None;
        }
        // A joint that is hidden by a scale of 0 has no rotation.
        let solid = place.matrix3.determinant().is_normal();
        let rotation = if solid { place.to_scale_rotation_translation().1 } else { Quat::IDENTITY };
        // Uneven scale on a parent shears the matrix, and the rotation then comes out too long or too short.
        let rotation = (rotation / rotation.length()).to_array();
        for value in place.translation.to_array().into_iter().chain(rotation) {
            if !value.is_finite() {
                return None;
            }
            let _ = write!(text, "{}{value:.6}", if text.len() > 1 { "," } else { "" });
        }
    }
    Some(text + "]")
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

fn quoted(text: &str) -> String {
    let mut json = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => json.extend(['\\', character]),
            ..' ' => json += &format!("\\u{:04x}", u32::from(character)),
            _ => json.push(character),
        }
    }
    json + "\""
}

/// Not `eprintln!`, which panics when standard error is closed.
fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "fadescope: {message}");
}

struct Line {
    text: String,
    _unwritten: Arc<()>,
}

/// Counts the queued lines, each of which holds a clone, so that the last ones get out when the app ends.
#[derive(Resource, Default)]
struct Unwritten(Arc<()>);

impl Drop for Unwritten {
    fn drop(&mut self) {
        for _ in (0..EXIT_WAIT_MILLISECONDS).take_while(|_| Arc::strong_count(&self.0) > 1) {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// All waiting happens on this thread, which ends once the queue is dropped and empty.
fn start_writer(destination: Destination, header: String) -> io::Result<SyncSender<Line>> {
    let (queue, lines) = mpsc::sync_channel(QUEUE_FRAMES);
    thread::Builder::new().name("fadescope".into()).spawn(move || match destination {
        Destination::Socket(address) => write_socket(address, &header, &lines),
        Destination::File(path) => write_file(&path, &header, &lines),
    })?;
    Ok(queue)
}

fn write_file(path: &Path, header: &str, lines: &Receiver<Line>) {
    if let Err(error) = File::create(path).and_then(|file| write_lines(file, header, lines)) {
        warn(&format!("could not write {}: {error}", path.display()));
    }
}

fn write_socket(address: SocketAddr, header: &str, lines: &Receiver<Line>) {
    let connect = || TcpStream::connect_timeout(&address, RETRY).and_then(|to| to.set_nodelay(true).map(|()| to));
    while connect().and_then(|socket| write_lines(socket, header, lines)).is_err() {
        // Frames that nobody hears are dropped, so that a new connection starts in the present.
        let retry_at = Instant::now() + RETRY;
        while let Some(wait) = retry_at.checked_duration_since(Instant::now()) {
            if let Err(RecvTimeoutError::Disconnected) = lines.recv_timeout(wait) {
                return;
            }
        }
    }
}

fn write_lines(mut output: impl io::Write, header: &str, lines: &Receiver<Line>) -> io::Result<()> {
    output.write_all(header.as_bytes())?;
    for line in lines {
        output.write_all(line.text.as_bytes())?;
    }
    Ok(())
}
