// Starts headless Chromium with software WebGL: the one that CHROMIUM names, or the one on the PATH.
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { needs } from './support.mjs';

const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(path.delimiter)
  .map((place) => path.join(place, 'chromium'))
  .find((file) => fs.existsSync(file));

if (!executablePath && process.env.CI === 'true') throw new Error('CI needs Chromium, and none was found');
export const needsChromium = needs(executablePath, 'no chromium');

export function launchChromium() {
  return chromium.launch({
    executablePath,
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-background-networking',
      '--disable-component-update', '--disable-sync', '--no-first-run'],
  });
}
