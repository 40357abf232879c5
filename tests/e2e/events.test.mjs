// Events from each source, and times that name them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { inspect, makeGltf, near, refused, sampled, write } from './made_files.mjs';
import { readGltf, run, schemaFindings, scratch, testdata } from './support.mjs';

/** The hand moves along X at 1 m/s for 2 s in each clip. */
const slide = (name, events) => ({ name, node: 0, times: [0, 2], values: [0, 0, 0, 2, 0, 0], extras: events && { events } });
const rig = write('rig.gltf', makeGltf([{ name: 'hand' }], [
  slide('Combo', [
    { name: 'On', time: 0.2 }, { name: 'Off', time: 0.5 }, { name: 'On', time: 1 }, { name: 'Off', time: 1.4 },
    { name: 'Glow', time: 0.6, end: 0.9 }, { name: 'Hit', time: 1.2 },
  ]),
  slide('Late', [{ name: 'Off', time: 0.3 }, { name: 'On', time: 1.5 }]),
  slide('Walk'),
]));
const trail = (...flags) => ['trail', rig, '--bone', 'hand', '--height', '1', ...flags, '-o', path.join(scratch(), 'out.glb')];

function baked(words) {
  const { stderr } = run(words);
  return { ...readGltf(words.at(-1)).asset.extras.trailbake, stderr };
}
const windows = (...flags) => baked(trail(...flags)).windows;

test('a window runs from each event to the next of another, or over each span of one', () => {
  near(windows('--clip', 'Combo', '--window', '@On:@Off'), [[0.2, 0.5], [1, 1.4]]);
  near(windows('--clip', 'Combo', '--window', '@Glow'), [[0.6, 0.9]]);
  near(windows('--clip', 'Combo', '--window', '30f:@Hit'), [[1, 1.2]]);
  near(windows('--clip', 'Late', '--window', '@On:@Off'), [[1.5, 2]]);
  refused(trail('--clip', 'Combo', '--window', '@Hit'), /'@Hit' is a moment/);
});

test('a window goes on through the seam of a loop, and into a range that starts inside it', () => {
  near(windows('--clip', 'Late', '--window', '@On:@Off', '--loop'), [[0, 0.3], [1.5, 2]]);
  near(windows('--clip', 'Combo', '--window', '@On:@Off', '--range', '0.3:1.2'), [[0, 0.2], [0.7, 0.9]]);
});

test('events are paired in each source clip, and the spans are then edited', () => {
  const marked = (...flags) => baked([
    'trail', testdata('hero.glb'), '--clip', 'Slash', '--blade', 'Sword', '--events', testdata('cases/marks.csv'),
    '--window', '@On:@Off', ...flags, '-o', path.join(scratch(), 'out.glb'),
  ]).windows;
  near(marked('--then', 'Spin@0.3:0.8'), [[0.3, 0.6], [0.8, 1.2]]);
  near(marked('--range', '0:0.5', '--then', 'Walk'), [[0.3, 0.5]]);
  near(marked('--range', '0:0.5', '--cycles', '2'), [[0.3, 0.5], [0.8, 1]]);
  near(marked('--reverse'), [[0.4, 0.7]]);
  near(windows('--clip', 'Late', '--window', '@On:@Off', '--cycles', '2'), [[1.5, 2.3], [3.5, 4]]);
});

test("an event's name keeps its letters in Windows-1252 and UTF-16, and its time takes any unit", () => {
  const text = 'clip\tname\ttime (min)\r\nWalk\tIt’s 5€\t0.025\r\n';
  const windows1252 = Buffer.from(text.replace('’', '\x92').replace('€', '\x80'), 'latin1');
  for (const content of [text, windows1252, Buffer.from(`\ufeff${text}`, 'utf16le')]) {
    assert.deepEqual(inspect(rig, '--events', write('events.txt', content)).clips[2].events, [{ name: 'It’s 5€', time: 1.5 }]);
  }
});

test('a range names events of the source, and output times name them after the edits', () => {
  const hand = [rig, '--clip', 'Combo', '--bone', 'hand'];
  near(sampled([...hand, '--at', '@On']), [[0.2, 0.2, 0, 0], [1, 1, 0, 0]]);
  near(sampled([...hand, '--range', '@Glow', '--at', '0']), [[0, 0.6, 0, 0]]);
  near(sampled([...hand, '--range', '@Glow:2', '--time-scale', '2', '--at', '@Hit']), [[0.3, 1.2, 0, 0]]);
  refused(['sample', ...hand, '--range', '@On:@Off'], /2 spans/);
  assert.deepEqual(baked(trail('--clip', 'Combo', '--lifetime', '0:0.1,@Hit:0.3')).options.lifetime, [[0, 0.1], [1.2, 0.3]]);
});

test('a glob passes over a clip without the event, and an unknown event lists those that exist', () => {
  const { clips, stderr } = baked(trail('--clip', '*', '--window', '@On:@Off'));
  assert.deepEqual(clips.map(({ clip }) => clip), ['Combo', 'Late']);
  assert.match(stderr, /Walk: has no event '@On', so it gets no trail/);
  refused(trail('--clip', 'Walk', '--window', '@On:@Off'), /clip 'Walk': there is no event '@On'/);
  for (const clip of ['*', 'Combo']) refused(trail('--clip', clip, '--window', '@Onn:@Off'), /'@Onn'.*'On'.*'Glow'/);
});

test('in a recipe, an override can give a window to a clip that lacks the event', () => {
  const bakes = [{
    kind: 'trail', input: rig, clip: ['W*', 'C*', 'L*'], bone: 'hand', height: 1, window: '@Glow', output: 'out.glb',
    overrides: { Walk: { window: [0.1, 0.2] } },
  }];
  const recipe = write('recipe.json', { version: 1, bakes });
  run(['bake', recipe]);
  const { clips } = readGltf(path.join(path.dirname(recipe), 'out.glb')).asset.extras.trailbake;
  near(clips.map((clip) => clip.windows), [[[0.1, 0.2]], [[0.6, 0.9]]]);
});

test('an events file reads alike however it was saved', () => {
  const rows = [{ clip: 'Walk', name: 'Step', time: 0.5 }, { clip: 'Walk', name: 'Dust', time: 1, end: 1.5 }];
  for (const content of [
    'clip,name,time,end\nWalk,Step,0.5,\nWalk,Dust,1,1.5\n',
    'Walk,Step,0.5\nWalk,Dust,30f,1500ms',
    '\ufeffEvents of the hero;;;\r\n;;;\r\nClip;Name;Time (s);End\r\nWalk;Step;0,5;\r\n;;;\r\nWalk;Dust;1;1,5\r\n',
    'End frame\tStart frame\tEvent name\tClip name\tNotes\n\t15\tStep\tWalk\tleft, heavy\n45\t30\tDust\tW*\n',
    '# by number\n#2,Dust,1,1.5\n#2,Step,0.5\n',
    rows,
    { events: rows },
  ]) {
    const found = inspect(rig, '--events', write('events.txt', content));
    assert.equal(schemaFindings('inspect.schema.json', found), '');
    assert.deepEqual(found.clips[2].events, [{ name: 'Step', time: 0.5 }, { name: 'Dust', time: 1, end: 1.5 }], content);
  }
});

test('a damaged or mismatched events file is refused with its name and line', () => {
  for (const [row, cause] of [
    ['Wlak,Step,0.5', /no clip 'Wlak'/], ['Walk,Step,soon', /'soon' is not a time/], ['Walk,Step,15', /outside 'Walk'/],
    ['Walk,Step,1,0.5', /before it starts/], ['Walk,Step', /missing/], ['Walk,Step,0,5,1,5', /more cells/], ['"Walk,Step,1', /quote/],
  ]) {
    const file = write('marks.csv', `clip,name,time,end\nWalk,Step,0.1\n${row}\n`);
    assert.match(refused(['inspect', rig, '--events', file], /marks\.csv: line 3: /), cause);
  }
  refused(['inspect', rig, '--events', write('sorted.csv', 'Walk,a,1\nclip,name,time\nWalk,b,1')], /line 1: .*header is below/);
  const json = '[\n{"clip": "Walk", "name": "a", "time": 1},\n{"clip": "Walk", "name": "a", "time": 9}\n]';
  refused(['inspect', rig, '--events', write('marks.json', json)], /marks\.json: line 3: /);
});

test("another tool's extras.events give a note, and no events", () => {
  const file = write('other.gltf', makeGltf([{ name: 'hand' }], [slide('a', [{ name: 'On', time: 1 }, [4, 5]])]));
  assert.deepEqual(inspect(file).clips[0].events, []);
  assert.match(run(['inspect', file]).stderr, /extras\.events are left out/);
});

const slice = testdata('cases/slice.fbx');
const meta = fs.readFileSync(`${slice}.meta`, 'utf8');

test('an FBX user property marks the spans in which it is above a half', () => {
  const ticks = [2, 4, 5, 6, 10].map((seconds) => seconds * 46186158000);
  const property = 'Properties70: {\nP: "Trail", "Number", "", "A+U",0\n}';
  const curve = (flags) => `AnimationCurveNode: 200, "AnimCurveNode::Trail", "" {\n}
    AnimationCurve: 201, "AnimCurve::", "" {\nKeyTime: *5 {\na: ${ticks}\n}\nKeyValueFloat: *5 {\na: 0,1,0,0,1\n}
    KeyAttrFlags: *1 {\na: ${flags}\n}\nKeyAttrDataFloat: *4 {\na: 0,0,0,0\n}\nKeyAttrRefCount: *1 {\na: 5\n}\n}\n`;
  const spans = (flags) => inspect(write('marked.fbx', fs.readFileSync(slice, 'utf8')
    .replace('Version: 232', property)
    .replace(' AnimationLayer:', `${curve(flags)} AnimationLayer:`)
    .replace('C: "OO",1,0', 'C: "OO",1,0\nC: "OO",200,101\nC: "OP",200,1, "Trail"\nC: "OP",201,200, "d|Trail"'),
  )).clips[0].events.map(({ time, end }) => [time, end]);
  const [held, linear] = [2, 4];
  near(spans(held), [[2, 3]]);
  near(spans(linear), [[1, 2.5], [6, 8]]);
});

test("a Unity .meta cuts clips by the frames of the take's own timeline", () => {
  assert.equal(inspect(slice).clips[0].start_frame, 60);
  const [dash] = inspect(slice, '--meta', `${slice}.meta`).clips;
  assert.equal(dash.name, 'Dash');
  assert.deepEqual(dash.events, [{ name: 'TrailOn', time: 0.25 }, { name: 'TrailOff', time: 0.75 }]);
  const ball = (text, ...flags) => sampled([slice, '--meta', write('slice.fbx.meta', text), '--bone', 'ball', ...flags]);
  near(ball(meta, '--at', '0,1'), [[0, 3, 0, 0], [1, 4, 0, 0]]);
  near(ball(meta.replace('lastFrame: 120', 'lastFrame: 150'), '--at', '@TrailOn'), [[0.5, 3.5, 0, 0]]);
  near(ball(meta.replace('mirror: 0', 'mirror: 1'), '--at', '1'), [[1, -4, 0, 0]]);
  near(ball(meta.replace('loopTime: 0', 'loopTime: 1'), '--root', 'ball', '--cycles', '1', '--at', '1.5'), [[1.5, 4.5, 0, 0]]);
});

test('a damaged or mismatched .meta is refused with its name and line', () => {
  for (const [from, to, cause] of [
    ['takeName: Take', 'takeName: Other', /line 9: .*no take 'Other'/], ['lastFrame: 120', 'lastFrame: 900', /line 11: /],
    ['firstFrame: 90', 'firstFrame: x', /line 10: /], ['time: .75', 'time: 23', /line 23: /], ['curves: []', 'curves: [', /line \d+: /],
    ['ModelImporter', 'TextureImporter', /line 1: /], [/events:[^]*/, 'events: [&e {time: 0.5}, *e, *e]', /alias/],
  ]) {
    assert.match(refused(['inspect', slice, '--meta', write('slice.fbx.meta', meta.replace(from, to))], /slice\.fbx\.meta: /), cause);
  }
  refused(['inspect', slice, '--meta', write('other.fbx.meta', meta)], /describes 'other\.fbx'/);
});
