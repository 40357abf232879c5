// Runs Blender and Godot, which take their jobs and give their results as JSON files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { readJson, scratch, spawn, succeed } from '../e2e/support.mjs';

const here = fileURLToPath(new URL('.', import.meta.url));

/** The import settings that docs/engines.md gives. */
const godotImport = (rate) => `[remap]
importer="scene"
[params]
animation/fps=${rate}
animation/optimizer/enabled=false
`;

function throughFiles(jobs, play) {
  const folder = scratch();
  fs.writeFileSync(path.join(folder, 'jobs.json'), JSON.stringify(jobs));
  play(folder);
  return readJson(path.join(folder, 'results.json'));
}

export const inBlender = (jobs) => throughFiles(jobs, (folder) => {
  succeed('blender', ['--background', '--factory-startup', '--python-exit-code', '1',
    '--python', path.join(here, 'blender.py'),
    '--', path.join(folder, 'jobs.json'), path.join(folder, 'results.json')]);
});

export const inGodot = (rate) => (jobs) => throughFiles(jobs, (folder) => {
  fs.cpSync(path.join(here, 'godot'), folder, { recursive: true });
  for (const { file } of jobs) {
    const copy = path.join(folder, path.basename(file));
    fs.copyFileSync(file, copy);
    fs.writeFileSync(`${copy}.import`, godotImport(rate));
  }
  // Godot runs on after an error in a script, so it needs a time limit. Its settings go to scratch.
  const home = scratch();
  const env = { ...process.env, XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
  const godot = ['--auto-servernum', 'timeout', '300', 'godot3', '--audio-driver', 'Dummy', '--path', folder];
  // The editor may crash as it quits, so what it imported counts, and not its status.
  const { error, stderr } = spawn('xvfb-run', [...godot, '--editor'], { env });
  assert.ifError(error);
  const imported = fs.readdirSync(path.join(folder, '.import')).filter((name) => name.endsWith('.scn'));
  assert.equal(imported.length, jobs.length, stderr);
  succeed('xvfb-run', [...godot, '--script', 'player.gd'], { env });
});
