// What the example looks like: lights, ground, camera and key hints. Nothing here concerns fadescope.

import * as THREE from "three";

const SKY = 0xb9cfe2;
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

  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(60, 60, 12, 12).rotateX(-Math.PI / 2),
    new THREE.MeshLambertMaterial({ color: 0x587590 }),
  );
  floor.receiveShadow = true;
  const grid = new THREE.GridHelper(60, 60, 0x93adc4, 0x93adc4).translateY(0.003);
  const ground = new THREE.Group().add(floor, grid);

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
