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
  async function withPreview(bakeWords, name, previewWords, check) {
    const html = inFolder(`${name}.html`);
    run([...bakeWords, '-o', inFolder(name)]);
    run(['preview', inFolder(name), ...previewWords, '-o', html]);
    fs.rmSync(inFolder(name));
    const page = await browser.newPage({ offline: true, viewport: { width: 800, height: 480 } });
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
        counts.wire += data[at] > data[at + 2] + 60 ? 1 : 0;
      }
      return counts;
    });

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

  test('shows a static JSON trail with its metadata, and nothing to play', () =>
    withPreview(slash, 'a.json', [], async (page) => {
      assert.ok((await countPixels(page)).drawn > 5000);
      assert.equal(await page.isVisible('#scrub'), false);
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

  test('carries the licence of three.js', () => {
    assert.match(fs.readFileSync(inFolder('hero.html'), 'utf8'), /three\.js authors\s+Permission/);
  });
});
