// The checks that every engine must pass.
//
// An engine is a function from a list of jobs (see plan.mjs) to, for each job and each shot,
// { vertices: { effect: [x, y, z, ...] }, pixels: RGBA bytes in base64 }.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Triangle, Vector3 } from 'three';
import { farthest, farthestInAnyOrder } from '../e2e/support.mjs';
import { cases } from './cases.mjs';
import { assertFills, countLit, mean, writeSheet } from './pixels.mjs';
import { plan } from './plan.mjs';
import { brightness, inGroups, project, side, triangleOf } from './view.mjs';

function assertFades({ label, view, crescent, meshes: [{ points, uvs }] }, picture) {
  const levels = (fromU, toU) => project(view, points)
    .filter((_, index) => uvs[index][0] > fromU && uvs[index][0] <= toU && uvs[index][1] === 0.75)
    .map(({ x, y }) => picture[Math.floor(y) * side + Math.floor(x)]);
  const [young, old] = [levels(0.03, 0.25), levels(0.9, 1)];
  assert.ok(young.length > 0 && old.length > 0, `${label}: no vertices to read the fade at`);
  // A crescent's point is a few pixels wide here, so a mipmap lends it some of the younger texture.
  const [head, tail] = [mean(young), crescent ? mean(old) : Math.max(...old)];
  assert.ok(head > 80 && tail < head / (crescent ? 3 : 5), `${label}: the head is ${head} and the tail ${tail}`);
}

const pixelChecks = {
  trail(expected, picture) {
    assertFills(expected, picture, 0.3);
    assertFades(expected, picture);
  },
  // Fins overlap in a picture, and a short crescent has no tail, so their fade cannot be read.
  streak: (expected, picture) => assertFills(expected, picture, 0.3),
  rope: (expected, picture) => assertFills(expected, picture, 0.9),
  character: (expected, picture) => assertFills(expected, picture, 0.5),
  close({ label, shows }, _, { pixels }) {
    const [red, , blue] = Buffer.from(pixels, 'base64').subarray(4 * ((side / 2) * side + side / 2));
    assert.ok(Math.max(red, blue) > 40, `${label}: the mesh was culled`);
    if (shows === 'trail') assert.ok(blue > red + 5, `${label}: the default blue is lost`);
  },
  gone({ label }, picture) {
    assert.equal(countLit(picture), 0, `${label}: pixels are lit`);
  },
};

/** An embedded effect must hide in a point. A line, however thin, catches a pixel now and then. */
function assertNoArea({ label, meshes }, { vertices }) {
  for (const { effect, faces } of meshes) {
    const points = inGroups(vertices[effect], 3).map((point) => new Vector3(...point));
    const area = faces.length * mean(faces.map((face) => triangleOf(points, face).getArea()));
    assert.ok(area < 1e-8, `${label}: ${effect} covers ${area} square metres`);
  }
}

/** How far the farthest point of `mesh` is from some triangles, which are given corner by corner. */
function farthestFromSurface(corners, mesh) {
  const triangles = inGroups(inGroups(corners, 3).map((point) => new Vector3(...point)), 3)
    .map((points) => new Triangle(...points));
  const nearest = new Vector3();
  // A triangle of no area can give NaN, which the comparison drops.
  return Math.max(...mesh.points.map((point) => triangles.reduce((best, triangle) => {
    const distance = triangle.closestPointToPoint(point, nearest).distanceTo(point);
    return distance < best ? distance : best;
  }, Infinity)));
}

const isSkinnedTrail = ({ commands: [words] }) => words[0] === 'trail' && !words.includes('--playback');

/**
 * Declares an engine's tests. `tolerance` is how far, in metres, its vertices may be from our
 * decoder's. An engine that `reorders` vertices, or drops unused ones, is compared without order.
 * One that `simplifies` gives whole triangles, which must reach all of our vertices. In one that has
 * `mended` its files, a trail casts no shadow.
 */
export function testEngine(engine, play, { tolerance, reorders = false, simplifies = false, mended = false, items = cases, skip = false }) {
  const distance = (played, { kind, shows, decoded, meshes }) => {
    if (simplifies) return ['trail', 'streak', 'rope'].includes(kind) ? farthestFromSurface(played, meshes[0]) : 0;
    return (reorders ? farthestInAnyOrder : farthest)(played, decoded[shows][0]);
  };
  test(engine, { skip }, async (context) => {
    const plans = await Promise.all(items.map(plan));
    const results = await play(plans.map(({ job }) => job));
    writeSheet(engine, results);
    for (const [index, { name, expected }] of plans.entries()) {
      await context.test(`${name}: the vertices are where our decoder puts them`, (subtest) => {
        const misses = expected.map((one, shot) =>
          (one.shows ? distance(results[index][shot].vertices[one.shows], one) : 0));
        const worst = `${(1000 * Math.max(...misses)).toFixed(3)} mm`;
        assert.ok(Math.max(...misses) <= tolerance, worst);
        expected.forEach((one, shot) => {
          if (one.kind === 'gone' && !reorders && !simplifies) assertNoArea(one, results[index][shot]);
        });
        subtest.diagnostic(`${engine}, ${name}: within ${worst}`);
      });
      if (isSkinnedTrail(items[index]) && 'levels' in results[index][0]) {
        await context.test(`${name}: the engine makes no level of detail, which would have holes`, () =>
          assert.equal(results[index][0].levels, 0));
      }
      if (mended && isSkinnedTrail(items[index])) {
        await context.test(`${name}: it casts no shadow`, () => assert.equal(results[index][0].shadows, 0));
      }
      await context.test(`${name}: the pixels show the effect, and only when they should`, () => {
        results[index].forEach((result, shot) =>
          pixelChecks[expected[shot].kind](expected[shot], brightness(result), result));
      });
    }
  });
}
