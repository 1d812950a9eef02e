// Plays the moments of a page. Space is right-handed with +Y up, in metres, and matrices are 3×4, by columns.

/**
 * @typedef {[number, number, number]} Point
 * @typedef {{ steps: string, ranges: string }} PackedTable
 * @typedef {{ boneNodes: number[] } & Record<"binds" | "positions" | "colors" | "bones" | "weights" | "indices", string>} PackedMesh
 * @typedef {{ parents: (number | null)[], mesh: PackedMesh | null }} Puppet
 * @typedef {{ puppet: number, poses: PackedTable, times: number[], mark: { since: number, place: [Point, Point] } | null }} Reel
 * @typedef {{ span: [number, number], climax: number, yaw: number, reach: number, reels: Reel[] }} Moment
 * @typedef {{ yaw: number, pitch: number, reach: number }} Orbit
 */

/** The eye's distance from the character, in reaches. */
const DISTANCE = 3.4;
/** In reaches. Nothing nearer to the eye is drawn. */
const NEAR = 0.2;
/** The seconds for which playing stops on the fault. */
const HOLD = 0.8;
const DEGREES_PER_PIXEL = 0.5;

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
function find(parent, selector, kind) {
  const element = parent.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`the page lacks ${selector}`);
}

/** @param {string} base64 */
const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
/** @param {string} base64 */
const floats = (base64) => new Float32Array(bytes(base64).buffer);

/**
 * @param {PackedTable} table
 * @returns {(row: number) => Float32Array}
 */
function rowsOf(table) {
  const [steps, ranges] = [new Uint16Array(bytes(table.steps).buffer), floats(table.ranges)];
  const width = ranges.length / 2;
  return (row) => new Float32Array(width).map((_, at) => ranges[2 * at] + ranges[2 * at + 1] * steps[row * width + at]);
}

class Camera {
  /**
   * @param {ArrayLike<number>} target
   * @param {Orbit} orbit
   * @param {{ width: number, height: number }} size In pixels.
   */
  constructor(target, { yaw, pitch, reach }, { width, height }) {
    const [turn, tilt] = [yaw, pitch].map((degrees) => (degrees * Math.PI) / 180);
    const [sin, cos] = [Math.sin(turn), Math.cos(turn)];
    const right = [-cos, 0, sin];
    const up = [sin * Math.sin(tilt), Math.cos(tilt), cos * Math.sin(tilt)];
    const ahead = [sin * Math.cos(tilt), -Math.sin(tilt), cos * Math.cos(tilt)];
    this.rows = [right, up, ahead].map((axis) => axis.map((part) => part / reach));
    this.target = target;
    this.middle = [width / 2, height / 2];
    this.focal = (DISTANCE * Math.min(width, height)) / 2;
  }

  /**
   * Right, up and ahead of the eye, in reaches.
   * @param {ArrayLike<number>} point
   */
  see(point) {
    const [x, y, z] = [0, 1, 2].map((axis) => point[axis] - this.target[axis]);
    return this.rows.map((row, axis) => row[0] * x + row[1] * y + row[2] * z + (axis === 2 ? DISTANCE : 0));
  }

  /**
   * @param {ArrayLike<number>} point
   * @returns {[number, number] | null}
   */
  pixel(point) {
    const [right, up, ahead] = this.see(point);
    const scale = this.focal / ahead;
    return ahead < NEAR ? null : [this.middle[0] + right * scale, this.middle[1] - up * scale];
  }
}

/** Draws every mesh, since a browser gives a page only a few WebGL contexts. */
class MeshPainter {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    const program = gl.createProgram();
    /** @type {[number, string][]} */
    const shaders = [
      [
        gl.VERTEX_SHADER,
        `layout(location = 0) in vec3 position; layout(location = 1) in vec3 color;
        uniform mat3 axes; uniform vec3 origin; uniform vec2 zoom; out vec3 seen, tint;
        void main() {
          seen = position * axes + origin;
          tint = color;
          gl_Position = vec4(seen.xy * zoom, seen.z - 2.0 * ${NEAR}, seen.z);
        }`,
      ],
      [
        gl.FRAGMENT_SHADER,
        `in vec3 seen, tint; out vec4 pixel;
        void main() {
          vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
          pixel = vec4(tint * (0.5 + 0.6 * max(dot(normal, vec3(0.35, -0.6, 0.72)), 0.0)), 1.0);
        }`,
      ],
    ];
    for (const [kind, source] of shaders) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.enable(gl.DEPTH_TEST);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    this.buffers = [gl.FLOAT, gl.UNSIGNED_BYTE].map((type, location) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, type, true, 0, 0);
      return buffer;
    });
    this.gl = gl;
    this.program = program;
  }

  /**
   * Returns false if the browser has taken its GPU away.
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @param {Mesh} mesh
   * @param {Float32Array} nodes
   */
  paint(pen, camera, mesh, nodes) {
    const { gl, program } = this;
    const { width, height } = pen.canvas;
    if (gl.isContextLost()) return false;
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    [mesh.skinned(nodes), mesh.colors].forEach((numbers, location) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[location]);
      gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STREAM_DRAW);
    });
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, mesh.indices, gl.STREAM_DRAW);
    gl.uniformMatrix3fv(gl.getUniformLocation(program, "axes"), false, camera.rows.flat());
    gl.uniform3fv(gl.getUniformLocation(program, "origin"), camera.see([0, 0, 0]));
    gl.uniform2f(gl.getUniformLocation(program, "zoom"), (2 * camera.focal) / width, (2 * camera.focal) / height);
    gl.drawElements(gl.TRIANGLES, mesh.indices.length, gl.UNSIGNED_INT, 0);
    pen.drawImage(gl.canvas, 0, 0);
    return true;
  }
}

class Mesh {
  /** @param {PackedMesh} packed */
  constructor(packed) {
    this.boneNodes = packed.boneNodes;
    this.binds = floats(packed.binds);
    this.positions = floats(packed.positions);
    this.colors = bytes(packed.colors);
    this.bones = new Uint32Array(bytes(packed.bones).buffer);
    this.weights = bytes(packed.weights);
    this.indices = new Uint32Array(bytes(packed.indices).buffer);
  }

  /** @param {Float32Array} nodes A matrix for each. */
  skinned(nodes) {
    const { binds, positions, bones, weights } = this;
    const matrices = binds.map((_, at) => {
      const [node, column, row] = [12 * this.boneNodes[Math.floor(at / 12)], at - (at % 3), at % 3];
      const turned = nodes[node + row] * binds[column] + nodes[node + 3 + row] * binds[column + 1];
      return turned + nodes[node + 6 + row] * binds[column + 2] + (at % 12 >= 9 ? nodes[node + 9 + row] : 0);
    });
    const skinned = new Float32Array(positions.length);
    for (let at = 0, first = 0; at < positions.length; at += 3, first += 4) {
      const total = weights[first] + weights[first + 1] + weights[first + 2] + weights[first + 3];
      for (let one = first; one < first + 4 && weights[one] > 0; one++) {
        for (let row = 0, cell = 12 * bones[one]; row < 3; row++, cell++) {
          const flat = matrices[cell] * positions[at] + matrices[cell + 3] * positions[at + 1];
          skinned[at + row] += ((flat + matrices[cell + 6] * positions[at + 2] + matrices[cell + 9]) * weights[one]) / total;
        }
      }
    }
    return skinned;
  }
}

/** One reel on its canvas. Where there is no mesh or no WebGL, the character is a stick figure. */
class Screen {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Reel} reel
   */
  constructor(canvas, reel) {
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.reel = reel;
    this.rowAt = rowsOf(reel.poses);
    this.drawn = "";
  }

  /**
   * @param {number} time
   * @param {Orbit} orbit
   */
  draw(time, orbit) {
    const { pen, reel } = this;
    const frame = Math.max(reel.times.findLastIndex((own) => own <= time + 1e-5), 0);
    const scale = Math.min(devicePixelRatio, 2);
    const size = { width: Math.round(pen.canvas.clientWidth * scale), height: Math.round(pen.canvas.clientHeight * scale) };
    const style = getComputedStyle(pen.canvas);
    const wanted = JSON.stringify([frame, orbit, size, style.color]);
    if (wanted === this.drawn || size.width === 0) return;
    this.drawn = wanted;
    Object.assign(pen.canvas, size);

    const row = this.rowAt(frame);
    const [camera, nodes, mesh] = [new Camera(row.subarray(0, 3), orbit, size), row.subarray(3), meshes[reel.puppet]];
    /** @type {(color: string, width: number, opacity?: number) => void} */
    const dip = (color, width, opacity = 1) => {
      Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: width * scale, globalAlpha: opacity });
    };
    pen.lineCap = "round";
    dip(style.color, 1, 0.16);
    this.ground(camera, orbit.reach);
    dip(style.color, 2.5);
    if (!(mesh && painter?.paint(pen, camera, mesh, nodes))) this.sticks(camera, nodes);
    dip(style.getPropertyValue("--fault"), 2.5);
    if (reel.mark && reel.times[frame] >= reel.mark.since - 1e-5) this.arrow(camera, reel.mark.place, 5 * scale);
  }

  /**
   * @param {Camera} camera
   * @param {ArrayLike<number>} start
   * @param {ArrayLike<number>} end
   */
  line(camera, start, end) {
    const [from, to] = [camera.pixel(start), camera.pixel(end)];
    if (!from || !to) return;
    this.pen.moveTo(...from);
    this.pen.lineTo(...to);
  }

  /**
   * A grid that stays with the world, so that a slide shows against it.
   * @param {Camera} camera
   * @param {number} reach
   */
  ground(camera, reach) {
    const [cell, cells] = [2 ** Math.round(Math.log2(reach / 2.5)), 6];
    const [x, z] = [0, 2].map((axis) => Math.round(camera.target[axis] / cell));
    this.pen.beginPath();
    for (let line = -cells; line <= cells; line++) {
      for (let step = -cells; step < cells; step++) {
        this.line(camera, [(x + line) * cell, 0, (z + step) * cell], [(x + line) * cell, 0, (z + step + 1) * cell]);
        this.line(camera, [(x + step) * cell, 0, (z + line) * cell], [(x + step + 1) * cell, 0, (z + line) * cell]);
      }
    }
    this.pen.stroke();
  }

  /**
   * @param {Camera} camera
   * @param {Float32Array} nodes Each one's numbers end with its position.
   */
  sticks(camera, nodes) {
    const { parents } = data.puppets[this.reel.puppet];
    const width = nodes.length / parents.length;
    /** @param {number} node */
    const place = (node) => nodes.subarray((node + 1) * width - 3, (node + 1) * width);
    this.pen.beginPath();
    parents.forEach((parent, node) => parent === null || this.line(camera, place(parent), place(node)));
    this.pen.stroke();
  }

  /**
   * A ring where the joint was, and a dot where it went.
   * @param {Camera} camera
   * @param {[Point, Point]} place
   * @param {number} radius
   */
  arrow(camera, [start, end], radius) {
    const { pen } = this;
    const [from, to] = [camera.pixel(start), camera.pixel(end)];
    if (!from || !to) return;
    pen.beginPath();
    pen.arc(...from, radius, 0, 2 * Math.PI);
    this.line(camera, start, end);
    pen.stroke();
    pen.beginPath();
    pen.arc(...to, 0.8 * radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

/** One moment's screens, plots and controls, which share a time and an orbit. */
class Player {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.moment = data.moments[Number(element.dataset.moment)];
    this.time = this.moment.climax;
    this.orbit = { yaw: this.moment.yaw, pitch: 13, reach: this.moment.reach };
    this.isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.isInView = false;
    this.holdLeft = HOLD;
    this.button = find(element, "button", HTMLButtonElement);
    this.slider = find(element, "input", HTMLInputElement);
    this.readout = find(element, "output", HTMLOutputElement);
    this.playheads = element.querySelectorAll(".playhead");
    this.screens = [...element.querySelectorAll("canvas")].map((canvas, index) => {
      canvas.title = "Drag to orbit";
      onDrag(canvas, (_, across, down) => {
        this.orbit.yaw -= across * DEGREES_PER_PIXEL;
        this.orbit.pitch = Math.min(Math.max(this.orbit.pitch + down * DEGREES_PER_PIXEL, 0), 85);
      });
      return new Screen(canvas, this.moment.reels[index]);
    });
    const [from, to] = this.moment.span;
    for (const plot of element.querySelectorAll("svg")) onDrag(plot, (share) => this.seek(from + share * (to - from)));
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    this.slider.addEventListener("keydown", (event) => this.step(event));
    this.button.addEventListener("click", () => (this.isPlaying = !this.isPlaying));
    for (const hidden of element.querySelectorAll("[hidden]")) hidden.removeAttribute("hidden");
    new IntersectionObserver((seen) => seen.forEach((one) => (this.isInView = one.isIntersecting))).observe(element);
  }

  /** @param {number} time */
  seek(time) {
    const [from, to] = this.moment.span;
    Object.assign(this, { time: Math.min(Math.max(time, from), to), isPlaying: false, holdLeft: 0 });
  }

  /**
   * The arrow keys go from frame to frame.
   * @param {KeyboardEvent} event
   */
  step(event) {
    const times = this.moment.reels[0]?.times ?? [];
    /** @type {Record<string, number | undefined>} */
    const next = {
      ArrowLeft: times.findLast((time) => time < this.time - 1e-5),
      ArrowRight: times.find((time) => time > this.time + 1e-5),
    };
    const time = next[event.key];
    if (time === undefined) return;
    event.preventDefault();
    this.seek(time);
  }

  /** @param {number} seconds Of wall time. */
  advance(seconds) {
    const { span, climax } = this.moment;
    if (this.isPlaying && (this.holdLeft -= seconds) <= 0) {
      const next = this.time + seconds * data.speed;
      if (this.time < climax && next >= climax) Object.assign(this, { time: climax, holdLeft: HOLD });
      else this.time = next > span[1] ? span[0] : next;
    }
    const readout = `${this.time.toFixed(3)} s · ${this.isPlaying ? `${data.speed}×` : "still"}`;
    if (readout !== this.readout.value) {
      this.readout.value = readout;
      this.button.textContent = this.isPlaying ? "Pause" : "Play";
      this.slider.valueAsNumber = this.time;
      const across = (100 * (this.time - span[0])) / (span[1] - span[0]);
      for (const playhead of this.playheads) playhead.setAttribute("transform", `translate(${across})`);
    }
    for (const screen of this.screens) screen.draw(this.time, this.orbit);
  }
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {(share: number, across: number, down: number) => void} dragged Hears how far across the element the pointer
 *   is, and by how many pixels it has moved.
 */
function onDrag(element, dragged) {
  let last = [0, 0];
  /** @param {PointerEvent} event */
  const move = ({ pointerId, clientX, clientY }) => {
    if (!element.hasPointerCapture(pointerId)) return;
    const { left, width } = element.getBoundingClientRect();
    dragged((clientX - left) / width, clientX - last[0], clientY - last[1]);
    last = [clientX, clientY];
  };
  element.onpointermove = move;
  element.onpointerdown = (/** @type {PointerEvent} */ event) => {
    element.setPointerCapture(event.pointerId);
    last = [event.clientX, event.clientY];
    move(event);
  };
}

/** @type {{ speed: number, puppets: Puppet[], moments: Moment[] }} */
const data = JSON.parse(find(document, "#data", HTMLScriptElement).text);
const meshes = data.puppets.map(({ mesh }) => mesh && new Mesh(mesh));
const gl = meshes.some(Boolean) ? document.createElement("canvas").getContext("webgl2") : null;
const painter = gl && new MeshPainter(gl);
const players = [...document.querySelectorAll("div")].filter((div) => div.dataset.moment).map((div) => new Player(div));

let lastFrame = 0;
requestAnimationFrame(function frame(now) {
  const seconds = Math.min((now - lastFrame) / 1000, 0.1);
  lastFrame = now;
  for (const player of players) if (player.isInView) player.advance(seconds);
  requestAnimationFrame(frame);
});
