// Hides a three.js character's pops, and keeps its planted feet still. It runs after the mixer, and needs no trigger.
// Licensed under MIT or Apache-2.0, as you choose.
//
//     const smoother = new Smoother(character, mixer, cures); // once. With no cures, it hides pops alone
//     smoother.update(delta);                                 // each frame, after the mixer and the movement
//
// It is a port of fadescope's `src/runtime`, which gives the reason for each rule and number, and a test holds it to
// that. It keeps to ES2019 and to what three.js r113 exports.

import { Matrix4, Quaternion, Vector2, Vector3 } from "three";

/** @import { AnimationAction, AnimationClip, AnimationMixer, Object3D } from "three" */

/**
 * The file that `fadescope cure --runtime` writes, parsed.
 * @typedef {{ fadescope_cures: number, duration: number, lock?: Lock | null }} Cures
 * @typedef {object} Lock
 * @property {number} height
 * @property {number} step
 * @property {number} release
 * @property {number[]} character_from_base
 * @property {{ name: string, parent: number | null }[]} chain
 * @property {Leg[]} legs
 * @typedef {{ hip: number, knee: number, foot: number, ankle: string, end: number[], hinge: number[], sole: Sole }} Leg
 * @typedef {{ joint: number, at: number[], lift: number }[]} Sole
 */

/** @typedef {{ grounded?: boolean, velocity?: { x: number, y: number, z: number } }} Ground */
/** @typedef {any} Inside A three.js object, with its private members and those of other releases. */

/** Smooths one character. */
export class Smoother {
  /**
   * It throws if the cures are not for this character.
   * @param {Object3D} character The object that the game moves, with the skeleton somewhere below it.
   * @param {AnimationMixer} mixer
   * @param {Cures | null} [cures]
   */
  constructor(character, mixer, cures) {
    if (!mixer || !("_actions" in mixer))
      throw new TypeError("fadescope: the second argument is not an AnimationMixer");
    if (cures && cures.fadescope_cures !== 1) {
      throw new TypeError("fadescope: the third argument is not a parsed cures.json of version 1");
    }
    /** @private */
    this.duration = cures ? cures.duration : DURATION;
    /** @private */
    this.lock = cures && cures.lock ? new FootLock(cures.lock, character) : undefined;
    /** @private */
    this.pose = new Pose(character);
    /** @private */
    this.watch = new Watch(mixer, this.pose);
    /** @private */
    this.inertializer = new Inertializer();
    for (const { node } of this.lock ? this.lock.chain : []) {
      this.pose.add(node, "quaternion");
      this.pose.add(node, "position");
    }
  }

  /**
   * Call it once a frame, after the mixer and the movement.
   * @param {number} delta The seconds by which the mixer was stepped, which is 0 in a pause.
   * @param {boolean | Ground} [ground] Whether the character stands, and its floor's velocity. It can do without.
   */
  update(delta, ground) {
    const { pose, watch, inertializer, lock } = this;
    if (watch.isStopped) return;
    const seconds = delta > 0 && delta < Infinity ? delta : 0;
    pose.restore();
    for (const channel of pose.channels) channel.read(GIVEN);
    watch.update(seconds);
    const isBlending = inertializer.update(pose.channels, watch, this.duration, seconds);
    const floor = typeof ground === "boolean" ? { grounded: ground } : ground || {};
    const isLocking = lock && lock.update(seconds, watch.isChanging || inertializer.isBlending, floor);
    if (isBlending || isLocking) pose.noteDrawn();
  }

  /** Gives the character back to the mixer, for good. */
  dispose() {
    this.pose.restore();
    this.watch.isStopped = true;
  }
}

const DURATION = 0.25;

// ---- The pose ----

// Where a channel keeps each of its fours of numbers.
const [GIVEN, DRAWN, LAST, VELOCITY] = [0, 4, 8, 12];
/** @typedef {{ x: number, y: number, z: number, w?: number, set(...values: number[]): unknown }} Target */

const scratch = new Float64Array(4);

/** A rotation, a position, a scale or a morph weight. */
class Channel {
  /** @param {Target} target */
  constructor(target) {
    this.target = target;
    this.isRotation = "w" in target;
    this.numbers = new Float64Array(16);
    this.glide = new Glide();
    this.lag = new Lag();
    this.usual = 0;
    this.isChanged = this.hasMoved = false;
    this.read(LAST);
  }

  /** @param {number} at */
  read(at) {
    const { numbers, target } = this;
    numbers[at] = target.x;
    numbers[at + 1] = target.y;
    numbers[at + 2] = target.z;
    if (this.isRotation) numbers[at + 3] = /** @type {number} */ (target.w);
  }

  /** @param {number} at */
  write(at) {
    const { numbers } = this;
    this.target.set(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]);
  }

  /** Whether its node has the value that is kept at a place. @param {number} at */
  holds(at) {
    const { numbers, target } = this;
    const isSame = target.x === numbers[at] && target.y === numbers[at + 1] && target.z === numbers[at + 2];
    return isSame && (!this.isRotation || target.w === numbers[at + 3]);
  }

  /** Whether it has never moved, as most positions and scales never do. */
  isAtRest() {
    const { numbers } = this;
    for (let i = 0; i < 4 && !this.hasMoved; i++) this.hasMoved = numbers[GIVEN + i] !== numbers[LAST + i];
    return !this.hasMoved;
  }

  /** The sign that takes the given rotation nearer to the last. @param {number} ofOffset 1 for the last as drawn. */
  sign(ofOffset) {
    if (!this.isRotation) return 1;
    const { numbers } = this;
    let dot = 0;
    for (let i = 0; i < 4; i++) dot += numbers[GIVEN + i] * (numbers[LAST + i] + ofOffset * this.offset(i));
    return dot < 0 ? -1 : 1;
  }

  /** Leaves its change of velocity in `scratch`, and returns the square. @param {number} sign @param {number} rate */
  change(sign, rate) {
    const { numbers } = this;
    let square = 0;
    for (let i = 0; i < 4; i++) {
      const change = (scratch[i] = (numbers[GIVEN + i] * sign - numbers[LAST + i]) * rate - numbers[VELOCITY + i]);
      square += change * change;
    }
    return square;
  }

  /** Takes on the change in `scratch`. @param {number} sign @param {number} usual */
  follow(sign, usual) {
    const { numbers } = this;
    for (let i = 0; i < 4; i++) {
      numbers[LAST + i] = numbers[GIVEN + i] * sign;
      numbers[VELOCITY + i] += scratch[i];
    }
    const sum = numbers[VELOCITY] + numbers[VELOCITY + 1] + numbers[VELOCITY + 2] + numbers[VELOCITY + 3];
    if (!Number.isFinite(sum)) numbers.fill(0, VELOCITY);
    this.usual = usual > FORGOTTEN ? usual : 0;
  }

  /** @param {number} i */
  offset(i) {
    return this.glide.numbers[i] + this.lag.numbers[i];
  }

  /** How far it is from the last. @param {number} sign */
  step(sign) {
    return Math.hypot(...[0, 1, 2, 3].map((i) => this.numbers[GIVEN + i] * sign - this.numbers[LAST + i]));
  }

  stop() {
    this.glide.numbers.fill(0);
    this.lag.numbers.fill(0);
  }

  /** Adds the offsets to its node, and keeps a rotation's sum away from 0. @param {number} sign */
  draw(sign) {
    const { numbers, glide } = this;
    let offset = 0;
    let square = 0;
    for (let i = 0; i < 4; i++) {
      const moved = (numbers[DRAWN + i] = numbers[GIVEN + i] + sign * this.offset(i));
      offset += Math.abs(this.offset(i));
      square += moved * moved;
    }
    if (offset === 0 || !(square < Infinity) || (this.isRotation && square === 0)) return;
    for (let i = 0, length = Math.sqrt(square); i < 4 && this.isRotation; i++) {
      numbers[DRAWN + i] /= length;
      if (length < SHORTEST) glide.numbers[i] += sign * numbers[DRAWN + i] * (SHORTEST - length);
    }
    this.write(DRAWN);
  }
}

/** All of the character that a clip or the lock has moved so far. */
class Pose {
  /** @param {Object3D} character */
  constructor(character) {
    this.character = character;
    /** @type {Channel[]} */
    this.channels = [];
    this.known = new Set();
    this.isChanged = false;
  }

  /** @param {Inside} node @param {string} property */
  add(node, property) {
    // three-vrm plays clips on a twin of each bone, and copies the twin to the bone that is drawn.
    if (node.name.startsWith("Normalized_")) node = this.character.getObjectByName(node.name.slice(11)) || node;
    const value = node[property === "rotation" ? "quaternion" : property];
    if (!value || this.known.has(value)) return;
    this.known.add(value);
    /** @type {(_: number, index: number) => Target} */
    const morph = (_, index) => ({
      get x() {
        return value[index];
      },
      y: 0,
      z: 0,
      set: (weight) => (value[index] = weight),
    });
    for (const target of Array.isArray(value) ? value.map(morph) : [value]) this.channels.push(new Channel(target));
  }

  /** @param {Inside} action */
  addTracksOf(action) {
    for (const { binding } of action._propertyBindings) {
      // A mixer on an `AnimationObjectGroup` has several bindings for a track.
      for (const { targetObject: node, parsedPath } of binding._bindings || [binding]) {
        let above = node && node.parent;
        while (above && above !== this.character) above = above.parent;
        if (above && PROPERTIES.includes(parsedPath.propertyName)) this.add(node, parsedPath.propertyName);
      }
    }
  }

  noteDrawn() {
    for (const channel of this.channels) {
      channel.isChanged = !channel.holds(GIVEN);
      if (channel.isChanged) channel.read(DRAWN);
    }
    this.isChanged = true;
  }

  /** Puts the mixer's own values back, since it does not write one that has not changed. The game's own writes stay. */
  restore() {
    if (!this.isChanged) return;
    for (const channel of this.channels) {
      channel.isChanged = channel.isChanged && channel.holds(DRAWN);
      if (channel.isChanged) channel.write(GIVEN);
    }
    this.isChanged = false;
  }

  /** @param {() => void} work It sees the mixer's own values. */
  undrawn(work) {
    const wasChanged = this.isChanged;
    this.restore();
    work();
    if (!wasChanged) return;
    for (const channel of this.channels) if (channel.isChanged) channel.write(DRAWN);
    this.isChanged = true;
  }
}

const PROPERTIES = ["position", "quaternion", "rotation", "scale", "morphTargetInfluences"];

// ---- Whether the mixer may have made the pose jump ----

const UNSEEN = 0.02;
const SHORTEST_FADE = 0.09;
const QUICK_FADE = 0.22;
const EASING = 3.2;
const PLAY_IN_TIME = 2.5;

/** @param {number} weight */
const isMidway = (weight) => weight > UNSEEN && weight < 1 - UNSEEN;

/** An action, as the mixer last applied it. By the frame's end, a `finished` listener may have changed the action. */
class Play {
  /** @param {Inside} action */
  constructor(action) {
    this.action = action;
    this.lap = hasSeam(action.getClip()) ? 0 : action.getClip().duration;
    this.time = this.wasTime = action.time;
    this.weight = action.getEffectiveWeight();
    this.wasWeight = this.rate = this.pace = 0;
    const { _updateTime: updateTime, _updateWeight: updateWeight } = action;
    action._updateTime = (/** @type {number} */ delta) => (this.time = updateTime.call(action, delta));
    action._updateWeight = (/** @type {number} */ time) => (this.weight = updateWeight.call(action, time));
  }

  /** @param {number} step @param {number} seconds @param {boolean} wasFading */
  hasLeapt(step, seconds, wasFading) {
    const due = step * this.pace < 0 && !isMidway(this.wasWeight) ? 0 : this.pace * seconds;
    this.pace = step / seconds;
    let most = Math.min(EASING * Math.abs(due), (2 * seconds) / SHORTEST_FADE);
    if (due === 0 && !wasFading) most = seconds / SHORTEST_FADE;
    return Math.abs(step) > Math.max(step * due < 0 ? 0 : most, UNSEEN);
  }

  /** @param {number} seconds */
  isOffCourse(seconds) {
    const due = this.rate * seconds;
    let step = this.wasWeight === 0 ? 0 : this.time - this.wasTime;
    if (this.lap > 0) step -= this.lap * Math.round(step / this.lap);
    this.rate = step / seconds;
    return Math.abs(step - due) > PLAY_IN_TIME * Math.max(Math.abs(due), seconds);
  }
}

/** @param {AnimationClip} clip */
function hasSeam({ tracks, duration }) {
  return tracks.some((/** @type {Inside} */ track) => {
    const curve = track.createInterpolant();
    const [first, last] = [0, duration].map((time) => Array.from(curve.evaluate(time), Number));
    const signs = track.ValueTypeName === "quaternion" ? [1, -1] : [1];
    return signs.every((sign) => Math.hypot(...first.map((value, i) => value - sign * last[i])) > LEAST_JUMP);
  });
}

/** `AdditiveAnimationBlendMode`, which r113 does not export. */
const ADDITIVE = 2501;

class Watch {
  /** @param {Inside} mixer @param {Pose} pose */
  constructor(mixer, pose) {
    /** @type {Set<Play>} */
    this.plays = new Set();
    this.isCut = this.isQuick = this.isChanging = this.wasFading = this.isStopped = false;
    /** @type {WeakMap<AnimationAction, Play>} */
    const known = new WeakMap();
    const listActions = () => {
      for (let index = 0; index < mixer._nActiveActions; index++) {
        const action = mixer._actions[index];
        let play = known.get(action);
        if (!play) {
          known.set(action, (play = new Play(action)));
          pose.addTracksOf(action);
        }
        this.plays.add(play);
      }
    };
    listActions();
    // The wrappers stay for good, since other code may have wrapped them in turn.
    const { update, _activateAction: activate } = mixer;
    mixer.update = (/** @type {number} */ delta) => {
      if (!this.isStopped) {
        pose.restore();
        listActions();
        for (const play of this.plays) play.weight = 0;
      }
      return update.call(mixer, delta);
    };
    // An action that starts may save the pose as the one to show under a weight of less than 1.
    mixer._activateAction = (/** @type {AnimationAction} */ action) => {
      if (!action.isScheduled()) pose.undrawn(() => activate.call(mixer, action));
    };
  }

  /** @param {number} seconds */
  update(seconds) {
    let [total, isFading] = [0, false];
    for (const { action, weight } of this.plays) if (action.blendMode !== ADDITIVE) total += weight;
    this.isCut = this.isQuick = this.isChanging = false;
    for (const play of this.plays) {
      const weight = play.weight / (play.action.blendMode === ADDITIVE ? 1 : Math.max(1, total));
      const step = weight - play.wasWeight;
      if (seconds > 0) {
        if (Math.abs(step) > seconds / QUICK_FADE && (isMidway(play.wasWeight) || isMidway(weight))) this.isQuick = true;
        if (play.hasLeapt(step, seconds, this.wasFading)) this.isCut = true;
        if (play.isOffCourse(seconds) && Math.min(play.wasWeight, weight) > UNSEEN) this.isCut = true;
        if (Math.abs(step) > UNSEEN * seconds) this.isChanging = true;
        if (Math.abs(step) > seconds && isMidway(weight)) isFading = true;
      }
      play.wasTime = play.time;
      play.wasWeight = weight;
      if (weight === 0) play.rate = play.pace = 0;
      if (weight === 0 && !play.action.isScheduled()) this.plays.delete(play);
    }
    if (seconds > 0) this.wasFading = isFading;
    if (this.isCut) this.isChanging = true;
  }
}

// ---- Hiding a pop ----

/** An offset of four numbers, then its velocity and its acceleration. It comes to rest at 0 by a deadline. */
class Glide {
  constructor() {
    this.numbers = new Float64Array(12);
  }

  /** @param {Float64Array} rows From `stride`. */
  advance(rows) {
    const { numbers } = this;
    for (let i = 0; i < 4; i++) {
      const x = numbers[i];
      const v = numbers[4 + i];
      const a = numbers[8 + i];
      numbers[i] = x * rows[0] + v * rows[1] + a * rows[2];
      numbers[4 + i] = x * rows[3] + v * rows[4] + a * rows[5];
      numbers[8 + i] = x * rows[6] + v * rows[7] + a * rows[8];
    }
  }
}

/** An offset of four numbers that trails each change of velocity, then its velocity and its drift. */
class Lag {
  constructor() {
    this.numbers = new Float64Array(12);
  }

  /** @param {Float64Array} change @param {number} seconds @param {number} lag Its time constant. */
  follow(change, seconds, lag) {
    const { numbers } = this;
    const share = 1 / (lag + seconds) ** 2;
    const kept = (COURSE * lag) / (COURSE * lag + seconds);
    for (let i = 0; i < 4; i++) {
      const drift = numbers[8 + i] - change[i];
      numbers[4 + i] = ((numbers[4 + i] - change[i]) * lag * lag + (2 * lag * drift - numbers[i]) * seconds) * share;
      numbers[i] += numbers[4 + i] * seconds;
      numbers[8 + i] = drift * kept;
    }
  }
}

const strideRows = new Float64Array(9);

/**
 * One frame of the quintic that ends in `t` seconds. It holds until the next call.
 * @param {number} seconds @param {number} t
 */
function stride(seconds, t) {
  const rows = strideRows;
  if (seconds >= t) return rows.fill(0);
  const p = seconds / t;
  const q = 1 - p;
  rows[0] = q * q * q * (1 + 3 * p + 6 * p * p);
  rows[1] = q * q * q * p * (1 + 3 * p) * t;
  rows[2] = (q * q * q * p * p * t * t) / 2;
  rows[3] = (-30 * p * p * q * q) / t;
  rows[4] = q * q * (1 + 2 * p - 15 * p * p);
  rows[5] = q * q * p * (1 - 2.5 * p) * t;
  rows[6] = (-60 * p * q * (1 - 2 * p)) / (t * t);
  rows[7] = (-12 * p * q * (3 - 5 * p)) / t;
  rows[8] = q * (1 - 8 * p + 10 * p * p);
  return rows;
}

/** @param {number} spans */
const decay = (spans) => 1 / (1 + spans + 0.5 * spans * spans);
/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const LEAST_JUMP = 0.005;
const STANDS_OUT = 2;
const FLIP = 0.5;
const LAG = 0.018;
const COURSE = 20;
const SOFT = 0.25;
const SHORTEST = 0.8;
const MEMORY = 0.2;
const FORGOTTEN = 1e-4;

class Inertializer {
  constructor() {
    this.left = this.softFor = 0;
    this.hasBegun = this.hasJustJumped = false;
  }

  get isBlending() {
    return this.left > 0 || this.softFor > 0;
  }

  /**
   * Returns whether it may have changed the pose.
   * @param {Channel[]} channels @param {Watch} watch @param {number} duration @param {number} seconds
   */
  update(channels, watch, duration, seconds) {
    if (!this.hasBegun || seconds === 0) {
      for (const channel of channels) {
        const sign = channel.sign(0);
        scratch.fill(0);
        channel.follow(sign, channel.usual);
        channel.draw(sign);
      }
      this.hasBegun = true;
      return this.isBlending;
    }
    const mayJump = watch.isCut || (watch.isChanging && !this.hasJustJumped);
    const jumps = duration > 0 && mayJump && hasJumped(channels, seconds, !watch.isCut);
    if (jumps) this.left = duration;
    if (jumps || watch.isQuick) this.softFor = Math.min(SOFT, duration);
    const { isBlending } = this;
    const [rate, kept] = [1 / seconds, decay((2 * seconds) / MEMORY)];
    if (isBlending) this.blend(channels, jumps, seconds, kept);
    else {
      for (const channel of channels) {
        if (channel.isAtRest()) continue;
        const sign = channel.sign(0);
        channel.follow(sign, Math.max(channel.change(sign, rate), channel.usual * kept));
      }
    }
    this.softFor = Math.max(this.softFor - seconds, 0);
    this.left = Math.max(this.left - seconds, 0);
    if (isBlending && !this.isBlending) for (const channel of channels) channel.stop();
    this.hasJustJumped = jumps;
    return isBlending;
  }

  /** @param {Channel[]} channels @param {boolean} jumps @param {number} seconds @param {number} kept */
  blend(channels, jumps, seconds, kept) {
    const rows = stride(seconds, this.left);
    const lag = LAG * ramp(this.softFor - seconds, 0, SOFT);
    for (const channel of channels) {
      if (channel.isAtRest()) continue;
      const { glide } = channel;
      const sign = channel.sign(jumps ? 1 : 0);
      let square = channel.change(sign, 1 / seconds);
      if (jumps) {
        const times = Math.sqrt(square / Math.max(channel.usual, FORGOTTEN));
        const share = this.hasJustJumped ? clamp((times - 1) / (STANDS_OUT - 1), 0, 1) : 1;
        for (let i = 0; i < 4; i++) {
          glide.numbers[i] -= scratch[i] * share * seconds;
          scratch[i] *= 1 - share;
        }
        square *= (1 - share) ** 2;
      }
      glide.advance(rows);
      channel.lag.follow(scratch, seconds, lag);
      channel.follow(sign, Math.max(square, channel.usual * kept));
      channel.draw(sign);
    }
  }
}

/** @param {Channel[]} channels @param {number} seconds @param {boolean} onlyFlips */
function hasJumped(channels, seconds, onlyFlips) {
  const least = (onlyFlips ? FLIP : LEAST_JUMP) / seconds;
  for (const channel of channels) {
    if (onlyFlips && !channel.isRotation) continue;
    const sign = channel.sign(0);
    const standsOut = channel.change(sign, 1 / seconds) > Math.max(least * least, STANDS_OUT ** 2 * channel.usual);
    if (standsOut && (!onlyFlips || channel.step(sign) > FLIP)) return true;
  }
  return false;
}

// ---- The foot lock. All is in the character's space, in metres, and a Vector2 is an (x, z) on the ground ----

const AFTER_A_CHANGE = 0.35;
const AFTER_A_SLIDE = 1.05;
const LONGEST_FRAME = 0.2;
const TELEPORT = 0.25;
const SNAP_TURN = 0.8;
const FALLING = 3;
const STEADY_SPEED = 1;
const STEADY_TURN = 0.3;
const STILL = 0.05;
const MOVING = 0.2;
const LEARNING = 0.25;
const TOO_FAR_OFF = 0.4;

/** @typedef {{ node: Object3D, own: Matrix4, parent: Matrix4 }} Link */

/**
 * What all feet are told on one frame.
 * @typedef {ReturnType<typeof noTravel> & Told} Tick
 * @typedef {{ lock: Lock, seconds: number, ground: Vector2, lowest: number, isAlert: boolean }} Told
 */

const noTravel = () => ({ velocity: new Vector2(), climb: 0, turn: 0, isGrounded: false, isSteady: false });

class FootLock {
  /** @param {Lock} lock @param {Object3D} character */
  constructor(lock, character) {
    const rows = [0, 3, 6, 9].flatMap((at) => [...lock.character_from_base.slice(at, at + 3), at === 9 ? 1 : 0]);
    const fromBase = /** @type {Inside} */ (new Matrix4().fromArray(rows));
    this.lock = lock;
    // `invert` took the place of `getInverse` in r123.
    this.toBase = fromBase.invert ? fromBase.clone().invert() : fromBase.clone().getInverse(fromBase);
    /** @type {Link[]} */
    this.chain = [];
    for (const { name, parent } of lock.chain) {
      const above = parent === null ? { node: character, own: fromBase } : this.chain[parent];
      this.chain.push({ node: findJoint(above.node, name), own: new Matrix4(), parent: above.own });
    }
    this.feet = lock.legs.map((leg) => new Foot(leg, this.chain));
    this.world = new Matrix4();
    this.lastWorld = new Matrix4();
    this.travel = noTravel();
    this.ground = new Vector2();
    this.alert = 0;
    this.hasBegun = this.isGroundSure = this.isClimbChanging = false;
  }

  /**
   * Returns whether it changed the pose.
   * @param {number} seconds @param {boolean} isChanging @param {Ground} ground
   */
  update(seconds, isChanging, ground) {
    for (const { node, own, parent } of this.chain) own.multiplyMatrices(parent, localMatrix(node));
    if (seconds > 0 || !this.hasBegun) this.placeInTheWorld();
    if (!this.hasBegun || seconds > LONGEST_FRAME || !this.feet.every((foot) => foot.isFinite())) {
      this.feet = this.feet.map((foot) => new Foot(foot.leg, this.chain));
      [this.travel, this.ground, this.alert, this.hasBegun] = [noTravel(), new Vector2(), 0, true];
      this.isClimbChanging = false;
    } else if (seconds > 0) {
      this.travel = this.measureTravel(seconds, ground);
      this.follow(seconds, isChanging);
    }
    return this.feet.reduce((hasMoved, foot) => foot.reach() || hasMoved, false);
  }

  /** The nodes' own world matrices are as old as the last render. */
  placeInTheWorld() {
    this.lastWorld.copy(this.world);
    this.world.copy(this.toBase);
    for (let node = this.chain[0].node.parent; node; node = node.parent) this.world.premultiply(localMatrix(node));
  }

  /** @param {number} seconds @param {Ground} ground */
  measureTravel(seconds, { grounded, velocity: floor }) {
    const { world, lastWorld, travel: was, lock } = this;
    const inWorld = column(world, 3).sub(column(lastWorld, 3)).divideScalar(seconds);
    if (floor) inWorld.sub(floor);
    const velocity = flat(solve(world, inWorld));
    const climb = inWorld.y / column(world, 1).length();
    const ahead = solve(world, column(lastWorld, 2));
    const turn = column(world, 2).equals(column(lastWorld, 2)) ? 0 : -Math.atan2(ahead.x, ahead.z);
    const change = Math.max(velocity.distanceTo(was.velocity), Math.abs(climb - was.climb));
    if (!(change * seconds <= TELEPORT * lock.height && Math.abs(turn) <= SNAP_TURN)) {
      return { ...was, turn: 0, isSteady: false };
    }
    const isClimbChanging = Math.abs(climb - was.climb) > FALLING * seconds;
    const isFalling = isClimbChanging && this.isClimbChanging && Math.abs(climb) > 0.01;
    this.isClimbChanging = isClimbChanging;
    const isGrounded = grounded == null ? !isFalling : grounded;
    const isSteady = change <= STEADY_SPEED * lock.height * seconds && Math.abs(turn) <= STEADY_TURN * seconds;
    return { velocity, climb, turn, isGrounded, isSteady };
  }

  /** @param {number} seconds @param {boolean} isChanging */
  follow(seconds, isChanging) {
    const { lock, feet } = this;
    const { velocity, climb, turn, isGrounded } = this.travel;
    const still = STILL * lock.height;
    const ground = isChanging && !this.isGroundSure ? new Vector2() : turned(this.ground, -turn);
    const isSteady = this.travel.isSteady && !isChanging;
    const lowest = Math.min(...feet.map((foot) => foot.contact.height));
    const tick = { velocity, climb, turn, isGrounded, isSteady, lock, seconds, ground, lowest, isAlert: false };
    for (const foot of feet) foot.contact.observe(tick, foot.sole());

    const stands = !isChanging && feet.every((foot) => foot.contact.stands);
    const isLeftAlone = stands && (velocity.length() > still || turn === 0);
    this.ground = ground;
    if (stands && isSteady) {
      const learnt = velocity.clone().lerp(ground, decay(seconds / LEARNING));
      this.ground = learnt.distanceTo(velocity) < 0.1 * still ? velocity : learnt;
      this.isGroundSure = true;
    }
    this.alert = Math.max(this.alert - seconds, isChanging ? AFTER_A_CHANGE : 0);
    for (const { contact } of feet) {
      const slip = contact.steadySlip;
      if (slip) {
        const isFarOff = slip.length() > TOO_FAR_OFF * slip.distanceTo(velocity);
        const isNearer = slip.distanceTo(ground) < slip.length() && ground.length() > 0.1 * still;
        this.ground = isFarOff || isNearer ? slip : new Vector2();
        if (!isNearer) this.isGroundSure = false;
      }
      if (contact.hasSlid(isLeftAlone)) this.alert = AFTER_A_SLIDE;
    }

    tick.isAlert = this.alert > 0 && isGrounded;
    for (const foot of feet) {
      const isCarried = feet.some((other) => other !== foot && other.canCarry());
      foot.follow(tick, isCarried);
    }
  }
}

/**
 * Loaders change names, so only letters and digits are compared. A visible joint goes before a hidden twin.
 * @param {Object3D} above @param {string} name
 */
function findJoint(above, name) {
  const plain = (/** @type {unknown} */ text) => String(text).replace(/[^\p{L}\p{N}]/gu, "");
  /** @type {Object3D[]} */
  const nodes = [];
  for (const child of above.children) child.traverseVisible((node) => nodes.push(node));
  above.traverse((node) => nodes.push(node));
  const names = (/** @type {Object3D} */ { userData, name, type }) => [
    userData.name,
    userData.originalName,
    name || type,
  ];
  const found = nodes.find((node) => names(node).some((own) => own && plain(own) === plain(name)));
  if (found) return found;
  throw new Error(`fadescope: the cures name the joint "${name}", which is not under "${above.name || above.type}"`);
}

/** @param {Tick} tick @param {Vector2} from @param {Vector2} to */
function overTheGround({ turn, seconds, velocity }, from, to) {
  return turned(from, -turn).negate().add(to).divideScalar(seconds).add(velocity);
}

/** @param {Tick} tick @param {Vector2} slip */
function unexplained({ ground }, slip) {
  return slip.clone().addScaledVector(ground, -clamp(slip.dot(ground) / Math.max(ground.lengthSq(), 1e-12), 0, 1));
}

const LOW = 0.018;
const HOVER = 0.03;
const SLIDE = 0.045;
const STEEP = 0.3;
const SWING_BEGINS = 0.3;
const FULL_SWING = 1.6;
const SLOW = 0.5;
const OVERTAKING = 1.2;
const BEARING = 0.006;
const TELLING = 0.045;
const FORESIGHT = 0.033;
const PACE_CHANGE = 16;

/** @param {boolean} isDisturbed */
const noStance = (isDisturbed) => ({ slide: new Vector2(), steadyWay: new Vector2(), steadySeconds: 0, isDisturbed });

/** What the animation does with one foot. */
class Contact {
  /** @param {Vector3[]} points Where the animation has the sole. */
  constructor(points) {
    this.points = points;
    this.height = lowest(points);
    this.pivot = this.ground = this.pace = this.swing = 0;
    this.stands = false;
    this.stance = noStance(false);
    /** @type {Vector2 | undefined} */
    this.steadySlip = undefined;
  }

  clearance() {
    return this.height - this.ground;
  }

  /** @param {Tick} tick @param {Vector3[]} points */
  observe(tick, points) {
    const { seconds } = tick;
    const [size, height] = [tick.lock.height, lowest(points)];
    let [slip, own] = [new Vector2(Infinity, Infinity), new Vector2()];
    points.forEach((now, index) => {
      if (!(now.y <= height + LOW * size)) return;
      const was = flat(this.points[index]);
      const velocity = overTheGround(tick, was, flat(now));
      if (!(velocity.lengthSq() < slip.lengthSq())) return;
      [this.pivot, slip, own] = [index, velocity, flat(now).sub(was).divideScalar(seconds)];
    });
    const rise = (height - this.height) / seconds;
    this.points = points;
    this.height = height;
    const creep = height <= HOVER * size ? 2 * LOW * size * seconds : 0;
    this.ground = Math.max(Math.min(this.ground + creep, height), 0);
    const isLow = tick.isGrounded && this.clearance() <= LOW * size;
    this.stands = isLow && own.length() <= STILL * size;

    const way = tick.velocity.clone().sub(tick.ground);
    const pace = own.add(way).dot(way) / Math.max(way.lengthSq(), (SLOW * size) ** 2);
    const change = clamp((pace - this.pace) / seconds, -PACE_CHANGE, PACE_CHANGE);
    this.pace = pace;
    this.swing = ramp(pace + FORESIGHT * change, SWING_BEGINS, FULL_SWING);

    const { stance } = this;
    this.steadySlip = undefined;
    if (!isLow) {
      const isTelling = !stance.isDisturbed && stance.steadySeconds > TELLING;
      if (isTelling) this.steadySlip = stance.steadyWay.divideScalar(stance.steadySeconds);
      this.stance = noStance(false);
    } else if (Math.abs(rise) <= STEEP * Math.max(size, slip.length()) && pace <= OVERTAKING) {
      stance.slide = turned(stance.slide, -tick.turn);
      if (rise >= -STILL * size) stance.slide.addScaledVector(unexplained(tick, slip), seconds);
      if (height <= tick.lowest + BEARING * size) {
        stance.steadyWay.addScaledVector(slip, seconds);
        stance.steadySeconds += seconds;
        if (!tick.isSteady) stance.isDisturbed = true;
      }
    }
  }

  /** @param {boolean} isLeftAlone */
  hasSlid(isLeftAlone) {
    if (isLeftAlone) this.stance = noStance(true);
    const hasSlid = this.stance.slide.length() > SLIDE;
    if (hasSlid) this.stance.slide.set(0, 0);
    return hasSlid;
  }
}

const FIRM = 0.002;
const FREE = 0.03;
const CLEAR = 0.036;
const ROUNDING = 0.1;
const SUNK = 0.008;
const NEAR = 0.015;
const CREEP = 0.01;
const LYING = 0.35;
const UPRIGHT = 0.6;
const HELD = 0.6;
const GRIPPING = 0.065;
const LIFTING = 0.019;
const KNEE_LAG = 0.02;
const BENT = 0.8;
const FASTEST = 5.9;
const FASTEST_TURN = 1.5;
const HARDEST = 55;
const OVERDUE = 0.45;
const MOST_YAW = 0.6;
const SETTLING = 0.45;
const SPRING = 4;
const STAYING_UP = 0.75;
const REACH = 0.98;
const TUCKED = 0.7;
const FOLDED = 0.97;

/** The ground grips a foot the more, the lower it is drawn. */
class Foot {
  /** It begins where the animation has it. @param {Leg} leg @param {Link[]} chain */
  constructor(leg, chain) {
    this.leg = leg;
    this.chain = chain;
    this.contact = new Contact(this.sole());
    this.put = this.contact.points.map(flat);
    /** Its shift over the ground as x and y, and its yaw as z. */
    this.offset = new Vector3();
    this.velocity = new Vector3();
    this.heldFor = this.staysUp = this.raised = this.bend = 0;
    this.lift = [0, 0];
    this.nudge = { shift: new Vector3(), yaw: 0 };
  }

  sole() {
    return this.leg.sole.map(({ joint, at, lift }) => {
      const point = new Vector3().fromArray(at).applyMatrix4(this.chain[joint].own);
      return point.setY(point.y - lift);
    });
  }

  /** The hip, the knee and the leg's end. */
  joints() {
    const { chain, leg } = this;
    const end = new Vector3().fromArray(leg.end).applyMatrix4(chain[leg.foot].own);
    return [column(chain[leg.hip].own, 3), column(chain[leg.knee].own, 3), end];
  }

  isFinite() {
    const { offset, velocity, lift, bend, contact } = this;
    return Number.isFinite(offset.lengthSq() + velocity.lengthSq() + lift[1] + bend + contact.clearance());
  }

  canCarry() {
    return this.heldFor > 0 && this.staysUp === 0;
  }

  /** @param {Tick} tick @param {boolean} isCarried Whether another foot can carry the body. */
  follow(tick, isCarried) {
    const [hip, knee, end] = this.joints();
    const length = hip.distanceTo(knee) + knee.distanceTo(end);
    this.step(tick, length, isCarried);
    const upright = ramp(hip.y / length, LYING, UPRIGHT);
    const lift = this.raise(tick, upright);
    const drawn = (this.contact.clearance() + (lift + this.nudge.shift.y) / 2) / tick.lock.height;
    const grip = tick.isGrounded ? (1 - ramp(drawn, FIRM, FREE)) * upright : 0;
    this.heldFor = grip > HELD ? Math.min(this.heldFor + tick.seconds, SETTLING) : 0;
    this.shift(tick, grip, this.holding(tick, flat(end), length));

    const { x, y, z: yaw } = this.offset;
    const [animated, way] = [end.clone().sub(hip), new Vector2(x, y)];
    const shift = withinReach(animated, length, new Vector3(x, lift, y));
    this.nudge = { shift: this.easeTheKnee(animated, shift, length, tick.seconds), yaw };
    this.put = this.contact.points.map((point) => aboutTheEnd(point, flat(end), yaw).add(way));
  }

  /** Begins and ends a step of the lock's own. @param {Tick} tick @param {number} length @param {boolean} isCarried */
  step({ lock, seconds, velocity, ground }, length, isCarried) {
    const [away, yaw] = [Math.hypot(this.offset.x, this.offset.y), Math.abs(this.offset.z)];
    const isAstray = away > NEAR * lock.height || yaw > MOST_YAW / 4;
    const hasSettled = this.heldFor >= SETTLING && this.contact.stands && isAstray;
    const isStrained = hasSettled || away > lock.step || yaw > 0.9 * MOST_YAW;
    const isMoving = velocity.distanceTo(ground) > MOVING * lock.height;
    const isDue = away > OVERDUE * length || (isStrained && isCarried && !isMoving);
    if (this.heldFor === 0) this.staysUp = Math.max(this.staysUp - seconds, 0);
    else if (isDue) this.staysUp = Math.max(STAYING_UP * lock.release, seconds);
  }

  /** How far to lift it. @param {Tick} tick @param {number} upright */
  raise({ lock, seconds, isAlert }, upright) {
    const [size, clearance, spans] = [lock.height, this.contact.clearance(), seconds / LIFTING];
    const [swing, sunk] = isAlert ? [this.contact.swing, Math.max(-clearance - SUNK * size, 0)] : [0, 0];
    const [short, rounding] = [CLEAR * size - clearance - sunk, ROUNDING * size];
    const whole = short > rounding ? short : Math.max(short + rounding, 0) ** 2 / (4 * rounding);
    this.raised = ease(this.raised, this.staysUp > 0 ? 1 : swing, spans);
    this.lift[0] = ease(this.lift[0], (sunk + this.raised * whole) * upright, spans);
    return (this.lift[1] = ease(this.lift[1], this.lift[0], spans));
  }

  /**
   * The offset's velocity that keeps the pivot where it was, or creeps to no offset while the lock is off.
   * @param {Tick} tick @param {Vector2} end @param {number} length
   */
  holding(tick, end, length) {
    const { seconds, turn } = tick;
    const [shift, yaw] = [new Vector2(this.offset.x, this.offset.y), this.offset.z];
    if (!tick.isAlert) {
      const creep = CREEP * tick.lock.height;
      const { x, y } = shift.divideScalar(seconds).clampLength(0, creep);
      return new Vector3(-x, -y, -clamp(yaw / seconds, -10 * creep, 10 * creep));
    }
    const firmness = yaw * turn < 0 ? Math.max(1 - (yaw / MOST_YAW) ** 2, 0) : 1;
    const spin = clamp((-turn * firmness) / seconds, -FASTEST_TURN, FASTEST_TURN);
    const { points, pivot } = this.contact;
    const unheld = aboutTheEnd(points[pivot], end, yaw + spin * seconds).add(shift);
    const { x, y } = unexplained(tick, overTheGround(tick, this.put[pivot], unheld)).clampLength(0, FASTEST * length);
    return new Vector3(-x, -y, spin);
  }

  /**
   * Moves the offset as the spring pulls it and, by its grip, as the ground holds it.
   * @param {Tick} tick @param {number} grip @param {Vector3} holding
   */
  shift({ lock, seconds, isAlert }, grip, holding) {
    const { offset, velocity } = this;
    const rate = (SPRING / Math.max(lock.release, seconds)) * (1 - grip);
    const [pull, kept] = [velocity.clone().addScaledVector(offset, rate), decay(rate * seconds)];
    const free = offset.clone().addScaledVector(pull, seconds).multiplyScalar(kept).sub(offset).divideScalar(seconds);
    const spans = isAlert || grip > HELD ? ((seconds / GRIPPING) * grip) / Math.max(1 - grip, 1e-6) : 0;
    const braking = holding.sub(free).multiplyScalar(1 - decay(spans));
    braking.clampLength(0, HARDEST * lock.height * seconds);
    offset.addScaledVector(free.add(braking), seconds);
    velocity.addScaledVector(pull, -rate * seconds);
    velocity.multiplyScalar(kept).add(braking);
    if (offset.length() < 1e-5 && velocity.length() < 1e-3) velocity.copy(offset.set(0, 0, 0));
  }

  /**
   * The shift that is left once the knee has lagged.
   * @param {Vector3} animated From hip to end. @param {Vector3} shift @param {number} length @param {number} seconds
   */
  easeTheKnee(animated, shift, length, seconds) {
    const moved = animated.clone().add(shift);
    const [had, wanted] = [otherSide(animated.length() / length), otherSide(moved.length() / length)];
    const lag = KNEE_LAG * (1 - ramp(Math.max(had, wanted), 0, BENT));
    this.bend = Math.max(ease(this.bend, wanted - had, seconds / Math.max(lag, 1e-6)), Math.min(wanted - had, 0));
    return this.bend === wanted - had ? shift : moved.setLength(otherSide(had + this.bend) * length).sub(animated);
  }

  /** Two-bone IK, about the knee's own hinge. Returns whether it changed the pose. */
  reach() {
    const { chain, leg } = this;
    const { shift, yaw } = this.nudge;
    if ((shift.lengthSq() === 0 && yaw === 0) || !Number.isFinite(shift.lengthSq())) return false;
    const [hip, knee, end] = this.joints();
    const [thigh, shin, wanted] = [knee.clone().sub(hip), end.clone().sub(knee), end.clone().add(shift).sub(hip)];
    const { parent } = chain[leg.knee];
    const hinge = new Vector3().fromArray(leg.hinge).transformDirection(parent);
    if (parent.determinant() < 0) hinge.negate();
    const [upper, lower] = [thigh, shin].map((bone) => bone.clone().addScaledVector(hinge, -bone.dot(hinge)));
    const lengths = upper.length() * lower.length();
    const half = new Vector2(lengths + upper.dot(lower), upper.cross(lower).dot(hinge)).normalize();
    if (half.lengthSq() === 0) half.set(0, 1);
    const nearer = (end.distanceToSquared(hip) - wanted.lengthSq()) / (4 * lengths);
    const { x, y } = Number.isFinite(nearer) ? bent(half, nearer) : half;
    const atKnee = rotation(hinge.multiplyScalar(y * half.x - x * half.y), x * half.x + y * half.y);
    const reached = shin.applyQuaternion(atKnee).add(thigh);
    const cosine = reached.length() * wanted.length() + reached.dot(wanted);
    const atHip = rotation(reached.clone().cross(wanted), cosine).normalize();
    const twist = (leg.ankle === "stiff" ? 1 : 0.5) * yaw;
    if (yaw !== 0) atHip.premultiply(new Quaternion().setFromAxisAngle(wanted.negate().normalize(), twist));
    turnJoint(chain[leg.knee], atKnee);
    turnJoint(chain[leg.hip], atHip);
    const [foot, heading] = [chain[leg.foot], new Quaternion(0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2))];
    if (leg.ankle === "joined") turnJoint(foot, atHip.multiply(atKnee).conjugate().multiply(heading));
    else if (leg.ankle === "loose") {
      turnJoint(foot, heading);
      const moved = solve(foot.parent, reached.applyQuaternion(atHip).add(hip).sub(end));
      if (Number.isFinite(moved.lengthSq())) foot.node.position.add(moved);
    }
    return true;
  }
}

/**
 * The nearest shift that a leg can make.
 * @param {Vector3} animated From hip to end. @param {number} length @param {Vector3} shift
 */
function withinReach(animated, length, shift) {
  if (shift.lengthSq() === 0) return shift;
  const distance = animated.length();
  const nearest = Math.min(distance, animated.clone().add(shift).length());
  const wanted = shift.multiplyScalar(ramp(nearest, 0, TUCKED * length)).add(animated);
  const [room, more] = [Math.max(REACH * length - distance, 1e-6), wanted.length() - distance];
  const reach = distance + (Math.max(more, 0) * room) / Math.hypot(room, more);
  return wanted.clampLength(0, reach).sub(animated);
}

/**
 * The cosine and sine of half a knee's angle, once that sine's square has grown.
 * @param {Vector2} half @param {number} more
 */
function bent(half, more) {
  const had = half.y * half.y;
  const exact = Math.sqrt(clamp(had + more, 0, Math.max(had, FOLDED)));
  const sine = half.y >= 0 ? exact : exact + 2 * half.y * clamp(1 - 5 * (exact + half.y), 0, 1);
  return new Vector2(otherSide(sine), sine);
}

/** @param {Link} link Its parent may be scaled or mirrored. @param {Quaternion} by In the character's space. */
function turnJoint({ node, parent }, by) {
  const given = new Vector3(by.x, by.y, by.z);
  const axis = new Vector3(column(parent, 0).dot(given), column(parent, 1).dot(given), column(parent, 2).dot(given));
  const scale = (given.length() / axis.length()) * Math.sign(parent.determinant());
  if (Number.isFinite(scale) && scale !== 0) node.quaternion.premultiply(rotation(axis.multiplyScalar(scale), by.w));
}

// ---- Maths ----

const local = new Matrix4();

/** It holds until the next call. @param {Object3D} node */
function localMatrix({ matrixAutoUpdate, matrix, position, quaternion, scale }) {
  return matrixAutoUpdate ? local.compose(position, quaternion, scale) : matrix;
}

/** @type {(side: number) => number} */
const otherSide = (side) => Math.sqrt(Math.max(1 - side * side, 0));
/** @type {(matrix: Matrix4, index: number) => Vector3} */
const column = ({ elements }, index) => new Vector3().fromArray(elements, 4 * index);
/** @type {(point: Vector3) => Vector2} */
const flat = ({ x, z }) => new Vector2(x, z);
/** @type {(points: Vector3[]) => number} */
const lowest = (points) => points.reduce((least, { y }) => Math.min(least, y), Infinity);
/** @type {(axis: Vector3, w: number) => Quaternion} */
const rotation = ({ x, y, z }, w) => new Quaternion(x, y, z, w);
/** @type {(point: Vector3, end: Vector2, yaw: number) => Vector2} */
const aboutTheEnd = (point, end, yaw) => turned(flat(point).sub(end), yaw).add(end);

/** @param {number} from @param {number} to @param {number} spans */
function ease(from, to, spans) {
  const left = (from - to) * decay(spans);
  return Math.abs(left) < 1e-6 ? to : to + left;
}

/** @param {number} value @param {number} from @param {number} to */
function ramp(value, from, to) {
  const share = clamp((value - from) / (to - from), 0, 1);
  return share * share * (3 - 2 * share);
}

/** @param {Vector2} point @param {number} yaw In radians about +Y. */
function turned({ x, y }, yaw) {
  const [cosine, sine] = [Math.cos(yaw), Math.sin(yaw)];
  return new Vector2(x * cosine + y * sine, y * cosine - x * sine);
}

/** The direction that a matrix turns into this one. @param {Matrix4} matrix @param {Vector3} direction */
function solve(matrix, direction) {
  const part = (/** @type {number} */ i) =>
    column(matrix, (i + 1) % 3)
      .cross(column(matrix, (i + 2) % 3))
      .dot(direction);
  return new Vector3(part(0), part(1), part(2)).divideScalar(matrix.determinant());
}
