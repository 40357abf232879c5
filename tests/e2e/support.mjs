// Runs the program as a user does, and reads what it wrote with other people's readers.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import Ajv from 'ajv';
import validator from 'gltf-validator';
import { convertWithSdk, userProperty } from './autodesk.mjs';

export const root = path.resolve(path.dirname(fileURLToPath(import.meta.url)), '../..');
export const buildFolder = process.env.TRAILBAKE_BUILD ?? path.join(root, 'build');
export const program = process.env.TRAILBAKE ?? path.join(buildFolder, 'trailbake');
const decoder = process.env.TRAILBAKE_DECODE ?? path.join(buildFolder, 'tests/trailbake_decode');

/** Whether the program is the Windows build, under Wine. */
export const underWine = Boolean(process.env.TRAILBAKE_EXE);

export const testdata = (name) => path.join(root, 'testdata', name);
export const hero = testdata('hero.glb');

let skipped = false;
// CTest shows a file as skipped, in place of passed, if any of its cases was. `node --test`, which
// sets NODE_TEST_CONTEXT, reports skips itself, and would take this status for a failure.
process.on('exit', (status) => {
  if (skipped && status === 0 && !process.exitCode && !process.env.NODE_TEST_CONTEXT) process.exitCode = 77;
});

/** The options of a test that is skipped, for `reason`, unless `present`. */
export const needs = (present, reason) => ({
  get skip() {
    skipped ||= !present;
    return !present && reason;
  },
});

/** The optional real files. */
export const asset = (name) => path.join(root, '../shared/assets', name);
export const needsAssets = needs(fs.existsSync(asset('knight.glb')), 'no ../shared/assets');

const scratchRoot = fs.mkdtempSync(path.join(os.tmpdir(), 'trailbake test '));
process.on('exit', () => fs.rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that goes when the process ends. */
export const scratch = () => fs.mkdtempSync(scratchRoot + path.sep);

/** A path for an output, in a new folder. */
export const out = (name) => path.join(scratch(), name);

/** File times are too coarse to order two events that follow at once. */
export const pause = () => new Promise((resolve) => setTimeout(resolve, 50));

/** Runs any command, and gives its status, stdout and stderr. */
export function spawn(command, words, options = {}) {
  return spawnSync(command, words, { encoding: 'utf8', maxBuffer: 2 ** 30, ...options });
}

/** The same, where it must succeed. */
export function succeed(command, words, options) {
  const result = spawn(command, words, options);
  assert.equal(result.status, 0, `${command} ${words.join(' ')}\n${result.stdout}${result.stderr}`);
  return result;
}

export const attempt = (words, options) => spawn(program, words, options);
export const run = (words, options) => succeed(program, words, options);

/** The Khronos validator's errors and warnings. */
export async function validatorFindings(file) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) =>
      new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
  });
  return report.issues.messages
    .filter((message) => message.severity <= 1)
    .map((message) => `${message.code} ${message.pointer}`);
}

export function readGltf(file) {
  const bytes = fs.readFileSync(file);
  const binary = bytes.toString('latin1', 0, 4) === 'glTF';
  return JSON.parse(binary ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes);
}

export const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

const ajv = new Ajv({ strictTypes: false, strictTuples: false });
for (const name of fs.readdirSync(path.join(root, 'schemas'))) {
  ajv.addSchema(readJson(path.join(root, 'schemas', name)), name);
}

/** The ways in which `value` breaks a schema, named like "baked.schema.json". */
export const schemaFindings = (schema, value) =>
  ajv.validate(schema, value) ? '' : ajv.errorsText();

/** The metadata that Autodesk's SDK finds in an FBX file, in the shape that glTF gives it. */
function checkBakedFbx(file) {
  const found = readGltf(convertWithSdk(file, scratch())).nodes
    .map((node) => userProperty(node.extras, 'trailbake_metadata')).filter(Boolean).map((text) => JSON.parse(text));
  assert.ok(found.length > 0, file);
  for (const effect of found) {
    assert.equal(schemaFindings('baked.schema.json#/definitions/metadata', effect), '', file);
  }
  return found[0].options.embed ? { effects: Object.fromEntries(found.map((effect) => [effect.name, effect])) } : found[0];
}

/** Checks a baked file against the validator and our schemas, and gives its metadata. */
export async function checkBaked(file) {
  if (file.endsWith('.fbx')) return checkBakedFbx(file);
  if (file.endsWith('.json')) {
    assert.equal(schemaFindings('baked.schema.json', readJson(file)), '', file);
    return readJson(file).metadata;
  }
  const { asset: { extras: { trailbake: metadata } }, nodes } = readGltf(file);
  // Many characters have their own skinned meshes below a parent.
  const theirs = nodes.map((node, index) => !node.extras?.trailbake && `NODE_SKINNED_MESH_NON_ROOT /nodes/${index}`);
  assert.deepEqual((await validatorFindings(file)).filter((finding) => !theirs.includes(finding)), [], file);
  for (const effect of metadata.effects ? Object.values(metadata.effects) : [metadata]) {
    assert.equal(schemaFindings('baked.schema.json#/definitions/metadata', effect), '', file);
  }
  return metadata;
}

/** Runs a `trail` or `rope` command into `file`, checks the result, and gives its metadata. */
export async function bake(words, file) {
  run([...words, '-o', file]);
  return checkBaked(file);
}

/** Our own decoder: for each effect's name, and each time, the vertices as x, y, z, x, y, z. */
export function decode(file, clip, times) {
  return JSON.parse(succeed(decoder, [file, clip, ...times.map(String)]).stdout);
}

/** Numbers from 0 to 1 that depend only on the seed, with a way to pick an item by them. */
export function seeded(seed) {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return { next, pick: (items) => items[Math.floor(next() * items.length)] };
}

/** A flat list of a moving effect's vertices, without the last three, which only hold its bounds. */
export const withoutBounds = (numbers) => numbers.slice(0, -9);

/** The largest distance between two flat lists of points. */
export function farthest(left, right) {
  assert.equal(left.length, right.length);
  assert.ok(left.length > 0, 'there are no points to compare');
  let worst = 0;
  for (let at = 0; at < left.length; at += 3) {
    const step = [0, 1, 2].map((axis) => left[at + axis] - right[at + axis]);
    worst = Math.max(worst, Math.hypot(...step));
  }
  return worst;
}

/** The same for points in any order: each is matched with the nearest of the other list. */
export function farthestInAnyOrder(left, right) {
  assert.ok(left.length > 0 && right.length > 0, 'there are no points to compare');
  const oneWay = (from, to) => {
    let worst = 0;
    for (let a = 0; a < from.length; a += 3) {
      let nearest = Infinity;
      for (let b = 0; b < to.length; b += 3) {
        nearest = Math.min(nearest, (from[a] - to[b]) ** 2 + (from[a + 1] - to[b + 1]) ** 2 + (from[a + 2] - to[b + 2]) ** 2);
      }
      worst = Math.max(worst, nearest);
    }
    return Math.sqrt(worst);
  };
  return Math.max(oneWay(left, right), oneWay(right, left));
}
