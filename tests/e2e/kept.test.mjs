import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { buildFolder, checkBaked } from './support.mjs';

test('every file that the C++ tests baked is valid', async () => {
  const folder = path.join(buildFolder, 'kept');
  const names = fs.readdirSync(folder);
  assert.ok(names.length > 0);
  for (const name of names) {
    await checkBaked(path.join(folder, name));
  }
});
