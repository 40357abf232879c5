// A recipe changes and deletes only what is its own, however the paths are spelled.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attempt, pause, program, readGltf, readJson, run, scratch, seeded, succeed, testdata } from './support.mjs';

const trail = { kind: 'trail', input: 'rig.gltf', clip: 'a', bone: 'hand', height: 1 };

/** A folder with a small rig, in which `alias` is a link to `out`. */
function project() {
  const cwd = fs.realpathSync(scratch());
  const at = (name) => path.join(cwd, name);
  fs.cpSync(testdata('cases/plain.gltf'), at('rig.gltf'));
  fs.mkdirSync(at('out/deep'), { recursive: true });
  fs.symlinkSync('out', at('alias'));
  fs.symlinkSync('out/deep', at('deep'));
  return {
    cwd,
    at,
    write: (bakes, name = 'r.json') =>
      fs.writeFileSync(at(name), JSON.stringify({ version: 1, bakes: bakes.map((bake) => ({ ...trail, ...bake })) }, null, 1)),
    bake: (...words) => run(['bake', ...words], { cwd }),
    attempt: (...words) => attempt(['bake', ...words], { cwd }),
    read: (name) => fs.readFileSync(at(name), 'latin1'),
    outputs: () => fs.readdirSync(at('out')).filter((name) => name !== 'deep').sort(),
  };
}

/** Ways to name out/NAME. After the link `deep`, ".." is `out`. */
const spellings = (work, name) => [
  `out/${name}`, `alias/${name}`, `./new/../out/${name}`, `deep/../${name}`,
  work.at(`out/${name}`), work.at(`alias/${name}`), `../${path.basename(work.cwd)}/out/${name}`,
];

test('an output that is only spelled anew is not pruned, and one that is dropped is', () => {
  const work = project();
  for (const output of spellings(work, 'a.glb')) {
    work.write([{ output }]);
    for (const recipe of ['r.json', work.at('r.json'), 'deep/../../r.json']) {
      work.bake(recipe, '--prune');
      assert.deepEqual(work.outputs(), ['a.glb'], `${output} in ${recipe}`);
    }
  }
  work.write([{ output: 'out/b.glb' }]);
  work.bake('r.json', '--prune');
  assert.deepEqual(work.outputs(), ['b.glb']);
});

test('a former output that is now an input stays', () => {
  const work = project();
  work.write([{ embed: true, output: 'out/a.glb' }]);
  work.bake('r.json');
  fs.symlinkSync('out/a.glb', work.at('link.glb'));
  for (const input of [...spellings(work, 'a.glb'), 'link.glb']) {
    work.write([{ input, output: 'out/b.glb' }]);
    work.bake('r.json', '--prune');
    assert.deepEqual(work.outputs(), ['a.glb', 'b.glb'], input);
  }
});

test('a link that now leads elsewhere does not lead --prune there', () => {
  const work = project();
  work.write([{ output: 'alias/a.glb' }]);
  work.bake('r.json');
  fs.cpSync(work.at('out/a.glb'), work.at('archive/a.glb'));
  fs.rmSync(work.at('alias'));
  fs.symlinkSync('archive', work.at('alias'));
  work.write([{ output: 'out/b.glb' }]);
  work.bake('r.json', '--prune');
  assert.deepEqual([work.outputs(), fs.readdirSync(work.at('archive'))], [['b.glb'], ['a.glb']]);
});

test('recipes that share a state keep their own outputs, and can hand one over', () => {
  const work = project();
  const bake = (name, ...outputs) => {
    work.write(outputs.map((output) => ({ output: `out/${output}.glb` })), name);
    return work.bake(name, '--state', 'shared', '--prune').stderr;
  };
  bake('one.json', 'a', 'b');
  bake('two.json', 'b', 'c');
  bake('one.json', 'a');
  assert.deepEqual(work.outputs(), ['a.glb', 'b.glb', 'c.glb']);
  assert.equal(bake('two.json', 'b', 'c'), '0 baked, 2 unchanged, 0 failed\n');
  bake('two.json', 'c');
  assert.deepEqual(work.outputs(), ['a.glb', 'c.glb']);
});

test('a state of 0.1.0 still says what to prune', () => {
  const cwd = scratch();
  fs.cpSync(testdata('released/0.1.0'), cwd, { recursive: true });
  const bakes = [{ kind: 'sample', input: 'hero.glb', clip: 'Walk', bone: 'foot.l', output: 'baked/foot.csv' }];
  fs.writeFileSync(path.join(cwd, 'effects.json'), JSON.stringify({ version: 1, bakes }));
  run(['bake', 'effects.json', '--prune'], { cwd });
  assert.deepEqual(fs.readdirSync(path.join(cwd, 'baked')), ['foot.csv']);
});

test("a state, a depfile, a stamp or an output does not cost someone else's file", () => {
  const work = project();
  work.write([{ output: 'out/a.glb' }]);
  work.write([{ output: 'out/b.glb' }], 'other.json');
  fs.writeFileSync(work.at('Makefile'), 'all: \\\n  a\n\techo done\n');
  const before = [work.read('other.json'), work.read('Makefile')];
  for (const name of ['other.json', 'Makefile', 'out']) {
    for (const flag of ['--state', '--depfile']) {
      assert.match(work.attempt('r.json', flag, name).stderr, /is there already, and is not a/);
    }
  }
  assert.match(work.attempt('r.json', '--stamp', 'x', '--depfile', './x').stderr, /writes this file too/);
  assert.deepEqual(work.outputs(), []);

  fs.utimesSync(work.at('Makefile'), 0, 0);
  work.bake('r.json', '--stamp', 'Makefile');
  assert.ok(fs.statSync(work.at('Makefile')).mtimeMs > 0);
  work.write([{ output: 'other.json' }]);
  assert.match(work.attempt('r.json').stderr, /other.json is there already.*--force/);
  assert.deepEqual([work.read('other.json'), work.read('Makefile')], before);
  work.bake('r.json', '--force');
  assert.equal(readJson(work.at('other.json')).metadata.kind, 'trail');
});

test('without a state, or with a damaged one, earlier bakes are replaced', () => {
  const work = project();
  const sample = { kind: 'sample', height: undefined };
  const bakes = [{ output: 'out/a.glb' }, { output: 'out/a.json' }, { ...sample, output: 'out/b.json' }, { ...sample, output: 'out/b.csv' }];
  work.write(bakes);
  work.bake('r.json');
  fs.writeFileSync(work.at('r.json.state'), 'damaged');
  work.write(bakes.map((bake) => ({ ...bake, 'time-scale': 2 })));
  assert.match(work.bake('r.json').stderr, /4 baked/);
});

test('a file that two effects share is written only when both are baked', () => {
  const work = project();
  const first = { embed: true, output: 'out/{input}-{clip}.glb' };
  const second = { embed: true, name: 'second', output: 'alias/{input}-{clip}.glb' };
  work.write([first, second]);
  work.bake('r.json');
  assert.deepEqual(Object.keys(readGltf(work.at('out/rig-a.glb')).asset.extras.trailbake.effects), ['second', 'trail']);
  const good = work.read('out/rig-a.glb');
  const faults = [{ blade: 'Swrd', bone: null, height: null }, { bone: 'hnd' }, { clip: 'z' }, { input: 'rgi.gltf' }, { texture: 'no.png' }];
  for (const [index, fault] of faults.entries()) {
    work.write([first, { ...second, ...fault }, { output: `out/apart${index}.glb` }]);
    assert.equal(work.attempt('r.json', '--prune').status, 2);
    assert.equal(work.read('out/rig-a.glb'), good);
    assert.ok(work.outputs().includes(`apart${index}.glb`));
  }
});

test('Make bakes again when a missing texture appears, and is given no name that it reads as a glob', async () => {
  const work = project();
  const rig = readJson(work.at('rig.gltf'));
  Object.assign(rig, { images: [{ uri: 'maps/skin.png' }], textures: [{ source: 0 }], materials: [{ emissiveTexture: { index: 0 } }] });
  fs.mkdirSync(work.at('art'));
  fs.writeFileSync(work.at('art/rig.gltf'), JSON.stringify(rig));
  work.write([{ input: 'art/rig.gltf', embed: true, output: 'out/a.glb' }]);
  fs.writeFileSync(work.at('Makefile'), `stamp:\n\t"${program}" bake r.json --depfile r.d --stamp stamp\n-include r.d\n`);
  const runs = () => /r.json/.test(succeed('make', [], { cwd: work.cwd }).stdout);
  assert.deepEqual([runs(), runs()], [true, false]);
  await pause();
  fs.cpSync(testdata('hemp.png'), work.at('art/maps/skin.png'));
  await pause();
  assert.deepEqual([runs(), runs()], [true, false]);
  assert.equal(readGltf(work.at('out/a.glb')).images[0].uri, undefined);

  fs.cpSync(work.at('rig.gltf'), work.at('rig[1].gltf'));
  work.write([{ input: 'rig[1].gltf', output: 'out/a.glb' }]);
  assert.match(work.attempt('r.json', '--depfile', 'r.d').stderr, /cannot name the path 'rig\[1\].gltf'/);
});

test('a fault in a recipe has its line', () => {
  const work = project();
  for (const [fault, key] of [[{ lifetime: -1 }, 'lifetime'], [{ lifetme: 1 }, 'lifetme'], [{ overrides: { a: { loop: 2 } } }, 'loop']]) {
    work.write([{ output: 'out/a.glb' }, { output: 'out/b.glb', ...fault }]);
    const line = work.read('r.json').split('\n').findIndex((text) => text.includes(key)) + 1;
    assert.match(work.attempt('r.json').stderr, new RegExp(`r.json: line ${line}: bakes\\[1\\]`));
  }
});

test('a batch says each note once, and stages its outputs in TMPDIR', () => {
  const work = project();
  const sword = { input: testdata('cases/quoted.gltf'), clip: 'Twirl', blade: 'Sword', bone: null, height: null };
  work.write([{ ...sword, output: 'out/a.glb' }, { ...sword, output: 'out/b.glb' }]);
  const env = { ...process.env, TMPDIR: work.at('waiting') };
  assert.match(attempt(['bake', 'r.json'], { cwd: work.cwd, env }).stderr, /TMPDIR/);
  fs.mkdirSync(env.TMPDIR);
  assert.equal(run(['bake', 'r.json'], { cwd: work.cwd, env }).stderr.match(/--bone/g).length, 1);
  assert.deepEqual(fs.readdirSync(env.TMPDIR), []);
});

test('clip names that are too long for a file are cut, and stay apart', () => {
  const work = project();
  const rig = readJson(work.at('rig.gltf'));
  rig.animations = ['1', '2'].map((end) => ({ ...rig.animations[0], name: `a${'é'.repeat(200)}${end}` }));
  fs.writeFileSync(work.at('rig.gltf'), JSON.stringify(rig));
  work.write([{ clip: '*', output: 'out/{clip}.glb' }]);
  work.bake('r.json');
  assert.deepEqual(work.outputs().map((name) => /^aé+~\w{8}\.glb$/.test(name)), [true, true]);
});

test('a flag with nothing after its = does not take the next one for its value', () => {
  const result = attempt(['trail', testdata('cases/plain.gltf'), '--bone', 'hand', '--height', '1', '--name=', '--embed', '-o', project().at('a.glb')]);
  assert.match(result.stderr, /--name= has no value/);
});

for (const seed of [1, 2, 3]) {
  test(`no input, live output or foreign file changes over edits, links, failures and prunes (seed ${seed})`, () => {
    const { next, pick } = seeded(seed * 7919);
    const work = project();
    const names = ['a.glb', 'b.glb', 'c.glb', 'd.glb'];
    const files = () => new Map(work.outputs().map((name) => [name, work.read(`out/${name}`)]));
    const spelled = (name) => pick([...spellings(work, name), `to-${name}`]);
    for (const name of names) fs.symlinkSync(`alias/${name}`, work.at(`to-${name}`));
    const rig = work.read('rig.gltf');
    // What the test knows of each recipe: its bakes, what it has written, and what its last good run used.
    const recipes = ['one.json', 'two.json'].map((file) => ({ file, bakes: [], wrote: new Map(), used: [] }));
    let pruned = 0;

    for (let step = 0; step < 50; step += 1) {
      const recipe = pick(recipes);
      const name = pick(names);
      pick([
        () => recipe.bakes.push({ to: name, name: `effect${step}` }),
        () => recipe.bakes.shift(),
        () => (recipe.bakes = [{ to: name }]),
        () => (recipe.bakes = [{ to: name, from: pick(names) }]),
        () => recipe.bakes.forEach((bake) => (bake.height = 1 + next())),
        () => (fs.existsSync(work.at(`out/${name}`)) && next() < 0.7 ? fs.appendFileSync(work.at(`out/${name}`), ' ') : null),
      ])();
      if (recipe.bakes.length === 0) recipe.bakes.push({ to: name });
      fs.writeFileSync(work.at('out/foreign.glb'), `by hand, at step ${step}`);
      const broken = next() < 0.2 ? pick(recipe.bakes) : null;
      const intruder = next() < 0.1 ? [{ output: spelled('a.glb').replace(/(to-)?a\.glb/, 'foreign.glb') }] : [];
      work.write([...recipe.bakes.map((bake) => ({
        embed: true, name: bake.name, height: bake.height ?? 1, output: spelled(bake.to), input: bake.from ? spelled(bake.from) : 'rig.gltf',
        ...(bake === broken ? pick([{ bone: 'hnd' }, { clip: 'z' }, { input: 'gone.gltf' }]) : {}),
      })), ...intruder], recipe.file);

      const before = files();
      const result = work.attempt(pick([recipe.file, work.at(recipe.file), `deep/../../${recipe.file}`]), '--state', pick(['state', work.at('state')]), ...(next() < 0.7 ? ['--prune'] : []));
      const after = files();
      const story = `step ${step}: ${work.read(recipe.file)}\n${result.stderr}`;
      const live = recipe.bakes.map((bake) => bake.to);
      const read = recipe.bakes.map((bake) => bake.from);
      const other = recipes.find((each) => each !== recipe);

      for (const [file, content] of before) {
        if (!after.has(file)) {
          assert.equal(result.status, 0, story);
          assert.equal(recipe.wrote.get(file), content, story);
          assert.ok(![...live, ...read, ...other.used].includes(file), story);
          pruned += 1;
        } else if (after.get(file) !== content) {
          assert.ok(live.includes(file) && file !== broken?.to && !recipe.bakes.some((bake) => bake !== broken && bake.from === file), story);
        }
      }
      assert.equal(work.read('rig.gltf'), rig);
      assert.ok(!broken || result.status === 2, story);
      for (const file of live.filter((each) => after.has(each))) {
        if (result.status === 0 || after.get(file) !== before.get(file) || !recipe.wrote.has(file)) recipe.wrote.set(file, after.get(file));
      }
      if (result.status === 0) {
        assert.ok(live.every((file) => after.has(file)), story);
        recipe.used = [...live, ...read];
      } else {
        recipe.used = recipe.used.filter((file) => live.includes(file) || read.includes(file));
      }
    }
    assert.ok(pruned > 0);
  });
}

const rig = ['rig.gltf', '--clip', 'a', '--bone', 'hand', '--height', '1'];

/** Files that only look like ours, by the name that each gets. */
function lookalikes(work) {
  run(['trail', ...rig, '--embed', '--name', 'theirs', '-o', 'character.glb'], { cwd: work.cwd });
  fs.cpSync(testdata('hero.fbx'), work.at('character.fbx'));
  fs.writeFileSync(work.at('package.json'), '{"scripts": {"trailbake": "trailbake bake r.json"}}');
  fs.writeFileSync(work.at('notes.csv'), 'clip,bone,time,note\na,hand,0,too slow\n');
  return ['character.glb', 'character.fbx', 'package.json', 'notes.csv'];
}

test('a recipe, and a name that was not typed, replace only what is ours', () => {
  const work = project();
  for (const name of lookalikes(work)) {
    const { name: stem, ext } = path.parse(name);
    const before = work.read(name);
    const isSample = ext === '.csv';
    work.write([{ output: name, ...isSample ? { kind: 'sample', height: undefined } : {} }]);
    assert.match(work.attempt('r.json').stderr, /is there already.*--force/, name);
    const words = isSample ? ['sample', ...rig.slice(0, -2)] : ['trail', ...rig];
    fs.cpSync(work.at('rig.gltf'), work.at(`out/${stem}.gltf`));
    const untyped = (...more) => attempt([...words.with(1, `out/${stem}.gltf`), ...more, '-o', `{input}${ext}`], { cwd: work.cwd });
    assert.match(untyped().stderr, /is there already/, name);
    if (ext === '.glb') assert.match(untyped('--embed').stderr, /is there already/);
    assert.equal(work.read(name), before);

    run([...words, '-o', name], { cwd: work.cwd });
    assert.equal(untyped('--range', '0:0.5').status, 0, name);
    work.bake('r.json');
  }
});

test('a copy is replaced while it is as the recipe left it, and not once it is edited', () => {
  const work = project();
  for (const height of [1, 2]) {
    work.write([{ embed: true, height, output: 'out/a.gltf' }]);
    work.bake('r.json');
    run(['trail', ...rig.with(-1, String(height)), '--embed', '-o', '{input}-fx.glb'], { cwd: work.cwd });
  }
  fs.appendFileSync(work.at('out/a.gltf'), ' ');
  assert.match(work.attempt('r.json').stderr, /is there already/);
});

test("a glob leaves out the recipe's own outputs, and a run clears what a killed one left", () => {
  const work = project();
  work.write([{ input: '*.gltf', embed: true, output: '{input}-fx.gltf' }, { input: '*.gltf', output: '{input}-{clip}.gltf' }]);
  work.bake('r.json');
  const first = fs.readdirSync(work.cwd);
  fs.writeFileSync(work.at('.trailbake-0123456789abcdef.tmp'), 'half');
  assert.match(work.bake('r.json').stderr, /0 baked, 2 unchanged/);
  assert.deepEqual(fs.readdirSync(work.cwd), first);
});

test('--check fails for a file whose clip has lost its strike', () => {
  const work = project();
  const slash = { input: testdata('hero.glb'), bone: 'weapon.r', window: 'auto', output: 'out/a.glb' };
  work.write([{ ...slash, clip: 'Slash' }]);
  work.bake('r.json');
  work.write([{ ...slash, clip: 'Run' }]);
  assert.equal(work.attempt('r.json', '--check').status, 1);
  work.bake('r.json', '--prune');
  assert.equal(work.attempt('r.json', '--check').status, 0);
});

test('a report and a preview replace only their own, and a refusal loses nothing', () => {
  const work = project();
  const inside = (...words) => attempt(words, { cwd: work.cwd });
  for (const height of ['1', '2']) run(['trail', ...rig.with(-1, height), '-o', `${height}.glb`], { cwd: work.cwd });
  const report = (second = '2.glb') => inside('diff', '1.glb', second, '--report', 'out/CHANGES.md').status;
  const all = () => work.outputs().map((name) => work.read(`out/${name}`));
  fs.writeFileSync(work.at('out/CHANGES.md'), '# Changes from 1.0\n\nBy hand.\n');
  assert.equal(report(), 2);
  fs.rmSync(work.at('out/CHANGES.md'));
  assert.deepEqual([report(), report()], [1, 1]);
  const written = all();
  fs.chmodSync(work.at('out/CHANGES.md'), 0o444);
  assert.equal(report('1.glb'), 2);
  assert.deepEqual(all(), written);
  fs.chmodSync(work.at('out/CHANGES.md'), 0o644);
  assert.deepEqual([report('1.glb'), work.outputs()], [0, ['CHANGES.md']]);
  fs.appendFileSync(work.at('out/CHANGES.md'), 'Approved.\n');
  assert.equal(report(), 2);

  fs.cpSync(testdata('hemp.png'), work.at('texture.png'));
  assert.match(inside('preview', '1.glb', '-o', 'texture.png').stderr, /is there already/);
  for (const file of ['1.glb', '2.glb']) assert.equal(inside('preview', file, '--size', '200x100', '-o', 'sheet.png').status, 0);
});

for (const seed of [1, 2]) {
  test(`commands, recipes, previews and reports replace no one's work (seed ${seed})`, () => {
    const { next, pick } = seeded(seed * 104729);
    const work = project();
    const { cwd } = work;
    const flags = ['trail', 'rig.gltf', '--bone', 'hand', '--height'];
    for (const height of ['1', '2']) run([...flags, height, '-o', `${height}.glb`], { cwd });
    const writers = {
      'a.glb': [
        () => attempt([...flags, `${1 + next()}`, '-o', `${pick(['out', 'alias'])}/{clip}.glb`], { cwd }),
        () => {
          work.write([{ height: 1 + next(), output: pick(spellings(work, 'a.glb')) }]);
          return work.attempt('r.json');
        },
      ],
      'a.png': [() => attempt(['preview', pick(['1.glb', '2.glb']), '--size', '128x64', '-o', pick(spellings(work, 'a.png'))], { cwd })],
      'a.md': [() => attempt(['diff', '1.glb', pick(['1.glb', '2.glb']), '--report', pick(spellings(work, 'a.md'))], { cwd })],
    };
    const works = { 'a.glb': testdata('sabre.glb'), 'a.png': testdata('road.png'), 'a.md': testdata('track.csv') };
    const foreign = new Set();
    const statuses = new Set();
    for (let step = 0; step < 40; step += 1) {
      const name = pick(Object.keys(writers));
      const file = work.at(`out/${name}`);
      pick([
        () => {
          foreign.add(name);
          fs.copyFileSync(works[name], file);
        },
        () => {
          if (foreign.delete(name)) fs.rmSync(file);
        },
        () => null,
      ])();
      const result = pick(writers[name])();
      assert.equal(result.status === 2, foreign.has(name), `step ${step}, ${name}: ${result.stderr}`);
      statuses.add(result.status === 2);
      for (const kept of foreign) assert.deepEqual(fs.readFileSync(work.at(`out/${kept}`)), fs.readFileSync(works[kept]));
    }
    assert.equal(statuses.size, 2);
  });
}
