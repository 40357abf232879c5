// What the benchmark compares, and the target for each ratio.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {import('./measure.mjs').Job} Job
 *
 * @typedef {object} Row
 * @property {string} name What trailbake does.
 * @property {Job} ours
 * @property {string} against
 * @property {Job} theirs
 * @property {number} [time] The highest ratio of times that meets the target.
 * @property {number} [memory] The same for peak memory.
 * @property {number} [mebibytes] The most memory that meets the target.
 *
 * @typedef {object} Setting
 * @property {string} program
 * @property {string} loaders The folder that has the two programs which only load.
 * @property {string} assets
 * @property {string} folder For inputs and outputs.
 */

const here = fileURLToPath(new URL('.', import.meta.url));
const testdata = path.join(here, '../../testdata');
const hero = path.join(testdata, 'hero.glb');

/**
 * The character, with its blade along the bone's +Y, and an FBX file.
 * @param {string} assets
 */
export function chooseSubject(assets) {
  const glb = path.join(assets, 'knight.glb');
  const fbx = path.join(assets, 'fbx/walk.fbx');
  if (fs.existsSync(glb) && fs.existsSync(fbx)) {
    return {
      glb, clip: '1H_Melee_Attack_Slice_Diagonal', bone: 'handslot.r', base: 0.29, tip: 1.443,
      melee: '*Melee*', fbx, fbxFlags: ['--bone', 'Head'],
      note: 'Inputs: knight.glb and walk.fbx.',
    };
  }
  return {
    glb: hero, clip: 'Slash', bone: 'weapon.r', base: 0.15, tip: 1.1, melee: 'S*',
    fbx: path.join(testdata, 'hero.fbx'), fbxFlags: ['--bone', 'weapon.r', '--clip', '*Slash*'],
    note: `Inputs: hero.glb and hero.fbx, since ${assets} lacks knight.glb or fbx/walk.fbx. `
      + 'The targets were set for those larger files.',
  };
}

/**
 * Makes each kind of job, with the files that it reads.
 * @param {Setting} setting
 */
function jobMakers({ program, assets, folder }) {
  const { glb, bone, base, tip, melee } = chooseSubject(assets);
  const out = path.join(folder, 'out');
  const scriptBlade = [bone, String(base), String(tip)];
  /** @type {(...words: string[]) => Job} */
  const job = (...words) => ({ words, clears: [out] });
  /** @type {(...words: string[]) => Job} */
  const bake = (...words) => job(program, ...words, '-o', path.join(out, '{clip}.glb'));

  const blade = ['--bone', bone, '--base', `0,${base},0`, '--tip', `0,${tip},0`];
  /** @type {(file: string, ...words: string[]) => string[]} */
  const embed = (file, ...words) =>
    [program, 'trail', glb, '--clip', melee, ...blade, '--window', 'auto', '--embed', ...words, '-o', file];

  return {
    job,

    embedding: () => job(...embed(path.join(out, 'embedded.glb'))),

    whip: () => job(program, 'rope', glb, '--clip', '*', '--from', bone, '--length', '1.2', '--profile', 'tube',
      '--ground', '0', '--embed', '-o', path.join(out, 'whip.glb')),

    /** Embeds the melee clips now, for a job to read. @type {(name: string, ...words: string[]) => string} */
    embedded(name, ...words) {
      const [command, ...rest] = embed(path.join(folder, name), ...words);
      execFileSync(command, rest, { stdio: 'ignore' });
      return path.join(folder, name);
    },

    /** @param {number} count Weapons, for every clip. */
    pack(count) {
      const home = path.join(folder, `weapons-${count}`);
      fs.mkdirSync(home, { recursive: true });
      for (let index = 0; index < count; index += 1) fs.copyFileSync(path.join(testdata, 'sabre.glb'), path.join(home, `${index}.glb`));
      return job(program, 'trail', glb, '--clip', '*', '--bone', bone, '--weapon', path.join(home, '*.glb'),
        '--playback', 'static', '--tolerance', '5mm', '-o', path.join(out, 'pack.glb'));
    },

    /** @type {(file: string, fps: number) => Job} */
    sprites: (file, fps) => job(program, 'sprites', file, '--fps', String(fps), '-o', path.join(out, 'sprites.png')),

    /** @param {number} cycles */
    blend: (cycles) => job(program, 'clip', hero, '--clip', 'Walk', '--blend', 'Run', '--speed', '3',
      '--cycles', String(cycles), '-o', path.join(out, 'jog.glb')),

    toFbx: () => job(program, 'trail', glb, '--clip', '*', ...blade, '-o', path.join(out, '{clip}.fbx')),

    /** @type {(file: string, picture: string) => Job} */
    preview: (file, picture) => job(program, 'preview', file, '-o', path.join(out, picture)),

    /** @type {(clip: string, playback: string) => Job} */
    trail: (clip, playback) => bake('trail', glb, '--clip', clip, '--playback', playback, ...blade),

    /** @type {(clip: string, files?: string[]) => Job} */
    three: (clip, files = [glb]) => job(process.execPath, path.join(here, 'trail_in_three.mjs'),
      ...scriptBlade, clip, out, ...files),

    /** @type {(clip: string) => Job} */
    blender: (clip) => job('blender', '--background', '--factory-startup',
      '--python-exit-code', '1', '--python', path.join(here, 'trail_in_blender.py'),
      '--', ...scriptBlade, clip, out, glb),

    /** @type {(count: number, playback: string) => Job} */
    cycles: (count, playback) => bake('trail', hero, '--clip', 'Spin', '--bone', 'weapon.r',
      '--height', '1.1', '--cycles', String(count), '--playback', playback),

    /** @param {number} count Points, on a helix. */
    rope(count) {
      const file = path.join(folder, `helix-${count}.csv`);
      const point = (/** @type {number} */ at) => [Math.cos(at / 10), at / 200, Math.sin(at / 10)];
      fs.writeFileSync(file, Array.from({ length: count }, (_, at) => `${point(at)}\n`).join(''));
      return job(program, 'rope', '--points', file, '--profile', 'tube', '--width', '0.05',
        '-o', path.join(out, 'rope.glb'));
    },

    /**
     * A recipe for every clip of `count` copies of the character.
     * @param {string} name
     * @param {number} count
     */
    batch(name, count) {
      const home = path.join(folder, name);
      fs.mkdirSync(home);
      const files = Array.from({ length: count }, (_, index) => path.join(home, `${index}.glb`));
      files.forEach((file) => fs.copyFileSync(glb, file));
      const recipe = path.join(home, 'recipe.json');
      const bakes = [{
        kind: 'trail', input: '*.glb', clip: '*', output: 'baked/{input}/{clip}.glb',
        bone, base: [0, base, 0], tip: [0, tip, 0],
      }];
      fs.writeFileSync(recipe, JSON.stringify({ version: 1, bakes }));
      const clears = [path.join(home, 'baked'), `${recipe}.state`];
      /** @type {(threads: number) => Job} */
      const on = (threads) => ({ words: [program, 'bake', recipe, '-j', String(threads)], clears });
      return { files, on };
    },
  };
}

/**
 * @param {Setting} setting
 * @returns {Row[]}
 */
export function makeRows(setting) {
  const { glb, clip, fbx, fbxFlags } = chooseSubject(setting.assets);
  const { job, trail, three, blender, cycles, rope, batch, embedding, embedded, toFbx, preview, whip, pack, sprites, blend } = jobMakers(setting);
  /** @type {(library: string, file: string) => Job} */
  const load = (library, file) => job(path.join(setting.loaders, `load_with_${library}`), file);
  /** @type {(name: string, ours: Job, others: Omit<Row, 'name' | 'ours'>[]) => Row[]} */
  const rows = (name, ours, others) => others.map((other) => ({ name, ours, ...other }));
  /** Its exit status of 1 is no failure. @type {(first: string, second: string) => Job} */
  const differing = (first, second) => job('sh', '-c', '"$0" diff "$1" "$2"; test $? = 1', setting.program, first, second);
  const tenfold = { time: 12, memory: 12 };
  const forty = batch('forty', 40);
  const recipe = forty.on(2);
  const script = three('*');
  const melee = embedded('melee.glb');
  const slash = path.join(setting.folder, 'slash.glb');
  execFileSync(setting.program, ['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--window', 'auto', '--look', 'fire', '-o', slash], { stdio: 'ignore' });
  /** @type {(name: string, ours: Job, time?: number) => Row} */
  const againstScript = (name, ours, time) => ({ name, ours, against: 'three.js script', theirs: script, time });

  return [
    ...rows('All clips, static', trail('*', 'static'), [
      { against: 'three.js script', theirs: script, time: 0.1, mebibytes: 64 },
      { against: 'Blender script', theirs: blender('*') },
    ]),
    againstScript('All clips, skinned', trail('*', 'skinned'), 0.5),
    againstScript('All clips, skinned, as FBX', toFbx()),
    againstScript('Melee clips, embedded', embedding(), 0.35),
    againstScript('A sheet of those', preview(melee, 'sheet.png'), 1),
    againstScript('A GIF of those', preview(melee, 'film.gif'), 3),
    againstScript('A diff of those, with another lifetime', differing(melee, embedded('other.glb', '--lifetime', '0.2')), 0.5),
    againstScript('A whip in all clips, embedded', whip(), 4),
    againstScript('A pack of all clips and 2 weapons', pack(2), 0.5),
    ...rows('A pack of all clips and 20 weapons', pack(20), [{ against: 'a tenth: 2 weapons', theirs: pack(2), ...tenfold }]),
    againstScript('Sprites of a slash', sprites(slash, 24), 1),
    ...rows('Sprites at 240 Hz', sprites(slash, 240), [{ against: 'a tenth: 24 Hz', theirs: sprites(slash, 24), ...tenfold }]),
    againstScript('A clip of 4 blended cycles', blend(4), 0.5),
    ...rows('A clip of 40 blended cycles', blend(40), [{ against: 'a tenth: 4 cycles', theirs: blend(4), ...tenfold }]),
    ...rows('One clip, skinned', trail(clip, 'skinned'), [
      { against: 'tinygltf load', theirs: load('tinygltf', glb), time: 1.25 },
      { against: 'three.js script', theirs: three(clip) },
      { against: 'Blender script', theirs: blender(clip) },
    ]),
    ...rows('Sample an FBX', job(setting.program, 'sample', fbx, ...fbxFlags), [
      { against: 'Assimp load', theirs: load('assimp', fbx), time: 1 },
    ]),
    ...rows('Recipe of 40 characters, 2 threads', recipe, [
      { against: 'three.js script', theirs: three('*', forty.files), time: 1 },
      { against: '1 thread', theirs: forty.on(1), time: 1 / 1.6 },
      { against: 'a tenth: 4 characters', theirs: batch('four', 4).on(2), ...tenfold },
    ]),
    ...rows('Recipe again, unchanged', { words: batch('again', 40).on(2).words }, [
      { against: 'its first run', theirs: recipe, time: 1 / 10 },
    ]),
    ...['skinned', 'static'].flatMap((playback) =>
      rows(`Clip of 200 cycles, ${playback}`, cycles(200, playback), [
        { against: 'a tenth: 20 cycles', theirs: cycles(20, playback), ...tenfold },
      ])),
    ...rows('Rope of 50,000 points', rope(50_000), [
      { against: 'a tenth: 5,000 points', theirs: rope(5_000), ...tenfold },
    ]),
  ];
}
