import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { promisify } from 'node:util';
import {
  attempt, checkBaked, decode, farthest, hero, pause, program, readJson, root, run, schemaFindings, scratch, spawn, succeed,
  testdata, underWine,
} from './support.mjs';

const sword = { kind: 'trail', bone: 'weapon.r', base: [0, 0.15, 0], tip: [0, 1.1, 0] };
const everyHero = { ...sword, input: 'art/*.glb', clip: 'S*', output: 'baked/{input}/{clip}.glb' };

/** A folder with two characters and a recipe, and ways to work in it. */
function project(recipe = { bakes: [everyHero] }) {
  const folder = scratch();
  const at = (name) => path.join(folder, name);
  const made = {
    folder,
    at,
    write: (body) => fs.writeFileSync(at('effects.json'), JSON.stringify({ version: 1, ...body })),
    attempt: (...flags) => attempt(['bake', at('effects.json'), ...flags]),
    /** The names of the outputs in each state. */
    bake(...flags) {
      const report = JSON.parse(run(['bake', at('effects.json'), '--json', ...flags]).stdout);
      const names = (paths) => paths.map((file) => path.relative(at('baked'), file));
      const inState = (state) => report.outputs.filter((output) => output.state === state);
      return { baked: names(inState('baked').map((output) => output.path)), stale: names(report.stale) };
    },
    /** Every file under a folder, with its content. */
    files: (name = 'baked') =>
      fs.readdirSync(at(name), { recursive: true }).sort()
        .filter((file) => fs.statSync(path.join(at(name), file)).isFile())
        .map((file) => [file, fs.readFileSync(path.join(at(name), file), 'base64')]),
  };
  for (const name of ['art/a hero.glb', 'art/b.GLB']) fs.cpSync(hero, at(name));
  made.write(recipe);
  return made;
}

test('the goldens are what a fresh bake gives', () => run(['bake', testdata('goldens.json'), '--check']));

test("the recipe's schema is in step with the options, and tells good from bad", () => {
  const file = path.join(root, 'schemas/recipe.schema.json');
  assert.deepEqual(JSON.parse(run(['bake', '--schema']).stdout), readJson(file));
  const findings = (bake) => schemaFindings('recipe.schema.json', { version: 1, bakes: [bake] });
  assert.equal(findings({ ...everyHero, overrides: { Spin: { loop: true, window: null } } }), '');
  for (const wrong of [{ lifetme: 1 }, { loop: 'yes' }, { playback: 'fast' }, { sides: 8 }]) {
    assert.notEqual(findings({ ...everyHero, ...wrong }), '');
  }
});

test('a file of points is a dependency, whatever its extension', () => {
  const { at, bake } = project({ bakes: [{ kind: 'rope', points: 'p.xyz', output: 'baked/p.glb' }] });
  for (const last of ['1,1', '2,1']) {
    fs.writeFileSync(at('p.xyz'), `0,0\n1,0\n${last}\n`);
    assert.deepEqual(bake('--depfile', at('effects.d')).baked, ['p.glb']);
  }
  assert.match(fs.readFileSync(at('effects.d'), 'utf8'), /p\.xyz/);
});

test('defaults, presets and overrides apply in that order', async () => {
  const { at, bake } = project({
    defaults: { lifetime: 0.1, columns: 2, sides: 5, window: [0.1, 0.5] },
    presets: { sword: { ...sword, lifetime: 0.2 }, long: { lifetime: 0.3 } },
    bakes: [{ preset: 'sword', input: 'art/b.GLB', clip: 'S*', output: 'baked/{clip}.glb',
      overrides: { 'Sp*': { preset: 'long', window: null } } }],
  });
  bake();
  const summary = async (name) => {
    const { options, windows } = await checkBaked(at(`baked/${name}.glb`));
    return [options.lifetime, options.columns, windows];
  };
  assert.deepEqual(await summary('Slash'), [0.2, 2, [[0.1, 0.5]]]);
  assert.deepEqual(await summary('Spin'), [0.3, 2, [[0, 0.8]]]);
});

test('named effects share one embedded file, each clip with its own timing', async () => {
  const embedded = { input: 'art/b.GLB', embed: true, output: 'baked/b.glb' };
  const { at, bake } = project({
    bakes: [
      { ...sword, ...embedded, clip: 'S*', overrides: { Slash: { window: '0.3:0.6' } } },
      { kind: 'trail', ...embedded, name: 'foot', clip: 'Run', bone: 'foot.l', width: 0.1 },
    ],
  });
  assert.deepEqual(bake().baked, ['b.glb']);
  const { effects } = await checkBaked(at('baked/b.glb'));
  assert.deepEqual(effects.trail.clips.map((clip) => clip.windows), [[[0.3, 0.6]], [[0, 0.8]]]);
  assert.equal(effects.foot.clip, 'Run');
});

test('the clips of one effect differ in loop and in shape, on one skin', async () => {
  const overrides = { Spin: { loop: true, window: null, 'width-curve': '0:1,1:0' }, Run: { blade: null, bone: 'weapon.r', height: 0.5, window: null } };
  const { at, bake } = project({
    bakes: [{ kind: 'trail', input: 'art/b.GLB', clip: ['Slash', 'Spin', 'Run'], blade: 'Sword', window: 'auto', overrides, output: 'baked/b.glb' }],
  });
  bake();
  const { clips, error } = await checkBaked(at('baked/b.glb'));
  assert.equal(clips[1].duration, 0.8);
  assert.ok(error.distance < 0.04);
  // The widths of the first row and of the last, which has five vertices before the three of the bounds.
  const widths = (clip) => {
    const points = decode(at('baked/b.glb'), clip, [13 / 30]).trail[0];
    const width = (row) => farthest(row.slice(0, 3), row.slice(12, 15));
    return [width(points.slice(0, 15)), width(points.slice(-24, -9))].map((metres) => Number(metres.toFixed(1)));
  };
  assert.deepEqual([widths('Slash')[0], widths('Spin'), widths('Run')], [1, [1, 0], [0.5, 0.5]]);
});

test('a faulty recipe says where, and nothing is written', () => {
  const faults = [
    [{ lifetme: 1 }, /bakes\[1\]: unknown key 'lifetme'. The nearest is 'lifetime'/],
    [{ loop: 'yes' }, /bakes\[1\].loop: "yes" has the wrong type/],
    [{ lifetime: -1 }, /bakes\[1\].lifetime: '-1' is out of range/],
    [{ preset: 'nope' }, /bakes\[1\].preset: there is no preset/],
    [{ input: 'art/*.fbx' }, /bakes\[1\].input: 'art\/\*.fbx' matches no file/],
    [{ clip: 'Z*' }, /bakes\[1\].clip: 'Z\*' matches no clip/],
    [{ overrides: { Slsh: { loop: true } } }, /bakes\[1\].overrides: 'Slsh' matches no clip/],
    [{ output: 'baked/b/slash.glb', input: 'art/b.GLB', clip: 'Spin' }, /bakes\[0\] and bakes\[1\] both write/],
    [{ output: 'art/{input}.glb' }, /would replace/],
  ];
  const work = project();
  for (const [fault, message] of faults) {
    work.write({ bakes: [everyHero, { ...everyHero, output: 'other/{input}{clip}.glb', ...fault }] });
    const before = work.files('.');
    const result = work.attempt();
    assert.equal(result.status, 2);
    assert.match(result.stderr, message);
    assert.deepEqual(work.files('.'), before);
  }
});

test('one failed bake stops no other, and is listed last', () => {
  const work = project();
  fs.writeFileSync(work.at('art/a broken.glb'), fs.readFileSync(hero).subarray(0, 1000));
  const result = work.attempt();
  assert.equal(result.status, 2);
  assert.match(result.stderr, /4 baked, 0 unchanged, 1 failed\nerror: .*a broken.glb: .*\n$/);
  assert.equal(work.files().length, 4);
});

test('only what changed is baked again', () => {
  const textured = { ...everyHero, overrides: { Spin: { texture: 'look.png' } } };
  const work = project({ bakes: [textured] });
  const { at, bake } = work;
  fs.cpSync(testdata('hemp.png'), at('look.png'));
  assert.equal(bake().baked.length, 4);
  const written = fs.statSync(at('baked/b/Slash.glb')).mtimeMs;
  assert.equal(work.attempt().stderr, '0 baked, 4 unchanged, 0 failed\n');

  fs.cpSync(testdata('road.png'), at('look.png'));
  assert.deepEqual(bake().baked, ['a hero/Spin.glb', 'b/Spin.glb']);
  fs.appendFileSync(at('baked/b/Spin.glb'), 'edited');
  fs.rmSync(at('baked/a hero/Slash.glb'));
  assert.deepEqual(bake().baked, ['a hero/Slash.glb', 'b/Spin.glb']);
  run(['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--embed', '--time-scale', '2', '--clip-name', 'Swift', '-o', at('art/a hero.glb')]);
  assert.deepEqual(bake().baked, ['a hero/Swift.glb']);
  assert.equal(fs.statSync(at('baked/b/Slash.glb')).mtimeMs, written);
  work.write({ defaults: { lifetime: 0.1 }, bakes: [textured] });
  assert.equal(bake().baked.length, 5);

  fs.cpSync(process.env.TRAILBAKE_EXE ?? program, at('newer.exe'));
  fs.appendFileSync(at('newer.exe'), 'x');
  const env = { ...process.env, TRAILBAKE_EXE: at('newer.exe') };
  assert.match(succeed(underWine ? program : at('newer.exe'), ['bake', at('effects.json')], { env }).stderr, /%\] .*b.GLB/);
});

test("an embedded bake follows the character's side files, even one that was missing", () => {
  const { at, bake } = project({
    bakes: [{ ...sword, input: 'art/c.gltf', clip: 'Spin', embed: true, output: 'baked/c.glb' }],
  });
  run(['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--embed', '--name', 'old', '-o', at('art/c.gltf')]);
  const character = readJson(at('art/c.gltf'));
  const source = character.images.push({ uri: 'skin.png' }) - 1;
  character.materials[0].emissiveTexture = { index: character.textures.push({ source }) - 1 };
  fs.writeFileSync(at('art/c.gltf'), JSON.stringify(character));
  bake();
  for (const texture of ['hemp.png', 'road.png']) {
    assert.deepEqual(bake().baked, []);
    fs.cpSync(testdata(texture), at('art/skin.png'));
    assert.deepEqual(bake().baked, ['c.glb']);
  }
});

test('outputs that are no longer made are reported, and removed only when asked and unedited', () => {
  const work = project();
  work.bake();
  work.write({ bakes: [{ ...everyHero, clip: 'Slash' }] });
  assert.deepEqual(work.bake().stale, ['a hero/Spin.glb', 'b/Spin.glb']);
  assert.equal(work.files().length, 4);
  fs.appendFileSync(work.at('baked/b/Spin.glb'), 'edited');
  assert.deepEqual(work.bake('--prune').stale, ['b/Spin.glb']);
  assert.equal(work.files().length, 3);
});

test('--check writes nothing, and exits 1 until the outputs are right', () => {
  const work = project();
  assert.equal(work.attempt('--check').status, 1);
  assert.equal(work.files('.').length, 3);
  work.bake();
  assert.equal(work.attempt('--check').status, 0);
  fs.appendFileSync(work.at('baked/b/Spin.glb'), 'edited');
  assert.match(work.attempt('--check', '--quiet').stderr, /^.*Spin.glb: differs\n$/);
});

test('threads, folders and racing runs change no byte', async () => {
  const alone = project();
  alone.bake('-j', '1');
  const raced = project();
  const start = () => promisify(execFile)(program, ['bake', 'effects.json', '-j', '4'], { cwd: raced.folder });
  await Promise.all([start(), start(), start()]);
  assert.deepEqual(raced.files(), alone.files());
  assert.deepEqual(raced.bake().baked, []);
});

test('a run that cannot write leaves no partial file and no false record', { skip: underWine }, () => {
  const work = project();
  work.bake();
  const before = work.files();
  work.write({ defaults: { lifetime: 0.1 }, bakes: [everyHero] });
  const limited = spawn('sh', ['-c', 'ulimit -f 20; exec "$0" "$@"', program, 'bake', work.at('effects.json')]);
  assert.equal(limited.status, 2);
  assert.deepEqual(work.files(), before);
  assert.equal(work.bake().baked.length, 4);
});

const command = 'bake effects.json --depfile effects.d --stamp effects.stamp';
const buildFiles = {
  make: ['Makefile', `effects.stamp:\n\t"${program}" ${command}\n-include effects.d\n`],
  ninja: ['build.ninja', `rule bake\n  command = "${program}" ${command}\n  depfile = effects.d\nbuild effects.stamp: bake\n`],
};
for (const [tool, [name, text]] of Object.entries(buildFiles)) {
  test(`${tool} reads the depfile, whatever the names hold`, { skip: underWine }, async () => {
    const work = project();
    const input = work.at('art/#1 $(touch x) é.glb');
    fs.renameSync(work.at('art/b.GLB'), input);
    fs.writeFileSync(work.at(name), text);
    const runs = () => /effects.json/.test(succeed(tool, [], { cwd: work.folder }).stdout);
    assert.ok(runs());
    assert.ok(!runs());
    await pause();
    fs.utimesSync(input, new Date(), new Date());
    await pause();
    assert.ok(runs());
    assert.ok(!runs());
    await pause();
    fs.rmSync(input);
    assert.ok(runs());
    assert.ok(!fs.existsSync(work.at('x')));
  });
}
