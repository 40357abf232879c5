// Runs one of the engines in pages/ in headless Chromium.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../e2e/chromium.mjs';

async function bundle(engine) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`pages/${engine}.js`, import.meta.url))],
    external: ['node:*'],
    bundle: true,
    format: 'esm',
    write: false,
  });
  return outputFiles[0].text;
}

/** Serves `routes`, each a [type, body] by its path, on the loopback address. */
export async function serve(routes) {
  const server = http.createServer((request, response) => {
    const [type, body] = routes[request.url] ?? ['text/plain', ''];
    response.writeHead(body ? 200 : 404, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/**
 * Runs in the page. An engine's `open` loads a file, and gives a function that takes one shot or
 * step. If that has a view, it draws it and returns the vertices.
 */
async function shootInPage(job) {
  const { open } = await import('/engine.js');
  const canvas = Object.assign(document.createElement('canvas'), { width: job.side, height: job.side });
  const copy = new OffscreenCanvas(job.side, job.side).getContext('2d', { willReadFrequently: true });
  const shoot = await open(document.body.appendChild(canvas), job);
  const results = [];
  for (const shot of job.shots ?? job.steps) {
    const vertices = await shoot(shot);
    if (!shot.view) continue;
    copy.fillRect(0, 0, job.side, job.side);
    copy.drawImage(canvas, 0, 0);
    const bytes = copy.getImageData(0, 0, job.side, job.side).data;
    results.push({ vertices, said: shot.said, pixels: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) });
  }
  return results;
}

export const inBrowser = (engine) => async (jobs) => {
  const routes = {
    '/': ['text/html', '<!doctype html><link rel="icon" href="data:,"><body>'],
    '/engine.js': ['text/javascript', await bundle(engine)],
  };
  const served = JSON.parse(JSON.stringify(jobs, (key, value) => {
    if (key !== 'file') return value;
    const route = `/${Object.keys(routes).length}.glb`;
    routes[route] = ['model/gltf-binary', fs.readFileSync(value)];
    return route;
  }));
  const browser = await launchChromium();
  const server = await serve(routes);
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const results = [];
    for (const job of served) results.push(await page.evaluate(shootInPage, job));
    if (errors.length > 0) throw new Error(errors.join('\n'));
    return results;
  } finally {
    await browser.close();
    server.close();
  }
};
