// Sends a three.js character's animation to fadescope, the debugger for animation transitions.
// Licensed under MIT or Apache-2.0, as you choose.
//
//     const scope = new Fadescope(character, mixer); // once, before the first mixer.update
//     scope.frame(delta);                            // each frame, when the pose is final

import { AdditiveAnimationBlendMode, LoopPingPong, Matrix4, Quaternion, REVISION, Vector3 } from "three";

/** @import { AnimationAction, AnimationMixer, Object3D, SkinnedMesh } from "three" */

/**
 * @typedef {object} Options
 * @property {boolean} [enabled] By default, only on a page served from localhost with a port.
 * @property {string} [character] A label. By default the character's `name`.
 * @property {string} [host] Where fadescope listens: `127.0.0.1`.
 * @property {number} [port] Its port: 7420.
 * @property {string} [file] Write this file instead. A browser downloads it at `close()`.
 * @property {number} [unit] Metres in one unit of length: 1.
 * @property {Object3D[]} [joints] By default the character's bones, or all its descendants if it has none.
 */

/**
 * @typedef {object} Details
 * @property {string} [state] The name of your state machine's state.
 * @property {Record<string, number | boolean>} [params] Values to plot. One that is left out keeps its value.
 * @property {string | Iterable<string>} [keys] The held keys, as `"W Shift"` or as `KeyboardEvent.code`s.
 * @property {number} [yaw] The camera's yaw in degrees.
 */

/**
 * @typedef {object} Sink
 * @property {() => boolean} hasRoom Whether a frame would be kept now.
 * @property {(line: string) => void} write
 * @property {() => void | Promise<void>} close
 */

/** @typedef {(message: string) => void} Warn */
/** @typedef {{ action: AnimationAction, name: string, weight: number, time: number, speed: number }} Play */
/** @typedef {{ _actions: AnimationAction[], _nActiveActions: number }} MixerInside */
/** @typedef {{ _update(...values: number[]): void, _loopCount: number }} ActionInside */

const QUEUE_BYTES = 2 ** 20;
const UNSAVED_BYTES = 2 ** 28;
const RETRY_MILLISECONDS = 2000;
const KEY_NAME = /^(?:Key|Arrow)?(W|A|S|D|T|Up|Down|Left|Right|Space|Shift)(?:Left|Right)?$/i;

/** Captures one character. No method throws or waits. */
export class Fadescope {
  /** @type {Capture | undefined} */
  #capture;
  /** @type {Set<string>} */
  #warned = new Set();

  /**
   * @param {Object3D} character The object that the game moves, with the skeleton somewhere below it.
   * @param {AnimationMixer | null} [mixer] Without it, only poses are sent.
   * @param {Options} [options]
   */
  constructor(character, mixer, options = {}) {
    try {
      if (options.enabled ?? isDevelopmentPage()) this.#capture = new Capture(character, mixer, options, this.#warn);
    } catch (error) {
      this.#giveUp(error);
    }
  }

  /**
   * Call it once a frame, after the mixer, IK and movement.
   * @param {number} delta Seconds of game time since the last frame.
   * @param {Details} [details]
   */
  frame(delta, details) {
    try {
      this.#capture?.frame(delta, details ?? {});
    } catch (error) {
      this.#giveUp(error);
    }
  }

  /**
   * Marks the next frame with an event, such as a footstep.
   * @param {string} name
   * @param {string} [clip] The clip that fired it.
   */
  event(name, clip) {
    this.#capture?.events.push({ name, clip });
  }

  /** Says that the character was moved on purpose, so that the next frame is not a pop. */
  teleport() {
    if (this.#capture) this.#capture.teleported = true;
  }

  /** Ends the capture. The promise never rejects; under Node.js it resolves when the file is whole. */
  async close() {
    const capture = this.#capture;
    this.#capture = undefined;
    try {
      await capture?.close();
    } catch (error) {
      this.#warn(`could not close: ${error}`);
    }
  }

  /** @param {unknown} error */
  #giveUp(error) {
    this.#warn(`stopped: ${error}`);
    this.close();
  }

  /** @type {Warn} */
  #warn = (message) => {
    if (!this.#warned.has(message)) console.warn(`fadescope: ${message}`);
    this.#warned.add(message);
  };
}

/** Capacitor and its kin serve released apps from localhost too, but with no port. */
function isDevelopmentPage() {
  const page = globalThis.location;
  return ["localhost", "127.0.0.1", "[::1]"].includes(page?.hostname) && page.port !== "";
}

class Capture {
  /** @type {{ name: string, clip?: string }[]} */
  events = [];
  teleported = false;
  /** @type {number | undefined} */
  #time;
  /** @type {Record<string, number | boolean>} */
  #params = {};
  /** What made the last frame unfit to send. */
  #broken = "";
  #character;
  #joints;
  #watcher;
  #warn;
  /** @type {Sink} */
  #sink;

  /**
   * @param {Object3D} character
   * @param {AnimationMixer | null | undefined} mixer
   * @param {Options} options
   * @param {Warn} warn
   */
  constructor(character, mixer, options, warn) {
    this.#character = character;
    this.#joints = [...(options.joints ?? findJoints(character))];
    this.#warn = warn;
    const header = headerLine(character, this.#joints, options, warn);
    const { file, host = "127.0.0.1", port = 7420 } = options;
    this.#watcher = mixer ? new MixerWatcher(mixer, warn) : undefined;
    this.#sink = file ? openFile(file, header, warn) : new Link(`ws://${host}:${port}`, header, warn);
  }

  /**
   * @param {number} delta
   * @param {Details} details
   */
  frame(delta, details) {
    this.#advance(delta);
    this.#keepParams(details.params);
    const line = this.#sink.hasRoom() ? this.#line(details) : undefined;
    if (line) this.#sink.write(line);
    // Motion across a missing frame would be taken for a pop.
    this.teleported = !line;
    this.events.length = 0;
  }

  close() {
    this.#watcher?.stop();
    return this.#sink.close();
  }

  /** @param {number} delta */
  #advance(delta) {
    const sound = Number.isFinite(delta) && delta >= 0;
    if (!sound) this.#warn("frame() needs the seconds since the last frame, from 0 up; time stood still");
    this.#time = this.#time === undefined ? 0 : this.#time + (sound ? delta : 0);
  }

  /**
   * Every frame carries all of them, since any frame may be a connection's first.
   * @param {Details["params"]} params
   */
  #keepParams(params) {
    for (const name in params) {
      const value = params[name];
      if (typeof value === "boolean" || Number.isFinite(value)) this.#params[name] = value;
      else this.#warn(`param "${name}" is not a finite number or a boolean, and keeps its last value`);
    }
  }

  /** @param {Details} details */
  #line({ state, keys, yaw }) {
    const character = this.#character;
    character.updateWorldMatrix(true, true);
    const root = transforms([character]);
    const pose = transforms(this.#joints);
    if (!root || !pose) {
      const broken = [character, ...this.#joints].find((object) => !transforms([object])) ?? character;
      // A bad transform spreads to the children, and from frame to frame; the first one is the cause.
      this.#broken ||= sourceName(broken) || "the character";
      this.#warn(`"${this.#broken}" has NaN or Infinity in its transform; such frames are dropped`);
      return undefined;
    }
    if (this.#broken) this.events.push({ name: `NaN in ${this.#broken}` });
    this.#broken = "";
    const others = JSON.stringify({
      layers: this.#watcher?.layers(optionalText(state)),
      params: this.#params,
      keys: keys == null ? undefined : keyNames(keys),
      yaw: Number.isFinite(yaw) ? yaw : undefined,
      events: this.events.length > 0 ? this.events.map(eventFields) : undefined,
      teleport: this.teleported || undefined,
    });
    const poseField = this.#joints.length > 0 ? `"pose":${pose},` : "";
    return `{"time":${rounded(this.#time ?? 0)},"root":${root},${poseField}${others.slice(1)}\n`;
  }
}

/**
 * Notes each action's weight and time at the moment that the mixer applies them. Reading them afterwards would be
 * wrong whenever the game starts a clip later in the frame, as it does from a `finished` listener.
 */
class MixerWatcher {
  /** @type {Play[]} */
  #plays = [];
  /** @type {Map<AnimationAction, number>} */
  #ids = new Map();
  /** @type {WeakSet<AnimationAction>} */
  #watched = new WeakSet();
  #stopped = false;
  #warn;

  /**
   * @param {AnimationMixer} mixer
   * @param {Warn} warn
   */
  constructor(mixer, warn) {
    this.#warn = warn;
    // three.js has no public list of a mixer's actions.
    const inside = /** @type {MixerInside} */ (/** @type {unknown} */ (mixer));
    if (!Array.isArray(inside._actions)) throw new TypeError("the second argument is not an AnimationMixer");
    const update = mixer.update;
    mixer.update = (delta) => {
      if (!this.#stopped) {
        this.#plays.length = 0;
        for (let index = 0; index < inside._nActiveActions; index++) this.#watch(inside._actions[index]);
      }
      return update.call(mixer, delta);
    };
  }

  /** The wrappers stay, since other code may have wrapped them in turn. */
  stop() {
    this.#stopped = true;
  }

  /** @param {string | undefined} state */
  layers(state) {
    this.#numberPlays();
    /** @type {object[][]} */
    const [normal, additive] = [[], []];
    for (const { action, name, weight, time, speed } of this.#plays) {
      const clip = { name, weight, time, speed, id: this.#ids.get(action) || undefined };
      (action.blendMode === AdditiveAnimationBlendMode ? additive : normal).push(clip);
    }
    const base = { state, clips: normal };
    return additive.length > 0 ? [base, { name: "additive", clips: additive }] : [base];
  }

  /** @param {AnimationAction} action */
  #watch(action) {
    if (this.#watched.has(action)) return;
    this.#watched.add(action);
    const inside = /** @type {ActionInside} */ (/** @type {unknown} */ (action));
    const update = inside._update;
    inside._update = (...values) => {
      update.apply(action, values);
      if (!this.#stopped) this.#note(action, inside._loopCount);
    };
  }

  /**
   * @param {AnimationAction} action
   * @param {number} laps
   */
  #note(action, laps) {
    const weight = action.getEffectiveWeight();
    if (weight <= 0) return;
    const clip = action.getClip();
    const name = optionalText(clip.name) || "unnamed";
    const returning = action.loop === LoopPingPong && laps % 2 === 1;
    const time = returning ? clip.duration - action.time : action.time;
    const speed = action.getEffectiveTimeScale() * action.getMixer().timeScale * (returning ? -1 : 1);
    const play = { action, name, weight: rounded(weight), time: rounded(time), speed: rounded(speed) };
    if (Number.isFinite(play.weight + play.time + play.speed)) this.#plays.push(play);
    else this.#warn(`clip "${name}" has NaN or Infinity as its weight, time or speed, and is left out`);
  }

  /** A play keeps its number while it lasts. A new one takes the lowest that no play of the same name has. */
  #numberPlays() {
    const [plays, ids] = [this.#plays, this.#ids];
    for (const action of ids.keys()) if (!plays.some((play) => play.action === action)) ids.delete(action);
    for (const { action, name } of plays) {
      if (ids.has(action)) continue;
      let id = 0;
      while (plays.some((other) => other.name === name && ids.get(other.action) === id)) id++;
      ids.set(action, id);
    }
  }
}

/** @param {Object3D} character */
function findJoints(character) {
  /** @type {Object3D[]} */
  const all = [];
  for (const child of character.children) child.traverse((object) => all.push(object));
  const bones = all.filter((object) => "isBone" in object);
  return bones.length > 0 ? bones : all;
}

/**
 * The glTF and FBX loaders turn `foot.L` into `footL`, but fadescope matches joints by the file's names.
 * @param {Object3D} object
 */
function sourceName(object) {
  return String(object.userData.name ?? object.userData.originalName ?? object.name);
}

/**
 * @param {Object3D} character
 * @param {Object3D[]} joints
 * @param {Options} options
 * @param {Warn} warn
 */
function headerLine(character, joints, options, warn) {
  /** @param {Object3D} joint */
  const parentIndex = (joint) => {
    let above = joint.parent;
    while (above && !joints.includes(above)) above = above.parent;
    return above ? joints.indexOf(above) : undefined;
  };
  const rest = transforms(bindPose(character, joints));
  if (!rest) warn("the bind pose has NaN or Infinity in it, and is left out");
  const header = JSON.stringify({
    format: "fadescope capture",
    version: 1,
    source: `three.js ${REVISION}`,
    character: optionalText(options.character ?? (character.name || undefined)),
    unit: options.unit,
    joints: joints.map((joint) => ({ name: sourceName(joint), parent: parentIndex(joint) })),
    rest: rest && joints.length > 0 ? JSON.parse(rest) : undefined,
  });
  return `${header}\n`;
}

/**
 * Each joint's world matrix in the bind pose, with the character at the origin and at its own scale.
 *
 * Exporters and compressors disagree on the space of inverse bind matrices, so those only place a joint against its
 * parent. A joint whose parent is not in its skin is taken as it stands.
 * @param {Object3D} character
 * @param {Object3D[]} joints
 */
function bindPose(character, joints) {
  character.updateWorldMatrix(true, true);
  /** @type {Map<Object3D, Matrix4>} */
  const boundToParent = new Map();
  character.traverse((object) => {
    const { bones = [], boneInverses = [] } = /** @type {SkinnedMesh} */ (object).skeleton ?? {};
    bones.forEach((bone, index) => {
      const parent = bones.findIndex((other) => other === bone?.parent);
      if (!bone || parent < 0 || boundToParent.has(bone)) return;
      boundToParent.set(bone, boneInverses[index].clone().invert().premultiply(boneInverses[parent]));
    });
  });
  /** @type {(object: Object3D) => Matrix4} */
  const world = (object) =>
    object === character || !object.parent
      ? object.matrixWorld.clone()
      : world(object.parent).multiply(boundToParent.get(object) ?? object.matrix);
  character.matrixWorld.decompose(position, rotation, scale);
  const toOrigin = new Matrix4().compose(position, rotation.normalize(), scale.setScalar(1)).invert();
  return joints.map((joint) => ({ matrixWorld: world(joint).premultiply(toOrigin) }));
}

const position = new Vector3();
const rotation = new Quaternion();
const scale = new Vector3();

/**
 * A JSON list with seven numbers for each object, unless one of them is not finite.
 * @param {{ matrixWorld: Matrix4 }[]} objects
 */
function transforms(objects) {
  const numbers = [];
  for (const { matrixWorld } of objects) {
    matrixWorld.decompose(position, rotation, scale);
    // Uneven scale on a parent shears the matrix, and the rotation then comes out too long or too short.
    rotation.normalize();
    numbers.push(rounded(position.x), rounded(position.y), rounded(position.z));
    numbers.push(rounded(rotation.x), rounded(rotation.y), rounded(rotation.z), rounded(rotation.w));
  }
  return numbers.every(Number.isFinite) ? JSON.stringify(numbers) : undefined;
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

/** @param {{ name: string, clip?: string }} event */
function eventFields({ name, clip }) {
  return { name: String(name), clip: optionalText(clip) };
}

/** @param {string | Iterable<string>} keys */
function keyNames(keys) {
  const names = new Set();
  for (const key of typeof keys === "string" ? keys.split(/[\s+]+/) : keys) names.add(KEY_NAME.exec(key)?.[1]);
  names.delete(undefined);
  return [...names].join(" ");
}

/**
 * A WebSocket that comes back by itself. Frames drive the retries, so there is no timer to outlive the game.
 * @implements {Sink}
 */
class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  /** Lines that wait for the handshake. After it, the socket's own buffer is the queue. */
  #waiting = "";
  #retryAt = 0;
  #closing = false;
  #url;
  #header;
  #warn;

  /**
   * @param {string} url
   * @param {string} header
   * @param {Warn} warn
   */
  constructor(url, header, warn) {
    this.#url = url;
    this.#header = header;
    this.#warn = warn;
  }

  hasRoom() {
    if (!this.#socket && performance.now() >= this.#retryAt) this.#connect();
    const socket = this.#socket;
    if (!socket || socket.readyState > WebSocket.OPEN) return false;
    const full = this.#waiting.length + socket.bufferedAmount >= QUEUE_BYTES;
    if (full && !this.#waiting) this.#warn("the viewer is not keeping up; frames are dropped");
    return !full;
  }

  /** @param {string} line */
  write(line) {
    if (this.#waiting) this.#waiting += line;
    else this.#socket?.send(line);
  }

  close() {
    this.#closing = true;
    if (!this.#waiting) this.#socket?.close();
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    this.#waiting = this.#header;
    socket.onopen = () => {
      socket.send(this.#waiting);
      this.#waiting = "";
      if (this.#closing) socket.close();
    };
    // Under Node.js, an error with no listener ends the process. A close always follows.
    socket.onerror = () => {};
    socket.onclose = () => {
      this.#socket = undefined;
      this.#waiting = "";
      this.#retryAt = performance.now() + RETRY_MILLISECONDS;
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
  const fs = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs");
  if (!fs) return openDownload(name, header, warn);
  const stream = fs.createWriteStream(name);
  stream.on("error", (/** @type {Error} */ error) => warn(`could not write ${name}: ${error.message}`));
  const closed = new Promise((resolve) => stream.on("close", resolve));
  stream.write(header);
  return {
    // A headless run may never yield to the stream, so this queue is as long as a download's.
    hasRoom: () => !stream.destroyed && fileHasRoom(stream.writableLength, name, warn),
    write: (line) => stream.write(line),
    async close() {
      stream.end();
      await closed;
    },
  };
}

/**
 * @param {string} name
 * @param {string} header
 * @param {Warn} warn
 * @returns {Sink}
 */
function openDownload(name, header, warn) {
  const lines = [header];
  let bytes = header.length;
  return {
    hasRoom: () => fileHasRoom(bytes, name, warn),
    write(line) {
      lines.push(line);
      bytes += line.length;
    },
    close() {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob(lines, { type: "application/octet-stream" }));
      link.download = name;
      link.click();
      // The browser reads the blob some time after the click.
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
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
