// Random valid commands, each against the recipe that it prints.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { run, schemaFindings, scratch, seeded, testdata } from './support.mjs';

const { next, pick } = seeded(11);
const maybe = (...choices) => (next() < 0.5 ? pick(choices) : '');
const digits = (least, most) => (least + next() * (most - least)).toFixed(pick([2, 4, 12]));
const length = (least, most) => pick([digits(least, most), `${digits(least * 100, most * 100)}CM`]);

// Clips at 24 and at 60 Hz, where a frame means two things.
const twoRates = 'cases/a24.bvh --clips-from cases/b60.bvh';
const motion = (clips) => pick([
  `--clip ${clips} ${maybe('--range 2f:0.9', '--range 0.1:40f --time-scale 1.25', '--cycles 2')}`,
  `--clip a24 --blend b60 --weight ${pick(['0.3', '2f:0,0.7:1', 'weight.csv'])} ${maybe('--blend-range 6f:48f')}`,
  `--clip b60 --then a24 ${maybe('--cross-fade 5f', '--cross-fade 100ms')}`,
]);
const colors = () => maybe('--color 1,0.5,0', '--color 123456', '--end-color #f008', '--gradient 0:#fff,0.5:123,1:#000');
const commands = [
  () => `trail ${twoRates} ${motion('*')} --bone hand --base ${length(0, 0.1)},0,0 --height ${length(0.3, 1)}
    ${maybe('--window 12f:24f', '--window 1f:0.2 --window 0.3:0.5')} ${maybe('--cut 0.1 --cut 0.35', '--cut 9f')}
    ${maybe('--lifetime 6f', `--lifetime 0:${digits(0.1, 0.2)},20f:0.2`)} ${maybe('--fade-in 2f')} ${colors()}
    ${maybe('--texture road.png', '--width-curve 0:1,1:0.2')} --tolerance 1cm
    -o out/${pick(['all.glb', '{clip}.gltf', '{clip}.json'])}`,
  () => `trail hero.glb --clip ${pick(['Slash', 'Sl*'])} --blade Sword --window auto ${maybe('--embed', '--playback static')}
    ${maybe('--name 12')} ${maybe('--rate 20', '--spline bezier')} -o out/{input}.glb`,
  () => `sample ${twoRates} ${motion('*')} --bone hand ${maybe('--at 3f,0.2', '--at 0.1 --at 0.2,0.3', '--rate 7')}
    -o out/path.${pick(['csv', 'json'])}`,
  () => `rope --points ${pick(['track.csv', 'points.xyz', `0,0;1,0;1,${length(0.5, 2)}`])} ${maybe('--closed')} ${colors()}
    --width ${length(0.05, 0.2)} --tolerance 1cm -o out/{input}.${pick(['glb', 'json'])}`,
  () => `rope --from ${pick(['0,2', `0,${length(1, 2)},0`])} --length 1 --links 8 ${maybe('--sphere 0.05,1.2,0:10cm')} -o out/hung.glb`,
  () => `rope hero.glb --clip Run --chain sash.1 sash.5 --range 0:${pick(['5f', '0.2'])} --tolerance 1cm -o out/sash.glb`,
];

test('a command and the recipe that it prints give the same bytes', () => {
  const cwd = scratch();
  const at = (name) => path.join(cwd, name);
  fs.cpSync(testdata(''), cwd, { recursive: true });
  fs.writeFileSync(at('weight.csv'), 'time,weight\n0,0\n0.8,1\n');
  fs.writeFileSync(at('points.xyz'), '0 0 0\n1 0 0\n1 1 1\n');
  const takeOutputs = () => {
    const files = fs.readdirSync(at('out')).sort().map((name) => [name, fs.readFileSync(at(`out/${name}`), 'latin1')]);
    fs.rmSync(at('out'), { recursive: true });
    return JSON.stringify(files);
  };
  for (let round = 0; round < 60; round++) {
    const words = pick([commands[0], ...commands])().trim().split(/\s+/);
    run(words, { cwd });
    const direct = takeOutputs();
    const recipe = run([...words, '--print-recipe'], { cwd }).stdout;
    assert.equal(schemaFindings('recipe.schema.json', JSON.parse(recipe)), '');
    fs.writeFileSync(at('printed.json'), recipe);
    run(['bake', at('printed.json')]);
    assert.ok(takeOutputs() === direct, words.join(' '));
  }
});
