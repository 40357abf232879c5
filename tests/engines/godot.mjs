// Runs Godot 4: the program that GODOT names, or else the one in the Debian root that GODOT_ROOT
// names. scripts/test-engines makes that root.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readJson, root, succeed } from '../e2e/support.mjs';

const { GODOT, GODOT_ROOT } = process.env;
assert.ok(GODOT || GODOT_ROOT, 'set GODOT or GODOT_ROOT, or run scripts/test-engines');

/** Godot runs on after an error in a script, so it needs a time limit, and its log is read. */
function godot(project, words, screen = []) {
  const inside = GODOT ? project : `/tmp/${path.basename(project)}`;
  const enter = GODOT ? [] : [...process.getuid() === 0 ? [] : ['sudo'],
    'chroot', `--userspec=${process.getuid()}:${process.getgid()}`, GODOT_ROOT];
  const [command, ...rest] = [...enter, 'env', '-i', 'PATH=/usr/bin:/bin', `HOME=${inside}/.home`, ...screen,
    'timeout', '600', GODOT ?? 'godot', '--audio-driver', 'Dummy', '--path', inside, ...words];
  const { stderr } = succeed(command, rest);
  assert.doesNotMatch(stderr, /SCRIPT ERROR|SHADER ERROR/);
}

/**
 * An engine for suite.mjs and scenes.mjs, in a new project. Its editor imports each file with our
 * `plugin` on, or with only what lies beside the file; or the file is loaded `atRunTime`. A `headless`
 * one gives only vertices.
 */
export const inGodot = ({ atRunTime = false, plugin = true, headless = false } = {}) => (jobs) => {
  const project = fs.mkdtempSync(path.join(GODOT ? os.tmpdir() : `${GODOT_ROOT}/tmp`, 'trailbake-'));
  try {
    fs.cpSync(path.join(root, 'tests/engines/godot'), project, { recursive: true });
    fs.cpSync(path.join(root, 'lib/players/godot'), project, { recursive: true });
    if (!plugin) fs.writeFileSync(path.join(project, 'addons/trailbake/plugin.gd'), '@tool\nextends EditorPlugin\n');
    fs.mkdirSync(path.join(project, 'files'));
    if (atRunTime) fs.writeFileSync(path.join(project, 'files/.gdignore'), '');
    const copies = new Map();
    const text = JSON.stringify({ atRunTime, jobs }, (key, value) => {
      if (key !== 'file') return value;
      if (!copies.has(value)) copies.set(value, `files/${copies.size}${path.extname(value)}`);
      return `res://${copies.get(value)}`;
    });
    for (const [file, copy] of copies) {
      fs.copyFileSync(file, path.join(project, copy));
      if (!fs.existsSync(`${file}.import`)) continue;
      fs.copyFileSync(`${file}.import`, path.join(project, `${copy}.import`));
      fs.copyFileSync(path.join(path.dirname(file), 'trailbake_import.gd'), path.join(project, 'files/trailbake_import.gd'));
    }
    fs.writeFileSync(path.join(project, 'jobs.json'), text);
    godot(project, ['--headless', '--import']);
    const play = ['--fixed-fps', '60', '--script', 'main.gd'];
    if (headless) godot(project, [...play, '--headless']);
    else godot(project, [...play, '--rendering-driver', 'opengl3'], ['xvfb-run', '--auto-servernum']);
    return readJson(path.join(project, 'results.json'));
  } finally {
    fs.rmSync(project, { recursive: true, force: true });
  }
};
