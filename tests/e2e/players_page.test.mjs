// Runs the code that docs/players.md shows, and compares it with the skinned trail.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Line3, Vector3 } from 'three';
import { sum } from '../engines/pixels.mjs';
import { inGroups } from '../engines/view.mjs';
import { bake, decode, hero, readJson, root, scratch } from './support.mjs';
import { loadInThree } from './three.mjs';

const page = fs.readFileSync(path.join(root, 'docs/players.md'), 'utf8');
const blocks = (language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\r?\n(.*?)^\`\`\``, 'gms'))].map((match) => match[1]);

const folder = scratch();
const lifetime = 0.2;
const slash = ['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--lifetime', String(lifetime)];

const { trailAt } = await import(`data:text/javascript,${encodeURIComponent(blocks('js')[0])}`);

test('the player puts the edges where the skinned trail has them', async () => {
  const [json, glb] = ['trail.json', 'trail.glb'].map((name) => path.join(folder, name));
  const [plain, skinned] = [await bake(slash, json), await bake(slash, glb)];
  const allowed = plain.error.distance + skinned.error.distance + 0.002;
  const { sections } = readJson(json);
  const { geometry } = (await loadInThree(glb)).scene.getObjectByProperty('isMesh', true);
  const uvs = inGroups(geometry.attributes.uv.array, 2).slice(0, -3);

  for (const time of [0.25, 0.4123, 0.52, 0.9]) {
    const points = inGroups(decode(glb, 'Slash', [time]).trail[0], 3);
    const quads = trailAt(sections, time, lifetime);
    assert.ok(Math.abs(quads[0][0].u - 1) < 1e-9 && quads.at(-1)[1].u === 0);
    // A skinned row may slide along the path, where nobody sees it.
    const near = trailAt(sections, time + 0.01, lifetime + 0.02);
    uvs.forEach(([u, v], vertex) => {
      if (v !== 0 && v !== 1) return;
      const end = v === 0 ? 'base' : 'tip';
      const point = new Vector3(...points[vertex]);
      const miss = Math.min(...near.map((quad) => new Line3(...quad.map((edge) => new Vector3(...edge[end])))
        .closestPointToPoint(point, true, new Vector3()).distanceTo(point)).filter(Number.isFinite));
      assert.ok(miss <= allowed, `${miss} m at ${time} s, u = ${u}`);
    });
  }
  assert.deepEqual(trailAt(sections, 1.3, lifetime), []);
});

test('the player draws nothing between two windows', async () => {
  const file = path.join(folder, 'windows.json');
  await bake([...slash, '--window', '0.3:0.4', '--window', '0.45:0.6'], file);
  const quads = trailAt(readJson(file).sections, 0.5, lifetime);
  const drawn = lifetime * sum(quads.map(([older, newer]) => older.u - newer.u));
  assert.ok(Math.abs(drawn - 0.15) < 1e-6, String(drawn));
});
