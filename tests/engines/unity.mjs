// An engine for scenes.mjs. Mono runs the Unity player's own logic on the FBX twin of each file, and
// three.js draws what that asks for.
import fs from 'node:fs';
import path from 'node:path';
import { hero, needs, root, scratch, spawn, succeed } from '../e2e/support.mjs';
import { loadInThree } from '../e2e/three.mjs';
import { inBrowser } from './browser.mjs';

export const unityFolder = path.join(root, 'lib/players/unity/Trailbake');
export const needsMono = needs(spawn('mcs', ['--version']).status === 0, 'no mcs');

/** Gives each line that the harness prints, as JSON. */
export function inMono(lines) {
  const program = path.join(scratch(), 'harness.exe');
  succeed('mcs', ['-warn:4', '-warnaserror', '-r:System.Runtime.Serialization', '-r:System.Xml.Linq', `-out:${program}`,
    path.join(root, 'tests/engines/unity/Harness.cs'), ...['Sweep.cs', 'Swings.cs', 'Editor/BakedFile.cs'].map((name) => path.join(unityFolder, name))]);
  const { stdout } = succeed('mono', [program], { input: lines.map((words) => words.join('\t')).join('\n') });
  return stdout.trim().split('\n').map((line) => JSON.parse(line));
}

async function jobLines({ trail: { file, settings }, steps }, clips) {
  const column = (attribute) => Array.from({ length: attribute.count }, (_, at) => attribute.getX(at));
  const twin = file.replace(/glb$/, 'fbx');
  const meshes = (await loadInThree(file)).scene.getObjectsByProperty('isMesh', true).filter(({ geometry }) => geometry.attributes.uv1);
  return [
    ['open', fs.realpathSync(twin)],
    ...meshes.map(({ name, geometry: { attributes } }) => ['mesh', name, attributes.position.array, column(attributes.uv), column(attributes.uv1)]),
    ['start', clips.map(({ name }) => name), settings.lifetime ?? 0, Boolean(settings.stayInWorld)],
    ...steps.flatMap((step) => [
      step.weapon && ['weapon', step.weapon],
      step.play && ['play', step.play, clips.find(({ name }) => name === step.play).duration, Boolean(step.loop)],
      'speed' in step && ['speed', step.speed],
      'seek' in step && ['seek', step.seek],
      ...Array(step.frames ?? 0).fill(['frame', step.move ?? [0, 0, 0]]),
      step.view && ['draw'],
    ].filter(Boolean)),
  ];
}

export async function inUnityPlayer(jobs) {
  const { animations } = await loadInThree(hero);
  const played = inMono((await Promise.all(jobs.filter(({ trail }) => trail).map((job) => jobLines(job, animations)))).flat());
  return inBrowser('three')(jobs.map((job) => (job.trail
    ? { ...job, trail: { ...job.trail, external: true }, steps: job.steps.map((step) => ({ ...step, ...step.view && played.shift() })) }
    : job)));
}
