// One bake that every way of installing or linking the project must repeat byte for byte.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { hero, root, run, scratch, succeed } from './support.mjs';

export const folder = scratch();
export const slash = (output) => ['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '-o', output];
const expected = path.join(folder, 'expected.glb');
run(slash(expected));

export const assertExpected = (file) => assert.ok(fs.readFileSync(file).equals(fs.readFileSync(expected)));

export function assertConsumerBakes(name, options) {
  const build = path.join(folder, name);
  succeed('cmake', ['-S', path.join(root, 'tests/consumer'), '-B', build, '-G', 'Ninja', ...options]);
  succeed('cmake', ['--build', build, '--target', 'consumer', '--parallel', '2']);
  succeed(path.join(build, 'consumer'), [hero, path.join(build, 'slash.glb')]);
  assertExpected(path.join(build, 'slash.glb'));
}
