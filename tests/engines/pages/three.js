import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { readSweep, revealMaterial, TrailPlayer } from '../../../lib/players/three/trailbake.mjs';

const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
// One for all jobs, since compiling a shader in software is slow.
const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });

/** With `byTriangle`, it gives the three corners of each triangle in turn. */
function worldVertices(mesh, byTriangle) {
  const { index: corners, attributes } = mesh.geometry;
  return Array.from(byTriangle ? corners.array : Array(attributes.position.count).keys(), (index) =>
    [...mesh.getVertexPosition(index, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld)]).flat();
}

export async function open(canvas, job) {
  const { scene: model, animations } = await loader.loadAsync(job.file);
  const scene = new THREE.Scene().add(model, new THREE.HemisphereLight(0xffffff, 0x808080, 3));
  scene.background = new THREE.Color(job.ground ?? '#000000');
  const mixer = new THREE.AnimationMixer(model);
  const actionOf = (clip) => mixer.clipAction(THREE.AnimationClip.findByName(animations, clip));
  const meshes = model.getObjectsByProperty('isMesh', true);
  // Optimisers drop the names of nodes, and keep those of materials.
  const effects = job.effects.map((name) => meshes.find((mesh) => mesh.material.name.startsWith(`${name}_`)));
  for (const mesh of effects) mesh.frustumCulled = !job.neverCull;
  const said = [];
  console.error = (message) => (message.startsWith('TrailPlayer') ? said.push(message) : reportError(new Error(message)));
  const baked = job.trail && await loader.loadAsync(job.trail.file);
  model.animations = animations; // A player checks the file's clips against these.
  const trail = job.trail && !job.trail.external
    && new TrailPlayer(job.trail.clip ? actionOf(job.trail.clip) : mixer, baked, job.trail.settings);
  const external = new THREE.Group();
  scene.add(external);
  if (trail) model.add(trail);
  let action;

  function pose({ clip, time }) {
    mixer.stopAllAction();
    if (!clip) return;
    Object.assign(actionOf(clip).setLoop(THREE.LoopOnce).play(), { time, clampWhenFinished: true });
    mixer.update(0);
  }

  /** One draw of a player that ran elsewhere. */
  function drawn({ node, lanes, pinned, values: [time, stop, lifetime, crescent, pivot] }) {
    const { geometry, map } = readSweep(baked.scene.getObjectByName(node), {});
    const mesh = new THREE.Mesh(geometry, revealMaterial());
    if (pinned) geometry.attributes.position.array.set(pinned);
    else mesh.position.copy(model.position);
    const values = { map, time, stop, lifetime, crescent, pivot, glow: 1, older: lanes.slice(0, 4), newer: lanes.slice(4) };
    for (const [name, value] of Object.entries(values)) mesh.material.uniforms[name] = { value };
    return mesh;
  }

  function step({ weapon, play, loop, fade, speed, seek, frames = 0, move = [0, 0, 0] }) {
    if (weapon && trail) trail.setWeapon(weapon);
    if (play) {
      if (fade) action.fadeOut(fade);
      else action?.stop();
      action = actionOf(play).reset().setLoop(loop ? THREE.LoopRepeat : THREE.LoopOnce, Infinity).play();
      action.clampWhenFinished = true;
      if (fade) action.fadeIn(fade);
    }
    mixer.timeScale = speed ?? mixer.timeScale;
    action.time = seek ?? action.time;
    for (let frame = 0; frame < frames; frame += 1) {
      model.position.addScaledVector(new THREE.Vector3(...move), 1 / 60);
      mixer.update(1 / 60);
      if (trail) trail.update();
    }
  }

  return (shot) => {
    (job.steps ? step : pose)(shot);
    const { view, character } = shot;
    if (!view) return null;
    for (const mesh of meshes) mesh.visible = Boolean(character) || effects.includes(mesh);
    external.clear();
    for (const draw of shot.draws ?? []) external.add(drawn(draw));
    shot.said ??= said.length;
    const camera = new THREE.PerspectiveCamera(view.degrees, 1, view.near, view.far);
    camera.position.fromArray(view.eye);
    camera.lookAt(...view.target);
    renderer.setSize(job.side, job.side);
    renderer.render(scene, camera);
    canvas.getContext('2d').drawImage(renderer.domElement, 0, 0);
    return Object.fromEntries(effects.map((mesh, at) => [job.effects[at], worldVertices(mesh, job.byTriangle)]));
  };
}
