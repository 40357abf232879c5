// What 2D games use: drawings as points, pixels, regions of an atlas, and sprites.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { build } from 'esbuild';
import { serve } from '../engines/browser.mjs';
import { launchChromium, needsChromium } from './chromium.mjs';
import { near, refused, write } from './made_files.mjs';
import { attempt, bake, hero, out, program, readJson, root, run, scratch, succeed, testdata } from './support.mjs';

const svg = (body, size = 'width="400" height="300"') => `<svg xmlns="http://www.w3.org/2000/svg" ${size}>\n${body}\n</svg>`;

async function rope(...words) {
  const file = out('a.json');
  await bake(['rope', ...words], file);
  return readJson(file);
}

const drawn = (text, id = '', ...words) => rope('--points', write('a.svg', text) + id, '--units', 'px', '--width', '2', ...words);

const drawings = [
  svg('<path id="t" d="M10,80C40,10 65,10 95,80S150,150 180,80Q200 20 220 60T260 90h30v40l20-10.5.5e1 9"/>'),
  svg('<path id="t" d="m50 50c10-30 40-30 50 0s40 30 50 0q20 20 40 0t40 0H300V200L200 250 20 220z"/>'),
  svg('<path id="t" d="M20 150a60 30 25 1080 20A5 5 0 0 1 200 150a50 80-40 0 0 60 0A40 40 0 1 1 300 200"/>'),
  svg('<g transform="translate(30) rotate(20 50 50)"><g transform="scale(1.5,-1) skewX(10)skewY(5)"><path id="t" transform="matrix(1 0 .2 1 0 -200)" d="M0 0Q80 90 160 0"/></g></g>'),
  svg('<g transform="translate(-5,-8)"><path id="t" d="m 20,30 c 20,40 50,40 70,0"/></g>', 'width="100mm" height="50mm" viewBox="10 0 100 70"'),
  svg('<rect id="t" x="20" y="30" width="200" height="100" rx="25"/>'),
  svg('<rect width="400" height="300"/><ellipse id="t" cx="200" cy="100" rx="90" ry="40"/>'),
  svg('<defs><clipPath><path d="M0 0h9v9z"/></clipPath></defs><polyline id="t" points="10,10 \n\t90,40 200,20 "/>', 'viewBox="0 0 400 300" width="200" height="300" preserveAspectRatio="none"'),
];

test('a drawing lies where a browser draws it', needsChromium, async () => {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    for (const text of drawings) {
      await page.setContent(`<body style="margin:0">${text}`);
      const points = await page.$eval('#t', (shape) => Array.from({ length: 2001 }, (_, at) => {
        const { x, y } = shape.getPointAtLength(shape.getTotalLength() * at / 2000).matrixTransform(shape.getScreenCTM());
        return [x, y];
      }));
      const { centre_line: line, length } = (await drawn(text)).metadata;
      const expected = points.slice(1).reduce((sum, [x, y], at) => sum + Math.hypot(x - points[at][0], y - points[at][1]), 0);
      assert.ok(Math.abs(length / expected - 1) < 0.003, `${length} and ${expected}: ${text}`);
      near(line[0].slice(0, 2), points[0], 0.01);
      for (const [x, y] of line) assert.ok(points.some((point) => Math.hypot(point[0] - x, point[1] - y) < 0.35), `${x},${y}: ${text}`);
    }
  } finally {
    await browser.close();
  }
});

test('an ID picks a path or its group, and a message lists them', async () => {
  const text = svg('<g id="Layer"><path id="path1" inkscape:label="my track" d="M0 0h50"/></g>\n<path id="b" d="M0 0h70"/>\n<path style="display: none" d="M0 0h9"/>');
  for (const [id, length] of [['#Layer', 50], ['#path1', 50], ['#my track', 50], ['#b', 70]]) near([(await drawn(text, id)).metadata.length], [length]);
  refused(['rope', '--points', write('a.svg', text), '-o', out('a.json')], /2 paths.*#path1 \(line 2\), #b \(line 3\)/);
  refused(['rope', '--points', `${write('a.svg', text)}#c`, '-o', out('a.json')], /no path 'c'/);
  assert.deepEqual((await rope('--points', write('a.svg', svg('<path d="M0 0V3"/>')))).metadata.centre_line, [[0, 0, 0], [0, -3, 0]]);
});

test('a recipe follows a drawing', () => {
  const folder = scratch();
  const recipe = write('r.json', { version: 1, bakes: [{ kind: 'rope', points: 'a.svg#t', units: 'px', output: 'a.json' }] }, folder);
  for (const [text, pattern] of [[drawings[0], /1 baked/], [drawings[0], /1 unchanged/], [drawings[1], /1 baked/]]) {
    write('a.svg', text, folder);
    assert.match(run(['bake', recipe, '--depfile', path.join(folder, 'a.d')]).stderr, pattern);
  }
  assert.doesNotMatch(fs.readFileSync(path.join(folder, 'a.d'), 'utf8'), /#t/);
});

test('a damaged drawing is refused with its line', () => {
  for (const [name, text, pattern] of [
    ['a.svg', svg('<path d="M0 0\nL5 5\nC1 2 x"/>'), /line 4: a number is missing at 'x'/],
    ['a.svg', svg('<g transform="spin(3)">\n<path d="M0 0h9"/></g>'), /line 2: 'spin'/],
    ['a.svg', svg('\n<path d="M0 0h9">'), /line 4: the XML/],
    ['a.svg', svg('<path d="M0 0h9M5 5h9"/>'), /line 2: .*separate parts/],
    ['a.obj', 'v 0 0 0\nv 1 0\nl 1 2\n', /line 2: a vertex/],
    ['a.obj', 'v 0 0 0\nv 1 0 0\n\nl 1 3\n', /line 4: a line/],
  ]) refused(['rope', '--points', write(name, text), '-o', out('a.json')], pattern);
});

test("an OBJ's edges are put end to end, and a loop is closed", async () => {
  const text = '# Blender\no Arch\nv 0 0 0\nv 1 1 0\nv 2 1 1\nv 3 0 1\nl 3 4\nl 1 2\nl 3 2\no Ring\nv 0 0 0\nv 3 0 0\nv 3 4 0\nl -3 -2 -1 -3\n';
  const file = write('a.obj', text);
  assert.deepEqual((await rope('--points', `${file}#Arch`)).metadata.centre_line.filter((point) => point.every(Number.isInteger)), [[3, 0, 1], [2, 1, 1], [1, 1, 0], [0, 0, 0]]);
  assert.deepEqual((await rope('--points', `${file}#Ring`)).mesh, (await rope('--points', '0,0,0 3,0,0 3,4,0', '--closed', '--spline', 'none')).mesh);
  refused(['rope', '--points', file, '-o', out('a.json')], /#Arch #Ring/);
  assert.deepEqual((await rope('--points', `${write('cr.obj', text.replaceAll('\n', '\r'))}#Ring`)).mesh, (await rope('--points', `${file}#Ring`)).mesh);
  for (const cap of ['round', 'flat']) {
    assert.deepEqual((await rope('--points', `${file}#Ring`, '--cap', cap)).mesh, (await rope('--points', '0,0,0 3,0,0 3,4,0 0,0,0', '--cap', cap, '--spline', 'none')).mesh);
  }
});

test('in pixels a texture is upright, a region keeps to its place, and a rope hangs down', async () => {
  const image = fs.readFileSync(testdata('road.png'));
  const [width, height] = [image.readUInt32BE(16), image.readUInt32BE(20)];
  const { mesh, metadata, material } = await rope('--points', write('a.csv', 'x (px),y (px)\n10,100\n202,100\n'), '--units', 'px', '--width', '48',
    '--texture', testdata('road.png'), '--region', '8,4,16,8', '--uv', 'repeat');
  assert.deepEqual([metadata.options.width, metadata.tile_length, metadata.distances.at(-1), material.repeats, mesh.triangles.length], [48, 96, 192, false, 4]);
  near([...metadata.bounds.min, ...metadata.bounds.max], [10, 76, 0, 202, 124, 0]);
  mesh.positions.forEach(([, y], at) => {
    near([mesh.uvs[at][1] * height], [y < 100 ? 4.5 : 11.5]);
    near([Math.abs(mesh.uvs[at][0] * width - 16)], [7.5]);
  });
  const hung = await rope('--from', '0,50', '--to', '200,50', '--length', '240', '--units', 'px');
  assert.ok(hung.metadata.bounds.max[1] > 100 && Math.abs(hung.metadata.length - 240) < 1);
  refused(['rope', '--points', '0,0 9,0', '--texture', testdata('road.png'), '--region', '0,0,8000,8', '-o', out('a.json')], /outside the texture/);
});

test('a sheet is refused past the image limit, and replaces no other file', () => {
  const [file, sheet] = [out('a.glb'), out('a.png')];
  run(['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '-o', file]);
  refused(['sprites', file, '--cell', '4096x4096', '-o', sheet], /past the limit of 8192/);
  for (const again of [[], ['--pixel-art']]) run(['sprites', file, '--cell', '32x32', ...again, '-o', sheet]);
  fs.writeFileSync(sheet.replace('.png', '.json'), '{"mine": 1}');
  assert.match(attempt(['sprites', file, '-o', sheet]).stderr, /a\.json is there already/);
});

test('the code of docs/2d.md plays in PixiJS', needsChromium, async () => {
  const text = fs.readFileSync(path.join(root, 'docs/2d.md'), 'utf8');
  const blocks = (language) => [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map((match) => match[1]).join('\n');
  const cwd = scratch();
  fs.cpSync(testdata(''), path.join(cwd, 'testdata'), { recursive: true });
  succeed('bash', ['-e', '-c', blocks('sh')], { cwd, env: { ...process.env, PATH: path.dirname(program) + path.delimiter + process.env.PATH } });
  const { outputFiles } = await build({
    stdin: { contents: `${blocks('js')}\nexport { Application } from 'pixi.js';`, resolveDir: root }, bundle: true, format: 'esm', write: false,
  });
  const routes = { '/': ['text/html', '<!doctype html><body>'], '/game.js': ['text/javascript', outputFiles[0].text] };
  for (const name of ['track.json', 'slash.json', 'slash.png']) {
    routes[`/${name}`] = [name.endsWith('png') ? 'image/png' : 'application/json', fs.readFileSync(path.join(cwd, 'out', name))];
  }
  const [browser, server] = [await launchChromium(), await serve(routes)];
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const seen = await page.evaluate(async () => {
      const { Application, addTrack, addSlash } = await import('/game.js');
      const app = new Application();
      await app.init({ width: 640, height: 360, backgroundAlpha: 0, autoStart: false, preference: 'webgl' });
      const alphas = () => {
        app.render();
        const context = new OffscreenCanvas(640, 360).getContext('2d');
        context.drawImage(app.canvas, 0, 0);
        return Array.from(context.getImageData(0, 0, 640, 360).data.filter((_, at) => at % 4 === 3));
      };
      const slash = await addSlash(app, 320, 250);
      slash.gotoAndStop(Math.floor(slash.totalFrames / 3));
      const fire = alphas();
      slash.visible = false;
      const [ball] = await addTrack(app);
      app.ticker.update(0);
      const places = Array.from({ length: 200 }, (_, frame) => {
        app.ticker.update(20 * (frame + 1));
        return [ball.x, ball.y];
      });
      const road = alphas();
      return {
        places,
        anchor: slash.anchor.y,
        road: [33, 39, 81, 87].map((y) => road[640 * y + 300]),
        fire: [fire.filter((alpha) => alpha > 230).length, fire.filter((alpha) => alpha > 10 && alpha < 200).length],
      };
    });
    assert.deepEqual(seen.road, [0, 255, 255, 0]);
    assert.ok(seen.fire.every((count) => count > 200 && count < 8000), String(seen.fire));
    assert.equal(seen.anchor, Object.values(readJson(path.join(cwd, 'out/slash.json')).frames)[0].pivot.y);
    seen.places.slice(1).forEach(([x, y], at) => near([Math.hypot(x - seen.places[at][0], y - seen.places[at][1])], [4], 0.05));
  } finally {
    await browser.close();
    server.close();
  }
});
