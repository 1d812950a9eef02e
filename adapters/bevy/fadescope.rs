//! Sends a Bevy character's animation to fadescope, the debugger for animation transitions.
//! Licensed under MIT or Apache-2.0, as you choose.
//!
//! ```ignore
//! mod fadescope;
//! app.add_plugins(fadescope::FadescopePlugin);
//! commands.entity(character).insert(fadescope::Fadescope::new("Hero"));
//! ```

#![allow(dead_code, reason = "a game uses only some of the settings")]

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use bevy::animation::animation_curves::{AnimatableProperty, AnimatedField};
use bevy::animation::graph::{
    AnimationGraph, AnimationGraphHandle, AnimationMask, AnimationNodeIndex, AnimationNodeType,
};
use bevy::animation::transition::AnimationTransitions;
use bevy::animation::{
    ActiveAnimation, AnimatedBy, AnimationClip, AnimationPlayer, AnimationTargetId, RepeatAnimation, VariableCurve,
    advance_animations, animate_targets,
};
use bevy::app::{App, Last, Plugin, PostUpdate};
use bevy::asset::{AssetId, Assets, Handle};
use bevy::camera::visibility::Visibility;
use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::gltf::{Gltf, GltfMaterial, GltfMaterialName, GltfMesh};
use bevy::math::{Affine3A, Mat4, Quat, Vec3};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology, VertexAttributeValues};
use bevy::reflect::GetPath;
use bevy::time::Time;
use bevy::transform::components::{GlobalTransform, Transform};

const DEFAULT_PORT: u16 = 7420;
const QUEUE_FRAMES: usize = 4096;
const RETRY: Duration = Duration::from_secs(1);
/// The writer looks at its queue this often. Were it woken by each frame, it could take the game's core there and then.
const POLL: Duration = Duration::from_millis(5);
const EXIT_WAIT: Duration = Duration::from_secs(1);
/// Bevy does not show a curve's keys. This rate falls on those of clips made at 24, 30 or 60 frames a second.
const KEYS_A_SECOND: f32 = 120.0;
const MAX_KEYS: f32 = 7200.0;
const MESH_BYTES_A_FRAME: usize = 1 << 18;
const FRAMES_BETWEEN_MESH_SEARCHES: u32 = 32;
/// Of each of a mesh's lists, so that a line stays far below the 4 MiB that fadescope reads.
const NUMBERS_IN_LINE: usize = 49_152;
const KEYS_IN_LINE: usize = 32_768;
const NEGLIGIBLE_WEIGHT: f32 = 1e-6;
// What a capture may hold.
const MAX_LAYERS: usize = 32;
const MAX_MESHES: usize = 1024;
const MAX_VERTICES: usize = 2_000_000;

/// Captures every entity that has a [`Fadescope`].
pub struct FadescopePlugin;

/// The plugin's systems, in `PostUpdate` and in `Last`.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct FadescopeSystems;

impl Plugin for FadescopePlugin {
    fn build(&self, app: &mut App) {
        // An observer of a clip's event may change the player later in the frame, so weights are read as they apply.
        let read_players = read_players.after(advance_animations).before(animate_targets);
        app.init_resource::<Unwritten>()
            .add_systems(PostUpdate, read_players.in_set(FadescopeSystems))
            .add_systems(Last, send_frames.in_set(FadescopeSystems));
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
    sends_mesh: bool,
    labels: Labels,
    /// As JSON. Every frame carries all of them, since any frame may be a connection's first.
    params: BTreeMap<String, String>,
    events: Vec<String>,
    ground: Option<Ground>,
    teleported: bool,
    time: Duration,
    player: Option<Entity>,
    joints: Vec<Entity>,
    capture: Option<Capture>,
}

/// What a character stands on, in world space. Leave out what is not known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ground {
    pub grounded: bool,
    /// The y of the floor below the character.
    pub height: Option<f32>,
    pub normal: Option<Vec3>,
    /// The floor's own, as of a moving platform.
    pub velocity: Option<Vec3>,
}

/// The game's own names for things.
#[derive(Default)]
struct Labels {
    clips: HashMap<AssetId<AnimationClip>, String>,
    nodes: HashMap<AnimationNodeIndex, String>,
    state: Option<String>,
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
            sends_mesh: true,
            labels: Labels::default(),
            params: BTreeMap::new(),
            events: Vec::new(),
            ground: None,
            teleported: false,
            time: Duration::ZERO,
            player: None,
            joints: Vec::new(),
            capture: None,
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

    /// Writes this file in place of the socket. An earlier `run.capture` becomes `run.1.capture`, and so on.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { destination: Destination::File(path.into()), ..self }
    }

    /// Metres in one unit of length, if not 1.
    pub fn unit(self, metres: f32) -> Self {
        Self { unit: if metres.is_finite() && metres > 0.0 { metres } else { self.unit }, ..self }
    }

    /// With `false` the capture has no meshes, and shows a skeleton.
    pub fn mesh(self, sends_mesh: bool) -> Self {
        Self { sends_mesh, ..self }
    }

    /// Names clips. Others have the names in their `Gltf`, if that is still loaded, or else their asset paths.
    pub fn clip_names<'a>(
        mut self,
        clips: impl IntoIterator<Item = (impl AsRef<str>, &'a Handle<AnimationClip>)>,
    ) -> Self {
        self.labels.clips.extend(clips.into_iter().map(|(name, clip)| (clip.id(), name.as_ref().to_owned())));
        self
    }

    /// Names nodes of the graph. The clips below a named node are one blend, and do not fade among themselves.
    pub fn node_names(mut self, nodes: impl IntoIterator<Item = (impl AsRef<str>, AnimationNodeIndex)>) -> Self {
        self.labels.nodes.extend(nodes.into_iter().map(|(name, node)| (node, name.as_ref().to_owned())));
        self
    }

    /// Says what the character stands on, until it is called again.
    pub fn set_ground(&mut self, ground: Ground) {
        self.ground = Some(ground);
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
            self.labels.state = Some(state.to_owned());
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
    fn attach(&mut self, character: Entity, scene: &Scene, players: &Players, unwritten: &Unwritten) {
        self.player = self.player.filter(|&player| players.players.contains(player));
        if self.player.is_some() && self.joints.last().is_some_and(|&joint| scene.locals.contains(joint)) {
            return;
        }
        let family = scene.family(character);
        self.player = family.iter().copied().find(|&entity| players.players.contains(entity));
        let joints = scene.joints(&family);
        if joints == self.joints {
            return;
        }
        self.joints = joints;
        if self.joints.is_empty() {
            return;
        }
        let outline = scene.outline(&self.joints, &self.character);
        if let Some(capture) = &self.capture {
            self.teleported = true;
            if capture.outline == outline {
                return;
            } else if matches!(self.destination, Destination::File(_)) {
                return self.stop("the skeleton changed, so the file ends here");
            }
        }
        let skeleton = scene.skeleton(&self.joints, &outline);
        let rest = transforms(scene.bind_pose(&family, &self.joints)).unwrap_or_else(|_| "null".into());
        let format = r#""format":"fadescope capture","version":2,"source":"Bevy","normalize":true"#;
        let (name, unit) = (quoted(&self.character), self.unit);
        let header = format!(r#"{{{format},"character":{name},"unit":{unit},"joints":{skeleton},"rest":{rest}}}"#);
        let joint_names = outline.iter().map(|joint| joint.name.clone()).collect();
        match Link::start(self.destination.clone(), header, joint_names, unwritten) {
            Ok(link) => self.capture = Some(Capture::new(link, outline)),
            Err(error) => self.stop(&format!("could not start a thread: {error}")),
        }
    }

    fn send_frame(&mut self, places: &Query<&GlobalTransform>) {
        let mut pose = Vec::with_capacity(self.joints.len());
        pose.extend(self.joints.iter().filter_map(|&joint| places.get(joint).ok()));
        if pose.is_empty() || pose.len() < self.joints.len() {
            // The scene has gone, or a part of it. The next frame looks for the joints again.
            return self.joints.clear();
        }
        let marks = self.marks();
        let Some(capture) = &mut self.capture else { return };
        if capture.link.is_full() {
            capture.dropped += 1;
            return capture.warnings.once("the queue is full; frames are dropped");
        }
        let fields = std::mem::take(&mut capture.layers) + &marks;
        let frame = Frame { time: self.time, pose, fields, dropped: std::mem::take(&mut capture.dropped) };
        // If the writer has ended, it has said why.
        self.enabled = capture.link.send(Message::Frame(frame));
        self.teleported = false;
    }

    /// The frame's fields that the game has set, each after a comma.
    fn marks(&self) -> String {
        let mut json = String::new();
        if let Some(ground) = self.ground {
            let _ = write!(json, r#","ground":{{"grounded":{}"#, ground.grounded);
            if let Some(height) = ground.height.filter(|height| height.is_finite()) {
                let _ = write!(json, r#","height":{height}"#);
            }
            for (key, vector) in
                [("normal", ground.normal.and_then(Vec3::try_normalize)), ("velocity", ground.velocity)]
            {
                if let Some(Vec3 { x, y, z }) = vector.filter(|vector| vector.is_finite()) {
                    let _ = write!(json, r#","{key}":[{x},{y},{z}]"#);
                }
            }
            json.push('}');
        }
        if !self.params.is_empty() {
            let params: Vec<_> = self.params.iter().map(|(name, value)| format!("{name}:{value}")).collect();
            let _ = write!(json, r#","params":{{{}}}"#, params.join(","));
        }
        if !self.events.is_empty() {
            let _ = write!(json, r#","events":[{}]"#, self.events.join(","));
        }
        json + if self.teleported { r#","teleport":true"# } else { "" }
    }

    fn stop(&mut self, reason: &str) {
        warn(&format!("{}: {reason}", self.character));
        (self.enabled, self.capture) = (false, None);
    }
}

/// All that belongs to one header.
struct Capture {
    link: Link,
    outline: Vec<JointOutline>,
    layout: Option<Layout>,
    clips: SentClips,
    plays: Plays,
    meshes: MeshQueue,
    /// This frame's `layers` field, after a comma.
    layers: String,
    dropped: u32,
    warnings: Warnings,
}

impl Capture {
    fn new(link: Link, outline: Vec<JointOutline>) -> Self {
        Self {
            link,
            outline,
            layout: None,
            clips: SentClips::default(),
            plays: Plays::default(),
            meshes: MeshQueue::default(),
            layers: String::new(),
            dropped: 0,
            warnings: Warnings::default(),
        }
    }
}

#[derive(Default)]
struct Warnings(HashSet<&'static str>);

impl Warnings {
    fn once(&mut self, message: &'static str) {
        if self.0.insert(message) {
            warn(message);
        }
    }
}

fn read_players(
    mut scopes: Query<(Entity, &mut Fadescope)>,
    scene: Scene,
    players: Players,
    unwritten: Res<Unwritten>,
) {
    for (character, scope) in scopes.iter_mut().filter(|(_, scope)| scope.enabled) {
        let scope = scope.into_inner();
        scope.attach(character, &scene, &players, &unwritten);
        let Some(capture) = &mut scope.capture else { continue };
        capture.layers.clear();
        if let Some(player) = scope.player.filter(|_| !scope.joints.is_empty())
            && let Some(mix) = players.mix(player, &scope.labels)
        {
            mix.report(capture, || scene.targets_of(&scope.joints, player));
        }
    }
}

fn send_frames(
    mut scopes: Query<&mut Fadescope>,
    places: Query<&GlobalTransform>,
    scene: Scene,
    surfaces: Surfaces,
    time: Option<Res<Time>>,
) {
    for scope in scopes.iter_mut().filter(|scope| scope.enabled) {
        let scope = scope.into_inner();
        if scope.capture.is_some() {
            // A sum of steps, since a game that rolls back may set its clock back too.
            scope.time = scope.time.saturating_add(time.as_ref().map_or(Duration::ZERO, |time| time.delta()));
            scope.send_frame(&places);
        }
        scope.events.clear();
        if let Some(capture) = scope.capture.as_mut().filter(|_| scope.sends_mesh && !scope.joints.is_empty()) {
            capture.meshes.search(scope.joints[0], &scene);
            if let Err(reason) = capture.meshes.copy(&scope.joints, &scene, &surfaces, &capture.link) {
                capture.warnings.once(reason);
            }
        }
    }
}

#[derive(PartialEq)]
struct JointOutline {
    name: String,
    parent: Option<usize>,
}

#[derive(SystemParam)]
struct Scene<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    locals: Query<'w, 's, &'static Transform>,
    names: Query<'w, 's, &'static Name>,
    targets: Query<'w, 's, (&'static AnimationTargetId, &'static AnimatedBy)>,
    skins: Query<'w, 's, &'static SkinnedMesh>,
    meshes: Query<'w, 's, &'static Mesh3d>,
    visibilities: Query<'w, 's, &'static Visibility>,
    bind_poses: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
}

impl Scene<'_, '_> {
    /// The character and all below it, parents first.
    fn family(&self, character: Entity) -> Vec<Entity> {
        std::iter::once(character).chain(self.children.iter_descendants_depth_first(character)).collect()
    }

    /// The entity and all above it.
    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::once(entity).chain(self.parents.iter_ancestors(entity))
    }

    /// The skins' joints and the animated carriers of rigid meshes, or with no skin, whatever clips can move. Then all
    /// that lies above those, up to the character, which comes first.
    fn joints(&self, family: &[Entity]) -> Vec<Entity> {
        let mut ends: Vec<_> = self.skins_of(family).flat_map(|skin| &skin.joints).copied().collect();
        let has_skin = !ends.is_empty();
        for &entity in family {
            if !has_skin || self.meshes.contains(entity) && !self.skins.contains(entity) {
                ends.extend(self.lineage(entity).find(|&above| self.targets.contains(above)));
            }
        }
        let mut used = HashSet::new();
        for end in ends {
            self.lineage(end).take_while(|&joint| used.insert(joint)).for_each(drop);
        }
        family.iter().copied().filter(|entity| used.contains(entity)).collect()
    }

    fn skins_of(&self, family: &[Entity]) -> impl Iterator<Item = &SkinnedMesh> {
        family.iter().filter_map(|&entity| self.skins.get(entity).ok())
    }

    /// The joints that this player moves, by their indices. The character's own motion is the root's.
    fn targets_of(&self, joints: &[Entity], player: Entity) -> Vec<(usize, AnimationTargetId)> {
        let target = |joint| self.targets.get(joint).ok().filter(|(_, by)| by.0 == player).map(|(&target, _)| target);
        joints.iter().enumerate().skip(1).filter_map(|(index, &joint)| Some((index, target(joint)?))).collect()
    }

    fn is_shown(&self, entity: Entity) -> bool {
        let mut choices = self.lineage(entity).filter_map(|above| self.visibilities.get(above).ok());
        choices.find(|&&choice| choice != Visibility::Inherited) != Some(&Visibility::Hidden)
    }

    /// From the `Transform`s, since on the frame of its spawning an entity's `GlobalTransform` is not yet set.
    fn world_scale(&self, entity: Entity) -> Vec3 {
        self.lineage(entity).map(|above| self.local(above).scale).product()
    }

    fn local(&self, entity: Entity) -> Transform {
        self.locals.get(entity).copied().unwrap_or_default()
    }

    fn outline(&self, joints: &[Entity], character: &str) -> Vec<JointOutline> {
        let outline = |(index, &joint)| JointOutline {
            name: self.names.get(joint).map_or(if index == 0 { character } else { "unnamed" }, Name::as_str).into(),
            parent: self.parents.get(joint).ok().and_then(|of| joints.iter().position(|&other| other == of.parent())),
        };
        joints.iter().enumerate().map(outline).collect()
    }

    /// The header's list of joints.
    fn skeleton(&self, joints: &[Entity], outline: &[JointOutline]) -> String {
        list(joints.iter().zip(outline).map(|(&joint, JointOutline { name, parent })| {
            let (parent, local) = match parent {
                Some(parent) => (format!(r#","parent":{parent}"#), self.local(joint)),
                None => (String::new(), Transform::from_scale(self.world_scale(joint))),
            };
            let local = if local.is_finite() { local } else { Transform::IDENTITY };
            let numbers = [&local.translation.to_array()[..], &local.rotation.to_array(), &local.scale.to_array()];
            format!(r#"{{"name":{}{parent},"local":{}}}"#, quoted(name), list(numbers.concat()))
        }))
    }

    /// Each joint's world transform in the bind pose, with the character at the origin and at its own scale.
    ///
    /// Exporters disagree on the space of inverse bind matrices, so those only place a joint against its parent. A
    /// joint whose parent is not in its skin is taken as it stands.
    fn bind_pose(&self, family: &[Entity], joints: &[Entity]) -> Vec<Affine3A> {
        let parent = |entity| self.parents.get(entity).ok().map(ChildOf::parent);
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
        let mut world = HashMap::from([(character, Affine3A::from_scale(self.world_scale(character)))]);
        for &entity in below {
            let above = parent(entity).and_then(|above| world.get(&above)).copied().unwrap_or_default();
            world.insert(
                entity,
                above * bound.get(&entity).copied().unwrap_or_else(|| self.local(entity).compute_affine()),
            );
        }
        joints.iter().map(|joint| world.get(joint).copied().unwrap_or_default()).collect()
    }
}

#[derive(SystemParam)]
struct Surfaces<'w, 's> {
    material_names: Query<'w, 's, &'static GltfMaterialName>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    gltf_meshes: Option<Res<'w, Assets<GltfMesh>>>,
    gltf_materials: Option<Res<'w, Assets<GltfMaterial>>>,
}

impl Surfaces<'_, '_> {
    /// A mesh's `joints`, `binds`, `material` and `color`, each after a comma.
    fn describe(&self, entity: Entity, mesh: &Handle<Mesh>, joints: &[Entity], scene: &Scene) -> Option<String> {
        let index = |entity: Entity| joints.iter().position(|&joint| joint == entity);
        let (indices, binds): (Vec<_>, Vec<_>) = if let Ok(skin) = scene.skins.get(entity) {
            let inverses = scene.bind_poses.as_ref()?.get(&skin.inverse_bindposes)?;
            let pairs = skin.joints.iter().zip(inverses.iter()).map(|(&joint, &bind)| Some((index(joint)?, bind)));
            pairs.collect::<Option<_>>()?
        } else {
            let carrier = scene.lineage(entity).find_map(index)?;
            let below = scene.lineage(entity).take_while(|&above| above != joints[carrier]);
            (vec![carrier], vec![below.fold(Mat4::IDENTITY, |bind, above| scene.local(above).to_matrix() * bind)])
        };
        let binds = binds.iter().flat_map(Mat4::to_cols_array).map(|value| if value.is_finite() { value } else { 0.0 });
        let mut json = format!(r#","joints":{},"binds":{}"#, list(indices), list(binds));
        if let Ok(name) = self.material_names.get(entity) {
            let _ = write!(json, r#","material":{}"#, quoted(&name.0));
        }
        if let Some(color) = self.color(mesh) {
            let _ = write!(json, r#","color":{}"#, list(color));
        }
        Some(json)
    }

    fn color(&self, mesh: &Handle<Mesh>) -> Option<[f32; 3]> {
        let mut primitives = self.gltf_meshes.as_ref()?.iter().flat_map(|(_, whole)| &whole.primitives);
        let material = primitives.find(|primitive| primitive.mesh == *mesh)?.material.as_ref()?;
        let color = self.gltf_materials.as_ref()?.get(material)?.base_color.to_linear();
        Some([color.red, color.green, color.blue])
    }
}

/// Copies the meshes that show, a part on each frame.
#[derive(Default)]
struct MeshQueue {
    frames_searched: u32,
    found: bool,
    waiting: VecDeque<Entity>,
    /// What has been copied of each list of the first mesh that waits.
    copied: Vec<Vec<u8>>,
    sent: usize,
    vertices: usize,
}

#[derive(Clone, Copy)]
enum Number {
    F32,
    U16,
    U32,
}

impl MeshQueue {
    /// A character may be spawned hidden, so this looks again until something shows.
    fn search(&mut self, character: Entity, scene: &Scene) {
        if self.found {
            return;
        }
        if self.frames_searched.is_multiple_of(FRAMES_BETWEEN_MESH_SEARCHES) {
            let shown = |&entity: &Entity| scene.meshes.contains(entity) && scene.is_shown(entity);
            self.waiting = scene.family(character).into_iter().filter(shown).collect();
            self.found = !self.waiting.is_empty();
        }
        self.frames_searched = self.frames_searched.wrapping_add(1);
    }

    /// An error says why a mesh was given up.
    fn copy(&mut self, joints: &[Entity], scene: &Scene, surfaces: &Surfaces, link: &Link) -> Result<(), &'static str> {
        let Some(entity) = self.waiting.pop_front() else { return Ok(()) };
        let mut copied = std::mem::take(&mut self.copied);
        let Ok(Mesh3d(handle)) = scene.meshes.get(entity) else { return Ok(()) };
        let Some(mesh) = surfaces.meshes.as_ref().and_then(|meshes| meshes.get(handle)) else {
            // It is still loading.
            self.waiting.push_back(entity);
            return Ok(());
        };
        if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return Err("a mesh is not sent, since it is no triangle list");
        }
        let lists = mesh_lists(mesh, scene.skins.contains(entity))
            .ok_or("a mesh is not sent, since it is compressed or kept only in the render world")?;
        let vertices = mesh.count_vertices();
        if self.sent == MAX_MESHES || self.vertices + vertices > MAX_VERTICES {
            return Err("a mesh is not sent, since a capture holds 1,024 meshes and 2,000,000 vertices at most");
        }

        copied.resize_with(lists.len(), Vec::new);
        let mut room = MESH_BYTES_A_FRAME;
        for ((.., bytes), copy) in lists.iter().zip(&mut copied) {
            let left = bytes.get(copy.len()..).ok_or("a mesh is not sent, since it changed while it was read")?;
            let taken = left.len().min(room);
            copy.reserve_exact(left.len());
            copy.extend_from_slice(&left[..taken]);
            room -= taken;
        }
        if room == 0 {
            self.copied = copied;
            self.waiting.push_front(entity);
            return Ok(());
        }

        let first = surfaces.describe(entity, handle, joints, scene);
        let first = first.ok_or("a mesh is not sent, since its skin is not loaded or not the character's")?;
        let lists: Vec<_> = lists.iter().zip(copied).map(|(&(key, number, _), copy)| (key, number, copy)).collect();
        let id = self.sent;
        link.send(Message::Attachment(Box::new(move || mesh_lines(id, &first, &lists))));
        (self.sent, self.vertices) = (id + 1, self.vertices + vertices);
        Ok(())
    }
}

/// Each list's field in the capture, with its numbers' type and their bytes.
fn mesh_lists(mesh: &Mesh, skinned: bool) -> Option<Vec<(&'static str, Number, &[u8])>> {
    use VertexAttributeValues::{Float32x2, Float32x3, Float32x4, Uint16x4};
    let read = |attribute| match mesh.try_attribute(attribute).ok()? {
        values @ (Float32x2(_) | Float32x3(_) | Float32x4(_)) => Some((Number::F32, values.get_bytes())),
        values @ Uint16x4(_) => Some((Number::U16, values.get_bytes())),
        _ => None,
    };
    let field = |key, attribute| read(attribute).map(|(number, bytes)| (key, number, bytes));
    let mut lists = vec![field("positions", Mesh::ATTRIBUTE_POSITION)?];
    lists.extend(field("normals", Mesh::ATTRIBUTE_NORMAL).into_iter().chain(field("uvs", Mesh::ATTRIBUTE_UV_0)));
    if skinned {
        lists.push(field("influences", Mesh::ATTRIBUTE_JOINT_INDEX)?);
        lists.push(field("weights", Mesh::ATTRIBUTE_JOINT_WEIGHT)?);
    }
    if let Some(indices) = mesh.try_indices_option().ok()? {
        let number = if matches!(indices, Indices::U16(_)) { Number::U16 } else { Number::U32 };
        lists.push(("indices", number, mesh.get_index_buffer_bytes()?));
    }
    Some(lists)
}

fn mesh_lines(id: usize, first: &str, lists: &[(&str, Number, Vec<u8>)]) -> Vec<String> {
    let words = |number, bytes: &[u8]| -> Vec<u32> {
        let wide = bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word));
        match number {
            Number::U16 => bytes.as_chunks().0.iter().map(|&half| u16::from_ne_bytes(half).into()).collect(),
            Number::U32 => wide.collect(),
            Number::F32 => wide.map(|bits| if f32::from_bits(bits).is_finite() { bits } else { 0 }).collect(),
        }
    };
    let lists: Vec<_> = lists.iter().map(|(key, number, bytes)| (key, words(*number, bytes))).collect();
    let count = lists.iter().map(|(_, words)| words.len().div_ceil(NUMBERS_IN_LINE)).max().unwrap_or(0);
    let line = |index| {
        let mut json = format!(r#"{{"mesh":{{"id":{id}{}"#, if index == 0 { first } else { "" });
        for (key, words) in &lists {
            if let Some(part) = words.chunks(NUMBERS_IN_LINE).nth(index) {
                let _ = write!(json, r#","{key}":{}"#, base64(part.iter().copied()));
            }
        }
        json + if index + 1 < count { r#","more":true}}"# } else { "}}" }
    };
    (0..count).map(line).collect()
}

#[derive(SystemParam)]
struct Players<'w, 's> {
    players: Query<'w, 's, &'static AnimationPlayer>,
    handles: Query<'w, 's, &'static AnimationGraphHandle>,
    transitions: Query<'w, 's, &'static AnimationTransitions>,
    graphs: Option<Res<'w, Assets<AnimationGraph>>>,
    clips: Option<Res<'w, Assets<AnimationClip>>>,
    gltfs: Option<Res<'w, Assets<Gltf>>>,
}

impl Players<'_, '_> {
    fn mix<'a>(&'a self, player: Entity, labels: &'a Labels) -> Option<Mix<'a>> {
        let handle = self.handles.get(player).ok()?;
        Some(Mix {
            player: self.players.get(player).ok()?,
            graph_id: handle.id(),
            graph: self.graphs.as_ref()?.get(handle)?,
            transitions: self.transitions.get(player).ok(),
            clips: self.clips.as_ref()?,
            gltfs: self.gltfs.as_deref(),
            labels,
        })
    }
}

/// A player's graph, which flattens to layers of clips.
struct Mix<'a> {
    player: &'a AnimationPlayer,
    graph_id: AssetId<AnimationGraph>,
    graph: &'a AnimationGraph,
    transitions: Option<&'a AnimationTransitions>,
    clips: &'a Assets<AnimationClip>,
    gltfs: Option<&'a Assets<Gltf>>,
    labels: &'a Labels,
}

/// How a graph divides into layers and blends. A change of weights leaves this as it is.
struct Layout {
    shape: Shape,
    targets: Vec<(usize, AnimationTargetId)>,
    /// The clip nodes that move some joint.
    leaves: BTreeMap<AnimationNodeIndex, Leaf>,
    /// The base first, and the additive ones last.
    layers: Vec<Layer>,
}

/// Enough of a graph to notice that its layout is out of date.
#[derive(PartialEq)]
struct Shape {
    graph: AssetId<AnimationGraph>,
    /// Each node's mask, and its clip once that has loaded.
    nodes: Vec<(AnimationMask, Option<AssetId<AnimationClip>>)>,
    edges: usize,
    masked_targets: usize,
    has_transitions: bool,
}

#[derive(Clone, Copy)]
struct Leaf {
    /// The mask groups that it is kept from, by its own mask and those above it.
    mask: AnimationMask,
    additive: bool,
    /// The node that it plays as a part of. Without one it is a node by itself.
    blend: Option<AnimationNodeIndex>,
}

/// Joints that the same clip nodes may move.
struct Layer {
    name: Option<String>,
    additive: bool,
    /// The mask groups of the first of its joints.
    groups: AnimationMask,
    leaves: Vec<AnimationNodeIndex>,
    joints: Vec<usize>,
}

/// How much of an output is each clip node's.
type Shares = BTreeMap<AnimationNodeIndex, f32>;

impl Mix<'_> {
    /// Sets the capture's `layers`, and sends the tree and any clips that are new.
    fn report(&self, capture: &mut Capture, targets: impl FnOnce() -> Vec<(usize, AnimationTargetId)>) {
        let shape = self.shape();
        if capture.layout.as_ref().is_none_or(|layout| layout.shape != shape) {
            let layout = self.layout(shape, targets());
            capture.link.send(Message::Tree(self.tree(&layout)));
            // Another graph gives the same indices to other nodes.
            if capture.layout.as_ref().is_some_and(|old| old.shape.graph != self.graph_id) {
                capture.plays.by_node.clear();
            }
            capture.layout = Some(layout);
        }
        let Capture { layout: Some(layout), plays, clips, link, layers: json, .. } = capture else { return };
        plays.follow(self.player, layout);
        let main = self.transitions.and_then(AnimationTransitions::get_main_animation);
        let main = main.and_then(|node| self.main(node, layout, plays, clips, link));
        let switch = main.as_ref().and_then(|main| plays.switch_to(main, self.transitions?));
        let main_layer =
            main.as_ref().and_then(|main| layout.layers.iter().position(|l| l.leaves.contains(&main.node)));

        let base = self.shares(layout, &layout.layers[0]);
        *json += r#","layers":["#;
        for (index, layer) in layout.layers.iter().enumerate() {
            json.push_str(if index == 0 { "{" } else { ",{" });
            let shares = if index == 0 {
                if let Some(state) = self.labels.state.as_ref().or(main.as_ref().map(|main| &main.name)) {
                    let _ = write!(json, r#""state":{},"#, quoted(state));
                }
                base.clone()
            } else if layer.additive {
                self.shares(layout, layer)
            } else {
                let (weight, shares) = over_base(self.shares(layout, layer), &base);
                let _ = write!(json, r#""weight":{weight},"#);
                shares
            };
            if let Some(name) = &layer.name {
                let _ = write!(json, r#""name":"{name}","#);
            }
            if let Some(main) = main.as_ref().filter(|_| main_layer == Some(index)) {
                let _ = write!(json, r#""current":{},{}"#, main.id, switch.as_deref().unwrap_or_default());
            }
            let entries =
                shares.iter().filter_map(|(&node, &weight)| self.entry(node, weight, layout, plays, clips, link));
            let _ = write!(json, r#""clips":{}}}"#, list(entries));
        }
        json.push(']');
    }

    fn shape(&self) -> Shape {
        let loaded = |node: &AnimationNodeType| match node {
            AnimationNodeType::Clip(handle) => Some(handle.id()).filter(|&id| self.clips.contains(id)),
            _ => None,
        };
        Shape {
            graph: self.graph_id,
            nodes: self.graph.graph.node_weights().map(|node| (node.mask, loaded(&node.node_type))).collect(),
            edges: self.graph.graph.edge_count(),
            masked_targets: self.graph.mask_groups.len(),
            has_transitions: self.transitions.is_some(),
        }
    }

    fn layout(&self, shape: Shape, targets: Vec<(usize, AnimationTargetId)>) -> Layout {
        let mut leaves = BTreeMap::new();
        self.find_leaves(self.graph.root, Leaf { mask: 0, additive: false, blend: None }, false, &mut leaves);
        let moves = |node, target| self.clip(node).is_some_and(|clip| clip.curves_for_target(target).is_some());
        leaves.retain(|&node, _| targets.iter().any(|&(_, target)| moves(node, target)));

        let mut layers: Vec<Layer> = Vec::new();
        for additive in [false, true] {
            for &(joint, target) in
                targets.iter().filter(|&&(_, target)| leaves.keys().any(|&node| moves(node, target)))
            {
                let groups = self.graph.mask_groups.get(&target).copied().unwrap_or(0);
                let reaching = leaves.iter().filter(|(_, leaf)| leaf.additive == additive && leaf.mask & groups == 0);
                let reaching: Vec<_> = reaching.map(|(&node, _)| node).collect();
                if let Some(layer) =
                    layers.iter_mut().find(|layer| layer.additive == additive && layer.leaves == reaching)
                {
                    layer.joints.push(joint);
                } else if !additive || !reaching.is_empty() {
                    let kind = if additive { "additive" } else { "masked" };
                    let number = layers.iter().skip(1).filter(|layer| layer.additive == additive).count() + 1;
                    let name = if number == 1 { kind.into() } else { format!("{kind} {number}") };
                    let name = (!layers.is_empty()).then_some(name);
                    layers.push(Layer { name, additive, groups, leaves: reaching, joints: vec![joint] });
                }
            }
        }
        if layers.is_empty() {
            layers.push(Layer { name: None, additive: false, groups: 0, leaves: Vec::new(), joints: Vec::new() });
        }
        layers.truncate(MAX_LAYERS);
        Layout { shape, targets, leaves, layers }
    }

    fn find_leaves(
        &self,
        index: AnimationNodeIndex,
        above: Leaf,
        in_blend: bool,
        leaves: &mut BTreeMap<AnimationNodeIndex, Leaf>,
    ) {
        let Some(node) = self.graph.get(index) else { return };
        let blends = matches!(node.node_type, AnimationNodeType::Blend);
        // `AnimationTransitions` fades between clips wherever they are in the graph.
        let is_one = self.labels.nodes.contains_key(&index) || blends && in_blend && self.transitions.is_none();
        let mask = above.mask | node.mask;
        if let AnimationNodeType::Clip(_) = node.node_type {
            leaves.insert(index, Leaf { mask, ..above });
        }
        let children = self.graph.graph.neighbors(index);
        let (first, has_rivals) = (children.clone().min(), children.clone().count() > 1);
        for child in children {
            let additive = above.additive || !blends && Some(child) != first;
            let below = Leaf { mask, additive, blend: above.blend.or(is_one.then_some(index)) };
            self.find_leaves(child, below, blends && has_rivals, leaves);
        }
    }

    fn tree(&self, layout: &Layout) -> String {
        // The base lies under every layer that shares a clip with it.
        let base = &layout.layers[0];
        let (over, beside): (Vec<_>, Vec<_>) = (layout.layers.iter().filter(|layer| !layer.additive))
            .partition(|layer| layer.name.is_none() || layer.leaves.iter().any(|leaf| base.leaves.contains(leaf)));
        let layers = list(layout.layers.iter().enumerate().map(|(index, layer)| match index {
            0 if beside.is_empty() => "{}".into(),
            0 => format!(r#"{{"mask":{}}}"#, list(over.iter().flat_map(|layer| &layer.joints))),
            _ if layer.additive => format!(r#"{{"mask":{},"additive":true,"premultiply":true}}"#, list(&layer.joints)),
            _ => format!(r#"{{"mask":{}}}"#, list(&layer.joints)),
        }));
        let blends: BTreeSet<_> = layout.leaves.values().filter_map(|leaf| leaf.blend).collect();
        let nodes = list(blends.iter().map(|&blend| {
            let kind = if matches!(self.graph[blend].node_type, AnimationNodeType::Add) { "Add" } else { "Blend" };
            format!(r#"{{"name":{},"kind":"{kind}"}}"#, quoted(&self.node_name(blend)))
        }));
        format!(r#"{{"tree":{{"layers":{layers},"nodes":{nodes}}}}}"#)
    }

    fn shares(&self, layout: &Layout, layer: &Layer) -> Shares {
        let mut shares = Shares::new();
        for (node, share) in self.output(self.graph.root, layout, layer.groups).map(|(_, all)| all).unwrap_or_default()
        {
            if share.is_finite() && layout.leaves[&node].additive == layer.additive {
                *shares.entry(node).or_default() += share;
            }
        }
        shares
    }

    /// A node's weight in its parent and what it is made of, for a joint in these mask groups, unless nothing plays.
    fn output(
        &self,
        index: AnimationNodeIndex,
        layout: &Layout,
        groups: AnimationMask,
    ) -> Option<(f32, Vec<(AnimationNodeIndex, f32)>)> {
        let node = self.graph.get(index).filter(|node| node.mask & groups == 0)?;
        if let AnimationNodeType::Clip(_) = node.node_type {
            let weight = self.player.animation(index)?.weight();
            let plays = weight != 0.0 && layout.leaves.contains_key(&index);
            return plays.then(|| (weight * node.weight, vec![(index, 1.0)]));
        }
        let adds = matches!(node.node_type, AnimationNodeType::Add);
        let children = self.graph.graph.neighbors(index);
        let inputs: Vec<_> = children.filter_map(|child| self.output(child, layout, groups)).collect();
        let (count, total) = (inputs.len(), inputs.iter().map(|(weight, _)| weight).sum::<f32>());
        let shares = inputs.into_iter().flat_map(|(weight, shares)| {
            // A blend divides by the sum, and passes a lone input through even at weight 0.
            let factor = match count {
                _ if adds => weight,
                1 => 1.0,
                _ => weight / total,
            };
            shares.into_iter().map(move |(node, share)| (node, share * factor))
        });
        (count > 0).then(|| (node.weight, shares.collect()))
    }

    fn main(
        &self,
        node: AnimationNodeIndex,
        layout: &Layout,
        plays: &Plays,
        clips: &mut SentClips,
        link: &Link,
    ) -> Option<Main> {
        let owner = layout.leaves.get(&node)?.blend.unwrap_or(node);
        let name = match self.labels.nodes.get(&owner) {
            Some(name) => name.clone(),
            None => clips.get(node, self, layout, link)?.name.clone(),
        };
        Some(Main { node, id: plays.by_node.get(&owner)?.id, name })
    }

    /// An item of a layer's `clips`.
    fn entry(
        &self,
        node: AnimationNodeIndex,
        weight: f32,
        layout: &Layout,
        plays: &Plays,
        clips: &mut SentClips,
        link: &Link,
    ) -> Option<String> {
        let (active, clip) = (self.player.animation(node)?, clips.get(node, self, layout, link)?);
        let speed = if active.is_paused() || active.is_finished() { 0.0 } else { active.speed() };
        if !active.seek_time().is_finite() || !speed.is_finite() {
            return None;
        }
        // A finished clip's time has run past its end, where one that was sent as a loop would be at its start.
        let end = if clip.loops { clip.duration * 0.99999 } else { clip.duration };
        let time = active.seek_time().min(end).max(0.0);
        let blend = layout.leaves[&node].blend;
        let (name, id) = (quoted(&clip.name), plays.by_node.get(&blend.unwrap_or(node))?.id);
        let mut json = format!(r#"{{"name":{name},"weight":{weight},"time":{time},"speed":{speed},"id":{id}"#);
        if let Some(owner) = blend.or(self.labels.nodes.contains_key(&node).then_some(node)) {
            let _ = write!(json, r#","node":{}"#, quoted(&self.node_name(owner)));
        }
        Some(json + "}")
    }

    fn node_name(&self, node: AnimationNodeIndex) -> String {
        self.labels.nodes.get(&node).cloned().unwrap_or_else(|| format!("node {}", node.index()))
    }

    fn clip_name(&self, node: AnimationNodeIndex, handle: &Handle<AnimationClip>) -> String {
        let mut loaded = self.gltfs.into_iter().flat_map(Assets::iter).flat_map(|(_, gltf)| &gltf.named_animations);
        let given = self.labels.clips.get(&handle.id()).cloned();
        given
            .or_else(|| loaded.find(|(_, other)| *other == handle).map(|(name, _)| name.to_string()))
            .or_else(|| handle.path().map(ToString::to_string))
            .unwrap_or_else(|| self.node_name(node))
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

/// Tells a region's mix as a layer over the base: the layer's weight, and the clips that the base does not account for.
fn over_base(mut shares: Shares, base: &Shares) -> (f32, Shares) {
    let ratios = base.iter().filter(|&(_, &share)| share > NEGLIGIBLE_WEIGHT);
    let ratios = ratios.map(|(node, share)| shares.get(node).unwrap_or(&0.0) / share);
    let showing = ratios.reduce(f32::min).unwrap_or(0.0).clamp(0.0, 1.0);
    let weight = 1.0 - showing;
    shares.retain(|node, share| {
        let own = *share - showing * base.get(node).unwrap_or(&0.0);
        *share = own / weight;
        own.abs() > NEGLIGIBLE_WEIGHT && share.is_finite()
    });
    (weight, shares)
}

/// Gives a node a new id each time that it starts.
#[derive(Default)]
struct Plays {
    started: u64,
    by_node: BTreeMap<AnimationNodeIndex, Play>,
    main: Option<Main>,
}

struct Play {
    id: u64,
    elapsed: f32,
}

/// What the `AnimationTransitions` is fading to, or has.
#[derive(Clone)]
struct Main {
    node: AnimationNodeIndex,
    id: u64,
    name: String,
}

impl Plays {
    fn follow(&mut self, player: &AnimationPlayer, layout: &Layout) {
        let before = std::mem::take(&mut self.by_node);
        let mut playing: Vec<(_, &ActiveAnimation)> = player.playing_animations().collect();
        // The player's own order differs from run to run.
        playing.sort_by_key(|&(node, _)| node);
        for (node, active) in playing {
            let Some(leaf) = layout.leaves.get(node) else { continue };
            // A blend lasts for as long as any of its clips does.
            let (owner, elapsed) = leaf.blend.map_or((*node, active.elapsed()), |blend| (blend, 0.0));
            self.by_node.entry(owner).or_insert_with(|| {
                let kept = before.get(&owner).filter(|play| play.elapsed <= elapsed).map(|play| play.id);
                self.started += u64::from(kept.is_none());
                Play { id: kept.unwrap_or(self.started), elapsed }
            });
        }
    }

    /// The layer's `switch` field and a comma, if this is not the play of the frame before.
    fn switch_to(&mut self, main: &Main, transitions: &AnimationTransitions) -> Option<String> {
        let old = self.main.replace(main.clone()).filter(|old| old.id != main.id)?;
        let duration = if old.node == main.node { Some(0.0) } else { fade_out_seconds(transitions, old.node) };
        let duration = duration.map_or("null".into(), |seconds| seconds.to_string());
        let (name, setting) =
            (quoted(&format!("{} -> {}", old.name, main.name)), "the duration passed to AnimationTransitions::play");
        Some(format!(r#""switch":{{"name":{name},"setting":"{setting}","duration":{duration}}},"#))
    }
}

/// The fields are private, so this goes by reflection, and gives nothing if Bevy renames them.
fn fade_out_seconds(transitions: &AnimationTransitions, node: AnimationNodeIndex) -> Option<f32> {
    let path = |index: usize, field: &str| format!(".transitions[{index}].{field}");
    let mut fading = (0..).map_while(|index| transitions.path::<AnimationNodeIndex>(&*path(index, "animation")).ok());
    let index = fading.position(|&other| other == node)?;
    let rate = transitions.path::<f32>(&*path(index, "weight_decline_per_sec")).ok()?;
    Some(rate.recip()).filter(|seconds| seconds.is_finite())
}

/// The clips that have been sent, by asset and by whether they add.
#[derive(Default)]
struct SentClips(HashMap<(AssetId<AnimationClip>, bool), SentClip>);

#[derive(Clone)]
struct SentClip {
    name: String,
    duration: f32,
    loops: bool,
    additive: bool,
}

impl SentClips {
    /// Sends the node's clip if it is new. Its curves are cloned here, and sampled on the link's thread.
    fn get(&mut self, node: AnimationNodeIndex, mix: &Mix, layout: &Layout, link: &Link) -> Option<&SentClip> {
        let (handle, additive) = (mix.handle(node)?, layout.leaves.get(&node)?.additive);
        let key = (handle.id(), additive);
        if !self.0.contains_key(&key) {
            let (clip, wanted) = (mix.clip(node)?, mix.clip_name(node, handle));
            let numbered = (2..=self.0.len() + 1).map(|number| format!("{wanted} ({number})"));
            let mut names = std::iter::once(wanted.clone()).chain(numbered);
            let name = names.find(|name| self.0.values().all(|other| other.name != *name))?;
            let loops = mix.player.animation(node)?.repeat_mode() != RepeatAnimation::Never;
            let sent = SentClip { name, duration: clip.duration(), loops, additive };
            let curves = layout
                .targets
                .iter()
                .filter_map(|&(joint, target)| Some((joint, clip.curves_for_target(target)?.clone())));
            let curves: Vec<_> = curves.collect();
            self.0.insert(key, sent.clone());
            link.send(Message::Attachment(Box::new(move || sent.lines(&curves))));
        }
        self.0.get(&key)
    }
}

impl SentClip {
    fn lines(&self, curves: &[(usize, Vec<VariableCurve>)]) -> Vec<String> {
        let Self { duration, loops, additive, .. } = *self;
        let duration = if duration.is_finite() { duration.max(0.0) } else { 0.0 };
        let rate = KEYS_A_SECOND.min(MAX_KEYS / duration);
        let keys = (0..=u16::MAX).map(|key| f32::from(key) / rate);
        let times: Vec<_> = keys.take_while(|&time| time < duration).chain([duration]).collect();

        let name = quoted(&self.name);
        let fields = format!(r#""name":{name},"duration":{duration},"loop":{loops},"additive":{additive}"#);
        let curves = curves.iter().flat_map(|(joint, curves)| curves.iter().map(move |curve| (*joint, curve)));
        let mut tracks = curves.filter_map(|(joint, curve)| track(joint, curve, &times)).peekable();
        let mut lines = Vec::new();
        while lines.is_empty() || tracks.peek().is_some() {
            let part = list(tracks.by_ref().take((KEYS_IN_LINE / times.len()).max(1)));
            lines.push(format!(r#"{{"clip":{{{fields},"tracks":{part},"more":{}}}}}"#, tracks.peek().is_some()));
        }
        lines
    }
}

/// Nothing for a curve of anything but a `Transform`, or one that is not finite.
fn track(joint: usize, VariableCurve(curve): &VariableCurve, times: &[f32]) -> Option<String> {
    let position = AnimatedField::new_unchecked("translation", |place: &mut Transform| &mut place.translation);
    let rotation = AnimatedField::new_unchecked("rotation", |place: &mut Transform| &mut place.rotation);
    let scale = AnimatedField::new_unchecked("scale", |place: &mut Transform| &mut place.scale);
    let paths =
        [("position", position.evaluator_id()), ("rotation", rotation.evaluator_id()), ("scale", scale.evaluator_id())];
    let (path, _) = paths.iter().find(|(_, id)| *id == curve.evaluator_id())?;

    let mut values = Vec::new();
    for &time in times {
        match curve.sample_clamped(time).downcast::<Vec3>() {
            Ok(vector) => values.extend(vector.to_array()),
            Err(other) => values.extend(other.downcast_ref::<Quat>()?.to_array()),
        }
    }
    let width = values.len() / times.len();
    let is_constant = values.iter().zip(values[..width].iter().cycle()).all(|(a, b)| (a - b).abs() < 1e-6);
    let keys = if is_constant { 1 } else { times.len() };
    let packed = |numbers: &[f32]| base64(numbers.iter().map(|number| number.to_bits()));
    values.iter().all(|value| value.is_finite()).then(|| {
        let (times, values) = (packed(&times[..keys]), packed(&values[..keys * width]));
        format!(r#"{{"joint":{joint},"path":"{path}","times":{times},"values":{values}}}"#)
    })
}

/// A JSON list with seven numbers for each, or else the index of the first that is not finite.
fn transforms(places: impl IntoIterator<Item = Affine3A>) -> Result<String, usize> {
    let mut text = String::from("[");
    for (index, place) in places.into_iter().enumerate() {
        // A joint that is hidden by a scale of 0 has no rotation.
        let solid = place.matrix3.determinant().is_normal();
        let rotation = if solid { place.to_scale_rotation_translation().1 } else { Quat::IDENTITY };
        // Uneven scale on a parent shears the matrix, and the rotation then comes out too long or too short.
        let rotation = rotation / rotation.length();
        if !place.is_finite() || !rotation.is_finite() {
            return Err(index);
        }
        for value in place.translation.to_array().into_iter().chain(rotation.to_array()) {
            let _ = write!(text, "{}{value:.6}", if text.len() > 1 { "," } else { "" });
        }
    }
    Ok(text + "]")
}

fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let mut json = String::from('[');
    for (index, item) in items.into_iter().enumerate() {
        let _ = write!(json, "{}{item}", if index == 0 { "" } else { "," });
    }
    json + "]"
}

/// A JSON string of these words, little-endian.
fn base64(words: impl Iterator<Item = u32>) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let bytes: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
    let mut json = String::from('"');
    for group in bytes.chunks(3) {
        let bits = group.iter().fold(0, |bits, &byte| bits << 8 | usize::from(byte)) << (8 * (3 - group.len()));
        for place in 0..4 {
            json.push(if place > group.len() { '=' } else { DIGITS[bits >> (18 - 6 * place) & 63].into() });
        }
    }
    json + "\""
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

/// What the game hands to the link's thread, which does the costly part of making its lines.
enum Message {
    Frame(Frame),
    Tree(String),
    /// Makes the lines of a clip or a mesh.
    Attachment(Box<dyn FnOnce() -> Vec<String> + Send>),
}

struct Frame {
    time: Duration,
    /// The first is the root's too.
    pose: Vec<GlobalTransform>,
    /// The other fields, each after a comma.
    fields: String,
    dropped: u32,
}

impl Frame {
    fn line(&self, joint_names: &[String]) -> String {
        let places = self.pose.iter().map(GlobalTransform::affine);
        let pose = match transforms(places.clone().take(1)).and_then(|root| Ok((root, transforms(places)?))) {
            Ok((root, pose)) => format!(r#""root":{root},"pose":{pose}"#),
            Err(joint) => format!(r#""nan":{}"#, quoted(&joint_names[joint])),
        };
        let dropped = if self.dropped > 0 { format!(r#","dropped":{}"#, self.dropped) } else { String::new() };
        format!(r#"{{"time":{},{pose}{dropped}{}}}"#, self.time.as_secs_f64(), self.fields)
    }
}

/// A message, with tokens that count it until it is written: one for its link, and one for the app.
type Queued = (Message, [Arc<()>; 2]);

/// Counts the queued messages, so that the last ones get out when the app ends.
#[derive(Resource, Default)]
struct Unwritten(Arc<()>);

impl Drop for Unwritten {
    fn drop(&mut self) {
        let start = Instant::now();
        while Arc::strong_count(&self.0) > 1 && start.elapsed() < EXIT_WAIT {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// A queue to a thread, where all waiting happens. The thread ends once the queue is dropped and empty.
struct Link {
    queue: Sender<Queued>,
    queued: Arc<()>,
    unwritten: Weak<()>,
}

impl Link {
    fn start(to: Destination, header: String, joint_names: Vec<String>, unwritten: &Unwritten) -> io::Result<Self> {
        let (queue, messages) = mpsc::channel();
        let mut writer = Writer { messages, joint_names, greeting: vec![header], tree: None };
        thread::Builder::new().name("fadescope".into()).spawn(move || match to {
            Destination::Socket(address) => writer.write_socket(address),
            Destination::File(path) => writer.write_file(&path),
        })?;
        Ok(Self { queue, queued: Arc::default(), unwritten: Arc::downgrade(&unwritten.0) })
    }

    fn is_full(&self) -> bool {
        Arc::strong_count(&self.queued) > QUEUE_FRAMES
    }

    /// Whether the thread still runs.
    fn send(&self, message: Message) -> bool {
        self.queue.send((message, [self.queued.clone(), self.unwritten.upgrade().unwrap_or_default()])).is_ok()
    }
}

struct Writer {
    messages: Receiver<Queued>,
    joint_names: Vec<String>,
    /// What each connection gets first: the header, and the clips and meshes so far.
    greeting: Vec<String>,
    tree: Option<String>,
}

impl Writer {
    fn write_file(&mut self, path: &Path) {
        if let Err(error) = move_aside(path).and_then(|()| File::create_new(path)).and_then(|file| self.write(file)) {
            warn(&format!("could not write {}: {error}", path.display()));
        }
    }

    fn write_socket(&mut self, address: SocketAddr) {
        let connect = || TcpStream::connect_timeout(&address, RETRY).and_then(|to| to.set_nodelay(true).map(|()| to));
        while connect().and_then(|socket| self.write(socket)).is_err() {
            let retry_at = Instant::now() + RETRY;
            while Instant::now() < retry_at {
                match self.messages.try_recv() {
                    Err(TryRecvError::Disconnected) => return,
                    Err(TryRecvError::Empty) => thread::sleep(POLL),
                    // Frames that nobody hears are thrown away, so that a new connection starts in the present.
                    Ok((Message::Frame(_), _)) => {}
                    Ok((Message::Tree(line), _)) => self.tree = Some(line),
                    Ok((Message::Attachment(lines), _)) => self.greeting.extend(lines()),
                }
            }
        }
    }

    fn write(&mut self, mut output: impl io::Write) -> io::Result<()> {
        let mut write = |line: &String| output.write_all(format!("{line}\n").as_bytes());
        self.greeting.iter().chain(&self.tree).try_for_each(&mut write)?;
        loop {
            let (message, _counted) = match self.messages.try_recv() {
                Ok(queued) => queued,
                Err(TryRecvError::Disconnected) => return Ok(()),
                Err(TryRecvError::Empty) => {
                    thread::sleep(POLL);
                    continue;
                }
            };
            match message {
                Message::Frame(frame) => write(&frame.line(&self.joint_names))?,
                Message::Tree(line) => write(self.tree.insert(line))?,
                Message::Attachment(lines) => {
                    let known = self.greeting.len();
                    self.greeting.extend(lines());
                    self.greeting[known..].iter().try_for_each(&mut write)?;
                }
            }
        }
    }
}

/// Renames an earlier `run.capture` to the first free one of `run.1.capture`, `run.2.capture` and so on.
fn move_aside(path: &Path) -> io::Result<()> {
    let extension = path.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
    let mut names = (1..=u32::MAX).map(|number| path.with_extension(format!("{number}{extension}")));
    match names.find(|name| !name.exists()) {
        Some(free) if path.is_file() => fs::rename(path, free),
        _ => Ok(()),
    }
}
