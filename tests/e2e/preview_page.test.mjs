// The HTML preview, opened from disk in headless Chromium with no network.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchChromium, needsChromium } from './chromium.mjs';
import { attempt, hero, needs, run, scratch } from './support.mjs';

const folder = scratch();
const inFolder = (name) => path.join(folder, name);
const slash = ['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--window', '0.33:0.6'];
const isOff = attempt(['preview', hero, '-o', inFolder('hero.html')]).stderr.includes('is off');
const skip = needs(!isOff, 'this build has no HTML preview').skip || needsChromium.skip;

describe('the preview page', { skip }, () => {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  /** Runs `check(page)` on the preview of a bake, which must load nothing and log no error. */
  async function withPreview(bakeWords, name, previewWords, check, pageOptions = {}) {
    const html = inFolder(`${name}.html`);
    run([...bakeWords, '-o', inFolder(name)]);
    run(['preview', inFolder(name), ...previewWords, '-o', html]);
    fs.rmSync(inFolder(name));
    const page = await browser.newPage({ offline: true, viewport: { width: 800, height: 480 }, ...pageOptions });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => {
      if (!/^(blob|data):/.test(request.url()) && request.url() !== pathToFileURL(html).href) {
        faults.push(request.url());
      }
    });
    await page.goto(pathToFileURL(html).href);
    await page.waitForSelector('#clock:not(:empty), #problem:not(:empty)', { state: 'attached' });
    assert.equal(await page.textContent('#problem'), '');
    await check(page);
    await page.close();
    assert.deepEqual(faults, []);
  }

  /** Has the page draw, and counts the pixels that are not its ground, and those of the wires. */
  const countPixels = (page) =>
    page.evaluate(async () => {
      document.getElementById('wireframe').dispatchEvent(new Event('change'));
      // The page asked for this frame first, so it has drawn, and its buffer is still there.
      await new Promise(requestAnimationFrame);
      const stage = document.getElementById('stage');
      const context = new OffscreenCanvas(stage.width, stage.height).getContext('2d');
      context.drawImage(stage, 0, 0);
      const { data } = context.getImageData(0, 0, stage.width, stage.height);
      const counts = { drawn: 0, wire: 0 };
      for (let at = 0; at < data.length; at += 4) {
        counts.drawn += Math.abs(data[at + 2] - data[2]) > 8 ? 1 : 0;
        counts.wire += data[at + 1] > data[at + 2] + 60 ? 1 : 0;
      }
      return counts;
    });

  /** The box round the pixels that are not the ground, as shares of the picture. */
  const drawnBox = (page) =>
    page.evaluate(async () => {
      document.getElementById('wireframe').dispatchEvent(new Event('change'));
      await new Promise(requestAnimationFrame);
      const { width, height } = document.getElementById('stage');
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(document.getElementById('stage'), 0, 0);
      const { data } = context.getImageData(0, 0, width, height);
      const box = { left: 1, right: 0, top: 1, bottom: 0, ground: data[0] };
      for (let at = 0; at < width * height; at += 1) {
        if (Math.abs(data[4 * at + 2] - data[2]) <= 8) continue;
        const [x, y] = [(at % width) / width, Math.floor(at / width) / height];
        Object.assign(box, { left: Math.min(box.left, x), right: Math.max(box.right, x), top: Math.min(box.top, y), bottom: y });
      }
      return box;
    });

  const isInside = ({ left, right, top, bottom }) => left > 0 && top > 0 && right < 0.995 && bottom < 0.995 && left < right;

  async function scrubTo(page, time) {
    await page.fill('#scrub', String(time));
    return countPixels(page);
  }

  for (const playback of ['skinned', 'morph']) {
    test(`scrubs a ${playback} trail, and draws its wireframe`, () =>
      withPreview([...slash, '--playback', playback], 'a.glb', ['--at', '0.5'], async (page) => {
        const swing = await countPixels(page);
        assert.match(await page.textContent('#clock'), /^0\.500 \//);
        assert.ok(swing.drawn > 5000 && swing.wire === 0, JSON.stringify(swing));
        await page.check('#wireframe');
        assert.ok((await countPixels(page)).wire > 2000);
        assert.deepEqual(await scrubTo(page, 0.1), { drawn: 0, wire: 0 });
      }));
  }

  test('plays at the chosen speed, and pauses', () =>
    withPreview(slash, 'a.glb', ['--at', '0.2'], async (page) => {
      await page.selectOption('#speed', '0.1');
      // The page's clock is replaced, so that the test does not depend on this machine's speed.
      const timeAfter = (milliseconds) =>
        page.evaluate(async (now) => {
          performance.now = () => now;
          await new Promise(requestAnimationFrame);
          return document.getElementById('clock').textContent.slice(0, 5);
        }, milliseconds);
      assert.equal(await timeAfter(0), '0.200');
      await page.click('#play');
      assert.equal(await timeAfter(1000), '0.300');
      await page.click('#play');
      assert.equal(await timeAfter(2000), '0.300');
    }));

  test('shows the character, orbits, and offers the baked clip first', () => {
    const spin = ['trail', hero, '--clip', 'Spin', '--blade', 'Sword', '--embed'];
    return withPreview(spin, 'a.gltf', ['--at', '0.5'], async (page) => {
      const clips = await page.locator('#clip option').allTextContents();
      assert.equal(clips[0], 'Spin');
      assert.ok(clips.includes('Walk'));
      const spinning = await countPixels(page);
      await page.mouse.move(400, 240);
      await page.mouse.down();
      await page.mouse.move(480, 280);
      await page.mouse.up();
      assert.notEqual((await countPixels(page)).drawn, spinning.drawn);
      await page.selectOption('#clip', 'Walk');
      const walking = await countPixels(page);
      await page.check('#wireframe');
      assert.ok(walking.drawn > 1000);
      assert.deepEqual(await countPixels(page), walking, 'the trail is hidden in other clips');
    });
  });

  test('draws the wireframe over a glow, and takes keys after a click on a control', () =>
    withPreview([...slash, '--look', 'fire'], 'a.glb', ['--at', '0.5'], async (page) => {
      const plain = await countPixels(page);
      await page.click('#wireframe');
      assert.ok((await countPixels(page)).wire > plain.wire + 2000);
      await page.keyboard.press('Space');
      await page.waitForSelector('#play:text("Pause")');
      assert.ok(await page.isChecked('#wireframe'));
    }));

  test('shows its metadata on a phone', () =>
    withPreview(slash, 'a.glb', [], async (page) => {
      await page.check('#scene');
      await page.check('#details');
      const [panel, side] = await Promise.all(['#metadata', 'aside'].map((name) => page.locator(name).boundingBox()));
      assert.ok(Math.abs(panel.y - side.y) < 2 && side.height > 100);
    }, { viewport: { width: 390, height: 700 } }));

  test('plays a static trail as it does the skinned one', async () => {
    const words = [...slash, '--playback', 'static'];
    const view = ['--at', '0.5', '--view', '0,1,1'];
    const shapes = [];
    for (const bakeWords of [slash, words]) {
      await withPreview(bakeWords, 'a.glb', view, async (page) => {
        const counts = [];
        for (const time of [0.45, 0.55, 0.65, 0.75]) counts.push((await scrubTo(page, time)).drawn);
        shapes.push(counts.map((count) => count / counts[1]));
      });
    }
    shapes[0].forEach((share, at) => assert.ok(Math.abs(share - shapes[1][at]) < 0.1, JSON.stringify(shapes)));
  });

  test('plays a JSON trail, shows its whole sweep on a switch, and has its metadata', () =>
    withPreview(slash, 'a.json', ['--at', '0.5'], async (page) => {
      assert.ok((await countPixels(page)).drawn > 5000);
      assert.equal((await scrubTo(page, 0.1)).drawn, 0);
      await page.check('#sweep');
      assert.ok((await countPixels(page)).drawn > 5000);
      await page.check('#details');
      assert.equal(JSON.parse(await page.innerText('#metadata')).clip, 'Slash');
    }));

  test('plays the frames of a JSON rope', () => {
    const whip = ['rope', hero, '--clip', 'Spin', '--from', 'hand.r', '--length', '1'];
    return withPreview([...whip, '--profile', 'tube'], 'a.json', ['--at', '0'], async (page) => {
      const [early, late] = [await countPixels(page), await scrubTo(page, 0.4)];
      assert.ok(early.drawn > 100 && late.drawn > 100);
      assert.notEqual(early.drawn, late.drawn);
    });
  });

  test('keeps names from the file as text', () => {
    const name = '</script><!--<b id="made">@DATA@ $& &amp; \u2028剣';
    const words = [...slash, '--clip-name', name];
    return withPreview(words, "a &amp; 'b'.glb", [], async (page) => {
      assert.equal(await page.textContent('#clip option'), name);
      assert.equal(JSON.parse(await page.textContent('#metadata')).clip, name);
      assert.equal(await page.title(), "a &amp; 'b'.glb");
      assert.equal(await page.locator('#made').count(), 0);
    });
  });

  const embedded = [...slash, '--embed'];

  test('zooms toward the pointer within limits, and finds its first view again', () =>
    withPreview(embedded, 'a.glb', ['--at', '0.5'], async (page) => {
      const first = await drawnBox(page);
      await page.mouse.move(60, 200);
      await page.mouse.wheel(0, -300);
      const near = await drawnBox(page);
      assert.ok(near.left > first.left + 0.01, 'what is far from the pointer moves away from it');
      await page.click('#reset');
      assert.deepEqual(await drawnBox(page), first);
      await page.mouse.move(400, 200);
      for (let turn = 0; turn < 12; turn += 1) await page.mouse.wheel(0, 2000);
      const far = await drawnBox(page);
      assert.ok(far.bottom - far.top > (first.bottom - first.top) / 5);
      await page.keyboard.press('r');
      assert.deepEqual(await drawnBox(page), first);
    }));

  test('follows a character that travels', () => {
    const running = ['trail', hero, '--clip', 'Run', '--cycles', '6', '--travel', '0,0,5', '--blade', 'Sword'];
    return withPreview(running, 'a.glb', ['--character', hero, '--at', '0.3'], async (page) => {
      for (const time of [0.3, 3.3]) {
        await page.fill('#scrub', String(time));
        const box = await drawnBox(page);
        assert.ok(isInside(box) && box.bottom - box.top > 0.3, JSON.stringify(box));
      }
      await page.check('#scene');
      await page.uncheck('#follow');
      const small = await drawnBox(page);
      assert.ok(small.bottom - small.top < 0.2);
    });
  });

  test('works by keyboard alone, and a held Space does not flicker', () =>
    withPreview(embedded, 'a.glb', ['--at', '0.5'], async (page) => {
      const seen = new Set([JSON.stringify(await drawnBox(page))]);
      for (const key of ['ArrowLeft', 'ArrowUp', 'Shift+ArrowRight', '-']) {
        await page.keyboard.press(key);
        seen.add(JSON.stringify(await drawnBox(page)));
      }
      assert.equal(seen.size, 5);
      for (let repeat = 0; repeat < 4; repeat += 1) await page.keyboard.down('Space');
      await page.keyboard.up('Space');
      await drawnBox(page);
      assert.equal(await page.textContent('#play'), 'Pause');
      await page.keyboard.press('Space');
      const reached = [];
      for (let stop = 0; stop < 16; stop += 1) {
        await page.keyboard.press('Tab');
        reached.push(await page.evaluate(() => document.activeElement.id));
        if (reached.at(-1) === 'scene') await page.keyboard.press('Space');
      }
      for (const id of ['wireframe', 'reset', 'stage', 'follow', 'background', 'clip', 'play', 'scrub']) assert.ok(reached.includes(id), id);
    }));

  test('fits a phone either way up, with controls for a finger', () => {
    const long = 'a_very_long_name_'.repeat(8);
    return withPreview([...embedded, '--clip-name', long], `${long}.glb`, ['--at', '0.5'], async (page) => {
      for (const [width, height] of [[390, 760], [760, 390], [390, 760]]) {
        await page.setViewportSize({ width, height });
        assert.ok(isInside(await drawnBox(page)));
        assert.ok((await page.locator('#stage').boundingBox()).height > height * 0.4);
        assert.ok((await page.locator('#title').boundingBox()).height < 30);
        for (const id of ['reset', 'play', 'clip', 'scrub', 'speed', 'clock', 'summary']) {
          const box = await page.locator(`#${id}`).boundingBox();
          assert.ok(box.x >= 0 && box.x + box.width <= width && box.y + box.height <= height, id);
          assert.ok(box.height >= 44 || id === 'clock' || id === 'summary', id);
        }
      }
      await page.check('#details');
      assert.ok(await page.evaluate(() => ['metadata', 'summary'].map((id) => document.getElementById(id))
        .every((text) => text.scrollWidth <= text.clientWidth)));
    }, { viewport: { width: 390, height: 760 }, hasTouch: true });
  });

  test('sets clips with no effect apart, and gives the figures and windows of the others', () =>
    withPreview(embedded, 'a.glb', ['--at', '0.5'], async (page) => {
      assert.deepEqual(await page.locator('optgroup[label="With an effect"] option').allTextContents(), ['Slash']);
      assert.match(await page.textContent('#summary'), /^trail: \d+\striangles, \d+\sjoints, error\s\d+\.\d\smm$/);
      const [track, mark] = await Promise.all(['#windows', '#windows span'].map((part) => page.locator(part).boundingBox()));
      assert.ok(Math.abs((mark.x - track.x) / track.width - 1 / 3) < 0.01);
      assert.ok(Math.abs((mark.x + mark.width - track.x) / track.width - 0.6) < 0.01);
      await page.selectOption('#clip', 'Walk');
      assert.match(await page.textContent('#summary'), /No effect/);
      assert.equal(await page.locator('#windows span').count(), 0);
    }));

  test('hides each mesh, and changes its background', () =>
    withPreview(embedded, 'a.glb', ['--at', '0.5', '--hide', 'Sword', '--background', '#404040'], async (page) => {
      assert.equal((await drawnBox(page)).ground, 0x40);
      await page.check('#scene');
      assert.equal(await page.getByLabel('Sword').isChecked(), false);
      let { drawn } = await countPixels(page);
      for (const box of await page.locator('#meshes input').all()) {
        if (!await box.isChecked()) continue;
        await box.uncheck();
        const left = (await countPixels(page)).drawn;
        assert.ok(left < drawn);
        drawn = left;
      }
      assert.equal(drawn, 0);
      await page.getByText('Light').click();
      assert.ok((await drawnBox(page)).ground > 200);
    }));

  test('draws a halo round what glows, also for a morphed effect beside its character', async () => {
    const drawn = [];
    for (const glow of ['0', '6']) {
      await withPreview([...slash, '--playback', 'morph', '--glow', glow], 'a.glb',
        ['--character', hero, '--at', '0.5'], async (page) => drawn.push((await countPixels(page)).drawn));
    }
    assert.ok(drawn[1] > 1.3 * drawn[0], String(drawn));
  });

  test('says when WebGL is lost, and draws again when it is back', () =>
    withPreview(slash, 'a.glb', ['--at', '0.5'], async (page) => {
      const before = await countPixels(page);
      const switcher = await page.evaluateHandle(() =>
        document.getElementById('stage').getContext('webgl2').getExtension('WEBGL_lose_context'));
      await switcher.evaluate((each) => each.loseContext());
      await page.waitForSelector('#problem:has-text("reload")');
      await switcher.evaluate((each) => each.restoreContext());
      await page.waitForSelector('#problem', { state: 'hidden' });
      assert.deepEqual(await countPixels(page), before);
    }));

  test('says that it is loading, what to do without WebGL, and that a texture is missing', async () => {
    run([...slash, '-o', inFolder('bare.gltf')]);
    const gltf = JSON.parse(fs.readFileSync(inFolder('bare.gltf'), 'utf8'));
    fs.writeFileSync(inFolder('bare.gltf'), JSON.stringify({ ...gltf, images: [{ uri: 'absent.png' }] }));
    run(['preview', inFolder('bare.gltf'), '-o', inFolder('bare.html')]);
    for (const [sabotage, selector] of [
      [() => { window.fetch = () => new Promise(() => {}); }, '#status:has-text("Loading")'],
      [() => { HTMLCanvasElement.prototype.getContext = () => null; }, '#problem:has-text(".gif")'],
      [() => {}, '#notes:has-text("absent.png")'],
    ]) {
      const page = await browser.newPage({ offline: true });
      await page.addInitScript(sabotage);
      await page.goto(pathToFileURL(inFolder('bare.html')).href);
      assert.ok(await page.waitForSelector(selector));
      await page.close();
    }
  });

  test('carries the licence of three.js', () => {
    assert.match(fs.readFileSync(inFolder('hero.html'), 'utf8'), /three\.js authors\s+Permission/);
  });
});
