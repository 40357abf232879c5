// What a picture from an engine must show. A picture is each pixel's brightness.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { buildFolder } from '../e2e/support.mjs';
import { side, silhouette } from './view.mjs';

/** Of 255. Some engines dither, so black is not always 0. */
const black = 2;

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const mean = (numbers) => sum(numbers) / numbers.length;
export const countLit = (picture) => picture.filter((value) => value > black).length;

/** The picture is lit where the meshes are, and else only where the `others` are. */
export function assertFills({ label, view, meshes, others = [] }, picture, share) {
  const near = silhouette(view, [...meshes, ...others], 1.5);
  const stray = picture.filter((value, pixel) => value > black && !near.has(pixel)).length;
  assert.equal(stray, 0, `${label}: ${stray} pixels are lit away from the mesh`);
  const inside = [...silhouette(view, meshes, 0.01)];
  const lit = mean(inside.map((pixel) => Number(picture[pixel] > black)));
  assert.ok(lit > share, `${label}: only ${lit} of the mesh is lit`);
}

/** Writes every picture into one, with a row for each case, for people to look at. */
export function writeSheet(engine, results) {
  const width = side * Math.max(...results.map((shots) => shots.length));
  const sheet = Buffer.alloc(3 * width * side * results.length, 40);
  results.forEach((shots, row) => shots.forEach(({ pixels }, column) => {
    const bytes = Buffer.from(pixels, 'base64');
    for (let pixel = 0; pixel < side * side; pixel += 1) {
      const at = (row * side + Math.floor(pixel / side)) * width + column * side + (pixel % side);
      bytes.copy(sheet, 3 * at, 4 * pixel, 4 * pixel + 3);
    }
  }));
  const file = path.join(buildFolder, 'engines', `${engine.replaceAll(/[ ,]+/g, '-')}.ppm`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, Buffer.concat([Buffer.from(`P6 ${width} ${side * results.length} 255\n`), sheet]));
}
