// Plays files in three.js after one of npm's optimisers, with its defaults.
import path from 'node:path';
import { root, scratch, succeed } from '../e2e/support.mjs';
import { inBrowser } from './browser.mjs';

const after = (tool, words) => (jobs) => inBrowser('three')(jobs.map((job) => {
  const file = path.join(scratch(), 'optimised.glb');
  succeed(path.join(root, 'node_modules/.bin', tool), words(job.file, file));
  // Both drop the triangle that holds the bounds.
  return { ...job, file, byTriangle: true, neverCull: true };
}));

export const afterGltfpack = after('gltfpack', (from, to) => ['-i', from, '-o', to]);
export const afterGltfTransform = after('gltf-transform', (from, to) => ['optimize', from, to]);
