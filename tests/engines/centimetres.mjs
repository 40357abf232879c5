// The hero as Mixamo characters come: bones in centimetres, under a node that is scaled by 0.01.
import fs from 'node:fs';
import path from 'node:path';
import { hero, readGltf, scratch } from '../e2e/support.mjs';

/** Writes the file, and gives its path. */
export function heroInCentimetres() {
  const gltf = readGltf(hero);
  const glb = fs.readFileSync(hero);
  const { buffer } = new Uint8Array(glb.subarray(28 + glb.readUInt32LE(12)));
  const enlarge = (accessor, width, changes = () => true) => {
    const { bufferView, byteOffset = 0, count } = gltf.accessors[accessor];
    const start = (gltf.bufferViews[bufferView].byteOffset ?? 0) + byteOffset;
    const floats = new Float32Array(buffer, start, count * width);
    floats.set(floats.map((value, at) => (changes(at) ? 100 * value : value)));
  };

  const translations = gltf.animations.flatMap(({ channels, samplers }) => channels
    .filter(({ target }) => target.path === 'translation')
    .map(({ sampler }) => samplers[sampler].output));
  new Set(translations).forEach((accessor) => enlarge(accessor, 3));
  enlarge(gltf.skins[0].inverseBindMatrices, 16, (at) => at % 4 < 3);
  for (const node of gltf.nodes) {
    node.translation = node.translation?.map((value) => 100 * value);
  }
  gltf.nodes.find(({ name }) => name === 'Sword').scale = [100, 100, 100];
  gltf.nodes.find(({ name }) => name === 'Hero').scale = [0.01, 0.01, 0.01];

  const folder = scratch();
  gltf.buffers[0].uri = 'hero.bin';
  fs.writeFileSync(path.join(folder, 'hero.bin'), new Uint8Array(buffer));
  fs.writeFileSync(path.join(folder, 'hero.gltf'), JSON.stringify(gltf));
  return path.join(folder, 'hero.gltf');
}
