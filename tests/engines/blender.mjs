// Runs Blender, which takes its jobs and gives its results as JSON files.
import fs from 'node:fs';
import path from 'node:path';
import { readJson, root, scratch, succeed } from '../e2e/support.mjs';

export function inBlender(jobs) {
  const folder = scratch();
  const [input, output] = ['jobs.json', 'results.json'].map((name) => path.join(folder, name));
  fs.writeFileSync(input, JSON.stringify(jobs));
  succeed('blender', ['--background', '--factory-startup', '--python-exit-code', '1',
    '--python', path.join(root, 'tests/engines/blender.py'), '--', input, output]);
  return readJson(output);
}
