// What a three.js user would write instead: sample a blade at 120 Hz, and export a GLB per clip.
// Usage: node trail_in_three.mjs BONE BASE_Y TIP_Y CLIP|* OUTPUT_FOLDER FILE...
import fs from 'node:fs';
import path from 'node:path';
import * as THREE from 'three';
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const rate = 120;
const [boneName, base, tip, clipName, folder, ...files] = process.argv.slice(2);

/** As much of the browser's FileReader as the exporter uses. */
class FileReader {
  result = new ArrayBuffer(0);
  onloadend = () => {};

  /** @param {Blob} blob */
  async readAsArrayBuffer(blob) {
    this.result = await blob.arrayBuffer();
    this.onloadend();
  }
}
Object.assign(globalThis, { FileReader });

/**
 * @param {THREE.Object3D} scene
 * @param {THREE.AnimationClip} clip
 */
function sweep(scene, clip) {
  const bone = scene.getObjectByName(THREE.PropertyBinding.sanitizeNodeName(boneName));
  if (!bone) throw new Error(`no bone ${boneName}`);
  // Only the bone and its ancestors need to move.
  const chain = new Set([bone.name]);
  bone.traverseAncestors((node) => chain.add(node.name));
  clip.tracks = clip.tracks.filter((track) => chain.has(track.name.split('.')[0]));
  const mixer = new THREE.AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce, 1).play();
  action.clampWhenFinished = true;

  const steps = Math.max(1, Math.round(clip.duration * rate));
  const point = new THREE.Vector3();
  const positions = [];
  const uvs = [];
  const indices = [];
  for (let step = 0; step <= steps; step += 1) {
    action.time = (clip.duration * step) / steps;
    mixer.update(0);
    bone.updateWorldMatrix(true, false);
    for (const height of [base, tip]) {
      positions.push(...point.set(0, Number(height), 0).applyMatrix4(bone.matrixWorld));
    }
    uvs.push(1 - step / steps, 0, 1 - step / steps, 1);
    const row = 2 * step;
    if (step > 0) indices.push(row - 2, row - 1, row, row, row - 1, row + 1);
  }
  mixer.stopAllAction();

  const geometry = new THREE.BufferGeometry()
    .setAttribute('position', new THREE.Float32BufferAttribute(positions, 3))
    .setAttribute('uv', new THREE.Float32BufferAttribute(uvs, 2))
    .setIndex(indices);
  return new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ side: THREE.DoubleSide }));
}

const loader = new GLTFLoader().register(() => ({
  name: 'no_textures',
  loadTexture: async () => new THREE.Texture(),
}));
for (const file of files) {
  const bytes = new Uint8Array(fs.readFileSync(file));
  const { scene, animations } = await loader.parseAsync(bytes.buffer, '');
  const output = path.join(folder, path.parse(file).name);
  fs.mkdirSync(output, { recursive: true });
  for (const clip of animations) {
    if (clip.duration === 0 || (clipName !== '*' && clip.name !== clipName)) continue;
    const glb = await new GLTFExporter().parseAsync(sweep(scene, clip), { binary: true });
    const written = new Uint8Array(/** @type {ArrayBuffer} */ (glb));
    fs.writeFileSync(path.join(output, `${clip.name}.glb`), written);
  }
}
