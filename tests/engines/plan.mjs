// Bakes a case, and turns its moments into shots for an engine, each with what it should show.
import path from 'node:path';
import { Vector3 } from 'three';
import { decode, hero, readGltf, run, scratch, testdata } from '../e2e/support.mjs';
import { loadInThree } from '../e2e/three.mjs';
import { previous } from './cases.mjs';
import { closeView, inGroups, side, wideView } from './view.mjs';

const folder = scratch();

function bakeCase({ name, commands }, extension) {
  return commands.reduce((input, words, step) => {
    const file = path.join(folder, `${name.replaceAll(' ', '_')}_${step}.${extension}`);
    const inputs = new Map([[previous, input], [hero, testdata(`hero.${extension}`)]]);
    run([...words.map((word) => inputs.get(word) ?? word), '-o', file]);
    return file;
  }, '');
}

/** Every mesh at one moment. Effects stand where our decoder puts them, the rest as in three.js. */
function poseMeshes(player, decoded, clip, time) {
  player.pose(...(clip ? [[clip, time]] : []));
  const meshes = [];
  player.scene.traverse((mesh) => {
    if (!mesh.isMesh) return;
    const { index, attributes } = mesh.geometry;
    const effect = mesh.userData.trailbake;
    const faces = inGroups(index.array, 3);
    if (!effect) {
      const points = Array.from({ length: attributes.position.count }, (_, vertex) =>
        mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld));
      meshes.push({ points, faces });
      return;
    }
    const points = inGroups(decoded[effect][0], 3).map((point) => new Vector3(...point));
    const uvs = inGroups(attributes.uv.array, 2);
    // The last triangle of a moving effect only sets its bounds.
    const moves = mesh.isSkinnedMesh || mesh.morphTargetInfluences;
    meshes.push(moves
      ? { effect, points: points.slice(0, uvs.length - 3), faces: faces.slice(0, -1), uvs: uvs.slice(0, -3) }
      : { effect, points, faces, uvs });
  });
  return meshes;
}

/** A point in the bright part of an effect. */
function brightPoint({ points, uvs }) {
  const misses = uvs.map(([u, v]) => Math.hypot(u - 0.15, v - 0.75));
  return points[misses.indexOf(Math.min(...misses))];
}

/**
 * Gives `job`, which is all that an engine is told, and for each of its shots what is `expected`.
 * A shot with `character` draws every mesh, and any other only the effects.
 */
async function makePlan(item) {
  const gltf = bakeCase(item, 'glb');
  const file = item.fbx ? bakeCase(item, 'fbx') : gltf;
  const player = await loadInThree(gltf);
  const metadata = readGltf(gltf).asset.extras.trailbake;
  const effects = metadata.effects ?? { [metadata.name]: metadata };
  player.pose();
  const shots = [];
  const expected = [];
  for (const [clip, time, shows] of item.moments) {
    const decoded = decode(file, clip, [time]);
    const all = poseMeshes(player, decoded, clip, time);
    const crescent = item.commands[0].includes('--window') && effects[shows]?.playback !== 'static';
    const add = (kind, view, meshes) => {
      shots.push({ clip, time, view, character: kind === 'character' });
      const label = `${kind}, ${clip || 'no clip'} at ${time} s`;
      expected.push({ kind, label, view, meshes, decoded, shows, crescent });
    };
    const mesh = shows && all.find((other) => other.effect === shows);
    if (!mesh) {
      // The bounds hold all that an effect ever sweeps.
      const points = Object.values(effects)
        .flatMap(({ bounds }) => [new Vector3(...bounds.min), new Vector3(...bounds.max)]);
      const embedded = all.filter(({ effect }) => effect && metadata.effects);
      add('gone', wideView([{ points, faces: [] }, ...all]), embedded);
      continue;
    }
    add(item.kind ?? effects[shows].kind, wideView([mesh]), [mesh]);
    if (!item.onlyWide) add('close', closeView(mesh, brightPoint(mesh)), [mesh]);
    if (metadata.effects) add('character', wideView([mesh, ...all]), all);
  }
  const job = { file, side, effects: Object.keys(effects), shots, fromRest: item.fromRest };
  return { name: item.name, job, expected };
}

const plans = new Map();

/** Each case is planned once, however many engines play it. */
export const plan = (item) => plans.get(item) ?? plans.set(item, makePlan(item)).get(item);
