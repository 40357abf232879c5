// What users stored with each release must open whole, and bake.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { checkBaked, run, scratch, testdata } from './support.mjs';

for (const release of fs.readdirSync(testdata('released'))) {
  const stored = testdata(`released/${release}`);
  const names = fs.readdirSync(path.join(stored, 'baked')).sort();
  const meshes = names.filter((name) => !name.endsWith('.csv'));

  test(`the baked files of ${release} are valid, and preview with nothing left out`, async () => {
    for (const name of meshes) {
      const file = path.join(stored, 'baked', name);
      await checkBaked(file);
      assert.equal(run(['preview', file, '-o', path.join(scratch(), 'a.png')]).stderr, '');
      run(['diff', file, file]);
    }
  });

  test(`the recipe of ${release} bakes beside its state, and prunes none of its outputs`, async () => {
    const cwd = scratch();
    fs.cpSync(stored, cwd, { recursive: true });
    run(['bake', 'effects.json', '--prune'], { cwd });
    run(['bake', 'effects.json', '--check'], { cwd });
    assert.deepEqual(fs.readdirSync(path.join(cwd, 'baked')).sort(), names);
    for (const name of meshes) await checkBaked(path.join(cwd, 'baked', name));
  });

  if (names.includes('embedded.fbx')) test(`an effect joins a clip that ${release} added, if it has the same motion`, () => {
    for (const [name, edit] of [['embedded.glb', ['--then', 'Spin', '--clip-name', 'Combo']], ['embedded.fbx', ['--time-scale', '0.5', '--clip-name', 'Slow']]]) {
      const words = ['trail', path.join(stored, 'baked', name), '--clip', 'Slash', '--blade', 'Sword', ...edit, '--name', 'more', '--embed'];
      assert.doesNotMatch(run([...words, '-o', path.join(scratch(), name)]).stderr, /new clip/);
    }
  });

  test(`an effect that ${release} embedded is replaced, or kept beside a new one`, async () => {
    const earlier = Object.keys((await checkBaked(path.join(stored, 'baked/embedded.glb'))).effects);
    for (const name of ['trail', 'other']) {
      const output = path.join(scratch(), 'again.glb');
      run(['trail', path.join(stored, 'baked/embedded.glb'), '--clip', 'Spin', '--blade', 'Sword', '--embed', '--name', name, '-o', output]);
      assert.deepEqual(Object.keys((await checkBaked(output)).effects).sort(), [...new Set([...earlier, name])].sort());
    }
  });
}
