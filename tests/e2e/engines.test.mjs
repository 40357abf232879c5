import { inBrowser } from '../engines/browser.mjs';
import { testLooks } from '../engines/looks.mjs';
import { testChangesOfClip } from '../engines/scenes.mjs';
import { testEngine } from '../engines/suite.mjs';
import { needsChromium } from './chromium.mjs';

testEngine('three.js', inBrowser('three'), { tolerance: 2e-5, ...needsChromium });
testChangesOfClip('three.js, changes of clip', inBrowser('three'), needsChromium);
testLooks('three.js', inBrowser('three'), needsChromium);
testEngine('Babylon.js', inBrowser('babylon'), { tolerance: 2e-5, ...needsChromium });
