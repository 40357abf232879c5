// Each look at the size that a game shows it, on a dark and a light ground.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { hero, readJson, root, run, scratch } from '../e2e/support.mjs';
import { writeSheet } from './pixels.mjs';
import { inGroups, side } from './view.mjs';

const looks = readJson(path.join(root, 'schemas/recipe.schema.json')).definitions.options.properties.look.enum.filter(Boolean);
const view = { eye: [3.4, 3.3, 3.8], target: [0, 1.2, 0.5], degrees: 40, near: 1, far: 20 };

export function testLooks(engine, play, { skip = false } = {}) {
  test(`${engine}: each look stands out from a dark and a light ground`, { skip }, async () => {
    const folder = scratch();
    const jobs = looks.flatMap((look) => {
      const file = path.join(folder, `${look}.glb`);
      run(['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--window', 'auto', '--look', look, '-o', file]);
      return ['#1b1e27', '#dcdcd4'].map((ground) =>
        ({ file, ground, side, effects: ['trail'], shots: [{ clip: 'Slash', time: 0.5, view }] }));
    });
    const results = await play(jobs);
    writeSheet(`${engine} looks`, inGroups(results.flat(), 2));
    results.forEach(([{ pixels }], index) => {
      const colors = inGroups(Buffer.from(pixels, 'base64'), 4);
      const clear = colors.filter((color) => color.some((level, channel) => Math.abs(level - colors[0][channel]) > 50)).length;
      assert.ok(clear > 100 && clear < colors.length / 4, `${jobs[index].file} on ${jobs[index].ground}: ${clear} pixels`);
    });
  });
}
