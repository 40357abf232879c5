// Small input files that tests write for themselves.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { attempt, run, scratch } from './support.mjs';

/** Writes text, or anything else as JSON, into a new folder unless one is given. */
export function write(name, content, folder = scratch()) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const plain = typeof content === 'string' || Buffer.isBuffer(content);
  fs.writeFileSync(file, plain ? content : JSON.stringify(content));
  return file;
}

/** Adds floats to a glTF document, in a buffer of their own, and gives their accessor. */
export function addFloats(gltf, numbers, type) {
  const bytes = Buffer.from(new Float32Array(numbers).buffer);
  const uri = `data:application/octet-stream;base64,${bytes.toString('base64')}`;
  const buffer = (gltf.buffers ??= []).push({ byteLength: bytes.length, uri }) - 1;
  const bufferView = (gltf.bufferViews ??= []).push({ buffer, byteLength: bytes.length }) - 1;
  const count = numbers.length / { SCALAR: 1, VEC3: 3, VEC4: 4 }[type];
  return (gltf.accessors ??= []).push({ bufferView, componentType: 5126, count, type }) - 1;
}

/** A document of these nodes. Each clip keys one node's translation, or another `path`: {name, node, times, values}. */
export function makeGltf(nodes, clips = []) {
  const gltf = { asset: { version: '2.0' }, scenes: [{ nodes: [0] }], nodes };
  gltf.animations = clips.map(({ name, node, times, values, extras, path: keyed = 'translation' }) => ({
    name,
    extras,
    samplers: [{ input: addFloats(gltf, times, 'SCALAR'), output: addFloats(gltf, values, keyed === 'rotation' ? 'VEC4' : 'VEC3') }],
    channels: [{ sampler: 0, target: { node, path: keyed } }],
  }));
  return gltf;
}

export const inspect = (...words) => JSON.parse(run(['inspect', ...words, '--json']).stdout);

/** The rows that `sample` prints, as [time, x, y, z]. */
export function sampled(words) {
  const { samples } = JSON.parse(run(['sample', ...words]).stdout);
  return samples.map(({ time, matrix }) => [time, ...matrix.slice(12, 15)]);
}

export function near(found, expected, tolerance = 1e-4) {
  const [left, right] = [[found].flat(3), [expected].flat(3)];
  const close = left.length === right.length && left.every((value, at) => Math.abs(value - right[at]) <= tolerance);
  assert.ok(close, `${JSON.stringify(found)} is not ${JSON.stringify(expected)}`);
}

/** Checks for exit status 2 and a message, which it gives. */
export function refused(words, pattern) {
  const result = attempt(words);
  assert.equal(result.status, 2, result.stderr);
  assert.match(result.stderr, pattern);
  return result.stderr;
}
