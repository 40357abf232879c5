// Measures what an engine plays of the knight's melee clips against the blade's true path.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { Line3, Matrix4, Vector3 } from 'three';
import { asset, needsAssets, readGltf, readJson, run, scratch } from '../e2e/support.mjs';
import { inGroups, side } from './view.mjs';

const knight = asset('knight.glb');
const lifetime = 0.25;
const rate = 480;

const [piece, nearest] = [new Line3(), new Vector3()];

function distanceToLine(point, line) {
  let best = line[0].distanceToSquared(point);
  for (let at = 1; at < line.length; at += 1) {
    const distance = piece.set(line[at - 1], line[at]).closestPointToPoint(point, true, nearest).distanceToSquared(point);
    // A piece of no length can give NaN, which the comparison drops.
    if (distance < best) best = distance;
  }
  return Math.sqrt(best);
}

/** The true tip, `rate` times a second. */
function trueTips(clip, { bone, tip }) {
  const file = path.join(scratch(), 'path.json');
  run(['sample', knight, '--clip', clip, '--bone', bone, '--rate', String(rate), '-o', file]);
  return readJson(file).samples
    .map(({ matrix }) => new Vector3(...tip).applyMatrix4(new Matrix4().fromArray(matrix)));
}

/** The distances at one moment: of the head, and of the tip edge to the path and back. */
function measure(tips, { step, from }, { vertices, uvs }) {
  const points = inGroups(vertices.trail, 3).map((point) => new Vector3(...point));
  const all = inGroups(uvs, 2).map(([u, v], at) => ({ u, v, point: points[at] }));
  // Windows that overlap have a ribbon each, and the rows of the idle one have no width.
  const width = ({ u, point }) => Math.min(...all.filter((base) => base.u === u && base.v === 0).map((base) => base.point.distanceTo(point)));
  const rows = new Map();
  for (const tip of all.filter(({ v }) => v > 0.999)) if (!rows.has(tip.u) || width(tip) > width(rows.get(tip.u))) rows.set(tip.u, tip);
  const edge = [...rows.values()].sort((left, right) => left.u - right.u).map(({ point }) => point);
  const first = Math.max(Math.ceil(from * rate), step - lifetime * rate);
  const around = tips.slice(Math.max(0, first - 8), step + 9);
  return {
    head: edge[0].distanceTo(tips[step]),
    edge: [...edge.map((point) => distanceToLine(point, around)),
      ...tips.slice(first + 8, step + 1).map((point) => distanceToLine(point, edge))],
  };
}

/** `limits` are in metres: for the `head`, and for the tip edge at the 99th percentile (`most`) and `worst`. */
export function testKnight(engine, play, limits) {
  test(`${engine}: the knight's melee trails follow the true path`, needsAssets, async (context) => {
    const bakes = [['in its own file', []], ['embedded', ['--embed']]].map(([form, words]) => {
      const file = path.join(scratch(), 'knight.glb');
      run(['trail', knight, '--clip', '*H_Melee_Attack*', '--clip', 'Dualwield_Melee_Attack*', '--blade', '1H_Sword', '--window', 'auto', ...words, '-o', file]);
      const top = readGltf(file).asset.extras.trailbake;
      const { clips, options } = top.effects?.trail ?? top;
      // Every 7th step falls at another place between two frames.
      const shots = clips.flatMap(({ clip, duration, windows: [[from, to] = [0, 0]] }) =>
        Array.from({ length: Math.floor(Math.min(to, duration) * rate) }, (_, step) => step)
          .filter((step) => step % 7 === 0 && step > from * rate).map((step) => ({ clip, time: step / rate, step, from })));
      return { form, options, job: { file, side, effects: ['trail'], shots, fromRest: true } };
    });
    const results = await play(bakes.map(({ job }) => job));
    const paths = {};
    for (const [index, { form, options, job: { shots } }] of bakes.entries()) {
      await context.test(form, (subtest) => {
        const misses = shots.map((shot, at) =>
          measure(paths[shot.clip] ??= trueTips(shot.clip, options), shot, results[index][at]));
        const edge = misses.flatMap((miss) => miss.edge).sort((left, right) => left - right);
        const found = {
          head: Math.max(...misses.map(({ head }) => head)), most: edge[Math.floor(0.99 * edge.length)], worst: edge.at(-1),
        };
        const { clip, time } = shots[misses.findIndex((miss) => miss.edge.includes(found.worst))];
        const figures = Object.entries(found).map(([name, metres]) => `${name} ${(1000 * metres).toFixed(1)} mm`);
        subtest.diagnostic(`${engine}, ${form}: ${figures.join(', ')}, in ${clip} at ${time.toFixed(3)} s`);
        for (const name of Object.keys(limits)) assert.ok(found[name] <= limits[name], figures.join(', '));
      });
    }
  });
}
