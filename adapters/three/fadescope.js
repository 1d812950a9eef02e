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
 * @property {number} [batch] The milliseconds that frames wait to be sent together: 150. Less is smoother and dearer.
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
 * @property {() => boolean} hasRoom Whether lines would be kept now.
 * @property {(lines: Bytes) => void} write The bytes are only lent.
 * @property {() => void | Promise<void>} close
 */

/**
 * A frame as it was taken, but for its transforms.
 * @typedef {object} Snapshot
 * @property {number} time
 * @property {Play[] | undefined} plays
 * @property {unknown} state
 * @property {Record<string, number | boolean>} params
 * @property {string | string[] | undefined} keys
 * @property {number | undefined} yaw
 * @property {GameEvent[]} events
 * @property {boolean} teleported
 */

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {(message: string) => void} Warn */
/** @typedef {{ name: string, clip?: string }} GameEvent */
/** @typedef {{ action: AnimationAction, name: string, weight: number, time: number, speed: number }} Play */
/** @typedef {{ _actions: AnimationAction[], _nActiveActions: number }} MixerInside */
/** @typedef {{ _update(...values: number[]): void, _loopCount: number }} ActionInside */

const QUEUE_BYTES = 2 ** 20;
const UNSAVED_BYTES = 2 ** 28;
/** A batch is sent early once it has so many, to keep messages small. */
const BATCH_TRANSFORMS = 2048;
const RETRY_MILLISECONDS = 2000;
/** A length or a step beyond this is taken for Infinity. */
const HUGE = 2 ** 30;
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
      if (!(options.enabled ?? isDevelopmentPage())) return;
      this.#capture = new Capture(character, mixer, options, this.#warn, this.#giveUp);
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
  #giveUp = (error) => {
    this.#warn(`stopped: ${error}`);
    this.close();
  };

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

/**
 * A frame only copies numbers. Frames are turned into text and sent a few at a time, since most of the cost of both is
 * in fetching the code and waking the network, whatever the amount.
 */
class Capture {
  /** @type {GameEvent[]} */
  events = [];
  teleported = false;
  /** @type {number | undefined} */
  #time;
  /** @type {Record<string, number | boolean>} */
  #params = {};
  /** @type {Snapshot[]} */
  #batch = [];
  /** For each frame of the batch, the transforms of `#objects`. */
  #numbers;
  /** The character, then its joints. */
  #objects;
  #lines = new JsonBuffer();
  #dropped = false;
  /** What made the last frame unfit to send. */
  #broken = "";
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #startTimer;
  #watcher;
  #warn;
  /** @type {Sink} */
  #sink;

  /**
   * @param {Object3D} character
   * @param {AnimationMixer | null | undefined} mixer
   * @param {Options} options
   * @param {Warn} warn
   * @param {(error: unknown) => void} giveUp
   */
  constructor(character, mixer, options, warn, giveUp) {
    const { file, host = "127.0.0.1", port = 7420, batch = 150 } = options;
    const joints = [...(options.joints ?? findJoints(character))];
    const header = headerLine(character, joints, options, warn);
    this.#objects = [character, ...joints];
    this.#numbers = new Float64Array(7 * (BATCH_TRANSFORMS + this.#objects.length));
    this.#warn = warn;
    this.#watcher = mixer ? new MixerWatcher(mixer, warn) : undefined;
    this.#sink = file ? openFile(file, header, warn) : new Link(`ws://${host}:${port}`, header, warn);
    const flush = () => {
      try {
        this.#flush();
      } catch (error) {
        giveUp(error);
      }
    };
    this.#startTimer = () => setTimeout(flush, batch);
  }

  /**
   * @param {number} delta
   * @param {Details} details
   */
  frame(delta, { state, params, keys, yaw }) {
    const objects = this.#objects;
    objects[0].updateWorldMatrix(true, true);
    copyTransforms(objects, this.#numbers, this.#batch.length * 7 * objects.length);
    this.#batch.push({
      time: this.#advance(delta),
      plays: this.#watcher?.plays,
      state,
      params: this.#allParams(params),
      keys: typeof keys === "string" ? keys : keys ? [...keys] : undefined,
      yaw,
      events: this.events,
      teleported: this.teleported,
    });
    this.events = [];
    this.teleported = false;
    if (this.#batch.length * objects.length >= BATCH_TRANSFORMS) this.#flush();
    else this.#timer ??= this.#startTimer();
  }

  async close() {
    this.#watcher?.stop();
    try {
      this.#flush();
    } finally {
      await this.#sink.close();
    }
  }

  /** @param {number} delta */
  #advance(delta) {
    const sound = Number.isFinite(delta) && delta >= 0 && delta < HUGE;
    if (!sound) this.#warn("frame() needs the seconds since the last frame, from 0 up; time stood still");
    return (this.#time = this.#time === undefined ? 0 : this.#time + (sound ? delta : 0));
  }

  /**
   * Every frame carries all of them, since any frame may be a connection's first.
   * @param {Details["params"]} params
   */
  #allParams(params) {
    for (const name in params) {
      const value = params[name];
      if (typeof value === "boolean" || Number.isFinite(value)) this.#params[name] = value;
      else this.#warn(`param "${name}" is not a finite number or a boolean, and keeps its last value`);
    }
    return { ...this.#params };
  }

  #flush() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const batch = this.#batch.splice(0);
    if (batch.length === 0) return;
    if (this.#sink.hasRoom()) {
      batch.forEach((frame, index) => this.#addLine(frame, index));
      const lines = this.#lines.take();
      if (lines.length > 0) this.#sink.write(lines);
    } else {
      this.#dropped = true;
    }
  }

  /**
   * @param {Snapshot} frame
   * @param {number} index Its place in the batch.
   */
  #addLine({ time, plays, state, params, keys, yaw, events, teleported }, index) {
    const size = 7 * this.#objects.length;
    const numbers = this.#numbers.subarray(index * size, (index + 1) * size);
    const first = firstUnfit(numbers);
    if (first >= 0) {
      // A bad transform spreads to the children, and from frame to frame; the first one is the cause.
      this.#broken ||= sourceName(this.#objects[Math.floor(first / 7)]) || "the character";
      this.#warn(`"${this.#broken}" has NaN or Infinity in its transform; such frames are dropped`);
      this.#dropped = true;
      return;
    }
    if (this.#broken) events.push({ name: `NaN in ${this.#broken}` });
    const others = JSON.stringify({
      layers: plays && this.#watcher?.layers(plays, optionalText(state)),
      params,
      keys: keys && keyNames(keys),
      yaw: Number.isFinite(yaw) ? yaw : undefined,
      events: events.length > 0 ? events.map(eventFields) : undefined,
      // Motion across a missing frame would be taken for a pop.
      teleport: teleported || this.#dropped || undefined,
    });
    this.#broken = "";
    this.#dropped = false;
    this.#lines.text(`{"time":${rounded(time)},"root":`).list(numbers.subarray(0, 7));
    if (size > 7) this.#lines.text(`,"pose":`).list(numbers.subarray(7));
    this.#lines.text(",").text(others.slice(1)).text("\n");
  }
}

/**
 * Notes each action's weight and time at the moment that the mixer applies them. Reading them afterwards would be
 * wrong whenever the game starts a clip later in the frame, as it does from a `finished` listener.
 */
class MixerWatcher {
  /**
   * What the last update applied. Each update starts a new list.
   * @type {Play[]}
   */
  plays = [];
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
        this.plays = [];
        for (let index = 0; index < inside._nActiveActions; index++) this.#watch(inside._actions[index]);
      }
      return update.call(mixer, delta);
    };
  }

  /** The wrappers stay, since other code may have wrapped them in turn. */
  stop() {
    this.#stopped = true;
  }

  /**
   * @param {Play[]} plays
   * @param {string | undefined} state
   */
  layers(plays, state) {
    this.#number(plays);
    /** @type {object[][]} */
    const [normal, additive] = [[], []];
    for (const { action, name, weight, time, speed } of plays) {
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
    if (Number.isFinite(play.weight + play.time + play.speed)) this.plays.push(play);
    else this.#warn(`clip "${name}" has NaN or Infinity as its weight, time or speed, and is left out`);
  }

  /**
   * A play keeps its number while it lasts. A new one takes the lowest that no play of the same name has.
   * @param {Play[]} plays
   */
  #number(plays) {
    const ids = this.#ids;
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
  const numbers = new Float64Array(7 * joints.length);
  copyTransforms(bindPose(character, joints), numbers, 0);
  const rest = firstUnfit(numbers) < 0 ? Array.from(numbers, rounded) : undefined;
  if (!rest) warn("the bind pose has NaN or Infinity in it, and is left out");
  const header = JSON.stringify({
    format: "fadescope capture",
    version: 1,
    source: `three.js ${REVISION}`,
    character: optionalText(options.character ?? (character.name || undefined)),
    unit: options.unit,
    joints: joints.map((joint) => ({ name: sourceName(joint), parent: parentIndex(joint) })),
    rest: joints.length > 0 ? rest : undefined,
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
 * Seven numbers for each object.
 * @param {{ matrixWorld: Matrix4 }[]} objects
 * @param {Float64Array} numbers
 * @param {number} at
 */
function copyTransforms(objects, numbers, at) {
  for (const { matrixWorld } of objects) {
    matrixWorld.decompose(position, rotation, scale);
    // Uneven scale on a parent shears the matrix, and the rotation then comes out too long or too short.
    rotation.normalize();
    numbers[at++] = position.x;
    numbers[at++] = position.y;
    numbers[at++] = position.z;
    numbers[at++] = rotation.x;
    numbers[at++] = rotation.y;
    numbers[at++] = rotation.z;
    numbers[at++] = rotation.w;
  }
}

/**
 * The index of the first value that is NaN or huge, or -1.
 * @param {Float64Array} values
 */
function firstUnfit(values) {
  for (let index = 0; index < values.length; index++) if (!(Math.abs(values[index]) < HUGE)) return index;
  return -1;
}

const [MINUS, POINT, COMMA, ZERO] = [..."-.,0"].map((character) => character.charCodeAt(0));
/** The three bytes of `000` to `999`, each as one number. */
const TRIPLES = Int32Array.from({ length: 1000 }, (_, value) =>
  [...String(value).padStart(3, "0")].reduce((bytes, digit) => (bytes << 8) | digit.charCodeAt(0), 0),
);

/** Builds lines as bytes. `JSON.stringify` seeks each number's shortest form, which costs more than all the rest. */
class JsonBuffer {
  #bytes = new Uint8Array();
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /** @param {string} json What is not ASCII must be inside its strings, and is escaped. */
  text(json) {
    this.#reserve(6 * json.length);
    for (let index = 0; index < json.length; index++) {
      const code = json.charCodeAt(index);
      if (code < 128) this.#bytes[this.#length++] = code;
      else this.text(`\\u${code.toString(16).padStart(4, "0")}`);
    }
    return this;
  }

  /** @param {Float64Array} values At least one, and none unfit. Each gets six decimals. */
  list(values) {
    this.text("[").#reserve(20 * values.length);
    const [bytes, view] = [this.#bytes, this.#view];
    let at = this.#length;
    for (let index = 0; index < values.length; index++) {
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
    this.#length = at - 1;
    return this.text("]");
  }

  /** Empties the buffer. The bytes hold until its next use. */
  take() {
    const bytes = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return bytes;
  }

  /** @param {number} more */
  #reserve(more) {
    if (this.#length + more <= this.#bytes.length) return;
    const bytes = new Uint8Array(2 * (this.#length + more));
    bytes.set(this.#bytes);
    [this.#bytes, this.#view] = [bytes, new DataView(bytes.buffer)];
  }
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

/** @param {GameEvent} event */
function eventFields({ name, clip }) {
  return { name: String(name), clip: optionalText(clip) };
}

/** @param {string | string[]} keys */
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
  /**
   * Messages that wait for the handshake. After it, the socket's own buffer is the queue.
   * @type {(string | Bytes)[]}
   */
  #waiting = [];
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
    const full = this.#waiting.reduce((sum, message) => sum + message.length, socket.bufferedAmount) >= QUEUE_BYTES;
    if (full && socket.readyState === WebSocket.OPEN) this.#warn("the viewer is not keeping up; frames are dropped");
    return !full;
  }

  /** @param {Bytes} lines */
  write(lines) {
    if (this.#waiting.length > 0) this.#waiting.push(lines.slice());
    else this.#socket?.send(lines);
  }

  close() {
    this.#closing = true;
    this.#send();
  }

  #send = () => {
    const socket = this.#socket;
    if (!socket || socket.readyState !== WebSocket.OPEN) return;
    for (const message of this.#waiting.splice(0)) socket.send(message);
    if (this.#closing) socket.close();
  };

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    this.#waiting = [this.#header];
    socket.onopen = this.#send;
    // Under Node.js, an error with no listener ends the process. A close always follows.
    socket.onerror = () => {};
    socket.onclose = () => {
      this.#socket = undefined;
      this.#waiting = [];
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
    write: (lines) => stream.write(lines.slice()),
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
  /** @type {(string | Bytes)[]} */
  const parts = [header];
  let bytes = header.length;
  return {
    hasRoom: () => fileHasRoom(bytes, name, warn),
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
