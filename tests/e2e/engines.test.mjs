import { inBrowser } from '../engines/browser.mjs';
import { testEngine } from '../engines/suite.mjs';
import { needsChromium } from './chromium.mjs';

testEngine('three.js', inBrowser('three'), { tolerance: 2e-5, ...needsChromium });
testEngine('Babylon.js', inBrowser('babylon'), { tolerance: 2e-5, ...needsChromium });
