// Sends a three.js character's animation to fadescope, the debugger for animation transitions.
// Licensed under MIT or Apache-2.0, as you choose.
//
//     const scope = new Fadescope(character, mixer); // once, when the character is assembled
//     scope.frame(delta);                            // each frame, when the pose is final
//
// It keeps to ES2019 and to what three.js r113 exports, so that old bundlers take it as it is.

import {
  BackSide,
  Box3,
  DiscreteInterpolant,
  Euler,
  FrontSide,
  LinearInterpolant,
  LoopPingPong,
  LoopRepeat,
  Matrix4,
  Quaternion,
  QuaternionLinearInterpolant,
  REVISION,
  Vector3,
  WrapAroundEnding,
} from "three";

/** @import { AnimationAction, AnimationClip, AnimationMixer, Object3D } from "three" */

/**
 * @typedef {object} Options
 * @property {boolean} [enabled] By default, only on a page served from localhost with a port.
 * @property {string} [character] A label. By default the character's `name`.
 * @property {string} [host] Where fadescope listens: `127.0.0.1`.
 * @property {number} [port] Its port: 7420.
 * @property {string} [file] Write this file instead. A browser downloads it at `close()`.
 * @property {number} [batch] The milliseconds that frames wait to be sent together: 150. Less is smoother and dearer.
 * @property {number} [unit] Metres in one unit of length. By default 1, or a guess if that makes a giant or a speck.
 * @property {Object3D[]} [joints] By default the bones that are drawn, or all visible descendants if there are none.
 * @property {boolean | Object3D[]} [meshes] By default those that are visible. `false` leaves them out.
 * @property {Record<string, { actions: AnimationAction[], by?: string | string[] }>} [blends] By name, the actions
 *   whose weights a parameter drives. By default they are told from hand-made fades by how the weights move.
 */

/**
 * @typedef {object} Details
 * @property {string} [state] The name of your state machine's state.
 * @property {Params} [params] Values to plot. One that is left out keeps its value.
 * @property {string | Iterable<string>} [keys] The held keys, as `"W Shift"` or as `KeyboardEvent.code`s.
 * @property {number} [yaw] The camera's yaw in degrees.
 * @property {boolean | Ground} [ground] Whether the character stands on something, and on what.
 */

/**
 * @typedef {object} Ground
 * @property {boolean} grounded
 * @property {number} [height] The world height of the floor below the character.
 * @property {Triple} [normal]
 * @property {Triple} [velocity] The floor's own, in units a second.
 */

/** @typedef {Record<string, number | boolean>} Params */
/** @typedef {{ x: number, y: number, z: number } | number[]} Triple */
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {(message: string) => void} Warn */
/** @typedef {{ name: string, clip?: string }} GameEvent */
/** @typedef {any} Inside A three.js object, with its private members and those of other releases. */

const QUEUE_BYTES = 2 ** 20;
const UNSAVED_BYTES = 2 ** 28;
/** The most that one batch holds, which bounds the time that it takes. */
const BATCH_TRANSFORMS = 1024;
const RETRY_MILLISECONDS = 2000;
/** A length or a step beyond this is taken for Infinity. */
const HUGE = 2 ** 30;
const KEY_NAME = /^(?:Key|Arrow)?(W|A|S|D|T|Up|Down|Left|Right|Space|Shift)(?:Left|Right)?$/i;
/** What fadescope reads at most. */
const LIMITS = { layers: 32, meshes: 1024, vertices: 2e6, keysOfTrack: 1e5 };

/** Captures one character. No method throws or waits. */
export class Fadescope {
  /**
   * @param {Object3D} character The object that the game turns to face its way, with the skeleton somewhere below it.
   * @param {AnimationMixer | null} [mixer] Without it, only poses and meshes are sent.
   * @param {Options} [options]
   */
  constructor(character, mixer, options = {}) {
    const warned = new Set();
    /** @private @type {Warn} */
    this.warn = (message) => {
      if (!warned.has(message)) console.warn(`fadescope: ${message}`);
      warned.add(message);
    };
    /** @private @type {(work: () => void) => void} */
    this.guard = (work) => {
      try {
        work();
      } catch (error) {
        this.warn(`stopped: ${error}`);
        this.close();
      }
    };
    /** @private @type {Capture | undefined} */
    this.capture = undefined;
    this.guard(() => {
      const { enabled = isDevelopmentPage() } = options;
      if (enabled) this.capture = new Capture(character, mixer, options, this.warn, this.guard);
    });
  }

  /**
   * Call it once a frame, after the mixer, IK and movement.
   * @param {number} delta Seconds of game time since the last frame.
   * @param {Details} [details]
   */
  frame(delta, details) {
    const { capture } = this;
    if (capture) this.guard(() => capture.frame(delta, details || {}));
  }

  /**
   * Marks the next frame with an event, such as a footstep.
   * @param {string} name
   * @param {string} [clip] The clip that fired it.
   */
  event(name, clip) {
    if (this.capture) this.capture.events.push({ name, clip });
  }

  /** Says that the character was moved on purpose, so that the next frame is not a pop. */
  teleport() {
    if (this.capture) this.capture.teleported = true;
  }

  /** Ends the capture. The promise never rejects; under Node.js it resolves when the file is whole. */
  async close() {
    const { capture } = this;
    this.capture = undefined;
    try {
      if (capture) await capture.close();
    } catch (error) {
      this.warn(`could not close: ${error}`);
    }
  }
}

/** Capacitor and its kin serve released apps from localhost too, but with no port. */
function isDevelopmentPage() {
  const page = globalThis.location;
  return Boolean(page) && ["localhost", "127.0.0.1", "[::1]"].includes(page.hostname) && page.port !== "";
}

// ---- Frames ----

/**
 * A frame as it was taken.
 * @typedef {object} Snapshot
 * @property {number} time
 * @property {Float64Array} transforms The root's, then each joint's.
 * @property {Mix | undefined} mix
 * @property {string | undefined} state
 * @property {object} others The fields that need no more work.
 */

/**
 * A frame only copies numbers. Frames are turned into text and sent a few at a time, since most of the cost of both is
 * in fetching the code and waking the network, whatever the amount.
 */
class Capture {
  /**
   * @param {Object3D} character
   * @param {AnimationMixer | null | undefined} mixer
   * @param {Options} options
   * @param {Warn} warn
   * @param {(work: () => void) => void} guard
   */
  constructor(character, mixer, options, warn, guard) {
    const { file, host = "127.0.0.1", port = 7420, batch = 150 } = options;
    if (mixer && !("_actions" in mixer)) throw new TypeError("the second argument is not an AnimationMixer");
    this.warn = warn;
    this.rig = new Rig(character, mixer, options);
    this.assets = new Assets(options.meshes === false ? [] : this.rig.surfaces, warn);
    const header = headerLine(this.rig, options, warn);
    this.mixing = mixer ? new Mixing(mixer, this.rig, this.assets, options.blends, warn) : undefined;
    /** @type {Sink} */
    this.sink = file
      ? openFile(file, header, warn)
      : new Link(`ws://${host}:${port}`, header, warn, () => this.startAgain());
    /** @type {GameEvent[]} */
    this.events = [];
    this.teleported = false;
    /** @type {number | undefined} */
    this.time = undefined;
    /** @type {Params} */
    this.params = {};
    /** @type {Snapshot[]} */
    this.queue = [];
    /** @type {Float64Array[]} */
    this.spareTransforms = [];
    this.batchFrames = Math.ceil(BATCH_TRANSFORMS / (this.rig.joints.length + 1));
    this.lastBatch = 0;
    this.dropped = 0;
    this.lines = new JsonBuffer();
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    this.timer = undefined;
    this.startTimer = (wait = batch) => setTimeout(() => guard(() => this.flush()), wait);
  }

  /**
   * @param {number} delta
   * @param {Details} details
   */
  frame(delta, { state, params, keys, yaw, ground }) {
    const isFirst = this.time === undefined;
    const time = this.advance(delta);
    const others = {
      params: this.allParams(params),
      keys: keys == null ? undefined : keyNames(keys),
      yaw: finiteOrNothing(yaw),
      ground: ground == null ? undefined : groundFields(ground),
      events: this.events.length > 0 ? this.events.splice(0).map(eventFields) : undefined,
      teleport: this.teleported || undefined,
    };
    this.teleported = false;
    const transforms = this.spareTransforms.pop() || new Float64Array(7 * (this.rig.joints.length + 1));
    this.rig.copyPose(transforms);
    const mix = this.mixing && this.mixing.take(time, others.params);
    this.queue.push({ time, transforms, mix, state: optionalText(state), others });
    if (this.readyFrames() === this.batchFrames) this.flush();
    // The first batch opens the socket and meets cold code, so it is a small one.
    else if (!this.timer) this.timer = this.startTimer(isFirst ? 0 : undefined);
    // A frame that has paid for a batch pays for no clip or mesh.
    if (this.lastBatch <= 1 && this.assets.areWaiting() && this.sink.isIdle()) this.sink.write(this.assets.nextLine());
    this.lastBatch = 0;
  }

  async close() {
    try {
      if (this.mixing) this.mixing.stop();
      do this.flush();
      while (this.queue.length > 0);
      while (this.assets.areWaiting()) this.sink.write(this.assets.nextLine());
    } finally {
      clearTimeout(this.timer);
      await this.sink.close();
    }
  }

  /** Each connection is a capture of its own, which lacks nothing. */
  startAgain() {
    this.dropped = 0;
    this.assets.rewind();
  }

  /** @param {number} delta */
  advance(delta) {
    const sound = Number.isFinite(delta) && delta >= 0 && delta < HUGE;
    if (!sound) this.warn("frame() needs the seconds since the last frame, from 0 up; time stood still");
    return (this.time = this.time === undefined ? 0 : this.time + (sound ? delta : 0));
  }

  /**
   * Every frame carries all of them, since any frame may be a connection's first.
   * @param {Params | undefined} params
   */
  allParams(params) {
    for (const name in params) {
      const value = params[name];
      if (typeof value === "boolean" || Number.isFinite(value)) this.params[name] = value;
      else this.warn(`param "${name}" is not a finite number or a boolean, and keeps its last value`);
    }
    return { ...this.params };
  }

  /** How many frames the next batch can take. */
  readyFrames() {
    const undecided = this.mixing ? this.mixing.undecidedFrames() : 0;
    return Math.max(0, Math.min(this.queue.length - undecided, this.batchFrames));
  }

  flush() {
    clearTimeout(this.timer);
    const batch = this.queue.splice(0, this.readyFrames());
    this.timer = this.readyFrames() > 0 ? this.startTimer() : undefined;
    if (batch.length === 0) return;
    this.lastBatch = batch.length;
    const hasRoom = this.sink.hasRoom();
    for (const frame of batch) {
      // Switches are followed through dropped frames too.
      const layers = this.mixing && frame.mix && this.mixing.describe(frame.mix, frame.state);
      if (hasRoom) this.addLine(frame, layers);
      else this.dropped++;
      this.spareTransforms.push(frame.transforms);
    }
    if (hasRoom) this.sink.write(this.lines.take());
  }

  /**
   * @param {Snapshot} frame
   * @param {object[] | undefined} layers
   */
  addLine({ time, transforms, others }, layers) {
    const unfit = firstUnfit(transforms);
    // A bad transform spreads to the children, which come later; the first one is the cause.
    const nan = unfit < 0 ? undefined : sourceName(this.rig.joints[Math.floor(unfit / 7) - 1] || this.rig.character);
    this.lines.text(`{"time":${rounded(time)}`);
    if (nan) {
      this.warn(`"${nan}" has NaN or Infinity in its transform; such frames have no pose`);
    } else {
      this.lines.text(`,"root":`).list(transforms, 0, 7);
      if (transforms.length > 7) this.lines.text(`,"pose":`).list(transforms, 7, transforms.length);
    }
    const rest = JSON.stringify({ layers, ...others, nan, dropped: this.dropped || undefined });
    this.lines.text(`,${rest.slice(1)}\n`);
    this.dropped = 0;
  }
}

/** @param {GameEvent} event */
function eventFields({ name, clip }) {
  return { name: String(name), clip: optionalText(clip) };
}

/** @param {boolean | Ground} ground */
function groundFields(ground) {
  if (typeof ground !== "object") return { grounded: Boolean(ground) };
  /** @param {Triple | undefined} triple */
  const list = (triple) => {
    if (!triple) return undefined;
    const values = Array.isArray(triple) ? [triple[0], triple[1], triple[2]] : [triple.x, triple.y, triple.z];
    return values.every((value) => finiteOrNothing(value) !== undefined) ? values.map(rounded) : undefined;
  };
  const normal = list(ground.normal);
  return {
    grounded: Boolean(ground.grounded),
    height: finiteOrNothing(ground.height),
    // A ray that missed often leaves its normal at zero.
    normal: normal && normal.some(Boolean) ? normal : undefined,
    velocity: list(ground.velocity),
  };
}

/** @param {string | Iterable<string>} keys */
function keyNames(keys) {
  const names = new Set();
  for (const key of typeof keys === "string" ? keys.split(/[\s+]+/) : keys) {
    const match = KEY_NAME.exec(key);
    if (match) names.add(match[1]);
  }
  return Array.from(names).join(" ");
}

// ---- Joints and meshes ----

/** @typedef {Record<string, number[]>} Rest A node's `position`, `quaternion`, `scale` and `rotation` with no clip. */

/**
 * A node whose tracks move a joint: the joint itself, or the normalized bone of a VRM.
 * @typedef {object} Target
 * @property {number} joint
 * @property {Rest} rest
 * @property {{ before: Quaternion, after: Quaternion, place: Matrix4 | undefined }} [toJoint] For a normalized bone.
 */

/**
 * The triangles of a mesh that share a material.
 * @typedef {object} Surface
 * @property {Inside} geometry
 * @property {Inside} material
 * @property {number} corners Three for each triangle.
 * @property {(corner: number) => number} vertexAt
 * @property {boolean} skinned
 * @property {number[]} joints
 * @property {Matrix4[]} binds
 */

const position = new Vector3();
const rotation = new Quaternion();
const scale = new Vector3();
const euler = new Euler();
const matrix = new Matrix4();

/** What is drawn. It keeps world matrices of its own, since fresher ones in the game's nodes could change the game. */
class Rig {
  /**
   * @param {Object3D} character
   * @param {AnimationMixer | null | undefined} mixer
   * @param {Options} options
   */
  constructor(character, mixer, options) {
    const drawn = drawnParts(character, mixer, options.meshes);
    this.character = character;
    const wanted = new Set(options.joints || drawn.joints);
    // A root is upright and has no scale, so the character is a joint too, which carries both.
    if (wanted.size > 0) wanted.add(character);
    this.joints = withNodesBetween(wanted, character);
    this.indices = new Map(this.joints.map((joint, index) => [joint, index]));
    this.parents = this.joints.map((joint) => this.indices.get(/** @type {Object3D} */ (joint.parent)));
    this.root = new Matrix4();
    this.worlds = this.joints.map(() => new Matrix4());
    this.copyPose(new Float64Array(7 * (this.joints.length + 1)));
    this.skeletons = drawn.meshes.map((mesh) => mesh.skeleton).filter(Boolean);
    this.surfaces = drawn.meshes.flatMap((mesh) => surfacesOf(mesh, this.indices));

    /** @type {Map<Object3D, Target>} */
    this.targets = new Map(this.joints.map((node, joint) => [node, { joint, rest: restOf(node) }]));
    this.addNormalizedBones();
    if (mixer) this.takeRestsFrom(mixer);
  }

  /** @param {Float64Array} transforms */
  copyPose(transforms) {
    const { character, joints, parents, worlds } = this;
    copyTransform(standUpright(worldMatrix(character, this.root)), transforms, 0);
    for (let index = 0; index < joints.length; index++) {
      const parent = parents[index];
      if (parent === undefined) worldMatrix(joints[index], worlds[index]);
      else placeUnder(worlds[parent], joints[index], worlds[index]);
      copyTransform(worlds[index], transforms, 7 * (index + 1));
    }
  }

  /** three-vrm plays clips on a twin of each bone, and copies the twin's turn with a fixed change of axes. */
  addNormalizedBones() {
    const byName = new Map(this.joints.map((joint) => [`Normalized_${joint.name}`, joint]));
    /** @param {Object3D | null} node */
    const world = (node) => (node ? worldMatrix(node, new Matrix4()) : new Matrix4());
    /** @type {(from: Object3D | null, to: Object3D | null) => Matrix4} */
    const between = (from, to) => inverse(world(from)).multiply(world(to));
    this.character.traverse((twin) => {
      const bone = byName.get(twin.name);
      if (!bone) return;
      const parents = between(bone.parent, twin.parent);
      const isHips = !twin.parent || !byName.has(twin.parent.name);
      const toJoint = {
        before: turnOf(parents),
        after: turnOf(between(twin, bone)),
        place: isHips ? parents : undefined,
      };
      this.targets.set(twin, { joint: this.joints.indexOf(bone), rest: restOf(twin), toJoint });
    });
  }

  /**
   * A mixer that already plays has moved the nodes, and remembers where they were.
   * @param {Inside} mixer
   */
  takeRestsFrom(mixer) {
    for (const propertyMixer of mixer._bindings.slice(0, mixer._nActiveBindings)) {
      const bound = this.boundBy(propertyMixer);
      if (!bound) continue;
      const { node, target, property, offset } = bound;
      originalValue(propertyMixer, property).forEach((value, index) => (target.rest[property][offset + index] = value));
      if (property === "rotation") target.rest.quaternion = fromEuler(target.rest.rotation, node);
    }
    for (const target of this.targets.values()) {
      if (!target.toJoint) continue;
      const { rest } = this.targetOfJoint(target.joint);
      rest.quaternion = toJointSpace(target, "rotation", target.rest.quaternion.slice(), false);
      if (target.toJoint.place) rest.position = toJointSpace(target, "position", target.rest.position.slice(), false);
    }
  }

  /** @param {number} joint */
  targetOfJoint(joint) {
    return /** @type {Target} */ (this.targets.get(this.joints[joint]));
  }

  /**
   * The part of a joint's transform that a track is bound to, if any.
   * @param {Inside} propertyMixer
   */
  boundBy(propertyMixer) {
    for (const binding of bindingsOf(propertyMixer)) {
      const node = binding.targetObject;
      const target = this.targets.get(node);
      const { propertyName: property, propertyIndex: axis } = binding.parsedPath;
      const path = PATHS.get(property);
      // What moves the character itself is in `root`.
      if (!target || !path || (node === this.character && path !== "scale")) continue;
      if (target.toJoint && path !== "rotation" && !(path === "position" && target.toJoint.place)) continue;
      const offset = axis === undefined ? 0 : "xyzw".indexOf(axis);
      if (offset >= 0) return { node, target, property, path, offset };
    }
    return undefined;
  }

  /** For each joint, its position, rotation and scale in its parent when no clip moves it. */
  locals() {
    return this.parents.map((parent, joint) => {
      const { rest } = this.targetOfJoint(joint);
      if (parent !== undefined) return [...rest.position, ...rest.quaternion, ...rest.scale];
      inverse(this.root).multiply(this.worlds[joint]).decompose(position, rotation, scale);
      return [...position.toArray(), ...rotation.normalize().toArray(), ...scale.toArray()];
    });
  }

  /**
   * Each joint's world transform in the bind pose, with the character at the origin and at its own scale.
   *
   * Exporters and compressors disagree on the space of inverse bind matrices, so those only place a joint against its
   * parent. A joint whose parent is not in its skin is taken at rest.
   */
  bindPose() {
    const matrices = this.locals().map((local) =>
      new Matrix4().compose(position.fromArray(local), rotation.fromArray(local, 3), scale.fromArray(local, 7)),
    );
    this.joints.forEach((joint, index) => {
      const skin = this.skeletons.find(({ bones }) => bones.includes(joint) && bones.includes(joint.parent));
      if (!skin) return;
      const [own, parent] = [joint, joint.parent].map((bone) => skin.boneInverses[skin.bones.indexOf(bone)]);
      if (this.parents[index] !== undefined) matrices[index] = inverse(own).premultiply(parent);
    });
    const transforms = new Float64Array(7 * matrices.length);
    matrices.forEach((bound, index) => {
      const parent = this.parents[index];
      copyTransform(parent === undefined ? bound : bound.premultiply(matrices[parent]), transforms, 7 * index);
    });
    return transforms;
  }

  /** How tall it stands, by some vertices of each surface, or else by its bones. */
  height() {
    const box = new Box3();
    for (const { geometry, corners, vertexAt, skinned, joints, binds } of this.surfaces) {
      const { position: positions, skinIndex, skinWeight } = geometry.attributes;
      for (let corner = 0; corner < corners; corner += Math.ceil(corners / 64)) {
        const vertex = vertexAt(corner);
        const weights = skinned ? readVertex(skinWeight, vertex, 4, []) : [];
        const place = skinned ? readVertex(skinIndex, vertex, 4, [])[weights.indexOf(Math.max(...weights))] : 0;
        if (!binds[place]) continue;
        position.fromArray(readVertex(positions, vertex, 3, []));
        box.expandByPoint(position.applyMatrix4(binds[place]).applyMatrix4(this.worlds[joints[place]]));
      }
    }
    this.joints.forEach((joint, index) => {
      if ("isBone" in joint) box.expandByPoint(position.setFromMatrixPosition(this.worlds[index]));
    });
    return box.getSize(position).y;
  }
}

/** The format's word for each property of a transform. */
const PATHS = new Map([
  ["position", "position"],
  ["quaternion", "rotation"],
  ["rotation", "rotation"],
  ["scale", "scale"],
]);

/**
 * A skeleton that moves no visible skin is left out, such as a copy that is kept for retargeting.
 * @param {Object3D} character
 * @param {AnimationMixer | null | undefined} mixer
 * @param {Options["meshes"]} chosenMeshes
 */
function drawnParts(character, mixer, chosenMeshes) {
  /** @type {Inside[]} */
  const visible = [];
  for (const child of character.children) child.traverseVisible((node) => visible.push(node));
  // It may be hidden as a whole, until it spawns.
  if (!visible.some((node) => node.isMesh || node.isBone)) {
    visible.length = 0;
    for (const child of character.children) child.traverse((node) => visible.push(node));
  }
  const candidates = Array.isArray(chosenMeshes) ? chosenMeshes : [character, ...visible];
  /** @type {Inside[]} */
  const allMeshes = candidates.filter((node) => node.isMesh && !node.isInstancedMesh && !node.isBatchedMesh);
  const skinBones = new Set(allMeshes.flatMap((mesh) => (mesh.skeleton ? mesh.skeleton.bones.filter(Boolean) : [])));
  const isInSkeleton = (/** @type {Object3D} */ node) => lineage(node).some((above) => skinBones.has(above));
  const bones = visible.filter((node) => node.isBone && (skinBones.size === 0 || isInSkeleton(node)));
  if (bones.length + skinBones.size === 0) return { joints: [...visible, ...allMeshes], meshes: allMeshes };

  // A name tag or a collider beside the model is no part of it.
  const model = mixer ? mixer.getRoot() : undefined;
  const isPart = (/** @type {Object3D} */ mesh) => lineage(mesh).some((node) => "isBone" in node || node === model);
  const meshes = allMeshes.filter((mesh) => mesh.skeleton || Array.isArray(chosenMeshes) || isPart(mesh));
  const rigid = meshes.filter((mesh) => !mesh.skeleton && [].concat(mesh.material).some(isShown));
  return { joints: [...bones, ...Array.from(skinBones), ...rigid], meshes };
}

/**
 * The nodes, and all between them and the character, with parents first.
 * @param {Set<Object3D>} nodes
 * @param {Object3D} character
 */
function withNodesBetween(nodes, character) {
  const all = new Set(nodes);
  /** @type {Object3D[]} */
  const outside = [];
  for (const node of nodes) {
    if (!node.isObject3D) throw new TypeError("a joint is not an Object3D");
    const line = lineage(node);
    if (!line.includes(character)) outside.push(node);
    else for (const above of line.slice(0, line.indexOf(character))) all.add(above);
  }
  /** @type {Object3D[]} */
  const inside = [];
  character.traverse((node) => all.has(node) && inside.push(node));
  return inside.concat(outside.sort((a, b) => lineage(a).length - lineage(b).length));
}

/**
 * The node, its parent, and so on up.
 * @param {Object3D | null} node
 */
function lineage(node) {
  const line = [];
  for (; node; node = node.parent) line.push(node);
  return line;
}

/**
 * Back faces alone are an outline, which would hide the body once both sides are drawn.
 * @param {Inside} material
 */
function isShown(material) {
  if (!material || !material.visible || !material.colorWrite || material.side === BackSide) return false;
  return !material.transparent || material.opacity > 0;
}

/**
 * @param {Inside} mesh
 * @param {Map<Object3D, number>} indices
 * @returns {Surface[]}
 */
function surfacesOf(mesh, indices) {
  const geometry = mesh.geometry.isGeometry ? fromFaces(mesh.geometry) : mesh.geometry;
  const { position: positions, skinIndex, skinWeight } = geometry.attributes;
  const skinned = Boolean(mesh.skeleton);
  /** @type {number[]} */
  const joints = (skinned ? mesh.skeleton.bones : [mesh]).map((/** @type {Object3D} */ node) => indices.get(node));
  if (!positions || (skinned && !(skinIndex && skinWeight))) return [];
  if (joints.length === 0 || !joints.every(Number.isInteger)) return [];
  const binds = joints.map((_, place) =>
    skinned ? new Matrix4().multiplyMatrices(mesh.skeleton.boneInverses[place], mesh.bindMatrix) : new Matrix4(),
  );
  const range = geometry.drawRange;
  const last = Math.min((geometry.index || positions).count, range.start + range.count);
  /** @type {{ start: number, count: number, materialIndex: number }[]} */
  const groups = Array.isArray(mesh.material) ? geometry.groups : [{ start: 0, count: Infinity, materialIndex: 0 }];
  // FBX files start a new group at each change of material, which may be thousands.
  return [mesh.material].flat().flatMap((material, materialIndex) => {
    const spans = groups
      .filter((group) => group.materialIndex === materialIndex)
      .map(({ start, count }) => ({ start: Math.max(start, range.start), end: Math.min(start + count, last) }))
      .filter(({ start, end }) => end - start >= 3);
    if (!isShown(material) || spans.length === 0) return [];
    return [{ geometry, material, skinned, joints, binds, ...cornersIn(spans, geometry) }];
  });
}

/**
 * @param {{ start: number, end: number }[]} spans
 * @param {Inside} geometry
 * @returns {Pick<Surface, "corners" | "vertexAt">}
 */
function cornersIn(spans, { index, attributes }) {
  /** @type {number[]} Where each triangle starts. */
  const firsts = [];
  for (const { start, end } of spans) for (let first = start; first + 3 <= end; first += 3) firsts.push(first);
  return {
    corners: 3 * firsts.length,
    vertexAt(corner) {
      const at = firsts[Math.floor(corner / 3)] + (corner % 3);
      const vertex = index ? index.getX(at) : at;
      return vertex < attributes.position.count ? vertex : 0;
    },
  };
}

/**
 * A `Geometry`, which went in r125, with as much of a `BufferGeometry`'s shape as is read here.
 * @param {{ vertices: Vector3[], faces: { a: number, b: number, c: number }[] }} geometry
 */
function fromFaces({ vertices, faces }) {
  const corners = faces.flatMap(({ a, b, c }) => [a, b, c]);
  return {
    attributes: {
      position: { array: vertices.flatMap((vertex) => vertex.toArray()), itemSize: 3, count: vertices.length },
    },
    index: { count: corners.length, getX: (/** @type {number} */ corner) => corners[corner] },
    groups: [{ start: 0, count: Infinity, materialIndex: 0 }],
    drawRange: { start: 0, count: Infinity },
  };
}

/**
 * Appends an attribute's numbers for one vertex. It reads the array, since `getX` ignores `normalized` in old releases.
 * @param {Inside} attribute
 * @param {number} vertex
 * @param {number} size
 * @param {number[]} list
 */
function readVertex(attribute, vertex, size, list) {
  const { array, itemSize } = attribute;
  const at = attribute.isInterleavedBufferAttribute
    ? vertex * attribute.data.stride + attribute.offset
    : vertex * itemSize;
  const one = (attribute.normalized && NORMALIZED_ONE.get(array.constructor)) || 1;
  for (let axis = 0; axis < size; axis++) {
    const value = attribute.isFloat16BufferAttribute ? attribute[`get${"XYZW"[axis]}`](vertex) : array[at + axis] / one;
    list.push(axis < itemSize && Math.abs(value) < HUGE ? value : 0);
  }
  return list;
}

/** @type {Map<unknown, number>} */
const NORMALIZED_ONE = new Map();
NORMALIZED_ONE.set(Int8Array, 127).set(Uint8Array, 255).set(Int16Array, 32767).set(Uint16Array, 65535);

/**
 * @param {Rig} rig
 * @param {Options} options
 * @param {Warn} warn
 */
function headerLine(rig, options, warn) {
  const [locals, rest] = [rig.locals(), rig.bindPose()];
  const isSound = firstUnfit(rest) < 0 && firstUnfit(locals.flat()) < 0;
  if (!isSound) warn("the rest pose has NaN or Infinity in it, and is left out");
  const { character = rig.character.name || undefined, unit = guessUnit(rig, warn) } = options;
  const header = JSON.stringify({
    format: "fadescope capture",
    version: 2,
    source: `three.js ${REVISION}`,
    character: optionalText(character),
    unit,
    joints: rig.joints.map((joint, index) => ({
      name: sourceName(joint),
      parent: rig.parents[index],
      local: isSound ? locals[index].map((value) => Number(value.toPrecision(7))) : undefined,
    })),
    rest: isSound && rest.length > 0 ? Array.from(rest, rounded) : undefined,
  });
  return `${header}\n`;
}

/**
 * @param {Rig} rig
 * @param {Warn} warn
 */
function guessUnit(rig, warn) {
  const height = rig.height();
  const isGiant = height > 5 && height < HUGE;
  // A few bones may lie flat, so only a mesh can show that a character is tiny.
  const isSpeck = height > 1e-4 && height < 0.1 && rig.surfaces.length > 0;
  if (!isGiant && !isSpeck) return undefined;
  const unit = height >= 100 && height <= 250 ? 0.01 : Number((1.8 / height).toPrecision(2));
  const tall = Number(height.toPrecision(3));
  warn(`the character is ${tall} units tall, so a unit is taken for ${unit} m; set the option "unit" if it is not`);
  return unit;
}

/**
 * The glTF and FBX loaders turn `foot.L` into `footL`, but the user knows joints by the file's names.
 * @param {Object3D} node
 */
function sourceName(node) {
  return String(node.userData.name || node.userData.originalName || node.name || node.type);
}

/**
 * @param {Object3D} node
 * @returns {Rest}
 */
function restOf(node) {
  position.copy(node.position);
  rotation.copy(node.quaternion);
  scale.copy(node.scale);
  if (!node.matrixAutoUpdate) node.matrix.decompose(position, rotation, scale);
  const { x, y, z } = node.rotation;
  return { position: position.toArray(), quaternion: rotation.toArray(), scale: scale.toArray(), rotation: [x, y, z] };
}

/**
 * @param {Object3D} node
 * @param {Matrix4} world
 * @returns {Matrix4}
 */
function worldMatrix(node, world) {
  return placeUnder(node.parent ? worldMatrix(node.parent, world) : world.identity(), node, world);
}

/**
 * What the renderer will make the node's world matrix.
 * @param {Matrix4} parentWorld
 * @param {Inside} node
 * @param {Matrix4} world
 */
function placeUnder(parentWorld, node, world) {
  if (node.matrixWorldAutoUpdate === false) return world.copy(node.matrixWorld);
  if (!node.matrixAutoUpdate) return world.multiplyMatrices(parentWorld, node.matrix);
  matrix.compose(node.position, node.quaternion, node.scale);
  if (node.pivot && node.pivot.isVector3) {
    matrix.setPosition(position.copy(node.pivot).negate().applyMatrix4(matrix).add(node.pivot));
  }
  return world.multiplyMatrices(parentWorld, matrix);
}

/**
 * Writes seven numbers.
 * @param {Matrix4} world
 * @param {Float64Array} numbers
 * @param {number} at
 */
function copyTransform(world, numbers, at) {
  world.decompose(position, rotation, scale);
  // A joint that is hidden by a scale of 0 has no rotation, and old releases make that NaN.
  if (scale.x * scale.y * scale.z === 0) rotation.set(0, 0, 0, 1);
  // Uneven scale on a parent shears the matrix, and the rotation then comes out too long or too short.
  rotation.normalize();
  numbers[at] = position.x;
  numbers[at + 1] = position.y;
  numbers[at + 2] = position.z;
  numbers[at + 3] = rotation.x;
  numbers[at + 4] = rotation.y;
  numbers[at + 5] = rotation.z;
  numbers[at + 6] = rotation.w;
}

/**
 * Keeps a matrix's position, and its turn about the vertical.
 * @param {Matrix4} world
 */
function standUpright(world) {
  world.decompose(position, rotation, scale);
  if (scale.x * scale.y * scale.z === 0) rotation.set(0, 0, 0, 1);
  return world.compose(position, rotation.set(0, rotation.y, 0, rotation.w).normalize(), scale.set(1, 1, 1));
}

/** @param {Matrix4} transform */
function turnOf(transform) {
  const turn = new Quaternion();
  transform.decompose(position, turn, scale);
  return turn.normalize();
}

/**
 * @param {Inside} transform `invert` took the place of `getInverse` in r123.
 * @returns {Matrix4}
 */
function inverse(transform) {
  return transform.invert ? transform.clone().invert() : transform.clone().getInverse(transform);
}

/**
 * @param {number[]} angles
 * @param {Object3D} node
 */
function fromEuler([x, y, z], node) {
  return rotation.setFromEuler(euler.set(x, y, z, node.rotation.order)).toArray();
}

/**
 * Turns a target's values, in place, into those that land on its joint.
 * @template {number[] | Float32Array} Values
 * @param {Target} target
 * @param {string} path
 * @param {Values} values
 * @param {boolean} additive
 */
function toJointSpace({ toJoint }, path, values, additive) {
  if (!toJoint) return values;
  if (path === "rotation") {
    const before = additive ? toJoint.after.clone().conjugate() : toJoint.before;
    for (let at = 0; at < values.length; at += 4) {
      rotation.fromArray(values, at).premultiply(before).multiply(toJoint.after).toArray(values, at);
    }
  } else if (toJoint.place) {
    const place = additive ? toJoint.place.clone().setPosition(0, 0, 0) : toJoint.place;
    for (let at = 0; at < values.length; at += 3)
      position.fromArray(values, at).applyMatrix4(place).toArray(values, at);
  }
  return values;
}

/**
 * One for each node: a mixer on an `AnimationObjectGroup` has several.
 * @param {Inside} propertyMixer
 * @returns {Inside[]}
 */
function bindingsOf({ binding }) {
  return binding._bindings || [binding];
}

/**
 * What the mixer blends in when the weights sum to less than 1.
 * @param {Inside} propertyMixer Its buffer is three times too wide if a glTF cubic spline made it.
 * @param {string} property
 * @returns {number[]}
 */
function originalValue({ buffer, valueSize }, property) {
  const size = Math.min(valueSize, property === "quaternion" ? 4 : 3);
  return Array.from(buffer.slice(3 * valueSize, 3 * valueSize + size));
}

// ---- What the mixer did ----

/** @typedef {{ name: string, duration: number, order: number }} FadeCall */
/** @typedef {{ name: string, by: Set<string>, guessed: boolean }} Blend */

/**
 * What is known of an action.
 * @typedef {object} Watched
 * @property {Inside} action
 * @property {{ fade?: FadeCall, restart?: string }} asked What the game has called, and the mixer not yet acted on.
 * @property {FadeCall} [fade] The call that took effect since the last frame.
 * @property {string} [restart] The call that started it again, since it last had weight.
 * @property {number} [sampledAt]
 * @property {Clip | null} [clip] Null if it moves nothing of the character.
 * @property {Layer} [layer]
 * @property {Blend} [blend]
 */

/**
 * An action as one update of the mixer applied it.
 * @typedef {object} Applied
 * @property {Watched} watched
 * @property {number} weight
 * @property {number} ownWeight What the game set, before the mixer's fades.
 * @property {number} fadingTo 1 or 0, or -1 when the mixer is not fading it.
 * @property {number} time
 * @property {number} speed
 */

/** @typedef {Applied & { clip: Clip, fade?: FadeCall, restart?: string, blend?: Blend }} Play */

/**
 * @typedef {object} Mix
 * @property {Play[][]} layers
 * @property {boolean | undefined} holdsPose When the mixer has just saved a pose to fade from: whether it is not rest.
 */

/** r113 does not export `AdditiveAnimationBlendMode`. */
const ADDITIVE = 2501;
const NO_WEIGHT = 1e-6;

/**
 * Notes each action's weight and time at the moment that the mixer applies them. Reading them afterwards would be
 * wrong whenever the game starts a clip later in the frame, as it does from a `finished` listener.
 *
 * The wrappers run inside the game's calls, so they only take notes. They stay after `stop`, since other code may have
 * wrapped them in turn.
 */
class MixerWatcher {
  /** @param {Inside} mixer */
  constructor(mixer) {
    /** @type {WeakMap<AnimationAction, Watched>} */
    this.watched = new WeakMap();
    /** @type {Applied[]} */
    this.applied = [];
    this.calls = 0;
    this.stopped = false;
    this.savedPose = false;
    let savesPose = false;
    after(mixer, "_lendBinding", () => (savesPose = true));
    after(mixer, "stopAllAction", () => (savesPose = true));
    after(mixer, "_bindAction", (action) => this.stopped || this.watch(action));
    const { update } = mixer;
    mixer.update = (/** @type {number} */ delta) => {
      this.applied = [];
      if (savesPose) this.savedPose = true;
      savesPose = false;
      return update.call(mixer, delta);
    };
    for (const action of mixer._actions) {
      const watched = this.watch(action);
      // The first frame may come before the next update, and then shows the last one.
      if (!action.isScheduled() || action.time === 0 || mixer.time === 0) continue;
      takeCalls(watched);
      watched.sampledAt = isReturning(action) ? action.getClip().duration - action.time : action.time;
      this.note(watched, fadeGoal(action));
    }
  }

  /** @param {Inside} action */
  watch(action) {
    const known = this.watched.get(action);
    if (known) return known;
    /** @type {Watched} */
    const watched = { action, asked: { restart: "play" } };
    this.watched.set(action, watched);
    /** @type {(target: Inside, name: string, duration: number) => void} */
    const noteFade = (target, name, duration) => {
      const faded = this.watched.get(target);
      if (faded) faded.asked.fade = { name, duration, order: this.calls++ };
    };
    if (action._weightInterpolant) {
      const [start, end] = action._weightInterpolant.parameterPositions;
      noteFade(action, fadeGoal(action) === 1 ? "fadeIn" : "fadeOut", rounded(end - start));
    }
    // These call each other, and the one that the game called returns last.
    after(action, "fadeIn", (duration) => noteFade(action, "fadeIn", duration));
    after(action, "fadeOut", (duration) => noteFade(action, "fadeOut", duration));
    after(action, "crossFadeFrom", (_, duration) => noteFade(action, "crossFadeFrom", duration));
    after(action, "crossFadeTo", (target, duration) => noteFade(target, "crossFadeTo", duration));
    after(action, "reset", () => (watched.asked.restart = action.isScheduled() && action.enabled ? "reset" : "play"));
    const { _update: update, _updateTime: updateTime } = action;
    action._updateTime = (/** @type {number} */ delta) => (watched.sampledAt = updateTime.call(action, delta));
    action._update = (/** @type {number[]} */ ...values) => {
      const fadingTo = fadeGoal(action);
      takeCalls(watched);
      watched.sampledAt = undefined;
      update.apply(action, values);
      if (!this.stopped) this.note(watched, fadingTo);
    };
    return watched;
  }

  /**
   * @param {Watched} watched
   * @param {number} fadingTo
   */
  note(watched, fadingTo) {
    const { action, sampledAt: time } = watched;
    if (time === undefined) return;
    const speed = action.getEffectiveTimeScale() * action.getMixer().timeScale * (isReturning(action) ? -1 : 1);
    this.applied.push({
      watched,
      weight: action.getEffectiveWeight(),
      ownWeight: action.weight,
      fadingTo,
      time,
      speed,
    });
  }
}

/**
 * The mixer is acting on what the game asked for. A fade that was stopped since then has no effect.
 * @param {Watched} watched
 */
function takeCalls(watched) {
  const { action, asked } = watched;
  if (asked.fade && action._weightInterpolant) watched.fade = asked.fade;
  if (asked.restart) watched.restart = asked.restart;
  asked.fade = asked.restart = undefined;
}

/** @param {Inside} action */
function isReturning(action) {
  return action.loop === LoopPingPong && action._loopCount % 2 === 1;
}

/** @param {Inside} action */
function fadeGoal({ _weightInterpolant: fader }) {
  return fader ? fader.sampleValues[1] : -1;
}

/**
 * @param {Inside} object
 * @param {string} method
 * @param {(...values: any[]) => void} listener
 */
function after(object, method, listener) {
  const original = object[method];
  object[method] = (/** @type {unknown[]} */ ...values) => {
    const result = original.apply(object, values);
    listener(...values);
    return result;
  };
}

/** Sorts the mixer's flat list of actions into layers, nodes and switches. */
class Mixing {
  /**
   * @param {Inside} mixer
   * @param {Rig} rig
   * @param {Assets} assets
   * @param {Options["blends"]} blends
   * @param {Warn} warn
   */
  constructor(mixer, rig, assets, blends, warn) {
    this.mixer = mixer;
    this.rig = rig;
    this.assets = assets;
    this.warn = warn;
    this.watcher = new MixerWatcher(mixer);
    this.guessesBlends = !blends;
    /** @type {Blend[]} */
    this.blends = Object.entries(blends || {}).map(([name, { actions, by = [] }]) => {
      const blend = { name, by: new Set([by].flat().map(String)), guessed: false };
      for (const action of actions) this.watcher.watch(action).blend = blend;
      return blend;
    });
    /** @type {WeakMap<AnimationClip, Clip[]>} */
    this.clips = new WeakMap();
    this.names = new Set();
    let ids = 0;
    this.newId = () => ++ids;
    this.layers = [new Layer(undefined, false, this.newId)];
    this.sendTree();
  }

  stop() {
    this.watcher.stopped = true;
  }

  /**
   * What was applied for this frame.
   * @param {number} time
   * @param {Params} params
   * @returns {Mix}
   */
  take(time, params) {
    const plays = this.takePlays();
    if (plays.some(({ watched }) => !watched.layer || watched.layer.isRetired)) this.place(plays);
    const layers = this.layers.map((layer) => plays.filter(({ watched }) => watched.layer === layer));
    if (this.guessesBlends) {
      this.layers.forEach((layer, index) => {
        const found = layer.finder.see(layers[index], time, params);
        if (found) this.addBlend(found.plays, found.by);
      });
    }
    const holdsPose = this.watcher.savedPose ? this.isAwayFromRest() : undefined;
    this.watcher.savedPose = false;
    return { layers, holdsPose };
  }

  /** How many of the last frames must wait, until weights that the game moves prove to be a blend or a fade. */
  undecidedFrames() {
    return this.watcher.stopped ? 0 : this.layers.reduce((most, { finder }) => Math.max(most, finder.undecided), 0);
  }

  /**
   * A frame's `layers`. Every frame must come here, in order.
   * @param {Mix} mix
   * @param {string | undefined} state
   */
  describe({ layers, holdsPose }, state) {
    return layers.map((plays, index) => {
      const layer = this.layers[index];
      if (index === 0) return { state, ...layer.describe(plays, holdsPose) };
      const weight =
        layer.additive || plays.length === 0 ? undefined : layer.share(plays, layers.slice(0, index).flat());
      return { name: layer.name, weight, ...layer.describe(plays, undefined) };
    });
  }

  takePlays() {
    /** @type {Play[]} */
    const plays = [];
    for (const { watched, weight, ownWeight, fadingTo, time, speed } of this.watcher.applied) {
      const { fade, restart, blend } = watched;
      watched.fade = undefined;
      // A fade may start at no weight.
      if (weight < NO_WEIGHT && !(fadingTo === 1 && ownWeight > 0)) continue;
      const clip = this.clipOf(watched);
      if (!clip) continue;
      watched.restart = undefined;
      if (fade) fade.duration /= Math.abs(this.mixer.timeScale) || 1;
      if (Math.abs(weight + time + speed) < HUGE) {
        plays.push({ watched, weight, ownWeight, fadingTo, time, speed, clip, fade, restart, blend });
      } else {
        this.warn(`clip "${clip.name}" has NaN or Infinity as its weight, time or speed, and is left out`);
      }
    }
    return plays;
  }

  /** @param {Watched} watched */
  clipOf(watched) {
    const { action } = watched;
    if (watched.clip === null || (watched.clip && watched.clip.isPlayedBy(action))) return watched.clip;
    watched.layer = undefined;
    const source = action.getClip();
    const versions = this.clips.get(source) || [];
    const known = versions.find((clip) => clip.isPlayedBy(action));
    if (known) return (watched.clip = known);

    const clip = new Clip(action, this.rig);
    if (clip.channels.length === 0 && !this.movesCharacter(action)) return (watched.clip = null);
    // Mixamo gives all clips one name. A length tells them apart in every run, as the order of their playing would not.
    const isNamesake = (/** @type {Inside} */ { _clip: other }) =>
      other.name === source.name && other.duration.toFixed(2) !== source.duration.toFixed(2);
    const mixer = /** @type {Inside} */ (action.getMixer());
    if (source.name === "mixamo.com" || mixer._actions.some(isNamesake)) clip.name += ` (${source.duration.toFixed(2)} s)`;
    const { name } = clip;
    for (let number = 2; this.names.has(clip.name); number++) clip.name = `${name} (${number})`;
    this.names.add(clip.name);
    this.clips.set(source, [...versions, clip]);
    if (clip.channels.length > 0) this.assets.addClip(clip);
    else if (this.rig.joints.length > 0)
      this.warn(`clip "${clip.name}" moves no joint that is drawn, so it has no remix`);
    return (watched.clip = clip);
  }

  /**
   * Not so for a blink of morph targets, or another character's action in a shared mixer.
   * @param {Inside} action
   */
  movesCharacter(action) {
    const bindings = action._propertyBindings.flatMap(bindingsOf);
    return bindings.some(
      (/** @type {Inside} */ { targetObject, parsedPath }) =>
        PATHS.has(parsedPath.propertyName) && lineage(targetObject).includes(this.rig.character),
    );
  }

  /**
   * Gives each new action its layer, for good.
   * @param {Play[]} plays
   */
  place(plays) {
    // What moves the hips is the base, and additive layers are on top.
    const rank = (/** @type {Play} */ { clip }) => (clip.additive ? HUGE : clip.topJoint - clip.joints.size / HUGE);
    for (const { watched, clip } of plays.slice().sort((a, b) => rank(a) - rank(b))) {
      if (watched.layer && !watched.layer.isRetired) continue;
      const partner = plays.find((play) => play.watched.layer && play.blend && play.blend === watched.blend);
      const layer = (!clip.additive && partner && partner.watched.layer) || this.layerFor(clip, plays);
      for (const joint of clip.joints) layer.joints.add(joint);
      watched.layer = layer;
    }
    this.sendTree();
  }

  /**
   * A clip is a layer of its own if it moves a part of the body, and the base does not give way to it.
   * @param {Clip} clip
   * @param {Play[]} plays
   */
  layerFor(clip, plays) {
    const [base, ...upper] = this.layers;
    /** @type {(name: string) => Layer} */
    const add = (name) => this.layers[this.layers.push(new Layer(name, clip.additive, this.newId)) - 1];
    if (clip.additive) return upper.find((layer) => layer.additive && !layer.isRetired) || add("additive");

    const isAlike = (/** @type {Layer} */ { additive, joints }) =>
      !additive && 2 * shared(joints, clip.joints) > Math.max(joints.size, clip.joints.size);
    const beneath = plays.filter(({ watched }) => watched.layer === base);
    const baseJoints = new Set(beneath.flatMap((play) => Array.from(play.clip.joints)));
    const common = shared(baseJoints, clip.joints);
    if (clip.joints.size === 0 || common >= 0.75 * baseJoints.size) return base;
    const alike = upper.find(isAlike);
    if (alike) return alike;
    if ((common > 0 && totalWeight(beneath) < 1 - NO_WEIGHT) || this.layers.length + 2 > LIMITS.layers) return base;
    // A layer keeps its place for the whole run, so additive clips move to a new one above this.
    for (const layer of upper) layer.isRetired = layer.additive;
    return add(clip.name);
  }

  /**
   * @param {Play[]} plays All that are leaves of it, in frames that are not yet sent too.
   * @param {string[]} by
   */
  addBlend(plays, by) {
    const name = this.blends.length > 0 ? `Blend ${this.blends.length + 1}` : "Blend";
    const known = plays.map((play) => play.blend).find(Boolean);
    const blend = known || { name, by: new Set(), guessed: true };
    if (!known) this.blends.push(blend);
    for (const param of by) blend.by.add(param);
    for (const play of plays) play.blend = play.watched.blend = blend;
    this.sendTree();
  }

  /** Whether the pose under the clips is another than rest. `stopAllAction` leaves the last one there in r113. */
  isAwayFromRest() {
    const { _bindings: all, _nActiveBindings: active } = this.mixer;
    return (active > 0 ? all.slice(0, active) : all).some((/** @type {Inside} */ propertyMixer) => {
      const bound = this.rig.boundBy(propertyMixer);
      if (!bound) return false;
      const { node, target, property, offset } = bound;
      const values = active > 0 ? originalValue(propertyMixer, property) : restOf(node)[property].slice(offset);
      return values.some((value, index) => Math.abs(value - target.rest[property][offset + index]) > 1e-4);
    });
  }

  sendTree() {
    const layers = this.layers.map(({ additive, joints }, index) => {
      if (additive) return { additive };
      return index === 0 ? {} : { mask: Array.from(joints).sort((a, b) => a - b) };
    });
    const nodes = this.blends.map(({ name, by }) => ({ name, kind: "weights", by: Array.from(by) }));
    this.assets.setTree(`${JSON.stringify({ tree: { layers, nodes } })}\n`);
  }
}

/** @typedef {Blend | Watched} Node */
/** @typedef {{ name: string, setting?: string, duration?: number }} Switch */

/** Follows which node is the current one. */
class Layer {
  /**
   * @param {string | undefined} name
   * @param {boolean} additive
   * @param {() => number} newId
   */
  constructor(name, additive, newId) {
    this.name = name;
    this.additive = additive;
    this.newId = newId;
    this.isRetired = false;
    /** @type {Set<number>} */
    this.joints = new Set();
    this.finder = new BlendFinder();
    /** @type {Play[]} */
    this.lastPlays = [];
    /** @type {WeakMap<Watched, number>} */
    this.ids = new WeakMap();
    /** @type {number | undefined} */
    this.current = undefined;
    this.holdsPose = false;
    /** @type {number | undefined} */
    this.heldId = undefined;
  }

  /**
   * The mixer has no layers: on each joint it divides by the sum of the weights of all that move it.
   * @param {Play[]} plays
   * @param {Play[]} below
   */
  share(plays, below) {
    const { joints } = plays[0].clip;
    const rivals = below.filter(({ clip }) => !clip.additive && 2 * shared(joints, clip.joints) >= joints.size);
    const own = totalWeight(plays);
    return rounded(Math.max(1, own) / Math.max(1, own + totalWeight(rivals)));
  }

  /**
   * @param {Play[]} plays
   * @param {boolean | undefined} holdsPose
   */
  describe(plays, holdsPose) {
    if (holdsPose !== undefined) this.holdsPose = holdsPose;
    const was = this.current;
    const change = this.follow(plays);
    if (this.current !== was) {
      this.heldId = !this.holdsPose ? undefined : plays.length > 0 ? this.newId() : this.current;
      this.holdsPose = false;
    }
    this.lastPlays = plays;

    const total = totalWeight(plays);
    // Where only some of the clips move a joint, their sum there is another, and the reader must do the dividing.
    const divides = !this.additive && total > 1 && plays.every(({ clip }) => clip.coverage === plays[0].clip.coverage);
    /** @type {object[]} */
    const clips = plays.map(({ watched, clip, weight, time, speed, blend }) => ({
      name: clip.name,
      weight: rounded(divides ? weight / total : weight),
      time: rounded(clip.clearOfEdges(time)),
      speed: rounded(speed),
      id: this.ids.get(watched),
      node: blend && blend.name,
    }));
    if (this.heldId !== undefined && total < 1 - NO_WEIGHT) {
      clips.push({ name: "held pose", weight: rounded(1 - total), time: 0, id: this.heldId, held: true });
    }
    return { clips, current: this.current, switch: this.current === was ? undefined : change };
  }

  /**
   * Numbers the nodes and moves `current`. Returns the call that would be behind a change of it.
   * @param {Play[]} plays
   * @returns {Switch | undefined}
   */
  follow(plays) {
    if (plays.length === 0) {
      if (!this.holdsPose) return undefined;
      this.current = this.newId();
      return { name: "stopAllAction", duration: 0 };
    }
    const isFirst = this.current === undefined;
    const nodes = Array.from(groupByNode(plays).values(), (leaves) => this.number(leaves));
    /** @type {(list: typeof nodes, score: (node: (typeof nodes)[number]) => number) => (typeof nodes)[number]} */
    const best = (list, score) => list.reduce((winner, node) => (score(node) > score(winner) ? node : winner));
    /** @type {(fade: FadeCall) => Switch} */
    const byCall = ({ name, duration }) => ({
      name,
      setting: "duration",
      duration: finiteOrNothing(Math.max(0, duration)),
    });

    const fadedIn = nodes.filter((node) => node.fadeIn);
    if (fadedIn.length > 0) {
      const node = best(fadedIn, ({ fadeIn }) => (fadeIn ? fadeIn.order : 0));
      this.current = node.id;
      return node.fadeIn && byCall(node.fadeIn);
    }
    const current = nodes.find(({ id }) => id === this.current);
    const staying = nodes.filter((node) => node !== current && !node.isLeaving);
    const gaining = staying.filter((node) => node.gain > 0);
    const started = gaining.filter((node) => node.restart);
    const givesWay = current && current.gain < 0 && gaining.length > 0;
    const isOver = !current || current.isLeaving;
    const restarted = current ? [] : staying.filter((node) => node.restart);
    const choices = [started, restarted, givesWay || isOver ? gaining : [], isOver ? staying : []].find(
      (list) => list.length > 0,
    );
    if (!choices) return undefined;
    const node = best(choices, ({ gain, weight }) => gain + weight * NO_WEIGHT);
    this.current = node.id;
    if (isFirst) return undefined;
    if (current && current.fadeOut) return byCall(current.fadeOut);
    const isGradual = nodes.length > 1 && node.weight < 1;
    return isGradual ? { name: "weight" } : { name: node.restart || "weight", duration: 0 };
  }

  /**
   * Gives a node's leaves one id, which is new if it starts again, and sums up what it did on this frame.
   * @param {Play[]} leaves
   */
  number(leaves) {
    const [{ blend, watched }] = leaves;
    const before = this.lastPlays.filter(
      (play) => (blend && play.blend === blend) || leaves.some((leaf) => leaf.watched === play.watched),
    );
    const isNew = (/** @type {Play} */ play) => play.restart || (play.fade && play.fadingTo === 1);
    // A leaf that starts while its blend plays on is no start of the blend.
    const starts = leaves.every(isNew) && (!blend || before.length === 0 || leaves.some((leaf) => leaf.fade));
    const restart = starts ? leaves[0].restart : undefined;
    const fadeIn = starts && leaves[0].fadingTo === 1 ? leaves[0].fade : undefined;
    const known = before.map((play) => this.ids.get(play.watched));
    let id = known.includes(this.current) ? this.current : known[0] || (blend ? undefined : this.ids.get(watched));
    const wasSplitOff = !blend && before.some((play) => play.blend);
    // An action that is reset while it fades out is still one play, whose time jumps.
    const isFresh = (restart || fadeIn) && (before.length === 0 || id === this.current || wasSplitOff);
    if (id === undefined || isFresh) id = this.newId();
    for (const leaf of leaves) this.ids.set(leaf.watched, id);

    const isLeaving = leaves.every((leaf) => leaf.fadingTo === 0);
    const gain = totalOwnWeight(leaves) - totalOwnWeight(before);
    return {
      id,
      restart: restart && before.length === 0 ? "play" : restart,
      fadeIn,
      fadeOut: isLeaving ? leaves[0].fade : undefined,
      isLeaving,
      weight: totalWeight(leaves),
      gain: Math.abs(gain) > 1e-9 ? gain : 0,
    };
  }
}

/** How long frames wait for a verdict. */
const VERDICT = { seconds: 1, frames: 240 };
/** Weights linger if the leader's share stays under `share`, and within `range`, for so many `seconds`. */
const LINGER = { share: 0.85, range: 0.02, seconds: 0.1, afterRestart: 0.25 };
/** A fade is over at this share. One that eases by a fraction of what is left never gets to 1. */
const ARRIVED_SHARE = 0.98;

/** @typedef {{ plays: Play[], time: number, params: Params }} Moment */

/**
 * The mixer cannot tell a blend from a fade that the game makes by setting weights. A fade hurries from one action to
 * another. The leaves of a blend start together, linger at a mix, or keep in step with a param.
 */
class BlendFinder {
  constructor() {
    /** @type {Moment[]} The last two frames before the weights began to mix. */
    this.before = [];
    /** @type {Moment[]} The frames since then. */
    this.mixed = [];
    this.mixedSince = 0;
    this.restartedAt = -Infinity;
    this.lastShare = 1;
    this.undecided = 0;
  }

  /**
   * Returns the plays that have just proved to be a blend.
   * @param {Play[]} all
   * @param {number} time
   * @param {Params} params
   */
  see(all, time, params) {
    splitCrossfadedLeaves(all);
    const plays = all.filter((play) => play.fadingTo !== 0);
    const moment = { plays, time, params };
    const nodes = plays.some((play) => play.ownWeight !== 1) ? Array.from(groupByNode(plays).values()) : [];
    const share = nodes.length > 1 ? Math.max(...nodes.map(totalOwnWeight)) / totalOwnWeight(plays) : 1;
    const hasArrived = share >= ARRIVED_SHARE && share >= this.lastShare;
    this.lastShare = share;
    if (hasArrived) return this.settle(moment);

    if (this.mixed.length === 0) this.mixedSince = time;
    if (this.mixed.push(moment) > VERDICT.frames) this.mixed.shift();
    if (plays.some((play) => play.restart)) this.restartedAt = time;
    const by = Object.keys(params).filter((name) => this.follows(name));
    if (by.length > 0 || plays.every((play) => play.restart) || (share < LINGER.share && this.lingers())) {
      const isLeaf = (/** @type {Play} */ play) => plays.some(({ watched }) => watched === play.watched);
      const leaves = this.mixed.flatMap((earlier) => earlier.plays.filter(isLeaf));
      this.settle(moment);
      return { plays: leaves, by };
    }
    const mayWait = time - this.mixedSince < VERDICT.seconds && this.mixed.length < VERDICT.frames;
    this.undecided = mayWait ? this.mixed.length : 0;
    return undefined;
  }

  /** @param {Moment} moment */
  settle(moment) {
    this.before = [this.before[1] || moment, moment];
    this.mixed.length = this.undecided = 0;
    return undefined;
  }

  /**
   * The weight, at each of the moments, of the action that has just been mixed in.
   * @param {Moment[]} moments
   */
  newcomerWeights(moments) {
    const { plays } = this.mixed[this.mixed.length - 1];
    const { watched } = plays.find((play) => !play.blend) || plays[0];
    return moments.map((moment) => totalOwnWeight(moment.plays.filter((play) => play.watched === watched)));
  }

  lingers() {
    const since = this.mixed[this.mixed.length - 1].time - LINGER.seconds;
    const earlier = this.mixed.filter(({ time }) => time <= since).length;
    // An eased fade is slow at first.
    if (earlier === 0 || since < this.restartedAt + LINGER.afterRestart) return false;
    const weights = this.newcomerWeights(this.mixed.slice(earlier - 1));
    return Math.max(...weights) - Math.min(...weights) < LINGER.range;
  }

  /** @param {string} param */
  follows(param) {
    const moments = this.mixed.slice(-6);
    if (moments.length < 6) return false;
    const valuesAt = (/** @type {Moment[]} */ list) => list.map(({ params }) => Number(params[param]));
    // Any steady fade is in step with a param that runs like a clock.
    const longer = [...this.before, ...moments];
    const isClock = isLinear(
      longer.map(({ time }) => time),
      valuesAt(longer),
    );
    return !isClock && isLinear(valuesAt(moments), this.newcomerWeights(moments));
  }
}

/**
 * Actions that the mixer fades into each other are no blend, whatever they seemed.
 * @param {Play[]} plays
 */
function splitCrossfadedLeaves(plays) {
  for (const { blend, fade, fadingTo } of plays) {
    if (!blend || !blend.guessed || !fade || fadingTo !== 1) continue;
    const leaves = plays.filter((play) => play.blend === blend);
    if (leaves.some((leaf) => leaf.fadingTo === 0))
      for (const leaf of leaves) leaf.blend = leaf.watched.blend = undefined;
  }
}

/**
 * Whether three or more different points lie on one sloping line.
 * @param {number[]} xs
 * @param {number[]} ys
 */
function isLinear(xs, ys) {
  const last = xs.length - 1;
  const rise = ys[last] - ys[0];
  const slope = rise / (xs[last] - xs[0]);
  const isOnLine = (/** @type {number} */ y, /** @type {number} */ index) =>
    Math.abs(ys[0] + slope * (xs[index] - xs[0]) - y) < 1e-4 * Math.abs(rise);
  return new Set(ys).size > 2 && ys.every(isOnLine);
}

/** @param {Play[]} plays */
function groupByNode(plays) {
  /** @type {Map<Node, Play[]>} */
  const nodes = new Map();
  for (const play of plays) {
    const node = play.blend || play.watched;
    nodes.set(node, [...(nodes.get(node) || []), play]);
  }
  return nodes;
}

/** @param {Play[]} plays */
function totalWeight(plays) {
  return plays.reduce((sum, play) => sum + play.weight, 0);
}

/** @param {Play[]} plays */
function totalOwnWeight(plays) {
  return plays.reduce((sum, play) => sum + play.ownWeight, 0);
}

/**
 * @param {Set<number>} some
 * @param {Set<number>} others
 */
function shared(some, others) {
  let count = 0;
  for (const joint of some) if (others.has(joint)) count++;
  return count;
}

// ---- Clips and meshes ----

/**
 * All that a clip does to one property of one node. Each axis may have its own track, as in `.rotation[x]`.
 * @typedef {object} Channel
 * @property {Object3D} node
 * @property {Target} target
 * @property {string} property
 * @property {string} path
 * @property {{ interpolant: Inside, offset: number }[]} parts
 */

const SAMPLES_A_SECOND = 60;
const EDGE_SECONDS = 1e-5;
/** What one frame encodes of a clip or a mesh. */
const CHUNK = { numbers: 2048, tracks: 16, vertices: 256, corners: 1536 };

/** A clip as an action plays it. The action has the keys from when it was made, whatever has become of the tracks. */
class Clip {
  /**
   * @param {Inside} action
   * @param {Rig} rig
   */
  constructor(action, rig) {
    this.name = optionalText(action.getClip().name) || "unnamed";
    this.duration = action.getClip().duration;
    this.loops = action.loop === LoopRepeat && !(action.repetitions <= 1);
    this.additive = action.blendMode === ADDITIVE;
    this.root = action.getRoot();
    this.firstTimes = Clip.firstTimes(action);
    /** @type {Map<number, Channel>} */
    const channels = new Map();
    action._propertyBindings.forEach((/** @type {Inside} */ propertyMixer, /** @type {number} */ index) => {
      const bound = rig.boundBy(propertyMixer);
      if (!bound) return;
      const { node, target, property, path, offset } = bound;
      const key = 3 * target.joint + ["position", "rotation", "scale"].indexOf(path);
      const known = channels.get(key);
      const parts = known && known.node === node && known.property === property ? known.parts : [];
      parts.push({ interpolant: action._interpolants[index], offset });
      channels.set(key, { node, target, property, path, parts });
    });
    this.channels = Array.from(channels.values());
    this.coverage = Int32Array.from(channels.keys()).sort().join();
    this.joints = new Set(this.channels.map(({ target }) => target.joint));
    this.topJoint = Math.min(HUGE - 1, ...Array.from(this.joints));
    const interpolants = this.channels.flatMap(({ parts }) => parts.map((part) => part.interpolant));
    const stepped = interpolants.filter((interpolant) => interpolant instanceof DiscreteInterpolant);
    this.stepTimes = Array.from(new Set(stepped.map(({ parameterPositions }) => parameterPositions)));
  }

  /**
   * Keeps a time on its side of a stepped key and of the loop's end, which rounding could carry it over.
   * @param {number} time
   */
  clearOfEdges(time) {
    if (this.loops && time > this.duration - EDGE_SECONDS) return Math.max(0, this.duration - EDGE_SECONDS);
    for (const times of this.stepTimes) {
      const key = times.find((keyTime) => keyTime > time - EDGE_SECONDS) || 0;
      if (key > 0 && Math.abs(key - time) < EDGE_SECONDS) return key + (time < key ? -EDGE_SECONDS : EDGE_SECONDS);
    }
    return time;
  }

  /** @param {Inside} action */
  static firstTimes({ _interpolants: [first] }) {
    return first && first.parameterPositions;
  }

  /** @param {Inside} action */
  isPlayedBy(action) {
    const isSameLength = Object.is(this.duration, action.getClip().duration);
    const isSameUse = this.root === action.getRoot() && this.additive === (action.blendMode === ADDITIVE);
    return isSameLength && isSameUse && this.firstTimes === Clip.firstTimes(action);
  }

  /** @param {Warn} warn */
  *lines(warn) {
    const duration = Math.max(0, finiteOrNothing(this.duration) || 0);
    const fields = { name: this.name, duration, loop: this.loops, additive: this.additive || undefined };
    let [tracks, numbers] = [/** @type {object[]} */ ([]), 0];
    for (const channel of this.channels) {
      if (numbers >= CHUNK.numbers || tracks.length >= CHUNK.tracks) {
        yield `${JSON.stringify({ clip: { ...fields, tracks, more: true } })}\n`;
        [tracks, numbers] = [[], 0];
      }
      const { target, path } = channel;
      const { times, values, step } = yield* this.keysOf(channel);
      const isInOrder = times.every((time, index) => index === 0 || time >= times[index - 1]);
      const isWhole = times.length > 0 && values.length === times.length * (path === "rotation" ? 4 : 3);
      if (
        !isInOrder ||
        !isWhole ||
        firstUnfit(times) >= 0 ||
        firstUnfit(values) >= 0 ||
        times.length > LIMITS.keysOfTrack
      ) {
        warn(`clip "${this.name}" has a track with NaN, keys out of order or too many keys, which is left out`);
        continue;
      }
      toJointSpace(target, path, values, this.additive);
      tracks.push({ joint: target.joint, path, step, times: base64(times), values: base64(values) });
      numbers += times.length + values.length;
    }
    yield `${JSON.stringify({ clip: { ...fields, tracks } })}\n`;
  }

  /**
   * Keys that straight lines can join. It yields an empty line wherever sampling should wait for the next frame.
   * @param {Channel} channel
   * @returns {Generator<string, { times: Float32Array, values: Float32Array, step?: boolean }>}
   */
  *keysOf({ node, target, property, parts }) {
    const [{ interpolant }] = parts;
    const step = parts.every((part) => part.interpolant instanceof DiscreteInterpolant) || undefined;
    const isStraight = interpolant instanceof LinearInterpolant || interpolant instanceof QuaternionLinearInterpolant;
    if ((step || isStraight) && property !== "rotation" && interpolant.valueSize >= 3) {
      return {
        times: new Float32Array(interpolant.parameterPositions),
        values: new Float32Array(interpolant.sampleValues),
        step,
      };
    }

    const keys = Float32Array.from(
      new Set(parts.flatMap((part) => Array.from(part.interpolant.parameterPositions))),
    ).sort();
    const curves = parts.map(({ interpolant, offset }) => ({ curve: this.ownCopy(interpolant), offset }));
    const unmoved = property === "quaternion" ? [0, 0, 0, 1] : [0, 0, 0];
    const value = this.additive ? unmoved : target.rest[property].slice();
    const [times, values] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
    for (let key = 0; key < keys.length && times.length <= LIMITS.keysOfTrack; key++) {
      const span = key + 1 < keys.length && !step ? keys[key + 1] - keys[key] : 0;
      const count = span > 0 ? Math.min(Math.max(2, Math.ceil(span * SAMPLES_A_SECOND)), 1024) : 1;
      for (let sample = 0; sample < count; sample++) {
        const time = keys[key] + (span * sample) / count;
        for (const { curve, offset } of curves) {
          const result = curve.evaluate(time);
          for (let axis = 0; axis < result.length; axis++) value[offset + axis] = result[axis];
        }
        if (property === "quaternion") values.push(...rotation.fromArray(value).normalize().toArray());
        else values.push(...(property === "rotation" ? fromEuler(value, node) : value));
        if (times.push(time) % (CHUNK.numbers / 4) === 0) yield "";
      }
    }
    return { times: new Float32Array(times), values: new Float32Array(values), step };
  }

  /**
   * One that shares the keys, and leaves the action's result and caches alone.
   * @param {Inside} interpolant
   */
  ownCopy(interpolant) {
    const copy = Object.assign(Object.create(Object.getPrototypeOf(interpolant)), interpolant);
    copy.resultBuffer = new Float64Array(interpolant.valueSize);
    copy._cachedIndex = 0;
    // A smooth loop has these ends on every lap but the first.
    const ends = this.loops ? { endingStart: WrapAroundEnding, endingEnd: WrapAroundEnding } : {};
    copy.settings = { ...interpolant.settings, ...ends };
    return copy;
  }
}

/**
 * Vertices are numbered as the triangles reach them, so a surface takes only its own from a shared buffer.
 * @param {Surface} surface
 * @param {number} id
 */
function* surfaceLines(surface, id) {
  const { geometry, material, corners, vertexAt, skinned, joints, binds } = surface;
  if (material.side === FrontSide && (yield* isInsideOut(surface))) return;
  const { position: positions, normal, uv, skinIndex, skinWeight } = geometry.attributes;
  const numbers = new Int32Array(positions.count);
  const bindNumbers = new Float32Array(16 * binds.length);
  binds.forEach((bind, place) => bindNumbers.set(bind.elements, 16 * place));
  if (firstUnfit(bindNumbers) >= 0) return;
  const color = material.color && material.color.isColor ? material.color.toArray().map(rounded) : undefined;
  /** @type {object} */
  let first = { material: optionalText(material.name) || undefined, color, joints, binds: base64(bindNumbers) };
  for (let corner = 0, count = 0; corner < corners; first = {}) {
    /** @type {number[][]} */
    const [vertices, indices] = [[], []];
    while (corner < corners && vertices.length < CHUNK.vertices && indices.length < CHUNK.corners) {
      for (const last = corner + 3; corner < last; corner++) {
        const vertex = vertexAt(corner);
        if (numbers[vertex] === 0) numbers[vertex] = count + vertices.push(vertex);
        indices.push(numbers[vertex] - 1);
      }
    }
    count += vertices.length;
    /** @type {(attribute: Inside, size: number) => number[]} */
    const read = (attribute, size) =>
      vertices.reduce((list, vertex) => readVertex(attribute, vertex, size, list), /** @type {number[]} */ ([]));
    const flipsV = material.map && material.map.flipY;
    const mesh = {
      id,
      ...first,
      positions: base64(new Float32Array(read(positions, 3))),
      normals: normal && base64(new Float32Array(read(normal, 3))),
      uvs: uv && base64(new Float32Array(read(uv, 2).map((value, index) => (flipsV && index % 2 ? 1 - value : value)))),
      influences: skinned
        ? base64(new Uint32Array(read(skinIndex, 4).map((place) => (binds[place] ? place : 0))))
        : undefined,
      weights: skinned ? base64(new Float32Array(read(skinWeight, 4))) : undefined,
      indices: base64(new Uint32Array(indices)),
      more: corner < corners || undefined,
    };
    yield `${JSON.stringify({ mesh })}\n`;
  }
}

/**
 * A closed surface that faces inwards is an outline too. It yields wherever the sum should wait for the next frame.
 * @param {Surface} surface
 * @returns {Generator<string, boolean>}
 */
function* isInsideOut({ geometry, corners, vertexAt }) {
  const triangle = [new Vector3(), new Vector3(), new Vector3()];
  const [origin, opening] = [new Vector3(), new Vector3()];
  let [area, volume] = [0, 0];
  for (let first = 0; first < corners; first += 3) {
    for (let corner = 0; corner < 3; corner++) {
      triangle[corner].fromArray(readVertex(geometry.attributes.position, vertexAt(first + corner), 3, []));
    }
    const [a, b, c] = triangle;
    if (first === 0) origin.copy(a);
    const normal = b.sub(a).cross(c.sub(a));
    opening.add(normal);
    area += normal.length();
    volume += normal.dot(a.sub(origin));
    if ((first + 3) % CHUNK.corners === 0) yield "";
  }
  // Two sheets back to back enclose nothing, but for rounding.
  return opening.length() < 0.1 * area && volume < -0.01 * area ** 1.5;
}

/** The lines that have no time, made one at a time so that no frame pays for a whole clip or mesh. */
class Assets {
  /**
   * @param {Surface[]} surfaces
   * @param {Warn} warn
   */
  constructor(surfaces, warn) {
    let vertices = 0;
    this.surfaces = surfaces.slice(0, LIMITS.meshes).filter(({ geometry, corners }) => {
      vertices += Math.min(corners, geometry.attributes.position.count);
      return vertices <= LIMITS.vertices;
    });
    if (this.surfaces.length < surfaces.length)
      warn("there are more meshes or vertices than fadescope takes; some are left out");
    this.warn = warn;
    /** @type {Clip[]} */
    this.clips = [];
    this.tree = "";
    this.sentTree = "";
    /** @type {Iterator<string>[]} */
    this.waitingClips = [];
    /** @type {Iterator<string>[]} */
    this.waitingSurfaces = [];
    this.rewind();
  }

  rewind() {
    this.sentTree = "";
    this.waitingClips = this.clips.map((clip) => clip.lines(this.warn));
    this.waitingSurfaces = this.surfaces.map(surfaceLines);
  }

  /** @param {Clip} clip */
  addClip(clip) {
    this.clips.push(clip);
    this.waitingClips.push(clip.lines(this.warn));
  }

  /** @param {string} line */
  setTree(line) {
    this.tree = line;
  }

  areWaiting() {
    return this.tree !== this.sentTree || this.waitingClips.length + this.waitingSurfaces.length > 0;
  }

  /** It may be empty. */
  nextLine() {
    if (this.tree !== this.sentTree) return (this.sentTree = this.tree);
    const waiting = this.waitingClips.length > 0 ? this.waitingClips : this.waitingSurfaces;
    const { done, value } = waiting[0].next();
    if (done) waiting.shift();
    return done ? "" : value;
  }
}

// ---- Text ----

/** @param {Float32Array | Uint32Array} numbers */
function base64(numbers) {
  const bytes = new Uint8Array(numbers.buffer);
  let text = "";
  for (let at = 0; at < bytes.length; at += 4096)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096));
  return btoa(text);
}

/**
 * The index of the first value that is NaN or huge, or -1.
 * @param {ArrayLike<number>} values
 */
function firstUnfit(values) {
  for (let index = 0; index < values.length; index++) if (!(Math.abs(values[index]) < HUGE)) return index;
  return -1;
}

/** @param {number | undefined} value */
function finiteOrNothing(value) {
  return typeof value === "number" && Math.abs(value) < HUGE ? value : undefined;
}

/** @param {number} value */
function rounded(value) {
  return Math.round(value * 1e6) / 1e6;
}

/**
 * A state or an event is often an enum's number, which fadescope would refuse.
 * @param {unknown} value
 */
function optionalText(value) {
  return value == null ? undefined : String(value);
}

const [MINUS, POINT, COMMA, ZERO] = Array.from("-.,0", (character) => character.charCodeAt(0));
/** The three bytes of `000` to `999`, each as one number. */
const TRIPLES = Int32Array.from({ length: 1000 }, (_, value) =>
  Array.from(String(value).padStart(3, "0")).reduce((bytes, digit) => (bytes << 8) | digit.charCodeAt(0), 0),
);

/** Builds lines as bytes. `JSON.stringify` seeks each number's shortest form, which costs more than all the rest. */
class JsonBuffer {
  constructor() {
    this.bytes = new Uint8Array();
    this.view = new DataView(this.bytes.buffer);
    this.length = 0;
  }

  /** @param {string} json What is not ASCII must be inside its strings, and is escaped. */
  text(json) {
    this.reserve(6 * json.length);
    for (let index = 0; index < json.length; index++) {
      const code = json.charCodeAt(index);
      if (code < 128) this.bytes[this.length++] = code;
      else this.text(`\\u${code.toString(16).padStart(4, "0")}`);
    }
    return this;
  }

  /**
   * @param {Float64Array} values None is unfit. Each gets six decimals.
   * @param {number} start
   * @param {number} end After `start`.
   */
  list(values, start, end) {
    this.text("[").reserve(20 * (end - start));
    const { bytes, view } = this;
    let at = this.length;
    for (let index = start; index < end; index++) {
      if (values[index] < 0) bytes[at++] = MINUS;
      const size = Math.abs(values[index]) + 5e-7;
      const whole = size | 0;
      const millionths = ((size - whole) * 1e6) | 0;
      let place = 1;
      while (place * 10 <= whole) place *= 10;
      for (; place > 0; place = (place / 10) | 0) bytes[at++] = ZERO + (((whole / place) | 0) % 10);
      view.setInt32(at, (POINT << 24) | TRIPLES[(millionths / 1000) | 0]);
      view.setInt32(at + 4, (TRIPLES[millionths % 1000] << 8) | COMMA);
      at += 8;
    }
    this.length = at - 1;
    return this.text("]");
  }

  /** Empties the buffer. The bytes hold until its next use. */
  take() {
    const bytes = this.bytes.subarray(0, this.length);
    this.length = 0;
    return bytes;
  }

  /** @param {number} more */
  reserve(more) {
    if (this.length + more <= this.bytes.length) return;
    const bytes = new Uint8Array(2 * (this.length + more));
    bytes.set(this.bytes);
    [this.bytes, this.view] = [bytes, new DataView(bytes.buffer)];
  }
}

// ---- Where the lines go ----

/**
 * @typedef {object} Sink
 * @property {() => boolean} hasRoom Whether frames would be kept now.
 * @property {() => boolean} isIdle Whether a clip or a mesh can go now, and cost no frame its room.
 * @property {(lines: Bytes | string) => void} write Bytes are only lent.
 * @property {() => void | Promise<void>} close
 */

/**
 * A WebSocket that comes back by itself. Frames drive the retries, so there is no timer to outlive the game.
 * @implements {Sink}
 */
class Link {
  /**
   * @param {string} url
   * @param {string} header
   * @param {Warn} warn
   * @param {() => void} onConnect
   */
  constructor(url, header, warn, onConnect) {
    this.url = url;
    this.header = header;
    this.warn = warn;
    this.onConnect = onConnect;
    /** @type {WebSocket | undefined} */
    this.socket = undefined;
    /** @type {(string | Bytes)[]} Messages that wait for the handshake. After it, the socket's buffer is the queue. */
    this.waiting = [];
    this.retryAt = 0;
    this.closing = false;
  }

  hasRoom() {
    if (!this.socket && performance.now() >= this.retryAt) this.connect();
    const { socket } = this;
    if (!socket || socket.readyState > WebSocket.OPEN) return false;
    const full = this.waiting.reduce((sum, message) => sum + message.length, socket.bufferedAmount) >= QUEUE_BYTES;
    if (full && socket.readyState === WebSocket.OPEN) this.warn("the viewer is not keeping up; frames are dropped");
    return !full;
  }

  isIdle() {
    const { socket } = this;
    return socket !== undefined && socket.readyState === WebSocket.OPEN && socket.bufferedAmount < QUEUE_BYTES / 2;
  }

  /** @param {Bytes | string} lines */
  write(lines) {
    if (!this.socket || lines.length === 0) return;
    if (this.waiting.length > 0) this.waiting.push(lines.slice());
    else if (this.socket.readyState === WebSocket.OPEN) this.socket.send(lines);
  }

  close() {
    this.closing = true;
    this.sendWaiting();
  }

  sendWaiting() {
    const { socket } = this;
    if (!socket || socket.readyState !== WebSocket.OPEN) return;
    for (const message of this.waiting.splice(0)) socket.send(message);
    if (this.closing) socket.close();
  }

  connect() {
    const socket = (this.socket = new WebSocket(this.url));
    this.waiting = [this.header];
    this.onConnect();
    socket.onopen = () => this.sendWaiting();
    // Under Node.js, an error with no listener ends the process. A close always follows.
    socket.onerror = () => {};
    socket.onclose = () => {
      this.socket = undefined;
      this.waiting = [];
      this.retryAt = performance.now() + RETRY_MILLISECONDS;
    };
  }
}

/**
 * @param {string} name
 * @param {string} header
 * @param {Warn} warn
 * @returns {Sink}
 */
function openFile(name, header, warn) {
  // Not an import, which a bundler would try to resolve for the browser.
  const { process } = /** @type {any} */ (globalThis);
  if (!process || !process.getBuiltinModule) return openDownload(name, header, warn);
  const fs = process.getBuiltinModule("node:fs");
  let descriptor;
  try {
    if (fs.existsSync(name) && fs.statSync(name).isFile()) moveAside(fs, name);
    descriptor = fs.openSync(name, "a");
  } catch (error) {
    throw Object.assign(new Error(`could not write ${name}: ${error}`), { cause: error });
  }
  const stream = fs.createWriteStream(name, { fd: descriptor });
  stream.on("error", (/** @type {Error} */ error) => warn(`could not write ${name}: ${error.message}`));
  const closed = new Promise((resolve) => stream.on("close", resolve));
  stream.write(header);
  // A headless run may never yield to the stream, so this queue is as long as a download's.
  const hasRoom = () => !stream.destroyed && fileHasRoom(stream.writableLength, name, warn);
  return {
    hasRoom,
    isIdle: hasRoom,
    write: (lines) => stream.write(lines.slice()),
    async close() {
      stream.end();
      await closed;
    },
  };
}

/**
 * `run.capture` becomes `run.1.capture`, or the first such name that is free.
 * @param {any} fs
 * @param {string} name
 */
function moveAside(fs, name) {
  const numbered = (/** @type {number} */ number) => name.replace(/(\.[^./\\]*)?$/, `.${number}$&`);
  let number = 1;
  while (fs.existsSync(numbered(number))) number++;
  fs.renameSync(name, numbered(number));
}

/**
 * @param {string} name
 * @param {string} header
 * @param {Warn} warn
 * @returns {Sink}
 */
function openDownload(name, header, warn) {
  /** @type {(string | Bytes)[]} */
  const parts = [header];
  let bytes = header.length;
  const hasRoom = () => fileHasRoom(bytes, name, warn);
  return {
    hasRoom,
    isIdle: hasRoom,
    write(lines) {
      parts.push(lines.slice());
      bytes += lines.length;
    },
    close() {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
      link.download = name;
      link.click();
      // The browser reads the blob some time after the click.
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    },
  };
}

/**
 * @param {number} unsavedBytes
 * @param {string} name
 * @param {Warn} warn
 */
function fileHasRoom(unsavedBytes, name, warn) {
  if (unsavedBytes >= UNSAVED_BYTES) warn(`too much is waiting to be saved to ${name}; frames are dropped`);
  return unsavedBytes < UNSAVED_BYTES;
}
