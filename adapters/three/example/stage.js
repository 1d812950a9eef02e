// What the example looks like: lights, ground, camera and key hints. Nothing here concerns fadescope.

import * as THREE from "three";

const SKY = 0xb9cfe2;
const GROUND_METRES = 60;
const CAMERA_OFFSET = new THREE.Vector3(0, 1, 4.6);
const SUN_OFFSET = new THREE.Vector3(-2.5, 5, 3);
const CHEST = new THREE.Vector3(0, 0.9, 0);

/** @param {THREE.Object3D} character */
export function createStage(character) {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.shadowMap.enabled = true;
  document.body.prepend(renderer.domElement);

  const camera = new THREE.PerspectiveCamera(38, 1, 0.1, 60);
  const resize = () => {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  addEventListener("resize", resize);
  resize();

  const sun = new THREE.DirectionalLight(0xfff2de, 2.4);
  sun.castShadow = true;
  sun.target = character;
  sun.shadow.normalBias = 0.02;
  Object.assign(sun.shadow.camera, { left: -1.6, right: 1.6, top: 2.2, bottom: -1, far: 12 });
  character.traverse((part) => (part.castShadow = true));

  const ground = new THREE.Mesh(
    new THREE.PlaneGeometry(GROUND_METRES, GROUND_METRES, 12, 12).rotateX(-Math.PI / 2),
    new THREE.MeshLambertMaterial({ map: gridTexture() }),
  );
  ground.receiveShadow = true;

  const scene = new THREE.Scene();
  scene.background = new THREE.Color(SKY);
  scene.fog = new THREE.Fog(SKY, 6, 26);
  scene.add(character, ground, sun, new THREE.HemisphereLight(0xdfeeff, 0x44505c, 1.3));

  const focus = CHEST.clone();
  const stateLabel = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
  const hints = document.querySelectorAll("kbd");

  /**
   * @param {number} delta
   * @param {string} state
   * @param {Set<string>} held
   */
  function draw(delta, state, held) {
    focus.lerp(character.position.clone().add(CHEST), 1 - Math.exp(-12 * delta));
    camera.position.addVectors(focus, CAMERA_OFFSET);
    camera.lookAt(focus);
    sun.position.addVectors(character.position, SUN_OFFSET);
    // It follows in whole squares, so it looks still and never ends.
    ground.position.copy(character.position).round();
    renderer.render(scene, camera);

    if (stateLabel.value !== state) stateLabel.value = state;
    for (const hint of hints) hint.classList.toggle("held", held.has(hint.textContent));
  }

  return { renderer, draw };
}

/** One-metre squares. Software renderers lose real lines that pass behind the camera. */
function gridTexture() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 256, height: 256 });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: "#587590", strokeStyle: "#8aa5bd", lineWidth: 4 });
  pen.fillRect(0, 0, 256, 256);
  pen.strokeRect(0, 0, 256, 256);
  const texture = new THREE.CanvasTexture(canvas);
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  texture.repeat.setScalar(GROUND_METRES);
  texture.anisotropy = 4;
  return texture;
}
